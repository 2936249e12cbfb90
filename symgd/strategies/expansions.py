"""Taylor cases: functions with a known polynomial, and a known bound on the next derivative."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy import Rational, factorial

from symgd.inputs.objective import Objective
from symgd.strategies.choices import Choices
from symgd.strategies.frames import along, frame, length2, symbols
from symgd.strategies.functions import U

# Each φ comes with a bound on |φ⁽ᵏ⁾| over [−r, r], for k ≥ 1 and 0 < r ≤ 2.
_SERIES: tuple[tuple[sympy.Expr, Callable[[int, sympy.Rational], sympy.Expr]], ...] = (
    (sympy.exp(U), lambda k, r: sympy.ceiling(4 * sympy.exp(r)) / 4),
    (sympy.sin(U), lambda k, r: 1),
    (sympy.cos(U), lambda k, r: 1),
    ((U + 1) ** 4, lambda k, r: math.perm(4, k) * (r + 1) ** max(4 - k, 0)),
    (sympy.log(U + 3), lambda k, r: factorial(k - 1) / (3 - r) ** k),
    (1 / (U + 3), lambda k, r: factorial(k) / (3 - r) ** (k + 1)),
    (sympy.sqrt(U + 4), lambda k, r: abs(sympy.ff(Rational(1, 2), k)) * 2 / (4 - r) ** k),
    (sympy.cosh(U), lambda k, r: sympy.ceiling(4 * sympy.cosh(r)) / 4),
    (sympy.atan(U), lambda k, r: factorial(k - 1)),
    (sympy.sin(U + 1), lambda k, r: 1),
)


@dataclass(frozen=True, repr=False)
class TaylorCase:
    """`polynomial` is the Taylor polynomial of `expression` about `at`, and |remainder| ≤ `bound` on the box `on`."""

    expression: sympy.Expr
    variables: tuple[sympy.Symbol, ...]
    at: tuple[sympy.Rational, ...]
    order: int
    radius: sympy.Rational
    polynomial: sympy.Expr
    bound: sympy.Expr
    point: tuple[sympy.Rational, ...]
    """Another point of the box."""
    constant: sympy.Rational
    """A C for which `bound` ≤ C·‖x − x₀‖ⁿ⁺¹: the textbook's M/(n+1)!."""

    @cached_property
    def f(self) -> Objective:
        return Objective(self.expression, self.variables)

    @property
    def on(self) -> dict[str, tuple[sympy.Rational, sympy.Rational]]:
        return {x.name: (c - self.radius, c + self.radius) for x, c in zip(self.variables, self.at, strict=True)}

    def __repr__(self) -> str:
        return f"<{self.expression} to order {self.order} at {self.at}, within {self.radius}; point={self.point}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def expansion(choices: Choices, dimension: int, order: int) -> TaylorCase:
    """Σ c·φ(u) with u = aᵀ(x − x₀). Each remainder is at most |c|·sup|φ⁽ⁿ⁺¹⁾|·|u|ⁿ⁺¹/(n+1)!."""
    variables, directions = symbols(dimension), frame(choices, dimension)
    at = tuple(Rational(choices.rational(-2, 2, (1, 2))) for _ in variables)
    widest = max(sum(map(abs, direction)) for direction in directions)
    radius = Rational(choices.pick((1, 2, "1/2", "1/10"))) / widest
    f = polynomial = bound = constant = sympy.S.Zero
    for direction in directions + directions[:1] * choices.one_in(3):
        shape, largest = choices.pick(_SERIES)
        weight, u = Rational(choices.weight()), along(direction, [x - c for x, c in zip(variables, at, strict=True)])
        f += weight * shape.xreplace({U: u})
        for k in range(order + 1):
            polynomial += weight * shape.diff(U, k).xreplace({U: sympy.S.Zero}) / factorial(k) * u**k
        size = weight * largest(order + 1, radius * sum(map(abs, direction))) / factorial(order + 1)
        bound += size * (u if order % 2 else sympy.Abs(u, evaluate=False)) ** (order + 1)
        constant += size * (math.isqrt(length2(direction) ** (order + 1) - 1) + 1)
    point = tuple(c + radius * Rational(choices.pick((1, -1, "1/2", "-1/2", "1/3", "-3/4"))) for c in at)
    return TaylorCase(f, variables, at, order, radius, polynomial, bound, point, constant)
