"""The cases of laws about matrices that bear on a goal, each as a theorem."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.logic import Arbitrary, Lemma
from symgd.kernel.gram.setting import Satisfied
from symgd.kernel.gram.statements import Every, Inequality
from symgd.kernel.theorems import Rejected, Theorem, infer, premises
from symgd.search.gram.clauses import clauses, substitution
from symgd.search.gram.context import Known, Stated, unfolding
from symgd.search.gram.covering import Means
from symgd.search.gram.matrices.consequences import Consequence, commuting, consequences
from symgd.search.gram.matrices.directions import size_of
from symgd.search.gram.matrices.laws import Law, is_attained, is_law, law, values
from symgd.search.gram.matrices.rewriting import rewritten
from symgd.search.gram.matrices.words import has_matrices
from symgd.search.gram.proved import Effort, Proved
from symgd.search.gram.scenes import Scene
from symgd.search.gram.specialising import Case, Specialiser, recalled
from symgd.search.gram.statements import every, fresh
from symgd.wording.text import joined, say

_DERIVING = "the cases for a consequence"


def matrix_cases(
    specialiser: Specialiser, scene: Scene, given: Sequence[Inequality], wide: bool
) -> list[tuple[Stated, Proved]]:
    """`given` is all that is known beside the goal."""
    goal, is_positive = scene.goal.form, scene.goal.strict or not scene.goal.form
    if (chosen := specialiser.prover.memory.get(_DERIVING)) is not None:
        return _proved(specialiser, [_case(each, v) for each, v in chosen])
    if not (specialiser.context.sizes or has_matrices(goal)):
        return []
    attained = [*_attained(specialiser, goal)]
    given = [
        *map(scene.unfold, given),
        *(case.statement for case in attained if isinstance(case.statement, Inequality)),
    ]
    laws = _laws(specialiser)
    laws = [each for each in laws if is_positive or not each.clause.guards or each.equation]
    further = [*consequences(laws, goal, [known.form for known in given]), *(_of_powers(scene) if wide else ())]
    unproved = {law(Stated("", c.statement), *clauses(c.statement)): c for c in further if c.form}
    cases = attained
    for each, v in values(specialiser.context.setting, [*laws, *unproved], goal, given, scene.hints, wide):
        source = _derived(specialiser, unproved[each]) if each in unproved else each.source
        cases += [_case(replace(each, source=source), v)] if source else []
    return _proved(specialiser, cases)


def by_equations(
    specialiser: Specialiser, goal: Inequality, given: Sequence[Inequality]
) -> tuple[list[tuple[Stated, Proved]], Certificate] | None:
    """The cases, and a certificate from them and what is given, if equations are all that the goal needs."""
    if not has_matrices(goal, *given) and not specialiser.context.sizes:
        return None
    unfold = unfolding(specialiser.context, goal.form)
    found = rewritten(_laws(specialiser), unfold(goal), [unfold(known) for known in given])
    return found and (_proved(specialiser, [_case(*pair) for pair in found[0]]), found[1])


def _laws(specialiser: Specialiser) -> list[Law]:
    stated = dict.fromkeys((*specialiser.origins, *_generalised(specialiser)))
    return [law(source, clause) for source in stated for clause in clauses(source.statement) if is_law(clause)]


def _case(each: Law, v: Vector) -> Case:
    return Case.of(each.source, each.clause, {each.variable: v})


def _proved(specialiser: Specialiser, cases: Sequence[Case]) -> list[tuple[Stated, Proved]]:
    specialiser.prover.budget.check()
    return [(case.source, proved) for case in cases if (proved := specialiser.proved(case))]


def _attained(specialiser: Specialiser, goal: Form) -> Iterator[Case]:
    """What is said of the vectors at which norms and eigenvalues are attained, if the goal speaks of one."""
    points, stated = {a for a in forms.atoms_in(goal) if a.kind == "point"}, specialiser.context.setting.assumed
    for source in (source for source in specialiser.origins if is_attained(source.statement)):
        for clause in clauses(source.statement) if points & {*forms.atoms_in(source.statement)} else ():
            yield from [Case(source, clause, {}, clause.conclusion)] * (clause.conclusion not in stated)


def _generalised(specialiser: Specialiser) -> Iterator[Stated]:
    """An earlier comparison about a vector of which nothing is assumed holds of all, as one between matrices does."""
    memory = specialiser.prover.roots
    for known in (known for known in specialiser.context.known if known.theorem and has_matrices(known.inequality)):
        assert known.theorem is not None
        claim, points = known.theorem.claim, [a for a in forms.atoms_in(known.inequality) if a.kind == "point"]
        if len(points) != 1 or points[0] in claim.setting.pinned or known.inequality.strict:
            continue
        if (key := (claim, known.inequality, known.general)) not in memory:
            whole = every(points[0].args[0], "point", known.inequality)
            memory[key] = _for_all(known, whole) if is_law(*clauses(whole)) else None
        if memory[key]:
            stated = Stated(known.label, memory[key].claim.statement, cost=known.cost, theorem=memory[key])
            specialiser.origins[stated] = known.theorem
            yield stated


def _for_all(known: Known, statement: Every) -> Theorem | None:
    assert known.theorem is not None
    claim, lemma = Satisfied(known.theorem.claim.setting, statement), (Lemma(known.theorem.claim), known.theorem)
    with contextlib.suppress(Rejected):
        body = recalled(claim.setting, known.inequality, lemma)
        return infer(claim, Arbitrary(statement.name.rstrip("'")), lambda _: [body])
    return None


def _of_powers(scene: Scene) -> Iterator[Consequence]:
    setting = scene.context.setting
    for power in (a for a in forms.atoms_in(scene.goal.form, closed=True) if a.kind == "iterated"):
        names = ("v", *(name for name in sorted(setting.sizes) if name[-1:].isalpha()))
        for name in islice((n for n in names if size_of(setting, power, forms.atom("point", n)) is not None), 1):
            yield from commuting(forms.atom("point", name + "'"), power)


def _derived(specialiser: Specialiser, consequence: Consequence) -> Stated | None:
    """It is proved from no more than it needs, so that it serves in every part of a proof."""
    sources = tuple(dict.fromkeys(each.source for each in consequence.laws))
    results = tuple(source for source in sources if source.theorem)
    context = replace(specialiser.context, known=(), results=results)
    context = context if results else replace(context, hypotheses=())
    statement = consequence.statement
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
