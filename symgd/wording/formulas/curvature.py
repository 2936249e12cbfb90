"""Convexity, β, μ and L in words, and the evidence that a function curves."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

from symgd.algebra.points import sign, value_at
from symgd.algebra.shortening import shortest
from symgd.core.function import Function
from symgd.core.terms import ONE, ZERO, Term, subterms, var
from symgd.kernel.formulas.bends import Bend, Chord, Corner
from symgd.kernel.formulas.curvature import (
    Beta,
    Bowl,
    Constant,
    Curvature,
    Evidence,
    Exceeded,
    IsConvex,
    Larger,
    Lipschitz,
    Mu,
    Quadratic,
    Reached,
    Rescaled,
    Throughout,
    level,
)
from symgd.kernel.formulas.semidefinite import LARGE
from symgd.kernel.theorems import AtMost, Compared, End, Theorem
from symgd.wording.decimals import decimal
from symgd.wording.formulas.arguments import argument
from symgd.wording.phrases import brief, curved_on, in_variables, place, shown, sparse_place, subject, vector
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, account, comparison, in_numbers, infinity, meaning, statement, symbol, words

_LONG = 60
"""From so many subterms on, a number is not worth simplifying."""


@statement.register(IsConvex)
def _is_convex(claim: IsConvex, width: int | None = 90) -> Text:
    return say("{} is convex{}{}", subject(claim.f, width), in_variables(claim.f, width), _scope(claim.f, width))


def _scope(f: Function, width: int | None) -> Text:
    if not f.shapes:
        return curved_on(f, width)
    from symgd.wording.matrices.claims import scope

    return scope(f, width)


@in_numbers.register(Constant)
def _in_numbers(constant: Constant, end: Term) -> Term:
    if not constant.f.shapes:
        return end
    from symgd.wording.matrices.formulas import in_scalars

    return in_scalars(end, dict(constant.f.shapes))


@symbol.register(Constant)
def _symbol(constant: Constant) -> Text:
    return name_of(type(constant))


def name_of(kind: type[Constant]) -> Text:
    return say({Beta: "$β$", Mu: "$μ$", Lipschitz: "$L$"}[kind])


@meaning.register(Constant)
def _meaning(constant: Constant, width: int | None = 90) -> Text:
    f, scope = constant.f, ", as one number for all values of the parameters," * constant.uniform
    return say(
        "the {} of {}{}{}{}", symbol(constant), subject(f, width), in_variables(f, width), _scope(f, width), scope
    )


@comparison.register(Beta)
def _is_smooth(beta: Beta, claim: Compared[Any], width: int | None) -> Text:
    if not isinstance(claim, AtMost) or not isinstance(claim.value, Term):
        return comparison.dispatch(object)(beta, claim, width)
    f, value = beta.f, brief(in_numbers(beta, claim.value), width)
    return say("{} is $β$-smooth{} for $β = {}${}", subject(f, width), in_variables(f, width), value, _scope(f, width))


@words(Bowl, Reached, Quadratic, Throughout)
def _end(theorem: Theorem, flip: int = 1) -> Account:
    """`flip` is -1 where a reader's f is the theorem's −f."""
    claim, rule = theorem.claim, theorem.rule
    if isinstance(claim, IsConvex):
        return Account(argument(theorem.premises[0]))
    (question, value), side = level(claim), flip if isinstance(claim.of, Beta) else -flip
    if isinstance(rule, Quadratic):
        return Account([_of_constant_hessian(question, value, "largest" if side > 0 else "smallest")])
    if isinstance(rule, Throughout) and isinstance(value, Term):
        what = "second derivative" if len(question.variables) == 1 else "Hessian"
        places = joined(" or at ", (place(dict(point)) for point in rule.points))
        return Account(
            [say("For each value of the parameters, the {} at {} reaches {}.", what, places, brief(side * value))]
        )
    if isinstance(rule, Reached):
        return Account([_bending(question, rule.evidence, side)])
    assert isinstance(value, Term)
    steps = argument(theorem.premises[0])
    opening = say("That is, $β/2·‖x‖² − f$ is convex, so no eigenvalue of the Hessian exceeds $β$.")
    size = decimal(side * value, 12, side) if value.op == "num" and _is_long(value) else brief(side * value, 50)
    end = say("No eigenvalue of the Hessian is {} {}:", "above" if side > 0 else "below", size)
    return Account([opening, *steps], as_end=[end, *indented(steps)])


def _of_constant_hessian(question: Curvature, value: End, which: str) -> str:
    if len(question.variables) > LARGE and isinstance(value, Term) and value.op == "num":
        return f"The Hessian is constant, and its {which} eigenvalue was enclosed in exact and ball arithmetic."
    return f"The Hessian is constant, and this is its {which} eigenvalue."


@words(Rescaled)
def _rescaled(theorem: Theorem) -> Account:
    rule, constant, part = theorem.rule, theorem.claim.of, theorem.premises[0]
    gain, ridge, name = rule.weight * rule.scale**2, rule.ridge, symbol(constant)
    steps = [say("rescaling multiplies it by {}", brief(gain))] * (gain is not ONE)
    steps += [say("a quadratic adds {}", brief(ridge))] * (ridge is not ZERO)
    how, told = joined(", and ", steps) or "it is the same", account(part)
    opening = say("The {} of $f$ follows from that of $g = {}$: {}.", name, brief(rule.g.term, 50), how)
    return Account([opening, *indented(told.as_end or told.lines)])


@words(Larger)
def _larger(theorem: Theorem) -> Account:
    parts = (
        _end(part, 1 if part.claim.of.f == theorem.claim.of.f else -1)
        if isinstance(part.rule, Bowl | Reached | Quadratic | Throughout)
        else _of_either(part, theorem.claim.of.f)
        for part in theorem.premises
    )
    return Account([line for part in parts for line in part.as_end or part.lines])


def _of_either(part: Theorem, f: Function) -> Account:
    told = account(part)
    return told if part.claim.of.f == f else Account([say("For $−f$:"), *indented(told.as_end or told.lines)])


@words(Exceeded)
def _exceeded(theorem: Theorem) -> Account:
    question, evidence = level(theorem.claim.of)[0], theorem.rule.evidence
    told = Account([_bending(question, evidence, 1 if question.smooth else -1)], [evidence.point])
    if isinstance(evidence, Chord):
        return replace(told, points=evidence.ends())
    return replace(
        told, direction=evidence.direction and {x: evidence.direction.get(x, ZERO) for x in question.variables}
    )


def _bending(question: Curvature, evidence: Evidence, flip: int) -> Text:
    """What the evidence shows about f, where the question is about `flip*f`."""
    if isinstance(evidence, Corner):
        return say("$f$ is not differentiable at {}: it has a kink or a jump there.", place(evidence.point))
    value = question.at_least(evidence)
    amount = _amount(flip * value)
    if isinstance(evidence, Bend):
        return _at_point(question.variables, evidence, amount)
    a, b = evidence.ends()
    chord = say("Between {} and {}", sparse_place(a), sparse_place(b))
    if any(x.free for x in (*a.values(), *b.values())):
        return say("{}, the mean curvature tends to {} as $t → ∞$: $f$ has a kink.", chord, amount)
    left, right, middle = (flip * value_at(question.f, p) for p in (a, b, evidence.point))
    gap = shortest((left + right) / 2 - middle)
    side, size = ("under", -gap) if sign(gap) == -1 else ("above", gap)
    return say(
        "{}, the chord's midpoint lies {} {} the graph: a mean curvature of {}.", chord, shown(size), side, amount
    )


def _amount(value: End) -> Text:
    if not isinstance(value, Term):
        return infinity(value)
    return say("about ${}$", decimal(value, 10)) if _is_long(value) else shown(shortest(value))


def _is_long(number: Term) -> bool:
    parts = list(itertools.islice(subterms(number), _LONG))
    return len(parts) == _LONG or any(t.op == "num" and t.value.denominator > 10**9 for t in parts)


def _at_point(names: tuple[str, ...], bend: Bend, amount: Text) -> Text:
    what: str
    if len(names) == 1:
        what = "the second derivative"
    elif (
        len(names) > 6
        and len(moved := [name for name, step in (bend.direction or {}).items() if step is not ZERO]) == 1
    ):
        what = say("the second derivative in {}", var(moved[0]))
    elif bend.direction and len(direction := vector(bend.direction, names)) < 60:
        what = say("the second derivative along the unit vector in the direction of {}", direction)
    else:
        what = "an eigenvalue of the Hessian" if bend.direction is None else "the second derivative in one direction"
    where = sparse_place(bend.point)
    if any(x.free for x in bend.point.values()):
        return say("At {}, {} tends to {} as $t → ∞$.", where, what, amount)
    if len(where) >= 90 and len(bend.point) <= 6:
        where = "about " + joined(", ", (say("${} = {}$", name, decimal(x, 10)) for name, x in bend.point.items()))
    return say("At {}, {} is {}.", where, what, amount)
