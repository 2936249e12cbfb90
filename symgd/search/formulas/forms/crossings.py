"""Where the affine arguments of a formula, such as x + y and x − 2y + 3, take notable values at once."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from flint import fmpq_mat

from symgd.algebra.derivatives import gradient
from symgd.algebra.rings import total_degree
from symgd.core.balls import to_fmpq
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, num, var


def _rows(parts: Iterable[Term], names: Sequence[str]) -> list[list[Fraction]]:
    """The slopes and then the offset of each argument that is affine in `names` with rational coefficients."""
    arguments = dict.fromkeys(t.args[0] for t in parts if t.args and t.op not in ("add", "mul"))
    affine = (u for u in arguments if total_degree(u, list(names)) == 1)
    rows = ([*gradient(u, names), substitute(u, dict.fromkeys(names, 0))] for u in affine)
    return [[Fraction(a.value) for a in row] for row in rows if all(a.op == "num" for a in row)]


def _nearest(rows: Sequence[list[Fraction]]) -> list[Fraction] | None:
    """The point at which the forms are least in the sense of least squares, if there is only one."""
    slopes = fmpq_mat([[to_fmpq(a) for a in row[:-1]] for row in rows])
    gram, offsets = slopes.transpose() * slopes, fmpq_mat([[to_fmpq(-row[-1])] for row in rows])
    if gram.det() == 0:
        return None
    return [Fraction(int(x.p), int(x.q)) for x in gram.solve(slopes.transpose() * offsets).entries()]


def is_tangled(parts: Iterable[Term], names: Sequence[str]) -> bool:
    """Whether more arguments mix the names than there are names. Algebra on such a formula is slow, and in vain."""
    return sum(sum(map(bool, row[:-1])) > 1 for row in _rows(parts, names)) > len(names)


def crossings(parts: Iterable[Term], names: Sequence[str]) -> Iterator[dict[str, Term]]:
    """With more arguments than names: the points at which as many as there are names are 0, and then 1 or -1."""
    rows = _rows(parts, names)
    if len(rows) <= len(names):
        return
    for values in itertools.product((0, 1, -1), repeat=len(names)):
        for chosen in itertools.islice(itertools.combinations(rows, len(names)), 30):
            moved = [[*row[:-1], row[-1] - value] for row, value in zip(chosen, values, strict=True)]
            if (point := _nearest(moved)) is not None:
                yield dict(zip(names, map(num, point), strict=True))


def shared_forms(parts: Iterable[Term], names: Sequence[str]) -> dict[str, Term]:
    """For names that occur only beside others, an `a*name + b` in which the arguments are of ordinary size near 0.

    A name for which that holds already is left out.
    """
    rows = _rows(parts, names)
    if len(rows) <= len(names) or (centre := _nearest(rows)) is None:
        return {}
    found = {}
    for k, name in enumerate(names):
        own = [row for row in rows if row[k]]
        scale = min(abs(row[k]) for row in own)
        is_ordinary = Fraction(1, 4) <= scale <= 4 and abs(scale * centre[k]) <= 16
        if not is_ordinary and all(sum(map(bool, row[:-1])) > 1 for row in own):
            found[name] = scale * var(name) - round(scale * centre[k])
    return found
