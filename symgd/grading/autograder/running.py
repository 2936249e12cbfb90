"""Marking one submission in Gradescope's folder."""

from __future__ import annotations

import json
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.errors import InputError
from symgd.core.files import write_atomically
from symgd.core.workers import memory_limit
from symgd.grading.classes import SCRIPT_FAILED, find_files, grade_files
from symgd.grading.exercises import Exercise, ScriptError, load
from symgd.grading.marking import check_slot, printable
from symgd.grading.marks import Result
from symgd.grading.reports import gradescope_results
from symgd.grading.sheets import Sheet, read_file, student_id

WORKER_MEMORY = 450 * 2**20
"""The container's 768 MB also hold this process, Gradescope's harness, and the libraries that both processes map."""
_SECONDS = 250
"""For all answers. Each may be tried twice, and Gradescope gives a run that takes ten minutes no points at all."""
_SECONDS_TO_READ = 30
_IDENTITIES = ("email", "sid")
"""Not the name, which a student can change, nor `id`, which is Gradescope's own number and may be another's SID."""


def run(root: Path) -> None:
    settings = json.loads((root / "source" / "settings.json").read_text(encoding="utf-8"))
    metadata = json.loads((root / "submission_metadata.json").read_text(encoding="utf-8"))
    exercise = load(root / "source" / "exercise" / "main.py")
    with memory_limit(WORKER_MEMORY):
        results = grade_submission(exercise, root / "submission", metadata.get("users") or (), settings["visibility"])
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=2).encode())


def grade_submission(
    exercise: Exercise, folder: Path, users: Sequence[Mapping[str, Any]], visibility: str
) -> dict[str, Any]:
    """Gradescope's results for the sheets that were made for the submitters. Any other sheet earns nothing.

    Only the instructor's own test has no users, and there every sheet counts, an answer key too.
    """
    identities = [identity for user in users for identity in _identities(user)]
    try:
        sheets = _handed_in(exercise, folder, identities if users else None)
    except InputError as error:
        # Whoever hands in the wrong file should hear of it at once.
        return gradescope_results(Result(next(iter(identities), None), problem=str(error)))
    count = sum(len(exercise.questions(sheet.student)) for sheet in sheets.values())
    # The container's memory holds one worker.
    marked = grade_files(exercise, [*sheets], timeout=min(ANSWER_TIMEOUT, _SECONDS / count), jobs=1, allow_keys=True)
    results = [replace(result, file=printable(path.name)) for path, result in zip(sheets, marked, strict=True)]
    for mark in (mark for result in results for mark in result.marks if mark.note):
        print(f"For the instructor, on question {mark.number}: {mark.note}", file=sys.stderr)
    parts = [gradescope_results(result, visibility) for result in results]
    report = parts[0] if len(parts) == 1 else _best(results, parts, visibility)
    if len(users) > 1:
        whose = " and ".join(sheet.student for sheet in sheets.values())
        report["output"] += f"\nThe whole group gets the {'best score' if parts[1:] else 'score'} of {whose}."
    if visibility != "visible" and (faults := list(_unreadable(results, [*sheets.values()], _SECONDS_TO_READ / count))):
        notice = "\n".join(["Rewrite these answers, and hand the sheet in again.", *faults])
        report["output"] += f"\n{notice}"
        # It has no points, so it shows nothing of the marks. The total is hidden as long as any test is.
        shown = {"name": "Answers that cannot be read", "score": 0, "max_score": 0, "status": "failed"}
        report["tests"].append(shown | {"output": notice, "output_format": "text", "visibility": "visible"})
    return report


def _identities(user: Mapping[str, Any]) -> Iterator[str]:
    for value in (user[key] for key in _IDENTITIES if user.get(key) is not None):
        with suppress(InputError):
            yield student_id(value)


def _handed_in(exercise: Exercise, folder: Path, identities: Collection[str] | None) -> dict[Path, Sheet]:
    """One sheet for each student who has one here."""
    own, causes = {}, []
    for path in find_files([folder]):
        try:
            sheet = read_file(path, allow_key=identities is None)
            if identities is not None and sheet.student not in identities:
                raise InputError(f"this sheet was made for {sheet.student}, who is not the submitter: hand in your own")
            exercise.questions_on(sheet)
            own[path] = sheet
        except ScriptError as error:
            print(error, file=sys.stderr)  # Gradescope shows this to the staff alone.
            causes.append(f"{SCRIPT_FAILED}: tell your instructor")
        except InputError as error:
            causes.append(f"{printable(path.name)}: {error}")
    if not own:
        raise InputError("; ".join(causes[:10]) or "no file was handed in")
    # A blank sheet that is handed in beside the filled one does no harm.
    filled = {path: sheet for path, sheet in own.items() if sheet.strays or any(map(sheet.answers, sheet.slots))} or own
    versions = {(s.student, repr([s.answers(n) for n in sorted(s.slots)])): path for path, s in filled.items()}
    if len(versions) > len({student for student, _ in versions}):
        raise InputError("there are several sheets with different answers for one student: hand in just one")
    return {path: own[path] for path in versions.values()}


def _best(results: Sequence[Result], parts: Sequence[dict[str, Any]], visibility: str) -> dict[str, Any]:
    """Gradescope gives a group one score. Any one sheet would earn it, so handing in another must not lower it."""
    best = max(results, key=lambda result: (result.score, result.pending))
    tests = [
        test
        | {"name": f"{result.student}: {test['name']}", "number": f"{k}.{test['number']}"}
        | ({} if result is best else {"score": 0, "max_score": 0})
        for k, (result, part) in enumerate(zip(results, parts, strict=True), 1)
        for test in part["tests"]
    ]
    may_rise = any(result.score + result.pending > best.score for result in results)
    return gradescope_results(best, visibility) | {
        "output": "\n".join(f"{result.student}: {part['output']}" for result, part in zip(results, parts, strict=True)),
        "tests": tests,
        "extra_data": {"sheets": [part["extra_data"] for part in parts], "needs_review": may_rise},
    }


def _unreadable(results: Sequence[Result], sheets: Sequence[Sheet], timeout: float) -> Iterator[str]:
    """What `symgd readable` would tell the student. The marks are not consulted, so nothing here can depend on them."""
    for result, sheet in zip(results, sheets, strict=True):
        for number in range(1, len(result.marks) + 1):
            is_fine, words = check_slot(sheet, number, timeout)
            if not is_fine:
                yield f"Answer {number}{f' of {sheet.student}' * (len(sheets) > 1)}: {words}"
