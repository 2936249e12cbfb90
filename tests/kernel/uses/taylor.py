"""Suprema, Lagrange's estimate, and bounds on a remainder."""

import math

from symgd.algebra.limits import T
from symgd.core.terms import HALF, ONE, ZERO, num
from symgd.kernel.taylor.remainders import (
    Approached,
    BothSigns,
    Expansion,
    Invariant,
    Lagrange,
    LagrangeEstimate,
    Summed,
    Supremum,
    Tangents,
    Termwise,
    Uniformly,
)
from symgd.kernel.theorems import AtLeast, AtMost
from tests.kernel.uses import Use, on, t
from tests.kernel.uses.formulas import ORIGIN, PLANE, sign

UNIT, SQUARE = "0 <= x <= 1", "0 <= x <= 1, 0 <= y <= 1"
SIGNS = (BothSigns(),)


def at_least(text, where, value):
    return AtLeast(Supremum(t(text), on(where)), t(value) if isinstance(value, str) else value)


def at_most(text, where, value):
    return AtMost(Supremum(t(text), on(where)), t(value))


def about(text, order, centre=ORIGIN):
    return Expansion(t(text), centre, order)


def estimate(text, order, where):
    return LagrangeEstimate(about(text, order), on(where))


def within(remainder, bound, where=""):
    return sign(f"{bound} - abs({remainder})", ">=", where)


def by(rule, f, order, bound, *more, centre=ORIGIN, box=""):
    return rule(about(f, order, centre), t(bound), on(box), *more)


