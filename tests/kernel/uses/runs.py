"""Finite sums, the steps of a run, and the convergence theorems."""

import math
from dataclasses import replace
from fractions import Fraction

from symgd.core.domain import Condition, Kind
from symgd.core.terms import ONE, ZERO, num, var
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.descent.convergence import (
    Contracted,
    Distance,
    FromMinimiser,
    FromSlope,
    Gap,
    GapAfter,
    MeanGapAfter,
    Telescoped,
)
from symgd.kernel.descent.lemma import (
    Descends,
    DescendsInMean,
    DescentLemma,
    FailingStart,
    MeanDescentLemma,
    Move,
    SmoothEverywhere,
    StepByStep,
)
from symgd.kernel.formulas.bends import Bend, Corner
from symgd.kernel.formulas.curvature import Beta, Bowl, Exceeded, IsConvex, Mu, Reached
from symgd.kernel.models.properties import (
    Attained,
    Balanced,
    BendAtOrigin,
    Bracket,
    Bracketed,
    ByEnd,
    ConvexRows,
    HasMinimiser,
    IsSmooth,
    LongestRow,
    MinimiserNear,
    NeverFlat,
    Separated,
    Sided,
    SmoothRows,
    WrittenOut,
    ZeroSlope,
)
from symgd.kernel.models.rows import Form, Score
from symgd.kernel.theorems import AtLeast, AtMost, Not
from tests.kernel.uses import Use


def f(text, on=None):
    return Objective(text, variables="w", on=on).function


def model(loss, x=(1, 2), y=(1, -1), **options):
    return FiniteSum(loss, {"x": x, "y": y}, "w", **options).function


def unguarded(loss):
    """Without the conditions that the loss needs."""
    whole = model(loss)
    return replace(whole, mean=replace(whole.mean, conditions=()))


def n(text):
    return num(Fraction(text))


def form(link, *classes, weights=()):
    return Form(Score(Objective(link).term, "z", (var("x"),)), classes, weights=tuple(map(Fraction, weights)))


def steps(function, *moves):
    return Descends(function, tuple(Move((n(w),), n(size), *slope) for w, size, *slope in moves))


def noisy(beta, function=None):
    return DescendsInMean(function or LINE, n(beta), 2, ((1, Move((ZERO,), 1 / (9 + var("t")))),))


def near(function, centre, radius=0, alone=True):
    return MinimiserNear(function, (n(centre),), Fraction(radius), alone)


SQUARES, LOSS = "(w*x - y)^2", "log(1 + exp(-y*w*x))"
LINE, MIXED, APART = model(SQUARES), model(LOSS), model(LOSS, x=(1, -2))
SQUARE, LOGISTIC = form("(z - y)^2"), form("log(1 + exp(-y*z))", "y")
TWO, QUARTER = Bracket(SQUARE, Fraction(2)), Bracket(LOGISTIC, Fraction(1, 4))
SIDES, BOWL, FLAT = Sided(LOGISTIC, (-1, 1)), f("w^2"), f("w^4")
BELOW, ABOVE = "4." + "9" * 30, "0.5" + "0" * 600 + "1"
BALLS = StepByStep(((128, "balls"),))
SMOOTH, NEWTON = (Bowl(),), (ZeroSlope(128), Bowl())
BOTTOM, LEAST = near(BOWL, 0), near(LINE, "-1/5", Fraction(1, 2**40))
AT_ONE = Gap(BOWL, (ONE,)), Distance(BOWL, (ONE,))
AFTER, IN_MEAN = GapAfter(BOWL, (ONE,), ((n("1/4"), 2),)), MeanGapAfter(LINE, (ZERO,), n("1/10"), 1, 1)

SUMMED = FiniteSum("(a*x + b*x - y)^2", {"x": (1, 2), "y": (1, -1)}).function
PLANE = Form(replace(SQUARE.score, features=(var("x"),) * 2))
# A condition fails where it is undefined, even if it is positive by its form wherever it is defined.
HALVED = replace(BOWL, conditions=(Condition(Objective("exp(1/sqrt(w))").term, ">"),))
# Half is no integer, though its numerator is.
HALF = model(SQUARES, x=("1/2", "1/2"))
NOWHERE = replace(HALF, mean=replace(HALF.mean, conditions=(Kind(subject=var("x"), kind="integer"),)))

