"""The students of a class, and a sheet for each."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from symgd.core.errors import InputError
from symgd.core.files import write_atomically
from symgd.grading.exercises import Exercise
from symgd.grading.files import file_stem
from symgd.grading.sheets import Sheet, letters, read_file, read_sheet, student_id
from symgd.models.table import Table, read_table

HEADINGS = (
    "email",
    "e-mail",
    "email address",
    "sid",
    "student id",
    "sis user id",
    "id",
    "username",
    "login",
    "student",
)
"""The columns that can identify a student, the most preferred first."""


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """The IDs in one column of a table, in order and without repeats. A bare list of email addresses will do too."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        words = file.read(2**20).split()
        is_bare = not file.read(1) and all(re.fullmatch(r"[^@,;|\"\0\ufffd]+@[\w.-]+", word) for word in words)
    if words and is_bare and column is None:
        return list(dict.fromkeys(map(student_id, words)))
    table = read_table(path, [column] if column else HEADINGS)
    heading = _identifying(table) if column is None else table.heading(column)
    students: dict[str, None] = {}
    for index, cell in enumerate(table.cells(heading)):
        try:
            student = _student_in(cell, heading.lower())
            if student in students and heading.lower() == "student":
                raise InputError(f"{cell} comes twice, and may be two people: use a column of email addresses or IDs")
        except InputError as error:
            raise InputError(f"{table.place(heading, index)}: {error}") from None
        students[student] = None
    return list(students)


def _student_in(cell: str, heading: str) -> str:
    is_missing = re.fullmatch(r"-?|#?n/a|nan|null|#[a-z/0]+[!?]", cell, re.IGNORECASE)
    if is_missing or ("mail" in heading and "@" not in cell):
        raise InputError(f"{cell!r} names no student: fill it in, or remove the row")
    if re.fullmatch(r"\d+[.,]0|\d[.,]\d+[eE]\+?\d+|\d{1,3}(?:[.,\s]\d{3})+", cell):
        raise InputError(f"a spreadsheet has rounded or reformatted this ID to {cell}: format the column as text")
    return student_id(cell)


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
        path = folder / f"{file_stem(student)}{'.solutions' * solutions}.md"
        sheets[path] = exercise.sheet(student, exercise.solutions(student) if solutions else ())
        if path.exists() and not solutions and not _is_blank(path, read_sheet(sheets[path])):
            raise InputError(f"{path} exists and is not a blank sheet: choose another folder")
        advance()
    for path, text in sheets.items():
        write_atomically(path, text.encode())


def _identifying(table: Table) -> str:
    if (heading := next(filter(None, map(table.find, HEADINGS)), None)) is None:
        raise InputError(
            f"{table.source} has no column called Email, SID, ID or Student, but {', '.join(map(repr, table.header))}: "
            "add such a heading, or name the column with --column"
        )
    return heading


def _is_blank(path: Path, fresh: Sheet) -> bool:
    with suppress(InputError):
        sheet = read_file(path)
        old, new = (letters("".join(s.wording.values())) for s in (sheet, fresh))
        is_annotated = sheet.fingerprint == fresh.fingerprint and old != new
        return not (is_annotated or sheet.strays or any(map(sheet.answers, sheet.slots)))
    return False
