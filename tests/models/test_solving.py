"""A model's minimiser within `on`, and its small coordinates."""

import mpmath
import pytest
from sympy import Rational

import symgd as sg
from symgd.core.workers import inline

DATA = {"x": [1, 2, 4], "y": [1, 3, 4], "z": [2, 4, 8]}
LOGISTIC = "log(1 + exp(-y*(w*x + b)))"


@pytest.mark.parametrize(
    ("loss", "on", "expected"),
    [
        ("w*x", "0 <= w <= 1", [0]),
        ("w*x", "w >= 1/3", [Rational(1, 3)]),
        ("w*x + sqrt(w)^2", None, [0]),
        ("-w^2*x", "-1 <= w <= 2", [2]),
        ("-w^2*x", "-1 < w <= 1", [1]),
        ("w*b*x + w + b", "w >= 0, b >= 0", [0, 0]),
        ("(y - w*x - b)^2", "w <= 1/2", [Rational(3, 2), Rational(1, 2)]),
        ("(y - w*x - b)^2", "w + b = 1", [Rational(-1, 10), Rational(11, 10)]),
        ("(y - w*x - b)^2", "w^2 + b^2 <= 9", [Rational(1, 2), Rational(13, 14)]),
        ("(y - w*x - v*z)^2", "v = 0", [0, Rational(23, 21)]),
    ],
)
def test_the_minimiser_of_a_quadratic_within_on(loss, on, expected):
    assert list(sg.FiniteSum(loss, DATA, on=on).solve()) == expected


@pytest.mark.parametrize(
    ("loss", "on", "reason"),
    [
        ("w*x", "0 < w <= 1", "falls towards w = 0"),
        ("w*x", "w <= 1", "falls for ever"),
        ("-w^2*x", "w >= 0", "falls for ever"),
        ("w*b*x - w + b", "w >= 0, b >= 0", "falls for ever"),
        ("-w^2*x", "-1 <= w <= 1", "not unique"),
        ("(y - w*x - v*z)^2", "v >= 0, w >= 0", "not unique"),
    ],
)
def test_no_one_minimiser_within_on(loss, on, reason):
    with pytest.raises(sg.NoUniqueMinimiser, match=reason):
        sg.FiniteSum(loss, DATA, on=on).solve()


@pytest.mark.parametrize(
    ("loss", "data", "on"),
    [
        ("w*x", DATA, "w^2 <= 1"),
        ("(y - w*x - b)^2", DATA, "w^2 + b^2 <= 1/4"),
        (LOGISTIC, {"x": [-2, -1, 1, 2], "y": [-1, -1, 1, 1]}, "-1 <= w <= 1"),
        (LOGISTIC, {"x": [1, 1, 1], "y": [-1, 1, 1]}, "b = 0"),
        (LOGISTIC, {"x": [-2, -1, 1, 2], "y": [-1, 1, -1, 1]}, "b > 0"),
    ],
)
def test_other_constraints_are_refused_without_a_claim(loss, data, on):
    with pytest.raises(sg.DomainError, match="takes constraints only"):
        sg.FiniteSum(loss, data, on=on).solve()


def test_a_coefficient_is_0_only_if_it_is():
    x, y = [-2, -1, 1, 2], [-1, 1, -1, 1]
    assert sg.FiniteSum(LOGISTIC, {"x": x, "y": y}, on="b >= 0").solve()[0].is_zero
    b, w = map(mpmath.mpf, sg.FiniteSum(LOGISTIC, {"x": [*x, 3000], "y": [*y, 1]}).solve(20))
    # The far row pulls the offset by exp(-3000w), against the curvature of the other four.
    assert abs(b * sum(1 / (2 + 2 * mpmath.cosh(w * k)) for k in x) / mpmath.exp(-3000 * w) - 1) < 1e-9


def test_a_coefficient_of_0_is_proved(monkeypatch):
    # Odds of 2 at x = 1 and of 4 at x = 2 need no offset.
    assert sg.logistic([1] * 3 + [2] * 5, [1, 1, 0, 1, 1, 1, 1, 0]).solve(8)[1].is_zero
    tiny = sg.logistic([1, -1, "1e-900", 1, -1], [1, 1, 1, 0, 0], offset=False)
    assert str(tiny.solve(5)[0]) == "5.0000e-901"
    monkeypatch.setattr("symgd.models.solving._FINEST", 0)
    with inline(), pytest.raises(sg.Undecided, match="neither shown to be 0"):
        tiny.solve(5)
