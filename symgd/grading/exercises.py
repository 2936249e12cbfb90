"""An exercise: a title, and a function from a student's draws to their questions."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from symgd.core.budget import ANSWER_TIMEOUT
from symgd.core.errors import InputError, SymgdError, Undecided
from symgd.core.floats import as_printed
from symgd.grading import decimals, marking
from symgd.grading.draws import Draw
from symgd.grading.fingerprints import fits
from symgd.grading.marks import Result
from symgd.grading.questions.base import Question
from symgd.grading.sheets import Sheet, check_layout, read_sheet, student_id, write_sheet

Script = Callable[[Draw], Iterable[Question]]
_MISMATCH = (
    "its fingerprint does not match: the exercise was edited after the sheet was made, or the sheet is for another "
    "exercise, or its header was changed"
)


class ScriptError(InputError):
    """A fault in the instructor's script. Its message may hold an answer, so it is not for students."""


@dataclass(frozen=True)
class Exercise:
    title: str
    script: Script
    seed: str
    source: Path | None = field(default=None, compare=False, repr=False)
    """The file that `load` ran."""

    def questions(self, student: str) -> tuple[Question, ...]:
        draw = Draw(self.seed, student_id(student))
        with _blamed(self.script.__code__.co_filename):
            questions = tuple(self.script(draw) or ())
        if not questions or not all(isinstance(question, Question) for question in questions):
            raise InputError(f"{self.script.__name__} must yield questions, such as Gradient(f), and nothing else")
        return questions

    def solutions(self, student: str, timeout: float = ANSWER_TIMEOUT) -> list[str]:
        """One right answer to each question."""
        found = []
        for number, question in enumerate(self.questions(student), 1):
            with _numbered(number, student):
                found.append(marking.solution(question, timeout))
        return found

    def sheet(self, student: str, answers: Sequence[str] | Mapping[int, str] = ()) -> str:
        """The student's sheet, blank or with `answers` in its slots."""
        questions = self.questions(student)
        for number, question in enumerate(questions, 1):
            with _numbered(number, student):
                _ = question.wording, question.form
        check_layout(self.title, questions)
        return write_sheet(self.title, student_id(student), questions, _listed(answers, len(questions)))

    def mark(self, student: str, answers: Sequence[str] | Mapping[int, str], timeout: float = ANSWER_TIMEOUT) -> Result:
        """Mark answers without a sheet: a list in order, or a dict by question number."""
        questions = self.questions(student)
        pairs = enumerate(zip(questions, _listed(answers, len(questions)), strict=True), 1)
        return Result(student_id(student), tuple(marking.mark(q, answer, n, timeout) for n, (q, answer) in pairs))

    def grade(self, text: str, timeout: float = ANSWER_TIMEOUT) -> Result:
        """Mark the text of a sheet. Raises `InputError` if it is not a sheet of this exercise as it now stands."""
        sheet = read_sheet(text)
        questions = enumerate(self.questions_on(sheet), 1)
        return Result(sheet.student, tuple(marking.mark_slot(sheet, n, question, timeout) for n, question in questions))

    def questions_on(self, sheet: Sheet) -> tuple[Question, ...]:
        """The questions that a sheet was made from."""
        questions = self.questions(sheet.student)
        is_fitting = fits(sheet.fingerprint, sheet.student, questions, sheet.wording)
        if is_fitting and not decimals.may_be_shown(questions, sheet.wording):
            return questions
        with suppress(InputError):
            with as_printed():
                shown = self._as_printed.questions(sheet.student)
            if len(shown) == len(questions) and fits(sheet.fingerprint, sheet.student, shown, sheet.wording):
                return decimals.either(shown, questions, sheet.wording if is_fitting else None)
        if not is_fitting:
            raise InputError(_MISMATCH)
        return questions

    @cached_property
    def _as_printed(self) -> Exercise:
        """A script may build a model outside its function, or in a module beside it, so they are run again."""
        if not self.source or not self.source.is_file():
            return self
        helpers = {name: sys.modules.pop(name) for name in _imported_from(self.source.parent)}
        try:
            return load(self.source)
        finally:
            sys.modules.update(helpers)


def exercise(title: str, *, seed: str | int | None = None) -> Callable[[Script], Exercise]:
    """Make an exercise of a function that takes a `Draw` and yields questions. The default seed is the title.

    >>> from symgd.grading import Gradient
    >>> @exercise("Slopes")
    ... def slopes(draw):
    ...     yield Gradient(f"sin({draw.integer(2, 9)}*x)", points=2)
    >>> slopes.solutions("ada")
    ['4*cos(4*x)']
    >>> slopes.mark("ada", ["cos(4x)"]).marks[0].mistakes
    ('chain rule',)
    """
    if not isinstance(title, str) or not title.strip() or "\n" in title:
        raise InputError('an exercise needs a title of one line: write @exercise("Title") above the function')
    return lambda script: Exercise(title, script, title if seed is None else str(seed))


def load(path: str | os.PathLike[str]) -> Exercise:
    """Run a script, which is the instructor's own code, and return the one exercise that it defines."""
    script = Path(path)
    if script.suffix != ".py" or not script.is_file():
        problem = "is not a Python script" if script.exists() else "does not exist"
        raise InputError(f"{script} {problem}: the first argument is the exercise, such as week1.py")
    try:
        decode_source(script.read_bytes())
    except (SyntaxError, ValueError):
        raise InputError(f"{script} is not in UTF-8, which Python needs: save it so") from None
    sys.path.insert(0, folder := str(script.resolve().parent))
    try:
        with _blamed(str(script)):
            names = runpy.run_path(str(script))
    finally:
        sys.path.remove(folder)
    found = {value for value in names.values() if isinstance(value, Exercise)}
    if len(found) != 1:
        raise InputError(f'{script} must define one exercise, with @exercise("Title"), and it defines {len(found)}')
    return replace(found.pop(), source=script.resolve())


def _imported_from(folder: Path) -> list[str]:
    """The instructor's own modules among those that are loaded."""

    def is_own(top: str) -> bool:
        file = getattr(sys.modules.get(top), "__file__", None)
        return top != "symgd" and file in (str(folder / f"{top}.py"), str(folder / top / "__init__.py"))

    return [name for name in list(sys.modules) if is_own(name.partition(".")[0])]


@contextmanager
def _blamed(file: str) -> Iterator[None]:
    """Report a script's error by its line. What a script prints must not get into a sheet or into JSON."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        kind = "" if isinstance(error, SymgdError) else f"{type(error).__name__}: "
        raise ScriptError(f"{Path(file).name}{f', line {lines[-1]}' if lines else ''}: {kind}{error}") from error


@contextmanager
def _numbered(number: int, student: str) -> Iterator[None]:
    try:
        yield
    except SymgdError as error:
        kind = Undecided if isinstance(error, Undecided) else InputError
        raise kind(f"question {number} for {student}: {error}") from error


def _listed(answers: Sequence[str] | Mapping[int, str], count: int) -> list[str]:
    by_number = dict(answers if isinstance(answers, Mapping) else enumerate(answers, 1))
    if isinstance(answers, str) or not set(by_number) <= set(range(1, count + 1)):
        raise InputError(f"give a list of up to {count} answers, or a dict with keys from 1 to {count}")
    return [str(by_number.get(number, "")) for number in range(1, count + 1)]
