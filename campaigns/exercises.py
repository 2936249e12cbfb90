"""Every exercise for a class: `python -m campaigns.exercises [--students N] [SCRIPT...]`.

For each student, the sheet with the solutions must earn full marks and the blank sheet none, and each planted mistake
must lose its points with the right diagnosis. No variant may be degenerate or undecidable.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from symgd.grading import Outcome, load
from symgd.grading.classes import find_files, grade_files
from symgd.grading.variants import try_variants

SCRIPTS = sorted((Path(__file__).parents[1] / "exercises").glob("*.py"))


def failures(script: Path, count: int) -> tuple[list[str], int]:
    """What went wrong, and how many mistakes were planted."""
    exercise, students = load(script), [f"student{k}" for k in range(1, count + 1)]
    questions = try_variants(exercise, students)
    found = [f"question {q.number}, {who}: {flaw}" for q in questions for flaw, who in q.flaws.items()]
    for solutions, expected in ((True, Outcome.CORRECT), (False, Outcome.BLANK)):
        with tempfile.TemporaryDirectory() as folder:
            for student in students:
                sheet = exercise.sheet(student, exercise.solutions(student) if solutions else ())
                Path(folder, f"{student}.md").write_text(sheet, "utf-8")
            for result in grade_files(exercise, find_files([Path(folder)])):
                if {mark.outcome for mark in result.marks} != {expected} or result.problem:
                    found.append(f"not all {expected}: {result}")
    return found, sum(trial.planted for q in questions for trial in q.trials.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=50)
    parser.add_argument("scripts", nargs="*", type=Path, default=SCRIPTS)
    options = parser.parse_args()
    failed = False
    for script in options.scripts:
        found, planted = failures(script, options.students)
        failed |= bool(found)
        print(
            f"{script.name}: {options.students} students, {planted} planted mistakes, {len(found)} failures", flush=True
        )
        print(*(f"  {line}\n" for line in found), sep="", end="", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
