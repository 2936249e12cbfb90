"""Comparisons of scalars that a vector other than 0 decides, as an eigenvector does for its eigenvalue."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.logic import EitherWay
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import premises
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context, Known
from symgd.search.gram.matrices.facts import zero_of
from symgd.search.gram.matrices.laws import is_attained
from symgd.search.gram.matrices.words import as_square
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.specialising import Case, Specialiser

_MOST_VECTORS, _NO_REDUCTION = 3, 9
Absurdity = Callable[[Proving, Context, Entailed], Proved | None]


def at_an_eigenvector(prover: Proving, context: Context, claim: Entailed, absurd: Absurdity) -> Proved | None:
    """If the comparison failed, the vector would be 0. `absurd` proves anything from opposite suppositions."""
    (goal,) = claim.goals
    if not context.sizes or goal.form.ratio is None or not goal.form.ratio.names or prover.level > 1:
        return None
    rule = EitherWay(-goal.form if goal.strict else goal.form)
    cases: Any = premises(claim, rule)[:2]
    holds, fails = reversed(cases) if goal.strict else cases

    def refuted(length: Inequality, inner: Context, rest: Entailed) -> Proved | None:
        zero = Satisfied(inner.setting, Inequality(-length.form))
        for edge in _at_the_edge(inner, goal, length):
            if lemma := prover.show(inner, Satisfied(inner.setting, edge), Effort.DIRECT, _NO_REDUCTION):
                known = Known("", edge, lemma.theorem, cost=lemma.cost, origins=lemma.cites)
                unused = tuple(replace(s, reason=s.label or "unused") for s in inner.general)
                inner = replace(inner, known=(*inner.known, known), general=unused)
                break
        found = prover.show(inner, zero, Effort.DIRECT, _NO_REDUCTION)
        return found and prover.using(inner, rest, [found], partial(absurd, prover))

    otherwise = context.within(fails.setting, "this case")
    for length, lemmas, label in islice(_nonzero(prover, otherwise, goal), _MOST_VECTORS):
        # The bounds that define a norm or an eigenvalue say nothing new at its own vector.
        general = (replace(s, reason=label) if label and s.label == label else s for s in otherwise.general)
        if second := prover.using(replace(otherwise, general=tuple(general)), fails, lemmas, partial(refuted, length)):
            first = prover.show(context.within(holds.setting, "this case"), holds, Effort.DIRECT, _NO_REDUCTION)
            return first and prover.by(context, claim, rule, first, second)
    return None


def _at_the_edge(context: Context, goal: Inequality, length: Inequality) -> Iterator[Inequality]:
    """The bound on ⟨u, Mu⟩ that has, in place of the eigenvalue, the value at which the goal is tight."""
    u, gap = (as_square(length.form) or (ZERO, Vector()))[1], goal.form.ratio or ZERO
    zero = next(map(zero_of, context.setting.assumed[-1:]), None)
    if goal.strict or len(u.terms) != 1 or not zero or not (weight := zero.terms.get(next(iter(u.terms)))):
        return
    # Of its names, the eigenvalue's is the one that the matrix does not hold.
    for name in sorted(set(weight.free) - forms.parameters(zero - u.scaled(weight))):
        if (edge := solved_for(gap, name)) is not None:
            rise = weight.substituted({name: ONE}) - weight.substituted({name: ZERO})
            slope = gap / (Ratio.symbol(name) - edge) * rise
            for side in (side for side in (1, -1) if context.guarantees(Constraint(slope * -side, ">"))):
                yield Inequality(Substitution({name: edge})(forms.inner(u, zero)).scaled(side))


def _nonzero(prover: Proving, context: Context, goal: Inequality) -> Iterator[tuple[Inequality, list[Proved], str]]:
    """That a squared length is positive, with what is to be supposed of that vector."""
    for known in reversed(context.particular):
        if known.inequality.strict and as_square(known.inequality.form):
            yield known.inequality, [], ""
    specialiser, names = Specialiser(prover, context), forms.parameters(goal)
    sources = [source for source in specialiser.origins if is_attained(source.statement)]
    for source in reversed([source for source in sources if names & forms.parameters(source.statement)]):
        parts = clauses(source.statement)
        proved = [specialiser.proved(Case(source, clause, {}, clause.conclusion)) for clause in parts]
        yield parts[0].conclusion, list(filter(None, proved)), source.label  # type: ignore[misc]
