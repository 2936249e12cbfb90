"""The cases of laws about matrices that bear on a goal, each as a theorem."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.logic import Arbitrary
from symgd.kernel.gram.setting import Satisfied
from symgd.kernel.gram.statements import Every, Inequality
from symgd.kernel.theorems import Rejected, premises
from symgd.search.gram.clauses import clauses, substitution
from symgd.search.gram.context import Stated
from symgd.search.gram.covering import Means
from symgd.search.gram.matrices.consequences import Consequence, commuting, consequences
from symgd.search.gram.matrices.directions import size_of
from symgd.search.gram.matrices.laws import Law, is_law, law, values
from symgd.search.gram.matrices.words import has_matrices
from symgd.search.gram.proved import Effort, Proved
from symgd.search.gram.scenes import Scene
from symgd.search.gram.specialising import Case, Specialiser
from symgd.search.gram.statements import fresh
from symgd.wording.text import joined, say

_DERIVING = "the cases for a consequence"


def matrix_cases(
    specialiser: Specialiser, scene: Scene, given: Sequence[Inequality], wide: bool
) -> list[tuple[Stated, Proved]]:
    """`given` is all that is known beside the goal."""
    context, memory = specialiser.context, specialiser.prover.memory
    laws = [
        law(stated, clause) for stated in specialiser.origins for clause in clauses(stated.statement) if is_law(clause)
    ]
    if not laws and not has_matrices(scene.goal.form):
        return []
    if (chosen := memory.get(_DERIVING)) is None:
        given = [scene.unfold(known) for known in given]
        further = [
            *consequences(laws, scene.goal.form, [known.form for known in given]),
            *(_of_powers(scene) if wide else ()),
        ]
        for stated in filter(None, (_derived(specialiser, consequence) for consequence in further)):
            laws.append(law(stated, *clauses(stated.statement)))
        chosen = values(context.setting, laws, scene.goal.form, given, scene.hints, wide)
    found = []
    for each, v in chosen:
        specialiser.prover.budget.check()
        binding: Any = {each.variable: v}
        with contextlib.suppress(ArithmeticError, Rejected):
            case = Case(each.source, each.clause, binding, substitution(binding)(each.clause.conclusion))
            found += [(each.source, proved)] if (proved := specialiser.proved(case)) else []
    return found


def _of_powers(scene: Scene) -> Iterator[Consequence]:
    setting = scene.context.setting
    for power in (a for a in forms.atoms_in(scene.goal.form, closed=True) if a.kind == "iterated"):
        names = [name for name, sides in setting.sizes.items() if sides == (size_of(setting, power),)]
        for name in [name for name in sorted(names) if not name[-1].isdigit()][:1]:
            yield from commuting(forms.atom("point", name + "'"), power)


def _derived(specialiser: Specialiser, consequence: Consequence) -> Stated | None:
    """It is proved from no more than it needs, so that it serves in every part of a proof."""
    sources = tuple(dict.fromkeys(each.source for each in consequence.laws))
    results = tuple(source for source in sources if source.theorem)
    context = replace(specialiser.context, known=(), results=results)
    context = context if results else replace(context, hypotheses=())
    statement = Every(consequence.point.args[0], "point", Inequality(consequence.form))
    claim, prover = Satisfied(context.setting, statement), specialiser.prover
    if (key := (claim, sources)) not in prover.roots:
        prover.roots[key] = _proof(Specialiser(prover, context), claim, consequence)
    if (theorem := prover.roots[key]) is None:
        return None
    labels = [source.label for source in sources if source.label]
    label = say("from {}", joined(" and ", dict.fromkeys(labels))) if labels else "by induction" * (not sources)
    stated = Stated(label, statement, cost=sum(each.source.cost for each in consequence.laws), theorem=theorem)
    specialiser.origins[stated] = next(filter(None, map(specialiser.origins.get, sources)), None)
    return stated


def _proof(specialiser: Specialiser, claim: Satisfied, consequence: Consequence) -> Any:
    context, rule = specialiser.context, Arbitrary(fresh(claim.setting, consequence.point.args[0], claim.statement))
    change = substitution({consequence.point: Vector.of(forms.atom("point", rule.name))})
    hints = change(consequence.hints)
    prover = specialiser.prover.aside(Means(hints=hints))
    chosen: list[tuple[Law, Vector]] = [(each, v) for each in consequence.laws for v in hints if v]
    prover.memory = {
        _DERIVING: [(each, v) for each, v in chosen if size_of(claim.setting, each.variable, v) is not None]
    }
    try:
        (inner,) = premises(claim, rule)
    except Rejected:
        return None
    found = prover.show(context, inner, Effort.INDUCTION if consequence.by_induction else Effort.DIRECT)
    whole = found and prover.by(context, claim, rule, found)
    return whole and whole.theorem
