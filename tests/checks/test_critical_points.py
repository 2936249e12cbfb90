from collections import Counter

import mpmath
import pytest
import sympy
from sympy import Rational, exp, log, pi, sqrt

import symgd as sg


def listed(found):
    return [(*point.point.values(), point.kind) for point in found]


@pytest.mark.parametrize(
    ("f", "on", "expected"),
    [
        ("x^3 - 3x", None, [(-1, "maximum"), (1, "minimum")]),
        ("x^3 - 3x", "x > -1", [(1, "minimum")]),
        ("x^3", None, [(0, "saddle")]),
        ("x^4", None, [(0, "minimum")]),
        ("x^3 + 10^-40*x", None, []),
        ("x^3 - 3*10^-40*x", None, [(-Rational(1, 10**20), "maximum"), (Rational(1, 10**20), "minimum")]),
        ("exp(x)", None, []),
        ("exp(x) - 2x", None, [(log(2), "minimum")]),
        ("exp(x) - x - x^2/2", None, [(0, "saddle")]),
        ("x*log(x)", None, [(exp(-1), "minimum")]),
        ("x^2/2 - log(x)", None, [(1, "minimum")]),
        ("x^3/x", None, []),
        ("x - sin(x)", "-1 <= x <= 7", [(0, "saddle"), (2 * pi, "saddle")]),
        ("cos(x)*cos(4x)", "3 <= x <= 3.5", [(pi, "minimum")]),
        ("abs(x)", None, []),
        ("abs(x)^3", None, [(0, "minimum")]),
        ("x^2 - abs(x)", None, [(-Rational(1, 2), "minimum"), (Rational(1, 2), "minimum")]),
        ("x1^3 + x1*x2 - x2^2", None, [(-Rational(1, 6), -Rational(1, 12), "maximum"), (0, 0, "saddle")]),
        ("(1 - x)^2 + 100(y - x^2)^2", None, [(1, 1, "minimum")]),
        ("x^4 + y^4", None, [(0, 0, "minimum")]),
        ("x^4 - y^4", None, [(0, 0, "saddle")]),
        ("x^3 - 3x*y^2", None, [(0, 0, "saddle")]),
        ("x*exp(-x^2 - y^2)", None, [(-sqrt(2) / 2, 0, "minimum"), (sqrt(2) / 2, 0, "maximum")]),
        ("sin(x)*sin(y)", "-1 <= x <= 2, -1 <= y <= 2", [(0, 0, "saddle"), (pi / 2, pi / 2, "maximum")]),
    ],
)
def test_complete_lists(f, on, expected):
    found = sg.critical_points(f, on=on)
    assert listed(found) == expected
    assert found.complete


def test_himmelblaus_nine_points():
    found = sg.critical_points("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    assert found.complete and all(point.is_exact for point in found)
    assert Counter(point.kind for point in found) == {"minimum": 4, "saddle": 4, "maximum": 1}


def test_a_point_without_a_closed_form_has_fifty_digits():
    found = sg.critical_points("log(1 + exp(-x)) + x^2/2")
    with mpmath.workdps(60):
        root = mpmath.findroot(lambda x: x - 1 / (1 + mpmath.exp(x)), 0.4)
        assert abs(mpmath.mpf(found[0].point["x"]) - root) < 1e-49
    assert found.complete and len(found) == 1 and not found[0].is_exact


def test_convexity_shows_that_a_minimum_is_alone():
    found = sg.critical_points("log(exp(x + 3y) + exp(x - 3y) + exp(-x))")
    assert found.complete and [point.kind for point in found] == ["minimum"]


@pytest.mark.parametrize(
    "f", ["sin(x)", "(x - y)^2", "(x^2 + y^2 - 1)^2", "relu(x)^2", "x1^2*x2 + 3*x1*x3", "abs(x)^3 + y^2"]
)
def test_a_list_that_misses_points_is_never_complete(f):
    found = sg.critical_points(f)
    assert not found.complete and "not known to be complete" in found.explain()
    assert all(sg.gradient(f, at=point.point).is_zero_matrix for point in found)


def test_a_minimum_along_every_line_need_not_be_a_minimum():
    (point,) = sg.critical_points("(y - x^2)*(y - 2x^2)")
    assert point.kind in ("saddle", "unknown")


def test_parameters():
    a = sympy.Symbol("a")
    found = sg.critical_points("a*x^2 + x", parameters="a", on="a > 0")
    assert found.complete and listed(found) == [(-1 / (2 * a), "minimum")]
    assert not sg.critical_points("a*x^2 + x", parameters="a").complete
    assert not sg.critical_points("(x - a)^2", parameters="a", on="x >= 0").complete


def test_a_logistic_model():
    model = sg.logistic([[k] for k in range(30)], [k % 3 == 0 for k in range(30)], lam="0.1")
    found = sg.critical_points(model)
    assert found.complete and [point.kind for point in found] == ["minimum"]
    assert list(map(float, found[0].point.values())) == pytest.approx(list(map(float, model.solve())))


def test_points_too_close_to_tell_apart_are_not_passed_off_as_one():
    found = sg.critical_points("(x - cos(x))^3/3 - 10^-300*(x - cos(x))", on="0 <= x <= 1")
    assert len(found) == 2 or not found.complete
