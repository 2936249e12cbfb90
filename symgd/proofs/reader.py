"""The notation of a proof: what its names, members and sums stand for, and which names act as scalars."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal

from symgd.core.errors import ParseError
from symgd.core.matrices.shapes import Shape
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.substitution import series
from symgd.proofs.algebra import COLUMN, RATIONAL, ROW, SQUARE, WHOLE, Gram, Hessian, lifted
from symgd.proofs.roles import check_new_scalar, is_applied_word, is_called
from symgd.proofs.scope import Family, Scope
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.meaning import reader
from symgd.syntax.meaning.products import Factor
from symgd.syntax.tree import Node


class Reader(reader.Reader[Any]):
    """Reads the formulas of one line, and gathers what they need in order to be defined."""

    algebra: Gram
    arrays: set[str]

    def __init__(self, scope: Scope, declaring: bool = False) -> None:
        super().__init__(Gram(scope.integers), set())
        self.scope = scope
        self.declaring = declaring
        """Whether a new name is a new scalar."""
        self.needs, self.vectors = self.algebra.needs, self.algebra.vectors
        self._bound = False
        self._indices: dict[str, Ratio] = {}
        self._called: set[int] = set()
        """Where a name stands before a bracket, as a function's would."""

    @contextmanager
    def binding(self, name: str, first: Ratio, node: Node) -> Iterator[None]:
        """Inside, the name is an index that runs up from `first`."""
        if self._bound:
            raise node.error("a sum cannot stand inside another sum, a recurrence or `for some`")
        outer, count = self._indices, len(self.vectors)
        self._bound, self._indices = True, {**outer, name: Ratio.symbol(BOUND) + first}
        yield
        self._bound, self._indices, self.vectors[count:] = False, outer, []

    def read(self, node: Node) -> Value[Any]:
        try:
            for topic in self.scope.topics:
                if (found := topic.read(self, node)) is not None:
                    return found
        except Unable as problem:
            raise node.error(str(problem)) from None
        return super().read(node)

    def value(self, node: Node) -> Form | Vector | Hessian:
        return self.read(node).entry

    def quantity(self, node: Node) -> Form | Vector:
        if (found := self.read(node)).shape.columns:
            raise node.error(f"{node.source} must be multiplied by a vector")
        return found.entry

    def scalar(self, node: Node) -> Form:
        if not isinstance(found := self.quantity(node), Form):
            raise node.error(f"{node.source} is a vector, and a scalar is expected here")
        return found

    def vector(self, node: Node) -> Vector:
        if isinstance(found := self.quantity(node), Form):
            if found:
                raise node.error(f"{node.source} is a scalar, and a vector is expected: declare vectors with `points`")
            return Vector()
        return found

    def ratio(self, node: Node) -> Ratio:
        if (found := self.scalar(node).ratio) is None:
            raise node.error(f"this {RATIONAL}, and {node.source} is not")
        return found

    def whole(self, node: Node) -> Ratio:
        """An index or a limit of a sum."""
        if not self.algebra.is_whole(found := self.ratio(node)):
            raise node.error(f"{node.source} {WHOLE}")
        return found

    def require(self, ratio: Ratio, relation: Literal[">=", "!="], node: Node, otherwise: str) -> None:
        try:
            self.algebra.require(ratio, relation, otherwise)
        except Unable:
            raise node.error(otherwise) from None

    def declared(self, name: str) -> Shape | None:
        return lifted(self.scope.values[name]).shape if name in self.scope.values else None

    def name(self, node: Node) -> Value[Any]:
        if isinstance(found := self._named(node), Vector):
            self.arrays.add(node.value)
        return lifted(found)

    def subscripted(self, node: Node) -> Value[Any]:
        return lifted(self._member(node))

    def _named(self, node: Node) -> Form | Vector:
        name, scope = node.value, self.scope
        if name in self._indices:
            return Form.of(self._indices[name])
        if (member := scope.member(name)) is not None:
            return member
        if (moving := self._moving(node)) is not None:
            return moving
        if name == "f*" and name not in scope.values:
            if not scope.minimizers:
                raise node.error("f* needs a minimiser: add `assume ws minimizes f`")
            return forms.value(Vector.of(scope.minimizers[0]))
        if name in scope.sequences:
            raise node.error(f"{name} is a sequence: give it an index, as in {name}_t")
        if name not in scope.values:
            if name in scope.pending:
                raise node.error(f"{name} is used before the `let` that defines it")
            if not self.declaring:
                advice = "declare a vector with `points` or `let`, and a scalar by using it in an `assume`"
                raise node.error(f"{name} is not declared: {advice}")
            check_new_scalar(node)
            scope.add_scalar(name)
        if node.start not in self._called and not is_applied_word(node):
            scope.roles.plain.add(name)
        self.needs.extend(scope.needs.get(name, ()))
        return scope.values[name]

    def _moving(self, node: Node) -> Form | Vector | None:
        """A name such as `g_t` or `g3` as a member of a family. No other name may vary with a running index."""
        name, scope = node.value, self.scope
        if name not in scope.values:
            found = re.fullmatch(r"(.*?)([0-9]{1,6})", name)
            family = scope.families.get(found[1]) if found and name not in scope.pending else None
            return self._at(family, Ratio.of(int(found[2])), node) if found and family else None
        stem, _, script = name.rpartition("_")
        for index, running in self._indices.items():
            if stem and script == index:
                if stem not in scope.families or scope.families[stem].index != index:
                    raise node.error(f"{name} is a single value, which cannot vary with {index}: define it with `let`")
                return self._at(scope.families[stem], running, node)
            if name in scope.needs and index in forms.parameters(scope.values[name]):
                raise node.error(f"{name} is defined at one {index}: to vary with {index}, call it {name}_{index}")
        return None

    def _at(self, family: Family, index: Ratio, node: Node) -> Form | Vector:
        outer, self._indices = self._indices, {family.index: index}
        try:
            return self.quantity(family.formula)
        except ParseError as error:  # Its caret is in another line.
            raise node.error(f"in {node.source}: {error.problem}") from None
        finally:
            self._indices = outer

    def _member(self, node: Node) -> Form | Vector:
        base, script = node.args
        if base.op == "name" and base.value in self.scope.families and base.value not in self.scope.sequences:
            return self._at(self.scope.families[base.value], self.ratio(script), node)
        if base.op != "name" or base.value not in self.scope.sequences:
            raise base.error(f"{base.source} is not a sequence: define one with `let w_{{t+1}} = ...`")
        self.require(index := self.whole(script), ">=", script, "a sequence starts at index 0")
        return forms.element(base.value, index)

    def series(self, node: Node) -> Value[Any]:
        if len(node.args) != 3:
            raise node.error("a sum needs its limits, as in sum_{t=0}^{T-1}")
        first, last = map(self.whole, node.args[1:])
        self.require(last - first + 1, ">=", node, "the sum ends before it starts")
        with self.binding(node.value, first, node):
            return lifted(series(self.scalar(node.args[0]), last - first + 1))

    def own(self, node: Node) -> Value[Any]:
        """The gradient and the Hessian of f, and a minimum over an index."""
        if node.op == "grad":
            return lifted(forms.gradient(self._point(node)))
        if node.op == "hessian":
            if not self.scope.twice_differentiable:
                raise node.error("the Hessian needs `assume f is twice continuously differentiable`")
            return Value((Hessian(self._point(node)),), SQUARE)
        if node.op == "bare":
            raise node.error(f"{node.value} is a function: give it an argument, as in {node.value}(x)")
        if node.op != "least":
            raise node.error(f"{node.source} is not a scalar or a vector that a proof can use")
        first, last = map(self.whole, node.args[1:])
        self.require(last - first, ">=", node, "the minimum is over no index")
        with self.binding(node.value, first, node):
            return lifted(Form.of(forms.atom("least", self.scalar(node.args[0]), last - first + 1)))

    def call(self, node: Node) -> Value[Any]:
        return lifted(forms.value(self._point(node))) if node.value == "f" else super().call(node)

    def _point(self, node: Node) -> Vector:
        if len(node.args) != 1:
            raise node.error(f"{node.value} takes one argument")
        (inside,) = node.args
        is_round = inside.bracket and inside.text[inside.start] + inside.text[inside.end - 1] == "()"
        return self.vector(replace(inside, start=inside.start + 1, end=inside.end - 1) if is_round else inside)

    # A new name is taken for a scalar. The rest notes what speaks for or against that: see roles.py.

    def grouped(self, node: Node) -> Value[Any]:
        if self.declaring or not node.args[0].args:
            raise node.error(f"{node.source} may be a remark or a reference: leave it out, or use round brackets")
        return super().grouped(node)

    def size(self, node: Node, value: Value[Any]) -> Value[Any]:
        if node.op == "norm" and value.is_scalar and value.entry.ratio is not None and value.entry.ratio.names:
            inside = node.args[0].source
            raise node.error(f"{inside} is a scalar here: declare vectors with `points`, or write |{inside}|")
        return super().size(node, value)

    def alike(self, terms: Sequence[tuple[Node, Form]], ordered: bool = False) -> None:
        """Note that these are added or compared, so that they are all scalars if one is."""
        groups = [{n for name in self.scope.roles.factors(node) for n in self._stands_for(name)} for node, _ in terms]
        is_scalar = ordered or any(form.ratio is None for _, form in terms)
        # A zero may be a zero matrix.
        self.scope.roles.alike([g for g, (_, form) in zip(groups, terms, strict=True) if form], is_scalar)

    def _stands_for(self, name: str) -> tuple[str, ...]:
        value = self.scope.values.get(name)
        return value.ratio.free if isinstance(value, Form) and value.ratio is not None else ()

    def added(self, node: Node, values: Sequence[Value[Any]]) -> Value[Any]:
        if all(value.is_scalar for value in values):
            self.alike([(part, value.entry) for part, value in zip(node.args, values, strict=True)])
        return super().added(node, values)

    def divisors(self, node: Node) -> list[Value[Any]]:
        values = super().divisors(node)
        self.alike([(node.args[0], values[0].entry)], ordered=True)
        return values

    def factors(self, node: Node) -> list[Factor[Any]]:
        roles = self.scope.roles
        calls = [(name, factor) for before, factor in pairwise(node.args) if (name := is_called(before, factor))]
        self._called |= {name.start for name, _ in calls}
        factors = super().factors(node)
        for name, bracket in calls:
            if name.value not in self._indices and isinstance(self.scope.values.get(name.value), Form):
                roles.call(name, bracket, is_defined=name.value in self.scope.needs)
        arrays = [k for k, factor in enumerate(factors) if not factor.value.is_scalar]
        if arrays:
            roles.applied.add(node)
        for k, factor in enumerate(factors) if arrays else ():
            before = [factors[j].value.shape for j in arrays if j < k]
            is_past = len(before) > 1 and before[-1] == COLUMN and before[0] != SQUARE  # An inner product is complete.
            if k not in arrays and factor.value.entry.ratio is not None and not is_past:
                vector = factors[max(k, arrays[0])].node
                roles.scale(factor.value.entry.ratio.free, vector, is_between=ROW in before)
        return factors
