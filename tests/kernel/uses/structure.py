"""Log-sum-exp, norms, means, quotients and perspectives; and the chain rule."""

from symgd.core.domain import Span
from symgd.core.terms import ZERO
from symgd.kernel.formulas.calculus import Inner
from symgd.kernel.formulas.claims import Convex, Differentiable
from symgd.kernel.formulas.convexity import Argument, GeometricMean, LogConvex, Minkowski, Perspective, Quotient
from tests.kernel.uses import Use, on, t

POSITIVE = "x > 0, y > 0"


def cvx(text, where=""):
    return Convex(t(text), ("x", "y"), on(where))


def smooth(text, where=""):
    return Differentiable(t(text), ("x", "y"), on(where))


def perspective(outer, scale, span=Span()):  # noqa: B008
    return Perspective(t(outer), (Argument("u", t("x"), span, 0),), t(scale))


USES = [
    Use(LogConvex(), cvx("log(exp(x^2) + 2*exp(y))"), cvx("log(exp(-x^2) + 2*exp(y))")),
    Use(LogConvex(), cvx("log(exp(x) + a)", "a >= 0"), cvx("log(exp(x) - 1)", "x > 0")),
    Use(LogConvex(), cvx("exp(x)/y", "y > 0"), cvx("exp(x)*y", "y > 0")),
    Use(LogConvex(), cvx("-log(x*y)", POSITIVE), cvx("-log(x/y)", POSITIVE)),
    Use(LogConvex(), None, cvx("-log(exp(-x) + exp(-y))")),
    Use(Minkowski(), cvx("(abs(x)^3 + y^4)^(1/3)"), cvx("(abs(x)^(5/2) + y^4)^(1/3)")),
    Use(Minkowski(), cvx("sqrt(x^2 + a*y^2)", "a >= 0"), cvx("sqrt(x^2 - y^2)", "x > 2, 0 < y < 1")),
    Use(Minkowski(), cvx("-(sqrt(x) + sqrt(y))^2", POSITIVE), cvx("(sqrt(x) + sqrt(y))^2", POSITIVE)),
    Use(Minkowski(), cvx("-1/(1/x + 1/y)", POSITIVE), cvx("-sqrt(x^2 + y^2)", POSITIVE)),
    Use(Minkowski(), None, cvx("1/(1/x + 1/y)", POSITIVE)),
    Use(GeometricMean(), cvx("-x^(1/3)*y^(2/3)", POSITIVE), cvx("-x^(1/2)*y^(2/3)", POSITIVE)),
    Use(GeometricMean(), cvx("-sqrt(x*log(y))", "x >= 0, y >= 1"), cvx("-sqrt(x*exp(y))", "x >= 0")),
    Use(GeometricMean(), None, cvx("-x^2/y", POSITIVE)),
    Use(GeometricMean(), None, cvx("sqrt(x*y)", POSITIVE)),
    Use(Quotient(), cvx("x^2/y", "y > 0"), cvx("x^2/y", "y < 0")),
    Use(Quotient(), cvx("x^3/y^2", POSITIVE), cvx("x^(29/10)/y^2", POSITIVE)),
    Use(Quotient(), cvx("x^2/log(y)", "y > 1"), cvx("x^2/(1 + y^2)")),
    Use(perspective("exp(u)", "y"), cvx("y*exp(x/y)", "y > 0"), cvx("y*exp(x/y)", "y < 0")),
    Use(perspective("u^2", "1 + y^2"), None, cvx("x^2/(1 + y^2)")),
    Use(perspective("u^3", "y", Span(ZERO)), cvx("x^3/y^2", POSITIVE), cvx("x^3/y^2", "y > 0")),
    Use(Inner(t("max(0, u)^2"), (("u", t("x - y")),)), smooth("max(0, x - y)^2"), smooth("max(0, x - y)")),
    Use(Inner(t("abs(u)"), (("u", t("x")),)), None, smooth("abs(x)")),
    Use(Inner(t("exp(u)"), (("u", t("abs(x)")),)), None, smooth("exp(abs(x))")),
    Use(Inner(t("abs(a)"), (("a", t("x")),)), None, smooth("abs(x)", "a > 0")),
    Use(Inner(t("abs(x) + u"), (("u", t("y")),)), None, smooth("abs(x) + y")),
]
