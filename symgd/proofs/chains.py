"""What a set of comparisons says once those that share a formula are joined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from symgd.kernel.gram.forms import Form
from symgd.search.gram.assertions import Assertion

_MOST = 30


class Links:
    def __init__(self, claims: Sequence[Assertion]) -> None:
        self.claims = claims
        self.above: dict[Form, list[tuple[Form, bool]]] = {}
        """For each formula, those that one comparison puts at or above it, and whether strictly."""
        for c in claims:
            for low, high, sign in ((c.left, c.right, "<"), (c.right, c.left, ">")):
                if c.relation[0] in (sign, "="):
                    self.above.setdefault(low, []).append((high, c.relation == sign))

    def _reached(self, start: Form) -> dict[Form, bool]:
        found, stack = {start: False}, [start]
        while stack:
            low = stack.pop()
            for high, strict in self.above.get(low, ()):
                if high not in found or (strict or found[low]) > found[high]:
                    found[high] = strict or found[low]
                    stack.append(high)
        return found

    def between(self, left: Form, right: Form) -> Assertion | None:
        """The comparison of two formulas that are joined by links in one direction."""
        up, down = self._reached(left).get(right), self._reached(right).get(left)
        if up is None and down is None:
            return None
        if up is not None and down is not None:
            return Assertion(left, "=", right)
        return Assertion(left, ("<" if down is None else ">") + ("" if up or down else "="), right)

    def conclusions(self, target: Assertion) -> Iterator[Assertion]:
        """The target's own two sides, the ends of each run of links from the last back, and the sum of the runs."""
        ends: list[list[Form]] = []
        for c in self.claims:
            if ends and ends[-1][1] == c.left:
                ends[-1][1] = c.right
            else:
                ends.append([c.left, c.right])
        pairs = ([target.left, target.right], *islice(reversed(ends), _MOST))
        yield from filter(None, (self.between(*pair) for pair in pairs))
        if 1 < len(ends) <= _MOST:
            runs = [run for pair in ends if (run := self.between(*pair))]
            unequal = [run.parts[0] for run in runs if run.relation != "="]
            equal = Form.total((1, run.parts[0].form) for run in runs if run.relation == "=")
            total, strict = Form.total((1, part.form) for part in unequal), any(part.strict for part in unequal)
            for side in dict.fromkeys((total, total + equal, total - equal)):
                yield Assertion(side, ">" if strict else ">=" if unequal else "=", Form())
