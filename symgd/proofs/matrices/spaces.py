"""The size of each vector, function and map, as the formulas force it.

A size that is not yet known is `?` and a name. Whatever nothing ties to a declared size lies in the default space.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import count
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.substitution import Substitution, inner
from symgd.proofs.matrices.maps import PLACE, Matrix
from symgd.syntax.algebras.algebra import Unable

_NAMED = ("point", "minimizer", "element", "function", "applied")


def is_known(size: str) -> bool:
    return not size.startswith("?")


class Spaces:
    def __init__(self, sequences: Container[str] = ()) -> None:
        self.sequences = sequences
        self.same: dict[str, str] = {}
        """For an unknown size, another that it equals."""
        self.names: dict[str, None] = {}
        """Those that have been met."""
        self._checked: set[Atom] = set()
        self._numbers = count()

    def find(self, size: str) -> str:
        while size in self.same:
            size = self.same[size]
        return size

    def unknown(self) -> str:
        return f"?{next(self._numbers)}"

    def named(self, name: str) -> str:
        """The start of a sequence has the size of the sequence, and a bound name that of the free one."""
        name = name.rstrip("'")
        self.names[name] = None
        size = self.find(f"?{name}")
        return self.unite(size, self.named(name[:-1])) if name[-1] == "0" and name[:-1] in self.sequences else size

    def unite(self, *sizes: str) -> str:
        first, *others = sorted(dict.fromkeys(map(self.find, sizes)), key=lambda size: not is_known(size))
        for other in others:
            if is_known(other):
                raise Unable(f"the sizes do not fit: a vector of size {other} meets one of size {first}")
            self.same[other] = first
        return first

    def common(self, *parts: Any) -> str:
        """Makes the sizes of these vectors, atoms and functions equal."""
        return self.unite(*self._sizes(parts) or [self.unknown()])

    def _sizes(self, parts: Iterable[Any]) -> list[str]:
        found: list[str] = []
        for a in (b for part in parts for b in (part.terms if isinstance(part, Vector) else [part])):
            if not isinstance(a, Atom) or a is PLACE:
                continue
            if a.kind in _NAMED:
                found.append(self.named(a.args[0]))
            elif a.kind in ("unit", "matrix"):
                found.append(a.args[a.kind == "matrix"])
            elif a.kind == "image" and a.args[0].kind == "matrix":
                found.append(a.args[0].args[1])
            else:
                found += self._sizes(a.args[1:] if a.kind == "gradient" else a.args)
        return found

    def check(self, *parts: Any) -> None:
        """Ties the sizes as the kernel will ask them to be."""
        for part in parts:
            self.common(part) if isinstance(part, Vector) else None
        for a in (a for a in forms.walk(*parts) if isinstance(a, Atom) and a not in self._checked):
            if a.kind == "image":
                self.common(forms.transposed(a.args[0]), a.args[1])
            elif a.kind == "iterated":
                self.common(a, forms.transposed(a))
            else:
                self.common(*a.args, *[a] * (a.kind == "applied"))
            self._checked.add(a)

    def sides(self, matrix: Matrix) -> tuple[str, str]:
        """Its rows and its columns."""
        rows, columns = (forms.atom("point", f"{self.unknown()}·") for _ in range(2))
        self.check(inner(Vector.of(rows), image := matrix.times(Vector.of(columns))), image)
        return self.common(rows), self.common(columns)

    def forget(self, name: str) -> None:
        """The name may now be given to a vector of another size."""
        own, self._checked = f"?{name}", set()
        heir = self.same.pop(own, None) or self.unknown()
        self.same = {size: heir if other == own else other for size, other in self.same.items()}

    def settled(self, part: Any) -> Any:
        """With the size of each basis vector that has become known."""
        units = [a for a in forms.atoms_in(part) if a.kind == "unit" and self.find(a.args[0]) != a.args[0]]
        return _Settling(self)(part) if units else part


class _Settling(Substitution):
    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.spaces = spaces

    def rebuild(self, a: Atom) -> Any:
        return forms.unit(self.spaces.find(a.args[0]), self(a.args[1])) if a.kind == "unit" else super().rebuild(a)
