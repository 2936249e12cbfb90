import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

x = sympy.Symbol("x")
n = sympy.Symbol("n", integer=True)
m = sympy.Symbol("m", integer=True, positive=True)
k = sympy.Symbol("k", even=True, positive=True)


@pytest.fixture(autouse=True)
def _inline():
    with inline():
        yield


@pytest.mark.parametrize(
    ("f", "parameters", "on", "status"),
    [
        ("x^n", "n", "n = 3", "refuted"),
        ("x^n", "n", "n = 4", "proved"),
        ("x^n", "n", "n = 5/2", "proved"),
        ("pow(x, 2n)", "n", {"n": (1.5, 1.5)}, "refuted"),
        ("x^n", "n p", "n = p + 1, p = 2", "refuted"),
        ("x^n", None, "n = 3", "refuted"),
        (x**m, [m], None, "refuted"),
        (x**m, [m], "x > 0", "proved"),
        (x**k, [k], None, "proved"),
        ("x^(k + 1)", [k], None, "refuted"),
    ],
)
def test_a_whole_exponent_allows_a_negative_base(f, parameters, on, status):
    assert sg.check_convex(f, parameters=parameters, on=on).status == status


def test_statements_and_answers_read_powers_alike():
    assert sg.check("(-1)^n <= 1", variables=[n]).status == "proved"
    assert sg.check("(-1)^(n(n + 1)/2) >= 0", variables=[n]).status == "refuted"
    assert sg.check_equal("x^3", "x^n", parameters="n", on="n = 3").status == "proved"
    assert sg.check_equal("x^m", "abs(x)^m", parameters=[m]).status == "refuted"
    assert sg.check_equal("x^m", "x*x^(m - 1)", parameters=[m]).status != "refuted"


@pytest.mark.parametrize("power", ["(-1)^t", "(-1)^(n/2)"])
def test_another_exponent_does_not(power):
    with pytest.raises(sg.DomainError):
        sg.parse(power, parameters=[n])


def test_a_new_region_reads_the_power_again():
    f = sg.Objective("x^n", parameters="n", on="n = 2")
    assert sg.check_convex(f, on="n = 3").status == "refuted"
    assert "x >= 0" in sg.check_convex(f, on="n >= 1").claim
    model = sg.FiniteSum("(w - y)^p", {"y": [1, 3]}, parameters="p", on="p = 2")
    assert [sg.gradient(model, at=0, on=on)[0] for on in (None, "p = 3")] == [-4, 15]


def test_a_point_can_make_an_exponent_whole():
    assert sg.taylor("x^n", {"x": -1, "n": 3}, 1, parameters="n").polynomial == 3 * x + 2


def test_a_compiled_power_holds_its_symbol_to_whole_values():
    power = sg.lambdify(x**m, [x, m])
    assert power(-2, 3) == -8
    with pytest.raises(sg.DomainError):
        power(-2, 2.5)


def test_a_power_is_shown_as_it_was_written():
    assert sg.parse(x**m) == sg.Objective(x**m).expression == x**m
    assert sg.gradient(x**m, parameters=[m])[0] == m * x ** (m - 1)
    assert sg.check(x**m >= 0).claim.startswith("x^m >= 0 on")
