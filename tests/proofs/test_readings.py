"""Text is read as it is meant, or refused."""

import pytest

from symgd import ParseError, check_proof
from symgd.core.workers import inline

GD = "assume f is L-smooth; assume 0 < eta <= 1/L; let w_{t+1} = w_t - eta*grad f(w_t);"
CONVEX = "assume f is convex; let w_{t+1} = w_t - eta*grad f(w_t);"
BEST = "points x; assume ws minimizes f;"
XY = "points x, y;"
YOUNG = XY + "show ||x + y||^2 - 2*||x||^2 <= "
UPPER = "; show f(y) <= f(x) + <grad f(x), y - x> + L/2*||y - x||^2"


def status(text):
    with inline():
        return check_proof(text.replace(";", "\n"), timeout=60).verdict.status


PROVED = [
    GD + "show f(w_{t+1}) <= f(w_t) for all t",
    GD + "show f(w_{k+1}) <= f(w_k) (for every k >= 0)",
    GD + "show f(w_t) <= f(w_{t-1}) for all t >= 1",
    GD + "show f(w_1) <= f(w_0) for all w0",
    GD + "assume T >= 1; show f(w_T) <= f(w_{T-1}) for all T",
    CONVEX + "show f(w_0 + s*grad f(w_0)) >= f(w_0) for all s >= 0",
    BEST + "show f(ws) <= f(x) for all x",
    BEST + "show f(ws) <= f(z) for any z",
    "show 1/t <= 1 for all t >= 1",
    "assume 0 <= q <= 1; show q^n <= 1 ∀ n >= 0",
    YOUNG + "2*||y||^2    (2)",
    YOUNG + "2*||y||^2 (1)",
    YOUNG + "2*||y||^2   (1.5)",
    YOUNG + r"2*||y||^2 \quad (*)",
    YOUNG + r"2*||y||^2 \tag{7}\label{eq:young}",
    YOUNG + "2*||y||^2 ....(3)",
    YOUNG + "2*||y||^2 --- (ii)",
    YOUNG + "||y||^2*(2)",
    "show 6 = 2(3)",
    XY + "assume f is L-Lipschitz smooth" + UPPER,
    XY + "assume f is L-Lipschitz-smooth" + UPPER,
    XY + "assume f is an L-smooth function" + UPPER,
    XY + "assume f has an L-Lipschitz continuous gradient" + UPPER,
    XY + "assume f is a L-smooth function, and convex  (A1)" + UPPER,
    XY + "assume f is (L - 1)-smooth" + UPPER,
    "assume 0 <= a, b, c <= 1; show a*b*c <= 1",
    "assume a, b in [0, 1]; show a*b <= 1",
    "assume f is convex, a, b > 0; show a*b > 0",
    "assume mu <= L, a, b > 0; show a*b > 0",
    "points x; show ||x||^2 >= 0 (3)",
    "assume 0 < a, b; show a*b > 0",
    "assume a <= b, c <= d; show a + c <= b + d",
    "points x; assume eta*L = 1; show ||x||^2/L = eta*||x||^2",
    "assume a*b*c = 2; show 1/(a*b) = c/2",
    "assume eta*(mu + L) = 2, kappa*mu = L, mu > 0; show 2/eta = mu*(1 + kappa)",
    "assume a*b = 1; show a != 0",
    "points x; assume L > 0; show ||L x|| = L*||x||",
    "points x; assume f is L-smooth; show <x, L(x + x)> = 2*L*||x||^2",
    "points x, g; assume ||x|| <= R, ||g|| <= G, ||g|| > 0; show <R g, G x> = R*G*<g, x>",
    "points x; assume ||x||^2 <= B^2; show ||B x||^2 <= B^4",
    "points x; let y = x - grad f(x)/L; show L*(x - y) = grad f(x)",
    "points x; assume f is L-smooth, M = 2*L; show M x = 2 L x",
    XY + "assume 0 <= t <= 1; let z = y + t(x - y); show ||z - y|| <= ||x - y||",
    "points x, y in R^d; let z = x - eta(x - y); show z - x = eta*(y - x)",
]
REFUTED = [
    CONVEX + "show f(w_0 + s*grad f(w_0)) >= f(w_0) for all s",
    CONVEX + "show s^2 >= s for all s >= 0",
    CONVEX + "show f(w_t) <= f(z) for all t, z",
    "show t^2 > t for all t >= 0",
    YOUNG + "||y||^2    (2)",
    YOUNG + "||y||^2\t(2.1)",
    YOUNG + "||y||^2  [2]",
    YOUNG + "||y||^2;(2)",
    XY + "(2)  ||y||^2 >= ||x + y||^2 - 2*||x||^2",
    XY + "2. ||y||^2 >= ||x + y||^2 - 2*||x||^2",
    "points x; assume ||x|| <= 1   (3); show ||x|| <= 1/2",
    "assume 0 <= a, b <= 1; show a + b <= 1",
    "assume a*b = 1; show a > 0",
    GD + "assume f(w_t) <= 0; show f(w_t) <= -1",
]
REFUSED = {
    "assumed about": [
        BEST + "show f(ws) <= f(x) for all ws, x",
        BEST + "f(ws) <= f(x) by minimality for all ws",
        "points x; assume f(x) <= 0; show f(x) <= 1 for all x",
        "assume a > 0; show a >= 0 for every a",
        "assume a = 2*b; show a - b = b for all a",
        XY + "assume f is L-smooth" + UPPER + " for all L",
        GD + "integers T; assume T <= 5; show T <= 6 for all T >= 0",
        GD + "assume f(w_T) <= 0; lemma a: f(w_T) <= 0 for all T",
        GD + "assume f(w_1) <= 0; show f(w_1) <= 0 for all w0",
    ],
    "defined above": [
        "points x; let y = 2*x; show ||x|| <= ||y|| for all y",
        GD + "show f(w_1) <= f(w_0) for all w",
        GD + "show f(w_1) <= f(w_0) for all w_1",
    ],
    "not supported": [
        "assume t in {0, 1}; show t > 0",
        "points x in R^d with ||x|| <= 1; show ||x|| <= 1",
        "points A in R^{n x n}; show ||A|| >= 0",
        r"integers n \in \mathbb{Z}; show n >= 0",
    ],
    "of one t only": [
        GD + "assume ||grad f(w_t)|| <= 1; show sum_{t=0}^{T-1} ||grad f(w_t)||^2 <= T",
        GD + "assume ||grad f(w_t)|| <= 1; show ||grad f(w_0)|| <= 1",
    ],
    "not a name of its own": ["points x_t; assume f(x_t) <= 0; show f(x_t) <= 0 for all t"],
    "not declared": ["show (x·y)*(x·y) = (x·x)*(y·y) for all x, y"],
    "whole or real": ["show t^2 >= t for all t >= 0", GD + "show n^2 >= n for all n >= 0"],
    "each its own": ["show a*b >= 0 for all a, b >= 0"],
    "or a factor": [
        YOUNG + "||y||^2 (2)",
        YOUNG + "||y||^2(2)",
        YOUNG + "||y||^2    2",
        YOUNG + r"||y||^2 \left(2\right)",
        XY + "||x + y||^2 - 2*||x||^2 <=(2) ||y||^2",
        "assume a >= 1  (2), b >= 1  (3); show a >= 2",
        XY + "(2) ||y||^2 >= ||x + y||^2 - 2*||x||^2",
    ],
    "may be a matrix": [
        "points x; assume x^T A x = 0; show A x = 0",
        "points x; assume <x, A*x> = 0; show A*x = 0",
        XY + "assume ||A x|| <= 1, ||x|| = 1; show ||A y|| <= ||y||",
        "points x; let y = A B x - B A x; show y = 0",
        "points x; let M = I - eta*H; let y = M x; show <x, y>^2 = ||x||^2*||y||^2",
        "points x; assume 0 <= A <= I; show <x, A x>^2 = ||x||^2*||A x||^2",
        "points x; assume Sigma x = lam x, x != 0; show Sigma^2 x = lam^2 x",
        "points x; assume A >= 0, x^T A x = 0; show A x = 0",
        "points x; assume A = B; show A^2 x = B A x",
        "let w_{t+1} = w_t - eta*H^-1*grad f(w_t); show w_1 = w_1",
    ],
    "may be a function": [
        XY + "let p = prox(x + y); show p = prox(x) + prox(y)",
        XY + "let p = g(x + y) - g(x - y); show p = p",
        XY + "let p = P(2*x); show p = p",
        XY + r"let p = g\left(x + y\right); show p = p",
        "assume eta(1) = 1; show eta(2) = 2",
        XY + "let p = phi (x - y); show p = p",
        XY + "assume f is L-smooth; let p = L(x); show p = p",
        "assume h(a + b) = 0, a + b > 0; show h(2*a) = 0",
        "assume eta > 0; let w_{t+1} = w_t - eta(t)*grad f(w_t); show w_1 = w_0",
    ],
    "for a set that": [XY + "let p = proj_C(x + y); show p = p"],
    "nothing is random": ["points g; assume E_t ||g||^2 <= 1; show ||g|| <= 1"],
    "is a scalar here": ["assume ||u|| = 1, ||v|| = 1; show ||u - v||*||u + v|| = 0", "assume g' = 0; show g = 0"],
    "not understood": [
        "points x; assume 0 <= f(x) everywhere; show 0 <= f(x)",
        "points x; assume ||x|| <= 1 (bounded); show ||x|| <= 1",
        "points u unit; show ||u|| = 1",
        XY + "assume f is non-L-smooth" + UPPER,
        XY + "assume f is L-locally smooth" + UPPER,
        XY + "assume f is mu-quasi-strongly convex; show f(x) = f(x)",
        XY + "assume f is Lipschitz-smooth; show f(x) = f(x)",
    ],
    "may also say": [
        "assume 0 <= a, b <= 1; show a*b <= 1",
        "assume mu <= a, b <= L; show a <= L",
        "assume f is convex, 0 <= a, b <= 1; show a*b <= 1",
        "assume 0 < c <= a, b <= 1; show a <= 1",
    ],
    "nothing is random|`shapes`": [
        "points g; assume E[g] = 0; show E[||g||^2] = 0",
        r"points g; assume \mathbb{E}(g) = 0; show g = 0",
        "assume tr(A) = 0; show A = 0",
    ],
}


