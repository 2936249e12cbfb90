"""Proving a comparison in the mean, from one that holds at every outcome.

The goal is stripped of its expectations, and proved as if what holds only in the mean held at each outcome. That proof
is only a plan. Without those terms, what is left of the goal does hold at each outcome, and its mean gives the goal.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, identity, pose, split_index
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.logic import Averaged, Lemmas, Squaring, WellDefined
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Follows
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution, is_known, mean
from symgd.kernel.theorems import Rejected, Theorem, premises
from symgd.search.gram.context import Context, Known, unfolding
from symgd.search.gram.moments import Moments, is_a_mean_length, upper_sums
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.specialising import Specialiser
from symgd.search.gram.stripping import Stripping, bare, draws_in, has_means, is_over_rows, latest, wholes

Uses = Callable[[Context, Inequality], Iterable[tuple[Known, Any, Inequality]]]
Tactic = Callable[[Context, Any], Proved | None]
_PLAINLY = 3
"""The depth from which the prover no longer splits cases."""
_HIDDEN = "in the mean"
"""A reason that no context allows."""


def in_the_mean(prover: Proving, context: Context, claim: Entailed, effort: Effort, uses: Uses) -> Proved | None:
    """`uses` gives the earlier results that bear on a goal."""
    if not (prover.means.averages and prover.means.squares and _is_random(context, claim)):
        return None
    with contextlib.suppress(Rejected, ArithmeticError):
        if (time := latest(unfolding(context, claim.goals[0].form)(claim.goals[0].form))) is not None:
            tactic = _Averaging(prover, context, claim, time, uses)
            return tactic.planned() or tactic.fact_by_fact() or tactic.through_a_sum(effort)
    return None


def is_about_a_range(goal: Inequality) -> bool:
    """Whether it compares draws with whole numbers, and so needs no assumption."""
    held = goal.form.ratio.held if goal.form.ratio is not None else ()
    return bool(held) and all(name.atom.kind == "draw" for name in held)


def _is_random(context: Context, claim: Entailed) -> bool:
    if any(kind != forms.FIXED for kind in context.kinds.values()):
        return True
    atoms = forms.atoms_in(claim.goals, *(k.inequality for k in context.particular))
    return bool(wholes(context)) or any(a.kind == "draw" or is_over_rows(a) for a in atoms)


class _Averaging:
    def __init__(self, prover: Proving, context: Context, claim: Entailed, time: Ratio, uses: Uses) -> None:
        self.prover, self.context, self.claim, self.time = prover, context, claim, time
        (self.goal,) = claim.goals
        self.unfold = unfolding(context, self.goal.form)
        self.signs: list[Inequality] = []
        """What is assumed of random numbers."""
        self.roots: dict[Form, Form] = {}
        """Of the parts that are squares of scalars."""
        self.given = [known for known in self._given(uses) if self._is_timely(known.inequality.form)]
        """With the inequalities as they are used here."""
        plain = [self.unfold(bare(part.form, time)) for part in (self.goal, *(k.inequality for k in self.given))]
        rows = [a for a in forms.atoms_in(plain[0], closed=True) if is_over_rows(a) or a.args[2:] == ("state",)]
        self.strip = Stripping(context, time, draws_in(*plain), latest(tuple(rows)) or time)

    def _given(self, uses: Uses) -> Iterator[Known]:
        context = self.context
        results = [replace(known, inequality=part) for known, _, part in uses(context, self.goal)]
        yield from (*context.assumed, *context.hypotheses, *results)
        scene = scene_of(context, self.goal, self.prover.means.hints, (k.inequality for k in results))
        scene.add(_rows(bare(self.goal.form, self.time)))
        for source, proved in Specialiser(self.prover, context).leaves(scene):
            if isinstance(statement := proved.theorem.claim.statement, Inequality):
                yield Known(source.label, statement, cost=source.cost)
            elif isinstance(statement, Constraint) and ">" in statement.relation:
                self.signs.append(Inequality(Form.of(statement.ratio)))

    def _is_timely(self, form: Form) -> bool:
        """Whether it draws only in steps that the goal has iterates of. Other draws would each bring their facts."""
        atoms = forms.atoms_in(self.unfold(bare(self.goal.form, self.time)), closed=True)
        steps = {split_index(a.args[1])[0] for a in atoms if a.kind == "draw" or a.args[2:] == ("state",)} or {ZERO}
        return all(split_index(d.args[1])[0] in steps for d in draws_in(self.unfold(bare(form, self.time))))

    def _inner(self, *hints: Vector, **changes: Any) -> Proving:
        """A prover that stays at one outcome."""
        means = self.prover.means
        inner = self.prover.aside(replace(means, averages=False, hints=(*means.hints, *hints), **changes))
        inner.level = self.prover.level
        return inner

    def planned(self) -> Proved | None:
        goal = replace(self.goal, form=self.unfold(self.strip(self.goal.form)))
        stripped = {known.inequality: self.unfold(self.strip(known.inequality.form)) for known in self.given}
        changed = [k for k in self.given if stripped[k.inequality] != self.unfold(k.inequality.form)]
        if not changed and goal == self.unfold(self.goal) and not has_means(goal):
            return None
        links = self.strip.links([goal.form, *stripped.values()], self.context)
        stand_ins = {Inequality(stripped[k.inequality], k.inequality.strict): k for k in reversed(changed)}
        stand_ins = {part: known for part, known in stand_ins.items() if part.form or part.strict}
        sides = [Inequality(side) for link in links for side in (link, -link)]
        supposed = [Known("", part, cost=known.cost) for part, known in stand_ins.items()]
        context = _without_means(self.context.within(self.context.setting.sure))
        context = replace(context, hypotheses=(*context.hypotheses, *supposed, *(Known("", s, cost=0) for s in sides)))
        hints = [*map(self.strip.contracted, self.prover.means.hints), *self.strip.hints(goal.form)]
        if (
            plan := self._inner(*hints).show(context, Entailed(context.setting, (goal,)), Effort.DIRECT, _PLAINLY)
        ) is None:
            return None
        for weights, certificate in list(_weights(plan.theorem)) or [({}, Certificate())]:
            used = {part: weights[part] for part in (*stand_ins, *sides) if part in weights}
            core = goal.form - Form.total((weight, part.form) for part, weight in used.items())
            taken = [(used[part], known.inequality) for part, known in stand_ins.items() if part in used]
            squares = (root for _, root in certificate.squares if isinstance(root, Vector))
            is_strict = goal.strict and not any(part.strict for _, part in taken)
            if found := self._lifted(Inequality(core, is_strict), taken, tuple(squares)):
                return replace(found, cost=plan.cost)
        return None

    def _lifted(
        self, core: Inequality, taken: Sequence[tuple[Ratio, Inequality]], hints: Sequence[Vector]
    ) -> Proved | None:
        """The goal is the mean of the core and of the weighted results, but for the definition of a sum of a family."""
        time, parts = self.time, [core] if core.form or core.strict else []
        for weight, part in taken:
            if not is_known((weight, part.form), time):
                parts.append(part if is_known(weight, time) else Inequality(part.form.scaled(weight)))
        whole = Form.total([(1, core.form), *((weight, part.form) for weight, part in taken)])
        if has_means(rest := self.unfold(self.goal.form - mean(whole, time))):
            parts.append(Inequality(bare(rest, time)))
        return self._by(parts, hints)

    def _by(
        self,
        parts: Iterable[Inequality],
        hints: Sequence[Vector] = (),
        last: Tactic | None = None,
        effort: Effort = Effort.DIRECT,
    ) -> Proved | None:
        rule, context = Averaged(tuple(dict.fromkeys(parts)), self.time), self.context
        first, *needed = premises(self.claim, rule)
        inner, proved = self._inner(*hints, limit=None), []
        for part, need in zip(rule.parts, needed, strict=False):
            near = _without_means(context) if _is_plain(part) else context
            if (found := self._as_a_square(part, need) or inner.show(near, need, effort, _PLAINLY)) is None:
                return None
            proved.append(found)
        found = last(context, first) if last else self._inner(limit=None).show(context, first, Effort.DIRECT, _PLAINLY)
        return found and self.prover.by(context, self.claim, rule, found, *proved)

    def _as_a_square(self, part: Inequality, claim: Any) -> Proved | None:
        if part.form not in self.roots:
            return None
        rule = Certificates((((), Certificate(squares=((ONE, self.roots[part.form]),))),))
        found = self.prover.by(self.context, Entailed(claim.setting, (part,)), rule)
        return found and self.prover.by(self.context, claim, WellDefined(), found)

    def fact_by_fact(self) -> Proved | None:
        """Where means are multiplied, or are of lengths or of numbers, each fact that may help is averaged alone."""
        goal, given = self.unfold(self.goal), [self.unfold(known.inequality) for known in self.given]
        facts = Moments(goal, [*given, *self.signs], self.time)
        self.roots |= {root * root: root for root in facts.roots()}
        parts = {Inequality(mean(form, self.time)): Inequality(form) for form in (*self.roots, *facts.others())}
        parts = {new: part for new, part in parts.items() if new.form}
        context = self.context.supposing("", *parts)
        if not parts or not (plan := self._closing(context, Entailed(context.setting, (self.goal,)))):
            return None
        used = {part for theorem in _steps(plan.theorem) for weights, _ in _cases(theorem) for part in weights}
        return self._by((part for new, part in parts.items() if new in used), last=self._closing)

    def _closing(self, context: Context, claim: Any) -> Proved | None:
        """From the averaged facts, if need be by squaring both sides."""
        inner, form = self._inner(limit=None), self.goal.form
        if found := inner.show(context, claim, Effort.DIRECT, _PLAINLY):
            return found
        for length in (Form([term]) for term in form.terms.items() if is_a_mean_length(term[0])):
            for rule in (Squaring(form - length), Squaring(length)):
                sides = [inner.show(context, need, Effort.DIRECT, _PLAINLY) for need in premises(claim, rule)[:1]]
                sides += [inner.show(context, premises(claim, rule)[1], Effort.DIRECT, _PLAINLY)] if sides[0] else []
                if all(sides):
                    return self.prover.by(context, claim, rule, *filter(None, sides))
        return None

    def through_a_sum(self, effort: Effort) -> Proved | None:
        """A minimum or a value at an average is bounded by a sum at each outcome, and the rest is done in the mean."""
        context, goal, plain = self.context, self.goal, bare(self.goal.form, self.time)
        for a in (a for a in plain.atoms() if a not in goal.form.atoms() and effort is not Effort.DIRECT):
            for larger in upper_sums(a):
                middle = mean(Substitution(atoms={a: larger})(plain), self.time)
                claim = Follows(context.setting, middle, ">" if goal.strict else ">=", Form())
                if lemma := self.prover.show(context, claim, effort):
                    self.context = context.knowing(lemma.theorem, "")
                    found = self._by([Inequality(forms.released(larger - Form.of(a)))], effort=effort)
                    return found and replace(found, cost=max(found.cost, lemma.cost), cites=lemma.cites)
        if effort is not Effort.DIRECT and plain != goal.form and any(map(_is_curved_in_a_sum, plain.atoms())):
            return self._by([replace(goal, form=plain)], effort=effort)
        return None


def _is_curved_in_a_sum(a: forms.Atom) -> bool:
    parts = a.args[0].terms if a.kind == "norm" else a.args[:1] * (a.kind == "inner" and a.args[0] is a.args[1])
    return any(b.kind == "total" and not _is_of_a_family(b) for b in parts)


def _rows(form: Form) -> tuple[Form, ...]:
    """The points inside sums over rows."""
    inside = (b for a in forms.atoms_in(form, closed=True) if a.kind in ("sum", "total") for b in forms.atoms_in(a))
    return tuple(forms.value(b.args[0]) for b in inside if b.kind in ("value", "gradient") and not _runs(b.args[0]))


def _runs(part: Any) -> bool:
    return any(name.startswith(forms.BOUND) for name in part.free)


def _is_plain(part: Any) -> bool:
    return not any(a.kind in forms.MEANS or is_over_rows(a) or _is_of_a_family(a) for a in forms.atoms_in(part))


def _without_means(context: Context) -> Context:
    """What speaks of means or of sums over rows would only distract from its stand-in."""
    general, results = (
        tuple(s if _is_plain(s.statement) else replace(s, reason=_HIDDEN) for s in stated)
        for stated in (context.general, context.results)
    )
    known = tuple(k for k in context.known if _is_plain(k.inequality))
    return replace(context, general=general, results=results, known=known)


def _is_of_a_family(a: forms.Atom) -> bool:
    return a.kind == "total" and any(
        b.kind == "function" and b.args[1] == Ratio.symbol(forms.BOUND) + 1 for b in forms.atoms_in(a)
    )


def _weights(theorem: Theorem) -> Iterator[tuple[dict[Inequality, Ratio], Certificate]]:
    """The cases of the certificates that end the proof."""
    while isinstance(theorem.rule, Lemmas):
        theorem = theorem.premises[0]
    return _cases(theorem)


def _cases(theorem: Theorem) -> Iterator[tuple[dict[Inequality, Ratio], Certificate]]:
    """Each certificate, with the multiplier of each supposition that it uses."""
    rule, setting = theorem.rule, theorem.claim.setting
    for _, certificate in rule.cases if isinstance(rule, Certificates) else ():
        problem = identity(pose(setting, theorem.claim.goals[0], rule.signs, rule.floors), certificate)[0]
        supposed, weights = dict(zip(problem.given, setting.assumed, strict=False)), dict[Inequality, Ratio]()
        for weight, fact in certificate.facts:
            inside = [arg for part in (fact, *fact.args) for arg in getattr(part, "args", ()) if arg in supposed]
            for part in map(supposed.__getitem__, inside):
                weights[part] = weights.get(part, ZERO) + (weight if fact.rule == "given" else ZERO)
        yield weights, certificate


def _steps(theorem: Theorem) -> Iterator[Theorem]:
    if hasattr(theorem.claim, "setting"):
        yield theorem
        yield from (step for premise in theorem.premises for step in _steps(premise))