USES = [
    Use(Approached({"x": ONE}), at_least("-exp(x)", UNIT, "e"), at_least("-exp(x)", UNIT, "e + 10^-30")),
    Use(Approached({"x": ONE}), None, at_least("x", "0 <= x <= 1/2", "1")),
    Use(Approached({"x": ONE}), None, at_least("x", UNIT, math.inf)),
    Use(Approached({"x": t("a")}), None, at_least("x", UNIT, "2")),
    Use(Approached({"x": T}), at_least("atan(x)", "", "pi/2"), at_least("atan(x)", "x <= 10^9", "pi/2")),
    Use(Approached({"x": 1 / T}), at_least("log(x)", "x > 0", math.inf), at_least("x*log(x)", "0 < x < 1", math.inf)),
    Use(Approached({"x": ZERO, "y": -T}), None, at_least("1 + x*sqrt(y)", "y < 0", "1")),
    Use(BothSigns(), at_most("x - 2", UNIT, "2"), at_most("x - 2", UNIT, "1.99")),
    Use(BothSigns(), None, at_most("2 - x", UNIT, "1.99")),
    Use(BothSigns(), None, at_most("x", "x^2 < 0", "-1")),
    Use(Invariant((1, -1)), at_most("(x + y)^2", SQUARE, "4"), at_most("(x + y)^2", SQUARE, "3.99"), SIGNS),
    Use(Invariant((1, 1)), None, at_most("(1 - x)*(1 - y)", SQUARE, "1/2"), SIGNS),
    Use(Invariant((1, 0)), None, at_most("y*(1 - sign(x - 1/2))", SQUARE, "1"), SIGNS),
    Use(Invariant((0, 0)), None, at_most("x + y", SQUARE, "1"), SIGNS),
    Use(Uniformly(t("x"), ONE), within("x", "1", UNIT), within("x", "1", "0 <= x <= 1.01"), SIGNS),
    Use(Uniformly(t("x"), ONE), None, within("2*x", "1", UNIT), SIGNS),
    Use(
        Summed((ONE,)),
        AtMost(estimate("x^3/3", 1, "-1 <= x <= 1/2"), ONE),
        AtMost(estimate("x^3/3", 1, "-1 <= x <= 1/2"), HALF**2),
        SIGNS,
    ),
    Use(Summed((ONE,)), None, AtMost(estimate("x^2", 1, "1 <= x <= 2"), ONE), SIGNS),
    Use(
        Summed((ONE,)),
        AtLeast(estimate("x^2", 1, "x >= 0"), math.inf),
        AtLeast(estimate("x^2", 1, UNIT), math.inf),
        (Approached({"x": ONE}),),
    ),
    Use(
        Summed((ZERO,)), None, AtLeast(estimate("(sin(x)^2 + cos(x)^2)*x", 1, ""), math.inf), (Approached({"x": ONE}),)
    ),
    Use(by(Lagrange, "sin(x)", 1, "x^2/2"), within("sin(x) - x", "x^2/2"), within("sin(x)", "x^2/2")),
    Use(by(Lagrange, "cos(x)", 1, "x^2/2.01"), None, within("cos(x) - 1", "x^2/2.01")),
    Use(by(Lagrange, "-cos(x)", 1, "x^2/2.01"), None, within("1 - cos(x)", "x^2/2.01")),
    Use(
        by(Lagrange, "-cos(x)", 1, "x^2/9", box="1.4 <= x <= 1.7"),
        None,
        within("1 - cos(x)", "x^2/9", "1.4 <= x <= 1.7"),
    ),
    Use(by(Lagrange, "abs(x - 1)", 1, "x^2/9"), None, within("abs(x - 1) - 1 + x", "x^2/9")),
    Use(
        by(Lagrange, "sin(x)", 0, "abs(x*cos(x))"),
        None,
        within("sin(x)", "abs(x*cos(x))"),
    ),
    Use(
        by(Lagrange, "1/(5 + x^2)", 0, "0", centre=(("x", t("sqrt(-1 - a^2)")),)),
        None,
        within("1/(5 + x^2) - 1/(4 - a^2)", "0"),
    ),
    Use(by(Lagrange, "exp(x)", 1, "2*x^2", box=UNIT), None, within("exp(x) - 1 - x", "2*x^2", "0 <= x <= 4")),
    Use(by(Lagrange, "-cos(x)", 1, "x^2/9", box="cos(x)^2 <= 1/25"), None, within("1 - cos(x)", "x^2/9", "x = pi/2")),
    Use(
        by(Termwise, "exp(x)", 1, "2*x^2", (num(2),), box=UNIT),
        within("exp(x) - 1 - x", "2*x^2", UNIT),
        within("exp(x) - 1 - x", "2*x^2", "0 <= x <= 4"),
        SIGNS,
    ),
    Use(by(Termwise, "exp(x)", 1, "x^2/2", (num(2),), box=UNIT), None, within("exp(x) - 1 - x", "x^2/2", UNIT), SIGNS),
    Use(by(Tangents, "cos(x)", 1, "x^2/2", ONE), within("cos(x) - 1", "x^2/2"), within("cos(x)", "x^2/2")),
    Use(by(Tangents, "cos(x)", 1, "x^2/2 - 1", ONE), None, within("cos(x) - 1", "x^2/2 - 1")),
    Use(by(Tangents, "x^2", 1, "x^2/2", ZERO), None, within("x^2", "x^2/2")),
    Use(by(Tangents, "-x^2", 1, "x^2/2", ZERO), None, within("-x^2", "x^2/2")),
    Use(
        by(Tangents, "max(x + y, 0)^2 + y", 1, "2*x^2 + 2*y^2", t("y"), centre=PLANE),
        within("max(x + y, 0)^2", "2*x^2 + 2*y^2"),
        within("max(x + y, 0)^2 + y", "2*x^2 + 2*y^2"),
    ),
    Use(by(Tangents, "cos(x)", 1, "x^2/2", t("1 + x")), None, within("cos(x) - 1 - x", "x^2/2")),
    Use(by(Tangents, "x^2", 1, "x^2", t("-x^2")), None, within("2*x^2", "x^2")),
    Use(by(Tangents, "sign(x)", 1, "x^2", ONE, box="x = 0"), None, within("sign(x) - 1", "x^2", "x = 0")),
    Use(
        by(Tangents, "abs(x)", 1, "x^2", t("x"), box="-1 <= x <= 0"), None, within("abs(x) - x", "x^2", "-1 <= x <= 0")
    ),
    Use(
        by(Tangents, "abs(x)^(5/2)", 1, "2*x^2", ZERO, box=UNIT),
        within("abs(x)^(5/2)", "2*x^2", UNIT),
        within("abs(x)^(5/2)", "2*x^2", "0 <= x <= 5"),
    ),
    Use(by(Tangents, "x + abs(x)^(5/2)", 1, "2*x^2", ZERO, box=UNIT), None, within("x + abs(x)^(5/2)", "2*x^2", UNIT)),
    Use(
        by(Tangents, "sqrt(x^2 + a^2)", 1, "x^2", t("abs(a)"), box="x >= 0, a = 1"),
        within("sqrt(x^2 + a^2) - abs(a)", "x^2", "x >= 0, a = 1"),
        within("sqrt(x^2 + a^2) - abs(a)", "x^2", "x >= 0, a = 0"),
    ),
    Use(  # The slope is 0 only where a is not.
        by(Tangents, "sqrt(x^2 + a^2)", 1, "x^2", t("abs(a)"), box="x >= 0, a^2 <= 0"),
        None,
        within("sqrt(x^2 + a^2) - abs(a)", "x^2", "x >= 0, a^2 <= 0"),
    ),
]
