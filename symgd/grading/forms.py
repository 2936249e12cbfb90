"""How an answer is read. A sheet states each form, so a student can check answers without the exercise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from string import ascii_letters
from typing import Any

from symgd.answers import typed
from symgd.answers.labels import Label
from symgd.answers.points import points
from symgd.answers.yes_or_no import yes_or_no
from symgd.checks.equality import check_equal
from symgd.core.errors import AmbiguousInput, ParseError, SeveralFormulas, ShapeMismatch
from symgd.core.terms import Term
from symgd.grading.marks import Unclear
from symgd.grading.rereading import other_notation
from symgd.grading.rounding import restates
from symgd.inputs.matrices.calls import parse
from symgd.inputs.matrices.expression import MatrixExpression
from symgd.inputs.reading import Array, read_array
from symgd.inputs.scope import Scope
from symgd.proofs.lines import read_lines
from symgd.results.verdict import Status
from symgd.syntax.names import canonical
from symgd.wording.decimals import decimal
from symgd.wording.phrases import brief

NUMBER, FORMULA, BOUND, VECTOR, MATRIX = "number", "formula", "upper bound", "vector", "matrix"
POINTS, YES_OR_NO, WITNESS = "points", "yes or no", "yes, or no with a witness"
LIST, NOTATION, PROOF = "list", "matrix notation", "proof"
ARRAYS = (VECTOR, MATRIX, LIST)
KINDS = (NUMBER, FORMULA, BOUND, VECTOR, MATRIX, LIST, POINTS, YES_OR_NO, WITNESS, NOTATION, PROOF)
_UNLISTED = "the names of the question"


class Unevaluated(ParseError):
    """An answer that asks for a derivative."""


@dataclass(frozen=True)
class Claim:
    """A yes or no. The witness is kept as text, since it matters only when no is the right answer."""

    yes: bool
    witness: str
    about: str = ""
    """The property, where the answer is a word such as convex."""

    def verdict_on(self, asked: str = "") -> bool:
        if self.about not in ("", asked):
            raise Unclear(f"The question is not whether f is {self.about}: answer yes or no.")
        return self.yes


@dataclass(frozen=True)
class Written:
    """All that an answer says."""

    reading: str
    value: Any
    labels: tuple[Label, ...] = ()
    reason: str = ""
    result: str = ""
    """The text of its last formula."""


@dataclass(frozen=True)
class Counterexample:
    """What follows a no."""

    points: list[tuple[Term, ...]]
    labels: list[Label]
    direction: tuple[Term, ...] | None
    share: Term | None
    """The place on a chord, from 0 to 1."""
    reason: str


@dataclass(frozen=True)
class Form:
    """A kind of answer and the names that it may use. In matrix notation each name has its shape: `X = n x d`.

    >>> Form.written("vector in x, y").read("∇f = 2x, 4y")[0]
    '[2*x, 4*y]'
    """

    kind: str
    names: tuple[str, ...] = ()
    statement: str = ""
    """What a proof is to prove."""
    is_open: bool = False
    """Any name can be read, and none is shown: those in `names` may come from the solution."""
    beside: Scope | None = None
    """What the question knows of the names, such as that an exponent is whole."""

    def __str__(self) -> str:
        names = _UNLISTED if self.is_open else ", ".join(self.names)
        return self.kind + (f" in {names}" if names else "")

    @staticmethod
    def written(text: str, statement: str = "") -> Form | None:
        kind, _, names = " ".join(text.split()).partition(" in ")
        listed = () if names == _UNLISTED else tuple(filter(None, names.split(", ")))
        return Form(kind.lower(), listed, statement, names == _UNLISTED) if kind.lower() in KINDS else None

    def read(self, text: str) -> tuple[str, Any]:
        """The answer as it is understood, in words and as a value."""
        written = self.read_all(text)
        return written.reading, written.value

    @lru_cache(maxsize=4)  # noqa: B019  Marking reads an answer, and then asks for its labels.
    def read_all(self, text: str) -> Written:
        if "\ufffd" in text:
            raise ParseError("this character was lost: save the sheet as UTF-8", text, text.index("\ufffd"))
        if self.kind == PROOF:
            return Written(*self._proof(text))
        if self.kind in (YES_OR_NO, WITNESS):
            claim = Claim(*yes_or_no(text))
            return Written("yes" if claim.yes else "no", claim)
        text, reason = typed.concluded(text)
        if mark := re.search(r"(?<![\w.^/])0·\d|\d\.\(\d+\)", text):
            raise AmbiguousInput("this may be a decimal or a product: write 0.5 or 1/3", text, mark.start())
        if self.kind == POINTS:
            found, labels = points(text, self.names)
            return Written(shown_points(found), found, tuple(labels), reason, text)
        labels, text = typed.listed(text) if self.kind == LIST else typed.entries(text, self.names, self.kind == VECTOR)
        written = self._chain(typed.chain(text, self.kind == BOUND))
        return replace(written, labels=(*labels, *written.labels), reason=reason)

    def witness(self, text: str) -> Counterexample:
        text = re.sub(r"^\(([^()]*=[^()]*)\)$", r"\1", text)
        first, share = typed.unexplained(text), None
        reason, letters = text[len(first) :], [name for name in ("t", "lam") if name not in map(canonical, self.names)]
        pattern = "|".join(letters).replace("lam", "lambda|λ") or "(?!)"
        if place := re.search(rf"\b(?:{pattern})\s*=\s*(\d*\.?\d+(?:/\d+)?)", first):
            first, share = first.replace(place[0], "", 1), typed.numbers(place[1])[0][0]
        pattern = r"\b(?:in\s+)?(?:the\s+)?direction\b|\balong\b" + r"|\b[vd]\s*=" * {"v", "d"}.isdisjoint(self.names)
        first, *others = re.split(pattern, first, maxsplit=1, flags=re.IGNORECASE)
        directions = points(others[0], self.names)[0] if others else [None]
        if len(directions) > 1:
            raise ParseError("give just one direction")
        return Counterexample(*points(first, self.names, chord=True), directions[0], share, reason)

    def in_full(self, reading: str, value: Any) -> str:
        """What `read` gave, with the witness read too."""
        if self.kind != WITNESS or value.yes:
            return reading
        if not value.witness:
            raise ParseError("a no needs one after it, as in no, (1, 2)")
        found = self.witness(value.witness)
        along = f" in the direction {shown_points([found.direction])}" if found.direction else ""
        return f"no, at {shown_points(found.points)}{along}"

    def _chain(self, sides: list[Label]) -> Written:
        """The first formula after the labels, if those after it only rewrite or round it."""
        last, text = sides[-1].text, " = ".join(side.text for side in sides)
        try:
            final = self._value(last)
        except ParseError as error:
            if all(map(self._is_label, sides[:-1])):
                if typed.asks_for_a_derivative(last):
                    raise Unevaluated("work the derivative out, and give the result") from None
                if not isinstance(error, ShapeMismatch) or not (rule := other_notation(last, error.problem)):
                    raise
                raise AmbiguousInput(rule, last, error.position) from None
            raise ParseError(*error.args) from None  # An earlier side may be right.
        names = (*self.names, *final.scope.variables) if self.is_open else self.names
        closed = replace(self, names=tuple(dict.fromkeys(names)), is_open=False)
        count = max((k for k, side in enumerate(sides[:-1], 1) if side.sign in (":", "<=")), default=0)
        while count < len(sides) - 1 and closed._is_label(sides[count]):
            count += 1
        try:
            first, *others = [*(closed._value(side.text) for side in sides[count:-1]), final]
        except ShapeMismatch as error:
            raise ParseError(*error.args) from None
        if not all(_restated(first, other) for other in others):
            raise AmbiguousInput("the sides of = do not plainly agree: give just the final answer", text, 0)
        if isinstance(first, MatrixExpression):
            return Written(str(first), first, tuple(sides[:count]), result=last)
        reading = laid_out([_echoed(entry.term, text) for entry in first.entries], first.shape)
        return Written(reading, first, tuple(sides[:count]), result=last)

    def _is_label(self, side: Label) -> bool:
        """Whether a side names something. A formula in the answer's names does not, unless it is only approximated."""
        try:
            value = self._value(side.text)
        except ParseError as error:
            if isinstance(error, AmbiguousInput) or typed.is_several(side.text):
                raise ParseError(*error.args) from None
            return True
        if isinstance(value, MatrixExpression):
            return canonical(side.text) in map(canonical, value.shapes)
        term = value.entries[0].term
        is_name = not value.shape and term.op == "var" and canonical(side.text) == canonical(term.value)
        return is_name or side.text == "E" or (side.sign == "≈" and bool(term.free))

    def _value(self, text: str) -> Any:
        text = typed.one_line(text)
        if self.kind == NOTATION:
            return parse(text, dict(name.partition(" = ")[::2] for name in self.names))
        return self._array(text)

    def _formulas(self, text: str) -> Array:
        read = partial(read_array, beside=self.beside, is_answer=True)
        if not self.is_open:
            symbols = self.beside.symbols if self.beside else {}
            return read(text, [symbols.get(name, name) for name in self.names])
        with suppress(ParseError):
            return read(text, None, self.names)
        # Letters that stand together are a product, whichever of them the solution holds.
        letters = {letter for letter in text if letter in ascii_letters} - set("deEI")
        with suppress(ParseError):
            array = read(text, None, tuple(dict.fromkeys((*self.names, *sorted(letters)))))
            return replace(array, scope=replace(array.scope, variables=tuple(sorted(names_in(array)))))
        return read(text)

    def _array(self, text: str) -> Array:
        try:
            array = self._formulas(text)
        except SeveralFormulas:
            if self.kind not in ARRAYS:
                raise
            array = self._formulas(f"[{text}]")
        if re.fullmatch(r"[-\d./]+\s+\([-\d./ ]+\)", text):
            raise AmbiguousInput("this may be a product, or one number written twice", text, text.index("("))
        if self.kind in (VECTOR, LIST) and array.shape[:1] == (1,):
            return replace(array, shape=array.shape[::-1])
        return array

    def _proof(self, text: str) -> tuple[str, str]:
        from symgd.proofs.document import read_document

        document = read_document(read_lines(text, "the proof"), read_lines(self.statement, "the statement"))
        steps = sum(len(block.steps) for block in document.blocks)
        return f"a proof in {steps} step{'s' * (steps != 1)}", text


