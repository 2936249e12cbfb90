import math
import pickle

import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline
from symgd.wording.decimals import decimal
from symgd.wording.phrases import shown


def constant(text):
    return sg.Objective(text).term


def test_digits_survive_cancellation():
    assert decimal(constant("1 - erf(60)")) == "3.25896e-1566"
    assert decimal(constant("exp(-10^30)"), 3) == "2.48e-434294481903251827651128918917"
    assert "≈ 0 ± " in shown(constant("sin(1)^2 + cos(1)^2 - 1"))
    bound = sg.Bound("L")
    vars(bound).update(lower=1 - sympy.erf(200), upper=1 - sympy.erf(200))
    assert "certified" not in str(bound)


@pytest.mark.parametrize("text", ["1 + 10^-40", "1 + exp(-100)"])
def test_an_end_is_rounded_outwards(text):
    assert decimal(constant(text), 3, 1) == "1.01" and decimal(-constant(text), 3, -1) == "-1.01"
    assert decimal(constant("1/10"), 3, 1) == decimal(constant("1/10"), 3, -1) == "0.1"


def test_an_intermediate_point_near_zero_keeps_its_digits():
    with inline():
        found = sg.taylor("x^2 + sin(x)/10^70", -1, 0).intermediate_point(1)
        assert abs(found / sympy.Float("-7.92645075960517467e-72", 30) - 1) < 1e-16
        assert sg.taylor("cos(x)", -1, 0).intermediate_point(1) == 0


@pytest.mark.parametrize(
    ("f", "at", "slope"),
    [
        ("x^0.333333", 2.718281828, 0.333333 * 2.718281828**-0.666667),
        ("(-12 pi x)^0.333333", -1, -0.333333 * (12 * math.pi) ** 0.333333),
        ("exp(x + 0.333333 log(12))", 1, math.e * 12**0.333333),
    ],
)
def test_a_power_with_a_long_exponent_prints(f, at, slope):
    found = sg.gradient(f, at=at)[0]
    assert len(str(found)) < 200 and float(found) == pytest.approx(slope)


@pytest.mark.parametrize(("a", "b"), [(0.333333, 2), (0.142857, 0.857143)])
def test_a_root_of_such_powers_prints(a, b):
    x, y = 2.718281828, 2.5
    f = x**a * y**b
    trace, determinant = f * (a * (a - 1) / x**2 + b * (b - 1) / y**2), (f / x / y) ** 2 * a * b * (1 - a - b)
    low, high = sg.eigenvalues(f"x^{a}*y^{b}", at=(x, y))
    assert len(str(low)) < 1000 and float(low) < float(high)
    assert (float(low) + float(high), float(low) * float(high)) == pytest.approx((trace, determinant))


def test_a_number_of_thousands_of_digits_prints_and_stays_exact():
    found = sg.gradient("x^9000", at=10)[0]
    assert str(found) == "9" + "0" * 9002
    assert pickle.loads(pickle.dumps(found)) == found == 9 * 10**9002 and found - 9 * 10**9002 == 0
    assert len(str(sg.linearize("10^5000*x^2", 1))) > 5000
