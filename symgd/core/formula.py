"""A term together with the conditions under which it was defined as written.

Building a formula compares only rationals, so text can be read where Arb is absent. `settled` then tests the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from symgd.core.atoms import ATOMS, apply
from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.errors import DomainError
from symgd.core.terms import ZERO, Term, add, branch, compares, factors, mul, power, split_power


def rational_sign(constant: Term) -> int | None:
    return sign(constant) if constant.op == "num" else None


def needs(op: str, args: tuple[Term, ...], sign: Callable[[Term], int | None] = sign) -> tuple[Condition, ...]:
    """What one operation requires of its arguments."""
    if op != "pow":
        return ATOMS[op].needs(args[0]) if op in ATOMS else ()
    base, exponent = args
    if exponent.integer is not None:
        divisors = (inner for inner, k in map(split_power, factors(base)) if k > 0)
        return tuple(Condition(divisor, "!=") for divisor in divisors) if exponent.value < 0 else ()
    direction = None if exponent.free else sign(exponent)
    if direction:
        return (Condition(base, ">=" if direction > 0 else ">"),)
    if base is ZERO:
        return (Condition(exponent, ">"),)
    if exponent is base:
        return (Condition(base, ">"),)
    return Condition(base, ">="), Condition(exponent, ">", when=(Condition(base, "=="),))


def _kept(conditions: Iterable[Condition], sign: Callable[[Term], int | None] = rational_sign) -> tuple[Condition, ...]:
    """The distinct conditions that are not plainly true. One that is plainly false raises `DomainError`."""
    kept = []
    for condition in dict.fromkeys(conditions):
        if any(_truth(guard, sign) is False for guard in condition.when) or (truth := _truth(condition, sign)):
            continue
        # An undefined constant is an error in any branch, but a negative exponent only excludes the base 0.
        if truth is False and all(guard.relation != "==" or _truth(guard, sign) for guard in condition.when):
            raise DomainError(f"the formula is undefined: it needs {condition.term} {condition.relation} 0")
        kept.append(condition)
    return tuple(kept)


def _truth(condition: Condition, sign: Callable[[Term], int | None]) -> bool | None:
    side = 1 if condition.term.op == "exp" else None if condition.term.free else sign(condition.term)
    return None if side is None else compares(side, condition.relation)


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
        found: dict[Term, tuple[Condition, ...]] = {}

        def visit(t: Term) -> tuple[Condition, ...]:
            if t not in found:
                parts = [Formula(a, visit(a)) for a in t.args]
                if t.op == "if":
                    found[t] = Formula.choice(parts[0], t.value, parts[1], parts[2]).settled().conditions
                else:
                    found[t] = _kept([*_gathered(parts), *needs(t.op, t.args)], sign)
            return found[t]

        return Formula(term, visit(term))

    def settled(self) -> Formula:
        """Without the conditions on constants that Arb shows true. One that it shows false raises `DomainError`."""
        kept = _kept(self.conditions, sign)
        for barred in (c for c in kept if c.when and _truth(c, sign) is False):
            weak = Condition(barred.when[-1].term, ">=", barred.when[:-1])
            if barred.when[-1].relation == "==" and weak in kept:  # x^(1 - pi) needs x > 0.
                kept = tuple(Condition(c.term, ">", c.when) if c == weak else c for c in kept if c != barred)
        return Formula(self.term, tuple(dict.fromkeys(kept)))

    @staticmethod
    def sum(*parts: Formula) -> Formula:
        return Formula(add(*(part.term for part in parts)), _gathered(parts))

    @staticmethod
    def product(*parts: Formula) -> Formula:
        return Formula(mul(*(part.term for part in parts)), _gathered(parts))

    @staticmethod
    def call(name: str, *parts: Formula) -> Formula:
        args = tuple(part.term for part in parts)
        return Formula(apply(name, *args), _kept([*_gathered(parts), *needs(name, args, rational_sign)]))

    @staticmethod
    def choice(test: Formula, relation: str, then: Formula, otherwise: Formula) -> Formula:
        """`then` where `test relation 0`, and `otherwise` elsewhere. Each needs its conditions only there."""
        guard = Condition(test.term, relation)
        if NOWHERE in (then, otherwise):
            live, need = (then, guard) if otherwise == NOWHERE else (otherwise, guard.negated())
            return live if live == NOWHERE else Formula(live.term, _kept([*test.conditions, need, *live.conditions]))
        guarded = [c.provided(guard) for c in then.conditions]
        guarded += [c.provided(guard.negated()) for c in otherwise.conditions]
        return Formula(branch(test.term, relation, then.term, otherwise.term), _kept([*test.conditions, *guarded]))

    def power(self, exponent: Formula) -> Formula:
        args = (self.term, exponent.term)
        # Where 0^x is defined it is 0, and its derivative would otherwise need log 0.
        term = ZERO if self.term is ZERO and exponent.term.free else power(*args)
        return Formula(term, _kept([*self.conditions, *exponent.conditions, *needs("pow", args, rational_sign)]))

    def __neg__(self) -> Formula:
        return Formula(-self.term, self.conditions)


Raise: TypeAlias = Callable[[Formula, Formula], Formula]
"""A way to raise one formula to another: `Formula.power`, or one that knows more about the exponent."""

NOWHERE = Formula(ZERO, (Condition(ZERO, ">"),))
"""The formula that is defined at no point: the missing last branch of a `Piecewise`."""


def _gathered(parts: Iterable[Formula]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(condition for part in parts for condition in part.conditions))
