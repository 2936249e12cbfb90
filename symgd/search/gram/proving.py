"""Proving a comparison in Gram form: by certificates where they will do, and otherwise by a rule that reduces it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.core.budget import Budget
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram.problems import pose
from symgd.kernel.gram.ratios import Values
from symgd.kernel.gram.rules import Certificates, Directions, Fact, Lemma, Lemmas, WellDefined
from symgd.kernel.gram.setting import Entailed, Follows
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, infer, premises
from symgd.search.gram import signs
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import REASONS, Context, Known, floors, unfolding
from symgd.search.gram.covering import Checked, Covering, Means
from symgd.search.gram.instances import instances
from symgd.search.gram.reductions import Effort, reductions

_DEEPEST = 4


@dataclass(frozen=True)
class Proved:
    """A theorem, with what a marker counts in its proof."""

    theorem: Theorem
    cost: int = 0
    """The most facts that one certificate uses, those inside lemmas aside."""
    cites: frozenset[Theorem] = frozenset()
    """The earlier results that its certificates use."""


class Prover:
    def __init__(self, budget: Budget, means: Means, roots: dict[Entailed, Theorem] | None = None) -> None:
        self.budget, self.means = budget, means
        self.roots = {} if roots is None else roots
        """What square roots have needed in order to be defined. Provers may share it."""
        self.stuck: list[Values] = []
        """Samples at which no certificate was found."""

    def establish(
        self, context: Context, claim: Assertion, effort: Effort = Effort.STRONGER_INDUCTION
    ) -> Proved | None:
        """The public claim: that the comparison is defined and true."""
        return self._part(context, claim.under(context.setting), effort, 0)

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
        """A sign, or that what stands under a root is not negative. Anything may be used for it, at no cost."""
        if isinstance(claim, Sign):
            return signs.prove(claim)
        if not isinstance(claim, Entailed):
            return None
        if claim not in self.roots:
            prover = Prover(self.budget, Means(), self.roots)
            if found := prover.prove(
                replace(context.within(claim.setting), reasons=REASONS), claim.goals, Effort.INDUCTION
            ):
                self.roots[claim] = found.theorem
        return self.roots.get(claim)

    def prove(self, context: Context, goals: tuple[Inequality, ...], effort: Effort, depth: int = 0) -> Proved | None:
        """That the goals are true if they are defined."""
        claim = Entailed(context.setting, goals)
        if len(goals) > 1:
            return self._reduce(context, claim, Directions(), (effort, effort), depth)
        if found := self._cover(context, claim, self.means.slack or depth > 0):
            return found
        for rule, efforts in reductions(context, goals[0], effort, self.means.hints) if depth < _DEEPEST else ():
            if found := self._reduce(context, claim, rule, efforts, depth + 1):
                return found
        return None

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
            if (found := self._part(context, goal, effort, depth)) is None:
                return None
            parts.append(found)
        return self.by(context, claim, rule, *parts)

    def _part(self, context: Context, goal: Any, effort: Effort, depth: int) -> Proved | None:
        if isinstance(goal, Follows):
            found = self.prove(context, goal.parts, effort, depth)
            return found and self.by(context, goal, WellDefined(), found)
        return self.prove(context.within(goal.setting), goal.goals, effort, depth)

    def _cover(self, context: Context, claim: Entailed, slack: bool) -> Proved | None:
        (goal,) = claim.goals
        uses = list(_uses(context, goal))
        setting = context.setting.supposing(*(part for _, _, part in uses))
        costs = [known.cost for known in (*context.assumed, *context.hypotheses, *(known for known, _, _ in uses))]
        asked, lowest = signs.Signs(setting.region), floors(context, goal.form)
        problem = pose(setting, goal, asked, lowest)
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
        cites = frozenset(known.theorem for known, _, _ in used if known.theorem)
        return found and Proved(found.theorem, max((case.cost for case in cases), default=0), cites)

    def _citing(self, context: Context, claim: Entailed, rule: Certificates, lemmas: list[Lemma]) -> Proved | None:
        if not lemmas:
            return self.by(context, claim, rule)
        cut = Lemmas(tuple(dict.fromkeys(lemmas)))
        found = self.by(context, premises(claim, cut)[0], rule)
        return found and self.by(context, claim, cut, found)


def _uses(context: Context, goal: Inequality) -> Iterator[tuple[Known, Lemma, Inequality]]:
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
