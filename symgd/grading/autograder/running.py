"""Marking one submission in Gradescope's folder."""

from __future__ import annotations

import json
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.errors import InputError
from symgd.core.files import write_atomically
from symgd.grading.classes import SCRIPT_FAILED, find_files, grade_files
from symgd.grading.exercises import Exercise, ScriptError, load
from symgd.grading.marking import printable
from symgd.grading.marks import Result
from symgd.grading.reports import gradescope_results
from symgd.grading.sheets import Sheet, read_file, student_id

_SECONDS = 250
"""For all answers. Each may be tried twice, and Gradescope gives a run that takes ten minutes no points at all."""
_IDENTITIES = ("email", "sid", "id")
"""Not the name, which a student can change."""


def run(root: Path) -> None:
    settings = json.loads((root / "source" / "settings.json").read_text(encoding="utf-8"))
    metadata = json.loads((root / "submission_metadata.json").read_text(encoding="utf-8"))
    identities = []
    for value in (user.get(key) for user in metadata.get("users") or () for key in _IDENTITIES):
        with suppress(InputError):
            identities += [] if value is None else [student_id(value)]
    exercise = load(root / "source" / "exercise" / "main.py")
    result = grade_submission(exercise, root / "submission", identities)
    for mark in (mark for mark in result.marks if mark.note):
        print(f"For the instructor, on question {mark.number}: {mark.note}", file=sys.stderr)
    # Whoever hands in the wrong file should hear of it at once.
    results = gradescope_results(result, settings["visibility"] if result.marks else "visible")
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=2).encode())


def grade_submission(exercise: Exercise, folder: Path, identities: Sequence[str]) -> Result:
    """Mark the one sheet in a folder that was made for the submitter. Any other earns nothing."""
    student = identities[0] if identities else None
    own: list[tuple[Path, Sheet]] = []
    causes = []
    for path in find_files([folder]):
        try:
            own.append((path, _own_sheet(exercise, path, identities)))
        except ScriptError as error:
            print(error, file=sys.stderr)  # Gradescope shows this to the staff alone.
            causes.append(f"{SCRIPT_FAILED}: tell your instructor")
        except InputError as error:
            causes.append(f"{printable(path.name)}: {error}")
    filled = {repr([sheet.answers(n) for n in sorted(sheet.slots)]): (path, sheet) for path, sheet in own}
    if len(filled) > 1:  # A blank sheet that is handed in beside the filled one does no harm.
        filled = {key: (path, sheet) for key, (path, sheet) in filled.items() if any(map(sheet.answers, sheet.slots))}
    if len(filled) != 1:
        several = "there are several sheets with different answers: hand in just one"
        return Result(student, problem=several if own else "; ".join(causes[:10]) or "no file was handed in")
    ((path, sheet),) = filled.values()
    timeout = min(ANSWER_TIMEOUT, _SECONDS / len(exercise.questions(sheet.student)))
    # The container's memory holds one worker.
    (result,) = grade_files(exercise, [path], timeout=timeout, jobs=1)
    return replace(result, file=printable(path.name))


def _own_sheet(exercise: Exercise, path: Path, identities: Collection[str]) -> Sheet:
    sheet = read_file(path)
    if sheet.student not in identities:
        raise InputError(f"this sheet was made for {sheet.student}, who is not the submitter: hand in your own")
    exercise.questions_on(sheet)
    return sheet
