"""Waves of incommensurable frequencies come as near as one likes to any combination of phases (Kronecker's theorem)."""

from __future__ import annotations

import itertools

from flint import arb, fmpz_mat

from symgd.algebra.rings import lattice
from symgd.algebra.tape import Tape
from symgd.core.balls import to_fraction
from symgd.core.domain import Domain
from symgd.core.rewriting import rebuild, substitute, transform
from symgd.core.terms import PI, Term, add, subterms, var
from symgd.kernel.formulas.signs import constant_slope
from symgd.search.climbing import climb
from symgd.search.formulas.convexity.witnesses import Surveyor
from symgd.search.formulas.forms.renaming import fresh_names
from symgd.search.sampling import Point, Sampler, approximately, as_term, contains

_SCALE = 2**50


def aligned(surveyor: Surveyor) -> tuple[Term, Point] | None:
    """For a second derivative made of such waves: about its supremum, and a far point that nearly reaches it."""
    if len(surveyor.sampler.names) != 1 or not surveyor.axes:
        return None
    (name,), curvature = surveyor.axes, surveyor.hessian[0][0]
    waves = {t: constant_slope(t.args[0], name) for t in subterms(curvature) if t.op in ("sin", "cos") and t.free}
    slopes = {wave: slope for wave, slope in waves.items() if slope is not None}
    rates, multiples = lattice(slopes.values(), 64)
    if not 2 <= len(rates) <= 4:
        return None
    names = fresh_names(len(rates), [name])

    def freed(t: Term) -> Term | None:
        if t not in slopes:
            return None
        return rebuild(
            t,
            [
                add(
                    substitute(t.args[0], {name: 0}),
                    *(k * var(n) for k, n in zip(multiples[slopes[t]], names, strict=True)),
                )
            ],
        )

    torus = transform(curvature, freed)
    if name in torus.free:
        return None
    sampler = Sampler([torus], Domain(), names)
    tape = Tape([torus], sampler.names)

    def score(balls: list[arb]) -> arb:
        value = tape(balls)[0]
        return value.lower() if value.is_finite() else arb.neg_inf()

    grid = [
        dict(zip(names, p, strict=True)) for p in itertools.product([k * PI / 4 for k in range(8)], repeat=len(names))
    ]
    starts = sorted(grid, key=lambda p: score(sampler.balls(p)), reverse=True)[:3]
    height, phases = max((climb(score, sampler, start) for start in starts), key=lambda pair: pair[0])  # type: ignore[arg-type]
    first = phases[names[0]] / rates[0]
    steps = [approximately(rate / rates[0]) for rate in rates[1:]]
    gaps = [approximately((rate * first - phases[n]) / (2 * PI)) for rate, n in zip(rates[1:], names[1:], strict=True)]
    span = surveyor.sampler.domain.span(name)
    for turns in _turns(steps, gaps):
        if contains(span, x := first + 2 * PI * turns / rates[0]):
            return as_term(height * (1 + arb(2) ** -45 * height.sgn())), {name: x}
    return None


def _turns(steps: list[arb], gaps: list[arb]) -> list[int]:
    """Integers k that bring each k·step + gap very near an integer, by lattice reduction."""
    size = len(steps)
    unit, reach = _SCALE ** (size + 1), _SCALE**size
    rows = [[unit * (i == j) for j in range(size)] + [0, 0] for i in range(size)]
    rows.append([round(to_fraction(step.mid()) * unit) for step in steps] + [1, 0])
    rows.append([round(to_fraction(gap.mid()) * unit) for gap in gaps] + [0, 8 * reach])
    reduced = [list(map(int, row)) for row in fmpz_mat(rows).lll().tolist()]
    hits = [row[-2] * (1 if row[-1] > 0 else -1) for row in reduced if abs(row[-1]) == 8 * reach]
    return [k + side * row[-2] for k in hits for row in reduced if not row[-1] for side in (0, 4, -4)]
