"""Small integer matrices at which a claim about formulas in matrices may fail."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from symgd.algebra.points import holds, sign
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.matrices.indexed import indices
from symgd.core.matrices.instances import Instance, Rows
from symgd.core.matrices.shapes import DEFINITE, SYMMETRIC, MatrixFormula, Shape, Shapes, dimensions
from symgd.core.matrices.values import names_in, whole_range
from symgd.core.terms import Term, num

_MAX_ENTRIES = 20_000
_LARGEST_DEFINITE, _LARGEST_SAMPLE = 8, 4
_DRAWS = (
    (1,),
    (0, 1),
    (0, 1, 1, 2),
    (-1, 0, 1),
    (1, 2, 3),
    (-2, -1, 0, 1, 2),
    (-3, -2, -1, 1, 2, 3),
    (-1, 0),
    (-9, -4, 1, 7),
)
_SCALES = (Fraction(1, 10), Fraction(1000), Fraction(1, 10**6), Fraction(10**8), Fraction(10**30))
_SCALARS = tuple(Fraction(tenths, 10) for tenths in (10, 20, -10, 0, 5, 30, -30, 1, 100, -1, 10_000, -10_000))


def instances(shapes: Shapes, domain: Domain, used: frozenset[str], count: int) -> Iterator[Instance]:
    """About `count` instances, the same on every run: small sizes and integers first, then other scales."""
    generator = random.Random(0)
    choices = [_sizes(name, domain)[: 4 if name in used else 1] for name in dimensions(shapes)]
    sizes = sorted(islice(product(*choices), 4096), key=lambda sides: (max(sides, default=0), sum(sides)))[:27]
    rounds = max(len(_DRAWS), count // max(1, len(sizes)))
    names = [*(name for name, shape in shapes.items() if not shape.dimensions), *sorted(domain.free)]
    larger = [tuple(min(options) + extra * (len(options) > 1) for options in choices) for extra in (4, 5, 10)]
    needed = {name: shape for name, shape in shapes.items() if shape.dimensions and name in used}
    plan = [(sides, turn, Fraction(1)) for sides in sizes for turn in range(rounds)]
    plan += [(sides, turn, scale) for scale in _SCALES for sides in sizes[:4] for turn in (0, 5, 6)]
    plan += [(sides, turn, Fraction(1)) for sides in larger for turn in (5, 6)]
    for sides, turn, scale in plan:
        simplest = 1 + turn // 3 if turn < 5 else None
        scalars = {name: generator.choice(_scalars(name, domain)[:simplest]) for name in names}
        sized = Instance(scalars | dict(zip(dimensions(shapes), map(num, sides), strict=True)), {})
        if not any(_is_large(shape, sized) for shape in needed.values()):
            draws = [scale * draw for draw in (_DRAWS[turn] if turn < len(_DRAWS) else generator.choice(_DRAWS[1:]))]
            arrays = {name: _array(shape, sized, draws, generator) for name, shape in needed.items()}
            yield Instance(sized.scalars, arrays)


def chords(
    shapes: Shapes, domain: Domain, used: frozenset[str], variables: Sequence[str], count: int
) -> Iterator[tuple[Instance, Instance]]:
    """Pairs of instances that differ only in the variables."""
    generator = random.Random(1)
    for turn, first in enumerate(instances(shapes, domain, used, count)):
        for draws in (_DRAWS[turn % len(_DRAWS)], _DRAWS[5]):
            scalars = {name: generator.choice(_scalars(name, domain)) for name in variables if name in first.scalars}
            arrays = {name: _array(shapes[name], first, draws, generator) for name in variables if name in first.arrays}
            yield first, Instance({**first.scalars, **scalars}, {**first.arrays, **arrays})
        # Kinks and the sharpest bends tend to lie at 0.
        mirrored = {name: tuple(tuple(-cell for cell in row) for row in first.arrays[name]) for name in arrays}
        yield first, Instance(first.scalars, {**first.arrays, **mirrored})
    # Between entries of one sign that rise and the same that fall, the largest and the least change places.
    for first, side in product(islice(instances(shapes, domain, used, 1), 0, 8 * len(_DRAWS), len(_DRAWS)), (1, -1)):
        plain = {name: first.arrays[name] for name in variables if name in first.arrays and not shapes[name].kind}
        rising = {
            name: tuple(tuple(num(side * (1 + i + j)) for j in range(len(row))) for i, row in enumerate(rows))
            for name, rows in plain.items()
        }
        falling = {name: tuple(row[::-1] for row in rows[::-1]) for name, rows in rising.items()}
        if rising != falling:
            up, down = (Instance(first.scalars, {**first.arrays, **own}) for own in (rising, falling))
            yield up, down


def looks_zero(term: Term, shapes: Shapes, domain: Domain, given: Sequence[Condition]) -> bool:
    """False if the term is not 0 at some index, for the first draw of small arrays that meets the conditions."""
    generator, formula = random.Random(2), MatrixFormula(term, Shape(), (*domain.conditions, *given))
    used = {name: shape for name, shape in shapes.items() if name in names_in(formula)}
    sizes = {name: num(_sizes(name, domain)[:2][-1]) for name in dimensions(shapes)}
    if any(size.value > _LARGEST_SAMPLE for size in sizes.values()):
        return True
    for _ in range(3):
        scalars = {name: generator.choice(_scalars(name, domain)[1:6]) for name in used if not used[name].dimensions}
        sized = Instance(scalars | sizes, {})
        if any(sized.size(side) > _LARGEST_SAMPLE for shape in used.values() for side in shape.dimensions):
            break
        arrays = {name: _array(s, sized, _DRAWS[6], generator) for name, s in used.items() if s.dimensions}
        point = Instance(sized.scalars, arrays)
        with suppress(SymgdError, ZeroDivisionError):
            if all(holds([condition], {}) for condition in point.conditions(formula)):
                return all(sign(point.value(term, at)) in (0, None) for at in point.positions(indices(term)))
    return True


def _sizes(name: str, domain: Domain) -> list[int]:
    low, high = whole_range(name, domain)
    return list(range(low, min(low + 3, high or low + 3) + 1))


def _scalars(name: str, domain: Domain) -> list[Term]:
    """Simple values, moved inside the name's range where they fall outside it."""
    span = domain.span(name)
    low, high = span.low, span.high
    if low is not None and high is not None:
        return [(low + high) / 2, low, high, (3 * low + high) / 4, (low + 999 * high) / 1000, (999 * low + high) / 1000]
    if low is not None:
        return [low + abs(value) for value in _SCALARS]
    return [num(value) if high is None else high - abs(value) for value in _SCALARS]


def _is_large(shape: Shape, sized: Instance) -> bool:
    rows, columns = sized.size(shape.rows), sized.size(shape.columns)
    return rows * columns > _MAX_ENTRIES or (shape.kind not in ("", SYMMETRIC) and rows > _LARGEST_DEFINITE)


def _array(shape: Shape, sized: Instance, draws: Sequence[int | Fraction], generator: random.Random) -> Rows:
    height, width = (*map(sized.size, shape.dimensions), 1)[:2]
    cells = [[generator.choice(draws) for _ in range(width)] for _ in range(height)]

    def cell(i: int, j: int) -> int | Fraction:
        if shape.kind in ("", SYMMETRIC):
            return cells[min(i, j)][max(i, j)] if shape.kind else cells[i][j]
        return sum(a * b for a, b in zip(cells[i], cells[j], strict=True)) + (i == j and shape.kind == DEFINITE)

    return tuple(tuple(num(cell(i, j)) for j in range(width)) for i in range(height))
