"""Equality, convexity and β for matrices of every size."""

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline

SHAPES = {
    **{"X": "n x d", "y": "n", "w": "d", "v": "d", "u": "d", "lam": "scalar", "b": "scalar"},
    **{"A": "d x d", "B": "d x d", "S": "d x d symmetric", "P": "d x d psd", "Q": "d x d positive definite"},
}
RIDGE = "1/n*||X w - y||^2 + lam*||w||^2"
RIDGE_BY_ROWS = "1/n sum_{i=1}^n (w^T x_i - y_i)^2 + lam ||w||^2"
SOLUTION = "(X^T X + n lam I)^-1 X^T y"
LOGISTIC = "1/n sum_i log(1 + exp(-y_i w^T x_i))"
CROSS_ENTROPY = "-sum_i (y_i log(sigmoid(w^T x_i + b)) + (1 - y_i) log(1 - sigmoid(w^T x_i + b)))"


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def gradient(f):
    return sg.gradient(f, variables="w", shapes=SHAPES)


def status(reference, answer, **options):
    return sg.check_equal(reference, answer, shapes=SHAPES, **options).status


def value(formula, point):
    return sg.parse(formula, shapes=SHAPES).at(point)


@pytest.mark.parametrize("f", [RIDGE, RIDGE_BY_ROWS])
@pytest.mark.parametrize(
    "answer",
    [
        "2/n*X^T*(X*w - y) + 2*lam*w",
        "(1/n) sum_{i=1}^n 2 (w^T x_i - y_i) x_i + 2 lambda w",
        "2/n(X'Xw - X'y) + 2λw",
        "2/n * X.T @ (X @ w - y) + 2 * lam * w",
        "(2/n)Xᵀ(Xw − y) + 2λw",
        "(2/n) Σᵢ (wᵀxᵢ − yᵢ)xᵢ + 2λw",
        "2/n Σ (w·x⁽ⁱ⁾ − y⁽ⁱ⁾) x⁽ⁱ⁾ + 2λw",
        r"$\frac{2}{n}\sum_{i=1}^{n}\left(w^\top x^{(i)}-y^{(i)}\right)x^{(i)}+2\lambda w$",
        r"\frac{2}{n}\mathbf{X}^{\mathsf{T}}(\mathbf{X}\mathbf{w}-\mathbf{y})+2\lambda\mathbf{w}",
        r"\frac2n\sum_{i=1}^n(\langle w,x_i\rangle-y_i)x_i+2\lambda w",
        "2/n sum_i (X_i w - y_i) X_i^T + 2 lam w",
        "2/n sum_i (X[i] w - y[i]) X[i]^T + 2 lam w",
        "2/n sum_i (sum_j X_ij w_j - y_i) x_i + 2 lam w",
        "2/n*sum((w^Tx_i - y_i)*x_i) + 2*lam*w",
        "2/n*sum((w^T x_i - y_i)*x_i, i, 1, n) + 2*lam*w",
        r"\frac{2}{n}\sum_i (x^{(i)\top}w - y^{(i)})x^{(i)} + 2\lambda \mathbb{I} w",
        "2 (X^T X/n + lam eye(d)) w - 2 X^T y/n",
    ],
)
def test_the_ridge_gradient_is_proved_for_all_sizes(f, answer):
    assert status(gradient(f), answer) == "proved"


@pytest.mark.parametrize(
    "answer",
    ["1/n X^T (X w - y) + 2 lam w", "2 X^T (X w - y) + 2 lam w", "2/n sum_i (w^T x_i - y_i) x_i + lam w"],
)
def test_dropping_the_2_or_the_n_is_refuted_by_small_integers(answer):
    verdict = sg.check_equal(gradient(RIDGE), answer, shapes=SHAPES)
    assert verdict.status == "refuted"
    (point,) = verdict.witness.points
    assert gradient(RIDGE).at(point) == verdict.witness.values["reference"] != value(answer, point)
    assert all(entry.is_Integer and abs(entry) < 10 for entry in point["X"])


def test_the_closed_form_makes_the_ridge_gradient_zero():
    assert status("0", gradient(RIDGE).subs(w=SOLUTION), on="lam > 0") == "proved"
    assert status(f"2/n X^T (X {SOLUTION} - y) + 2 lam {SOLUTION}", "0", on="lam > 0") == "proved"
    assert status("0", gradient(RIDGE).subs(w="(X^T X + lam I)^-1 X^T y"), on="lam > 0") == "refuted"


