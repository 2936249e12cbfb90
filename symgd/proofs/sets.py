"""A set of a proof, as the statement that a point is in it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.statements import Both, Constraint, Either, Every, Inequality, Quantified, Sort, Statement
from symgd.proofs.functions import substituted, value_of
from symgd.search.gram.statements import both, inside
from symgd.syntax.algebras.algebra import Unable


@dataclass(frozen=True)
class Set:
    name: str
    place: str
    sort: Sort
    condition: Statement
    """That the place is in it."""

    @staticmethod
    def abstract(name: str) -> Set:
        """Where a function of the same name, of which nothing is known, is not positive."""
        return Set(name, "x'", "point", Inequality(-forms.value(value_of("x'", "point"), forms.function(name))))

    @staticmethod
    def whole(sort: Sort) -> Set:
        return Set("R", "x'", sort, Both(()))

    def holds(self, value: Form | Vector) -> Statement:
        return substituted(self.condition, [(self.place, self.sort)], [value], f"the set {self.name}")

    def has(self, value: Form | Vector, integers: Collection[str]) -> Statement:
        """As `holds`, for a value that need not be of the set's sort."""
        if self.sort != "whole" or isinstance(value, Vector):
            return self.holds(value)
        if not forms.is_index(number := forms.held(value), {*integers, forms.BOUND}):
            raise Unable("this is not known to be a whole number: declare it with `integers`")
        is_plain = all(c >= 0 for _, c in number.terms())
        return self.holds(value) if is_plain else both(Constraint(number, ">="), self.holds(value))

    def as_a_domain(self) -> Set | None:
        """None for the whole space."""
        if self.sort == "whole":
            raise Unable("this cannot be said of a set of whole numbers: write it out with `for all`")
        return None if self.condition == Both(()) else self

    @property
    def is_plainly_closed(self) -> bool:
        """Whether it is closed as long as its functions are continuous."""
        return not any(constraints_of(forms.walk(self.condition))) and all(
            isinstance(part, Both | Either | Every)
            or (isinstance(part, Inequality) and not part.strict)
            or (isinstance(part, Constraint) and part.relation in (">=", "=="))
            for part in inside(self.condition)
        )

    def joined(self, other: Set, is_union: bool) -> Set:
        if self.sort != other.sort:
            raise Unable("one of these is a set of vectors, and the other a set of numbers")
        taken = {part.name for part in inside(Both((self.condition, other.condition))) if isinstance(part, Quantified)}
        place = next(name for k in count() if (name := self.place + "'" * k) not in taken)
        parts = self.holds(value_of(place, self.sort)), other.holds(value_of(place, self.sort))
        name = f"{self.name} {'∪' if is_union else '∩'} {other.name}"
        return Set(name, place, self.sort, Either(parts) if is_union else both(*parts))
