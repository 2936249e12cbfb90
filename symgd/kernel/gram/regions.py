"""Sets of parameter values given by signs, and what is said of them as `Sign` claims for the scalar prover.

Whole-number parameters are treated as real there, which can only make a set larger.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from symgd.core import terms
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.theorems import Record


class Constraint(Record):
    """`ratio` is defined and `ratio relation 0`. The relation is `>`, `>=`, `==` or `!=`."""

    ratio: Ratio
    relation: str

    def holds(self, values: Values) -> bool:
        try:
            return terms.compares(self.ratio.at(values), self.relation)
        except ZeroDivisionError:
            return False


Region: TypeAlias = tuple[Constraint, ...]
"""The parameter values that meet all of these."""


def implied(region: Region, constraints: Iterable[Constraint]) -> list[Sign]:
    """Premises for: every point of the region meets the constraints."""
    where = domain(region)
    return [Sign(c.term, c.relation, where) for c in domain(tuple(constraints)).conditions if c not in where.conditions]


def covering(region: Region, pieces: Sequence[Region]) -> list[Sign]:
    """Premises for: every point of the region lies in one of the pieces. No point is outside them all."""
    where = domain(region)
    rest = [[c for c in domain(piece).conditions if c not in where.conditions] for piece in pieces]
    if not all(rest):
        return []
    return [Sign(terms.ZERO, ">", where.where(*(last.negated().provided(*others) for *others, last in rest)))]


@lru_cache(maxsize=1024)
def domain(region: Region) -> Domain:
    """The same set, by conditions on polynomials, which are defined everywhere."""
    return Domain().where(*(c for s in region if s.ratio.names or not s.holds({}) for c in _conditions(s)))


@lru_cache(maxsize=4096)
def _conditions(constraint: Constraint) -> list[Condition]:
    """A quotient has the sign of the product, and a power the sign of the first or second power."""
    scale, factors = constraint.ratio.factors()
    poles = [Condition(p.term, "!=") for p, k in factors if k < 0]
    if ">" in constraint.relation:
        parts = [(scale > 0) - (scale < 0), *(p.term ** (2 - k % 2) for p, k in factors if k > 0 or k % 2)]
    else:
        parts = [int(scale != 0), *(p.term for p, k in factors if k > 0)]
    return [*poles, Condition(terms.mul(*parts), constraint.relation)]
