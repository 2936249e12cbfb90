"""Critical points, and the solutions of systems of equations."""

from fractions import Fraction

from symgd import least_squares
from symgd.core.domain import Condition
from symgd.core.terms import var
from symgd.kernel.critical.points import (
    DefiniteHessian,
    Exhausted,
    FixedMultipliers,
    FlatKink,
    HasConstrainedKind,
    HasKind,
    IndependentConstraints,
    IsCritical,
    LeadingTerms,
    Neighbourhood,
    OnlyConstrained,
    OnlyCritical,
    OnlyMinimum,
    SamePoint,
    Stationary,
    TangentHessian,
    TwoRays,
    lagrangian,
)
from symgd.kernel.critical.zeros import (
    INTERVALS,
    JOINS,
    KRAWCZYK,
    MODELS,
    PREMISE,
    Among,
    ByFormula,
    Contradicted,
    EitherBranch,
    Factorised,
    Isolated,
    Listed,
    Location,
    MultipleOf,
    Resultants,
    RootsOf,
)
from symgd.kernel.formulas.cell_tests import UNCUT
from symgd.kernel.formulas.claims import Sign
from tests.kernel.uses import Use, on, t
from tests.kernel.uses.questions import f


def at(*values):
    return Location(tuple(zip("xy", (t(str(value)) for value in values), strict=False)))


def zero_of(equation, low, high):
    return Location((("x", var("x")),), (t(equation),), (("x", Fraction(low), Fraction(high)),))


def among(equations, *points, where="", names="x"):
    image = tuple((name, var(name)) for name in names)
    return Among(tuple(map(t, equations.split(", "))), on(where), image, frozenset(points))


def critical(text, point, where=None, parameters=None):
    return IsCritical(f(text, where, parameters), point)


def kind(text, point, word, where=None, parameters=None):
    return HasKind(critical(text, point, where, parameters), word)


def only(text, *points, where=None):
    return OnlyCritical(f(text, where), points)


def rays(up, down, curved):
    return TwoRays((tuple(t(str(d)) for d in up), tuple(t(str(d)) for d in down)), (curved, curved))


def vanishes(term, where):
    return Sign(t(term), "==", on(where))


def multiple(zero, weight):
    return MultipleOf(((t(zero), t(weight)),))


def fails(text, relation):
    return Contradicted(Condition(t(text), relation))


def isolated(equation, cover, *zeros):
    return Isolated((t(equation),), zeros, cover)


def constrained(text, where, point, word):
    function = f(text, where)
    whole = lagrangian(function, ("u",))
    place = Location(tuple(zip(whole.variables, (t(str(value)) for value in point), strict=True)))
    return HasConstrainedKind(function, IsCritical(whole, place), word)


def none_under(text, where):
    function = f(text, where)
    return OnlyConstrained(function, OnlyCritical(lagrangian(function, ("u",)), ()))


def tangent(*directions):
    return TangentHessian(tuple(tuple(t(str(d)) for d in direction) for direction in directions))


ORIGIN, LINE = at(0, 0), ByFormula(t("x"), "x")
ROOT = zero_of("x^2 - 2", "1.41", "1.42")
BOWL = least_squares([[1], [2]], [0, 0]).function
STILL = (Stationary(),)
SOLVED = (Factorised(), LINE, Listed(at(0)), fails("1", "=="))
CIRCLE, FLOOR, KINK = "x^2 + y^2 = 1", "z = 0", FlatKink(("x",))
BY_PIECES = Exhausted((), True)
FAR_OFF = Isolated((t("sin(x)"),), (), (~INTERVALS,), (Condition(t("x - 5"), ">"),))

