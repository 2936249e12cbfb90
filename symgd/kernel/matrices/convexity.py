"""Convexity for all sizes. The rules take a term apart, until what is left is a claim about a scalar formula."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

from symgd.algebra.matrices.scalars import named
from symgd.core.atoms import apply
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.matrices.formula import guards_nothing
from symgd.core.matrices.indexed import entry, opened, outside_sums, renamed, rewritten, summed, transposed
from symgd.core.matrices.shapes import SYMMETRIC
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, var
from symgd.kernel.formulas.claims import Convex
from symgd.kernel.matrices.claims import ConvexPiece, Indexed, Setting, degree
from symgd.kernel.matrices.signs import definite, for_proofs, semidefinite
from symgd.kernel.theorems import Claim, Rule, require

Role: TypeAlias = Literal["affine", "square", "size", "convex", "concave", "log-convex"]


def weighted(term: Term, variables: Collection[str]) -> tuple[Term, Term]:
    """The factors that hold no variable, and the others."""
    moving = [f for f in factors(term) if not f.free.isdisjoint(variables)]
    return mul(*(f for f in factors(term) if f not in moving)), mul(*moving)


def spread(term: Term, variables: Collection[str], weight: Term = ONE, over: tuple[Term, ...] = ()) -> Term:
    """`weight` times the term, summed `over` some indices, with a sum of its own for each piece that moves."""
    fixed, moving = weighted(term, variables)
    if moving.op == "add":
        return add(*(spread(part, variables, weight * fixed, over) for part in moving.args))
    if moving.op == "sum":
        more, body = opened(moving, weight, fixed, *over)
        return spread(body, variables, weight * fixed, (*over, *more))
    outside, inside = weighted(weight * term, [i.value for i in over])
    return outside * summed(inside, *over)


def scaled(term: Term, variables: Collection[str], factor: Term | int) -> Term:
    """The term at a multiple of the variables, of which a definite one is then known only to be symmetric."""

    def rule(t: Term) -> Term | None:
        if t.op == "entry" and t.args[0].value in variables:
            return factor * entry(t.args[0].value, *t.args[1:], kind=t.value and SYMMETRIC)
        return factor * t if t.op == "var" and t.value in variables else None

    return rewritten(term, rule)


def everywhere(setting: Setting, variables: Collection[str]) -> Setting:
    """The setting in which the variables are free to take all values, as in a term that is `scaled`."""
    shapes = tuple((n, replace(s, kind=SYMMETRIC) if s.kind and n in variables else s) for n, s in setting.shapes)
    on, given = (
        tuple(c for c in cs if c.free.isdisjoint(variables)) for cs in (setting.domain.conditions, setting.given)
    )
    return Setting(shapes, Domain(on), given)


def form(quadratic: Term, variables: Collection[str]) -> Term:
    """wᵀ∇²q w for a quadratic q in w: twice what is left when each sum keeps only its terms of the highest degree."""

    def rule(t: Term) -> Term | None:
        top = degree(t, variables)
        if t.op != "add" or not top:
            return None if top else t
        return add(*(rewritten(part, rule) for part in t.args if degree(part, variables) == top))

    require((highest := degree(quadratic, variables)) <= 2, "not a quadratic")
    return 2 * scaled(rewritten(quadratic, rule), variables, 1) if highest == 2 else ZERO


class ConstantHessian(Rule):
    """A quadratic is convex if its Hessian is semidefinite."""

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        curve = form(claim.term, claim.variables)
        return [] if curve is ZERO else [everywhere(claim.setting, claim.variables).holds(curve, ">=")]


class WeightedParts(Indexed):
    """A sum of convex functions with fixed weights ≥ 0 is convex."""

    parts: tuple[tuple[Term, Term], ...]

    def premises(self, claim: ConvexPiece) -> Iterator[Claim]:
        yield from claim.setting.admit(*(term for pair in self.parts for term in pair))
        for weight, part in self.parts:
            require(weight.free.isdisjoint(claim.variables), "a weight varies")
            yield from (claim.setting.holds(weight, ">="), claim.about(part))
        gap = claim.term - add(*(weight * part for weight, part in self.parts))
        yield claim.setting.holds(spread(gap, claim.variables), "==")


class TermByTerm(Rule):
    """A sum over an index is convex if each term is, and its logarithm is if that of each term is."""

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        if claim.term.op == "log" and claim.term.args[0].op == "sum":
            _, body = opened(claim.term.args[0])
            return [claim.setting.holds(body, ">"), claim.about(apply("log", body))]
        weight, total = weighted(claim.term, claim.variables)
        require(total.op == "sum", "not a sum")
        return [claim.about(weight * opened(total, weight)[1])]


class OuterFunction(Indexed):
    """A term is a scalar formula in its entries, its sums and some `inner` terms. Each is affine or has a role.

    It is convex if the formula is so with a stand-in for each role: |s| for a convex term ≥ 0, s² for a quadratic ≥ 0,
    and max(s, t), min(s, t) or exp(max(s, t)) for a term that is convex, concave or log-convex. For a function that is
    convex in |s| or in max(s, t) is convex and rising in that, and the root of such a quadratic is convex.
    """

    inner: tuple[tuple[Term, Role], ...] = ()

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        roles, parts = dict(self.inner), outside_sums(claim.term)
        require(all(term in parts and degree(term, claim.variables) for term in roles), "not a part that moves")
        hidden, scalar, known = named(claim.term, claim.setting.domain, more=roles)
        goals: list[Claim] = []
        variables, stand_ins = [name for name in claim.variables if name in scalar.free | known.free], {}
        for term, name in hidden.names.items():
            if (role := roles.get(term, "affine")) == "affine":
                require(name not in scalar.free or degree(term, claim.variables) <= 1, "not affine")
                variables += [name] if degree(term, claim.variables) else []
            else:
                require(all(guards_nothing(t) for t in parts if t.op == "if"), "a part may be undefined")
                stand_ins[name], needs = _stand_in(term, role, var(name + "a"), var(name + "b"), claim)
                variables, goals = variables + sorted(stand_ins[name].free), goals + needs
        conditions = (*known.conditions, *(c for c in conditions_of(scalar) if not c.positive_by_form))
        domain = Domain(tuple(c for c in conditions if c.free.isdisjoint(stand_ins)))
        outer = substitute(scalar, stand_ins)
        used = tuple(name for name in variables if name in outer.free | domain.free)
        return [*goals, Convex(outer, used, for_proofs(domain))]


def _stand_in(term: Term, role: Role, s: Term, t: Term, claim: ConvexPiece) -> tuple[Term, list[Claim]]:
    setting, variables = claim.setting, claim.variables
    if role == "square":
        require(degree(term, variables) <= 2, "not a quadratic")
        return s**2, [everywhere(setting, variables).holds(scaled(term, variables, 1), ">=")]
    if role == "size":
        return apply("abs", s), [setting.holds(term, ">="), claim.about(term)]
    if role == "log-convex":
        return apply("exp", apply("max", s, t)), [setting.holds(term, ">"), claim.about(apply("log", term))]
    return (apply("max", s, t), [claim.about(term)]) if role == "convex" else (apply("min", s, t), [claim.about(-term)])


class LogDeterminant(Rule):
    """−log det is convex on the symmetric matrices that are `definite`."""

    position: int

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        require((-claim.term).op == "log", "not a logarithm")
        goals = definite(inside := (-claim.term).args[0], self.position, claim.setting)
        over, matrix = opened(inside)
        require(degree(matrix, claim.variables) <= 1, "not affine")
        return [*goals, claim.setting.holds(matrix - transposed(matrix, *over), "==")]


class SoftmaxCurvature(Rule):
    """‖u‖²/4 − log Σ exp(uᵢ) is convex: by Gershgorin, no eigenvalue of diag(p) − ppᵀ exceeds 1/2."""

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        logarithms = (t for t in outside_sums(claim.term) if softmax_cap(t, claim.variables) - t is claim.term)
        require(any(softmax_cap(t, claim.variables) is not ZERO for t in logarithms), "not of that form")
        return []


def softmax_cap(term: Term, variables: Collection[str]) -> Term:
    """‖u‖²/4 for log Σ exp(uᵢ) with an affine u, and 0 for any other term."""
    over, body = opened(term.args[0]) if term.op == "log" and term.args[0].op == "sum" else ([], ZERO)
    return summed(body.args[0] ** 2, *over) / 4 if body.op == "exp" and degree(body.args[0], variables) == 1 else ZERO


class RayleighQuotient(Indexed):
    """λmax(M)·‖w‖² − wᵀMw and wᵀMw − λmin(M)·‖w‖² are convex. For a semidefinite M, the trace will do for λmax."""

    eigenvalue: Term
    by_trace: bool = False

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        setting = everywhere(claim.setting, claim.variables)
        require(self.gap(claim.variables, setting) is claim.term, "not of that form")
        (row, column), matrix = opened(self.eigenvalue)
        return [*setting.admit(self.eigenvalue), *([semidefinite(matrix, row, column, setting)] * self.by_trace)]

    def gap(self, variables: tuple[str, ...], setting: Setting) -> Term:
        length, value = rayleigh(self.eigenvalue, variables, setting)
        (row, column), matrix = opened(self.eigenvalue)
        if self.by_trace:
            return summed(renamed(matrix, {column: row}), row) * length - value
        return (self.eigenvalue * length - value) * (1 if self.eigenvalue.op == "λmax" else -1)


def rayleigh(eigenvalue: Term, variables: tuple[str, ...], setting: Setting) -> tuple[Term, Term]:
    """‖w‖² and wᵀMw, for an eigenvalue of a fixed matrix M that acts on the one variable w."""
    require(eigenvalue.op in ("λmax", "λmin") and len(variables) == 1 and not degree(eigenvalue, variables), "no M")
    (row, column), matrix = opened(eigenvalue)
    left, right = entry(variables[0], row), entry(variables[0], column)
    setting.admit(left)
    return summed(left**2, row), summed(left * matrix * right, row, column)
