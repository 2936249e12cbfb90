"""Printing and then reading gives the same formula, in plain text and in LaTeX."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import symgd as sg
from symgd.algebra.normal import normal
from symgd.core.atoms import ATOMS, apply
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, InputError, LimitError
from symgd.core.formula import Formula
from symgd.core.terms import PI, RELATIONS, E, branch, node, num, var
from symgd.inputs.reading import read_array
from symgd.inputs.regions import read_region
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.substitution import series
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.syntax.parsing import parse_tree
from symgd.syntax.showing import read_as
from symgd.wording.gram.notation import Names
from symgd.wording.phrases import array
from symgd.wording.text import in_latex, say

NAMES = ["x", "y", "f", "d", "t", "T", "e", "pi", "rate", "ws", "w", "s", "x1", "w*", "lam", "eta", "θ₂", "lr_max_2"]
NUMBERS = [num(1), num(2), num(-3), num(Fraction(1, 2)), num(Fraction(-7, 3)), num(10**12), PI, E]
CALLS = [name for name, atom in ATOMS.items() if not atom.variadic]


def seeded(examples):
    return settings(derandomize=True, max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))


def outputs(text):
    return str(text), in_latex(text)


def grown(leaves, operations, size):
    def grow(parts):
        def made(operation, a, b, c):
            with suppress(InputError, ArithmeticError):
                return operation(a, b, c)
            return a

        return st.builds(made, st.sampled_from(operations), parts, parts, parts)

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=size)


def is_defined(term):
    with suppress(DomainError):
        return bool(Formula.of(term))
    return False


ARITHMETIC = [lambda a, b, c: a + b, lambda a, b, c: a - b * c, lambda a, b, c: a * b, lambda a, b, c: a * b / c]
TERMS = grown(
    [*map(var, NAMES), *NUMBERS, node("root", value=((-1, -1, 0, 0, 0, 1), 0))],
    [
        *ARITHMETIC * 6,
        *[lambda a, b, c: a**b] * 4,
        *(lambda a, b, c, k=k: a**k for k in (2, -2, Fraction(1, 2), Fraction(-3, 2))),
        *(lambda a, b, c, name=name: apply(name, a) for name in CALLS),
        *(lambda a, b, c, name=name: apply(name, a, b) for name in ("max", "min")),
        *(lambda a, b, c, relation=relation: branch(a, relation, b, c) if a.free else b for relation in RELATIONS),
    ],
    12,
).filter(is_defined)


def read(text, names):
    try:
        return sg.Objective(text, variables=sorted(names) or ["x"]).written.term
    except LimitError:
        assume(False)


@seeded(100)
@given(TERMS)
def test_a_term(term):
    for text in outputs(say("{}", term)):
        assert read(text, term.free) is term, text


@pytest.mark.parametrize(
    "text",
    ["2*3^t", "2*10^t/7", "x^(T)*y", "abs(x)*abs(abs(y) - 1)", "exp(x)^2", "y/(x + 1)/2", "2*(x + 1)/y", "-(x + 1)*y"],
)
def test_a_term_that_is_easy_to_misprint(text):
    term = sg.Objective(text).term
    assert [sg.Objective(shown).term for shown in outputs(say("{}", term))] == [term, term]


POLYNOMIALS = grown([*map(var, ("x", "rate", "w*", "e")), *NUMBERS], ARITHMETIC[:3], 6).filter(lambda term: term.free)


@seeded(15)
@given(st.lists(st.builds(Condition, POLYNOMIALS, st.sampled_from(RELATIONS)), min_size=1, max_size=3))
def test_a_domain(conditions):
    domain = Domain(tuple(conditions))
    for text in outputs(say("{}", domain)):
        try:
            again = Domain(read_region(text, sorted(domain.free)))
        except DomainError:
            assume(False)
        assert again.spans == domain.spans, text
        assert list(map(either_way, again.others)) == list(map(either_way, domain.others)), text


def either_way(condition):
    return {condition.term, condition.term if ">" in condition.relation else -condition.term}, condition.relation


@seeded(15)
@given(st.lists(st.tuples(POLYNOMIALS, POLYNOMIALS), min_size=2, max_size=3))
def test_a_written_out_matrix(rows):
    entries = [entry for row in rows for entry in row]
    for text in outputs(array(rows)):
        found = read_array(text, sorted(frozenset().union(*(entry.free for entry in entries))))
        assert (found.shape, [entry.term for entry in found.entries]) == ((len(rows), 2), entries), text


SHAPES = {"X": "n x d", "y": "n", "w": "d", "ws": "d", "A": "d x d", "rate": "scalar", "lam": "scalar"}
VALUES = {"X": [[1, 2], [3, -1], [2, 5]], "y": [5, 1, -2], "w": [-1, 3], "ws": [2, 7], "A": [[1, 2], [3, 7]]}
VECTORS = grown(
    ["w", "ws", "(X^T y)"],
    [
        (lambda a, b, c, form=form: form.format(a=a, b=b, c=c))
        for form in (
            *("({a} - 2 {b})", "({a} ⊙ {b})", "(A {a})", "(inv(A)^T {a})", "(rate {a}/n)", "(({a}^T {b}) {c})"),
            *(
                "abs({a})",
                "max({a}, {b})",
                "({a}^2)",
                "({a}/(lam + ||{b}||^2))",
                "(||{a}||_1 {b})",
                "(X^T (X {a} - y))",
            ),
        )
    ],
    5,
)


@seeded(15)
@given(VECTORS, st.sampled_from(["{}", "{}^T", "w {}^T + diag(ws)", "||{}||^2/2", "sum({})"]))
def test_matrix_notation(vector, whole):
    """It is rearranged as a book would have it, so the formula that comes back has the same exact values."""
    formula, at = sg.parse(whole.format(vector), shapes=SHAPES), VALUES | {"rate": 3, "lam": 11}
    for text in (str(formula), formula._repr_latex_()):
        assert sg.parse(text, shapes=SHAPES).at(at) == formula.at(at), text


POINTS = {name: Vector.of(forms.atom("point", name)) for name in ("u", "ws", "x1")}
POINTS["w*"] = Vector.of(forms.atom("minimizer", "w*"))
ETA, RATE = Ratio.symbol("eta"), Ratio.symbol("rate")
WEIGHTS = st.sampled_from([Ratio.of(1), Ratio.of(-2), ETA / 2, 1 - ETA * RATE, RATE**2 / (2 * (1 + ETA))])
GRAM_VECTORS = grown(
    list(POINTS.values()), [lambda a, b, c: a - b.scaled(ETA), lambda a, b, c: forms.gradient(a) + b], 4
).filter(bool)
MEMBER, COUNT = forms.element("w", Ratio.symbol(forms.BOUND)), Ratio.symbol("T")
GRAM_PARTS = st.one_of(
    st.builds(lambda v: series(forms.value(MEMBER) - forms.square(MEMBER - v), COUNT), GRAM_VECTORS),
    st.just(forms.power(1 - ETA * RATE, COUNT) * forms.value(forms.element("w", COUNT + 1))),
    *(st.builds(make, GRAM_VECTORS) for make in (forms.value, forms.square, forms.norm)),
    st.builds(forms.inner, GRAM_VECTORS, GRAM_VECTORS),
    st.builds(lambda x, v: forms.inner(v, forms.hessian(x, v)), GRAM_VECTORS, st.just(POINTS["u"])),
    st.builds(lambda x: forms.absolute(forms.value(x)), GRAM_VECTORS),
)


@seeded(15)
@given(st.lists(st.tuples(WEIGHTS, GRAM_PARTS), min_size=1, max_size=3).map(Form.total))
def test_a_gram_form(form):
    scope = Scope(functions={"f": 2}, integers={"T": 1}, sequences={"w": MEMBER})
    scope.values.update(POINTS, eta=Form.of(ETA), rate=Form.of(RATE), T=Form.of(COUNT))
    for text in outputs(Names().form(form)):
        assert Reader(scope).scalar(parse_tree(text, scope.vocabulary())) == form, text


WRITTEN = grown(
    ["x", "y", "θ₁", "2", "0.5", "π"],
    [
        (lambda a, b, c, form=form: form.format(a=a, b=b, c=c))
        for form in (
            *(
                "({a} + {b} - {c})",
                "({a}*{b}/{c})",
                "({a}/{b}*{c})",
                r"\frac{{{a} + {b}}}{{{c}*y}}",
                "(-{a})",
                "√({a})",
            ),
            *("({a})^{{{b} - 1}}", "(sin {a})", "|{a} - {b}|", "max({a}, {b})", r"\frac{{1}}{{{a}}}", "({a})²"),
        )
    ],
    8,
)


@seeded(25)
@given(WRITTEN)
def test_what_was_read(written):
    try:
        term = sg.Objective(written, variables="x y θ₁").written.term
    except InputError:
        assume(False)
    for text in outputs(read_as(parse_tree(written))):
        again = read(text, ["x", "y", "θ₁"])
        # A fraction bar groups its numerator, so a number there may be multiplied into a sum.
        assert again is term or normal(again) is normal(term), text
