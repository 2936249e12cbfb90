"""What holds up to every ε > 0 holds: if the goal failed, half of the amount by which it did would do for ε."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.logic import EitherWay
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied
from symgd.kernel.gram.statements import Constraint, Every, Inequality, Some
from symgd.kernel.theorems import Rejected, premises
from symgd.search.gram.clauses import Clause, clauses, names_in, substitution
from symgd.search.gram.context import Context, Stated
from symgd.search.gram.indirect import by_cases, contradiction
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.specialising import Case, Specialiser, available
from symgd.search.gram.statements import inside


def by_a_margin(prover: Proving, context: Context, claim: Entailed, depth: int) -> Proved | None:
    (goal,) = claim.goals
    if goal.strict or depth or prover.level or any(a.kind in forms.BINDERS for a in forms.atoms_in(goal)):
        return None
    for source in available(context):
        for clause in clauses(source.statement):
            for shared, margin in _margins(clause, goal.form):
                with contextlib.suppress(Rejected, ArithmeticError):
                    if found := _proved(prover, context, claim, source, clause, shared, margin):
                        return found
    return None


def _margins(clause: Clause, goal: Form) -> Iterator[tuple[str, Ratio]]:
    """If the clause is about any ε > 0 and shares a quantity with the goal, the goal's shortfall in the units of ε."""
    if list(clause.sorts.values()) != ["real"]:
        return
    name = str(next(iter(clause.sorts)))
    if clause.guards != (Constraint(Ratio.symbol(name), ">"),):
        return
    whole = forms.held(goal)
    for leaf in inside(clause.conclusion):
        said = (
            leaf.ratio
            if isinstance(leaf, Constraint)
            else forms.held(leaf.form)
            if isinstance(leaf, Inequality)
            else ZERO
        )
        shared = (n for n in said.free if n in whole.free and not names_in(Ratio.symbol(n)))
        for other in list(shared)[:1] if name in said.free else ():
            scale = _slope(said, other) / (_slope(whole, other) * _slope(said, name) * 2)
            if scale and not scale.held and not names_in(scale):
                yield other, -whole * scale


def _slope(ratio: Ratio, name: str) -> Ratio:
    return ratio.substituted({name: Ratio.symbol(name) + 1}) - ratio or ONE


def _proved(
    prover: Proving, context: Context, claim: Entailed, source: Stated, clause: Clause, shared: str, margin: Ratio
) -> Proved | None:
    if isinstance(clause.conclusion, Some) and isinstance(body := clause.conclusion.body, Inequality):
        # The goal is first shown with any value in place of the infimum, while no atom is held.
        exact = substitution(dict.fromkeys(clause.sorts, ZERO))(body.form)
        weight = _slope(forms.held(claim.goals[0].form), shared) / _slope(forms.held(exact), shared)
        anywhere = Inequality(claim.goals[0].form - exact.scaled(weight))
        lemma = Satisfied(claim.setting, Every(clause.conclusion.name, clause.conclusion.sort, anywhere))
        if (found := prover.show(context, lemma, Effort.DIRECT, 3)) is None:
            return None
        result = Stated("", lemma.statement, cost=found.cost, theorem=found.theorem)
        context = replace(context, results=(*context.results, result))
    rule = EitherWay(claim.goals[0].form)
    needed: Any = premises(claim, rule)
    holds, fails = needed[:2]
    inner, binding = context.within(fails.setting, "the contrary"), dict.fromkeys(clause.sorts, margin)
    specialiser = Specialiser(prover, inner)
    if source not in specialiser.origins:
        return None
    known = specialiser.proved(Case.of(source, clause, binding))
    if known is None:
        return None
    if isinstance(clause.conclusion, Some):
        found = by_cases(prover, inner, fails, known, Effort.DIRECT, 3)
    else:
        found = prover.using(inner, fails, [known], lambda rest, last: _absurd(prover, rest, last))
    first = found and prover.show(context, holds, Effort.DIRECT, 3)
    return found and first and prover.by(context, claim, rule, first, found)


def _absurd(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    return prover.show(context, claim, Effort.DIRECT, 3) or contradiction(prover, context, claim, 3)
