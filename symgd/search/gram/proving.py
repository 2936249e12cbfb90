"""Proving a comparison in Gram form: by certificates where they will do, and otherwise by a rule that reduces it."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from symgd.core.budget import Budget
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificates, Fact, pose
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.logic import Directions, Induction, Lemma, Lemmas, WellDefined
from symgd.kernel.gram.ratios import Values
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, infer, premises
from symgd.search.gram import signs
from symgd.search.gram.algebra import completed, is_inner
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.averaging import in_the_mean, is_about_a_range
from symgd.search.gram.candidates import is_hopeless
from symgd.search.gram.compositions import by_composition
from symgd.search.gram.context import REASONS, Context, Known, Stated, floors, unfolding
from symgd.search.gram.covering import Checked, Covering, Means
from symgd.search.gram.deduction import deduce
from symgd.search.gram.held import with_signs
from symgd.search.gram.indirect import indirectly
from symgd.search.gram.instances import instances
from symgd.search.gram.margins import by_a_margin
from symgd.search.gram.matrices.cases import by_equations, matrix_cases
from symgd.search.gram.proved import Effort, Proved
from symgd.search.gram.reductions import reductions
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.slopes import bounded_slopes
from symgd.search.gram.specialising import Specialiser, available
from symgd.search.gram.sums import Turn, by_sums, turn
from symgd.search.gram.unrolling import by_unrolling

_DEEPEST = 4
Use = tuple[Known, Lemma, Inequality]
__all__ = ["Proved", "Prover"]


class Prover:
    def __init__(self, budget: Budget, means: Means, roots: dict[Any, Theorem] | None = None) -> None:
        self.budget, self.means = budget, means
        self.roots = {} if roots is None else roots
        """What formulas have needed in order to be defined. Provers may share it."""
        self.stuck: list[Values] = []
        """Samples at which no certificate was found."""
        self.level, self.memory = 0, dict[Any, Any]()
        self.is_thorough = True
        """Whether to bring in points that the goal does not speak of, and to argue indirectly."""

    def establish(
        self, context: Context, claim: Assertion, effort: Effort = Effort.STRONGER_INDUCTION
    ) -> Proved | None:
        """The public claim: that the comparison is defined and true, or that the statement holds."""
        goal = claim.under(context.setting)
        has_steps = effort is not Effort.DIRECT and not context.integers.keys().isdisjoint(forms.parameters(goal.parts))
        if self.is_thorough and has_steps and any(available(context)):
            # Most attempts on the way to an induction fail, and should fail quickly.
            hasty = copy.copy(self)
            hasty.is_thorough = False
            if found := hasty.show(context, goal, effort):
                return found
        return self.show(context, goal, effort)

    def aside(self, means: Means | None = None) -> Prover:
        other = Prover(self.budget, means or Means(), self.roots)
        other.level, other.memory = self.level + 1, self.memory
        return other

    def show(self, context: Context, claim: Any, effort: Effort, depth: int = 0) -> Proved | None:
        context = context.within(claim.setting)
        if isinstance(claim, Satisfied):
            return deduce(self, context, claim, effort, depth)
        if isinstance(claim, Follows):
            found = self.prove(context, claim.parts, effort, depth)
            return found and self.by(context, claim, WellDefined(), found)
        return self.prove(context, claim.goals, effort, depth)

    def using(
        self, context: Context, claim: Any, lemmas: Sequence[Proved], rest: Callable[[Context, Any], Proved | None]
    ) -> Proved | None:
        if not lemmas:
            return rest(context, claim)
        rule = Lemmas(tuple(dict.fromkeys(Lemma(lemma.theorem.claim) for lemma in lemmas)))
        try:
            inner: Any = premises(claim, rule)[0]
        except (Rejected, ArithmeticError):
            return None
        found = rest(context.within(inner.setting), inner)
        return found and self.by(context, claim, rule, found, *lemmas)

    def by(self, context: Context, claim: Claim, rule: Rule, *parts: Proved) -> Proved | None:
        """By this rule, from these parts, the lemmas that are known, and whatever side conditions it leaves."""
        theorems = (
            *(k.theorem for k in context.known if k.theorem and isinstance(rule, Lemmas)),
            *(p.theorem for p in parts),
        )
        known = {theorem.claim: theorem for theorem in theorems}

        def each(needed: Sequence[Claim]) -> list[Theorem | None]:
            return [known.get(need) or self.side_condition(context, need) for need in needed]

        with contextlib.suppress(Rejected, ArithmeticError):
            cites = frozenset[Theorem]().union(*(part.cites for part in parts))
            return Proved(infer(claim, rule, each), max((part.cost for part in parts), default=0), cites)
        return None

    def side_condition(self, context: Context, claim: Claim) -> Theorem | None:
        """A sign, or what a formula needs in order to be defined. Anything may be used for it, at no cost."""
        if isinstance(claim, Sign):
            return signs.prove(claim)
        if not isinstance(claim, Entailed | Follows | Satisfied):
            return None
        if claim not in self.roots and self.level < _DEEPEST:
            effort = Effort.DIRECT if self.level else Effort.INDUCTION
            if found := self.aside().show(replace(context, reasons=REASONS), claim, effort):
                self.roots[claim] = found.theorem
        return self.roots.get(claim)

    def prove(self, context: Context, goals: tuple[Inequality, ...], effort: Effort, depth: int = 0) -> Proved | None:
        """That the goals are true if they are defined."""
        claim = Entailed(context.setting, goals)
        if len(goals) > 1:
            return self._reduce(context, claim, Directions(), (effort, effort), depth)
        sums = None if effort is Effort.DIRECT else turn(context, goals[0])
        if sums is Turn.FIRST and (found := by_sums(self, context, goals[0], effort)):
            return found
        if found := self._cover(context, claim, self.means.slack or depth > 0):
            return found
        if found := in_the_mean(self, context, claim, effort, _uses):
            return found
        if sums is Turn.BEFORE_INDUCTION and (found := by_sums(self, context, goals[0], effort)):
            return found
        if depth < _DEEPEST and (found := next(filter(None, self._reduced(context, claim, effort, depth)), None)):
            return found
        if sums is Turn.LAST and (found := by_sums(self, context, goals[0], effort)):
            return found
        if depth >= _DEEPEST or not self.is_thorough:
            return None
        found = indirectly(self, context, claim, effort, depth) or by_a_margin(self, context, claim, depth)
        return found or by_composition(self, context, claim, depth)

    def _reduced(self, context: Context, claim: Entailed, effort: Effort, depth: int) -> Iterator[Proved | None]:
        """A stated result about one step comes after plain induction, and before any guess at a potential."""
        may_unroll = effort is Effort.STRONGER_INDUCTION and not depth
        for rule, efforts in reductions(context, claim.goals[0], effort, self.means.hints):
            yield self._reduce(context, claim, rule, efforts, depth + 1)
            if may_unroll and isinstance(rule, Induction):
                may_unroll = False
                yield by_unrolling(self, context, claim)
        if may_unroll:
            yield by_unrolling(self, context, claim)

    def _reduce(
        self, context: Context, claim: Entailed, rule: Rule, efforts: Sequence[Effort], depth: int
    ) -> Proved | None:
        try:
            needed = premises(claim, rule)
        except (Rejected, ArithmeticError):
            return None
        if not all(signs.prove(need) for need in needed if isinstance(need, Sign)):
            return None
        parts, goals = [], (need for kind in (Follows, Entailed) for need in needed if isinstance(need, kind))
        for goal, effort in zip(goals, efforts, strict=False):
            if (found := self.show(context, goal, effort, depth)) is None:
                return None
            parts.append(found)
        return self.by(context, claim, rule, *parts)

    def _cover(self, context: Context, claim: Entailed, slack: bool) -> Proved | None:
        """With the cases of general statements that match the goal, and failing that with cases at further points."""
        (goal,) = claim.goals
        if is_about_a_range(goal) and (found := self._certify(context, claim, [], slack)):
            return found
        context = with_signs(self, context, goal)
        uses = list(_uses(context, goal))
        if not (any(available(context)) or context.sizes) or (not goal.form and not goal.strict):
            return self._certify(context, claim, uses, slack)
        given = [*context.setting.assumed, *(part for *_, part in uses)]
        if context.sizes and (guess := by_equations(Specialiser(self, context), goal, given)):
            guided = copy.copy(self)
            guided.means = replace(self.means, guess=guess[1])
            if found := guided._with_cases(context, claim, uses, guess[0], slack):
                return found
        written = unfolding(context, goal.form)(goal.form)
        if _is_a_sum_of_squares(written) and not goal.strict and (found := self._certify(context, claim, [], slack)):
            return found
        tried: list[set[Theorem]] = []
        if not self.level and not context.sizes and any(known.general for known, _, _ in uses):
            # The lemmas of a proof are there to be used, and often are all that it takes.
            tried.append(set())
            if (
                key := (claim, context.reasons, context.known, self.means, slack, frozenset[Theorem]())
            ) not in self.memory:
                self.memory[key] = self._certify(context, claim, uses, slack)
            if found := self.memory[key]:
                return found
        for is_wide in (False, True)[: 2 if self.is_thorough and not self.level else 1]:
            scene = scene_of(context, goal, self.means.hints, (part for _, _, part in uses))
            specialiser = Specialiser(self, context)
            cases = [*bounded_slopes(specialiser, scene), *specialiser.leaves(scene, scene.further if is_wide else ())]
            taken = [s for _, proved in cases if isinstance(s := proved.theorem.claim.statement, Inequality)]
            cases += matrix_cases(specialiser, scene, [*given, *taken], is_wide)
            if (theorems := {proved.theorem for _, proved in cases}) not in tried:
                tried.append(theorems)
                key = claim, context.reasons, context.known, self.means, slack, frozenset(theorems)
                if key not in self.memory:
                    self.memory[key] = self._with_cases(context, claim, uses, cases, slack)
                if found := self.memory[key]:
                    return found
        return None

    def _with_cases(
        self, context: Context, claim: Entailed, uses: list[Use], cases: list[tuple[Stated, Proved]], slack: bool
    ) -> Proved | None:
        """Signs and bounds on curvature are supposed at once. An inequality is cited only if it is used."""
        supposed, reasons, known = [], {}, []
        for source, proved in cases:
            statement = proved.theorem.claim.statement
            if isinstance(statement, Inequality):
                known.append(Known(source.label, statement, proved.theorem, False, source.cost, origins=proved.cites))
            elif statement not in claim.setting.statements:
                supposed.append(proved)
                reasons[statement] = source.reason

        def rest(inner: Context, goal: Entailed) -> Proved | None:
            bounds = tuple(replace(c, reason=reasons.get(c.curvature) or c.reason) for c in inner.curvatures)
            inner = replace(inner, curvatures=bounds, known=(*inner.known, *known))
            more = [(k, Lemma(k.theorem.claim), k.inequality) for k in known if k.theorem]
            return self._certify(inner, goal, [*uses, *more], slack)

        return self.using(context, claim, supposed, rest)

    def _certify(self, context: Context, claim: Entailed, uses: list[Use], slack: bool) -> Proved | None:
        (goal,) = claim.goals
        setting = context.setting.supposing(*(part for _, _, part in uses))
        costs = [known.cost for known in (*context.assumed, *context.hypotheses, *(known for known, _, _ in uses))]
        asked, lowest = signs.Signs(setting.region), floors(context, goal.form)
        problem = pose(setting, goal, asked, lowest)
        if is_hopeless(problem):
            return None
        hints = tuple(map(unfolding(context, goal.form), self.means.hints))
        covering = Covering(self.budget, problem, context, costs, replace(self.means, hints=hints, slack=slack))
        cases = covering.run()
        if covering.stuck is not None:
            self.stuck.append(covering.stuck)
        if cases is None:
            return None
        regions = [case.condition(problem.region) if len(cases) > 1 else () for case in cases]
        certificates = tuple(zip(regions, (case.certificate for case in cases), strict=True))
        rule = Certificates(certificates, lowest, tuple(asked.granted))
        places = {place for case in cases for place in _places(case, costs)}
        used = [use for place, use in enumerate(uses, len(context.setting.assumed)) if place in places]
        # A lemma that is not cited may still have brought in a power or an absolute value that the certificate needs.
        found = self._citing(context, claim, rule, [lemma for _, lemma, _ in used])
        found = found or self._citing(context, claim, rule, [lemma for _, lemma, _ in uses])
        cites = frozenset[Theorem]().union(*(known.sources for known, _, _ in used))
        return found and Proved(found.theorem, max((case.cost for case in cases), default=0), cites)

    def _citing(self, context: Context, claim: Entailed, rule: Certificates, lemmas: list[Lemma]) -> Proved | None:
        if not lemmas:
            return self.by(context, claim, rule)
        cut = Lemmas(tuple(dict.fromkeys(lemmas)))
        found = self.by(context, premises(claim, cut)[0], rule)
        return found and self.by(context, claim, cut, found)


def _is_a_sum_of_squares(form: Form) -> bool:
    """By the look of the weights."""
    squares = completed(form) if all(map(is_inner, form.terms)) else None
    return squares is not None and all(k > 0 for weight, _ in squares for _, k in weight.terms())


def _uses(context: Context, goal: Inequality) -> Iterator[Use]:
    """Each way to use a known result, and what it then says."""
    for known in sorted(context.known, key=lambda known: known.general):
        if known.theorem and not known.general:
            yield known, Lemma(known.theorem.claim), known.inequality
        elif known.theorem:
            place = (claim := known.theorem.claim).parts.index(known.inequality)
            yield from ((known, lemma, lemma.parts[place]) for lemma in instances(context, goal, known, claim))


def _places(case: Checked, costs: Sequence[int]) -> Iterator[int]:
    """Where each inequality that a certificate uses stands among the given ones: the cheapest place, if it has two."""
    given, stack = case.problem.given, list[Any](fact for _, fact in case.certificate.facts)
    while stack:
        if isinstance(part := stack.pop(), Fact):
            stack += part.args
        elif isinstance(part, Inequality):
            places = (i for i, other in enumerate(given) if other == part)
            yield min(places, key=lambda i: costs[i] if i < len(costs) else 0)
