"""Notations, and errors that name the line."""

import pytest

from symgd import AmbiguousInput, LimitError, ParseError, check_proof

PLAIN = """\
points w0
assume f is beta-smooth
assume 0 < eta <= 1/beta
let w1 = w0 - eta*grad f(w0)
show f(w1) <= f(w0) - eta/2*||grad f(w0)||^2
f(w1) <= f(w0) + <grad f(w0), w1 - w0> + beta/2*||w1 - w0||^2    by smoothness
       = f(w0) - eta*(1 - beta*eta/2)*||grad f(w0)||^2
      <= f(w0) - eta/2*||grad f(w0)||^2
"""
UNICODE = """\
Points w₀
Assume f is β–smooth and 0 < η ≤ 1/β.
Let w₁ = w₀ − η∇f(w₀)
Show f(w₁) ≤ f(w₀) − (η/2)‖∇f(w₀)‖²
Proof.
f(w₁) ≤ f(w₀) + ⟨∇f(w₀), w₁ − w₀⟩ + (β/2)‖w₁ − w₀‖²  (by “β-smoothness”)
      = f(w₀) − η(1 − βη/2) ∇f(w₀)·∇f(w₀)
      ≤ f(w₀) − (η/2) ∇f(w₀)ᵀ∇f(w₀).
∎
"""
LATEX = r"""
points $w_0$
assume $f$ is $\beta$-smooth
assume $\beta > 0$ and $\eta \in (0, 1/\beta]$
let $w_1 = w_0 - \eta \nabla f(w_0)$
show $f(w_1) \le f(w_0) - \frac{\eta}{2} \|\nabla f(w_0)\|^2$
\begin{align*}
f(w_1) &\le f(w_0) + \langle \nabla f(w_0), w_1 - w_0 \rangle + \frac\beta2 \|w_1 - w_0\|^2 && \text{by smoothness} \\
 &= f(w_0) - \eta \left(1 - \frac{\beta\eta}{2}\right) \lVert \nabla f(w_0) \rVert_2^2 \\ % expand
 &\leq f(w_0) - \tfrac{\eta}{2} \nabla f(w_0)^\top \nabla f(w_0)
\end{align*}
"""


@pytest.mark.parametrize(
    "text",
    [
        UNICODE,
        LATEX,
        "\ufeff" + PLAIN.replace("\n", "\r\n\r\n"),
        PLAIN.replace("\n", " \t# why\r").replace(" ", "\u00a0"),
        PLAIN.replace("assume", "ASSUME").replace("by smoothness", "By Smoothness").replace("grad", "Grad"),
        PLAIN.replace("f(w1) <= f(w0) + <", "f(w1)\n<= f(w0)\n+ <").replace("    by", "\nby"),
        PLAIN.replace("w0", "w_t").replace("w1", "w_{t+1}"),
        PLAIN.replace("w0", "w_{t-1}").replace("w1", "w_t").replace("points w_{t-1}", ""),
        PLAIN.replace("eta", "lr").replace("blr", "L"),
    ],
    ids=range(9),
)
def test_notations_read_alike(text):
    assert [step.verdict.status for step in check_proof(text).steps] == ["proved"] * 3
    assert check_proof(text)


def test_starred_names():
    text = "points w\nassume f is convex\nassume w* minimizes f\nshow f(w) - f^* <= <grad f(w), w - w^*>"
    assert check_proof(text)


def test_line_may_open_with_an_inner_product_or_a_strict_step():
    text = "points x\nshow 0 < ||x||^2 + 1\n<x, x> >= 0\n0 <= <x, x>\n< <x, x> + 1"
    assert check_proof(text)


@pytest.mark.parametrize(
    ("line", "under", "message"),
    [
        ("show f(w0) <= f(v)", "v", "v is not declared"),
        ("show f(w0) <= C", "C", "C is not declared"),
        ("show f(w0) <= w0 + 1", "1", "cannot add a vector and a scalar"),
        ("show w0 <= w0 - w0", "w0 - w0", "vectors have no order"),
        ("show f(eta) <= 1", "eta", "a vector is expected"),
        ("show w0^2 <= 1", "w0", "squared length"),
        ("show f(w0) <= * 2", "*", "unexpected"),
        ("show f(w0) <= 1/0", "0", "division by zero"),
        ("show erf(f(w0)) >= 0", "erf", "not available"),
        ("show f* <= f(w0)", "f*", "needs a minimiser"),
        ("show <w0, hess f(w0) w0> <= 1", "hess", "twice continuously"),
        ("show f(w0)", "f(w0)", "comparison is expected"),
        ("<= f(w0)", "<=", "none before it"),
        ("f(w0) <= f(w0) by magic", "magic", "not a reason"),
        ("f(w0) <= f(w0) (by algebra) <= f(w0) - 1", "<= f(w0) - 1", "ends its line"),
        ("assume f is non-smooth", "non", "not a constant"),
        ("assume f is convex smooth", "smooth", "not known"),
        ("assume grad f is locally Lipschitz", "locally", "not a constant"),
        ("assume f is nice", "nice", "not known"),
        ("assume g is beta-smooth", "g", "not known to be a function"),
        ("assume f is nearly beta-smooth", "nearly", "not understood"),
        ("assume ||grad f(w0)|| <= 1 for all z", "z", "not a name of its own"),
        ("let w0 = 2*w0", "w0 =", "before the `let`"),
        ("let f = w0", "f", "reserved"),
        ("take z between w0 and 2*w0", "z", "twice continuously"),
    ],
)
def test_error_gives_the_line_and_a_caret(line, under, message):
    with pytest.raises(ParseError, match=message) as caught:
        check_proof(f"points w0\n\nassume eta > 0\n{line}\n")
    first, shown, caret = str(caught.value).splitlines()
    assert first.startswith("line 4: ") and caught.value.line == 4
    assert shown[caret.index("^") :].startswith(under.removesuffix(" ="))


def test_other_refusals():
    with pytest.raises(AmbiguousInput, match="line 2"):
        check_proof("assume a > 0\nshow 1/2a > 0")
    with pytest.raises(ParseError, match="nothing to check"):
        check_proof("# to do\n")
    with pytest.raises(ParseError, match="line 9: assumptions come before"):
        check_proof(PLAIN + "assume eta = 0")
    for text in ("1 <= 2\n" * 2001, "assume a > 0\nshow (a + 1)^1000 > 0", "show 10^(10^9) > 0"):
        with pytest.raises(LimitError):
            check_proof(text)


def test_ampersand_joins_assumptions():
    assert check_proof("assume a > 1 & b > 0\nshow a > b").verdict.status == "refuted"
