"""β and μ of one formula, asked as a sum over entries and as a mean over rows."""

import pytest
import sympy

import symgd as sg


@pytest.mark.parametrize(
    ("call", "f", "value"),
    [
        (sg.smoothness, "sum(w.^2 + 2 cos(w))", 4),
        (sg.strong_convexity, "sum(log(1 + w.^2))", sympy.Rational(-1, 4)),
        (sg.smoothness, "sum(cosh(w))", sympy.oo),
    ],
)
def test_a_sum_over_entries_has_the_constant_of_one_term(call, f, value):
    bound = call(f, shapes={"w": "d"})
    assert bound.exact == sg.recheck(bound.certificate()).exact == value


def test_a_mean_over_entries_does_not():
    assert sg.smoothness("mean(w.^2 + 2 cos(w))", shapes={"w": "d"}).exact != 4


def test_a_short_finite_sum_may_have_no_beta():
    assert sg.smoothness(sg.FiniteSum("a*cosh(w)", {"a": [1, 2]})).exact == sympy.oo
    assert sg.smoothness(sg.FiniteSum("a*cos(w)", {"a": [1, 2]})).exact == sympy.Rational(3, 2)


def test_a_short_finite_sum_is_enclosed_as_tightly_as_the_formula():
    bound = sg.smoothness(sg.FiniteSum("a*log(1 + exp(w))^2", {"a": ["1/2", "3/2"]}))
    assert 2.0906 < bound.lower <= bound.upper < 2.0907


def test_an_entry_is_typeset_with_a_subscript():
    bound = sg.smoothness("sum(cosh(ws))", shapes={"ws": "d"})
    assert "ws[1] = t" in bound.explain() and r"$\mathrm{ws}_{1} = t$" in bound._repr_markdown_()


def test_a_limit_at_infinity_beats_a_far_point_that_ties_with_it():
    assert sg.strong_convexity("x^2 + exp(-x)", on="x > 0").exact == 2
    assert sg.strong_convexity("x^2 + exp(-x)", on="0 < x <= 300").exact == 2 + sympy.exp(-300)
