"""The public claims about written-out formulas, and the claims that are made of others."""

import math
from dataclasses import replace

from symgd.algebra.limits import T
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.function import Function
from symgd.core.terms import ONE, ZERO, num
from symgd.inputs.objective import Objective
from symgd.kernel.descent.lemma import DescentLemma, FailingStart, Route
from symgd.kernel.formulas.bends import Bend, Chord, Corner
from symgd.kernel.formulas.claims import Comparison, Counterexample, Equal, Holds, OtherShape, Pointwise
from symgd.kernel.formulas.convexity import Restate
from symgd.kernel.formulas.curvature import Beta, Bowl, Exceeded, IsConvex, Larger, Lipschitz, Mu, Quadratic, Reached
from symgd.kernel.taylor.remainders import Supremum
from symgd.kernel.theorems import All, AtLeast, AtMost, Each, NeverNegative, Not, OneFails, Weaker
from tests.kernel.uses import Use, on, t


def f(text, where=None, parameters=None):
    return Objective(text, on=where, parameters=parameters).function


def holds(left, relation, right, where=""):
    return Holds((Comparison(t(left), relation, t(right)),), on(where))


def equal(answer, reference, where="", needed=""):
    return Equal(((t(answer),),), ((t(reference),),), on(where), on(needed).conditions)


def bent(text, where=None):
    return Not(IsConvex(f(text, where)))


def beta(text, value, where=None, kind=AtMost):
    return kind(Beta(f(text, where)), t(value) if isinstance(value, str) else value)


def lemma(text, step):
    return DescentLemma(Function(t(text), ("x",)), t(step))


