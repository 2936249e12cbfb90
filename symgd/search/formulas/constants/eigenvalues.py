"""The eigenvalues of a real symmetric matrix of terms, tidied and in order."""

import contextlib
from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import TypeAlias

from flint import arb, arb_mat, fmpq_mat

from symgd.algebra.intervals import range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.algebra.shortening import tidied
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision, to_fmpq, to_fraction
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.terms import Term, num, subterms
from symgd.kernel.formulas.semidefinite import SMALL, blocks, eigenvalues, least_has_sign
from symgd.search.climbing import beyond

Matrix: TypeAlias = Sequence[Sequence[Term]]


def closed_eigenvalues(matrix: Matrix, domain: Domain) -> list[Term] | None:
    """Ascending at every point of the domain, and repeated by multiplicity. None where no closed form is found."""
    values: list[Term] = []
    for block in blocks(tuple(map(tuple, matrix))):
        try:
            found = eigenvalues(block, domain)
        except Undecided:
            return None
        entries = [entry for row in block for entry in row]
        is_surd = len(block) == 2 and any(e.op != "num" for e in entries) and len(list(subterms(*entries))) <= SMALL
        values += [tidied(value, domain) for value in found] if is_surd else found
    return _ascending(values, domain)


def _ascending(values: list[Term], domain: Domain) -> list[Term] | None:
    if not any(value.free for value in values):
        with precision(128):
            balls = {value: ball(value) for value in values}

        def order(a: Term, b: Term) -> int:
            side = -1 if balls[a] < balls[b] else 1 if balls[a] > balls[b] else sign(a - b)
            if side is None:
                raise Undecided("two eigenvalues could not be ordered")
            return side

        with contextlib.suppress(Undecided):
            return sorted(values, key=cmp_to_key(order))
    unordered = 0
    for end in range(1, len(values)):
        for i in range(end, 0, -1):
            a, b = values[i - 1], values[i]
            gaps = [range_on(gap, domain) for gap in (b - a, normal(b - a, domain))]
            if any(gap.satisfies(">=") for gap in gaps):
                break
            known = any(gap.violates(">") for gap in gaps)
            values[i - 1 : i + 1] = (b, a) if known else (apply("min", a, b), apply("max", a, b))
            unordered += not known
            if unordered > 6:
                return None
    return values


def around_largest(matrix: fmpq_mat) -> tuple[Term, Term]:
    """Rationals below and above λmax that agree to about 14 digits; or λmax twice, if it is a short fraction."""
    import numpy as np

    size = matrix.nrows()
    unit = fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])

    def is_beyond(value: Term, side: int) -> bool:
        return least_has_sign(unit * to_fmpq(value.value) - matrix, side)

    with precision(1024):
        balls = work = arb_mat(matrix)
        doubt = size * max(entry.abs_upper() for entry in balls.entries())
        for _ in range(8):
            scale = max(entry.abs_upper() for entry in work.entries()) or arb(1)
            floats = np.nan_to_num(np.array([float(entry / scale) for entry in work.entries()]).reshape(size, size))
            v = arb_mat([np.linalg.eigh(floats)[1][:, -1].tolist()])
            v = v if work is balls else (v * work / scale).mid()  # This damps what rounding added to it.
            value, doubt = (v * balls * v.transpose())[0, 0] / (v * v.transpose())[0, 0], doubt / 10**13
            exact = to_fraction(value.mid())
            short = num(exact.limit_denominator(10**6))
            if abs(ball(short) - value) <= doubt / 1000 and is_beyond(short, 1) and is_beyond(short, -1):
                return short, short
            low, high = (beyond(value, Fraction(1, 10**14), side) for side in (-1, 1))
            if is_beyond(high, 1):
                return low, high
            # Floats do not tell the largest eigenvalue from its neighbours, but they do in this inverse.
            work = (arb_mat(unit) * (value + doubt).mid() - balls).inv(nonstop=True)
    raise Undecided("the largest eigenvalue was not enclosed")
