"""Models enclose what they claim to, and wrong proposals change no answer."""

import itertools
from fractions import Fraction

import pytest
import sympy
from flint import arb

import symgd as sg
from symgd.algebra.boxes import Model
from symgd.algebra.derivatives import derivative
from symgd.algebra.series import exponents
from symgd.core.balls import ball, precision
from symgd.core.terms import num
from symgd.core.workers import inline
from symgd.search.taylor import ends, peaks

CENTRE, RADII = {"x": arb(0.5), "y": arb(0.25)}, {"x": arb(0.125), "y": arb(0.0625)}


@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize(
    "f", ["tan(x*y)/(1 + x^2)", "x^y + erf(x - y)", "-(x - 2y)^2", "sqrt(x + y)*asin(y) - tanh(x)", "abs(x - 2)*y^7"]
)
def test_a_model_encloses_the_term_and_its_derivative(f, order):
    term = sg.Objective(f).term
    with precision(128):
        model = Model.of(term, CENTRE, RADII, order)
        for s, t in itertools.product([-1, -0.375, 0, 0.5, 1], repeat=2):
            point = {"x": CENTRE["x"] + s * RADII["x"], "y": CENTRE["y"] + t * RADII["y"]}
            for part, true in ((model, term), (model.derivative(1), derivative(term, "y") / 16)):
                powers = {key: exponents(key, 2) for key in part.terms}
                enclosed = sum(part.terms[key] * (s**i * t**j) for key, (i, j) in powers.items())
                assert enclosed.overlaps(ball(true, point)) and not ball(true, point) > part.upper


@pytest.mark.parametrize("f", ["abs(x - 5/8)", "1/(x - 2y)", "sqrt(x - 3/8)", "tan(3x)", "sqrt((x - 1/2)^2)"])
def test_no_model_where_the_term_is_not_analytic(f):
    with precision(128):
        assert Model.of(sg.Objective(f).term, CENTRE, RADII, 3) is None


@pytest.mark.parametrize("wrong", [Fraction(1) + Fraction(1, 10**60), Fraction(0), Fraction(-1)])
def test_a_wrong_summit_gives_no_closed_form(wrong, monkeypatch):
    monkeypatch.setattr(peaks, "exact_zeros", lambda equations, near: [{"x": num(wrong)}])
    monkeypatch.setattr(peaks, "quick_sign", lambda constant: 0)
    with inline():
        bound = sg.taylor("x^2*exp(-x^2)", 0, 0).error(on="1/2 <= x <= 7/3")
    assert bound.exact is None and bound.lower <= sympy.exp(-1) <= bound.upper


def test_a_wrong_short_form_is_dropped(monkeypatch):
    monkeypatch.setattr(ends, "shorter", lambda value: num(Fraction(1718281828459045, 10**15)))
    with inline():
        assert sg.taylor("exp(x)", 0, 0).error(on="0 <= x <= 1").exact == sympy.E - 1
