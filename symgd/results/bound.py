"""A certified enclosure of one quantity."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy

from symgd.core.constants import decimal, shown
from symgd.results.display import Drawn, Picture
from symgd.symbolic.conversion import from_sympy
from symgd.symbolic.long_numbers import printable

_DIGITS = 12


@dataclass(frozen=True, repr=False)
class Bound(Drawn):
    """`lower <= quantity <= upper`, in exact numbers or ±oo. `exact` is the closed form, when that is proved."""

    quantity: str
    lower: sympy.Expr = -sympy.oo
    upper: sympy.Expr = sympy.oo
    exact: sympy.Expr | None = None
    reasons: tuple[str, ...] = ()
    picture: Picture | None = field(default=None, compare=False)
    """What `plot` draws. It is no part of the evidence."""

    def __post_init__(self) -> None:
        for name in ("lower", "upper", "exact"):
            object.__setattr__(self, name, printable(getattr(self, name)))

    def explain(self) -> str:
        """The value, and why it is no smaller and no larger."""
        return "\n".join([str(self), *(f"  {reason}" for reason in self.reasons)])

    def __str__(self) -> str:
        if self.exact is None:
            if _end(self.lower) == _end(self.upper) and (_end(self.lower) != "0" or self.lower == self.upper == 0):
                return f"{self.quantity} ≈ {_end(self.lower)}, certified to {_DIGITS} digits"
            return f"{_end(self.lower, -1)} <= {self.quantity} <= {_end(self.upper, 1)}"
        if self.exact.is_infinite:
            return f"{self.quantity} = {_end(self.exact)}"
        term = from_sympy(self.exact).term
        return f"{self.quantity} = {term if term.free else shown(term)}"

    def __repr__(self) -> str:
        return f"<{self}>"


def _end(value: sympy.Expr, side: int = 0) -> str:
    """Rounded to the nearest, or outwards on the given side."""
    if value.is_infinite:
        return "∞" if value is sympy.oo else "-∞"
    term = from_sympy(value).term
    return repr(term) if term.free else decimal(term, _DIGITS, side)