def test_the_closed_form_needs_a_positive_weight():
    verdict = sg.check_equal("0", gradient(RIDGE).subs(w=SOLUTION), shapes=SHAPES, on="lam >= 0")
    assert verdict.status == "refuted"
    assert "undefined" in verdict.explain()


def test_a_quadratic_form_needs_symmetry():
    assert status(gradient("w^T A w"), "2 A w") == "refuted"
    assert status(gradient("w^T S w"), "2 S w") == "proved"


@pytest.mark.parametrize(
    ("reference", "equal", "different"),
    [
        ("w^T A v", "sum_{i,j} A_{ij} w_i v_j", "sum_{i,j} A_{ji} w_i v_j"),
        ("||w||_1", "sum(|w|)", "norm(w, 2)"),
        ("sum(w)", "sum(min(w, 100) + max(w, 100)) - 100 d", "sum(min(w, 100))"),
        ("tr(A B)", "tr(B A)", "tr(A) tr(B)"),
        ("tr(A B S)", "tr(S A B)", "tr(B A S)"),
        ("tr(A^6)", "tr((A^T)^6)", "tr(A^5 A^T)"),
        ("(A B)^T", "B^T A^T", "A^T B^T"),
        ("(A + B)^2", "A^2 + A B + B A + B^2", "A^2 + 2 A B + B^2"),
        ("||X||_F^2", "sum_i ||x_i||^2", "sum(X)^2"),
        ("X^T X", "sum_i x_i x_i^T", "diag(diag(X^T X))"),
        ("X^T X", "sum_i X_i^T X_i", "X^T X + I"),
        ("||w||", "sqrt(w^T w)", "||w||_1"),
        ("w/||w||", "||w|| w/(w^T w)", "w/||w||^2"),
        ("diag(w) v", "v ⊙ w", "w^T v 1_d"),
        ("2 lam I", "lam I + I lam", "lam I"),
        ("tr(I_d)", "d", "1"),
        ("sum(y)/n", "mean(y)", "1^T y"),
        ("sum((y - mean(y))^2)", "y^T y - (1^T y)^2/n", "y^T y - mean(y)^2"),
        ("sum(softmax(w))", "1", "d"),
        ("logsumexp(w + b)", "b + log(sum_j e^(w_j))", "b + sum(w)"),
        ("sum(tanh(w/2))", "2 sum(sigmoid(w)) - d", "2 sum(sigmoid(w)) - 1"),
        ("sum(1/(1 + w^2))", "d - sum(w^2/(1 + w^2))", "1/(1 + ||w||^2)"),
        ("sum(sin(w)^2)", "d - ||cos(w)||^2", "1 - ||cos(w)||^2"),
        ("sum(relu(w))", "(sum(w) + ||w||_1)/2", "sum(w)"),
        (LOGISTIC, "-mean(log(sigmoid(y .* X w)))", "mean(log(1 + exp(y .* X w)))"),
        (CROSS_ENTROPY, "sum(log(1 + exp(X w + b))) - y^T (X w + b)", "sum(log(1 + exp(X w + b))) - y^T X w"),
        ("A^-1 A w", "w", "A w"),
        ("(A B)^-1", "B^-1 A^-1", "A^-1 B^-1"),
        ("(A diag(w) B)^-1", "B^-1 diag(1/w) A^-1", "B^-1 A^-1 diag(1/w)"),
        ("A^-1", "(A^T A)^-1 A^T", "(A A^T)^-1 A"),
        ("diag(1/w)", "diag(w)^-1", "diag(w)^-1 diag(v)^-1 diag(v)"),
        ("det(A B)", "det(A) det(B)", "det(A) + det(B)"),
        ("det(X^T X)", "det(A A^T) - det(A)^2 + det(X^T X)", "det(X X^T)"),
        ("det(A^-1 B A)", "det(B)", "det(B^-1)"),
        ("det(-2 A)", "2^d det(-A)", "2^d det(A)"),
        ("log(det(Q^-1))", "-log(det(Q))", "log(det(Q))"),
        ("(I + A B)^-1 A", "A (I + B A)^-1", "A (I + A B)^-1"),
        ("A^-1 - A^-1 u v^T A^-1/(1 + v^T A^-1 u)", "(A + u v^T)^-1", "(A + v u^T)^-1"),
        ("(Q + v v^T)^-1", "Q^-1 - Q^-1 v v^T Q^-1/(1 + v^T Q^-1 v)", "Q^-1 - Q^-1 v v^T Q^-1"),
        ("2 sum(y) w v^T", "2 1^T y outer(w, v) I_{d×d}", "2 1^T y outer(v, w)"),
        ("B^-1 A^-1", "(A B)^-1", "(B A)^-1"),
        ("(A^T)^-1", r"A^{-\top}", "A^-1"),
        ("(A^-1)^-1", "A", "A^T"),
        ("diag(exp(w))^-1 v", "v .* exp(-w)", "v .* exp(w)"),
        ("det(A^T)", "det(A)", "tr(A)"),
        ("w", "Q^-1 Q w", "P^-1 P w"),
        ("w", "(I + v v^T)^-1 (w + v v^T w)", "||v||^2 w/(v^T v)"),
        ("(I + v v^T)^-1", "I - v v^T/(1 + v^T v)", "I - v v^T"),
    ],
)
def test_each_identity_beside_a_false_neighbour(reference, equal, different):
    assert status(reference, equal) == "proved"
    assert status(reference, different) == "refuted"


