"""Marking a class with `symgd grade`: twice, and a third time with a worker killed half-way. It needs Linux.

This file is also the exercise that is marked. Of the answers, 60% are right, 30% make a common mistake, and the rest
are blank or ambiguous.
"""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from csv import DictReader
from pathlib import Path

from symgd import grading as g
from symgd.core.workers import inline

SHAPES = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}


@g.exercise("Ten mixed questions")
def mixed(draw: g.Draw) -> Iterator[g.Question]:
    a, b, c = draw.sample(range(2, 30), 3)
    yield g.Gradient(f"x*exp({a}*x*y) + log(1 + {b}*y^2)")
    yield g.Hessian(f"{a}*x^2*y + {b}*x*y - {c}*y^3")
    yield g.TaylorPolynomial(f"exp(x/{a}) + {b}*x^2", at=draw.integer(1, 4), order=2)
    yield g.TaylorBound(f"exp(x/{a})", at=0, order=2, on={"x": (0, f"1/{b}")})
    yield g.Convex(f"x^4 + {draw.nonzero(-9, 9)}*x^2 + {c}*y^2")
    yield g.AnyBeta(f"log(1 + exp({a}*x)) + {b}*x^2")
    yield g.StepSize(f"{a}*x^2 + {b}*y^2")
    yield g.Iterates(f"{b}*x^2 + {c}*y^2", [draw.nonzero(-5, 5), draw.nonzero(-5, 5)], step="1/100", steps=2)
    yield g.MatrixGradient(f"{a}/n*||X w - y||^2 + {c}*lam*||w||^2", "w", shapes=SHAPES)
    end = f"f(w0) - 1/({2 * a}*beta)*||grad f(w0)||^2"
    given = "points w0\nassume f is beta-smooth\nassume beta > 0"
    yield g.Proof(
        f"{given}\nlet w1 = w0 - grad f(w0)/({a}*beta)\nshow f(w1) <= {end}",
        f"f(w1) <= f(w0) + <grad f(w0), w1 - w0> + beta/2*||w1 - w0||^2 by smoothness\n<= {end}",
    )


def write_class(folder: Path, count: int) -> None:
    for student in (f"student{k}" for k in range(count)):
        draw, answers = g.Draw("answers", student), []
        for question in mixed.questions(student):
            kind = draw.integer(1, 20)
            with inline():
                if kind <= 12:
                    answers.append(question.solution(30))
                else:
                    answers.append(draw.choice(list(question.planted(30)))[1] if kind <= 18 else "1/2x" * (kind - 19))
        (folder / f"{student}.md").write_text(mixed.sheet(student, answers), encoding="utf-8")


def marked(folder: Path, gradebook: Path, kill_after: float | None = None) -> tuple[float, float, float]:
    """The wall and CPU seconds of one run, and the peak megabytes of its largest process."""
    command = [sys.executable, "-m", "symgd", "grade", __file__, str(folder), "--csv", str(gradebook)]
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if kill_after is not None:
        time.sleep(kill_after)
        workers = [pid for f in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in f.read_text().split()]
        os.kill(int(workers[0]), signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=300)
    count = parser.parse_args().sheets
    print(f"| {count} sheets | Wall time | CPU time | CPU for an answer | Largest process | Gradebook |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder, gradebook = Path(name, "sheets"), Path(name, "marks.csv")
        folder.mkdir()
        write_class(folder, count)
        first, times = None, []
        for run in ("First run", "Second run", "A worker killed half-way"):
            wall, cpu, megabytes = marked(folder, gradebook, min(times) / 2 if len(times) == 2 else None)
            times.append(wall)
            text = gradebook.read_text(encoding="utf-8-sig")
            cells = Counter(row[f"q{k}"] for row in DictReader(text.splitlines()) for k in range(1, 11))
            tally = f"{cells['1']:,} right, {cells['0']:,} not, {cells['needs review']} to review"
            note = tally if first is None else "identical" if text == first else f"different: {tally}"
            first = first or text
            print(f"| {run} | {wall:.0f} s | {cpu:.0f} s | {100 * cpu / count:.0f} ms | {megabytes:.0f} MB | {note} |")


if __name__ == "__main__":
    main()
