"""Evidence whose fields are not what they should be: a constant that varies or is undefined, or a name in use.

Each goal here is false, and each witness is for a true claim.
"""

import math

import pytest

from symgd.algebra.limits import T
from symgd.algebra.tails import ridge_forms
from symgd.core.atoms import apply, log, sqrt
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain, Kind, Span
from symgd.core.terms import ONE, PI, ZERO, Term, branch, num, var
from symgd.kernel.encoding import Reader
from symgd.kernel.formulas.bends import Bend, Chord, Corner
from symgd.kernel.formulas.calculus import Hessian
from symgd.kernel.formulas.claims import Convex, Curved, Sign
from symgd.kernel.formulas.convexity import Argument, Composition, Fix
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.formulas.signs import Instance, Periodic
from symgd.kernel.theorems import Rejected, premises
from symgd.search.effort import MEDIUM
from symgd.search.formulas.constants.eigenvalues import closed_eigenvalues
from symgd.search.prover import Prover

x, y, u, a = map(var, "xyua")
LINE, PLANE = Domain(), (("x", ZERO), ("y", ZERO))
IMAGINARY = sqrt(1 - PI)
VOID = (log(1 - PI) + 1) ** 2 - log(1 - PI) ** 2 - 2 * log(1 - PI) - 1
"""Undefined, though its normal form is 0."""
DIAGONAL = Domain((Condition(x - y, "=="), Condition(-ONE, ">", (Condition(log(x) - log(y), ">="),))))
"""The points x = y <= 0, where the guard is undefined. Putting y for x would empty it."""

FALSE_USES = {
    "a span that ends at the inner function": (
        Convex((x**2 - 1) ** 2, ("x",), LINE),
        Composition(u**2, (Argument("u", x**2 - 1, Span(x**2 - 1, x**2 - 1), 1),)),
    ),
    "an avoided form that is undefined": (
        Convex(-(x**4) - y**4, ("x", "y"), LINE),
        Hessian(PLANE, (x, y, sqrt(-1 - x**2 - y**2))),
    ),
    "a fixed value that hides a logarithm": (
        Curved(y * log(x), None, ("x", "y"), Domain((Condition(y, "=="),))),
        Fix("y"),
    ),
    "a period that is undefined": (Sign(apply("sin", x), ">", LINE), Periodic("x", 2 * PI + VOID)),
    "a guard that is undefined": (
        Sign(x, ">", Domain((Condition(x - y, "=="), Condition(-x, ">"), Condition(-y, ">")))),
        Instance(Sign(x, ">", DIAGONAL)),
    ),
}


@pytest.mark.parametrize("case", FALSE_USES)
def test_a_rule_leaves_a_false_premise(case):
    goal, rule = FALSE_USES[case]
    try:
        needed = premises(goal, rule)
    except Rejected:
        return
    if isinstance(rule, Instance):
        needed = needed[1:]  # The general claim has a proof, by `Eliminate`.
    assert not all(Prover(Budget(30)).insist(premise, MEDIUM) for premise in needed)


def test_evidence_holds_no_relation_that_rules_would_read_differently():
    for relation in ("<", "<=", "="):
        with pytest.raises(ValueError, match="not one of"):
            Condition(x, relation)
        with pytest.raises(ValueError, match="not one of"):
            branch(x, relation, x, y)
    assert Condition.comparing(x, "<", ZERO) == Condition(-x, ">")


def concavity(f, smooth=False):
    return Curvature(-f, tuple(sorted(f.free)), LINE, smooth)


FALSE_WITNESSES = {
    "a direction that turns": (concavity(-x + y), Bend(dict(PLANE), {"x": sqrt(1 - x**2), "y": x})),
    "an undefined point": (concavity(x**4), Bend({"x": IMAGINARY}, {"x": ONE})),
    "an undefined point, for every direction": (concavity(x**4), Bend({"x": IMAGINARY})),
    "an undefined step": (concavity(9 * x**2 + y**2), Chord(dict(PLANE), {"x": IMAGINARY, "y": num(2)})),
    "a corner that runs away": (concavity(x**4, smooth=True), Corner({"x": ZERO}, {"x": ONE}, T**2)),
}


@pytest.mark.parametrize("case", FALSE_WITNESSES)
def test_a_witness_is_made_of_numbers(case):
    question, evidence = FALSE_WITNESSES[case]
    with pytest.raises(Rejected):
        question.at_least(evidence)


def test_a_path_is_defined_and_depends_on_nothing_else():
    for coordinate in (sqrt(-T), sqrt(a)):
        with pytest.raises(Rejected):
            concavity(x**4).reaches(Bend({"x": coordinate}, {"x": ONE}), math.inf)
    assert concavity(-(x**4)).reaches(Bend({"x": sqrt(T)}, {"x": ONE}), math.inf)


def test_a_level_is_a_number_at_the_evidence():
    question, bend = concavity(-(x**2)), Bend({"x": ZERO}, {"x": ONE})
    assert question.reaches(bend, ONE)
    assert not any(question.reaches(bend, level) for level in (a, x, VOID))


def test_the_kernels_own_unknowns_are_not_confused_with_a_name():
    clash = var("eigenvalue λ")
    assert closed_eigenvalues([[1 - clash if i == j else ONE for j in range(3)] for i in range(3)], LINE) is None
    assert ridge_forms([apply("sin", x + var("the ridge")) + 1]) == []


def test_a_guard_is_a_comparison():
    with pytest.raises(ValueError, match="guard"):
        Condition(x, ">", (Kind(subject=x),))


def test_a_stored_term_is_folded():
    """Unfolded, exp(0) would pass for a transcendental number."""
    assert Reader({"#0": ["num", "0"], "#1": ["exp", "#0"]}).read("#1", Term) is ONE
