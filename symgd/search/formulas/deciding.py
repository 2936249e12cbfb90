"""Proving or refuting a claim about written-out formulas. A witness is sought before each pass of the prover."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from symgd.algebra.intervals import evident
from symgd.core.balls import precision
from symgd.core.domain import Condition, Domain
from symgd.core.terms import ZERO, Term, summands
from symgd.kernel.formulas.claims import (
    Comparison,
    Convex,
    Counterexample,
    Curved,
    Equal,
    Holds,
    OtherShape,
    Pointwise,
    Sign,
    first_test,
)
from symgd.kernel.formulas.curvature import Beta, Bowl, Exceeded, IsConvex, level
from symgd.kernel.theorems import AtMost, Not, Rejected, Theorem, infer
from symgd.search.effort import EFFORTS, LIGHT, MEDIUM, Search
from symgd.search.formulas import domains
from symgd.search.formulas.constants.composing import settle_by_composition
from symgd.search.formulas.convexity.recognising import FEW, Recogniser, is_small
from symgd.search.formulas.convexity.structure import READINGS, doubtful
from symgd.search.formulas.convexity.witnesses import Surveyor
from symgd.search.formulas.forms.templates import split_affine
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.sampling import BITS

_MOST_KINKS = 20
_MOST_SURVEYED = 8
"""In more variables, a proof is sought before the Hessian is written out and sampled."""


def settle_statement(search: Search, claim: Holds | Equal, names: Iterable[str] = ()) -> Theorem | None:
    """The claim or its negation. A witness also gives a value to each of `names`."""
    if isinstance(claim, Equal) and not claim.fits:
        return infer(Not(claim), OtherShape())
    conditions = [*claim.needed, *(comparison.condition for comparison in claim.comparisons)]
    sides = (side.free for comparison in claim.comparisons for side in (comparison.left, comparison.right))
    names = sorted(frozenset(names).union(*sides, *(c.free for c in conditions)))
    goals = [Sign(c.term, c.relation, claim.domain.where(*c.when)) for c in conditions]
    for effort in EFFORTS:
        for goal in goals:
            if (point := counterexample(search.budget, goal, effort is not LIGHT, search.hints, names)) is not None:
                with contextlib.suppress(Rejected):
                    return infer(Not(claim), Counterexample(point))
        goals = [goal for goal in goals if search.prove(goal, effort) is None]
        if not goals and (theorem := search.by(claim, Pointwise(), effort)) is not None:
            return theorem
    return None


def always(condition: Condition, domain: Domain) -> Holds:
    """The claim that a condition holds on a domain, wherever its term is defined."""
    return Holds((Comparison(condition.term, condition.relation, ZERO),), domain.where(*condition.when))  # type: ignore[arg-type]


def proves(search: Search, condition: Condition, domain: Domain) -> bool:
    """Whether a side condition can be proved. No verdict rests on this answer."""
    if evident(condition, domain):
        return True
    theorem = settle_statement(search, always(condition, domain))
    return theorem is not None and not isinstance(theorem.claim, Not)


def settle_curvature(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    question, beta = level(claim)
    assert isinstance(beta, Term)
    is_large = not is_small(goal := Convex(-question.f, question.variables, question.domain))
    if is_large and (theorem := _at_size(search, claim, goal)) is not None:
        return theorem
    surveyor = Surveyor(search.budget, question, beta)
    for effort in (*EFFORTS, None):
        with precision(BITS):
            evidence = surveyor.witness(effort is not LIGHT, search.hints)
        if evidence is not None:
            return infer(Not(claim), Exceeded(evidence))
        if effort is not None and (theorem := search.by(claim, Bowl(), effort)) is not None:
            return theorem
    return None


def _at_size(search: Search, claim: IsConvex | AtMost[Beta], goal: Convex) -> Theorem | None:
    """Convexity by the form of f, or a witness on a line. Each takes time about linear in the size of f."""
    question, beta = level(claim)
    assert isinstance(beta, Term)
    readings = {**READINGS, Curved: lambda curved, _: domains.rules(curved, search)}
    quick = Recogniser(search, LIGHT, readings)
    if isinstance(claim, IsConvex) and (theorem := quick.by(claim, Bowl())) is not None:
        return theorem
    if not isinstance(claim, IsConvex) and goal.variables[1:] and (theorem := settle_by_composition(search, claim)):
        return theorem
    kinks = sum(first_test(part, goal.variables) is not None for part in summands(goal.term))
    if len(goal.variables) <= FEW and kinks <= _MOST_KINKS:
        return None
    from symgd.search.formulas.convexity.slices import Slicer  # It loads NumPy.

    is_convex = isinstance(claim, IsConvex)
    if is_convex and question.f.degree != 2:
        suspects = [-part for part in doubtful(goal, quick)]
    else:
        suspects = split_affine(question.f, goal.variables)[1]
    if (evidence := Slicer(search.budget, question, beta, suspects).witness()) is not None:
        return infer(Not(claim), Exceeded(evidence))
    if is_convex and (theorem := Recogniser(search, MEDIUM, readings).by(claim, Bowl())) is not None:
        return theorem
    if is_convex and (theorem := settle_by_composition(search, claim)) is not None:
        return theorem
    return search.by(claim, Bowl(), LIGHT) if len(goal.variables) > _MOST_SURVEYED else None
