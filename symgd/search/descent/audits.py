"""Deciding the descent inequalities at given points."""

from __future__ import annotations

from collections.abc import Iterable

from symgd.core.balls import Coordinate
from symgd.core.function import Function
from symgd.core.terms import Term
from symgd.kernel.descent.lemma import (
    Descends,
    DescendsInMean,
    MeanDescentLemma,
    Move,
    SmoothEverywhere,
    StepByStep,
    order,
    sides,
)
from symgd.kernel.theorems import Not, Theorem, infer
from symgd.search.descent.ladder import Ladder, precisions
from symgd.search.effort import Search
from symgd.search.models.forms import derive
from symgd.search.models.lemma import grouping, weakened

_USUAL_BITS = 200


def bits_of(*points: tuple[Coordinate, ...]) -> int:
    return max([_USUAL_BITS, *(x[0].bit_length() for point in points for x in point if not isinstance(x, Term))])


def in_balls(bits: Iterable[int]) -> StepByStep:
    return StepByStep(tuple((each, "balls") for each in bits))


def settle_moves(search: Search, claim: Descends) -> Theorem | None:
    test, is_open = Ladder(claim.f, bits_of(*(move.point for move in claim.moves))), False
    for move in reversed(claim.moves):
        search.budget.check()
        if (holds := test.decide(move).holds) is False and move is claim.moves[-1]:
            return infer(Not(claim), test.rule([move]))
        is_open |= not holds
    return None if is_open else infer(claim, test.rule(claim.moves))


def in_mean(f: Function, beta: Term, batch: int, step: tuple[int, Move], ladder: list[int]) -> tuple[bool | None, int]:
    """Whether SGD's inequality holds for one move, and the first of the precisions that tells."""
    for bits in ladder:
        if (holds := order(*sides(f, beta, batch, step, bits))) is not None:
            break
    return holds, bits


def settle_in_mean(search: Search, claim: DescendsInMean) -> Theorem | None:
    ladder, found = precisions(bits_of(*(move.point for _, move in claim.moves))), []
    for step in claim.moves:
        search.budget.check()
        found.append(in_mean(claim.f, claim.beta, claim.batch, step, ladder))
    if found and found[-1][0] is False:
        return infer(Not(claim), in_balls([found[-1][1]]))
    return infer(claim, in_balls(bits for _, bits in found)) if all(holds for holds, _ in found) else None


def in_mean_everywhere(search: Search, claim: MeanDescentLemma, upper: Theorem | None) -> Theorem | None:
    """From an upper end for the β of f on all of ℝᵈ."""
    within = weakened(upper, claim.beta)
    return within and derive(search, claim, SmoothEverywhere(grouping(claim.f)), within)
