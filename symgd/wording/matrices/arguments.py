"""Why a claim with shapes holds for all sizes."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.core.matrices.indexed import cell, delta, indices
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO, Term, subterms, var
from symgd.kernel.formulas.curvature import Beta, IsConvex
from symgd.kernel.matrices.compositions import (
    ArrayPerspective,
    MatrixFraction,
    PointwiseSupremum,
    PowerMean,
    ProductOfPowers,
)
from symgd.kernel.matrices.convexity import (
    ConstantHessian,
    ConvexPiece,
    LogDeterminant,
    OuterFunction,
    RayleighQuotient,
    SoftmaxCurvature,
    WeightedParts,
    degree,
)
from symgd.kernel.matrices.questions import EqualEntries, ExtremeEigenvalue, ForAllSizes, OnConvexSet
from symgd.kernel.theorems import Theorem
from symgd.wording.formulas.arguments import solver_note
from symgd.wording.matrices.formulas import formula, in_scalars, matrix
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, account, words
from symgd.wording.topics import steps_of

_WIDTH = 160
_REASONS: dict[type, str] = {
    PointwiseSupremum: "a maximum of convex functions is convex",
    PowerMean: "the $p$-th root of a sum of $p$-th powers is convex for $p ≥ 1$ and concave for $p ≤ 1$ (Minkowski)",
    ProductOfPowers: "a geometric mean, of entries or of eigenvalues, is concave",
    MatrixFraction: "$uᵀM⁻¹u$ is convex in $u$ and a positive definite $M$ together",
    ArrayPerspective: "the perspective $t·g(x/t)$ of a convex $g$ is convex",
}


@words(ForAllSizes, OnConvexSet)
def _for_all_sizes(theorem: Theorem) -> Account:
    claim = theorem.claim
    steps: list[str] = [*dict.fromkeys(_parts(theorem.premises[0], not isinstance(claim, IsConvex)))]
    steps += solver_note(theorem)
    if isinstance(claim, IsConvex):
        f, premise = claim.f, theorem.premises[0].claim
        ends = (c for c in (*premise.setting.given, *f.on.conditions) if degree(c.term, f.variables) == 1)
        ends = (c for c in ends if c.relation != "==" or f.conditions or c in f.on.conditions)
        if isinstance(theorem.rule, OnConvexSet):
            steps.append("Its domain is cut out by lower bounds on concave functions, so it is convex.")
        elif any(ends):
            steps.append("Its domain is cut out by linear inequalities, so it is convex.")
        return Account([*steps, "Convex terms add up to a convex function, for all sizes and data."])
    value, is_beta = in_scalars(claim.value, dict(claim.of.f.shapes)), isinstance(claim.of, Beta)
    opening = say(
        "No eigenvalue of the Hessian is {} {}, for all sizes and data:", "above" if is_beta else "below", value
    )
    return Account([opening, *indented(steps)])


def _parts(theorem: Theorem, is_left: bool, weight: Term = ONE) -> Iterator[Text]:
    """One line for each convex part of a sum. Under a constant, a quadratic `is_left` over, and not worth showing."""
    claim, rule = theorem.claim, theorem.rule
    shapes = dict(claim.setting.shapes)
    if isinstance(rule, WeightedParts):
        found = {premise.claim: premise for premise in theorem.premises}
        for own, part in rule.parts:
            yield from _parts(found[claim.about(part)], is_left, weight * own)
    elif isinstance(rule, RayleighQuotient):
        end = "its trace, as it is semidefinite" if rule.by_trace else "its own extreme eigenvalue"
        yield say("The quadratic form of {} is bounded by {}.", matrix(rule.eigenvalue, shapes), end)
    elif is_left and isinstance(rule, ConstantHessian):
        yield Text("What is left is a quadratic with a semidefinite Hessian.")
    elif claim.term.free and not indices(claim.term):
        yield say("{} {}.", formula(weight * claim.term, shapes, width=_WIDTH), _why(theorem))


def _why(theorem: Theorem) -> Text:
    rules = [step.rule for step in steps_of(theorem) if isinstance(step.claim, ConvexPiece)]
    if degree(theorem.claim.term, theorem.claim.variables) <= 1:
        return Text("is affine")
    reasons = dict.fromkeys(_REASONS[type(rule)] for rule in rules if type(rule) in _REASONS)
    if any(isinstance(rule, PointwiseSupremum) for rule in rules) and any(
        t.op[0] == "λ" for t in subterms(theorem.claim.term)
    ):
        reasons = {"$λmax$ and $λmin$ of a matrix $M$ are the extremes of $vᵀM v$ for $‖v‖ = 1$": None} | reasons
    if reasons:
        return say("is convex, since {}", joined("; and ", map(say, reasons)))
    if any(isinstance(rule, LogDeterminant) for rule in rules):
        return Text("is convex, since log det is concave on positive definite matrices")
    if any(isinstance(rule, SoftmaxCurvature) for rule in rules):
        return say("is convex, since no eigenvalue of the Hessian of log-sum-exp exceeds $1/2$")
    if isinstance(theorem.rule, ConstantHessian):
        return say("is convex: $vᵀ∇²f v$ is a sum of squares and semidefinite forms")
    if all(not rule.inner for rule in rules if isinstance(rule, OuterFunction)) and not _has_logarithm(theorem):
        return say("is convex: each term is $g(u)$, with $u$ affine and $g$ convex")
    return Text("is convex by the rules for norms, maxima, log-sum-exp and increasing convex functions")


def _has_logarithm(theorem: Theorem) -> bool:
    return any(t.op == "log" and t.args[0].op == "sum" for t in subterms(theorem.claim.term))


@words(EqualEntries)
def _as_one_entry(theorem: Theorem) -> Account:
    told = account(theorem.premises[0])
    opening = "The function adds up the same term for each entry, and so bends as far as one term does:"
    return Account([opening, *indented(told.as_end or told.lines)])


@words(ExtremeEigenvalue)
def _extreme(theorem: Theorem) -> Account:
    rule, f = theorem.rule, theorem.claim.of.f
    shapes, is_beta = dict(f.shapes), isinstance(theorem.claim.of, Beta)
    shape = Shape(*shapes[f.variables[0]].dimensions * 2)
    entry = rule.scale * cell(rule.eigenvalue, *shape.indices) + rule.shift * delta(*shape.indices)
    hessian, end = formula(entry, shapes, shape), "largest" if is_beta else "smallest"
    if rule.split is None:
        return Account(
            [say("At ${} = 0$ the Hessian is {}, and this is its {} eigenvalue.", var(f.variables[0]), hessian, end)]
        )
    if rule.split[1] is ZERO:
        return Account([say("The Hessian is {} everywhere, and this is its {} eigenvalue.", hessian, end)])
    lines = [say("The function is a quadratic with Hessian {}, plus terms that grow at most linearly.", hessian)]
    return Account(
        [*lines, say("So far out it bends as the quadratic does, and this is the {} eigenvalue of that.", end)]
    )
