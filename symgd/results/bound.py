"""A certified enclosure of one quantity."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import sympy

from symgd.core.errors import Undecided
from symgd.core.terms import Term
from symgd.kernel.logic import AtLeast, AtMost, Quantity
from symgd.kernel.theorems import Rejected, Theorem
from symgd.results.certificates import certificate
from symgd.results.display import Drawn, Picture
from symgd.symbolic.conversion import from_sympy, to_sympy
from symgd.symbolic.long_numbers import printable
from symgd.wording.decimals import decimal
from symgd.wording.phrases import shown
from symgd.wording.text import Text, indented, joined, option, say
from symgd.wording.theorems import account, in_numbers, symbol
from symgd.wording.topics import load_words

LATE = say("The time ran out; a longer {} may narrow this.", option("timeout"))
"""The last reason of a bound that is offered while the search goes on."""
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

    theorems: tuple[Theorem, ...] = field(default=(), compare=False)

    @staticmethod
    def of(
        quantity: Quantity,
        theorems: Iterable[Theorem],
        notes: Iterable[str] = (),
        symbols: Mapping[str, sympy.Symbol] | None = None,
        explained: bool = True,
    ) -> Bound:
        """The view of some `AtLeast` and `AtMost` theorems about the quantity.

        The first of each kind gives that end, and a value that is of both kinds is `exact`.
        """
        theorems = tuple(theorems)
        if any(not isinstance(t.claim, AtLeast | AtMost) or t.claim.of != quantity for t in theorems):
            raise Rejected("a theorem is about something else")
        load_words(quantity, *theorems)
        lows, highs = ([t.claim.value for t in theorems if type(t.claim) is kind] for kind in (AtLeast, AtMost))
        lows, highs = [*lows, -math.inf], [*highs, math.inf]
        exact = next((end for end in lows if end in highs), None)
        lower, upper, closed = (
            to_sympy(in_numbers(quantity, end), symbols)
            if isinstance(end, Term)
            else end and sympy.oo * int(math.copysign(1, end))
            for end in (lows[0], highs[0], exact)
        )
        accounts = dict.fromkeys(
            tuple(told.as_end or told.lines) for told in map(account, theorems if explained else ())
        )
        reasons = (*(line for lines in accounts for line in lines), *notes)
        return Bound(symbol(quantity), lower, upper, closed, reasons, theorems=theorems)

    def certificate(self) -> str:
        """The quantity and the proofs of its ends, as JSON text for `recheck`."""
        if not self.theorems:
            raise Undecided(f"a bound with no proved end has no certificate\n{self.explain()}")
        return certificate("bound", self.theorems)

    def __post_init__(self) -> None:
        for name in ("lower", "upper", "exact"):
            object.__setattr__(self, name, printable(getattr(self, name)))

    def stopped_by(self, cause: str) -> Bound:
        """The answer so far, where the work ended for another cause than time."""
        return replace(self, reasons=(*(reason for reason in self.reasons if reason != LATE), cause))

    def explain(self) -> str:
        """The value, and why it is no smaller and no larger."""
        return joined("\n", [self.line, *indented(self.reasons)])

    @property
    def line(self) -> Text:
        """The value, or both ends."""
        name = Text(self.quantity)
        if self.exact is None:
            if _end(self.lower) == _end(self.upper) and (_end(self.lower) != "0" or self.lower == self.upper == 0):
                return say("${} ≈ {}$, certified to {} digits", name, _end(self.lower), _DIGITS)
            return say("${} <= {} <= {}$", _end(self.lower, -1), name, _end(self.upper, 1))
        if self.exact.is_infinite:
            return say("${} = {}$", name, _end(self.exact))
        term = from_sympy(self.exact).term
        return say("${} = {}$", name, term if term.free else shown(term))

    def __str__(self) -> str:
        return str(self.line)

    def __repr__(self) -> str:
        return f"<{self}>"


def _end(value: sympy.Expr, side: int = 0) -> str:
    """Rounded to the nearest, or outwards on the given side."""
    if value.is_infinite:
        return "∞" if value is sympy.oo else "-∞"
    term = from_sympy(value).term
    return say("{}", term) if term.free else decimal(term, _DIGITS, side)
