""" "Read as" needs nothing but Python and Lark, and agrees with the marker."""

import json
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import pytest

from symgd.answers.forms import KINDS, Form
from symgd.answers.reading import read_answer
from symgd.core.errors import DomainError, LimitError, ParseError, SymgdError
from symgd.grading.written import understood
from symgd.proofs.document import read_document
from symgd.syntax.proofs.lines import read_lines

TESTS = Path(__file__).parents[1]
BROWSER = """
import json, pkgutil, sys

native = ("sympy", "mpmath", "flint", "gmpy2", "numpy", "scipy", "z3")
above = ("inputs", "symbolic", "algebra", "kernel", "search", "checks", "results", "grading")
sys.modules.update(dict.fromkeys([*native, *(f"symgd.{name}" for name in above)]))

import symgd.syntax
from symgd.answers.forms import Form
from symgd.answers.reading import read_answer
from symgd.core.errors import InputError
from symgd.wording.text import in_latex

for module in pkgutil.walk_packages(symgd.syntax.__path__, "symgd.syntax."):
    __import__(module.name)


def shown(kind, names, statement, is_open, text):
    try:
        reading = read_answer(Form(kind, tuple(names), statement, is_open), text)
    except InputError as error:
        return [str(error), None]
    return [reading.plain, " ".join([reading.latex, *(in_latex(line) for _, line in reading.lines)])]


print(json.dumps([shown(*case) for case in json.load(sys.stdin)]))
"""
RIDGE = Form.written("matrix notation in X = n x d, w = d, y = n, A = d x d symmetric, lam = scalar")
STATEMENT = "points x, y\nassume f is beta-smooth, beta > 0\nshow f(y) <= f(x) + <∇f(x), y - x> + beta/2 ‖y - x‖²"
OTHERS = {
    RIDGE: [
        "∇f = 2/n X^T(Xw - y) + 2λw",
        r"\frac{1}{n}\sum_{i=1}^n (x_i^\top w - y_i) x_i",
        "(X^T X + lam I)^-1 X^T y",
        "X^T diag(sigmoid(Xw) .* (1 - sigmoid(Xw))) X/log(2)",
        "Piecewise((w^pi, w > 0), (sqrt(2)*||w||, True))",
        "sign(w) .* max(0, abs(w) - lam) + softmax(A w)",
        "X w + w",
        "w^T A w/w^T w",
    ],
    Form("number"): ["0.125", "1/3 ≈ 0.333", "sin(pi/5)^(1 - pi)", "8^(1/3)", "(real root 1 of t^2 - 2)", "1 +"],
    Form("upper bound", ("x",)): ["|R(x)| <= e^x |x|^3/6"],
    Form("matrix", ("x",)): ["[[2, x], [x, 0.5]]", "[1, 2; 3]"],
    Form("list"): ["3 ± √2"],
    Form("points", ("x", "y")): ["(1, 1 - 0.2 ), (sqrt(2), 0)", "x = 1/2 = 0.5, y = 2", "1"],
    Form("yes or no"): ["Yes, because it is", "perhaps"],
    Form("yes, or no with a witness", ("x", "y")): ["no, at (0, pi) in the direction (1, -1)", "no"],
    Form("formula", is_open=True): ["2xy + θ"],
    Form("proof", statement=STATEMENT): [
        "let g = grad f(x)\nf(y) - f(x)\n<= <g, y - x> + beta/2 ||y - x||^2 by smoothness",
        "f(y) <= f(x) + (",
    ],
}


def cases():
    for line in (TESTS / "cases/answers.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        yield Form("vector" if case["reference"][0] == "[" else "formula", tuple(case["variables"])), case["typed"]
    yield from ((form, text) for form, texts in OTHERS.items() for text in texts)


def as_marked(form, text):
    try:
        return understood(form, text, witness=True).reading
    except SymgdError as error:
        return str(error)


def test_every_kind_of_answer_is_read_without_native_libraries_as_the_marker_reads_it():
    asked = list(cases())
    given = json.dumps([(*astuple(form), text) for form, text in asked])
    run = subprocess.run([sys.executable, "-c", BROWSER], input=given, capture_output=True, text=True, check=False)
    assert not run.returncode, run.stderr
    shown = json.loads(run.stdout)
    assert [plain for plain, _ in shown] == [as_marked(*case) for case in asked]
    assert {form.kind for (form, _), (_, latex) in zip(asked, shown, strict=True) if latex} == set(KINDS)
    typeset = {text: latex for (_, text), (_, latex) in zip(asked, shown, strict=True)}
    assert r"\lambda" in typeset[OTHERS[RIDGE][0]]
    assert "matrix}" in typeset["[[2, x], [x, 0.5]]"]
    assert r"\langle" in typeset[OTHERS[Form("proof", statement=STATEMENT)][0]]
    assert typeset["1 +"] is None


@pytest.mark.parametrize("path", sorted((TESTS / "data/proofs").glob("*.txt")), ids=lambda path: path.stem)
def test_a_proof_has_the_steps_that_its_checker_finds(path):
    text = path.read_text(encoding="utf-8")
    blocks = read_document(read_lines(text, "the proof"), None).blocks
    reading = read_answer(Form("proof"), text)
    assert reading.plain.split()[3] == str(sum(len(block.steps) for block in blocks))
    assert {step.line for block in blocks for step in block.steps} <= {number for number, _ in reading.lines}


@pytest.mark.parametrize(
    ("form", "text", "error"),
    [
        (Form("number"), "log(3 - pi)", DomainError),
        (Form("number"), "exp(exp(exp(10)))", LimitError),
        (Form("number"), "(real root 1 of t^2 + 2)", ParseError),
        (Form("number"), "pi = 3.15", ParseError),
        (Form("points", ("x",)), "sqrt(3 - pi)", DomainError),
        (Form("points", ("x",)), "x = 2^0.5 = 1.5", ParseError),
        (RIDGE, "log(3 - pi) w", DomainError),
    ],
)
def test_what_needs_arithmetic_is_tested_after_reading(form, text, error):
    assert read_answer(form, text).plain
    with pytest.raises(error):
        understood(form, text)
