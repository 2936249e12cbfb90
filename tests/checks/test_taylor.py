import math

import mpmath
import pytest
import sympy
from sympy import E, Rational, exp, expand, sqrt

import symgd as sg

x, y, x1, x2 = sympy.symbols("x y x1 x2")
SINC = "Piecewise((sin(x)/x, x != 0), (1, True))"


@pytest.mark.parametrize(
    ("f", "at", "order", "expected"),
    [
        ("x^2", 1, 1, 1 + 2 * (x - 1)),
        ("x1^2 + x2^2 + 1", (1, 0.5), 1, 2 * x1 + x2 - Rational(1, 4)),
        ("exp(x)", 0, 4, 1 + x + x**2 / 2 + x**3 / 6 + x**4 / 24),
        ("cos(x)", 0, 8, 1 - x**2 / 2 + x**4 / 24 - x**6 / 720 + x**8 / 40320),
        ("exp(x/2)", 1, 2, sqrt(E) + sqrt(E) * (x - 1) / 2 + sqrt(E) * (x - 1) ** 2 / 8),
        ("sin(x) + cos(x)", 0, 3, 1 + x - x**2 / 2 - x**3 / 6),
        ("exp(x + y)", (0, 0), 1, 1 + x + y),
        ("sin(2x)", 0, 3, 2 * x - 4 * x**3 / 3),
        ("x^x", 1, 2, x + (x - 1) ** 2),
    ],
)
def test_textbook_polynomials(f, at, order, expected):
    assert expand(sg.taylor(f, at=at, order=order).polynomial - expected) == 0


def test_errors_of_the_tangent_to_a_parabola():
    remainder = sg.taylor("x^2", at=1, order=1).remainder
    assert [remainder.subs(x, Rational(p)) for p in ("2", "1.5", "1.1")] == [1, Rational(1, 4), Rational(1, 100)]


@pytest.mark.parametrize("at", [0, -7, "1/3", "pi"])
def test_a_polynomial_is_its_own_series(at):
    t = sg.taylor("2x^3 + x^2 - x + 1", at=at, order=3)
    assert expand(t.polynomial) == 2 * x**3 + x**2 - x + 1
    assert t.remainder == 0 and t.lagrange == 0


@pytest.mark.parametrize(
    "name", ["exp", "log", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "erf"]
)
def test_coefficients_agree_with_numerical_differentiation(name):
    polynomial = sg.taylor(f"{name}(1/3 + x + x^2)", at=0, order=6).polynomial
    with mpmath.workdps(40):
        expected = mpmath.taylor(lambda h: getattr(mpmath, name)(mpmath.mpf(1) / 3 + h + h * h), 0, 6)
    assert [float(polynomial.coeff(x, k)) for k in range(7)] == pytest.approx(list(map(float, expected)), rel=1e-12)


def test_high_order():
    bell = sg.taylor("exp(exp(x) - 1)", at=0, order=50).polynomial
    assert bell.coeff(x, 50) * math.factorial(50) == sympy.bell(50)


def test_mixed_terms_agree_with_repeated_differentiation():
    f = sympy.log(1 + x**2 + exp(y)) * sympy.sin(x * y) / (2 + x)
    polynomial = sg.taylor(f, at=(1, 0), order=3).polynomial
    for i, j in ((0, 0), (2, 1), (1, 2), (0, 3)):
        assert abs((f - polynomial).diff(x, i, y, j).subs({x: 1, y: 0}).evalf(30, chop=True)) < 1e-25


@pytest.mark.parametrize(
    ("f", "at", "order", "expected"),
    [
        ("abs(x)", 1, 5, x),
        ("abs(x)", 0, 0, 0),
        ("abs(x)^3", 0, 2, 0),
        ("x*abs(x)", 0, 1, 0),
        ("relu(x) - relu(-x)", 0, 4, x),
        ("sqrt(x^4)", 0, 3, x**2),
        ("x^(5/2)", 0, 2, 0),
        ("x^pi", 0, 3, 0),
        ("acos(x)^2", 1, 1, 2 - 2 * x),
        ("sin(x)/x", 0, 3, 1 - x**2 / 6),
        (SINC, 0, 2, 1 - x**2 / 6),
        ("Piecewise((exp(-1/x^2), x != 0), (0, True))", 0, 6, 0),
        ("Piecewise((x^2*sin(1/x), x != 0), (0, True))", 0, 1, 0),
        ("abs(x)^3 + abs(y)^2", (0, 0), 2, y**2),
        ("(x^2 + y^2)^(3/2)", (0, 0), 2, 0),
    ],
)
def test_harmless_singularities(f, at, order, expected):
    assert expand(sg.taylor(f, at=at, order=order).polynomial) == expected


