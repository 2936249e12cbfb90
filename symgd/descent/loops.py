"""The descent loops, and the driver that chooses between them.

A loop is a generator that adds to the trace, pauses now and then, and returns whether a rule may have fired. The plain
loop runs on any arithmetic. The fused loop is the same for a fixed step, written out as one function. Wherever a loop
stops, the `Stepper` takes over: it ends the run, or takes the step and finds the precision that the loop was short of.
A whole run is repeated with more bits if it meets a tie (`ties.py`) or magnifies its rounding (`drift.py`).
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import count, repeat
from typing import Any, TypeAlias

from symgd.core.balls import as_term
from symgd.core.errors import Undecided
from symgd.core.terms import Term, num
from symgd.descent.arithmetic import FAILURES, MAGNITUDE, on_mpfr, on_mpmath
from symgd.descent.compiled import Compiled, listed, suits_mpfr
from symgd.descent.drift import AFFORDABLE, may_grow, parting
from symgd.descent.gauge import EXTRA_BITS, Gauge
from symgd.descent.numbers import SPARE_BITS, binary, magnitude, reals
from symgd.descent.progress import Progress, reporting
from symgd.descent.sizes import Backtracking, Fixed, Stuck
from symgd.descent.stepping import FINE, Plan, Stepper
from symgd.descent.ties import Close, Watch, pinned
from symgd.descent.trace import Trace

Loop: TypeAlias = Generator[None, None, bool]
_OPERATIONS = 100_000
"""About how many operations a loop does between pauses."""
_HIGHEST = 5
"""The last rung at which a loop runs."""
_TURNS = 32
"""The stepper's steps between pauses."""
_SOON = 256
"""A loop that three times stops within so many steps is short of precision."""


def descend(trace: Trace, plan: Plan, progress: Progress | None) -> str:
    """Take the steps, and say why they ended."""
    with reporting(progress) as report:
        try:
            return _repeatedly(trace, plan, report)
        except KeyboardInterrupt:
            trace.keep(min(trace.steps, plan.max_steps))
            return "interrupted"


def _repeatedly(trace: Trace, plan: Plan, progress: Progress) -> str:
    """Take the run again with more bits while the rounding of its steps may have changed its course."""
    rung, rough, before, furthest = 0, None, 0, 0

    def onward(steps: int, most: int) -> None:
        nonlocal furthest
        if progress:
            progress(furthest := max(furthest, steps), most)

    while True:
        try:
            ending = _Driver(trace, plan, progress and onward, rung).run()
        except Close:
            rung, rough = FINE, None
        else:
            work = trace.steps * (plan.batch.size if plan.batch else trace.landscape.size) * trace.landscape.operations
            if rough is None and (trace.is_unrounded() or not may_grow(trace, plan.sizes, work)):
                return ending
            parted = rough and parting(rough, trace, EXTRA_BITS[rung] - EXTRA_BITS[before])
            # The bits that are lost grow about as the steps do, and the last rung serves only to confirm the one below.
            hopeless = parted is not None and parted * EXTRA_BITS[_HIGHEST] < trace.steps * EXTRA_BITS[before]
            if rough and (parted is None or rung > _HIGHEST or hopeless or work > AFFORDABLE):
                trace.unsure_from = parted
                return ending
            rough, before, rung = trace.numbers[:], rung, rung + (2 if rung < FINE else 1)
        trace.keep(0)
        trace.mixed = False