def names_in(array: Array) -> frozenset[str]:
    terms = (entry.term.free.union(*(c.free for c in entry.conditions)) for entry in array.entries)
    return frozenset().union(*terms)


def _restated(first: Any, other: Any) -> bool:
    if isinstance(first, Array):
        if first.shape != other.shape:
            return False
        if all(restates(a.term, b.term) for a, b in zip(first.entries, other.entries, strict=True)):
            return True
        if not names_in(first) | names_in(other):
            return False
        first, other = list(first.entries), list(other.entries)
    return any(check_equal(*pair).status is Status.PROVED for pair in ((first, other), (other, first)))


def _echoed(term: Term, text: str) -> str:
    """A decimal is shown back as one, not as its fraction."""
    return decimal(term, 40) if term.rational is not None and decimal(term, 40) in text else brief(term, 300)


def laid_out(cells: list[str], shape: tuple[int, ...]) -> str:
    """A scalar, a vector or a matrix as it is typed."""
    if not shape:
        return cells[0]
    step = shape[1]
    rows = cells if step == 1 else [f"[{', '.join(cells[k : k + step])}]" for k in range(0, len(cells), step)]
    return f"[{', '.join(rows)}]"


def shown_points(points: Iterable[Sequence[Term]]) -> str:
    return ", ".join(str(p[0]) if len(p) == 1 else f"({', '.join(map(str, p))})" for p in points)
