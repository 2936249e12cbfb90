"""Functions and sets with exact values: sums of piecewise polynomials along orthogonal axes, and boxes."""

from dataclasses import dataclass
from fractions import Fraction as Q
from itertools import pairwise, permutations
from math import inf, isqrt

import mpmath
import numpy as np
import sympy


def exact(number):
    """An irrational number is taken to 60 digits."""
    number = sympy.Rational(number if number.is_Rational else number.evalf(60))
    return Q(int(number.p), int(number.q))


def rounded(function, x):
    with mpmath.workdps(70):
        return Q(str(function(mpmath.mpf(x.numerator) / x.denominator)))


def root(x):
    """The square root if it is rational, and otherwise just above it."""
    near = Q(isqrt(x.numerator), isqrt(x.denominator))
    return near if near**2 == x else rounded(mpmath.sqrt, x) + Q(1, 10**60)


def vector(entries):
    return np.array([Q(entry) for entry in entries], dtype=object)


def at(poly, t):
    return sum((c * t**k for k, c in enumerate(poly)), Q(0))


def derived(poly):
    return [k * c for k, c in enumerate(poly)][1:] or [Q(0)]


def plus(p, q):
    return [sum(r[k] for r in (p, q) if k < len(r)) for k in range(max(len(p), len(q)))]


def lowest(poly, a, b):
    """The infimum of a polynomial on [a, b], and a place where it is attained."""
    poly = list(np.trim_zeros(np.array(poly, dtype=object), "b"))
    if len(poly) > 1 and ((b == inf and poly[-1] < 0) or (a == -inf and poly[-1] * (-1) ** len(poly) > 0)):
        return -inf, None
    if len(poly) > 3:
        turns = map(exact, sympy.Poly(derived(poly)[::-1], sympy.Symbol("t")).real_roots())
    else:
        turns = [-poly[1] / (2 * poly[2])] if len(poly) == 3 else [Q(0)]
    return min((at(poly, t), t) for t in (a, b, *turns) if a <= t <= b and abs(t) != inf)


@dataclass(frozen=True)
class Curve:
    """A function of one number. Each piece is a list of coefficients, and ends at its break."""

    breaks: list
    pieces: list

    def piece(self, t, is_right=False):
        return self.pieces[sum(b < t or (is_right and b == t) for b in self.breaks)]

    def slopes(self, t):
        return at(derived(self.piece(t)), t), at(derived(self.piece(t, True)), t)

    def least(self, change=list):
        """The infimum, and its place, once each piece is changed."""
        spans = zip(self.pieces, pairwise([-inf, *self.breaks, inf]), strict=True)
        return min((lowest(change(piece), *span) for piece, span in spans), key=lambda pair: pair[0])

    def bend(self, sign):
        """The least curvature of sign times the function. A kink the wrong way makes it -inf."""
        if any(sign * (right - left) < 0 for left, right in map(self.slopes, self.breaks)):
            return -inf
        return self.least(lambda p: [sign * c for c in derived(derived(p))])[0]

    @staticmethod
    def drawn(rng, centre, slope, curvatures, kinks):
        """`slope` is a subgradient at `centre`."""
        breaks, pieces = [centre], []
        for side in (-1, 1):
            t, v, s = centre, Q(0), slope
            for more in reversed(range(rng.choice((1, 1, 2, 3)))):
                c, s = rng.choice(curvatures), s + side * rng.choice(kinks)
                piece = [v - s * t + c * t * t / 2, s - c * t, Q(c) / 2]
                pieces.insert(0 if side < 0 else len(pieces), piece)
                if more:
                    breaks.append(t := t + side * Q(rng.randint(1, 8), 4))
                    v, s = at(piece, t), at(derived(piece), t)
        return Curve(sorted(breaks), pieces)

    @staticmethod
    def read(formula, x):
        tests = formula.atoms(sympy.core.relational.Relational)
        breaks = sorted({exact(r) for test in tests for r in sympy.Poly(test.lhs - test.rhs, x).real_roots()})
        inside = [(a + b) / 2 for a, b in pairwise([breaks[0] - 1, *breaks, breaks[-1] + 1])] if breaks else [0]
        chosen = (formula.xreplace({test: test.subs(x, t) for test in tests}) for t in inside)
        curve = Curve(breaks, [list(map(exact, sympy.Poly(piece, x).all_coeffs()[::-1])) for piece in chosen])
        if any(at(curve.piece(b), b) != at(curve.piece(b, True), b) for b in breaks):
            raise ValueError(f"{formula} has a jump")
        return curve


