"""The two descent engines against each other, and the parser against itself and against noise."""

import re
import time
from contextlib import suppress
from fractions import Fraction

import symgd as sg
from campaigns.soundness import oracles, questions
from campaigns.soundness.ledger import Abandoned
from campaigns.soundness.notation import latex, read, typed, unicode
from campaigns.soundness.oracles import rough_sign
from symgd.algebra.points import holds
from symgd.core.printing import text
from symgd.strategies.functions import separable, step_size
from symgd.syntax.notation import SIGNS

PROMPT = 2.0
"""The CPU seconds in which any short text must be read or refused."""
_NOISE = (*SIGNS, *"$\\.\n_'!0e ⁻₊\u200b", r"\left", r"\right", r"\frac", r"\begin{bmatrix}", "^9^9", "1e999", "oo")


def engines(choices, ledger):
    """With η ≤ 1/β on a convex function a step never spreads two points apart, so rounding cannot grow."""
    if choices.one_in(2):
        case = separable(choices, choices.integer(1, 3), convex=True, smooth=True)
        f, names, steps = read(case.expression), [x.name for x in case.variables], 30
        step = read(step_size(choices, case.beta, True))
    else:
        f, names, steps = questions.formula(choices, "xy", smooth=True), ["x", "y"], 2
        step = oracles.as_tree(Fraction(1, 1000))
    start, digits = [choices.rational(-2, 2) for _ in names], choices.pick((20, 50, 80))
    arguments = typed(choices, f), start, str(step), digits
    options = {"stop": None, "max_steps": steps, "variables": names, "may_refuse": (sg.LimitError,)}
    tuned, plain = (ledger.call(sg.gradient_descent, *arguments, engine=e, **options) for e in ("tuned", "mpmath"))
    ledger.count("compared")
    ledger.require((tuned.steps, tuned.stopped_by) == (plain.steps, plain.stopped_by), "the engines end differently")
    # Where the second derivative jumps, a central difference is only as accurate as its step is short.
    at, point = oracles.precise(400), dict(zip(names, start, strict=True))
    first = [at.real(point[name]) - at(step) * at.slope(f, point, name) for name in names]
    for what, ours, theirs in (
        ("the engines' last points", tuned.point, plain.point),
        ("the first step and a difference quotient", *((tuned.points[1], first) if tuned.steps else ((), ()))),
    ):
        gaps = (abs(at.mp.mpf(a) - at.mp.mpf(b)) / max(1, abs(at.mp.mpf(b))) for a, b in zip(ours, theirs, strict=True))
        ledger.require(max(gaps, default=0) <= 10.0 ** (3 - digits), f"{what} differ")


def notations(choices, ledger):
    """Every notation means the same, has the oracle's value, and reads back from what symgd and SymPy print."""
    total = choices.one_in(2)
    f, options = questions.formula(choices, "xy", 4, total=total), {"may_refuse": questions.refusals(total)}
    plain = ledger.call(sg.Objective, str(f), "x y", **options)
    printed = ledger.call(sg.Objective, text(plain.term), "x y", **options)
    ledger.require(printed.term is plain.term or printed.expression == plain.expression, f"it is not {plain.term}")
    point = {name: choices.rational(-2, 2, (997,)) for name in "xy"}
    is_defined = oracles.is_defined(f, point)
    for written in (str(f), unicode(f), latex(f), f"${latex(f)}$", str(plain.expression))[: 4 + is_defined]:
        other = ledger.call(sg.Objective, written, "x y", **options)
        ledger.count("compared")
        ledger.require(holds(other.conditions, other.point(point)) == is_defined, f"its domain is wrong at {point}")
        if is_defined:
            gap = f - read(other.expression)
            ledger.require(not rough_sign(lambda at, gap=gap: at(gap, point)), f"at {point} it is not {f}")


def fuzzing(choices, ledger):
    """A well-formed text with a few pieces dropped, doubled, swapped or replaced gives a result or a SymgdError."""
    for _ in range(10):
        pieces = re.findall(r"\\?[a-zA-Z]+|.", typed(choices, questions.formula(choices, "xy", total=False)))
        for _ in range(choices.integer(1, 3)):
            index = choices.integer(0, len(pieces) - 1)
            other = choices.pick(("", pieces[index] * 2, choices.pick(pieces), choices.pick(_NOISE)))
            pieces[index] = other if choices.one_in(2) else other + pieces[index]
        for options in ({}, {"variables": "x y"}, {"shapes": {"x": "d", "y": "n x d"}}):
            started = time.process_time()
            with suppress(Abandoned):
                ledger.call(sg.parse, "".join(pieces), may_refuse=(sg.SymgdError,), **options)
                ledger.count("compared")
            ledger.require(time.process_time() - started < PROMPT, "it is slow")
