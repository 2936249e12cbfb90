"""Orthogonal directions with whole coordinates, and the symmetric matrices that have them as eigenvectors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import sympy

from symgd.strategies.choices import Choices

Direction = tuple[int, ...]
_TURNS = ((1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (2, -1))


def symbols(dimension: int) -> tuple[sympy.Symbol, ...]:
    names = "xyz"[:dimension] if dimension <= 3 else [f"x{k + 1}" for k in range(dimension)]
    return tuple(map(sympy.Symbol, names))


def length2(direction: Direction) -> int:
    return sum(a * a for a in direction)


def along(direction: Direction, point: Sequence[sympy.Expr]) -> sympy.Expr:
    return sympy.Add(*(a * x for a, x in zip(direction, point, strict=True)))


def frame(choices: Choices, dimension: int) -> list[Direction]:
    """The axes, turned in pairs. If u ⊥ v, then pu + qv ⊥ p‖u‖²v − q‖v‖²u."""
    rows = [tuple(int(i == j) for j in range(dimension)) for i in range(dimension)]
    for i in (*range(0, dimension - 1, 2), *range(1, dimension - 1, 2)):
        (p, q), u, v = choices.pick(_TURNS), rows[i], rows[i + 1]
        rows[i], rows[i + 1] = _mixed(p, u, q, v), _mixed(-q * length2(v), u, p * length2(u), v)
    return rows


def _mixed(p: int, u: Direction, q: int, v: Direction) -> Direction:
    entries = [p * a + q * b for a, b in zip(u, v, strict=True)]
    return tuple(entry // math.gcd(*entries) for entry in entries)


def symmetric(choices: Choices, spectrum: Sequence[Fraction]) -> sympy.ImmutableMatrix:
    """Σ λ·uuᵀ/‖u‖² over a frame, whose eigenvalues are exactly the λ."""
    size = len(spectrum)
    parts = [(value / length2(u), u) for value, u in zip(spectrum, frame(choices, size), strict=True)]
    return sympy.ImmutableMatrix(size, size, lambda i, j: sum(c * u[i] * u[j] for c, u in parts if u[i] and u[j]))
