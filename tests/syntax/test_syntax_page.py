"""Every example in the tables of docs/syntax.md does what the page says."""

import html
import re
from pathlib import Path

import pytest

import symgd as sg
from symgd.inputs.reading import read_statement

PAGE = (Path(__file__).parents[2] / "docs/syntax.md").read_text(encoding="utf-8")
SCALARS, AMBIGUOUS, MATRICES, *_ = (
    [[html.unescape(cell) for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("| ")][
        1:
    ]
    for section in PAGE.split("\n## ")
)


def examples(*cells):
    return [found[1] or found[2] for cell in cells for found in re.finditer(r"`(.+?)`|<code>(.+?)</code>", cell)]


@pytest.mark.parametrize("row", SCALARS, ids=lambda row: row[0].strip())
def test_scalars(row):
    read = read_statement if "comparison" in row[0] else sg.parse
    assert all(read(text, "x y x1 theta lam") is not None for text in examples(*row[1:]))


@pytest.mark.parametrize("row", AMBIGUOUS, ids=lambda row: row[0].strip())
def test_two_readings(row):
    for text in examples(row[0]):
        with pytest.raises(sg.AmbiguousInput):
            sg.parse(text, "x y z")
    first, second = (sg.parse(text, "x y z") for text in examples(*row[1:]))
    assert first != second


@pytest.mark.parametrize("row", MATRICES, ids=lambda row: row[0].strip())
def test_matrices(row):
    shapes = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
    for text in examples(*row[1:]):
        expression = sg.parse(text, shapes=shapes)
        assert sg.parse(str(expression), shapes=shapes).shape == expression.shape


def test_the_listed_functions():
    for name in re.search(r"The functions are `(.+?)`", PAGE, re.DOTALL)[1].split():
        assert sg.Objective(f"{name}(x, y)" if name in ("max", "min") else f"{name}(x)").term.free
