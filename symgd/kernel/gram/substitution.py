"""Replacing parameters and points at every depth of a vector or a form."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio

_BUILDERS: dict[str, Callable[..., Vector | Form]] = {"abs": forms.absolute, "sum": forms.series}
_BUILDERS |= {kind: getattr(forms, kind) for kind in ("element", "gradient", "hessian", "value", "inner", "norm")}


class Substitution:
    """Replaces, all at once, parameters by ratios and atoms by vectors or forms.

    Raises `ZeroDivisionError` if a denominator becomes zero.
    """

    def __init__(self, scalars: Mapping[str, Ratio] | None = None, atoms: Mapping[Atom, Any] | None = None) -> None:
        self.scalars = scalars or {}
        self.atoms = atoms or {}
        self._done: dict[Atom, Any] = dict(self.atoms)

    def __call__(self, part: Any) -> Any:
        if isinstance(part, Ratio):
            return part.substituted(self.scalars)
        if isinstance(part, Vector):
            return Vector.total((self(c), self(a)) for a, c in part.terms.items())
        if isinstance(part, Form):
            return Form.total(
                (self(c), reduce(Form.__mul__, map(self, monomial)) if monomial else Form.of(1))
                for monomial, c in part.terms.items()
            )
        if isinstance(part, Atom):
            if part not in self._done:
                self._done[part] = self.rebuild(part)
            return self._done[part]
        return part

    def rebuild(self, a: Atom) -> Vector | Form:
        if a.kind in ("sum", "least") and BOUND in self.scalars:  # Its index is its own.
            return Substitution({n: r for n, r in self.scalars.items() if n != BOUND}, self.atoms).rebuild(a)
        args = [self(arg) for arg in a.args]
        if a.kind == "power":
            return forms.power(args[0], self(Ratio.symbol(args[1])))
        if a.kind in _BUILDERS:
            return _BUILDERS[a.kind](*args)
        return (Form if a.kind in ("root", "least") else Vector).of(forms.atom(a.kind, *args))
