"""A function of a proof, abstract or defined by a formula, with its derivatives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Sort, Statement
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Rejected
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.tree import Node


def value_of(name: str, sort: Sort) -> Any:
    return Vector.of(forms.atom("point", name)) if sort == "point" else Form.of(Ratio.symbol(name))


@dataclass(frozen=True)
class Function:
    name: str
    places: tuple[tuple[str, Sort], ...]
    """Its arguments, each by a name with a prime."""
    formula: Form | Vector
    needs: tuple[Statement, ...] = ()
    atom: Atom | None = None
    """If it is abstract."""
    body: Node | None = None
    """If it is defined: the formula as it was written."""

    @staticmethod
    def abstract(atom: Atom) -> Function:
        return Function(atom.args[0], (("x'", "point"),), forms.value(value_of("x'", "point"), atom), atom=atom)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(name.rstrip("'") for name, _ in self.places)

    def at(self, *values: Form | Vector) -> Any:
        if self.atom and len(values) == 1 and isinstance(values[0], Vector):
            return forms.value(values[0], self.atom)
        return self.placed(self.formula, values)

    def needs_at(self, *values: Form | Vector) -> tuple[Statement, ...]:
        return self.placed(self.needs, values)

    def placed(self, part: Any, values: Sequence[Form | Vector]) -> Any:
        """Anything in terms of the places, at these values."""
        return substituted(part, self.places, values, self.name)

    def derivative(self, scope: Any, along: Form | Vector | None = None) -> Function:
        """The gradient of a function of one argument, or the derivative of a map along a direction."""
        ((own, sort),) = self.places
        if self.atom is not None and along is None:
            if not scope.functions.get(self.name, 1):
                raise Unable(f"{self.name} may have kinks, so it has no gradient: `take g in subgrad {self.name}(x)`")
            return replace(self, formula=forms.gradient(value_of(own, sort), self.atom), atom=None)
        if own in forms.free_in(along) or forms.atom("point", own) in forms.walk(along):
            raise Unable("the direction must have another name than the argument")
        for topic in scope.topics:
            if (found := topic.derivative(scope, self.formula, own, sort, along)) is not None:
                return replace(self, formula=found, atom=None)
        raise Unable(f"the derivative of {self.name} is not available")


def substituted(part: Any, places: Sequence[tuple[str, Sort]], values: Sequence[Form | Vector], name: str) -> Any:
    scalars, atoms = {}, {}
    if len(values) != len(places):
        raise Unable(f"{name} takes {len(places)} argument{'s' * (len(places) > 1)}, not {len(values)}")
    for (own, sort), value in zip(places, values, strict=True):
        if isinstance(value, Vector) != (sort == "point") and (value or sort != "point"):
            raise Unable(f"the {own.rstrip(chr(39))} of {name} is a {'vector' if sort == 'point' else 'scalar'}")
        if sort == "point":
            atoms[forms.atom("point", own)] = value or Vector()
        else:
            scalars[own] = forms.held(value)  # type: ignore[arg-type]
    try:
        found = Substitution(scalars, atoms)(part)
    except ZeroDivisionError:
        raise Unable(f"{name} is undefined here: it divides by zero") from None
    except Rejected as problem:
        raise Unable(str(problem)) from None
    return forms.released(found) if isinstance(found, Form) else found
