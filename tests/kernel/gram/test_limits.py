"""Limits that a forged certificate might claim."""

import pytest

from symgd.kernel.gram import forms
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
