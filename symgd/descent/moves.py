"""A run's steps as the kernel's claims hold them, with the slope that the run takes wherever that is not a gradient."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from symgd.core.coordinates import Coordinate, as_term
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, var
from symgd.descent.landscape import Landscape
from symgd.descent.slopes import Slope, exact_slope
from symgd.kernel.descent.steps import Auditor, Move
from symgd.kernel.models.evaluation import UNSETTLED


class Moves:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        values = {name: var(name) * column.denominator for name, column in landscape.columns}
        self._of_loss = tuple(substitute(slope, values) for slope in landscape.slopes[1])
        self._usual = tuple(map(add, landscape.slopes[0], self._of_loss))

    def of_descent(self, test: Auditor, point: tuple[Coordinate, ...], size: Term) -> Move:
        landscape, (first, *finer) = self._landscape, test.precisions
        if point == landscape.rest:
            return Move(point, size, (ZERO,) * len(point))
        if not landscape.kinked and any(test.survey(point, None, bits) for bits in (first, *finer)):
            return Move(point, size)
        slopes = self.slopes(point, lambda w: landscape.exact_gradient(w))
        return Move(point, size, next((slope for slope in slopes if test.survey(point, slope, first)), None))

    def slopes(
        self, point: tuple[Coordinate, ...], exactly: Callable[[list[Term]], Slope] | None = None
    ) -> Iterator[Slope | None]:
        """What a row's slope may be stated as, the plainest first. The first that is defined at the point is right."""
        landscape = self._landscape
        if not (landscape.kinked and landscape.columns):  # To test each row for kinks would cost more than its slope.
            yield None
        yield self._usual
        with suppress(*UNSETTLED):
            if exactly is not None:
                yield exactly(list(map(as_term, point)))
        with suppress(*UNSETTLED):
            at = dict(zip(landscape.variables, map(as_term, point), strict=True))
            yield tuple(
                map(add, exact_slope(landscape.term, landscape.slopes[0], landscape.variables, at), self._of_loss)
            )
