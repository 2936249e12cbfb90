import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import flint
import gmpy2
import mpmath
import pytest

import symgd as sg
from symgd.core.workers import within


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
        "print(within(100, 'nothing', jobs.dies))\n"
        "print(within(100, 0, jobs.pid) not in (0, first))\n"
        "print(within(100, 'nothing', jobs.greedy))\n"
    )
    assert lines[:5] == ["once", "True", "so far", "nothing", "True"]
    assert lines[5] == "nothing" or sys.platform != "linux"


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
