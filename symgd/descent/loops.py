"""The descent loops, and the driver that chooses between them.

A loop is a generator that adds to the trace, pauses now and then, and returns why it stopped. The plain loop runs on
any arithmetic. The fused loop is the same for a fixed step, written out as one function. When either fails in a tuned
arithmetic, the plain loop repeats the step on mpmath, so both engines give a run the same ending.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeAlias

from symgd.calculus.derivatives import derivative
from symgd.core.errors import InputError, SymgdError
from symgd.core.terms import Term, num
from symgd.descent.arithmetic import FAILURES, MAGNITUDE, Arithmetic
from symgd.descent.compiled import Compiled, listed
from symgd.descent.draws import Draws
from symgd.descent.progress import Progress, reporting
from symgd.descent.sizes import Backtracking, Fixed, Sizes, Stuck
from symgd.descent.trace import Trace
from symgd.kernel.arithmetic.points import value_at

Loop: TypeAlias = Generator[None, None, str]
_OPERATIONS = 100_000
"""About how many operations a loop does between pauses."""
_REFERENCE_STEPS = 16


@dataclass(frozen=True)
class Plan:
    sizes: Sizes
    stop: str | None
    tol: Term
    max_steps: int
    batch: Draws | None = None
    """For SGD, the rows of step t."""


def descend(trace: Trace, plan: Plan, progress: Progress | None) -> str:
    """Take the steps, and say why they ended."""
    with reporting(progress) as report:
        return _descend(trace, plan, report)


def _descend(trace: Trace, plan: Plan, progress: Progress) -> str:
    landscape = trace.sampled or trace.landscape
    rows = plan.batch.size if plan.batch else landscape.size
    stride = _OPERATIONS // (rows * landscape.operations)
    fused = isinstance(plan.sizes, Fixed) and plan.batch is None
    stride = max(1, stride if fused else stride // 20)

    def finish(loop: Callable[..., Loop], compiled: Compiled, last: int) -> str:
        with closing(loop(compiled, trace, plan, last, stride)) as steps:
            while True:
                try:
                    with compiled.arithmetic.active():
                        next(steps)
                except StopIteration as end:
                    return end.value
                except FAILURES as error:
                    if isinstance(error, InputError) and compiled is trace.reference:
                        raise
                    return "diverged" if isinstance(error, OverflowError) else "left_domain"
                if progress:
                    progress(min(trace.steps, last), plan.max_steps)

    try:
        if _may_hit_an_edge(trace):
            ending = finish(_plain, trace.reference, min(1, plan.max_steps))
            if ending != "max_steps":
                return ending
        patience = _REFERENCE_STEPS
        while trace.engine != "mpmath":
            before = trace.steps
            ending = finish(_fused if fused else _plain, trace.tuned, plan.max_steps)
            if ending not in ("diverged", "left_domain"):
                return ending
            patience = _REFERENCE_STEPS if trace.steps - before > patience else 2 * patience
            ending = finish(_plain, trace.reference, min(plan.max_steps, trace.steps + patience))
            if ending != "max_steps" or trace.steps == plan.max_steps:
                return ending
        return finish(_plain, trace.reference, plan.max_steps)
    except Stuck as stuck:
        return "left_domain" if stuck.at_edge else "step"
    except KeyboardInterrupt:
        trace.keep(trace.steps)
        return "interrupted"


def _plain(compiled: Compiled, trace: Trace, plan: Plan, last: int, stride: int) -> Loop:
    arithmetic, stop, batch = compiled.arithmetic, plan.stop, plan.batch
    settle, choose = arithmetic.settle, plan.sizes.chooser(arithmetic, trace)
    tol, tol_squared, limit = map(arithmetic.constant, (plan.tol, plan.tol**2, num(MAGNITUDE)))

    if trace.sampled:
        by_rows = Compiled(trace.sampled, arithmetic).batch_gradient

    def slope_for(point: Sequence[Any], t: int) -> Sequence[Any]:
        return by_rows(point, batch(t)) if batch else compiled.gradient(point)

    def short(vector: Sequence[Any]) -> bool:
        return abs(vector[0]) < tol and settle(sum(part * part for part in vector)) < tol_squared

    t = trace.steps
    point = arithmetic.converted(trace.held(t))
    slope = slope_for(point, t + 1)
    value: Any = compiled.value(point) if stop == "value" else None
    while not (stop == "gradient" and short(slope)):
        if t == last:
            return "max_steps"
        t += 1
        size = choose(t, slope)
        move = [size * part for part in slope]
        before, point = point, [settle(x - part) for x, part in zip(point, move, strict=True)]
        if max(map(abs, point)) > limit:
            raise OverflowError
        if t == 1 and _may_hit_an_edge(trace):
            point = _first_landing(trace, plan, arithmetic) or point
        if stop == "gradient" and isinstance(plan.sizes, Backtracking) and point == before:
            raise Stuck(at_edge=False)
        compiled.require_inside(point)
        slope = slope_for(point, t + 1)
        previous, value = value, compiled.value(point) if stop == "value" else None
        trace.numbers += point
        if (stop == "step" and short(move)) or (stop == "value" and abs(settle(value - previous)) < tol):
            return stop
        if t % stride == 0:
            yield
    return "gradient"


def _may_hit_an_edge(trace: Trace) -> bool:
    return not (trace.landscape.unconstrained or trace.landscape.columns or trace.sampled)


def _first_landing(trace: Trace, plan: Plan, arithmetic: Arithmetic) -> list[Any] | None:
    """The first step, rounded only at the end. From round numbers it often lands exactly on an edge of the domain."""
    landscape, size = trace.landscape, plan.sizes.exact(1)
    start = dict(zip(landscape.variables, trace.start, strict=True))
    with suppress(SymgdError):
        return [arithmetic.constant(start[x] - size * value_at(derivative(landscape.term, x), start)) for x in start]
    return None


def _fused(compiled: Compiled, trace: Trace, plan: Plan, last: int, stride: int) -> Loop:
    """Each turn tests the newest point and adds the next, so the last one added stays only if a rule fires on it."""
    loop = _write_fused(compiled, plan)
    first = trace.steps
    turns, rest = divmod(last - first + 1, stride)

    def strides() -> Iterator[Iterator[None]]:
        yield from (repeat(None, stride) for _ in range(turns))
        yield repeat(None, rest)

    fired = None
    try:
        fired = yield from loop(compiled.arithmetic.converted(trace.held(first)), trace.numbers, trace.kept, strides())
    finally:
        if not fired:
            trace.keep(max(first, trace.steps - 1))
    return plan.stop if fired and plan.stop else "max_steps"


def _write_fused(compiled: Compiled, plan: Plan) -> Callable[..., Generator[None, None, bool | None]]:
    writer, size, balls = compiled.writer(), plan.sizes.exact(1), compiled.arithmetic.balls

    def within(register: str, bound: Term) -> str:
        return f"{writer.constant(-bound)} < {register} < {writer.constant(bound)}"

    def short(vector: list[str], bound: Term) -> str:
        # One coordinate is enough to rule out nearly every step.
        square = f"sum([part * part for part in ({listed(vector)})])"
        first = f"{vector[0]}.mid()" if balls else vector[0]
        return f"{within(first, bound)} and {writer.settled(square)} < {writer.constant(bound**2)}"

    writer.line("previous = arrived = None")
    with writer.block("for turns in strides:"):
        with writer.block("for _ in turns:"):
            writer.require(compiled.landscape.on)
            move = compiled.write_gradient(writer, size, compiled.shared)
            kept = compiled.shared and compiled.write_value(writer)
            if plan.stop == "gradient":
                writer.line(f"if {short(move, size * plan.tol)}: return True")
            elif plan.stop == "step":
                writer.line(f"small = {short(move, plan.tol)}")
                writer.line(f"if arrived: return ({listed(map(writer.settled, move))}) and True")
                writer.line("arrived = small")
            elif plan.stop == "value":
                value = writer.assign(writer.settled(kept or compiled.write_value(writer)))
                change = writer.settled(f"{value} - previous")
                writer.line(f"if previous is not None and {within(change, plan.tol)}: return True")
                writer.line(f"previous = {value}")
            # A move may be one of the coordinates themselves, so none is overwritten until all are known.
            landing = [writer.assign(f"{x} - {part}") for x, part in zip(compiled.coordinates, move, strict=True)]
            for x, register in zip(compiled.coordinates, landing, strict=True):
                if balls:
                    writer.line(f"if not {within(register, num(MAGNITUDE))}: raise OverflowError")
                writer.line(f"{x} = {register}.mid()" if balls else f"{x} = {register}")
            for x in compiled.coordinates:
                writer.line(f"numbers.append({x})")
            if kept:
                position = f"len(numbers) // {len(compiled.coordinates)} - 2"
                writer.line(f"if {kept}.is_finite(): values[{position}] = {kept}.mid()")
        writer.line("yield")
    return writer.build("point", "numbers", "values", "strides")
