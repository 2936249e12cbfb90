import json
from pathlib import Path

import pytest
import sympy
from sympy import E, Rational, exp, oo, pi, sqrt

import symgd as sg
from campaigns.rechecking import rechecks
from symgd.core.budget import Budget
from symgd.search.prover import Prover
from symgd.search.questions import enclose, settle

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/taylor.jsonl").read_text().splitlines()]
x = sympy.Symbol("x")


def assert_encloses(bound, digits, tolerance):
    value = Rational(digits)
    assert bound.lower <= value * (1 + Rational(1, 10**14)) and bound.upper >= value * (1 - Rational(1, 10**14))
    assert bound.upper - bound.lower <= tolerance * value
    if bound.exact is not None:
        assert bound.lower <= Rational(str(bound.exact.evalf(45))) + Rational(1, 10**40) * value
        assert abs(bound.exact.evalf(30) / value - 1) < 1e-13


@pytest.mark.parametrize(("a", "b"), [(1, 0), (Rational(-1000, 7), Rational(10**6, 3)), (Rational(3, 10**8), 1)])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
@pytest.mark.long
def test_known_errors_and_their_copies_under_an_affine_map(case, a, b):
    f = sg.parse(case["f"])
    f = f.xreplace({symbol: a * symbol + b for symbol in f.free_symbols})
    t = sg.taylor(f, at={name: (Rational(v) - b) / a for name, v in case["at"].items()}, order=case["order"])
    on = {name: sorted((Rational(end) - b) / a for end in ends) for name, ends in case["on"].items()}
    if a == 1:
        assert sympy.expand(t.polynomial - sg.parse(case["taylor"])) == 0
    error = t.error(on=on)
    assert rechecks(error)
    assert_encloses(error, case["sup_remainder"], 1e-9 if len(on) == 1 else 1e-4)
    if case["lagrange"]:
        estimate = t.lagrange_bound(on=on)
        assert rechecks(estimate)
        assert_encloses(estimate, case["lagrange"], 1e-9)


@pytest.mark.parametrize(
    ("f", "at", "order", "on", "expected"),
    [
        ("exp(x)", 0, 1, "-1 <= x <= 1", E - 2),
        ("exp(x)", 0, 1, "-1 < x < 1", E - 2),
        ("exp(x)", 0, 1, "x = 1", E - 2),
        ("x^2*exp(-x^2)", 0, 1, None, exp(-1)),
        ("sin(x)", 0, 0, None, 1),
        ("sin(x)", 0, 1, "0 <= x <= pi", pi),
        ("atan(x)", 0, 0, None, pi / 2),
        ("exp(x)", 0, 1, None, oo),
        ("log(x)", 1, 1, "0 < x <= 2", oo),
        ("x*log(x)", 1, 1, "0 < x <= 1", 1),
        ("sqrt(x)", 1, 1, "0 <= x <= 2", Rational(1, 2)),
        ("abs(x)", 1, 1, "-1 <= x <= 2", 2),
        ("abs(x)", 1, 1, "1/3 <= x <= 2", 0),
        ("sin(x)^2 + cos(x)^2", 0, 1, "0 <= x <= 1", 0),
        ("x^3", 1, 3, None, 0),
        ("Piecewise((5, x == 1), (x, True))", 0, 0, "0 <= x <= 1", 5),
        ("(x + y + z)^2*exp(-(x + y + z)^2)", (0, 0, 0), 1, "-1 <= x <= 1, -1 <= y <= 1, -1 <= z <= 1", exp(-1)),
    ],
)
def test_closed_forms(f, at, order, on, expected):
    assert sg.taylor(f, at=at, order=order).error(on=on).exact == expected


def test_a_narrow_bump_is_not_missed():
    bound = sg.taylor("exp(-10^16*(x - 1/7)^2)", at=1, order=0).error(on={"x": (0, 1)})
    assert_encloses(bound, "1", 1e-9)


def test_a_jump_is_approached_but_not_reached():
    bound = sg.taylor("Piecewise((x, x < 1/3), (0, True))", at=0, order=0).error(on={"x": (0, 1)})
    assert bound.lower <= Rational(1, 3) <= bound.upper < bound.lower + 1e-9


def test_a_remainder_far_below_the_rounding_of_f():
    bound = sg.taylor("exp(x)", at=0, order=40).error(on="0 <= x <= 10^-6")
    assert abs(bound.upper * sympy.factorial(41) * 10**246 - 1) < 1e-7


