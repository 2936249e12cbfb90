"""Arguments for the descent lemma, and starts from which it fails."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import Term
from symgd.kernel.descent_lemma import DescentLemma, Route
from symgd.kernel.goals import Proof, Rejected, Sign
from symgd.kernel.regularity import analytic, substituted
from symgd.search.counterexamples import counterexample, looks_true
from symgd.search.domains import simplified
from symgd.search.effort import Effort, Search
from symgd.search.renaming import span_of
from symgd.search.sampling import Point


@dataclass(frozen=True)
class Argument:
    route: Route
    beta: Term
    proofs: list[Proof]


def failing_start(search: Search, lemma: DescentLemma, thorough: bool) -> Point | None:
    """A start, off any kink, whose step ends where f is undefined or too high."""
    step = lemma.step(lemma.f)
    regular = (Condition(g.term, g.relation, g.domain.conditions) for g in analytic(lemma.f, lemma.variables, Domain()))
    starts, needed = lemma.starts.where(*regular), [substituted(c, step.end) for c in lemma.conditions]
    for claim in (*needed, Condition(step.promised - step.after, ">=")):
        goal = Sign(claim.term, claim.relation, starts.where(*claim.when))
        if (
            point := counterexample(
                search.budget, goal, thorough, search.hints, [*lemma.variables, *lemma.f.free, *lemma.size.free]
            )
        ) is not None:
            return point
    return None


def arguments(search: Search, lemma: DescentLemma, effort: Effort) -> Iterator[Argument]:
    """By the theorem on the whole domain of f, on the starts, or on a box around all steps; and then directly."""
    fixed = [c for c in lemma.starts.conditions if c.free.isdisjoint(lemma.variables)]
    whole = simplified(search, Domain((*fixed, *lemma.conditions)))
    ends = lemma.step(lemma.f).end
    around = []
    for name in lemma.variables:
        for condition in (
            *lemma.starts.span(name).conditions(name),
            *span_of(ends[name], lemma.starts).conditions(name),
        ):
            wanted = (condition, substituted(condition, ends))
            around += [condition] if all(looks_true(Sign(c.term, c.relation, lemma.starts)) for c in wanted) else []
    for region in dict.fromkeys([whole, simplified(search, lemma.starts), whole.where(*around), None]):
        with contextlib.suppress(Rejected, SymgdError):
            goals, proofs = lemma.goals(Route(region)), []
            if all(looks_true(goal) for goal in goals if isinstance(goal, Sign)):
                for goal in goals:
                    if (proof := search.prove(goal, effort)) is None:
                        break
                    proofs.append(proof)
                else:
                    yield Argument(Route(region), 1 / lemma.size, proofs)
