"""The largest |g| on a domain, by branch and bound on Taylor models, and the covers that confirm it.

The cell with the largest upper bound is taken first. Where g is monotone along an axis, the cell shrinks to a face;
where g is concave and stationary at a proposed point, it shrinks to that point. If only points remain, the supremum
is known exactly.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from flint import arb

from symgd.algebra.boxes import Box, Model, interior_point, model_of
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import INFINITY, Interval, Ranges, affine_parts, down, enclose, range_on, up
from symgd.algebra.joints import seams
from symgd.algebra.normal import normal
from symgd.algebra.points import value_at
from symgd.algebra.series import exponents
from symgd.core.balls import ball
from symgd.core.domain import Condition, Domain, Span, all_hold
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import Term, var
from symgd.kernel.formulas.bends import Path
from symgd.kernel.formulas.cell_tests import (
    LEFT_OPEN,
    MODEL,
    MODEL_FACE,
    RANGES,
    SUMMIT,
    SignTests,
    excluded,
    sign_tests,
)
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Intervals, Monotone
from symgd.kernel.theorems import Claim, Rejected, Theorem, infer
from symgd.search.branch_and_bound import BranchAndBound, Cell, Choice, Passed, passing
from symgd.search.closed_forms import exact_zeros
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.taylor.ends import quick_sign, towards

_CELL_WORK = 800
_SPARE_CELLS = 200
"""For a cover, beyond those that were examined on the way to the peak."""


class Known(NamedTuple):
    """An exact value of ±g, which it has at a point or in the limit along a path."""

    above: arb
    value: Term
    path: Path


@dataclass
class Findings:
    """What the searches on both sides of g, and on all faces of its domain, have in common."""

    term: Term
    domain: Domain
    bits: int
    degree: int
    """Advice: the order to which the summands of the term cancel."""
    ends: set[int | None] = field(default_factory=set)
    """The ends of a line at which the limit is known."""
    lower: arb = field(default_factory=arb)
    best: Path | None = None
    """The best point that was sampled."""
    known: list[Known] = field(default_factory=list)
    modelled: set[Box] = field(default_factory=set)
    work: int = 0
    """Products of balls."""
    failed_guesses: int = 0

    @property
    def orders(self) -> tuple[int, ...]:
        """Of a model, by the number of its sides."""
        found = []
        for dimension in range(len(self.term.free) + 1):
            order = self.degree + {0: 1, 1: 10, 2: 5, 3: 3}.get(dimension, 2)
            while order > 2 and math.comb(order + 2 * dimension, order) > 100_000:
                order -= 1
            found.append(order)
        return tuple(found)

    def know(self, value: Term, path: Path) -> None:
        size = ball(value)
        self.known.append(Known(up(size), value, path))
        self.lower = max(self.lower, down(size))

    def inside(self, point: Path) -> Path:
        """The point with a value for every name. One on an open end of the domain is approached from within."""
        path = {name: interior_point(self.domain.span(name)) for name in self.domain.free} | dict(point)
        for name, value in point.items():
            span = self.domain.span(name)
            for end, is_open, side in ((span.low, span.low_open, -1), (span.high, span.high_open, 1)):
                path |= {name: towards(end, side)} if is_open and value is end else {}
        return path


class Peak:
    """The search for the largest side·g on one domain. It runs at the precision of its findings."""

    def __init__(self, findings: Findings, domain: Domain, side: int) -> None:
        self.findings, self.domain, self.side, self.term = findings, domain, side, side * findings.term
        self.tests = SignTests(Sign(-self.term, ">=", domain), findings.bits, findings.orders, ())
        self.summits: list[tuple[Term, ...]] = []
        self.ranks: dict[Box, tuple[arb, arb]] = {}
        self.enclosed: dict[Box, arb] = {}
        """The upper bound by plain intervals."""
        self.choices: dict[Box, Choice] = {}
        self.rising: dict[Box, bool] = {}
        self._meets = cache(self._judge)
        self.tree = BranchAndBound(self.tests.whole, self._choose, self._rank)

    def upper(self, cell: Cell) -> arb:
        return self.ranks[cell.box][0].neg(exact=True)

    def _rank(self, cell: Cell) -> tuple[arb, arb]:
        box, findings = cell.box, self.findings
        upper, sample = arb.neg_inf(), arb(0)
        if (meets := self._meets(box)) is not False:
            centre = box.centre
            sample = ball(self.term, {name: ball(value) for name, value in centre.items()})
            if sample.is_finite() and sample.abs_lower() > findings.lower and (meets or self._meets(_at(box, centre))):
                findings.lower, findings.best = sample.abs_lower(), centre
            upper = min(self.upper(cell.parent) if cell.parent else INFINITY, self._modelled(box))
            upper = min(upper, self.enclosed.setdefault(box, enclose(self.term, box.closed.intervals()).high))
        self.ranks[box] = upper.neg(exact=True), down(-sample)
        return self.ranks[box]

    def _judge(self, box: Box) -> bool | None:
        """Whether the conditions beyond the box hold on all of a cell or on none. None if neither is seen."""
        if not self.domain.others:
            return True
        lines = box.closed.intervals()
        if excluded(Ranges(lines), self.domain.others):
            return False
        witness = {name: Interval.around(ball(value)) for name, value in self.findings.inside({}).items()}

        def compare(condition: Condition) -> bool | None:
            values = enclose(condition.term, witness | lines)
            return False if values.violates(condition.relation) else values.satisfies(condition.relation) or None

        return all_hold(self.domain.others, compare) or None

    def _model(self, box: Box) -> Model | None:
        """Of a positive multiple of side·g, up to a constant."""
        findings, own = self.findings, box.only(self.term.free)
        if not own.names:
            return None
        core, scale, _ = affine_parts(self.term)
        model = model_of(core, own, self.tests.orders[len(own.axes)], findings.bits)
        if box not in findings.modelled:
            findings.modelled.add(box)
            findings.work += _CELL_WORK + (model.work + 10 * len(model.terms) if model else 0)
        return -model if model and scale.value < 0 else model

    def _modelled(self, box: Box) -> arb:
        if (model := self._model(box)) is None:
            return INFINITY
        _, scale, shift = affine_parts(self.term)
        return up(ball(shift) + abs(ball(scale)) * model.upper)

    def _choose(self, cell: Cell) -> Choice:
        box, choice = cell.box, None
        with suppress(DomainError, Undecided):
            choice = self._shrink(box) if self._meets(box) else None
        self.choices[box] = choice or self._cut(cell)
        return self.choices[box]

    def _cut(self, cell: Cell) -> int | None:
        box, model = cell.box, self._model(cell.box)
        axes = [axis for axis in box.axes if box.names[axis] in self.term.free]
        roughest = self.tree.widest(cell, [axes[_roughest(model)]]) if model and axes and self._meets(box) else None
        return self.tree.widest(cell) if roughest is None else roughest

    def _shrink(self, box: Box) -> Passed | None:
        """Replace a cell by a smaller set on which side·g has the same supremum, if one is seen."""
        if self.term.free.isdisjoint(box.moving):
            self._know(box.centre)
            return Passed(RANGES)
        if (model := self._model(box)) is None:
            return self._monotone_to_an_edge(box) if len(box.names) == 1 else None
        if passed := passing(self.tests.test, box, MODEL_FACE):
            return passed
        return self._summit(box) if self.findings.failed_guesses < 12 and model.is_concave() else None

    def _know(self, point: Path) -> None:
        self.findings.know(value_at(self.term, point), self.findings.inside(point))

    def _monotone_to_an_edge(self, box: Box) -> Passed | None:
        """On a cell that ends where g has a known limit, a monotone g is largest there or at the other end."""
        (name,), (span,), (whole,) = box.names, box.spans, self.tests.whole.spans
        outer = [end for end, shared in enumerate((span.low is whole.low, span.high is whole.high)) if shared]
        if len(outer) != 1 or outer[0] not in self.findings.ends:
            return None
        inner, edge, is_open = (
            (span.low, span.high, span.high_open) if outer[0] else (span.high, span.low, span.low_open)
        )
        part = self.domain.where(*box.conditions, *([] if edge is None else [Condition(var(name) - edge, "!=")]))
        slope = range_on(normal(derivative(self.term, name), part), part)
        if inner is None or seams(self.term, part) or not (slope.satisfies(">=") or slope.violates(">")):
            return None
        self._know({name: inner})
        if edge is not None and not is_open:
            self._know({name: edge})
        self.rising[box] = slope.satisfies(">=")
        return Passed(LEFT_OPEN)

    def _summit(self, box: Box) -> Passed | None:
        """A stationary point of a concave function is its maximum."""
        self.findings.failed_guesses += 1
        centre, free = box.centre, [name for name in box.moving if name in self.term.free]
        face = value_at(affine_parts(self.term)[0], {name: value for name, value in centre.items() if name not in free})
        slopes = [derivative(face, name) for name in free]
        for proposal in exact_zeros(slopes, {name: ball(centre[name]) for name in free}):
            point = centre | {name: proposal[name] for name in free}
            if box.contains(point) and all(quick_sign(value_at(slope, point)) == 0 for slope in slopes):
                self._know(point)
                self.findings.failed_guesses -= 1
                self.summits.append(tuple(point.values()))
                return Passed(SUMMIT + len(self.summits) - 1)
        return None

    def confirmed(self, search: Search, ceiling: Term) -> Theorem | None:
        """That the ceiling minus side·g is not negative, by the same choices and models as far as they are needed."""
        goal, level, spare = Sign(ceiling - self.term, ">=", self.domain), up(ball(ceiling)), _SPARE_CELLS
        settings = self.findings.bits, self.tests.orders, tuple(self.summits)
        tests, left_open = sign_tests(goal, *settings), list[Box]()

        def choose(cell: Cell) -> Choice:
            nonlocal spare
            box, choice = cell.box, self.choices.get(cell.box)
            if box.axes and self._meets(box) is not False and (passed := passing(tests.test, box, MODEL)):
                return passed
            is_last = choice in (None, Passed(RANGES), Passed(LEFT_OPEN))
            if (is_last or self.enclosed[box] <= level) and (passed := passing(tests.test, box, RANGES)):
                return passed
            if isinstance(choice, Passed):
                choice = passing(tests.test, box, choice.test)
                left_open.extend([box] if choice == Passed(LEFT_OPEN) else [])
            if choice is None and (spare := spare - 1) > 0:
                choice = (self._meets(box) and passing(tests.test, box, MODEL_FACE)) or tree.widest(cell)
            if choice is None:
                raise Rejected("a cell stays open")
            return choice

        def settle(premise: Claim, box: Box) -> Theorem | None:
            (name,), (span,), rises = box.names, box.spans, self.rising[box]
            start, is_open = (span.high, span.high_open) if rises else (span.low, span.low_open)
            rule = Monotone(name, start, -1 if rises else 1, by_limit=start is None or is_open)
            return search.by(premise, rule, LIGHT) or search.insist(premise, MEDIUM)

        tree = BranchAndBound(tests.whole, choose)
        try:
            tree.run()
            return infer(goal, Intervals(tree.cover(), *settings), lambda needed: list(map(settle, needed, left_open)))
        except (Rejected, DomainError, Undecided):
            return None


def _at(box: Box, point: Path) -> Box:
    return Box(box.names, tuple(Span(point[name], point[name]) for name in box.names))


def _roughest(model: Model) -> int:
    """The axis that contributes most to the terms above first order: the one to halve."""
    weights = [arb(0)] * model.dimension
    for key, c in model.terms.items():
        powers = exponents(key, model.dimension)
        if sum(powers) > 1:
            weights = [w + c.abs_upper() * k if k else w for w, k in zip(weights, powers, strict=True)]
    return max(range(model.dimension), key=lambda axis: weights[axis].mid())
