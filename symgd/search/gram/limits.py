"""Proving a limit by squeezing, and taking what is known to the limit."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, permutations
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Held, Vector
from symgd.kernel.gram.limits import DIRECTION, SMALL, Approach, Expansion, InTheLimit, order
from symgd.kernel.gram.ratios import HALF, ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied, conjuncts
from symgd.kernel.gram.statements import Both, Constraint, Every, Implies, Inequality, Some, Statement
from symgd.kernel.theorems import Rejected, premises
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.clauses import Variable, clauses, substitution
from symgd.search.gram.context import REASONS, Context, Known
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.specialising import available
from symgd.search.gram.statements import is_met

_MOST_BOUNDS, _MOST_FACTS = 6, 4
_ASIDE = "a limit"
_EPS = Form.of(Ratio.symbol("eps''"))


class Tends(NamedTuple):
    """The arguments of `Approach.tends`."""

    approach: Approach
    body: Form
    needs: tuple[Statement, ...]
    unbounded: bool


class Bound(NamedTuple):
    """A form as the rule takes it, with its leading term: `limit` over r to the power of `growth`."""

    whole: Form
    parts: tuple[Form, tuple[tuple[Form, Form, tuple[Statement, ...]], ...]]
    limit: Form
    growth: int


class Fact(NamedTuple):
    """A form that is known not to be negative where the guards hold."""

    form: Form
    guards: tuple[Statement, ...] = ()
    shown: Known | None = None
    """The line that says so of one number, if it is to be shown again of them all."""


def as_limit(statement: Statement) -> Tends | None:
    match statement:
        case Every("eps''", _, Implies(_, Some(_, _, Both((_, Every(name, sort, Implies(_, Both(parts)))))))):
            if isinstance(last := parts[-1], Inequality):
                readings = (last.form - _EPS, parts[:-2], False), (last.form + _EPS, parts[:-1], True)
                approaches = (Approach(name, sort, far, side) for far in (False, True) for side in (0, 1, -1))
                found = (Tends(to, *reading) for to in approaches for reading in readings)
                return next((t for t in found if t.approach.tends(*t[1:]) == statement), None)
    return None


def _stated(context: Context) -> Iterator[Tends]:
    return filter(None, (as_limit(part) for stated in available(context) for part in conjuncts(stated.statement)))


def without_limits(context: Context) -> Context:
    """With the known limits set aside."""
    general = (replace(s, reason=_ASIDE) if any(map(as_limit, conjuncts(s.statement))) else s for s in context.general)
    results = (s for s in context.results if not any(map(as_limit, conjuncts(s.statement))))
    return replace(context, general=tuple(general), results=tuple(results))


def _variable(to: Approach) -> tuple[Variable, Any]:
    point = forms.atom("point", to.name)
    return (point, Vector.of(point)) if to.sort == "point" else (to.name, Ratio.symbol(to.name))


class _Limits:
    """What is known as one name approaches its end."""

    def __init__(self, prover: Proving, context: Context, to: Approach) -> None:
        self.prover, self.to = prover, to
        # A line about a name of which nothing is assumed holds for each value of that name.
        known = [replace(k, general=bool(k.theorem)) for k in context.known]
        results = [replace(k, general=bool(k.theorem)) for k in context.results]
        self.context = replace(context, known=tuple(known), results=tuple(results))
        self.plain = without_limits(self.context)
        self.limits = [known for known in _stated(context) if known.approach == to]

    def facts(self) -> Iterator[Fact]:
        """The latest first, in the name that moves. Other bound names are taken for the free ones that they spell."""
        context, (_, moving), sort = self.context, _variable(self.to), self.to.sort
        for known, name in _quotients(context) if sort == "real" else ():
            change = substitution({name: moving})
            guards = tuple(sign for sign in context.signs if name in sign.ratio.free)
            yield from [Fact(change(known.inequality.form), change(guards), known)] * (self.to.name == name + "'")
        for known in (k for k in reversed(context.known) if k.theorem and sort != "real"):
            form, pinned = known.inequality.form, known.theorem.claim.setting.pinned  # type: ignore[union-attr]
            wholes = sorted(forms.parameters(form) & context.integers.keys())
            names: Sequence[Any] = wholes if sort == "whole" else [a for a in forms.atoms_in(form) if a.kind == "point"]
            for name in (name for name in names if name not in pinned):
                least = [Constraint(moving - context.integers[name], ">=")] if sort == "whole" else []
                with contextlib.suppress(ArithmeticError, Rejected):
                    yield Fact(substitution({name: moving})(form), tuple(least))
        for stated in reversed([s for s in available(context) if not s.reason and not as_limit(s.statement)]):
            for clause in clauses(stated.statement):
                for own in (own for own, its_sort in clause.sorts.items() if its_sort == sort):
                    change = substitution({**{other: _unprimed(other) for other in clause.sorts}, own: moving})
                    with contextlib.suppress(ArithmeticError, Rejected):
                        yield from (Fact(change(form), change(clause.guards)) for form in _sides(clause.conclusion))

    def cases(self, body: Form) -> Iterator[Fact]:
        """What is said of all points, such as a Lipschitz bound, at those where the body takes a value."""
        places = list(dict.fromkeys(a.args[0] for a in forms.atoms_in(body, closed=True) if a.kind == "value"))[:2]
        for clause in (clause for stated in available(self.context) for clause in clauses(stated.statement)):
            if [*clause.sorts.values()] == ["point"] * len(places) and not clause.guards:
                for change in (substitution(dict(zip(clause.sorts, p, strict=True))) for p in permutations(places)):
                    with contextlib.suppress(ArithmeticError, Rejected):
                        yield from (Fact(forms.released(change(form))) for form in _sides(clause.conclusion))

    def leading(self, form: Form) -> tuple[Form, int] | None:
        """The limit, or if there is none the factor and the power by which it grows."""
        with contextlib.suppress(ArithmeticError, Rejected):
            expand = Expansion(self.context.setting, self.to, self.to.side or 1)
            growth = max(0, -order(expanded := expand(form)))
            limit = forms.released(expand.limit(expanded.scaled(SMALL**growth)))
            if all(need.ratio.names or is_met(need) for need in expand.needs):
                return limit, growth
        return None

    def wild(self, form: Form) -> list[Any]:
        """The held names of its atoms whose own form says nothing of a limit."""
        found = ((name, self.leading(forms.alone(name.atom))) for name in forms.held(form).held)
        return [name for name, lead in found if lead is None or _turns(lead[0])]

    def bound(self, whole: Form) -> Bound | None:
        """With the known limits taken out of it."""
        rest, terms = whole, []
        for known in (t for t in self.limits if not t.unbounded):
            if weight := _multiple(rest, known.body, self.wild(known.body)):
                rest = forms.released(rest - weight * known.body)
                terms.append((weight, known.body, known.needs))
        found = self.leading(rest)
        if found is None or _turns(found[0]):
            return None
        return Bound(whole, (rest, tuple(terms)), *found)

    def guesses(self, body: Form, facts: Sequence[Fact]) -> Iterator[Form]:
        """Forms that may bound the body."""
        yield body
        for fact in facts:
            if weight := _multiple(body, fact.form, self.wild(body)):
                yield forms.released(body - weight * fact.form)
        yield from (known.body for known in self.limits)
        for fact in facts:
            terms = (Form([term]) for term in fact.form.terms.items())
            if small := Form.total((1, term) for term in terms if self.leading(term) == (Form(), 0)):
                yield from (small, small * small, Form.of(forms.atom("root", small)))

    def radii(self, facts: Sequence[Fact]) -> list[Ratio]:
        """Where a guard begins to hold, and failing that 1."""
        (variable, _), found = _variable(self.to), []
        size = variable if isinstance(variable, str) else forms.held(forms.norm(Vector.of(variable))).free[0]
        for form in (form for fact in facts for guard in fact.guards for form in _sides(guard)):
            ratio = forms.held(form)
            for name in (size, *forms.held(_absolute(size)).free):
                edge = solved_for(ratio, name) if name in ratio.free else None
                if edge and not any(n.endswith("'") for n in forms.parameters(edge)):
                    found.append(edge * (self.to.side or 1))
        return [*dict.fromkeys((*found[:2], ONE, *[HALF] * (not self.to.far)))]

    def holds(self, radius: Ratio, room: Form) -> bool:
        near = Satisfied(self.context.setting, self.to.within(radius, Inequality(room)))
        return not room or self.prover.show(self.plain, near, Effort.DIRECT, 1) is not None

    def by(self, claim: Satisfied, rule: InTheLimit) -> Proved | None:
        try:
            needed: Any = premises(claim, rule)
        except (Rejected, ArithmeticError):
            return None
        parts: list[Proved] = []
        for need in (needed[0], *(n for n in needed[1:] if isinstance(n, Satisfied) and as_limit(n.statement))):
            context = self.context if parts else self.plain
            if need == claim or (found := self.prover.show(context, need, Effort.DIRECT, 1)) is None:
                return None
            parts.append(found)
        return self.prover.by(self.plain, claim, rule, *parts)


def _quotients(context: Context) -> Iterator[tuple[Known, str]]:
    """The lines that divide by a real number, and that number."""
    for known in (known for known in reversed(context.known) if known.theorem):
        below = {name for c in known.inequality.form.terms.values() for name in c.denominator.free}
        yield from ((known, n) for n in sorted(below) if n not in context.integers and not isinstance(n, Held))


def _turns(form: Form) -> bool:
    """Whether it depends on the direction from which a point approaches."""
    return not DIRECTION.terms.keys().isdisjoint(forms.atoms_in(form))


def _absolute(name: str) -> Form:
    return forms.absolute(Form.of(Ratio.symbol(name)))


def _unprimed(name: Variable) -> Any:
    if isinstance(name, str):
        return Ratio.symbol(name.rstrip("'"))
    return Vector.of(forms.atom("point", name.args[0].rstrip("'")))


def _sides(statement: Statement) -> list[Form]:
    """The forms that a comparison says are not negative."""
    if isinstance(statement, Constraint):
        form = Form.of(statement.ratio)
        return {"==": [form, -form], "!=": []}.get(statement.relation, [form])
    return [statement.form] if isinstance(statement, Inequality) else []


def _multiple(form: Form, other: Form, names: Sequence[str]) -> Form | None:
    """How many times the other must be taken from the form for one of these atoms to go."""
    both = forms.held(form), forms.held(other)
    for name in (name for name in names if all(name in r.free and name not in r.denominator.free for r in both)):
        above, below = (r.substituted({name: ONE}) - r.substituted({name: ZERO}) for r in both)
        if below and name not in (both[0] - above / below * both[1]).free:
            return Form.of(above / below)
    return None


def squeezed(prover: Proving, context: Context, claim: Satisfied) -> Proved | None:
    """A limit, from the form of its body, from known limits, or from bounds that are known."""
    if (goal := as_limit(claim.statement)) is None:
        return None
    to, body = _Limits(prover, context, goal.approach), goal.body
    facts = list(islice(chain(to.facts(), to.cases(body)), 4 * _MOST_FACTS))
    found = filter(None, map(to.bound, dict.fromkeys(to.guesses(body, facts))))
    bounds = list(islice((b for b in found if (b.growth if goal.unbounded else not b.limit)), _MOST_BOUNDS))
    for radius in to.radii([*facts, Fact(body, goal.needs)]) if bounds else ():
        if goal.unbounded:
            lows = (b for b in bounds if to.holds(radius, body - b.whole))
            rules = [InTheLimit(to.to, radius, (b.parts,), body, goal.needs, b.growth) for b in islice(lows, 2)]
        else:
            sized = [
                *bounds[:1],
                *filter(None, map(to.bound, chain([Form()], (-b.whole for b in bounds)))),
                *bounds[1:],
            ]
            high = next((b for b in (*bounds, *sized) if to.holds(radius, b.whole - body)), None)
            low = high and next((b for b in sized if to.holds(radius, body - b.whole)), None)
            rules = [InTheLimit(to.to, radius, (low.parts, high.parts), body, goal.needs)] if high and low else []
        if proved := next(filter(None, (to.by(claim, rule) for rule in rules)), None):
            return proved
    return None


def _approaches(context: Context) -> Iterator[Approach]:
    stated = [s.statement for s in available(context) if not s.reason]
    known = [t.approach for t in _stated(context)]
    yield from known
    yield from (Approach(name + "'", "real", False, side) for _, name in _quotients(context) for side in (1, -1))
    named = {sort: str(name) for s in stated if not as_limit(s) for c in clauses(s) for name, sort in c.sorts.items()}
    if "real" in named:
        yield from (Approach(named["real"], "real", *end) for end in ((False, 1), (False, -1), (True, 1)))
    if ("whole" in named or any(k.general for k in context.known)) and not any(to.sort == "whole" for to in known):
        yield Approach(named.get("whole", "T'"), "whole", True, 1)


def in_the_limit(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    """A comparison, from the limits of inequalities that are known for all small numbers, or for all large ones."""
    lemmas, seen = list[Proved](), {Form()}
    for approach in dict.fromkeys(_approaches(context)):
        to = _Limits(prover, context, approach)
        for fact in islice(to.facts(), 4 * _MOST_FACTS):
            bound = to.bound(fact.form) if len(lemmas) < _MOST_FACTS else None
            if bound and not bound.growth and bound.limit not in seen and _bears_on(bound.limit, claim):
                limit = Satisfied(claim.setting, Inequality(bound.limit))
                again = _Limits(prover, replace(context, reasons=REASONS), approach) if fact.shown else to
                tries = (again.by(limit, InTheLimit(approach, radius, (bound.parts,))) for radius in to.radii([fact]))
                if found := next(filter(None, tries), None):
                    seen.add(bound.limit)
                    lemmas.append(replace(found, cost=1, cites=fact.shown.sources) if fact.shown else found)
    if not lemmas:
        return None
    return prover.using(context, claim, lemmas, lambda inner, rest: prover.show(inner, rest, Effort.DIRECT, 3))


def _bears_on(limit: Form, claim: Entailed) -> bool:
    own, asked = ({*forms.held(form).free} for form in (limit, claim.goals[0].form))
    return not own.isdisjoint(asked)
