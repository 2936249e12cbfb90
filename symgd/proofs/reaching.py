"""Whether comparisons, once joined, give another one."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.proofs.blocks import WrittenStep
from symgd.proofs.chains import Links
from symgd.proofs.citing import forgetting
from symgd.proofs.formulas import DISTANCE
from symgd.proofs.gaps import Gap
from symgd.proofs.relevance import is_rescaling
from symgd.proofs.stepping import Stepping
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.proving import Proved


def require_one_direction(steps: Sequence[WrittenStep], is_only_block: bool) -> None:
    direction: set[str] = set()
    for step in steps:
        direction = (set() if step.starts_chain else direction) | {c.relation[0] for c in step.claims}
        if direction >= {"<", ">"}:
            words = "The chain has both <= and >=, so it says nothing about its two ends."
            raise Gap(words, step, certain=is_only_block and sum(s.starts_chain for s in steps) == 1)


def joined_up(
    stepping: Stepping, steps: Sequence[WrittenStep], knowing: Context, target: Assertion, is_automatic: bool
) -> Proved | None:
    """The target as a rearrangement of what the steps say. The context knows these steps, and nothing else."""
    decider = stepping.decider
    reached = Links([claim for step in steps for claim in step.claims if claim.statement is None]).conclusions(target)
    if not is_automatic and (said := target.parts[0].form) and said.ratio is not None:
        # Any positive function of the parameters is a positive multiple of any other.
        reached = (claim for claim in reached if is_rescaling(claim.parts[0].form, said))
    sums = filter(None, (decider.add_up(knowing, claim) for claim in reached))
    alone = (stepping.knowing(forgetting(knowing), found.theorem, "the steps") for found in sums)
    # Equations of vectors join up through the vectors, which their claims no longer show.
    bases = [knowing] if target.measure == DISTANCE else alone
    return next(filter(None, (decider.add_up(known, target) for known in bases)), None)
