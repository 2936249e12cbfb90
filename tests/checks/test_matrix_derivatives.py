"""Gradients and Hessians with `shapes=` on kinks, at singular matrices and under `on`."""

import pytest
import sympy
from sympy import Rational

import symgd as sg
from symgd.core.workers import inline

SHAPES = {"X": "n x d", "y": "n", "w": "d", "v": "d", "A": "d x d", "S": "d x d symmetric", "t": "scalar"}
DATA = {"X": [[1, 2], [2, -1], [-1, -2]], "y": [0, 1, 1], "v": [1, 1]}
SOFTPLUS = "sum(max(w, 0) + log(1 + exp(-abs(w))))"
HALF, QUARTER = Rational(1, 2), Rational(1, 4)


def derivative(call, f, by="w", **options):
    return call(f, variables=by, shapes=SHAPES, **options)


@pytest.mark.parametrize(
    ("f", "w", "gradient", "hessian"),
    [
        (SOFTPLUS, [0, 0], [HALF, HALF], [QUARTER, 0, 0, QUARTER]),
        (
            "sum(max(X w, 0)) - y^T X w + sum(log(1 + exp(-abs(X w))))",
            [0, 0],
            [0, 5 * HALF],
            [3 * HALF, HALF, HALF, 9 * QUARTER],
        ),
        ("sum(relu(relu(w)) - relu(-w))", [0, 1], [1, 1], [0, 0, 0, 0]),
        ("sum(max(w, v) + min(w, v))", [1, 1], [1, 1], [0, 0, 0, 0]),
        ("sum(cos(abs(w)))", [0, 0], [0, 0], [-1, 0, 0, -1]),
        ("norm(w)^2", [0, 0], [0, 0], [2, 0, 0, 2]),
        ("norm(w)^3", [0, 0], [0, 0], [0, 0, 0, 0]),
        ("sum(sqrt(relu(w)))", [-1, 4], [0, QUARTER], [0, 0, 0, Rational(-1, 32)]),
        ("norm(relu(w))", [-1, -2], [0, 0], [0, 0, 0, 0]),
        ("max(norm(w), 1)", [0, 0], [0, 0], [0, 0, 0, 0]),
        ("sum(acos(min(max(w, -1), 1)))", [2, 0], [0, -1], [0, 0, 0, 0]),
    ],
)
def test_the_true_derivative_wherever_it_exists(f, w, gradient, hessian):
    at = DATA | {"w": w}
    for call, expected in ((sg.gradient, gradient), (sg.hessian, hessian)):
        assert list(derivative(call, f, at=at)) == list(derivative(call, f).at(at)) == expected
    assert list(sg.parse(str(derivative(sg.gradient, f)), shapes=SHAPES).at(at)) == gradient


def test_kinks_that_cancel_between_rows():
    slope, at = derivative(sg.gradient, "v^T relu(A w)"), {"A": [[1, 2], [-1, -2]], "v": [1, -1], "w": [0, 0]}
    assert list(slope.at(at)) == list(sg.parse(str(slope), shapes=SHAPES).at(at)) == [1, 2]


@pytest.mark.parametrize(
    ("call", "f", "value"),
    [
        (sg.gradient, "relu(-sum(relu(w)))", 0),
        (sg.gradient, "sum(min(relu(w), t))", 0),
        (sg.gradient, "sum(Piecewise((1, w == 0), ((exp(w) - 1)/w, True)))", HALF),
        (sg.gradient, "sum(Piecewise((0, w^2 <= 0), (3 w, True)))", 3),
        (sg.hessian, "||w||_1^2", 2),
    ],
)
def test_a_formula_is_undefined_where_a_mean_of_two_sides_would_be_wrong(call, f, value):
    slope = derivative(call, f)
    printed = sg.parse(str(slope), shapes=SHAPES)
    assert list(slope.at(w=[0], t=0)) == [value] and printed.at(w=[1], t=2) == slope.at(w=[1], t=2)
    with pytest.raises(sg.DomainError):
        printed.at(w=[0], t=0)


@pytest.mark.parametrize(
    ("f", "on", "printed"),
    [
        ("sum(min(relu(w), t))", "t > 0", "Heaviside(w) ⊙ Heaviside(t - max(0, w))"),
        ("sum(Piecewise((X w, X w > 0), (0, True)))", None, "X^T Heaviside(X w)"),
    ],
)
def test_a_formula_keeps_its_steps_where_the_mean_is_right(f, on, printed):
    assert str(derivative(sg.gradient, f, on=on)) == printed


@pytest.mark.parametrize("f", ["sum(sign(w))", "norm(w)", "||w||_1", "sum(sqrt(abs(w)))", "sum(relu(w))"])
def test_no_derivative_where_there_is_none(f):
    with pytest.raises(sg.DomainError, match="no gradient"):
        derivative(sg.gradient, f, at={"w": [0, 0]})
    with pytest.raises(sg.DomainError, match="no Hessian"):
        derivative(sg.hessian, f).at(w=[0, 0])


def test_a_hessian_needs_a_gradient_beside_the_point():
    with pytest.raises((sg.DomainError, sg.Undecided)):
        derivative(sg.hessian, "||w||^2 ||w||_1", at={"w": [0, 0]})


