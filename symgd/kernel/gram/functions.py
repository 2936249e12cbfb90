"""The explicit functions that counterexamples are made of, and what they need in order to fit a setting."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, permutations
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram.ratios import ZERO, Ratio, Stored
from symgd.kernel.gram.regions import Constraint, implied
from symgd.kernel.theorems import Record, Rejected, require

Coordinates: TypeAlias = tuple[fmpq, ...]


def dot(u: Coordinates, v: Coordinates) -> fmpq:
    return sum((a * b for a, b in zip(u, v, strict=True)), fmpq(0))


def moved(x: Coordinates, scale: fmpq | int, v: Coordinates) -> Coordinates:
    return tuple(a + scale * b for a, b in zip(x, v, strict=True))


def derived(p: fmpq_poly, order: int) -> fmpq_poly:
    return derived(p.derivative(), order - 1) if order else p


class Spline(Stored, Record, eq=False):
    """A function of one variable: a polynomial between each two breaks."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[fmpq_poly, ...]

    @staticmethod
    def from_parts(breaks: tuple[fmpq, ...], pieces: tuple[tuple[fmpq, ...], ...]) -> Spline:
        return Spline(breaks, tuple(fmpq_poly(list(piece)) for piece in pieces))

    def parts(self) -> tuple[Any, ...]:
        return self.breaks, [piece.coeffs() for piece in self.pieces]

    def at(self, x: fmpq, order: int = 0) -> fmpq:
        return derived(self.pieces[sum(x > b for b in self.breaks)], order)(x)

    def is_smooth(self, order: int) -> bool:
        joins = zip(self.breaks, pairwise(self.pieces), strict=True)
        meet = all(derived(p - q, k)(b) == 0 for b, (p, q) in joins for k in range(order + 1))
        return meet and all(a < b for a, b in pairwise(self.breaks))

    def within(self, order: int, side: int, level: fmpq) -> Iterator[Sign]:
        """Premises for: on each piece this derivative is at most the level, or with `side` -1 at least."""
        x = Ratio.symbol("x")
        for low, high, p in zip((None, *self.breaks), (*self.breaks, None), self.pieces, strict=True):
            span = tuple(Constraint((x - end) * k, ">=") for end, k in ((low, 1), (high, -1)) if end is not None)
            room = sum((x**k * c for k, c in enumerate((level - derived(p, order)).coeffs())), ZERO)
            yield from implied(span, [Constraint(room * side, ">=")])


class Separable(Record, eq=False):
    """A sum of one spline for each coordinate."""

    splines: tuple[Spline, ...]

    @property
    def dimension(self) -> int:
        return len(self.splines)

    def value(self, x: Coordinates) -> fmpq:
        return sum((s.at(c) for s, c in zip(self.splines, x, strict=True)), fmpq(0))

    def gradient(self, x: Coordinates) -> Coordinates:
        return tuple(s.at(c, 1) for s, c in zip(self.splines, x, strict=True))

    def hessian(self, x: Coordinates, v: Coordinates) -> Coordinates:
        return tuple(s.at(c, 2) * k for s, c, k in zip(self.splines, x, v, strict=True))

    def between(self, x: Coordinates, y: Coordinates) -> Coordinates:
        """A point strictly inside the segment at which Taylor's theorem holds with equality."""
        step = moved(y, -1, x)
        needed = 2 * (self.value(y) - self.value(x) - dot(self.gradient(x), step))
        bends = (derived(p, 2) for p in self.splines[0].pieces if step[0])
        for share in (fmpq(1, 2), *(((needed / step[0] ** 2 - h[0]) / h[1] - x[0]) / step[0] for h in bends if h[1])):
            if 0 < share < 1 and dot(step, self.hessian(z := moved(x, share, step), step)) == needed:
                return z
        raise Rejected("no intermediate point was found")

    def fits(self, order: int, bounds: list[tuple[int, fmpq]], minimizers: list[Coordinates]) -> Iterator[Sign]:
        """Premises for: it has this many continuous derivatives, these bounds on curvature, and these minimisers."""
        for i, spline in enumerate(self.splines):
            require(spline.is_smooth(order), "the pieces do not join")
            yield from (sign for side, bound in bounds for sign in spline.within(2, side, bound))
            yield from (sign for x in minimizers for sign in spline.within(0, -1, spline.at(x[i])))


class Interpolant(Record, eq=False):
    """The largest function of curvature at least `low` below parabolas of curvature `high` through given triples.

    It takes the given values and gradients, and has curvature in [low, high], exactly when each two triples satisfy the
    interpolation inequality (Taylor, Hendrickx and Glineur, 2017). It need not have a Hessian.
    """

    low: fmpq
    high: fmpq
    table: tuple[tuple[Coordinates, fmpq, Coordinates], ...]
    """Triples x, f(x), ∇f(x)."""

    @property
    def dimension(self) -> int:
        return len(self.table[0][0])

    def _row(self, x: Coordinates) -> tuple[Coordinates, fmpq, Coordinates]:
        require(rows := [row for row in self.table if row[0] == x], "the table does not hold that point")
        return rows[0]

    def value(self, x: Coordinates) -> fmpq:
        return self._row(x)[1]

    def gradient(self, x: Coordinates) -> Coordinates:
        return self._row(x)[2]

    def fits(self, order: int, bounds: list[tuple[int, fmpq]], minimizers: list[Coordinates]) -> Iterator[Sign]:
        """With `low` <= 0 the function is nowhere below the lowest vertex of its parabolas."""
        require(order == 1 and self.low < self.high, "there need be no such function")
        require(all(side * (bound - c) >= 0 for side, bound in bounds for c in (self.low, self.high)), "too curved")
        for (x, fx, gx), (y, fy, gy) in permutations(self.table, 2):
            step = moved(y, -1, x)
            change = moved(moved(gy, -1, gx), -self.low, step)
            excess = fy - fx - dot(gx, step) - self.low * dot(step, step) / 2
            require(2 * (self.high - self.low) * excess >= dot(change, change), "no function goes through the table")
        for _, least, slope in map(self._row, minimizers):
            vertices = self.high > 0 and all(f - dot(g, g) / (2 * self.high) >= least for _, f, g in self.table)
            require(not any(slope) and (self.low >= 0 or vertices), "not a minimiser")
        return iter(())
