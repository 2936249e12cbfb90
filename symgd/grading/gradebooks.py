"""The gradebook, which symgd and the instructor both write in.

Each row ends in a seal with five digests: of the exercise, and of the student, marks, file and note that symgd wrote.
A run changes only cells that still agree with their digest, so it needs no other record of what it wrote.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from symgd.core.errors import InputError
from symgd.core.seals import Obstacle, digest, refusal
from symgd.grading.classes import KEY, MISSING
from symgd.grading.exercises import Exercise
from symgd.grading.files import examiner
from symgd.grading.ledgers import Ledger
from symgd.grading.marking import printable
from symgd.grading.marks import Outcome, Result
from symgd.grading.sheets import read_file, student_id
from symgd.models.numerals import readings

Cells = Mapping[str, str | float]
_TOTALS = ("score", "max_score", "status", "earned", "pending")
_TEXTS = ("file", "note")
_SEAL = re.compile(r"symgd" + r"-([0-9a-f]{8})" * 5)
_NOBODY = digest("")


@dataclass
class Update:
    """What a run did to the rows that were there."""

    is_saved: bool = False
    remarks: list[str] = field(default_factory=list)
    held: set[str] = field(default_factory=set)
    """The students whose marks were kept in place of a blank sheet's."""


class Gradebook:
    """Raises `InputError` for a file that is something else, or that holds the marks of another exercise."""

    def __init__(self, path: Path, exercise: Exercise) -> None:
        if path.exists() and not path.is_file():
            raise refusal(path, "is not a file")
        self._ledger = ledger = Ledger(path, ("student", "score", "status"))
        self._owner = digest(examiner(exercise))
        if ledger.start is None or not (ledger.is_empty or {"seal", "pending"} & set(ledger.headings)):
            raise refusal(path, "is not a gradebook")
        self._rows = [index for index in range(ledger.start + 1, len(ledger.rows)) if any(ledger.rows[index])]
        owners = {seal[0] for index in self._rows if (seal := self._seal(index))}
        if owners - {self._owner} or not (owners or self._may_be_for(exercise)):
            raise refusal(path, f"{Obstacle.OTHER}, or to this one before its questions were changed")

    def update(self, results: Sequence[Result]) -> Update:
        """Enter the results and save. Other students' rows, edited cells and added columns stay."""
        count, update = max((len(result.marks) for result in results), default=0), Update()
        if not count and not self._ledger.is_empty:
            return update
        wanted = ["student", *_TOTALS, *(f"q{number}" for number in range(1, count + 1)), *_TEXTS, "seal"]
        is_whole = self._ledger.is_empty or not any(map(self._seal, self._rows))
        # A column that the instructor has deleted stays so, but for the marks, which the seal is about.
        for heading in (name for name in wanted if is_whole or name not in _TEXTS):
            self._ledger.add_column(heading)
        new: dict[str, list[Result]] = {}
        for result in (result for result in results if result.problem != KEY):
            new.setdefault(digest(result.student) if result.student else result.file, []).append(result)
        old: dict[str, list[int]] = {}
        for index in self._rows:
            old.setdefault(self._whose(index, results), []).append(index)
        settled = {self._ledger.get(index, "file") for index in self._rows if not self._is_untouched(index)}
        for key, own in new.items():
            if own[0].student or _inert(key) not in settled:
                self._enter(own, old.pop(key if own[0].student else _inert(key), []), update)
        seen = {_inert(name) for result in results for name in (result.file, *result.copies)}
        for name, indices in old.items():
            for index in indices:
                is_a_file = (seal := self._seal(index)) and seal[1] == _NOBODY and self._is_untouched(index)
                if is_a_file and (name in seen or not os.path.lexists(name)):
                    self._drop(index)
        update.is_saved = self._ledger.save()
        return update

    def _enter(self, results: list[Result], rows: list[int], update: Update) -> None:
        """The results for one student, who has several if they handed in several files."""
        who, get = results[0].student or results[0].file, self._ledger.get
        fresh = [self._digest(_cells(result)) for result in results]
        marked = [index for index in rows if get(index, "earned")]
        has_marks = any(result.marks for result in results)
        now = " or ".join(
            f"{r.score:g}" + f" with {r.pending:g} to review" * bool(r.pending) for r in results if r.marks
        )
        # A row without a seal that says what this run does can get one.
        agreed = [index for index in rows if not self._seal(index) and self._digest(self._read(index)) in fresh]
        if edited := [index for index in rows if not self._is_untouched(index) and index not in agreed]:
            seals = [seal[2] for index in rows if (seal := self._seal(index))]
            if has_marks:
                why = "was edited by hand" if seals else "has no seal, and so may have been edited by hand"
                news = "" if set(seals) & set(fresh) else f" This run gives {now}."
                update.remarks.append(f"{who}: kept {get(edited[0], 'score') or 'the row'}, which {why}.{news}")
            return
        if marked and not has_marks:
            if results[0].file:
                update.remarks.append(f"{who}: kept the earlier marks, since {results[0].file} could not be marked.")
            return
        is_blank = all(mark.outcome is Outcome.BLANK for result in results for mark in result.marks)
        is_elsewhere = not {get(index, "file") for index in rows} & {_inert(result.file) for result in results}
        if (
            is_blank
            and is_elsewhere
            and any({get(index, "earned"), get(index, "pending")} != {"0"} for index in marked)
        ):
            update.remarks.append(f"{who}: kept the earlier marks, since {results[0].file} is a blank sheet.")
            update.held.add(who)
            return
        if marked and not any(self._digest(self._read(index)) in fresh for index in marked):
            update.remarks.append(f"{who}: changed from {get(marked[0], 'earned')} to {now}.")
        # The rows that hold something of the instructor's are the first to be used again.
        for result, index in zip_longest(results, sorted(rows, key=self._is_disposable)):
            if result is None:
                self._drop(index)
            else:
                self._write(result, index)

    def _write(self, result: Result, index: int | None) -> None:
        ledger, cells = self._ledger, dict(_cells(result))
        copies = (f"duplicate: {copy} has the same answers" for copy in result.copies)
        note = printable("; ".join(filter(None, [result.problem, result.note, *copies])))
        texts = {"file": _inert(result.file), "note": _inert(note)}
        parts = [self._owner, digest(result.student or ""), self._digest(cells)]
        parts += [digest(_plain(text)) for text in texts.values()]
        cells |= {name: text for name, text in texts.items() if index is None or self._owns(index, name)}
        index = ledger.add_row() if index is None else index
        for heading, value in (dict.fromkeys(self._marks, "") | cells | {"seal": "-".join(["symgd", *parts])}).items():
            if heading in ledger.headings:
                ledger.set(index, heading, value)

    def _drop(self, index: int) -> None:
        if self._is_disposable(index):
            self._ledger.remove(index, self._own)

    @property
    def _marks(self) -> list[str]:
        return ["student", *_TOTALS, *(name for name in self._ledger.headings if re.fullmatch(r"q\d+", name))]

    @property
    def _own(self) -> list[str]:
        return [*self._marks, *_TEXTS, "seal"]

    def _read(self, index: int) -> Cells:
        return {heading: self._ledger.get(index, heading) for heading in self._marks}

    def _digest(self, cells: Cells) -> str:
        """Of a row's student and marks, however a spreadsheet has written the numbers."""
        said = {name: _plain(cells.get(name, "")) for name in self._marks}
        return digest(repr(sorted(pair for pair in said.items() if pair[1])))

    def _seal(self, index: int) -> tuple[str, ...] | None:
        found = _SEAL.fullmatch(self._ledger.get(index, "seal").lower())
        return found.groups() if found else None

    def _is_untouched(self, index: int) -> bool:
        if seal := self._seal(index):
            return seal[2] == self._digest(self._read(index))
        filled = {name: cell for name, cell in self._read(index).items() if cell and name != "student"}
        return filled in ({}, {"status": Outcome.REVIEW})

    def _owns(self, index: int, heading: str) -> bool:
        """Whether a row's file or note is as symgd wrote it."""
        text, seal = self._ledger.get(index, heading), self._seal(index)
        if seal is None:
            return heading == "file" or text in ("", MISSING)
        return not text or seal[3 + _TEXTS.index(heading)] == digest(_plain(text))

    def _is_disposable(self, index: int) -> bool:
        return all(self._owns(index, name) for name in _TEXTS) and not self._ledger.has_more(index, self._own)

    def _whose(self, index: int, results: Sequence[Result]) -> str:
        """A row's student by digest, or else its file. The seal knows an ID that a spreadsheet has rounded."""
        written, seal = self._ledger.get(index, "student"), self._seal(index)
        if not written:
            return self._ledger.get(index, "file")
        with suppress(InputError):
            written = student_id(re.sub(r"(^|[;,])'(?=[\s\"]*[-=+@＝＋－＠])", r"\1", written))
        students = [result.student for result in results if result.student]
        if seal and seal[1] != _NOBODY and (written not in students or self._is_untouched(index)):
            return seal[1]
        alike = [student for student in students if not seal and written.isdecimal() and student.lstrip("0") == written]
        return digest(alike[0] if len(alike) == 1 and written not in students else written)

    def _may_be_for(self, exercise: Exercise) -> bool:
        """For a gradebook without seals: whether its marks fit the exercise, up to the first whose sheet is there."""
        get = self._ledger.get
        for index in (index for index in self._rows if get(index, "earned") and get(index, "student")):
            questions = exercise.questions(get(index, "student"))
            points = round(sum(question.points for question in questions), 9)
            if _plain(get(index, "max_score")) != _plain(points) or f"q{len(questions)}" not in self._marks:
                return False
            try:
                sheet = read_file(Path(get(index, "file")))
            except InputError:
                continue
            with suppress(InputError):
                return bool(exercise.questions_on(sheet))
            return False
        return True


