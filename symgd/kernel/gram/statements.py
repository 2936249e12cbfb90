"""What can be assumed or shown: comparisons and bounds on curvature, joined by the words of logic.

A comparison holds if it is defined and true. Logic is classical on top of that, so one that is undefined just fails.
"""

from typing import Any, Literal, Self, TypeAlias

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Record, require

Sort: TypeAlias = Literal["real", "whole", "point"]
"""Whole numbers start at 0."""


def symbol(name: str, sort: Sort) -> Vector | Ratio:
    return Vector.of(forms.atom("point", name)) if sort == "point" else Ratio.symbol(name)


class Statement(Record):
    """It holds or fails in each model."""


class Constraint(Statement):
    """`ratio relation 0`. The relation is `>`, `>=`, `==` or `!=`."""

    ratio: Ratio
    relation: str


class Inequality(Statement):
    """`form >= 0`, or `form > 0` if it is strict."""

    form: Form
    strict: bool = False

    @property
    def plain(self) -> Self | Constraint:
        """As a constraint, if it has no atom but held ones."""
        return self if self.form.ratio is None else Constraint(self.form.ratio, ">" if self.strict else ">=")


class Curvature(Statement):
    """With `side` 1, `bound/2·‖x‖² − f` is convex. With `side` -1, `f − bound/2·‖x‖²` is."""

    side: Literal[-1, 1]
    bound: Ratio
    of: Atom = forms.F


class Compound(Statement):
    """It is made of others."""


class Both(Compound):
    parts: tuple[Statement, ...]


class Either(Compound):
    parts: tuple[Statement, ...]


class Implies(Compound):
    given: Statement
    then: Statement


class Surely(Compound):
    """It holds at every outcome."""

    body: Statement
    binds = OUTCOME


class Quantified(Compound):
    """The name ends in a prime, as no free name does, and is not bound again inside."""

    name: str
    sort: Sort
    body: Statement
    binds = property(lambda self: self.name * (self.sort != "point"))

    def change(self, value: Ratio | Vector) -> Substitution:
        require(isinstance(value, Vector) == (self.sort == "point"), "another sort of value")
        if isinstance(value, Vector):
            return Substitution(atoms={forms.atom("point", self.name): value})
        return Substitution({self.name: value})

    def at(self, value: Ratio | Vector) -> Any:
        return self.change(value)(self.body)


class Every(Quantified):
    """The body holds for each value of the name."""


class Some(Quantified):
    """The body holds for some value of the name."""


FALSE = Inequality(Form.of(-1))
