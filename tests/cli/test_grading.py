import csv
import json
import shutil
from pathlib import Path

import pytest

from symgd.cli.main import main
from symgd.grading import load

DATA = Path(__file__).parents[1] / "data" / "grading"


@pytest.fixture
def symgd(capsys, tmp_path, monkeypatch):
    shutil.copy(DATA / "quiz.py", tmp_path)
    shutil.copy(DATA / "ada-format-1.md", tmp_path / "ada.md")
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        with pytest.raises(SystemExit) as ending:
            main(command.split())
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.out or printed.err

    return run


def solved(student):
    quiz = load("quiz.py")
    return quiz.sheet(student, quiz.solutions(student))


def test_from_a_roster_to_a_gradebook(symgd):
    Path("roster.csv").write_text("Name,Email\nAda,ada@example.edu\nBob,bob@example.edu\nCy,cy@example.edu\n")
    assert symgd("sheet quiz.py --roster roster.csv -o sheets") == "Wrote 3 sheets to sheets.\n"
    assert Path("sheets/bob@example.edu.md").read_text() == symgd("sheet quiz.py --student bob@example.edu")
    Path("sheets/bob@example.edu.md").write_text(solved("bob@example.edu"))
    Path("sheets/ada@example.edu.md").write_text(Path("ada.md").read_text().replace("7cos", "cos"))
    Path("sheets/cy@example.edu.md").write_text("")
    command = "grade quiz.py sheets --roster roster.csv --csv sheets/marks.csv --feedback sheets"
    summary = symgd(command)
    assert "1 1 1 0 0 chain rule (1)" in " ".join(summary.split())
    assert "the file is empty" in summary
    assert symgd(command) == summary
    rows = csv.DictReader(Path("sheets/marks.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["student"][:3], row["score"]) for row in rows] == [
        ("ada", "3.5"),
        ("bob", "5.5"),
        ("", ""),
        ("cy@", ""),
    ]
    assert "chain rule" in Path("sheets/ada@example.edu.feedback.txt").read_text()


def test_a_gradebook_replaces_no_other_table_and_no_marks_settled_by_hand(symgd):
    Path("ada.md").write_text(Path("ada.md").read_text().replace("3.81", "3,81"))
    command, book = "grade quiz.py ada.md --csv marks.csv", Path("marks.csv")
    symgd(command)
    written = book.read_text(encoding="utf-8-sig")
    symgd(command)
    settled = (written.replace("edu,,", "edu,5.5,"), written.replace("needs review,ada.md", "0.5,ada.md"))
    for text in (*settled, "Name,Email\nAda,ada@example.edu\n"):
        book.write_text(text)
        symgd(command, 0 if text in settled else 2)
        assert book.read_text() == text


def test_a_looping_link_or_an_endless_fence_costs_only_itself(symgd):
    Path("in").mkdir()
    Path("in/loop").symlink_to("loop")
    Path("in/ada.md").write_text(Path("ada.md").read_text() + f"x{'`' * 200_000}x")
    assert [result["score"] for result in json.loads(symgd("grade quiz.py in --json"))] == [5, 0]


def test_one_sheet_gets_feedback_or_json(symgd):
    assert symgd("grade quiz.py ada.md").startswith("ada@example.edu: 5.5 of 5.5 points.\n\nQuestion 1: correct")
    results = json.loads(symgd("grade quiz.py ada.md --json"))
    assert (results["score"], len(results["tests"])) == (5.5, 5)
    Path("ada.md").write_text("")
    assert "the file is empty" in json.loads(symgd("grade quiz.py ada.md --json"))["output"]


def test_a_student_checks_a_sheet_without_the_script(symgd):
    Path("quiz.py").unlink()
    assert "Answer 2: read as no, at -2\n" in symgd("readable ada.md")
    Path("ada.md").write_text(Path("ada.md").read_text().replace("4x]", "1/4x]").replace("x = -2", "it bends"))
    printed = symgd("readable ada.md", 2)
    assert "two readings" in printed
    assert "Rewrite answers 1, 2" in printed


def test_variants_exits_by_what_it_finds(symgd):
    assert "No flaw in 1 variant." in symgd("variants quiz.py --count 1")
    Path("quiz.py").write_text(Path("quiz.py").read_text().replace(', on={"x": (-1, "1/2")}', ""))
    assert "Question 3 is broken for student1" in symgd("variants quiz.py --count 1", 1)


def test_gradescope_writes_a_zip(symgd):
    assert "5.5 points" in symgd("gradescope quiz.py -o a.zip")
    assert Path("a.zip").read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sheet quiz.py", "--student"),
        ("sheet quiz.py --roster r.csv", "-o FOLDER"),
        ("sheet none.py --student a", "does not exist"),
        ("grade ada.md quiz.py", "not a Python script"),
        ("grade quiz.py none", "does not exist"),
        ("grade quiz.py ada.md --csv ada.md", "would replace"),
        ("grade quiz.py ada.md --feedback quiz.py", "a folder"),
        ("grade quiz.py ada.md --jobs 0", "at least 1"),
        ("grade quiz.py ada.md --timeout 0", "positive"),
        ("readable quiz.py", "not a sheet"),
        ("gradescope quiz.py -o quiz.py", ".zip"),
        ("gradescope quiz.py -o a.zip --visibility never", "after_published"),
    ],
)
def test_bad_input_says_what_to_do(symgd, command, message):
    assert message in symgd(command, 2)
