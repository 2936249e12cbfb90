"""Sheets that release 0.1.0 made and filled with its solutions. They are never made afresh."""

import re
from pathlib import Path

import pytest

import symgd as sg
from symgd.core import printing
from symgd.core.errors import InputError
from symgd.core.workers import inline
from symgd.grading import Gradient, MatrixGradient, exercise, load
from symgd.grading.sheets import read_sheet
from symgd.inputs.matrices import expression

DATA = Path(__file__).parents[1] / "data" / "grading"
SHEETS = sorted(sheet for sheet in DATA.rglob("*.md") if sheet.with_suffix(".py").exists())
SHAPES = {"w": "d"}


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: sheet.stem)
def test_a_stored_sheet_fits_its_script(sheet):
    stored = read_sheet(sheet.read_text("utf-8"))
    assert len(load(sheet.with_suffix(".py")).questions_on(stored)) == len(stored.slots)


@pytest.mark.parametrize("name", ["arguments", "floats", "decimals", "helper"])
def test_the_stored_answers_keep_their_points(name):
    result = load(DATA / f"{name}.py").grade((DATA / f"{name}.md").read_text("utf-8"))
    assert [mark for mark in result.marks if mark.outcome != "correct"] == []


def test_decimals_count_only_on_a_sheet_that_shows_them():
    quiz, stored = load(DATA / "decimals.py"), (DATA / "decimals.md").read_text("utf-8")

    def outcomes(sheet, *answers):
        slots = iter(answers)
        filled = re.sub(r"(?s)```\n.*?```", lambda _: f"```\n{next(slots, '')}\n```", sheet)
        return [mark.outcome for mark in quiz.grade(filled).marks]

    assert outcomes(stored, "2/3", "1/(2t)")[:3] == ["correct", "incorrect", "blank"]
    assert outcomes(quiz.sheet("ada"), "0.6666666666666666", "0.3333333333333333/t")[:2] == ["incorrect"] * 2


def test_printing_can_change(monkeypatch):
    text, written = printing.text, expression.written
    monkeypatch.setattr(printing, "text", lambda term: f"({text(term)})")
    monkeypatch.setattr(expression, "written", lambda *formula: f"({written(*formula)})")
    assert load(DATA / "arguments.py").questions_on(read_sheet((DATA / "arguments.md").read_text("utf-8")))


@pytest.mark.parametrize(
    "question",
    [
        lambda k: Gradient(sg.Objective(f"{k}*x^2")),
        lambda k: Gradient(sg.Objective("x^2", on={"x": (0, 1 / k)})),
        lambda k: Gradient(sg.ridge([[1], [2]], [1, 3], lam=1 / k)),
        lambda k: MatrixGradient(sg.parse(f"{k}*||w||^2", shapes=SHAPES), "w", shapes=SHAPES),
    ],
)
def test_another_question_does_not_fit(question):
    first, second = (exercise("Quiz")(lambda draw, k=k: [question(k)]) for k in (3, 7))
    assert first.grade(first.sheet("ada")).marks[0].outcome == "blank"
    with pytest.raises(InputError, match="fingerprint"):
        second.grade(first.sheet("ada"))
