"""How an answer is read. A sheet states each form, so a student can check answers without the exercise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.calculus.matrices.calls import parse
from symgd.core.constants import decimal
from symgd.core.errors import AmbiguousInput, ParseError, SeveralFormulas
from symgd.core.printing import brief
from symgd.core.terms import Term
from symgd.grading import typed
from symgd.grading.marks import Unclear
from symgd.grading.points import points
from symgd.grading.rounding import restates
from symgd.grading.yes_or_no import yes_or_no
from symgd.proofs.lines import read_lines
from symgd.syntax.reading import Array, read_array

NUMBER, FORMULA, BOUND, VECTOR, MATRIX = "number", "formula", "upper bound", "vector", "matrix"
POINTS, YES_OR_NO, WITNESS = "points", "yes or no", "yes, or no with a witness"
LIST, NOTATION, PROOF = "list", "matrix notation", "proof"
ARRAYS = (VECTOR, MATRIX, LIST)
KINDS = (NUMBER, FORMULA, BOUND, VECTOR, MATRIX, LIST, POINTS, YES_OR_NO, WITNESS, NOTATION, PROOF)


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
class Form:
    """A kind of answer and the names that it may use. In matrix notation each name has its shape: `X = n x d`.

    >>> Form.written("vector in x, y").read("∇f = 2x, 4y")[0]
    '[2*x, 4*y]'
    """

    kind: str
    names: tuple[str, ...] = ()
    statement: str = ""
    """What a proof is to prove."""

    def __str__(self) -> str:
        return self.kind + (f" in {', '.join(self.names)}" if self.names else "")

    @staticmethod
    def written(text: str, statement: str = "") -> Form | None:
        kind, _, names = " ".join(text.split()).partition(" in ")
        return Form(kind.lower(), tuple(filter(None, names.split(", "))), statement) if kind.lower() in KINDS else None

    def read(self, text: str) -> tuple[str, Any]:
        """The answer as it is understood, in words and as a value."""
        if "\ufffd" in text:
            raise ParseError("this character was lost: save the sheet as UTF-8", text, text.index("\ufffd"))
        if self.kind == PROOF:
            return self._proof(text)
        if self.kind in (YES_OR_NO, WITNESS):
            claim = Claim(*yes_or_no(text))
            return "yes" if claim.yes else "no", claim
        text = typed.concluded(text)
        if mark := re.search(r"(?<![\w.^/])0·\d|\d\.\(\d+\)", text):
            raise AmbiguousInput("this may be a decimal or a product: write 0.5 or 1/3", text, mark.start())
        if self.kind == POINTS:
            found = points(text, self.names)
            return shown_points(found), found
        if self.kind == BOUND:
            text = re.sub(r"^[^\d<≤][^<≤\n]*(?:<=?|≤|\\leq?\b)", "", text)
        text = typed.listed(text) if self.kind == LIST else typed.bare(text, self.names)
        try:
            if self.kind == NOTATION:
                expression = parse(typed.one_line(text), dict(name.partition(" = ")[::2] for name in self.names))
                return str(expression), expression
            array = self._chain([self._array(typed.one_line(side)) for side in typed.results(text, self.names)], text)
        except ParseError:
            if typed.asks_for_a_derivative(text):
                raise Unevaluated("work the derivative out, and give the result") from None
            raise
        return laid_out([_echoed(entry.term, text) for entry in array.entries], array.shape), array

    def witness(self, text: str) -> tuple[list[tuple[Term, ...]], tuple[Term, ...] | None]:
        """The points after a no, and the direction if one is given."""
        if "t" not in self.names:  # Every point of a chord is tried, so its t is not needed.
            text = re.sub(r"\b(?:t|lambda|λ)\s*=\s*[\d./]+", "", text)
        pattern = r"\b(?:in\s+)?(?:the\s+)?direction\b|\balong\b" + r"|\b[vd]\s*=" * {"v", "d"}.isdisjoint(self.names)
        first, *others = re.split(pattern, typed.unexplained(text), maxsplit=1, flags=re.IGNORECASE)
        return points(first, self.names, chord=True), points(others[0], self.names)[0] if others else None

    def in_full(self, reading: str, value: Any) -> str:
        """What `read` gave, with the witness read too."""
        if self.kind != WITNESS or value.yes:
            return reading
        if not value.witness:
            raise ParseError("a no needs one after it, as in no, (1, 2)")
        found, direction = self.witness(value.witness)
        return f"no, at {shown_points(found)}" + (f" in the direction {shown_points([direction])}" if direction else "")

    def _chain(self, sides: list[Array], text: str) -> Array:
        """The first of several formulas joined by =, if the others only rewrite or round it."""
        first, *others = sides
        for other in others:
            pairs = ((a.term, b.term) for a, b in zip(first.entries, other.entries, strict=False))
            if other.shape != first.shape or not all(restates(*pair) for pair in pairs):
                raise AmbiguousInput("the sides of = do not plainly agree: give just the final answer", text, 0)
        return first

    def _array(self, text: str) -> Array:
        try:
            array = read_array(text, self.names)
        except SeveralFormulas:
            if self.kind not in ARRAYS:
                raise
            array = read_array(f"[{text}]", self.names)
        if re.fullmatch(r"[-\d./]+\s+\([-\d./ ]+\)", text):
            raise AmbiguousInput("this may be a product, or one number written twice", text, text.index("("))
        if self.kind in (VECTOR, LIST) and array.shape[:1] == (1,):
            return replace(array, shape=array.shape[::-1])
        return array

    def _proof(self, text: str) -> tuple[str, str]:
        from symgd.proofs.document import read_document

        text = typed.unnumbered(text)
        if found := re.search(
            r"^ *(?:[1-9]\d?[.)]|\(\d\d?\)) |(?<=[\w)|>‖²] )\(\d\d?\)(?= *$| +by\b)", text, re.MULTILINE
        ):
            raise AmbiguousInput(
                "this may be a factor or the number of a line: leave such numbers out", text, found.start()
            )
        if all(line.lstrip().startswith("- ") for line in text.splitlines()):
            raise AmbiguousInput("this may be a bullet or a minus sign: leave bullets out", text, 0)
        document = read_document(read_lines(text, "the proof"), read_lines(self.statement, "the statement"))
        steps = sum(len(block.steps) for block in document.blocks)
        return f"a proof in {steps} step{'s' * (steps != 1)}", text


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
