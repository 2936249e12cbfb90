"""Proofs about signs, matrices and convex functions, in the course's words."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.algebra.normal import is_exactly_zero
from symgd.algebra.shortening import shortest
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import Undecided
from symgd.core.terms import Term, var
from symgd.kernel.formulas import calculus, signs
from symgd.kernel.formulas import convexity as convex
from symgd.kernel.formulas import semidefinite as matrix
from symgd.kernel.formulas.claims import Convex, Curved, Differentiable, Semidefinite, Sign
from symgd.kernel.theorems import Theorem
from symgd.wording.formulas.convexity import WIDTH, convex_step, like_steps, like_terms, only_renames
from symgd.wording.phrases import brief, is_long, place, region, shown
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import account, by_rule
from symgd.wording.topics import steps_of

_MAX_LINES = 9
_MOST_SHOWN = 30
_PLAIN = (calculus.Hessian, calculus.Pieces, convex.Largest)
"""The rules whose line names nothing but the function."""
_SILENT = (signs.Instance, signs.Eliminate, signs.Sides, convex.Fix, matrix.Blocks)


def argument(*proofs: Theorem) -> list[str]:
    """The main steps, as an indented outline of a few lines."""
    for depth in (9, 4, 3, 2, 1):
        steps = dict(step for proof in proofs for step in _outline(proof, 0, depth))
        if len(steps) <= _MAX_LINES:
            break
    lines = list(steps)
    if len(lines) > _MAX_LINES:
        lines = [*lines[: _MAX_LINES - 1], say("… and {} more steps of the same kind.", len(lines) - _MAX_LINES + 1)]
    names_z3 = any(isinstance(steps.get(line), signs.Solver) for line in lines)
    return lines if names_z3 else lines + solver_note(*proofs)


def solver_note(*proofs: Theorem) -> list[str]:
    """A line that says so, if any step rests on z3."""
    used = any(isinstance(step.rule, signs.Solver) for proof in proofs for step in steps_of(proof))
    return ["Some polynomial inequalities on the way were decided by z3."] if used else []


def _outline(proof: Theorem, level: int, depth: int, count: int = 1) -> Iterator[tuple[str, object]]:
    """Each line, with the rule that it is about. The proof may stand for `count` like ones."""
    if isinstance(proof.rule, tuple(by_rule.registry.keys() - {object})):  # A rule of another topic has its own words.
        yield from (("  " * level + line, proof.rule) for line in account(proof).lines)
        return
    if count == 1 and only_renames(proof) and isinstance((outer := proof.premises[0]).rule, _PLAIN):
        line, main = convex_step(_short(proof.claim.term), outer, list(outer.premises))[0], list[Theorem]()
    else:
        line, main = _step(proof, level) if count == 1 else like_steps(proof, count, _step(proof, level))
    if line:
        yield "  " * level + line, proof.rule
    if level + bool(line) < depth:
        for premise, alike in like_terms(main)[:_MOST_SHOWN]:
            yield from _outline(premise, level + bool(line), depth, alike)


def _is_obvious(proof: Theorem) -> bool:
    return proof.rule in (signs.Intervals(), convex.Affine()) or (
        isinstance(proof.claim, Sign) and not proof.claim.term.free
    )


def _short(term: Term) -> str:
    return brief(term, WIDTH)


def _statement(goal: Sign) -> str:
    own = Domain(tuple(c for c in goal.domain.conditions if c.free & goal.term.free))
    return say("${} {} 0${}", _short(goal.term), goal.relation.replace("==", "="), region(own))


def _step(proof: Theorem, level: int) -> tuple[str, list[Theorem]]:
    """One line for a rule, or none, and the premises that deserve a line of their own."""
    goal, rule, premises = proof.claim, proof.rule, list(proof.premises)
    interesting = [p for p in premises if not _is_obvious(p)]
    if isinstance(rule, _SILENT):
        if isinstance(rule, signs.Instance) and rule.values:
            shown_too = [p for p in interesting if p is not premises[0] and rule.general.domain.others]
            if isinstance(premises[0].rule, signs.Eliminate):
                return say("Put {}. Then {}.", place(dict(rule.values)), _statement(rule.general)), shown_too
            return say("Put {}.", place(dict(rule.values))), [premises[0], *shown_too]
        return "", premises[:1] if isinstance(rule, signs.Instance | convex.Fix) else premises
    if isinstance(goal, Curved):
        return "", [
            p
            for p in premises[:1] + [p for p in premises if isinstance(p.claim, Differentiable)]
            if not isinstance(p.rule, calculus.Analytic)
        ]
    if isinstance(goal, Sign):
        return _sign_step(goal, proof, interesting)
    if isinstance(goal, Semidefinite):
        return _matrix_step(goal, proof)
    subject = Text("It") if not level and is_long(goal.term) else _short(goal.term)
    if isinstance(goal, Differentiable):
        how = "its pieces meet with equal gradients" if isinstance(rule, calculus.Pieces) else "by the chain rule"
        return say("{} is differentiable: {}.", subject, how), []
    main = [p for p in interesting if isinstance(p.claim, Convex | Semidefinite)]
    return convex_step(subject, proof, main)


def _sign_step(goal: Sign, proof: Theorem, interesting: list[Theorem]) -> tuple[str, list[Theorem]]:
    claim, first = _statement(goal), list(proof.premises[:1])
    match proof.rule:
        case signs.Intervals() if goal.relation == "==" and goal.term.op == "add" and is_exactly_zero(goal.term):
            return say("{}: no other number of its form is so near 0, by Liouville's inequality.", claim), []
        case signs.Intervals() if proof.rule == signs.Intervals():
            return say("{}{}.", claim, ", from the range of each part" if goal.term.free else ""), []
        case signs.Intervals():
            return say("{}, by interval arithmetic on small pieces.", claim), []
        case signs.Solver(lemmas=lemmas):
            return (
                say("{}: z3 decides it as a polynomial inequality{}.", claim, ", with standard bounds" * lemmas),
                [],
            )
        case signs.Simplify():
            simpler = first[0].claim
            assert isinstance(simpler, Sign)
            return (
                (say("{} simplifies to {}.", _short(goal.term), simpler.term), [])
                if not simpler.term.free
                else ("", first)
            )
        case signs.Factors():
            return say("{}, from the signs of its factors.", claim), interesting
        case signs.Summands():
            return say("{}, since no summand is negative.", claim), interesting
        case signs.Divide(divisor=divisor):
            return say("{}: divide by ${} > 0$.", claim, _short(divisor)), first
        case signs.Logarithms():
            return say("{}: compare the logarithms of its two parts.", claim), first
        case signs.Cases(test=test):
            return say("{}, by cases on whether {}.", claim, Condition(test, ">=")), list(proof.premises[:2])
        case signs.Periodic(name=name, period=period):
            return say("{}: it has period {} in {}.", claim, period, var(name)), first
        case signs.AboveTangent(name=name, start=start):
            why = say(
                "the left side is convex in {}, so it lies above its tangent at {}", var(name), place({name: start})
            )
            return say("{}: {}.", claim, why), [p for p in proof.premises[:2] if p in interesting]
        case signs.AboveChord(name=name, low=low, high=high):
            why = say("it holds at {} and at {}", place({name: low}), place({name: high}))
            main = [p for p in proof.premises[:3] if p in interesting]
            return say("{}: {}, and the left side is concave in {}.", claim, why, var(name)), main
        case signs.Monotone(name=name, start=start, side=side, by_limit=by_limit):
            end = start or ("-∞" if side > 0 else "∞")
            where = say("in the limit ${} → {}$", var(name), end) if by_limit else say("at ${} = {}$", var(name), end)
            trend = "is constant" if goal.relation == "==" else "rises" if side > 0 else "falls"
            return say("{}: it holds {}, and the left side {} in {}.", claim, where, trend, var(name)), list(
                proof.premises[1:2]
            )
    return say("{}.", claim), []


def _rows(goal: Semidefinite) -> str:
    if len(goal.matrix) >= 5:
        return "The matrix"
    rows = (say("[{}]", joined(", ", map(_short, row))) for row in goal.matrix)
    text = say("$[{}]$", joined(", ", rows))
    return text if len(text) <= WIDTH + 20 else "The matrix"


def _matrix_step(goal: Semidefinite, proof: Theorem) -> tuple[str, list[Theorem]]:
    if len(goal.matrix) == 1:
        return ("", list(proof.premises)) if proof.premises else (say("${} >= 0$.", goal.matrix[0][0]), [])
    if isinstance(proof.rule, matrix.Minors) and not proof.rule.summed:
        which = (
            "leading principal minors are $> 0$, and its determinant is $>= 0$"
            if proof.rule.leading
            else "principal minors are all $>= 0$"
        )
        return say("{} is positive semidefinite: its {}.", _rows(goal), say(which)), list(proof.premises)
    if isinstance(proof.rule, signs.Periodic):
        return say("It is enough to look at one period, {}, in {}.", proof.rule.period, var(proof.rule.name)), list(
            proof.premises[:1]
        )
    if isinstance(proof.rule, matrix.Boxes):
        return say("{} is positive definite, by interval arithmetic on small pieces of the domain.", _rows(goal)), []
    if isinstance(proof.rule, matrix.Minors):
        which = "trace and determinant are" if len(goal.matrix) == 2 else "principal minors of each size add up to"
        return say("{} is positive semidefinite: its {} $>= 0$.", _rows(goal), which), list(proof.premises)
    if isinstance(proof.rule, matrix.Dominant):
        return say("{} is positive semidefinite: its diagonal dominates each row (Gershgorin).", _rows(goal)), list(
            proof.premises[:1]
        )
    values = _few_eigenvalues(goal)
    listed = (
        say(": its eigenvalues are {}", joined(", ", (shown(shortest(v)) for v in values)))
        if values
        else ", by exact arithmetic"
    )
    return say("{} is positive semidefinite{}.", _rows(goal), listed), []


def _few_eigenvalues(goal: Semidefinite) -> list[Term]:
    """Ascending, for a small matrix of constants."""
    if len(goal.matrix) > 3 or any(entry.free for row in goal.matrix for entry in row):
        return []
    try:
        values = [value for block in matrix.blocks(goal.matrix) for value in matrix.eigenvalues(block, goal.domain)]
    except Undecided:
        return []
    with precision(128):
        return sorted(values, key=lambda value: ball(value).mid())
