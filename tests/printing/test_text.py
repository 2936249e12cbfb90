"""A sentence is typeset from its parts: its formulas as a book sets them, and none of its words."""

import pickle
import subprocess
import sys

import pytest

from symgd.core.domain import Condition, Domain
from symgd.core.errors import ParseError
from symgd.core.terms import add, num, var
from symgd.wording.phrases import brief, shown
from symgd.wording.text import ON, at_command_line, in_latex, joined, message, option, passages, say

x = var("x")


def formulas(text):
    return [code for _, code in passages(text) if code]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rate", r"\mathrm{rate}"),
        ("ws", r"\mathrm{ws}"),
        ("lam", r"\lambda"),
        ("θ₁", r"\theta _{1}"),
        ("w_old", r"w_{\mathrm{old}}"),
        ("f*", "f^{*}"),
        (r"\input{x}$", r"\text{＼input｛x｝＄}"),
    ],
)
def test_a_name_is_set_whole(name, expected):
    assert in_latex(say("{}", var(name))).strip() == expected


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("f(w) - f*", "f (w) - f^{*}"),
        ("<x, y> < 1", r"\langle x, y\rangle < 1"),
        ("x<a, y >b", "x < a, y > b"),
        ("‖w − w*‖²", r"\left\Vert w - w^{*}\right\Vert ^{2}"),
        ("w*‖x‖", r"w \cdot \left\Vert x\right\Vert"),
        ("xᵀAx", r"x^\top \, \mathrm{Ax}"),
        ("∇²f(w_{t+1})", r"\nabla^{2} f (w_{t + 1})"),
        ("ηβ/2 - 1/2x", r"\frac{\eta \beta}{2} - 1 / 2 x"),
        ("1.5e-9 <= λmax", r"1.5 \times 10^{-9} \leq \lambda _{\mathrm{max}}"),
        ("(0, 1]", "( 0, 1 ]"),
    ],
)
def test_fixed_notation_is_set_as_in_a_book(notation, expected):
    text = say("${}$", notation)
    assert text == notation
    assert in_latex(text).replace(" ", "") == expected.replace(" ", "")


def test_no_word_is_set_as_mathematics():
    guarded = Domain((Condition(x - var("y"), ">", when=(Condition(x, "=="),)),))
    text = say("A sum, as I said, is a max on {} and on {}: ${} = {}$.", guarded, Domain(), x, shown(num(2) ** 200 / 3))
    assert formulas(text) == ["x > y", "x = 0", "x =", r"5.356460148 \times 10^{59}"]
    assert "".join(plain for plain, _ in passages(text)).replace(" ", "") == text.replace(" ", "")
    assert formulas("a plain x^2 + 1") == []


def test_the_parts_survive_what_is_done_to_a_sentence():
    text = joined("\n", ["  So " + say("{}. ", x**2), say("And $β$.") * 1])
    lines = pickle.loads(pickle.dumps(text)).splitlines()
    assert [formulas(line.strip().rstrip(".")) for line in lines] == [["x^{2}"], [r"\beta "]]
    assert lines[0].strip() == "So x^2." and formulas(lines[0][:7]) == []


def test_a_term_that_is_cut_short_keeps_its_brackets():
    text = brief(1 / add(*(x**k for k in range(40))), 40)
    assert len(text) == 40 and text.endswith("…")
    assert formulas(text)[0].startswith(r"\frac{1}{x^{39} + ") and formulas(text)[0].endswith(r"+ \ldots}")


def test_advice_names_a_flag_at_the_command_line():
    advice = say('Give an {}, as in {}, not a name such as "timeout=".', ON, option("on", '"x > 0"'))
    assert advice == 'Give an `on`, as in on="x > 0", not a name such as "timeout=".'
    assert at_command_line(advice) == 'Give an --on, as in --on "x > 0", not a name such as "timeout=".'
    assert at_command_line(message(ParseError("see " + ON, "abc", 1))) == "see --on\n  abc\n   ^"


def test_a_term_in_an_error_is_printed_wherever_text_is_read():
    code = "import sys, symgd.syntax.parsing, symgd.core.terms as t; print(1 + t.var('x')**2, 'flint' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "x^2 + 1 False\n"
