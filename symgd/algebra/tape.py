"""Terms flattened once, for evaluation in Arb at many points; and the forms of their tails that do not cancel."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import Any

import flint
from flint import arb

from symgd.core.atoms import ATOMS, exp
from symgd.core.balls import ball
from symgd.core.domain import Condition
from symgd.core.terms import ONE, Term, compares, factors, node, num, split_coefficient, split_power, subterms, var


class Tape:
    """Encloses `terms` as `ball` does, several times faster. Call it with one ball for each of `names`."""

    def __init__(self, terms: Sequence[Term], names: Sequence[str]) -> None:
        parts = list(subterms(*terms))
        self._constants = [part for part in parts if not part.free]
        self._enclosed: dict[int, list[arb]] = {}
        self._instructions: list[tuple[Callable[[Any, Any], Any], int, int]] = []
        slots = {term: slot for slot, term in enumerate([*self._constants, *map(var, names)])}
        first = len(slots)

        def emit(operation: Callable[[Any, Any], Any], left: int, right: int) -> int:
            self._instructions.append((operation, left, right))
            return first + len(self._instructions) - 1

        for part in parts:
            if part in slots:
                continue
            slot, *rest = (slots[argument] for argument in part.args)
            if part.op == "if":
                slots[part] = emit(partial(_choose, part.value), slot, emit(lambda *pair: pair, *rest))
            elif part.op in ("add", "mul"):
                for other in rest:
                    slot = emit(getattr(operator, part.op), slot, other)
                slots[part] = slot
            elif part.op == "pow" and part.args[1].integer == 2:
                slots[part] = emit(operator.mul, slot, slot)
            else:
                slots[part] = emit(_operation(part), slot, slots[part.args[-1]])
        self._results = [slots[term] for term in terms]

    def __call__(self, point: Sequence[arb]) -> list[arb]:
        values = self._inputs(point)
        for operation, left, right in self._instructions:
            values.append(operation(values[left], values[right]))
        return [values[slot] for slot in self._results]

    def by_column(self, point: Sequence[arb], columns: Sequence[list[arb]]) -> list[list[arb]]:
        """Each term on every row, where the last names take `columns`. What no column affects is computed once."""
        size = len(columns[0])
        values: list[Any] = [*self._inputs(point), *columns]
        for operation, left, right in self._instructions:
            operands = values[left], values[right]
            if list in map(type, operands):
                values.append(list(map(operation, *(v if type(v) is list else repeat(v) for v in operands))))
            else:
                values.append(operation(*operands))
        return [values[slot] if type(values[slot]) is list else [values[slot]] * size for slot in self._results]

    def _inputs(self, point: Sequence[arb]) -> list[arb]:
        bits = flint.ctx.prec
        if bits not in self._enclosed:
            known: dict[Term, arb] = {}
            self._enclosed[bits] = [ball(constant, known=known) for constant in self._constants]
        return [*self._enclosed[bits], *point]


def _choose(relation: str, test: arb, sides: tuple[arb, arb]) -> arb:
    if (holds := satisfied(test, relation)) is None:
        return sides[0].union(sides[1]) if test.is_finite() else arb.nan()
    return sides[0 if holds else 1]


def _operation(term: Term) -> Callable[[arb, arb], arb]:
    if term.op == "pow" and (exponent := term.args[1].integer) is not None and exponent < 0:
        return lambda base, _: base**exponent if base.is_finite() else arb.nan()
    if term.op in ATOMS and ATOMS[term.op].branches is None:
        function = getattr(arb, term.op)
        return lambda argument, _: function(argument) if argument.is_finite() else arb.nan()
    return lambda left, right: ball(term, known={term.args[0]: left, term.args[-1]: right})


def satisfied(value: arb, relation: str) -> bool | None:
    """Whether `value relation 0` holds on the whole ball or nowhere on it; None when it is neither."""
    side = 1 if value > 0 else -1 if value < 0 else 0 if value.is_zero() else None
    return compares(side, relation) if side is not None and value.is_finite() else None


def tail(term: Term) -> Term | None:
    """An equal term for a limit less the function that tends to it. It may hold `erfc`, so only evaluate it.

    At x = 1000 the difference 1 − erf(x) cancels over a million bits, which no precision makes up for.
    """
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
