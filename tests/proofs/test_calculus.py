"""Derivatives and limits as steps of a proof."""

import pytest

import symgd as sg
from symgd.core.workers import inline

TWICE = "points x, v; scalars t; assume f is twice differentiable; let h(t) = f(x + t*v); "
LOGISTIC = "shapes X: n x d, y: n, w: d; let F(w) = sum_i log(1 + exp(-y_i w^T x_i)); "
QUADRATIC = "shapes A: d x d, x: d; let F(x) = x^T A x; "


def check(text, **options):
    with inline():
        return sg.check_proof(text.replace("; ", "\n"), timeout=120, **options)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("points x, a; let r = x - a; show grad_x ||r||^2 = {}", "2*r", "r"),
        ("points x; show grad_x ||x||^3 = {}*||x||*x", "3", "2"),
        ("scalars x, y; let F(x, y) = x^2*y; show ∂F/∂x (y, x) = {}", "2*x*y", "y^2"),
        ("points x; let z = f(x); let s = z^2; show ds/dz = {}", "2*z", "0"),
        (TWICE + "show h''(t) = <v, hess f({}) v>", "x + t*v", "x"),
        (QUADRATIC + "show d/dx_k F(x) = sum_{{j != k}} (A_kj + A_jk) x_j + {}*A_kk x_k", "2", "1"),
        (LOGISTIC + "show grad F(w) = -sum_i sigmoid({} w^T x_i) y_i x_i", "-y_i", "y_i"),
        ("points a, x; scalar functions g; show grad_x g(<a, x>) = {}(<a, x>)*a", "g'", "g"),
        ("points x, v; show lim_{{t -> 0}} (f(x + {}*v) - f(x))/t = <grad f(x), v>", "t", "2*t"),
        ("show lim_{{h -> {}}} |h|/h = 1", "0^+", "0"),
        ("show lim_{{h -> 0}} (1 - cos(h))/h^2 = {}", "1/2", "1"),
        ("points b; assume m {} 0; show m*||x||^2 - ||b||*||x|| -> oo as ||x|| -> oo", ">", "<"),
    ],
)
def test_a_derivative_or_a_limit_is_proved_and_its_neighbour_refuted(text, right, wrong):
    assert check(text.format(right)).verdict.status is sg.Status.PROVED
    assert check(text.format(wrong)).verdict.status is sg.Status.REFUTED


@pytest.mark.parametrize(
    "text",
    [
        "assume t >= 0; show d/dt (sqrt(t)^2) = 1",
        "scalars c; let h(t) = sqrt(t^2 + c^2); show h'(0) = 0",
        "assume 0 <= q <= 1; show lim_{T -> oo} q^T = 0",
    ],
)
def test_what_need_not_exist_is_not_proved(text):
    assert check(text).verdict.status is not sg.Status.PROVED


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("scalars t; show d/dt |t| = 1", "kinks"),
        ("nonsmooth functions g; points x; show grad_x g(2*x) = x", "nonsmooth"),
        ("scalars t; show d/dt (t^2)*t = 3*t^2", "two readings"),
        ("assume eta > 0; let w_{t+1} = w_t - eta*grad f(w_t); show d/deta f(w_1) = 0", "may depend on eta"),
        ("show lim_{h -> 0} |h|/h <= 1", "does not exist"),
    ],
)
def test_what_has_no_one_value_is_refused(text, words):
    with pytest.raises(sg.ParseError, match=words):
        check(text)


def test_a_rate_gives_a_limit_whose_certificate_is_rechecked():
    text = "assume xs minimizes f; sequences x; assume f(x_T) - f* <= C/T for all T >= 1; show f(x_T) -> f* as T -> oo"
    with inline():
        assert sg.recheck(check(text).goal.certificate()).status is sg.Status.PROVED


def test_an_inequality_is_taken_to_the_limit():
    text = "points x, v; assume f(y) >= f(x) for all y; show <grad f(x), v> >= 0; "
    text += "(f(x + t*v) - f(x))/t >= 0 for all t > 0; <grad f(x), v> = lim_{t -> 0+} (f(x + t*v) - f(x))/t; "
    assert check(text + ">= 0   by letting t -> 0", automatic=False).fault is None


@pytest.mark.parametrize(
    ("steps", "is_proof"),
    [
        ("d/dx_k F(x) = sum_j A_kj x_j + sum_i A_ik x_i = (A x)_k + (A^T x)_k; grad F(x) = (A + A^T) x", True),
        ("grad F(x) = (A + A^T) x", False),
        ("grad F(x) = grad_x (x^T A x) = (A + A^T) x", False),
        ("grad_x ||x||^2 = 2*x; grad F(x) = (A + A^T) x", False),
    ],
)
def test_a_derivative_must_be_derived(steps, is_proof):
    statement = (QUADRATIC + "show grad F(x) = (A + A^T) x").replace("; ", "\n")
    assert (check(steps, statement=statement).fault is None) == is_proof