@pytest.mark.parametrize(
    "answer",
    ["(X^T X/n + lam I)^-1 X^T y/n", "inv(n lam I_d + X' X) X' y", "X^T (X X^T + n lam I)^-1 y"],
)
def test_other_forms_of_the_ridge_solution(answer):
    assert status(SOLUTION, answer, on="lam > 0") == "proved"


def test_pushing_through_needs_a_weight_other_than_zero():
    primal, dual = "(X^T X + lam I)^-1 X^T", "X^T (X X^T + lam I)^-1"
    assert status(primal, dual, on="lam != 0") == "proved"
    assert status(primal, dual, on="lam >= 0") == "refuted"


@pytest.mark.parametrize(
    ("f", "answer"),
    [
        (LOGISTIC, "-1/n sum_i y_i x_i/(1 + e^(y_i w^T x_i))"),
        (LOGISTIC, "1/n sum_i (σ(y_i w^T x_i) - 1) y_i x_i"),
        (LOGISTIC, "-1/n X^T (y ⊙ sigmoid(-y ⊙ X w))"),
        (LOGISTIC, "1/n sum_i y_i x_i (tanh(y_i w^T x_i/2) - 1)/2"),
        (CROSS_ENTROPY, "X^T (sigmoid(X w + b) - y)"),
        ("log(sum(exp(X w)))", "sum_i exp(w^T x_i) x_i / sum_j exp(w^T x_j)"),
        ("sum_i max(0, 1 - y_i w^T x_i)", "-X^T (y .* Heaviside(1 - y .* X w, 0))"),
        ("sum_i max(0, 1 - y_i w^T x_i)", r"-\sum_i \mathbb{1}[y_i w^T x_i < 1] y_i x_i"),
        ("sum_i max(0, 1 - y_i w^T x_i)^2", "-2 sum_i (1 - y_i w^T x_i)_+ y_i x_i"),
        ("sum(abs(w)^3)", "3 w .* abs(w)"),
        ("||X w - y||_1", "-X^T sign(y - X w)"),
    ],
)
def test_gradients_of_losses(f, answer):
    assert status(gradient(f), answer) == "proved"
    assert status(gradient(f), f"-({answer})") == "refuted"


def test_hessians_of_losses():
    logistic = sg.hessian(CROSS_ENTROPY, variables="w", shapes=SHAPES)
    assert status(logistic, "sum_i sigmoid(w^T x_i + b) sigmoid(-w^T x_i - b) x_i x_i^T") == "proved"
    assert status(logistic, "X^T diag(sigmoid(X w + b)(1 - sigmoid(X w + b))) X") == "proved"
    assert status(logistic, "X^T diag(sigmoid(X w + b)) X") == "refuted"
    soft = sg.hessian("logsumexp(w)", variables="w", shapes=SHAPES)
    assert status(soft, "diag(softmax(w)) - softmax(w) softmax(w)^T") == "proved"


def test_agreement_at_small_sizes_is_not_a_proof():
    # Cayley–Hamilton gives this for d = 1 and d = 2 only.
    assert status("tr(A^3)", "(3 tr(A) tr(A^2) - tr(A)^3)/2") == "refuted"
    assert status("w", "w + (d - 1)(d - 2)(d - 3)(d - 4)(d - 5)(d - 6)(d - 7)(d - 8) w") == "refuted"


def test_fixed_sizes_are_decided_entry_by_entry():
    shapes = {"A": "2 x 2"}
    assert sg.check_equal("det(A)", "(tr(A)^2 - tr(A^2))/2", shapes=shapes).status == "proved"
    assert sg.check_equal("det(A)", "(tr(A)^2 - tr(A A^T))/2", shapes=shapes).status == "refuted"


