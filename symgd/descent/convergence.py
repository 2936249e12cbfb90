"""Tests the hypotheses of the convergence theorem that fits a run, and measures the run against it."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from flint import arb

from symgd.checks.curvature import check_convex, smoothness, strong_convexity
from symgd.checks.schedules import check_schedule
from symgd.core.atoms import apply
from symgd.core.balls import Coordinate, as_term, ball, precision, to_fraction
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.function import Function
from symgd.core.workers import seconds_in, within
from symgd.descent.audit import audit
from symgd.descent.constants import upper_end
from symgd.descent.course import Course
from symgd.descent.endings import is_stuck
from symgd.descent.outlook import (
    ATTAINED,
    CONVEX,
    DESCENDS,
    GAP,
    SCHEDULE,
    SMALL_STEP,
    SMOOTH,
    SMOOTH_ROWS,
    STRONGLY_CONVEX,
    Convergence,
    Sample,
)
from symgd.descent.sizes import Backtracking, Fixed, Scheduled, Sizes
from symgd.inputs.objective import Objective
from symgd.inputs.values import whole
from symgd.kernel.descent.convergence import Distance, Gap, GapAfter, MeanGapAfter, Offset
from symgd.kernel.formulas.curvature import Beta, Mu
from symgd.kernel.theorems import Not, Theorem
from symgd.results.bound import Bound
from symgd.results.display import Picture
from symgd.results.verdict import Status, Verdict
from symgd.search.descent.gaps import Bearings, never_flat
from symgd.search.descent.hypotheses import is_smooth, smooth_rows, smooth_within, strongly_convex
from symgd.search.descent.questions import bearings_of, upper_beta
from symgd.search.effort import Search
from symgd.search.prover import Prover
from symgd.wording.phrases import shown
from symgd.wording.text import say

T = TypeVar("T", Verdict, Bound)
REACH = 10**8
"""More steps than a run can keep."""
_SHRINKAGE = 10**6
_LATE = "time ran out"


@dataclass(frozen=True)
class _Facts:
    """What the theorems need of a run."""

    objective: Objective
    f: Function
    batch: int
    sizes: Sizes
    start: tuple[Coordinate, ...]
    end: tuple[Coordinate, ...]
    bits: int
    beta: Bound | None
    failed: bool
    """The run ended on a step that it could not take."""
    descends: bool
    """It is not in doubt that every step obeys the descent lemma. That audit is large, and stays with the caller."""
    visited: Mapping[int, tuple[Coordinate, ...]]
    """The iterates that the history is about, in order."""
    caveat: str
    """What follows the statement of any theorem."""


def convergence(run: Course, *, history: Sequence[int] = (), timeout: float = DEFAULT_TIMEOUT) -> Convergence:
    """The convergence theorem for a run, with a verdict on each hypothesis, and its promise beside the outcome.

    `history` lists earlier steps at which to compare the two as well.
    """
    if not isinstance(run, Course):
        raise InputError("convergence takes what gradient_descent or sgd returned")
    deadline, trace, plan = time.monotonic() + seconds_in(timeout), run.trace, run.plan
    if plan.batch:
        theorem = say("Robbins–Monro: under these hypotheses SGD's $f(w)$ tends to $min f$, with probability 1.")
        names = [CONVEX, SMOOTH, SMOOTH_ROWS, ATTAINED, SCHEDULE]
    else:
        theorem = say("Convex descent: under these hypotheses $f(w) − min f ≤ ‖w₀ − w*‖²/(2·Σ η)$.")
        on_steps = [SMOOTH, SMALL_STEP] if isinstance(plan.sizes, Fixed) else [DESCENDS]
        on_steps += [SMOOTH] * trace.landscape.kinked
        names = [CONVEX, *on_steps, ATTAINED]
    caveat = "" if trace.landscape.unconstrained else " The steps must stay in the domain."
    hypotheses = {name: Verdict.unknown(name, _LATE) for name in names if name != DESCENDS}
    audited = {DESCENDS: audit(run, None, timeout / 2)} if DESCENDS in names else {}
    ends = trace.exact(0), trace.exact(run.steps)
    batch = plan.batch.size if plan.batch else 0
    visited = {t: trace.exact(t) for t in sorted(whole(t, "a step of the history", 0, run.steps) for t in history)}
    beta = run.smoothness and replace(run.smoothness, picture=None)
    failed = run.stopped_by in ("diverged", "left_domain", "undecided") or is_stuck(run)
    descends = all(verdict.status is Status.PROVED for verdict in audited.values())
    sizes = replace(plan.sizes, moves=[]) if isinstance(plan.sizes, Backtracking) else plan.sizes
    f = run.objective.function
    facts = _Facts(run.objective, f, batch, sizes, *ends, trace.bits, beta, failed, descends, visited, caveat)
    report = Convergence(theorem + caveat, run.steps, hypotheses)
    report = within(max(deadline - time.monotonic(), 0.001), report, _study, facts, report, stopped=_cut_short)
    hypotheses = {**dict.fromkeys(names), **report.hypotheses, **audited}  # type: ignore[dict-item]
    return replace(report, hypotheses=hypotheses, picture=Picture("convergence", run))


def _cut_short(report: Convergence, cause: str) -> Convergence:
    unanswered = {name: Verdict.unknown(name, cause) for name, v in report.hypotheses.items() if _LATE in v.reasons}
    return replace(report, hypotheses={**report.hypotheses, **unanswered})


def _study(budget: Budget, facts: _Facts, report: Convergence) -> Convergence:
    def ask(question: Callable[..., T], otherwise: Callable[[str], T]) -> T:
        try:
            # A picture holds the objective, whose data would be copied with every offer.
            return replace(question(facts.objective, timeout=_share(budget)), picture=None)
        except (DomainError, LimitError, Undecided) as error:
            return otherwise(str(error))

    def learn(verdicts: Mapping[str, Verdict], **fields: Any) -> None:
        nonlocal report
        report = replace(report, hypotheses={**report.hypotheses, **verdicts}, **fields)
        budget.offer(report)

    def attained(
        theorem: Theorem | None, otherwise: str = "no zero of the gradient has been found"
    ) -> dict[str, Verdict]:
        return {ATTAINED: _verdict(theorem, ATTAINED, otherwise)}

    search, f = Prover(budget), facts.f
    convexity = ask(check_convex, lambda why: Verdict.unknown(CONVEX, why))
    learn({CONVEX: convexity})
    beta = facts.beta or ask(smoothness, lambda why: Bound.of(Beta(f), (), [why]))
    learn({name: verdict for name, verdict in _on_steps(search, facts, beta) if name in report.hypotheses}, beta=beta)
    if convexity.theorem is None or isinstance(convexity.theorem.claim, Not):
        learn(attained(never_flat(search, f), say("it is sought only for a convex $f$")))
        return report
    mu = ask(strong_convexity, lambda why: Bound.of(Mu(f), (), [why]))
    learn({}, mu=mu)
    if (strong := strongly_convex(mu.theorems)) is not None and not facts.batch:
        theorem = say(
            "Strongly convex descent: under these hypotheses each step multiplies {} by at most $1 − ημ$.", GAP
        )
        verdict = replace(Verdict.of(strong, STRONGLY_CONVEX), reasons=(mu.line, *mu.reasons))
        learn({STRONGLY_CONVEX: verdict}, theorem=theorem + facts.caveat)
    bearings = Bearings(search, f, convexity.theorem, strong, 3 * facts.bits + 128)
    exists = bearings.attained()
    learn(attained(exists), **_measures(facts, bearings))
    if not (exists and isinstance(exists.claim, Not)) and bearings.locate([facts.end, facts.start], bool(exists)):
        exists = bearings.attained()
    learn(attained(exists or never_flat(search, f), "no zero of the gradient was found"), **_measures(facts, bearings))
    applies = report.applies and facts.descends
    promise = _promise(facts, report, bearings) if applies else lambda steps: None
    if applies and not (facts.batch or facts.failed):
        learn({}, **_reach(facts, report, bearings))
    if report.steps:
        learn({}, guaranteed_gap=promise(report.steps))
    gaps = {t: Gap(f, point) for t, point in facts.visited.items()}
    learn({}, history=tuple(Sample(t, _bound(gap, bearings.offset(gap)), promise(t)) for t, gap in gaps.items()))
    return report


def _share(budget: Budget) -> float:
    return max(budget.remaining / 3, 0.001)


def _verdict(theorem: Theorem | None, name: str, otherwise: str) -> Verdict:
    return Verdict.unknown(name, otherwise) if theorem is None else Verdict.of(theorem, name)


def _bound(quantity: Offset, theorems: list[Theorem]) -> Bound | None:
    return Bound.of(quantity, theorems) if theorems else None


def _on_steps(search: Search, facts: _Facts, beta: Bound) -> Iterator[tuple[str, Verdict]]:
    sizes, f = facts.sizes, facts.f
    yield SMOOTH, replace(_verdict(is_smooth(f, beta.theorems), SMOOTH, ""), reasons=(beta.line, *beta.reasons))
    if isinstance(sizes, Fixed) and not facts.batch:
        small = _verdict(smooth_within(f, 1 / sizes.size, beta.theorems), SMALL_STEP, "")
        yield SMALL_STEP, replace(small, reasons=(say("$η = {}$ and {}", shown(sizes.size), beta.line),))
    if facts.batch:
        rows = smooth_rows(search, replace(f, on=Domain()) if f.on.conditions else f)
        yield SMOOTH_ROWS, _verdict(rows, SMOOTH_ROWS, "this is shown only for a smooth convex loss of a linear score")
        try:
            schedule = sizes.formula if isinstance(sizes, Scheduled) else sizes.exact(1)
            yield SCHEDULE, check_schedule(schedule, timeout=_share(search.budget))
        except DomainError as error:
            yield SCHEDULE, Verdict.unknown(SCHEDULE, str(error))


def _measures(facts: _Facts, bearings: Bearings) -> dict[str, Any]:
    offsets: dict[str, Gap | Distance] = {
        "observed_gap": Gap(facts.f, facts.end),
        "distance": Distance(facts.f, facts.end),
    }
    return {name: _bound(offset, bearings.offset(offset)) for name, offset in offsets.items()}


def _reach(facts: _Facts, report: Convergence, bearings: Bearings) -> dict[str, Any]:
    """A step that obeys the descent lemma multiplies the distance to w* by at most exp(−ημ)."""
    if (upper := upper_end(report.beta)) is None or bearings.strong is None:
        return {}
    beta, start = upper.claim.value, Distance(facts.f, facts.start)
    if isinstance(facts.sizes, Backtracking):
        # It halves only a step above 1/β, and it doubles a shorter one.
        eta = apply("min", 1 / (2 * beta), as_term((1, min(facts.sizes.exponents, default=0))))
    else:
        eta = facts.sizes.exact(1)
    first, last = upper_end(_bound(start, bearings.offset(start))), upper_end(report.distance)
    if first and last and last.claim.value.value * _SHRINKAGE <= first.claim.value.value:
        return {}
    with precision(bearings.bits):
        needed = math.ceil(to_fraction((arb(_SHRINKAGE).log() / ball(eta * bearings.mu)).upper()))
        short = isinstance(facts.sizes, Fixed) and bool(ball(2 * eta * beta) < 1)
    return {"steps_needed": needed, "out_of_reach": needed > REACH, "short_step": short}


def _promise(facts: _Facts, report: Convergence, bearings: Bearings) -> Callable[[int], Bound | None]:
    """The guaranteed gap after any number of steps."""
    sizes = facts.sizes

    def of_descent(steps: int) -> Bound | None:
        if isinstance(sizes, Backtracking):
            taken = tuple((as_term((1, k)), count) for k, count in Counter(sizes.exponents[:steps]).items())
        else:
            taken = ((sizes.exact(1), steps),)
        return _bound(after := GapAfter(facts.f, facts.start, taken), bearings.after(after))

    if not facts.batch:
        return of_descent
    rows, upper, free = report.hypotheses[SMOOTH_ROWS].theorem, upper_end(report.beta), bearings
    if rows and facts.f.on.conditions:  # SGD's steps take no notice of `on`, so the promise is about f on all of ℝᵈ.
        free = bearings_of(bearings.search, rows.claim.f, facts.bits) or bearings
        upper = upper_beta(bearings.search, free.f) if bearings.near and free.locate([facts.end]) else None
    schedule = sizes.formula.term if isinstance(sizes, Scheduled) else sizes.exact(1)

    def of_sgd(steps: int) -> Bound | None:
        after = MeanGapAfter(free.f, facts.start, schedule, facts.batch, steps)
        return _bound(after, free.mean_after(after, upper, rows))

    return of_sgd
