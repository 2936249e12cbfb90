"""Inverses and determinants of sums, and Kronecker products, each beside a false neighbour."""

import numpy as np
import pytest

import symgd as sg
from symgd.syntax.tree import ShapeMismatch

SHAPES = {"A": "n x n", "B": "n x n", "P": "n x n pd", "U": "n x m", "V": "m x n", "W": "m x m", "u": "n", "b": "m"}
SHAPES["t"] = "scalar"


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("det(I - U V)", "det(I - V U)", "det(I + V U)"),
        ("det(t I + A B)", "det(t I + B A)", "det(t I + B^T A)"),
        ("t^m det(t I + U V)", "t^n det(t I + V U)", "t^m det(t I + V U)"),
        ("det(W^-1 + V A^-1 U) det(W) det(A)", "det(A + U W V)", "det(A + U W^T V)"),
        ("log(det(P + u u^T))", "log(det(P)) + log(1 + u^T P^-1 u)", "log(det(P)) + log(1 + u^T P u)"),
        ("det(I - A^2)", "det(I - A) det(I + A)", "det(I - A)^2"),
        ("(A^-1 + B^-1)^-1", "B (A + B)^-1 A", "A B (A + B)^-1"),
        ("tr((I + U V)^-1) - n", "tr((I + V U)^-1) - m", "tr((I + V U)^-1) - n"),
        ("(I + 1_n 1_n^T)^-1", "I - 1_n 1_n^T/(n + 1)", "I - 1_n 1_n^T/n"),
        ("(U ⊗ A) (V ⊗ B)", r"U V \otimes A B", "kron(U V, B A)"),
        ("kron(A, W)^-T", "kron(A^-T, W^-T)", "kron(W^-T, A^-T)"),
        ("det(kron(A, W))", "det(A)^m det(W)^n", "det(A)^n det(W)^m"),
        ("kron(kron(u, I_m), I_n)", "kron(u, I_{m n})", "kron(I_{m n}, u)"),
        ("λmax(t^2 u u^T)", "||t u u^T||_2 abs(t)", "-λmax(-t^2 u u^T)"),
        ("log(abs(det(t A)))", "n log(abs(t)) + log(abs(det(A)))", "n log(t) + log(abs(det(A)))"),
    ],
)
@pytest.mark.long
def test_each_identity_beside_a_false_neighbour(reference, right, wrong):
    verdict = sg.check_equal(reference, right, shapes=SHAPES, timeout=60)
    assert verdict.status == sg.recheck(verdict.certificate(), timeout=60).status == "proved"
    assert sg.check_equal(reference, wrong, shapes=SHAPES, timeout=60).status == "refuted"


def test_a_proof_names_its_theorem():
    told = sg.check_equal("det(I + U V)", "det(I + V U)", shapes=SHAPES, timeout=60).explain()
    assert "Sylvester's identity" in told


def test_a_weight_that_may_be_zero_is_taken_in_cases():
    told = sg.check_equal("(I + t U V)^-1 U", "U (I + t V U)^-1", shapes=SHAPES, timeout=60).explain()
    assert told.startswith("Proved") and "t = 0 and t ≠ 0" in told


@pytest.mark.parametrize("f", ["log(abs(det(P)))", "log(det(kron(P, I_m)))"])
def test_the_logarithm_of_a_determinant_is_concave_in_any_spelling(f):
    assert sg.check_convex(f"-{f}", shapes=SHAPES, timeout=60).status == "proved"
    assert sg.check_convex(f, shapes=SHAPES, timeout=60).status == "refuted"
    assert sg.check_equal(sg.gradient(f, shapes=SHAPES), "m P^-1" if "kron" in f else "P^-1", timeout=60)


def test_a_kronecker_product_has_the_entries_that_numpy_gives():
    u, v, b = np.arange(6).reshape(2, 3), np.arange(6).reshape(3, 2) - 7, np.array([[2], [-1], [5]])
    expected = np.kron(np.kron(u, b), v).tolist()
    product = sg.parse("U ⊗ b ⊗ V", shapes=SHAPES)
    assert product.shape == ("n*m*m", "m*n")
    assert product.at(U=u, V=v, b=b).tolist() == expected
    with pytest.raises(sg.LimitError):
        sg.parse("A ⊗ A", shapes=SHAPES).at(A=np.eye(20))
    assert sg.check_equal(f"kron({u.tolist()}, [2, -1, 5], {v.tolist()})", expected).status == "proved"


@pytest.mark.parametrize("text", ["I - 2 t kron(A + B, W^-1)", "kron(u, b)^T", "kron(U, b) b", "exp(kron(U, b))"])
def test_a_kronecker_product_reads_back(text):
    formula = sg.parse(text, shapes=SHAPES)
    for shown in (str(formula), formula._repr_latex_().strip("$")):
        assert sg.check_equal(formula, shown, timeout=60).status == "proved"


@pytest.mark.parametrize(
    "text", ["kron(A, W) + kron(W, A)", "det(I + kron(A, W))", "kron(I, A)", "A ⊗ B ⊙ A", "sum_i kron(u, b)_i"]
)
def test_what_kron_cannot_express_is_refused_without_blame(text):
    with pytest.raises(sg.InputError) as error:
        sg.parse(text, shapes=SHAPES)
    assert not isinstance(error.value, ShapeMismatch)
