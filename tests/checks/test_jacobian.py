"""`jacobian`, written out and with shapes."""

import pytest
import sympy

import symgd as sg

x, y = sympy.symbols("x y")
SHAPES = {"A": "m x n", "x": "n", "b": "m", "t": "scalar"}


@pytest.mark.parametrize(
    "f",
    [
        ["x y", "y^2", 3],
        "[x y, y^2, 3]",
        "[x y; y^2; 3]",
        sympy.Matrix([x * y, y**2, 3]),
        sympy.Matrix([[x * y, y**2, 3]]),
    ],
)
def test_every_spelling_of_a_vector_has_a_row_for_each_output(f):
    assert sg.jacobian(f).tolist() == [[y, x], [0, 2 * y], [0, 0]]
    assert sg.jacobian(f, at=[2, 3]).tolist() == [[3, 2], [0, 6], [0, 0]]


def test_variables_order_the_columns_and_parameters_have_none():
    assert sg.jacobian(["a x", "y"], variables="y x", parameters="a").tolist() == [[0, sympy.Symbol("a")], [1, 0]]
    assert sg.jacobian("x y").tolist() == [[y, x]]


def test_a_whole_exponent_allows_a_negative_base():
    assert sg.jacobian("[x^k, x]", at={"x": -2, "k": 3}, parameters="k").tolist() == [[12], [1]]


def test_a_kink_that_cancels_has_a_slope_and_another_has_none():
    assert sg.jacobian(["relu(x) - relu(-x)", "x abs(x)"], at=[0]).tolist() == [[1], [0]]
    with pytest.raises(sg.DomainError):
        sg.jacobian(["x", "abs(x)"], at=[0])


@pytest.mark.parametrize(
    ("f", "by", "right", "wrong"),
    [
        ("A x + b", "x", "A", "A^T"),
        ("(A x)^T", "x", "A", "2 A"),
        ("b^T A x", "x", "b^T A", "A^T b"),
        ("t^2 b", "t", "2 t b", "2 t b^T"),
        ("tanh(A x)", "x", "diag(1 - tanh(A x)^2) A", "diag(1 - tanh(A x)) A"),
        ("softmax(x)", "x", "diag(softmax(x)) - softmax(x) softmax(x)^T", "diag(softmax(x) .* (1 - softmax(x)))"),
        ("x/||x||", "x", "I/||x|| - x x^T/||x||^3", "I/||x|| - x x^T/||x||^2"),
        ("relu(A x)", "x", "diag(1[A x > 0]) A", "diag(1[A x > 1]) A"),
    ],
)
def test_with_shapes_it_holds_for_all_sizes(f, by, right, wrong):
    found = sg.jacobian(f, variables=by, shapes=SHAPES)
    assert sg.check_equal(found, right).status == "proved"
    assert sg.check_equal(found, wrong).status == "refuted"


def test_with_shapes_a_point_on_a_kink_goes_back_to_f():
    assert sg.jacobian("||x|| x", shapes=SHAPES, at={"x": [0, 0]}) == sympy.zeros(2)
    assert sg.jacobian("relu(x)", shapes=SHAPES).at(x=[0, 1]) == sympy.diag(sympy.S.Half, 1)
    point = {"x": [0, 0], "A": [[1, 2], [3, 4], [5, 6]]}
    found = sg.jacobian("A x + relu(A relu(x)).^2", variables="x", shapes=SHAPES, at=point)
    assert found.tolist() == point["A"]
    with pytest.raises(sg.DomainError, match="no Jacobian"):
        sg.jacobian("relu(x)", shapes=SHAPES, at={"x": [0, 1]})


@pytest.mark.parametrize(
    ("f", "options"),
    [
        ([["x", "y"], ["y", "x"]], {}),
        ([], {}),
        ("x x^T", {"shapes": SHAPES}),
        ("A x", {"shapes": SHAPES, "variables": "A"}),
    ],
)
def test_what_has_more_than_two_indices_is_refused(f, options):
    with pytest.raises(sg.InputError):
        sg.jacobian(f, **options)
