"""Signs, semidefinite matrices, and convex and differentiable terms."""

from symgd.core.domain import Span
from symgd.core.terms import ONE, PI, ZERO
from symgd.kernel.formulas import calculus, signs
from symgd.kernel.formulas import convexity as convex
from symgd.kernel.formulas import semidefinite as matrix
from symgd.kernel.formulas.claims import Convex, Curved, Differentiable, Semidefinite, Sign
from tests.kernel.uses import Use, on, t


def sign(text, relation, where=""):
    return Sign(t(text), relation, on(where))


def psd(rows, where=""):
    return Semidefinite(tuple(tuple(t(str(entry)) for entry in row) for row in rows), on(where))


def cvx(text, where="", variables="x"):
    return Convex(t(text), tuple(variables), on(where))


def argument(text, trend, span=Span()):  # noqa: B008
    return (convex.Argument("u", t(text), span, trend),)


ORIGIN = (("x", ZERO),)
PLANE = (("x", ZERO), ("y", ZERO))
USES = [
    Use(signs.Intervals(), sign("x^2", ">="), sign("x^2", ">")),
    Use(signs.Intervals(), sign("x - 1/10", ">", "x > 1/10"), sign("x - 1/10", ">", "x >= 1/10")),
    Use(signs.Solver(False, 10**6), sign("x^2 - 2*x*y + y^2", ">="), sign("x^2 - 2*x*y + y^2", ">")),
    Use(signs.Solver(False, 10**6), sign("1/(1 - x)", ">", "x < 1"), sign("1/(1 - x)", ">", "x > 1")),
    Use(signs.Solver(True, 10**6), sign("exp(x) - 1 - x", ">="), sign("exp(x) - 1 - x - x^2/2", ">=")),
    Use(signs.Simplify(), sign("sqrt(x^2) - x", "==", "x >= 0"), sign("sqrt(x^2) - x", "==")),
    Use(signs.Sides(), sign("x^2 + 1", "!="), sign("x^2", "!=")),
    Use(signs.Sides(), sign("abs(x) - x", "==", "x >= 0"), sign("x^2", "==")),
    Use(signs.Factors((1, 1)), sign("x*y", ">", "x > 0, y > 0"), sign("x*y", ">", "x >= 0, y > 0")),
    Use(signs.Factors((1, 1)), sign("x^2*y", ">", "x < 0, y > 0"), sign("x^2*y", ">", "y > 0")),
    Use(signs.Factors((1, -1)), None, sign("x*y", ">=", "x > 0, y < 0")),
    Use(signs.Summands((t("x^2"), t("y^2"))), sign("x^2 + y^2", ">="), sign("x^2 + y^2 - 1", ">=")),
    Use(signs.Summands((t("x^2"), t("y^2"))), sign("x^2 + y^2", ">", "x > 0"), sign("x^2 + y^2", ">")),
    Use(signs.Divide(t("x"), t("x^2 + 1")), sign("x^3 + x", ">", "x > 0"), sign("x^3 + x", ">")),
    Use(signs.Divide(ONE, ONE), sign("1", ">"), sign("-1", ">")),
    Use(
        signs.Logarithms(t("x"), t("y")),
        sign("x - y", ">", "x > 2, 0 < y < 1"),
        sign("x - y", ">", "x < -2, 0 < y < 1"),
    ),
    Use(signs.Cases(t("x")), sign("abs(x) - x", ">="), sign("abs(x) - 2*x", ">=")),
    Use(signs.Cases(t("log(x)")), sign("x", ">", "x > 0"), sign("x", ">")),
    Use(signs.Cases(t("x"), strict=True), sign("sign(x)*x", ">="), sign("sign(x)^2", ">")),
    Use(
        signs.Instance(sign("u", ">=", "u >= 0"), (("u", t("x - y")),)),
        sign("x - y", ">=", "x >= y"),
        sign("x - y", ">="),
    ),
    Use(signs.Instance(sign("sqrt(x) + 1", ">")), sign("sqrt(x) + 1", ">", "x > 1"), sign("x + 1", ">")),
    Use(signs.Eliminate("x"), sign("x*y", ">=", "x = y"), sign("x*y", ">=", "x = -y")),
    Use(signs.Periodic("x", 2 * PI), sign("2 + sin(x)", ">"), sign("10 - x", ">")),
    Use(signs.Monotone("x", ZERO, 1), sign("x - sin(x)", ">=", "x >= 0"), sign("x - sin(x)", ">=")),
    Use(signs.Monotone("x", ZERO, 1), sign("x + 1", ">", "x >= 0"), sign("x - 1", ">", "x >= 0")),
    Use(signs.Monotone("x", ZERO, 1), sign("x", ">=", "x >= 0"), sign("1/(1 - x)", ">=", "x >= 2")),
    Use(signs.Monotone("x", ZERO, 1), None, sign("Piecewise((x, x < 1), (x - 5, True))", ">=", "x >= 0")),
    Use(signs.Monotone("x", ZERO, 1), None, sign("Piecewise((0, x <= 0), (x - 5, True))", ">=", "x >= 0")),
    Use(signs.Monotone("x", ZERO, 1, rising=True), sign("x^3", ">", "x > 0"), sign("x^3", ">", "x >= 0")),
    Use(signs.Monotone("x", None, 1, by_limit=True), sign("exp(x)", ">="), sign("exp(x) - 10^-30", ">=")),
    Use(signs.Periodic("x", 2 * PI), psd([[1, "sin(x)"], ["sin(x)", 1]]), psd([[9, "x"], ["x", 9]])),
    Use(matrix.Rational(), psd([[1, 1], [1, 1]]), psd([[1, 1], [1, "1 - 10^-30"]])),
    Use(matrix.Blocks(), psd([[1, 0], [0, "x^2"]]), psd([[1, 0], [0, "x"]])),
    Use(matrix.Spectrum(ZERO), psd([["pi", 3], [3, "pi"]]), psd([["pi", 4], [4, "pi"]])),
    Use(matrix.Minors(), psd([["x^2", "x*y"], ["x*y", "y^2"]]), psd([[0, 0], [0, -1]])),
    Use(matrix.Minors(leading=True), psd([[1, "x"], ["x", "x^2"]]), psd([[0, 0], [0, -1]])),
    Use(matrix.Minors(summed=True), psd([[1, "x"], ["x", "x^2"]]), psd([[-1, 0], [0, -1]])),
    Use(matrix.Dominant(((ZERO, ONE), (ONE, ZERO))), psd([[1, "sin(x)"], ["sin(x)", 1]]), psd([[1, -2], [-2, 1]])),
    Use(convex.Affine(), cvx("2*x + sin(a)"), cvx("x*y", variables="xy")),
    Use(convex.Combination(((t("a"), t("x^2")),)), cvx("a*x^2", "a >= 0"), cvx("a*x^2")),
    Use(convex.Combination(((t("x^2"), t("exp(x)")),)), None, cvx("x^2*exp(x)")),
    Use(convex.Combination(((ONE, t("x^2")),)), cvx("x^2"), cvx("x^3")),
    Use(convex.Largest(), cvx("max(x, x^2)"), cvx("abs(x^2 - 1)")),
    Use(convex.Largest(), cvx("-min(x, -x^2)"), cvx("min(x, x^2)")),
    Use(
        convex.LogSumExp(ONE, t("log(1 + exp(x) + exp(2*x))")),
        cvx("x^2/2 - log(1 + exp(x) + exp(2*x))"),
        cvx("x^2/4 - log(1 + exp(x) + exp(2*x))"),
    ),
    Use(convex.LogSumExp(-ONE, t("log(1 + exp(x))")), None, cvx("log(1 + exp(x)) - x^2/8")),
    Use(convex.LogSumExp(ONE, t("log(1 + exp(x^2))")), None, cvx("x^4/8 - log(1 + exp(x^2))")),
    Use(convex.LogSumExp(t("x^2"), t("log(1 + exp(x))")), None, cvx("x^4/8 - x^2*log(1 + exp(x))")),
    Use(convex.Norm(), cvx("sqrt(x^2 + 1)"), cvx("sqrt(x^2 - 1)", "x >= 1")),
    Use(
        convex.Composition(t("u^2"), argument("x^2 + a", 1, Span(ZERO))),
        cvx("(x^2 + a)^2", "a >= 0"),
        cvx("(x^2 + a)^2"),
    ),
    Use(convex.Composition(t("u^2"), argument("x^2 - 1", 1)), None, cvx("(x^2 - 1)^2")),
    Use(convex.Composition(t("u^2"), argument("x^2 - 1", 1, Span(-ONE))), None, cvx("(x^2 - 1)^2")),
    Use(convex.Composition(t("u^2"), argument("x^2 - 1", 0)), None, cvx("(x^2 - 1)^2")),
    Use(convex.Composition(t("exp(u)"), argument("a*x^2", 1)), cvx("exp(a*x^2)", "a = 1"), cvx("exp(a*x^2)", "a = -1")),
    Use(calculus.Hessian(), cvx("x^4"), cvx("x^2 - sqrt(x^2 - 2*x + 1)")),
    Use(calculus.Hessian(), cvx("x^2 - abs(x)", "x > 0"), cvx("x^2 - abs(x)")),
    Use(calculus.Hessian((("x", ONE),)), cvx("-sqrt(x)", "x >= 0"), cvx("Piecewise((x, x > 0), (-1, True))", "x >= 0")),
    Use(calculus.Hessian(PLANE), None, cvx("x*y", "x + y >= 0, x + y <= 0", "xy")),
    Use(calculus.Hessian(PLANE, (t("x"), t("y"))), cvx("sqrt(x^2 + y^2)", variables="xy"), None),
    Use(calculus.Hessian(PLANE, (t("x"), t("2*x"))), None, cvx("y^2 - sqrt(x^2)", variables="xy")),
    Use(calculus.Pieces(ORIGIN), cvx("2*abs(x) - relu(x)"), cvx("abs(x) - 3*relu(x)")),
    Use(calculus.Pieces(ORIGIN), cvx("Piecewise((0, x < 0), (x, True))"), cvx("Piecewise((0, x < 0), (x + 1, True))")),
    Use(
        calculus.Pieces(ORIGIN), cvx("Piecewise((0, x^3 < 0), (x^2, True))"), cvx("Piecewise((0, x^3 < 0), (-x, True))")
    ),
    Use(calculus.Pieces(ORIGIN), cvx("abs(x) + x^2"), cvx("abs(x) - x^2")),
    Use(calculus.Pieces(), Differentiable(t("x*abs(x)"), ("x",), on("")), Differentiable(t("abs(x)"), ("x",), on(""))),
    Use(
        calculus.Analytic(),
        Differentiable(t("sqrt(x^2 + 1)"), ("x",), on("")),
        Differentiable(t("sqrt(x^2)"), ("x",), on("")),
    ),
    Use(
        calculus.Chain(),
        Differentiable(t("abs(x)^(3/2)"), ("x",), on("")),
        Differentiable(t("abs(x)^(1/2)"), ("x",), on("")),
    ),
    Use(
        convex.Restate(on("x >= 0"), None),
        Curved(t("x^3"), None, ("x",), on("x^3 >= 0")),
        Curved(t("x^3"), None, ("x",), on("")),
    ),
    Use(convex.Restate(on("x^2 >= 1"), None), None, Curved(t("x^2"), None, ("x",), on("x^2 >= 1"))),
    Use(convex.Restate(on(""), None), None, Curved(t("x^2"), None, ("x",), on("x^2 >= 1"))),
    Use(
        convex.Restate(on(""), ORIGIN),
        Curved(t("x^2"), t("x^2"), ("x",), on("")),
        Curved(t("abs(x)"), t("-abs(x)"), ("x",), on("")),
    ),
    Use(
        convex.Fix("x"),
        Curved(t("x*y"), None, ("x", "y"), on("x = y")),
        Curved(t("x*y"), None, ("x", "y"), on("x = -y")),
    ),
    Use(convex.Fix("y"), None, Curved(t("y"), None, ("x", "y"), on("y = x^2"))),
]
