"""Operations on scalar formulas, within the limits on input."""

from __future__ import annotations

import math
from collections.abc import Sequence

import flint

from symgd.core import terms
from symgd.core.atoms import ATOMS
from symgd.core.balls import precision, real_roots
from symgd.core.errors import LimitError
from symgd.core.formula import Formula, Raise
from symgd.core.terms import HALF, ONE, ZERO, Term, num, split_coefficient, split_power, summands
from symgd.syntax import limits
from symgd.syntax.tree import Node
from symgd.syntax.vectors import ADVICE

_MAX_DEGREE = 200
_ARITY = {"Rational": (1, 2), "pow": (2, 2), "root": (2, 2), "log": (1, 2), "Heaviside": (1, 2), "dot": (2, 2)}


def total(parts: Sequence[Formula]) -> Formula:
    limits.check_sum(part.term for part in parts)
    return Formula.sum(*parts)


def product(*parts: Formula) -> Formula:
    limits.check_product(part.term for part in parts)
    return Formula.product(*parts)


def raised(base: Formula, exponent: Formula, power: Raise = Formula.power) -> Formula:
    limits.check_power(base.term, exponent.term)
    return power(base, exponent).settled()


def reciprocal(value: Formula) -> Formula:
    return value.power(Formula(-ONE)).settled()


def real_root(parts: Sequence[Term], call: Node) -> Formula:
    """`CRootOf(p, k)`: the real root k, counted upwards from 0, of an expanded polynomial that does not factor."""
    problem = "write CRootOf(p, k) for the real root k = 0, 1, … of an irreducible polynomial with whole coefficients"
    if len(parts) != 2 or len(parts[0].free) != 1 or (index := parts[1].integer) is None:
        raise call.error(problem)
    coefficients = [0] * (_MAX_DEGREE + 1)
    for size, rest in map(split_coefficient, summands(parts[0])):
        base, degree = split_power(rest)
        if size.denominator != 1 or not (rest is ONE or (base.op == "var" and degree in range(_MAX_DEGREE + 1))):
            raise call.error(problem)
        coefficients[0 if rest is ONE else int(degree)] = int(size)
    (factor, times), *others = flint.fmpz_poly(coefficients).factor()[1]
    primitive = tuple(map(int, factor.coeffs()))
    with precision(64):
        if others or times > 1 or factor.degree() < 2 or index not in range(len(real_roots(primitive))):
            raise call.error(problem)
    return Formula(terms.node("root", value=(primitive, index)))


def called(name: str, parts: Sequence[Formula], node: Node) -> Formula:
    """A named function of scalars."""
    variadic = name in ATOMS and ATOMS[name].variadic
    fewest, most = (2, limits.MAX_ARGUMENTS) if variadic else _ARITY.get(name, (1, 1))
    if not fewest <= len(parts) <= most:
        count = f"{fewest} argument{'s' * (fewest > 1)}" if fewest == most else f"{fewest} to {most} arguments"
        raise node.error(f"{name} takes {count}, not {len(parts)}")
    first, last = parts[0], parts[-1]
    match name:
        case "log" if len(parts) == 2:
            return product(Formula.call("log", first), reciprocal(Formula.call("log", last)))
        case "Rational":
            return product(first, *map(reciprocal, parts[1:]))
        case "pow":
            return raised(first, last)
        case "root" | "cbrt":
            degree = last if name == "root" else Formula(num(3))
            if (degree.term.integer or 0) % 2 == 0:
                return raised(first, reciprocal(degree))
            # An odd root of a negative number is real.
            return product(Formula.call("sign", first), raised(Formula.call("abs", first), reciprocal(degree)))
        case "coth" | "csch":
            return reciprocal(Formula.call("tanh" if name == "coth" else "sinh", first))
        case "log1p":
            return Formula.call("log", total([Formula(ONE), first]))
        case "expm1":
            return total([called("exp", parts, node), Formula(-ONE)])
        case "atanh":
            return product(Formula(HALF), total([called("log1p", parts, node), -called("log1p", [-first], node)]))
        case "acosh":
            root = Formula.call("sqrt", total([product(first, first), Formula(-ONE)]))
            return Formula.call("log", total([first, root]))
        case "Heaviside":
            middle = Formula.choice(first, ">=", last if len(parts) == 2 else Formula(HALF), Formula(ZERO))
            return Formula.choice(first, ">", Formula(ONE), middle)
        case "factorial":
            if (n := first.term.integer) is None or n < 0:
                raise node.error("a factorial needs a whole number that is not negative")
            if n > limits.MAX_FACTORIAL:
                raise LimitError(f"a factorial is too large: the limit is {limits.MAX_FACTORIAL:,}!")
            return Formula(num(math.factorial(n)), first.conditions)
    if name not in ATOMS:
        raise node.error(f"{name} does not give a number here: for vectors and matrices, {ADVICE}")
    if name in ("exp", "sinh", "cosh", "sech", "sigmoid", "softplus"):
        limits.check_exponent(first.term)
    elif name in ("sin", "cos", "tan", "sec", "csc", "cot"):
        limits.check_angle(first.term)
    return Formula.call(name, *parts).settled()
