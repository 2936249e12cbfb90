"""Marking a class: every file gets a result, whatever is in it."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.errors import InputError, SymgdError
from symgd.core.terms import natural
from symgd.core.workers import seconds_in
from symgd.grading.exercises import Exercise, ScriptError
from symgd.grading.files import KEY_SUFFIX, file_stem
from symgd.grading.marking import mark_slot, pool, printable
from symgd.grading.marks import Mark, Outcome, Result
from symgd.grading.sheets import AnswerKey, Sheet, read_file

SCRIPT_FAILED = "the exercise's script failed for this student"
KEY, MISSING = str(AnswerKey()), "no sheet was found"
_LITTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass
class _Entry:
    result: Result
    marks: list[Future[Mark]] = field(default_factory=list)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in and below the folders named, without what operating systems leave there."""
    found: list[Path] = []
    for path in (match for pattern in paths for match in _matches(pattern)):
        if not path.exists():
            raise InputError(f"{path} does not exist")
        inside = (p for p in path.rglob("*") if not p.is_dir() and not any(map(_is_litter, p.relative_to(path).parts)))
        found += sorted(inside, key=lambda p: natural(p.as_posix())) if path.is_dir() else [path]
    return list({path.absolute(): path for path in found}.values())


def grade_files(
    exercise: Exercise,
    files: Sequence[Path],
    *,
    timeout: float = ANSWER_TIMEOUT,
    jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
    allow_keys: bool = False,
) -> list[Result]:
    """A result for each file, in order. A file that repeats a student's answers is only named, in `copies`."""
    seconds_in(timeout)
    entries: list[_Entry] = []
    versions: dict[str, dict[str, _Entry]] = {}
    others = cache(lambda: _students(path for path in files if not path.name.endswith(KEY_SUFFIX)))
    with pool(jobs) as submit:
        for path in files:
            name, student = printable(str(path)).replace("\n", " "), None
            try:
                sheet = read_file(path, allow_keys)
                student = sheet.student
                questions = list(enumerate(exercise.questions_on(sheet), 1))
            except ScriptError as error:
                entries.append(_Entry(Result(student, file=name, problem=SCRIPT_FAILED, note=str(error))))
                continue
            except SymgdError as error:
                entries.append(_Entry(Result(student, file=name, problem=str(error))))
                continue
            if not allow_keys and _is_named_as_a_key(path, sheet, others):
                marks = [submit(mark_slot, sheet, number, question, timeout) for number, question in questions]
                if not {mark.result().outcome for mark in marks} & {Outcome.INCORRECT, Outcome.BLANK}:
                    entries.append(_Entry(Result(None, file=name, problem=KEY)))
                    continue
            content = repr([sheet.answers(n) or (sheet.wording.get(n), n in sheet.strays) for n, _ in questions])
            if original := versions.setdefault(student, {}).get(content):
                original.result = replace(original.result, copies=(*original.result.copies, name))
                advance()
                continue
            marks = [submit(mark_slot, sheet, number, question, timeout) for number, question in questions]
            entries.append(versions[student].setdefault(content, _Entry(Result(student, file=name), marks)))
        results = []
        for entry in entries:
            result = replace(entry.result, marks=tuple(mark.result() for mark in entry.marks))
            rivals = [e.result.file for e in versions.get(result.student or "", {}).values() if e is not entry]
            if result.marks and rivals:
                result = replace(result, problem=f"duplicate: {rivals[0]} has other answers from the same student")
            results.append(result)
            advance()
    return results


def against_roster(results: Sequence[Result], roster: Sequence[str]) -> list[Result]:
    """The results with strangers flagged, and one more for each student who handed in nothing."""
    enrolled, seen = set(roster), {result.student for result in results}
    checked = [r if r.problem or r.student in enrolled else replace(r, problem="not on the roster") for r in results]
    return checked + [Result(student, problem=MISSING) for student in roster if student not in seen]


def _matches(pattern: Path) -> list[Path]:
    """Windows' shells leave `~` and `*.md` to the program."""
    matches = [] if pattern.exists() else glob.glob(os.path.expanduser(pattern))
    return list(map(Path, sorted(matches, key=natural))) or [pattern]


def _is_named_as_a_key(path: Path, sheet: Sheet, others: Callable[[], set[str]]) -> bool:
    """A key from release 0.1.0 shows what it is only by its name, and by the student's having another sheet."""
    stem = file_stem(sheet.student)
    is_named = not sheet.is_sealed and path.name == stem + KEY_SUFFIX
    return is_named and (path.with_name(f"{stem}.md").exists() or sheet.student in others())


def _students(files: Iterable[Path]) -> set[str]:
    found = set()
    for path in files:
        with suppress(SymgdError):
            found.add(read_file(path).student)
    return found


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER
