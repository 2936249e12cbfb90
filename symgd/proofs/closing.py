"""From the sections of a proof to its goal.

The goal is taken apart by the rules of logic, with the names, the cases and the objects that the proof has chosen,
until steps reach each comparison in it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.logic import Absurd, Arbitrary, Assumed, ByCases, Chosen, Exhibited, Unpacked
from symgd.kernel.gram.setting import Follows, Satisfied
from symgd.kernel.gram.statements import (
    FALSE,
    Both,
    Constraint,
    Either,
    Every,
    Implies,
    Inequality,
    Some,
    Sort,
    Statement,
    symbol,
)
from symgd.kernel.theorems import Rule, premises
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.citing import forgetting
from symgd.proofs.copying import Copying, real_work
from symgd.proofs.discharging import SUPPOSED, Discharging, Task, left_by
from symgd.proofs.formulas import DISTANCE
from symgd.proofs.gaps import Gap
from symgd.proofs.reaching import joined_up
from symgd.proofs.report import Rules
from symgd.proofs.searching import unaided
from symgd.proofs.stepping import Checked, Reached, Said, Stepping
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.limits import as_limit
from symgd.search.gram.proving import Proved
from symgd.search.gram.reductions import Effort
from symgd.search.gram.statements import fresh, inside, is_alike, negated

_MOST_GOALS = 200


class Closing(Discharging):
    def __init__(
        self, stepping: Stepping, rules: Rules, here: Checked, head: WrittenStep, lemmas: Sequence[Said]
    ) -> None:
        super().__init__(stepping.decider, rules)
        self.stepping, self.here, self.lemmas = stepping, here, lemmas
        self.copying = Copying(stepping, rules, head)
        self.unreached: Statement | None = None
        self._left, self._like = _MOST_GOALS, Assertion(Form(), "=", Form())

    def reach(self, claim: Assertion) -> Reached | None:
        """The claim as it is written, from sections that show it or one of its definitions."""
        context, self._like = self.here.context, claim
        if claim.statement is None:
            parts = [self._whole(part) for part in claim.parts]
            return self._through(context, claim, [p for p in parts if p], easily=True) if all(parts) else None
        if found := self._whole(claim.statement):
            return found
        found = next(filter(None, map(self._whole, self.copying.head.definitions)), None)
        is_test = found and found.proved.theorem.claim.statement in self.copying.head.tests
        if is_test and any(map(as_limit, inside(claim.statement))):
            return found
        return found and (self._through(context, claim, [found], easily=False) or (found if is_test else None))

    def _whole(self, goal: Statement) -> Reached | None:
        self._left = _MOST_GOALS
        found = self._reach(Task(self.here.context, goal, (*self.here.path[:-1], *self.here.walk())))
        return found if found and found.works else None

    def _through(self, context: Context, claim: Assertion, parts: Sequence[Reached], easily: bool) -> Reached | None:
        context = forgetting(context) if easily else replace(context, barred=frozenset())
        for part in parts:
            context = context.knowing(part.proved.theorem, "")
        found = self.decider.add_up(context, claim) if easily else self.decider.prove(context, claim)
        return Reached(found, tuple(work for part in parts for work in part.works)) if found else None

    def _reach(self, task: Task) -> Reached | None:
        self._left -= 1
        self.decider.budget.check()
        ways: Sequence[Any] = (self._as_stated, self._by_form, self._by_cases, self._by_absurdity, self._by_logic)
        if as_limit(task.goal) and not any("real" in part.section.names.values() for part in task.sections):
            ways = (self._as_stated, self._by_logic)  # No ε is fixed.
        found = next(filter(None, (way(task) for way in ways)), None) if self._left > 0 else None
        if found is None and isinstance(task.goal, Implies) and not task.named:
            self.unreached = task.goal
        return found

    def _each(self, task: Task, rule: Rule, **changes: Any) -> Reached | None:
        """By a rule, from each statement that it leaves."""
        parts = []
        for need in (need for need in left_by(task, rule) if isinstance(need, Satisfied)):
            if (found := self._reach(task.of(need, **changes))) is None:
                return None
            parts.append(found)
        return self._by(task, rule, *parts) if parts else None

    def _by_form(self, task: Task) -> Reached | None:
        tries: Iterator[Reached | None]
        match task.goal:
            case Every(_, "whole") if task.ease and (found := self._defined(task)):
                return found
            case Every(name, sort):
                names = self._names(task, name.rstrip("'"), sort)
                tries = (
                    self._each(task, Arbitrary(new), named=task.named | {new}, ease=task.ease % 2) for new in names
                )
            case Implies():
                found = self._each(task, Unpacked(), ease=0)
                return found if found and (found.works or task.ease > 1) else None
            case Both():
                return self._each(task, Unpacked(), ease=max(task.ease, 1))
            case Either(parts):
                tries = (self._each(task, Chosen(place), ease=task.ease % 2) for place in range(len(parts)))
            case Some():
                tries = self._exhibited(task, task.goal)
            case Inequality() | Constraint():
                return self._comparison(task)
            case _:
                return None
        return next(filter(None, tries), None)

    def _defined(self, task: Task) -> Reached | None:
        """That each term of a sum is defined goes without saying."""
        if any(a.kind in ("value", "inner", *forms.BINDERS) for a in forms.atoms_in(task.goal, closed=True)):
            return None
        found = self.decider.prove(unaided(forgetting(task.context)), Assertion.of(task.goal), effort=Effort.DIRECT)
        return Reached(found) if found else None

    def _names(self, task: Task, own: str, sort: Sort) -> list[str]:
        """Those that the proof fixes, or else uses. The goal's own letter is the likeliest."""
        fixed = [n for part in task.sections for n, its in part.section.names.items() if its == sort]
        claims = [(said.claim.left, said.claim.right) for part in task.sections for said in part.said]
        if sort == "point":
            used = [a.args[0] for a in forms.atoms_in(*claims) if a.kind == "point"]
        else:
            used = sorted(forms.parameters(*claims))
        free = [n for n in dict.fromkeys((*fixed, *used)) if left_by(task, Arbitrary(n)) and n not in task.named]
        return sorted(free, key=lambda name: name != own) or [fresh(task.context.setting, own, task.goal)]

    def _exhibited(self, task: Task, goal: Some) -> Iterator[Reached | None]:
        def given(value: Any, inside: Task) -> Reached | None:
            is_chosen = any(value == symbol(*pair) for part in task.sections for pair in part.section.names.items())
            found = self._each(inside, Exhibited(value), ease=1 if is_chosen else 2)
            return found and replace(found, works=found.works if is_chosen else (*found.works, real_work))

        for part in task.likely():
            own = sorted(part.section.witnesses.items(), key=lambda pair: pair[0] != goal.name.rstrip("'"))
            for value in (value for _, value in own if isinstance(value, Vector) == (goal.sort == "point")):
                yield self._inside(task, part.path, partial(given, value))

    def _comparison(self, task: Task) -> Reached | None:
        def by_steps(part: Checked, inside: Task) -> Reached | None:
            steps, target = [step for outer in part.path for step in outer.steps], self._target(inside)
            knowing = forgetting(inside.context)
            for outer in part.path:
                knowing = outer.knowing(knowing)
            if any(claim.measure == DISTANCE for step in steps for claim in step.claims):
                found = joined_up(self.stepping, steps, knowing, replace(target, measure=DISTANCE), True)
            else:
                found = joined_up(self.stepping, steps, knowing, target, bool(self.rules.automatic))
            if found is None or (not found.cites and not self.copying.is_about(steps, inside.named)):
                return None
            # The other direction of an equivalence supposes this very comparison, and its steps show nothing of it.
            borrowed = inside.context.setting.statements
            if task.goal not in task.context.setting.statements and task.goal in borrowed:
                return None
            return self._by(inside, Unpacked(), Reached(found, (self.copying.of_steps(part, target),)))

        if task.ease > 1 and (found := self._unsaid(task)):
            return found
        for part in (part for part in task.likely() if part.steps):
            if found := self._inside(task, part.path, partial(by_steps, part)):
                return found
        return self._unsaid(task) if task.ease == 1 else None

    def _target(self, task: Task) -> Assertion:
        (need,) = premises(task.claim, Unpacked())
        assert isinstance(need, Follows)
        return Assertion(need.left, need.relation, need.right, "", need.needs, self._like.vectors)

    def _unsaid(self, task: Task) -> Reached | None:
        context, target = forgetting(task.context), self._target(task)
        sign = task.goal if isinstance(task.goal, Constraint) else None
        if task.ease > 1 or (sign and (sign.relation == "!=" or len(sign.ratio.terms()) <= 2)):
            found = self.decider.prove(unaided(context), target, effort=Effort.DIRECT)
        else:
            found = self.decider.add_up(context, target, limit=1)
        return self._by(task, Unpacked(), Reached(found)) if found else None

    def _by_cases(self, task: Task) -> Reached | None:
        for part in (part for part in task.sections if self._is_ready(task, part)):
            inner = (other for other in part.inner if other in task.sections and other.section.supposed)
            runs = (list(run) for kind, run in groupby(inner, key=lambda other: other.section.kind) if kind == "case")
            for cases in (run for run in runs if len(run) > 1):
                if found := self._inside(task, part.path, partial(self._cases, cases)):
                    return found
        return None

    def _is_ready(self, task: Task, part: Checked) -> bool:
        """Whether the goal has no name left to bring in that the section has fixed."""
        return not isinstance(task.goal, Every) or all(task.named.issuperset(p.section.names) for p in part.path)

    def _cases(self, cases: Sequence[Checked], task: Task) -> Reached | None:
        conditions: list[Any] = [case.section.supposed for case in cases]
        either, parts = Either(tuple(condition.statement for condition in conditions)), list[Reached]()
        for case in cases:
            others = {part for other in cases if other is not case for part in other.walk()}
            context = task.context.assuming("this case", either.parts[len(parts)])
            sections = tuple(part for part in task.sections if part not in others)
            if (
                found := self._reach(replace(task, context=context, sections=sections, ease=max(task.ease, 1)))
            ) is None:
                words = "The steps of this case were not seen to reach what is to be shown."
                self.obstacle = Gap(words, WrittenStep(case.section.line, (conditions[len(parts)],)), certain=False)
                return None
            parts.append(found)
        if (complete := self._holds(task.context, either)) is None:
            is_false = self.decider.counterexample(task.context, Assertion.of(either), thorough=False) is not None
            words = "The cases leave something out." if is_false else "The cases were not seen to cover everything."
            self.obstacle = Gap(words, WrittenStep(cases[-1].section.line, (conditions[-1],)), certain=is_false)
            return None
        found = self._by(task, ByCases(either), *parts, Reached(complete))
        if found is None or not found.works:
            return found
        return replace(found, works=(self.copying.of_cases(found.works, task.context, task.goal),))

    def _by_absurdity(self, task: Task) -> Reached | None:
        """Where a section that ends in a contradiction supposes only what holds if the goal fails."""
        parts = (part for part in task.sections if part.absurdity and self._is_ready(task, part))
        return next(filter(None, (self._denying(task, part) for part in parts)), None)

    def _denying(self, task: Task, part: Checked) -> Reached | None:
        contrary, goal = negated(task.goal), task.goal
        if contrary is None or goal == FALSE:
            return self._absurd(task, part)
        found = self._absurd(replace(task, context=task.context.assuming(SUPPOSED, contrary)), part)
        if found is None or not (complete := self._holds(unaided(task.context), Either((goal, contrary)))):
            return None
        own = replace(task, context=task.context.assuming(SUPPOSED, goal))
        plain = self._by(own, Assumed())
        return plain and self._by(task, ByCases(Either((goal, contrary))), plain, found, Reached(complete))

    def _absurd(self, task: Task, part: Checked) -> Reached | None:
        said, prover = part.absurdity, self.decider.prover()
        assert said

        def falsehood(inside: Task) -> Reached | None:
            lemma = [Proved(said.theorem)]
            found = prover.using(
                inside.context, inside.claim, lemma, lambda there, rest: prover.by(there, rest, Assumed())
            )
            return Reached(found, (self.copying.of_absurdity(part, said, task.goal),)) if found else None

        found = self._inside(task.of(premises(task.claim, Absurd())[0]), part.path, falsehood)
        return found and self._by(task, Absurd(), found)

    def _as_stated(self, task: Task) -> Reached | None:
        for part in task.likely():
            for said in (*part.said, *(() if part.outer else self.lemmas)):
                is_it = said.claim.statement is not None and is_alike(said.claim.statement, task.goal)
                if is_it and (found := self._inside(task, part.path, partial(self._from, [said]))):
                    return found
        return None

    def _by_logic(self, task: Task) -> Reached | None:
        """From sentences, such as a lemma for all points of which the goal is a case."""
        for part in task.likely():
            if any(said.claim.statement is not None for said in part.said) or (self.lemmas and not part.outer):
                results = [*self.lemmas, *(said for outer in part.path for said in outer.said)]
                if found := self._inside(task, part.path, partial(self._from, results)):
                    return found
        return None

    def _from(self, results: Sequence[Said], task: Task) -> Reached | None:
        context, claim = forgetting(task.context), Assertion.of(task.goal)
        for said in results:
            context = context.knowing(said.theorem, "", general=said in self.lemmas)
        found = self.decider.add_up(context, claim)
        used = [said for said in results if found and said.theorem in found.cites]
        used = list(results) if self.copying.head.compared and len(used) == 1 and used[0].step.compared else used
        if found is None or not (used or self.copying.is_about([said.step for said in results], task.named)):
            return None
        if as_limit(task.goal) and any(said.claim.statement is None and said.claim.parts[0].form for said in used):
            return Reached(found, (real_work,))  # To find a bound that gives a limit is not to say the limit again.
        return Reached(found, self.copying.of_results(used or results))