USES = [
    Use(WrittenOut(), IsConvex(LINE), IsConvex(model("y*(w*x)^2"))),
    Use(WrittenOut(), Not(IsConvex(model("y*(w*x)^2"))), Not(IsConvex(LINE)), (Exceeded(Bend({"w": ZERO})),)),
    Use(WrittenOut(), None, SmoothRows(LINE, Fraction(5))),
    Use(ConvexRows(SQUARE), IsConvex(LINE), IsConvex(model(SQUARES, regularizer="-3*w^2"))),
    Use(ConvexRows(SQUARE), None, IsConvex(model("y*(w*x)^2"))),
    Use(ConvexRows(SQUARE), None, IsConvex(model(SQUARES + " + 0/(w - x)"))),
    Use(
        ConvexRows(form("z - 1")),
        IsConvex(model("w*x - 1")),
        IsConvex(unguarded("x*(sqrt(w) + 1)*(sqrt(w) - 1) + x - 1")),
    ),
    Use(WrittenOut(), None, Not(IsConvex(replace(unguarded("y*log(w)"), term=f("w^3").term)))),
    Use(ConvexRows(Form()), IsConvex(model("x*w^2 + y")), IsConvex(model("x*w^2 + y", x=(1, -2)))),
    Use(ConvexRows(form("(z - y)^2", weights=[-6])), None, IsConvex(model(SQUARES, regularizer="-3*w^2"))),
    Use(Bracketed(TWO), AtMost(Beta(LINE), n(5)), AtMost(Beta(LINE), n(BELOW))),
    Use(Bracketed(TWO), AtLeast(Mu(LINE), n(5)), AtMost(Beta(model(SQUARES, regularizer="abs(w)")), n(5)), SMOOTH),
    Use(Bracketed(QUARTER), AtMost(Beta(MIXED), n("5/8")), AtLeast(Mu(MIXED), n("5/8")), SMOOTH),
    Use(Bracketed(replace(TWO, slack=Fraction(-1))), None, AtMost(Beta(LINE), n(4))),
    Use(Bracketed(TWO, "everywhere"), AtMost(Mu(LINE), n(5)), AtMost(Mu(model(SQUARES, regularizer="w^2")), n(5))),
    Use(Bracketed(QUARTER, "everywhere"), None, AtLeast(Beta(model(LOSS, on="w >= 5")), n("5/8")), SMOOTH),
    Use(
        Bracketed(QUARTER, "origin"), AtLeast(Beta(MIXED), n("5/8")), AtLeast(Beta(model(LOSS, on="w >= 5")), n("5/8"))
    ),
    Use(Bracketed(replace(QUARTER, scale=Fraction(1)), "origin"), None, AtLeast(Beta(MIXED), n("5/2"))),
    Use(Bracketed(QUARTER, "origin", (1,)), AtLeast(Beta(MIXED), n("5/8")), AtLeast(Beta(MIXED), n("0.63"))),
    Use(Bracketed(QUARTER, "origin"), None, AtLeast(Mu(MIXED), n("5/8"))),
    Use(Bracketed(Bracket(LOGISTIC, Fraction(0)), "far"), None, AtMost(Beta(MIXED), ZERO)),
    Use(Bracketed(Bracket(PLANE, Fraction(2)), direction=(1, -1)), None, AtMost(Beta(SUMMED), ZERO)),
    Use(
        Bracketed(Bracket(LOGISTIC, Fraction(0)), "far"),
        AtMost(Mu(MIXED), ZERO),
        AtMost(Mu(model(LOSS, on="-1 <= w <= 1")), ZERO),
    ),
    Use(Bracketed(Bracket(SQUARE, Fraction(0)), "far"), None, AtMost(Mu(LINE), ZERO)),
    Use(BendAtOrigin((1,)), AtLeast(Beta(MIXED), n("0.62")), AtLeast(Beta(MIXED), n("0.63"))),
    Use(BendAtOrigin((1,)), None, AtLeast(Beta(model(LOSS, on="w >= 5")), n("0.62"))),
    Use(Separated(SIDES, (1,)), Not(HasMinimiser(APART)), Not(HasMinimiser(MIXED))),
    Use(Separated(SIDES, (1,)), None, Not(HasMinimiser(model(LOSS, x=(1, -2), on="w <= 1")))),
    Use(Separated(SIDES, (1,)), None, Not(HasMinimiser(model(LOSS, x=(1, -2), regularizer="w^2")))),
    Use(Separated(Sided(form("(z - y)^2", "y"), (-1, 1)), (1,)), None, Not(HasMinimiser(model(SQUARES, x=(1, -2))))),
    Use(Balanced(SIDES, 1, ((0, 1),)), HasMinimiser(MIXED), HasMinimiser(APART)),
    Use(Balanced(SIDES, 1, ((0, -3),)), None, HasMinimiser(APART)),
    Use(Balanced(Sided(LOGISTIC, (1, 1)), 1, ((0, 1),)), None, HasMinimiser(APART)),
    Use(
        StepByStep(((128, "exact"), *BALLS.ways)),
        steps(BOWL, (1, "1/2"), (3, "1/4")),
        steps(BOWL, (1, ABOVE), (3, "1/4")),
    ),
    Use(StepByStep(((128, "Taylor"),)), steps(BOWL, (1, "0.49")), steps(BOWL, (1, "0.51"))),
    Use(StepByStep(((128, "Taylor"),)), None, steps(f("w + 0*log(w)"), (1, 2))),
    Use(StepByStep(()), steps(BOWL), steps(BOWL, (1, 1))),
    Use(BALLS, Not(steps(BOWL, (1, "0.51"))), Not(steps(BOWL, (1, "1/2")))),
    Use(BALLS, steps(f("abs(w)"), (0, 1, (ZERO,))), steps(f("abs(w)"), (0, 1))),
    Use(BALLS, steps(f("w + 0*log(w)"), (1, "1/2")), steps(f("w + 0*log(w)"), (1, 2))),
    Use(replace(BALLS, score=LOGISTIC.score), steps(MIXED, (0, "8/5")), steps(MIXED, (0, 2))),
    Use(
        FailingStart({"w": ONE}),
        Not(DescentLemma(LINE, ONE)),
        Not(DescentLemma(model("(w*x)^4 + y", on="0 <= w <= 1/100"), ONE)),
        (BALLS,),
    ),
    Use(SmoothEverywhere(), DescentLemma(LINE, n("1/5")), DescentLemma(LINE, 1 / n(BELOW))),
    Use(SmoothEverywhere(), None, DescentLemma(f("-w^2"), -ONE)),
    Use(SmoothEverywhere(), None, DescentLemma(f("w + 0*log(w)"), ONE)),
    Use(SmoothEverywhere(), MeanDescentLemma(LINE, n(5)), MeanDescentLemma(LINE, n(BELOW))),
    Use(StepByStep(((256, "balls"),)), noisy("5.1"), noisy(BELOW)),
    Use(StepByStep(((256, "balls"),)), Not(noisy(BELOW)), Not(noisy(5))),
    Use(ByEnd(n(2)), IsSmooth(BOWL), IsSmooth(FLAT)),
    Use(ByEnd(math.inf), Not(IsSmooth(f("abs(w)"))), Not(IsSmooth(BOWL)), (Reached(Corner({"w": ZERO}, {"w": ONE})),)),
    Use(ByEnd(n(2)), Not(AtMost(Beta(BOWL), ONE)), Not(AtMost(Beta(BOWL), n(2))), (Reached(Bend({"w": ZERO})),)),
    Use(ByEnd(n(2)), None, Not(IsSmooth(BOWL)), (Reached(Bend({"w": ZERO})),)),
    Use(LongestRow(TWO), SmoothRows(LINE, Fraction(8)), SmoothRows(LINE, Fraction("7.99"))),
    Use(ZeroSlope(128), near(BOWL, "1/8", "1/8"), near(BOWL, "1/8", "0.124")),
    Use(ZeroSlope(128), LEAST, near(f("-w^2"), 0, 1)),
    Use(ZeroSlope(128), None, near(f("w^2", "w >= 1/8"), 0, "1/16")),
    Use(ZeroSlope(128), near(FLAT, 0, alone=False), near(FLAT, "1e-99", alone=False)),
    Use(ZeroSlope(128), None, near(f("0*w"), 0)),
    Use(Attained(n(2)), HasMinimiser(BOWL), HasMinimiser(f("w^2", "w > 0")), SMOOTH),
    Use(Attained(BOTTOM), HasMinimiser(BOWL), HasMinimiser(f("exp(w)")), NEWTON),
    Use(Attained(n(2)), None, HasMinimiser(HALVED), SMOOTH),
    Use(BALLS, None, steps(HALVED, (-1, "1/4"))),
    Use(BALLS, None, steps(NOWHERE, (0, "1/4", (ZERO,)))),
    Use(SmoothEverywhere(), None, DescentLemma(HALVED, n("1/2")), SMOOTH),
    Use(Attained(ZERO), None, HasMinimiser(f("exp(w)"))),
    Use(NeverFlat(), Not(HasMinimiser(f("exp(w)"))), Not(HasMinimiser(f("exp(w)", "w >= 0")))),
    Use(NeverFlat(), None, Not(HasMinimiser(f("sqrt(abs(w))")))),
    *(Use(FromMinimiser(BOTTOM, 128), AtMost(q, ONE), AtMost(q, n("0.999")), NEWTON) for q in AT_ONE),
    *(Use(FromMinimiser(BOTTOM, 128), AtLeast(q, ONE), AtLeast(q, n("1.001")), NEWTON) for q in AT_ONE),
    Use(
        FromMinimiser(near(f("0*w"), 0, alone=False), 128),
        None,
        AtLeast(Distance(f("0*w"), (ONE,)), ONE),
        (ZeroSlope(128),),
    ),
    *(Use(FromSlope(n(2), 128), AtMost(q, ONE), AtMost(q, n("0.999")), SMOOTH) for q in AT_ONE),
    Use(
        Telescoped(ONE, ONE, n(2), 128),
        AtMost(AFTER, n("1/4")),
        AtMost(AFTER, n("1/17")),
        (FromSlope(n(2), 128), *SMOOTH),
    ),
    Use(
        Telescoped(n(9), ONE, ZERO, 128),
        AtMost(replace(AFTER, sizes=((n("1/10"), 3),)), n("5/3")),
        AtMost(replace(AFTER, sizes=((n("1/10"), 3),)), n("1/4")),
        (FromMinimiser(BOTTOM, 128), *NEWTON),
    ),
    Use(
        Contracted(LEAST, n(5), n(5), Fraction(8), 128),
        AtMost(IN_MEAN, n("0.54")),
        AtMost(IN_MEAN, n("0.24")),
        (ZeroSlope(128), Bracketed(TWO), Bowl()),
    ),
]
