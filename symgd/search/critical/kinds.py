"""Which rule shows the kind of a critical point."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from flint import arb, arb_mat

from symgd.algebra.derivatives import hessian
from symgd.core.atoms import sqrt
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.critical.points import (
    DefiniteHessian,
    HasKind,
    IsCritical,
    LeadingTerms,
    Neighbourhood,
    TwoRays,
    bend,
    lies_inside,
    rise_along,
    site_of,
)
from symgd.kernel.formulas.cell_tests import is_definite
from symgd.kernel.formulas.claims import strict_needs
from symgd.kernel.theorems import Rejected, Theorem
from symgd.search.critical.premises import Premises, is_on_seam, side_at
from symgd.search.effort import LIGHT, MEDIUM, Effort

Ray = tuple[Term, ...]
_EXTREMA: dict[int, Literal["minimum", "maximum"]] = {1: "minimum", -1: "maximum"}
_MAX_RAYS = 250
_MAX_MINORS = 8
_RADII = (Fraction(1, 2), Fraction(1, 1000))


class Classifier:
    """With no effort it tries what is quick: the Hessian and expansions along rays."""

    def __init__(self, side: Premises, claim: IsCritical, most: Effort | None) -> None:
        self._side, self._claim, self._most = side, claim, most
        self._f, self._point, self._site = claim.f, claim.point, site_of(claim.f, claim.point)
        self._size = len(claim.f.variables)
        self._hessian = hessian(claim.f.term, claim.f.variables)
        self._balls = [[self._site.enclose(entry) for entry in row] for row in self._hessian]
        self._is_numeric = all(entry.is_finite() for row in self._balls for entry in row)
        self._rays: dict[int, tuple[Ray, bool]] = {}
        """By sign, a ray along which f has it, and whether the Hessian shows that."""

    def theorem(self, hastily: bool = False) -> Theorem | None:
        """`hastily` it tries only the Hessian."""
        if self._is_analytic() and (found := self._definite() or self._saddle(self._bending(hastily), True)):
            return found
        if self._point.box or hastily:
            return None
        if (found := self._saddle(self._simple(), False)) is not None:
            return found
        for sign, kind in _EXTREMA.items():
            rules = [LeadingTerms()] * (self._size == 1) + [Neighbourhood(radius) for radius in _RADII]
            for rule in rules if -sign not in self._rays else ():
                if (found := self._side.by(HasKind(self._claim, kind), rule, self._most)) is not None:
                    return found
        return None

    def _is_analytic(self) -> bool:
        with suppress(Rejected, SymgdError):
            needs = self._site.meets(strict_needs(self._f.term, self._f.variables))
            return not is_on_seam(self._claim) and all(self._side.prove(need, self._most) for need in needs)
        return False

    def _definite(self) -> Theorem | None:
        for sign, kind in _EXTREMA.items():
            with precision(self._site.bits):
                upper = [sign * entry for i, row in enumerate(self._balls) for entry in row[i:]]
                is_plain = self._is_numeric and is_definite(upper, self._size)
            diagonal = (self._at(self._hessian[i][i]) for i in range(self._size))
            is_sparse = sum(entry is not ZERO for row in self._hessian for entry in row) <= _MAX_MINORS**2
            if is_plain or (not self._is_numeric and is_sparse and all(self._may_be(d, sign) for d in diagonal)):
                return self._side.by(HasKind(self._claim, kind), DefiniteHessian(), self._most or LIGHT)
        return None

    def _may_be(self, value: Term, sign: int) -> bool:
        side = side_at(self._site, value)
        return side == sign or (side is None and self._most is not None)

    def _at(self, term: Term) -> Term:
        return substitute(term, self._site.values)

    def _saddle(self, rays: Iterator[Ray], curved: bool) -> Theorem | None:
        for ray in rays:
            self._side.budget.check()
            with suppress(SymgdError):
                if (sign := self._new_sign(ray, curved)) is not None:
                    self._rays[sign] = ray, curved
            if len(self._rays) == 2:
                (up, first), (down, second) = self._rays[1], self._rays[-1]
                return self._side.by(HasKind(self._claim, "saddle"), TwoRays((up, down), (first, second)), MEDIUM)
        return None

    def _new_sign(self, ray: Ray, curved: bool) -> int | None:
        """The sign of f's rise along a ray in the domain, unless another ray has it. The cheaper test comes first."""
        f, point = self._f, self._point
        sign = self._bend(ray) if curved else lies_inside(f, point, ray) and rise_along(f, point, ray)[0]
        return sign if sign and sign not in self._rays and (not curved or lies_inside(f, point, ray)) else None

    def _bend(self, ray: Ray) -> int | None:
        if not self._is_numeric:
            return side_at(self._site, self._at(bend(self._f.term, self._f.variables, ray, ray)))
        with precision(self._site.bits):
            vector = arb_mat([[ball(d)] for d in ray])
            value = (vector.transpose() * arb_mat(self._balls) * vector)[0, 0]
        return 1 if value > 0 else -1 if value < 0 else None

    def _bending(self, hastily: bool) -> Iterator[Ray]:
        """Directions in which the Hessian may have either sign, each also turned a little, as an edge may demand."""
        yield from self._axes()
        special = list(conjugate(self._balls, self._site.bits) if self._is_numeric else self._in_planes())
        for ray in special:
            yield from (ray, tuple(-d for d in ray))
        if hastily or (self._is_numeric and all(self._bend(ray) in self._rays for ray in special)):
            return
        yield from self._diagonals()
        for ray, axis in itertools.product(special[:4], self._axes()) if self._f.domain.conditions else ():
            yield tuple(d + step / 10**6 for d, step in zip(ray, axis, strict=True))

    def _in_planes(self) -> Iterator[Ray]:
        """For each pair of variables, the direction conjugate to an axis, and the eigenvectors."""
        for i, j in itertools.islice(itertools.combinations(range(self._size), 2), 15):
            a, b, d = (self._at(self._hessian[r][c]) for r, c in ((i, i), (i, j), (j, j)))
            gap = sqrt((a - d) ** 2 + 4 * b**2)
            for u, v in ((-b, a), (d, -b), (2 * b, d - a + gap), (2 * b, d - a - gap)) if b is not ZERO else ():
                if u.free | v.free <= set(self._f.parameters):
                    yield tuple(u if k == i else v if k == j else ZERO for k in range(self._size))

    def _axes(self) -> Iterator[Ray]:
        size = range(self._size)
        return (tuple(num(side * (i == j)) for j in size) for i in size for side in (1, -1))

    def _diagonals(self) -> Iterator[Ray]:
        """There are more where the point may lie on an edge."""
        size, wide = self._size, not all(lies_inside(self._f, self._point, axis) for axis in self._axes())
        steps = (0, 1, -1, 2, -2, 3, -3)[: 7 if size == 2 else 5 if size == 3 else 3] if wide else (1, -1, 2, -2)
        rays = itertools.islice(itertools.product(steps, repeat=size), 0 if size == 1 else _MAX_RAYS if wide else 24)
        return (tuple(map(num, ray)) for ray in rays if any(ray))

    def _simple(self) -> Iterator[Ray]:
        yield from self._axes()
        yield from self._diagonals()


def conjugate(entries: list[list[arb]], bits: int) -> Iterator[Ray]:
    """Directions that make a symmetric matrix diagonal, however far apart its eigenvalues are."""
    size = range(len(entries))
    with precision(bits):
        matrix, found = arb_mat(entries), []
        left = [arb_mat([[int(i == j)] for i in size]) for j in size]
        while left:
            sums = [left[0] + side * other for other in left[1:] for side in (1, -1)]
            bends = [(v.transpose() * matrix * v)[0, 0] for v in left + sums]
            best = max(range(len(bends)), key=lambda k: bends[k].abs_lower())
            if bends[best].contains(0):
                break
            found.append(pivot := (left + sums)[best])
            del left[best if best < len(left) else 0]
            left = [(v - pivot * ((pivot.transpose() * matrix * v)[0, 0] / bends[best])).mid() for v in left]
    return (tuple(num(to_fraction(d.mid())) for d in v.entries()) for v in found)
