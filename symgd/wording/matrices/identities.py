"""Why two formulas with shapes are equal for all sizes."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.core.matrices.indexed import cell, delta, dimension
from symgd.core.matrices.shapes import Shape, Shapes
from symgd.core.terms import Term, subterms, var
from symgd.kernel.matrices.conditions import (
    AsNumbers,
    DeterminantOfProduct,
    Multiples,
    RegularProduct,
    Sylvester,
    ZeroOrNot,
)
from symgd.kernel.matrices.questions import EntryByEntry
from symgd.kernel.theorems import Theorem
from symgd.wording.formulas.arguments import solver_note
from symgd.wording.matrices.formulas import formula
from symgd.wording.text import Text, say
from symgd.wording.theorems import Account, words
from symgd.wording.topics import steps_of

_WIDTH, _MOST_STEPS = 120, 6


@words(EntryByEntry)
def _entry_by_entry(theorem: Theorem) -> Account:
    claim, steps = theorem.claim, list(steps_of(theorem))
    shapes, rules = dict(claim.shapes), {type(step.rule) for step in steps}
    lines: list[str] = [*dict.fromkeys(line for step in steps for line in _laws(step, shapes))]
    lines[_MOST_STEPS:] = ["More steps of these kinds follow."] * (len(lines) > _MOST_STEPS)
    if Multiples in rules and _has_inverse(claim.reference.term, claim.answer.term):
        lines.append(say("Multiplied out, the difference vanishes by $M M⁻¹ = M⁻¹ M = I$ for the inverses in it."))
    elif any(isinstance(step.rule, AsNumbers) and step.claim.condition.relation == "==" for step in steps):
        lines.append("Written entry by entry, the two are equal as formulas in numbers, whatever the sizes.")
    elif rules & {Sylvester, DeterminantOfProduct}:
        lines.append("With that, the two have the same normal form, whatever the sizes.")
    else:
        lines.append(
            "Written entry by entry, as sums over indices, the two have the same normal form, whatever the sizes."
        )
    if Multiples not in rules and _has_inverse(claim.reference.term, claim.answer.term):
        lines.append("Each inverse cancels against its matrix, which is invertible wherever the reference is defined.")
    return Account(lines + solver_note(theorem))


def _has_inverse(*terms: Term) -> bool:
    return any(t.op == "inverse" for t in subterms(*terms))


def _laws(step: Theorem, shapes: Shapes) -> Iterator[Text]:
    def shown(term: Term) -> Text:
        return formula(term, shapes, width=_WIDTH)

    def inside(square: Term) -> Text:
        shape = Shape(*[dimension(square.args[0])] * 2)
        return formula(cell(square, *shape.indices), shapes, shape, _WIDTH)

    match step.rule:
        case ZeroOrNot(name):
            yield say("The cases ${} = 0$ and ${} ≠ 0$ are taken in turn.", var(name), var(name))
        case Sylvester(whole) as rule if rule.gap is whole - rule.turned:
            yield say("By Sylvester's identity, ${} = {}$.", shown(whole), shown(rule.turned))
        case Sylvester() as rule:
            yield say("By Sylvester's identity, ${} = 0$.", shown(rule.gap))
        case DeterminantOfProduct(whole, left, right):
            yield say("By the product rule for determinants, ${} = {} {}$.", shown(whole), shown(left), shown(right))
        case RegularProduct(beside, left, right) if all(m.args[2] is delta(*m.args[:2]) for m in (left, right)):
            yield say(
                "{} is invertible, since its product with {} is $I$.", *map(inside, (step.claim.condition.term, beside))
            )
