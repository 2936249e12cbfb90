"""Sums over different ranges brought to one: split, reversed or exchanged. And sums of numbers in closed form."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from itertools import product

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form
from symgd.kernel.gram.logic import TermsOfSum
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution, bound, opened, series
from symgd.kernel.theorems import Rejected
from symgd.search.gram.context import Context
from symgd.search.gram.spreading import sums_in
from symgd.search.gram.steps import Found, Steps, Tactic

_HIGHEST_DEGREE = 6


class Ranges:
    def __init__(self, steps: Steps, context: Context, goal: Inequality, further: Tactic) -> None:
        self.steps, self.context, self.goal, self.further = steps, context, goal, further
        self.form = forms.released(goal.form)
        self.sums = list(dict.fromkeys(a for m in self.form.terms for a in sums_in(m)))
        self.index = context.setting.below(ONE, None, goal, *(k.inequality for k in context.known))[1]
        (self.name,) = self.index.free

    def attempts(self) -> Iterator[Found]:
        for a in (a for a in forms.atoms_in(self.goal, closed=True) if a.kind == "sum" and a.args[1].names):
            for rule in self._identities(a):
                yield self._rewritten(a, rule)
                return
        yield self._known()

    def in_closed_form(self) -> Iterator[Found]:
        for a in (a for a in forms.atoms_in(self.goal, closed=True) if a.kind == "sum" and a.args[1].names):
            if (closed := _antidifference(term := opened(a.args[0], self.index), self.name)) is not None:
                yield self._rewritten(a, TermsOfSum(self.name, a.args[1], Inequality(term), closed))
                return
        yield from self._estimated()

    def with_a_member(self) -> Iterator[Found]:
        """A sum is at least one of its terms, if those before it and those after it are not negative."""
        spoken = forms.atoms_in(self.form, *(k.inequality for k in self.context.particular), closed=True)
        own = [a for a in forms.atoms_in(self.form, closed=True) if a.kind in ("element", "number")]
        for body, count in (a.args for a in spoken if a.kind == "sum"):
            running = [a for a in forms.atoms_in(body, closed=True) if a.kind in ("element", "number")][:1]
            places = (a.args[1] - opened(b.args[1], ZERO) for a, b in product(own, running) if a.args[0] == b.args[0])
            for j in dict.fromkeys(places):
                if self.context.guarantees(Constraint(j, ">="), Constraint(count - 1 - j, ">=")):
                    later = j + 1 + self.index
                    before = TermsOfSum(self.name, j, Inequality(opened(body, self.index)))
                    after = TermsOfSum(self.name, count - 1 - j, Inequality(Form()), -series(body, later))
                    lemmas = [self.steps.summed(self.context, rule) for rule in (before, after)]
                    yield self.steps.using(self.context, self.goal, lemmas)

    def _known(self) -> Found:
        """A sum that multiplies something is replaced by the number that it is known to be."""
        given = {k.inequality.form for k in self.context.particular}
        factors = [a for m in self.form.terms if len(m) > 1 for a in m if a.kind == "sum"]
        for a, form in product(factors, given):
            if (a,) in form.terms and -form in given and form.terms.keys() <= {(a,), ()}:
                new = Form.of(a) - form.scaled(form.terms[a,].inverse())
                return self.steps.rewritten(self.context, self.goal, a, new, self.further, self.steps.direct)
        return None

    def _rewritten(self, a: Atom, rule: TermsOfSum) -> Found:
        """The rule shows that a form in the atom is not negative, and its mirror image that this form is zero."""
        whole, mirror = rule.whole.form, TermsOfSum(rule.name, rule.count, Inequality(-rule.term.form), -rule.potential)
        new = Form.of(a) - whole.scaled(whole.terms[a,].inverse())

        def why(context: Context, part: Inequality) -> Found:
            own = rule if (part.form.terms[a,] / whole.terms[a,]).top > 0 else mirror
            return self.steps.using(context, part, [self.steps.summed(context, own, self.further)])

        return self.steps.rewritten(self.context, self.goal, a, new, self.further, why)

    def _identities(self, a: Atom) -> Iterator[TermsOfSum]:
        (body, count), k = a.args, self.index
        term, others = opened(body, k), set(self.sums) - {a}
        with contextlib.suppress(Rejected, ArithmeticError):
            for shorter in dict.fromkeys(b.args[1] for b in others):
                if (count - shorter).names and self.context.guarantees(Constraint(count - shorter, ">=")):
                    yield from self._if_useful(a, count - shorter, opened(body, shorter + k), series(body, shorter + k))
            if any(b.args[1] == count for b in others) and _runs_down(term, self.name):
                yield from self._if_useful(a, count, opened(body, count - 1 - k), -series(body, count - k))
            for inner in (b for m in term.terms for b in sums_in(m) if self.name not in forms.parameters(b.args[1])):
                j = self.context.setting.below(ONE, None, self.goal, k)[1]
                each = Substitution(atoms={inner: opened(inner.args[0], j)})(term)
                turned = series(bound(series(bound(each, self.name), k), j.free[0]), inner.args[1])
                if not others.isdisjoint(Substitution({self.name: count})(turned).atoms()):
                    yield TermsOfSum(self.name, count, Inequality(term), turned)

    def _if_useful(self, a: Atom, count: Ratio, term: Form, potential: Form) -> Iterator[TermsOfSum]:
        rule = TermsOfSum(self.name, count, Inequality(term), potential)
        whole = rule.whole.form
        if (a,) in whole.terms and any(b is not a and b in self.sums for b in whole.atoms()):
            yield rule

    def _estimated(self) -> Iterator[Found]:
        """A sum of 1/√t, 1/t or 1/t², replaced by the integral that bounds it."""
        for a in (a for a in self.sums if a.kind == "sum" and (a,) in self.form.terms):
            term, weight = opened(a.args[0], self.index).ratio, self.form.terms[a,]
            if term is None or not self.context.guarantees(Constraint(-weight, ">=")):
                continue
            for integral in _integrals(term, self.index):
                if lemma := self.steps.summed(
                    self.context, TermsOfSum(self.name, a.args[1], Inequality(Form.of(-term)), -integral)
                ):
                    left = Inequality(self.form + lemma.theorem.claim.parts[0].form.scaled(weight), self.goal.strict)
                    yield self.steps.using(
                        self.context, self.goal, [lemma, self.steps.lemma(self.context, left, self.further)]
                    )
                    return


def _runs_down(term: Form, name: str) -> bool:
    indices = (a.args[1] for a in forms.atoms_in(term, closed=True) if a.kind in forms.INDEXED)
    return any(names == {name: 1} and c < 0 for index in indices for names, c in index.terms())


def _antidifference(term: Form, name: str) -> Form | None:
    """A form that grows by the term when the name grows by 1, for a power of the name or to the name."""
    index = Ratio.symbol(name)
    ratio = forms.held(term)
    if len(ratio.held) == 1 and ratio.held[0].atom.kind == "power":
        growth = Substitution({name: index + 1})(ratio) / ratio
        return None if name in forms.parameters(growth) else term.scaled((growth - 1).inverse())
    if term.ratio is None or term.ratio.free != (name,) or term.ratio.bottom is not None:
        return None
    found, left = ZERO, term.ratio
    while left:
        powers, c = max(left.terms(), key=lambda part: part[0].get(name, 0))
        if (degree := powers.get(name, 0) + 1) > _HIGHEST_DEGREE:
            return None
        found += index**degree * (c / degree)
        left -= ((index + 1) ** degree - index**degree) * (c / degree)
    return Form.of(found)


def _integrals(term: Ratio, index: Ratio) -> Iterator[Form]:
    """Forms that grow by at least the term when the index grows by 1."""
    below = term.inverse()
    if len(below.held) == 1 and (a := below.held[0].atom).kind == "root" and below == Ratio.symbol(a.name):
        yield Form.of(forms.atom("root", a.args[0] - Form.of(1))).scaled(2)
    for p, k in below.factors()[1][:1] if not below.held else ():
        if not forms.parameters(p - index) & set(index.free) and k in (1, 2):
            middle = p - ONE / 2
            yield forms.call("log", middle) if k == 1 else Form.of(-middle.inverse())
