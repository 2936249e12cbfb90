import io
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import symgd
from symgd.core import workers
from symgd.core.workers import inline, memory_limit
from symgd.grading import exercise
from symgd.grading.autograder.bundle import DEPENDENCIES, bundle
from symgd.grading.autograder.running import WORKER_MEMORY, grade_submission
from symgd.grading.classes import grade_files
from symgd.grading.files import handout
from symgd.grading.reports import feedback, gradescope_results

ADA, BOB = "ada@example.edu", "bob@example.edu"


@pytest.fixture
def graded(quiz, tmp_path):
    def grade(*users, visibility="visible"):
        with inline():
            listed = [{"email": user} if isinstance(user, str) else user for user in users]
            return grade_submission(quiz, tmp_path, listed, visibility)

    return grade


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
@pytest.mark.long
def test_the_zip_runs_in_a_folder_laid_out_as_on_gradescope(script, stored, tmp_path):
    # The script fails unless it gets the zip's own symgd, and a file that is included.
    (tmp_path / "helper.py").write_text("import symgd\nassert '/autograder/source/symgd/' in symgd.__file__\n")
    (tmp_path / "quiz.py").write_text(f"import helper\n{script.read_text()}")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(io.BytesIO(bundle(tmp_path / "quiz.py", [tmp_path / "helper.py"]))) as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    subprocess.run(["bash", "-n", root / "source" / "setup.sh"], check=True)
    # This environment stands in for the one that setup.sh downloads.
    (root / "source" / "environment").symlink_to(sys.prefix)
    (root / "submission").mkdir()
    (root / "submission" / "hw.md").write_text(stored.replace("7cos", "cos").replace("3.81", "3,81"))
    users = [{"email": "Ada@example.edu", "id": 7, "name": "Ada", "sid": None}]
    (root / "submission_metadata.json").write_text(json.dumps({"users": users}))

    subprocess.run(["./run_autograder"], cwd=root, check=True, timeout=120)

    results = json.loads((root / "results" / "results.json").read_text())
    assert (results["score"], results["output"]) == (3, "Your sheet was read.\n" + results["tests"][-1]["output"])
    assert [test["visibility"] for test in results["tests"]] == ["after_due_date"] * 5 + ["visible"]
    assert [(t["name"], t["score"], t["max_score"], t["status"]) for t in results["tests"]] == [
        ("Question 1", 0, 2, "failed"),
        ("Question 2", 1, 1, "passed"),
        ("Question 3", 1, 1, "passed"),
        ("Question 4", 1, 1, "passed"),
        ("Question 5 (needs review)", 0, 0.5, "failed"),
        ("Answers that cannot be read", 0, 0, "failed"),
    ]
    assert "chain rule" in results["tests"][0]["output"]


def test_only_the_submitters_own_sheet_counts(quiz, stored, tmp_path, graded):
    assert "no file" in graded(ADA)["output"]
    (tmp_path / "hw.md").write_text(stored)
    for results in (graded(BOB, visibility="hidden"), graded({"name": ADA})):
        assert (results["score"], results["tests"], results["visibility"]) == (0, [], "visible")
        assert "not the submitter" in results["output"]
    (tmp_path / "blank.md").write_text(quiz.sheet(ADA))
    (tmp_path / "notes.pdf").write_bytes(b"%PDF")
    assert graded(ADA)["score"] == 5.5
    (tmp_path / "another_guess.md").write_text(stored.replace("3.81", "3.82"))
    assert "several sheets" in graded(ADA)["output"]


def test_gradescopes_own_number_is_no_students_id(quiz, tmp_path, graded):
    (tmp_path / "hw.md").write_text(quiz.sheet("1001", {3: "1000"}))
    assert [graded({"email": BOB, key: 1001})["score"] for key in ("sid", "id")] == [1, 0]


def test_a_group_hands_in_one_members_sheet_or_each_ones(quiz, stored, tmp_path, graded):
    (tmp_path / "ada.md").write_text(stored)
    results = graded(BOB, ADA)
    assert (results["score"], results["extra_data"]["student"]) == (5.5, ADA)
    (tmp_path / "bob.md").write_text(quiz.sheet(BOB, {3: "1000"}))
    results = graded(BOB, ADA)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 5.5
    assert sum(test["max_score"] for test in results["tests"]) == 5.5
    (tmp_path / "ada.md").write_text(quiz.sheet(ADA, {1: "1 +"}))
    results = graded(BOB, ADA)
    assert (results["score"], results["extra_data"]["needs_review"]) == (1, True)


def test_a_key_is_marked_only_in_the_instructors_test(quiz, tmp_path, graded):
    with inline():
        (tmp_path / "hw.md").write_bytes(handout(quiz, ADA, solutions=True))
    assert (graded()["score"], graded(ADA)["score"]) == (5.5, 0)
    assert "answer key" in graded(ADA)["output"]


def test_what_shows_before_the_due_date_does_not_depend_on_what_is_right(stored, tmp_path, graded):
    def shown(text):
        (tmp_path / "hw.md").write_text(text)
        results = graded(ADA, visibility="after_due_date")
        return results["output"], [test for test in results["tests"] if test["visibility"] == "visible"]

    wrong = stored.replace("7cos", "cos").replace("beta = 100", "beta = 1").replace("no, x = -2", "yes")
    assert shown(stored) == shown(wrong) == ("Your sheet was read.", [])
    unreadable = shown(stored.replace("3.81", "3.81 +"))
    assert unreadable == shown(wrong.replace("3.81", "3.81 +"))
    assert "Answer 5: It could not be read" in unreadable[1][0]["output"]


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux")
def test_the_worker_leaves_room_in_the_container(stored, quiz):
    with memory_limit(WORKER_MEMORY):
        assert quiz.grade(stored, timeout=120).score == 5.5
        limits = Path(f"/proc/{workers._idle[-1].process.pid}/limits").read_text()
    assert int(re.search(r"Max data size\s+(\d+)", limits)[1]) == WORKER_MEMORY <= (768 - 300) * 2**20


def test_a_scripts_error_reaches_the_instructor_and_no_student(stored, tmp_path, capsys):
    @exercise("Quiz")
    def failing(draw):
        raise ValueError("the answer 4711 is too large")

    (path := tmp_path / "hw.md").write_text(stored)
    (in_a_class,) = grade_files(failing, [path])
    told = [json.dumps(grade_submission(failing, tmp_path, [{"email": ADA}], "visible")), feedback(in_a_class)]
    assert all("script failed" in text and "4711" not in text for text in told)
    assert "4711" in capsys.readouterr().err
    assert "4711" in in_a_class.note


def test_hidden_marks_are_not_in_the_summary(quiz, stored):
    with inline():
        result = quiz.grade(stored)
    assert ["5.5" in gradescope_results(result, when)["output"] for when in ("visible", "hidden")] == [True, False]


def test_the_zip_pins_what_symgd_needs():
    project = tomllib.loads((Path(symgd.__file__).parents[1] / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    unused = {"hypothesis", "matplotlib", "latex2mathml", "markdown-it-py", "mdit-py-plugins"}
    assert declared - unused == set(DEPENDENCIES)
