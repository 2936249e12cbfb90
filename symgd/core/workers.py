"""Time and memory limits that hold whatever a job does.

A call into flint or z3 cannot be interrupted, so jobs run in reusable child processes that can be killed. They are
started as plain commands, not through `multiprocessing`, which would run the user's script again.
"""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import gc
import importlib
import math
import numbers
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import IO, Any, TypeVar

from symgd.core.budget import Budget, OutOfTime
from symgd.core.errors import InputError

T = TypeVar("T")
MEMORY_LIMIT = 700 * 2**20
_GRACE = 0.6
_LONGEST = 10**6

_inline = ContextVar("inline", default=False)
_idle: list[_Worker] = []


class _Worker:
    def __init__(self, modules: tuple[str, ...] = ()) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "RAYON_NUM_THREADS": "1",
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )
        self.ready = threading.Event()
        self.messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            pickle.load(pipe)
            self.ready.set()
            while True:
                self.messages.put(pickle.load(pipe))
        self.messages.put(("died", None))
        self.ready.set()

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


def within(timeout: float, fallback: T, job: Callable[..., T], *args: Any) -> T:
    """`job(budget, *args)`, or the last answer it offered (at first `fallback`) once time or memory runs out.

    `job` is a module-level function, and what goes in and out must pickle. Its exceptions are raised here.
    """
    seconds = seconds_in(timeout)
    if _inline.get():
        answers = [fallback]
        with contextlib.suppress(OutOfTime, RecursionError):
            return job(Budget(seconds, answers.append), *args)
        return answers[-1]
    deadline = time.monotonic() + seconds
    request = pickle.dumps((job, args))
    worker, reusable = _take(), False
    try:
        if not worker.ready.wait(seconds + _GRACE / 2):
            reusable = True
            return fallback
        assert worker.process.stdin
        _write(worker.process.stdin, (max(deadline - time.monotonic(), min(seconds, _GRACE / 3)), request))
        while True:
            kind, payload = worker.messages.get(timeout=max(0, deadline + _GRACE - time.monotonic()))
            reusable = kind in ("result", "error", "late")
            if kind == "error":
                raise pickle.loads(payload)
            if kind in ("offer", "result"):
                fallback = pickle.loads(payload)
            if kind != "offer":
                return fallback
    except (queue.Empty, BrokenPipeError):
        return fallback
    finally:
        _idle.append(worker) if reusable else worker.kill()


def warm_up(*modules: str) -> None:
    """Start a worker now, so that it loads, along with these modules, while the caller does something else."""
    if not _idle:
        _idle.append(_Worker(modules))


@contextlib.contextmanager
def inline() -> Iterator[None]:
    """Run jobs in this process, where they stop only at their own checks of the budget. For profiling and tests."""
    token = _inline.set(True)
    try:
        yield
    finally:
        _inline.reset(token)


def _take() -> _Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.kill()
        return worker
    return _Worker()


def _write(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """Stop Python code that does not look at its budget, which saves starting a new worker."""
    if sys.platform == "win32":
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    yield
    signal.setitimer(signal.ITIMER_REAL, left)


def serve() -> None:
    """The child's side: answer requests until the parent closes the pipe."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit in force is already lower.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    sys.setrecursionlimit(5000)
    sys.set_int_max_str_digits(0)
    _inline.set(True)
    gc.disable()  # Importing makes many objects and no garbage.
    for module in ("symgd.core.verdict", *sys.argv[1:]):  # Loads SymPy and flint before any job's clock starts.
        importlib.import_module(module)
    gc.freeze()
    gc.enable()

    def offer(answer: Any) -> None:
        message = ("offer", pickle.dumps(answer))
        with _uninterrupted():
            _write(replies, message)

    _write(replies, "ready")
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        seconds, request = pickle.load(sys.stdin.buffer)
        # Ends a job that is stuck after its parent has died.
        faulthandler.dump_traceback_later(math.ceil(seconds) + 5, exit=True)
        try:
            job, args = pickle.loads(request)
            with _interrupted_after(seconds + _GRACE / 2):
                result = job(Budget(seconds, offer), *args)
            reply = ("result", pickle.dumps(result))
        except (OutOfTime, RecursionError):
            reply = ("late", b"")
        except MemoryError:
            return
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note(traceback.format_exc())
            reply = ("error", pickle.dumps(error))
        faulthandler.cancel_dump_traceback_later()
        _write(replies, reply)


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().kill()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)
