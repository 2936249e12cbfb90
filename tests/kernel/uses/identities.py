"""The rules for inverses and determinants of sums."""

from symgd.core.domain import Condition
from symgd.core.matrices.indexed import entry, index, summed
from symgd.core.terms import ONE, ZERO, var
from symgd.kernel.matrices.conditions import (
    AtEveryIndex,
    DeterminantOfProduct,
    Multiples,
    Setting,
    Sylvester,
    TimesInverse,
    ZeroOrNot,
)
from tests.kernel.uses import Use
from tests.kernel.uses.matrices import m, setting, sign

ROW, COLUMN, T = index("d", 0), index("d", 1), var("t")
UNDONE = m("A A^-1 - I")


def zero(term, within: Setting | None = None):
    return AtEveryIndex(Condition(term, "=="), within or setting())


def product(whole, left, right):
    rule = DeterminantOfProduct(*(m(f"det({matrix})") for matrix in (whole, left, right)))
    return rule, zero(rule.whole - rule.left * rule.right)


def sylvester(whole, shift, left, right, inner):
    rule = Sylvester(m(f"det({whole})"), shift, m(left), m(right), inner)
    return rule, zero(rule.gap)


SPLIT, UNSPLIT = product("I - A^2", "I - A", "I + A"), product("A^2 - B^2", "A - B", "A + B")
TURNED, MISTURNED = (sylvester(f"t I + A {right}", T, "A", "B", "d") for right in ("B", "B^T"))
LEMMA = sylvester("t I + w v^T", T, "w", "v^T", None)

USES = [
    Use(TimesInverse(m("det(A)"), True), sign("A A^-1 - I", "==", "det(A)"), sign("A^T A^-1 - I", "==", "det(A)")),
    Use(TimesInverse(m("det(A)"), False), sign("A^-1 A - I", "==", "det(A)"), sign("A^-1 A - I", ">", "det(A)")),
    Use(
        Multiples(((entry("w", COLUMN), UNDONE, (COLUMN,)),)),
        sign("A A^-1 w - w", "==", "det(A)"),
        sign("A A^-1 w - v", "==", "det(A)"),
    ),
    Use(Multiples(((entry("w", COLUMN), m("A"), (COLUMN,)),)), None, sign("A w", "==")),
    # The product of these two is 1 wherever it is defined.
    Use(Multiples(((1 / (m("tr(A B)") - m("tr(B A)")), m("tr(A B)") - m("tr(B A)"), ()),)), None, zero(ONE)),
    Use(Multiples(((T, ZERO, (T,)),)), None, zero(summed(entry("w", ROW), ROW))),
    Use(ZeroOrNot("t"), sign("(t + 1)^2 + t^2", ">"), sign("t^2", ">")),
    Use(ZeroOrNot("w"), None, sign("t^2", ">")),
    Use(*SPLIT, zero(SPLIT[0].whole - SPLIT[0].left)),
    Use(UNSPLIT[0], None, UNSPLIT[1]),
    Use(*TURNED, sign("det(t I + A B) - det(t I + B^T A)", "==")),
    Use(MISTURNED[0], None, MISTURNED[1]),
    Use(*LEMMA, zero(LEMMA[0].whole - LEMMA[0].turned)),
    Use(Sylvester(m("det(I + A)"), ONE, m("A"), ONE, None), None, zero(m("det(I + A)") - 1 - m("sum(A)"))),
]
