"""What `lim_{h -> 0} X` and `X -> c as h -> 0` stand for.

A limit is a number or a vector in a formula only where its form gives it. Any other can be stated, by ε and δ.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, Vector
from symgd.kernel.gram.limits import DIRECTION, SMALL, Approach, Expansion, order
from symgd.kernel.gram.ratios import ONE
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import FALSE, Both, Constraint, Either, Inequality, Sort, Statement
from symgd.kernel.theorems import Rejected
from symgd.proofs import needs
from symgd.proofs.algebra import lifted
from symgd.proofs.calculus.derivatives import depends
from symgd.proofs.calculus.slopes import differentiated
from symgd.proofs.calculus.varying import all_round, asked, moving, placed, throughout, unsettled, variable
from symgd.proofs.formulas import index_names, tree
from symgd.proofs.functions import value_of
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.search.gram.limits import as_limit
from symgd.search.gram.statements import both, compared, provided
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.meaning.comparisons import infinity
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

_MOST_DERIVATIVES = 4
_UNDEFINED = "the formula is undefined on the way to this limit"
_FAILURES = ArithmeticError, Rejected, Unable


@dataclass(frozen=True)
class Found:
    """Where the needs hold, the formula is `value` over r to the power of `growth`, and less than that."""

    value: Any
    needs: tuple[Statement, ...]
    growth: int = 0
    by_the_rule: bool = True
    """Whether the kernel's rule sees it too."""


@dataclass(frozen=True)
class Limit:
    scope: Scope
    to: Approach
    body: Any
    needs: tuple[Statement, ...]

    @property
    def moves(self) -> Any:
        return variable(self.to.name, self.to.sort)

    def sides(self) -> list[Found] | None:
        """What is found from each side."""
        for method in (self._by_expansion, self._by_derivatives):
            with contextlib.suppress(*_FAILURES):
                found = [method(side) for side in ([self.to.side] if self.to.side else [1, -1])]
                if not found[0].growth or method == self._by_derivatives:
                    return found
                with contextlib.suppress(*_FAILURES):  # It may be 0/0 in a function such as exp.
                    return [self._by_derivatives(1)]
                return found
        return None

    def _expansion(self, side: int) -> Expansion:
        return Expansion(Setting(orders=self.scope.functions), self.to, side)  # type: ignore[arg-type]

    def _by_expansion(self, side: int) -> Found:
        expand = self._expansion(side)
        growth = max(0, -order(expanded := expand(self.body)))
        value = expand.limit(expanded.scaled(SMALL**growth))
        return self._found(value, [*expand.needs, *self._eventually(side)], growth)

    def _by_derivatives(self, side: int) -> Found:
        """By Taylor's theorem above and below the line, for a function of a number that has enough derivatives."""
        if self.to.far or self.to.sort != "real":
            raise Unable("it is not such a limit")
        below = ONE
        for c in self.body.terms.values():
            for factor, k in (c * below).denominator.factors()[1]:
                below *= factor**k if depends(factor, self.moves) else ONE
        parts, wanted = [self.body.scaled(below), Form.of(below)], list[Statement]()
        self._expansion(1)(parts[0])  # It refuses a part that need not be continuous.
        for _ in range(_MOST_DERIVATIVES + 1):
            wanted += all_round(asked(self.scope, *parts), self.moves)
            top, bottom = (placed(part, self.moves, Form()) for part in parts)
            if bottom:
                wanted = [*placed(tuple(wanted), self.moves, Form()), Constraint(forms.held(bottom), "!=")]
                wanted += self._eventually(*([self.to.side] if self.to.side else [1, -1]), but=below)
                return self._found(top.scaled(forms.held(bottom).inverse()), wanted, by_the_rule=False)
            if top:
                break
            parts = [differentiated(self.scope, part, self.moves) for part in parts]
        raise Unable("it has no limit that derivatives give")

    def _eventually(self, *sides: int, but: Any = ONE) -> Iterator[Statement]:
        """Needs under which those of the body hold near the end. `but` is known not to be 0 there."""
        for need in dict.fromkeys((*self.needs, *asked(self.scope, self.body))):
            if not depends(need, self.moves):
                yield need
            elif not isinstance(need, Constraint | Inequality):
                if self.to.far or any(a.kind in ("applied", "value", "gradient") for a in forms.atoms_in(need)):
                    raise Unable(_UNDEFINED)
                yield placed(all_round([need], self.moves)[0], self.moves, type(value_of("", self.to.sort))())
            elif (relation := getattr(need, "relation", ">")) != "!=" or (but / need.ratio).bottom is not None:  # type: ignore[union-attr]
                for expand in map(self._expansion, sides):
                    form = expand(need.form if isinstance(need, Inequality) else Form.of(need.ratio))
                    lead = forms.released(expand.limit(form.scaled(SMALL ** -order(form))))
                    yield from (compared(lead, "!=" if relation == "!=" else ">", Form()), *expand.needs)

    def _found(self, value: Any, wanted: Sequence[Statement], growth: int = 0, by_the_rule: bool = True) -> Found:
        kept = tuple(unsettled(wanted, _UNDEFINED))
        is_loose = any(BOUND in forms.free_in(need) and need not in self.needs for need in kept)
        if is_loose or any(depends((value, kept), a) for a in DIRECTION.terms):
            raise Unable("it depends on the way there")
        return Found(forms.released(value) if isinstance(value, Form) else value, kept, growth, by_the_rule)

    def tends(self, target: Any, sign: int = 0) -> Statement:
        """That it tends to the target, or to infinity with a sign."""
        if isinstance(self.body, Vector) and (sign or (target and not isinstance(target, Vector))):
            raise Unable("a vector can only tend to a vector: take its norm")
        if isinstance(self.body, Form) and isinstance(target, Vector):
            raise Unable("a scalar cannot tend to a vector")
        target = target or type(self.body)()
        gap = self.body.scaled(sign) if sign else self.body - target
        if not sign and isinstance(gap, Form) and [len(m) == 1 and m[0].kind == "norm" for m in gap.terms] == [True]:
            gap = gap * gap
        body = forms.released(forms.square(gap) if isinstance(gap, Vector) else gap)
        kept = (n for n in needs.beyond(self.needs, body) if not needs.is_plain(n, {*self.scope.integers}))
        meaning, sides = self.to.tends(body, tuple(kept), bool(sign)), self.sides()
        if sides is None:
            return meaning
        # What its form says is put beside it, so that a false limit has a counterexample.
        sure = [found for found in sides if not found.growth and not sign]
        said = [provided(_agrees(found, target, sign), *found.needs) for found in sides]
        if all(f.by_the_rule and (f.value == target if f in sure else sign and _is_positive(f, sign)) for f in sides):
            return meaning
        if len(sure) < len(sides):
            return both(*said, meaning)
        wanted = [need for found in sides for need in found.needs]
        return both(*said, *[Either((both(*wanted), meaning))] * bool(wanted))


