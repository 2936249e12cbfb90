"""The kernel turns down false evidence. The search never offers any, so only a direct test can show it."""

from fractions import Fraction

import pytest
from flint import arb

from symgd.algebra.intervals import Interval, enclose, evident
from symgd.core.balls import precision, to_fraction
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain, Span
from symgd.core.terms import ONE, ZERO, num, var
from symgd.kernel.formulas.claims import Convex, Semidefinite, Sign
from symgd.kernel.formulas.convexity import Argument, Combination, Composition
from symgd.kernel.formulas.semidefinite import Minors, Rational
from symgd.kernel.formulas.signs import Divide, Factors, Monotone
from symgd.kernel.theorems import Rejected, premises
from symgd.search.effort import MEDIUM
from symgd.search.prover import Prover

x, u = var("x"), var("u")
LINE, RIGHT = Domain(), Domain((Condition(x, ">="),))


def follows(goal, rule):
    """Whether the rule applies, and the prover then settles all that it asks for."""
    try:
        return all(Prover(Budget(30)).insist(premise, MEDIUM) for premise in premises(goal, rule))
    except Rejected:
        return False


def matrix(*rows):
    return Semidefinite(tuple(tuple(map(num, row)) for row in rows), LINE)


def test_ends_are_rounded_outwards():
    with precision(64):
        third = enclose(num(1) / 3, {})
        assert to_fraction(third.low) < Fraction(1, 3) < to_fraction(third.high)


def test_a_closed_end_at_zero_is_not_positive():
    assert evident(Condition(x, ">="), RIGHT) and not evident(Condition(x, ">"), RIGHT)


def test_an_even_power_is_largest_at_either_end():
    with precision(64):
        assert enclose(x**2, {"x": Interval(arb(-3), arb(1))})[:2] == (0, 9)


@pytest.mark.parametrize(
    ("true", "false"),
    [
        pytest.param(
            (Sign(x**3, ">=", RIGHT), Factors((1,))),
            (Sign(x**3, ">=", Domain((Condition(-x, ">="),))), Factors((-1,))),
            id="the signs of the factors multiply to +",
        ),
        pytest.param(
            (Sign(x**2 + 1, ">", LINE), Divide(x**2 + 1, ONE)),
            (Sign(x**2, ">", LINE), Divide(x**2, ONE)),
            id="a divisor is not zero",
        ),
        pytest.param(
            (Sign(x**3, ">=", RIGHT), Monotone("x", ZERO, 1)),
            (Sign(-(x**3), ">=", RIGHT), Monotone("x", ZERO, 1)),
            id="a term rises from its start",
        ),
        pytest.param(
            (Convex(2 * x**2, ("x",), LINE), Combination(((num(2), x**2),))),
            (Convex(-2 * x**2, ("x",), LINE), Combination(((num(-2), x**2),))),
            id="a weight is not negative",
        ),
        pytest.param(
            (Convex((x**2 + 1) ** 2, ("x",), LINE), Composition(u**2, (Argument("u", x**2 + 1, Span(ONE), 1),))),
            (Convex((x**2 - 1) ** 2, ("x",), LINE), Composition(u**2, (Argument("u", x**2 - 1, Span(-ONE), 1),))),
            id="an outer function rises",
        ),
        pytest.param(
            (matrix((1, 0), (0, 0)), Minors(leading=True)),
            (matrix((0, 0), (0, -1)), Minors(leading=True)),
            id="leading minors are positive",
        ),
        pytest.param(
            (matrix((1, 1), (1, 1)), Rational()),
            (matrix((-1, 1), (1, -1)), Rational()),
            id="no eigenvalue is negative",
        ),
    ],
)
def test_a_rule_stops_at_its_hypothesis(true, false):
    assert follows(*true) and not follows(*false)
