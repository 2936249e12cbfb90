"""One step at a time in ball arithmetic, at whatever precision it takes. Nothing else says why a run ends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import arb

from symgd.core.balls import Coordinate, as_ball, as_term, ball, dot
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.terms import Term, subterms
from symgd.descent.arithmetic import FAILURES, MAGNITUDE, is_short
from symgd.descent.draws import Draws
from symgd.descent.gauge import DOUBTFUL, EXTRA_BITS, Gauge
from symgd.descent.numbers import SPARE_BITS, binary, is_sharp, midpoint
from symgd.descent.sizes import Backtracking, Chooser, Fixed, Sizes, Stuck, size_at
from symgd.descent.ties import DEPTH, Close, tied
from symgd.descent.trace import Trace

Place = tuple[Coordinate, ...]
FINE = 4
"""The rung from which ties are made exact."""
_RESOLUTION = 32
"""The bits of a step's length that must outlast rounding, while a rule may stop the run."""
_EXACT_STEPS, _EXACT_WORK, _EXACT_PARTS = 100_000, 100, 12
_FIRST_STEPS = 50


@dataclass(frozen=True)
class Plan:
    sizes: Sizes
    stop: str | None
    tol: Term
    max_steps: int
    batch: Draws | None = None
    """For SGD, the rows of step t."""


