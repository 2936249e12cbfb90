"""Extremes, products, norms and eigenvalues with `shapes=`, and `on` for each entry."""

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

SHAPES = {"x": "n", "y": "n", "b": "m", "A": "m x n", "t": "scalar", "p": "scalar", "lam": "scalar"}
SHAPES |= {"S": "n x n symmetric", "P": "n x n positive definite", "B": "n x n"}


@pytest.fixture(autouse=True)
def in_process():
    with inline():
        yield


def convex(f, variables, on=None):
    return sg.check_convex(f, variables=variables, shapes=SHAPES, on=on, timeout=60)


@pytest.mark.parametrize(
    ("true", "false", "variables", "on"),
    [
        ("max(A x + b)", "min(A x + b)", "x", None),
        ("||x||_inf^2", "max(x)^2", "x", None),
        ("||A||_2^2", "max(A)^2", "A", None),
        ("||x||_3^2", "||x||_{1/2}", "x", None),
        ("-1/mean(1/x)", "1/mean(1/x)", "x", "x > 0"),
        ("-prod(x)^(1/n)", "-prod(x)", "x", "x >= 0"),
        ("λmax(S + diag(x))", "λmin(S + diag(x))", "x", None),
        ("||A||_2", "-||A||_2", "A", None),
        ("x^T P^-1 x", "x^T P x", "x P", None),
        ("-det(P)^(1/n)", "-det(P)", "P", None),
        ("t logsumexp(x/t)", "t logsumexp(x)", "x t", "t > 0"),
        ("-log(1 - x^T x)", "log(1 - x^T x)", "x", None),
        ("max(x)^2", "min(x)^2", "x", "5 < x < 6"),
    ],
)
def test_a_convex_function_and_its_neighbour(true, false, variables, on):
    for f, status in ((true, "proved"), (false, "refuted")):
        assert sg.recheck(convex(f, variables, on).certificate()).status == status


def test_a_norm_needs_p_of_at_least_one():
    assert [convex("||x||_p", "x", on).status for on in ("p >= 1", "p > 0")] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("reference", "answer", "enough", "too_little"),
    [
        ("(B + S)^2", "B^2 + 2 B S + S^2", "B S = S B", "tr(B S) = tr(S B)"),
        ("||x||_1", "sum(x)", "x >= 0", "x >= -1"),
        ("sign(x)", "1_n", "x > 0", "x >= 0"),
        ("max(0, A x - b)", "0", "A x <= b", "sum(A x) <= sum(b)"),
    ],
)
def test_an_identity_that_needs_a_condition_on_arrays(reference, answer, enough, too_little):
    for on, status in ((enough, "proved"), (too_little, "refuted")):
        verdict = sg.check_equal(reference, answer, shapes=SHAPES, on=on, timeout=60)
        assert sg.recheck(verdict.certificate()).status == status


def test_a_condition_on_arrays_is_stated_as_it_is_meant():
    assert "||x|| < 1" in str(convex("t x^T x", "x", [sympy.Symbol("t") > 0, "||x|| < 1"]))
    assert "where max(B) < 1" in str(convex("max(B)", "B", "max(B) < 1"))


def test_a_bound_on_entries_is_stated_and_binds():
    assert "where x >= -3 and x <= 0" in str(verdict := convex("sum(sin(x))", "x", {"x": (-3, 0)})) and verdict
    assert convex("-sum(cos(x))", "x", "||x||_inf <= 1") and convex("sum(x^3)", "x", "x ⪰ 0")
    assert convex("sum(x^3)", "x", "x >= -10^-30").status == "refuted"
    with pytest.raises(sg.DomainError):
        sg.gradient("sum(x^3)", shapes={"x": "n"}, on="x > 0").at(x=[1, -1])


@pytest.mark.parametrize(
    ("text", "on", "problem"),
    [
        ("tr(S)", "S > 0", "entries or its eigenvalues"),
        ("sum(x)", "x != 0", "one entry or about each"),
        ("sum(x)", "x > b", "cannot compare"),
        ("sum(x)", {"t": ("||x||", None)}, "as text"),
        ("sum(x)", "x > 1, x < 0", "empty"),
        ("λmax(B)", None, "symmetric"),
        ("||A||", None, "spectral norm"),
        ("||x||_0", None, "positive"),
    ],
)
def test_what_has_no_one_meaning_is_refused(text, on, problem):
    with pytest.raises(sg.InputError, match=problem):
        sg.parse(text, shapes=SHAPES, on=on)


