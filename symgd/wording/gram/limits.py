"""Limits in words."""

from __future__ import annotations

from symgd.core.terms import var
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.limits import InTheLimit
from symgd.kernel.gram.logic import Arbitrary, Unpacked
from symgd.kernel.gram.statements import Every, symbol
from symgd.kernel.theorems import Theorem
from symgd.wording.gram.deductions import Labels, Writer, deduction, supposed, titled
from symgd.wording.gram.sentences import sentence, unprimed
from symgd.wording.text import Text, joined, say

LIMITS = (InTheLimit,)
"""The rules that are worded here."""


@deduction.register
def _in_the_limit(rule: InTheLimit, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    to, names, near = rule.approach, writer.names, theorem.premises[0]
    every: Every = near.claim.statement.parts[1]
    name = unprimed(every, names)
    change = every.change(symbol(name, to.sort))

    def shown(form: Form) -> Text:
        return names.form(change(form))

    moving = say("$||{}||$" if to.sort == "point" else "$|{}|$" if to.far and not to.side else "{}", var(name))
    end = (
        ("minus infinity" if to.side < 0 else "infinity") if to.far else ("0", "0 from above", "0 from below")[to.side]
    )
    as_it_goes = say("as {} tends to {}", moving, end)
    low, *high = (sum((weight * small for weight, small, _ in terms), form) for form, terms in rule.bounds)
    lines = []
    if rule.body is None or any(bound != rule.body for bound in (low, *high)):
        lines += _bounds(rule, near, writer, labels)
    for _, small, needs in dict.fromkeys(term for _, terms in rule.bounds for term in terms):
        known = next(
            part for part in theorem.premises if getattr(part.claim, "statement", None) == to.tends(small, needs)
        )
        lines.append(say("{} tends to 0 {}   [{}]", shown(small), as_it_goes, writer.cited(known, labels)))
    if rule.body is None:
        return [*lines, say("In the limit {}, {}.", as_it_goes, sentence(theorem.claim.statement, names))]
    target = "infinity" if rule.growth else "0"
    for bound in dict.fromkeys(bound for bound in (low, *high) if bound):
        lines.append(say("By the rules for limits, {} tends to {} {}.", shown(bound), target, as_it_goes))
    return lines + [say("So does {}.", shown(rule.body))] * (rule.body not in (low, *high) or not lines)


def _bounds(rule: InTheLimit, near: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    """The proof that the bounds hold, without that of their being defined."""
    inner, names = near, writer.names
    for kind in (Unpacked, Arbitrary, Unpacked):
        inner = inner.premises[-1] if isinstance(inner.rule, kind) else inner
    if not isinstance(inner.rule, Unpacked):
        return titled(say("First, {}", sentence(near.claim.statement, names)), writer.lines(near, labels))
    where, lines = supposed(near, inner), []
    for part in inner.premises[len(rule.needs) + (rule.body is not None) :]:
        told = writer.lines(part, {**labels, **dict.fromkeys(where, "supposed")})
        condition = joined(" and ", (sentence(statement, names) for statement in where))
        lines += titled(say("Whenever {}, {}", condition, sentence(part.claim.statement, names)), told)
    return lines
