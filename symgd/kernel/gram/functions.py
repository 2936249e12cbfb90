"""The explicit functions that counterexamples are made of, with exact tests of what they satisfy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import TypeAlias

import sympy
from flint import fmpq, fmpq_poly

from symgd.kernel.gram.problems import Rejected

Coordinates: TypeAlias = tuple[fmpq, ...]


def dot(u: Coordinates, v: Coordinates) -> fmpq:
    return sum((a * b for a, b in zip(u, v, strict=True)), fmpq(0))


def moved(x: Coordinates, scale: fmpq | int, v: Coordinates) -> Coordinates:
    return tuple(a + scale * b for a, b in zip(x, v, strict=True))


def rational(q: fmpq) -> sympy.Rational:
    return sympy.Rational(int(q.p), int(q.q))


@dataclass(frozen=True)
class Spline:
    """A function of one variable: a polynomial between each two breaks, cubic at most, and quadratic at the ends."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[fmpq_poly, ...]

    def at(self, x: fmpq, order: int = 0) -> fmpq:
        return _derived(self.pieces[sum(x > b for b in self.breaks)], order)(x)

    def is_smooth(self, order: int) -> bool:
        """Whether it is well formed, and has this many continuous derivatives."""
        joins = zip(self.breaks, pairwise(self.pieces), strict=True)
        return (
            all(a < b for a, b in pairwise(self.breaks))
            and all(p.degree() <= 3 for p in self.pieces)
            and max(self.pieces[0].degree(), self.pieces[-1].degree()) <= 2
            and all(_derived(p - q, k)(b) == 0 for b, (p, q) in joins for k in range(order + 1))
        )

    def _spans(self) -> Iterator[tuple[fmpq | None, fmpq | None, fmpq_poly]]:
        return zip((None, *self.breaks), (*self.breaks, None), self.pieces, strict=True)

    def curvatures(self) -> list[fmpq]:
        """f″ is linear on each piece, so it lies between the least and the greatest of these."""
        return [_derived(p, 2)(end or 0) for low, high, p in self._spans() for end in (low, high)]

    def is_never_below(self, floor: fmpq) -> bool:
        for low, high, p in self._spans():
            if p.degree() == 3:  # It lies above the least of its Bernstein coefficients.
                assert low is not None and high is not None
                third, slope = (high - low) / 3, p.derivative()
                lowest = [p(low), p(low) + third * slope(low), p(high) - third * slope(high), p(high)]
            else:
                falls = p[2] < 0 or (p[2] == 0 and ((low is None and p[1] > 0) or (high is None and p[1] < 0)))
                if falls and (low is None or high is None):
                    return False
                vertex = -p[1] / (2 * p[2]) if p[2] else fmpq(0)
                inside = (low is None or low <= vertex) and (high is None or vertex <= high)
                lowest = [p(x) for x in (low, high, vertex if inside else None) if x is not None]
            if min(lowest) < floor:
                return False
        return True

    def expression(self, x: sympy.Symbol) -> sympy.Expr:
        pieces = [sum(rational(c) * x**k for k, c in enumerate(p.coeffs())) + sympy.S.Zero for p in self.pieces]
        tests = [*(x <= rational(b) for b in self.breaks), True]
        return sympy.Piecewise(*zip(pieces, tests, strict=True))


def _derived(p: fmpq_poly, order: int) -> fmpq_poly:
    return _derived(p.derivative(), order - 1) if order else p


