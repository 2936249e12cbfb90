"""Signs of functions of the parameters, as the scalar prover settles them. A proof asks for the same few many times."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from symgd.core.budget import Budget, OutOfTime
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Intervals, Solver
from symgd.kernel.gram.setting import Constraint, Region, covering, implied
from symgd.kernel.theorems import Rejected, Theorem, infer
from symgd.search.effort import LIGHT
from symgd.search.formulas.signs.tactics import is_evident
from symgd.search.prover import Prover

WORK, SECONDS = 1_000_000, 3.0
"""For one question to z3."""


def prove(claim: Sign) -> Theorem | None:
    with contextlib.suppress(OutOfTime):
        return _proof(claim)
    return None


@lru_cache(maxsize=4096)
def _proof(claim: Sign) -> Theorem | None:
    """z3 decides most polynomial signs either way. Running out of time is no answer, and so is not remembered."""
    budget = Budget(SECONDS)
    try:
        return infer(claim, Intervals() if is_evident(claim) else Solver(False, WORK, SECONDS))
    except Rejected as rejection:
        budget.check()
        return None if rejection.near else Prover(budget).prove(claim, LIGHT)


def each(claims: Iterable[Any]) -> list[Theorem | None]:
    """Their theorems, up to the first that has none."""
    return list(takewhile(bool, map(prove, claims)))


def implies(region: Region, *signs: Constraint) -> bool:
    return all(map(prove, implied(region, signs)))


def covered(region: Region, pieces: Sequence[Region]) -> bool:
    """Whether it is proved that every point of the region lies in one of the pieces."""
    return implies(region, *pieces[0]) if len(pieces) == 1 else all(map(prove, covering(region, pieces)))


class Signs:
    """The signs that are proved on a region. It notes those that it has granted, for the rule that will need them."""

    def __init__(self, region: Region) -> None:
        self.region, self.granted = region, dict[Constraint, None]()

    def __contains__(self, sign: object) -> bool:
        if isinstance(sign, Constraint) and implies(self.region, sign):
            self.granted[sign] = None
        return sign in self.granted
