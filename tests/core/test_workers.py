import math
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

import flint
import gmpy2
import mpmath
import pytest

import symgd as sg
from symgd.core import workers
from symgd.core.failures import WorkerDied, with_cause
from symgd.core.workers import within
from symgd.results.bound import LATE


@pytest.fixture
def jobs(tmp_path):
    """Runs a script, without a `__main__` guard, beside a module of jobs."""
    (tmp_path / "jobs.py").write_text(
        "import os, time\n"
        "def stuck(budget):\n    budget.offer('so far')\n    time.sleep(600)\n"
        "def dies(budget):\n    os.abort()\n"
        "def greedy(budget):\n    return len(bytearray(2**31))\n"
        "def pid(budget):\n    return os.getpid()\n"
    )

    def run(code):
        (tmp_path / "script.py").write_text(
            f"import jobs\nfrom symgd.core.workers import within\nprint('once')\n{code}"
        )
        done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.stderr == ""
        return done.stdout.split("\n")[:-1]

    return run


def test_a_job_that_hangs_dies_or_eats_memory_costs_only_itself(jobs):
    lines = jobs(
        "first = within(100, 0, jobs.pid)\n"
        "print(first == within(100, 0, jobs.pid))\n"
        "print(within(1, 'nothing', jobs.stuck))\n"
        "print(within(100, 'nothing:', jobs.dies, stopped=str.__add__))\n"
        "print(within(100, 0, jobs.pid) not in (0, first))\n"
        "print(within(100, 'nothing:', jobs.greedy, stopped=str.__add__))\n"
    )
    assert lines[:5] == ["once", "True", "so far", "nothing:The worker process died (signal SIGABRT).", "True"]
    assert lines[5].endswith("ran out of memory: its limit is 700 MB.") or sys.platform != "linux"


def test_an_answer_that_was_cut_short_gives_the_cause_and_keeps_what_is_proved():
    cause = "The worker process died."
    assert with_cause(sg.Verdict.unknown("x > 0", "Time ran out."), cause).reasons == (cause,)
    bound = with_cause(replace(sg.smoothness("2*x^2"), reasons=("β <= 4.", LATE)), cause)
    assert (bound.upper, bound.reasons) == (4, ("β <= 4.", cause))
    with pytest.raises(WorkerDied, match="died"):
        with_cause(None, cause)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("executable", "no-such-python", "no-such-python"), ("path", [], "ImportError: broken")],
)
def test_a_worker_that_cannot_start_is_no_time_out(monkeypatch, tmp_path, name, value, cause):
    (tmp_path / "symgd.py").write_text("raise ImportError('broken')")
    sg.check("x^2 >= 0", timeout=120)
    monkeypatch.setattr(workers, "_idle", [])
    monkeypatch.setattr(sys, name, value or [str(tmp_path)])
    with pytest.raises(sg.SymgdError, match=f"could not start.*{cause}"):
        sg.check("x^2 >= 0", timeout=120)


def test_a_job_that_is_abandoned_takes_its_worker_along():
    over = threading.Event()
    over.set()
    workers.warm_up()
    worker = workers._idle[-1]
    with workers.abandoned_on(over), pytest.raises(CancelledError):
        within(600, None, print)
    assert worker.process.poll() is not None


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda k: sg.smoothness(f"{k}*sin(x)", timeout=120).exact, range(1, 5))
    assert list(found) == [1, 2, 3, 4]


def test_no_global_state_changes():
    def state():
        return mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap, gmpy2.get_context().precision

    before = state()
    assert "0.096225" in repr(sg.smoothness("sigmoid(x)", timeout=120))
    assert state() == before


@pytest.mark.parametrize("timeout", [0, -1, None, "3", True, math.nan])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(sg.InputError, match="timeout"):
        within(timeout, None, print)


def test_a_theorem_comes_back_without_a_copy_of_its_data():
    model = sg.least_squares([1, 2], [3, 5])
    assert sg.check_convex(model).theorem.claim.f.mean.data is model.data


def test_a_long_read_comes_out_of_the_time_limit(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(workers.time, "monotonic", lambda: now[0])

    @workers.counting_reading
    def call(reading):
        now[0] += reading
        return within(10, None, lambda budget: budget.remaining)

    with workers.inline():
        assert [call(0.1), call(4.2), call(60)] == pytest.approx([10, 6, 0.1])
        assert within(10, None, lambda budget: budget.remaining) == pytest.approx(10)
