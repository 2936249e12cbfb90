"""What a derivative may be within rounding of a kink, a joint or a 0/0, where one piece's formula does not tell.

Points nearby can accept an answer, since their derivatives are true ones. Rejecting one takes an enclosure of every
piece, the exact derivative, or a proof of convexity.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from symgd.testing.places import Point, askew
from symgd.testing.truth import Estimate, Truth

_CLEARANCE = 64
"""Roundings between a point and the nearest ones that are surely on one side of its kinks."""
_WIDEST = 0.01
_FURTHER = 8


@dataclass(frozen=True)
class Excess:
    """Along `direction`, a claimed gradient promises more than the `rate` at which f changes."""

    direction: np.ndarray
    rate: float


class Surroundings:
    """The derivative on two opposite sides of a point."""

    def __init__(self, truth: Truth, point: Point, format: np.finfo) -> None:
        self._truth, self._point, self._format = truth, point, format
        self._scale = float(max(map(abs, point))) or 1.0
        self._grain = max(float(format.eps), truth.rtol)
        self._closest = min(_CLEARANCE * self._grain, _WIDEST)
        self._ray = askew(len(point))
        self._rings: dict[float, np.ndarray] = {}

    @cached_property
    def unbounded(self) -> bool:
        """Whether the derivative grows without limit towards the point, so that no finite value is right."""
        rings = [self._ring(self._closest * _FURTHER**k) for k in range(3)]
        if not np.isfinite(rings[0]).all(axis=1).any():
            return True
        inner, outer = np.abs(rings[0] - rings[1]), np.abs(rings[1] - rings[2])
        return bool(((inner > 0.9 * outer) & (inner > 1e-9 * np.abs(rings[0]))).any())

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """A row for each side on which f is defined, and how far each entry may be from its limit at the point."""
        share, noise = self._nearest
        ring = self._ring(share)
        defined = np.isfinite(ring).all(axis=1)
        drift = np.nan_to_num(np.abs(ring - self._ring(share * _FURTHER))[defined], nan=np.inf)
        return ring[defined], noise + drift.max(axis=0, initial=0)

    @property
    def noise(self) -> np.ndarray:
        """What rounding does to each entry on either side."""
        return self._nearest[1]

    @property
    def jumps(self) -> bool:
        values, slack = self.sides
        return len(values) == 2 and bool((np.abs(values[0] - values[1]) > 2 * slack).any())

    def spans(self, answer: np.ndarray) -> bool:
        """Whether each entry lies between its values on the two sides."""
        values, slack = self.sides
        low, high = values.min(axis=0, initial=np.inf), values.max(axis=0, initial=-np.inf)
        return not len(values) or bool(((low - slack <= answer) & (answer <= high + slack)).all())

    def is_no_mean(self, answer: np.ndarray) -> bool:
        """Whether exactly two pieces meet at the point, and the answer is no weighted mean of their gradients."""
        values, slack = self.sides
        is_off = self.jumps and np.linalg.norm(_gap(list(values), answer)) > 2 * np.linalg.norm(slack)
        return bool(is_off) and self._truth.has_two_pieces(self._point, self._format)

    def opposes(self, answer: np.ndarray) -> np.ndarray:
        """For each entry, whether the derivative runs off to one infinity, and the answer has the other sign."""
        near, far = self._ring(self._closest), self._ring(self._closest * _FURTHER**2)
        defined = np.isfinite(near).all(axis=1)
        opposed = (np.abs(near) > 1.1 * np.abs(far)) & (near * far > 0) & (near * answer < 0)
        return np.asarray(opposed[defined].all(axis=0) & defined.any())

    def excess(self, answer: np.ndarray, side: int) -> Excess | None:
        """A direction which shows that `answer` is no subgradient, if the kinks are convex. `side` -1 negates f.

        It collects gradients nearby until `answer` is a mean of them, or lies beyond the one that reaches furthest
        towards it. A convex function's slope along a ray only rises, so none of its subgradients reaches further.
        """
        answer, found, slack = side * answer, list(side * self.sides[0]), float(np.linalg.norm(self.sides[1]))
        share = min(self._grain**0.5, _WIDEST)
        for _ in range(20 + 4 * len(answer)):
            gap = _gap(found, answer)
            if not np.linalg.norm(gap) > slack:
                break
            # A little askew, so as not to run along a kink.
            towards = gap / np.linalg.norm(gap)
            direction = towards + self._ray / 10**6
            slope, further = (side * self._truth.values(self._beside(k * share * direction)) for k in (1, 2))
            if not np.isfinite([slope, further]).all():
                break
            misplaced = _CLEARANCE / 4 * self._grain / share * len(answer) ** 0.5 * np.linalg.norm(answer - slope)
            if (answer - slope) @ direction > slack + 2 * np.linalg.norm(further - slope) + misplaced:
                return Excess(towards, float((2 * slope - further) @ towards))
            if (answer - slope) @ towards > 0.999 * np.linalg.norm(gap):
                break
            found.append(slope)
        return None

    @cached_property
    def _nearest(self) -> tuple[float, np.ndarray]:
        """The least distance at which rounding does little, as a share of the point's size, and what it does there."""
        share = self._closest
        noise = self._noise(share)
        size = max(1.0, np.nan_to_num(np.abs(self._ring(share))).max())
        while noise.max() > share * size and share * _FURTHER**2 < _WIDEST:
            further = self._noise(share * _FURTHER**2)
            if np.isfinite(noise).all() and not further.max() < noise.max() / 2:
                break
            share, noise = share * _FURTHER**2, further
        return share, noise

    def _noise(self, share: float) -> np.ndarray:
        estimates = [self._truth.at(point, self._format) for point in self._opposite(share)]
        self._rings[share] = np.array([estimate.values for estimate in estimates])
        allowances = [estimate.allowed for estimate in estimates if np.isfinite(estimate.values).all()]
        return np.max(allowances, axis=0) if allowances else np.full(self._truth.size, np.inf)

    def _ring(self, share: float) -> np.ndarray:
        if share not in self._rings:
            self._rings[share] = np.array(list(map(self._truth.values, self._opposite(share))))
        return self._rings[share]

    def _opposite(self, share: float) -> list[Point]:
        return [self._beside(side * share * self._ray) for side in (1, -1)]

    def _beside(self, step: np.ndarray) -> Point:
        return tuple(x + Fraction(self._scale * h) for x, h in zip(self._point, step, strict=True))


def is_hopeless(truth: Truth, true: Estimate, point: Point, format: np.finfo) -> bool:
    """Whether the derivative is infinite at the point, as that of √x is at 0, so that no code can be right."""
    return not true.plain and not np.isfinite(true.allowed).all() and Surroundings(truth, point, format).unbounded


def _gap(points: Sequence[np.ndarray], target: np.ndarray) -> np.ndarray:
    """From the nearest point of the convex hull to `target`."""
    offsets = target - np.array(points).reshape(-1, len(target))
    if 0 < (size := np.abs(offsets).max(initial=0)) < np.inf:
        with suppress(RuntimeError):  # It ran out of steps.
            weights = nnls(np.vstack([offsets.T / size, np.ones(len(offsets))]), np.eye(len(target) + 1)[-1])[0]
            return np.asarray(weights @ offsets / weights.sum())
    return np.zeros(len(target))
