"""Convexity, smoothness and growth for all sizes. A term is taken apart, until what is left is a scalar formula."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Literal, Self, TypeAlias

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.scalars import named, plainly
from symgd.core.atoms import apply, conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.matrices import indexed
from symgd.core.matrices.indexed import opened, outside_sums, parted, rewritten, summed
from symgd.core.matrices.shapes import SYMMETRIC, guards_nothing, is_whole_power
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ONE, ZERO, Term, add, var
from symgd.kernel.formulas.claims import Convex, Curved, Differentiable, Sign, analytic
from symgd.kernel.matrices.conditions import Indexed, Setting, definite, semidefinite
from symgd.kernel.theorems import Claim, Rule, require

_STEP = var("~t")
Role: TypeAlias = Literal["affine", "square", "size", "convex", "concave", "log-convex"]


class ConvexPiece(Claim):
    """At all values of its free indices, the term is convex on each segment of the setting where it is defined.

    Along such a segment, only the variables change.
    """

    term: Term
    variables: tuple[str, ...]
    setting: Setting
    is_indexed = True

    def about(self, term: Term) -> Self:
        return replace(self, term=term)


def degree(term: Term, variables: Collection[str]) -> float:
    """The degree of a polynomial in the variables as it is written; infinite for anything else."""
    if term.free.isdisjoint(variables):
        return 0
    if term.op in ("var", "entry"):
        return 1
    if term.op in ("add", "sum", "mul"):
        return (sum if term.op == "mul" else max)(degree(argument, variables) for argument in term.args)
    k = term.args[1].integer if term.op == "pow" else None
    return k * degree(term.args[0], variables) if k and k > 0 else float("inf")


def spread(term: Term, variables: Collection[str], weight: Term = ONE, over: tuple[Term, ...] = ()) -> Term:
    """`weight` times the term, summed `over` some indices, with a sum of its own for each piece that moves."""
    fixed, moving = parted(term, variables)
    if moving.op == "add":
        return add(*(spread(part, variables, weight * fixed, over) for part in moving.args))
    if moving.op == "sum":
        more, body = opened(moving, weight, fixed, *over)
        return spread(body, variables, weight * fixed, (*over, *more))
    outside, inside = parted(weight * term, [i.value for i in over])
    return outside * summed(inside, *over)


def scaled(term: Term, variables: Collection[str], factor: Term | int) -> Term:
    """The term at a multiple of the variables, of which a definite one is then known only to be symmetric."""

    def rule(t: Term) -> Term | None:
        if t.op == "entry" and t.args[0].value in variables:
            return factor * indexed.entry(t.args[0].value, *t.args[1:], kind=t.value and SYMMETRIC)
        return factor * t if t.op == "var" and t.value in variables else None

    return rewritten(term, rule)


def everywhere(setting: Setting, variables: Collection[str]) -> Setting:
    """The setting in which the variables are free to take all values, as in a term that is `scaled`."""
    shapes = tuple((n, replace(s, kind=SYMMETRIC) if s.kind and n in variables else s) for n, s in setting.shapes)
    on = Domain(tuple(c for c in setting.domain.conditions if c.free.isdisjoint(variables)))
    return Setting(shapes, on, tuple(c for c in setting.given if c.free.isdisjoint(variables)))


def bend(term: Term, variables: Collection[str]) -> Term:
    """wᵀHw for the Hessian H at 0 of a term that is analytic in w: its second derivative along the ray through w."""
    return rewritten(_slope(_slope(scaled(term, variables, _STEP))), {_STEP: ZERO}.get)


def _slope(term: Term) -> Term:
    """The derivative by `_STEP`, through sums."""
    hidden = indexed.Hidden(term)
    scalar, slopes = hidden.hide(term), {_STEP.value: ONE}
    for atom, name in hidden.names.items():
        if _STEP.value in atom.free:
            require(atom.op == "sum", "not a sum")
            over, body = opened(atom)
            slopes[name] = summed(_slope(body), *over)
    return add(*(hidden.reveal(derivative(scalar, name)) * slope for name, slope in slopes.items()))


class ConstantHessian(Rule):
    """A quadratic is convex if its Hessian is semidefinite."""

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        require((highest := degree(claim.term, claim.variables)) <= 2, "not a quadratic")
        curve = bend(claim.term, claim.variables) if highest == 2 else ZERO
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
    """A sum is convex if each term is. The logarithm of a sum, a product or a maximum is, if that of each term is."""

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        if claim.term.op == "log" and claim.term.args[0].op in ("sum", "product", "largest"):
            _, body = opened(claim.term.args[0])
            return [claim.setting.holds(body, ">"), claim.about(apply("log", body))]
        weight, total = parted(claim.term, claim.variables)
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
        goals, outer = self.composed(claim, ())
        return [*goals, outer]

    def composed(self, claim: ConvexPiece, facts: tuple[Condition, ...]) -> tuple[list[Claim], Convex | Curved]:
        roles, parts = dict(self.inner), outside_sums(claim.term)
        require(all(term in parts and degree(term, claim.variables) for term in roles), "not a part that moves")
        hidden, scalar, known = named(claim.term, claim.setting.domain, facts, roles)
        goals: list[Claim] = []
        variables, stand_ins = [name for name in claim.variables if name in scalar.free | known.free], {}
        for term, name in hidden.names.items():
            if (role := roles.get(term, "affine")) == "affine":
                require(not (facts or name in scalar.free) or degree(term, claim.variables) <= 1, "not affine")
                variables += [name] if degree(term, claim.variables) else []
            else:
                require(all(guards_nothing(t) for t in parts if t.op == "if"), "a part may be undefined")
                stand_ins[name], needs = _stand_in(term, role, var(name + "a"), var(name + "b"), claim)
                variables, goals = variables + sorted(stand_ins[name].free), goals + needs
        conditions = (*known.conditions, *(c for c in conditions_of(scalar) if not c.positive_by_form))
        on_roles = (c for c in (fact.mapped(hidden.hide) for fact in facts) if not c.free.isdisjoint(stand_ins))
        bounds = (c.mapped(lambda t: substitute(t, stand_ins)) for c in on_roles)
        edges = [c for bound in bounds for c in (*conditions_of(bound.term), bound)]
        domain = Domain((*(c for c in conditions if c.free.isdisjoint(stand_ins)), *edges))
        outer = substitute(scalar, stand_ins)
        used = tuple(name for name in variables if name in outer.free | domain.free)
        return goals, Curved(outer, None, used, domain) if edges else Convex(outer, used, domain)


class OuterOnDomain(OuterFunction):
    """The same where `facts` hold. Those that bound a part with a role must leave a convex set of stand-ins."""

    facts: tuple[Condition, ...] = ()

    def premises(self, claim: ConvexPiece) -> list[Claim]:
        require(all(type(c) is Condition and not c.when for c in self.facts), "not plain comparisons")
        parts = outside_sums(*(c.term for c in self.facts))
        require(not any(t.op == "if" or is_whole_power(t, claim.setting.domain) for t in parts), "not plain terms")
        goals, outer = self.composed(claim, self.facts)
        return [*claim.setting.admit(*(c.term for c in self.facts)), *claim.setting.goals(self.facts), *goals, outer]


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
        (row, column), matrix = opened(inside)
        require(degree(matrix, claim.variables) <= 1, "not affine")
        return [*goals, claim.setting.holds(matrix - indexed.renamed(matrix, {row: column, column: row}), "==")]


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
            return summed(indexed.renamed(matrix, {column: row}), row) * length - value
        return (self.eigenvalue * length - value) * (1 if self.eigenvalue.op == "λmax" else -1)


def rayleigh(eigenvalue: Term, variables: tuple[str, ...], setting: Setting) -> tuple[Term, Term]:
    """‖w‖² and wᵀMw, for an eigenvalue of a fixed matrix M that acts on the one variable w."""
    require(eigenvalue.op in ("λmax", "λmin") and len(variables) == 1 and not degree(eigenvalue, variables), "no M")
    (row, column), matrix = opened(eigenvalue)
    left, right = indexed.entry(variables[0], row), indexed.entry(variables[0], column)
    setting.admit(left)
    return summed(left**2, row), summed(left * matrix * right, row, column)


def smooth(piece: ConvexPiece, kinks: bool) -> Iterator[Claim]:
    """What shows a term that is defined everywhere to be analytic or, if it may have `kinks`, differentiable."""
    term, (weight, rest) = piece.term, parted(piece.term, piece.variables)
    if degree(term, piece.variables) < float("inf"):
        return
    if rest.op in indexed.BINDERS or (rest.op == "add" and not indexed.indices(term)):
        require(rest.op in ("add", "sum", "product", "det", "inverse"), "an extreme moves")
        for part in rest.args if rest.op == "add" else [opened(rest, weight)[1]]:
            yield from smooth(piece.about(part), kinks)
        return
    scalar, inner, domain = _outer(piece)
    for atom in inner.values():
        require(atom.op != "pow", "a whole power moves")
        yield from smooth(piece.about(atom), kinks)
    if kinks and all(degree(atom, piece.variables) == 1 for atom in inner.values()):
        yield Differentiable(scalar, tuple(inner), domain)
    else:
        yield from analytic(scalar, inner, domain)


def _outer(piece: ConvexPiece, *more: Term) -> tuple[Term, dict[str, Term], Domain]:
    """A term as a scalar formula, the parts that move by their names in it, and a domain for those."""
    hidden, scalar, known = named(piece.term, piece.setting.domain, more=more)
    parts = {name: var(name) for name in piece.variables} | {name: atom for atom, name in hidden.names.items()}
    inner = {name: atom for name, atom in parts.items() if name in scalar.free and degree(atom, piece.variables)}
    fixed = (c for c in conditions_of(scalar) if c.free.isdisjoint(inner))
    affine = [name for name, atom in inner.items() if degree(atom, piece.variables) == 1]
    kept = (c for c in known.conditions if c.free.isdisjoint(affine))
    return scalar, inner, Domain().where(*kept, *fixed)


def linear_growth(piece: ConvexPiece) -> Iterator[Claim]:
    """What shows that |term| ≤ C·(1 + ‖w‖) for some C, given that the term is defined for every w."""
    variables, term = piece.variables, parted(piece.term, piece.variables)[1]
    is_root = term.op == "pow" and term.args[1] is HALF
    if degree(term, variables) <= 1 or (is_root and degree(term.args[0], variables) <= 2):
        return
    whole = term.args[0] if term.op == "log" else term
    parts = [opened(whole)[1]] if whole.op in indexed.FOLDS else whole.args
    if term.op == "log" and whole.op in ("add", "sum") and all(plainly(p, ">", piece.setting.domain) for p in parts):
        # The logarithm of a sum of positive terms lies within a constant of that of the largest.
        term, parts = whole, [apply("log", part) for part in parts]
    if term.op in ("add", "sum", "largest", "least", "max", "min", "abs"):
        yield from (goal for part in parts for goal in linear_growth(piece.about(part)))
        return
    scalar, inner, domain = _outer(piece.about(term), *(t for t in outside_sums(term) if degree(t, variables) == 1))
    require(all(degree(atom, variables) == 1 for atom in inner.values()), "not a function of affine terms")
    yield from analytic(scalar, inner, domain)
    yield from (Sign(1 - derivative(scalar, name) ** 2, ">=", domain) for name in inner)
