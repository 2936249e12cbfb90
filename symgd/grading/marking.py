"""Marking answers, each in a worker process with a time and a memory limit. An answer is read only there."""

from __future__ import annotations

import os
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from symgd.answers import typed
from symgd.answers.forms import ARRAYS, WITNESS, Form
from symgd.answers.formulas import Unevaluated
from symgd.core.budget import ANSWER_TIMEOUT, Budget, OutOfTime
from symgd.core.errors import InputError, SymgdError, Undecided
from symgd.core.failures import NoWorker, WorkerDied
from symgd.core.workers import abandoned_on, within
from symgd.grading.marks import RIGHT, Finding, Mark, Outcome, Unclear
from symgd.grading.questions.base import Question
from symgd.grading.rereading import may_hide_entries, other_readings
from symgd.grading.sheets import Sheet, letters, read_sheet, write_sheet
from symgd.grading.written import understood
from symgd.inputs.scope import Scope
from symgd.syntax.tree import ShapeMismatch

_MAX_FEEDBACK = 2_000
_STOPPED = Finding.unsure("Marking it ran out of time.")


def mark(question: Question, answer: str, number: int = 1, timeout: float = ANSWER_TIMEOUT) -> Mark:
    """One answer, as a student typed it."""
    finding = _limited(timeout, _judge, question, answer) if answer.strip() else Finding(Outcome.BLANK)
    return _as_mark(finding, question, answer, number)


def mark_slot(sheet: Sheet, number: int, question: Question, timeout: float = ANSWER_TIMEOUT) -> Mark:
    """One question of a sheet. An answer that may be somewhere other than its slot needs review."""
    answers = sheet.answers(number)
    if len(answers) == 1:
        return mark(question, answers[0], number, timeout)
    if answers:
        finding = Finding.unsure(f"There are several answers labelled 'Answer {number}'.")
    elif number not in sheet.slots:
        finding = Finding.unsure(f"The line 'Answer {number} (...):' is missing, so the answer was not found.")
    elif number in sheet.strays:
        finding = Finding.unsure("The slot is empty, but the text around it has changed: the answer may be there.")
    else:
        finding = _limited(timeout, _blank, question, sheet.wording.get(number, ""))
    return _as_mark(finding, question, "\n".join(answers), number)


def readability(form: Form, answer: str, timeout: float = ANSWER_TIMEOUT) -> Finding:
    """How an answer is read. The outcome is `CORRECT` for every answer that can be marked."""
    return _limited(timeout, _readable, form, answer)


def check_slot(sheet: Sheet, number: int, timeout: float = ANSWER_TIMEOUT) -> tuple[bool, str]:
    """Whether one answer can be read, and how. It does not see the question, so it cannot give the mark away."""
    answers = sheet.answers(number)
    form = next((slot.form for slot in sheet.slots.get(number, ()) if slot.form), None)
    if form is None:
        return False, f"The line 'Answer {number} (...):' is missing or changed. Copy it from the blank sheet."
    if not answers and number in sheet.strays:
        return False, "The slot is empty, but the text around it has changed. Type the answer into the slot."
    if len(answers) != 1:
        return not answers, "There are several answers with this label." if answers else "blank"
    finding = readability(form, answers[0], timeout)
    return finding.outcome is Outcome.CORRECT, f"read as {finding.reading}" if finding.reading else finding.reason


def solution(question: Question, timeout: float = ANSWER_TIMEOUT) -> str:
    if (found := within(timeout, None, _solution, question)) is None:
        raise Undecided(f"no solution was found within {timeout:g} s")
    return found