class Stepper:
    def __init__(self, trace: Trace, plan: Plan, rung: int) -> None:
        self._trace, self._plan, self.gauge = trace, plan, trace.by_rows or trace.gauge
        landscape = self.gauge.landscape
        self.rung = rung
        """The precision that the loops work at."""
        self._fine = rung >= FINE
        self.tie_bits = trace.bits + DEPTH if self._fine else trace.bits // 2
        """A number that cancels so many bits may be 0, but for the rounding of earlier steps."""
        self.needed = 0
        """The highest rung that the last step called for."""
        self._choosers: dict[int, Chooser] = {}
        # SGD tests a row's conditions when it draws the row.
        own = (c for c in landscape.conditions if not (plan.batch and landscape.reads_rows([c])))
        self._domain = (*landscape.on, *own)
        work = (plan.batch.size if plan.batch else landscape.size) * landscape.operations
        ties = landscape.kinked or not landscape.unconstrained
        self.exact_steps = _EXACT_STEPS if work <= _EXACT_WORK * (100 if ties else 1) else 0
        """So many steps are worth taking exactly, while the iterates stay short."""
        self.in_fractions = True
        """Whether a loop can take those steps."""

    def advance(self) -> str | None:
        """Say why the run ends here, or take a step and say if that ends it. Raises `Close` if it needs more bits."""
        trace, plan, t = self._trace, self._plan, self._trace.steps
        point, self.needed = trace.exact(t), 0
        try:
            if plan.stop == "gradient" and self._is_below(self._slopes(point, t), lambda slope: slope):
                return "gradient"
            if t == plan.max_steps:
                return "max_steps"
            landing = self._landing(point, t)
            next(rung for rung, slope in self._slopes(landing, t + 1) if self._is_clear(slope, rung))
            if plan.stop == "value":
                self.gauge.sharp("value", landing)
            trace.add(landing)
            if plan.stop in ("step", "value") and self._has_settled(point, landing, t):
                return plan.stop
        except OverflowError:
            return "diverged"
        except DomainError:
            return "left_domain"
        except Stuck as stuck:
            return "left_domain" if stuck.at_edge else "step"
        except Undecided:
            return "undecided"
        if landing == point and isinstance(plan.sizes, Fixed) and not plan.batch:
            trace.stay(plan.max_steps)
        return None

    def confirms(self, steps: range, gauge: Gauge) -> bool:
        """Whether these steps, which a loop took without balls, were right to take and landed where they should."""
        trace, plan, compiled = self._trace, self._plan, gauge.on(self.rung + 1)
        arithmetic, batch = compiled.arithmetic, plan.batch
        share = arb((1, -gauge.accuracy))
        with arithmetic.active(), suppress(*FAILURES):
            after, tol, eta = arithmetic.converted(trace.held(steps[0] - 1)), ball(plan.tol) ** 2, None
            for t in steps:
                before, after = after, arithmetic.converted(trace.held(t))
                slope = compiled.batch_gradient(before, batch(t)) if batch else compiled.gradient(before)
                if eta is None or not isinstance(plan.sizes, Fixed):
                    eta = arb(size_at(plan.sizes, t, arithmetic.bits))
                for x, part, y in zip(before, slope, after, strict=True):
                    if not abs(x - eta * part - y) <= (share if y.is_zero() else share * abs(y)):
                        return False
                if plan.stop == "gradient" and dot(slope, slope) < tol:
                    return False
                if self._domain and not gauge.f.meets(self._domain, after):
                    return False
            return True
        return False

    def _slopes(self, point: Place, t: int) -> Iterable[tuple[int, list[arb]]]:
        """Of the step from point t. Raises if even the last is not enough."""
        batch = self._plan.batch
        yield from self.gauge.narrowing("gradient", point, self.rung + 1, batch(t + 1) if batch else None)
        raise Undecided("the gradient cancels too far")

    def _is_clear(self, slope: Sequence[arb], rung: int) -> bool:
        """Whether the balls say how long the slope is."""
        with self.gauge.on(rung).arithmetic.active():
            length = sum(map(abs, slope), arb(0))
            return is_sharp(length, _RESOLUTION) or bool(length < arb((1, -self.gauge.bits)))

    def _is_below(self, ladder: Iterable[tuple[int, list[arb]]], vector: Callable[[list[arb]], list[arb]]) -> bool:
        """Whether the length of a vector is below `tol`. One that no precision tells from `tol` is not."""
        for rung, balls in ladder:
            self.needed = max(self.needed, rung)
            with self.gauge.on(rung).arithmetic.active():
                parts = vector(balls)
                excess = dot(parts, parts) / ball(self._plan.tol) ** 2 - 1
                if abs(excess) < arb((1, -self.tie_bits)) and self._is_rounded():
                    if not self._fine:
                        raise Close
                    return False
                if excess < 0 or excess >= 0 or excess.rad() < arb((1, -2 * self._trace.bits)):
                    return bool(excess < 0)
        raise Undecided("the change cancels too far")

    def _is_rounded(self) -> bool:
        return not (isinstance(self._plan.sizes, Backtracking) or self._trace.is_unrounded())

    def _has_settled(self, point: Place, landing: Place, t: int) -> bool:
        if self._plan.stop == "step":
            size = self._plan.sizes.exact(t + 1)
            return self._is_below(self._slopes(point, t), lambda slope: [ball(size) * part for part in slope])
        first, second = (self.gauge.narrowing("value", w, self.rung + 1) for w in (point, landing))
        both = ((max(a, b), [*before, *after]) for (a, before), (b, after) in zip(first, second, strict=False))
        return self._is_below(both, lambda values: [values[0] - values[1]])

    def _landing(self, point: Place, t: int) -> Place:
        gauge, exact, tried = self.gauge, None, False
        for rung, slope in self._slopes(point, t):
            self.needed = max(self.needed, rung)
            with gauge.on(rung).arithmetic.active():
                if (size := self._size(t + 1, slope, rung)) is None:
                    continue
                moves = [size * part for part in slope]
                balls = [x - move for x, move in zip(map(as_ball, point), moves, strict=True)]
                if any(abs(x) > MAGNITUDE for x in balls):
                    raise OverflowError
                if (landing := self._on_tie(point, balls, moves, t)) is not None:
                    return landing
                if (inside := gauge.f.meets(self._domain, balls)) is False:
                    raise DomainError("the step leaves the domain")
                vague = [x for x in balls if not is_sharp(x, gauge.accuracy)]
                doubtful = bool(vague) or not inside
                if not tried and self.exact_steps:
                    early = isinstance(point[0], Term) and t < self.exact_steps
                    on_seam = doubtful or (early and gauge.f.on_kink(balls))
                    worthwhile = on_seam or self.in_fractions or t < _FIRST_STEPS
                    if tried := (early and worthwhile) or (doubtful and rung >= DOUBTFUL):
                        exact = self._exactly(point, t)
                        if exact is not None and (landing := self._shortened(exact, balls, on_seam)) is not None:
                            return landing
                if (inside or exact) and all(self._is_nothing(x, rung) for x in vague):
                    balls = [x if is_sharp(x, gauge.accuracy) else arb(0) for x in balls]
                    if (landing := self._rounded(point, balls, moves, rung)) is not None:
                        return landing
        raise AssertionError

    def _on_tie(self, point: Place, balls: list[arb], moves: list[arb], t: int) -> Place | None:
        """The landing, if all that keeps it from a kink, an edge or a coordinate of 0 may be earlier rounding."""
        plan, gauge, landscape = self._plan, self.gauge, self.gauge.landscape
        if isinstance(plan.sizes, Backtracking) or (self.exact_steps and self._trace.is_unrounded()):
            return None
        moved = [k for k, move in enumerate(moves) if move != 0 and is_sharp(move, self.tie_bits)]
        wide, names = list(balls), {landscape.variables[k] for k in moved}
        for k in moved:
            wide[k] += arb(0, moves[k].abs_upper() * arb((1, -self.tie_bits)))
        tests = [test for test in gauge.f.ties(wide, plan.batch(t + 2) if plan.batch else None) if test.free & names]
        if not (tests or any(wide[k].contains(0) for k in moved)):
            return None
        if not self._fine:
            raise Close
        if all(k in moved or is_sharp(x, self.tie_bits) or self._is_nothing(x, FINE) for k, x in enumerate(balls)):
            with suppress(LimitError, Undecided):
                found = tied(wide, tests, landscape.variables, self.tie_bits + _RESOLUTION)
                landing = [as_term(x) if move == 0 else y for x, y, move in zip(point, found, moves, strict=True)]
                if not landscape.exactly_meets(self._domain, landing):
                    raise DomainError("the step leaves the domain")
                self._trace.mixed, exact = True, list(map(ball, landing))
                return tuple(map(binary, exact)) if all(map(arb.is_exact, exact)) else tuple(landing)
        return None

    def _size(self, t: int, slope: Sequence[arb], rung: int) -> arb | None:
        """None if the balls are too wide to choose it."""
        sizes = self._plan.sizes
        if isinstance(sizes, Backtracking):
            length = sum(map(abs, slope), arb(0))
            if not (is_sharp(length, _RESOLUTION) or self._is_nothing(length, rung)):
                return None
        if rung not in self._choosers or isinstance(sizes, Backtracking):
            self._choosers[rung] = sizes.chooser(self.gauge.on(rung).arithmetic, self._trace)
        try:
            return self._choosers[rung](t, slope)
        except InputError:
            if rung > DOUBTFUL or isinstance(sizes, Backtracking):
                raise
            return None

    def _is_nothing(self, number: arb, rung: int) -> bool:
        gauge = self.gauge
        lost = gauge.is_last(rung) and gauge.is_lost(number) and number.contains(0)
        return bool(lost or abs(number) < arb((1, -gauge.bits - DEPTH)))

    def _exactly(self, point: Place, t: int) -> list[Term] | None:
        """The landing, if it is shown to be in the domain."""
        batch = self._plan.batch
        with suppress(LimitError, Undecided):
            w, size = list(map(as_term, point)), self._plan.sizes.exact(t + 1)
            slope = self.gauge.exact_gradient(w, batch(t + 1) if batch else None)
            landing = [x - size * part for x, part in zip(w, slope, strict=True)]
            if not self.gauge.landscape.exactly_meets(self._domain, landing):
                raise DomainError("the step leaves the domain")
            return landing
        return None

    def _shortened(self, exact: list[Term], balls: list[arb], on_seam: bool) -> Place | None:
        """The landing if it is short. On a seam, where rounding would matter, just its long coordinates are rounded."""
        gauge = self.gauge

        def short(x: Term) -> bool:
            parts = list(subterms(x))
            few = len(parts) <= (_EXACT_PARTS if on_seam else 1)
            return few and all(is_short(part.value, gauge.bits) for part in parts if part.op == "num")

        if all(kept := list(map(short, exact))):
            return tuple(exact)
        both = list(zip(exact, balls, kept, strict=True))
        fragile = on_seam and any(is_kept and not ball(x).is_exact() for x, _, is_kept in both)
        if fragile and all(is_kept or is_sharp(y, gauge.accuracy) for _, y, is_kept in both):
            with suppress(LimitError, Undecided):
                bits, self._trace.mixed = gauge.bits + EXTRA_BITS[max(self.rung, 1)], True
                landing = [x if is_kept else as_term(midpoint(y, bits)) for x, y, is_kept in both]
                return tuple(landing) if gauge.landscape.exactly_meets(self._domain, landing) else None
        return None

    def _rounded(self, point: Place, balls: list[arb], moves: list[arb], rung: int) -> Place | None:
        """At the loops' precision, or at this rung's if that would lose the step or cross an edge."""
        plan, gauge, w = self._plan, self.gauge, list(map(as_ball, point))
        length, scale = sum(map(abs, moves), arb(0)), sum(map(abs, w), arb(0))
        if plan.stop == "gradient" and isinstance(plan.sizes, Backtracking) and gauge.landscape.kinked:
            reach = scale.upper() * arb((1, SPARE_BITS - gauge.bits))
            if length < reach and gauge.f.on_kink([x + arb(0, reach) for x in w]):
                raise Stuck(at_edge=False)
        for bits in (gauge.bits + EXTRA_BITS[self.rung], gauge.bits + EXTRA_BITS[rung]):
            landing = tuple(midpoint(x, bits) for x in balls)
            error = scale * arb((1, -bits)) + sum(x.rad() for x in balls)
            resolved = not plan.stop or error * 2**_RESOLUTION <= length or self._is_nothing(length, rung)
            if resolved and gauge.f.meets(self._domain, list(map(arb, landing))):
                return landing
        return None
