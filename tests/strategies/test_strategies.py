"""What the strategies promise is checked with SymPy and NumPy, never with the prover."""

import numpy as np
import pytest
import sympy
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

import symgd as sg
from symgd import strategies as sgst
from symgd.core.atoms import ATOMS
from symgd.strategies.choices import Choices
from symgd.strategies.functions import CONVEX, NONCONVEX, U
from symgd.strategies.trees import tree

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)


def numeric(case):
    return sympy.lambdify([case.variables], case.expression, ["scipy", "numpy"])


def bends(case):
    """Second differences along random chords, each of which lies between μ and β."""
    rng, f = np.random.default_rng(0), numeric(case)
    middle, half = rng.uniform(-1, 1, (2, case.dimension, 500)) / 2
    with np.errstate(all="ignore"):
        found = (f(middle + half) + f(middle - half) - 2 * f(middle)) / (half**2).sum(axis=0)
        usable = np.isfinite(found) & (np.abs(f(middle)) < 1e6 * (half**2).sum(axis=0))
    return found[usable]


@pytest.mark.parametrize("profile", [p for p in CONVEX + NONCONVEX if not p.kinked], ids=lambda p: str(p.shape))
def test_the_table_gives_the_range_of_each_second_derivative(profile):
    f = sympy.lambdify(U, profile.shape, ["scipy", "numpy"])
    grid, h = np.linspace(-60, 60, 60_001), 1e-3
    grid = grid if profile.high.is_infinite else np.append(grid, 300)
    second = (f(grid + h) + f(grid - h) - 2 * f(grid)) / h**2
    for found, stated in ((second.min(), profile.low), (second.max(), profile.high)):
        assert abs(found) > 300 if stated.is_infinite else found == pytest.approx(float(stated), abs=4e-3)


@quick
@given(sgst.smooth_functions() | sgst.strongly_convex_functions() | sgst.nonconvex_functions(smooth=True))
def test_no_chord_bends_past_the_constants(case):
    assert 0 < case.beta < sympy.oo and case.convex == (float(case.mu) >= 0)
    assert float(case.mu) - 1e-6 <= bends(case).min() and bends(case).max() <= float(case.beta) + 1e-6


@quick
@given(sgst.convex_functions())
def test_convex_functions_are_convex(case):
    assert case.convex and (bends(case) >= -1e-6).all()


@quick
@given(sgst.nonconvex_functions(2), sgst.smooth_functions(beta="1/3"), sgst.strongly_convex_functions(1, mu=2))
def test_functions_have_what_was_asked_for(wavy, smooth, strong):
    assert not wavy.convex and wavy.mu < 0 and wavy.f.variables == ("x", "y")
    assert smooth.beta == sympy.Rational(1, 3) and bends(smooth).max() <= 1 / 3 + 1e-6
    assert strong.mu == 2 and bends(strong).min() >= 2 - 1e-6


@quick
@given(sgst.symmetric_matrices(spectrum=[3, "-1/2", 0, 3]), sgst.symmetric_matrices(5, min_eigenvalue=1))
def test_matrices_have_their_spectrum(chosen, definite):
    assert chosen.is_symmetric() and chosen.charpoly(U).as_expr() == sympy.expand((U - 3) ** 2 * U * (2 * U + 1) / 2)
    assert np.linalg.eigvalsh(np.array(definite, float)).min() >= 1 - 1e-9


@quick
@given(sgst.quadratics())
def test_quadratics(case):
    assert sympy.hessian(case.expression, case.variables) == case.matrix
    at = dict(zip(case.variables, case.stationary, strict=True))
    assert all(case.expression.diff(x).xreplace(at) == 0 for x in case.variables)
    assert np.linalg.eigvalsh(np.array(case.matrix, float)) == pytest.approx(np.array(case.spectrum, float), abs=1e-9)
    assert (case.mu, case.beta) == (case.spectrum[0], case.spectrum[-1])


@quick
@given(st.data(), sgst.boxes("x y", min_value="1/3", max_value="0.3334") | sgst.boxes("x y", bounded=False))
def test_points_lie_in_boxes(data, box):
    point = data.draw(sgst.points(on=box))
    assert all(low < high and low <= x <= high for x, (low, high) in zip(point, box.values(), strict=True))


