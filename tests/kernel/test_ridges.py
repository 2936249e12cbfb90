"""Enclosures on unbounded boxes, against values at points in them."""

import random

import pytest
from flint import arb

from symgd.calculus.derivatives import hessian
from symgd.core.balls import ball, precision
from symgd.kernel.arithmetic.intervals import REALS, Interval
from symgd.kernel.rules.ridges import RidgeRanges
from symgd.syntax.objective import Objective

ENDS = [float("-inf"), -3e6, -70, -5, -1, -0.3, 0, 0.0625, 2, 4, 9, 2.0**20, float("inf")]


def entries(f):
    return [entry for row in hessian(Objective(f).term, ["x", "y"]) for entry in row]


@pytest.mark.parametrize(
    "f",
    [
        "softplus(x + y) + softplus(1 - 2*x + y) + softplus(y/3)",
        "tanh(x - y) - 5*erf(3*x - 3*y + 1) + sin(x + 2*y)",
        "sqrt(x^2 + 2)/((x - 3/2)^2 + 1) + atan(y)*x",
        "exp(-(x + y)^2)*cos(x + y) + log(cosh(x/100 - y))",
    ],
)
def test_an_enclosure_holds_every_value(f):
    draw, terms = random.Random(0), entries(f)
    with precision(128):
        for _ in range(40):
            box = {name: sorted(draw.sample(ENDS, 2)) for name in "xy"}
            ranges = RidgeRanges({name: Interval(*map(arb, ends)) for name, ends in box.items()})
            for _ in range(8):
                x = draw.choice([*ENDS[1:-1], draw.gauss(0, 2)])
                near = {"x": x, "y": draw.choice([-x, x, 2 * x, 0]) + draw.gauss(0, 1)}
                point = {name: arb(min(max(near[name], low), high)) for name, (low, high) in box.items()}
                for term in terms:
                    value = ball(term, point)
                    assert not (value < ranges(term).low or value > ranges(term).high), (term, box, point)


def test_a_ridge_is_enclosed_closely_on_the_whole_plane():
    with precision(96):
        found = RidgeRanges({"x": REALS, "y": REALS})(entries("softplus(x + y + 7)")[0])
    assert -0.04 < found.low <= 0 and 0.25 <= found.high < 0.29