@pytest.mark.parametrize(
    ("f", "at", "order", "reason"),
    [
        ("abs(x)", 0, 1, "order 1 from the two sides differ"),
        ("abs(x)^3", 0, 3, "order 3 from the two sides differ"),
        ("sqrt(x^2 - 2x + 1)", 1, 1, "two sides differ"),
        ("sqrt(x)", 0, 1, "unbounded"),
        ("x^(5/2)", 0, 3, "order 3 is unbounded"),
        ("asin(x)", 1, 1, "unbounded"),
        ("sign(x)", 0, 0, "not continuous"),
        ("Piecewise((sin(x)/x, x != 0), (0, True))", 0, 0, "not continuous"),
        ("exp(-1/x)", 0, 2, "undefined"),
        ("1/x", 0, 0, "undefined"),
        ("log(x)", -1, 1, "undefined"),
        ("exp(log(x))", -1, 1, "undefined"),
        ("x/y", (0, 0), 0, "undefined"),
        ("sqrt(x^2 + y^2)", (0, 0), 1, "along the direction"),
        ("max(x, y)", (1, 1), 1, "along the direction"),
    ],
)
def test_no_polynomial(f, at, order, reason):
    with pytest.raises(sg.DomainError, match=reason):
        sg.taylor(f, at=at, order=order)


@pytest.mark.parametrize(
    ("f", "at", "order"),
    [("Piecewise((x^3*sin(1/x), x != 0), (0, True))", 0, 2), ("sqrt(abs(x*y*(x - y)*(2x + y)))^(1/2)", (0, 0), 1)],
)
def test_a_doubtful_point_is_refused(f, at, order):
    with pytest.raises(sg.Undecided):
        sg.taylor(f, at=at, order=order)


def test_parameters():
    a = sympy.Symbol("a")
    assert sg.taylor("exp(a*x)", at=0, order=2, parameters="a").polynomial == 1 + a * x + a**2 * x**2 / 2
    assert sg.taylor("abs(x - a)", at=0, order=1, parameters="a", on="a > 0").polynomial == a - x
    with pytest.raises(sg.Undecided):
        sg.taylor("abs(x - a)", at=0, order=1, parameters="a")
    pinned = sg.taylor("exp(a*x)", at={"x": 0, "a": 2}, order=1, parameters="a")
    assert pinned.error(on={"x": (0, 1)}).exact == E**2 - 3


def test_results_use_the_callers_symbols():
    z = sympy.Symbol("z", positive=True)
    t = sg.taylor(sympy.log(z), at=1, order=1)
    assert t.polynomial == z - 1
    assert t.lagrange == -((z - 1) ** 2) / (2 * t.intermediate**2) and t.intermediate.name != "z"


@pytest.mark.parametrize("order", [-1, 1.5, "2", True, 10**6])
def test_bad_orders(order):
    with pytest.raises(sg.InputError, match="order"):
        sg.taylor("x", at=0, order=order)


@pytest.mark.parametrize(
    ("f", "at", "order", "end"),
    [
        ("exp(x/2)", 1, 2, 2),
        ("x^2", 1, 1, 2),
        ("exp(sin(x))", 0, 2, -1),
        ("abs(x)^3", 1, 1, -2),
        ("cos(x)", 0, 9, 0.01),
    ],
)
def test_the_intermediate_point_gives_equality(f, at, order, end):
    t, end = sg.taylor(f, at=at, order=order), Rational(str(end))
    z = t.intermediate_point(end)
    assert min(at, end) < z < max(at, end)
    ratio = t.lagrange.subs({t.intermediate: z, x: end}).evalf(60) / t.remainder.subs(x, end).evalf(60)
    assert abs(ratio - 1) < 1e-45


def test_the_intermediate_point_has_a_closed_form_where_it_can():
    assert sg.taylor("exp(x)", at=0, order=0).intermediate_point(1) == sympy.log(E - 1)
    assert sg.taylor("x^3", at=0, order=1).intermediate_point(3) == 1


def test_the_intermediate_point_in_two_variables():
    t = sg.taylor("x^2*exp(y)", at=(0, 0), order=1)
    share, end = t.intermediate_fraction((1, 2)), {x: 1, y: 2}
    assert abs((t.lagrange.subs(t.intermediate, share) - t.remainder).subs(end).evalf(60)) < 1e-45
    assert abs(t.intermediate_point((1, 2))["y"] - 2 * share) < 1e-45


@pytest.mark.parametrize("order", [0, 1])
def test_no_intermediate_point_across_a_kink(order):
    with pytest.raises(sg.DomainError, match="derivatives all the way"):
        sg.taylor("abs(x)", at=1, order=order).intermediate_point(-1)
