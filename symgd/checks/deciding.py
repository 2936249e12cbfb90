"""The steps that every question shares: is the formula defined, and does a claim hold at every point."""

from __future__ import annotations

import contextlib
import itertools

from symgd.core.balls import precision
from symgd.core.budget import Budget, OutOfTime
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import DomainError, SymgdError
from symgd.core.terms import ONE, var
from symgd.inputs.regions import assumed
from symgd.inputs.scope import Scope
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Not, Theorem
from symgd.results.verdict import Verdict
from symgd.search.effort import EFFORTS, LIGHT, MEDIUM, Search
from symgd.search.formulas.domains import crosses, simplified, some_point
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.prover import Prover
from symgd.search.sampling import BITS, Point, Sampler
from symgd.wording.phrases import place
from symgd.wording.text import ON, option, say

TRIED = (
    "No counterexample was found among thousands of points, and no proof by algebra, derivatives, intervals or z3.",
    say("A bounded domain ({}), fewer variables, or a little room in the claim would help.", option("on")),
)
UNSETTLED_DOMAIN = say(
    "It could not be settled whether the formula is defined on the whole domain. A smaller {} would help.", ON
)


def out_of_time(claim: str, timeout: object) -> Verdict:
    return Verdict.unknown(
        claim,
        f"The search reached its limit of {timeout} s, or of memory, with neither a proof nor a counterexample.",
        say("A longer {}, a bounded domain ({}) or fewer variables would help.", option("timeout"), option("on")),
    )


def verdict_of(theorem: Theorem | None, claim: str, defined: bool = True) -> Verdict:
    """What the search found. Unless the formula is known to be `defined` on all of `on`, only a witness counts."""
    if theorem is None:
        return Verdict.unknown(claim, *TRIED)
    if not defined and not isinstance(theorem.claim, Not):
        return Verdict.unknown(claim, UNSETTLED_DOMAIN)
    return Verdict.of(theorem, claim)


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
                raise DomainError(f"the formula is undefined {where}, inside the domain: it needs {need}. " + advice)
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
            return say("Try {}.", option("on", f'"{part}"'))
    return say("Give an {} on which the formula is defined, such as an interval for each variable.", ON)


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
