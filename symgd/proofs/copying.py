"""Whether a proof with sections or sentences does more than say each part of its goal again.

`restating` asks this of a chain, whose goal is written out. Here a part of the goal may come from a definition, so it
is known only by its value, and to write out what a defined name stands for is work.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Inequality, Statement
from symgd.kernel.theorems import Theorem
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.citing import forgetting, has_own_results, own_results_free, own_results_only, without_own_results
from symgd.proofs.deciding import one_step
from symgd.proofs.relevance import is_multiple, is_rescaling
from symgd.proofs.report import Rules
from symgd.proofs.restating import Link, Restatement
from symgd.proofs.searching import unaided
from symgd.proofs.stepping import Checked, Said, Stepping, Work
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved
from symgd.search.gram.reductions import Effort
from symgd.search.gram.statements import is_alike

_DEFINED = ("call", "grad", "hessian", "derivative", "slope", "bend", "mean")
_PROPERTY = r"convex|concave|affine|smooth|lipschitz|minimi[sz]e|bounded|\bPL\b"


def real_work() -> None:
    return None


def restated_by(works: Sequence[Work]) -> Restatement | None:
    """If each part is only said again."""
    found = []
    for work in works:
        if (restated := work()) is None:
            return None
        found.append(restated)
    if not found:
        return None
    return Restatement(found[0].step, all(r.has_reason for r in found), len(found) == 1 and found[0].is_all)


class Copying:
    def __init__(self, stepping: Stepping, rules: Rules, head: WrittenStep) -> None:
        self.stepping, self.decider, self.rules, self.head = stepping, stepping.decider, rules, head

    def is_about(self, steps: Sequence[WrittenStep], named: Collection[str]) -> bool:
        """For a target that follows from any steps at all: whether one chain works with all that it is said of."""
        working = [step for step in steps if len(set(step.nodes)) > 1]
        if any(not set(step.nodes).isdisjoint(self.head.compared) for step in working):
            return True
        written = list[set[str]]()
        for step in working:
            written += [set()] if step.starts_chain or not written else []
            written[-1] |= {part.value for node in step.nodes for part in node.walk()}
        return (bool(named) or not self.head.compared) and any(names.issuperset(named) for names in written)

    def _in_one_step(self, context: Context, claim: Assertion, limit: int | None) -> Proved | None:
        return self.decider.prove(context, claim, limit, one_step(context, claim))

    def _only_repeats(self, said: Said) -> bool:
        """Whether it is an assumption said again, such as `f is convex`, and not yet put to any use."""
        statement, scope = said.claim.statement, self.stepping.document.scope
        if statement is None or any(_has_value_of(said.claim, goal) for goal in self.head.claims):
            return False
        assumed = self.stepping.document.context.setting.statements
        if all(any(is_alike(part, other) for other in assumed) for part in conjuncts(statement)):
            return True
        text = str(said.claim.text)
        is_derived = said.works or any(theorem in self.stepping.said for theorem in said.cites)
        if is_derived or not re.search(_PROPERTY, text, re.I):
            return False
        return {*scope.formulas, *scope.sets}.isdisjoint(re.findall(r"\w+", re.split(r"\b(?:on|over)\b", text)[0]))

    def _leans_on(self, cites: Collection[Theorem], claim: Assertion) -> bool:
        """Whether one of these results is the proof's own, and is more than a bare copy of the claim."""
        own = (self.stepping.said[theorem] for theorem in cites if theorem in self.stepping.said)
        return any(
            not _has_value_of(said.claim, claim)
            or (not restated_by(said.works) if said.works else not self._is_unaided(said))
            for said in own
            if not self._only_repeats(said)
        )

    def _is_unaided(self, said: Said) -> bool:
        """Whether the claim is one step from the statement, and the lines above make it no easier."""
        if self._leans_on(said.cites, said.claim):
            return False
        if not has_own_results(said.before):
            return True
        earlier = (self.stepping.said.get(r.theorem) for r in own_results_only(said.before).proved if r.theorem)
        if all(other and self._only_repeats(other) for other in earlier):
            return True
        alone = self._in_one_step(without_own_results(said.before), said.claim, self.rules.limit)
        if alone is None or not alone.cost:
            return alone is not None
        helped = self._in_one_step(own_results_free(said.before), said.claim, alone.cost)
        return not (helped and helped.cost < alone.cost and self._leans_on(helped.cites, said.claim))

    def _links(self, said: Said) -> list[Link]:
        links = self.stepping.links(said.step, replace(said.before, hypotheses=()))
        return [link for link in links if link.claim is said.claim]

    def _is_work(self, said: Said) -> bool:
        """To write out a defined function, a derivative or an expectation is, though the terms stay the same."""
        for link in self._links(said):
            used = [{(p.op, p.value) for p in node.walk() if p.op in _DEFINED} for node in link.nodes]
            if link.is_idle or (link.claim.relation == "=" and used[:1] == used[1:] and link.is_cosmetic):
                return False
        return True

    def of_steps(self, part: Checked, target: Assertion) -> Work:
        """One link has the target's value, nothing leads to it, and its chain has no other link that does anything."""
        above = [said for outer in part.path for said in outer.said]

        def work() -> Restatement | None:
            chains = list[list[Said]]()
            for said in above:
                chains += [[]] if not chains or (said.step.starts_chain and said.claim is said.step.claims[0]) else []
                chains[-1].append(said)
            for chain in reversed(chains):
                copy = next((said for said in chain if _has_value_of(said.claim, target)), None)
                if copy and copy.works:
                    return restated_by(copy.works)
                if copy:
                    is_all = not any(self._is_work(said) for said in chain if said is not copy)
                    if self.rules.by_value and is_all and self._is_unaided(copy):
                        return Restatement(copy.step, copy.step.citation is not None, False)
                    return None
            return None

        return work

    def of_cases(self, works: Sequence[Work], context: Context, goal: Statement) -> Work:
        """To find the cases is work, if the goal is more than one step without them.

        Otherwise, one case that says the goal again and is no easier than the goal leaves all of it to be shown.
        """
        bare = without_own_results(context)

        def is_no_easier(copy: Restatement) -> bool:
            whole = self._in_one_step(bare, Assertion.of(goal), self.rules.limit)
            steps = [said for said in self.stepping.said.values() if said.step is copy.step]
            if not (whole and whole.cost and steps):
                return False
            here = self._in_one_step(without_own_results(steps[-1].before), steps[-1].claim, whole.cost - 1)
            return here is None or here.cost >= whole.cost

        def work() -> Restatement | None:
            if not (found := restated_by(works)):
                copies = filter(None, (one() for one in works))
                return next((replace(copy, is_all=False) for copy in copies if is_no_easier(copy)), None)
            return found if found and self._in_one_step(bare, Assertion.of(goal), self.rules.limit) else None

        return work

    def of_absurdity(self, part: Checked, said: Said, goal: Statement) -> Work:
        """Anything follows from a supposition that is false, so some step must have to do with it."""
        above = [other for outer in part.path for other in outer.said]
        target = Assertion(goal.form, ">=", Form()) if isinstance(goal, Inequality) else Assertion.of(goal)

        def is_of_use(other: Said) -> bool:
            if not self._is_work(other) or self._is_the_head(other) or self._only_repeats(other):
                return False
            if other.theorem in said.cites:
                return True
            sides = [side.value for side in other.step.sides]
            if any(
                is_multiple(side, whole)
                for side in sides
                for whole in (target.left, *(s.value for s in self.head.sides))
            ):
                return True
            outside = unaided(forgetting(part.path[0].context))
            return self.decider.prove(outside, other.claim, effort=Effort.DIRECT) is None

        def work() -> Restatement | None:
            if any(map(is_of_use, above)):
                return None
            return Restatement(said.step, said.step.citation is not None, not above)

        return work

    def _is_the_head(self, said: Said) -> bool:
        """Whether it has the written terms of the goal, as its opposite has too."""
        goals = self.stepping.links(self.head, said.before) if self.head.sides else []
        return any(link.is_copy_of(goal) for link in self._links(said) for goal in goals)

    def of_results(self, used: Sequence[Said]) -> tuple[Work, ...]:
        """A goal that follows from one sentence is no more proved than that sentence is."""
        if used and all(map(self._only_repeats, used)):
            return (lambda: Restatement(used[-1].step, False, False),)
        sides = set(self.head.compared)
        if sides and any(
            said.step.compared
            and len({*said.step.compared} | sides) > len(sides)
            and not sides.isdisjoint(said.step.compared)
            for said in used
        ):
            return (real_work,)
        copies = [said for said in used if sides and set(said.step.compared) == sides]
        if len(used) != 1 and not copies:
            return (real_work,)
        said = (copies or used)[0]

        def work() -> Restatement | None:
            if not self._is_unaided(said):
                return None
            return Restatement(said.step, said.step.citation is not None, len(self.stepping.written) <= 1)

        return said.works or (work,)


def _has_value_of(claim: Assertion, target: Assertion) -> bool:
    if claim.statement and target.statement:
        return is_alike(claim.statement, target.statement)
    pairs = product((part.form for part in claim.parts), (part.form for part in target.parts))
    return any(own == form or is_multiple(own, form) or is_rescaling(own, form) for own, form in pairs)
