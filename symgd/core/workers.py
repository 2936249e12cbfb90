"""Time and memory limits that hold whatever a job does.

A call into flint or z3 cannot be interrupted, so jobs run in reusable child processes that can be killed. They are
started as plain commands, not through `multiprocessing`, which would run the user's script again.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import numbers
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from symgd.core.budget import Budget, OutOfTime
from symgd.core.errors import InputError
from symgd.core.failures import TOO_DEEP, NoWorker, ending, with_cause
from symgd.core.lending import Loan
from symgd.core.serving import GRACE, send, serve

T = TypeVar("T")
P = ParamSpec("P")
MEMORY_LIMIT = 700 * 2**20
_SLICE = 0.1
_FREE_READING = 0.2
_LONGEST = 10**6

_inline = ContextVar("inline", default=False)
_began: ContextVar[float | None] = ContextVar("began", default=None)
_idle: list[_Worker] = []
_memory = ContextVar("memory", default=MEMORY_LIMIT)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class _Worker:
    def __init__(self, modules: tuple[str, ...] = ()) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "RAYON_NUM_THREADS": "1",
        }
        self.memory = _memory.get()
        try:
            self.process = subprocess.Popen(
                [sys.executable or "", "-P", "-c", f"from {__name__} import _work; _work({self.memory})", *modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise NoWorker(f"a worker process could not start ({error})") from None
        self.is_ready = False
        self.messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._last_words: deque[bytes] = deque([b""], maxlen=1)
        self._overhearing = threading.Thread(target=self._overhear, daemon=True)
        self._overhearing.start()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, contextlib.suppress(Exception):  # Stray bytes can raise anything.
            while True:
                self.messages.put(pickle.load(pipe))
        self.messages.put(("died", None))

    def _overhear(self) -> None:
        assert self.process.stderr
        with self.process.stderr as pipe:
            self._last_words.extend(filter(bytes.strip, pipe))

    def receive(self, deadline: float) -> tuple[str, Any]:
        """The next message, or `queue.Empty` at the deadline. It waits in slices, so that it can be interrupted."""
        abandoned = _abandoned.get()
        while not (abandoned and abandoned.is_set()):
            left = deadline - time.monotonic()
            try:
                return self.messages.get(timeout=min(max(0, left), _SLICE))
            except queue.Empty:
                if left <= _SLICE:
                    raise
        raise CancelledError

    def ending(self) -> str:
        """How the process ended, once its replies have."""
        self._overhearing.join(GRACE)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return ending(self.process.wait(GRACE), self._last_words[0].decode(errors="replace").strip())
        return "something else in it wrote to standard output"

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


def seconds_in(timeout: float) -> float:
    """A user's `timeout`, checked, for a call that shares it among several jobs."""
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not timeout > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return min(float(timeout), _LONGEST)


def counting_reading(call: Callable[P, T]) -> Callable[P, T]:
    """For a public call with one job: the time that it takes to read long input comes out of its `timeout`.

    The first such call starts its worker before it reads, so that the two load side by side.
    """

    @functools.wraps(call)
    def timed(*args: P.args, **options: P.kwargs) -> T:
        if not _inline.get():
            warm_up(call.__module__)
        with _setting(_began, time.monotonic()):
            return call(*args, **options)

    return timed


def _left_of(seconds: float) -> float:
    """A short read is free."""
    began = _began.get()
    spent = 0.0 if began is None else max(0.0, time.monotonic() - began - _FREE_READING)
    return max(seconds - spent, min(seconds, _SLICE))


def within(
    timeout: float, fallback: T, job: Callable[..., T], *args: Any, stopped: Callable[[T, str], T] = with_cause
) -> T:
    """`job(budget, *args)`, or the last answer it offered (at first `fallback`) once time runs out.

    If the job crashes or runs out of memory, the result is `stopped(that answer, the cause)`.
    `job` is a module-level function, and what goes in and out must pickle. Its exceptions are raised here.
    """
    seconds = _left_of(seconds_in(timeout))
    if _inline.get():
        answers = [fallback]
        try:
            with _setting(_began, None):
                return job(Budget(seconds, answers.append), *args)
        except OutOfTime:
            return answers[-1]
        except RecursionError:
            return stopped(answers[-1], TOO_DEEP)
    deadline = time.monotonic() + seconds
    request = (loan := Loan()).request((job, args))
    worker, reusable = _take(), False
    try:
        if not worker.is_ready and worker.receive(deadline + GRACE / 2)[0] != "ready":
            raise NoWorker(f"a worker process could not start ({worker.ending()})")
        worker.is_ready = True
        assert worker.process.stdin
        with contextlib.suppress(OSError):  # The worker has died, as its next message says.
            send(worker.process.stdin, (max(deadline - time.monotonic(), min(seconds, GRACE / 3)), request))
        while (message := worker.receive(deadline + GRACE))[0] == "offer":
            fallback = loan.loads(message[1])
        kind, payload = message
        reusable = kind not in ("died", "memory")
    except queue.Empty:
        reusable = not worker.is_ready
        return fallback
    else:
        if kind == "error":
            raise pickle.loads(payload)
        if kind == "died":
            return stopped(fallback, f"The worker process died ({worker.ending()}).")
        if kind == "memory":
            return stopped(fallback, f"The worker process ran out of memory: its limit is {worker.memory >> 20} MB.")
        if kind == "deep":
            return stopped(fallback, TOO_DEEP)
        return loan.loads(payload) if kind == "result" else fallback
    finally:
        _idle.append(worker) if reusable else worker.kill()


def warm_up(*modules: str) -> None:
    """Start a worker now, so that it loads, along with these modules, while the caller does something else."""
    if not _idle:
        _idle.append(_Worker(modules))


def inline() -> contextlib.AbstractContextManager[None]:
    """Run jobs in this process, where they stop only at their own checks of the budget. For profiling and tests."""
    return _setting(_inline, True)


def memory_limit(size: int) -> contextlib.AbstractContextManager[None]:
    """Run jobs in workers that have this many bytes, on Linux."""
    return _setting(_memory, size)


def abandoned_on(event: threading.Event) -> contextlib.AbstractContextManager[None]:
    """Once `event` is set, `within` kills its worker and raises. It is for threads, which Ctrl-C does not reach."""
    return _setting(_abandoned, event)


@contextlib.contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _take() -> _Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None or worker.memory != _memory.get():
            worker.kill()
        return worker
    return _Worker()


def _work(memory: int) -> None:
    with inline():
        serve(memory)


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().kill()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
