from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import gmpy2
import mpmath
import pytest
import sympy
from sympy import Abs, Max, Ne, Piecewise, Rational, cos, exp, log, sin, sqrt

import symgd as sg

x, y = sympy.symbols("x y", real=True)
e = sympy.Symbol("e")


@pytest.mark.parametrize(
    ("expression", "argument", "expected"),
    [
        (1 / Max(3, x), mpmath.mpf(1), Rational(1, 3)),
        (1 / x, 3, Rational(1, 3)),
        (0.1 * x, 1, Rational(1, 10)),
        (x, 0.1, Rational(1, 10)),
        (x + Rational(1, 3) + Rational(1, 10**20), 0, Rational(1, 3) + Rational(1, 10**20)),
        (e + sympy.E, 1, 1 + sympy.E),
        (sympy.Symbol("pi") + sympy.pi, 1, 1 + sympy.pi),
        (sin(x), 1, sin(1)),
        (x * Rational(1, 3) ** 10000, 1, Rational(1, 3) ** 10000),
        (log(1 + exp(-x)), 200, exp(-200)),
        (cos(x) - 1, "1e-400", -Rational(1, 2 * 10**800)),
        (exp(x), -(10**9), exp(-(10**9))),
        (x, mpmath.mpf(-0.75), Rational(-3, 4)),
        (x, gmpy2.mpfr(-0.75), Rational(-3, 4)),
        (x, mpmath.pi, sympy.pi),
        (x, Fraction(1, 3), Rational(1, 3)),
    ],
)
def test_every_digit_is_right(expression, argument, expected):
    value = sg.lambdify(expression, list(expression.free_symbols))(argument)
    assert isinstance(value, mpmath.mpf)
    with mpmath.workdps(80):
        assert abs(mpmath.mpf(expected.evalf(80)) / value - 1) < 1e-50


@pytest.mark.parametrize(
    ("expression", "argument"),
    [
        (Piecewise((sin(1 / x) + cos(1 / x), Ne(x, 0)), (0, True)), 0),
        (Abs(x).diff(x, 2), 1),
        ("sqrt(x - 0.1)", 0.1),
        ("sign(3x - 1)", "1/3"),
        ("sin(x)", sympy.pi),
        (x, gmpy2.mpfr(0)),
    ],
)
def test_an_exact_zero_is_zero(expression, argument):
    assert str(sg.lambdify(expression, [x])(argument)) == "0.0"


@pytest.mark.parametrize(
    ("expression", "argument"),
    [
        (Abs(sqrt(x), evaluate=False), -4),
        (sqrt(x), -1),
        (log(x), 0),
        (1 / x, 0),
        (Piecewise((x, x > 0)), -1),
        (Abs(x).diff(x, 2), 0),
        ("x/x", 0),
        ("log(x)^0", -1),
        ("1/(x - 0.1)", 0.1),
        (sg.Objective("x^2", on="x > 1"), 1),
    ],
)
def test_a_point_outside_the_domain_raises(expression, argument):
    with pytest.raises(sg.DomainError, match="undefined at"):
        sg.lambdify(expression, [x])(argument)


@pytest.mark.parametrize("argument", [mpmath.nan, float("inf"), gmpy2.nan(), flint.arb(1, 0.5), 1j, None, [1, 2]])
def test_only_finite_real_numbers_are_taken(argument):
    with pytest.raises(sg.InputError):
        sg.lambdify(Max(0, x), [x])(argument)


def test_what_cannot_be_evaluated_is_refused_at_once():
    z = sympy.Symbol("z")
    with pytest.raises(sg.InputError, match="not supported"):
        sg.lambdify(Abs(z).diff(z), [z])
    with pytest.raises(sg.InputError, match="y"):
        sg.lambdify(x + y, [x])
    with pytest.raises(sg.LimitError, match="too large"):
        sg.lambdify("exp(exp(exp(x)))")(100)


def test_a_sum_of_thousands_of_terms():
    assert sg.lambdify(sympy.Add(*(x**k for k in range(3500))), [x])(1) == 3500


def test_shapes_and_the_order_of_arguments():
    assert sg.lambdify("x - y", "y x")(1, 3) == sg.lambdify("x - y")([3, 1]) == 2
    assert sg.lambdify([x, x * y], [x, y])(2, 3) == [2, 6]
    matrix = sg.lambdify(sympy.hessian(x**3 * y / 7, [x, y]), [x, y])(1, 1)
    assert (matrix.rows, matrix.cols, matrix[1, 1]) == (2, 2, 0)
    assert mpmath.nstr(matrix[0, 1], 48) == "0." + "428571" * 8


def test_a_model_is_evaluated_row_by_row():
    model = sg.FiniteSum("abs(y - w*x)", {"x": [1, 2], "y": ["0.5", 3]}, regularizer="w^2")
    assert sg.lambdify(model)(1) == 1.75


def test_a_thread_gets_the_digits_too():
    third = sg.lambdify("1/x", digits=40)
    with ThreadPoolExecutor(1) as pool:
        assert str(pool.submit(third, 3).result()) == "0." + "3" * 40
    assert (mpmath.mp.prec, flint.ctx.prec) == (53, 53)


def test_a_constant_of_mpmath_is_exact():
    assert sg.lambdify("sin(x)")(mpmath.pi) == 0
    assert sg.lambdify("sin(x)")(+mpmath.pi) > 0


def test_a_symbol_keeps_its_assumptions():
    size = sg.lambdify(sympy.Abs(sympy.Symbol("x", positive=True)))
    assert size(2) == 2
    with pytest.raises(sg.DomainError, match="x > 0"):
        size(-2)
