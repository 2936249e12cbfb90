"""Deciding the Robbins–Monro conditions: a search for a bad step, and then a comparison of the two sums."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.intervals import INFINITY, Interval, enclose
from symgd.algebra.points import holds
from symgd.algebra.rings import Unwieldy
from symgd.core.balls import precision
from symgd.core.domain import Span
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.terms import ONE, num, subterms
from symgd.kernel.descent.convergence import (
    BadStep,
    BothSums,
    EveryStep,
    OddAndEven,
    RobbinsMonro,
    Stretches,
    SumFails,
    at_parity,
)
from symgd.kernel.formulas.signs import Intervals
from symgd.kernel.theorems import Not, Rejected, Theorem, given, infer, premises
from symgd.search.branch_and_bound import BranchAndBound, Cell, Choice, Passed
from symgd.search.effort import Search

MAX_CELLS = 450


class _Fails(Exception):
    """At the whole number that is its argument."""


def settle_schedule(search: Search, claim: RobbinsMonro) -> Theorem | None:
    """The claim or its negation. A bad step is preferred to a sum that fails."""
    for condition in claim.conditions:
        if isinstance(found := examine(EveryStep(condition, claim.name)), int):
            return infer(Not(claim), BadStep(found))
    for summable in (True, False):
        with suppress(Rejected):
            return infer(Not(claim), SumFails(summable))
    with suppress(Rejected):
        steps = [prove_steps(search, premise) for premise in premises(claim, BothSums())]  # type: ignore[arg-type]
        return infer(claim, BothSums(), lambda _: steps)
    return None


def prove_steps(search: Search, claim: EveryStep) -> Theorem | None:
    """By enclosures, or else as a sign for all real numbers from 1 on."""
    found = examine(claim)
    if found is not None:
        return found if isinstance(found, Theorem) else None
    return search.insist_by(claim, Stretches())


@lru_cache(maxsize=256)
def examine(claim: EveryStep) -> Theorem | int | None:
    """The claim as a theorem, or the least whole number found at which its condition fails."""
    found = _by_parity(claim) if _alternates(claim) else _by_stretches(claim)
    if found is None:
        with suppress(Undecided, LimitError):
            return next((10**k for k in range(2, 40) if not holds([claim.condition], {claim.name: num(10**k)})), None)
    return found


def _alternates(claim: EveryStep) -> bool:
    term = claim.condition.term
    with suppress(DomainError, Unwieldy, Rejected):  # Where the term is undefined at one parity, a guard may spare it.
        if any(part.op in ("sin", "cos") for part in subterms(term)):
            return at_parity(term, claim.name, 0) is not term and bool(premises(claim, OddAndEven()))
    return False


def _by_parity(claim: EveryStep) -> Theorem | int | None:
    halves = {parity: _by_stretches(OddAndEven().half(claim, parity)) for parity in (1, 0)}
    if failures := [2 * found - parity for parity, found in halves.items() if isinstance(found, int)]:
        return min(failures)
    theorems = [found for found in halves.values() if isinstance(found, Theorem)]
    return infer(claim, OddAndEven(), given(*theorems)) if len(theorems) == 2 else None


def _by_stretches(claim: EveryStep) -> Theorem | int | None:
    starts: set[int] = set()

    def choose(cell: Cell) -> Choice:
        first, last = _whole_numbers(cell.box)
        if _holds_on(claim, first, last):
            starts.update([first] if last is None or first <= last else [])
            return Passed()
        if first == last:
            raise _Fails(first)
        if first > 2**200:
            raise Undecided("the steps that are left are too far out")
        return 0

    tree = BranchAndBound(Box((claim.name,), (Span(ONE),)), choose)
    try:
        if not tree.run(MAX_CELLS):
            return None
        cell = Intervals(bits=128 + max(starts).bit_length())
        return infer(claim, _joined(claim, sorted(starts)), lambda signs: [infer(sign, cell) for sign in signs])
    except _Fails as failure:
        return int(failure.args[0])
    except (Undecided, LimitError, Rejected):
        return None


def _joined(claim: EveryStep, starts: list[int]) -> Stretches:
    """Fewer stretches, where one enclosure serves two neighbours."""
    kept = [1]
    for start, after in zip(starts[1:], [*starts[2:], None], strict=False):
        if not _holds_on(claim, kept[-1], after and after - 1):
            kept.append(start)
    return Stretches(tuple(kept[1:]))


def _whole_numbers(cell: Box) -> tuple[int, int | None]:
    """The first and the last in a cell with rational ends."""
    (span,) = cell.spans
    return math.ceil((span.low or ONE).value), None if span.high is None else math.floor(span.high.value)


def _holds_on(claim: EveryStep, first: int, last: int | None) -> bool:
    """Whether one enclosure or an exact value shows the claim for these whole numbers."""
    if last is not None and last < first:
        return True
    c = claim.condition
    with precision(128 + first.bit_length()):
        box = {claim.name: Interval(arb(first), INFINITY if last is None else arb(last))}
        spared = any(not guard.when and enclose(guard.term, box).violates(guard.relation) for guard in c.when)
        if spared or enclose(c.term, box).satisfies(c.relation):
            return True
    return first == last and holds([c], {claim.name: num(first)})
