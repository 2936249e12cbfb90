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
        ("x^(n + p)", "n p", "n + p = 3", "refuted"),
        ("x^max(n, 3)", "n", "n < 2", "refuted"),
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


@pytest.mark.parametrize("power", ["(-1)^t", "(-1)^(n/2)", "(-1)^(2^n)", "(-1)^max(n, 1/2)"])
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


def test_whole_functions_of_a_whole_symbol():
    for exponent in (2**m + 1, abs(n), sympy.Max(m, 3)):
        assert sg.check(x**exponent >= 0).status == "refuted"
    assert sg.check("x^m >= 0", on=str(sg.Objective(x**m).on)).status == "refuted"


def test_a_column_of_whole_numbers_is_a_whole_exponent():
    assert sg.gradient(sg.FiniteSum("(w - x)^p", {"x": [1, 2], "p": [2, 3]}), at=0)[0] == 5
    assert sg.FiniteSum("(w*(-1)^y - x)^2", {"x": [1, 2], "y": [0, 1]}).solve()[0] * 2 == -1
    with pytest.raises(sg.DomainError):
        sg.gradient(sg.FiniteSum("(w - x)^p", {"x": [1, 2], "p": [2, 2.5]}), at=0)


def test_a_fixed_parameter_is_put_in():
    found = sg.critical_points("x^n - n*x", parameters="n", on="n = 3")
    assert [(p.point["x"], p.kind) for p in found] == [(-1, "maximum"), (1, "minimum")]
    assert found.complete
    with pytest.raises(sg.DomainError, match="empty"):
        sg.critical_points("x^2/a", parameters="a", on="a = 0")


def test_a_taylor_polynomial_keeps_to_its_parameters():
    expansion = sg.taylor("x^n", 1, 1, parameters="n", on="n = 3")
    assert expansion.error("n >= 2, 0 <= x <= 1").exact == 2
    with pytest.raises(sg.DomainError, match="found on n = 3"):
        expansion.error("n = 2, 0 <= x <= 1")
