import pytest

import symgd as sg
from symgd.wording.phrases import brief


@pytest.mark.parametrize(
    "written",
    [
        "exp(x) - x - 1",
        "exp(x) - x^2/2 - x - 1",
        "log(1 + exp(-x))",
        "log(1 + exp(x) + exp(y))",
        "exp(x) + 2",
        "exp(x) - 1",
        "1 - x^2 - y^2",
        "1 - x",
        "x^2 + 1",
        "-x^2 + x + 1",
        "-x - y",
        "sqrt(exp(x))",
        "2*x*sin(x)*cos(y)",
        "x^4 - x^2/10^30",
        "10^9*y + (10^30)^x + 1000000",
        "3/(10^12*x)",
        "Piecewise((0, x >= 1), (-1, True))",
        "Piecewise((x, x < 1), (y, True))",
        "Piecewise((x, x > y), (y, True))",
    ],
)
def test_a_textbook_formula_prints_as_written(written):
    assert repr(sg.Objective(written).term) == written


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("exp(x)^2 + 3exp(x) + 1", "exp(2*x) + 3*exp(x) + 1"),
        ("y/exp(x - 1)^3", "y/exp(3*x - 3)"),
        ("exp(sqrt(x))^2", "exp(2*sqrt(x))"),
        ("2^(exp(x)^2)", "2^exp(2*x)"),
    ],
)
def test_a_whole_power_of_an_exponential_goes_into_its_exponent(written, printed):
    assert brief(sg.Objective(written).term) == printed
    assert sg.check_equal(written, printed).status == "proved"
    assert sg.check_equal(printed, written).status == "proved"


def test_a_constant_is_told_from_a_variable_of_its_name():
    f = sg.Objective("e*exp(1) + pi*acos(-1)", variables="e pi")
    assert sg.Objective(str(f.term), variables="e pi").term is f.term
