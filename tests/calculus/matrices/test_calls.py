"""Gradients and Hessians in matrix notation, and what their results can do."""

import pickle

import numpy as np
import pytest
import sympy

import symgd as sg

SHAPES = {
    **{"X": "n x d", "y": "n", "w": "d", "v": "d", "lam": "scalar", "b": "scalar"},
    **{"A": "d x d", "B": "d x d", "S": "d x d symmetric", "W": "d x k", "Y": "n x k"},
}
RIDGE = "1/n*||X w - y||^2 + lam*||w||^2"


@pytest.mark.parametrize(
    ("f", "gradient", "hessian"),
    [
        (RIDGE, "2/n X^T (X w - y) + 2 lam w", "2/n X^T X + 2 lam I"),
        ("sum_i (w^T x_i - y_i)^2", "2 X^T (X w - y)", "2 X^T X"),
        ("w^T A w", "A w + A^T w", "A + A^T"),
        ("1/2 w^T S w - v^T w", "S w - v", "S"),
        ("w^T w", "2 w", "2 I"),
        ("||w||", "w/||w||", "I/||w|| - w w^T/||w||^3"),
        ("(v^T w)^2", "2 (v^T w) v", "2 v v^T"),
        ("sum(w .* log(w))", "1_d + log(w)", "diag(1/w)"),
        (
            "-sum_i (y_i log(sigmoid(w^T x_i)) + (1 - y_i) log(1 - sigmoid(w^T x_i)))",
            "X^T (sigmoid(X w) - y)",
            "X^T diag(sigmoid(X w) ⊙ (1 - sigmoid(X w))) X",
        ),
        ("log(sum(exp(w)))", "softmax(w)", "diag(softmax(w)) - softmax(w) softmax(w)^T"),
    ],
)
def test_results_print_as_in_a_textbook(f, gradient, hessian):
    assert str(sg.gradient(f, variables="w", shapes=SHAPES)) == gradient
    assert str(sg.hessian(f, variables="w", shapes=SHAPES)) == hessian


@pytest.mark.parametrize(
    ("f", "variable", "gradient"),
    [
        ("tr(A) + 1", "A", "I"),
        ("tr(A B)", "A", "B^T"),
        ("w^T A v", "A", "w v^T"),
        ("log(det(A))", "A", "A^-T"),
        ("tr(A^-1 B)", "A", "-A^-T B^T A^-T"),
        ("tr(S B)", "S", "1/2 B + 1/2 B^T"),
        ("||X W - Y||_F^2 + lam tr(W^T W)", "W", "2 X^T (X W - Y) + 2 lam W"),
    ],
)
def test_a_matrix_variable(f, variable, gradient):
    assert str(sg.gradient(f, variables=variable, shapes=SHAPES)) == gradient


def test_several_variables_give_blocks():
    options = {"variables": "w b", "shapes": SHAPES}
    assert [part.shape for part in sg.gradient("||X w + b - y||^2", **options)] == [("d", 1), ()]
    assert str(sg.hessian("||X w + b - y||^2", **options)) == "((2 X^T X, 2 X^T 1_n), (2 1_n^T X, 2 n))"


def test_what_matrix_notation_cannot_say_is_shown_by_index():
    gradient = sg.gradient("sum_i sum_j sum_k exp(w_i w_j w_k)", variables="w", shapes=SHAPES)
    assert str(gradient).endswith("]_{i}")
    assert gradient.at(w=[2]) == sympy.Matrix([12 * sympy.exp(8)])


