"""Periods that bring an unbounded name down to an interval."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symgd.algebra.points import sign
from symgd.algebra.rings import lattice
from symgd.core.domain import Domain
from symgd.core.terms import PI, Term, natural, subterms
from symgd.kernel.formulas.signs import Periodic, constant_slope

_WAVES = ("sin", "cos", "tan")


def periods(terms: Sequence[Term], domain: Domain) -> Iterator[Periodic]:
    """For each unbounded name whose innermost angles have commensurable rates, their common period."""
    waves = [t.args[0] for t in subterms(*terms) if t.op in _WAVES]
    waves = [angle for angle in waves if all(t.op not in _WAVES or not t.free for t in subterms(angle))]
    for name in sorted(frozenset().union(*(angle.free for angle in waves)), key=natural):
        slopes = [constant_slope(angle, name) for angle in waves if name in angle.free]
        if not domain.span(name).bounded and None not in slopes:
            basis = lattice([slope for slope in slopes if slope], 64)[0]
            if len(basis) == 1:
                yield Periodic(name, 2 * PI / basis[0] * (sign(basis[0]) or 1))
