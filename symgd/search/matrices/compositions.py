"""Which rules to try for extremes, means, perspectives and matrix fractions, and for a domain with curved edges."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from symgd.algebra.matrices.derivatives import contracted
from symgd.algebra.matrices.normal import standard
from symgd.core.domain import Condition
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.core.matrices.indexed import (
    cell,
    delta,
    determinant,
    dimension,
    fresh,
    index,
    indices,
    opened,
    outside_sums,
    parted,
    renamed,
    rewritten,
    size,
    with_body,
)
from symgd.core.matrices.shapes import Shape, requirements
from symgd.core.matrices.values import parts
from symgd.core.terms import ONE, Term, add, factors, mul, split_power, summands, var
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.matrices.compositions import (
    ArrayPerspective,
    MatrixFraction,
    PointwiseSupremum,
    PowerMean,
    ProductOfPowers,
    addends,
)
from symgd.kernel.matrices.conditions import AtEveryIndex, Setting, numbered, widened
from symgd.kernel.matrices.convexity import ConvexPiece, WeightedParts, degree, everywhere
from symgd.kernel.matrices.questions import OnConvexSet, convex_domain
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem
from symgd.search.effort import Effort, Search
from symgd.search.matrices.words import stored

_EXTREMES = ("largest", "least", "λmax", "λmin")


def rules(goal: ConvexPiece) -> Iterator[Rule]:
    """Those that the form of the term calls for."""
    weight, piece = parted(goal.term, goal.variables)
    inside = {part.op for part in parts(piece) if degree(part, goal.variables)}
    if "inverse" in inside:
        yield from _fractions(goal)
    if weight not in (ONE, -ONE):
        return
    if split_power(piece)[0].op in _EXTREMES:
        yield PointwiseSupremum()
    if piece.op == "pow" and parted(piece.args[0], goal.variables)[1].op in ("sum", "add"):
        exponents = (part.args[1] for part, _, _ in addends(piece.args[0], goal.variables) if part.op == "pow")
        yield from map(PowerMean, dict.fromkeys((1 / piece.args[1], *exponents)))
    is_product = piece.op in ("mul", "pow", "product", "exp", "log", "det")
    if is_product and (inside & {"product", "det"} or "log" in inside or piece.op == "mul" or _is_of_product(piece)):
        yield ProductOfPowers()


def _is_of_product(term: Term) -> bool:
    return term.op in ("pow", "log") and term.args[0].op == "mul"


def simplified(goal: ConvexPiece) -> Iterator[Rule]:
    """With each determinant in normal form, as 1/det(X) is that of det(X⁻¹)."""
    domain = goal.setting.domain
    moving = (t for t in outside_sums(goal.term) if t.op == "det" and degree(t.args[2], goal.variables) > 1)
    if forms := {t: stored(standard(t, domain)) for t in moving}:
        yield WeightedParts(((ONE, rewritten(goal.term, forms.get)),))


def _fractions(goal: ConvexPiece) -> Iterator[Rule]:
    """A nest of sums around one entry of an inverse, with fixed factors or with an affine vector on each side."""
    variables, over, rest = goal.variables, list[Term](), goal.term

    def holds_inverse(term: Term) -> bool:
        return any(t.op == "inverse" and degree(t, variables) for t in parts(term))

    while (inner := next((f for f in factors(rest) if holds_inverse(f)), None)) is not None and inner.op == "sum":
        more, body = opened(inner, rest, *over)
        over, rest = over + more, mul(body, *(f for f in factors(rest) if f is not inner))
    if inner is None or inner.op != "inverse":
        return
    (i, j), rest, side = inner.args[3:], mul(*(f for f in factors(rest) if f is not inner)), dimension(inner.args[3])
    row, column = fresh([side] * 2, goal.term, *over)
    matrix, at = determinant(row, column, cell(inner, row, column)), index(side, 0)
    if not degree(rest, variables):
        weights = contracted(rest * delta(i, row) * delta(j, column), over)
        yield MatrixFraction(matrix, determinant(row, column, weights), ONE)
        return
    for end in (i, j):
        fixed, moving = parted(rest, end.free)
        scale = mul(*(f for f in factors(fixed) if not indices(f)))
        others = tuple(k for k in indices(moving) if k is not end and k in over)
        yield MatrixFraction(matrix, determinant(row, column, scale), renamed(moving, {end: at}), others)


def perspectives(goal: ConvexPiece) -> Iterator[Rule]:
    """For each affine t that divides: the term at t = 1, with its other affine parts made linear in (y, s)."""
    variables = goal.variables
    divisors = (t.args[0] for t in parts(goal.term) if t.op == "pow" and not indices(t.args[0]))
    s = var(widened(everywhere(goal.setting, variables), Shape())[0])
    for t in dict.fromkeys(t for t in divisors if degree(t, variables) == 1):

        def rule(part: Term, t: Term = t) -> Term | None:
            if part is t:
                return ONE
            is_plain = degree(part, variables) == 1 and t not in parts(part)
            return _linear(part, variables, s) if is_plain else None

        with suppress(SymgdError):
            edges = (c for c in goal.setting.given if degree(c.term, variables) == 1 and c.relation != "!=")
            facts = (Condition(_linear(c.term, variables, s), c.relation) for c in edges if not c.when)
            yield ArrayPerspective(t, rewritten(goal.term, rule), (Condition(s, ">"), *facts))


def _linear(affine: Term, variables: Collection[str], s: Term) -> Term:
    """With s beside each constant."""
    weight, moving = parted(affine, variables)
    if moving.op == "add":
        return weight * add(*(_linear(part, variables, s) for part in moving.args))
    if moving.op == "sum":
        return weight * with_body(moving, lambda body: _linear(body, variables, s), weight)
    return affine * s if moving is ONE else affine


def on_convex_set(search: Search, claim: IsConvex, effort: Effort) -> Theorem | None:
    """Each condition of the domain that does not follow from those before it is taken for a concave edge."""
    f, edges = claim.f, dict[Condition, Term]()

    def failure(tried: dict[Condition, Term]) -> Claim | None:
        goals = convex_domain(f, True, tuple(tried.items()))[1]
        return next((goal for goal in goals if not search.prove(goal, effort)), None)

    def fits(c: Condition, h: Term, later: list[Condition]) -> bool:
        left = failure(edges | {c: h})
        return left is None or _is_about(left, set(later) - {c})

    with suppress(Rejected, SymgdError):
        needs = requirements(f.term, f.conditions, Setting.of(f.shapes, f.on).domain)
        for k, c in enumerate(needs):
            if c not in edges and _is_about(failure(edges), [c]):
                if (h := next((h for h in _concave_forms(c, f) if fits(c, h, needs[k:])), None)) is None:
                    return None
                edges[c] = h
        return search.by(claim, OnConvexSet(tuple(edges.items())), effort) if edges else None
    return None


def _is_about(goal: Claim | None, conditions: Iterable[Condition]) -> bool:
    return isinstance(goal, AtEveryIndex) and goal.condition in map(numbered, conditions)


def _concave_forms(c: Condition, f: Function) -> Iterator[Term]:
    """The term; the root of a product; or the term over a scalar variable, as v − ‖x‖²/u is for u·v − ‖x‖²."""
    if c.when or c.relation not in (">", ">="):
        return
    yield c.term ** (1 / size(dimension(c.term.args[0]))) if c.term.op in ("det", "product") else c.term
    scalars = (name for name in f.variables if var(name) in outside_sums(c.term))
    yield from (add(*(part / var(name) for part in summands(c.term))) for name in scalars)