def _cells(result: Result) -> Cells:
    """Whatever needs review has no score, so that none can be uploaded as a zero."""
    cells: dict[str, str | float] = {"student": _inert(result.student or "")}
    cells["status"] = str(Outcome.REVIEW) if result.needs_review else "marked"
    if result.marks:
        cells |= {"max_score": result.max_score, "earned": result.score, "pending": result.pending}
        cells |= {} if result.needs_review else {"score": result.score}
    return cells | {f"q{m.number}": str(m.outcome) if m.outcome is Outcome.REVIEW else m.score for m in result.marks}


def _plain(cell: str | float) -> str:
    """What is left of a cell whatever a spreadsheet does to it. Saving in cp1252 turns β into a question mark."""
    text = cell if isinstance(cell, str) else f"{cell:g}"
    if values := readings(text.replace(",", ".")):
        number = float(next(iter(values.values())))
        return f"{number:.{11 if abs(number) < 1e11 else 3}g}"  # A longer ID is shown, and saved, as 1.23E+11.
    return re.sub(r"[^!-~]", "?", re.sub(r"[\s']", "", text)).lower()


def _inert(cell: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons or tabs."""
    return re.sub(r"(^|[;,\t\r\n])(?=[\s\"]*[-=+@＝＋－＠])", r"\1'", cell)
