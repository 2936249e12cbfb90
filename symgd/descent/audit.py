"""States the descent inequality for a run, and has it decided."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.balls import Coordinate, as_ball, precision
from symgd.core.budget import Budget
from symgd.core.errors import InputError
from symgd.core.function import Function
from symgd.core.terms import Term
from symgd.core.workers import inline, seconds_in, within
from symgd.descent.constants import proved_smoothness, upper_end
from symgd.descent.course import Course
from symgd.descent.moves import Moves
from symgd.descent.sizes import Backtracking, Fixed, Scheduled
from symgd.inputs.values import constant
from symgd.kernel.descent.lemma import (
    Descends,
    DescendsInMean,
    DescentLemma,
    MeanDescentLemma,
    Move,
    StepByStep,
    is_quadratic,
)
from symgd.kernel.theorems import All, Each, Not, Theorem, given, infer
from symgd.results.verdict import Verdict
from symgd.search.descent.audits import in_balls, in_mean, in_mean_everywhere
from symgd.search.descent.ladder import Ladder, precisions
from symgd.search.models.lemma import by_smoothness
from symgd.search.prover import Prover
from symgd.wording.descent.steps import IN_MEAN, LEMMA, failing_step
from symgd.wording.text import say

Step: TypeAlias = tuple[tuple[Coordinate, ...], Term]
_DIRECT_WORK = 1_000_000
"""The operations worth spending on single steps, when a proved β covers them all."""
_COORDINATES_A_SECOND = 50_000
"""More than the kernel can get through, so no more are handed to it."""
_MOST_BATCHES = 100_000
_LATE = "Time ran out; raise timeout."


def audit(run: Course, beta: Any, timeout: float) -> Verdict:
    deadline = time.monotonic() + seconds_in(timeout)
    if run.plan.batch is not None:
        return _in_expectation(run, beta, deadline)
    if beta is not None:
        raise InputError("the descent lemma has no β in it; beta is for the audit of an SGD run")
    trace, sizes, landscape, f = run.trace, run.plan.sizes, run.trace.landscape, run.objective.function
    work, stated = run.steps * landscape.size * landscape.operations, _claim(LEMMA, run.steps)
    late = Verdict.unknown(stated, _LATE)
    if work > _DIRECT_WORK // 10 and isinstance(sizes, Backtracking):
        with inline():  # The kernel in this process remembers the moves that passed.
            return within(_left(deadline), late, _as_vetted, sizes, run.steps, stated)
    if work > _DIRECT_WORK * (1 if run.smoothness else 3) and isinstance(sizes, Fixed) and landscape.unconstrained:
        smoothness = run.smoothness or proved_smoothness(run.objective, _left(deadline) / 2)
        search = Prover(Budget(_left(deadline)))
        if (theorem := by_smoothness(search, DescentLemma(f, sizes.size), upper_end(smoothness))) is not None:
            reason = say(
                "$f$ is smooth everywhere, with {} and $η ≤ 1/β$, so it holds from any point.", str(smoothness)
            )
            return replace(Verdict.of(theorem, stated), reasons=(reason, *(smoothness.reasons if smoothness else ())))
    attempted = run.stopped_by in ("diverged", "left_domain") and isinstance(sizes, Fixed)
    points = [(trace.exact(t), sizes.exact(t + 1)) for t in range(min(run.steps + attempted, _most(run, deadline)))]
    return within(_left(deadline), late, _step_by_step, f, landscape, trace.bits, points, run.steps)


def _claim(inequality: str, steps: int) -> str:
    return say("{}, at every step of the run ({:,})", inequality, steps)


def _as_vetted(budget: Budget, sizes: Backtracking, taken: int, stated: str) -> Verdict:
    moves, test = tuple(sizes.moves[:taken]), Ladder(sizes.f, sizes.bits)
    ways = []
    for move in moves:
        budget.check()
        ways.append(test.decide(move).way)
    verdict = Verdict.of(infer(Descends(sizes.f, moves), StepByStep(tuple(ways))), stated)
    return replace(verdict, reasons=("Backtracking took each step only after the exact step had passed this test.",))


def _step_by_step(
    budget: Budget, f: Function, landscape: Landscape, bits: int, steps: Sequence[Step], taken: int
) -> Verdict:
    """The lemma for each (point, η). One beyond the `taken` is the step that ended the run; it can only refute."""
    test, stating, stated = Ladder(f, bits), Moves(landscape), _claim(LEMMA, taken)
    kinks, moves, notes, open_steps = Enclosures(landscape), list[Move](), list[str](), []
    known: dict[Step, Move] = {}
    ways = []
    for t, step in enumerate(steps, 1):
        budget.check()
        if step not in known:
            known[step] = stating.of_descent(test, *step)
            if known[step].slope is not None and not notes and _on_kink(kinks, step[0], test.precisions[0]):
                notes.append(
                    say("Step {} starts where pieces of $f$ meet; at a kink, $∇f$ is the slope that the run used.", t)
                )
        moves.append(known[step])
        holds, way = test.decide(moves[-1])
        ways.append(way)
        if holds is False:
            verdict = Verdict.of(infer(Not(Descends(f, tuple(moves))), StepByStep((way,))), stated)
            where = failing_step(f, t, moves[-1], ", which ended the run" * (t > taken))
            return replace(verdict, reasons=(where, verdict.reasons[1], *notes))
        if holds is None and t <= max(taken, 1):
            open_steps.append(t)
        if t % 1000 == 0 and not open_steps:
            budget.offer(Verdict.unknown(stated, f"It holds up to step {t:,}, where time ran out; raise timeout."))
    if open_steps:
        return Verdict.unknown(
            stated, f"Neither balls nor exact arithmetic could order the sides at step {open_steps[0]}."
        )
    if len(steps) < taken:
        return Verdict.unknown(stated, f"It holds up to step {len(steps):,}, where time ran out; raise timeout.")
    verdict = Verdict.of(infer(Descends(f, tuple(moves[:taken])), StepByStep(tuple(ways[:taken]))), stated)
    return replace(verdict, reasons=(verdict.reasons[0], *notes))


def _on_kink(f: Enclosures, point: tuple[Coordinate, ...], bits: int) -> bool:
    with precision(bits):
        return f.on_kink(list(map(as_ball, point)))


def _in_expectation(run: Course, beta: Any, deadline: float) -> Verdict:
    trace, stated, f = run.trace, _claim(IN_MEAN, run.steps), run.objective.function
    assert trace.sampled is not None and run.plan.batch is not None
    asked = None if beta is None else constant(beta, "beta")
    upper = upper_end(proved_smoothness(run.objective, _left(deadline) / 2))
    if (bound := asked or (upper.claim.value if upper else None)) is None:
        return Verdict.unknown(stated, say("No finite $β$ is proved for $f$; give one to test, as in audit(beta=10)."))
    work, everywhere = _work(trace.landscape, trace.sampled, run.plan.batch.size), None
    if trace.landscape.unconstrained:
        everywhere = in_mean_everywhere(Prover(Budget(_left(deadline))), MeanDescentLemma(f, bound), upper)
    if everywhere is not None:
        count = min(run.steps, 0 if work is None else _DIRECT_WORK // work)
        chosen = [1 + k * run.steps // count for k in range(count)]
    elif work is None:
        return Verdict.unknown(
            stated, say("$β$ is not proved everywhere, and there are too many batches to average over.")
        )
    else:
        chosen = list(range(1, 1 + min(run.steps, _most(run, deadline) // 10)))
    sizes = run.plan.sizes
    eta = sizes.formula.term if isinstance(sizes, Scheduled) else sizes.exact(1)
    claim = DescendsInMean(f, bound, run.plan.batch.size, tuple((t, Move(trace.exact(t - 1), eta)) for t in chosen))
    late = Verdict.unknown(stated, _LATE) if everywhere is None else Verdict.of(everywhere, stated)
    if everywhere is not None and not chosen:
        return late
    return within(_left(deadline), late, _every_batch, claim, trace.sampled, everywhere, trace.bits, run.steps)


def _work(landscape: Landscape, sampled: Landscape, batch: int) -> int | None:
    """The operations that averaging takes at one point, or None if there are too many batches to list."""
    draws = 1 if is_quadratic(Enclosures(landscape)) else batch
    if draws > 20 or (draws > 1 and sampled.size**draws > _MOST_BATCHES):
        return None
    return sampled.size * sampled.operations + sampled.size**draws * landscape.size * landscape.operations


def _every_batch(
    budget: Budget, claim: DescendsInMean, sampled: Landscape, everywhere: Theorem | None, bits: int, taken: int
) -> Verdict:
    """Average over the rows at each of the claim's moves, which do not yet say their slopes."""
    stating, stated, confirmed = Moves(sampled), _claim(IN_MEAN, taken), {}
    ladder = precisions(bits)[: 1 if everywhere else None]
    for t, move in claim.moves:
        for slope in stating.slopes(move.point):
            budget.check()
            holds, used = in_mean(claim.f, claim.beta, claim.batch, step := (t, replace(move, slope=slope)), ladder)
            if holds is False:
                return Verdict.of(infer(Not(replace(claim, moves=(step,))), in_balls([used])), stated)
            if holds:
                confirmed[step] = used
            if holds or (slope is None and not Enclosures(sampled).has_ties):
                break
    if everywhere is None and len(confirmed) < taken:
        return Verdict.unknown(stated, f"Averaging over the rows settled {len(confirmed):,} of the steps.")
    theorem = infer(replace(claim, moves=tuple(confirmed)), in_balls(confirmed.values()))
    if everywhere is not None:
        both = All((everywhere.claim, theorem.claim))
        theorem = infer(both, Each(), given(everywhere, theorem)) if confirmed else everywhere
    verdict = Verdict.of(theorem, stated)
    return replace(verdict, reasons=(*verdict.reasons, "A single step may still go uphill."))


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


def _most(run: Course, deadline: float) -> int:
    return int(min(_left(deadline), 100) * _COORDINATES_A_SECOND) // run.trace.width + 10