@pytest.mark.parametrize(
    ("shown", "spellings"),
    [
        ("λmax(S)", ["lambda_max(S)", r"\lambda_{\max}(S)", "λₘₐₓ(S)", "eigmax(S)"]),
        ("lam max(x)", ["λmax(x)", "λ max_i x_i"]),
        ("lam max(S)", [r"\lambda \max(S)"]),
        ("||I_n||_F^2", ["tr(I_n^2)"]),
        ("lam sum(max(0, x))", ["sum(λmax(x, 0))"]),
        ("||x||_∞", ["||x||_inf", "max(|x|)", "norm(x, inf)"]),
        ("||x||_p", ["norm(x, p)"]),
        ("||A||_2", ["sigma_max(A)", "norm(A, 2)"]),
        ("prod(x)", [r"\prod_{i=1}^n x_i"]),
    ],
)
def test_spellings(shown, spellings):
    read = sg.parse(shown, shapes=SHAPES)
    for text in (*spellings, read._repr_latex_()):
        assert str(sg.parse(text, shapes=SHAPES)) == shown


@pytest.mark.parametrize(
    ("f", "name", "shown"),
    [
        ("min(A x + b)", "x", "A^T hardmax(-A x - b)"),
        ("||x||_3", "x", "(x ⊙ abs(x))/||x||_3^2"),
        ("λmax(S)", "S", "adj(λmax(S) I - S)/tr(adj(λmax(S) I - S))"),
    ],
)
def test_a_gradient_reads_back(f, name, shown):
    slope = sg.gradient(f, variables=name, shapes=SHAPES)
    assert str(slope) == shown and sg.check_equal(slope, shown, timeout=60)


def test_the_gradient_of_a_p_norm_as_a_textbook_has_it():
    slope = sg.gradient("||x||_p", variables="x", shapes=SHAPES, on="p > 1")
    for power, status in (("p - 1", "proved"), ("p", "refuted")):
        assert sg.check_equal(slope, f"sign(x) .* abs(x)^(p - 1)/||x||_p^({power})", timeout=60).status == status


def test_a_derivative_is_given_just_where_it_exists():
    def at(call, f, **point):
        return list(call(f, variables=list(point), shapes=SHAPES, at=point))

    assert at(sg.gradient, "max(x)", x=[1, 1, 3]) == [0, 0, 1]
    assert at(sg.gradient, "max(x)^2", x=[0, 0]) == [0, 0]
    assert at(sg.gradient, "prod(x)", x=[0, 2, 3]) == [6, 0, 0]
    assert at(sg.gradient, "λmax(S)", S=[[2, 1, 1], [1, 2, 1], [1, 1, 2]]) == [sympy.Rational(1, 3)] * 9
    for call, f, point in ((sg.gradient, "λmin(S)", {"S": [[1, 0], [0, 1]]}), (sg.hessian, "max(x)", {"x": [3, 3]})):
        with pytest.raises(sg.DomainError):
            at(call, f, **point)
    assert sorted(sg.gradient("max(x)", shapes={"x": "n"}).at(x=[3, 3, 3])) == [0, 0, 1]


def test_constants():
    assert sg.smoothness("||x||", shapes={"x": "n"}).lower == sympy.oo
    assert sg.recheck(sg.smoothness("max(x)", shapes={"x": "n"}).certificate()).lower == sympy.oo
    assert sg.strong_convexity("sum(x .* log(x))", shapes={"x": "n"}, on="0 < x <= 1", timeout=60).lower == 1


def test_written_out_arrays():
    assert sg.parse("prod([2, 3]) + ||[3, 4, 5]||_3 + eigmin([[2, 1], [1, 2]]) + ||[[3, 0], [0, -4]]||_2") == 17
    assert str(sg.parse("λmax([x, y])")) == "lam*Max(x, y)"


def test_an_assumption_that_binds_no_variable_is_not_stated():
    x = sympy.Symbol("x", rational=True)
    assert "rational" not in str(sg.check_convex(x**2, shapes={"x": "scalar"}))
