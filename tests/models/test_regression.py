from decimal import Context, Decimal
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import symgd as sg
from symgd.core.workers import inline
from symgd.search.models import separation

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def frame(name, target):
    table = pd.read_csv(DATA / name)
    return table.drop(columns=target), table[target]


def shown(values):
    return [Context(prec=15).create_decimal(str(sympy.N(value, 40))) for value in values]


def decimals(text):
    return list(map(Decimal, text.split()))


def test_longley_matches_nist():
    solution = sg.least_squares(*frame("longley.csv", "employed")).solve()
    assert all(value.is_Rational for value in solution)
    assert shown(solution) == decimals(
        "15.0618722713733 -0.0358191792925910 -2.02022980381683 -1.03322686717359 -0.0511041056535807 "
        "1829.15146461355 -3482258.63459582"
    )


def test_ridge_on_diabetes():
    solution = sg.ridge(*frame("diabetes.csv", "progression"), lam="0.1").solve()
    assert shown([solution[0], solution[-1]]) == decimals("-0.0196739875019657 -150.450093900193")


def test_logistic_on_iris():
    solution = sg.logistic(*frame("iris-two-species.csv", "virginica"), lam=0.01).solve()
    assert shown(solution) == decimals(
        "-0.102087323470851 -0.262591522458857 2.30402094359277 1.77487687784282 -12.8425141538287"
    )


def test_ridge_is_the_lectures_closed_form():
    X, y = sympy.Matrix([[1, 2], [3, 5], [-1, 7]]), sympy.Matrix([1, 0, 4])
    expected = (X.T * X + 3 * sympy.eye(2) / 10).inv() * X.T * y
    for rows in (X, X.tolist(), np.array(X, dtype=float), {"a": [1, 3, -1], "b": [2, 5, 7]}):
        assert sg.ridge(rows, y, lam=0.1, offset=False).solve() == expected


def test_the_offset_is_not_penalised():
    assert list(sg.ridge([-1, 1], [7, 7], lam=1000).solve()) == [0, 7]


@pytest.mark.parametrize("digits", [5, 200])
def test_every_certified_digit_is_right(digits):
    """With odds of 1 to 2 at x = 0 and 3 to 1 at x = 1, the minimiser is (log 6, -log 2)."""
    solution = sg.logistic([0, 0, 0, 1, 1, 1, 1], [1, 0, 0, 1, 1, 1, 0]).solve(digits)
    for found, true in zip(solution, (sympy.log(6), -sympy.log(2)), strict=True):
        assert abs(sympy.Rational(found) / true.evalf(300) - 1) < sympy.Rational(1, 10**digits)


@pytest.mark.parametrize(("scale", "shift"), [(10**60, 0), (sympy.Rational(1, 10**60), 0), (1, 10**20)])
def test_newton_copes_with_any_units(scale, shift):
    x = [shift + scale * value for value in (0, 0, 0, 1, 1, 1, 1)]
    slope, _ = sg.logistic(x, [1, 0, 0, 1, 1, 1, 0]).solve(20)
    assert abs(slope * scale - sympy.log(6).evalf(30)) < 1e-18


def test_a_coefficient_that_is_zero_by_symmetry():
    slope, offset = sg.logistic([-2, -1, 1, 2], [0, 0, 1, 1], lam="1e-30").solve(15)
    assert offset.is_zero and mpmath.almosteq(slope, 63.5395951711249, 1e-14)


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, 0, 1, 1],
        [-1, 1, -1, 1, 1],
        ["no", "Yes", "NO ", "yes", "yes"],
        np.array([0, 1, 0, 1, 1]) > 0,
        [1, 2, 1, 2, 2],
    ],
)
def test_labels_of_any_kind(labels):
    assert sg.logistic(range(5), labels).solve(10) == sg.logistic(range(5), [0.0, 1.0, 0.0, 1.0, 1.0]).solve(10)


def test_the_positive_class_can_be_chosen():
    assert sg.logistic(range(4), list("abab"), positive="a").solve(10) == -sg.logistic(range(4), list("abab")).solve(10)


def test_cross_entropy_written_by_hand_is_logistic_regression():
    x, y = [0, 1, 2, 3], [0, 1, 0, 1]
    for loss in ("-y*log(sigmoid(a*x + b)) - (1 - y)*log(1 - sigmoid(a*x + b))", "softplus(a*x + b) - y*(a*x + b)"):
        assert sg.FiniteSum(loss, {"x": x, "y": y}).solve(20) == sg.logistic(x, y).solve(20)


def test_dependent_columns_are_named():
    X = pd.DataFrame({"a": [1, 2, 3, 5, 1], "free": [1, 0, 0, 0, 2], "b": [0, 1, 4, 2, 2]})
    X["sum"] = 2 * X.a - X.b + 1
    with pytest.raises(sg.NoUniqueMinimiser, match=r"not unique.*: sum = 1 \+ 2\*a - b\."):
        sg.least_squares(X, [1, 2, 3, 4, 6]).solve()
    assert len(sg.ridge(X, [1, 2, 3, 4, 6], lam="1e-30").solve()) == 5
    with pytest.raises(sg.NoUniqueMinimiser, match=r"x2 = 2\*x1"):
        sg.logistic([[0, 0], [1, 2], [2, 4], [3, 6]], [0, 1, 0, 1]).solve()


