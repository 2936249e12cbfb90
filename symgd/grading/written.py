"""An answer once it has been read: the tests that need arithmetic, and its value for a question to judge."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from symgd.algebra.points import holds
from symgd.answers import points as written_points
from symgd.answers.forms import PROOF, Form
from symgd.answers.formulas import InNotation, Side, names_in
from symgd.answers.labels import Label
from symgd.answers.points import DISAGREEMENT, Working
from symgd.answers.reading import read_answer
from symgd.answers.witnesses import Counterexample, read_witness
from symgd.checks.equality import check_equal
from symgd.core.domain import Condition
from symgd.core.errors import AmbiguousInput, DomainError, ParseError
from symgd.core.terms import Term
from symgd.grading.marks import Unclear
from symgd.grading.rounding import restates
from symgd.inputs.matrices.expression import MatrixExpression
from symgd.inputs.reading import Array, read_array
from symgd.inputs.scope import Scope
from symgd.inputs.settling import settled, settled_matrix
from symgd.results.verdict import Status
from symgd.syntax.proofs.lines import read_lines
from symgd.wording.text import Text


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


def _proof(form: Form, text: str) -> Written:
    """The checker's reader has the last word, since it knows what each name stands for."""
    from symgd.proofs.document import read_document

    try:
        plain = read_answer(form, text).plain
    except ParseError:
        if "\ufffd" in text:
            raise
        plain = Text("a proof")
    read_document(read_lines(text, "the proof"), read_lines(form.statement, "the statement"))
    return Written(plain, text)


@lru_cache(maxsize=4)  # Marking reads an answer, and then asks for its labels.
def understood(form: Form, text: str, beside: Scope | None = None, witness: bool = False) -> Written:
    """`beside` is what the question knows of the names, such as that an exponent is whole."""
    if form.kind == PROOF:
        return _proof(form, text)
    reading = read_answer(form, text, witness)
    _test(reading.working)
    if reading.verdict is not None:
        return Written(reading.plain, Claim(*reading.verdict))
    value, *others = [_valued(side, beside) for side in reading.sides] or [list(reading.points)]
    if not all(_restated(value, other) for other in others):
        raise AmbiguousInput(DISAGREEMENT, " = ".join(reading.texts), 0)
    return Written(reading.plain, value, reading.labels, reading.reason, reading.texts[-1])


def points(text: str, names: tuple[str, ...]) -> tuple[list[tuple[Term, ...]], list[Label]]:
    found = written_points.points(text, names, working := Working())
    _test(working)
    return found


def counterexample(text: str, names: tuple[str, ...]) -> Counterexample:
    found = read_witness(text, names, working := Working())
    _test(working)
    return found


def _test(working: Working) -> None:
    for number in working.numbers:
        _require_defined(settled(number).conditions)
    for first, second, text in working.stages:
        if not restates(first, second):
            raise AmbiguousInput(DISAGREEMENT, text, 0)


def _valued(side: Side, beside: Scope | None) -> Any:
    if isinstance(side, InNotation):
        _require_defined((formula := settled_matrix(side.formula)).conditions)
        return MatrixExpression(formula, side.shapes)
    names = side.vocabulary.names
    if side.vocabulary.closed:
        symbols = beside.symbols if beside else {}
        array = read_array(side.text, [symbols.get(name, name) for name in names], beside=beside, is_answer=True)
    else:
        array = read_array(side.text, None, names, beside=beside, is_answer=True)
        array = replace(array, scope=replace(array.scope, variables=side.variables))
    _require_defined(condition for entry in array.entries for condition in entry.conditions)
    return replace(array, shape=side.shape)


def _require_defined(conditions: Iterable[Condition]) -> None:
    """Reading does not see a division by a zero in disguise, such as log 4 − 2 log 2, and may cancel it."""
    if not holds((condition for condition in conditions if not condition.free), {}):
        raise DomainError("a constant in it is undefined")


def _restated(first: Any, other: Any) -> bool:
    if isinstance(first, Array):
        if first.shape != other.shape:
            return False
        if all(restates(a.term, b.term) for a, b in zip(first.entries, other.entries, strict=True)):
            return True
        if not names_in(first.entries + other.entries):
            return False
        first, other = list(first.entries), list(other.entries)
    return any(check_equal(*pair).status is Status.PROVED for pair in ((first, other), (other, first)))
