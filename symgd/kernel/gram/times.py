"""What is known when. Chance moves in steps 0, 1, ..., each with finitely many results, all of positive probability.
An outcome is a result for every step. What is known at time t depends only on the steps before t."""

from typing import Any

from symgd.kernel.gram.forms import BINDERS, BOUND, MEANS, OUTCOME, Atom, Combination, free_in
from symgd.kernel.gram.ratios import ZERO, Ratio


def precedes(early: Ratio, late: Ratio) -> bool:
    """Whether early <= late whatever the parameters are, for times that are defined."""
    return not (early.held or late.held) and (not early or (not (gap := late - early).names and gap.top >= 0))


def is_known(part: Any, time: Ratio) -> bool:
    return all(precedes(when(source), time) for source in sources(part))


def when(source: Atom | Ratio) -> Ratio:
    return source.args[1] + 1 if isinstance(source, Atom) else source


def sources(part: Any) -> set[Atom | Ratio]:
    """It is a function of these draws, and of what is known at these times."""
    if OUTCOME not in free_in(part):
        return set()
    if not isinstance(part, Atom):
        inside = (*part.atoms(), *part.terms.values()) if isinstance(part, Combination) else part
        return set().union(*map(sources, (name.atom for name in part.held) if isinstance(part, Ratio) else inside))
    if part.kind in (*MEANS, "draw"):
        return {part if part.kind == "draw" else part.args[1]}
    if part.kind in BINDERS:
        return sources(part.args[1]).union(*(_outside(source, part.args[1]) for source in sources(part.args[0])))
    is_random = part.kind in ("element", "number") and part.args[2] != "fixed"
    return sources(part.args) | ({part.args[1] + int(part.args[2] != "state")} if is_random else set())


def _outside(source: Atom | Ratio, count: Ratio) -> set[Atom | Ratio]:
    """A source of the terms of a sum, as sources of the sum. A time is linear in the index, so is latest at an end."""
    outer = {name: Ratio.symbol(name[:-1]) for name in free_in(source) if name.startswith(BOUND + "'")}
    if not outer and BOUND not in free_in(source):
        return {source}
    first, second, last = (when(source).substituted({**outer, BOUND: k}) for k in (ZERO, ZERO + 1, count - 1))
    return {last} if precedes(ZERO + 1, second - first + 1) else {first, last}
