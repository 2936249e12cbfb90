"""Formulas as functions of mpmath numbers, with every digit right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import mpmath
from flint import arb

from symgd.calculus.landscape import Enclosures, Landscape
from symgd.core.balls import Coordinate, as_ball, as_term, precision
from symgd.core.domain import Condition
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.terms import ZERO, Term, natural
from symgd.descent.numbers import MAX_DIGITS, Real, binary, is_sharp, magnitude, midpoint, real, rounded, working_bits
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.names import declared
from symgd.inputs.objective import Objective, listed
from symgd.inputs.regions import assumed
from symgd.inputs.sources import Source, as_list, is_sequence
from symgd.inputs.values import constant, whole
from symgd.syntax.tables import Table
from symgd.wording.balls import about

_EXTRA_BITS = (32, 256, 2048)
_LAST_BITS = (16_384, 131_072)
_MATRIX_RANGE = 2**8192
_CONSTANTS = (
    (mpmath.pi, "pi"),
    (mpmath.degree, "pi/180"),
    (mpmath.e, "exp(1)"),
    (mpmath.ln2, "log(2)"),
    (mpmath.ln10, "log(10)"),
    (mpmath.phi, "(1 + sqrt(5))/2"),
)


def lambdify(expression: Any, variables: Any = None, digits: int = 50) -> Callable[..., Any]:
    """A function that takes one number for each variable, and gives the value of `expression` to `digits` digits.

    The expression is text, a SymPy expression or matrix, a list of them, or an objective. A matrix gives an
    `mpmath.matrix`, and a list a list. Arguments are exact: a float means the decimal that it shows. The precision
    rises until Arb certifies the digits, and a point where the formula as written is undefined raises `DomainError`.

    >>> print(lambdify("log(1 + exp(-x))", "x", digits=20)(200))
    1.3838965267367375306e-87
    """
    digits, variables = whole(digits, "digits", 1, MAX_DIGITS), listed(variables, "variables")
    if isinstance(expression, FiniteSum):
        names = tuple(declared(variables, "variables")) or expression.variables + expression.parameters
        if set(names) != {*expression.variables, *expression.parameters}:
            raise InputError(f"the model's names are {', '.join(expression.vocabulary.names)}; list each once")
        landscape = replace(Landscape.of(expression, {}), variables=names)
        return _Function(landscape, [landscape.term + landscape.loss], digits, lambda values: values[0])
    source = Source.declaring(variables, None)
    found = source.value(expression)
    entries = found.entries if isinstance(found, Table) else (found,)
    own = expression.variables + expression.parameters if isinstance(expression, Objective) else ()
    names = tuple(declared(variables, "variables")) or own or tuple(sorted(source.names, key=natural))
    conditions = [condition for entry in entries for condition in entry.conditions]
    conditions += expression.on.conditions if isinstance(expression, Objective) else assumed(source.symbols)
    if missing := source.names.union(*(condition.free for condition in conditions)).difference(names):
        raise InputError(f"the formula holds {min(missing, key=natural)}: list it in variables")

    def shaped(values: list[Real]) -> Any:
        if not isinstance(found, Table):
            return values[0]
        rows = [values[k : k + found.shape[1]] for k in range(0, len(values), found.shape[1])]
        if isinstance(expression, list | tuple):
            return rows if is_sequence(expression[0]) else values
        if any(abs(magnitude(value)) > _MATRIX_RANGE for value in values):
            raise LimitError("an entry is too near 0, or too large, for mpmath to print a matrix; ask for a list")
        return mpmath.matrix(rows)

    landscape = Landscape(names, ZERO, tuple(dict.fromkeys(conditions)), ())
    return _Function(landscape, [entry.term for entry in entries], digits, shaped)


class _Function:
    def __init__(self, landscape: Landscape, terms: Sequence[Term], digits: int, shaped: Callable[..., Any]) -> None:
        self._landscape, self._terms, self._digits, self._shaped = landscape, terms, digits, shaped
        self._conditions: tuple[Condition, ...] = (*landscape.on, *landscape.conditions)
        self._f = Enclosures(landscape)
        self._tape = self._f.tape(terms)
        self._bits = working_bits(digits)

    def __call__(self, *arguments: Any) -> Any:
        names = self._landscape.variables
        values = as_list(arguments[0]) if len(arguments) == 1 and is_sequence(arguments[0]) else arguments
        values = [value[0] if is_sequence(value) and len(value) == 1 else value for value in values]
        if len(values) != len(names):
            raise InputError(f"the function takes a number for each of ({', '.join(names)}), and got {len(values)}")
        point = [_coordinate(value, name, self._bits) for value, name in zip(values, names, strict=True)]
        self._require_defined(point)
        results: list[Real | None] = [None] * len(self._terms)
        self._enclose(point, results, _EXTRA_BITS)
        # A ball around 0, or on both sides of a branch, never narrows.
        for k, term in enumerate(self._terms):
            if results[k] is None:
                with suppress(LimitError, Undecided):
                    exact = self._landscape.exact_mean(term, list(map(as_term, point)))
                    results[k] = real(rounded(exact, self._bits), self._digits)
        self._enclose(point, results, _LAST_BITS)
        if any(result is None for result in results):
            raise LimitError("the value is too large, or cancels too far, for its digits to be certified")
        return self._shaped(results)

    def _require_defined(self, point: list[Coordinate]) -> None:
        with precision(self._bits):
            if self._f.meets(self._conditions, list(map(as_ball, point))):
                return
        exact = list(map(as_term, point))
        for condition in self._conditions:
            if not self._landscape.exactly_meets([condition], exact):
                raise DomainError(
                    f"the formula is undefined at {about(self._landscape.variables, point)}: it needs {condition}"
                )

    def _enclose(self, point: list[Coordinate], results: list[Real | None], extras: Sequence[int]) -> None:
        for extra in extras:
            if all(result is not None for result in results):
                return
            with precision(self._bits + extra):
                for k, value in enumerate(self._f.mean(self._tape, list(map(as_ball, point)))):
                    if is_sharp(value, self._bits):
                        results[k] = real(midpoint(value, self._bits), self._digits)


def _coordinate(value: Any, name: str, bits: int) -> Coordinate:
    if isinstance(value, mpmath.mp.constant):
        value = next((text for known, text in _CONSTANTS if value is known), None) or value(prec=2 * bits)
    if isinstance(value, arb):
        raise InputError(f"{name} must be a number, not a ball; pass its midpoint")
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return binary(value)
    return constant(value, name)
