"""A comparison that is exactly the sum of some known ones. That takes no sample, and no program to solve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, Fact, pose
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.logic import Directions, WellDefined
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.search.gram.context import REASONS, Context, Known
from symgd.search.gram.proved import Effort, Proved, Proving

_MOST_KNOWN, _MOST_ADDED = 12, 4


def added_up(prover: Proving, context: Context, claim: Follows) -> Proved | None:
    known = [k for k in context.known if k.theorem and not k.general][-_MOST_KNOWN:]
    parts = [_one(prover, context, goal, known) for goal in claim.parts]
    found = [part for part in parts if part]
    if len(found) < len(parts):
        return None
    whole = prover.by(context, Entailed(claim.setting, claim.parts), Directions(), *found) if found[1:] else found[0]
    return whole and prover.by(context, claim, WellDefined(), whole)


def _one(prover: Proving, context: Context, goal: Inequality, known: Sequence[Known]) -> Proved | None:
    some = (chosen for size in range(1, _MOST_ADDED + 1) for chosen in combinations(known, size))
    chosen = next((c for c in some if Form.total((1, k.inequality.form) for k in c) == goal.form), None)
    if chosen is None:
        return None

    def summed(inner: Context, rest: Entailed) -> Proved | None:
        given = pose(rest.setting, goal, ()).given
        facts = tuple((ONE, Fact("given", (given[rest.setting.assumed.index(k.inequality)],))) for k in chosen)
        return prover.by(inner, rest, Certificates((((), Certificate(facts)),)))

    lemmas = [Proved(k.theorem, len(chosen), k.sources) for k in chosen if k.theorem]
    # The identity holds only where its divisors are not 0, and the signs must say so.
    ratios = (
        part for part in forms.walk(goal, *(k.inequality for k in chosen), closed=True) if isinstance(part, Ratio)
    )
    divisors = dict.fromkeys(p for ratio in ratios for p, power in ratio.factors()[1] if power < 0 and p.held)
    needs = (Satisfied(context.setting, Constraint(p, "!=")) for p in divisors)
    signs = (prover.aside().show(replace(context, reasons=REASONS), need, Effort.DIRECT) for need in needs)
    lemmas += [Proved(sign.theorem) for sign in signs if sign]
    return prover.using(context, Entailed(context.setting, (goal,)), lemmas, summed)