def test_a_result_is_a_value_that_evaluates_exactly():
    gradient = sg.gradient(RIDGE, variables="w", shapes=SHAPES)
    assert pickle.loads(pickle.dumps(gradient)) == gradient
    assert gradient._repr_latex_() == r"$\frac{2}{n} X^\top \left(X w - y\right) + 2 \lambda  w$"
    values = {"X": np.array([[1, 2], [0, 1]]), "y": [1, 0], "w": [0.5, 0], "λ": "a"}
    assert gradient.at(values) == sympy.Matrix([sympy.Symbol("a") - sympy.S.Half, -1])
    for change in ({"y": [1, 2, 3]}, {"w": [[1, 2], [3, 4]]}, {"z": 1}, {"n": 3}):
        with pytest.raises(sg.InputError):
            gradient.at(values | change)
    with pytest.raises(sg.DomainError):
        sg.parse("0 A^-1", shapes=SHAPES).at(A=[[1, 1], [1, 1]])


@pytest.mark.parametrize(
    "square", ["d x d symmetric", "symmetric d×d", "dxd, sym", "d by d (symmetric)", ("d", "d", "symmetric")]
)
def test_ways_to_declare_a_shape(square):
    assert str(sg.gradient("c w^T A w", parameters="A c", shapes={"A": square, "w": ("d", 1)})) == "2 c A w"


@pytest.mark.parametrize(
    "shapes",
    [{}, "n x d", {"w": "n x d x k"}, {"w": "n x d symmetric"}, {"w": 0}, {"w": "d+1"}, {"w": "w"}, {"w": None}],
)
def test_a_bad_shape(shapes):
    with pytest.raises(sg.InputError):
        sg.parse("w", shapes=shapes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("X y", "n x d by n x 1"),
        ("X w - w", "n x 1 and d x 1"),
        ("w w", "d x 1 by d x 1"),
        ("X^T X + lam", "write I"),
        ("w/A", "A\\^-1"),
        ("X^-1", "square"),
        ("||X||", "_F"),
        ("sum_i y_i w_i", "i runs up to n"),
        ("sum_{i=2}^n y_i", "whole dimension"),
        ("sum((w*x_i)^2)", "cannot multiply"),
        ("y_i", "unknown name"),
        ("1/2(w^T w)", "two readings"),
        ("|w|^2", "two readings"),
        ("1/2n ||w||^2", "two readings"),
        ("((A^4)^4)^4", "limit"),
    ],
)
def test_a_formula_that_does_not_fit(text, words):
    with pytest.raises(sg.InputError, match=words):
        sg.parse(text, shapes=SHAPES)


def test_a_gradient_needs_a_scalar_and_its_variable():
    with pytest.raises(sg.InputError, match="must be a scalar"):
        sg.gradient("X w", variables="w", shapes=SHAPES)
    with pytest.raises(sg.InputError, match="variables="):
        sg.gradient(RIDGE, shapes=SHAPES)


@pytest.mark.parametrize(
    ("loose", "bracketed", "meaning"),
    [
        ("w^T A w/w^T w", "w^T A w/(w^T w)", "w^T A w/||w||^2"),
        ("v^T*v/w^T*w", "v^T*v/(w^T*w)", "||v||^2/||w||^2"),
        ("1/w·w", "1/(w·w)", "||w||^-2"),
        ("w^T v/||w|| ||v||", "w^T v/(||w|| ||v||)", "w^T v/||w||/||v||"),
        ("1/(1 + e^-w^T v)", "1/(1 + e^(-w^T v))", "sigmoid(w^T v)"),
        ("sum_i e^-y_i w^T x_i", "sum_i e^{-y_i w^T x_i}", "sum(exp(-y .* X w))"),
    ],
)
def test_a_divisor_or_an_exponent_is_not_silently_cut_short(loose, bracketed, meaning):
    with pytest.raises(sg.AmbiguousInput):
        sg.parse(loose, shapes=SHAPES)
    assert sg.check_equal(meaning, bracketed, shapes=SHAPES).status == "proved"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [("A^-1^T", "A^-T"), ("A^{-1}^T", "A^-T"), ("A^-1'", "A^-T"), ("A^2^T", "A^T A^T"), ("w^2^T v", "sum(w^2 .* v)")],
)
def test_a_transpose_after_an_exponent_is_not_dropped(text, meaning):
    assert sg.check_equal(meaning, text, shapes=SHAPES).status == "proved"