USES = [
    Use(Listed(at(1)), among("x - 1", at(1)), among("x - 2", at(1))),
    Use(Listed(at(1)), None, among("x - 1", at(2))),
    Use(Listed(ROOT), among("x^2 - 2", ROOT, where="1.41 <= x <= 1.42"), among("x^2 - 2", ROOT)),
    Use(fails("x", ">"), among("x + 1", where="x > 0"), among("x - 1", where="x > 0")),
    Use(fails("x", ">"), None, among("x + 1")),
    Use(fails("2", "=="), among("2"), None),
    Use(fails("0", "=="), None, among("0")),
    Use(
        EitherBranch(0, t("abs(x)")),
        among("abs(x) - 1", at(1), at(-1)),
        among("abs(x) - 1", at(1)),
        (Listed(at(1)), Listed(at(-1))),
    ),
    Use(Factorised(0), among("x^2 - x", at(0), at(1)), among("x^2 - x", at(0)), (Listed(at(0)), Listed(at(1)))),
    Use(Factorised(), among("x*exp(x)", at(0)), among("x*log(x + 2)", at(0)), (Listed(at(0)),)),
    Use(Factorised(None, (t("x*exp(x)"),)), among("x*exp(x)", at(0)), among("x*exp(x)"), (Listed(at(0)),)),
    Use(
        ByFormula(t("a*x"), "x"),
        among("a*x", at(0), where="a > 0"),
        among("a*x", at(0), where="a >= 0"),
        (Listed(at(0)), fails("a", "==")),
    ),
    Use(
        ByFormula(t("x^2 - 1"), "x"),
        among("x^2 - 1", at(1), at(-1)),
        among("x^2 - 1", at(1)),
        (Listed(at(1)), Listed(at(-1)), fails("1", "==")),
    ),
    Use(ByFormula(t("x^3 - x"), "x"), None, among("x^3 - x", at(0)), (Listed(at(0)), fails("-1", "=="))),
    Use(LINE, None, among("x - 1", at(0)), (Listed(at(0)), fails("-1", "=="), fails("1", "=="))),
    Use(
        RootsOf((t("x^2 - 2"),)),
        among("x^2 - 2", at("sqrt(2)"), where="x > 0"),
        among("x^2 - 2", at("sqrt(2)"), where="x > -2"),
        (Listed(at("sqrt(2)")),),
    ),
    Use(RootsOf((t("x^2 + 1"),)), among("x^2 + 1"), among("x^2 - 1")),
    Use(Resultants(("y",)), vanishes("x^2 - 2", "x*y = 2, y = x"), vanishes("x^2 - 2", "x*y = 2, y >= x")),
    Use(Resultants(("y",)), None, vanishes("x^2 - 2", "x*y = 3, y = x")),
    Use(multiple("x - y", "x + y"), vanishes("x^2 - y^2", "x = y"), vanishes("x^2 - y^2", "x >= y")),
    Use(multiple("x - y", "x + y"), None, vanishes("x^2 + y^2", "x = y")),
    Use(multiple("x", "1/x"), None, vanishes("1", "x = 0")),
    Use(isolated("sin(x)", UNCUT), among("sin(x)", where="1 <= x <= 3"), among("sin(x)", where="1 <= x <= 4")),
    *(
        Use(
            isolated("x^2 - x", (~test,)),
            among("x^2 - x", where="1.1 < x < 1.3"),
            among("x^2 - x", where="0.9 < x < 1.1"),
        )
        for test in (MODELS, KRAWCZYK, PREMISE)
    ),
    Use(FAR_OFF, None, among("sin(x)", where="1 <= x <= 4")),
    Use(isolated("x^2 + 1", (~INTERVALS,)), None, among("x")),
    Use(
        isolated("x^2 - 2", (~JOINS,), (ROOT, 1)),
        among("x^2 - 2", ROOT, where="1 <= x <= 2"),
        among("x^2 - 2", ROOT, where="-2 <= x <= 2"),
        (Listed(ROOT),),
    ),
    Use(isolated("x^3 - x", (~JOINS,), (at(0), 1)), None, among("x^3 - x", at(0), where="-1 <= x <= 1"), SOLVED),
    Use(isolated("x^2 - 2", (~JOINS,), (at(1), 1)), None, among("x^2 - 2", where="1 < x < 2"), (fails("0", ">"),)),
    Use(
        isolated("1 - cos(x)", (~JOINS,), (at(0), 2)),
        among("1 - cos(x)", at(0), where="-1 <= x <= 1"),
        among("1 - cos(x)", at(0), where="-1 <= x <= 7"),
        (Listed(at(0)),),
    ),
    Use(isolated("x^2 - x", (~JOINS,), (at(0), 2)), None, among("x^2 - x", at(0), where="-1 < x < 2"), SOLVED),
    Use(
        isolated("x^2 - sign(x^2)", (~JOINS,), (at(0), 2)),
        None,
        among("x^2 - sign(x^2)", at(0), where="-2 <= x <= 2"),
        (Listed(at(0)),),
    ),
    Use(Stationary(), critical("x^3 - 3x", at(1)), critical("x^3 - 3x", at(0))),
    Use(Stationary(), critical("x^2", at(0), "x >= 0"), critical("x^2", at(0), "x > 0")),
    Use(Stationary(), critical("sqrt(x^2 + a)", at(0), "a > 0", "a"), critical("abs(x)", at(0))),
    Use(Stationary(), critical("x^3/3 - 2x", ROOT), critical("x^3/3 - 2x", zero_of("x^2 - 2", "1.42", "1.43"))),
    Use(KINK, critical("abs(x)^3", at(0)), critical("relu(x)", at(0))),
    Use(KINK, critical("relu(x)", at(0), "x <= 0"), critical("relu(x)", at(0), "x < 0")),
    Use(KINK, critical("abs(x)^3 + y^2", ORIGIN), critical("abs(x)^3 + y", ORIGIN)),
    Use(KINK, None, critical("abs(x)^3 + abs(y)", ORIGIN)),
    Use(FlatKink(("x", "y")), critical("abs(x)^3 + relu(y)^2", ORIGIN), critical("abs(x + y) - abs(x - y)", ORIGIN)),
    Use(FlatKink(()), critical("relu(x + y)^2", ORIGIN), critical("abs(x + y) - abs(x - y)", ORIGIN)),
    Use(FlatKink(()), critical("max(x - 1, y^2)", ORIGIN), critical("max(x, y^2)", ORIGIN)),
    Use(FlatKink(()), None, critical("sign(x + y)", ORIGIN)),
    Use(FlatKink(()), None, critical("sqrt(abs(x*y))", ORIGIN)),
    Use(BY_PIECES, only("abs(x - y) + x/2"), only("abs(x - y) + x - y"), (Factorised(),)),
    Use(BY_PIECES, None, only("abs(x)^3"), (fails("x", ">"), fails("-x", ">"))),
    Use(BY_PIECES, None, only("abs(x)^(3/2)"), (Factorised(),)),
    Use(
        SamePoint(ROOT),
        critical("x^3/3 - 2x", at("sqrt(2)")),
        critical("x^3/3 - 2x", at("1.414")),
        (*STILL, RootsOf((t("x^2 - 2"),)), Listed(at("sqrt(2)")), Listed(at("1.414"))),
    ),
    Use(Exhausted(), only("x^2", at(0)), only("x^2"), SOLVED),
    Use(Exhausted(), None, only("x^3/3 - x", zero_of("x^2 - 1", -2, 2)), (Listed(zero_of("x^2 - 1", -2, 2)),)),
    Use(Exhausted(), None, only("abs(x)^3"), (fails("abs(x)^2*sign(x)", "=="), Factorised(), *SOLVED)),
    Use(Exhausted((at(0),)), only("abs(x)"), only("abs(x)^3"), (fails("sign(x)", "=="), Factorised(), *SOLVED)),
    Use(
        tangent((0, 1)),
        constrained("x + y^2/4", CIRCLE, (1, 0, "1/2"), "maximum"),
        constrained("x + y^2", CIRCLE, (1, 0, "1/2"), "maximum"),
        STILL,
    ),
    Use(tangent((1, 0)), None, constrained("x^2 - y^2", "x = 0", (0, 0, 0), "minimum"), STILL),
    Use(tangent((1, 0, 0)), None, constrained("x^2 - y^2 + z", FLOOR, (0, 0, 0, 1), "minimum"), STILL),
    Use(tangent((1, 0)), None, constrained("x^2 - y^2", "x*y = 0", (0, 0, 0), "minimum"), STILL),
    Use(
        tangent((1, 1, 0), (1, -1, 0)),
        constrained("x*y + z", FLOOR, (0, 0, 0, 1), "saddle"),
        constrained("x*y + z", f"{FLOOR}, x >= 0, y >= 0", (0, 0, 0, 1), "saddle"),
        STILL,
    ),
    Use(IndependentConstraints(), none_under("x + y", "y = x^3"), none_under("x + y", "y = -x^3")),
    Use(IndependentConstraints(), None, none_under("x + y", "(x - y)^2 = 0")),
    Use(IndependentConstraints(), None, none_under("x + 2y", "y = abs(x)")),
    Use(
        FixedMultipliers(),
        constrained("x^4 + y", "y = 0", (0, 0, 1), "minimum"),
        constrained("x^3 + y", "y = 0", (0, 0, 1), "minimum"),
        STILL,
    ),
    Use(
        DefiniteHessian(),
        kind("x^2 + x*y + y^2", ORIGIN, "minimum"),
        kind("x^2 + 3x*y + y^2", ORIGIN, "minimum"),
        STILL,
    ),
    Use(DefiniteHessian(), kind("-x^2", at(0), "maximum"), kind("x^3", at(0), "maximum"), STILL),
    Use(DefiniteHessian(), None, kind("x^2", at(1), "minimum"), STILL),
    Use(DefiniteHessian(), None, kind("-x^2", at(0), "saddle"), STILL),
    Use(LeadingTerms(), kind("x^3", at(0), "minimum", "x >= 0"), kind("x^3", at(0), "minimum"), STILL),
    Use(
        Neighbourhood(Fraction(1, 2)), kind("x^4 + y^4", ORIGIN, "minimum"), kind("x^4 + y^3", ORIGIN, "minimum"), STILL
    ),
    Use(Neighbourhood(Fraction(0)), None, kind("x^3", at(0), "minimum"), STILL),
    Use(
        rays((1, 1), (1, -1), True),
        kind("x*y", ORIGIN, "saddle"),
        kind("x*y", ORIGIN, "saddle", "y >= 0, x >= 0"),
        STILL,
    ),
    Use(rays((1, 0), (0, 1), True), kind("x^2 - y^2", ORIGIN, "saddle"), kind("x^2 + y^4", ORIGIN, "saddle"), STILL),
    Use(rays((1,), (-1,), False), kind("x^3", at(0), "saddle"), kind("x^4", at(0), "saddle"), STILL),
    Use(rays((1,), (-1,), False), None, kind("x^3", at(0), "minimum"), STILL),
    Use(OnlyMinimum(), only("cosh(x)", at(0)), only("x^2 - x^4", at(0)), STILL),
    Use(OnlyMinimum(BOWL), None, only("x^2 - x^4", at(0)), STILL),
    Use(OnlyMinimum(), None, only("(x - y)^2", ORIGIN), STILL),
]
