"""Where checked evidence becomes a verdict or a bound. The wording is the caller's, and decides nothing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import sympy

from symgd.algebra.derivatives import hessian
from symgd.algebra.eigenvalues import closed_eigenvalues
from symgd.algebra.jets import total_degree
from symgd.algebra.points import holds, sign, value_at
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import apply
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import ZERO, Term, add, var
from symgd.kernel.formulas.bends import Bend, Chord, Corner, is_number, movable
from symgd.kernel.goals import Curved, Goal, Proof, Rejected, check, require
from symgd.results.bound import Bound
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.symbolic.conversion import to_sympy

Evidence: TypeAlias = Bend | Chord | Corner
End: TypeAlias = Term | float
"""A constant, a formula in the parameters, or ±math.inf."""


def proved(claim: str, goals: Sequence[Goal], proofs: Sequence[Proof], reasons: Iterable[str]) -> Verdict:
    check(goals, proofs)
    return Verdict(Status.PROVED, claim, tuple(reasons))


def refuted_at(
    claim: str,
    claimed: Sequence[Condition],
    domain: Domain,
    point: Mapping[str, Term],
    reasons: Iterable[str],
    values: Mapping[str, sympy.Basic] | None = None,
) -> Verdict:
    """One of the `claimed` conditions is false, or undefined, at a point of the domain."""
    require(not any(value.free for value in point.values()), "not a point")
    try:
        exact = {name: value_at(value, {}) for name, value in point.items()}
        require(holds(domain.conditions, exact) and not holds(claimed, exact), "the claim holds there")
    except SymgdError as error:
        raise Rejected(str(error)) from error
    return Verdict(Status.REFUTED, claim, tuple(reasons), Witness([Point.of(point)], values=dict(values or {})))


def refuted_by_shape(claim: str, expected: tuple[int, ...], found: tuple[int, ...], reason: str) -> Verdict:
    require(expected != found, "the shapes agree")
    return Verdict(Status.REFUTED, claim, (reason,), Witness([]))


@dataclass(frozen=True)
class Ends:
    """What is known of a quantity: `low <= quantity <= high`."""

    low: End = -math.inf
    high: End = math.inf

    @property
    def closed(self) -> bool:
        return self.low is self.high or (isinstance(self.low, float) and self.low == self.high)

    def negated(self) -> Ends:
        return Ends(-self.high, -self.low)

    def maximum(self, other: Ends) -> Ends:
        return Ends(_larger(self.low, other.low, self.low), _larger(self.high, other.high, None))

    def bound(self, quantity: str, symbols: Mapping[str, sympy.Symbol], reasons: Iterable[str]) -> Bound:
        low, high = (
            to_sympy(e, symbols) if isinstance(e, Term) else sympy.oo * int(math.copysign(1, e))
            for e in (self.low, self.high)
        )
        return Bound(quantity, low, high, low if self.closed else None, tuple(reasons))


def _larger(a: End, b: End, undecided: End | None) -> End:
    if not isinstance(a, Term) or not isinstance(b, Term):
        return math.inf if math.inf in (a, b) else b if a == -math.inf else a
    side = None if (a - b).free else sign(a - b)
    if side is None:
        return undecided if undecided is not None and not (a.free or b.free) else apply("max", a, b)
    return a if side >= 0 else b


@dataclass(frozen=True)
class Curvature:
    """The least β for which β/2·‖x‖² − f is convex, for all values of the parameters: sup λmax(∇²f) when f is C².

    If f must be `smooth` and is not differentiable, it is infinite. Convexity is a curvature of at most 0 for −f.
    """

    f: Term
    variables: tuple[str, ...]
    domain: Domain
    smooth: bool

    def at_most(self, beta: Term) -> Curved:
        require(beta.free.isdisjoint(self.variables), "β depends on a variable")
        bowl = add(*(beta * var(name) ** 2 / 2 for name in self.variables))
        return Curved(bowl - self.f, self.f if self.smooth else None, self.variables, self.domain)

    def at_least(self, evidence: Evidence) -> End:
        require(self.smooth or not isinstance(evidence, Corner), "a corner is allowed")
        require(self.domain.free | self.f.free <= evidence.point.keys(), "a coordinate is missing")
        try:
            return evidence.curvature(self.f, self.variables, self.domain)
        except (SymgdError, Unwieldy) as error:
            raise Rejected(str(error)) from error

    def refuted(self, claim: str, beta: Term, evidence: Evidence, reasons: Iterable[str]) -> Verdict:
        """The curvature exceeds β at the evidence, which is one point or one chord."""
        points = evidence.ends() if isinstance(evidence, Chord) else [dict(evidence.point)]
        require(not any(value.free for point in points for value in point.values()), "not a point")
        require(beta.free <= evidence.point.keys() - set(self.variables), "β has no value at the evidence")
        found = self.at_least(evidence)
        require(sign(found - value_at(beta, evidence.point)) == 1 if isinstance(found, Term) else found > 0, "within β")
        direction = None if isinstance(evidence, Chord) else evidence.direction
        full = direction and Point.of({name: direction.get(name, ZERO) for name in self.variables})
        return Verdict(Status.REFUTED, claim, tuple(reasons), Witness([Point.of(p) for p in points], full or None))

    def raised(self, ends: Ends, evidence: Evidence, value: End) -> Ends:
        """`ends` with the lower one at `value`, which the evidence reaches."""
        found = self.at_least(evidence)
        require(not isinstance(value, Term) or is_number(value), "not a number")
        reached = isinstance(found, Term) and isinstance(value, Term) and sign(found - value) in (0, 1)
        require(reached or found == math.inf, "not reached")
        return replace(ends, low=value)

    def lowered(self, ends: Ends, beta: Term, proof: Proof) -> Ends:
        check([self.at_most(beta)], [proof])
        return replace(ends, high=beta)

    def of_quadratic(self, proof: Proof) -> Ends:
        """λmax as a formula in the parameters. `proof` shows that the domain is convex with room in every direction."""
        require(total_degree(self.f, self.variables) in (0, 1, 2), "not a quadratic")
        check([self.roomy()], [proof])
        require(getattr(proof.rule, "inside", None) is not None, "the domain has no interior")
        values = closed_eigenvalues(hessian(self.f, movable(self.variables, self.domain)), self.domain)
        if not values:
            raise Rejected("no closed form")
        return Ends(values[-1], values[-1])

    def roomy(self) -> Curved:
        return Curved(ZERO, ZERO, self.variables, self.domain)
