"""The students of a class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from symgd.core.errors import InputError
from symgd.grading.sheets import student_id
from symgd.models.grids import read_grids
from symgd.models.labels import is_bare, statistic
from symgd.models.numerals import is_number
from symgd.models.table import Table, table_in
from symgd.models.totals import canvas_rows, is_test_student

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
    "e-mail address",
    "e-mail-adresse",
    "id number",
    "identifier",
)
"""The columns that can identify a student, the most preferred first."""
_EMAIL = re.compile(r"[^@,;|\"\s]+@[\w.-]+")
_PERSONAL = re.compile(r"name|mail|\b(?:s?id|login|student|first|last|identifier|(?:pré)?nom(?:bre)?)\b", re.IGNORECASE)
_IMPERSONAL = re.compile(r"section|course|role|group|team|class|modified|download|\(", re.IGNORECASE)
_NO_NAME = re.compile(
    r"\b(?:sub)?totals?\b|gesamt|average|^(?:sum|mean|count)\b ?(?:[:(]|of\b)|^all students|^summary", re.IGNORECASE
)
_POINTS = re.compile(r"points possible|(?:max(?:imum)?|possible) (?:points|marks|score)", re.IGNORECASE)
_ROLE = re.compile(r"\br[oô]l(?:es?|len?)?\b|(?:user|enrol+ment) type", re.IGNORECASE)
_STAFF = re.compile(
    r"\b(?:[gu]?t\.?a\.?|gsi|[cl]a|prof)(?:s?\b|enrol)|instructor|teach|assistant|reader|grader|marker|tutor|observer"
    r"|designer|manager|professor|lecturer|faculty|staff|admin|creator|builder|guest|student ?view|trainer|coordinator"
    r"|owner|demonstrator|leader|librarian|supervisor|examiner|dozent|lehrer|enseignant|profesor"
    r"|mentor|facilitator|conven[eo]r|proctor|moderator|coach|parent|\btf\b",
    re.IGNORECASE,
)
_STANDING = re.compile(r"type|position|status|title|category|affiliation", re.IGNORECASE)
_POST = re.compile(r"TA|(?i:instructor|teacher|teaching assistant|staff|faculty|professor|lecturer)")
_STUDENT = re.compile(r"(?:\w+ )?(?:student|learner)s?(?: ?\(.*\))?", re.IGNORECASE)


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """The students' IDs in one column of a table, in order and without repeats. A list of email addresses will do."""
    grids = read_grids(path)
    words = [word for grid in grids for row in grid.rows for cell in row for word in cell.split()]
    if words and column is None and all(map(_EMAIL.fullmatch, words)) and max(map(len, grids[0].rows), default=0) < 2:
        return list(dict.fromkeys(map(student_id, words)))
    table = table_in(grids, [column] if column else HEADINGS)
    heading = _identifying(table) if column is None else table.heading(column)
    table = table.without(canvas_rows(table))
    roles = _role_columns(table)
    table = table.without({i for i in range(len(table.row_numbers)) if not _is_student(table, heading, roles, i)})
    students: dict[str, int] = {}
    for index, cell in enumerate(table.cells(heading)):
        try:
            first = students.setdefault(_student_in(cell, heading.lower()), index)
            if first != index and _may_be_two_people(table, heading, first, index):
                raise InputError(
                    f"{cell} is also in row {table.row_numbers[first]}, and may be two people: "
                    "give each an ID of their own, or name another column with --column"
                )
        except InputError as error:
            raise InputError(f"{table.place(heading, index)}: {error}") from None
    if not students:
        raise InputError(f"{table.source} lists no students, only staff or totals")
    return list(students)


def _identifying(table: Table) -> str:
    if (heading := next(filter(None, map(table.find, HEADINGS)), None)) is None:
        raise InputError(
            f"{table.source} has no column called Email, SID, ID or Student, but {', '.join(map(repr, table.header))}: "
            "add such a heading, or name the column with --column"
        )
    return heading


def _role_columns(table: Table) -> list[tuple[str, ...]]:
    """By their headings, or because they say who is a student, as a column called Type or Status may."""
    return [
        column
        for name, column in zip(table.header, table.columns, strict=True)
        if _ROLE.search(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name))
        or (not _PERSONAL.search(name) and {"student", "studentenrollment"} & set(map(str.lower, column)))
    ]


