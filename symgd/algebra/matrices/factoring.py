"""The entry of a square matrix, as that of a product of two square matrices."""

from collections.abc import Iterator, Sequence

from symgd.core.matrices.indexed import delta, dimension, opened, renamed, summed
from symgd.core.terms import Term, factors, mul


def components(parts: Sequence[Term], over: Sequence[Term]) -> list[tuple[list[Term], list[Term]]]:
    """The factors and the indices, in groups that share no index. Each factor must hold one of the indices."""
    groups: list[tuple[list[Term], list[Term]]] = [([], [i]) for i in over]
    for part in parts:
        touched = [group for group in groups if any(i.value in part.free for i in group[1])]
        groups = [group for group in groups if group not in touched]
        groups.append(([part, *(f for group in touched for f in group[0])], [i for group in touched for i in group[1]]))
    return groups


def square_factors(matrix: Term, row: Term, column: Term) -> tuple[Term, Term] | None:
    """L and R, both at (row, column), such that the matrix is L R."""
    parts = factors(matrix)
    joining = [f for f in parts if {row.value, column.value} <= f.free]
    if len(joining) != 1 or joining[0].op == "delta":
        return None
    # A factor in one of the two indices is a diagonal matrix on that side.
    for side in (row, column):
        weights = [f for f in parts if side.value in f.free and f not in joining]
        if weights:
            diagonal, rest = delta(row, column) * mul(*weights), mul(*(f for f in parts if f not in weights))
            return (diagonal, rest) if side is row else (rest, diagonal)
    scale = mul(*(f for f in parts if f not in joining))
    for left, k, right in cuts(joining[0], row, column, matrix):
        if dimension(k) == dimension(row):
            return renamed(left, {k: column}), scale * renamed(right, {k: row})
    return None


def cuts(product: Term, row: Term, column: Term, *avoid: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each L at (row, k), k and R at (k, column), such that a sum is the matrix L R."""
    if product.op != "sum":
        return
    over, body = opened(product, row, column, *avoid)
    for k in over:
        others = [i for i in over if i is not k]
        group, linked = next(g for g in components(factors(body), [row, *others, column]) if row in g[1])
        if group and column not in linked:
            rest = mul(*(f for f in factors(body) if f not in group))
            left = summed(mul(*group), *(i for i in others if i in linked))
            yield left, k, summed(rest, *(i for i in others if i not in linked))
