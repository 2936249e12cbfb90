import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline


@pytest.fixture(autouse=True)
def _inline():
    with inline():
        yield


@pytest.mark.parametrize(
    ("assumption", "claim"),
    [
        ({"rational": True}, "h^2 != 2"),
        ({"irrational": True}, "h != 1"),
        ({"prime": True}, "h != 4"),
        ({"integer": False}, "h != 1"),
        ({"transcendental": True}, "h^2 != 2"),
    ],
)
def test_a_witness_is_of_the_assumed_kind(assumption, claim):
    h = sympy.Symbol("h", **assumption)
    assert sg.check(claim).status == "refuted" and sg.check(claim, variables=[h]).status != "refuted"
    value = sg.check("h > 3", variables=[h]).witness.points[0]["h"]
    assert all(getattr(value, f"is_{name}") is wanted for name, wanted in assumption.items())


def test_assumptions_bind_other_results():
    q = sympy.Symbol("q", rational=True)
    assert [found.point["q"] for found in sg.critical_points((q**2 - 2) ** 2)] == [0]
    with pytest.raises(sg.DomainError, match="q rational"):
        sg.gradient(q**2, at="sqrt(2)")


def test_assumptions_bind_curvature():
    p, q = sympy.Symbol("p", prime=True), sympy.Symbol("q", rational=True)
    assert sg.check_convex("(p - 4)^2*x^2 - x^2/2", parameters=[p]).status != "refuted"
    bound = sg.smoothness(q**2 + sympy.cos(q))
    assert bound.lower <= 3 <= bound.upper and sg.smoothness(q**4).exact == sympy.oo


def test_a_claim_states_its_domain():
    assert sg.check_equal("sqrt(x)^2", "abs(x)").claim.endswith("on x >= 0")
    assert sg.check_taylor_bound("sin(x)", 0, 1, "1/2", on="0 <= x <= 1").claim.endswith("on 0 <= x <= 1")
    assert sg.check_equal("softplus(x)", "log(1 + e^x)").claim.endswith("exp(x))")


def test_a_symbol_assumes_the_same_in_every_argument():
    x, p, plain = sympy.Symbol("x"), sympy.Symbol("p", positive=True), sympy.Symbol("p")
    for symbol, status in ((p, "proved"), (plain, "refuted")):
        assert sg.check("x > 0", on=x > symbol).status == status
        assert sg.check("p > 0", on={symbol: (None, 1)}).status == status
        assert sg.check_equal("abs(p)", symbol).status == status
        assert sg.check_equal("x", x * sympy.sign(symbol, evaluate=False)).status == status
        assert sg.check_smooth("x^2", 2 + symbol, parameters=[symbol]).status == status
    with pytest.raises(sg.InputError, match="assumes p > 0"):
        sg.check_smooth("x^2", 2 + p, parameters="p")
