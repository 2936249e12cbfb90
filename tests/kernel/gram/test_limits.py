"""Limits that a forged certificate might claim."""

import pytest

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of
from symgd.kernel.gram.forms import Form, Vector, gradient, inner, norm, value
from symgd.kernel.gram.limits import Approach, InTheLimit
from symgd.kernel.gram.ratios import HALF, ONE, Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import FALSE, Constraint, Inequality
from symgd.kernel.theorems import Rejected, premises

h, q = map(Ratio.symbol, ("h'", "q"))
x, v, moving = (Vector.of(forms.atom("point", name)) for name in ("x", "v", "h'"))
BOTH, ABOVE = (Approach("h'", "real", False, side) for side in (0, 1))
POINT, WHOLE = Approach("h'", "point", False, 0), Approach("h'", "whole", True, 1)
QUOTIENT = (value(x + v.scaled(h)) - value(x)).scaled(h.inverse()) - inner(gradient(x), v)
SIGN = forms.absolute(Form.of(h)).scaled(h.inverse()) - Form.of(1)
TURN = inner(gradient(x + v.scaled(h)) - gradient(x), v)
COSINE = inner(x, moving).scaled(forms.held(norm(moving)).inverse())
UNIT, STEP = moving.scaled(forms.held(norm(moving)).inverse()), v.scaled(forms.held(norm(moving)))
BEND = (value(UNIT + STEP) + value(UNIT - STEP) - value(UNIT).scaled(2)).scaled(forms.held(norm(moving)).inverse())


def needs(to, body, orders=None):
    """What is left to prove for the body to tend to 0 by its form, or None."""
    claim = Satisfied(Setting(orders=orders or {}, kinds={"w": "fixed"}), to.tends(body, ()))
    try:
        return premises(claim, InTheLimit(to, ONE, ((body, ()), (body, ())), body))
    except (Rejected, ArithmeticError):
        return None


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ((BOTH, QUOTIENT), (BOTH, QUOTIENT, {"f": 0})),
        ((BOTH, QUOTIENT), (BOTH, QUOTIENT.scaled(h.inverse()))),
        ((ABOVE, SIGN), (BOTH, SIGN)),
        ((BOTH, TURN, {"f": 2}), (BOTH, TURN)),
        ((POINT, BEND, {"f": 2}), (POINT, BEND)),
        ((POINT, COSINE * norm(moving)), (POINT, COSINE)),
        ((WHOLE, value(x).scaled(h.inverse())), (WHOLE, value(forms.element("w", h)).scaled(h.inverse()))),
    ],
)
def test_a_limit_is_read_from_a_form_only_where_it_is_certain(true, false):
    assert needs(*true) is not None
    assert needs(*false) is None


def test_a_power_falls_only_if_its_base_is_small():
    assert Constraint(1 - q**2, ">") in [getattr(need, "statement", None) for need in needs(WHOLE, forms.power(q, h))]


def test_nothing_follows_from_there_being_no_whole_number_near_zero():
    rule = InTheLimit(Approach("h'", "whole", False, 1), HALF, ((FALSE.form, ()),))
    with pytest.raises(Rejected):
        premises(Satisfied(Setting(), FALSE), rule)


def test_what_is_said_to_vanish_must_be_shown_to():
    small = value(v.scaled(h.inverse()))
    rule = InTheLimit(ABOVE, ONE, ((value(x), ((Form.of(1), small, ()),)),))
    assert Satisfied(Setting(), ABOVE.tends(small, ())) in premises(Satisfied(Setting(), Inequality(value(x))), rule)


def test_a_weight_must_be_defined_even_if_its_pole_cancels():
    """At q = 0, q tends to 0 and 1 = (1/q)·q does not."""
    setting, one, weight = Setting(signs=(Constraint(q, "=="),)), Form.of(1), Form.of(q.inverse())
    rule = InTheLimit(ABOVE, ONE, ((Form(), ((weight, Form.of(q), ()),)),) * 2, one)
    near, *_ = premises(Satisfied(setting, ABOVE.tends(one, ())), rule)
    assert Constraint(q, "!=") in constraints_of(forms.walk(near.statement))
