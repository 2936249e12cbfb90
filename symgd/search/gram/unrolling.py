"""From a result about one step, V(t + 1) ≤ q·V(t) + c, to the bound on V after any number of steps."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import Form, Monomial
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied
from symgd.kernel.gram.statements import Constraint, Every, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Rejected
from symgd.search.gram.algebra import Equations
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context, Stated
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.reductions import growing
from symgd.search.gram.specialising import available

_STEP = "k'"
_NOW = Ratio.symbol(_STEP)
_MOST, _HIGHEST_DEGREE = 3, 3


def by_unrolling(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    (goal,) = claim.goals
    atoms = forms.atoms_in(goal)
    if any(a.kind in forms.BINDERS and _moves(a.args[0]) for a in atoms) or not any(_moves(a) for a in atoms):
        return None
    for bound in islice(_bounds(context), _MOST):
        statement = Every(_STEP, "whole", Inequality(bound))
        if lemma := prover.show(context, Satisfied(claim.setting, statement), Effort.INDUCTION, 1):
            result = Stated("", statement, cost=lemma.cost, theorem=lemma.theorem)
            found = prover.show(replace(context, results=(*context.results, result)), claim, Effort.DIRECT, 1)
            if found:
                return replace(found, cites=found.cites - {lemma.theorem} | lemma.cites)
    return None


def _moves(part: object) -> bool:
    return any(a.kind in ("element", "number") and a.args[1].names for a in forms.atoms_in(part))


def _bounds(context: Context) -> Iterator[Form]:
    """From the latest result first."""
    steps = [(k.inequality.form, growing(context, k.inequality.form)) for k in reversed(context.known) if k.general]
    for clause in (c for stated in available(context) for c in clauses(stated.statement) if not c.guards):
        said = clause.conclusion
        if list(clause.sorts.values()) == ["whole"] and isinstance(said, Inequality | Constraint):
            steps.append(
                (said.form if isinstance(said, Inequality) else Form.of(said.ratio), [*map(str, clause.sorts)])
            )
    for form, names in steps:
        with contextlib.suppress(ArithmeticError, Rejected):
            if len(names) == 1 and (bound := _unrolled(_at(form, _NOW, names[0]))):
                yield bound


def _at(part: Form, index: Ratio, name: str = _STEP) -> Form:
    return Substitution({name: index})(part)


def _terms(form: Form) -> Iterator[tuple[Form, set[int]]]:
    """Each with the offsets of the members in it."""
    for monomial, c in form.terms.items():
        for names, k in c.terms() if _moves(c) else ():
            weight = forms.held(Form.of(k)) / c.denominator
            for name, power in names.items():
                weight *= Ratio.symbol(name) ** power
            yield _dated(monomial, weight)
        if not _moves(c):
            yield _dated(monomial, c)


def _dated(monomial: Monomial, weight: Ratio) -> tuple[Form, set[int]]:
    term = Form([(monomial, weight)])
    indices = (split_index(a.args[1]) for a in forms.atoms_in(term) if a.kind in ("element", "number"))
    return term, {offset for moving, offset in indices if moving == _NOW}


def _unrolled(form: Form) -> Form | None:
    """What is not negative after k steps, if the form is q·V(k) + c − V(k + 1), less what may be dropped."""
    terms = list(_terms(form))
    last = max((offset for _, offsets in terms for offset in offsets), default=0)
    if last != 1:
        return None
    potential = -_at(Form.total((1, term) for term, offsets in terms if offsets == {last}), _NOW - 1)
    before, fixed = (Form.total((1, term) for term, offsets in terms if offsets == own) for own in ({0}, set()))
    rates = [before.terms[m] / c for m, c in potential.terms.items() if m in before.terms]
    if not rates or _moves(rate := rates[0]) or _STEP in rate.free:
        return None
    start = _at(potential, ZERO)
    if rate == ONE:
        return start + Form((m, _summed(c)) for m, c in fixed.terms.items()) - potential
    level = fixed.scaled((1 - rate).inverse())
    return None if _STEP in level.free else forms.power(rate, _NOW) * (start - level) + level - potential


def _summed(c: Ratio) -> Ratio:
    """The sum of a polynomial in the step, over the steps before it."""
    system, degrees = Equations(), range(1, _HIGHEST_DEGREE + 2)
    for k in range(len(degrees)):
        system.add({n: Ratio.of((k + 1) ** n - k**n) for n in degrees}, c.substituted({_STEP: Ratio.of(k)}))
    return sum((system.value(n) * _NOW**n for n in degrees), ZERO)
