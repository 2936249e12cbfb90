import openpyxl
import pytest

from symgd import InputError
from symgd.grading.files import file_stem
from symgd.grading.rosters import read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (48211),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,6.00,(read only)
"Quill, Ada",51,1001,ada@x.edu,MATH 310,,
"Marsh, Bob",52,1002,bob@x.edu,MATH 310,,
"Student, Test",99,,8f3c2a9d,MATH 310,,
"""
SIDS = "Name,SID\nAda,1001\nBob,1002\n"
EMAILS = "Name,Email,Role\nAda,ada@x.edu,Student\nBob,bob@x.edu,\n"


@pytest.fixture
def read(tmp_path):
    def read(text, column=None, encoding="utf-8"):
        (path := tmp_path / "roster.csv").write_text(text, encoding)
        return read_roster(path, column)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        CANVAS.replace(",", ";").replace("; ", ", "),
        CANVAS.replace("Student,ID", "LastName,FirstName,ID")
        .replace('"', "")
        .replace("Possible", "Possible,")
        .replace(",Man", ",,Man"),
        *(SIDS + row for row in ("Total,2003", "Total,2", "Total,", "Total: 2 students", "Sum,2003", "Count,2")),
        *(
            SIDS + row
            for row in ("Mean,1001.5", "Class average,1002", ",Total", "Test Student,9", "Max,1002", "Summe,2003")
        ),
        *(SIDS + row for row in ("Points Possible,", "Max points,", ",2003", "Students,2", "Name,SID", "Di (TA),7")),
        "First,Last,SID\nAda,Q,1001\nBob,Total,1002\nTotal,Students,2\n",
        "Name,SID,Type\nAda,1001,Student\nBob,1002,Guest student\nCy,7,T.A.\nDi,8,Prof.\n",
        "Name,SID,Section\nAda,1001,A\nBob,1002,A\nAda,1001,B\n",
        "SID\n1001\n1002\nTotal\n",
        *(SIDS + row for row in ("All students,2003", "Total,=SUM(B2:B3)", "Instructor,7", "TA,7")),
        "Name,SID,Section\nAda,1001,A\nTotal,1001,A\nBob,1002,B\nAverage,1001.5,B\n",
        "First,Last,SID\nAda,TA,1001\nTA,Li,1002\nClass,Average,1001.5\n",
        "SID,Rating\n1001,Average\n1002,Good\n",
        "Name,SID,Status\nAda,1001,Enrolled\nBob,1002,Team leader\nCy,7,Staff\n",
        "Name,SID,UserRole\nAda,1001,Learner\nBob,1002,Auditor\nCy,7,Mentor\n",
        "Name,SID,Kind\nAda,1001,StudentEnrollment\nBob,1002,StudentEnrollment\nCy,7,TaEnrollment\n",
        "First name,Last name,ID number,Quiz (Real),Quiz (Real)\nAda,Q,1001,-,-\nBob,M,1002,-,-\n",
    ],
)
def test_only_students_are_on_a_roster(read, text):
    assert read(text) == ["1001", "1002"]


@pytest.mark.parametrize(
    "role", ["TA", "ta", "Instructor", "Reader", "Non-editing teacher", "TaEnrollment", "Observer"]
)
def test_staff_are_not_students(read, role):
    assert read(f"{EMAILS}Cy,cy@x.edu,{role}\nTotal,3,\n") == ["ada@x.edu", "bob@x.edu"]


@pytest.mark.parametrize(
    "row",
    ["Max,2003", "Cy,2003", ",1003", "Sum,1003", "Mean,1007", "Min Li,1003", "Ta Total-Smith,1003", "Al Count,1003"],
)
def test_a_student_may_have_any_name(read, row):
    assert len(read(SIDS + row)) == 3


@pytest.mark.parametrize(
    "text",
    [
        SIDS + "Adam,1001\n",
        "Name,SID\nAda,ab1\nAdam,AB1\n",
        "First Name,Last Name,Email\nAda,Quill,q@x.edu\nAdam,Quill,q@x.edu\n",
        "Name,SID,Email\nLi Wei,1,li@x.edu\nLi Wei,2,li@x.edu\n",
        "Wer,SID\nAda,1\nAdam,1\n",
        "Student,Section\nLi Wei,A\nLi Wei,B\n",
    ],
)
def test_two_people_are_not_one_student(read, text):
    with pytest.raises(InputError, match="two people"):
        read(text)


def test_a_student_without_an_id_is_not_passed_over(read):
    with pytest.raises(InputError, match="names no student"):
        read(SIDS + "Max,\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_as_windows_saves_it(read, encoding):
    assert read("Student\nZoë", encoding=encoding) == ["zoë"]
    assert read("zoë@x.edu\r\nb@x.edu", encoding=encoding) == ["zoë@x.edu", "b@x.edu"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_roster_in_unmarked_utf_16_is_not_guessed_at(read, encoding):
    with pytest.raises(InputError, match="without a byte-order mark"):
        read("Student\nZoë", encoding=encoding)


def test_a_roster_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Name", "SID"], ["Zoë", 123456789012], ["Bob", 1002.0]):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == ["123456789012", "1002"]


def test_no_file_is_named_after_a_device():
    names = ["con", "nul.smith@x.edu", "com1", "lpt²", "conrad", "con@x.edu"]
    assert list(map(file_stem, names)) == ["%63on", "%6Eul.smith@x.edu", "%63om1", "%6Cpt²", "conrad", "con@x.edu"]
    assert file_stem("cy.solutions") != file_stem("cy") + ".solutions"
