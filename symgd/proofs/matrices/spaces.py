"""The size of each vector, function and map, as the formulas force it.

A size that is not yet known is `?` and a name. Whatever nothing ties to a declared size lies in the default space.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.statements import Compound, Quantified, Statement
from symgd.kernel.gram.substitution import Substitution, inner
from symgd.proofs.matrices.maps import PLACE, Matrix
from symgd.syntax.algebras.algebra import Unable

_NAMED = ("point", "minimizer", "element", "function", "applied")


def is_known(size: str) -> bool:
    return not size.startswith("?")


class Spaces:
    spare = "n_other"
    """The size of the default space, beside declared ones."""

    def __init__(self) -> None:
        self.is_sequence: Callable[[str], bool] = lambda _: False
        self.sizes: dict[str, None] = {}
        """Those that are declared."""
        self._waiting: list[tuple[str, Callable[[str], None]]] = []
        self.same: dict[str, str] = {}
        """For an unknown size, another that it equals."""
        self.varying: dict[str, str] = {}
        """The size of each bound name by which a derivative is being taken."""
        self.names: dict[str, None] = {}
        """Those that have been met."""
        self._checked: set[Atom] = set()
        self._numbers = count()

    @property
    def only(self) -> str:
        """If just one size is declared, and by a name, everything has it."""
        return next((size for size in self.sizes if len(self.sizes) == 1 and not size.isdigit()), "")

    def find(self, size: str) -> str:
        while size in self.same:
            size = self.same[size]
        return size

    def unknown(self) -> str:
        return f"?{next(self._numbers)}"

    def any(self) -> str:
        return self.only or self.unknown()

    def named(self, name: str) -> str:
        """The start of a sequence has the size of the sequence."""
        self.names |= {} if name[-1] == "·" else {name: None}
        size = found if is_known(found := self.find(f"?{name}")) else self.only or found
        return self.unite(size, self.named(name[:-1])) if name[-1] == "0" and self.is_sequence(name[:-1]) else size

    def unite(self, *sizes: str) -> str:
        first, *others = sorted(dict.fromkeys(map(self.find, sizes)), key=lambda size: not is_known(size))
        for other in others:
            if is_known(other):
                raise Unable(f"the sizes do not fit: a vector of size {other} meets one of size {first}")
            self.same[other] = first
        return first

    def common(self, *parts: Any) -> str:
        """Makes the sizes of these vectors, atoms and functions equal."""
        return self.unite(*self._sizes(parts) or [self.any()])

    def _sizes(self, parts: Iterable[Any]) -> list[str]:
        found: list[str] = []
        for a in (b for part in parts for b in (part.terms if isinstance(part, Vector) else [part])):
            if not isinstance(a, Atom) or a is PLACE or (a.kind == "point" and a.args[0][-1] == "'"):
                found += [size for own, size in self.varying.items() if a is forms.atom("point", own)]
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

    def when_known(self, size: str, action: Callable[[str], None]) -> None:
        self._waiting.append((size, action))
        self.settled(())

    def settled(self, part: Any) -> Any:
        """With the size of each basis vector that has become known."""
        waiting, self._waiting = self._waiting, []
        for size, action in waiting:
            action(found) if is_known(found := self.find(size)) else self._waiting.append((size, action))
        units = [a for a in forms.atoms_in(part) if a.kind == "unit" and self.find(a.args[0]) != a.args[0]]
        return _Settling(self)(part) if units else part

    def require_alike(self, left: Any, right: Any) -> None:
        """The two sides of a comparison."""
        self.require_settled(left, right)
        if self.sizes:
            self.common(left, right)

    def require_settled(self, *parts: Any) -> None:
        if any(a.kind == "unit" and not is_known(a.args[0]) for a in forms.atoms_in(*parts)):
            raise Unable("the size of a basis vector is not known here: multiply it by a matrix or a vector")

    def sized(self, statement: Statement) -> Statement:
        """The same, with its sizes checked. A bound vector whose letter has another size elsewhere is renamed."""
        self.require_settled(statement)
        if len(self.sizes) < 1 + bool(self.only):
            return statement
        stems: dict[str, str] = {}

        def apart(name: str) -> str:
            stems[own := f"{self.unknown()}·"] = name
            return own

        def together(own: str) -> str:
            size, stem = self.named(own), stems[own].rstrip("'")
            tag = size if is_known(size) else next((n for n in self.names if self.named(n) == size), "x")
            names = (stem, *(f"{stem}_{tag.replace('_', '')}" + "x" * k for k in range(tag[-1].isdigit(), 99)))
            name = next(n for n in names if (self.named(n) == size if n in self.names else n != stem))
            self.unite(self.named(name), size)
            return name + stems[own][len(stem) :]

        self.check(spread := _renamed(statement, apart))
        return _renamed(spread, together)

    def close(self) -> None:
        """What the statement has tied to no size lies in the default space, and no step can change that."""
        for size in map(self.named, list(self.names) if self.sizes else ()):
            self.unite(size, size if is_known(size) else self.spare)

    def table(self) -> dict[str, tuple[str, ...]]:
        """For a setting."""
        spare = self.spare
        sizes = {name: self.named(name) for name in list(self.names)}
        found: dict[str, tuple[str, ...]] = {name: (size if is_known(size) else spare,) for name, size in sizes.items()}
        return {"": (self.only or spare,), **found} if self.only or (spare,) in found.values() else found


def _renamed(part: Any, new: Callable[[str], str]) -> Any:
    if isinstance(part, Quantified) and part.sort == "point":
        name = new(part.name)
        return type(part)(name, part.sort, _renamed(part.at(Vector.of(forms.atom("point", name))), new))
    if isinstance(part, Compound):
        return type(part)(*(_renamed(field, new) for field in vars(part).values()))
    return tuple(_renamed(item, new) for item in part) if isinstance(part, tuple) else part


class _Settling(Substitution):
    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.spaces = spaces

    def rebuild(self, a: Atom) -> Any:
        return forms.unit(self.spaces.find(a.args[0]), self(a.args[1])) if a.kind == "unit" else super().rebuild(a)
