"""The one way from an answer's text to "Read as", for `symgd readable`, for the marker and for a browser.

Nothing here evaluates. Whether each constant is defined, and whether the sides of a chain agree, is tested afterwards,
in grading/written.py.

>>> reading = read_answer(Form.written("formula in x, y"), "∂f/∂x = 2xy²")
>>> print(reading.plain, "|", reading.latex)
2*x*y^2 | 2 x y^{2}
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from symgd.answers import typed
from symgd.answers.forms import BOUND, LIST, POINTS, PROOF, VECTOR, WITNESS, YES_OR_NO, Form
from symgd.answers.formulas import Side, read_chain
from symgd.answers.labels import Label
from symgd.answers.points import Working, points
from symgd.answers.proofs import read_proof
from symgd.answers.showing import shown_points, shown_side, shown_witness
from symgd.answers.witnesses import read_witness
from symgd.answers.yes_or_no import yes_or_no
from symgd.core.errors import AmbiguousInput, LimitError, ParseError
from symgd.core.terms import Term
from symgd.wording.text import Text, in_latex

MAX_ANSWER = 20_000


@dataclass(frozen=True)
class Reading:
    shown: Text
    sides: tuple[Side, ...] = ()
    """Of a formula: the answer, and then what it is said to equal."""
    points: tuple[tuple[Term, ...], ...] = ()
    verdict: tuple[bool, str, str] | None = None
    """As `yes_or_no` gives it."""
    lines: tuple[tuple[int, Text], ...] = ()
    """Of a proof: each line that holds a formula, by its number."""
    labels: tuple[Label, ...] = ()
    reason: str = ""
    texts: tuple[str, ...] = ()
    """Each side as it was typed, labels included."""
    working: Working = field(default_factory=Working)

    @property
    def plain(self) -> str:
        return str(self.shown)

    @property
    def latex(self) -> str:
        return in_latex(self.shown)


def read_answer(form: Form, text: str, witness: bool = True) -> Reading:
    """How the text is understood. Raises an `InputError`; a `ParseError` has the place of its caret.

    Without `witness`, what follows a no is left unread: to a mark it matters only where no is right.
    """
    if len(text) > MAX_ANSWER:
        raise LimitError(f"an answer is at most {MAX_ANSWER:,} characters")
    if "\ufffd" in text:
        raise ParseError("this character was lost: save the sheet as UTF-8", text, text.index("\ufffd"))
    working = Working()
    if form.kind == PROOF:
        steps, lines = read_proof(text, form.statement)
        return Reading(Text(f"a proof in {steps} step{'s' * (steps != 1)}"), lines=lines)
    if form.kind in (YES_OR_NO, WITNESS):
        yes, rest, _ = verdict = yes_or_no(text)
        if yes or form.kind != WITNESS or not witness:
            return Reading(Text("yes" if yes else "no"), verdict=verdict)
        if not rest:
            raise ParseError("a no needs one after it, as in no, (1, 2)")
        return Reading(shown_witness(read_witness(rest, form.names, working)), verdict=verdict, working=working)
    text, reason = typed.concluded(text)
    if mark := re.search(r"(?<![\w.^/])0·\d|\d\.\(\d+\)", text):
        raise AmbiguousInput("this may be a decimal or a product: write 0.5 or 1/3", text, mark.start())
    if form.kind == POINTS:
        found, labels = points(text, form.names, working)
        return Reading(
            shown_points(found),
            points=tuple(found),
            labels=tuple(labels),
            reason=reason,
            texts=(text,),
            working=working,
        )
    labels, text = typed.listed(text) if form.kind == LIST else typed.entries(text, form.names, form.kind == VECTOR)
    chain = typed.chain(text, form.kind == BOUND)
    (leading, sides), texts = read_chain(form, chain), tuple(side.text for side in chain)
    shown = shown_side(sides[0], " = ".join(texts))
    return Reading(shown, tuple(sides), labels=(*labels, *leading), reason=reason, texts=texts)
