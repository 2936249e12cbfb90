"""Critical points, in words."""

from __future__ import annotations

from collections.abc import Collection

from symgd.core.function import Function
from symgd.core.terms import num, var
from symgd.kernel.critical.points import (
    DefiniteHessian,
    Exhausted,
    FixedMultipliers,
    FlatKink,
    HasConstrainedKind,
    HasKind,
    IndependentConstraints,
    IsCritical,
    LeadingTerms,
    Neighbourhood,
    OnlyConstrained,
    OnlyCritical,
    OnlyMinimum,
    SamePoint,
    Stationary,
    TangentHessian,
    TwoRays,
    bounds,
    site_of,
)
from symgd.kernel.critical.zeros import Location, RootsOf
from symgd.kernel.formulas.signs import Solver
from symgd.kernel.theorems import Theorem
from symgd.wording.decimals import decimal
from symgd.wording.phrases import brief, claimed_on, in_variables, subject
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, statement, words
from symgd.wording.topics import steps_of


def located(point: Location, width: int | None = 90, names: Collection[str] = ()) -> Text:
    """`x = 1, y = 2`, or only `names`. An inexact coordinate has its equations and its box, which `width` rounds."""
    exact_names = set(names or dict(point.coordinates)) - {name for name, _, _ in point.box}
    parts = [say("${} = {}$", var(x), brief(value, width)) for x, value in point.coordinates if x in exact_names]
    for name, low, high in point.box:
        exact = say("${} <= {} <= {}$", num(low), var(name), num(high)) if width is None else None
        parts.append(exact or say("${} ≈ {}$", var(name), decimal(num((low + high) / 2))))
    system = joined(" and ", (say("${} = 0$", brief(equation, width)) for equation in point.system))
    return say("{} (where {})", joined(", ", parts), system) if point.box else joined(", ", parts)


def _function(f: Function, width: int | None) -> Text:
    return say("{}{}{}", subject(f, width), in_variables(f, width), claimed_on(f.domain))


@statement.register(IsCritical)
def _is_critical(claim: IsCritical, width: int | None = 90) -> Text:
    return say("{} has a critical point at {}", _function(claim.f, width), located(claim.point, width))


@statement.register(HasKind)
def _has_kind(claim: HasKind, width: int | None = 90) -> Text:
    kind = "saddle" if claim.kind == "saddle" else f"local {claim.kind}"
    return say("{}, which is a {}", _is_critical(claim.of, width), kind)


@statement.register(OnlyCritical)
def _only(claim: OnlyCritical, width: int | None = 90) -> Text:
    others = joined(" or ", (say("at {}", located(point, width)) for point in claim.points))
    but = " but perhaps " if width is None else " but "
    return say("{} has no critical point{}", _function(claim.f, width), others and but + others)


@statement.register(HasConstrainedKind)
def _has_constrained_kind(claim: HasConstrainedKind, width: int | None = 90) -> Text:
    kind = "saddle" if claim.kind == "saddle" else f"local {claim.kind}"
    sentence = "the Lagrangian {}, which gives a {} of {}"
    return say(sentence, _is_critical(claim.of, width), kind, _function(claim.f, width))


@statement.register(OnlyConstrained)
def _only_constrained(claim: OnlyConstrained, width: int | None = 90) -> Text:
    sentence = "the constraints of {} are analytic with independent gradients, and the Lagrangian {}"
    return say(sentence, _function(claim.f, width), _only(claim.of, width))


def reason(theorem: Theorem) -> Text:
    """Why a critical point is of its kind, or why that is not known."""
    claim, rule = theorem.claim, theorem.rule
    if isinstance(claim, IsCritical):
        higher = ", and no other test settled its kind" * (not claim.point.box)
        return Text("the second-derivative test is inconclusive", higher)
    if isinstance(rule, FixedMultipliers):
        return _along_constraints(theorem.premises[-1])
    if isinstance(rule, TangentHessian):
        sign = {"minimum": "positive definite", "maximum": "negative definite", "saddle": "indefinite"}[claim.kind]
        alone = Text("the constraints allow no other point near it")
        return Text("the Lagrangian's Hessian is ", sign, " on the tangent space") if rule.tangents else alone
    if isinstance(rule, DefiniteHessian):
        return Text("the Hessian is ", "positive" if claim.side > 0 else "negative", " definite")
    if isinstance(rule, TwoRays):
        if all(rule.curved):
            return Text("the Hessian has eigenvalues of both signs")
        return say("$f$ rises in one direction and falls in another")
    site = site_of(claim.of.f, claim.of.point)
    strict = (c.relation in (">", "!=") or site.enclose(c.term) > 0 for c in bounds(claim.of.f))
    word = ("smaller" if claim.side > 0 else "larger") + " in the domain" * (not all(strict))
    if isinstance(rule, Neighbourhood):
        return say("no value within {} of it is {}", num(rule.radius), word)
    return say("the first term of its expansion that is not 0 makes no nearby value {}", word)


def _along_constraints(theorem: Theorem) -> Text:
    """The theorem is about the Lagrangian with its multipliers fixed, which is f where the constraints hold."""
    if isinstance(theorem.rule, DefiniteHessian):
        return Text("the Lagrangian's Hessian is ", "positive" if theorem.claim.side > 0 else "negative", " definite")
    if isinstance(theorem.rule, TwoRays):
        return say("along the constraints $f$ rises in one direction and falls in another")
    return reason(theorem)


@words(TangentHessian, FixedMultipliers)
def _constrained(theorem: Theorem) -> Account:
    return Account([say("At {} Lagrange's condition holds, and {}.", located(theorem.claim.of.point), reason(theorem))])


@words(DefiniteHessian, LeadingTerms, Neighbourhood, TwoRays)
def _kind(theorem: Theorem) -> Account:
    return Account([say("At {} the gradient is 0, and {}.", located(theorem.claim.of.point), reason(theorem))])


@words(Stationary, FlatKink, SamePoint)
def _critical(theorem: Theorem) -> Account:
    return Account([say("At {} the gradient is 0.", located(theorem.claim.point))])


@words(OnlyMinimum)
def _alone(theorem: Theorem) -> Account:
    return Account([say("$f$ is convex, so its critical points form a convex set, and this one is isolated.")])


@words(Exhausted)
def _exhausted(theorem: Theorem) -> Account:
    return Account([say("The equations $∇f = 0$ have no other solution in the domain."), *remarks(theorem)])


@words(IndependentConstraints)
def _independent(theorem: Theorem) -> Account:
    line = "The constraints have independent gradients, and Lagrange's condition has no other solution in the domain."
    return Account([Text(line), *remarks(theorem)])


def remarks(theorem: Theorem) -> list[Text]:
    """What a complete list rests on, beyond solving the equations."""
    if isinstance(theorem.rule, OnlyMinimum):
        return list(map(Text, _alone(theorem).lines))
    if isinstance(theorem.rule, IndependentConstraints):
        lines = [line for part in theorem.premises if isinstance(part.claim, OnlyCritical) for line in remarks(part)]
        return list(dict.fromkeys(lines))
    lines, rule = [], theorem.rule
    if isinstance(rule, Exhausted) and (rule.by_pieces or (rule.corners and theorem.claim.f.variables[1:])):
        lines.append(say("Any point where $f$ has no derivative is left out, though it may be an extremum."))
    roots = (step for step in steps_of(theorem) if isinstance(step.rule, RootsOf))
    if any(isinstance(premise.rule, Solver) for step in roots for premise in step.premises):
        lines.append(Text("z3 showed that the polynomial equations have no other real solutions."))
    return lines
