"""Enclosing a supremum, or Lagrange's sum of them: look for the peak, and then prove the ends that it suggests."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb

from symgd.algebra.boxes import Box
from symgd.algebra.intervals import down, up
from symgd.algebra.limits import T
from symgd.algebra.normal import normal
from symgd.algebra.points import settled_sign
from symgd.algebra.rings import total_degree
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Condition
from symgd.core.terms import ZERO, Term, num, summands
from symgd.kernel.formulas.bends import Path
from symgd.kernel.taylor.remainders import Approached, BothSigns, LagrangeEstimate, Summed, Supremum
from symgd.kernel.theorems import AtLeast, AtMost, Claim, End, Rejected, Theorem, given, infer
from symgd.search.effort import LIGHT, MEDIUM, Report, Search
from symgd.search.formulas.deciding import proves
from symgd.search.taylor.edges import edges
from symgd.search.taylor.ends import DIGITS, Ends, quick_sign, rounded_end, with_reports
from symgd.search.taylor.invariance import reductions
from symgd.search.taylor.peaks import Findings, Known, Peak

MAX_WORK = 5_000_000
"""Products of balls: about five seconds."""
_PRECISIONS = (256, 1024, 4096, 16384)
_PATIENCE = 24
"""Cells spent on looking for a closed form after the enclosure is tight enough."""


def enclose_supremum(search: Search, quantity: Supremum, report: Report, degree: int | None = None) -> list[Theorem]:
    """`degree` is only advice: the order to which the summands of the term cancel."""
    if degree is None:
        degree = min(40, max(total_degree(part, sorted(part.free)) or 0 for part in summands(quantity.term)))
    maximum = Maximum(search, quantity, degree)
    with_reports(search.budget, maximum.steps(), lambda: report(maximum.ends().presented()))
    if maximum.is_open():
        report(maximum.ends().presented())
        maximum.ask_the_prover()
    return maximum.ends().presented()


def enclose_estimate(search: Search, quantity: LagrangeEstimate, report: Report) -> list[Theorem]:
    parts = quantity.summands()
    maxima = {part: Maximum(search, part) for part in dict(parts)}

    def in_turns() -> Iterator[None]:
        running = [maximum.steps() for maximum in maxima.values()]
        while not is_infinite() and (running := [steps for steps in running if next(steps, False) is None]):
            yield

    def is_infinite() -> bool:
        """A weight is, and its supremum is not 0."""
        suspects = (maxima[part] for part, weight in parts if weight is None)
        return any(maximum.findings.lower > 0 and maximum.floor().claim.value is not ZERO for maximum in suspects)

    def summed(kind: type[AtLeast[LagrangeEstimate] | AtMost[LagrangeEstimate]], ends: list[Theorem]) -> Theorem:
        rule = Summed(tuple(end.claim.value for end in ends))
        return infer(kind(quantity, rule.total(parts)), rule, given(*ends))

    def so_far() -> list[Theorem]:
        if is_infinite():
            return [summed(AtLeast, [maxima[part].floor() for part, _ in parts])]
        found = [maxima[part].ends() for part, _ in parts]
        uppers = [ends.upper for ends in found if ends.upper]
        upper = summed(AtMost, uppers) if len(uppers) == len(parts) else None
        is_finite = upper is not None and isinstance(upper.claim.value, Term)
        return Ends(summed(AtLeast, [ends.lower for ends in found]), upper if is_finite else None).presented()

    with_reports(search.budget, in_turns(), lambda: report(so_far()))
    for maximum in () if is_infinite() else filter(Maximum.is_open, maxima.values()):
        report(so_far())
        maximum.ask_the_prover()
    return so_far()


class Maximum:
    """Each point of the domain is in a cell that waits or was abandoned, or is no better than a known value."""

    def __init__(self, search: Search, quantity: Supremum, degree: int = 0) -> None:
        self.search, self.quantity, term, domain = search, quantity, quantity.term, quantity.domain
        box = Box.of(domain, sorted(term.free.union(*(c.free for c in domain.others))))
        self.findings = findings = Findings(term, domain, _bits_needed(term, box), degree)
        self._tolerance, self._patience = arb(1e-15 if len(box.axes) <= 1 else 4e-5), 0
        self._ends: Ends | None = None
        self.peaks: list[Peak] = []
        if findings.bits == _PRECISIONS[-1] and normal(term, domain) is ZERO:
            self._ends = Ends(
                Ends.trivial(quantity).lower, search.insist_by(AtMost(quantity, ZERO), BothSigns(), MEDIUM)
            )
            if self._ends.upper is not None:
                return
        with precision(findings.bits):
            limits = edges(term, box, domain, findings.inside({}))
            endless = (self._reached(math.inf, edge.path) for edge in limits if edge.limit is None)
            if theorem := next(filter(None, endless), None):
                self._ends = Ends(theorem)
                return
            for value, path, end in limits:
                if value is not None:
                    findings.know(settled_sign(value) * value, path)
                    findings.ends.add(end)
            self._reductions = reductions(search, quantity)
            faces = [face.domain for face, rule in self._reductions.items() if rule is None]
            self.peaks = [Peak(findings, face, side) for face in faces for side in (1, -1)]

    def steps(self) -> Iterator[None]:
        """A few cells at a time, until more would not help."""
        while self.peaks:
            self._ends = None
            with precision(self.findings.bits):
                if not all(self._advance() for _ in range(32)):
                    return
            yield

    def _advance(self) -> bool:
        waiting = [(peak, cell) for peak in self.peaks if (cell := peak.tree.next)]
        if not waiting:
            return False
        peak, cell = min(waiting, key=lambda pair: pair[0].ranks[pair[1].box])
        upper, lower = peak.upper(cell), self.findings.lower
        self._patience += upper <= lower * (1 + self._tolerance)
        if upper <= lower or self._patience > _PATIENCE or self.findings.work > MAX_WORK:
            return False
        peak.tree.run(1)
        return True

    def _unsettled(self) -> arb:
        """The most that a remaining cell may give."""
        cells = ((peak, cell) for peak in self.peaks for cell in (peak.tree.next, *peak.tree.abandoned) if cell)
        return max([arb(0), *(peak.upper(cell) for peak, cell in cells)])

    @property
    def upper(self) -> arb:
        if not self.peaks:
            return arb(0) if self.ends().upper else arb.pos_inf()
        return max([self.findings.lower, self._unsettled(), *(known.above for known in self.findings.known)])

    def _attained(self) -> Known | None:
        """The largest exact value, if it may be the largest of all. Among equals, a point comes before a path."""
        rivals = [known for known in self.findings.known if known.above >= self.findings.lower]
        for rival in rivals[1:]:
            order = quick_sign(rival.value - rivals[0].value)
            if order == 1 or (order == 0 and (_is_limit(rivals[0].path) or not _is_limit(rival.path))):
                rivals[0] = rival
        if rivals or self.findings.best is None:
            return next(iter(rivals), None)
        size = abs(self._at(best := self.findings.best))
        is_exact = size.is_exact() and size >= self.findings.lower and abs(size.man_exp()[1]) < 10_000
        return Known(size, num(to_fraction(size)), self.findings.inside(best)) if is_exact else None

    def _at(self, point: Path) -> arb:
        return ball(self.quantity.term, {name: ball(value) for name, value in point.items()})

    def ends(self) -> Ends:
        """The best that the cells so far prove."""
        if self._ends is None:
            with precision(self.findings.bits):
                self._ends = self._exact() or Ends(self.floor(), self._ceiling())
        return self._ends

    def likely_value(self) -> Term | None:
        """The closed form, if no cell is left that may beat it. Cells were dropped for being below the samples."""
        lower = self.findings.lower
        if self.upper.is_zero():
            return ZERO
        with precision(self.findings.bits):
            known = self._attained() if self._unsettled() <= lower and abs(lower.man_exp()[1]) < 100_000 else None
        return known.value if known and quick_sign(known.value - to_fraction(lower)) in (0, 1) else None

    def _exact(self) -> Ends | None:
        if (value := self.likely_value()) is None:
            return None
        known = None if value is ZERO else self._attained()
        lower = self._reached(value, known.path) if known else Ends.trivial(self.quantity).lower
        upper = lower and self.at_most(value)
        return Ends(lower, upper) if lower and upper else None

    def floor(self) -> Theorem:
        """A rational lower end."""
        findings = self.findings
        with precision(findings.bits):
            paths = [(down(ball(known.value)), known.path) for known in findings.known]
            if findings.best is not None:
                paths.append((self._at(findings.best).abs_lower(), findings.inside(findings.best)))
        for size, path in sorted(paths, key=lambda pair: pair[0], reverse=True)[:4]:
            if size > 0 and (theorem := self._reached(num(rounded_end(size, -1, DIGITS) or 0), path)):
                return theorem
        return Ends.trivial(self.quantity).lower

    def _ceiling(self) -> Theorem | None:
        """A model must stay strictly below it, so a bound that is a short decimal itself may need a little room."""
        ends = (rounded_end(size, 1, DIGITS) for size in (self.upper, up(self.upper * (1 + arb(2) ** -90))))
        return next(filter(None, (self.at_most(num(end)) for end in ends if end is not None)), None)

    def _reached(self, value: End, path: Path) -> Theorem | None:
        with suppress(Rejected):
            return infer(AtLeast(self.quantity, value), Approached(path))
        return None

    def at_most(self, ceiling: Term) -> Theorem | None:
        """By a cover for each side of the term, on each face."""
        if not self.peaks:
            return (
                self.search.insist_by(AtMost(self.quantity, ceiling), BothSigns(), MEDIUM) if self.upper == 0 else None
            )
        signs = []
        for peak in self.peaks:
            with precision(self.findings.bits):
                if (theorem := peak.confirmed(self.search, ceiling)) is None:
                    return None
            signs.append(theorem)

        def prove(claim: Claim) -> Theorem | None:
            if not isinstance(claim, AtMost):
                return self.search.insist(claim, MEDIUM)
            if (rule := self._reductions[claim.of]) is None:
                return infer(claim, BothSigns(), given(*signs))
            return infer(claim, rule, each)

        def each(needed: Sequence[Claim]) -> list[Theorem | None]:
            return list(map(prove, needed))

        with suppress(Rejected):
            return prove(AtMost(self.quantity, ceiling))
        return None

    def is_open(self) -> bool:
        """Whether the cells leave something for the prover, such as the far part of an unbounded domain."""
        lower, upper = self.ends()
        if not self.peaks or (upper is not None and upper.claim.value is lower.claim.value):
            return False
        with precision(self.findings.bits):
            known = self._attained()
        return self._is_loose() or (known is not None and _is_limit(known.path))

    def _is_loose(self) -> bool:
        with precision(64):
            return self.ends().upper is None or not self.upper <= self.findings.lower * (1 + arb(10) ** -4)

    def ask_the_prover(self) -> None:
        with precision(self.findings.bits):
            known, ceiling = self._attained(), rounded_end(up(self.findings.lower * (1 + arb(10) ** -11)), 1, 13)
        if known and (upper := self._proved(known.value)) and (lower := self._reached(known.value, known.path)):
            self._ends = Ends(lower, upper)
        elif self._is_loose() and ceiling is not None and (upper := self._proved(num(ceiling))):
            self._ends = Ends(self.ends().lower, upper)

    def _proved(self, ceiling: Term) -> Theorem | None:
        term, domain = self.quantity.term, self.quantity.domain
        if not all(proves(self.search, Condition(ceiling + side * term, ">="), domain) for side in (1, -1)):
            return None
        return self.search.by(AtMost(self.quantity, ceiling), BothSigns(), LIGHT)


def _is_limit(path: Path) -> bool:
    return any(value.free == T.free for value in path.values())


def _bits_needed(term: Term, box: Box) -> int:
    """A precision that survives the cancellation in `term` at an ordinary point."""
    for step, axis in enumerate(box.axes * 7):
        box = box.halves(axis)[step % 5 % 2]
    for bits in _PRECISIONS:
        with precision(bits):
            value = ball(term, {name: ball(value) for name, value in box.centre.items()})
            if not value.is_finite() or value.is_zero() or value.rel_accuracy_bits() >= 128:
                break
    return bits
