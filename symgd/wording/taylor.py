"""Bounds on Taylor remainders, in words."""

from __future__ import annotations

import math
from collections.abc import Mapping

from symgd.algebra.limits import limit
from symgd.core.terms import Term, natural, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Intervals
from symgd.kernel.taylor.remainders import (
    Approached,
    BothSigns,
    Invariant,
    Lagrange,
    LagrangeEstimate,
    LargestRemainder,
    Summed,
    Supremum,
    Tangents,
    Termwise,
    Uniformly,
)
from symgd.kernel.theorems import AtLeast, Theorem
from symgd.printing import layout as lay
from symgd.wording.formulas.arguments import argument, solver_note
from symgd.wording.phrases import brief, place, region, shown
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, account, infinity, meaning, symbol, words
from symgd.wording.topics import steps_of

NO_UPPER_END = "No upper bound was found. A bounded domain that avoids any singularity would help."
_BY_MODELS = "Interval arithmetic on Taylor models shows that no point of the domain gives more."


@symbol.register(Supremum)
def _largest(quantity: Supremum) -> Text:
    if isinstance(quantity, LargestRemainder):
        return Text("the largest |remainder|")
    return say("the largest $|{}|$", brief(quantity.term))


@meaning.register(Supremum)
def _supremum(quantity: Supremum, width: int | None = 90) -> Text:
    return say("the supremum of $|{}|${}", brief(quantity.term, width), region(quantity.domain))


@symbol.register(LagrangeEstimate)
def _lagranges_bound(quantity: LagrangeEstimate) -> Text:
    return Text("Lagrange's bound")


@meaning.register(LagrangeEstimate)
def _estimate(quantity: LagrangeEstimate, width: int | None = 90) -> Text:
    expansion = quantity.expansion
    return say(
        "{} for $f = {}$, where $r$ is the farthest from {} in the box of {}",
        _formula(quantity),
        brief(expansion.f, width),
        place(dict(expansion.centre)) or "the point",
        quantity.domain,
    )


def _formula(quantity: LagrangeEstimate) -> Text:
    n = quantity.expansion.order + 1
    if len(quantity.expansion.centre) == 1:
        derivative = lay.spelt(f"f^({n})", lay.power(lay.name("f"), lay.fence("(", lay.number(str(n)))))
        return say("$sup|{}|·r^{}/{}!$", derivative, n, n)
    return say("the sum over $|α| = {}$ of $sup|∂^α f|·r^α/α!$", n)


@words(Summed)
def _summed(theorem: Theorem) -> Account:
    quantity = theorem.claim.of
    if not isinstance(theorem.claim, AtLeast):
        return Account(solver_note(theorem))
    box = quantity.domain
    lengths = joined(", ", (r or infinity(math.inf) for r in quantity.reach()))
    return Account(
        [say("It is {}, on {}, where $r = {}$ is the farthest from the point.", _formula(quantity), box, lengths)]
    )


@words(Approached)
def _reached(theorem: Theorem) -> Account:
    path = {x: theorem.rule.path[x] for x in sorted(theorem.claim.of.term.free, key=natural)}
    fixed = {name: value for name, value in path.items() if not value.free}
    moves = joined(", ", (say("${} → {}$", var(x), _end(value)) for x, value in path.items() if value.free))
    if not moves:
        return Account([say("The lower end is reached {}.", _at(fixed) if fixed else "everywhere")])
    return Account([say("The lower end is approached as {}{}.", moves, " " + _at(fixed) if fixed else "")])


def _at(point: Mapping[str, Term]) -> Text:
    return "at " + joined(", ", (say("${} = {}$", var(name), shown(value)) for name, value in point.items()))


def _end(coordinate: Term) -> Term | Text:
    end = limit(coordinate)
    return coordinate if end is None else end if isinstance(end, Term) else infinity(end)


@words(BothSigns)
def _both_signs(theorem: Theorem) -> Account:
    if all(isinstance(premise.rule, Intervals) for premise in theorem.premises):
        return Account([_BY_MODELS, *solver_note(theorem)])
    return Account(["No point of the domain gives more:", *indented(argument(*theorem.premises))])


@words(Invariant, Uniformly)
def _by_its_last_premise(theorem: Theorem) -> Account:
    return account(theorem.premises[-1])


@words(Lagrange)
def _by_taylors_theorem(theorem: Theorem) -> Account:
    rule, count = theorem.rule, 2
    top = say("the derivatives of order {}", rule.expansion.order + 1)
    if isinstance(rule, Tangents):
        idea = say("The bound plus $f$, and the bound minus $f$, are convex, so they lie above their tangents:")
    elif isinstance(rule, Termwise):
        idea, count = say("By Taylor's theorem, with {} at their largest, this is enough:", top), 1
    else:
        idea = say("By Taylor's theorem, it is enough to bound Lagrange's form with {} taken at the point itself:", top)
    return Account([idea, *argument(*theorem.premises[-count:])])


def remainder_argument(theorem: Theorem) -> list[str]:
    """For a bound that is proved. Taylor's theorem may have served only near the point."""
    steps = (step for step in steps_of(theorem) if isinstance(step.claim, Sign))
    if (near := next((step for step in steps if isinstance(step.rule, Lagrange | Uniformly)), None)) is None:
        return list(account(theorem).lines)
    if near.claim.domain == theorem.claim.domain:
        return list(account(near).lines)
    return [
        say("Near the point, on {}:", near.claim.domain),
        *indented(account(near).lines),
        "On the rest of the domain the two sides are compared directly.",
        *solver_note(theorem),
    ]
