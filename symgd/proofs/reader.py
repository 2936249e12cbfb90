"""From the shared syntax tree to vectors and forms."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

from flint import fmpq

from symgd.core.errors import ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, Vector, is_index
from symgd.kernel.gram.ratios import HALF, Ratio
from symgd.kernel.gram.regions import Constraint
from symgd.kernel.gram.setting import Inequality
from symgd.proofs.roles import check_new_scalar, is_applied_word, is_called
from symgd.proofs.scope import Family, Need, Scope
from symgd.proofs.values import Hessian, Row, Value, check_power, times
from symgd.syntax.tree import Node


class Reader:
    """Reads the formulas of one line, and gathers what they need in order to be defined."""

    def __init__(self, scope: Scope, declaring: bool = False) -> None:
        self.scope = scope
        self.declaring = declaring
        """Whether a new name is a new scalar."""
        self.needs: list[Need] = []
        self.vectors: list[Vector] = []
        self._bound = False
        self._indices: dict[str, Ratio] = {}
        self._called: set[int] = set()
        """Where a name stands before a bracket, as a function's would."""

    @contextmanager
    def binding(self, name: str, first: Ratio, node: Node) -> Iterator[None]:
        """Inside, the name is an index that runs up from `first`."""
        if self._bound:
            raise node.error("a sum cannot stand inside another sum, a recurrence or `for some`")
        outer = self._indices
        self._bound, self._indices = True, {**outer, name: Ratio.symbol(BOUND) + first}
        yield
        self._bound, self._indices = False, outer

    def value(self, node: Node) -> Value:
        method: Callable[[Node], Value] | None = getattr(self, f"_{node.op}", None)
        if method is None:
            raise node.error(f"{node.source} is not a scalar or a vector that a proof can use")
        return method(node)

    def quantity(self, node: Node) -> Form | Vector:
        found = self.value(node)
        if not isinstance(found, Form | Vector):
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
        return self._as_ratio(self.scalar(node), node, "this")

    def whole(self, node: Node) -> Ratio:
        """An index, an exponent or a limit of a sum."""
        found = self.ratio(node)
        if not is_index(found, {**self.scope.integers, BOUND: 0}):
            raise node.error(f"{node.source} must be a whole number such as 2 or t + 1; declare t with `integers t`")
        return found

    def require(self, ratio: Ratio, relation: str, node: Node, otherwise: str) -> None:
        if ratio.names:
            self.needs.append(Constraint(ratio, relation))
        elif not Constraint(ratio, relation).holds({}):
            raise node.error(otherwise)

    def _as_ratio(self, form: Form, node: Node, role: str) -> Ratio:
        if form.ratio is None:
            raise node.error(f"{role} must be a rational function of the scalar parameters, and {node.source} is not")
        return form.ratio

    def _number(self, node: Node) -> Value:
        return Form.of(fmpq(node.value.numerator, node.value.denominator))

    def _name(self, node: Node) -> Value:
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
        self.needs += scope.needs.get(name, ())
        return scope.values[name]

    def _moving(self, node: Node) -> Value | None:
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

    def _at(self, family: Family, index: Ratio, node: Node) -> Value:
        outer, self._indices = self._indices, {family.index: index}
        try:
            return self.quantity(family.formula)
        except ParseError as error:  # Its caret is in another line.
            raise node.error(f"in {node.source}: {error.problem}") from None
        finally:
            self._indices = outer

    def _index(self, node: Node) -> Value:
        base, script = node.args
        if base.op == "name" and base.value in self.scope.families and base.value not in self.scope.sequences:
            return self._at(self.scope.families[base.value], self.ratio(script), node)
        if base.op != "name" or base.value not in self.scope.sequences:
            raise base.error(f"{base.source} is not a sequence: define one with `let w_{{t+1}} = ...`")
        self.require(index := self.whole(script), ">=", script, "a sequence starts at index 0")
        return forms.element(base.value, index)

    def _add(self, node: Node) -> Value:
        parts: list[Any] = [self.quantity(arg) for arg in node.args]
        kind = Vector if any(isinstance(part, Vector) for part in parts) else Form
        for arg, part in zip(node.args, parts, strict=True):
            if part and not isinstance(part, kind):
                raise arg.error("a scalar cannot be added to a vector: declare vectors with `points`")
        if kind is Form:
            self.alike(list(zip(node.args, parts, strict=True)))
        return kind.total((1, part) for part in parts)

    def alike(self, terms: Sequence[tuple[Node, Form]], ordered: bool = False) -> None:
        """Note that these are added or compared, so that they are all scalars if one is."""
        groups = [{n for name in self.scope.roles.factors(node) for n in self._stands_for(name)} for node, _ in terms]
        is_scalar = ordered or any(form.ratio is None for _, form in terms)
        # A zero may be a zero matrix.
        self.scope.roles.alike([g for g, (_, form) in zip(groups, terms, strict=True) if form], is_scalar)

    def _stands_for(self, name: str) -> tuple[str, ...]:
        value = self.scope.values.get(name)
        return value.ratio.free if isinstance(value, Form) and value.ratio is not None else ()

    def _neg(self, node: Node) -> Value:
        return self._times(Form.of(-1), self.value(node.args[0]), node)

    def _mul(self, node: Node) -> Value:
        calls = [(name, factor) for before, factor in pairwise(node.args) if (name := is_called(before, factor))]
        self._called |= {name.start for name, _ in calls}
        product = self.value(node.args[0])
        of_scalars = isinstance(product, Form)
        for before, factor in pairwise(node.args):
            if isinstance(product, Vector) and re.search(r"[·⋅∙•]|\\cdot", node.text[before.end : factor.start]):
                other = self.value(factor)
                product = self._times(Row(product) if isinstance(other, Vector) else product, other, factor)
            else:
                product = self._times(product, self.value(factor), factor)
            of_scalars &= isinstance(product, Form)
        for name, factor in calls:
            if name.value not in self._indices and isinstance(self.scope.values.get(name.value), Form):
                self.scope.roles.call(name, factor, is_defined=name.value in self.scope.needs)
        if not of_scalars:
            self.scope.roles.applied.add(node)
        return product

    def _times(self, a: Value, b: Value, node: Node) -> Value:
        if isinstance(a, Row) and isinstance(b, Vector) and not self._bound:
            self.vectors += [a.vector, b]
        scale, other = (a, b) if isinstance(a, Form) else (b, a)
        if isinstance(scale, Form) and scale.ratio is not None and not isinstance(other, Form):
            self.scope.roles.scale(scale.ratio.free, node, is_between=isinstance(a, Row))
        return times(a, b, node)

    def _reciprocal(self, node: Node) -> Value:
        below = self.scalar(node.args[0])
        self.alike([(node.args[0], below)], ordered=True)
        return self._inverse(below, node.args[0])

    def _inverse(self, form: Form, node: Node) -> Form:
        if len(form.terms) == 1 and all(a.kind == "power" for a in form.atoms()):
            ((monomial, coefficient),) = form.terms.items()
            for base in (coefficient, *(a.args[0] for a in monomial)):
                self.require(base, "!=", node, "division by zero")
            powers = (forms.power(a.args[0].inverse(), Ratio.symbol(a.args[1])) for a in monomial)
            return reduce(Form.__mul__, powers, Form.of(coefficient.inverse()))
        self._as_ratio(form, node, "a denominator")
        raise node.error("division by zero")

    def _power(self, node: Node) -> Value:
        base, exponent = self.value(node.args[0]), node.args[1]
        if not isinstance(base, Form):
            if node.is_transpose:
                return self._transpose(node)
            raise node.error(f"{node.args[0].source} is a vector: its squared length is ||{node.args[0].source}||^2")
        if self.ratio(exponent).rational == fmpq(1, 2):
            return self._square_root(base, node)
        count = self.whole(exponent)
        check_power(base, count, node)
        if base.ratio is not None:
            if any(c < 0 for _, c in count.terms()):
                self.require(base.ratio, "!=", node, "division by zero")
            return forms.power(base.ratio, count)
        if count.integer is None:
            raise exponent.error("only a rational function of the scalar parameters can have an index as its exponent")
        base = base if count.integer >= 0 else self._inverse(base, node.args[0])
        return reduce(Form.__mul__, [base] * abs(count.integer), Form.of(1))

    def _square_root(self, inside: Form, node: Node) -> Form:
        if BOUND in forms.parameters(inside):
            raise node.error("a square root cannot depend on the index of a sum")
        if inside.ratio is None:
            self.needs.append(Inequality(inside))
        else:
            self.require(inside.ratio, ">=", node, "the square root of a negative number is undefined")
            if (q := inside.ratio.rational) is not None and (q.p * q.q).is_square():
                return Form.of(fmpq((q.p * q.q).isqrt(), q.q))
        return Form.of(forms.atom("root", inside))

    def _transpose(self, node: Node) -> Value:
        found = self.value(node.args[0])
        if isinstance(found, Form) and found.ratio is not None:
            raise node.error(
                f"{node.args[0].source} is a scalar here: a proof has no matrices, and no derivative but grad f"
            )
        return Row(found) if isinstance(found, Vector) else found.vector if isinstance(found, Row) else found

    def _only(self, node: Node) -> Node:
        if len(node.args) != 1:
            raise node.error(f"{node.value} takes one argument")
        (inside,) = node.args
        is_round = inside.text[inside.start] + inside.text[inside.end - 1] == "()"
        return replace(inside, start=inside.start + 1, end=inside.end - 1) if is_round and inside.bracket else inside

    def _call(self, node: Node) -> Value:
        match node.value:
            case "f":
                return forms.value(self.vector(self._only(node)))
            case "sqrt":
                return self._square_root(self.scalar(self._only(node)), node)
            case "abs":
                return forms.absolute(self.scalar(self._only(node)))
            case "dot":
                return self._inner(node)
            case "max" | "min" if len(node.args) == 2:
                a, b = map(self.scalar, node.args)
                spread = forms.absolute(a - b)
                return (a + b + (spread if node.value == "max" else -spread)).scaled(HALF)
        raise node.error(
            f"{node.value} is not available in a proof: the functions are f, sqrt, abs, and max and min of two"
        )

    def _grad(self, node: Node) -> Value:
        return forms.gradient(self.vector(self._only(node)))

    def _hessian(self, node: Node) -> Value:
        if not self.scope.twice_differentiable:
            raise node.error("the Hessian needs `assume f is twice continuously differentiable`")
        return Hessian(self.vector(self._only(node)))

    def _abs(self, node: Node) -> Value:
        found = self.quantity(node.args[0])
        if isinstance(found, Form):
            if node.op == "norm" and found.ratio is not None and found.ratio.names:
                inside = node.args[0].source
                raise node.error(f"{inside} is a scalar here: declare vectors with `points`, or write |{inside}|")
            return forms.absolute(found)
        self.vectors += [] if self._bound else [found]
        return forms.norm(found)

    def _norm(self, node: Node) -> Value:
        if node.value != "2":
            raise node.error("a proof can use only the Euclidean norm")
        return self._abs(node)

    def _inner(self, node: Node) -> Value:
        if len(node.args) != 2:
            raise node.error("an inner product has two vectors: <u, v>")
        return self._times(Row(self.vector(node.args[0])), self.vector(node.args[1]), node)

    def _sum(self, node: Node) -> Value:
        if len(node.args) != 3:
            raise node.error("a sum needs its limits, as in sum_{t=0}^{T-1}")
        first, last = map(self.whole, node.args[1:])
        self.require(last - first + 1, ">=", node, "the sum ends before it starts")
        with self.binding(node.value, first, node):
            return forms.series(self.scalar(node.args[0]), last - first + 1)

    def _least(self, node: Node) -> Value:
        first, last = map(self.whole, node.args[1:])
        self.require(last - first, ">=", node, "the minimum is over no index")
        with self.binding(node.value, first, node):
            return Form.of(forms.atom("least", self.scalar(node.args[0]), last - first + 1))
