import csv
import os
import time
from concurrent.futures import CancelledError
from dataclasses import dataclass

import pytest

from symgd import InputError
from symgd.core.files import write_atomically
from symgd.core.workers import inline
from symgd.grading import Draw, Number, Result, exercise
from symgd.grading.classes import against_roster, find_files, grade_files
from symgd.grading.files import write_sheets
from symgd.grading.gradebooks import Gradebook
from symgd.grading.marking import mark, pool
from symgd.grading.rosters import read_roster


@dataclass(frozen=True)
class Unpickled:
    """An answer key that makes a call in the worker which receives it."""

    call: tuple

    def __reduce__(self):
        return self.call


def test_each_bad_file_is_listed_with_its_cause_and_costs_only_itself(quiz, stored, tmp_path):
    bob = quiz.sheet("bob")
    files = {
        "ada.md": stored.encode(),
        "ada_again.md": stored.replace("\n", "\r\n").encode(),
        "bob.md": bob.encode(),
        "bob_late.md": quiz.sheet("bob", {3: "1000"}).encode(),
        "empty.md": b"",
        "essay.txt": b"Dear professor",
        "huge.md": stored.encode() + b" " * 10**6,
        "old.md": bob.replace("`bob`", "`cy`").encode(),
        "scan.pdf": b"%PDF-1.4\xff",
        "wide.md": b"PK\3\4\0",
        ".DS_Store": b"\0",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    ticks = []
    results = grade_files(quiz, find_files([tmp_path, tmp_path / "ada.md"]), advance=lambda: ticks.append(1))
    assert (len(results), len(ticks)) == (9, 10)
    assert (results[0].score, results[0].needs_review, results[0].copies) == (
        5.5,
        False,
        (str(tmp_path / "ada_again.md"),),
    )
    causes = ["duplicate", "duplicate", "empty", "not a sheet", "too large", "fingerprint", "binary", "zip"]
    assert all(cause in result.problem for cause, result in zip(causes, results[1:], strict=True))
    assert [result.score for result in results[1:3]] == [0, 1]


def test_a_submission_is_never_executed(quiz, tmp_path):
    trace = tmp_path / "trace"
    code = f"__import__('pathlib').Path({str(trace)!r}).touch()"
    assert {m.outcome for m in quiz.mark("ada", [code, f"no, {code}", code, code, code]).marks} == {"needs review"}
    assert not trace.exists()


@pytest.mark.parametrize("answer", ["9^9^9^9", "(" * 5000 + "1" + ")" * 5000, "1+" * 50_000 + "1"], ids=len)
def test_an_outsize_answer_needs_review(answer):
    assert mark(Number("?", 1), answer).outcome == "needs review"


def test_an_answer_that_runs_out_of_time_needs_review():
    assert "out of time" in mark(Number("?", Unpickled((time.sleep, (60,)))), "1", timeout=0.3).reason


def test_a_worker_that_dies_loses_no_other_mark(tmp_path):
    @exercise("Fatal")
    def fatal(draw):
        key = Unpickled((os._exit, (9,))) if draw.integer(0, 2**64) == doomed else 1
        return [Number("One?", key), Number("Two?", 2)]

    doomed = None
    for student in "abcd":
        (tmp_path / f"{student}.md").write_text(fatal.sheet(student, ["1", "2"]))
    doomed = Draw("Fatal", "b").integer(0, 2**64)
    results = grade_files(fatal, find_files([tmp_path]), jobs=2)
    assert [(result.score, result.pending) for result in results] == [(2, 0), (1, 1), (2, 0), (2, 0)]
    assert results[1].marks[0].reason == "Marking it failed. The worker process died."
    assert "exit status 9" in results[1].marks[0].note


def test_an_interrupt_does_not_wait_for_the_answers_being_marked():
    with pytest.raises(KeyboardInterrupt), pool(1) as submit:
        slow = submit(mark, Number("?", Unpickled((time.sleep, (600,)))), "1", 1, 600)
        while not slow.running():
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert isinstance(slow.exception(timeout=60), CancelledError)


def test_a_gradebook_has_no_formula_and_no_score_for_what_needs_review(quiz, tmp_path):
    with inline():
        results = [quiz.mark("=cmd|x;=1+1", ["1/2x"]), quiz.mark("ada", {3: "1000"})]
    results.append(Result(None, file="@a.md", problem="-1"))
    for _ in range(2):
        Gradebook(tmp_path / "marks.csv", quiz).update(against_roster(results, ["ada", "+bob"]))
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["student"], row["score"], row["q1"], row["note"]) for row in rows] == [
        ("'=cmd|x;'=1+1", "", "needs review", "not on the roster"),
        ("ada", "1", "0", ""),
        ("", "", "", "'-1"),
        ("'+bob", "", "", "no sheet was found"),
    ]
    assert rows[2]["file"] == "'@a.md"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "marks.csv").write_text("old")

    def full(descriptor):
        raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        write_atomically(path, b"new")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("marks.csv", "old")]


@pytest.mark.parametrize(
    "text",
    [
        "Name,SID,Email\nAda,1,ada@x.edu\nBob,2,Bob@x.edu\n",
        "\ufeffMath 101\r\n\r\nNAME;E-MAIL\r\nAda;ada@x.edu\r\n;\r\nBob; bob@x.edu\r\n",
        "email\nada@x.edu\nbob@x.edu\nada@x.edu\n",
        "ada@x.edu\n\nbob@x.edu",
    ],
)
def test_rosters_as_people_save_them(tmp_path, text):
    (path := tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    assert read_roster(path) == ["ada@x.edu", "bob@x.edu"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ada\nbob\n", "--column"),
        ("Name,Email\nAda,a@x\nBob,\n", "row 3"),
        ("Name,SID\nAda,1.23E+11\n", "rounded"),
        ("Name,SID\nAda,1001.0\n", "reformatted"),
        ("Name,Email\nAda,N/A\nBob,N/A\n", "names no student"),
        ("Name,SID\nAda,#REF!\n", "names no student"),
        ("Student\nLi Wei\nLi Wei\n", "two people"),
    ],
)
def test_a_roster_that_would_lose_a_student_is_refused(tmp_path, text, cause):
    (path := tmp_path / "roster.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_roster(path)


def test_sheets_stay_in_their_folder_and_replace_no_ones_work(quiz, stored, tmp_path):
    write_sheets(quiz, ["../eve", "ada@example.edu"], tmp_path / "out")
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == ["%2E.%2Feve.md", "ada@example.edu.md"]
    write_sheets(quiz, ["ada@example.edu"], tmp_path / "out")
    for work in (stored, quiz.sheet("ada@example.edu").replace("will do.", "will do. 100")):
        (tmp_path / "out" / "ada@example.edu.md").write_text(work)
        with pytest.raises(InputError, match="would replace"):
            write_sheets(quiz, ["ada@example.edu"], tmp_path / "out")
