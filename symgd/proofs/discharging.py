"""Using steps that were made under a supposition.

They count only where all that their section supposes is known to hold, which the kernel checks. So none can leak.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.kernel.gram.logic import ByCases, Lemma, Lemmas
from symgd.kernel.gram.setting import Satisfied, Setting, conjuncts
from symgd.kernel.gram.statements import Statement
from symgd.kernel.theorems import Rejected, Rule, premises
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.deciding import Decider
from symgd.proofs.gaps import Gap
from symgd.proofs.report import Rules
from symgd.proofs.searching import unaided
from symgd.proofs.stepping import Checked, Reached
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved
from symgd.search.gram.reductions import Effort
from symgd.search.gram.statements import both, some, speaks_of
from symgd.wording.text import say

SUPPOSED = "the hypothesis"


@dataclass(frozen=True)
class Task:
    """What is left to show."""

    context: Context
    goal: Statement
    sections: tuple[Checked, ...]
    """Those that may serve: within one case, not the other cases."""
    named: frozenset[str] = frozenset()
    """The names that stand for what the goal is said of."""
    ease: int = 0
    """What goes without saying. At 1 a sign or an identity does, and at 2 any plain property of a given object."""

    @property
    def claim(self) -> Satisfied:
        return Satisfied(self.context.setting, self.goal)

    def likely(self) -> list[Checked]:
        """The sections to try, the last first, and before all those that suppose nothing more than holds here."""
        present = set(self.context.setting.statements)

        def unmet(part: Checked) -> list[Checked]:
            supposing = ((outer, outer.section.supposed) for outer in part.path)
            return [
                outer
                for outer, own in supposing
                if own and own.statement and not present >= {*conjuncts(own.statement)}
            ]

        def is_one_of_several(case: Checked) -> bool:
            others = case.outer.inner if case.outer and case.section.kind == "case" else ()
            return any(other is not case and other.section.kind == "case" for other in others)

        parts = (part for part in reversed(self.sections) if not any(map(is_one_of_several, unmet(part))))
        return sorted(
            parts,
            key=lambda part: sum(not self.named.issuperset(p.section.names) for p in part.path) * 2 + bool(unmet(part)),
        )

    def of(self, premise: Any, **changes: Any) -> Task:
        return replace(self, context=self.context.within(premise.setting, SUPPOSED), goal=premise.statement, **changes)


Rest = Callable[[Task], Reached | None]


class Discharging:
    def __init__(self, decider: Decider, rules: Rules) -> None:
        self.decider, self.rules = decider, rules
        self.obstacle: Gap | None = None
        """A supposition, or a case, that alone kept steps from counting."""
        self._held: dict[tuple[Setting, frozenset[str], Statement], Proved | None] = {}

    def _by(self, task: Task, rule: Rule, *parts: Reached) -> Reached | None:
        found = self.decider.prover().by(task.context, task.claim, rule, *(part.proved for part in parts))
        return Reached(found, tuple(work for part in parts for work in part.works)) if found else None

    def _inside(self, task: Task, path: Sequence[Checked], rest: Rest) -> Reached | None:
        """Go on where the sections of the path hold. Each supposition must follow, or say what there is."""
        if not path:
            return rest(task)
        section, present = path[0].section, task.context.setting.statements

        def onward(inside: Task) -> Reached | None:
            return self._inside(replace(inside, context=_with_steps(inside.context, path[0])), path[1:], rest)

        supposed = section.supposed.statement if section.supposed else None
        if not (missing := [part for part in (conjuncts(supposed) if supposed else ()) if part not in present]):
            return onward(task)
        needed = both(*missing)
        fixed = {name: sort for outer in path[0].path for name, sort in outer.section.names.items()}
        chosen = [name for name in fixed if name not in task.named and speaks_of(needed, name, fixed[name])]
        chosen = [name for name in chosen if not speaks_of((task.goal, present), name, fixed[name])]
        for name in reversed(chosen):
            needed = some(name, fixed[name], needed)
        return self._supposing(task, needed, chosen, onward, path[0])

    def _supposing(self, task: Task, needed: Any, chosen: Sequence[str], rest: Rest, part: Checked) -> Reached | None:
        rule = ByCases(needed, chosen[0]) if chosen else Lemmas((Lemma(Satisfied(task.context.setting, needed)),))
        if not (needs := left_by(task, rule)):
            return None
        inside = task.of(needs[0], named=task.named.union(chosen[:1]))
        if len(chosen) > 1:
            found = self._supposing(inside, inside.context.setting.general[-1], chosen[1:], rest, part)
        else:
            found = rest(inside)
        if found is None:
            return None
        assert part.section.supposed
        if (held := self._holds(task.context if chosen else unaided(task.context), needed)) is None:
            words = say(
                "The steps rest on {}, which neither the statement nor the goal gives.", part.section.supposed.text
            )
            self.obstacle = self.obstacle or Gap(
                words, WrittenStep(part.section.line, (part.section.supposed,)), certain=False
            )
            return None
        return self._by(task, rule, found, Reached(held))

    def _holds(self, context: Context, statement: Statement) -> Proved | None:
        if (key := (context.setting, context.reasons, statement)) not in self._held:
            self._held[key] = self.decider.prove(context, Assertion.of(statement), self.rules.limit, Effort.DIRECT)
        return self._held[key]


def left_by(task: Task, rule: Rule) -> Sequence[Any]:
    with contextlib.suppress(Rejected, ArithmeticError):
        return premises(task.claim, rule)
    return ()


def _with_steps(context: Context, part: Checked) -> Context:
    known = {result.theorem for result in context.proved}
    return context if any(said.theorem in known for said in part.said) else part.knowing(context)
