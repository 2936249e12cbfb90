"""Any text gives a result or a SymgdError, and what symgd prints it reads back."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symgd as sg
from symgd.core.atoms import ATOMS, apply
from symgd.core.printing import text
from symgd.core.rewriting import rebuild
from symgd.core.terms import PI, E, add, branch, mul, num, power, var
from symgd.inputs.reading import read_statement
from symgd.symbolic.conversion import from_sympy
from symgd.syntax.names import Vocabulary
from symgd.syntax.notation import FUNCTIONS, SIGNS
from symgd.syntax.parsing import parse_tree

SHAPES = {"X": "n x d", "A": "d x d", "x": "d", "y": "n", "lam": "scalar"}
LEAVES = [
    r"x",
    r"y",
    r"x",
    r"y",
    r"X",
    r"A",
    r"I",
    r"lam",
    r"λ",
    r"n",
    r"i",
    r"0",
    r"1",
    r"2",
    r"3.5",
    r"1e-3",
    r"e",
    r"pi",
    r"oo",
    r"True",
    r"x_1",
    r"y_i",
    r"X_i",
    r"1_n",
    r"w*",
    r"½",
    r"x²",
    r"Xᵀ",
    r"x₁",
    r"\theta",
    r"T",
]
FORMS = [
    r"#+#",
    r"#-#",
    r"#*#",
    r"#/#",
    r"##",
    r"# #",
    r"#^#",
    r"-#",
    r"(#)",
    r"{#}",
    r"[#]",
    r"|#|",
    r"||#||",
    r"‖#‖_F",
    r"[#,#]",
    r"[#;#]",
    r"<#,#>",
    r"#^T",
    r"#'",
    r"#!",
    r"#_#",
    r"#^-1",
    r"√#",
    r"\sqrt[#]{#}",
    r"\frac{#}{#}",
    r"?(#)",
    r"? #",
    r"?(#,#)",
    r"?^# #",
    r"#⊙#",
    r"#<#",
    r"#=#",
    r"# in [#,#)",
    r"(#)&(#)",
    r"(#)|(#)",
    r"sum_i #",
    r"\sum_{i=#}^{#} #",
    r"Σ#",
    r"grad f(#)",
    r"sum(#,i,#,#)",
    r"Piecewise((#,#<#),(#,#))",
    r"\begin{pmatrix}#&#\\#&#\end{pmatrix}",
    r"\begin{cases}#&#>#\end{cases}",
    r"\mathbf{#}",
]
NOISE = [*SIGNS, *LEAVES, " ", "$", "\\", ".", "\n", "⁻", "₊", "\u200b", r"\left", r"\begin{bmatrix}", "if"]


def typed(rng, depth=3):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(LEAVES if rng.random() < 0.95 else NOISE)
    form = rng.choice(FORMS).replace("?", rng.choice(sorted(FUNCTIONS)))
    return "".join(typed(rng, depth - 1) if character == "#" else character for character in form)


def read_in_every_way(written):
    readers = (
        lambda: sg.parse(written),
        lambda: sg.parse(written, "x y X A lam n"),
        lambda: read_statement(written),
        lambda: sg.Objective("x + y", on=written),
        lambda: sg.Objective("x + y").point(written),
        lambda: str(sg.parse(written, shapes=SHAPES)),
        lambda: str(sg.gradient(written, variables="x", shapes=SHAPES)),
        lambda: parse_tree(written, Vocabulary(("x", "w*"), functions=("f",), arrays=("x",), indexed=True)),
    )
    for reader in readers:
        with contextlib.suppress(sg.SymgdError):
            assert reader() is not None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_formula_like_text_never_crashes(rng):
    read_in_every_way(typed(rng))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=12) | st.lists(st.sampled_from(NOISE), max_size=8).map("".join))
def test_any_text_never_crashes(written):
    read_in_every_way(written)


def random_term(rng, depth=3):
    if depth == 0:
        return rng.choice([var("x"), var("y"), var("theta1"), PI, E, num(rng.randint(-3, 5)) / rng.randint(1, 3)])
    a, b, c = (random_term(rng, rng.randrange(depth)) for _ in range(3))
    name = rng.choice(list(ATOMS))
    builders = [
        lambda: add(a, b, c),
        lambda: mul(a, b),
        lambda: a / b,
        lambda: power(a, b),
        lambda: branch(a, rng.choice([">", ">=", "=="]), b, c),
        lambda: apply(name, a, b) if ATOMS[name].variadic else apply(name, a),
    ]
    try:
        return rng.choice(builders)()
    except sg.SymgdError:
        return a


def respelt(term):
    """The printer writes exp(x)^2 as exp(2*x), and may turn an equation round. The reader folds 0^x."""
    term = rebuild(term, [respelt(part) for part in term.args])
    if term.op == "pow" and term.args[0].op == "exp" and term.args[1].integer:
        return apply("exp", term.args[0].args[0] * abs(term.args[1].integer)) ** (1 if term.args[1].value > 0 else -1)
    if term.op == "pow" and term.args[0] is num(0):
        return num(0)
    if term.op == "if" and term.value == "==":
        return branch(min(term.args[0], -term.args[0], key=lambda t: t.key), "==", *term.args[1:])
    return term


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_a_printed_term_reads_back(rng):
    term = random_term(rng)
    with contextlib.suppress(sg.DomainError):  # Such as log(-pi), which a constructor lets through.
        found = sg.Objective(text(term)).term
        assert respelt(found) is respelt(term)


@pytest.mark.parametrize(
    "written",
    [
        "Piecewise((x, (x < 0) | Ne(y, 3)), (Rational(1, 2), (x > 1) & ~(y >= 2)), (E**x, True))",
        "Max(0, x, y)**2/Abs(x - 1) + Min(x, -1)*sign(y) - Heaviside(x)",
        "exp(-x**2/2)*erf(y)/sqrt(2*pi) + x**(-3/2) + 2**x/3",
    ],
)
def test_what_sympy_prints_reads_back(written):
    expression = sg.parse(written)
    assert sg.Objective(str(expression)).term is from_sympy(expression).term


@pytest.mark.parametrize(
    "written",
    [
        "9^(9^9)",
        "1e999999999",
        "1" * 30_000,
        "(x^200)^200",
        "(2x)^100000",
        "9^9999*" * 30 + "x",
        "+".join(f"1/(9^9999 + {k})" for k in range(30)),
        "100000!",
        "log(sin(exp(10^9))^2)",
        "sqrt(exp(exp(exp(99))))",
        "pi^pi^pi^pi^pi^pi",
        "x+" * 1_000_000 + "x",
        "x" * 500,
        "(" * 5000 + "x" + ")" * 5000,
        "-" * 5000 + "x",
        "x^" * 5000 + "x",
        "sin " * 5000 + "x",
        "sigmoid(" * 49 + "x" + ")" * 49,
        "sum_{k=0}^{10^9} x",
        "sum_{i=0}^{999} sum_{j=0}^{999} sum_{k=0}^{999} x",
    ],
    ids=lambda written: written[:20],
)
def test_limits(written):
    with pytest.raises(sg.LimitError, match="limit"):
        sg.parse(written)


def test_input_just_inside_the_limits():
    assert len(sg.Objective(" + ".join(f"(x{k} - {k})^2" for k in range(3500))).term.args) == 3500
    assert sg.parse("x*Rational(1, 3)**10000").as_coeff_Mul()[0].q == 3**10000
    horner = "1 + x*(" * 50 + "x" + ")" * 50
    assert sg.gradient(horner).subs("x", 1)[0] == sum(range(50)) + 51 and str(sg.parse(horner))


@pytest.mark.parametrize("number", ["1e9990", "1e-9990"])
def test_a_number_too_long_for_python_to_print(number):
    assert sg.parse(f"x + {number}").free_symbols == {sg.parse("x")}
    assert "000" in repr(sg.parse("x^1e-9990", shapes=SHAPES))
    for written in (f"x_{{{number}}}", f"I_{{{number}}}", f"norm(x, {number})"):
        with pytest.raises(sg.SymgdError):
            sg.parse(written, shapes=SHAPES)
