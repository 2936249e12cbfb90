import csv
from pathlib import Path

import pytest

import symgd as sg


def _table(name, target=-1):
    with (Path(__file__).parents[1] / "data" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    targets = [row.pop(target) for row in rows]
    return rows, targets


@pytest.fixture(scope="package")
def diabetes():
    return sg.ridge(*_table("diabetes"), lam="0.1")


@pytest.fixture(scope="package")
def iris():
    return sg.logistic(*_table("iris-two-species"), lam="0.01")


@pytest.fixture(scope="package")
def longley():
    return sg.least_squares(*_table("longley", target=0))


@pytest.fixture(scope="package")
def line():
    return sg.ridge([[-1], ["-0.5"], [0], [1], ["1.5"]], [-1, 1, "0.5", 2, 4], lam="0.1")
