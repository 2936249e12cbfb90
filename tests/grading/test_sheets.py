import re

import pytest

from symgd import InputError
from symgd.core.workers import inline
from symgd.grading import Example, Gradient, Number, exercise, load
from symgd.grading.sheets import read_file, read_sheet

ADA = "ada@example.edu"


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def outcomes(result):
    return [mark.outcome for mark in result.marks]


def test_a_stored_sheet_in_format_1_is_still_marked(quiz, stored):
    result = quiz.grade(stored)
    assert (result.student, result.score, result.max_score, result.needs_review) == (ADA, 5.5, 5.5, False)


def test_letter_case_and_spaces_in_an_id_do_not_change_the_sheet(quiz):
    assert quiz.sheet(" Ada@Example.EDU") == quiz.sheet(ADA) != quiz.sheet("bob@example.edu")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("beta = 100", "β = 10²").replace("-2", "−2").encode("utf-16"),
        lambda text: text.replace("beta = 100", "10²").replace("-2", "–2").encode("cp1252"),
        lambda text: text.replace("\n\n", "\n\nStudent: Ada Quill\n\n", 1).encode(),
        lambda text: re.sub(r"[-#`*+=\[\]]", r"\\\g<0>", text).encode(),
        lambda text: ("\n\nHomework of Zoë\n" + text.replace("\n", "  \n\n\n")).encode("cp1252"),
        lambda text: text.replace("beta = 100", "“β = 100”").replace("no, x = -2", "‘No’, x = –2").encode(),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.replace("```", "").encode(),
        lambda text: text.replace(":\n```\n", ": ").encode(),
        lambda text: text.replace("```\nbeta = 100\n```", "```\n\n```\nbeta = 100").encode(),
        lambda text: text.replace("- ", "• ", 3).replace("## ", "").replace("`", "").encode(),
        lambda text: text.replace("\n\n## ", "\n\n---\n\n## ").replace(":\n```", ":\n```txt").encode() + b"\x1a",
        lambda text: text.replace(f"{ADA}`", f"\u200b{ADA}` (Ada Lovelace)").encode(),
        lambda text: text.replace("Answer", "ANSWER").replace("Student", "student").rstrip().encode(),
    ],
)
def test_a_sheet_as_people_save_it_gets_the_same_marks(quiz, stored, tmp_path, save):
    (path := tmp_path / "sheet.md").write_bytes(save(stored))
    sheet = read_file(path)
    quiz.questions_on(sheet)
    assert quiz.mark(sheet.student, [sheet.answers(n)[0] for n in range(1, 6)]).score == 5.5


def test_a_character_that_was_lost_in_saving_sends_only_its_answer_to_review(quiz, stored):
    text = stored.replace("beta = 100", "10²").encode("cp1252").decode(errors="replace")
    assert outcomes(quiz.grade(text)) == ["correct", "correct", "needs review", "correct", "correct"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("Answer 3 (number):", ""),
        lambda text: text.replace("beta = 100", "").replace("will do.", "will do. 100"),
        lambda text: text + "\nAnswer 3: 1\n",
        lambda text: text.replace("beta = 100", "").replace("3 (number)", "3 (100)"),
        lambda text: text.replace("beta = 100", "").replace("3 (1 point)", "3 (1 point) 100"),
        lambda text: text.replace("beta = 100", "").replace("will do.", "will do. ½"),
        lambda text: text.replace("beta = 100", "").replace("## Question 1", "Q3: 100\n## Question 1"),
        lambda text: "3. 100\n" + text.replace("beta = 100", ""),
    ],
)
def test_an_answer_out_of_its_slot_is_never_a_silent_zero(quiz, stored, edit):
    assert outcomes(quiz.grade(edit(stored))) == ["correct", "correct", "needs review", "correct", "correct"]


def test_answers_above_the_first_question_are_never_a_silent_zero(quiz):
    blank = quiz.sheet(ADA)
    assert set(outcomes(quiz.grade(f"Ada Lovelace\n{blank}"))) == {"blank"}
    assert set(outcomes(quiz.grade(blank.replace("## Question 1", "3. 100\n\n## Question 1")))) == {"needs review"}