def test_a_formula_undefined_on_the_interval():
    with pytest.raises(sg.DomainError):
        sg.taylor("tan(x)", at=0, order=1).error(on={"x": (0, 2)})


def test_out_of_time_gives_a_wider_enclosure():
    bound = sg.taylor("(x^2 + y^2)*exp(-x^2 - y^2)", (0, 0), 1).error(on="-2 <= x <= 2, -2 <= y <= 2", timeout=0.3)
    assert bound.lower <= exp(-1) <= bound.upper


@pytest.mark.parametrize(
    ("f", "at", "order", "on", "expected"),
    [
        ("tanh(x)", 0, 1, "-2 <= x <= 2", 8 * sqrt(3) / 9),
        ("exp(-x)", 0, 1, "1 <= x <= 2", 2),
        ("abs(x)^3", 0, 2, "-1 <= x <= 2", 8),
        ("sqrt(x)", 1, 1, "0 <= x <= 2", oo),
        ("sin(x)", 0, 1, None, oo),
        ("x^2", 1, 2, None, 0),
        ("exp(x + y)", (0, 0), 2, "-1/2 <= x <= 1/2, -1/2 <= y <= 1/2", E / 6),
    ],
)
def test_lagrange_bounds(f, at, order, on, expected):
    assert sg.taylor(f, at=at, order=order).lagrange_bound(on=on).exact == expected


@pytest.mark.parametrize(
    ("f", "on"), [("abs(x)", "-1 <= x <= 2"), ("sqrt(x^2)", "-1 <= x <= 2"), ("1/x", "-2 <= x <= -1")]
)
def test_taylors_theorem_needs_a_smooth_path(f, on):
    with pytest.raises(sg.DomainError):
        sg.taylor(f, at=1, order=1).lagrange_bound(on=on)


def test_no_lagrange_bound_is_claimed_across_a_kink_in_two_variables():
    assert sg.taylor("abs(x - y)", (1, 0), 1).lagrange_bound(on="-1 <= x <= 1, -1 <= y <= 1").upper == oo


@pytest.mark.parametrize(
    ("f", "at", "order", "true", "false", "on"),
    [
        ("log(1 + exp(x))", 0, 1, "x^2/8", "x^2/8.001", None),
        ("sin(x)", 0, 1, "abs(x)^3/6", "abs(x)^3/6.001", None),
        ("sin(x)", 0, 1, "x^2/2", "x^3/6", None),
        ("cos(x)", 0, 2, "x^4/24", "x^4/24.001", None),
        ("cos(x)", 1, 1, "(x - 1)^2/2", "(x - 1)^2/4", None),
        ("exp(x)", 0, 1, "e - 2", "e - 2 - 10^-20", "-1 <= x <= 1"),
        ("exp(x)", 0, 2, "e*abs(x)^3/6", "abs(x)^3/6", "-1 <= x <= 1"),
        ("exp(x)", 0, 5, "0.0016152", "0.0016151", "-1 <= x <= 1"),
        ("log(1 + x)", 0, 1, "x^2/2", "x^2/2.01", "x >= 0"),
        ("sqrt(x)", 1, 1, "(x - 1)^2/8", "(x - 1)^2/20", "2 <= x <= 3"),
        ("atan(x)", 0, 3, "abs(x)^5/5", "abs(x)^5/5.01", None),
        ("exp(x)", 0, 10, "e*abs(x)^11/39916800", "abs(x)^11/39916800", "-1 <= x <= 1"),
        ("abs(x)", 1, 1, "(x - 1)^2/2", "(x - 1)^2/2.01", None),
        ("exp(x)*sin(y)", (0, 0), 2, "2(x^2 + y^2)^(3/2)", "(x^2 + y^2)^(3/2)/6", "-1 <= x <= 1, -1 <= y <= 1"),
        ("x*y", (0, 0), 1, "(x^2 + y^2)/2", "(x^2 + y^2)/2.01", None),
        ("sin(x)*cos(y)", (0, 0), 1, "(x^2 + y^2)/2", "(x^2 + y^2)/20", None),
        ("log(exp(x) + exp(y))", (0, 0), 1, "(x^2 + y^2)/4", "(x^2 + y^2)/4.01", None),
        ("exp(x + y)", (0, 0), 2, "0.2183", "0.2182", "-1/2 <= x <= 1/2, -1/2 <= y <= 1/2"),
    ],
)
@pytest.mark.long
def test_a_bound_and_its_false_neighbour(f, at, order, true, false, on):
    assert sg.check_taylor_bound(f, at=at, order=order, bound=true, on=on).status == "proved"
    verdict = sg.check_taylor_bound(f, at=at, order=order, bound=false, on=on)
    assert verdict.status == "refuted"
    point = {sympy.Symbol(name): value for name, value in verdict.witness.points[0].items()}
    excess = abs(sg.taylor(f, at=at, order=order).remainder.subs(point).evalf(80)) - sg.parse(false).subs(point)
    assert excess.evalf(80) > 0


