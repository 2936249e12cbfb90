"""An answer that is a formula, alone or as the end of a chain such as `f'(x) = 2(x + 1) = 2x + 2`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from string import ascii_letters

from symgd.answers import typed
from symgd.answers.forms import ARRAYS, LIST, NOTATION, VECTOR, Form
from symgd.answers.labels import Label
from symgd.core.errors import AmbiguousInput, ParseError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import MatrixFormula, Shapes
from symgd.core.terms import natural, power
from symgd.syntax.explicit import ExplicitReader
from symgd.syntax.limits import check_depth
from symgd.syntax.matrices.shapes import written_shape
from symgd.syntax.matrices.text import read_matrix
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_tree
from symgd.syntax.tables import Table, entries_of
from symgd.syntax.tree import SeveralFormulas, ShapeMismatch
from symgd.syntax.vectors import check_transposes

_NOTATIONS = (
    (r"\^\(?[+#]", "the pseudo-inverse is not read: write it out with ^T and ^-1"),
    (r"(?<![A-Za-z])e\}?(?:_|\^\{?\(|[ᵢⱼₖ])", "unit vectors are not read: write the vector in matrix notation"),
    (r"(?<![\w.^/])(?:E|𝟙|1(?=\}?\s*(?:$|\))))(?!\w)", "write I for the identity, and ones(d) for a vector of ones"),
)


class Unevaluated(ParseError):
    """An answer that asks for a derivative."""


@dataclass(frozen=True)
class WrittenOut:
    """A scalar, of shape `()`, or a matrix with its entries row by row."""

    text: str
    vocabulary: Vocabulary
    shape: tuple[int, ...]
    entries: tuple[Formula, ...]
    variables: tuple[str, ...]
    """The names that it brings in, where the form allows any."""


@dataclass(frozen=True)
class InNotation:
    text: str
    formula: MatrixFormula
    shapes: Shapes


Side = WrittenOut | InNotation


def read_chain(form: Form, sides: Sequence[Label]) -> tuple[Sequence[Label], list[Side]]:
    """The sides that are labels, and the formulas after them. It is not yet known whether those agree."""
    last = sides[-1].text
    try:
        final = _side(form, last)
    except ParseError as error:
        if all(_is_label(form, side) for side in sides[:-1]):
            if typed.asks_for_a_derivative(last):
                raise Unevaluated("work the derivative out, and give the result") from None
            if not isinstance(error, ShapeMismatch) or not (rule := _other_notation(last, error.problem)):
                raise
            raise AmbiguousInput(rule, last, error.position) from None
        raise ParseError(*error.args) from None  # An earlier side may be right.
    names = form.names + (final.variables if isinstance(final, WrittenOut) else ())
    closed = replace(form, names=tuple(dict.fromkeys(names)), is_open=False)
    count = max((k for k, side in enumerate(sides[:-1], 1) if side.sign in (":", "<=")), default=0)
    while count < len(sides) - 1 and _is_label(closed, sides[count]):
        count += 1
    try:
        return sides[:count], [*(_side(closed, side.text) for side in sides[count:-1]), final]
    except ShapeMismatch as error:
        raise ParseError(*error.args) from None


def _is_label(form: Form, side: Label) -> bool:
    """Whether a side names something. A formula in the answer's names does not, unless it is only approximated."""
    try:
        value = _side(form, side.text)
    except ParseError as error:
        if isinstance(error, AmbiguousInput) or typed.is_several(side.text):
            raise ParseError(*error.args) from None
        return True
    if isinstance(value, InNotation):
        return canonical(side.text) in map(canonical, value.shapes)
    term = value.entries[0].term
    is_name = not value.shape and term.op == "var" and canonical(side.text) == canonical(term.value)
    return is_name or side.text == "E" or (side.sign == "≈" and bool(term.free))


def _side(form: Form, text: str) -> Side:
    text = typed.one_line(text)
    if form.kind == NOTATION:
        declared = (name.partition(" = ")[::2] for name in form.names)
        shapes = {name: written_shape(name, shape, shape) for name, shape in declared}
        return InNotation(text, read_matrix(text, shapes), shapes)
    try:
        side = _in_names(form, text)
    except SeveralFormulas:
        if form.kind not in ARRAYS:
            raise
        side = _in_names(form, f"[{text}]")
    if re.fullmatch(r"[-\d./]+\s+\([-\d./ ]+\)", text):
        raise AmbiguousInput("this may be a product, or one number written twice", text, text.index("("))
    return replace(side, shape=side.shape[::-1]) if form.kind in (VECTOR, LIST) and side.shape[:1] == (1,) else side


def _in_names(form: Form, text: str) -> WrittenOut:
    if not form.is_open:
        return _written_out(text, Vocabulary(form.names, closed=True))
    with suppress(ParseError):
        return _written_out(text, Vocabulary(form.names))
    # Letters that stand together are a product, whichever of them the solution holds.
    letters = {letter for letter in text if letter in ascii_letters} - set("deEI")
    with suppress(ParseError):
        side = _written_out(text, Vocabulary(tuple(dict.fromkeys((*form.names, *sorted(letters))))))
        return replace(side, variables=tuple(sorted(names_in(side.entries))))
    return _written_out(text, Vocabulary())


def _written_out(text: str, vocabulary: Vocabulary) -> WrittenOut:
    check_transposes(tree := parse_tree(text, vocabulary), vocabulary.names)
    reader = ExplicitReader(vocabulary)
    reader.algebra.raising = _as_written
    entries = entries_of(value := reader.whole(tree))
    check_depth(*(entry.term for entry in entries))
    new = tuple(sorted(reader.names - set(vocabulary.names), key=natural))
    return WrittenOut(text, vocabulary, value.shape if isinstance(value, Table) else (), entries, new)


def _as_written(base: Formula, exponent: Formula) -> Formula:
    """Only the question knows whether the n of (-1)^n is whole."""
    if exponent.term.free and (base.term.rational or 0) < 0:
        return Formula(power(base.term, exponent.term), base.conditions + exponent.conditions)
    return base.power(exponent)


def names_in(entries: Sequence[Formula]) -> frozenset[str]:
    return frozenset().union(*(entry.term.free.union(*(c.free for c in entry.conditions)) for entry in entries))


def _other_notation(answer: str, mismatch: str) -> str:
    """Why a formula whose shapes do not fit may be right as other books or programs write it, if it may."""
    if re.search(r"multiply (\w+ x 1) by \1", mismatch):
        return "two columns are multiplied: write a^T b, or a .* b to multiply entry by entry"
    return next((rule for pattern, rule in _NOTATIONS if re.search(pattern, answer)), "")
