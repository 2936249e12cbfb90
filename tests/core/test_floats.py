import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

import symgd as sg
from symgd.core.floats import as_printed, meant

x = sympy.Symbol("x")


def test_a_short_fraction_is_recovered():
    rng = random.Random(0)
    for _ in range(3000):
        exact = Fraction(rng.randint(-9999, 9999), rng.randint(1, 99999))
        assert meant(float(exact)) == exact
    for exact in (Fraction(1, 3 * 10**15), Fraction(10**20, 7), Fraction(3, 2**70), Fraction(1, 123456789)):
        assert meant(float(exact)) == exact
    assert meant(np.float32(-2 / 3)) == Fraction(-2, 3)


def test_other_floats_are_the_decimals_that_they_print_as():
    rng = random.Random(1)
    values = [rng.random() * 10 ** rng.randint(-12, 12) for _ in range(3000)]
    values += [0.6666, 0.333333333333333, 1.000000001e-9, 0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1e23, 0.0]
    values += [np.float32(0.6666), np.float32(0.1), np.float16(0.333), np.nextafter(1 / 3, 1).item()]
    assert [value for value in values if meant(value) != Fraction(str(value))] == []


@pytest.mark.parametrize("third", [1 / 3, np.float64(1 / 3), np.float32(1 / 3), sympy.Float(1 / 3), np.array(1 / 3)])
def test_every_argument_reads_a_float_alike(third):
    assert sg.gradient("3x^2", at=third)[0] == 2
    assert str(sg.Objective("x", on={"x": (0, third)}).on) == "0 <= x <= 1/3"
    assert sg.parse(third) == sympy.Rational(1, 3)


def test_verdicts_at_a_fraction_that_python_rounded():
    assert sg.check_descent_lemma("11x^2/2", step=1 / 11).status == "proved"
    assert sg.check_smooth("x^2/3", 2 / 3).status == "proved"
    assert sg.check_smooth("x^2/3", 0.6666).status == "refuted"
    assert sg.check_equal("x^(1/3)/7", x ** (1 / 3) * (1 / 7)).status == "proved"


@pytest.mark.parametrize("column", [[1 / 3], np.array([1 / 3]), [sympy.Float(1 / 3)], sympy.Matrix([1 / 3])])
def test_data_stays_decimal(column):
    assert sg.gradient(sg.FiniteSum("w*x", {"x": column}), at=0)[0] == sympy.Rational("0.3333333333333333")


def test_an_objective_reads_floats_as_fractions_unless_a_sheet_shows_decimals():
    f = sg.Objective(x**2 / 3.0, on={"x": (0, 2 / 3)})
    assert (str(f.term), str(f.on)) == ("x^2/3", "0 <= x <= 2/3")
    with as_printed():
        assert str(sg.Objective(x**2 / 3.0).term) == "3333333333333333*x^2/10^16"
