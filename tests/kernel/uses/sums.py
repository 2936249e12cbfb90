"""Sums and minima over an index."""

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, square, value
from symgd.kernel.gram.logic import LeastTerm, TermsOfSum, Unpacked
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import Constraint, Inequality
from tests.kernel.uses import Use
from tests.kernel.uses.gram import adding, given, goal

k, n = map(Ratio.symbol, ("k", "n"))
ANY, SOME = (Setting(integers={"n": least}, kinds={"x": "fixed"}) for least in (0, 1))
member, running = forms.element("x", k), forms.element("x", Ratio.symbol(BOUND))
SQUARES = TermsOfSum("k", n, Inequality(square(member)))
ONES = TermsOfSum("k", n, Inequality(Form.of(1), strict=True))
RISE = value(forms.element("x", k + 1)) - value(member)
TELESCOPE = TermsOfSum("k", n, Inequality(RISE), value(member))
BACKWARDS = TermsOfSum("k", n - 1, Inequality(Form.of(1)))
LEAST = forms.atom("least", value(running), n)
SMALLEST = forms.atom("least", square(running), n)


def whole(rule, setting=ANY):
    return Satisfied(setting, rule.whole)


USES = [
    Use(SQUARES, whole(SQUARES), Satisfied(ANY, Inequality(-SQUARES.whole.form)), (Unpacked(),)),
    Use(TELESCOPE, whole(TELESCOPE), whole(TermsOfSum("k", n, Inequality(RISE))), (Unpacked(),)),
    # A sum of no terms is not positive, and there is no sum of fewer.
    Use(ONES, whole(ONES, SOME), whole(ONES), (Unpacked(),)),
    Use(BACKWARDS, whole(BACKWARDS, SOME), whole(BACKWARDS), (Unpacked(),)),
    # What is assumed of one index is not so of all.
    Use(
        rule := TermsOfSum("k", n, Inequality(Form.of(-k))),
        None,
        whole(rule, ANY.supposing(Constraint(k, "=="))),
        (Unpacked(),),
    ),
    Use(
        LeastTerm(SMALLEST, "k"),
        goal(Form.of(SMALLEST), setting=SOME),
        goal(-Form.of(SMALLEST), setting=SOME),
        (adding(given(Form.of(SMALLEST) - square(member)), squares=(member,)),),
    ),
    Use(
        LeastTerm(LEAST, "k"),
        None,
        goal(Form.of(LEAST) - value(member), setting=Setting(integers={"n": 1, "k": 0}, kinds={"x": "fixed"})),
        (adding(given(Form.of(LEAST) - value(member))),),
    ),
]
