"""A run's steps as the kernel's claims hold them, with the slope that the run takes wherever that is not a gradient."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from symgd.calculus.landscape import Enclosures, Landscape
from symgd.calculus.slopes import Slope, exact_slope
from symgd.core.balls import Coordinate, as_term, precision
from symgd.core.errors import LimitError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, branch, mul, var
from symgd.kernel.descent.lemma import Move
from symgd.kernel.models.evaluation import UNSETTLED
from symgd.search.descent.ladder import Ladder

_MOST_CASES = 100


class Moves:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        values = {name: var(name) * column.denominator for name, column in landscape.columns}
        self._of_loss = tuple(substitute(slope, values) for slope in landscape.slopes[1])
        self._usual = tuple(map(add, landscape.slopes[0], self._of_loss))

    def of_descent(self, test: Ladder, point: tuple[Coordinate, ...], size: Term) -> Move:
        landscape, (first, *finer) = self._landscape, test.precisions
        if point == landscape.rest:
            return Move(point, size, (ZERO,) * len(point))
        if not landscape.kinked and any(test.auditor.survey(point, None, bits) for bits in (first, *finer)):
            return Move(point, size)
        slopes = self.slopes(point, lambda w: landscape.exact_gradient(w))
        return Move(point, size, next((slope for slope in slopes if test.auditor.survey(point, slope, first)), None))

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
        with suppress(*UNSETTLED):
            yield self._row_by_row(point)

    def _row_by_row(self, point: tuple[Coordinate, ...]) -> Slope:
        """The usual formula, with the exact slope in each row where that is undefined, as at a filled-in 0/0."""
        landscape, f, exact = self._landscape, Enclosures(self._landscape), list(map(as_term, point))
        tests: dict[Slope, set[Term]] = {}
        with precision(256):
            for row, values in enumerate(f.rows_at(f.slopes, point)):
                if not all(value.is_finite() for value in values):
                    apart = add(*((var(name) - column[row]) ** 2 for name, column in landscape.columns))
                    tests.setdefault(landscape.exact_gradient(exact, [row]), set()).add(apart)
                if len(tests) > _MOST_CASES:
                    raise LimitError("too many rows have a slope of their own")
        stated = self._usual
        for slope, apart_from in tests.items():
            stated = tuple(branch(mul(*apart_from), "==", own, other) for own, other in zip(slope, stated, strict=True))
        return stated
