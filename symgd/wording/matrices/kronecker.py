"""A formula whose rows or columns are counted by several indices, as a sum of Kronecker products."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symgd.core.matrices.indexed import dimension, parted, summed
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO, Term, factors, mul, split_coefficient
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.wording.matrices.chains import size, sized
from symgd.wording.matrices.entries import by_index
from symgd.wording.matrices.tidying import flattened

Place = tuple[Term | None, Term | None]
"""The row and the column of one factor. A vector lacks one of them."""
Show = Callable[[Term, tuple[Term | None, ...]], Layout]
"""Lays out a scalar, a column, a row or a matrix from its entry at some indices."""

_MAX_PRODUCTS = 200


def as_products(term: Term, shape: Shape, show: Show) -> Layout | None:
    """None if an entry does not come apart, as that of exp(kron(A, B)) does not."""
    shown, waiting = list[Layout](), [] if term is ZERO else list(flattened(term, [], *shape.indices))
    while waiting and len(waiting) + len(shown) <= _MAX_PRODUCTS:
        over, product = waiting.pop(0)
        if (found := _separated(product, over, shape)) is not None:
            weight, parts = found
            places = (show(part, (row,) if column is None else (row, column)) for (row, column), part in parts)
            number, rest = split_coefficient(weight)
            scale = show(weight if rest.op != "add" and number > 0 else abs(number) * rest, ())
            whole = lay.call("kron", *places)
            whole = whole if scale == lay.ONE else lay.product((lay.tight(scale), whole), " ")
            shown.append(whole if number > 0 else lay.minus(whole))
        elif bracket := next((f for f in factors(product) if f.op == "add"), None):
            rest = mul(*(f for f in factors(product) if f is not bracket))
            waiting += (pair for part in bracket.args for pair in flattened(rest * part, over, *shape.indices))
        else:
            return None
    return None if waiting else lay.total(shown) if shown else lay.ZERO


def _separated(product: Term, over: list[Term], shape: Shape) -> tuple[Term, list[tuple[Place, Term]]] | None:
    """A scalar, and in their order the factors of a Kronecker product."""
    parts: dict[Place, Term] = {}
    rows, columns = map(list, shape.sides)
    left = {*rows, *columns}
    for start in shape.indices:
        if start in left:
            product, part, reached = _connected(product, start, [*over, *left])
            own: list[list[Term | None]] = [[i for i in side if i in reached] or [None] for side in (rows, columns)]
            if len(own[0]) > 1 or len(own[1]) > 1:
                return None
            parts[own[0][0], own[1][0]] = summed(part, *(i for i in over if i in reached))
            left, over = left - reached, [i for i in over if i not in reached]
    order = list(_in_order(list(parts), rows, columns))
    return (summed(product, *over), [(place, parts[place]) for place in order]) if len(order) == len(parts) else None


def _connected(product: Term, start: Term, links: Sequence[Term]) -> tuple[Term, Term, set[Term]]:
    """The factors that the links do not join to an index, those that they do, and the indices of the latter."""
    reached, part, more = {start}, ONE, None
    while more is not ONE:
        product, more = parted(product, [i.value for i in reached])
        reached, part = reached | {i for i in links if i.value in more.free}, part * more
    return product, part, reached


def _in_order(places: list[Place], rows: list[Term], columns: list[Term]) -> Iterator[Place]:
    """As far as the order of the rows agrees with that of the columns."""
    while place := next((p for p in places if p[0] in (None, *rows[:1]) and p[1] in (None, *columns[:1])), None):
        places.remove(place)
        rows, columns = rows[place[0] is not None :], columns[place[1] is not None :]
        yield place


def by_unit_vectors(term: Term, shape: Shape, spare: Sequence[str], identity: bool) -> Layout:
    """The sum of each entry times the Kronecker product of the unit vectors at its place."""
    names = dict(zip(shape.indices, spare, strict=False))

    def unit(i: Term) -> Layout:
        square = sized(lay.name("I") if identity else lay.ONE, dimension(i), True)
        return lay.subscript(lay.group(square if identity else lay.call("diag", square)), lay.name(names[i]), True)

    rows, columns = shape.sides
    units = lay.call("kron", *map(unit, rows), *(lay.transpose(lay.group(unit(j))) for j in columns))
    whole = lay.product((lay.group(by_index(term, (), spare[len(names) :], identity, names)), units))
    for i, name in reversed(names.items()):
        whole = lay.series("sum", lay.name(name), lay.ONE, size(dimension(i)), whole)
    return whole
