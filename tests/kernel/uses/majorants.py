"""Constant bounds on Hessians, and constants as formulas in the parameters."""

import math
from fractions import Fraction

from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.terms import ONE, ZERO, num
from symgd.kernel.formulas.calculus import Bordered, Magnitudes, Majorised, Variance
from symgd.kernel.formulas.convexity import Restate
from symgd.kernel.formulas.curvature import Beta, Bowl, Mu, Rescaled, Throughout
from symgd.kernel.formulas.semidefinite import Rational
from symgd.kernel.theorems import AtLeast, AtMost
from tests.kernel.uses import Use, on, t
from tests.kernel.uses.formulas import cvx, psd, sign

TINY = Fraction(1, 10**30)
SOFTPLUS = (ONE, t("-log(1 + exp(x + y))"), t("(x + y)^2/8"))
THREE = "log(exp(x) + exp(y) + exp(-x))"


def end(kind, text, value, where="", constant=Beta, uniform=False):
    f = Function(t(text), ("x",), ("a",), on=on(where))
    return kind(constant(f, uniform), value if isinstance(value, float) else t(value))


def rescaled(g, value, weight="1", scale="1", where="", ridge="0"):
    return Rescaled(Function(t(g), ("x",), on=on(where)), t(value), t(weight), t(scale), (), t(ridge))


def at(point, where=""):
    return Throughout(Restate(on(where), (("x", num(Fraction(1, 2))),)), ((("x", t(point)),),))


USES = [
    Use(Rational(), psd([["pi", 3], [3, "9/pi + 10^-30"]]), psd([["pi", 3], [3, "9/pi - 10^-30"]])),
    Use(Rational(), None, psd([["1 + x", 0], [0, "pi"]])),
    Use(
        Majorised((SOFTPLUS,)),
        cvx("(x^2 + y^2)/4 - log(1 + exp(x + y))", variables="xy"),
        cvx("(1/4 - 10^-30)*(x^2 + y^2) - log(1 + exp(x + y))", variables="xy"),
    ),
    Use(Majorised(((t("a"), t("x^4"), ZERO),)), cvx("a*x^4", "a >= 0"), cvx("a*x^4")),
    Use(Majorised(((t("exp(x)"), t("x^2"), ZERO),)), None, cvx("exp(x)*x^2")),
    Use(Bordered(), sign("x^2 - 2*x*y + y^2 + 2*x - 2*y + 1", ">="), sign("(x - y + 1)^2 - 10^-30", ">=")),
    Use(Bordered(), None, sign("(x - y)^2", ">")),
    Use(Variance(Fraction(1)), cvx(f"(x^2 + y^2)/2 - {THREE}", variables="xy"), None),
    Use(Variance(1 - TINY), None, cvx(f"(1 - 10^-30)*(x^2 + y^2)/2 - {THREE}", variables="xy")),
    Use(Variance(Fraction(1, 4)), None, cvx("x^2/8 - 2*log(1 + exp(x))")),
    Use(Magnitudes(Fraction(2)), cvx("x^2 + y^2 + x*y", "0 <= x <= 1, 0 <= y <= 1", "xy"), None),
    Use(Magnitudes(Fraction(1)), cvx("x^2/2 + sin(x)"), cvx("x^2/2 + (1 + 10^-30)*sin(x)")),
    Use(Magnitudes(Fraction(1)), None, cvx("x^2/2 - abs(x)", "-1 <= x <= 1")),
    Use(Magnitudes(Fraction(2), (Condition(t("x - 1"), ">="),)), None, cvx("x^2 - 1/x", "1/2 <= x <= 2")),
    Use(at("0"), end(AtLeast, "log(1 + exp(a*x))", "a^2/4"), end(AtLeast, "log(1 + exp(a*x))", "a^2/4 + 10^-30")),
    Use(at("1", "0 <= x <= 1"), end(AtLeast, "x^4 + a*x^2", "12 + 2*a", "0 <= x <= 1"), None),
    Use(at("2", "0 <= x <= 1"), None, end(AtLeast, "x^4 + a*x^2", "48 + 2*a", "0 <= x <= 1")),
    Use(at("0"), None, end(AtMost, "abs(x) + a*x^2 + x^2*sign(x)^2", "2*a", constant=Mu)),
    Use(
        rescaled("log(1 + exp(x))", "1/4", scale="a", ridge="2*a"),
        end(AtMost, "log(1 + exp(a*x)) + a*x^2", "a^2/4 + 2*a"),
        end(AtMost, "log(1 + exp(a*x)) + (a + 10^-30)*x^2", "a^2/4 + 2*a"),
        (Bowl(),),
    ),
    Use(
        rescaled("exp(x)", "0", weight="a"),
        end(AtLeast, "a*exp(x)", "0", "a >= 0", Mu),
        end(AtLeast, "a*exp(x)", "0", "", Mu),
        (Bowl(),),
    ),
    Use(
        rescaled("x^4", "12", scale="a", where="0 <= x <= 1"),
        None,
        end(AtMost, "a^4*x^4", "12*a^2", "0 <= x <= 1"),
        (Bowl(),),
    ),
    Use(
        Rescaled(Function(t("x^4"), ("x",)), math.inf, t("a"), ONE, (), ZERO),
        None,
        end(AtLeast, "a*x^4", math.inf, "a >= 0"),
    ),
]
