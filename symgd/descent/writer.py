"""Terms as Python source, one operation to a line.

The source holds only generated names and the names of the function table. Constants go in as objects.
"""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from typing import Any

from symgd.algebra.tape import tail
from symgd.core.atoms import ATOMS
from symgd.core.domain import Condition
from symgd.core.terms import ONE, ZERO, Term, add, mul, num, split_coefficient, split_power, var
from symgd.descent.arithmetic import Arithmetic

Scaled = tuple[Fraction, str]
"""A rational multiple of a register. Carrying the multiple along lets many constant factors become one product."""
_UNIT = Fraction(1)


class Writer:
    """Writes the body of one function. What is needed twice is computed once, and nothing leaves its branch."""

    def __init__(self, arithmetic: Arithmetic, registers: Mapping[str, str]) -> None:
        self.arithmetic = arithmetic
        self.lists: dict[Term, Scaled] = {}
        """Registers that list a term's value in every row of the data."""
        self._namespace: dict[str, Any] = dict(arithmetic.functions)
        self._lines: list[str] = []
        self._depth = 1
        self._flag: str | None = None
        self._numbers = count()
        self._constants: dict[Term, str] = {}
        self._known: ChainMap[Any, Any] = ChainMap({var(name): (_UNIT, r) for name, r in registers.items()})

    def build(self, *parameters: str) -> Callable[..., Any]:
        source = "\n".join([f"def compiled({', '.join(parameters)}):", *(self._lines or ["    pass"])])
        exec(source, self._namespace)
        return self._namespace["compiled"]

    def line(self, statement: str) -> None:
        guard = f"if {self._flag}: " if self._flag else ""
        self._lines.append("    " * self._depth + guard + statement)

    @contextmanager
    def block(self, header: str, registers: Mapping[str, str] | None = None) -> Iterator[None]:
        """An indented block, in which more names may have registers."""
        self.line(header)
        outer = self._known
        self._known = outer.new_child({var(name): (_UNIT, r) for name, r in (registers or {}).items()})
        self._depth += 1
        yield
        self._depth -= 1
        self._known = outer

    def fresh(self) -> str:
        return f"r{next(self._numbers)}"

    def bind(self, value: object) -> str:
        """A name for any object."""
        name = self.fresh()
        self._namespace[name] = value
        return name

    def constant(self, term: Term) -> str:
        if term not in self._constants:
            self._constants[term] = self.bind(self.arithmetic.constant(term))
        return self._constants[term]

    def assign(self, expression: str) -> str:
        """A register that holds the expression."""
        if expression not in self._known:
            self._known[expression] = self.fresh()
            self.line(f"{self._known[expression]} = {expression}")
        return self._known[expression]

    def settled(self, expression: str) -> str:
        """The result as a plain number."""
        return f"{expression}.mid()" if self.arithmetic.balls else expression

    def value(self, term: Term, factor: Term = ONE) -> str:
        """A register that holds `factor * term`, for a constant factor."""
        if not term.free:
            return self.constant(factor * term)
        scale, register = self.scaled(term)
        return self.times(register, factor * scale)

    def times(self, register: str, factor: Term) -> str:
        return register if factor is ONE else self.assign(f"{self.constant(factor)} * {register}")

    def require(self, conditions: Iterable[Condition]) -> None:
        """Raise `ValueError` unless the conditions hold."""
        for condition in conditions:
            self._require(condition, condition.when)

    def hoist(self, term: Term, moving: frozenset[str]) -> None:
        """Compute now the parts of a term that do not involve the `moving` names."""
        pending, seen = [term], set()
        while pending:
            part = pending.pop()
            if part.free and part not in seen:
                seen.add(part)
                if part.free.isdisjoint(moving):
                    self.scaled(part)
                else:
                    pending.extend(part.args[:1] if part.op == "if" else part.args)

    def scaled(self, term: Term) -> Scaled:
        if not term.free:
            return _UNIT, self.constant(term)
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Scaled:
        match term.op:
            case "add" if (other := tail(term)) is not None:
                return self.scaled(other)
            case "add":
                return self._sum(term)
            case "mul":
                return self._product(term.args)
            case "pow" if (exponent := term.args[1].rational) is not None and is_simple_power(exponent):
                return self._product((term,))
            case "pow":
                return _UNIT, self.assign(f"power({self.value(term.args[0])}, {self.value(term.args[1])})")
            case "if":
                return _UNIT, self._choice(term)
            case "sign":
                return _UNIT, self.assign(f"sign({self._watched(self.value(term.args[0]))})")
            case "log" if term.args[0].op == "add" and term.args[0].args[0] is ONE:
                return _UNIT, self.assign(f"log1p({self.value(term.args[0] - 1)})")
        return _UNIT, self.assign(f"{ATOMS[term.op].name}({', '.join(map(self.value, term.args))})")

    def _sum(self, term: Term) -> Scaled:
        offset = add(*(part for part in term.args if not part.free))
        parts = []
        for part in term.args:
            coefficient, rest = split_coefficient(part)
            if rest.op == "exp" and rest.free and offset.rational == -coefficient:
                parts.append((coefficient, self.assign(f"expm1({self.value(rest.args[0])})")))
                offset = ZERO
            elif part.free:
                parts.append(self.scaled(part))
        # Sums that differ by a factor, as f's and its gradient's often do, share one register.
        first = parts[0][0]
        shape = (offset * (1 / first), *((scale / first, register) for scale, register in parts))
        if shape not in self._known:
            scale, register = self._combine(parts, offset)
            self._known[shape] = scale / first, register
        scale, register = self._known[shape]
        return scale * first, register

    def _combine(self, parts: list[Scaled], offset: Term) -> Scaled:
        """Σ scale·register + offset, with one product for each size of scale but one."""
        groups: dict[Fraction, list[Scaled]] = {}
        for part in parts:
            groups.setdefault(abs(part[0]), []).append(part)
        sizes = Counter(abs(scale) for scale, _ in parts)
        leading = groups.pop(_UNIT if _UNIT in sizes else sizes.most_common(1)[0][0])
        pivot, total = self._signed_sum(leading)
        for group in groups.values():
            scale, register = self._signed_sum(group)
            product = self.times(register, num(abs(scale / pivot)))
            total = self.assign(f"{total} {'+' if scale / pivot > 0 else '-'} {product}")
        if offset is not ZERO and pivot == -1:
            return _UNIT, self.assign(f"{self.constant(offset)} - {total}")
        if offset is not ZERO:
            total = self.assign(f"{total} + {self.constant(offset * (1 / pivot))}")
        return pivot, total

    def _signed_sum(self, group: list[Scaled]) -> Scaled:
        (pivot, total), *rest = sorted(group, key=lambda part: part[0] < 0)
        for scale, register in rest:
            total = self.assign(f"{total} {'+' if scale == pivot else '-'} {register}")
        return pivot, total

    def _product(self, factors: tuple[Term, ...]) -> Scaled:
        scale, fixed = split_coefficient(mul(*(factor for factor in factors if not factor.free)))
        above = [] if fixed is ONE else [self.constant(fixed)]
        below: list[str] = []
        for factor in factors:
            if not factor.free:
                continue
            base, exponent = split_power(factor)
            if not is_simple_power(exponent):
                base, exponent = factor, _UNIT
            if exponent.denominator == 2:
                register = self.assign(f"sqrt({self.value(base)})")
                if exponent < 0 and not Condition(base, ">").positive_by_form:
                    register = self._watched(register)
            elif abs(exponent) > 4:
                register = self.value(base)
            else:
                inner, register = self.scaled(base)
                scale *= inner**exponent.numerator
            (above if exponent > 0 else below).append(self._raised(register, abs(exponent.numerator)))
        total, *rest = above or [self.constant(ONE)]
        for operator, registers in (("*", rest), ("/", below)):
            for register in registers:
                total = self.assign(f"{total} {operator} {register}")
        return scale, total

    def _raised(self, register: str, exponent: int) -> str:
        if exponent == 1:
            return register
        if exponent % 2:
            return self.assign(f"{self._raised(register, exponent - 1)} * {register}")
        half = self._raised(register, exponent // 2)
        return self.assign(f"{half} * {half}")

    def _test(self, condition: Condition) -> str:
        scale, register = self.scaled(condition.term)
        relation = condition.relation.replace(">", "<") if scale < 0 else condition.relation
        return f"{self._watched(register)} {relation} {self.constant(ZERO)}"

    def _watched(self, register: str) -> str:
        """A register for a number whose sign matters."""
        if self.arithmetic.watch is None:
            return register
        if ("watched", register) not in self._known:
            self._known["watched", register] = self.assign(f"{self.bind(self.arithmetic.watch())}({register})")
        return self._known["watched", register]

    @contextmanager
    def _provided(self, test: str) -> Iterator[None]:
        """Lines that run only if the test holds. A flag guards each, since Python limits how deep blocks may nest."""
        outer, known = self._flag, self._known
        if ("branch", test) not in known.maps[0]:
            flag, self._flag = self.fresh(), None
            self.line(f"{flag} = {outer} and {test}" if outer else f"{flag} = {test}")
            known["branch", test] = flag, {}
        self._flag, inner = known["branch", test]
        self._known = known.new_child(inner)
        yield
        self._flag, self._known = outer, known

    def _choice(self, term: Term) -> str:
        holds, result = self.assign(self._test(Condition(term.args[0], term.value))), self.fresh()
        for test, side in ((holds, term.args[1]), (f"not {holds}", term.args[2])):
            with self._provided(test):
                self.line(f"{result} = {self.value(side)}")
        return result

    def _require(self, condition: Condition, guards: tuple[Condition, ...]) -> None:
        if guards:
            with self._provided(self.assign(self._test(guards[0]))):
                self._require(condition, guards[1:])
        else:
            with self._provided(f"not {self._test(condition)}"):
                self.line("raise ValueError")


def is_simple_power(exponent: Fraction) -> bool:
    """Whether a few products and a square root make this power."""
    return exponent.denominator <= 2 and abs(exponent) <= 1000
