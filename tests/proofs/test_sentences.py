"""Sentences, functions, sets and sequences mean what they say: each claim holds, and its neighbour fails."""

import pytest

from symgd import ParseError, check_proof
from symgd.core.workers import inline
from symgd.proofs.document import read_document
from symgd.syntax.proofs.lines import read_lines

HEAVY = "let x_{t+1} = x_t - eta*grad f(x_t) + beta*(x_t - x_{t-1});"
MOMENTUM = "let x_{t+1} = x_t - eta*v_{t+1}; let v_{t+1} = beta*v_t + grad f(x_t);"
SET = "sets C; assume C is closed and convex; points x, y;"

# The first of the two options between « and » makes the text true, and the second false.
NEIGHBOURS = [
    "points x; assume f(x) >= 0 «for all x¦»; show f(2*x) >= 0",
    "assume f is convex; show f((1-a)*x + a*y) <= (1-a)*f(x) + a*f(y) for all x, y, a in [0, «1¦2»]",
    "points x; «assume f is convex¦»; show if grad f(x) = 0 then x minimizes f",
    "points c; show there is exactly one x such that «2*x = c¦<x, c> = 0»",
    "scalars a; show a > 0 iff «2*a¦a^2» > 0",
    "scalar sequences c; assume c_i >= 0 for i = 1, ..., n; show sum_{i=«1¦0»}^n c_i >= 0",
    "functions g; assume f is L-smooth, g is K-smooth; let F(x) = f(x) + g(x); show F is «(L + K)¦L»-smooth",
    "functions g; assume f and g are convex; show f «+¦-» g is convex",
    "points x; assume f is B-Lipschitz; show ||grad f(x)|| <= «B¦B/2»",
    "points x; assume f is bounded below; show f(x) «>=¦>» inf f",
    "nonsmooth functions f; points x, y; take g ∈ ∂f(x); take u in subgrad f(y); show <g - u, x - y> «>=¦=» 0",
    SET + "«assume y in C¦»; show <x - P_C(x), y - proj(C, x)> <= 0",
    SET + "assume xs minimizes f «¦on C»; show grad f(xs) = 0",
    MOMENTUM + "«let v_0 = 0¦»; show x_1 = x_0 - eta*grad f(x_0)",
    HEAVY + "«let x_{-1} = x_0¦»; show x_1 = x_0 - eta*grad f(x_0)",
    HEAVY + "let x_1 = x_0; show x_«2¦1» = x_0 - eta*grad f(x_0)",
    "let x_{t+1} = x_t/2 «¦for t >= 1»; show x_1 = x_0/2",
    "let a_{t+1} = a_t/2 + 1; let a_0 = «1¦3»; show a_T <= 2",
]
# Each text of a group has the same assumptions.
SPELLINGS = [
    [
        "assume f(x) >= 0 for all x",
        "assume for all x, f(x) >= 0",
        "assume f(x) >= 0 (for any x)",
        "assume ∀x: f(x) >= 0",
        r"assume $f(x) \ge 0 \quad \forall x \in \mathbb{R}^d$",
    ],
    [
        f"scalar sequences c; assume c_i >= 0 {within}"
        for within in ("for all i in 1..n", "for i = 1, ..., n", "for each i in {1, 2, ..., n}", "for all i ∈ [n]")
    ],
    ["assume xs minimizes f", "assume xs = argmin f", r"let xs = \arg\min_{x} f(x)", "let xs be a minimiser of f"],
    [
        "assume f is convex; assume f is L-smooth; assume L > 0",
        "assume f is a convex L-smooth function, where L > 0",
        "assume f is convex and smooth with constant L > 0",
    ],
    [
        "assume mu > 0; assume f satisfies the PL inequality with mu",
        "assume mu > 0, f is mu-PL",
        "assume f satisfies the Polyak-Łojasiewicz condition with constant mu > 0",
    ],
    ["let w_{t+1} = w_t - grad f(w_t)", "let w^{(t+1)} = w^{(t)} - ∇f(w^{(t)})", "let w^{k+1} = w^k - grad f(w^k)"],
    [f"points x; let {y} = 2*x; assume f({y}) <= f({y} - x)" for y in ("y", "x+", "x^+", r"\bar{x}", "x̂")],
    [
        f"nonsmooth functions h; assume h is convex; points x; assume {p} = x"
        for p in ("prox(eta*h, x)", "prox_{eta h}(x)", r"\operatorname{prox}_{\eta h}(x)")
    ],
]
REFUSED = {
    "assume f(y) >= mu for all y, mu > 0": "may range over all mu",
    "points x; assume f(x) <= 0, f(x) >= -1 for all x": "about the one x",
    "assume f(y) >= 0 for all y, f(y) <= 1": "may be a condition",
    "assume a_t > 0 for all t": "scalar sequences a",
    "assume n^2 >= n for all n": "whole or real",
    "sets C; points x; let p = proj(C, x)": "closed and convex",
    "nonsmooth functions h; points x; let p = prox(h, x)": "h is convex",
    "nonsmooth functions f; points x; let g = grad f(x)": "may have kinks",
    "assume inf f >= 0": "bounded below",
    "functions f_1, ..., f_n; assume f_i is convex": "each f_i",
    "let x_{t+1} = y_{t+1}; let y_{t+1} = x_{t+1}": "defined by each other",
    "let x_{t+1} = x_t/sqrt(t)": "may be undefined",
    "let f(x) = -log(x); assume f is convex": "say where",
}


def status(text):
    with inline():
        return check_proof(text.replace(";", "\n"), timeout=60).verdict.status


def setting(text):
    return read_document(read_lines(f"{text}; show 0 <= 1".replace(";", "\n"), "the proof"), None).context.setting


@pytest.mark.parametrize("text", NEIGHBOURS, ids=range(len(NEIGHBOURS)))
def test_claim_holds_and_its_neighbour_fails(text):
    before, options, after = text.replace("»", "«").split("«")
    assert [status(before + option + after) for option in options.split("¦")] == ["proved", "refuted"]


@pytest.mark.parametrize("texts", SPELLINGS)
def test_spellings_agree(texts):
    first, *others = ((set(s.statements), s.minimizers, dict(s.sequences)) for s in map(setting, texts))
    assert any(first) and others == [first] * len(others)


@pytest.mark.parametrize(("text", "message"), REFUSED.items())
def test_refusal_says_what_can_be_written(text, message):
    with pytest.raises(ParseError, match=message) as caught:
        setting(text)
    assert caught.value.line


@pytest.mark.parametrize(
    "line",
    ["let v_0 = 0", "let g_{t+1} = 0*g_t", "let xs = argmin f", "take g_t in subgrad f(v_t)", "nonsmooth functions f"],
)
def test_a_proof_cannot_assume_by_declaring(line):
    with inline(), pytest.raises(ParseError, match="line 1"):
        check_proof(f"{line}\nv_1 = g_1", statement="sequences g\nlet v_{t+1} = v_t/2\nshow v_1 = g_1")


def test_membership_is_explained_as_written():
    with inline():
        told = check_proof((SET + "show proj(C, x) in C").replace(";", "\n")).explain()
    assert "proj(C, x) in C   [" in told and "C(" not in told
