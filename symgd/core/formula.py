"""A term together with the conditions under which it was defined as written.

Building a formula compares only rationals, so text can be read where Arb is absent. `settled` then tests the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from symgd.core.atoms import apply, conditions_of, kept, needs, rational_sign, truth_of
from symgd.core.domain import Condition, sign
from symgd.core.terms import ZERO, Term, add, branch, mul, power


@dataclass(frozen=True)
class Formula:
    """`term`, on the set where all `conditions` hold. A condition is defined wherever those before it hold.

    >>> from symgd.core.terms import var
    >>> x = Formula(var("x"))
    >>> quotient = Formula.product(x, x.power(Formula(x.term * 0 - 1)))
    >>> print(quotient.term, "where", *quotient.conditions)
    1 where x != 0
    """

    term: Term
    conditions: tuple[Condition, ...] = ()

    @staticmethod
    def of(term: Term) -> Formula:
        """A term with the conditions that its own operations need."""
        return Formula(term, conditions_of(term))

    def settled(self) -> Formula:
        """Without the conditions on constants that Arb shows true. One that it shows false raises `DomainError`."""
        left = kept(self.conditions, sign)
        for barred in (c for c in left if c.when and truth_of(c, sign) is False):
            weak = Condition(barred.when[-1].term, ">=", barred.when[:-1])
            if barred.when[-1].relation == "==" and weak in left:  # x^(1 - pi) needs x > 0.
                left = tuple(Condition(c.term, ">", c.when) if c == weak else c for c in left if c != barred)
        return Formula(self.term, tuple(dict.fromkeys(left)))

    @staticmethod
    def sum(*parts: Formula) -> Formula:
        return Formula(add(*(part.term for part in parts)), _gathered(parts))

    @staticmethod
    def product(*parts: Formula) -> Formula:
        return Formula(mul(*(part.term for part in parts)), _gathered(parts))

    @staticmethod
    def call(name: str, *parts: Formula) -> Formula:
        args = tuple(part.term for part in parts)
        return Formula(apply(name, *args), kept([*_gathered(parts), *needs(name, args, rational_sign)]))

    @staticmethod
    def choice(test: Formula, relation: str, then: Formula, otherwise: Formula) -> Formula:
        """`then` where `test relation 0`, and `otherwise` elsewhere. Each needs its conditions only there."""
        guard = Condition(test.term, relation)
        if NOWHERE in (then, otherwise):
            live, need = (then, guard) if otherwise == NOWHERE else (otherwise, guard.negated())
            return live if live == NOWHERE else Formula(live.term, kept([*test.conditions, need, *live.conditions]))
        guarded = [c.provided(guard) for c in then.conditions]
        guarded += [c.provided(guard.negated()) for c in otherwise.conditions]
        return Formula(branch(test.term, relation, then.term, otherwise.term), kept([*test.conditions, *guarded]))

    def power(self, exponent: Formula) -> Formula:
        args = (self.term, exponent.term)
        # Where 0^x is defined it is 0, and its derivative would otherwise need log 0.
        term = ZERO if self.term is ZERO and exponent.term.free else power(*args)
        return Formula(term, kept([*self.conditions, *exponent.conditions, *needs("pow", args, rational_sign)]))

    def __neg__(self) -> Formula:
        return Formula(-self.term, self.conditions)


Raise: TypeAlias = Callable[[Formula, Formula], Formula]
"""A way to raise one formula to another: `Formula.power`, or one that knows more about the exponent."""

NOWHERE = Formula(ZERO, (Condition(ZERO, ">"),))
"""The formula that is defined at no point: the missing last branch of a `Piecewise`."""


def _gathered(parts: Iterable[Formula]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(condition for part in parts for condition in part.conditions))
