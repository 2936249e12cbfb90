"""Signs of formulas with exp and log in several parameters, as polynomial problems.

Both exp(u) and log(v) give a point on the graph of exp: (u, exp u) and (log v, v). Sums of such points give others.
The graph rises, and lies above its tangents. z3 is told only those instances of this that its last model broke.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

from symgd.algebra.points import holds
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import exp
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import rebuild, substitute
from symgd.core.terms import HALF, ONE, ZERO, Term, node, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Instance, Solver
from symgd.kernel.theorems import Rejected, Theorem, infer
from symgd.search.prover import Prover
from symgd.search.smt import point_of

_MOST_CALLS = 8
_ROUNDS = 16
_A, _B = var("a"), var("b")
_TANGENT = Sign(exp(_B) - exp(_A) * (1 + _B - _A), ">=", Domain())
_RISING = {r: Sign(exp(_B) - exp(_A), r, Domain((Condition(_B - _A, r),))) for r in (">=", ">")}
Prove = Callable[[Sign], Theorem | None]


class _Point(NamedTuple):
    x: Term
    y: Term

    def times(self, k: int) -> _Point:
        return _Point(k * self.x, self.y**k)


class _Link(NamedTuple):
    """One of the laws, between two points."""

    law: Sign
    a: _Point
    b: _Point

    @property
    def condition(self) -> Condition:
        a, b, relation = self.a, self.b, self.law.relation
        if self.law is _TANGENT:
            return Condition(b.y - a.y * (1 + b.x - a.x), relation)
        return Condition(b.y - a.y, relation, (Condition(b.x - a.x, relation),))


@cache
def _law(claim: Sign) -> Theorem | None:
    return Prover(Budget(30.0)).insist(claim)


def _root_in(t: Term) -> Term | None:
    """The square root of which the term is an odd power."""
    is_root = t.op == "pow" and t.args[1].rational is not None and t.args[1].rational.denominator == 2
    return node("pow", (t.args[0], HALF)) if is_root else None


def calls_in(claim: Sign) -> list[Term]:
    """Each exp, log and square root, after those inside it."""
    conditions = (part for c in claim.domain.conditions for part in (c, *c.when))
    parts = subterms(claim.term, *(c.term for c in conditions))
    found = {t if t.op in ("exp", "log") else _root_in(t) for t in parts}
    return sorted(filter(None, found), key=lambda t: (sum(1 for _ in subterms(t)), t.key))


def _links(points: Sequence[_Point]) -> Iterator[_Link]:
    """The plainest first."""
    origin = _Point(ZERO, ONE)

    def laws(pairs: Sequence[tuple[_Point, _Point]], *chosen: Sign) -> Iterator[_Link]:
        return (_Link(law, *pair) for law in chosen for a, b in pairs for pair in ((a, b), (b, a)))

    pairs = [(p, q.times(k)) for k in (1, -1) for p, q in combinations(points, 2)]
    sums = [(r, _Point(p.x + k * q.x, p.y * q.y**k)) for p, q, r in permutations(points, 3) for k in (1, -1)]
    rare = [*((p, q.times(k)) for k in (2, -2) for p, q in permutations(points, 2)), *sums]
    yield from laws([*((origin, p) for p in points), *pairs], *_RISING.values())
    yield from laws([(origin, p) for p in points], _TANGENT)
    yield from laws([*rare, *((r, s.times(-1)) for r, s in sums)], *_RISING.values())
    yield from laws(pairs, _TANGENT)


class _Abstraction:
    """A claim with a name for each exp, log and root, and what has been said of those names so far."""

    def __init__(self, claim: Sign) -> None:
        self.claim, self.values, self.links = claim, dict[str, Term](), list[_Link]()
        self._names = {t: self._name(t) for t in calls_in(claim)}
        self._named = cache(self._replaced)
        calls = [(self._named(t.args[0]), name, t.op) for t, name in self._names.items()]
        self.points = [_Point(u, name) if op == "exp" else _Point(name, u) for u, name, op in calls if op != "pow"]
        self.conditions = [c.mapped(self._named) for c in claim.domain.conditions]
        self.conditions += [Condition(p.y, ">") for p in self.points]
        for u, name, _ in (call for call in calls if call[2] == "pow"):
            self.conditions += [Condition(name, ">="), Condition(name**2 - u, "==")]

    def _name(self, value: Term) -> Term:
        self.values[name := f"call {len(self.values)}"] = value
        return var(name)

    def _replaced(self, t: Term) -> Term:
        if (root := _root_in(t)) is not None:
            return self._names[root] ** (2 * t.args[1])
        return self._names.get(t) or (rebuild(t, [self._named(a) for a in t.args]) if t.args else t)

    def real(self, t: Term) -> Term:
        return substitute(t, self.values)

    @property
    def general(self) -> Sign:
        return Sign(self._named(self.claim.term), self.claim.relation, Domain().where(*self.conditions))

    def refine(self, model: Mapping[str, Term]) -> bool:
        """Add the first link that the model breaks, if there is one."""
        point = dict.fromkeys(self.general.domain.free | {n for p in self.points for t in p for n in t.free}, ZERO)
        point |= model
        for link in (link for link in _links(self.points) if link not in self.links):
            with contextlib.suppress(SymgdError):
                if not holds([link.condition], point):
                    self.links.append(link)
                    self.conditions.append(
                        link.condition.mapped(self._polynomial) if link.condition.when else link.condition
                    )
                    return True
        return False

    def _polynomial(self, t: Term) -> Term:
        """z3 is given a condition with a guard only if both are polynomials, so any other term gets a name."""
        if t.degree is not None:
            return t
        self.conditions.append(Condition((name := self._name(self.real(t))) - t, "=="))
        return name


def by_the_graph(claim: Sign, prove: Prove, work: int, seconds: float) -> Theorem | None:
    """`prove` is for the conditions under which the calls are defined."""
    calls, has_guards = calls_in(claim), any(c.when for c in claim.domain.conditions)
    # z3 is given roots anyway, except in a condition with a guard.
    if not 0 < len(calls) <= _MOST_CALLS or not (has_guards or any(t.op != "pow" for t in calls)):
        return None
    with contextlib.suppress(Rejected, SymgdError, Unwieldy):
        abstraction, budget = _Abstraction(claim), Budget(seconds)
        for _ in range(_ROUNDS):
            try:
                solved = infer(abstraction.general, Solver(False, work, seconds))
            except Rejected as rejection:
                budget.check()
                if not (rejection.near and abstraction.refine(point_of(rejection.near))):
                    return None
            else:
                return _instance(abstraction, solved, prove)
    return None


def _instance(abstraction: _Abstraction, solved: Theorem, prove: Prove) -> Theorem:
    real, claim = abstraction.real, abstraction.claim
    uses = {(real(link.condition.term), link.law.relation): link for link in abstraction.links}

    def one(need: Any) -> Theorem | None:
        if need == solved.claim:
            return solved
        if need in (_TANGENT, *_RISING.values()):
            return _law(need)
        if link := uses.get((need.term, need.relation)):
            with contextlib.suppress(Rejected):
                return infer(need, Instance(link.law, (("a", real(link.a.x)), ("b", real(link.b.x)))), each)
        return None if need == claim else prove(need)

    def each(needed: Sequence[Any]) -> list[Theorem | None]:
        return list(map(one, needed))

    return infer(claim, Instance(solved.claim, tuple(abstraction.values.items())), each)