class _Driver:
    def __init__(self, trace: Trace, plan: Plan, progress: Progress, rung: int) -> None:
        self._trace, self._plan, self._progress = trace, plan, progress
        self._stepper = Stepper(trace, plan, rung)
        self._landscape = self._stepper.gauge.landscape
        self._on_mpfr = trace.engine != "mpmath" and suits_mpfr(self._landscape)
        self._latest: tuple[object, Compiled, Watch] | None = None

    def run(self) -> str:
        trace, plan, stepper = self._trace, self._plan, self._stepper
        pause, resume, short, brief = 1, 0, False, 0
        for turn in count(1):
            by_exact = stepper.gauge.by_exact
            if (ending := stepper.advance()) is not None:
                return ending
            if short and by_exact == stepper.gauge.by_exact:
                stepper.rung, brief = max(stepper.rung, min(stepper.needed, _HIGHEST)), 0
            before, short = trace.steps, False
            if resume <= before < plan.max_steps:
                if before in trace.known:
                    self._in_fractions()
                    if trace.steps == before and trace.mixed:
                        self._with_pins()
                else:
                    sound = self._in_floats(stepper.gauge)
                    brief = brief + 1 if trace.steps - before < _SOON else 0
                    short, self._on_mpfr = not sound or brief > 2, False
                # A loop that gets nowhere is tried ever more rarely.
                idle = trace.steps - before <= 2 * trace.mixed and (trace.mixed or before not in trace.known)
                pause = 2 * pause if idle else 1
                resume = trace.steps + pause // 16
            if turn % _TURNS == 0 or self._landscape.size * self._landscape.operations > _OPERATIONS:
                self._report()
        raise AssertionError

    def _report(self) -> None:
        if self._progress:
            self._progress(min(self._trace.steps, self._plan.max_steps), self._plan.max_steps)

    def _in_fractions(self) -> None:
        trace, stepper, first = self._trace, self._stepper, self._trace.steps
        last = min(self._plan.max_steps, stepper.exact_steps)
        if stepper.in_fractions and first < last and (start := trace.fractions(first)) is not None:
            try:
                self._loop(stepper.gauge.fractions, start, last, lambda _: True)
            finally:
                trace.round_fractions(first)
            stepper.in_fractions = trace.steps > first

    def _with_pins(self) -> None:
        """Loop in floats while the coordinates that they cannot hold, such as 1/3 on a kink, stay where they are."""
        trace, first = self._trace, self._trace.steps
        point = list(map(as_term, trace.exact(first)))
        if isinstance(self._plan.sizes, Backtracking) or (found := pinned(self._landscape, point)) is None:
            return
        landscape, pins = found
        if all(
            k in pins or x is as_term(binary(y)) for k, (x, y) in enumerate(zip(point, trace.held(first), strict=True))
        ):
            try:
                self._in_floats(Gauge(landscape, trace.bits))
            finally:
                trace.pin(first, pins)

    def _in_floats(self, gauge: Gauge) -> bool:
        """False if steps had to be taken back."""
        trace, stepper = self._trace, self._stepper
        bits = trace.bits + EXTRA_BITS[stepper.rung]
        compiled = self._compiled(gauge, bits)

        def sound(steps: range) -> bool:
            if self._plan.stop and stepper.rung < _HIGHEST and self._has_stalled(steps[-1], bits):
                return False
            # MPFR is too quick to follow, and cancellation sets in gradually, so it is checked at each pause.
            return compiled.arithmetic.balls or stepper.confirms(steps[-1:] if self._on_mpfr else steps, gauge)

        with suppress(*FAILURES):
            return self._loop(
                compiled, compiled.arithmetic.converted(trace.held(trace.steps)), self._plan.max_steps, sound
            )
        return False

    def _compiled(self, gauge: Gauge, bits: int) -> Compiled:
        """A loop often goes on in the arithmetic in which it stopped, and need not be written again."""
        key = gauge, bits, self._on_mpfr, self._stepper.tie_bits
        if self._latest is None or self._latest[0] != key:
            if self._trace.engine == "mpmath" or self._on_mpfr:
                compiled = Compiled(gauge.landscape, on_mpfr(bits) if self._on_mpfr else on_mpmath(bits))
            else:
                compiled = gauge.on(self._stepper.rung)
            watch = Watch(compiled.arithmetic, self._stepper.tie_bits)
            if not isinstance(self._plan.sizes, Backtracking):
                compiled = Compiled(gauge.landscape, watch.arithmetic, compiled.cells)
            self._latest = key, compiled, watch
        _, compiled, watch = self._latest
        watch.forget()
        return compiled

    def _has_stalled(self, t: int, bits: int) -> bool:
        """Whether step t was all but lost to rounding."""
        before, after = (reals(self._trace.held(k), self._trace.digits) for k in (t - 1, t))
        move, scale = max(abs(x - y) for x, y in zip(before, after, strict=True)), max(map(abs, after))
        if isinstance(self._plan.sizes, Backtracking) and self._landscape.kinked:
            return False
        return not move or magnitude(move) < magnitude(scale) + SPARE_BITS - bits

    def _loop(self, compiled: Compiled, start: list[Any], last: int, sound: Callable[[range], bool]) -> bool:
        """Run a loop until it stops. False if it took steps that were not `sound`, which are taken back."""
        trace, plan, first = self._trace, self._plan, self._trace.steps
        stride = _OPERATIONS // ((plan.batch.size if plan.batch else self._landscape.size) * self._landscape.operations)
        fused = isinstance(plan.sizes, Fixed) and plan.batch is None and trace.engine != "mpmath"
        stride = max(1, stride if fused else stride // 20)
        loop, checked, running = _fused if fused else _plain, first, True
        with closing(loop(compiled, trace, plan, start, last, stride)) as steps:
            while running:
                try:
                    with compiled.arithmetic.active():
                        next(steps)
                except StopIteration as end:
                    running = False
                    # Such a rule is about a step, which the stepper must take itself.
                    if end.value and plan.stop != "gradient":
                        trace.keep(max(first, trace.steps - 1))
                except (*FAILURES, Stuck, Undecided):
                    running = False
                if (fresh := range(checked + 1, min(trace.steps, last) + 1)) and not sound(fresh):
                    steps.close()
                    trace.keep(checked)
                    return False
                checked += len(fresh)
                if len(fresh) >= stride:
                    self._report()
        return True


def _strides(total: int, stride: int) -> Iterator[int]:
    """Counts that add up to the total. They double up to the stride, so that the pauses come early too."""
    size = 2
    while total > 0:
        yield (size := min(2 * size, stride, total))
        total -= size


def _plain(compiled: Compiled, trace: Trace, plan: Plan, point: list[Any], last: int, stride: int) -> Loop:
    arithmetic, stop, batch = compiled.arithmetic, plan.stop, plan.batch
    keep, choose = arithmetic.keep, plan.sizes.chooser(arithmetic, trace)
    tol, tol_squared = map(arithmetic.constant, (plan.tol, plan.tol**2))
    jams = stop == "gradient" and isinstance(plan.sizes, Backtracking)

    def slope_for(point: Sequence[Any], t: int) -> Sequence[Any]:
        slope = compiled.batch_gradient(point, batch(t)) if batch else compiled.gradient(point)
        if arithmetic.balls and not all(part.is_finite() for part in slope):
            raise ArithmeticError
        return slope

    def short(vector: Sequence[Any]) -> bool:
        return not (abs(vector[0]) >= tol or sum(part * part for part in vector) >= tol_squared)

    t = trace.steps
    slope = slope_for(point, t + 1)
    value: Any = compiled.value(point) if stop == "value" else None
    for turns in _strides(last - t, stride):
        for _ in range(turns):
            if stop == "gradient" and short(slope):
                return True
            t += 1
            size = choose(t, slope)
            move = [size * part for part in slope]
            before, point = point, [keep(x - part, x) for x, part in zip(point, move, strict=True)]
            if jams and point == before:
                return True
            compiled.require_inside(point)
            slope = slope_for(point, t + 1)
            previous, value = value, compiled.value(point) if stop == "value" else None
            trace.numbers += point
            if (stop == "step" and short(move)) or (stop == "value" and short([value - previous])):
                return True
        yield
    return False


def _fused(compiled: Compiled, trace: Trace, plan: Plan, point: list[Any], last: int, stride: int) -> Loop:
    """Each turn tests the newest point and adds the next, so the last one added stays only if a rule fires on it."""
    if compiled.fused is None or compiled.fused[0] is not plan:
        compiled.fused = plan, _write_fused(compiled, plan, trace.gauge.accuracy)
    loop, first, fired = compiled.fused[1], trace.steps, None
    strides = (repeat(None, turns) for turns in _strides(last - first + 1, stride))
    try:
        fired = yield from loop(point, trace.numbers, trace.kept, strides)
    finally:
        if not fired:
            trace.keep(max(first, trace.steps - 1))
    return bool(fired)


def _write_fused(compiled: Compiled, plan: Plan, accuracy: int) -> Callable[..., Generator[None, None, bool | None]]:
    """On balls a rule fires unless it certainly does not hold."""
    writer, size, arithmetic = compiled.writer(), plan.sizes.exact(1), compiled.arithmetic

    def within(register: str, bound: Term) -> str:
        return f"not ({register} >= {writer.constant(bound)} or {register} <= {writer.constant(-bound)})"

    def short(vector: list[str], bound: Term) -> str:
        # One coordinate is enough to rule out nearly every step.
        square = f"sum([part * part for part in ({listed(vector)})])"
        return f"{within(vector[0], bound)} and not {square} >= {writer.constant(bound**2)}"

    def keep(x: str, register: str) -> str:
        if arithmetic.traps:
            return register
        slowly = f"{writer.bind(arithmetic.keep)}({register}, {x})"
        if not arithmetic.balls:
            return slowly
        bounded = f"{writer.constant(num(-MAGNITUDE))} < {register} < {writer.constant(num(MAGNITUDE))}"
        return f"{register}.mid() if {register}.rel_accuracy_bits() >= {accuracy} and {bounded} else {slowly}"

    writer.line("previous = arrived = fired = None")
    with writer.block("for turns in strides:"):
        with writer.block("for _ in turns:"):
            writer.require(compiled.landscape.on)
            move = compiled.write_gradient(writer, size, compiled.shared)
            kept = compiled.shared and compiled.write_value(writer)
            if plan.stop == "gradient":
                writer.line(f"if {short(move, size * plan.tol)}: fired = True")
            elif plan.stop == "step":
                writer.line("fired = arrived")
                writer.line(f"arrived = {short(move, plan.tol)}")
            elif plan.stop == "value":
                value = kept or compiled.write_value(writer)
                writer.line(f"change = previous is not None and {value} - previous")
                writer.line(f"fired = previous is not None and {within('change', plan.tol)}")
                writer.line(f"previous = {value}")
            if plan.stop:
                # A ball that is not finite fires the rule too, and then the newest point is not to be kept.
                finite = f"sum(({listed(move)})).is_finite()" if arithmetic.balls else "True"
                writer.line(f"if fired: return {finite}")
            # A move may be one of the coordinates themselves, so none is overwritten until all are known.
            landing = [writer.assign(f"{x} - {part}") for x, part in zip(compiled.coordinates, move, strict=True)]
            for x, register in zip(compiled.coordinates, landing, strict=True):
                writer.line(f"{x} = {keep(x, register)}")
            for x in compiled.coordinates:
                writer.line(f"numbers.append({x})")
            if kept:
                position = f"len(numbers) // {len(compiled.coordinates)} - 2"
                sharp = f"{kept}.rel_accuracy_bits() >= {accuracy}"
                writer.line(f"if {sharp}: values[{position}] = {writer.settled(kept)}")
        writer.line("yield")
    return writer.build("point", "numbers", "values", "strides")
