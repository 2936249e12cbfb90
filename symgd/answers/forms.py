"""What a sheet prints about each answer. It is all that reading needs, so a student can check without the exercise."""

from __future__ import annotations

from dataclasses import dataclass

NUMBER, FORMULA, BOUND, VECTOR, MATRIX = "number", "formula", "upper bound", "vector", "matrix"
POINTS, YES_OR_NO, WITNESS = "points", "yes or no", "yes, or no with a witness"
LIST, NOTATION, PROOF = "list", "matrix notation", "proof"
ARRAYS = (VECTOR, MATRIX, LIST)
KINDS = (NUMBER, FORMULA, BOUND, VECTOR, MATRIX, LIST, POINTS, YES_OR_NO, WITNESS, NOTATION, PROOF)
_UNLISTED = "the names of the question"


@dataclass(frozen=True)
class Form:
    """A kind of answer and the names that it may use. In matrix notation each name has its shape: `X = n x d`."""

    kind: str
    names: tuple[str, ...] = ()
    statement: str = ""
    """What a proof is to prove."""
    is_open: bool = False
    """Any name can be read, and none is shown: those in `names` may come from the solution."""

    def __str__(self) -> str:
        names = _UNLISTED if self.is_open else ", ".join(self.names)
        return self.kind + (f" in {names}" if names else "")

    @staticmethod
    def written(text: str, statement: str = "") -> Form | None:
        kind, _, names = " ".join(text.split()).partition(" in ")
        listed = () if names == _UNLISTED else tuple(filter(None, names.split(", ")))
        return Form(kind.lower(), listed, statement, names == _UNLISTED) if kind.lower() in KINDS else None
