from fractions import Fraction

import pytest

from symgd import InputError
from symgd.models.datasets import read_dataset
from symgd.models.table import read_table

CLEAN = "a,b,y\n1.5,-2,0.1\n2.25,3,4\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("y", " Y "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales, by year\n\n" + CLEAN,
        "Sales,,\nExported,2024-01-01,\n" + CLEAN,
        "Sales, by year\nand by shop, too\n" + CLEAN.replace(",", ";").replace(".", ","),
        '"a","b","y"\n"1,5","−2","0,1"\n"2,25","+3","4"',
        ",a,b,y\n0,1.5,-2,.1\n1,225e-2,3.,4.000\n",
        "Unnamed: 0,a,b,y\n0,1.5,-2,0.1\n1,2.25,3,4\n",
        CLEAN.replace("y", "y\u200b"),
        ",a,,b,y\n,1.5,,-2,0.1\n,2.25,,3,4\n",
    ],
)
def test_files_as_people_save_them(saved, content):
    data = read_dataset(saved(content), "y")
    assert {name: list(column) for name, column in data.X.items()} == {"a": [1.5, 2.25], "b": [-2, 3]}
    assert list(data.y) == [Fraction(1, 10), 4]


@pytest.mark.parametrize(
    ("content", "mark", "value"),
    [
        ('a,y\n"1,234",0.5\n', None, 1234),
        ("a;y\n1.234;0,5\n", None, 1234),
        ("a;y\n1,234;5\n", None, Fraction("1.234")),
        ("a;y\n1 234,5;5\n", None, Fraction("1234.5")),
        ("a\ty\n2.500\t1\n950.000\t2\n", None, 2.5),
        ("a\ty\n2.125\t1\n950\t2\n", None, 2.125),
        ("a;y\n1.234;5\n", ".", Fraction("1.234")),
        ("a;y\n1.234;5\n", ",", 1234),
    ],
)
def test_thousands(saved, content, mark, value):
    assert read_dataset(saved(content), "y", decimal=mark).X["a"][0] == value


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\n1,,3\n", "row 5, column 'b': the cell is empty"),
        (CLEAN + "1,NaN,3\n", "row 4, column 'b': 'NaN' is not a number"),
        (CLEAN + "Total,7,7\n", "row 4: 'Total' does not agree"),
        (CLEAN + "1,2\n", "row 4, column 'y': the row ends"),
        (CLEAN + "1,5,2,3\n", "row 4: there is a cell after the last column, 'y'"),
        (CLEAN + '1,"2,3\n4,5,6\n', "row 4: a quotation mark"),
        (CLEAN + '1,"2,5",3\n', "row 4, column 'b'.*different decimal marks"),
        (CLEAN + "1e5000,2,3\n", "row 4, column 'a'.*outside the range"),
        ("a;y\n1.234;5\n", "row 2, column 'a': '1.234' could mean 1.234 or 1234"),
        ('a,y\n"1,234",5\n', "could mean"),
        ('a,y\n1.234,5\n"1,5",6\n', "could mean"),
        ("1,2,3\n" + CLEAN, "row 1: numbers come before any header"),
        ("a\ty\n2.500\t1\n950\t2\n", "'2.500' could mean 2.500 or 2500"),
        ("a,b,c\n1,2,n\n3,4,y\n5,6,n\n7,8,y\n", "no column 'y'; its columns are 'a', 'b', 'c'"),
        ("3,4,y\n5,6,n\n7,8,y\n", "row 1: numbers come before any header"),
        ("a,a,y\n1,2,3\n", "2 columns are called 'a'"),
        ("a,,y\n1,7,3\n", "no heading"),
        ("a,yy\n1,2\n", "no column 'y'.*Did you mean 'yy'"),
        ("a,y\n1,no\n2,yes\n", "--model logistic"),
        ("y\n1\n2\n", "needs a column beside"),
        ("a,y\n", "no rows"),
        ("\n", "is empty"),
        (b"%PDF-1.4", "is binary"),
        (b"PK\3\4", "not a workbook"),
    ],
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_dataset(saved(content), "y")


def test_words_as_classes_and_an_ignored_column(saved):
    data = read_dataset(saved("Name,a,y\nAda,1,No\nBo,2,YES\nCy,3,yes\n"), "y", ignore=["name"], classes=True)
    assert (list(data.X), list(data.y), data.positive) == (["a"], [-1, 1, 1], "YES")


@pytest.mark.parametrize(("low", "high"), [("0-4", "5-9"), ("18-25", "26-35"), ("-", "+")])
def test_labels_that_look_like_arithmetic_are_words(saved, low, high):
    data = read_dataset(saved(f"2019,y\n1,{low}\n2,{high}\n"), "y", classes=True)
    assert (list(data.X), list(data.y), data.positive) == (["2019"], [-1, 1], high)


def test_standardizing_can_be_undone(saved):
    data = read_dataset(saved("a,b,y\n1,5,0\n5,5,0\n"), "y").standardized(30)
    assert (list(data.X["a"]), list(data.X["b"])) == ([-1, 1], [0, 0])
    assert data.in_original_units([Fraction(4), Fraction(0), Fraction(1)], None) == (2, 0, -5)


def test_a_table_of_words(saved):
    table = read_table(saved('Class list\nStudent ID;Name;Note\n007;"Doe; Jo";\n12;Ng;late\n'), ["student_id"])
    assert (table.cells("student_id"), table.cells("NAME")) == (("007", "12"), ("Doe; Jo", "Ng"))
    assert table.row_numbers == (3, 4) and table.find("email") is None
