"""Whether steps are about a claim.

An identity follows from any true steps at all, so adding them up cannot tell a proof of it from something else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from symgd.kernel.gram.forms import Form
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.citing import forgetting
from symgd.proofs.deciding import Decider
from symgd.proofs.formulas import Side
from symgd.search.gram.context import Context
from symgd.syntax.tree import Node


def is_beside(decider: Decider, steps: Sequence[WrittenStep], context: Context, head: WrittenStep, i: int) -> bool:
    """Whether claim i of the head is an identity, which these steps are not about."""
    sides, target = head.sides[2 * i : 2 * i + 2], head.claims[i]
    if not sides or _are_about(steps, sides[0], sides[1], target.relation == "="):
        return False
    return bool(decider.add_up(forgetting(context), target))


def _are_about(steps: Sequence[WrittenStep], left: Side, right: Side, is_equation: bool) -> bool:
    """Whether they reach a multiple of one side of the claim, or hold every quantity that it is written with."""
    steps = [step for step in steps if len({side.node for side in step.sides}) > 1]
    written = {node for step in steps for side in step.sides for node in side.node.walk()}
    quantities = {*_quantities(left.node), *_quantities(right.node)}
    if quantities and quantities <= written:
        return True
    fitting = (step for step in steps if not is_equation or all(claim.relation == "=" for claim in step.claims))
    reached = [side.value for step in fitting for side in step.sides]
    sides = (left.value, right.value)
    return not (quantities or any(sides)) or any(is_multiple(a, b) for a in reached for b in sides)


def _quantities(node: Node) -> Iterator[Node]:
    if node.op in ("add", "neg", "mul", "reciprocal"):
        for part in node.args:
            yield from _quantities(part)
    elif node.op != "number":
        yield node


def is_multiple(a: Any, b: Any) -> bool:
    if type(a) is not type(b) or not b or (key := next(iter(b.terms))) not in a.terms:
        return False
    factor = a.terms[key] / b.terms[key]
    # Any function of the parameters is a multiple of any other.
    is_scalar = isinstance(b, Form) and b.ratio is not None
    return bool(a == b.scaled(factor)) and not (is_scalar and factor.names)


def is_rescaling(a: Form, b: Form) -> bool:
    """Whether two functions of the parameters differ only in their denominators, and by a product of parameters."""
    if not (a.ratio and b.ratio):
        return False
    factor = a.ratio.numerator / b.ratio.numerator
    return len(factor.terms()) == len(factor.denominator.terms()) == 1
