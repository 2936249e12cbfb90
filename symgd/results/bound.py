"""A certified enclosure of one quantity."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import sympy

from symgd.core.errors import Undecided
from symgd.core.terms import Term
from symgd.kernel.theorems import AtLeast, AtMost, End, Quantity, Theorem
from symgd.results.certificates import certificate
from symgd.results.display import Drawn, Picture
from symgd.symbolic.conversion import from_sympy, to_result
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
    reasons: tuple[str, ...] = ()
    picture: Picture | None = field(default=None, compare=False)
    """What `plot` draws. It is no part of the evidence."""
    theorems: tuple[Theorem, ...] = field(default=(), compare=False)
    """`AtLeast` and `AtMost` ones. The first of each kind gives that end, and a value of both kinds is `exact`."""
    symbols: Mapping[str, sympy.Symbol] | None = field(default=None, compare=False)
    lower: sympy.Expr = field(init=False)
    upper: sympy.Expr = field(init=False)
    exact: sympy.Expr | None = field(init=False)

    def __post_init__(self) -> None:
        claims = [theorem.claim for theorem in self.theorems if type(theorem) is Theorem]
        if sum(isinstance(c, AtLeast | AtMost) and c.of == claims[0].of for c in claims) < len(self.theorems):
            raise TypeError("a bound rests on theorems of the kernel about one quantity")
        lows, highs = ([c.value for c in claims if type(c) is kind] for kind in (AtLeast, AtMost))
        lows, highs = [*lows, -math.inf], [*highs, math.inf]
        ends = {"lower": lows[0], "upper": highs[0], "exact": next((end for end in lows if end in highs), None)}
        shown = {end: self._in_sympy(end) for end in set(ends.values())}
        for name, end in ends.items():
            object.__setattr__(self, name, shown[end])

    def _in_sympy(self, end: End | None) -> sympy.Expr | None:
        if isinstance(end, Term):
            return to_result(in_numbers(self.theorems[0].claim.of, end), self.symbols)
        return None if end is None else sympy.oo if end > 0 else -sympy.oo

    @staticmethod
    def of(
        quantity: Quantity,
        theorems: Iterable[Theorem],
        notes: Iterable[str] = (),
        symbols: Mapping[str, sympy.Symbol] | None = None,
        explained: bool = True,
    ) -> Bound:
        """The view of some theorems about the quantity, with their accounts if `explained`, and then the notes."""
        theorems = tuple(theorems)
        if any(getattr(theorem.claim, "of", None) != quantity for theorem in theorems):
            raise TypeError("a theorem is about something else")
        load_words(quantity, *theorems)
        accounts = dict.fromkeys(
            tuple(told.as_end or told.lines) for told in map(account, theorems if explained else ())
        )
        told = list(accounts)
        # Two ends that open with the same sentence share it.
        rest = (lines[k > 0 and len(lines) > 1 and lines[:1] == told[k - 1][:1] :] for k, lines in enumerate(told))
        reasons = (*(line for lines in rest for line in lines), *notes)
        return Bound(symbol(quantity), reasons, theorems=theorems, symbols=symbols)

    def certificate(self) -> str:
        """The quantity and the proofs of its ends, as JSON text for `recheck`."""
        if not self.theorems:
            raise Undecided(f"a bound with no proved end has no certificate\n{self.explain()}")
        return certificate("bound", self.theorems)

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