class Function:
    """One curve for each coordinate of `mirror @ x`, added up. The mirror is its own inverse."""

    def __init__(self, curves, mirror=None):
        self.curves = curves
        self.mirror = np.eye(len(curves), dtype=object) if mirror is None else mirror

    @staticmethod
    def drawn(rng, centre, slope, curvatures, kinks=(0,)):
        normal = vector(rng.randint(1, 4) for _ in centre)
        mirror = np.eye(len(centre), dtype=object) - 2 * np.outer(normal, normal) / (normal @ normal)
        pairs = zip(mirror @ centre, mirror @ slope, strict=True)
        return Function([Curve.drawn(rng, *pair, curvatures, kinks) for pair in pairs], mirror)

    @staticmethod
    def read(formula, size):
        formula = sympy.S(formula)
        letter = next((x.name[0] for x in formula.free_symbols), "x")
        named = {x.name: x for x in formula.free_symbols}
        xs = [named.get(n, sympy.Symbol(n)) for n in ([f"{letter}{i + 1}" for i in range(size)] * (size > 1) or letter)]
        curves = []
        for x in xs[:0:-1]:
            formula, own = formula.as_independent(x, as_Add=True)
            curves.insert(0, Curve.read(own, x))
        return Function([Curve.read(formula, xs[0]), *curves])

    def along(self, x):
        return zip(self.curves, self.mirror @ x, strict=True)

    def __call__(self, x):
        return sum(at(curve.piece(t), t) for curve, t in self.along(x))

    def grad(self, x, pick=lambda left, right: max(left, min(right, 0))):
        """At a kink, the slope nearest 0 unless `pick` takes another."""
        return self.mirror @ vector(pick(*curve.slopes(t)) for curve, t in self.along(x))

    def has_subgradient(self, x, g):
        pairs = zip(self.along(x), self.mirror @ g, strict=True)
        return all(c.least(lambda p, s=s: plus(p, [0, -s]))[0] == at(c.piece(t), t) - s * t for (c, t), s in pairs)

    def prox(self, eta, x):
        def penalised(curve, t):
            return curve.least(lambda p: plus([eta * c for c in p], [0, -t, Q(1, 2)]))[1]

        return self.mirror @ vector(penalised(*pair) for pair in self.along(x))

    def curvature(self):
        return min(c.bend(1) for c in self.curves), -min(c.bend(-1) for c in self.curves)

    def is_differentiable(self):
        return all(len({*c.slopes(b)}) == 1 for c in self.curves for b in c.breaks)

    def infimum(self):
        return sum(c.least()[0] for c in self.curves)

    def steepest(self):
        """The square of the least Lipschitz constant."""
        return -sum(c.least(lambda p: -np.convolve(derived(p), derived(p)))[0] for c in self.curves)

    def is_pl(self, mu):
        def margin(curve):
            floor = 2 * mu * curve.least()[0]
            return curve.least(lambda p: plus(np.convolve(derived(p), derived(p)), [-2 * mu * c for c in p]))[0] + floor

        return self.infimum() > -inf and sum(map(margin, self.curves)) >= 0


class Table:
    """A function that is known at some points, which meet the conditions for interpolation with its curvature."""

    def __init__(self, rows, curvature):
        self.low, self.high = low, high = tuple(map(exact, curvature))
        self.rows = rows = [(vector(map(exact, x)), exact(v), vector(map(exact, g))) for x, v, g in rows]
        if not all(
            v - u - (g + h) @ (y - x) / 2 >= (h - g - low * (y - x)) @ (h - g - high * (y - x)) / (2 * (high - low))
            for (x, u, g), (y, v, h) in permutations(rows, 2)
        ):
            raise ValueError("no function meets the table")

    def __call__(self, x):
        return {tuple(p): v for p, v, _ in self.rows}[tuple(x)]

    def grad(self, x):
        return {tuple(p): g for p, _, g in self.rows}[tuple(x)]

    def curvature(self):
        return self.low, self.high

    def is_differentiable(self):
        return True

    def has_subgradient(self, x, g):
        if self.low >= 0:
            return (self.grad(x) == g).all()
        floors = (v - g @ p - (h - g) @ (h - g) / (2 * self.high) for p, v, h in self.rows)
        return min(floors) >= self(x) - g @ x


@dataclass(frozen=True)
class Box:
    sides: list
    mirror: np.ndarray

    @staticmethod
    def where(f):
        """The set on which a convex function with linear pieces is at most 0, if that is a box."""
        is_box = len(f.curves) == 1 or all(c.least()[0] == 0 for c in f.curves)
        if not is_box or f.curvature()[0] < 0 or any(any(p[2:]) for c in f.curves for p in c.pieces):
            raise ValueError("the set is not a box")
        sides = []
        for c in f.curves:
            lines = [(*p, 0)[:2] for p in c.pieces]
            low = max((-a / b for a, b in lines if b < 0), default=-inf)
            sides.append((low, min((-a / b for a, b in lines if b > 0), default=inf)))
        if f.infimum() > 0:
            raise ValueError("the set is empty")
        return Box(sides, f.mirror)

    def proj(self, x):
        return self.mirror @ vector(min(max(t, a), b) for t, (a, b) in zip(self.mirror @ x, self.sides, strict=True))

    def __contains__(self, x):
        return (self.proj(x) == x).all()
