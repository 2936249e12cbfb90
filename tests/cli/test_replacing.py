"""No command replaces what it did not write, what was edited since, or what belongs to another exercise."""

import csv
import io
import shutil
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from symgd.cli.main import main
from symgd.core.workers import inline
from symgd.grading import load

DATA = Path(__file__).parents[1] / "data" / "grading"
SCRIPT = """from symgd.grading import Number, exercise
@exercise("Week 1")
def week(draw):
    return [Number("One?", 1, points=1.5), Number("Two?", 2, points=2)]
"""
GRADE = "grade week1.py in --csv marks.csv --feedback told"


@pytest.fixture(autouse=True)
def symgd(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("week1.py").write_text(SCRIPT)
    Path("week2.py").write_text(SCRIPT.replace("One?", "Uno?"))
    Path("roster.csv").write_text("ID\nada\nbob\ncy\n")
    hand_in("ada", "1", "2")
    hand_in("bob", "1", "2 +")

    def run(command, status=0):
        with pytest.raises(SystemExit) as ending, inline():
            main(command.split())
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.out + printed.err

    return run


def hand_in(student, *answers, folder="in"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{student}.md").write_text(load("week1.py").sheet(student, answers), "utf-8")


def edit(path, old, new):
    content = Path(path).read_bytes()
    assert old.encode() in content
    Path(path).write_bytes(content.replace(old.encode(), new.encode(), 1))


def column(name="score", separator=","):
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row[name] for row in csv.DictReader(file, delimiter=separator)}


def test_regrading_updates_what_is_untouched_and_keeps_what_was_settled(symgd):
    assert "The mean is 3.5 of 3.5 points, without the 1 that needs review." in symgd(GRADE)
    edit("marks.csv", "bob,,", "bob,3,")
    edit("told/bob.feedback.txt", "Question 1", "See me.\nQuestion 1")
    edit("week1.py", "points=2", "points=4")
    printed = symgd(GRADE)
    assert column() == {"ada": "5.5", "bob": "3"}
    assert "bob: kept 3, which was edited by hand. This run gives 1.5 with 4 to review." in printed
    assert "5.5 of 5.5" in Path("told/ada.feedback.txt").read_text()
    assert "See me" in Path("told/bob.feedback.txt").read_text()


def test_a_late_sheet_joins_the_class(symgd):
    symgd(f"{GRADE} --roster roster.csv")
    hand_in("cy", "0", "2", folder="late")
    symgd(f"{GRADE} --roster roster.csv".replace(" in ", " late/cy.md "))
    assert column() == {"ada": "3.5", "bob": "", "cy": "2"}
    assert "3.5 of 3.5" in Path("told/ada.feedback.txt").read_text()


@pytest.mark.parametrize("files", ["scan.pdf", "download.zip", "sheets", "sheets/ada.solutions.md", "old.md"])
def test_a_run_that_marks_no_ones_work_changes_no_marks(symgd, files):
    symgd(GRADE)
    before = [Path(name).read_bytes() for name in ("marks.csv", "told/ada.feedback.txt")]
    Path("scan.pdf").write_bytes(b"%PDF")
    zipfile.ZipFile("download.zip", "w").close()
    Path("old.md").write_text(load("week2.py").sheet("ada", ["1"]))
    Path("roster.csv").write_text("ID\nada\nbob\n")
    symgd("sheet week1.py --roster roster.csv -o sheets")
    symgd("sheet week1.py --roster roster.csv -o sheets --solutions")
    symgd(f"{GRADE} --roster roster.csv".replace(" in ", f" {files} "))
    assert [Path(name).read_bytes() for name in ("marks.csv", "told/ada.feedback.txt")] == before


def test_blank_handouts_replace_no_feedback_on_answers(symgd):
    symgd(command := "grade week1.py in --feedback told")
    symgd("sheet week1.py --roster roster.csv -o sheets")
    assert "ada: kept the earlier feedback" in symgd(command.replace(" in ", " sheets "))
    assert "3.5 of 3.5" in Path("told/ada.feedback.txt").read_text()
    assert "blank" in Path("told/cy.feedback.txt").read_text()


def test_a_scan_that_was_marked_by_hand_keeps_its_row(symgd):
    Path("in/scan.pdf").write_bytes(b"%PDF")
    symgd(GRADE)
    edit("marks.csv", "\n,,,needs review", "\ncy,3,,marked")
    symgd(f"{GRADE} --roster roster.csv")
    assert column() == {"ada": "3.5", "bob": "", "cy": "3"}


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8")])
def test_a_gradebook_that_a_spreadsheet_saved_loses_nothing(symgd, separator, encoding):
    hand_in("00123456789012", "1", "0")
    symgd(GRADE)
    header, *rows = csv.reader(io.StringIO(Path("marks.csv").read_text("utf-8-sig")))
    rows[0][0] = "1.23457E+11"
    rows = [["Zoë; ²", *(cell.replace(".5", ",50" if separator == ";" else ".50") for cell in row)] for row in rows]
    with open("marks.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [["Tutor", *header], *rows[::-1], ["", "Mean", "=AVERAGE(C2:C4)"]]
        )
    edit("week1.py", "points=1.5", "points=1")
    symgd(GRADE)
    assert column("score", separator) == {"bob": "", "ada": "3", "00123456789012": "1", "Mean": "=AVERAGE(C2:C4)"}
    assert column("Tutor", separator)["ada"] == "Zoë; ²"


def test_a_workbook_is_updated_in_place(symgd):
    symgd(command := GRADE.replace(".csv", ".xlsx"))
    book = openpyxl.load_workbook("marks.xlsx")
    book.active["B3"], book.active["M2"], book.create_sheet("mine")["A1"] = "=1+2", "=B2*2", "β"
    book.save("marks.xlsx")
    hand_in("ada", "1", "0")
    symgd(command)
    book = openpyxl.load_workbook("marks.xlsx")
    assert [book.active[at].value for at in ("B2", "B3", "M2")] + [book["mine"]["A1"].value] == [
        1.5,
        "=1+2",
        "=B2*2",
        "β",
    ]


@pytest.mark.parametrize("output", ["--csv marks.csv", "--feedback told"])
def test_marks_of_another_exercise_stay(symgd, output):
    symgd(GRADE)
    Path("in/ada.md").write_text(load("week2.py").sheet("ada", ["0"]))
    assert "another exercise" in symgd(f"grade week2.py in {output}", 2)
    assert column()["ada"] == "3.5" and "3.5 of 3.5" in Path("told/ada.feedback.txt").read_text()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("sheet week1.py --student ada -o out", "out/ada.md"),
        ("sheet week1.py --student ada -o out --solutions", "out/ada.solutions.md"),
        ("gradescope week1.py -o out.zip", "out.zip"),
    ],
)
def test_output_is_made_again_only_while_it_is_untouched(symgd, command, name):
    symgd(command)
    edit("week1.py", "Two?", "Dos?")
    symgd(command)
    content = Path(name).read_bytes()
    assert b"Dos?" in (zipfile.ZipFile(name).read("exercise/main.py") if name.endswith(".zip") else content)
    assert "another exercise" in symgd(command.replace("week1", "week2"), 2)
    Path("resit").mkdir()
    Path("resit/week1.py").write_text(SCRIPT.replace('"Week 1"', '"Week 1", seed="resit"'))
    assert "another exercise" in symgd(command.replace("week1", "resit/week1"), 2)
    for mine, cause in ((content + b"Mine", "was edited"), (b"Mine", "no seal")):
        Path(name).write_bytes(mine)
        assert cause in symgd(command, 2) and Path(name).read_bytes() == mine


