"""`on`, assumptions and whole exponents in the verdicts with `shapes=`."""

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

SHAPES = {"X": "n x d", "w": "d", "A": "d x d", "B": "d x d", "t": "scalar", "c": "scalar"}


@pytest.fixture(autouse=True)
def in_process():
    with inline():
        yield


@pytest.mark.parametrize(
    ("reference", "answer", "holds", "fails"),
    [
        ("w^T w", "w w^T", "d = 1", "d <= 2"),
        ("A B", "B A", "d < 2", "d > 1"),
        ("X^T X w", "||X||_F^2 w", "d = 1", "n = 1"),
        ("det(-A)", "det(A)", "d = 2", "d = 3"),
        ("det(t A)", "abs(t)^d det(A)", "t > 0", None),
        ("t^c", "abs(t)^c", "c = 2", "c = 3"),
        ("log(t^d)", "d log(t)", "t > 0", None),
    ],
)
def test_on_binds_a_verdict(reference, answer, holds, fails):
    assert sg.check_equal(reference, answer, shapes=SHAPES, on=holds).status == "proved"
    assert sg.check_equal(reference, answer, shapes=SHAPES, on=fails).status == "refuted"


def test_shapes_that_on_makes_equal_refute_nothing():
    assert sg.check_equal("0 w", "0 X w", shapes=SHAPES, on="n = d").status != "refuted"
    with pytest.raises(sg.InputError, match="no value for d"):
        sg.check_equal("w", "2 w", shapes=SHAPES, on="d = 3/2")


@pytest.mark.parametrize(
    ("reference", "answer", "status"),
    [
        ("det(t A)", "t^d det(A)", "proved"),
        ("det(-2 t A)", "(-2)^d t^d det(A)", "proved"),
        ("det(A/t)", "det(A)/t^d", "proved"),
        ("t^n t^d", "t^(n + d)", "proved"),
        ("t^(2d)", "abs(t)^(2d)", "proved"),
        ("sqrt(t^(2d))", "t^d", "refuted"),
        ("abs(t^d)", "t^d", "refuted"),
        ("t^d", "t^(d - 2) t^2", "refuted"),
    ],
)
def test_a_size_in_an_exponent_allows_a_negative_base(reference, answer, status):
    assert sg.check_equal(reference, answer, shapes=SHAPES).status == status


def test_assumptions_and_an_earlier_on_bind_convexity():
    def status(f, by="w", **options):
        return sg.check_convex(f, variables=by, shapes=SHAPES, **options).status

    assert status("c ||w||^2") == status("t^d ||w||^2") == status("t^c", "t", on="c = 3") == "refuted"
    assert status("c ||w||^2", parameters=[sympy.Symbol("c", positive=True)]) == "proved"
    assert status(sg.parse("c ||w||^2", shapes=SHAPES, on="c > 0")) == status("t^c", "t", on="c = 2") == "proved"


def test_a_claim_says_when_it_holds_only_where_a_formula_is_defined():
    shapes = {"w": "d", "t": "scalar"}
    assert sg.check_equal("exp(log(w))", "w", shapes=shapes).claim.endswith("wherever the reference is defined")
    assert sg.check_convex("-sum(log(w))", shapes={"w": "d"}).claim.endswith("on its domain")
    assert sg.check_equal("t w/t/d", "w/d", shapes=shapes, on="t > 0").claim.endswith("for every d, where t > 0")


def test_a_gradient_at_symbols_exists_for_all_their_values():
    a, p, shapes = sympy.Symbol("a"), sympy.Symbol("p", positive=True), {"w": "d", "t": "scalar"}

    def at(f, w, t=1, on=None):
        return list(sg.gradient(f, variables="w", shapes=shapes, on=on, at={"w": w, "t": t}))

    for f, w, t in (("sqrt(w^T w + t^2)", [0], a), ("sum(abs(w))", [a], 1), ("sum(sign(w))", [a], 1)):
        with pytest.raises(sg.Undecided, match="depends on whether"):
            at(f, w, t)
    assert at("sqrt(w^T w + t^2)", [0], a, on="t > 0") == at("sqrt(w^T w + t^2)", [0], p) == [0]
    assert at("sum(abs(w))", [p, -p]) == [1, -1]
    assert at("sum(w .* abs(w))", [a])[0].subs(a, -2) == 4
    assert at("||w||^3", [a, 0])[0].subs(a, -2) == -12
    assert at("||w||", [a, 0])[0].subs(a, -2) == -1
    with pytest.raises(sg.DomainError, match="outside the domain"):
        at("t w^T w", [1], -p, on="t > 0")
