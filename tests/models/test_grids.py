from fractions import Fraction

import openpyxl
import pytest

from symgd import InputError
from symgd.models.datasets import read_dataset
from symgd.models.table import read_table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë", "m²", "é", "½ × €", "Œuvre – ’", "β", "−∞"])
def test_a_short_file_in_each_encoding(tmp_path, encoding, name):
    name = name.encode(encoding, "ignore").decode(encoding) or "x"
    (path := tmp_path / "a.csv").write_text(f"y\n{name}", encoding)
    assert read_table(path).cells("y") == (name,)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("data")
    for row in (["Prices"], [], ["id", "β²", "y"], [7, 1.234, 2000], [12, "−2", 0.1], ["Total", None, 2000.1]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path := tmp_path / "a.xlsx")
    data = read_dataset(path, "y", ignore=["id"])
    assert (list(data.X["β²"]), list(data.y)) == ([Fraction("1.234"), -2], [2000, Fraction("0.1")])
    assert read_table(path, ["id"]).cells("id")[0] == "007"
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="sheet 'data Copy' both hold"):
        read_dataset(path, "y")