def test_answers_in_one_block_at_either_end_are_never_a_silent_zero(quiz):
    block = "[7cos(7x) + 4y, 4x]\nno, -2\n100\n"
    for text in (block + quiz.sheet(ADA), quiz.sheet(ADA) + block):
        assert set(outcomes(quiz.grade(text))) == {"needs review"}
    assert outcomes(quiz.grade(quiz.sheet(ADA, {5: "3.81"}))) == ["blank"] * 4 + ["correct"]


def test_a_sheet_says_in_which_order_a_point_is_read():
    assert Example("w > b").task.endswith("Write a point as `(b, w)`.")
    assert Example("w > b", prompt="Give (w, b).", variables="w b").task == "Give (w, b)."


def test_answers_are_found_by_their_labels_in_any_order(quiz, stored):
    top, *questions = stored.split("## Question")
    assert quiz.grade("## Question".join([top, *questions[::-1], questions[0]])).score == 5.5


@pytest.mark.parametrize(("old", "new"), [("range(3, 10)", "range(3, 11)"), ("digits=3", "digits=4"), ("0.1", "0.2")])
def test_a_sheet_from_an_edited_exercise_is_not_marked(script, stored, tmp_path, old, new):
    (edited := tmp_path / "quiz.py").write_text(script.read_text().replace(old, new))
    with pytest.raises(InputError, match="fingerprint"):
        load(edited).grade(stored)


def test_points_and_a_reference_answer_can_be_corrected_later(script, stored, tmp_path):
    text = script.read_text().replace("points=2", "points=4").replace('f"sqrt({a + 7}.5)"', "1")
    (edited := tmp_path / "quiz.py").write_text(text)
    assert load(edited).grade(stored).score == 7


def test_a_classmates_sheet_under_ones_own_name_is_not_marked(quiz, stored):
    with pytest.raises(InputError, match="fingerprint"):
        quiz.grade(stored.replace(ADA, "bob@example.edu"))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace("symgd sheet 1", "symgd sheet 2"), "format 2"),
        (lambda text: text.replace("- Student", "- Name"), "not a sheet"),
        (lambda text: text + text.replace("Fingerprint: 6", "Fingerprint: 7"), "more than one sheet"),
        (lambda text: text.replace(ADA, "\x1b[2J"), "printable"),
    ],
)
def test_a_damaged_header_is_named(stored, edit, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(edit(stored))


def test_an_exercise_marks_answers_directly():
    @exercise("Direct")
    def direct(draw):
        return [Gradient("x^2"), Number("Six times seven?", 42, points=3)]

    assert direct.mark("ada", {2: 42}).score == 3
    assert outcomes(direct.mark("ada", ["x"])) == ["incorrect", "blank"]
    with pytest.raises(InputError, match="keys from 1 to 2"):
        direct.mark("ada", {0: "2x"})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x = 1", "must define one exercise"),
        ("def f(:", "SyntaxError"),
        ("@exercise\ndef f(draw): pass", "line 2: an exercise needs a title"),
        ("@exercise('T')\ndef f(draw):\n    yield 1/0", "line 4: ZeroDivisionError"),
        ("@exercise('T')\ndef f(draw):\n    Gradient('x')", "must yield questions"),
        ("@exercise('T')\ndef f(draw):\n    yield Gradient('x', points=0)", "points must be"),
        ("@exercise('T')\ndef f(draw):\n    yield Gradient('x +')", "question 1 for ada"),
        ("@exercise('T')\ndef f(draw):\n    yield AnyBeta('x^2', slack=0.5)", "at least 1"),
        ("@exercise('T')\ndef f(draw):\n    yield Example('w > b', prompt='Give (w, b).')", 'variables="w, b"'),
        ("@exercise('Format: quiz')\ndef f(draw):\n    yield Gradient('x')", "own labels"),
        ("@exercise('T')\ndef f(draw):\n    yield Number('Question 2\\nWhat?', 1)", "own labels"),
    ],
)
def test_a_faulty_script_is_told_where(tmp_path, body, message):
    (path := tmp_path / "bad.py").write_text(f"from symgd.grading import *\n{body}\n")
    with pytest.raises(InputError, match=message):
        load(path).sheet("ada")