def _is_positive(found: Found, sign: int) -> bool:
    rate = found.value.scaled(sign).ratio
    return bool(found.growth and rate and not rate.free and rate.top > 0)


def _agrees(found: Found, target: Any, sign: int) -> Statement:
    if not found.growth:
        return FALSE if sign else compared(found.value, "=", target)
    return compared(found.value.scaled(sign or 1), ">=" if sign else "=", type(found.value)())


def _sorts(scope: Scope, name: str, what: Node, body: Node, is_far: bool) -> list[Sort]:
    """Those that the name may have, the likeliest first."""
    exponents = (part.args[1] for part in body.walk() if part.op == "power" and not part.is_transpose)
    counts = {*index_names(body), *(part.value for exponent in exponents for part in exponent.walk())}
    known = scope.bound.get(name, scope.values.get(name))
    if what.op == "norm" or isinstance(known, Vector):
        return ["point"]
    if is_far and (name in scope.integers or name in counts):
        return ["whole"]
    return ["real"] if known is not None else ["real", "whole"] if is_far else ["real", "point"]


def read_limit(reader: Reader, parts: Sequence[Node], side: str) -> Limit:
    body, what, end = parts
    scope, name = reader.scope, (what.args[0] if what.op in ("norm", "abs") else what)
    far = infinity(end)
    at = Form() if far else reader.quantity(end)
    if name.op != "name" or (name is not what and (at or far < 0)):
        raise what.error("write h -> 0, x -> a, T -> oo or ||x|| -> oo")
    sorts = ["point"] if isinstance(at, Vector) else _sorts(scope, name.value, what, body, far > 0)
    for sort in sorts[:-1]:
        with contextlib.suppress(ParseError, Unable):
            _read(Reader(scope.draft(), reader.declaring), name.value, sort, body, at, (bool(far), 0))  # type: ignore[arg-type]
            sorts = [sort]
    if sorts[-1] == "point" and (side or (far and name is what) or (at and isinstance(at, Form))):
        raise what.error(f"{name.value} is a vector: write {name.value} -> 0, or ||{name.value}|| -> oo")
    sign = 0 if name is not what and sorts[-1] != "whole" else far or {"+": 1, "-": -1, "": 0}[side]
    return _read(reader, name.value, sorts[-1], body, at, (bool(far), sign))  # type: ignore[arg-type]


