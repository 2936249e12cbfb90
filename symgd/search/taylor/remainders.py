"""Proofs that a Taylor remainder stays within a bound."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symgd.algebra.intervals import evident
from symgd.core.conditions import Condition
from symgd.core.terms import Term, var
from symgd.kernel.formulas.claims import Convex, Sign
from symgd.kernel.formulas.signs import Cases
from symgd.kernel.taylor.rules import Lagrange, Tangents, TaylorModels, Termwise
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, given, infer, premises
from symgd.search.closed_forms import exact_zeros
from symgd.search.effort import HEAVY, LIGHT, MEDIUM, Effort, Search
from symgd.search.formulas.convexity import looks_convex
from symgd.search.formulas.counterexamples import looks_true
from symgd.wording.formulas.arguments import argument, solver_note

Argument = tuple[Theorem, list[str]]


def within_bound(search: Search, goal: Sign, claim: Lagrange, remainder: Term) -> Argument | None:
    """A proof of `goal`, which is that `claim` holds of this remainder, and its wording."""
    attempts = ((method, most) for most in (LIGHT, MEDIUM) for method in (_by_taylor, _near_and_far))
    return next(filter(None, (method(search, goal, claim, remainder, most) for method, most in attempts)), None)


def _by_taylor(search: Search, goal: Sign, claim: Lagrange, remainder: Term, most: Effort) -> Argument | None:
    """By Taylor's theorem or by Taylor models, on the whole domain."""
    for rule, shown, reason in _rules(claim, remainder) if claim.bound.free or most is LIGHT else ():
        if (proof := _by(search, goal, rule, most)) is not None:
            return proof, [reason, *(argument(*proof.premises[-shown:]) if shown and proof.premises else [])]
    return None


def _near_and_far(search: Search, goal: Sign, claim: Lagrange, remainder: Term, most: Effort) -> Argument | None:
    """Taylor's theorem on a small box about the point, where both sides vanish, and any method on the rest.

    That proves bounds which are true but below Lagrange's estimate for the whole domain.
    """
    spans = {name: goal.domain.span(name) for name, _ in claim.centre}
    widths = {name: s.high - s.low for name, s in spans.items() if s.low is not None and s.high is not None}
    if not claim.bound.free or not 1 < len(widths) == len(spans) <= 3:
        return None
    for share in (Fraction(1, 4), Fraction(1, 10), Fraction(1, 32)):
        walls = [side * (var(x) - at) - share * widths[x] for x, at in claim.centre for side in (1, -1)]
        cuts, inner = [], goal
        for wall in walls:
            if not evident(Condition(-wall, ">="), inner.domain):
                cuts.append((inner, Cases(wall), needed := premises(inner, Cases(wall))))
                assert isinstance(needed[1], Sign)
                inner = needed[1]
        if not cuts or (found := _by_taylor(search, inner, claim, remainder, most)) is None:
            continue
        proof, lines = found
        for whole, rule, (outside, _, *rest) in reversed(cuts):
            if (proofs := _all(search, [outside, *rest], HEAVY)) is None:
                return None
            proof = infer(whole, rule, given(proof, *proofs))
        near = [f"Near the point, on {inner.domain}:", *(f"  {line}" for line in lines)]
        return proof, [*near, "On the rest of the domain the two sides are compared directly.", *solver_note(proof)]
    return None


def _rules(claim: Lagrange, remainder: Term) -> Iterator[tuple[Rule, int, str]]:
    """Each rule to try, how many of its last premises a reader should see, and its idea."""
    parts, top = (claim.f, claim.centre, claim.order, claim.bound), f"the derivatives of order {claim.order + 1}"
    if not claim.bound.free:
        idea = "Interval arithmetic on Taylor models shows that no point of the domain gives more."
        yield TaylorModels(remainder, claim.order, claim.bound, exact_zeros), 0, idea
        return
    yield Tangents(*parts), 2, "The bound plus f, and the bound minus f, are convex, so they lie above their tangents:"
    yield Termwise(*parts), 1, f"By Taylor's theorem, with {top} at their largest, this is enough:"
    yield claim, 2, f"By Taylor's theorem, it is enough to bound Lagrange's form with {top} taken at the point itself:"


def _by(search: Search, goal: Sign, rule: Rule, most: Effort) -> Theorem | None:
    try:
        needed = premises(goal, rule)
    except Rejected:
        return None
    if not all(looks_true(p) if isinstance(p, Sign) else isinstance(p, Convex) and looks_convex(p) for p in needed):
        return None
    proofs = _all(search, needed, most)
    return None if proofs is None else infer(goal, rule, given(*proofs))


def _all(search: Search, goals: Sequence[Claim], most: Effort) -> tuple[Theorem, ...] | None:
    proofs = []
    for goal in goals:
        if (proof := search.insist(goal, most)) is None:
            return None
        proofs.append(proof)
    return tuple(proofs)