def test_a_report_replaces_only_an_untouched_report(symgd, monkeypatch):
    monkeypatch.setattr("symgd.report.page.page", lambda found: f"<p>{found.objective}</p>\n")
    symgd("analyze x^2 --report a.html")
    symgd("analyze 3*x^2 --report a.html")
    edit("a.html", "<p>", "<p>Mine")
    assert "was edited" in symgd("analyze x^2 --report a.html", 2)
    Path("index.html").write_text("<p>Mine")
    assert "no seal" in symgd("analyze x^2 --report index.html", 2)


def test_a_key_is_never_marked_under_any_name(symgd):
    key = symgd("sheet week1.py --student cy --solutions")
    Path("in/homework.txt").write_text(key, "utf-16")
    assert "Answer keys, not marked:\n  in/homework.txt" in symgd(GRADE).replace("\\", "/")
    assert "cy" not in column() and not Path("told/cy.feedback.txt").exists()
    for text in (key, key.replace("symgd answer key", "symgd sheet"), load("week1.py").sheet("cy") + key):
        with pytest.raises(ValueError, match="answer key"):
            load("week1.py").grade(text)


def test_a_gradebook_that_a_spreadsheet_has_locked_is_named(symgd, monkeypatch):
    def locked(draft, path):
        raise PermissionError(13, "Access is denied", str(draft))

    monkeypatch.setattr(Path, "replace", locked)
    assert "marks.csv cannot be written: close" in symgd(GRADE, 2)
    assert not list(Path().glob(".*.tmp"))


def test_a_student_may_call_their_work_solutions(symgd):
    symgd("sheet week1.py --student cy -o in")
    filled = Path("in/cy.md").read_text("utf-8").replace("```\n\n", "```\n1\n", 1).replace("```\n\n```", "```\n2\n```")
    Path("in/cy.solutions.md").write_text(filled, "utf-8")
    assert "3.5 of 3.5" in symgd("grade week1.py in/cy.solutions.md")


def test_what_release_0_1_0_wrote_is_taken_over_whole(symgd):
    Path("told").mkdir()
    shutil.rmtree("in")
    Path("in").mkdir()
    for source, target in {
        "quiz.py": "quiz.py",
        "marks-0.1.0.csv": "marks.csv",
        "ada-format-1.md": "in/ada.md",
        "ada-feedback-0.1.0.txt": "told/ada@example.edu.feedback.txt",
        "bob-key-0.1.0.md": "in/bob@example.edu.solutions.md",
    }.items():
        shutil.copy(DATA / source, target)
    assert "another exercise" in symgd(GRADE, 2)
    edit(
        "marks.csv",
        "bob@example.edu,,5.5,needs review,5,0.5,2,1,1,1,needs review",
        "bob@example.edu,5,5.5,marked,5,0,2,1,1,1,0",
    )
    for student in ("bob@example.edu", "cy@example.edu"):
        Path(f"in/{student[0]}.md").write_text(load("quiz.py").sheet(student, {3: "1000"}))
    assert "Answer keys" in symgd(GRADE.replace("week1", "quiz"))
    assert list(column().values()) == ["5.5", "5", "1"]
    edit("quiz.py", "points=2", "points=3")
    symgd(GRADE.replace("week1", "quiz"))
    assert list(column().values()) == ["6.5", "5", "1"]


def test_windows_leaves_a_formula_alone_and_finds_sheets_by_pattern(symgd, monkeypatch):
    assert "Marked 2 sheets" in symgd("grade week1.py in/*.md")
    options = {}
    monkeypatch.setattr("symgd.cli.main.build_app", lambda: lambda *_, **given: options.update(given))
    symgd("check 2*x>0")
    assert options["windows_expand_args"] is False


def test_a_pipe_gets_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit):
        main(["analyze", "--help"])
    assert "β".encode() in pipe.buffer.getvalue()
