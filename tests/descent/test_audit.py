from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symgd as sg
from symgd.core.workers import inline


def audit(*args, **options):
    return sg.gradient_descent(*args, **options).audit()


@pytest.mark.parametrize(
    ("f", "start", "step"),
    [
        ("5x^2/2 + y^2/2", [1, 0], "1/5"),
        ("3(x - 1/7)^2", "0.1", "1/6"),
        ("pi*x^2/2 + exp(1)", "sqrt(2)", "1/pi"),
        ("(x + y)^2/3 + log(2)", ["0.3", "0.9"], "3/4"),
    ],
)
def test_an_exact_tie_is_proved_and_a_hair_more_is_refuted(f, start, step):
    assert audit(f, start, step, stop=None, max_steps=20).status == "proved"
    assert audit(f, start, f"{step} + 10^-300", max_steps=20).status == "refuted"


def test_a_refutation_names_the_step_and_shows_both_sides():
    verdict = audit("5x^2/2 + y^2/2", ["1/1000", 1], "0.39")
    (point,), values = verdict.witness.points, verdict.witness.values
    x, y, eta = point["x"], point["y"], sympy.Rational("0.39")
    left = 5 * (x - 5 * eta * x) ** 2 / 2 + (y - eta * y) ** 2 / 2
    right = 5 * x**2 / 2 + y**2 / 2 - eta * (25 * x**2 + y**2) / 2
    assert list(values.values()) == [13, eta, left, right] and left > right
    assert "fails at step 13" in verdict.explain() and "exceeds" in verdict.explain()


def test_the_step_that_leaves_a_box_can_break_the_lemma():
    assert "step 1, which ended the run" in audit("x - log(x)", 3, 4, on={"x": (2, 3)}).explain()
    assert "undefined" in audit("x - log(x)", 3, "9/2").explain()
    assert audit("x - log(x)", 3, 1, on={"x": (2, 3)}).status == "proved"


def test_margins_far_below_any_working_precision():
    assert audit("cosh(x)", "0.3", "0.9", stop=None, max_steps=10_000).status == "proved"
    assert audit("log(1+exp(-x)) + x^2/2", 3, "4/5", stop=None, max_steps=10_000).status == "proved"
    # Here the curvature is above 1/η by about x².
    assert audit("cosh(x)", "1e-200", 1, stop=None, max_steps=1).status == "refuted"
    assert audit("-cos(x)", "1e-200", 1, stop=None, max_steps=1).status == "proved"


def test_taylors_theorem_is_not_used_across_a_kink():
    assert audit("abs(x) + 1", "1e-3000", "0.99e-3000", max_steps=1).status == "proved"
    assert audit("abs(x) + 1", "1e-3000", "2e-3000", max_steps=1).status == "refuted"
    assert "slope that the run used" in audit("abs(x)", 1, "1/4", stop=None, max_steps=6).explain()
    assert audit("max(x, -x)", 0, "1/4", max_steps=1).status == "proved"
    assert audit("max(x, -x) + y/10", (0, 0), "1/4", max_steps=1).status == "refuted"


@pytest.mark.parametrize(
    ("f", "start"),
    [("(1-x)^2 + 100(y-x^2)^2", [-1.2, 1]), ("cosh(x) + 10^60", 1), ("abs(x) + y^2", [1, 1]), ("x - log(x)", 9)],
)
def test_a_backtracking_run_is_always_proved(f, start):
    assert audit(f, start, "backtracking", stop=None, max_steps=400).status == "proved"


def test_a_long_backtracking_run_is_not_checked_twice(iris):
    assert "only after" in audit(iris, [0] * 5, "backtracking", max_steps=60).explain()


def test_a_run_too_long_for_its_time_is_unknown():
    run = sg.gradient_descent("x^4 - log(x)", 3, "1e-6", stop=None, max_steps=60_000)
    assert run.audit(timeout=0.2).status == "unknown"
    with pytest.raises(sg.InputError, match="timeout"):
        run.audit(timeout=-1)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.integers(-3, 3), min_size=4, max_size=4), st.integers(-6, 6), st.integers(1, 12))
def test_one_step_on_a_polynomial_agrees_with_fractions(coefficients, thirds, denominator):
    def f(x):
        return sum(c * x**k for k, c in enumerate(coefficients, 1))

    x, eta = Fraction(thirds, 3), Fraction(1, denominator)
    slope = sum(k * c * x ** (k - 1) for k, c in enumerate(coefficients, 1))
    with inline():
        verdict = audit(f(sympy.Symbol("x")), x, eta, variables="x", stop=None, max_steps=1)
    assert bool(verdict) == (f(x - eta * slope) <= f(x) - eta * slope**2 / 2)
