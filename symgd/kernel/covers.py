"""Covers of a box: how a rule checks the outcome of branch and bound."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from symgd.algebra.boxes import Box
from symgd.kernel.theorems import Rejected, require

Cover: TypeAlias = tuple[int, ...]
"""A tree, with each cell before its parts. A step k ≥ 0 halves side k, and a step ~k applies the rule's test k."""
UNCUT: Cover = (~0,)
Test: TypeAlias = Callable[[Box, int], Sequence[Box] | None]
"""What a rule's test of that number leaves of a cell: nothing, or boxes that may stand for it. None if it fails."""


def check_cover(whole: Box, cover: Cover, test: Test) -> list[tuple[Box, int]]:
    """The cells, each with its test. `Rejected` unless they all pass, and cover the box and what the tests leave."""
    waiting, cells = [whole], []
    for step in cover:
        require(waiting and (step < 0 or step in waiting[-1].axes), "not a cover")
        cell = waiting.pop()
        parts = test(cell, ~step) if step < 0 else cell.halves(step)
        if parts is None:
            raise Rejected("a cell fails its test")
        waiting += reversed(parts)
        cells += [(cell, ~step)] if step < 0 else []
    require(not waiting, "a part is not covered")
    return cells
