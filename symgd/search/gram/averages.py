"""What is applied to a whole sum, bounded by a sum: Jensen's inequality, the triangle inequality, and minima."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import absorbed
from symgd.kernel.gram.forms import Atom, Form, Monomial, Vector
from symgd.kernel.gram.logic import LeastTerm, Squaring, TermsOfSum
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution, bound, opened, series
from symgd.kernel.theorems import Rejected
from symgd.search.gram.algebra import diagonalised, gram
from symgd.search.gram.context import NORMS, Context
from symgd.search.gram.ends import is_adaptive
from symgd.search.gram.proved import Proved
from symgd.search.gram.spreading import apart, sums_in
from symgd.search.gram.steps import Found, Steps, Tactic


def members(x: Vector, count: Ratio, index: Ratio) -> Iterator[tuple[Ratio, Vector]]:
    """Weights and points of which x might be the mean."""
    totals = {a: c for a, c in x.terms.items() if a.kind == "total" and a.args[1] == count}
    term = Vector.total((c, opened(a.args[0], index)) for a, c in totals.items())
    fixed = x - Vector(totals.items())
    weight = sum((c for a, c in term.terms.items() if a.kind == "element"), ZERO)
    if not fixed and index.free[0] in forms.parameters(weight):
        yield weight, term.scaled(weight.inverse())
    yield count.inverse(), term.scaled(count) + fixed


class Averages:
    def __init__(self, steps: Steps, context: Context, goal: Inequality, further: Tactic) -> None:
        """`further` proves what is left once a part of the goal is replaced by a sum."""
        self.steps, self.context, self.goal, self.further = steps, context, goal, further
        self.form = forms.released(goal.form)
        self.held = {name.atom for c in self.form.terms.values() for name in c.held}

    def attempts(self) -> Iterator[Found]:
        """Each part that a sum bounds from above is replaced, unless it is on the larger side."""
        yield from self._attained()
        for monomial in sorted(self.form.terms, key=lambda m: [a.order for a in m]):
            is_candidate = any(a.kind in forms.BINDERS for a in forms.atoms_in(monomial, closed=True))
            if not is_candidate or self.context.guarantees(Constraint(self.form.terms[monomial], ">=")):
                continue
            for lemma in self._bounds(monomial):
                if lemma:
                    yield self._with(lemma, monomial)
        yield from map(self._concave, (a for a in self.held if a.kind == "call" and a.args[0] in ("exp", "log")))
        yield self._symmetrised()
        yield self._squared()

    def _index(self, count: Ratio, *others: Any) -> tuple[str, Ratio]:
        known = (k.inequality for k in self.context.known)
        index = self.context.setting.below(count, None, self.goal, *others, *known)[1]
        return index.free[0], index

    def _bounds(self, monomial: Monomial) -> Iterator[Found]:
        """Lemmas that bound the monomial by a sum."""
        if len(sums := sums_in(monomial)) == 2 and sums[0] is sums[1]:
            yield from self._mean_squares(sums[0])
        for a in monomial if len(monomial) == 1 else ():
            if a.kind in ("value", "norm") and (counts := {b.args[1] for b in a.args[0].terms if b.kind == "total"}):
                yield from (self._jensen if a.kind == "value" else self._triangle)(a, counts.pop())
            elif a.kind == "least":
                yield from self._weighted(a)

    def _with(self, lemma: Proved, monomial: Monomial) -> Found:
        """The goal follows from the lemma, and from the goal with the monomial replaced by its bound."""
        steps, context, goal = self.steps, self.context, self.goal
        bounding = absorbed(lemma.theorem.claim.parts[0].form, self.held)
        if monomial not in bounding.terms:
            return steps.using(context, goal, [lemma])
        left = forms.released(self.form - bounding.scaled(self.form.terms[monomial] / bounding.terms[monomial]))
        rest = [steps.lemma(context, Inequality(left, goal.strict), self.further)] if left or goal.strict else []
        return steps.using(context, goal, [lemma, *rest])

    def _jensen(self, a: Atom, count: Ratio) -> Iterator[Found]:
        """The tangent at the mean, at each point."""
        (x, fn), (name, index) = a.args, self._index(count)
        for weight, y in members(x, count, index):
            above = forms.value(y, fn) - Form.of(a) - forms.inner(forms.gradient(x, fn), y - x)
            summed = self.steps.summed(self.context, TermsOfSum(name, count, Inequality(above.scaled(weight))))
            yield self._normalised(summed, series(bound(Form.of(weight), name), count))

    def _concave(self, a: Atom) -> Found:
        """Jensen's inequality for log, or for -exp, at a mean of numbers."""
        name, argument = a.args
        counts = [b.atom.args[1] for b in argument.held if b.atom.kind == "sum"]
        if not counts:
            return None
        own, index = self._index(counts[0])
        term, rest = apart(Form.of(argument), counts[0], index)
        y, value = forms.held(term.scaled(counts[0]) + rest), Ratio.symbol(a.name)
        tangent = Form.of(value + (y - argument) * (value if name == "exp" else argument.inverse()))
        gap = (forms.call(name, y) - tangent).scaled(1 if name == "exp" else -1)
        lemma = self.steps.summed(self.context, TermsOfSum(own, counts[0], Inequality(gap)))
        return self.steps.using(self.context, self.goal, [lemma])

    def _normalised(self, lemma: Found, weight: Form) -> Found:
        """With 1 in place of a total weight, if it is 1."""
        sums = [m for m in weight.terms if m and m[0] not in self.held and len(m) == 1]
        if not lemma or not sums:
            return lemma
        old = sums[-1][0]
        new = Form.of(old) + (Form.of(1) - weight).scaled(weight.terms[sums[-1]].inverse())

        def rewrite(context: Context, goal: Inequality) -> Found:
            return self.steps.rewritten(context, goal, old, new, self.steps.direct, self.further)

        stated = Substitution(atoms={old: new})(lemma.theorem.claim.parts[0])
        return self.steps.lemma(self.context, stated, lambda c, g: self.steps.assuming(c, g, lemma, rewrite)) or lemma

    def _triangle(self, a: Atom, count: Ratio) -> Iterator[Found]:
        name, index = self._index(count)
        *_, (weight, y) = members(a.args[0], count, index)
        so_far = series(bound(y.scaled(weight), name), index)
        if NORMS in self.context.reasons:
            rule = TermsOfSum(name, count, Inequality(forms.norm(y.scaled(weight))), forms.norm(so_far))
            yield self.steps.summed(self.context, rule)

    def _twice(self, count: Ratio, term: Form, first: str, second: str) -> Found:
        """The sum over both names of a term that is not negative."""
        inner = TermsOfSum(second, count, Inequality(term))
        outer = TermsOfSum(first, count, inner.whole)
        with contextlib.suppress(Rejected, ArithmeticError):
            inside = self.context.within(self.context.setting.below(count, first)[0])
            found = self.steps.summed(inside, inner)
            return found and self.steps.prover.by(
                self.context, Satisfied(self.context.setting, outer.whole), outer, found
            )
        return None

    def _mean_squares(self, a: Atom) -> Iterator[Found]:
        """The square of a mean is at most the mean of the squares, by the sum over i and j of wᵢwⱼ(yᵢ − yⱼ)²."""
        count = a.args[1]
        first, i = self._index(count)
        second, j = self._index(count, i)
        term: Any = opened(a.args[0], i)
        if a.kind == "total":
            rows = diagonalised(gram(Form((m, c) for m, c in self.form.terms.items() if len(sums_in(m)) == 2)))[0]
            row = next((row for _, row in rows if a in row), {a: ONE})
            term = Vector.total((c, opened(b.args[0], i)) for b, c in row.items() if b.args[1:] == a.args[1:])
        square = forms.square if a.kind == "total" else lambda s: s * s
        factors = next(iter(term.terms.values())).factors()[1]
        weights = [p**k for p, k in factors] + [math.prod((p**k for p, k in factors), start=ONE)]
        present = set(forms.atoms_in(self.form, closed=True))

        def is_present(weight: Ratio) -> bool:
            return not present.isdisjoint(series(bound(square(term).scaled(weight.inverse()), first), count).atoms())

        for weight in [w for w in dict.fromkeys((ONE, *weights)) if is_present(w)][:1] or weights[-1:]:
            y, other = term.scaled(weight.inverse()), Substitution({first: j})
            lemma = self._twice(count, square(y - other(y)).scaled(weight * other(weight) / 2), first, second)
            yield self._normalised(lemma, series(bound(Form.of(weight), first), count))

    def _symmetrised(self) -> Found:
        """A product of two sums is a sum over pairs, which may be taken in either order."""
        pairs = [sums for m in self.form.terms if len(sums := sums_in(m)) == 2]
        if not pairs or (count := pairs[0][0].args[1]) != pairs[0][1].args[1]:
            return None
        first, i = self._index(count)
        second, j = self._index(count, i)
        (term, rest), over = apart(self.form, count, i), count.inverse()
        double, single = apart(term, count, j)
        pair = double + (single + rest.scaled(over)).scaled(over)
        lemma = self._twice(count, pair + Substitution({first: j, second: i})(pair), first, second)
        return self.steps.using(self.context, self.goal, [lemma])

    def _weighted(self, a: Atom) -> Iterator[Found]:
        """A minimum is at most any weighted mean. The weights are those of a sum that is spoken of."""
        body, count = a.args
        name, index = self._index(count)
        spoken = forms.atoms_in(self.form, *(k.inequality for k in self.context.particular), closed=True)
        terms = (term for b in spoken if b.kind == "sum" and b.args[1] == count for term in b.args[0].terms.items())
        weights = [c for m, c in terms if m and m in body.terms]
        weights += [b.args[0].ratio for b in self.held if b.kind == "sum" and b.args[0].ratio is not None]
        for weight in dict.fromkeys(weights or [ONE]):
            term = (opened(body, index) - Form.of(a)).scaled(opened(weight, index))
            yield self.steps.summed(self.context, TermsOfSum(name, count, Inequality(term)))

    def _attained(self) -> Iterator[Found]:
        """A lower bound on a minimum is one on the member that attains it. A square needs one too, for its sign."""
        supposed = {a for k in self.context.hypotheses for a in k.inequality.form.atoms()}
        wanted: list[tuple[bool, Atom]] = []
        for monomial, c in self.form.terms.items():
            if minima := [a for a in forms.atoms_in(monomial, c, closed=True) if a.kind == "least"]:
                is_smaller = self.context.guarantees(Constraint(-c, ">="))
                wanted += [(is_smaller, a) for a in minima if a not in supposed and (monomial[1:] or not is_smaller)]
        for _, a in sorted(wanted, key=lambda pair: pair[0])[:1]:
            name, index = self._index(a.args[1])
            claim, then = Entailed(self.context.setting, (self.goal,)), partial(self._at, a.args[1], index)
            yield self.steps.reduced(self.context, claim, LeastTerm(a, name), then)

    def _at(self, count: Ratio, index: Ratio, context: Context, goal: Inequality) -> Found:
        """With the member at this index in place of each minimum that is a term of the goal."""
        minima = (m[0] for m in goal.form.terms if len(m) == 1 and m[0].kind == "least" and m[0].args[1] == count)
        left = goal.form + Form.total((goal.form.terms[a,], opened(a.args[0], index) - Form.of(a)) for a in minima)
        if left == goal.form or not any(a.kind in ("root", "least") for a in left.atoms()):
            return self.further(context, goal)
        return self.steps.using(context, goal, [self.steps.lemma(context, replace(goal, form=left), self.further)])

    def _squared(self) -> Found:
        """A bound on a sum may come from one on the sum of the squares."""
        larger = Form((m, c) for m, c in self.form.terms.items() if all(a.kind in ("root", "norm") for a in m))
        sums = [a for a in (self.form - larger).atoms() if a.kind == "sum"]
        if not larger or len(sums) != 1 or not self._has_only_squares(sums[0]):
            return None
        claim = Entailed(self.context.setting, (self.goal,))
        return self.steps.reduced(self.context, claim, Squaring(larger), self.steps.direct, self.further)

    def _has_only_squares(self, a: Atom) -> bool:
        """Whether a step bounds the square of a term: of a gradient's norm, or with Polyak's step of a gap."""
        kinds, steps = [b.kind for b in a.args[0].atoms()], self.context.sequences.values()
        if is_adaptive(*steps):
            return kinds == ["value"]
        return kinds == ["norm"] and bool(steps) and any(b.kind == "gradient" for b in forms.atoms_in(a.args[0]))
