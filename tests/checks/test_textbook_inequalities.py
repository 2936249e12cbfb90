"""Named inequalities and identities, each beside a false neighbour."""

import pytest

import symgd as sg
from symgd.algebra.normal import is_exactly_zero
from tests.kernel.uses import t

PATIENT = 120
UNIT = "0 < p < 1, 0 < q < 1"


@pytest.mark.parametrize(
    ("statement", "true", "false", "on"),
    [
        ("a*b <= a^p/p + (1 - 1/p)*b^(p/(p - 1)) - {}", "0", "10^-30", "a > 0, b > 0, p > 1"),
        ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= {}*(p - q)^2", "2", "2.001", UNIT),
        ("log(1 - p + p*exp(h)) <= p*h + h^2/{}", "8", "8.001", "0 <= p <= 1"),
        ("sin(r*x) <= r*sin(x) - {}", "0", "10^-30", "r >= 1, x >= 0, r*x <= pi"),
        ("abs(tan(x) - tan(y)) >= {}*abs(x - y)", "1", "1.001", "0 <= x < pi/2, 0 <= y < pi/2"),
        ("abs(sin(x/10) - sin(y/10)) <= abs(x - y)/{}", "10", "10.001", None),
        ("(1 + x)^r >= 1 + r*x + {}", "0", "10^-30", "x > -1, r >= 1"),
        ("x^t*y^(1 - t) <= t*x + (1 - t)*y - {}", "0", "10^-30", "x > 0, y > 0, 0 <= t <= 1"),
        ("asin(x*y) <= {}*asin(x)*asin(y)", "3", "0.6", "0 < x < 0.9, 0 < y < 0.9"),
        ("cos(x*y) >= cos(x)*cos(y) + {}", "0", "10^-30", "0 <= x <= 1, 0 <= y <= 1"),
        ("abs(sin(x)) >= {}*abs(x)/pi", "2", "2.001", "abs(x) <= pi/2"),
        ("sin(1/(x - 1)) + sin(1/(x + 1)) > {}*sin(1/x)", "2", "2.001", "x > 3"),
        ("x/(1 - exp(-x)) >= 1 + x/{}", "2", "2.001", "x != 0"),
    ],
)
def test_an_inequality_and_its_neighbour(statement, true, false, on):
    verdict = sg.check(statement.format(true), on=on, timeout=PATIENT)
    assert verdict.status == sg.recheck(verdict.certificate()).status == "proved"
    assert sg.check(statement.format(false), on=on, timeout=PATIENT).status == "refuted"


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("(x - 1)^(5*k)", "((x - 1)^5)^k"),
        ("(3*a - x)^7000", "(x - 3*a)^7000"),
        ("(x^2 - 4)^3001", "(x - 2)^3001*(x + 2)^3001"),
        ("2*sin(40*x)*cos(x)", "sin(41*x) + sin(39*x)"),
        ("log(abs(csc(x) + cot(x)))", "-log(abs(csc(x) - cot(x)))"),
        ("sin(x + pi/12)", "sin(x)*(sqrt(6) + sqrt(2))/4 + cos(x)*(sqrt(6) - sqrt(2))/4"),
        ("atan(1/2) + atan(1/3) + log(3 + 2*sqrt(2))", "pi/4 + 2*log(1 + sqrt(2))"),
        ("exp(atan(2) + atan(3))", "exp(3*pi/4)"),
        ("x*cos(pi/5)", "x*(1 + sqrt(5))/4"),
        ("tan(atan(x)/2)", "x/(1 + sqrt(1 + x^2))"),
    ],
)
def test_an_identity_and_its_neighbour(reference, answer):
    assert sg.check_equal(reference, answer, timeout=PATIENT).status == "proved"
    assert sg.check_equal(reference, f"(1 + 10^-30)*({answer})", timeout=PATIENT).status == "refuted"


@pytest.mark.parametrize(
    "zero",
    [
        "4*atan(1/5) - atan(1/239) - pi/4",
        "asin(5/13) + acos(5/13) - pi/2",
        "cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) - 1/2",
        "cos(acos(1/8)/2) - 3/4",
        "(2 + sqrt(5))^(1/3) - (sqrt(5) - 2)^(1/3) - 1",
        "log(3 + 2*sqrt(2)) - 2*log(1 + sqrt(2))",
    ],
)
def test_a_constant_that_is_exactly_zero(zero):
    assert is_exactly_zero(t(zero))
    assert not any(is_exactly_zero(t(f"{zero} + {near}")) for near in ("10^-900", "atan(10^-900)", "exp(-10^6)"))


@pytest.mark.parametrize(
    "tiny",
    [
        "(sqrt(2) - 1)^3000",
        "(2^(1/7) - 1)^900",
        "sin(pi/30)^900",
        "atan(10^-400) - asin(10^-400)",
        "log(1 + 10^-400) + log(1 - 10^-400)",
        "log(1 + 10^-400) - atan(10^-400)",
    ],
)
def test_a_tiny_constant_is_not_zero(tiny):
    assert not is_exactly_zero(t(tiny))
