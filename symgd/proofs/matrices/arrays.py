"""Index notation: entries, rows and basis vectors, sums over a size, and what is done entry by entry."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.substitution import bound, inner, series
from symgd.proofs import needs
from symgd.proofs.algebra import lifted
from symgd.proofs.matrices.maps import IDENTITY, Matrix
from symgd.proofs.matrices.spaces import Spaces, is_known
from symgd.proofs.matrices.symbols import Symbols
from symgd.proofs.topic import Topic
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.names import Vocabulary
from symgd.syntax.tree import Node

Reader: TypeAlias = Any
"""That of the proof, which is built on this module."""

_FEW_ENTRIES = 4
_NO_SIZE = "its size is not known: declare it, as in `shapes x: d`"
_OF_MATRICES = re.compile(r"hess|∇\s*(?:²|\^\{?2)|nabla\s*\^\{?2|\^\{?(?:T|\\top)|ᵀ")


class Arrays(Topic):
    """What `shapes` has declared, and the reading of subscripts under it."""

    def __init__(self) -> None:
        self.spaces = Spaces()
        self.symbols = Symbols(self.spaces)
        self.declared: dict[str, tuple[str, ...]] = {}
        self.rows: dict[str, Matrix] = {}
        """The matrix X for the x of `x_i`."""
        self._ranges: dict[str, str] = {}
        """The size that the index of a sum runs through."""
        self._plain: set[str] = set()
        """The whole numbers that are used other than as the subscript of an entry."""
        self._in_subscript = False

    def vocabulary(self, known: Vocabulary) -> Vocabulary:
        if not self.declared:
            return known
        more = tuple(name for name in ("I", *self.rows, *self.declared) if name not in (*known.names, *known.functions))
        arrays = (*known.arrays, *(name for name in (*more, *self.declared) if self.declared.get(name, True)))
        return replace(known, names=known.names + more, arrays=tuple(dict.fromkeys(arrays)), indexed=True)

    def read(self, reader: Reader, node: Node) -> Value[Any] | None:
        found = None
        if node.op == "name":
            found = self._name(reader, node)
        elif self.declared and node.op == "index":
            found = self._subscripted(reader, *node.args)
        elif self.declared and node.op == "sum":
            found = self._sum(reader, node)
        return None if found is None else self.checked(lifted(found))

    def checked(self, value: Value[Any]) -> Value[Any]:
        """Its sizes fit together."""
        if not self.declared:
            return value
        self.spaces.sides(value.entry) if isinstance(value.entry, Matrix) else self.spaces.check(value.entry)
        return replace(value, entries=(self.spaces.settled(value.entry),))

    def _name(self, reader: Reader, node: Node) -> Any:
        name, scope = node.value, reader.scope
        if name in scope or name in scope.pending:
            self._plain.update([name] * (name in scope.integers and not self._in_subscript))
            return None
        if name == "I" and (self.declared or _OF_MATRICES.search(node.text)):
            return IDENTITY
        if name in self.rows and not reader.declaring:
            raise Unable(f"{name} is not declared: {name}_i is a row of a matrix")
        if self.declared and (found := re.fullmatch(r"(.*?)([1-9][0-9]?)", name)) and found[1] not in scope.families:
            is_matrix = isinstance(scope.values.get(found[1]), Matrix)
            places = [Ratio.of(int(k)) for k in (found[2] if is_matrix else [found[2]])]
            return self._picked(reader, replace(node, value=found[1]), places)
        return None

    def _subscripted(self, reader: Reader, base: Node, script: Node) -> Any:
        scope, parts = reader.scope, script.args if script.op in ("list", "mul") else (script,)
        if (size := repr(parts[0])) in self.spaces.sizes and len(set(parts)) == 1:
            if base.op == "number" and base.value in (0, 1):
                return self.by_entries(reader, size, lambda _: reader.algebra.number(base.value))
            if base.value == "I" and "I" not in scope:
                return IDENTITY
        if base.op == "name" and base.value not in scope.bound:
            is_member = scope.is_sequence(base.value) or base.value in scope.families
            if is_member or any(other.startswith(f"{base.value}_") for other in scope.pending):
                return None
        parts = parts if all(part.op == "name" for part in parts) or script.op == "list" else (script,)
        outer, self._in_subscript = self._in_subscript, all(part.op == "name" for part in parts)
        try:
            places = [reader.whole(part) for part in parts]
        finally:
            self._in_subscript = outer
        return self._picked(reader, base, places)

    def _picked(self, reader: Reader, base: Node, places: Sequence[Ratio]) -> Any:
        """An entry, a row or a basis vector. None if the base is none that has them."""
        name, scope = base.value if base.op in ("name", "constant") else "", reader.scope
        if name and name not in scope:
            if name in ("e", "delta") and len(places) == (1 if name == "e" else 2):
                units = [self.unit(reader, size, k) for size in [self.spaces.any()] for k in places]
                return units[0] if name == "e" else inner(*units)
            if name not in (*self.rows, "I"):
                return None
        if name and isinstance(scope.bound.get(name, scope.values.get(name)), Form):
            return None
        if name in self.rows and name not in scope:
            whole: Any = self.rows[name]
        else:
            whole = reader.value(base.args[0] if base.op == "list" and len(base.args) == 1 else base)
        if isinstance(whole, Matrix):
            whole = whole.transposed.times(self.unit(reader, self.spaces.sides(whole)[0], places[0]))
            places = places[1:]
        if places and (not isinstance(whole, Vector) or places[1:]):
            raise Unable(f"{base.source} has no such entry")
        if not places:
            return whole
        size = self.spaces.common(whole)
        if not is_known(size) and len(self.declared.get(name, ())) == 1:  # A bound name, like the declared one.
            size = self.declared[name][0]
        return inner(whole, self.unit(reader, size, places[0]))

    def unit(self, reader: Reader, size: str, k: Ratio) -> Vector:
        """The basis vector k, from 1. A name that is used for nothing else stands for any index there is."""
        (own,) = k.free if len(k.free) == 1 else ("",)
        through = self._ranges.get(own) if own and k == Ratio.symbol(own) + 1 else None
        if through and len({found for s in (through, size) if is_known(found := self.spaces.find(s))}) < 2:
            return forms.unit(self.spaces.unite(through, size), k - 1)
        size = self.spaces.find(size)
        if size.isdigit() and int(size) <= _FEW_ENTRIES:
            self.symbols.basis(size)
        is_any = bool(own) and k == Ratio.symbol(own) and own[-1] != "'" and own not in self._plain
        if not (is_any and reader.scope.integers.get(own, 2) < 2 and own not in self.spaces.sizes):
            reader.algebra.require(k - 1, ">=", "the first entry is number 1")
            self.spaces.when_known(size, lambda s: reader.algebra.require(forms.length(s) - k, ">=", "no such entry"))
        return forms.unit(size, k - 1)

    def _sum(self, reader: Reader, node: Node) -> Any:
        body, *limits = node.args
        name, counts = node.value or "i", set(reader.scope.counts.values())
        first, last = map(reader.whole, limits) if limits else (ONE, None)
        whole = (size for size in self.spaces.sizes if (first, last) == (ONE, forms.length(size)))
        through, before = next(whole, "" if limits else self.spaces.unknown()), len(reader.needs)
        with reader.running(name, first) as own:
            self._ranges[own] = through
            found = reader.value(body)
            del self._ranges[own]
            if last is None and is_known(through := self.spaces.find(through)):
                last = forms.length(through)
            if last is None and len(counts) != 1:
                raise Unable(f"the sum does not say how far {name} runs: write sum_{{{name}=1}}^n")
            count = (next(iter(counts)) if last is None else last) - first + 1
            reader.needs[before:] = needs.over(reader.needs[before:], own, count, found, reader.scope.integers)
        reader.require(count, ">=", node, "the sum ends before it starts")
        inside = bound(self.spaces.settled(found), own)
        return inside.summed(count) if isinstance(inside, Matrix) else series(inside, count)

    def over_a_basis(self, reader: Reader, size: str, term: Callable[[Vector], Any]) -> tuple[Any, Ratio]:
        """The body of a sum of `term` of each basis vector, and the count."""
        if not is_known(size := self.spaces.find(size)):
            raise Unable(f"this speaks of the entries of a vector, and {_NO_SIZE}")
        count, before = forms.length(size), len(reader.needs)
        with reader.running("k", ONE) as own:
            found = term(forms.unit(size, Ratio.symbol(own)))
            reader.needs[before:] = needs.over(reader.needs[before:], own, count, found, reader.scope.integers)
        return bound(found, own), count

    def by_entries(self, reader: Reader, size: str, entry: Callable[[Vector], Form]) -> Vector:
        """The vector with this entry along each basis vector."""
        return series(*self.over_a_basis(reader, size, lambda e: e.scaled(forms.held(entry(e)))))

    def each(self, reader: Reader, operation: Callable[..., Form], parts: Sequence[Form | Vector]) -> Vector:
        """Entry by entry. A scalar goes with every entry."""

        def entry(e: Vector) -> Form:
            return operation(*(inner(part, e) if isinstance(part, Vector) else part for part in parts))

        return self.by_entries(reader, self.spaces.common(*parts), entry)
