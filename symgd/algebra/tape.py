"""Terms flattened once, for evaluation in Arb at many points."""

import operator
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import flint
from flint import arb

from symgd.core.atoms import ATOMS
from symgd.core.balls import ball
from symgd.core.terms import Term, subterms, var

_Instruction = tuple[Callable[[arb, arb], arb], int, int]


class Tape:
    """Encloses `terms` as `ball` does, several times faster. Call it with one ball for each of `names`."""

    def __init__(self, terms: Sequence[Term], names: Sequence[str]) -> None:
        parts = list(subterms(*terms))
        self._constants = [part for part in parts if not part.free]
        self._enclosed: dict[int, list[arb]] = {}
        self._instructions: list[_Instruction] = []
        slots = {term: slot for slot, term in enumerate([*self._constants, *map(var, names)])}
        first = len(slots)

        def emit(operation: Callable[[arb, arb], arb], left: int, right: int) -> int:
            self._instructions.append((operation, left, right))
            return first + len(self._instructions) - 1

        for part in parts:
            if part in slots:
                continue
            slot, *rest = (slots[argument] for argument in part.args)
            if part.op == "if":
                slots[part] = emit(_choice(part.value), slot, emit(_pair, *rest))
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


def _pair(then: arb, otherwise: arb) -> tuple[arb, arb]:
    return then, otherwise


def _choice(relation: str) -> Callable[[arb, tuple[arb, arb]], arb]:
    def choose(test: arb, sides: tuple[arb, arb]) -> arb:
        if not test.is_finite():
            return arb.nan()
        holds = satisfied(test, relation)
        return sides[0].union(sides[1]) if holds is None else sides[0 if holds else 1]

    return choose


def _operation(term: Term) -> Callable[[arb, arb], arb]:
    if term.op == "pow" and (exponent := term.args[1].integer) is not None and exponent < 0:
        return lambda base, _: base**exponent if base.is_finite() else arb.nan()
    if term.op in ATOMS and ATOMS[term.op].branches is None:
        function = getattr(arb, term.op)
        return lambda argument, _: function(argument) if argument.is_finite() else arb.nan()
    return lambda left, right: ball(term, known={term.args[0]: left, term.args[-1]: right})


def satisfied(value: arb, relation: str) -> bool | None:
    """Whether `value relation 0` holds on the whole ball or nowhere on it; None when it is neither."""
    if not value.is_finite():
        return None
    if value > 0:
        return relation != "=="
    if value < 0:
        return relation == "!="
    if value.is_zero():
        return relation in (">=", "==")
    return None
