"""Tests the hypotheses of the convergence theorem that fits a run, and measures the run against it."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

from flint import arb

from symgd.algebra.tape import Tape
from symgd.checks.curvature import check_convex, smoothness, strong_convexity
from symgd.checks.deciding import decide
from symgd.checks.finite_sums import has_minimiser
from symgd.checks.schedules import check_schedule
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.conditions import Condition
from symgd.core.coordinates import Coordinate, as_term
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.terms import add
from symgd.core.workers import seconds_in, within
from symgd.descent.endings import is_stuck
from symgd.descent.landscape import Enclosures, Landscape
from symgd.descent.outlook import DESCENDS, GAP, SCHEDULE, Convergence, Sample
from symgd.descent.run import Run
from symgd.descent.sizes import Backtracking, Fixed, Scheduled, Sizes
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.inputs.values import whole
from symgd.kernel.descent import guarantees
from symgd.results.bound import Bound
from symgd.results.display import Picture
from symgd.results.ends import finite
from symgd.results.verdict import Status, Verdict
from symgd.search.descent.newton import locate, locate_logistic
from symgd.search.models.links import regression

T = TypeVar("T", Verdict, Bound)
CONVEX = "f is convex"
REACH = 10**8
"""More steps than a run can keep."""
_SHRINKAGE = 10**6
_LATE = "time ran out"


@dataclass(frozen=True)
class _Facts:
    """What the theorems need of a run."""

    objective: Objective
    landscape: Landscape
    sampled: Landscape | None
    batch: int
    sizes: Sizes
    start: tuple[Coordinate, ...]
    end: tuple[Coordinate, ...]
    bits: int
    beta: Bound | None
    failed: bool
    """The run ended on a step that it could not take."""
    visited: Mapping[int, tuple[Coordinate, ...]]
    """The iterates that the history is about, in order."""


def convergence(run: Run, *, history: Sequence[int] = (), timeout: float = DEFAULT_TIMEOUT) -> Convergence:
    """The convergence theorem for a run, with a verdict on each hypothesis, and its promise beside the outcome.

    `history` lists earlier steps at which to compare the two as well.
    """
    if not isinstance(run, Run):
        raise InputError("convergence takes what gradient_descent or sgd returned")
    deadline, trace, plan = time.monotonic() + seconds_in(timeout), run.trace, run.plan
    if plan.batch:
        theorem = "Robbins–Monro: under these hypotheses SGD's f(w) tends to min f, with probability 1."
        names = [CONVEX, guarantees.SMOOTH, guarantees.SMOOTH_ROWS, guarantees.ATTAINED, SCHEDULE]
    else:
        theorem = "Convex descent: under these hypotheses f(w) − min f ≤ ‖w₀ − w*‖²/(2·Σ η)."
        on_steps = [guarantees.SMOOTH, guarantees.SMALL_STEP] if isinstance(plan.sizes, Fixed) else [DESCENDS]
        on_steps += [guarantees.SMOOTH] * trace.landscape.kinked
        names = [CONVEX, *on_steps, guarantees.ATTAINED]
    if not trace.landscape.unconstrained:
        theorem += " The steps must stay in the domain."
    hypotheses = {name: Verdict.unknown(name, _LATE) for name in names}
    if DESCENDS in hypotheses:
        hypotheses[DESCENDS] = run.audit(timeout=timeout / 2)
    ends = trace.exact(0), trace.exact(run.steps)
    batch = plan.batch.size if plan.batch else 0
    visited = {t: trace.exact(t) for t in sorted(whole(t, "a step of the history", 0, run.steps) for t in history)}
    beta = run.smoothness and replace(run.smoothness, picture=None)
    failed = run.stopped_by in ("diverged", "left_domain", "undecided") or is_stuck(run)
    facts = _Facts(
        run.objective, trace.landscape, trace.sampled, batch, plan.sizes, *ends, trace.bits, beta, failed, visited
    )
    report = Convergence(theorem, run.steps, hypotheses)
    report = within(max(deadline - time.monotonic(), 0.001), report, _study, facts, report, stopped=_cut_short)
    return replace(report, picture=Picture("convergence", run))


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

    convexity = ask(check_convex, lambda why: Verdict.unknown(CONVEX, why))
    learn({CONVEX: convexity})
    beta = facts.beta or ask(smoothness, lambda why: Bound("β", reasons=(why,)))
    learn({name: verdict for name, verdict in _on_steps(budget, facts, beta) if name in report.hypotheses}, beta=beta)
    f = Enclosures(facts.landscape)
    if convexity.status is not Status.PROVED:
        learn({guarantees.ATTAINED: _never_stationary(budget, f, "it is sought only for a convex f")})
        return report
    mu = ask(strong_convexity, lambda why: Bound("μ", reasons=(why,)))
    learn({}, mu=mu)
    if (strong := guarantees.strong(mu)) is not None and not facts.batch:
        theorem = "Strongly convex descent: under these hypotheses each step multiplies f(w) − min f by at most 1 − ημ."
        learn({guarantees.STRONGLY_CONVEX: strong}, theorem=theorem + report.theorem.partition(").")[2])
    with precision(3 * facts.bits + 128):
        exists, minimiser, unique = guarantees.attained(f, None, mu), None, False
        if exists.status is Status.UNKNOWN and isinstance(facts.objective, FiniteSum):
            exists = has_minimiser(budget, facts.objective)
        learn({guarantees.ATTAINED: exists}, **_measures(facts, f, None, False, mu))
        model = regression(facts.objective) if isinstance(facts.objective, FiniteSum) else None
        if exists.status is Status.PROVED and model and model.signs is not None and facts.landscape.unconstrained:
            minimiser = locate_logistic(budget, model)
            unique = minimiser is not None
        if minimiser is None and exists.status is not Status.REFUTED:
            minimiser, unique = locate(budget, f, [facts.end, facts.start])
        if minimiser is not None:
            exists = guarantees.attained(f, minimiser, mu)
        elif exists.status is Status.UNKNOWN:
            exists = _never_stationary(budget, f, "no zero of the gradient was found")
        learn({guarantees.ATTAINED: exists}, **_measures(facts, f, minimiser, unique, mu))
        gap, distance = guarantees.offsets(f, facts.start, minimiser, mu)
        learn({}, **_reach(facts, report, distance))
        if report.applies and report.steps:
            (promised,) = _promises(facts, report, minimiser, gap, distance, [report.steps])
            learn({}, guaranteed_gap=promised)
        promises = _promises(facts, report, minimiser, gap, distance, list(facts.visited))
        history = []
        for t, point in facts.visited.items():
            observed = guarantees.as_bound(GAP, guarantees.offsets(f, point, minimiser, mu)[0])
            history.append(Sample(t, observed, next(promises) if report.applies else None))
        learn({}, history=tuple(history))
    return report


def _share(budget: Budget) -> float:
    return max(budget.remaining / 3, 0.001)


def _on_steps(budget: Budget, facts: _Facts, beta: Bound) -> Iterator[tuple[str, Verdict]]:
    sizes = facts.sizes
    yield guarantees.SMOOTH, guarantees.smooth(beta)
    if isinstance(sizes, Fixed):
        yield guarantees.SMALL_STEP, guarantees.small_step(sizes.size, beta)
    if facts.batch and isinstance(facts.objective, FiniteSum):
        yield guarantees.SMOOTH_ROWS, guarantees.smooth_rows(regression(facts.objective))
        try:
            schedule = sizes.formula if isinstance(sizes, Scheduled) else sizes.exact(1)
            yield SCHEDULE, check_schedule(schedule, timeout=_share(budget))
        except DomainError as error:
            yield SCHEDULE, Verdict.unknown(SCHEDULE, str(error))


def _never_stationary(budget: Budget, f: Enclosures, otherwise: str) -> Verdict:
    """Refutes that f has a minimiser, if it can."""
    if not f.landscape.columns and not f.landscape.kinked and f.landscape.unconstrained:
        moving = Condition(add(*(slope**2 for slope in f.slopes)), ">")
        with suppress(OutOfTime):
            never_zero = decide(Budget(_share(budget)), moving, Domain(), "the gradient is never 0")
            if (verdict := guarantees.unattained(f, never_zero)) is not None:
                return verdict
    return Verdict.unknown(guarantees.ATTAINED, otherwise)


def _measures(facts: _Facts, f: Enclosures, minimiser: list[arb] | None, unique: bool, mu: Bound) -> dict[str, Any]:
    gap, distance = guarantees.offsets(f, facts.end, minimiser, mu)
    # Another minimiser may be nearer than the one that was found.
    only = unique or guarantees.strongly_convex(mu) is not None
    return {
        "observed_gap": guarantees.as_bound(GAP, gap),
        "distance": guarantees.as_bound("‖w − w*‖", distance, above_only=not only),
    }


def _reach(facts: _Facts, report: Convergence, first_distance: arb) -> dict[str, Any]:
    """A step that obeys the descent lemma multiplies the distance to w* by at most exp(−ημ)."""
    assert report.beta is not None and report.mu is not None
    beta, mu = finite(report.beta.upper), guarantees.strongly_convex(report.mu)
    if beta is None or mu is None or facts.batch or facts.failed or not report.applies:
        return {}
    if isinstance(facts.sizes, Backtracking):
        # It halves only a step above 1/β, and it doubles a shorter one.
        eta = apply("min", 1 / (2 * beta), as_term((1, min(facts.sizes.exponents, default=0))))
    else:
        eta = facts.sizes.exact(1)
    needed = math.ceil(to_fraction((arb(_SHRINKAGE).log() / ball(eta * mu)).upper()))
    distance = finite(report.distance.upper) if report.distance else None
    short = isinstance(facts.sizes, Fixed) and bool(ball(2 * eta * beta) < 1)
    arrived = distance is not None and ball(distance) * _SHRINKAGE <= first_distance.upper()
    return {} if arrived else {"steps_needed": needed, "out_of_reach": needed > REACH, "short_step": short}


def _promises(
    facts: _Facts, report: Convergence, minimiser: list[arb] | None, gap: arb, distance: arb, steps: Sequence[int]
) -> Iterator[Bound | None]:
    """The guaranteed gap after each of an increasing sequence of step counts."""
    sizes, beta, mu = facts.sizes, finite(report.beta.upper) if report.beta else None, report.mu
    assert mu is not None
    model = regression(facts.objective) if facts.sampled and isinstance(facts.objective, FiniteSum) else None
    counts: Counter[int] = Counter()
    for done, t in pairwise([0, *steps]):
        if not distance.is_finite():
            promised = arb.nan()
        elif isinstance(sizes, Backtracking):
            counts.update(sizes.exponents[done:t])
            promised = guarantees.descent_gap(gap, distance, [(as_term((1, k)), n) for k, n in counts.items()], mu)
        elif facts.sampled is None:
            promised = guarantees.descent_gap(gap, distance, [(sizes.exact(1), t)], mu)
        elif model is None or minimiser is None or beta is None or not isinstance(sizes, Scheduled):
            promised = arb.nan()
        else:
            schedule, rows = Tape([sizes.formula.term], ["t"]), Enclosures(facts.sampled)
            etas = (schedule([arb(k)])[0] for k in range(done + 1, t + 1))
            promised = guarantees.expected_gap(rows, model, minimiser, distance, etas, facts.batch, beta, mu)
            # The promise is β/2·E‖w − w*‖², from which the next stretch of steps goes on.
            distance = (2 * promised / ball(beta)).abs_upper().sqrt()
        yield guarantees.as_bound(GAP, promised, above_only=True)
