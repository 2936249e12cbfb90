"""The eigenvalues of a real symmetric matrix of terms, tidied and in order."""

import contextlib
from collections.abc import Sequence
from functools import cmp_to_key
from typing import TypeAlias

from symgd.algebra.intervals import range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.algebra.shortening import tidied
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.terms import Term, subterms
from symgd.kernel.formulas.semidefinite import SMALL, blocks, eigenvalues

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
