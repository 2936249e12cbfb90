"""How many facts a certificate counts as: one for each assumption on f or theorem that it needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from symgd.kernel.gram.certificates import Certificate, Fact, Problem
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.setting import Region
from symgd.kernel.gram.statements import Inequality


class Priced(NamedTuple):
    """A `Statement` with its cost."""

    form: Form
    provided: Region
    strict: bool
    cost: int


def prices(problem: Problem, costs: Sequence[int]) -> dict[Inequality, int]:
    """The least cost of each given inequality, from the costs of the first ones. A definition is free."""
    return dict(sorted(zip(problem.given, chain(costs, repeat(0)), strict=False), key=lambda pair: -pair[1]))


def cost_of(fact: Fact, given: Mapping[Inequality, int]) -> int:
    args: tuple[Any, ...] = fact.args
    match fact.rule:
        case "given" | "vanishing":
            return given[args[0]]
        case "product":
            return max(1, sum(cost_of(part, given) for part in args if part.rule != "size"))
        case "spectrum":  # A Lipschitz gradient is one assumption.
            return 1 if args[0].bound == -args[1].bound else 2
    return 2 if fact.rule in ("interpolation", "quadratic", "gap") else 1


def cost_of_certificate(certificate: Certificate, given: Mapping[Inequality, int]) -> int:
    """Dropping squares, however many, counts as one."""
    facts = [fact for _, fact in certificate.facts]
    dropped = bool(certificate.squares) or any(fact.rule == "size" for fact in facts)
    # Putting 0 for a vector is one use, however many inner products it clears.
    uses = {f.args[0] if f.rule == "vanishing" else f: cost_of(f, given) for f in facts if f.rule != "size"}
    return dropped + sum(uses.values())
