"""The tails of sigmoid, tanh and erf, written without a subtraction.

At x = 1000 the difference 1 − erf(x) cancels over a million bits, which no precision makes up for.
"""

from collections.abc import Sequence

from symgd.core.atoms import exp
from symgd.core.conditions import Condition
from symgd.core.terms import ONE, Term, factors, node, num, split_coefficient, split_power, subterms


def tail(term: Term) -> Term | None:
    """An equal term for a limit less the function that tends to it. It may hold `erfc`, so only evaluate it."""
    if term.op != "add" or len(term.args) != 2 or (limit := term.args[0].rational) is None:
        return None
    scale, rest = split_coefficient(term.args[1])
    if abs(side := scale / limit) != 1:
        return None
    if rest.op == "erf":
        return limit * node("erfc", (-side * rest.args[0],))
    if rest.op == "tanh":
        return 2 * limit / (1 + exp(-2 * side * rest.args[0]))
    for base, exponent in map(split_power, factors(rest) if side < 0 else ()):
        if exponent == -1 and base.op == "add" and base.args[0] is ONE and (above := rest * base) in (ONE, base - 1):
            return limit * (base - above) / base
    return None


def always_holds(condition: Condition) -> bool:
    """Whether it holds by its form, as 1 + eˣ > 0 does, or by that of its `tail`."""
    if (other := tail(condition.term)) is None:
        return type(condition) is Condition and condition.positive_by_form
    scale, rest = split_coefficient(other)
    return Condition(num(scale) if rest.op == "erfc" else other, condition.relation).positive_by_form


def with_tails(terms: Sequence[Term]) -> list[Term]:
    """The terms with every `tail` in place."""
    done: dict[Term, Term] = {}
    for part in subterms(*terms):
        args = tuple(done[argument] for argument in part.args)
        plain = part if args == part.args else node(part.op, args, part.value)
        done[part] = tail(plain) or plain
    return [done[term] for term in terms]