def _read(reader: Reader, name: str, sort: Sort, body: Node, at: Any, end: tuple[bool, Any]) -> Limit:
    scope, since, vectors = reader.scope, len(reader.needs), len(reader.vectors)
    with scope.fresh("T" if sort == "whole" else name, sort) as own:  # So that limits in any letters combine.
        value = value_of(own, sort) + at if at else value_of(own, sort)
        with moving(reader, name, value, body):
            formula = reader.quantity(body)
        formula, wanted = throughout(scope, name, value, (formula, tuple(reader.needs[since:])), body)
        wanted = tuple(need for need in wanted if not needs.is_plain(need, scope.integers))
    del reader.needs[since:], reader.vectors[vectors:]
    formula = forms.released(formula) if isinstance(formula, Form) else formula
    return Limit(scope, Approach(own, sort, *end), formula, wanted)


def _value(reader: Reader, limit: Limit) -> Any:
    """None if its form does not give it."""
    sides = limit.sides()
    if sides is None or any(found.growth for found in sides) or any(f.value != sides[0].value for f in sides):
        return None
    # These are enough for the limit, and so may be more than is assumed, or fail at a case where it exists.
    more = tuple({need for found in sides for need in found.needs} - {*limit.needs})
    names = (*forms.parameters(more), *(a.args[0] for a in forms.atoms_in(more) if a.kind == "point"))
    if more and (reader.declaring or reader.in_a_case or any(name.endswith("'") for name in names)):
        return None
    reader.needs += (need for found in sides for need in found.needs)
    return sides[0].value


def limit_value(reader: Reader, node: Node) -> Value[Any]:
    if (value := _value(reader, read_limit(reader, node.args, node.value))) is None:
        advice = "state it on a line of its own, as in `X -> c as h -> 0`"
        raise Unable(f"this limit does not exist, or its form does not give it: {advice}")
    return lifted(value)


def _towards(reader: Reader, limit: Limit, target: Node) -> Statement:
    sign = infinity(target)
    return limit.tends(None if sign else reader.quantity(target), sign)


def limit_statement(reader: Reader, node: Node) -> Statement | None:
    """`X -> c as h -> 0`, or an equation with a limit that its form does not give."""
    if node.op == "tends":
        body, target, *approach = node.args
        if not approach and len(names := set(index_names(body))) == 1:
            approach = [Node("name", (), names.pop(), node.text, node.start, node.end), Node("constant", value="oo")]
        if not approach:
            raise node.error("say what moves, as in `X -> c as h -> 0` or `as T -> oo`")
        return _towards(reader, read_limit(reader, (body, *approach), node.value), target)
    if node.op != "compare" or set(node.value) != {"=="}:
        return None
    since = len(reader.needs)
    limits = {side: read_limit(reader, side.args, side.value) for side in node.args if side.op == "limit"}
    unknown = {side: limit for side, limit in limits.items() if _value(reader, limit) is None}
    others = [side for side in node.args if side not in unknown]
    del reader.needs[since:]
    if not others or not (unknown or (limits and any(map(infinity, others)))):
        return None
    target, *rest = sorted(others, key=lambda side: side in limits)
    equal = [
        _towards(reader, limits[s], target)
        if s in limits
        else compared(reader.quantity(s), "=", reader.quantity(target))
        for s in rest
    ]
    return both(*(_towards(reader, limit, target) for limit in unknown.values()), *equal)


def unshifted(span: Span, scope: Scope, said: Any) -> dict[str, Statement]:
    """The definition of `X -> c as y -> x` in terms of y itself, as a proof with ε and δ takes it."""
    with contextlib.suppress(InputError, Unable):
        if said and (limit := as_limit(said)) and (node := tree(span, scope)).op == "tends" and not limit.approach.far:
            at, to, some = Reader(scope.draft()).quantity(node.args[3]), limit.approach, said.body.then
            positive, every = some.body.parts
            if at:
                body = placed(every.body, variable(to.name, to.sort), value_of(to.name, to.sort) - at)
                then = replace(some, body=Both((positive, replace(every, body=body))))
                return {"epsilon and delta": replace(said, body=replace(said.body, then=then))}
    return {}
