"""The steps that every question shares: is the formula defined, and does a claim hold at every point."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy

from symgd.algebra.points import value_at
from symgd.core.balls import precision
from symgd.core.budget import Budget, OutOfTime
from symgd.core.conditions import Condition
from symgd.core.constants import shown
from symgd.core.domain import Domain, Span
from symgd.core.errors import DomainError, SymgdError
from symgd.core.printing import brief
from symgd.core.terms import ONE, ZERO, Term, var
from symgd.inputs.regions import assumed
from symgd.inputs.scope import Scope
from symgd.kernel import verdicts
from symgd.kernel.goals import Goal, Proof, Sign
from symgd.results.verdict import Verdict
from symgd.search.effort import EFFORTS, LIGHT, MEDIUM, Search
from symgd.search.formulas.counterexamples import counterexample
from symgd.search.formulas.curvature_from_below import shortest
from symgd.search.formulas.domains import crosses, is_in, simplified, some_point
from symgd.search.prover import Prover
from symgd.search.sampling import BITS, Point, Sampler, approximately
from symgd.symbolic.conversion import to_sympy
from symgd.wording.formulas.arguments import argument, place

TRIED = (
    "No counterexample was found among thousands of points, and no proof by algebra, derivatives, intervals or z3.",
    "A bounded domain (on=), fewer variables, or a little room in the claim would help.",
)
UNSETTLED_DOMAIN = (
    "It could not be settled whether the formula is defined on the whole domain. A smaller `on` would help."
)


def out_of_time(claim: str, timeout: object) -> Verdict:
    return Verdict.unknown(
        claim,
        f"The search reached its limit of {timeout} s, or of memory, with neither a proof nor a counterexample.",
        "A longer timeout=, a bounded domain (on=) or fewer variables would help.",
    )


@dataclass(frozen=True)
class Comparison:
    """`left relation right`, with what a reader calls the two sides."""

    left: Term
    relation: str
    right: Term
    labels: tuple[str, str] = ("the left side", "the right side")

    @property
    def condition(self) -> Condition:
        return Condition.comparing(self.left, self.relation, self.right)

    def failure(self, point: Point) -> tuple[list[str], dict[str, sympy.Basic]]:
        """Both sides at a point where the comparison fails."""
        left, right = (shortest(value_at(side, point)) for side in (self.left, self.right))
        opening = f"At {place(point)}, {self.labels[0]}" if point else self.labels[0][0].upper() + self.labels[0][1:]
        lines = [f"{opening} is {shown(left)} and {self.labels[1]} is {shown(right)}."]
        gap = shortest(left - right)
        if gap.rational != 0 and abs(approximately(gap)) < abs(approximately(left)) / 1000:
            lines.append(f"They differ by {shown(gap)}.")
        return lines, dict(zip(self.labels, (to_sympy(left), to_sympy(right)), strict=True))


def settle(
    search: Search,
    wording: str,
    comparisons: Sequence[Comparison],
    domain: Domain,
    *,
    needed: Sequence[Condition] = (),
    names: Sequence[str] = (),
    undefined: Callable[[Condition, Point], str] = lambda need, point: f"At {place(point)}, {need} fails.",
    provable: bool = True,
) -> Verdict:
    """Whether the `needed` conditions and then the comparisons hold on the whole domain.

    The sides must be defined wherever the domain's conditions and `needed` hold. Unless `provable`, only refute.
    """
    claims = [*needed, *(comparison.condition for comparison in comparisons)]
    goals = [Sign(c.term, c.relation, domain.where(*c.when)) for c in claims]
    names = sorted(
        {*names, *(name for c in comparisons for name in c.left.free | c.right.free)}.union(*(c.free for c in claims))
    )
    proofs: dict[Goal, Proof] = {}
    for effort in EFFORTS:
        for index, goal in enumerate(goals):
            point = (
                None
                if goal in proofs
                else counterexample(search.budget, goal, effort is not LIGHT, search.hints, names)
            )
            if point is not None and index < len(needed):
                return verdicts.refuted_at(
                    wording, claims[: index + 1], domain, point, [undefined(claims[index], point)]
                )
            if point is not None and is_in(Domain(tuple(needed)), point):
                lines, values = comparisons[index - len(needed)].failure(point)
                return verdicts.refuted_at(wording, [claims[index]], domain, point, lines, values)
        for goal in goals:
            if goal not in proofs and (proof := search.prove(goal, effort)) is not None:
                proofs[goal] = proof
        if all(goal in proofs for goal in goals):
            if not provable:
                return Verdict.unknown(wording, UNSETTLED_DOMAIN)
            found = [proofs[goal] for goal in goals]
            return verdicts.proved(wording, goals, found, argument(*found[len(needed) :]))
    return Verdict.unknown(wording, *TRIED)


def decide(budget: Budget, claim: Condition, domain: Domain, wording: str) -> Verdict:
    """Whether a claim holds at every point of a domain on which its term is defined."""
    comparison = Comparison(claim.term, claim.relation, ZERO, (brief(claim.term, 60), "the other side"))
    return settle(Prover(budget), wording, [comparison], domain.where(*claim.when))


def require_defined(budget: Budget, scope: Scope, search: Search | None = None) -> bool:
    """Raise `DomainError` if the domain is empty, or the formula undefined inside `on`. False if that stays open.

    Points on the edge of `on` are left out where the formula is undefined, and names that `on` does not mention range
    over all values at which it is defined. A symbol's assumptions only narrow the domain.
    """
    search = search or Prover(budget)
    implied = set(assumed(scope.symbols))
    mentioned = Domain(tuple(c for c in scope.on.conditions if c not in implied)).free
    natural = [c for c in scope.conditions if mentioned.isdisjoint(c.free.intersection(scope.variables) or c.free)]
    inside, settled = _interior(scope.on).where(*natural), True
    for need in scope.conditions:
        if need in natural:
            continue
        goal = Sign(need.term, need.relation, inside.where(*need.when))
        for effort in EFFORTS:
            if search.prove(goal, effort) is not None:
                break
            point = counterexample(budget, goal, effort is not LIGHT, search.hints)
            if where := f"at {place(point)}" if point else _sign_change(need, inside):
                advice = suggestion(search, scope.domain, point)
                raise DomainError(f"the formula is undefined {where}, inside the domain: it needs {need}. {advice}")
        else:
            settled = False
    if some_point(scope.domain) is None:
        if search.insist(Sign(-ONE, ">=", scope.domain), MEDIUM) is not None:
            raise DomainError(f"the domain is empty: no point satisfies {', '.join(map(str, scope.domain.conditions))}")
        return False
    return settled


def _interior(on: Domain) -> Domain:
    box = (
        span if span.bounded and span.low is span.high else Span(span.low, span.high, True, True)
        for span in on.spans.values()
    )
    others = (
        Condition(c.term, ">", c.when) if c.relation == ">=" and Condition(-c.term, ">=") not in on.others else c
        for c in on.others
    )
    return Domain((*(c for name, span in zip(on.spans, box, strict=True) for c in span.conditions(name)), *others))


def _sign_change(need: Condition, domain: Domain) -> str:
    if need.relation != "!=" or domain.others:
        return ""
    with precision(BITS):
        points = list(Sampler([need.term], domain).points())
    try:
        pairs = ((a, b) for a, b in itertools.combinations(points, 2) if crosses((need,), a, b))
        return next((f"at a point between {place(a)} and {place(b)}" for a, b in pairs), "")
    except SymgdError:
        return ""


def suggestion(search: Search, domain: Domain, avoided: Point | None) -> str:
    """A part of the domain to ask about instead. The search for one is short, so that it never costs the error."""
    with contextlib.suppress(OutOfTime):
        if (part := _plain_part(Prover(Budget(min(1.0, search.budget.remaining / 2))), domain, avoided)) is not None:
            return f'Try on="{part}".'
    return "Give an `on` on which the formula is defined, such as an interval for each variable."


def _plain_part(search: Search, domain: Domain, avoided: Point | None) -> Domain | None:
    simple = simplified(search, domain)
    for side in (1, -1):
        sided = Domain(
            tuple(Condition(side * c.term, ">") if c.relation == "!=" and not c.when else c for c in simple.conditions)
        )
        cuts = [()] + [(Condition(side * (var(name) - x), ">"),) for name, x in (avoided or {}).items()]
        for part in (simplified(search, sided.where(*cut)) for cut in [*cuts, tuple(c for cut in cuts for c in cut)]):
            if not part.others and some_point(part) is not None:
                return part
    return None
