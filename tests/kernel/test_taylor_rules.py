import pytest

from symgd.core.atoms import apply
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.terms import ZERO, num, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.taylor.rules import Lagrange, TaylorModels, Termwise
from symgd.kernel.theorems import Rejected, premises

x, a = var("x"), var("a")


def test_the_centre_must_be_defined():
    f, centre = 1 / (5 + x**2), apply("sqrt", a)
    goal = Sign(-apply("abs", f - 1 / (5 + a)), ">=", Domain())
    assert Sign(a, ">=", Domain()) in premises(goal, Termwise(f, (("x", centre),), 0, ZERO))


def test_each_variable_has_one_coordinate():
    goal = Sign(x**2 - apply("abs", apply("sin", x) - x), ">=", Domain())
    with pytest.raises(Rejected):
        premises(goal, Lagrange(apply("sin", x), (("x", ZERO), ("x", ZERO)), 1, x**2))


def test_taylor_models_need_a_remainder_that_is_defined():
    below = x**2 - x + apply("cos", x)
    domain, remainder = Domain((Condition(x, ">="), Condition(1 - x, ">="))), below**-1 / 9
    goal = Sign(1 - apply("abs", remainder), ">=", domain)
    assert premises(goal, TaylorModels(remainder, 0, num(1), lambda *_: ())) == (Sign(below, "!=", domain),)
