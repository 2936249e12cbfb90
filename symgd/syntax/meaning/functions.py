"""The named functions, in terms of what an algebra can build."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce

from symgd.core.atoms import ATOMS
from symgd.core.errors import LimitError
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import SCALAR, Algebra, E, Unable, Value
from symgd.syntax.meaning.shapes import Mismatch, each, inner, kronecker, multiplied, square

_ARITY = {
    "kron": (2, 2),
    "Rational": (1, 2),
    "root": (2, 2),
    "log": (1, 2),
    "Heaviside": (1, 2),
    "dot": (2, 2),
    "outer": (2, 2),
}


def called(algebra: Algebra[E], name: str, values: Sequence[Value[E]]) -> Value[E]:
    takes_a_list = name in ("diag", "logsumexp") or (name == "prod" and len(values) > 1)
    if takes_a_list and not algebra.spreads and all(value.is_scalar for value in values):
        values = [algebra.column([value.entry for value in values])]
    if algebra.spreads or any(value.is_array for value in values):
        if (found := _of_arrays(algebra, name, values)) is not None:
            return found
        if not algebra.has_entries:
            raise Mismatch(f"{name} takes a scalar, and a vector has no entries here")
    return each(algebra, partial(_of_scalars, algebra, name), *values)


def norm(algebra: Algebra[E], kind: str, value: Value[E], p: E | None = None) -> Value[E]:
    if len(value.shape.dimensions) == 2 and kind == "_2":
        return _spectral_norm(algebra, value)
    if len(value.shape.dimensions) == 2 and kind != "F":
        raise Unable("the norms of a matrix are the Frobenius norm ||A||_F and the spectral norm ||A||_2")
    if p is not None and (order := algebra.rational(p)) is not None and order <= 0:
        raise Unable("the p of a norm is positive")
    if kind in ("2", "_2", "F") and value.shape.dimensions:
        return algebra.length(value)
    if not (algebra.has_entries or value.is_scalar):
        raise Unable("a vector has no entries here: only the Euclidean norm is available")
    sizes = each(algebra, partial(algebra.call, "abs"), value)
    if value.is_scalar:
        return Value(sizes.entries)
    if p is not None:
        total = algebra.summed(each(algebra, algebra.power, sizes, Value((p,)))).entry
        return Value((algebra.power(total, reciprocal(algebra, p)),))
    return called(algebra, "max", [sizes]) if kind == "oo" else algebra.summed(sizes)


def _spectral_norm(algebra: Algebra[E], value: Value[E]) -> Value[E]:
    turned, (rows, columns) = algebra.transposed(value), value.shape.dimensions
    is_wide = not algebra.spreads and int(rows) < int(columns)
    top = algebra.eigenvalue("λmax", algebra.contracted(*((value, turned) if is_wide else (turned, value))))
    return Value((algebra.surely(algebra.call("sqrt", top), top),))


def reciprocal(algebra: Algebra[E], entry: E) -> E:
    (result,) = algebra.reciprocals(entry)
    return result


def _of_arrays(algebra: Algebra[E], name: str, values: Sequence[Value[E]]) -> Value[E] | None:
    match name, values:
        case "dot", [left, right]:
            if left.shape.columns:
                return multiplied(algebra, left, right)
            if left.is_column and len(right.shape.dimensions) == 2:
                return multiplied(algebra, algebra.transposed(left), right)
            return inner(algebra, left, right)
        case "outer", [left, right] if len(left.shape.dimensions) == len(right.shape.dimensions) == 1:
            column = left if left.is_column else algebra.transposed(left)
            return multiplied(algebra, column, algebra.transposed(right) if right.is_column else right)
        case "kron", [_, _, *_]:
            return reduce(partial(kronecker, algebra), values)
        case "transpose", [value]:
            return algebra.transposed(value)
        case "diag", [value]:
            if not (value.is_square or value.flat or len(value.shape.dimensions) == 1):
                raise Mismatch(f"diag needs a vector or a square matrix, not {algebra.described(value)}")
            return algebra.diagonal(value)
        case "inv", [value] if value.is_scalar:
            return each(algebra, partial(reciprocal, algebra), value)
        case "det" | "trace", [value] if value.is_scalar:
            return Value(value.entries)
        case "inv", [value]:
            return algebra.inverse(square(algebra, value, "an inverse"))
        case "det", [value]:
            return algebra.determinant(square(algebra, value, "a determinant"))
        case "trace", [value]:
            return algebra.summed(algebra.diagonal(square(algebra, value, "a trace")))
        case "sum" | "mean", [value]:
            total = algebra.summed(value)
            share = Fraction(1, len(algebra.cells(value)) if name == "mean" else 1)
            return multiplied(algebra, Value((algebra.number(share),)), total)
        case "softmax" | "logsumexp", [value] if not algebra.spreads or len(value.shape.dimensions) == 1:
            weights = each(algebra, partial(algebra.call, "exp"), value)
            mass = algebra.summed(weights).entry
            if name == "logsumexp":
                return Value((algebra.surely(algebra.call("log", mass), mass),))
            return multiplied(algebra, Value((algebra.surely(reciprocal(algebra, mass), mass),)), weights)
        case "max" | "min" | "prod", [value]:
            return Value((algebra.folded(name, value),))
        case "hardmax", [value] if len(value.shape.dimensions) == 1:
            return algebra.hardmax(value)
        case "λmax" | "λmin", [value] if value.shape == SCALAR:
            return Value(value.entries)
        case "λmax" | "λmin", [value]:
            return Value((algebra.eigenvalue(name, square(algebra, value, "an eigenvalue")),))
        case "σmax", [value]:
            return norm(algebra, "_2", value)
        case "adj", [value]:
            return algebra.adjugate(square(algebra, value, "an adjugate"))
        case "max" | "min", _ if algebra.has_entries and not algebra.spreads and not all(v.is_scalar for v in values):
            raise Unable(f"this {name} may be of all the entries, or entry by entry: write it out")
    return None


def _of_scalars(algebra: Algebra[E], name: str, *parts: E) -> E:
    variadic = name in ATOMS and ATOMS[name].variadic
    fewest, most = (2, limits.MAX_COMPARED) if variadic else _ARITY.get(name, (1, 1))
    if not fewest <= len(parts) <= most:
        count = f"{fewest} argument{'s' * (fewest > 1)}" if fewest == most else f"{fewest} to {most} arguments"
        raise Unable(f"{name} takes {count}, not {len(parts)}")
    first, last = parts[0], parts[-1]
    number, total, product, call = algebra.number, algebra.total, algebra.product, algebra.call
    match name:
        case "log" if len(parts) == 2:
            return product(call("log", first), reciprocal(algebra, call("log", last)))
        case "Rational" if len(parts) == 2:
            return product(first, reciprocal(algebra, last))
        case "Rational":
            return first
        case "root" | "cbrt":
            degree = last if name == "root" else number(3)
            if (algebra.rational(degree) or 0) % 2 != 1:
                return algebra.power(first, reciprocal(algebra, degree))
            # An odd root of a negative number is real.
            return product(call("sign", first), algebra.power(call("abs", first), reciprocal(algebra, degree)))
        case "coth" | "csch":
            return reciprocal(algebra, call("tanh" if name == "coth" else "sinh", first))
        case "log1p":
            return call("log", total(number(1), first))
        case "expm1":
            return total(call("exp", first), number(-1))
        case "atanh":
            above, below = (call("log", total(number(1), u)) for u in (first, algebra.negated(first)))
            return product(number(Fraction(1, 2)), total(above, algebra.negated(below)))
        case "acosh":
            return call("log", total(first, call("sqrt", total(product(first, first), number(-1)))))
        case "Heaviside":
            middle = algebra.choice(first, ">=", last if len(parts) == 2 else number(Fraction(1, 2)), number(0))
            return algebra.choice(first, ">", number(1), middle)
        case "factorial":
            if (n := algebra.rational(first)) is None or n < 0 or n.denominator > 1:
                raise Unable("a factorial needs a whole number that is not negative")
            if n > limits.MAX_FACTORIAL:
                raise LimitError(f"a factorial is too large: the limit is {limits.MAX_FACTORIAL:,}!")
            return total(number(math.factorial(int(n))), product(number(0), first))  # It needs what n needs.
    if name not in ATOMS:
        raise Unable(f"{name} does not give a number here: for vectors and matrices, {algebra.advice}")
    return call(name, *parts)
