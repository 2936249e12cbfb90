"""What is printed reads back as itself, and a sign with two readings is refused."""

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

SHAPES = {"X": "n x d", "y": "n", "w": "d", "r": "1 x d", "A": "d x d", "B": "d x d", "t": "scalar", "sigma": "scalar"}
AT = {"X": [[1, 2]], "y": [5], "w": [-1, 3], "r": [[1, 4]], "A": [[1, 2], [3, 7]], "B": [[2, 1], [5, 1]], "t": -2}
WITH_T = SHAPES | {"T": "scalar"}


def assert_reads_back(expression, shapes, at):
    for shown in (str(expression), expression._repr_latex_()):
        assert sg.parse(shown, shapes=shapes).at(at) == expression.at(at), shown


@pytest.mark.parametrize(
    "text",
    [
        *("2*3^t", "2*1_d", "A.^2", "A./B", "1./A", "I./B", "t^d w", "r A", "w r", "exp(r)", "sigma sigmoid(w)"),
        *(
            "det(t I_d) w",
            "(I_d + 1)^2",
            "Heaviside(w, 1) + Heaviside(w, 1/3)",
            "Piecewise((log(w), w > 0), (0, True))",
        ),
    ],
)
def test_a_formula_reads_back_as_itself(text):
    assert_reads_back(sg.parse(text, shapes=SHAPES), SHAPES, AT | {"sigma": 3})


@pytest.mark.parametrize("f", ["sum(min(relu(w), 2))", "sum(sqrt(relu(w)))", "sum_i sum_j sum_k exp(w_i w_j w_k)"])
def test_a_gradient_reads_back_as_itself(f):
    assert_reads_back(sg.gradient(f, shapes=SHAPES), SHAPES, AT)


@pytest.mark.parametrize(
    ("name", "shape", "value", "text"),
    [
        ("e", "d", [2, 5], "e + exp(1) w"),
        ("π", "d", [2, 5], "acos(-1) π"),
        ("I", "d x d symmetric", [[1, 2], [2, 1]], "I w"),
        ("I", "scalar", 3, "I A + diag(1_d)"),
    ],
)
def test_a_declared_name_is_not_printed_for_a_constant(name, shape, value, text):
    shapes = SHAPES | {name: shape}
    assert_reads_back(sg.parse(text, shapes=shapes), shapes, AT | {name: value})


def test_a_clamp_has_slope_one_only_between_its_ends():
    printed = str(sg.gradient("sum(min(relu(w), 6))", shapes=SHAPES))
    assert list(sg.parse(printed, shapes=SHAPES).at(w=[-1, 3, 7])) == [0, 1, 0]


def test_a_bare_identity_is_divided_entry_by_entry():
    assert sg.parse("I./B", shapes=SHAPES).at(AT) == sympy.diag(sympy.S.Half, 1)


@pytest.mark.parametrize("text", ["(I - t A)^T w", "A^-T w", "sum(w^T)", "Aᵀ w"])
def test_a_declared_t_is_not_silently_a_transpose(text):
    with pytest.raises(sg.AmbiguousInput):
        sg.parse(text, shapes=WITH_T)


@pytest.mark.parametrize(
    ("text", "value"),
    [("w^T A' w", 49), ("y^T X w/T", 25 * sympy.S.Half), ("sum(w^(T))", 10), ("t^T", 4), ("tr(inv(A)' B)", -2)],
)
def test_beside_a_declared_t_one_reading_is_enough(text, value):
    expression, at = sg.parse(text, shapes=WITH_T), AT | {"T": 2}
    assert expression.at(at) == value
    assert_reads_back(expression, WITH_T, at)


@pytest.mark.parametrize("text", ["X^+ y", "w^+ - w", "(w^T w)^+ t", r"\mathbf{1}", "sum_i e_i", "I/w"])
def test_what_is_not_read_is_refused(text):
    with pytest.raises(sg.ParseError):
        sg.parse(text, shapes=SHAPES)


@pytest.mark.parametrize(
    ("meaning", "text"),
    [("w", "sum_i e_i w_i"), ("I_d", "sum_{i=1}^d e_i e_i^T"), ("t 1_n", r"t\mathbf{1}"), ("0 w", r"\mathbf{0}")],
)
def test_unit_vectors_and_bold_numbers(meaning, text):
    with inline():
        assert sg.check_equal(meaning, text, shapes=SHAPES).status == "proved"
