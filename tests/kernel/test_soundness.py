"""Inputs that sit in the gaps of an argument: open ends, ties that no ball breaks, and implied domains."""

import itertools
from fractions import Fraction

import flint
import pytest
import sympy
from flint import arb

import symgd as sg
from symgd.algebra.intervals import Interval
from symgd.algebra.normal import roots_of, standard
from symgd.core.atoms import sqrt
from symgd.core.balls import to_ball
from symgd.core.domain import Condition, Domain
from symgd.core.terms import ZERO, add, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Rejected
from symgd.search.formulas.signs.covers import SignCover

ENDS = (-2, -1, 0, 1, 2)
RANGES = [
    (low, high, *flags)
    for low, high in itertools.combinations_with_replacement(ENDS, 2)
    for flags in itertools.product((False, True), repeat=2)
    if low < high or not any(flags)
]


def members(low, high, low_open, high_open):
    halves = (Fraction(k, 2) for k in range(2 * low + low_open, 2 * high + 1 - high_open))
    return [to_ball(value) for value in halves]


def test_a_product_of_intervals_is_open_only_at_ends_that_it_misses():
    for a, b in itertools.product(RANGES, repeat=2):
        product = Interval(arb(a[0]), arb(a[1]), *a[2:]).times(Interval(arb(b[0]), arb(b[1]), *b[2:]))
        for x, y in itertools.product(members(*a), members(*b)):
            assert x * y > product.low or (x * y == product.low and not product.low_open), (a, b)
            assert x * y < product.high or (x * y == product.high and not product.high_open), (a, b)


def test_a_square_times_a_negative_factor_may_vanish():
    assert sg.check("(x - cos(x))^2*log(y) < 0", on="0 < y < 1", timeout=1).status != "proved"
    assert sg.check("(x - cos(x))^2*log(y) <= 0", on="0 < y < 1")


@pytest.mark.parametrize("f", ["x^2/2 + cos(exp(-10^5))*y^2/2 + a*x", "y^2/2 + cos(exp(-10^5))*x^2/2 + a*x"])
def test_eigenvalues_too_close_to_order_are_not_guessed(f):
    tiny = sympy.cos(sympy.exp(-(10**5)))
    beta = sg.smoothness(f, parameters="a", timeout=2)
    assert beta.exact is None or beta.exact == 1 or set(beta.exact.args) == {1, tiny}


def test_assumptions_narrow_the_domain_and_do_not_widen_it():
    p = sympy.Symbol("p", positive=True)
    assert sg.check_convex(-sympy.log(p - 1))
    with pytest.raises(sg.DomainError):
        sg.check_convex(-sympy.log(p - 1), on="0 <= p <= 2")


def test_a_bound_on_a_parameter_leaves_the_variables_their_natural_domain():
    assert sg.check_convex("x*log(x/a)", parameters="a", on="a > 0")
    assert sg.check_convex("-log(x - a)", parameters="a", on="a > 0")
    with pytest.raises(sg.DomainError):
        sg.check_convex("x^2*log(a)", parameters="a", on="a > -1")


def test_radicals_over_roots_of_high_degree_cost_bounded_work():
    r, s = (roots_of(flint.fmpq_poly([-1, -k, *[0] * 10, 1]))[-1] for k in (1, 3))
    nested = add(*(sqrt((r + k * s) ** 8 + (r - s) ** 6 + k) for k in range(1, 6)))
    assert standard(nested) is None
    assert standard(sqrt(5 + 2 * sqrt(6)) - sqrt(2) - sqrt(3)) is ZERO


@pytest.mark.parametrize(
    "f",
    [
        "Piecewise((x^2, x > 1), (log(x), True))",
        "Piecewise((x^2, x > pi), (1/x, True))",
        "x^2 + 0*sqrt(1/x)",
        "Piecewise((log(x), x > 2*pi), (50, x == 0), (x^2, True))",
    ],
)
def test_steps_that_all_end_at_one_bad_point_refute_the_descent_lemma(f):
    verdict = sg.check_descent_lemma(f, "1/2", on="4 < x < 5")
    assert verdict.status == "refuted"
    assert 4 < verdict.witness.points[0]["x"] < 5


def test_a_branch_that_is_not_taken_need_not_be_defined():
    f = "Piecewise((log(a), a > pi), (1, True))*x^2"
    assert sg.taylor(f, at={"x": 0, "a": 0}, order=1, parameters="a").error(on="0 <= x <= 1").exact == 1


def test_a_term_counts_where_it_is_defined_and_its_slope_is_not():
    x = var("x")
    term = x * (1 + sqrt(1 - x**2))  # Defined at x = 1 alone.
    with pytest.raises(Rejected):
        SignCover(10).rule(Sign(-term, ">", Domain((Condition(x - 1, ">="),))))
