"""Proofs and witnesses in the course's words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from symgd.algebra.eigenvalues import closed_eigenvalues
from symgd.algebra.limits import T
from symgd.algebra.points import sign, value_at
from symgd.core.conditions import Condition
from symgd.core.constants import decimal, shown
from symgd.core.domain import Domain
from symgd.core.printing import brief
from symgd.core.terms import ONE, ZERO, Term, natural
from symgd.kernel.formulas import calculus, signs
from symgd.kernel.formulas import convexity as convex
from symgd.kernel.formulas import semidefinite as matrix
from symgd.kernel.formulas.bends import Bend, Corner
from symgd.kernel.goals import Convex, Curved, Differentiable, Proof, Semidefinite, Sign
from symgd.kernel.verdicts import Curvature, Evidence
from symgd.search.formulas.curvature_from_below import shortest

_MAX_LINES = 9
_WIDTH = 70
_SILENT = (signs.Instance, signs.Eliminate, signs.Sides, convex.Fix, matrix.Blocks)


def place(point: Mapping[str, Term]) -> str:
    """`x = 1, y = 2`, with `t` for a path's parameter."""
    return ", ".join(f"{name} = {point[name]}" for name in sorted(point, key=natural)).replace(T.value, "t")


def vector(direction: Mapping[str, Term], names: tuple[str, ...]) -> str:
    return f"({', '.join(repr(direction.get(name, ZERO)) for name in names)})"


def region(domain: Domain) -> str:
    return f" on {domain}" if domain.conditions else ""


def argument(*proofs: Proof) -> list[str]:
    """The main steps, as an indented outline of a few lines."""
    for depth in (9, 4, 3, 2, 1):
        lines = list(dict.fromkeys(line for proof in proofs for line in _outline(proof, 0, depth)))
        if len(lines) <= _MAX_LINES:
            break
    if len(lines) > _MAX_LINES:
        lines = [*lines[: _MAX_LINES - 1], f"… and {len(lines) - _MAX_LINES + 1} more steps of the same kind."]
    return lines if any("z3" in line for line in lines) else lines + solver_note(*proofs)


def solver_note(*proofs: Proof) -> list[str]:
    """A line that says so, if any step rests on z3."""
    seen, stack = set(), list(proofs)
    while stack:
        if (proof := stack.pop()) not in seen:
            seen.add(proof)
            stack += proof.premises
    used = any(isinstance(proof.rule, signs.Solver) for proof in seen)
    return ["Some polynomial inequalities on the way were decided by z3."] if used else []


def _outline(proof: Proof, level: int, depth: int) -> Iterator[str]:
    line, main = _step(proof)
    if line:
        yield "  " * level + line
    if level + bool(line) < depth:
        for premise in main:
            yield from _outline(premise, level + bool(line), depth)


def _is_obvious(proof: Proof) -> bool:
    return proof.rule in (signs.Intervals(), convex.Affine()) or (
        isinstance(proof.goal, Sign) and not proof.goal.term.free
    )


def _short(term: Term) -> str:
    return brief(term, _WIDTH)


def _statement(goal: Sign) -> str:
    own = Domain(tuple(c for c in goal.domain.conditions if c.free & goal.term.free))
    return f"{_short(goal.term)} {goal.relation.replace('==', '=')} 0{region(own)}"


def _step(proof: Proof) -> tuple[str, list[Proof]]:
    """One line for a rule, or none, and the premises that deserve a line of their own."""
    goal, rule, premises = proof.goal, proof.rule, list(proof.premises)
    interesting = [p for p in premises if not _is_obvious(p)]
    if isinstance(rule, _SILENT):
        if isinstance(rule, signs.Instance) and rule.values:
            return f"Put {place(dict(rule.values))}.", premises[:1]
        return "", premises[:1] if isinstance(rule, signs.Instance | convex.Fix) else premises
    if isinstance(goal, Curved):
        return "", [
            p
            for p in premises[:1] + [p for p in premises if isinstance(p.goal, Differentiable)]
            if not isinstance(p.rule, calculus.Analytic)
        ]
    if isinstance(goal, Sign):
        return _sign_step(goal, proof, interesting)
    if isinstance(goal, Semidefinite):
        return _matrix_step(goal, proof)
    if isinstance(goal, Differentiable):
        how = "its pieces meet with equal gradients" if isinstance(rule, calculus.Pieces) else "by the chain rule"
        return f"{_short(goal.term)} is differentiable: {how}.", []
    return _convex_step(goal, proof, [p for p in interesting if isinstance(p.goal, Convex | Semidefinite)])


