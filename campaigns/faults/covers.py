"""Faults in covers and the tests of their cells, and in Taylor bounds."""

from functools import partial

from campaigns.faults import Fault

fault = partial(Fault, tests=("tests/kernel/test_rules.py",))
FAULTS = (
    fault("part-left-uncovered", "kernel/formulas/cell_tests", "require(not waiting,", "require(True,"),
    fault(
        "cut-belongs-to-neither-half",
        "algebra/boxes",
        "span.low_open), Span(cut, span.high, False,",
        "span.low_open, True), Span(cut, span.high, True,",
    ),
    fault("upper-half-forgotten", "algebra/boxes", "self.narrowed(axis, upper)", "self.narrowed(axis, lower)"),
    fault("open-cell-forgotten", "kernel/formulas/signs", "if test == LEFT_OPEN]", "if False]"),
    fault("highest-face-taken", "kernel/formulas/cell_tests", "if trends.get(name) == 1", "if trends.get(name) == -1"),
    fault("slope-across-a-jump", "kernel/formulas/cell_tests", "if ranges.regular else None", "if True else None"),
    fault("summit-need-not-be-stationary", "kernel/formulas/cell_tests", "if is_stationary else", "if True else"),
    fault("summit-of-any-shape", "kernel/formulas/cell_tests", " and fall.is_concave()", ""),
    fault("one-corner-tested", "kernel/formulas/cell_tests", "product((1, -1),", "product((1,),"),
    fault(
        "path-may-leave-the-domain",
        "kernel/taylor/remainders",
        "(*claim.of.domain.conditions, *conditions_of(term))",
        "conditions_of(term)",
    ),
    fault("one-side-of-a-size", "kernel/taylor/remainders", "for side in (1, -1)]", "for side in (1,)]"),
    fault("any-direction-is-invariant", "kernel/taylor/remainders", "add(*(step * derivative", "add(*(0 * derivative"),
    fault("bound-of-any-form", "kernel/taylor/remainders", "and same(scaled,", "or same(scaled,"),
    fault("centre-left-out-of-the-region", "kernel/taylor/remainders", "*placed, *inside,", "*placed,"),
    fault("nearer-end-taken", "kernel/taylor/remainders", '"max", at', '"min", at'),
)
