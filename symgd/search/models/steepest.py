"""Where a regression model bends most: candidates against a β that is too small, or a step that is too long."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from flint import arb, arb_mat

from symgd.core.balls import precision, to_ball, to_fraction
from symgd.search.models.links import Regression
from symgd.search.models.spectra import Enclosed

_ROWS_VISITED = 600_000


def steep_directions(model: Regression) -> Iterator[list[int]]:
    """Ever closer to the top eigenvector, by inverse iteration from just above its eigenvalue."""
    matrix = model.hessian()
    ceiling = Enclosed.eigenvalue(matrix, largest=True).high
    size = matrix.nrows()
    with precision(2048):
        shifted = -arb_mat(matrix)
        for k in range(size):
            shifted[k, k] += to_ball(ceiling + (ceiling or 1) * Fraction(1, 2**250))
        vector = arb_mat([[arb(k + 2).log()] for k in range(size)])
        for _ in range(4):
            vector = shifted.solve(vector, algorithm="approx").mid()
        entries = [to_fraction(entry) for entry in vector.entries()]
    largest = max(entries, key=abs)
    for digits in (0, 1, 2, 4, 8, 16, 32, 64, 128):
        yield [round(entry / largest * 10**digits) for entry in entries]


def steep_starts(model: Regression) -> Iterator[list[Fraction]]:
    """Points whose gradient lies nearly along the top eigenvector."""
    directions = list(steep_directions(model))
    yield [Fraction(0)] * len(directions[0])
    if model.signs is None:
        # Far out, the constant part of the gradient no longer counts.
        yield from ([Fraction(x * 10**k) for x in direction] for k in (0, 6, 60) for direction in directions)
        return
    # The curvature is high only while the scores are small.
    direction = directions[2]
    spread = sum(
        x * g * y
        for x, row in zip(direction, model.linear.gram, strict=True)
        for g, y in zip(row, direction, strict=True)
    )
    unit = Fraction(2) ** ((spread.denominator.bit_length() - spread.numerator.bit_length()) // 2)
    scales = [side * unit / Fraction(2) ** k for k in (2, 0, 4, 1, 3, -1, 5, 6, 8, 10) for side in (1, -1)]
    yield from ([scale * x for x in direction] for scale in scales[: _ROWS_VISITED // (2 * len(model.signs))])
