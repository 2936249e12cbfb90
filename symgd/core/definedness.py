"""The conditions under which a term is defined."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain

from symgd.core.atoms import ATOMS
from symgd.core.constants import sign
from symgd.core.domain import Condition
from symgd.core.errors import DomainError
from symgd.core.terms import ZERO, Term, compares, factors, split_power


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


def kept(conditions: Iterable[Condition], sign: Callable[[Term], int | None] = rational_sign) -> tuple[Condition, ...]:
    """The distinct conditions that are not plainly true. One that is plainly false raises `DomainError`."""
    left = []
    for condition in dict.fromkeys(conditions):
        if any(truth_of(guard, sign) is False for guard in condition.when) or (truth := truth_of(condition, sign)):
            continue
        # An undefined constant is an error in any branch, but a negative exponent only excludes the base 0.
        if truth is False and all(guard.relation != "==" or truth_of(guard, sign) for guard in condition.when):
            raise DomainError(f"the formula is undefined: it needs {condition.term} {condition.relation} 0")
        left.append(condition)
    return tuple(left)


def truth_of(condition: Condition, sign: Callable[[Term], int | None]) -> bool | None:
    side = 1 if condition.term.op == "exp" else None if condition.term.free else sign(condition.term)
    return None if side is None else compares(side, condition.relation)


@lru_cache(maxsize=20_000)
def conditions_of(term: Term) -> tuple[Condition, ...]:
    """What all the operations in a term need. A condition is defined wherever those before it hold."""
    if term.degree is not None:
        return ()
    parts = list(map(conditions_of, term.args))
    if term.op == "if":
        taken = Condition(term.args[0], term.value)
        parts[1:] = tuple(c.provided(taken) for c in parts[1]), tuple(c.provided(taken.negated()) for c in parts[2])
    return kept(chain(*parts, needs(term.op, term.args)), sign)
