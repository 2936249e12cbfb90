"""Convexity and the constants β, μ and L, and their reduction to one question about a written-out formula."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TypeAlias

from symgd.algebra.derivatives import hessian
from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal, same
from symgd.algebra.points import sign, value_at
from symgd.algebra.rings import Unwieldy, total_degree
from symgd.core.atoms import apply
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import SymgdError
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, var
from symgd.kernel.formulas.bends import Bend, Chord, Corner, is_number, movable
from symgd.kernel.formulas.calculus import bowl
from symgd.kernel.formulas.claims import Curved, Matrix, Sign, defined, is_affine, satisfied, strict_needs
from symgd.kernel.formulas.convexity import Restate, Values, parameters_only
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue, from_diagonal, least_has_sign, rational
from symgd.kernel.theorems import AtLeast, AtMost, Claim, End, Not, Quantity, Record, Rejected, Rule, require

Evidence: TypeAlias = Bend | Chord | Corner


class IsConvex(Claim):
    """For each value of the parameters, f's domain is a convex set, and every chord lies on or above its graph.

    Here, and in each `Constant`, an assumption such as `rational` binds no variable.
    """

    f: Function
    public = is_indexed = True


class Constant(Quantity):
    f: Function
    uniform: bool = False
    """Whether one number must serve all values of the parameters."""
    is_indexed = property(lambda self: self.f.is_indexed)


class Beta(Constant):
    """The least β for which β/2·‖x‖² − f is convex. It is ∞ unless f is differentiable inside its domain."""


class Mu(Constant):
    """The largest μ for which f − μ/2·‖x‖² is convex."""


class Lipschitz(Constant):
    """The larger of the β of f and that of −f."""


class Curvature(Record):
    """The least β for which β/2·‖x‖² − f is convex: sup λmax(∇²f) when f is C².

    If f must be `smooth` and is not differentiable, it is infinite. Convexity is a curvature of at most 0 for −f.
    """

    f: Term
    variables: tuple[str, ...]
    domain: Domain
    smooth: bool

    @staticmethod
    def of(subject: IsConvex | Beta | Mu) -> Curvature:
        """β, or −μ."""
        f, is_beta = subject.f, isinstance(subject, Beta)
        require(f.is_written_out, "not a written-out formula")
        return Curvature(f.term if is_beta else -f.term, f.variables, f.domain, is_beta)

    def at_most(self, beta: Term) -> Curved:
        require(beta.free.isdisjoint(self.variables), "β depends on a variable")
        return Curved(bowl(beta, self.variables) - self.f, self.f if self.smooth else None, self.variables, self.domain)

    @lru_cache(maxsize=256)  # noqa: B019
    def at_least(self, evidence: Evidence) -> End:
        """What the evidence shows, for the values that it gives the parameters."""
        require(self.smooth or not isinstance(evidence, Corner), "a corner is allowed")
        require(self.domain.free | self.f.free <= evidence.point.keys(), "a coordinate is missing")
        try:
            return evidence.curvature(self.f, self.variables, self.domain)
        except (SymgdError, Unwieldy) as error:
            raise Rejected(str(error)) from error

    def reaches(self, evidence: Evidence, value: End) -> bool:
        found = self.at_least(evidence)
        if not isinstance(value, Term):
            return found == math.inf
        return is_number(value) and (sign(found - value) in (0, 1) if isinstance(found, Term) else found > 0)


def level(claim: IsConvex | AtMost[Beta | Mu] | AtLeast[Beta | Mu]) -> tuple[Curvature, End]:
    """The curvature that a claim is about, and what it compares that with."""
    if isinstance(claim, IsConvex):
        return Curvature.of(claim), ZERO
    names = claim.value.free if isinstance(claim.value, Term) else frozenset()
    require(names <= set(() if claim.of.uniform else claim.of.f.parameters), "the end holds a name that it may not")
    return Curvature.of(claim.of), claim.value if isinstance(claim.of, Beta) else -claim.value


class Bowl(Rule):
    """The definitions of convexity, β and μ."""

    def premises(self, claim: IsConvex | AtMost[Beta] | AtLeast[Mu]) -> list[Claim]:
        question, beta = level(claim)
        if not isinstance(beta, Term):
            raise Rejected("not a finite end")
        return [question.at_most(beta), *defined(beta, question.domain)]


class Reached(Rule):
    """A function curves at least as much as it does at one point, along one chord, or in one limit."""

    evidence: Evidence

    def premises(self, claim: AtLeast[Beta] | AtMost[Mu]) -> list[Claim]:
        question, value = level(claim)
        require(claim.of.uniform or not claim.of.f.parameters, "the evidence is for one value of the parameters")
        require(question.reaches(self.evidence, value), "not reached")
        return []


class Exceeded(Rule):
    """A function curves more than it may, at one point or along one chord."""

    evidence: Evidence

    def premises(self, claim: Not[IsConvex] | Not[AtMost[Beta]]) -> list[Claim]:
        (question, beta), evidence = level(claim.of), self.evidence
        points = evidence.ends() if isinstance(evidence, Chord) else [evidence.point]
        require(not any(value.free for point in points for value in point.values()), "not a point")
        if not isinstance(beta, Term) or not beta.free <= evidence.point.keys():
            raise Rejected("β has no value at the evidence")
        found = question.at_least(evidence)
        require(sign(found - value_at(beta, evidence.point)) == 1 if isinstance(found, Term) else found > 0, "within β")
        return []


class Quadratic(Rule):
    """A quadratic curves as the largest eigenvalue of its Hessian, if `room` shows its domain to have an interior."""

    room: Restate

    def premises(self, claim: AtMost[Beta | Mu] | AtLeast[Beta | Mu]) -> list[Claim]:
        question, value = level(claim)
        variables, domain = question.variables, question.domain
        matrix, is_inner = constant_hessian(question), isinstance(claim, AtLeast) == isinstance(claim.of, Beta)
        if not isinstance(value, Term):
            raise Rejected("not a finite end")
        if matrix and all(entry.op == "num" for row in ((value,), *matrix) for entry in row):
            top = value
            require(least_has_sign(rational(from_diagonal(value, matrix)), -1 if is_inner else 1), "not on that side")
        else:
            require(same(value, top := extreme_eigenvalue(matrix, domain), domain), "not the eigenvalue")
        goals = self.room.premises(Curved(ZERO, ZERO, variables, domain))
        if claim.of.uniform and is_inner:
            require(domain.free <= set(variables), "the domain may allow no value of the parameters")
        if domain.free <= set(variables):  # On an empty domain, the goals so far hold whatever the point is.
            goals += satisfied(domain.conditions, Domain(), dict(self.room.inside or ()))
        return [*goals, *defined(question.f, domain), *defined(value, domain, top)]


def constant_hessian(question: Curvature) -> Matrix:
    require(total_degree(question.f, question.variables) in (0, 1, 2), "not a quadratic")
    return hessian(question.f, movable(question.variables, question.domain))


class Throughout(Rule):
    """For each value of the parameters, f curves as much as its Hessian does at any of the `points`, given `room`."""

    room: Restate
    points: tuple[Values, ...]

    def premises(self, claim: AtLeast[Beta] | AtMost[Mu]) -> list[Claim]:
        (question, value), points = level(claim), list(map(dict, self.points))
        f, names, domain = question.f, question.variables, question.domain
        require(points and all(point.keys() == set(names) for point in points), "not points")
        if claim.of.uniform or not isinstance(value, Term):
            raise Rejected("not a formula in the parameters")
        matrices = (tuple(tuple(substitute(e, point) for e in row) for row in hessian(f, names)) for point in points)
        top = apply("max", *(extreme_eigenvalue(matrix, domain) for matrix in matrices))
        goals = [*self.room.premises(Curved(ZERO, ZERO, names, domain)), Sign(top - value, ">=", domain)]
        needs, outer = (*domain.conditions, *strict_needs(f, names)), parameters_only(domain, names)
        goals += [goal for point in points for goal in satisfied(needs, outer, point)]
        return [*goals, *(g for x in (value, *(x for p in points for x in p.values())) for g in defined(x, outer))]


class Rescaled(Rule):
    """For w ≥ 0, w·g(s·x + b) + λ/2·‖x‖² plus an affine function has w·s² times the β or μ of g, plus λ."""

    g: Function
    end: End
    weight: Term
    scale: Term
    shift: Values
    ridge: Term

    def premises(self, claim: AtMost[Beta | Mu] | AtLeast[Beta | Mu]) -> list[Claim]:
        f, g, domain, gain = claim.of.f, self.g, level(claim)[0].domain, self.weight * self.scale**2
        choices = self.weight, self.scale, self.ridge, *(b for _, b in self.shift)
        require(g == Function(g.term, f.variables, on=g.on) and not claim.of.uniform, "not a plain function")
        require(all(choice.free.isdisjoint(f.variables) for choice in choices), "it varies")
        require(not g.on.conditions or (self.scale is ONE and not self.shift), "the domain moves")
        require(claim.value == (gain * self.end + self.ridge if isinstance(self.end, Term) else self.end), "not it")
        moved = {x: self.scale * var(x) + dict(self.shift).get(x, ZERO) for x in f.variables}
        rest = f.term - self.weight * substitute(g.term, moved) - bowl(self.ridge, f.variables)
        require(is_affine(normal(rest, domain), f.variables), "another function")
        signs = [Condition(self.weight, ">="), *([] if isinstance(self.end, Term) else [Condition(gain, ">")])]
        goals = satisfied(domain.conditions, parameters_only(domain, f.variables).where(*g.on.conditions))
        goals += [*satisfied([*signs, *g.on.conditions], domain), *defined(g.term, g.on)]
        goals += [goal for term in (f.term, *choices) for goal in defined(term, domain)]
        return [type(claim)(type(claim.of)(g), self.end), *goals]


class Larger(Rule):
    """The definition of L, from an end for the β of f and one for that of −f."""

    ends: tuple[End, End]
    is_indexed = True

    def premises(self, claim: AtMost[Lipschitz] | AtLeast[Lipschitz]) -> list[Claim]:
        require(claim.value in (larger(*self.ends), larger(*self.ends, claim.of.f)), "not the larger end")
        kind, idle = (AtMost, math.inf) if isinstance(claim, AtMost) else (AtLeast, -math.inf)
        sides = zip((claim.of.f, -claim.of.f), self.ends, strict=True)
        return [kind(Beta(g, claim.of.uniform), end) for g, end in sides if end != idle]


def larger(a: End, b: End, f: Function | None = None) -> End:
    if not isinstance(a, Term) or not isinstance(b, Term):
        return math.inf if math.inf in (a, b) else b if a == -math.inf else a
    side = None if (a - b).free else sign(a - b)
    if side is None and f is not None and not f.shapes:
        side = next((s for s in (1, -1) if evident(Condition(s * normal(a - b, f.domain), ">="), f.domain)), None)
    return apply("max", a, b) if side is None else a if side >= 0 else b
