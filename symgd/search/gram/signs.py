"""Signs of functions of the parameters, as the scalar prover settles them. A proof asks for the same few many times."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from symgd.core.budget import Budget, OutOfTime
from symgd.core.terms import factors, split_power, subterms, summands
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Factors, Intervals, Solver
from symgd.kernel.gram.ratios import ONE
from symgd.kernel.gram.setting import Region, covering, implied
from symgd.kernel.gram.statements import Constraint
from symgd.kernel.theorems import Rejected, Theorem, infer
from symgd.search.effort import LIGHT
from symgd.search.formulas.signs.instances import ALGEBRAIC
from symgd.search.formulas.signs.tactics import is_evident
from symgd.search.gram.exponentials import by_the_graph
from symgd.search.prover import Prover

WORK, SECONDS = 1_000_000, 3.0
"""For one question to z3."""
_FEW_MONOMIALS = 100


def prove(claim: Sign) -> Theorem | None:
    with contextlib.suppress(OutOfTime):
        return _proof(claim)
    return None


@lru_cache(maxsize=4096)
def _proof(claim: Sign) -> Theorem | None:
    """z3 decides most polynomial signs either way. Running out of time is no answer, and so is not remembered."""
    is_long = math.prod(len(summands(split_power(part)[0])) for part in factors(claim.term)) > _FEW_MONOMIALS
    if is_long and (found := _by_factors(claim)):
        return found
    budget = Budget(SECONDS)
    try:
        return infer(claim, Intervals() if is_evident(claim) else Solver(False, WORK, SECONDS))
    except Rejected as rejection:
        budget.check()
        if found := by_the_graph(claim, _proof, WORK, SECONDS):
            return found
        is_refuted = rejection.near and all(t.op in ALGEBRAIC for t in subterms(claim.term))
        return None if is_refuted else _by_factors(claim) or Prover(budget).prove(claim, LIGHT)


def _by_factors(claim: Sign) -> Theorem | None:
    """z3 is given a product multiplied out, and may then fail although the sign of each factor is easy."""
    parts = [split_power(part) for part in factors(claim.term)]
    if claim.relation == "==" or sum(bool(base.free) for base, _ in parts) < 2:
        return None
    sides = []
    for base, exponent in parts:
        matters = claim.relation != "!=" and exponent % 2 == 1
        side = next((s for s in (1, -1) if not matters or _proof(Sign(s * base, ">=", claim.domain))), None)
        if side is None:
            return None
        sides.append(side)
    with contextlib.suppress(Rejected):
        return infer(claim, Factors(tuple(sides)), each)
    return None


def each(claims: Iterable[Any]) -> list[Theorem | None]:
    """Their theorems, up to the first that has none."""
    return list(takewhile(bool, map(prove, claims)))


def implies(region: Region, *signs: Constraint) -> bool:
    return all(map(prove, implied(region, signs)))


def covered(region: Region, pieces: Sequence[Region]) -> bool:
    """Whether it is proved that every point of the region lies in one of the pieces."""
    return implies(region, *pieces[0]) if len(pieces) == 1 else all(map(prove, covering(region, pieces)))


def shortened(region: Region, piece: Region) -> Region:
    """The piece without the factors that keep one sign on the region. It may lose points at which those are zero."""
    found: list[Constraint] = []
    for sign in piece:
        if sign.relation == "==" or not sign.ratio.names:
            found.append(sign)
            continue
        scale, parts = sign.ratio.factors()
        found += [Constraint(p, "!=") for p, exponent in parts if exponent < 0 or sign.relation != ">="]
        if sign.relation != "!=":
            rest = ONE if scale > 0 else -ONE
            for p in (p for p, exponent in parts if exponent % 2):
                rest *= next((side for side in (ONE, -ONE) if implies(region, Constraint(side * p, ">="))), p)
            found.append(Constraint(rest, ">="))
    return tuple(sign for sign in dict.fromkeys(found) if sign.relation == "==" or not implies(region, sign))


class Signs:
    """The signs that are proved on a region. It notes those that it has granted, for the rule that will need them."""

    def __init__(self, region: Region) -> None:
        self.region, self.granted = region, dict[Constraint, None]()

    def __contains__(self, sign: object) -> bool:
        if isinstance(sign, Constraint) and implies(self.region, sign):
            self.granted[sign] = None
        return sign in self.granted
