"""Proving a claim about whole vectors from what is known of each of their entries."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector, peeled, turned
from symgd.kernel.gram.logic import TermsOfSum
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.gram.substitution import inner
from symgd.search.gram.clauses import names_in
from symgd.search.gram.context import Context
from symgd.search.gram.matrices.directions import applied, size_of
from symgd.search.gram.matrices.facts import zero_of
from symgd.search.gram.matrices.words import cuts, is_inner
from symgd.search.gram.proved import Proving
from symgd.search.gram.specialising import available
from symgd.search.gram.statements import fresh
from symgd.search.gram.steps import Found, Steps

_DEEPEST = 3


def by_entries(prover: Proving, context: Context, claim: Entailed) -> Found:
    (goal,) = claim.goals
    if not context.sizes or prover.level >= _DEEPEST or not all(is_inner(m) or not m for m in goal.form.terms):
        return None
    atoms = forms.atoms_in(*(stated.statement for stated in available(context)), closed=True)
    sizes = {a.args[0] for a in atoms if a.kind == "unit" and names_in(a)}
    steps = Steps(prover.aside(prover.means))
    if not sizes or not any(goal.form.terms):
        return None
    if (zero := zero_of(goal)) is None:
        return Steps(prover).using(context, goal, [_termwise(steps, context, goal, sizes)])
    # Mu is 0 if MᵀMu is, whose entries are products with the columns of M.
    root = peeled(next(iter(zero.terms)))[1]
    back = Vector.total((c, applied(turned(peeled(a)[0]), zero)) for a, c in zero.terms.items() if peeled(a)[1] is root)
    for v in (v for v in dict.fromkeys((zero, back)) if size_of(context.setting, v) in sizes):
        if found := Steps(prover).using(context, goal, [_vanishing(steps, context, v)]):
            return found
    return None


def _index(context: Context, size: str, *others: object) -> tuple[str, Vector]:
    name = fresh(context.setting, "k", *others)
    return name, forms.unit(size, Ratio.symbol(name))


def _vanishing(steps: Steps, context: Context, v: Vector) -> Found:
    """That ‖v‖² is 0, as each entry is."""
    size = size_of(context.setting, v) or ""
    name, unit = _index(context, size, v)
    entry = forms.released(inner(v, unit))
    rule = TermsOfSum(name, forms.length(size), Inequality(-(entry * entry)))
    return steps.summed(context, rule, partial(_squared, steps, entry))


def _squared(steps: Steps, entry: Form, context: Context, goal: Inequality) -> Found:
    first = steps.lemma(context, Inequality(entry), steps.direct)
    second = first and steps.lemma(context, Inequality(-entry), steps.direct)
    # The two directions of one equation count once.
    return steps.using(context, goal, [first, replace(second, cost=0)]) if first and second else None


def _termwise(steps: Steps, context: Context, goal: Inequality, sizes: set[str]) -> Found:
    """Each inner product as a sum of products of entries, and a constant in equal shares."""
    for size in sorted(sizes):
        name, unit = _index(context, size, goal)
        count, term = forms.length(size), Form()
        for m, c in goal.form.terms.items():
            pairs = [pair for pair in (cuts(m[0]) if m else ()) if size_of(context.setting, *pair) == size]
            pairs = [pair for pair in pairs if all(a.kind != "unit" for a in pair)]
            if m and not pairs:
                break
            left, right = (inner(Vector.of(a), unit) for a in pairs[0]) if m else (Form.of(count.inverse()), Form.of(1))
            term += (left * right).scaled(c)
        else:
            return steps.summed(context, TermsOfSum(name, count, Inequality(term, goal.strict)))
    return None
