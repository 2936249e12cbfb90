"""Whether a proof with sections or sentences does more than say each part of its goal again.

`restating` asks this of a chain, whose goal is written out. Here a part of the goal may come from a definition, so it
is known only by its value, and to write out what a defined name stands for is work.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from symgd.kernel.gram.statements import Statement
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.citing import has_own_results, own_results_free, without_own_results
from symgd.proofs.relevance import is_multiple, is_rescaling
from symgd.proofs.report import Rules
from symgd.proofs.restating import Link, Restatement, fewest_facts
from symgd.proofs.stepping import Checked, Said, Stepping, Work
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context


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
        """For a target that follows from any steps at all: whether one works with all that it is said of."""
        working = [step for step in steps if len(set(step.nodes)) > 1]
        if any(not set(step.nodes).isdisjoint(self.head.compared) for step in working):
            return True
        written = ({part.value for node in step.nodes for part in node.walk()} for step in working)
        return (bool(named) or not self.head.compared) and any(names.issuperset(named) for names in written)

    def _is_unaided(self, context: Context, claim: Assertion) -> bool:
        """Whether the claim is one step from the statement, and the lines above make it no easier."""
        cost = fewest_facts(self.decider, without_own_results(context), claim, self.rules.limit)
        if not cost or not has_own_results(context):
            return cost is not None
        return fewest_facts(self.decider, own_results_free(context), claim, cost - 1) is None

    def _links(self, said: Said) -> list[Link]:
        links = self.stepping.links(said.step, replace(said.before, hypotheses=()))
        return [link for link in links if link.claim is said.claim]

    def _is_work(self, said: Said) -> bool:
        return not any(link.is_idle or (link.claim.relation == "=" and link.is_cosmetic) for link in self._links(said))

    def of_steps(self, part: Checked, target: Assertion) -> Work:
        """One link has the target's value, nothing leads to it, and its chain has no other link that does anything."""
        above = [said for outer in part.path for said in outer.said]

        def work() -> Restatement | None:
            form, chains = target.parts[0].form, list[list[Said]]()
            for said in above:
                chains += [[]] if not chains or (said.step.starts_chain and said.claim is said.step.claims[0]) else []
                chains[-1].append(said)
            for chain in reversed(chains):
                parts = ((said, p.form) for said in chain for p in said.claim.parts)
                copy = next(
                    (said for said, own in parts if own == form or is_multiple(own, form) or is_rescaling(own, form)),
                    None,
                )
                if copy and copy.works:
                    return restated_by(copy.works)
                if copy:
                    is_all = not any(self._is_work(said) for said in chain if said is not copy)
                    if self.rules.by_value and is_all and self._is_unaided(copy.before, copy.claim):
                        return Restatement(copy.step, copy.step.citation is not None, False)
                    return None
            return None

        return work

    def of_cases(self, works: Sequence[Work], context: Context, goal: Statement) -> Work:
        """To find the cases is work, if the goal is more than one step without them."""

        def work() -> Restatement | None:
            found = restated_by(works)
            return found if found and self._is_unaided(without_own_results(context), Assertion.of(goal)) else None

        return work

    def of_absurdity(self, part: Checked, said: Said) -> Work:
        def work() -> Restatement | None:
            steps = [other for outer in part.path for other in outer.said]
            cost = fewest_facts(self.decider, without_own_results(said.before), said.claim, self.rules.limit)
            is_bare = not steps if cost == 0 else cost is not None and self._is_unaided(said.before, said.claim)
            return Restatement(said.step, said.step.citation is not None, not steps) if is_bare else None

        return work

    def of_results(self, used: Sequence[Said]) -> tuple[Work, ...]:
        """A goal that follows from one sentence is no more proved than that sentence is."""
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
            if not self._is_unaided(said.before, said.claim):
                return None
            return Restatement(said.step, said.step.citation is not None, len(self.stepping.written) <= 1)

        return said.works or (work,)
