import pytest
import sympy

import symgd as sg

x = sympy.Symbol("x")


@pytest.mark.parametrize(("test", "expected"), [("pi >= 0", x**4), ("-pi >= 0", 16), ("log(1 + exp(-50)) > 0", x**4)])
def test_a_constant_test_chooses_its_branch(test, expected):
    assert sg.parse(f"Piecewise((x, {test}), (2, True))^4") == expected


def test_a_test_that_is_zero_in_disguise_still_converts():
    assert sg.parse("Piecewise((x, sin(1)^2 + cos(1)^2 >= 1), (x^2, True))^4").subs(x, 1) == 1