def _sign_step(goal: Sign, proof: Proof, interesting: list[Proof]) -> tuple[str, list[Proof]]:
    claim, first = _statement(goal), list(proof.premises[:1])
    match proof.rule:
        case signs.Intervals(work=1):
            return f"{claim}{', from the range of each part' if goal.term.free else ''}.", []
        case signs.Intervals():
            return f"{claim}, by interval arithmetic on small pieces.", []
        case signs.Solver(lemmas=lemmas):
            return (
                f"{claim}: z3 decides it as a polynomial inequality{', with standard bounds' * lemmas}.",
                [],
            )
        case signs.Simplify():
            simpler = first[0].goal
            assert isinstance(simpler, Sign)
            return (f"{_short(goal.term)} simplifies to {simpler.term}.", []) if not simpler.term.free else ("", first)
        case signs.Factors():
            return f"{claim}, from the signs of its factors.", interesting
        case signs.Summands():
            return f"{claim}, since no summand is negative.", interesting
        case signs.Divide(divisor=divisor):
            return f"{claim}: divide by {_short(divisor)} > 0.", first
        case signs.Logarithms():
            return f"{claim}: compare the logarithms of its two parts.", first
        case signs.Cases(test=test):
            return f"{claim}, by cases on whether {Condition(test, '>=')}.", list(proof.premises[:2])
        case signs.Periodic(name=name, period=period):
            return f"{claim}: it has period {period} in {name}.", first
        case signs.Monotone(name=name, start=start, side=side, by_limit=by_limit):
            end = start or ("-∞" if side > 0 else "∞")
            where = f"in the limit {name} → {end}" if by_limit else f"at {name} = {end}"
            trend = "is constant" if goal.relation == "==" else "rises" if side > 0 else "falls"
            return f"{claim}: it holds {where}, and the left side {trend} in {name}.", list(proof.premises[1:2])
    return f"{claim}.", []


def _rows(goal: Semidefinite) -> str:
    text = f"[{', '.join('[' + ', '.join(map(_short, row)) + ']' for row in goal.matrix[:5])}]"
    return text if len(text) <= _WIDTH + 20 and len(goal.matrix) < 5 else "The matrix"


def _matrix_step(goal: Semidefinite, proof: Proof) -> tuple[str, list[Proof]]:
    if len(goal.matrix) == 1:
        return ("", list(proof.premises)) if proof.premises else (f"{goal.matrix[0][0]} >= 0.", [])
    if isinstance(proof.rule, matrix.Minors):
        which = (
            "leading principal minors are > 0, and its determinant is >= 0"
            if proof.rule.leading
            else "principal minors are all >= 0"
        )
        return f"{_rows(goal)} is positive semidefinite: its {which}.", list(proof.premises)
    if isinstance(proof.rule, signs.Periodic):
        return f"It is enough to look at one period, {proof.rule.period}, in {proof.rule.name}.", list(
            proof.premises[:1]
        )
    if isinstance(proof.rule, matrix.Boxes):
        return f"{_rows(goal)} is positive definite, by interval arithmetic on small pieces of the domain.", []
    if isinstance(proof.rule, matrix.Invariants):
        which = "trace and determinant are" if len(goal.matrix) == 2 else "principal minors of each size add up to"
        return f"{_rows(goal)} is positive semidefinite: its {which} >= 0.", list(proof.premises)
    if isinstance(proof.rule, matrix.Dominant):
        return f"{_rows(goal)} is positive semidefinite: its diagonal dominates each row (Gershgorin).", list(
            proof.premises[:1]
        )
    values = closed_eigenvalues(goal.matrix, goal.domain) if len(goal.matrix) <= 3 else None
    listed = (
        f": its eigenvalues are {', '.join(shown(shortest(v)) for v in values)}" if values else ", by exact arithmetic"
    )
    return f"{_rows(goal)} is positive semidefinite{listed}.", []


