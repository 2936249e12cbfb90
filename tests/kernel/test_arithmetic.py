"""Intervals, the normal form, algebraic numbers and limits, against mpmath."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
import sympy

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, enclose, range_on
from symgd.algebra.limits import T, limit
from symgd.algebra.normal import normal, standard
from symgd.algebra.points import holds, sign
from symgd.core.atoms import ATOMS, apply, conditions_of
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Domain, Span
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, num, var
from symgd.inputs.objective import Objective
from symgd.symbolic.conversion import to_sympy

x = var("x")
ENDS = [Fraction(e) for e in ("-7", "-2", "-1", "-1/3", "0", "1/10", "1", "3/2", "5")]
SPANS = [(a, b) for a in ENDS for b in ENDS if a < b]
FORMS = [
    "x^2",
    "x^3",
    "1/x",
    "x^-2",
    "x^(1/3)",
    "x^(-3/2)",
    "x^pi",
    "2^x",
    "x*(x - 1)",
    "(x + 1)*(2 - x)",
    "x/3",
    "max(x, 1 - x)",
    "min(x, x^2)",
]
UNARY = [name for name, atom in ATOMS.items() if not atom.variadic]


def t(text):
    return Objective(text, variables="x y").term


def truth(term, value):
    function = sympy.lambdify(sympy.Symbol("x"), to_sympy(term), "mpmath")
    return function(mpmath.mpf(value.numerator) / value.denominator)


def exact(end):
    value = to_fraction(end)
    return mpmath.mpf(value.numerator) / value.denominator


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(80):
        yield


@pytest.mark.parametrize("term", [apply(name, x) for name in UNARY] + list(map(t, FORMS)), ids=repr)
def test_an_enclosure_holds_every_value(term):
    values = {
        p: truth(term, p)
        for p in [*ENDS, *((a + b) / 2 for a, b in SPANS[::3])]
        if holds(conditions_of(term), {"x": num(p)})
    }
    slack = mpmath.mpf(10) ** -70
    for a, b in SPANS:
        with precision(20):
            found = enclose(term, {"x": Interval.of(Span(num(a), num(b)))})
        for value in (v for p, v in values.items() if a <= p <= b):
            assert not found.low.is_finite() or exact(found.low) <= value + slack * (-1 if found.low_open else 1)
            assert not found.high.is_finite() or exact(found.high) >= value - slack * (-1 if found.high_open else 1)


@pytest.mark.parametrize("name", UNARY)
def test_the_table_s_derivative_rewriting_and_parity(name):
    atom, at = ATOMS[name], Fraction(3, 10)
    term = apply(name, x)
    step = Fraction(1, 10**25)
    slope = (truth(term, at + step) - truth(term, at - step)) * step.denominator / 2
    assert abs(truth(derivative(term, "x"), at) - slope) < 1e-40
    assert not atom.rewritten or abs(truth(atom.rewritten(x), at) - truth(term, at)) < 1e-70
    assert not atom.parity or abs(truth(term, -at) - atom.parity * truth(term, at)) < 1e-70
    if atom.far:
        low, high = sorted(truth(atom.far(x, num(theta)), Fraction(4)) for theta in (-1, 1))
        assert low - 1e-70 <= truth(term, Fraction(4)) <= high + 1e-70


def test_open_ends_show_strict_signs():
    positive = Domain(Span(ZERO, None, True).conditions("x"))
    assert range_on(t("x*exp(-x)"), positive).satisfies(">")
    assert not range_on(t("x*abs(y)"), positive).satisfies(">")
    assert range_on(t("1 + erf(x)"), Domain()).satisfies(">")
    assert not range_on(t("1 + sin(x)"), Domain()).satisfies(">")


def test_the_normal_form_keeps_the_value_wherever_the_term_is_defined():
    draw = random.Random(1)

    def build(depth):
        if not depth:
            return draw.choice([x, x, -x, 2 * x - 1, x**2, num(2), num(Fraction(-1, 2))])
        a, b = build(depth - 1), build(draw.randrange(depth))
        name = draw.choice(["+", "*", "/", "sqrt", "log", "abs", "exp", "sin", "cos", "tanh", "asinh", "max", "atan"])
        return (
            a + b
            if name == "+"
            else a * b
            if name == "*"
            else a / b
            if name == "/"
            else apply(name, *[a, b][: 1 + (name == "max")])
        )

    compared = 0
    for _ in range(250):
        try:
            term = build(3)
            needed = conditions_of(term)
        except ValueError:
            continue
        for point in ({"x": num(Fraction(k, 7))} for k in (-12, -3, 0, 2, 10)):
            with precision(200):
                before, after = (ball(form, {"x": ball(point["x"])}) for form in (term, normal(term)))
            if before.is_finite() and holds(needed, point):
                compared += 1
                assert before.overlaps(after)
    assert compared > 500


def test_algebraic_numbers_have_one_form():
    assert standard(t("sqrt(3 + 2*sqrt(2))")) is t("1 + sqrt(2)")
    assert sign(t("(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) - 1")) == 0
    assert sign(t("(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) - 1 - 10^-200")) == -1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^3*exp(-x)", "0"),
        ("x - log(x)", math.inf),
        ("log(x) - x^(1/100)", -math.inf),
        ("(1 + 1/x)^x", "e"),
        ("sqrt(x^2 + x) - x", "1/2"),
        ("log(1 + exp(x)) - x", "0"),
        ("x^2*(1 - cos(1/x))", "1/2"),
        ("x*exp(x^2)*(1 - erf(x))", "1/sqrt(pi)"),
        ("x*(pi/2 - atan(x))", "1"),
        ("2^(-x)", "0"),
        ("(3*exp(x - log(3)) - exp(x) + exp(x/37))/exp(x/37)", "1"),
        ("(3*exp(x - log(3)) - (1 + 10^-30)*exp(x) + exp(x/37))/exp(x/37)", -math.inf),
        ("sin(x)/x", "0"),
        ("Piecewise((1, -1/x < 0), (-1, True))", "1"),
        ("sin(x)", None),
        ("x*sin(x)", None),
        ("x*(1 + sin(x))", None),
        ("sqrt(1 - x)", None),
    ],
)
def test_limits(text, expected):
    assert limit(substitute(t(text), {"x": T})) == (t(expected) if isinstance(expected, str) else expected)
