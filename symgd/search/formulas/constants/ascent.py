"""Where a function of many variables seems to curve most. Floats propose the point and the direction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.vectorised import applied
from symgd.core.budget import Budget
from symgd.core.terms import Term, add, num, subterms
from symgd.kernel.formulas.bends import Bend
from symgd.kernel.formulas.convexity import exponents
from symgd.kernel.formulas.curvature import Curvature
from symgd.search.formulas.constants.layers import Layer, layers_of, widest_pair
from symgd.search.formulas.forms.floats import affine_row, as_float
from symgd.search.formulas.forms.templates import template
from symgd.search.sampling import Point

Array: TypeAlias = Any
_WORK = 3_000_000
"""About how many operations on arrays all the ascents may take."""
_INSET = 1e-13
"""How far from an end of its span a coordinate stays, as a share of its size."""


class Terrain:
    """f as a quadratic plus an outer function of Ax + b, without parameters."""

    def __init__(self, budget: Budget, question: Curvature) -> None:
        self.budget, self.names = budget, question.variables
        quadratic, self.layers = layers_of(question.f, self.names, question.domain)
        outer, self._inner, forms = template(add(*(layer.weight * layer.term for layer in self.layers)), self.names)
        self._slopes = gradient(outer, self._inner)
        self._parts = list(subterms(*self._slopes))
        self._constants = {part: as_float(part) for part in self._parts if not part.free}
        self._rows: dict[Term, Array] = {}
        self.rows, self.shifts = self._affine(forms)
        self.flat = np.array([list(map(as_float, row)) for row in hessian(quadratic, self.names)])
        self.spans = list(map(question.domain.span, self.names))
        self.low = np.array([-np.inf if s.low is None else as_float(s.low) for s in self.spans])
        self.high = np.array([np.inf if s.high is None else as_float(s.high) for s in self.spans])
        self._steps = min(400, _WORK // (len(self._parts) + 40 * len(self.names)) // 6)

    def _affine(self, forms: Any) -> tuple[Array, Array]:
        for form in forms:
            if form not in self._rows:
                self._rows[form] = affine_row(form, self.names)
        table = np.array([self._rows[form] for form in forms]).reshape(len(forms), len(self.names) + 1)
        return table[:, :-1], table[:, -1]

    def _gradients(self, points: Array) -> Array:
        """Of the outer part, at each row of points."""
        known: dict[Term, Array] = dict(self._constants)
        values = dict(zip(self._inner, self.rows @ points.T + self.shifts[:, None], strict=True))
        for part in self._parts:
            if part.free:
                known[part] = values[part.value] if part.op == "var" else applied(part, known)
        return np.array([np.broadcast_to(known[s], len(points)) for s in self._slopes]).T @ self.rows

    def top(self, x: Array) -> tuple[float, Array, Array]:
        """λmax, its eigenvector and its gradient, by differences of gradients."""
        self.budget.check()
        unit, size = 1 / max(np.abs(self.rows).max(), 1e-300), len(x)
        inset = np.minimum(2e-4 * unit, (self.high - self.low) / 2)
        x, steps = np.clip(x, self.low + inset, self.high - inset), 1e-5 * unit * np.eye(size)
        slopes = self._gradients(np.vstack([x + steps, x - steps]))
        matrix = self.flat + (slopes[:size] - slopes[size:]) / (2e-5 * unit)
        if not np.isfinite(matrix).all():
            return -np.inf, np.eye(size)[0], np.zeros(size)
        values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
        rise = np.array([1, -2, 1]) @ self._gradients(x + np.outer([1, 0, -1], vectors[:, -1]) * 1e-4 * unit)
        return values[-1], vectors[:, -1], np.nan_to_num(rise / (1e-4 * unit) ** 2)

    def summits(self, peaks: Mapping[Layer, Term], inside: Point) -> list[tuple[Array, Array]]:
        """Points and directions, the best first. `peaks` say where the outer function of a layer curves most."""
        from scipy.optimize import minimize

        with np.errstate(all="ignore"):
            starts = [np.clip(x, self.low, self.high) for x in self._starts(peaks, inside)]
            ranked = sorted(((self.top(x)[0], k) for k, x in enumerate(starts)), reverse=True)
            found, bounds = [], list(zip(self.low, self.high, strict=True))
            for value, k in ranked[: 6 if len(self.names) <= 50 else 2]:
                scale = abs(value) if np.isfinite(value) and value else 1.0

                def fall(x: Array, scale: float = scale) -> tuple[float, Array]:
                    height, _, rise = self.top(x)
                    return min(-height / scale, 1e30), -rise / scale

                limits = {"maxfun": min(self._steps, 80), "ftol": 1e-11, "gtol": 1e-8, "maxls": 8}
                end = minimize(fall, starts[k], jac=True, method="L-BFGS-B", bounds=bounds, options=limits).x
                x = end if (reached := self.top(end)[0]) > value + 1e-9 * scale else starts[k]
                found.append((max(value, reached), x, self.top(x)[1]))
        return [(x, v) for value, x, v in sorted(found, key=lambda summit: -summit[0]) if np.isfinite(value)]

    def _starts(self, peaks: Mapping[Layer, Term], inside: Point) -> Iterator[Array]:
        draw = np.random.default_rng(0)
        yield (base := np.array([as_float(inside[name]) for name in self.names]))
        yield (fitted := np.linalg.lstsq(self.rows, -self.shifts)[0])
        if peaks:
            rows, shifts = self._affine([layer.shape.forms[0] for layer in peaks])
            gaps, weights = np.array(list(map(as_float, peaks.values()))) - shifts, np.ones(len(peaks))
            for _ in range(3):  # The rows that lie along the eigenvector matter most.
                yield (fitted := np.linalg.lstsq(rows * weights[:, None], gaps * weights)[0])
                weights = np.abs(rows @ self.top(np.clip(fitted, self.low, self.high))[1]) + 1e-6
        for layer in self.layers[:2]:
            yield from self._on_an_edge([u for _, u in exponents(layer.term, self.names) or ()])
        reach = 1 / max(np.linalg.norm(self.rows, axis=1).mean(), 1e-300)
        yield from (fitted + draw.normal(size=len(base)) * reach * size for size in (0.3, 1, 1, 3))
        if np.isfinite(self.low).any() or np.isfinite(self.high).any():
            low, high = (np.where(np.isfinite(end), end, base) for end in (self.low, self.high))
            slant = self.top(np.clip(base, self.low, self.high))[1] > 0
            yield from (low, high, np.where(slant, low, high), np.where(slant, high, low))
            yield from (draw.uniform(low, high) for _ in range(8))

    def _on_an_edge(self, forms: list[Term]) -> Iterator[Array]:
        """A point at which the two exponents whose rows are farthest apart are both 0, and far above the others."""
        from scipy.optimize import linprog

        if len(forms) > 1 and (pair := widest_pair(forms, self.names)) is not None:
            (rows, shifts), (_, i, j) = self._affine(forms), pair
            rest = [k for k in range(len(forms)) if k not in (i, j)]
            gaps, above = rows - rows[i], shifts[i] - shifts
            tie = {"A_eq": gaps[[j]], "b_eq": above[[j]], "bounds": (None, None)}
            found = linprog(np.zeros(len(self.names)), gaps[rest], above[rest] - 40, **tie)
            yield from [found.x] if found.success else []

    def bend(self, x: Array, direction: Array, digits: int = 10) -> Bend:
        """The same in exact numbers."""
        point = {}
        for name, value, span, low, high in zip(self.names, x.tolist(), self.spans, self.low, self.high, strict=True):
            point[name] = _short(value, digits)
            for end, is_open, gap, side in (
                (span.low, span.low_open, value - low, 1),
                (span.high, span.high_open, high - value, -1),
            ):
                if end is not None and gap <= 10.0**-digits * max(1, abs(value)):
                    point[name] = end + side * is_open * Fraction(str(_INSET))
        steps = np.rint(direction / np.abs(direction).max() * 10**digits).astype(np.int64)
        steps //= np.gcd.reduce(steps)
        return Bend(point, {name: num(int(step)) for name, step in zip(self.names, steps, strict=True) if step})


def _short(value: float, digits: int) -> Term:
    """A simple fraction that is as close as so many decimals are, or else those."""
    simple = Fraction(value).limit_denominator(64)
    return num(simple if abs(simple - value) < 10.0**-digits else Fraction(f"{value:.{digits + 2}g}"))