def _convex_step(goal: Convex, proof: Proof, main: list[Proof]) -> tuple[str, list[Proof]]:
    f = _short(goal.term)
    match proof.rule:
        case convex.Affine():
            return f"{f} is affine, and so convex.", []
        case convex.Combination(parts=((weight, _),)):
            return ("" if weight is ONE else f"{f} is a nonnegative multiple of a convex function."), main
        case convex.Combination():
            return f"{f} is a sum of convex functions.", main
        case convex.Largest():
            return f"{f} is the larger of two convex functions.", main
        case convex.Norm():
            return f"{f} is the Euclidean norm of an affine map, and so convex.", []
        case convex.LogSumExp(logarithm=logarithm):
            why = "a variance, at most that of (u - v)^2/8 for two of its exponents u and v"
            return f"{f} is convex: along a line, the second derivative of {_short(logarithm)} is {why}.", main
        case convex.Composition(outer=outer, arguments=arguments):
            kinds = {
                0: "affine",
                1: "convex, where the outer function rises",
                -1: "concave, where the outer function falls",
            }
            inner = "; ".join(f"{a.name} = {_short(a.term)} ({kinds[a.trend]})" for a in arguments)
            return f"{f} is the convex function {_short(outer)} of {inner}.", main
        case calculus.Pieces():
            return (
                f"{f} is continuous, each of its pieces is convex, and its slope jumps only upwards at the kinks.",
                main,
            )
    one = len(goal.term.free.intersection(goal.variables)) == 1
    test = "its second derivative is never negative" if one else "its Hessian is positive semidefinite"
    return f"{f} is convex: {test}.", main[:1]


def bending(question: Curvature, evidence: Evidence, flip: int) -> str:
    """What the evidence shows about f, where the question is about `flip*f`."""
    if isinstance(evidence, Corner):
        return f"f is not differentiable at {place(evidence.point)}: it has a kink or a jump there."
    value = question.at_least(evidence)
    amount = shown(shortest(flip * value)) if isinstance(value, Term) else "∞" if flip * value == math.inf else "-∞"
    if isinstance(evidence, Bend):
        return _at_point(question.variables, evidence, amount)
    a, b = evidence.ends()
    chord = f"Between {place(a)} and {place(b)}"
    if any(x.free for x in (*a.values(), *b.values())):
        return f"{chord}, the mean curvature tends to {amount} as t → ∞: f has a kink."
    left, right, middle = (flip * value_at(question.f, p) for p in (a, b, evidence.point))
    gap = shortest((left + right) / 2 - middle)
    side, size = ("under", -gap) if sign(gap) == -1 else ("above", gap)
    return f"{chord}, the chord's midpoint lies {shown(size)} {side} the graph: a mean curvature of {amount}."


def _at_point(names: tuple[str, ...], bend: Bend, amount: str) -> str:
    if len(names) == 1:
        what = "the second derivative"
    elif bend.direction and len(direction := vector(bend.direction, names)) < 60:
        what = f"the second derivative along the unit vector in the direction of {direction}"
    else:
        what = "an eigenvalue of the Hessian" if bend.direction is None else "the second derivative in one direction"
    if any(x.free for x in bend.point.values()):
        return f"At {place(bend.point)}, {what} tends to {amount} as t → ∞."
    exact = place(bend.point)
    rounded = "about " + ", ".join(f"{name} = {decimal(x, 10)}" for name, x in bend.point.items())
    return f"At {exact if len(exact) < 90 else rounded}, {what} is {amount}."
