"""The files that are written for each student: sheets and feedback."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from symgd.core.errors import InputError
from symgd.core.seals import SEAL, Obstacle, obstacle, seal, write_sealed
from symgd.grading.exercises import Exercise
from symgd.grading.fingerprints import fingerprint
from symgd.grading.marks import Outcome, Result
from symgd.grading.reports import feedback
from symgd.grading.sheets import as_key

KEY_SUFFIX, FEEDBACK_SUFFIX = ".solutions.md", ".feedback.txt"
# Windows keeps these names for devices, whatever follows the dot.
_UNUSABLE = re.compile(r"\.|(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|$)", re.IGNORECASE)
_BLANK, _UNMARKED = b"symgd blank\n", b"symgd unmarked\n"
"""The line before the seal of feedback that is on no answer. Any other feedback may be on answers."""


def file_stem(student: str) -> str:
    """A name that is different for each student, cannot lead out of its folder, and is allowed on Windows.

    >>> file_stem("ada@example.edu"), file_stem("../a b"), file_stem("con")
    ('ada@example.edu', '%2E.%2Fa%20b', '%63on')
    """
    stem = "".join(c if c.isalnum() else quote(c, safe="@+") for c in student)
    stem = re.sub(r"\.(?=solutions$)", "%2E", stem)  # Or the sheet would have the name of a key.
    return f"%{ord(stem[0]):X}{stem[1:]}" if _UNUSABLE.match(stem) else stem


def author(exercise: Exercise) -> str:
    """The owner of sheets and autograders, which are made again while the questions are still being edited."""
    return f"{Path(exercise.script.__code__.co_filename).name}\n{exercise.title}\n{exercise.seed}"


def examiner(exercise: Exercise) -> str:
    """The owner of marks and feedback. Like a sheet's fingerprint, it lets the points and the answers be corrected."""
    for student in (f"student{k}" for k in range(1, 10)):
        with suppress(InputError):  # A script may fail for some draws.
            return f"{exercise.seed}\n{fingerprint(student, exercise.questions(student))}"
    return exercise.seed


def handout(exercise: Exercise, student: str, solutions: bool = False) -> bytes:
    """A student's blank sheet or its answer key, with a seal under the header."""
    text = as_key(exercise.sheet(student, exercise.solutions(student))) if solutions else exercise.sheet(student)
    title, header, rest = text.encode().split(b"\n\n", 2)
    return b"%s\n\n%s\n%s\n%s" % (title, header, seal(text.encode(), author(exercise), markup=True), rest)


def write_sheets(
    exercise: Exercise,
    students: Sequence[str],
    folder: Path,
    solutions: bool = False,
    advance: Callable[[], None] = lambda: None,
) -> None:
    """One file for each student. Nothing is written if any sheet cannot be made, or would replace someone's work."""
    sheets = {}
    for student in students:
        path = folder / f"{file_stem(student)}{KEY_SUFFIX if solutions else '.md'}"
        sheets[path] = handout(exercise, student, solutions)
        advance()
    write_sealed(sheets, author(exercise))


def only_blanks(results: Sequence[Result], folder: Path) -> set[str]:
    """The students whose sheets are all blank, as handouts are, and who have feedback on answers."""
    blank = (student for student, own in _by_student(results).items() if _record(own) == _BLANK)
    return {student for student in blank if _recorded(folder / f"{file_stem(student)}{FEEDBACK_SUFFIX}") == b""}


def _by_student(results: Sequence[Result]) -> dict[str, list[Result]]:
    found: dict[str, list[Result]] = {}
    for result in results:
        if result.student:
            found.setdefault(result.student, []).append(result)
    return found


def _record(own: Sequence[Result]) -> bytes:
    outcomes = {mark.outcome for result in own for mark in result.marks}
    return _UNMARKED if not outcomes else _BLANK if outcomes == {Outcome.BLANK} else b""


def _recorded(path: Path) -> bytes | None:
    """The `_record` in a file of feedback, or None if symgd wrote no such file."""
    text = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
    if not (seals := list(re.finditer(SEAL.pattern.encode(), text))):
        return None
    return next((line for line in (_BLANK, _UNMARKED) if text[: seals[-1].start()].endswith(b"\n" + line)), b"")


def write_feedback(
    results: Sequence[Result], folder: Path, owner: str, held: Collection[str] = ()
) -> tuple[int, dict[Path, Obstacle]]:
    """How many students got a file, and the files that were kept, with why. Those of `held` students stay anyway."""
    files: dict[Path, bytes] = {}
    kept: dict[Path, Obstacle] = {}
    for student, own in _by_student(results).items():
        path = folder / f"{file_stem(student)}{FEEDBACK_SUFFIX}"
        was_marked_before = _record(own) == _UNMARKED and _recorded(path) in (b"", _BLANK)
        if student in held or was_marked_before:
            continue
        text = "\n".join(map(feedback, own)).encode() + _record(own)
        content = text + seal(text, owner)
        if (found := obstacle(path, owner, content)) in (Obstacle.EDITED, Obstacle.FOREIGN):
            kept[path] = found
        else:
            files[path] = content
    write_sealed(files, owner)
    return len(files), kept