def test_a_bound_must_be_defined():
    with pytest.raises(sg.DomainError, match="the bound is undefined"):
        sg.check_taylor_bound("sin(x)", at=0, order=1, bound="sqrt(x)")


def test_a_one_sided_polynomial_has_no_estimate_across_its_kink():
    right = sg.taylor("abs(x)", at=0, order=1, on="x >= 0")
    assert right.lagrange_bound(on={"x": (0, 1)}).exact == 0
    assert right.error(on={"x": (-1, 0)}).exact == 2
    with pytest.raises(sg.DomainError, match="another Taylor polynomial"):
        right.lagrange_bound(on={"x": (-1, 0)})
    assert sg.taylor("x*abs(x)", at=0, order=1, on="x >= 0").lagrange_bound(on={"x": (-1, 0)}).exact == 1


def test_a_power_of_zero_is_zero_where_it_is_defined():
    assert sg.taylor("0^x", at=1, order=2).polynomial == 0
    with pytest.raises(sg.DomainError):
        sg.taylor("0^x", at=0, order=2)


@pytest.mark.parametrize(("factor", "status"), [("0.9", "proved"), ("0.7", "refuted")])
def test_a_bound_below_lagranges_estimate_in_two_variables(factor, status):
    box = {"x": (-1, 1), "y": (-1, 1)}
    verdict = sg.check_taylor_bound("exp(x)*cos(y)", (0, 0), 1, f"{factor}*(x^2 + y^2)", on=box, timeout=120)
    assert verdict.status == status
    assert ("Near the point" in verdict.explain()) == (status == "proved")


@pytest.mark.parametrize(
    ("f", "at", "on", "method"),
    [
        ("x^2*exp(-x^2)", 0, "-1 < x < 3", "error"),
        ("atan(x) + x", 0, None, "error"),
        ("log(x)", 1, "0 < x <= 2", "error"),
        ("exp(x + y)", (0, 0), "-1 <= x <= 1, 0 <= y <= 1", "error"),
        ("tanh(x)", 0, "-2 <= x <= 2", "lagrange_bound"),
        ("sin(x)", 0, None, "lagrange_bound"),
        ("abs(x - y)", (1, 0), "-1 <= x <= 1, -1 <= y <= 1", "lagrange_bound"),
    ],
)
def test_a_bound_rechecks(f, at, on, method):
    bound = getattr(sg.taylor(f, at=at, order=1), method)(on=on)
    again = sg.recheck(bound.certificate())
    assert (again.lower, again.upper, again.exact) == (bound.lower, bound.upper, bound.exact)
    assert "remainder" not in again.quantity  # The kernel checked a bound on a formula, and not where that came from.


@pytest.mark.parametrize(("order", "bound"), [(1, "x^2/2"), (2, "abs(x)^3/6"), (2, "cos(1) - 1/2"), (1, "x^2/3")])
def test_a_verdict_rechecks_and_is_decided_from_its_claim_alone(order, bound):
    verdict = sg.check_taylor_bound("cos(x)", at=0, order=order, bound=bound, on="-1 <= x <= 1")
    assert sg.recheck(verdict.certificate()).status == verdict.status
    claim = verdict.theorem.claim
    assert settle(Prover(Budget(60)), claim if verdict else claim.of).claim == claim


def test_the_ends_are_found_from_the_quantity_alone():
    t = sg.taylor("exp(x)", at=0, order=2)
    for bound in (t.error(on="0 <= x <= 1"), t.lagrange_bound(on="0 <= x <= 1")):
        found = enclose(Prover(Budget(60)), bound.theorems[0].claim.of)
        assert [theorem.claim for theorem in found] == [theorem.claim for theorem in bound.theorems]
