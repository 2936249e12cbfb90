import pytest

from symgd import InputError
from symgd.models.datasets import read_dataset

ROWS = "Elm,10.5,3,200\nElm,20,2,150\nOak,31,4,320\nOak,12,3,230\n"
NUMBERS = "1,3,5\n2,1,4\n4,2,9\n3,3,1\n"


@pytest.fixture
def targets(tmp_path):
    def read(rows, header="town,area,rooms,y\n"):
        (path := tmp_path / "data.csv").write_text(header + rows, "utf-8")
        data = read_dataset(path, "y", ignore=["town"] * ("town" in header))
        return list(data.y), len(data.notes)

    return read


@pytest.mark.parametrize(
    "summary",
    [
        "Total,73.5,12,900",
        "TOTAL:,,,900",
        "Grand Total,73.5,3,900",
        "Totals (4),74,12,900",
        "Sum,73.5,12,900",
        "Summe,73.5,12,900",
        "Gesamt,73.5,12,900",
        "Σ,73.5,12,900",
        "All towns,73.5,12,900",
        "Mean,18.38,3,225",
        "Average,18.4,3,225",
        "Class average,18,3,225",
        "Median,16,3,215",
        "Max,31,4,320",
        "Count,4,4,4",
        ",73.5,12,900",
        ",,,900",
        ",18.375,3,225",
        ",Total,12,900",
        ",73.6,3,900",
        "合计,73.5,12,900",
        "Overall,18.4,3,225",
        "Summary,18.4,3,225",
        "Total,,,",
        "Std dev,9.4,0.8,71.4",
        "Total,73.5,12,900\nMean,18.375,3,225\nStd dev,9.4,0.8,71.4",
        "\nMin,10.5,2,150\nMax,31,4,320",
    ],
)
def test_a_summary_is_left_out_with_a_note(targets, summary):
    assert targets(f"{ROWS}{summary}\n") == ([200, 150, 320, 230], len(summary.strip().splitlines()))


@pytest.mark.parametrize(
    "rows",
    [
        "Total,73.5,12,900\n" + ROWS,
        ",73.5,12,900\n" + ROWS,
        ROWS.replace("Oak,31", "Mean,18.4,3,225\nOak,31"),
        "2001,10.5,3,200\n2002,20,2,150\n2003,31,4,320\n2004,12,3,230\n,73.5,12,900\n",
        ROWS.replace("Oak,31", "Elm Total,30.5,5,350\nOak,31") + "Oak Total,43,7,550\nGrand Total,73.5,12,900\n",
        ROWS.replace("Oak,31", "Subtotal,30.5,5,350\nOak,31") + "Subtotal,43,7,550\nTotal,73.5,12,900\n",
        ROWS.replace("Oak,31", "Elm Average,15.25,2.5,175\nOak,31") + "Oak Average,21.5,3.5,275\n",
        ROWS.replace("Oak,31", "Average,15.25,2.5,175\nOak,31") + "Average,21.5,3.5,275\n",
        ROWS.replace("Oak,31", "Sum,30.5,5,350\nOak,31") + "Sum,43,7,550\nTotal,73.5,12,900\n",
        *(
            ROWS.replace("Oak,31", f"{s},30.5,5,350\nOak,31") + f"{s},43,7,550\n{s},73.5,12,900\n"
            for s in ("", "Total")
        ),
    ],
)
def test_totals_above_and_between_the_rows(targets, rows):
    assert targets(rows)[0] == [200, 150, 320, 230]


@pytest.mark.parametrize("name", ["Summerville", "Total Energies", "Average", "Max", "Meander", "All Saints", ""])
def test_a_row_that_only_sounds_like_a_summary_is_data(targets, name):
    assert targets(f"{ROWS}{name},15,3,210\n") == ([200, 150, 320, 230, 210], 0)


@pytest.mark.parametrize("name", ["Total", "Mean", "Sum"])
def test_a_word_among_the_records_is_a_name(targets, name):
    assert targets(ROWS.replace("Elm,20", f"{name},20")) == ([200, 150, 320, 230], 0)
    assert targets(ROWS.replace("Oak", name)) == ([200, 150, 320, 230], 0)


def test_a_label_that_recurs_is_a_class_unless_each_of_its_rows_agrees(targets):
    rows = ROWS.replace("Oak,31", "Average,15.25,2.5,175\nOak,31") + "Average,21.5,3.5,280\nAsh,9,1,90\n"
    assert targets(rows) == ([200, 150, 175, 320, 230, 280, 90], 0)


@pytest.mark.parametrize(
    "rows", ["1,2,2\n2,4,4\n3,6,6\n", "-1,-1,3\n1,-1,4\n-1,1,6\n1,1,7\n0,0,5\n", NUMBERS + "10,9,18\n"]
)
def test_numbers_that_happen_to_add_up_are_data(targets, rows):
    assert len(targets(rows, "a,b,y\n")[0]) == rows.count("\n")


def test_a_summary_with_decimal_commas(targets):
    assert targets((ROWS + "Summe,73.5,12,900\n").replace(",", ";").replace(".", ","), "town;a;b;y\n")[1] == 1


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("town,a,b,y\n", ROWS + "Total,70,11,850\n"),
        ("town,a,b,y\n", ROWS + "Zusammen,73.5,12,900\n"),
        ("town,a,b,y\n", ROWS + "Gesamt,70,11,850\n"),
        ("town,a,b,y\n", ROWS + "Total for all towns,70,11,850\n"),
        ("town,a,b,y\n", ROWS + "Weighted average,20,3.2,240\n"),
        ("a,b,y\n", NUMBERS + "10,9,19\n"),
    ],
)
def test_a_row_that_may_be_either_is_named(targets, header, rows):
    with pytest.raises(InputError, match=r"row 6: .*if it is a summary"):
        targets(rows, header)


def test_canvas_rows_are_not_data(targets):
    assert targets(f',Manual Posting,,\n    Points Possible,40,5,400\n{ROWS}"Student, Test",0,0,0\n') == (
        [200, 150, 320, 230],
        3,
    )
