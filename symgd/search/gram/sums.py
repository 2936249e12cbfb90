"""The tactic for inequalities between sums, means and minima over an index."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from enum import IntEnum
from itertools import count as counting

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BINDERS, INDEXED, Form
from symgd.kernel.gram.logic import Arbitrary, Induction, Specialised
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Rejected
from symgd.search.gram.averages import Averages
from symgd.search.gram.context import Context, unfolding
from symgd.search.gram.names import symbols_of
from symgd.search.gram.proved import Effort, Proving
from symgd.search.gram.ranges import Ranges
from symgd.search.gram.spreading import counts_in
from symgd.search.gram.statements import every
from symgd.search.gram.steps import Found, Steps
from symgd.search.gram.stripping import is_over_rows
from symgd.search.gram.termwise import Termwise

_DEEPEST = 3


class Turn(IntEnum):
    """When the tactic is worth trying."""

    FIRST = 0
    BEFORE_INDUCTION = 1
    LAST = 2


def turn(context: Context, goal: Inequality) -> Turn:
    """Early where induction seldom copes, and first if nothing is known of any sum that a certificate could use."""
    outer = forms.atoms_in(goal, closed=True)
    sums = [a for a in outer if a.kind in BINDERS]
    if any(a.kind == "mean" for a in outer):  # A sum over rows is then the mean of a draw, and is not taken apart.
        sums = [a for a in sums if not is_over_rows(a)]
    divisors = (name.atom for c in goal.form.terms.values() for name in c.held)
    nested = (b for a in sums for b in forms.atoms_in(a.args[0]))
    is_pinned = any(not context.pinned.isdisjoint(a.args[1].free) for a in sums)
    is_hard = any(a.kind in ("total", "root") for a in outer) or any(a.kind in BINDERS for a in (*divisors, *nested))
    is_held = any(isinstance(name, forms.Held) for name in symbols_of(*context.sequences.values()))
    if not (sums and (is_pinned or is_hard or is_held)):
        return Turn.LAST
    is_a_sign = goal.form.ratio is not None and len(goal.form.ratio.terms()) == 1
    return Turn.BEFORE_INDUCTION if is_a_sign or _knows_sums(context, goal) else Turn.FIRST


def _knows_sums(context: Context, goal: Inequality) -> bool:
    """Whether something given speaks of each kind of sum or minimum in the goal, or none is left once unfolded."""
    known = [k.inequality for k in (*context.particular, *context.known)]
    stated = (s.statement for s in (*context.general, *context.results))
    kinds = {a.kind for a in forms.atoms_in(*known, *stated, closed=True)}
    left = forms.atoms_in(unfolding(context, goal.form)(goal.form), closed=True)
    return all(a.kind in kinds or (a.kind == "least" and "sum" in kinds) for a in left if a.kind in BINDERS)


def by_sums(prover: Proving, context: Context, goal: Inequality, effort: Effort) -> Found:
    """That the goal is entailed, by an argument about its sums or those of the hypotheses."""
    return _Sums(Steps(prover), effort, 0).run(context, goal)


class _Sums:
    def __init__(self, steps: Steps, effort: Effort, depth: int) -> None:
        self.steps, self.effort, self.depth = steps, effort, depth

    def run(self, context: Context, goal: Inequality) -> Found:
        return next(filter(None, self._attempts(context, goal)), None)

    def further(self, context: Context, goal: Inequality) -> Found:
        """For what an attempt leaves."""
        tactics = [self.steps.direct, _Sums(self.steps, self.effort, self.depth + 1).run]
        if self.depth >= _DEEPEST or not any(a.kind in BINDERS for a in forms.atoms_in(goal, closed=True)):
            return self.steps.direct(context, goal)
        first, second = tactics if _knows_sums(context, goal) else reversed(tactics)
        return first(context, goal) or second(context, goal)

    def _attempts(self, context: Context, goal: Inequality) -> Iterator[Found]:
        self.steps.prover.budget.check()
        with contextlib.suppress(Rejected, ArithmeticError):
            parts = self.steps, context, goal, self.further
            averages, ranges = Averages(*parts), Ranges(*parts)
            yield from averages.attempts()
            yield from ranges.attempts()
            own = counts_in(forms.released(goal.form))
            for count in (own or counts_in(*(k.inequality.form for k in context.particular)))[:2]:
                if context.guarantees(Constraint(count, ">=")):
                    termwise = Termwise(self.steps, context, goal, count, self._term)
                    yield self._by_parts(context, goal, termwise.with_last_term())
                    yield termwise.run()
            yield from ranges.in_closed_form()
            yield from ranges.with_a_member()
            yield from self._by_induction(context, goal)

    def _by_parts(self, context: Context, goal: Inequality, stronger: Form | None) -> Found:
        if stronger is None:
            return None
        lemma = self.steps.prover.show(context, Follows(context.setting, stronger, ">=", Form()), Effort.INDUCTION)
        return self.steps.using(context, goal, [lemma])

    def _term(self, context: Context, goal: Inequality) -> Found:
        """One term may hold sums of its own."""
        new = context.integers.keys() & forms.parameters(context.signs[-1])
        inner = (a for a in forms.atoms_in(goal, closed=True) if a.kind in BINDERS)
        return (self.further if any(new & a.args[0].free for a in inner) else self.steps.direct)(context, goal)

    def _by_induction(self, context: Context, goal: Inequality) -> Iterator[Found]:
        """Where something is assumed of a whole number, the claim may still hold with any other in its place."""
        atoms = [a for a in forms.atoms_in(goal, closed=True) if a.kind in (*INDEXED, "power")]
        indices = forms.parameters(*(Ratio.symbol(a.args[1]) if a.kind == "power" else a.args[1] for a in atoms))
        is_one_step = self.effort is Effort.INDUCTION and not any(a.kind in BINDERS for a in atoms)
        for name in () if is_one_step else sorted(indices & context.integers.keys() & context.pinned):
            taken = {*context.pinned, *context.integers, *forms.parameters(goal)}
            copy, least = next(n for i in counting() if (n := f"k{i or ''}") not in taken), context.integers[name]
            change = Substitution({name: Ratio.symbol(copy) + least})
            indexed = Substitution(atoms={a: change(a) for a in atoms})
            for form in dict.fromkeys((indexed(goal.form), change(goal.form))):
                yield self._for_every(context, goal, copy, form, Ratio.symbol(name) - least)

    def _for_every(self, context: Context, goal: Inequality, name: str, form: Form, value: Ratio) -> Found:
        def induction(inside: Context, part: Inequality) -> Found:
            claim = Entailed(inside.setting, (part,))
            return self.steps.reduced(inside, claim, Induction(name), self.steps.direct, self.steps.direct)

        statement = every(name, "whole", Inequality(form, goal.strict))
        general = self.steps.reduced(context, Satisfied(context.setting, statement), Arbitrary(name), induction)
        case, rule = Satisfied(context.setting, statement.at(value)), Specialised(statement, (value,))
        return general and self.steps.using(context, goal, [self.steps.prover.by(context, case, rule, general)])