def test_a_formula_gives_a_subgradient_on_a_kink_but_nothing_at_a_jump():
    assert list(derivative(sg.gradient, "sum(relu(w) - relu(-w)/10)").at(w=[0, 1])) == [Rational(11, 20), 1]
    with pytest.raises(sg.DomainError):
        derivative(sg.gradient, "sum(sign(w))").at(w=[0, 1])


@pytest.mark.parametrize(
    ("f", "by", "at", "gradient"),
    [
        ("det(A)", "A", {"A": [[1, 0], [0, 0]]}, [0, 0, 0, 1]),
        ("det(S)", "S", {"S": [[1, 1], [1, 1]]}, [1, -1, -1, 1]),
        ("det(A + w v^T)", "w", {"A": [[0, 0], [0, 1]], "w": [0, 0], "v": [3, 1]}, [3, 0]),
    ],
)
def test_a_determinant_at_a_singular_matrix(f, by, at, gradient):
    assert list(derivative(sg.gradient, f, by).at(at)) == gradient
    with pytest.raises(sg.DomainError):
        derivative(sg.gradient, f"log({f})", by).at(at)


def test_a_singular_matrix_of_many_rows():
    assert derivative(sg.gradient, "det(A)", "A", at={"A": sympy.diag(*range(7))}) == sympy.diag(720, *[0] * 6)


def test_a_substituted_gradient_still_knows_its_function():
    assert list(derivative(sg.gradient, "det(A)", "A").subs(A="w v^T").at(w=[1, 0], v=[1, 0])) == [0, 0, 0, 1]


def test_a_hessian_holds_for_every_value_of_a_symbol():
    with pytest.raises(sg.Undecided, match="whether"):
        derivative(sg.hessian, "||w||^2/2 - sqrt(||w||^4 + t^2)", at={"w": [0], "t": "a"})
    assert derivative(sg.hessian, "sqrt(||w||^2 + t)", at={"w": [0], "t": "a"})[0] == sympy.Symbol("a") ** -HALF


def test_a_whole_value_of_an_exponent_allows_a_negative_base():
    slope = derivative(sg.gradient, "sum(w^t)")
    assert list(slope.at(w=[-2, 0], t=3)) == [12, 0]
    for call in (
        lambda: slope.at(w=[-2], t="3/2"),
        lambda: derivative(sg.gradient, "sum(w^t + sqrt(w))").at(w=[-2], t=3),
    ):
        with pytest.raises(sg.DomainError):
            call()


def test_on_and_the_declared_kinds_bind_a_value():
    slope = derivative(sg.gradient, "t^2", "t", on="t > 0")
    assert slope.at(t=1) == 2 and derivative(sg.gradient, "abs(t)", "t", on="t >= 0", at={"t": 0}) == 1
    assert [derivative(sg.gradient, "abs(t)", "t", on=on).at(t=0) for on in ("t >= 0", "t <= 0", "t <= 1")] == [
        1,
        -1,
        0,
    ]
    for outside in (
        lambda: slope.subs(t="-||v||^2").at(v=[1]),
        lambda: slope.at(t=-1),
        lambda: slope.subs(t="-1"),
        lambda: derivative(sg.hessian, "w^T w", on="d > 2", at={"w": [1, 2]}),
    ):
        with pytest.raises(sg.DomainError, match="outside the domain"):
            outside()
    with pytest.raises(sg.InputError, match="positive definite"):
        sg.gradient("log(det(P))", shapes={"P": "d x d positive definite"}, at={"P": [[-1, 0], [0, -1]]})


@pytest.mark.parametrize(
    ("f", "answer", "status"),
    [
        ("sum(relu(w))", "1[w >= 0]", "proved"),
        ("sum(relu(w))", "1[w < 0]", "refuted"),
        ("sum(min(relu(w), 6))", "1[w > 0] .* 1[w < 6]", "proved"),
        ("||w||_1", "w ./ abs(w)", "proved"),
        ("||relu(X w) - y||^2", "2 X^T ((relu(X w) - y) .* 1[X w > 0])", "proved"),
        ("v^T relu(A relu(w))", "Heaviside(w) .* (A^T (v .* Heaviside(A relu(w))))", "proved"),
        ("v^T relu(A relu(w))", "Heaviside(w) .* (A (v .* Heaviside(A relu(w))))", "refuted"),
        ("sum(sqrt(relu(w)))", "Piecewise((1/(2 sqrt(w)), w > 0), (0, True))", "proved"),
        ("sum(sqrt(relu(w)))", "Piecewise((1/(2 sqrt(w)), w >= -1), (0, True))", "refuted"),
        (SOFTPLUS, "sigmoid(w)", "proved"),
        (SOFTPLUS, "Heaviside(w, 1) - sign(w) .* sigmoid(-abs(w))", "refuted"),
        ("sum_i sum_j abs(w_i - w_j)", "2 sum_i sum_j (2 Heaviside(w_i - w_j, 1) - 1) e_i", "refuted"),
    ],
)
def test_an_answer_may_choose_its_own_slope_only_on_a_real_kink(f, answer, status):
    with inline():
        assert sg.check_equal(derivative(sg.gradient, f), answer).status == status


def test_a_kink_of_an_outer_layer_refutes_nothing():
    slope = derivative(sg.gradient, "relu(sum(relu(w)) - 1)", on="d = 1")
    with inline():
        assert sg.check_equal(slope, "1[w > 0] 1[sum(relu(w)) > 1]").status != "refuted"
        assert sg.check_equal(slope, "1[w > 0] 1[sum(relu(w)) < 1]").status == "refuted"