@quick
@given(sgst.step_sizes("sqrt(2)", safe=True), sgst.step_sizes(4, safe=False))
def test_steps_keep_to_their_side(safe, unsafe):
    assert 0 < safe * sympy.sqrt(2) <= 1 < 4 * unsafe


@quick
@given(sgst.taylor_cases(max_order=3))
def test_taylor_cases_obey_their_bound(case):
    slack = sympy.lambdify([case.variables], case.bound - abs(case.expression - case.polynomial), "numpy")
    low, high = np.array(list(case.on.values()), float).T
    assert np.min(slack(np.random.default_rng(0).uniform(low, high, (200, len(low))).T)) >= -1e-9
    square = sum((x - c) ** 2 for x, c in zip(case.point, case.at, strict=True))
    there = case.bound.subs(dict(zip(case.variables, case.point, strict=True))).doit()
    assert there**2 <= case.constant**2 * square ** (case.order + 1)
    assert all(a <= x <= b for x, (a, b) in zip(case.point, case.on.values(), strict=True))


@quick
@given(sgst.formulas("x y", max_depth=2), sgst.points(2, min_value=-1, max_value=1))
def test_a_total_formula_is_defined_everywhere(text, point):
    assert np.isfinite(float(sg.lambdify(text, "x y", digits=15)(*point)))


def test_formulas_reach_the_whole_table():
    texts = " ".join(str(tree(Choices.seeded(k), "x", list(ATOMS), 3, total=False, kinks=True)) for k in range(400))
    assert [name for name in (*ATOMS, "Piecewise") if f"{name}(" not in texts] == []


@pytest.mark.parametrize(
    ("strategy", "condition", "smallest"),
    [
        (sgst.convex_functions(), lambda case: True, "<convex x**2, beta=2, mu=2>"),
        (sgst.quadratics(), lambda case: not case.convex, "<non-convex -x**2/2, beta=-1, mu=-1>"),
        (sgst.formulas(functions="exp sin"), lambda text: "sin" in text, "sin(x)"),
        (sgst.points(), lambda point: len(point) == 2 and point[1] > 2, "(0, 3)"),
        (sgst.step_sizes(2), lambda step: 2 * step > 1, "1"),
    ],
)
def test_cases_shrink_to_something_readable(strategy, condition, smallest):
    patient = settings(database=None, derandomize=True, phases=[Phase.generate, Phase.shrink])
    assert str(find(strategy, condition, settings=patient)) == smallest


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (sgst.rationals, {"min_value": 2, "max_value": 1}, "above"),
        (sgst.rationals, {"min_value": "pi"}, "rational"),
        (sgst.rationals, {"max_value": float("nan")}, "finite"),
        (sgst.points, {"dimension": 0}, "whole number"),
        (sgst.points, {"dimension": True}, "whole number"),
        (sgst.points, {"on": "x > 0"}, "box"),
        (sgst.points, {"on": {"x": (0, 1)}, "dimension": 2}, "alone"),
        (sgst.boxes, {"variables": ""}, "name"),
        (sgst.boxes, {"min_value": 1, "max_value": 1}, "room"),
        (sgst.boxes, {"bounded": "no"}, "True or False"),
        (sgst.symmetric_matrices, {"spectrum": []}, "eigenvalues"),
        (sgst.symmetric_matrices, {"spectrum": 3}, "list"),
        (sgst.symmetric_matrices, {"spectrum": [1, 2], "dimension": 3}, "alone"),
        (sgst.quadratics, {"min_eigenvalue": 1, "max_eigenvalue": 0}, "above"),
        (sgst.formulas, {"functions": ["gamma"]}, "among"),
        (sgst.formulas, {"functions": "relu", "smooth": True}, "not smooth"),
        (sgst.formulas, {"max_depth": 100}, "max_depth"),
        (sgst.convex_functions, {"dimension": 1.5}, "whole number"),
        (sgst.smooth_functions, {"beta": 0}, "positive"),
        (sgst.strongly_convex_functions, {"mu": "x"}, "number"),
        (sgst.step_sizes, {"beta": sympy.oo}, "finite"),
        (sgst.taylor_cases, {"min_order": 3, "max_order": 2}, "min_order"),
    ],
)
def test_bad_arguments_are_rejected_at_once(make, arguments, message):
    with pytest.raises(InvalidArgument, match=message) as caught:
        make(**arguments)
    assert isinstance(caught.value, sg.SymgdError)