@contextmanager
def pool(jobs: int | None = None) -> Iterator[Callable[..., Future[Any]]]:
    """Yields `submit(function, *arguments)`. Each thread keeps one worker process busy, and there is one per core."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    executor, over = ThreadPoolExecutor(jobs or cores), threading.Event()
    try:
        with abandoned_on(over):
            yield lambda function, *arguments: executor.submit(copy_context().run, function, *arguments)
    finally:
        over.set()
        executor.shutdown(wait=False, cancel_futures=True)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _limited(timeout: float, job: Callable[..., Finding], *arguments: Any) -> Finding:
    """A worker that dies early may have been killed for no fault of the answer, which so gets a second one."""
    finding = None
    with suppress(NoWorker, WorkerDied):
        finding = within(timeout, _STOPPED, job, *arguments)
    finding = finding or within(timeout, _STOPPED, job, *arguments, stopped=_cut_short)
    return replace(finding, reason=_shown(finding.reason), reading=_shown(finding.reading))


def _cut_short(so_far: Finding, cause: str) -> Finding:
    # A dying process may quote the solution, and only the note is kept from students.
    return replace(so_far, reason=f"Marking it failed. {cause.partition(' (')[0].rstrip('.')}.", note=cause)


def _shown(text: str) -> str:
    return printable(text if len(text) <= _MAX_FEEDBACK else text[:_MAX_FEEDBACK] + "…")


def _as_mark(finding: Finding, question: Question, answer: str, number: int) -> Mark:
    return Mark(**vars(finding), number=number, points=question.points, answer=answer)


def _solution(budget: Budget, question: Question) -> str:
    return question.solution(budget.seconds)


def _readable(budget: Budget, form: Form, answer: str) -> Finding:
    finding, _ = _read(form, answer)
    if finding.outcome is Outcome.CORRECT and form.kind == WITNESS:
        try:
            return replace(finding, reading=understood(form, answer, witness=True).reading)
        except SymgdError as error:
            return Finding.unsure(f"The witness could not be read: {error}")
    return finding


def _read(form: Form, answer: str, beside: Scope | None = None) -> tuple[Finding, Any]:
    try:
        written = understood(form, answer, beside)
    except Unevaluated:
        return Finding.wrong("Work the derivative out, and give the result.", "unevaluated"), None
    except ShapeMismatch as error:
        return Finding.wrong(str(error)[0].upper() + str(error)[1:], "shape"), None
    except SymgdError as error:
        return Finding.unsure(f"It could not be read: {error}"), None
    return replace(RIGHT, reading=written.reading), written.value


def _judge(budget: Budget, question: Question, answer: str) -> Finding:
    finding = _as_typed(budget, question, answer)
    if finding.outcome is Outcome.INCORRECT:
        for retyped, rule in other_readings(answer):
            if _as_typed(budget, question, retyped, finding.reading).outcome is Outcome.CORRECT:
                doubt = Finding.unsure(f"It may be meant otherwise: {rule}.", f"As {retyped} it would be right.")
                return replace(doubt, reading=finding.reading)
    return finding


def _as_typed(budget: Budget, question: Question, answer: str, shown: str = "") -> Finding:
    reading = ""
    try:
        finding, value = _read(question.form, answer, question.beside)
        if finding.outcome is not Outcome.CORRECT:
            return finding
        reading = finding.reading
        budget.offer(replace(_STOPPED, reading=shown or reading))
        finding = question.assess(answer, value, budget.seconds)
        if "shape" in finding.mistakes and typed.mixes_commas(answer):
            finding = Finding.unsure(f"It could not be read: {typed.DECIMAL_COMMA}.")
        elif "shape" in finding.mistakes and question.form.kind in ARRAYS and may_hide_entries(answer):
            finding = Finding.unsure("Its entries may have run together: put a comma between them.")
    except Unclear as error:
        finding = Finding.unsure(str(error))
    except SymgdError as error:  # Its message may hold the solution.
        finding = Finding.unsure("It could be neither proved nor refuted.", str(error))
    except (OutOfTime, MemoryError):
        raise
    except Exception:  # Whatever one answer does, the rest of the class is still marked.
        finding = Finding.unsure("Marking it failed.", traceback.format_exc(limit=-3))
    return replace(finding, reading=finding.reading or reading)


def _blank(budget: Budget, question: Question, wording: str) -> Finding:
    """An empty slot is a blank answer only if nothing was typed into the question above it."""
    try:
        asked = read_sheet(write_sheet("", "anyone", [question], [""])).wording[1]
    except SymgdError as error:
        return Finding.unsure("The question itself is at fault.", str(error))
    if letters(wording) in (letters(asked), ""):
        return Finding(Outcome.BLANK)
    return Finding.unsure("The slot is empty, but the question's text has changed: the answer may be there.")