X, ORIGIN, CORNER = {"x": ONE}, {"x": ZERO}, {"x": ONE, "y": ONE}
RAY, ROOM, TINY = Bend({"x": T}, X), Quadratic(Restate(on(""), (("x", ZERO),))), " - 10^-30"
NO_A = Domain((Condition(t("-1 - a^2"), ">"),))
SQUARE, CUBE = holds("x^2", ">=", "0"), holds("x^3", ">=", "0")
GUARDED = Domain((Condition(ONE, ">", (Condition(t("log(x)"), ">"),)),))
"""The points x > 0, since the guard is undefined elsewhere."""
EMPTY = Domain((Condition(t("x - 1"), ">"), Condition(t("-x"), ">")))
USES = [
    Use(Each(), All((SQUARE, SQUARE)), All((SQUARE, CUBE))),
    Use(OneFails(0), Not(All((CUBE, SQUARE))), Not(All((SQUARE, SQUARE))), (Counterexample({"x": -ONE}),)),
    Use(OneFails(-1), None, Not(All(()))),
    Use(Weaker(num(2)), beta("x^2", "3"), beta("x^2", "2" + TINY)),
    Use(Weaker(num(2)), beta("x^2", "1", kind=AtLeast), beta("x^2", "3", kind=AtLeast), (ROOM,)),
    Use(Weaker(num(2)), None, beta("x^2", "3 + y")),
    Use(NeverNegative(), AtLeast(Supremum(t("-x^2"), on("")), ZERO), beta("-x^2", "0", kind=AtLeast)),
    Use(Pointwise(), holds("exp(x)", ">=", "1 + x"), holds("exp(x)", ">", "1 + x")),
    Use(Pointwise(), equal("1", "1", "x > 0", "x != 0"), equal("1", "1", "", "x != 0")),
    Use(Pointwise(), equal("exp(log(x))", "x", "x > 0"), equal("exp(log(x))", "x")),
    Use(Pointwise(), None, replace(equal("1", "1"), needed=GUARDED.conditions)),
    Use(Pointwise(), None, replace(equal("1", "1"), needed=(Kind(subject=t("x")),))),
    Use(Counterexample({"x": -ONE}), Not(CUBE), Not(holds("x^3", ">=", "0", "x > -1"))),
    Use(Counterexample({"x": -ONE}), Not(equal("1", "1", "", "x > 0")), Not(holds("sqrt(x)", ">=", "0"))),
    Use(Counterexample(ORIGIN), Not(holds("x^2", ">", "0")), Not(SQUARE)),
    Use(Counterexample({}), Not(holds("1", "<", "0")), Not(SQUARE)),
    Use(Counterexample({"x": t("sqrt(1 - 4*x^2)")}), None, Not(SQUARE)),
    Use(Counterexample({"x": -ONE}), None, Not(replace(CUBE, domain=GUARDED))),
    Use(OtherShape(), Not(Equal(((ONE, ONE),), ((ONE,), (ONE,)), on(""))), Not(equal("1", "1"))),
    Use(Bowl(), IsConvex(f("x^4")), IsConvex(f("x^3"))),
    Use(Bowl(), beta("sin(x)", "1"), beta("sin(x)", "0.999")),
    Use(Bowl(), AtLeast(Mu(f("x^2 + abs(x)")), num(2)), beta("-abs(x)", "0")),
    Use(Bowl(), AtMost(Beta(f("a*x^2", None, "a")), t("2*a")), AtMost(Beta(f("a*x^2", None, "a"), True), t("2*a"))),
    Use(Exceeded(Bend({"x": -ONE}, X)), bent("x^3", "x <= 1"), bent("x^3", "x >= 0")),
    Use(Exceeded(Bend(ORIGIN, X)), Not(beta("x^2", "2" + TINY)), Not(beta("x^2", "2"))),
    Use(Exceeded(Bend({"x": -ONE}, ORIGIN)), None, bent("x^4")),
    Use(Exceeded(Bend(CORNER, {"x": ONE, "y": -ONE})), bent("x*y"), bent("x*y", "y = 1")),
    Use(Exceeded(Bend(CORNER, {"x": ONE, "y": -ONE})), None, bent("x*y", "x = y")),
    Use(Exceeded(Bend(ORIGIN, X)), None, bent("Piecewise((-x^2, x == 0), (0, True))")),
    Use(Exceeded(Bend(ORIGIN, X)), None, Not(beta("x^2", "x + 2"))),
    Use(Exceeded(Chord(ORIGIN, X)), bent("-abs(x)"), bent("-abs(x)", "x >= 0")),
    Use(Exceeded(Corner(ORIGIN, X)), Not(beta("-abs(x)", "0")), bent("abs(x)")),
    Use(Exceeded(Corner(ORIGIN, X, 1)), None, Not(beta("-abs(x)", "0", "x >= 0"))),
    Use(Exceeded(Corner(ORIGIN, X)), None, Not(beta("-abs(x)^(3/2)", "0"))),
    Use(
        Reached(RAY), beta("x^2 - sqrt(1 + x^2)", "2", kind=AtLeast), beta("x^2 - sqrt(1 + x^2)", "2.001", kind=AtLeast)
    ),
    Use(Reached(RAY), beta("x^4", math.inf, kind=AtLeast), beta("x^4", math.inf, "x <= 10^50", AtLeast)),
    Use(Reached(RAY), AtMost(Mu(f("exp(-x)")), ZERO), AtMost(Mu(f("exp(-x)")), -math.inf)),
    Use(
        Reached(Bend({"x": ZERO, "a": ONE}, X)),
        AtLeast(Beta(f("a*x^2", None, "a"), True), num(2)),
        AtLeast(Beta(f("a*x^2", None, "a")), num(2)),
    ),
    Use(ROOM, beta("x^2", "2", kind=AtLeast), beta("x^2", "3", kind=AtLeast)),
    Use(ROOM, AtMost(Mu(f("x^2")), num(2)), beta("x^2 + x^3", "2")),
    Use(Quadratic(Restate(EMPTY, (("x", ZERO),))), None, AtLeast(Beta(Function(t("x^2"), ("x",), on=EMPTY)), num(2))),
    Use(
        Quadratic(Restate(NO_A, (("x", ZERO),))),
        AtMost(Beta(Function(t("x^2"), ("x",), ("a",), on=NO_A), uniform=True), num(2)),
        AtLeast(Beta(Function(t("x^2"), ("x",), ("a",), on=NO_A), uniform=True), num(2)),
    ),
    Use(Route(), None, DescentLemma(Function(t("x^2"), ("x",), conditions=(Kind(t("x"), "integer"),)), t("1/4"))),
    Use(Quadratic(Restate(on("x = y"), (("x", ZERO), ("y", ZERO)))), None, beta("x^2 - y^2", "2", "x = y", AtLeast)),
    Use(
        Larger((num(2), num(4))),
        AtMost(Lipschitz(f("x^2 - 2*y^2")), num(4)),
        AtMost(Lipschitz(f("x^2 - 3*y^2")), num(4)),
    ),
    Use(Larger((num(2), math.inf)), None, AtMost(Lipschitz(f("x^2 - 3*y^2")), num(2))),
    Use(Route(on("")), lemma("x^2", "1/2"), lemma("x^2", "1/2 + 10^-30")),
    Use(Route(), lemma("x^2", "1/2"), lemma("x^2", "1/2 + 10^-30")),
    Use(FailingStart(X), Not(lemma("x^2", "1/2 + 10^-30")), Not(lemma("x^2", "1/2"))),
    Use(FailingStart(ORIGIN), None, Not(lemma("abs(x)^2", "1/2"))),
]
