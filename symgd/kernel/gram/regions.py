"""Sets of parameter values given by signs, and the one question that is put to z3.

z3 sees only polynomials, and only its answer `unsat` counts. Whole-number parameters are treated as real, which can
only make a set larger.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from symgd.core.terms import compares
from symgd.kernel.gram.ratios import Ratio, Values

_WORK = 1_000_000
_MILLISECONDS = 3_000
_NEGATION = {">": ">=", ">=": ">", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Constraint:
    """`ratio` is defined and `ratio relation 0`. The relation is `>`, `>=`, `==` or `!=`."""

    ratio: Ratio
    relation: str

    def holds(self, values: Values) -> bool:
        try:
            return compares(self.ratio.at(values), self.relation)
        except ZeroDivisionError:
            return False

    def negated(self) -> Constraint:
        """The opposite sign, where the ratio is defined."""
        return Constraint(-self.ratio if ">" in self.relation else self.ratio, _NEGATION[self.relation])


Region: TypeAlias = tuple[Constraint, ...]
"""The parameter values that have all of these signs."""


def covered(region: Region, pieces: Sequence[Region]) -> bool:
    """Whether it is proved that every point of the region lies in one of the pieces."""
    known = set(region)
    rest = [[s for s in piece if s not in known and (s.ratio.names or not s.holds({}))] for piece in pieces]
    if not all(rest):
        return True
    import z3

    return bool(remainder(region, rest)[0].check() == z3.unsat)


def implies(region: Region, *signs: Constraint) -> bool:
    return covered(region, [signs])


def remainder(region: Region, pieces: Iterable[Iterable[Constraint]]) -> tuple[Any, dict[str, str]]:
    """A z3 solver that holds the part of the region outside all pieces, and its name for each parameter."""
    import z3

    names: dict[str, str] = {}
    lines = [f"(assert {_formula(sign, names)})" for sign in region]
    lines += [f"(assert (not (and true {' '.join(_formula(s, names) for s in piece)})))" for piece in pieces]
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(rlimit=_WORK, timeout=_MILLISECONDS)
    solver.from_string("".join([*(f"(declare-const {name} Real)" for name in names.values()), *lines]))
    return solver, names


def _formula(sign: Constraint, names: dict[str, str]) -> str:
    scale, factors = sign.ratio.factors()
    written = [(_polynomial(p, names), k) for p, k in factors]
    # A quotient has the sign of the product, and a power the sign of the first or second power.
    product = " ".join([_number((scale > 0) - (scale < 0)), *(p for p, k in written for _ in range(2 - k % 2))])
    relation = {"==": "=", "!=": "distinct"}.get(sign.relation, sign.relation)
    defined = " ".join(f"(distinct {p} 0.0)" for p, k in written if k < 0)
    return f"(and ({relation} (* 1.0 {product}) 0.0) {defined})"


def _polynomial(polynomial: Ratio, names: dict[str, str]) -> str:
    monomials = []
    for powers, coefficient in polynomial.terms():
        letters = [names.setdefault(name, f"x{len(names)}") for name, k in powers.items() for _ in range(k)]
        monomials.append(f"(* (/ {_number(coefficient.p)} {coefficient.q}.0) 1.0 {' '.join(letters)})")
    return f"(+ 0.0 {' '.join(monomials)})"


def _number(whole: Any) -> str:
    return f"{whole}.0" if whole >= 0 else f"(- {-whole}.0)"
