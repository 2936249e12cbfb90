"""Limits."""

from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.limits import Approach, InTheLimit
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import Constraint, Inequality
from tests.kernel.uses import Use

a, h = map(Ratio.symbol, ("a", "h'"))
SMALL, LARGE = Approach("h'", "real", False, 1), Approach("h'", "real", True, 1)
POSITIVE, NOT_NEGATIVE = (Setting(signs=(Constraint(a, relation),)) for relation in (">", ">="))
SHARE, MULTIPLE = Form.of(h / (a + h)), Form.of(a * h)

USES = [
    # At a = 0 the share is 1.
    Use(
        InTheLimit(SMALL, ONE, ((SHARE, ()), (SHARE, ())), SHARE),
        *(Satisfied(setting, SMALL.tends(SHARE, ())) for setting in (POSITIVE, NOT_NEGATIVE)),
    ),
    Use(
        InTheLimit(LARGE, ONE, ((MULTIPLE, ()),), MULTIPLE, growth=2),
        *(Satisfied(setting, LARGE.tends(MULTIPLE, (), True)) for setting in (POSITIVE, NOT_NEGATIVE)),
    ),
    # A strict inequality does not survive.
    Use(
        InTheLimit(SMALL, ONE, ((Form.of(a + h), ()),)),
        *(Satisfied(NOT_NEGATIVE, Inequality(Form.of(a), strict)) for strict in (False, True)),
    ),
]
