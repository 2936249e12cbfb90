import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symgd as sg
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision
from symgd.core.rewriting import substitute
from symgd.core.terms import num, var
from symgd.inputs.objective import Objective
from symgd.wording.typesetting import latex, passages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a*b/c*d", r"\frac{a \, b}{c} \, d"),
        ("a/b/c", r"\frac{\frac{a}{b}}{c}"),
        ("a/b*c/d", r"\frac{a}{b} \cdot \frac{c}{d}"),
        ("1 - (x + 1)/2", r"1 - \frac{x + 1}{2}"),
        ("2*3", r"2 \cdot 3"),
        ("2 1/3", r"2 \cdot \frac{1}{3}"),
        ("1/2x", "1 / 2 x"),
        ("1/log x", r"1 / \mathrm{log}\, x"),
        (
            "Piecewise((0, x >= 1), (y, True))",
            r"\begin{cases} 0 & \text{if } x \geq 1 \\ y & \text{otherwise} \end{cases}",
        ),
        ("Piecewise((0, True)) + 1", r"\left(\begin{cases} 0 & \text{otherwise} \end{cases}\right) + 1"),
        ("‖w − w*‖²", r"{\Vert w - w^{*}\Vert }^{2}"),
        ("w*‖x‖", r"w \, \Vert x\Vert "),
        ("exp(x)^2", "{(e^{x})}^{2}"),
        ("x^(a/b*c)", r"x^{a / b \cdot c}"),
        ("w**2", "w^{2}"),
        ("x^-(a + b)", "x^{-(a + b)}"),
        ("<u, v> < 1", r"\langle u ,\, v\rangle  < 1"),
        ("[[1, x], [x, 2]]", r"\begin{bmatrix} 1 & x \\ x & 2 \end{bmatrix}"),
        ("x<a, y>b", r"x < a ,\, y > b"),
        ("(x + 1", None),
        (r"\input{x}", None),
    ],
)
def test_a_formula_keeps_its_meaning(text, expected):
    assert latex(text) == expected


def _grown(parts):
    def combined(kind, a, b):
        positive = 1 + b**2
        options = [
            a + b,
            a - b,
            a * b,
            a / positive,
            positive**-a,
            positive ** (num(1) / 2),
            apply("exp", a / 9),
            apply("sin", a),
        ]
        return options[kind]

    return st.builds(combined, st.integers(0, 7), parts, parts)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.recursive(st.sampled_from([var("x"), var("y"), num(2), num(-1) / 3]), _grown, max_leaves=6), st.booleans())
def test_the_parser_reads_the_same_function_back(term, stacked):
    read = Objective(latex(repr(term), stacked), variables="x y").term
    point = {"x": num(3) / 7, "y": num(-2) / 5}
    with precision(128):
        assert ball(substitute(read, point)).overlaps(ball(substitute(term, point)))


@pytest.mark.parametrize(
    "line",
    ["f is a β-smooth function, by z3.", "After 10,000 steps (on=) x^2 + (y…", "At x = 1, y = (1, 2): the sum is $5"],
)
def test_passages_lose_nothing_and_leave_words_alone(line):
    parts = list(passages(line))
    assert "".join(text for text, _ in parts) == line
    assert {text for text, formula in parts if formula} <= {"f", "x = 1", "y = (1, 2)", "x^2 +"}


@pytest.mark.parametrize("text", ["2*3^t", "2*10^t/7", "x^(T)*y", "3*(1/2)^x", "abs(x)*abs(y)*abs(z)", "2*23^(x/2)"])
def test_what_is_set_reads_back_as_itself(text):
    assert sg.parse(latex(text)) == sg.parse(text)
