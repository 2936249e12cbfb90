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
from symgd.core.workers import inline
from symgd.grading import exercise
from symgd.grading.autograder.bundle import DEPENDENCIES, bundle
from symgd.grading.autograder.running import grade_submission
from symgd.grading.classes import grade_files
from symgd.grading.reports import feedback, gradebook, gradescope_results

ADA = "ada@example.edu"


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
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
    assert (results["score"], results["output"]) == (3, "3 of 5.5 points; 0.5 more need review.")
    assert [(t["name"], t["score"], t["max_score"], t["status"]) for t in results["tests"]] == [
        ("Question 1", 0, 2, "failed"),
        ("Question 2", 1, 1, "passed"),
        ("Question 3", 1, 1, "passed"),
        ("Question 4", 1, 1, "passed"),
        ("Question 5 (needs review)", 0, 0.5, "failed"),
    ]
    assert "chain rule" in results["tests"][0]["output"]


def test_only_the_submitters_own_sheet_counts(quiz, stored, tmp_path):
    def graded(*identities):
        with inline():
            return grade_submission(quiz, tmp_path, identities)

    assert "no file" in graded(ADA).problem
    (tmp_path / "hw.md").write_text(stored)
    for result in (graded("bob@example.edu"), graded()):
        assert (result.score, result.marks) == (0, ())
        assert "not the submitter" in result.problem
    (tmp_path / "blank.md").write_text(quiz.sheet(ADA))
    (tmp_path / "notes.pdf").write_bytes(b"%PDF")
    assert graded("bob@example.edu", ADA).score == 5.5
    (tmp_path / "another_guess.md").write_text(stored.replace("3.81", "3.82"))
    assert "several sheets" in graded(ADA).problem


def test_a_scripts_error_reaches_the_instructor_and_no_student(stored, tmp_path, capsys):
    @exercise("Quiz")
    def failing(draw):
        raise ValueError("the answer 4711 is too large")

    (path := tmp_path / "hw.md").write_text(stored)
    (in_a_class,) = grade_files(failing, [path])
    for result in (grade_submission(failing, tmp_path, [ADA]), in_a_class):
        assert "script failed" in result.problem
        assert "4711" not in json.dumps(gradescope_results(result)) + feedback(result)
    assert "4711" in capsys.readouterr().err
    assert "4711" in gradebook([in_a_class])


def test_hidden_marks_are_not_in_the_summary(quiz, stored):
    with inline():
        result = quiz.grade(stored)
    assert ["5.5" in gradescope_results(result, when)["output"] for when in ("visible", "hidden")] == [True, False]


def test_the_zip_pins_what_symgd_needs():
    project = tomllib.loads((Path(symgd.__file__).parents[1] / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    unused = {"hypothesis", "matplotlib", "latex2mathml", "markdown-it-py", "mdit-py-plugins"}
    assert declared - unused == set(DEPENDENCIES)
