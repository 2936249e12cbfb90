"""Values of the parameters to try: plain ones for counterexamples, and generic ones for certificates."""

from __future__ import annotations

import math
import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from flint import fmpq, fmpq_poly

from symgd.core.balls import to_fmpq
from symgd.kernel.formulas.solver import Formula, compared, negation
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.setting import Region
from symgd.kernel.gram.statements import Constraint
from symgd.search import smt
from symgd.search.gram.meanings import Meaning, is_inexact
from symgd.search.gram.signs import SECONDS, WORK
from symgd.search.gram.statements import is_met

_PLAIN = tuple(map(fmpq, (1, 2, "1/2", 0, -1, 3, 10, "1/10", 100, "1/1000", -10)))
_PRIME = 10_007
_HAIR = fmpq(1, 2**80)


def fraction(value: float | Fraction, largest_denominator: int) -> fmpq:
    return to_fmpq(Fraction(value).limit_denominator(largest_denominator))


def inside(region: Iterable[Constraint], values: Values) -> bool:
    """A root or a call has a rounded value, so a weak comparison that holds one may fail by a hair."""
    return all(is_met(sign, values) or _nearly(sign, values) for sign in region)


def _nearly(sign: Constraint, values: Values) -> bool:
    if sign.relation not in (">=", "==") or not any(map(is_inexact, sign.ratio.held)):
        return False
    sizes = (c * math.prod(values[name] ** k for name, k in names.items()) for names, c in sign.ratio.terms())
    return bool(abs(sign.ratio.numerator.at(values)) < _HAIR * sum(map(abs, sizes)))


def boundaries(signs: Iterable[Constraint]) -> list[Ratio]:
    """The irreducible polynomials across which a sign can change."""
    return list(dict.fromkeys(factor for sign in signs for factor, _ in sign.ratio.factors()[1]))


def _roots(polynomials: Iterable[Ratio], name: str, values: Values) -> list[fmpq]:
    """Real roots in `name`, exact where they are rational, of those polynomials whose other names have values."""
    found = []
    for polynomial in polynomials:
        if name in polynomial.free and all(n in values or n == name for n in polynomial.free):
            single = fmpq_poly(0)
            for powers, c in polynomial.terms():
                for other, k in powers.items():
                    c *= values[other] ** k if other != name else 1
                single += fmpq_poly([0] * powers.get(name, 0) + [c])
            if single.degree() > 0:
                found += [root for root, _ in single.roots()]
            if single.degree() > 1:
                near = (
                    fraction(float(z.real), 10**9)
                    for z, _ in single.complex_roots()
                    if z.imag.is_zero() and abs(z) < 10**100
                )
                found += [x for x in near if all(abs(x - root) > fmpq(1, 10**8) for root in found)]
    return sorted(set(found))


