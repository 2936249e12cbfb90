"""What runs inside a worker process."""

import contextlib
import faulthandler
import gc
import importlib
import math
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterator
from typing import IO, Any

from symgd.core.budget import Budget, OutOfTime
from symgd.core.errors import InputError
from symgd.core.lending import Loan

GRACE = 0.6
"""The seconds past its deadline after which a job is killed. Half-way, it is interrupted."""


def send(pipe: IO[bytes], message: Any) -> None:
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


def serve(memory: int) -> None:
    """The child's side: answer requests until the parent closes the pipe."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The limit in force is already lower.
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.setrecursionlimit(5000)
    sys.set_int_max_str_digits(0)
    gc.disable()  # Importing makes many objects and no garbage.
    for module in ("symgd.results.verdict", *sys.argv[1:]):  # Loads SymPy and flint before any job's clock starts.
        importlib.import_module(module)
    gc.freeze()
    gc.set_threshold(20_000)  # Terms hold no cycles, and a long formula makes very many.
    gc.enable()

    def offer(answer: Any) -> None:
        message = ("offer", loan.reply(answer))
        with _uninterrupted():
            send(replies, message)

    send(replies, ("ready", b""))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        seconds, request = pickle.load(sys.stdin.buffer)
        # Ends a job that is stuck after its parent has died.
        faulthandler.dump_traceback_later(math.ceil(seconds) + 5, exit=True)
        try:
            job, args = (loan := Loan()).loads(request)
            with _interrupted_after(seconds + GRACE / 2):
                result = job(Budget(seconds, offer), *args)
            reply = ("result", loan.reply(result))
        except OutOfTime:
            reply = ("late", b"")
        except RecursionError:
            reply = ("deep", b"")
        except MemoryError:
            reply = ("memory", b"")
        except Exception as error:
            if not isinstance(error, InputError):
                error.add_note(traceback.format_exc())
            reply = ("error", pickle.dumps(error))
        faulthandler.cancel_dump_traceback_later()
        send(replies, reply)
