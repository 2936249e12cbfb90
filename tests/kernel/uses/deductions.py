"""Statements about abstract functions, and natural deduction."""

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector, square, value
from symgd.kernel.gram.logic import (
    Absurd,
    Arbitrary,
    Assumed,
    ByCases,
    Chosen,
    EitherWay,
    Exhibited,
    Rewritten,
    Specialised,
    Unpacked,
)
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import FALSE, Both, Constraint, Either, Every, Implies, Inequality, Some, Surely
from tests.kernel.uses import Use
from tests.kernel.uses.gram import adding, goal, start, x, z

a, n, any_a, any_n = map(Ratio.symbol, ("a", "n", "a'", "n'"))
any_x = Vector.of(forms.atom("point", "x'"))
NOTHING, TRUE = Setting(), Inequality(Form())
AT_X, AT_Z = Inequality(value(x)), Inequality(value(z))
EVERYWHERE = Every("x'", "point", Inequality(value(any_x)))
SOMEWHERE = Some("x'", "point", Inequality(value(any_x)))
OF_WHOLE = Every("n'", "whole", Constraint(any_n, ">="))
GUARDED = Every("a'", "real", Implies(Constraint(any_a, ">"), Inequality(value(x).scaled(any_a))))
HEADS = Constraint(forms.held(forms.number("c", n, "drawn")), ">=")
COIN = Setting(integers={"n": 0}, kinds={"c": "drawn"})
POSITIVE, NEGATIVE = Constraint(a, ">"), Constraint(-a, ">")


def claim(statement, *assumed, setting=NOTHING):
    return Satisfied(setting.supposing(*assumed), statement)


USES = [
    Use(Assumed(), claim(EVERYWHERE, EVERYWHERE), claim(EVERYWHERE, SOMEWHERE)),
    Use(Unpacked(), claim(Both((AT_X, AT_Z)), AT_X, AT_Z), claim(Both((AT_X, AT_Z)), AT_X), (Assumed(),)),
    Use(Unpacked(), claim(Implies(AT_X, AT_X)), claim(Implies(AT_Z, AT_X)), (Assumed(),)),
    Use(Unpacked(), claim(Constraint(a, "!="), POSITIVE), claim(Constraint(a, "!="), Constraint(a, ">="))),
    # A comparison that is undefined fails.
    Use(Unpacked(), *(claim(Constraint(a**-2, ">="), Constraint(a, r)) for r in (">", ">="))),
    # What is supposed of this outcome is not so of all.
    Use(
        Unpacked(),
        *(claim(Surely(HEADS), known, setting=COIN) for known in (Surely(HEADS), HEADS)),
        (Assumed(), Specialised(Surely(HEADS), (None,))),
    ),
    Use(Arbitrary("x"), claim(Every("x'", "point", Inequality(square(any_x)))), claim(EVERYWHERE, AT_X), (Unpacked(),)),
    Use(Arbitrary("x"), None, claim(Every("x'", "point", Inequality(-square(any_x - x)))), (Unpacked(),)),
    Use(
        Arbitrary("n"),
        claim(OF_WHOLE),
        claim(Every("n'", "whole", Constraint(any_n, ">")), setting=Setting(integers={"n": 1})),
        (Unpacked(),),
    ),
    Use(
        Arbitrary("n"),
        None,
        claim(Every("a'", "real", Constraint(any_a, ">=")), setting=Setting(integers={"n": 0})),
        (Unpacked(),),
    ),
    Use(Exhibited(x), claim(SOMEWHERE, AT_X), claim(SOMEWHERE), (Assumed(),)),
    Use(Exhibited(-ONE), *(claim(Some("n'", s, Constraint(-any_n, ">"))) for s in ("real", "whole")), (Unpacked(),)),
    Use(
        Exhibited(a.inverse()),
        *(claim(Some("a'", "real", Constraint(a * any_a - 1, "==")), *known) for known in ([POSITIVE], [])),
        (Unpacked(),),
    ),
    Use(Chosen(1), claim(Either((FALSE, AT_X)), AT_X), claim(Either((FALSE, AT_Z)), AT_X), (Assumed(),)),
    Use(Specialised(EVERYWHERE, (z,)), claim(AT_Z, EVERYWHERE), claim(AT_Z, SOMEWHERE), (Assumed(),)),
    Use(Specialised(SOMEWHERE, (z,)), None, claim(AT_Z, SOMEWHERE), (Assumed(),)),
    Use(Specialised(OF_WHOLE, (-ONE,)), None, claim(Constraint(-ONE, ">="), OF_WHOLE), (Assumed(),)),
    Use(
        Specialised(GUARDED, (a, None)),
        *(claim(Inequality(value(x).scaled(a)), GUARDED, *known) for known in ([POSITIVE], [])),
        (Assumed(), Assumed()),
    ),
    Use(
        ByCases(Either((POSITIVE, NEGATIVE))),
        *(claim(Constraint(a**k, ">"), Either((POSITIVE, NEGATIVE))) for k in (2, 3)),
        (Assumed(), Unpacked()),
    ),
    # The point that there is need not be x.
    Use(ByCases(SOMEWHERE, "x"), claim(TRUE, SOMEWHERE), claim(AT_X, SOMEWHERE), (Assumed(), Unpacked())),
    Use(
        EitherWay(Form.of(a)),
        claim(Either((Constraint(a, ">="), NEGATIVE))),
        claim(Either((POSITIVE, NEGATIVE))),
        (Chosen(0), Chosen(1), Unpacked()),
    ),
    Use(
        EitherWay(Form.of(a.inverse())),
        None,
        claim(Constraint(a**2, ">")),
        (Unpacked(),),
    ),
    Use(
        Absurd(),
        claim(SOMEWHERE, FALSE),
        claim(SOMEWHERE),
        (Assumed(),),
    ),
    Use(
        Rewritten(start, z),
        *(goal(value(x) - value(z), setting=NOTHING.supposing(Inequality(square(x - z).scaled(k)))) for k in (-1, 1)),
        (adding(),),
    ),
]