@pytest.mark.parametrize(
    ("x", "y", "lam", "status"),
    [
        ([1, 2, 3, 4], [0, 0, 1, 1], 0, "refuted"),
        ([1, 2, 3, 4], [0, 0, 1, 1], "1e-9", "proved"),
        ([1, "14/6", "7/3", 4], [0, 0, 1, 1], 0, "refuted"),
        ([1, "7/3 + 10^-30", "7/3", 4], [0, 0, 1, 1], 0, "proved"),
        ([1, 2], [1, 1], 1, "refuted"),
    ],
)
def test_separable_data_has_no_minimiser(x, y, lam, status):
    model = sg.logistic(x, y, lam)
    assert sg.check_minimiser(model).status == status
    if status == "refuted":
        with pytest.raises(sg.NoUniqueMinimiser, match="separable"):
            model.solve()
    else:
        assert len(model.solve(10)) == 2


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.tuples(*[st.integers(-2, 2)] * 3, st.sampled_from([-1, 1])), min_size=1, max_size=12), st.booleans())
def test_separation_agrees_with_a_linear_programme(rows, warm):
    table = np.array(rows)
    signed = np.column_stack([table[:, :3], np.ones(len(table), dtype=int)]) * table[:, 3:]
    separable = linprog(-signed.sum(axis=0), -signed, np.zeros(len(table)), bounds=(-1, 1)).fun < -1e-7
    with pytest.MonkeyPatch.context() as patch:
        if not warm:
            patch.setattr(separation, "_likely_support", lambda rows, sizes: [])
        model = sg.logistic(table[:, :3], table[:, 3])
        verdict = sg.check_minimiser(model)
    assert verdict.status == ("refuted" if separable else "proved")
    if separable:
        margins = signed @ np.array([verdict.witness.direction[name] for name in model.variables])
        assert min(margins) >= 0 and max(margins) > 0


def test_a_quadratic_of_ones_own():
    data = {"x": [1, 3]}
    assert list(sg.FiniteSum("(a - x)^2 + (b - x^2)^2", data, regularizer="a").solve()) == [sympy.Rational(3, 2), 5]
    for loss in ("(a - x)^2 - b^2", "(a - x)^2 + b"):
        with pytest.raises(sg.NoUniqueMinimiser, match="no minimiser"):
            sg.FiniteSum(loss, data).solve()
    with pytest.raises(sg.InputError, match="gradient_descent"):
        sg.FiniteSum("(a - x)^4", data).solve()
    assert list(sg.FiniteSum("(a - x)^2", data, on="a <= 1").solve()) == [1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sg.ridge([[1, 2], [3]], [1, 2]), "row 2 of X has 1 values"),
        (lambda: sg.ridge([1, 2], [1, 2, 3]), "y has 3"),
        (lambda: sg.ridge([], []), "empty"),
        (lambda: sg.ridge([1], [1], lam=-1), "at least 0"),
        (lambda: sg.ridge([1], [1], offset="no"), "True or False"),
        (lambda: sg.ridge(pd.DataFrame({"age": [1, None]}), [1, 2]), "row 2, column 'age'"),
        (lambda: sg.ridge(pd.Series([1, 2]), pd.Series([1, 2])[::-1]), "different orders"),
        (lambda: sg.ridge(np.zeros((2, 2, 2)), [1, 2]), "shape"),
        (lambda: sg.ridge(np.zeros((1, 501)), [1]), "limit"),
        (lambda: sg.logistic([1, 2, 3], [0, 1, 2]), "row 3.*third class"),
        (lambda: sg.logistic([1, 2], [1, float("nan")]), "row 2.*missing"),
        (lambda: sg.logistic([1, 2], ["a", None]), "row 2"),
        (lambda: sg.logistic([1, 2], ["a", "a"]), "two classes"),
        (lambda: sg.logistic([1, 2], ["a", "b"], positive="c"), "not among"),
        (lambda: sg.ridge([1, 2], [1, 2]).solve(digits=0), "whole number, at least 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sg.InputError, match=message):
        call()


@pytest.mark.parametrize("penalty", ["abs(w)", "relu(w)", "max(w, -w)/10", "Piecewise((w, w > 0), (0, True))"])
def test_a_kinked_regularizer_is_not_solved_as_a_quadratic(penalty):
    data = {"x": [1, 2], "y": [1, 2]}
    with pytest.raises(sg.InputError, match="gradient_descent"):
        sg.FiniteSum("(y - w*x)^2", data, regularizer=penalty).solve()
    assert sg.FiniteSum("(y - w*x)^2", data, regularizer="w").solve()[0] == sympy.Rational(4, 5)


def test_a_target_may_be_a_column_of_lists():
    assert list(sg.least_squares([[1], [2]], [[3], [5]]).solve()) == [2, 1]


@pytest.mark.parametrize("cell", ["2020-10-11", "1/2/2020", "18-25", "2020_01", "(5)"])
def test_a_cell_of_text_that_only_resembles_a_formula_is_refused(cell):
    with pytest.raises(sg.InputError, match="row 2, column 'x1'"):
        sg.ridge(["1", cell], [1, 2])
    assert list(sg.ridge([" 1/4", "−2.5e0", ".5"], ["0.5", "-5", "+1."]).solve()) == [2, 0]


def test_a_quadratic_that_divides_by_a_column_is_solved():
    data = {"x": [1, 2, 4], "y": [3, 5, 8]}
    assert list(sg.FiniteSum("(y - w*x)^2/x", data).solve()) == [sympy.Rational(16, 7)]
    for loss in ("(y - w*x)^4/x", "(y - w*log(x))^2"):
        with pytest.raises(sg.InputError, match="rational coefficients"):
            sg.FiniteSum(loss, data).solve()


def test_a_column_in_another_letter_case_does_not_become_a_variable():
    data = {"X": [1, 2], "y": [3, 5]}
    with pytest.raises(sg.InputError, match="the column 'X'"):
        sg.FiniteSum("(y - w*x)^2", data)
    assert sg.FiniteSum("(y - w*x)^2", data, variables="w x").columns == ("y",)
    assert sg.FiniteSum("(y - X*x)^2", data).variables == ("x",)
