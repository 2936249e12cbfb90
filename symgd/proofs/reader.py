"""The notation of a proof: what its names, members and sums stand for, and which names act as scalars."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Literal

from symgd.core.errors import ParseError
from symgd.core.matrices.shapes import Shape
from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Statement
from symgd.kernel.gram.substitution import bound, series
from symgd.proofs import applications, needs
from symgd.proofs.algebra import COLUMN, ROW, SQUARE, WHOLE, Gram, lifted
from symgd.proofs.matrices.reading import ArrayReader
from symgd.proofs.roles import check_new_scalar, is_applied_word, is_called
from symgd.proofs.scope import Family, Scope
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.meaning.products import Factor
from symgd.syntax.tree import Node

_MOST_NESTED = 8


class Reader(ArrayReader):
    """Reads the formulas of one line, and gathers what they need in order to be defined."""

    algebra: Gram
    arrays: set[str]

    def __init__(self, scope: Scope, declaring: bool = False) -> None:
        super().__init__(Gram(scope.integers), set())
        self.scope = scope
        self.declaring = declaring
        """Whether a new name is a new scalar."""
        self.needs, self.vectors = self.algebra.needs, self.algebra.vectors
        self.in_a_case = False
        """Whether the formula stands under `if`, `or` or `not`, where it counts as false if a need fails."""
        self.guards: Sequence[Statement] = ()
        """The conditions under which the formula stands."""
        self._called: set[int] = set()
        """Where a name stands before a bracket, as a function's would."""

    @contextmanager
    def binding(self, name: str, first: Ratio, node: Node) -> Iterator[None]:
        """Inside, the name is `first` more than `BOUND`."""
        count = len(self.vectors)
        with self.scope.binding({name: Form.of(Ratio.symbol(BOUND) + first)}):
            yield
        self.vectors[count:] = []

    @contextmanager
    def running(self, name: str, first: Ratio) -> Iterator[str]:
        """Inside, the name is `first` more than a whole number of its own, for `bound` to make the index of a sum."""
        if len(self.scope.bound) > _MOST_NESTED:
            raise Unable(f"at most {_MOST_NESTED} sums and quantifiers can stand one inside another")
        count = len(self.vectors)
        with self.scope.fresh(name, "whole") as own, self.scope.binding({name: Form.of(Ratio.symbol(own) + first)}):
            yield own
        self.vectors[count:] = []

    def body(self, name: str, first: Ratio, count: Ratio, read: Callable[[], Any]) -> Any:
        """That of a sum or a minimum over `count` values of an index."""
        before = len(self.needs)
        with self.running(name, first) as own:
            found = read()
            self.needs[before:] = needs.over(self.needs[before:], own, count, found, self.scope.integers)
        return bound(found, own)

    def read(self, node: Node) -> Value[Any]:
        try:
            for topic in self.scope.topics:
                if (found := topic.read(self, node)) is not None:
                    return found
        except Unable as problem:
            raise node.error(str(problem)) from None
        return super().read(node)

    def value(self, node: Node) -> Any:
        return self.read(node).entry

    def operand(self, node: Node) -> Any:
        """A scalar, a vector or a matrix."""
        if (found := self.read(node)).shape == ROW:
            raise node.error(f"{node.source} must be multiplied by a vector")
        return forms.released(found.entry) if isinstance(found.entry, Form) else found.entry

    def quantity(self, node: Node) -> Form | Vector:
        if not isinstance(found := self.operand(node), Form | Vector):
            raise node.error(f"{node.source} must be multiplied by a vector")
        return found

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
        return forms.held(self.scalar(node))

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

    def function(self, name: str, index: Ratio | None = None) -> Atom | None:
        """None for one that `let` defines."""
        return applications.named(self, name, index).atom

    def applied(self, name: str, values: Sequence[Form | Vector]) -> Any:
        function = applications.named(self, name)
        self.needs += function.needs_at(*values)
        return function.at(*values)

    def declared(self, name: str) -> Shape | None:
        value = self.scope.bound.get(name, self.scope.values.get(name))
        return None if value is None else lifted(value).shape

    def name(self, node: Node) -> Value[Any]:
        if isinstance(found := self._named(node), Vector):
            self.arrays.add(node.value)
        return lifted(found)

    def subscripted(self, node: Node) -> Value[Any]:
        return lifted(self._member(node))

    def _named(self, node: Node) -> Form | Vector:
        name, scope = node.value, self.scope
        if name in scope.bound:
            return scope.bound[name]
        if (member := scope.member(name)) is not None:
            return member
        if (moving := self._moving(node)) is not None:
            return moving
        if name[-1] == "*" and scope.is_function(name[:-1]) and name not in scope.values:
            return applications.lowest(self, name[:-1], "*")
        if scope.is_sequence(name):
            raise node.error(f"{name} is a sequence: give it an index, as in {name}_t")
        if name in scope.sets:
            raise node.error(f"{name} is a set: write x in {name}, or proj({name}, x)")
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
        """A name such as `g_t` or `g3` as a member of a family. No other name may vary with one that is bound."""
        name, scope = node.value, self.scope
        stem, _, script = name.rpartition("_")
        if name not in scope.values and (found := re.fullmatch(r"(.*?)([0-9]{1,6})", name)):
            family = scope.families.get(found[1]) if name not in scope.pending else None
            return self._at(family, Ratio.of(int(found[2])), node) if family else None
        if stem and script in scope.bound and name not in scope.pending:
            if stem not in scope.families or not isinstance(index := scope.bound[script], Form):
                advice = f"define it with `let`, or declare `sequences {stem}` or `scalar sequences {stem}`"
                raise node.error(f"{name} is a single value, which cannot vary with {script}: {advice}")
            return self._at(scope.families[stem], forms.held(index), node)
        for other in scope.bound if name in scope.needs else ():
            if other in forms.parameters(scope.values[name]):
                raise node.error(f"{name} is defined at one {other}: to vary with {other}, call it {name}_{other}")
            if any(a.args[0] == other for a in forms.atoms_in(scope.values[name]) if a.kind == "point"):
                raise node.error(f"{name} is defined at one {other}: to vary with {other}, define {name}({other})")
        return None

    def _at(self, family: Family, index: Ratio, node: Node) -> Form | Vector:
        try:
            with self.scope.binding({family.index: Form.of(index)}, alone=True):
                return self.operand(family.formula)
        except ParseError as error:  # Its caret is in another line.
            raise node.error(f"in {node.source}: {error.problem}") from None

    def _member(self, node: Node) -> Form | Vector:
        (base, script), scope = node.args, self.scope
        name = base.value if base.op == "name" and base.value not in scope.bound else ""
        if name in scope.families and not scope.is_sequence(name):
            return self._at(scope.families[name], self.ratio(script), node)
        if any(other.startswith(f"{name}_") for other in scope.pending):
            raise base.error(f"{name} is used before the `let` that defines it")
        if not scope.is_sequence(name):
            advice = f"declare `sequences {base.source}` or `scalar sequences {base.source}`, or `let w_{{t+1}} = ...`"
            raise base.error(f"{base.source} is not a sequence: {advice}")
        index = self.whole(script)
        if name in scope.lagged and split_index(index)[1] < 0:
            name, index = f"{name}_prev", index + 1
        elif name in scope.late and index.names and split_index(index)[1] > 0 and all(c > 0 for _, c in index.terms()):
            name, index = f"{name}_next", index - 1
        self.require(index, ">=", script, "a sequence starts at index 0")
        return scope.sequence(name, index)

    def series(self, node: Node) -> Value[Any]:
        counts = set(self.scope.counts.values())
        if len(node.args) != 3 and (len(counts) != 1 or node.value is None):
            raise node.error("a sum needs its limits, as in sum_{t=0}^{T-1}")
        first, last = map(self.whole, node.args[1:]) if node.args[1:] else (ONE, *counts)
        self.require(count := last - first + 1, ">=", node, "the sum ends before it starts")
        return lifted(series(self.body(node.value, first, count, lambda: self.quantity(node.args[0])), count))

    def own(self, node: Node) -> Value[Any]:
        """Gradients and Hessians, and extremes."""
        if node.op in ("grad", "hessian", "member", "subgrad"):
            return applications.applied(self, node)
        if node.op == "extreme":
            return lifted(applications.extreme(self, node))
        if node.op == "bare":
            raise node.error(f"{node.value} is a function: give it an argument, as in {node.value}(x)")
        if node.value == "...":
            raise node.error("write every term, or use a sum such as sum_{i=1}^{n}")
        if node.op not in ("least", "greatest"):
            raise node.error(f"{node.source} is not a scalar or a vector that a proof can use")
        (first, last), sign = map(self.whole, node.args[1:]), 1 if node.op == "least" else -1
        self.require(last - first, ">=", node, f"the {'minimum' if sign > 0 else 'maximum'} is over no index")
        body = self.body(node.value, first, last - first + 1, lambda: self.scalar(node.args[0]).scaled(sign))
        return lifted(Form.of(forms.atom("least", body, last - first + 1)).scaled(sign))

    def call(self, node: Node) -> Value[Any]:
        if self.scope.is_function(node.value):
            return applications.applied(self, node)
        return lifted(applications.mapped(self, node)) if node.value in ("proj", "prox") else super().call(node)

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
        value = self.scope.bound.get(name, self.scope.values.get(name))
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
            if name.value not in self.scope.bound and isinstance(self.scope.values.get(name.value), Form):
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
