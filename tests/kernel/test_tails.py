"""Enclosures on unbounded boxes, against values at points in them."""

import random

import pytest
from flint import arb

from symgd.algebra.derivatives import hessian
from symgd.algebra.intervals import REALS, Interval
from symgd.algebra.tails import RidgeRanges, Strips
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain
from symgd.inputs.objective import Objective
from symgd.kernel.formulas.claims import Semidefinite
from symgd.kernel.theorems import Rejected
from symgd.search.formulas.signs.covers import MatrixCover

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
        "log(1 + (x - y)^2) + sqrt(1 + (3*x + y - 1)^2) + y^2/(1 + y^2)",
        "sqrt(1/100 + (x - 1)^2/9 + 5*y^2) + (2*x + 7)*y/(1 + x^2/4 + (y + 2)^2)",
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


@pytest.mark.parametrize(("text", "peak"), [("x*y/(1 + x^2 + y^2/4)", 1), ("(3*x + 4)/sqrt(1 + x^2 + y^2)", 5)])
def test_a_factor_is_bounded_by_a_square_in_its_divisor(text, peak):
    with precision(96):
        found = RidgeRanges({"x": REALS, "y": REALS})(Objective(text).term)
    assert peak <= found.high < 2.1 * peak


def test_far_from_the_crossings_one_set_of_forms_keeps_its_distance():
    draw = random.Random(0)
    forms = [Objective(u).term for u in ("x + y - 3", "2*x + 2*y + 9", "x - 2*y + 40", "y/4 + 1")]
    with precision(96):
        strips, cleared = Strips(forms, ["x", "y"]), 0
        for _ in range(300):
            box = {name: sorted(draw.sample(ENDS, 2)) for name in "xy"}
            room = strips.clearance({name: Interval(*map(arb, ends)) for name, ends in box.items()})
            cleared += room > 1
            for x, slope in zip(draw.choices(ENDS[1:-1], k=9), [-1, 0.5, 0] * 3, strict=True):
                near = {"x": x, "y": slope * x}
                point = {name: arb(min(max(near[name], low), high)) for name, (low, high) in box.items()}
                assert any(not any(abs(ball(u, point)) < room for u in far) for far in strips.far), (box, point)
    assert cleared > 50


@pytest.mark.parametrize(
    ("f", "enough", "too_small"),
    [
        ("softplus(-x - y) + softplus(x - 2*y + 1) + softplus(y - 3)", "1.45720543", "1.45720542"),
        ("log(1 + (x - y)^2) + log(1 + (x + y - 1)^2) + log(1 + y^2)", "5.23966206", "5.23966205"),
        ("softplus(x + y) + softplus(2*x + y - 900)", "1.71352550", "1.71352549"),
    ],
)
@pytest.mark.long
def test_boxes_tell_a_constant_from_its_neighbour(f, enough, too_small):
    def goal(beta):
        return Semidefinite(hessian(Objective(f"{beta}*(x^2 + y^2)/2 - ({f})").term, ["x", "y"]), Domain())

    MatrixCover(20_000).rule(goal(enough))
    with pytest.raises(Rejected):
        MatrixCover(20_000).rule(goal(too_small))
