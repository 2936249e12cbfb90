"""Values that satisfy some polynomial comparisons, read from z3's model. They are hints, and never evidence."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from flint import fmpq

from symgd.core.balls import from_fmpq
from symgd.core.terms import Term, num
from symgd.kernel.formulas.solver import Formula, satisfy

DIGITS = 60


class Answer(NamedTuple):
    """With `sat` come the `values` that satisfy the formulas, to `DIGITS` decimal places.

    They are exact but for those in `irrational`, which has the coefficients of a polynomial that is 0 at each.
    """

    status: Literal["sat", "unsat", "unknown"]
    values: dict[str, Fraction]
    irrational: dict[str, list[fmpq]]


def all_of(formulas: Iterable[Formula]) -> Formula:
    return f"(and true {' '.join(formulas)})"


def any_of(formulas: Iterable[Formula]) -> Formula:
    return f"(or false {' '.join(formulas)})"


def solve(formulas: Iterable[Formula], work: int, seconds: float | None = None, linear: bool = False) -> Answer:
    """As `satisfy`, with the values as numbers."""
    status, model = satisfy(formulas, work, seconds, linear)
    model = {name: x for name, x in model.items() if hasattr(x, "as_string") or hasattr(x, "poly")}
    irrational = {name: [fmpq(c.as_string()) for c in x.poly()] for name, x in model.items() if hasattr(x, "poly")}
    return Answer(status, {name: _number(x) for name, x in model.items()}, irrational)


def point_of(near: Mapping[str, Any]) -> dict[str, Term]:
    """Where a rule went wrong, from terms or from z3's values. A name that z3 left free is 0."""
    return {name: x if isinstance(x, Term) else num(0 if x is None else _number(x)) for name, x in near.items()}


def _number(value: Any) -> Fraction:
    return from_fmpq(fmpq((value.approx(DIGITS) if hasattr(value, "poly") else value).as_string()))
