"""A function as the kernel sees it: frozen, and made of terms alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from symgd.core.atoms import conditions_of
from symgd.core.data import Data
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import InputError
from symgd.core.matrices.shapes import Declared, dimensions, require_well_formed
from symgd.core.terms import Term


@dataclass(frozen=True)
class Mean:
    """The mean of `loss` over the rows of `data`. It is defined where `needs` hold in every row."""

    loss: Term
    conditions: tuple[Condition, ...]
    data: Data

    @cached_property
    def needs(self) -> tuple[Condition, ...]:
        """`conditions`, with any that the loss needs and they leave out. A sum or an expansion can lose those."""
        own = (c for c in conditions_of(self.loss) if not c.positive_by_form)
        return tuple(dict.fromkeys((*self.conditions, *own)))

    @property
    def free(self) -> frozenset[str]:
        return self.loss.free.union(*(c.free for c in self.conditions)).difference(self.data.columns)


@dataclass(frozen=True)
class Function:
    """`term` as a function of `variables`, on the points of `on` that meet `conditions`. Other names are parameters."""

    term: Term
    variables: tuple[str, ...]
    parameters: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    """What the formula needs, as it was written, to be defined."""
    on: Domain = Domain()  # noqa: RUF009
    shapes: Declared = ()
    """With these, the terms are in index notation, the sizes are parameters, and a condition holds at every index."""
    mean: Mean | None = None
    """For a finite sum, what is added to `term`. `domain` leaves out its conditions."""

    def __post_init__(self) -> None:
        names = (*self.variables, *self.parameters)
        used = self.term.free | self.domain.free
        if self.shapes:
            require_well_formed(self.shapes, (self.term, *self.domain.conditions))
            used = frozenset(shapes := dict(self.shapes)).union(dimensions(shapes))
            if self.mean or set(names) != used or not shapes.keys() >= set(self.variables):
                raise InputError("each variable needs a shape, and each parameter a shape or a use as a size")
        if len(set(names)) < len(names) or not used <= set(names):
            raise InputError("each name must be either a variable or a parameter")
        if self.mean and not (self.mean.free <= set(names) and self.mean.data.columns.keys().isdisjoint(names)):
            raise InputError("each name in a loss must be either a variable, a parameter or a column")

    @cached_property
    def domain(self) -> Domain:
        return self.on.where(*self.conditions)

    @property
    def is_written_out(self) -> bool:
        """Whether `term` is all of it, in names that are numbers. The rules for formulas need that."""
        return self.mean is None and not self.shapes

    @property
    def is_indexed(self) -> bool:
        """Whether its terms may be in index notation."""
        return bool(self.shapes)

    @property
    def bulky(self) -> bool:
        """Whether it holds data."""
        return self.mean is not None

    def __neg__(self) -> Function:
        return replace(self, term=-self.term, mean=self.mean and replace(self.mean, loss=-self.mean.loss))