class Sampler:
    """Chooses the parameters one at a time, each among and between the roots that those before it leave."""

    def __init__(
        self,
        names: Sequence[str],
        region: Region,
        integers: Collection[str],
        marks: Iterable[Constraint] = (),
        meanings: Mapping[str, Meaning] | None = None,
    ):
        """In a generic point, a name with one of the `meanings` gets its value from those before it."""
        self.names, self.region, self.integers, self.meanings = names, region, integers, meanings or {}
        self.polynomials = boundaries((*region, *marks))

    def _allowed(self, name: str, choices: Iterable[fmpq], values: Values) -> list[fmpq]:
        due = [s for s in self.region if name in s.ratio.free and all(n in values or n == name for n in s.ratio.free)]
        return [c for c in dict.fromkeys(choices) if inside(due, {**values, name: c})]

    def choices(self, name: str, values: Values) -> list[fmpq]:
        roots = _roots(self.polynomials, name, values)
        if name in self.integers:
            near = (fmpq(root.floor() + k) for root in roots for k in (0, 1, 2))
            return self._allowed(name, (*map(fmpq, (0, 1, 2, 3, 5, 10, 30)), *near), values)
        middles = [(a + b) / 2 for a, b in pairwise(roots)]
        beyond = [*(root + 1 for root in roots[-1:]), *(root - 1 for root in roots[:1])]
        edges = [a + (b - a) * fmpq(k, n) for n in (10, 1000, 10**7) for a, b in pairwise(roots) for k in (1, n - 1)]
        close = [root + fmpq(k, 10**7) for root in roots for k in (1, -1)]
        return self._allowed(name, (_PLAIN[0], *middles, *roots, *_PLAIN[1:], *beyond, *edges, *close), values)

    def plain(self, count: int) -> Iterator[Values]:
        """Points of the region, boundaries included, the simplest first."""

        def spread(values: Values, effort: int) -> Iterator[Values]:
            if len(values) == len(self.names):
                if not effort and inside(self.region, values):
                    yield values
                return
            key = tuple(map(str, values.values()))
            name = self.names[len(values)]
            if key not in choices:
                choices[key] = self.choices(name, values) if len(choices) < 60 * count else []
            # The first parameter usually only sets the scale, so it is the last to vary.
            weight = 3 if not values and len(self.names) > 1 else 1
            for rank, choice in enumerate(choices[key][: effort // weight + 1]):
                yield from spread({**values, name: choice}, effort - rank * weight)

        choices: dict[tuple[str, ...], list[fmpq]] = {}
        found = (values for effort in range(24) for values in spread({}, effort))
        return (values for _, values in zip(range(count), found, strict=False))

    def generic(self, count: int, rng: random.Random, wide: bool = False) -> Iterator[Values]:
        """Points of the region that satisfy no equation by accident. With `wide`, some lie near its boundary."""
        for _ in range(count):
            values: dict[str, fmpq] = {}
            for name in self.names:
                if not (allowed := self._allowed(name, self._generic_choices(name, values, rng, wide), values)):
                    break
                values[name] = rng.choice(allowed)
            else:
                yield values

    def _generic_choices(self, name: str, values: Values, rng: random.Random, wide: bool) -> list[fmpq]:
        if name in self.meanings and self.meanings[name].free <= values.keys():
            return [value for value in [self.meanings[name].at(values)] if value is not None]
        roots = _roots(self.polynomials, name, values) or [fmpq(0)]
        share = fmpq(rng.randrange(_PRIME // 4, 3 * _PRIME // 4), _PRIME)
        near = share / rng.choice((1, 4, 30)) if wide else share
        share = rng.choice((near, 1 - near))
        reach = share / (1 - share)
        outer = [roots[-1] + (abs(roots[-1]) or 1) * reach, roots[0] - (abs(roots[0]) or 1) * reach]
        return [*(a + (b - a) * share for a, b in pairwise(roots)), *outer]


def left_out(names: Sequence[str], region: Region, pieces: Sequence[Region]) -> Values | None:
    """A rational point that z3 finds in the region and outside all pieces."""
    outside = (negation(_formula(piece)) for piece in pieces)
    answer = smt.solve([_formula(region), *outside], WORK, SECONDS)
    if answer.status != "sat":
        return None
    values = dict.fromkeys(names, fmpq(1))
    for name in {name for part in (region, *pieces) for sign in part for name in sign.ratio.free}:
        found = answer.values.get(unknown := str(Ratio.symbol(name).top), Fraction(0))
        values[name] = to_fmpq(round(found, 12) if unknown in answer.irrational else found)
    return values


def _formula(region: Region) -> Formula:
    parts = []
    for sign in region:
        scale, factors = sign.ratio.factors()
        product = (p.top for p, k in factors for _ in range(2 - k % 2))
        parts.append(compared(sign.relation, (scale > 0) - (scale < 0), *product))
        parts += [compared("!=", p.top) for p, k in factors if k < 0]
    return smt.all_of(parts)


def nudged(values: Values, rng: random.Random) -> Iterator[Values]:
    """Generic points ever closer to a given one."""
    for size in (4, 10, 100, 10**4, 10**6, 10**9):
        for _ in range(6):
            shifts = (fmpq(rng.randrange(-_PRIME, _PRIME), _PRIME * size) for _ in values)
            yield {name: v + (abs(v) or 1) * shift for (name, v), shift in zip(values.items(), shifts, strict=True)}
