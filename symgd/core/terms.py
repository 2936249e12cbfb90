"""Terms: the expression language of every layer below the public surface.

SymPy rewrites expressions by heuristics as it builds them, so verdicts do not rest on it. The constructors here only
fold rationals and collect like terms. Each keeps the value wherever its arguments are defined, and may enlarge that
set: `x/x` becomes 1. `Formula` remembers what the written form needed.
"""

from __future__ import annotations

import operator
import re
import threading
import weakref
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from symgd.core import printing
from symgd.core.exceptions import DomainError, LimitError

MAX_BITS = 1_000_000
"""The size of the largest rational that a power may produce."""

Operand: TypeAlias = "Term | Fraction | int"
_RANK = {"num": 0, "pi": 1, "root": 2, "var": 3, "pow": 4, "mul": 5, "add": 6}
_KEY, _OP = operator.attrgetter("key"), operator.attrgetter("op")
_FOLDED = frozenset(("num", "mul"))
_NO_NAMES: frozenset[str] = frozenset()


class Term:
    """A node of an expression graph. Equal terms are one object, so compare with `is` and use them as keys.

    | `op` | `args` | `value` |
    |---|---|---|
    | `num` | | a `Fraction` |
    | `var` | | the name |
    | `pi` | | |
    | `root` | | an irreducible polynomial's integer coefficients, lowest first, and the index of a real root |
    | `add`, `mul` | two or more; a rational comes first | |
    | `pow` | base, exponent | |
    | `if` | test, then, otherwise | how the test compares with 0: `>`, `>=` or `==` |
    | a name in `ATOMS` | the arguments | |
    """

    __slots__ = ("__weakref__", "args", "degree", "free", "key", "op", "value")
    op: str
    args: tuple[Term, ...]
    value: Any
    free: frozenset[str]
    degree: int | None
    """Of a polynomial in all its names, as it is built, with rational coefficients. None for any other term."""
    key: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return node, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        return printing.text(self)

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __sub__(self, other: Operand) -> Term:
        return -num(other) if self is ZERO else add(self, -num(other))

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __mul__(self, other: Operand) -> Term:
        return mul(self, other)

    def __truediv__(self, other: Operand) -> Term:
        return mul(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> Term:
        return mul(other, power(self, -1))

    def __pow__(self, other: Operand) -> Term:
        return power(self, other)

    def __neg__(self) -> Term:
        return _opposite(self) if len(self.args) > 500 else mul(-1, self)

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def rational(self) -> Fraction | None:
        """The value of a rational number, and None for anything else."""
        return self.value if self.op == "num" else None

    @property
    def integer(self) -> int | None:
        """The value of an integer, and None for anything else."""
        return self.value.numerator if self.op == "num" and self.value.denominator == 1 else None


_interned: weakref.WeakValueDictionary[tuple[Any, ...], Term] = weakref.WeakValueDictionary()
_interning = threading.RLock()


@lru_cache(maxsize=4096)
def natural(name: str) -> tuple[Any, ...]:
    """A sort key that puts `x2` before `x10`."""
    parts = re.split(r"([0-9]+)", name)
    return tuple(int(part) if i % 2 else part for i, part in enumerate(parts)), name


def _degree(op: str, args: tuple[Term, ...]) -> int | None:
    degrees: list[Any] = [a.degree for a in args]
    if None in degrees:
        return None
    if op in ("add", "mul"):
        return max(degrees) if op == "add" else sum(degrees)
    if op == "pow" and (exponent := args[1].integer) is not None and exponent > 0:
        return degrees[0] * exponent
    return 1 if op == "var" else None


def node(op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
    """The term with exactly these parts, with nothing folded."""
    identity = (value.numerator, value.denominator) if op == "num" else (op, args, value)
    if (term := _interned.get(identity)) is not None:
        return term
    term = Term()
    term.op, term.args, term.value = op, args, value
    if op == "num":
        term.free, term.key, term.degree = _NO_NAMES, (_RANK[op], op, value, ()), 0
    else:
        names = [a.free for a in args if a.free] if op != "var" else [frozenset([value])]
        term.free = names[0] if len(names) == 1 else _NO_NAMES.union(*names)
        term.key = (_RANK.get(op, 7), op, natural(value) if op == "var" else value, tuple(map(_KEY, args)))
        term.degree = _degree(op, args)
    with _interning:
        return _interned.setdefault(identity, term)


_SMALL = {k: node("num", value=Fraction(k)) for k in range(-64, 65)}


def num(value: Operand) -> Term:
    """A rational as a term; a term stays as it is."""
    if isinstance(value, Term):
        return value
    if type(value) is Fraction:
        return node("num", (), value)
    if isinstance(value, float):
        raise TypeError("a float has no place in a term")
    whole = _SMALL.get(value) if type(value) is int else None
    return whole or node("num", (), Fraction(int(value.numerator), int(value.denominator)))


def var(name: str) -> Term:
    return node("var", value=name)


ZERO, ONE, HALF, PI = num(0), num(1), num(Fraction(1, 2)), node("pi")
E = node("exp", (ONE,))


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def split_coefficient(term: Term) -> tuple[Fraction, Term]:
    """The rational factor of a term, and the rest."""
    if term.op == "num":
        return term.value, ONE
    if term.op == "mul" and term.args[0].op == "num":
        rest = term.args[1:]
        return term.args[0].value, rest[0] if len(rest) == 1 else node("mul", rest)
    return ONE.value, term


def split_power(term: Term) -> tuple[Term, Fraction]:
    """The base and the rational exponent of a term."""
    if term.op == "pow" and term.args[1].op == "num":
        return term.args[0], term.args[1].value
    return term, ONE.value


def _scaled(coefficient: Fraction, rest: Term) -> Term:
    if rest is ONE:
        return num(coefficient)
    return rest if coefficient == 1 else node("mul", (num(coefficient), *factors(rest)))


def add(*operands: Operand) -> Term:
    like: dict[Term, Term] = {}
    for operand in map(num, operands):
        for summand in summands(operand):
            coefficient, rest = split_coefficient(summand)
            if rest in like:
                coefficient += split_coefficient(like[rest])[0]
                summand = _scaled(coefficient, rest) if coefficient else ZERO
            like[rest] = summand
    parts = [like[rest] for rest in sorted(like, key=_KEY) if like[rest] is not ZERO]
    return node("add", tuple(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


def mul(*operands: Operand) -> Term:
    number, alike = ONE, dict[Term, list[Term]]()
    for operand in map(num, operands):
        for factor in factors(operand):
            if factor.op != "num":
                alike.setdefault(split_power(factor)[0], []).append(factor)
            elif factor is not ONE:
                number = factor if number is ONE else num(number.value * factor.value)
    if number is ZERO or not alike:
        return number
    parts = []
    for base in sorted(alike, key=_KEY):
        powers = alike[base]
        parts.append(powers[0] if len(powers) == 1 else power(base, sum(split_power(p)[1] for p in powers)))
    if not _FOLDED.isdisjoint(map(_OP, parts)):
        return mul(number, *parts)
    if len(parts) == 1 and parts[0].op == "add" and number is not ONE:
        return node("add", tuple(_scaled(number.value * c, rest) for c, rest in map(split_coefficient, parts[0].args)))
    if number is not ONE:
        parts.insert(0, number)
    return node("mul", tuple(parts)) if len(parts) > 1 else parts[0]


@lru_cache(maxsize=4)
def _opposite(long_sum: Term) -> Term:
    return mul(-1, long_sum)


def power(base: Operand, exponent: Operand) -> Term:
    """`base^exponent`. Unless the exponent is an integer, the base may not be negative."""
    base, exponent = num(base), num(exponent)
    if exponent is ONE:
        return base
    if exponent is ZERO or base is ONE:
        return ONE
    if base.op == "exp" and (not base.free or exponent.op != "num"):
        argument = mul(base.args[0], exponent)
        return node("exp", (argument,))
    if exponent.op == "num":
        if base.op == "num":
            return _rational_power(base.value, exponent.value)
        whole = exponent.integer is not None
        if base.op == "mul" and whole:
            return mul(*(power(factor, exponent) for factor in base.args))
        inner, first = split_power(base)
        # An even power hides the sign of its base: sqrt(x^2) is not x.
        if inner is not base and (whole or first.denominator > 1 or first.numerator % 2):
            return power(inner, first * exponent.value)
    return node("pow", (base, exponent))


def _rational_power(base: Fraction, exponent: Fraction) -> Term:
    if base == 0:
        if exponent < 0:
            raise DomainError("division by zero")
        return ZERO
    if base < 0 and exponent.denominator > 1:
        raise DomainError("a root or fractional power of a negative number is undefined")
    size = max(base.numerator.bit_length(), base.denominator.bit_length())
    if abs(base) != 1 and size * abs(exponent) > MAX_BITS:
        raise LimitError(f"a power is too large: exact numbers are limited to about {MAX_BITS * 3 // 10:,} digits")
    if exponent.denominator == 1:
        return num(base**exponent.numerator)
    if exponent.denominator <= size:
        root = Fraction(*(_floor_root(n, exponent.denominator) for n in base.as_integer_ratio()))
        if root**exponent.denominator == base:
            return num(root**exponent.numerator)
    whole, part = divmod(exponent, 1)
    return _scaled(base**whole, node("pow", (num(base), num(part))))


def _floor_root(n: int, k: int) -> int:
    """By Newton's method from above, starting at the root of the leading half of the digits."""
    shift = n.bit_length() // (2 * k)
    x = (_floor_root(n >> shift * k, k) + 1) << shift if shift else 4
    while (better := ((k - 1) * x + n // x ** (k - 1)) // k) < x:
        x = better
    return x


RELATIONS = (">", ">=", "==", "!=")


def compares(value: Fraction | int, relation: str) -> bool:
    """Whether `value relation 0` holds."""
    return {">": value > 0, ">=": value >= 0, "==": value == 0, "!=": value != 0}[relation]


def branch(test: Term, relation: str, then: Term, otherwise: Term) -> Term:
    """`then` where `test relation 0` holds, and `otherwise` elsewhere."""
    if relation not in RELATIONS:
        raise ValueError(f"{relation} is not one of {RELATIONS}")
    if relation == "!=":
        return branch(test, "==", otherwise, then)
    if test.op == "num":
        return then if compares(test.value, relation) else otherwise
    return then if then is otherwise else node("if", (test, then, otherwise), relation)


def subterms(*roots: Term, leaves: tuple[str, ...] = ()) -> Iterator[Term]:
    """Every distinct subterm once, each after its arguments. The operations in `leaves` are not entered."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, ready = stack.pop()
        if ready:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            stack.extend((argument, False) for argument in reversed(() if term.op in leaves else term.args))
