"""Where true steps fall short of their target, and whether a reader could finish the proof at a glance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symgd.kernel.gram import forms
from symgd.kernel.gram.statements import Constraint
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.deciding import Decider
from symgd.proofs.report import Fault
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.wording.text import say


class Gap(Exception):
    """The steps do not prove the head of their block. With no `step`, the fault is in the head's own line."""

    def __init__(
        self, words: str, step: WrittenStep | None = None, fault: Fault = Fault.GAP, certain: bool = True
    ) -> None:
        self.words, self.step, self.fault, self.certain = words, step, fault, certain


def shortfall(decider: Decider, steps: Sequence[WrittenStep], context: Context, target: Assertion) -> Gap:
    # A reader may see how to put separate chains together.
    certain = sum(step.starts_chain for step in steps) == 1 and _leave_open(decider, steps, context, target)
    for before, step in pairwise(steps):
        if step.starts_chain and before.ends and step.ends and before.ends[1].value != step.ends[0].value:
            words = say(
                "It does not start where line {} ends, and the steps do not add up to {}.", before.line, target.text
            )
            return Gap(words, step, certain=certain)
    first, last, sides = steps[0].ends, steps[-1].ends, (target.left, target.right)
    if first and last and first[0].value not in sides and last[1].value in sides:
        return Gap(say("The steps start here, and so do not add up to {}.", target.text), steps[0], certain=certain)
    return Gap(say("The steps end here, and do not reach {}.", target.text), steps[-1], certain=certain)


def _leave_open(decider: Decider, steps: Sequence[WrittenStep], context: Context, target: Assertion) -> bool:
    """Whether an assumption is still to be used, and not just a root to be taken or a square to be dropped."""
    claims = [claim for step in steps for claim in step.claims]
    said, asked = ([side for c in some for side in (c.left, c.right)] for some in (claims, [target]))
    free = {*forms.parameters(*said), *(a for a in forms.atoms_in(*said) if a.kind == "point")} - context.pinned
    # Steps about other letters hold for the target's too, and a lemma or a reason may hold what is missing.
    if not free <= {*forms.parameters(*asked), *forms.atoms_in(*asked)} or any(k.general for k in context.known):
        return False
    if context.results or any(a.kind in forms.MEANS for a in forms.atoms_in(*asked)):
        return False
    if any(step.citation and step.citation.comparisons for step in steps):
        return False
    # They may be the step of an induction that goes without saying.
    members = [{a for a in forms.atoms_in(*some) if a.kind == "element" and a.args[1].free} for some in (said, asked)]
    if members[0] - members[1]:
        return False
    is_plain = not any(
        a.kind in ("norm", "abs", "root", "least", "sum", "power") for a in forms.atoms_in(*said, *asked)
    )
    keeps_all = not is_plain or target.parts[0].form.ratio is not None
    signs = tuple(s for s in context.constraints if keeps_all or len(s.ratio.terms()) == 1)
    signs += tuple(
        n for c in (*claims, target) for n in c.needs if isinstance(n, Constraint) and forms.BOUND not in n.ratio.free
    )
    bare = replace(context, curvatures=(), signs=signs, assumed=(), hypotheses=(), reasons=frozenset())
    bare = replace(bare, general=()) if is_plain else bare
    bare = bare.supposing("a step", *(part for c in claims for part in c.parts if part.form))
    # Only for polynomials does a failed search mean much.
    return not decider.prove(bare, target) if is_plain else decider.is_open_to(bare, target)