@dataclass(frozen=True)
class Separable:
    """A sum of one spline for each coordinate."""

    splines: tuple[Spline, ...]

    @property
    def dimension(self) -> int:
        return len(self.splines)

    def derivatives(self, x: Coordinates, order: int) -> Coordinates:
        return tuple(s.at(c, order) for s, c in zip(self.splines, x, strict=True))

    def value(self, x: Coordinates) -> fmpq:
        return sum(self.derivatives(x, 0), fmpq(0))

    def gradient(self, x: Coordinates) -> Coordinates:
        return self.derivatives(x, 1)

    def hessian(self, x: Coordinates, v: Coordinates) -> Coordinates:
        return tuple(h * c for h, c in zip(self.derivatives(x, 2), v, strict=True))

    def between(self, x: Coordinates, y: Coordinates) -> Coordinates:
        """A point strictly inside the segment at which Taylor's theorem holds with equality."""
        step = moved(y, -1, x)
        needed = 2 * (self.value(y) - self.value(x) - dot(self.gradient(x), step))
        shares = [fmpq(1, 2)]
        if step[0]:
            bends = (_derived(p, 2) for p in self.splines[0].pieces)
            shares += [((needed / step[0] ** 2 - h[0]) / h[1] - x[0]) / step[0] for h in bends if h[1]]
        for share in shares:
            if 0 < share < 1 and dot(step, self.hessian(z := moved(x, share, step), step)) == needed:
                return z
        raise Rejected("no intermediate point was found")

    def is_smooth(self, order: int) -> bool:
        return all(s.is_smooth(order) for s in self.splines)

    def curvatures(self) -> list[fmpq]:
        return [c for s in self.splines for c in s.curvatures()]

    def is_least_at(self, x: Coordinates) -> bool:
        return all(s.is_never_below(s.at(c)) for s, c in zip(self.splines, x, strict=True))

    def described(self, letter: str) -> tuple[list[str], dict[str, sympy.Basic]]:
        symbols = sympy.symbols(f"{letter}1:{self.dimension + 1}") if self.dimension > 1 else (sympy.Symbol(letter),)
        formula = sympy.Add(*(s.expression(x) for s, x in zip(self.splines, symbols, strict=True)))
        head = f"f({', '.join(map(str, symbols))}) = "
        if isinstance(formula, sympy.Piecewise):
            cases = [f"{piece} {'otherwise' if test is sympy.true else f'if {test}'}" for piece, test in formula.args]
            shown = head + ", else ".join(cases[:-1]) + f", and {cases[-1]}"
        else:
            shown = head + str(formula)
        return [shown.replace("**", "^")], {"f": formula}


@dataclass(frozen=True)
class Interpolant:
    """The largest function of curvature at least `low` below parabolas of curvature `high` through given triples.

    It takes the given values and gradients, and has curvature in [low, high], exactly when each two triples satisfy the
    interpolation inequality (Taylor, Hendrickx and Glineur, 2017).
    """

    low: fmpq
    high: fmpq
    table: tuple[tuple[Coordinates, fmpq, Coordinates], ...]
    """Triples x, f(x), ∇f(x)."""

    @property
    def dimension(self) -> int:
        return len(self.table[0][0])

    def _row(self, x: Coordinates) -> tuple[Coordinates, fmpq, Coordinates]:
        for row in self.table:
            if row[0] == x:
                return row
        raise Rejected("the table does not hold that point")

    def value(self, x: Coordinates) -> fmpq:
        return self._row(x)[1]

    def gradient(self, x: Coordinates) -> Coordinates:
        return self._row(x)[2]

    def hessian(self, x: Coordinates, v: Coordinates) -> Coordinates:
        raise Rejected("an interpolant need not have a Hessian")

    between = hessian

    def is_smooth(self, order: int) -> bool:
        for (x, fx, gx), (y, fy, gy) in permutations(self.table, 2):
            step = moved(y, -1, x)
            change = moved(moved(gy, -1, gx), -self.low, step)
            excess = fy - fx - dot(gx, step) - self.low * dot(step, step) / 2
            if 2 * (self.high - self.low) * excess < dot(change, change):
                return False
        return order == 1 and self.low < self.high

    def curvatures(self) -> list[fmpq]:
        return [self.low, self.high]

    def is_least_at(self, x: Coordinates) -> bool:
        """With `low` <= 0 the function is nowhere below the lowest vertex of its parabolas."""
        _, least, slope = self._row(x)
        vertices = self.high > 0 and all(f - dot(g, g) / (2 * self.high) >= least for _, f, g in self.table)
        return not any(slope) and (self.low >= 0 or vertices)

    def described(self, letter: str) -> tuple[list[str], dict[str, sympy.Basic]]:
        lines = [
            f"f is the largest function with f - ({self.low / 2})*||{letter}||^2 convex that lies below each parabola",
            f"f(p) + <grad f(p), {letter} - p> + ({self.high / 2})*||{letter} - p||^2 of this table, which it meets:",
            *(f"  p = {shown(x)}: f(p) = {f}, grad f(p) = {shown(g)}" for x, f, g in self.table),
        ]
        rows = (sympy.Tuple(column(x), rational(f), column(g)) for x, f, g in self.table)
        return lines, {"table": sympy.Tuple(*rows), "curvature": sympy.Tuple(rational(self.low), rational(self.high))}


def column(x: Coordinates) -> sympy.ImmutableMatrix:
    return sympy.ImmutableMatrix([rational(c) for c in x])


def shown(x: Coordinates) -> str:
    return str(x[0]) if len(x) == 1 else f"({', '.join(map(str, x))})"


Function: TypeAlias = Separable | Interpolant