def _is_student(table: Table, heading: str, roles: Sequence[Sequence[str]], index: int) -> bool:
    row = table.row(index)
    # Moodle lists all of a person's roles in one cell.
    is_staff = any(all(map(_is_staff, re.split("[,;] ?", column[index]))) for column in roles)
    is_staff |= any(re.search(r"\w \((?:TA|instructor|teacher|staff)\)$", cell, re.IGNORECASE) for cell in row[:2])
    # A post may stand in place of a name, or in a column that says other things of students.
    posts = [cell for name, cell in zip(table.header, row, strict=True) if _STANDING.fullmatch(name)]
    names = [word for word in _words(table, index) if "@" not in word and word != table.cells(heading)[index]]
    is_staff |= any(map(_POST.fullmatch, posts)) or (names == [row[0]] and bool(_POST.fullmatch(row[0])))
    return not (is_staff or row == table.header or is_test_student(row) or _is_summary(table, heading, index))


def _is_staff(role: str) -> bool:
    return bool(_STAFF.search(role)) and not _STUDENT.fullmatch(role)


def _is_summary(table: Table, heading: str, index: int) -> bool:
    """Max and Sum are people's names too, so the rest of the row has to show that it is no one's."""
    ids = table.cells(heading)
    words, own = _words(table, index), ids[index]
    row = table.row(index)
    if "@" not in own and any(is_bare(label) and _NO_NAME.search(label) for label in (row[0], " ".join(row[:2]))):
        return True
    if len(words) != 1:
        # A total may have no label, or other words beside it.
        is_labelled = any(is_bare(word) and statistic(word) == "total" for word in words)
        is_nameless = not words and index == len(ids) - 1 > 1 and all(_words(table, k) for k in range(index))
        return (is_labelled or is_nameless) and own in ("", *_figures([*ids[:index], *ids[index + 1 :]]))
    label = words[0]
    is_personal = _PERSONAL.search(table.header[row.index(label)])
    if label.lower() == "average" and row[0] == own and own.isdecimal() and not is_personal:
        return False  # It is the student's grade.
    if _POINTS.fullmatch(label) or (statistic(label) and _NO_NAME.search(label)):
        return True
    if not is_bare(label):
        return False
    kind, others = statistic(label), [cell for k, cell in enumerate(ids) if not any(map(is_bare, table.row(k)))]
    if own == label and any(map(str.isalpha, others)):  # The IDs are names.
        return kind == "total"
    if own in ("", label):  # A student without an ID is an error, not a row to pass over.
        return kind not in ("min", "max") or any(map(_NO_NAME.search, table.columns[0][:index]))
    if not own.isdecimal() or not all(map(str.isdecimal, others)):
        return not own.isdecimal() or "mail" in heading.lower() or int(own) == len(others)
    total, count = sum(map(int, others)), len(others)
    is_mean = kind == "mean" and abs(int(own) * count - total) < count
    return (
        own in others
        or is_mean
        or (count > 1 and int(own) == {"count": count, "sum": total, "total": total}.get(kind or ""))
    )


def _words(table: Table, index: int) -> list[str]:
    return [cell for cell in table.row(index) if re.search(r"[^\W\d]", cell) and not is_number(cell)]


def _figures(ids: Sequence[str]) -> list[str]:
    """What a total under these IDs may hold: their number or their sum."""
    return [str(len(ids)), *([str(sum(map(int, ids)))] if all(map(str.isdecimal, ids)) else [])]


def _may_be_two_people(table: Table, heading: str, first: int, second: int) -> bool:
    """One student may be listed once for each section, and then only the cells about the section differ."""
    others = [name for name in table.header if name != heading and not _IMPERSONAL.search(name)]
    named = [name for name in others if _PERSONAL.search(name.replace("_", " "))]
    if not named and re.search(r"^student$|(?<!user)(?<!user )name", heading, re.IGNORECASE):
        return True
    # Under headings in another language, the name is most likely the first of the other cells.
    personal = [table.columns[table.header.index(name)] for name in named or others[:1]]
    return any(len({" ".join(column[k].casefold().split()) for k in (first, second)} - {""}) > 1 for column in personal)


def _student_in(cell: str, heading: str) -> str:
    is_missing = re.fullmatch(r"-?|#?n/a|nan|null|#[a-z/0]+[!?]", cell, re.IGNORECASE)
    if is_missing or ("mail" in heading and "@" not in cell):
        raise InputError(f"{cell!r} names no student: fill it in, remove the row, or name another column with --column")
    if re.fullmatch(r"\d+[.,]0|\d[.,]\d+[eE]\+?\d+|\d{1,3}(?:[.,\s]\d{3})+", cell):
        raise InputError(f"a spreadsheet has rounded or reformatted this ID to {cell}: format the column as text")
    return student_id(cell)
