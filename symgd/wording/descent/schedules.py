"""The Robbins–Monro conditions in words."""

from __future__ import annotations

import math
from collections.abc import Iterable

from symgd.algebra.limits import Lead, T, limit
from symgd.algebra.points import holds, sign, value_at
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import exp
from symgd.core.domain import Condition
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ONE, Term, factors, mul, num, power, summands, var
from symgd.kernel.descent.convergence import BadStep, BothSums, RobbinsMonro, SumFails
from symgd.kernel.theorems import Rejected, Theorem
from symgd.wording.phrases import brief, shown
from symgd.wording.text import Text, say
from symgd.wording.theorems import Account, statement, words

SUMMABLE = "summable"
"""Among a witness's values when one of the sums fails: true if Σ η is finite, and false if Σ η² is infinite."""


@statement.register(RobbinsMonro)
def _schedule(claim: RobbinsMonro, width: int | None = 90) -> Text:
    return say("the steps $η({}) = {}$ meet the Robbins–Monro conditions", var(claim.name), brief(claim.step, width))


@words(BadStep)
def _bad_step(theorem: Theorem) -> Account:
    claim, t = theorem.claim.of, num(theorem.rule.t)
    point = {claim.name: t}
    if not holds(claim.conditions[:-1], point):
        return Account([say("A step must be defined, and $η({})$ is not.", t)], [point])
    value = value_at(claim.step, point)
    said = say("A step must be positive, and $η({}) = {}$.", t, shown(value))
    return Account([said], [point], values={"η": value})


@words(BothSums)
def _both_sums(theorem: Theorem) -> Account:
    t, (like, rate) = var(theorem.claim.name), _comparison(theorem.claim)
    sums = say("The sum of {} diverges, and the sum of its square {} converges.", brief(like), brief(like**2))
    return Account([say("$η({})$ is defined and positive at ${} = 1, 2, 3, …$", t, t), rate, sums])


@words(SumFails)
def _sum_fails(theorem: Theorem) -> Account:
    (like, rate), summable = _comparison(theorem.claim.of, not theorem.rule.summable), theorem.rule.summable
    if summable:
        said = "$Σ η = ∞$ fails: the sum of {} converges, so the steps can cover only a finite distance."
    else:
        said = "$Σ η² < ∞$ fails: the sum of {} diverges, so the noise of the steps never dies out."
    lines = [say(said, brief(like if summable else like**2)), rate]
    return Account(lines, values={"comparison": like, SUMMABLE: summable})


def doubts(claim: RobbinsMonro, unsettled: Iterable[Condition]) -> list[Text]:
    """What is known and what is open, where there is no theorem."""
    t = var(claim.name)
    lines = [say("{} was not proved for every ${} ≥ 1$.", condition, t) for condition in unsettled]
    try:
        lines.append(_comparison(claim, firm=False)[1])
    except (Rejected, SymgdError, Unwieldy):
        return [*lines, say("No rule gives the size of $η({})$ for large {}.", t, t)]
    if len(claim.leads) == 1 and claim.leads[0].side is None:
        lines.append(say("That is only an upper bound, which cannot show that a sum diverges."))
    return lines


def _comparison(claim: RobbinsMonro, firm: bool = True) -> tuple[Term, Text]:
    """The term with which the larger steps are compared, and how. With `firm`, one that they match is preferred."""
    t, leads = var(claim.name), claim.leads
    lead, other = (leads[-1], leads[0]) if _outweighs(leads[-1], leads[0], firm) else (leads[0], leads[-1])
    constant = ONE if lead.side is None else mul(*(f for f in factors(lead.coefficient) if not f.free))
    constant = constant if lead.side in (None, sign(constant)) else -constant
    like = constant * substitute(transform(lead.scale, _as_power), {T.value: t})
    kind = "" if len(leads) == 1 else "odd " if lead is leads[0] else "even "
    if lead.side:
        ratio = "stays between two positive constants" if lead.coefficient.free else "tends to 1"
        rate = say("$η({})$ behaves like {}: their ratio {}.", t, brief(like), ratio)
    else:
        rate = say("$|η({})|$ is at most a constant times {}.", t, brief(like))
    rest = " The steps in between are of no larger order." if kind and not _outweighs(other, lead) else ""
    return like, say("For large {}{}, {}{}", kind, t, rate, rest)


def _outweighs(first: Lead, second: Lead, firm: bool = False) -> bool:
    if 0 in (first.side, second.side):
        return first.side != 0
    if firm and bool(first.side) != bool(second.side):
        return bool(first.side)
    return limit(first.scale / second.scale) == math.inf


def _as_power(term: Term) -> Term | None:
    """exp(t·log(1/2)) as (1/2)^t."""
    if term.op != "exp" or not term.free:
        return None
    parts = []
    for summand in summands(term.args[0]):
        ratio = exp(rate := mul(*(f for f in factors(summand) if not f.free)))
        parts.append(power(ratio, summand / rate) if ratio.op == "num" else exp(summand))
    return mul(*parts)