def test_another_shape_is_refuted_and_both_are_named():
    verdict = sg.check_equal(gradient(RIDGE), "2/n (X w - y)^T X + 2 lam w^T", shapes=SHAPES)
    assert verdict.status == "refuted"
    assert "1 x d" in verdict.explain() and "d x 1" in verdict.explain()


@pytest.mark.parametrize(
    ("convex", "other"),
    [
        ("||X w - y||^2", "-||X w - y||^2"),
        (RIDGE, "1/n*||X w - y||^2 - lam*||w||^2"),
        (RIDGE_BY_ROWS, "sum_i y_i (w^T x_i)^2"),
        ("w^T X^T X w - 2 y^T X w", "w^T A w"),
        ("w^T P w + v^T w", "w^T S w"),
        ("(w - v)^T Q^-1 (w - v)", "w^T S^-1 w"),
        ("2 ||w||^2 - w^T w", "||w||^2 - 2 w^T w"),
        (LOGISTIC + " + lam ||w||^2", "sum_i (sigmoid(w^T x_i) - y_i)^2"),
        (CROSS_ENTROPY, "sum_i y_i log(1 + exp(w^T x_i))"),
        ("log(sum(exp(X w)))", "log(1 + ||w||^2)"),
        ("log(1 + sum(y^2 .* exp(X w)))", "log(1 + sum(y^2 .* (X w)^2))"),
        ("||X w - y|| + lam ||w||_1", "sqrt(||w||)"),
        ("sum_i max(0, 1 - y_i w^T x_i)", "sum_i min(1, (w^T x_i)^2)"),
        ("-sum(log(y - X w))", "sum(log(y - X w))"),
        ("||w||^2 + 10^-30 sum(w^4)", "||w||^2 - 10^-30 sum(w^4)"),
        ("||w||^4 + exp(||w||^2)", "(||w||^2 - 1)^2"),
    ],
)
def test_convexity_for_all_data(convex, other):
    options = {"variables": "w", "shapes": SHAPES, "on": "lam >= 0"}
    assert sg.check_convex(convex, **options).status == "proved"
    verdict = sg.check_convex(other, **options)
    assert verdict.status == "refuted"
    a, b = verdict.witness.points
    middle = {name: (a[name] + b[name]) / 2 for name in a}
    assert (2 * value(other, middle) - value(other, a) - value(other, b)).evalf() > 0


def test_ridge_is_convex_only_with_a_weight_of_at_least_zero():
    assert sg.check_convex(RIDGE, variables="w", shapes=SHAPES).status == "refuted"


def test_convexity_in_several_variables():
    assert sg.check_convex(CROSS_ENTROPY, variables="w b", shapes=SHAPES).status == "proved"
    assert sg.check_convex("||X w - y||^2", variables="w X", shapes=SHAPES).status == "refuted"
    assert sg.check_convex("tr(S Q) - log(det(Q))", variables="Q", shapes=SHAPES).status == "proved"


def test_beta_of_the_standard_forms():
    top, n, lam = sympy.Symbol("λmax(X^T X)"), sympy.Symbol("n"), sympy.Symbol("lam")

    def beta(f):
        return sg.smoothness(f, variables="w", shapes=SHAPES)

    assert beta(RIDGE).exact == beta(RIDGE_BY_ROWS).exact == 2 * top / n + 2 * lam
    assert beta("mean(log(1 + exp(X w)) - y .* X w)").exact == top / (4 * n)
    assert beta("-||X w||^2").exact == 2 * sympy.Symbol("λmax(-X^T X)")
    assert beta("lam ||w||^2 + v^T w").exact == 2 * lam
    assert (beta(CROSS_ENTROPY).upper, beta(CROSS_ENTROPY).exact) == (top / 4, None)
    assert (beta("logsumexp(X w)").upper, beta("logsumexp(X w)").exact) == (top / 2, None)
    assert beta("sum(exp(X w))").upper == beta("||w||").upper == sympy.oo


def test_cancellations_that_never_end_leave_room_for_a_counterexample():
    assert status("(2 A diag(diag(A)) - A)^-1 A diag(diag(A))", "I/2") == "refuted"


@pytest.mark.parametrize("text", ["sum(w^T x_i - y_i)^2", "sum (X w - y)^2"])
def test_a_power_after_a_sum_has_two_readings(text):
    with pytest.raises(sg.AmbiguousInput) as caught:
        sg.parse(text, shapes=SHAPES)
    inside, outside = caught.value.problem.partition(": ")[2].partition(". Write")[0].split(" or ")
    assert status("||X w - y||^2", inside) == status("(1^T (X w - y))^2", outside) == "proved"
