"""Each test of a cell, and covers that leave a part out."""

from symgd.core.atoms import exp
from symgd.core.domain import Condition, Domain
from symgd.core.terms import ONE, ZERO
from symgd.kernel.formulas import cell_tests
from symgd.kernel.formulas.cell_tests import FACE, LEFT_OPEN, MEAN_VALUE, MODEL, MODEL_FACE, RANGES, SUMMIT
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.semidefinite import Boxes
from symgd.kernel.formulas.signs import Intervals
from tests.kernel.uses import Use, t
from tests.kernel.uses.formulas import psd, sign

UNIT = "0 <= x <= 1"


def least(text, value, where=UNIT):
    """The term reaches down to the value, and so is not above it."""
    return sign(f"{text} - ({value})", ">=", where), sign(f"{text} - ({value})", ">", where)


def coupled(entry, where):
    return psd([[1, entry], [entry, 1]], where)


x, BIG = t("x"), exp(2000)
HUNDRED = (BIG + 1) ** 2 - BIG**2 - 2 * BIG + 99
"""No ball of a few thousand bits tells where this is."""
FAR_OUT = Sign((x - 60) ** 2 - 2000, ">", Domain((Condition(x - HUNDRED, ">="),)))
"""It rises on the domain and is positive at 2, which is outside."""
USES = [
    Use(Intervals((~MEAN_VALUE,), 20_000), None, FAR_OUT),
    Use(Intervals((0, ~RANGES, ~RANGES)), sign("x^2 - x + 3/4", ">=", UNIT), sign("x^2 - x + 1/5", ">=", UNIT)),
    Use(Intervals((0, ~RANGES)), None, sign("3/4 - x", ">", UNIT)),
    Use(Intervals(()), None, sign("-1", ">")),
    Use(Intervals((0, ~RANGES, ~RANGES)), sign("abs(x)", ">="), sign("abs(x)", ">")),
    Use(Intervals(), sign("1 - x*exp(-x)", ">", "x >= 2"), sign("1 - x*exp(-x/3)", ">", "x >= 2")),
    Use(Intervals((0, ~RANGES, ~LEFT_OPEN)), sign("x^2 - x + 1/4", ">="), sign("x^2 - x + 1/5", ">=")),
    Use(Intervals((~FACE, ~RANGES)), *least("exp(x) - x", 1)),
    Use(Intervals((~FACE, ~RANGES)), *least("x - exp(x)", "1 - e")),
    Use(Intervals((~FACE, ~RANGES)), None, sign("x + sign(1/2 - x)", ">=", UNIT)),
    Use(Intervals((~FACE, ~RANGES)), None, sign("x - 1/2", ">=", f"{UNIT}, x^2 > 1/100")),
    Use(Intervals((~FACE, ~LEFT_OPEN)), None, sign("x - 1/2", ">=", f"{UNIT}, x^2 > 1/100")),
    Use(Intervals((~MEAN_VALUE,)), sign("x^2 - x + 0.76", ">", UNIT), sign("x - x^2", ">", UNIT)),
    Use(Intervals((~MODEL,)), sign("exp(x) - 2*x - 0.5", ">", UNIT), sign("exp(x) - 2*x - 0.62", ">", UNIT)),
    Use(Intervals((~MODEL,)), None, sign("exp(x) - 2*x - 0.6", "==", UNIT)),
    Use(Intervals((~MODEL,), orders=(-1,)), None, sign("1 - 2*x", ">", UNIT)),
    Use(Intervals((~MODEL_FACE, ~RANGES)), *least("2*x - exp(x)/2", "-1/2")),
    Use(Intervals((~SUMMIT, ~RANGES), summits=((t("log(2)"),),)), *least("exp(x) - 2*x", "2 - 2*log(2)")),
    Use(Intervals((~SUMMIT, ~RANGES), summits=((ONE,),)), None, sign("exp(x) - 2*x - 0.7", ">", UNIT)),
    Use(Intervals((~SUMMIT, ~RANGES), summits=((ZERO,),)), None, sign("1/2 - x^2", ">", UNIT)),
    Use(Intervals((~SUMMIT, ~RANGES), summits=((ZERO,),)), None, sign("x^4 - 5*x^2 + 1", ">", "1.5 <= x <= 1.6")),
    Use(Boxes((~cell_tests.RANGES,)), coupled("sin(x)/2", ""), coupled("2*sin(x)", "")),
    Use(Boxes((0, ~cell_tests.OUTSIDE, ~cell_tests.RANGES)), None, coupled("exp(-x)", "x^2 > 1")),
    Use(Boxes((~cell_tests.FIRST_ORDER,)), coupled("x", "-0.99 <= x <= 0.9"), coupled("x", "-1.01 <= x <= 0.9")),
    Use(Boxes((~cell_tests.FIRST_ORDER,)), None, coupled("2*sign(x - 9/10) + 2", UNIT)),
    Use(Boxes((~cell_tests.SECOND_ORDER,)), coupled("x^2", "-0.9 <= x <= 0.9"), coupled("x^2", "-1.01 <= x <= 1.01")),
]