@pytest.mark.parametrize("text", PROVED)
def test_true_claim_is_proved(text):
    assert status(text) == "proved"


@pytest.mark.parametrize("text", REFUTED)
def test_false_claim_is_refuted(text):
    assert status(text) == "refuted"


@pytest.mark.parametrize(("message", "text"), [(m, text) for m, texts in REFUSED.items() for text in texts])
def test_refusal_names_its_cause(message, text):
    with pytest.raises(ParseError, match=message):
        status(text)


def test_counterexample_keeps_to_a_given_dimension():
    claim = "; show <x, y>^2 = ||x||^2*||y||^2"
    assert status("points x, y in R" + claim) == "unknown"
    assert status("points x, y in R^2" + claim) == "refuted"


def test_a_negative_modulus_refutes_nothing_unless_it_is_assumed():
    tangent = XY + "assume f is mu-strongly convex; {} show f(y) >= f(x) + <grad f(x), y - x>"
    assert [status(tangent.format(f"assume mu {sign} 0;")).value for sign in "><"] == ["proved", "refuted"]
    with pytest.raises(ParseError, match="assume its sign"):
        status(tangent.format(""))


def test_a_word_before_a_vector_does_not_show_a_scalar():
    with pytest.raises(ParseError, match="may be a function"):
        status(XY + "let p = prox(x + y); show p = prox x + prox y")
