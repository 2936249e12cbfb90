"""The explicit functions of a counterexample. Their arguments may hold unknowns, about which `decide` is asked."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import pairwise, permutations, zip_longest
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from symgd.core.terms import compares
from symgd.kernel.theorems import Record, Rejected, require

Number: TypeAlias = Any
"""An `fmpq`, or a `Term` once something irrational or unknown is in it."""
Coordinates: TypeAlias = tuple[fmpq, ...]
"""Those that are left out at the end are 0."""
Decide: TypeAlias = Callable[[Number, str], bool]
"""Whether `number relation 0`."""
NOUGHT = fmpq(0)


def dot(u: Coordinates, v: Coordinates) -> Number:
    return sum((a * b for a, b in zip(u, v, strict=False)), NOUGHT)


def moved(x: Coordinates, scale: Number, v: Coordinates) -> Coordinates:
    return tuple(a + scale * b for a, b in zip_longest(x, v, fillvalue=NOUGHT))


def combined(parts: Iterable[tuple[Number, Coordinates]]) -> Coordinates:
    return reduce(lambda total, part: moved(total, *part), parts, ())


def derived(piece: Coordinates, order: int) -> fmpq_poly:
    return derived(piece, order - 1).derivative() if order else fmpq_poly(list(piece))


class Spline(Record):
    """A function of one variable: a polynomial between each two breaks. At a kink it has the least slope between."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[Coordinates, ...]
    """The coefficients of each, from the constant up."""

    def at(self, x: Number, order: int = 0, decide: Decide = compares) -> Number:
        k = next((k for k, b in enumerate(self.breaks) if not decide(x - b, ">")), len(self.breaks))
        if order == 1 and self.breaks[k:] and len({*self.ends(k, 1)}) > 1 and decide(x - self.breaks[k], "=="):
            return sorted([*self.ends(k, 1), NOUGHT])[1]
        p = derived(self.pieces[k], order)
        return p(x) if isinstance(x, fmpq) else sum((c * x**n if n else c for n, c in enumerate(p) if c), NOUGHT)

    def ends(self, k: int, order: int) -> list[fmpq]:
        """This derivative from the left and from the right of a break."""
        return [derived(piece, order)(self.breaks[k]) for piece in self.pieces[k : k + 2]]

    def is_curved(self, side: int, bound: Number, x: Number, decide: Decide) -> bool:
        """Whether the kinks, and the piece that x lies in, allow this `Curvature`."""
        kinks = (self.ends(k, 1) for k in range(len(self.breaks)))
        return all(side * (a - b) >= 0 for a, b in kinks) and decide(side * (bound - self.at(x, 2, decide)), ">=")


class Separable(Record):
    """A sum of one spline for each coordinate."""

    splines: tuple[Spline, ...]
    dimension = property(lambda self: len(self.splines))

    def each(self, x: Coordinates, order: int, decide: Decide = compares) -> Coordinates:
        return tuple(s.at(c, order, decide) for s, c in zip_longest(self.splines, x, fillvalue=NOUGHT))

    def value(self, x: Coordinates, decide: Decide = compares) -> Number:
        return sum(self.each(x, 0, decide), NOUGHT)

    def gradient(self, x: Coordinates, decide: Decide = compares) -> Coordinates:
        return self.each(x, 1, decide)

    def hessian(self, x: Coordinates, v: Coordinates, decide: Decide = compares) -> Coordinates:
        return tuple(h * k for h, k in zip_longest(self.each(x, 2, decide), v, fillvalue=NOUGHT))

    def between(self, x: Coordinates, y: Coordinates) -> Coordinates:
        """A point strictly inside the segment at which Taylor's theorem holds with equality."""
        require(all(isinstance(c, fmpq) for c in x + y), "the ends are not rational")
        step = moved(y, -1, x := moved(x, 0, (NOUGHT,)))
        needed = 2 * (self.value(y) - self.value(x) - dot(self.gradient(x), step))
        bends = (derived(p, 2) for p in self.splines[0].pieces if step[0])
        for share in (fmpq(1, 2), *(((needed / step[0] ** 2 - h[0]) / h[1] - x[0]) / step[0] for h in bends if h[1])):
            if 0 < share < 1 and dot(step, self.hessian(z := moved(x, share, step), step)) == needed:
                return z
        raise Rejected("no intermediate point was found")

    def require_order(self, order: int) -> None:
        """It is continuous, with this many continuous derivatives."""
        for s in self.splines:
            require(len(s.pieces) == len(s.breaks) + 1 and all(a < b for a, b in pairwise(s.breaks)), "not a spline")
            jumps = (len({*s.ends(k, n)}) > 1 for k in range(len(s.breaks)) for n in range(order + 1))
            require(not any(jumps), "the pieces do not join")


class Interpolant(Record, eq=False):
    """The largest function of curvature at least `low` below parabolas of curvature `high` through given triples.

    It takes the given values and gradients, and has curvature in [low, high], exactly when each two triples satisfy the
    interpolation inequality (Taylor, Hendrickx and Glineur, 2017). It need not have a Hessian.
    """

    low: fmpq
    high: fmpq
    table: tuple[tuple[Coordinates, fmpq, Coordinates], ...]
    """Triples x, f(x), ∇f(x)."""
    dimension = property(lambda self: len(self.table[0][0]))

    def _row(self, x: Coordinates) -> tuple[Coordinates, fmpq, Coordinates]:
        require(rows := [row for row in self.table if row[0] == moved(x, 0, row[0])], "the table lacks that point")
        return rows[0]

    def value(self, x: Coordinates, decide: Decide = compares) -> fmpq:
        return self._row(x)[1]

    def gradient(self, x: Coordinates, decide: Decide = compares) -> Coordinates:
        return self._row(x)[2]

    def require_order(self, order: int) -> None:
        require(order < 2 and self.low < self.high, "there need be no such function")
        require(all(len(x) == len(g) == self.dimension for x, _, g in self.table), "the dimensions differ")
        for (x, fx, gx), (y, fy, gy) in permutations(self.table, 2):
            step = moved(y, -1, x)
            change = moved(moved(gy, -1, gx), -self.low, step)
            excess = fy - fx - dot(gx, step) - self.low * dot(step, step) / 2
            require(2 * (self.high - self.low) * excess >= dot(change, change), "no function goes through the table")

    def is_least(self, x: Coordinates) -> bool:
        """With `low` <= 0 the function is nowhere below the lowest vertex of its parabolas."""
        _, least, slope = self._row(x)
        vertices = self.high > 0 and all(f - dot(g, g) / (2 * self.high) >= least for _, f, g in self.table)
        return not any(slope) and (self.low >= 0 or vertices)
