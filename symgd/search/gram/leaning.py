"""Given inequalities that compare only numbers. They narrow the region of a problem, where it leans on them."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Problem
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Region
from symgd.kernel.gram.statements import Constraint
from symgd.search.gram.names import symbols_of
from symgd.search.gram.signs import covered

_MOST = 24


def has_members(ratio: Ratio) -> bool:
    """Whether it holds something that an inequality may bound: a member of a sequence, a value, a norm or a sum."""
    return any(
        name.atom.kind not in ("power", "root", "call") or has_members(_inside(name.atom)) for name in ratio.held
    )


def _inside(a: forms.Atom) -> Ratio:
    return forms.held(a.args[0]) if a.kind == "root" else a.args[a.kind == "call"]


def numeric(problem: Problem) -> dict[Constraint, int]:
    """Each as a sign, with its first place among the given ones. Those that the region has anyway are left out."""
    found: dict[Constraint, int] = {}
    for place, part in enumerate(problem.given):
        if isinstance(sign := part.plain, Constraint) and sign.ratio.names and sign not in problem.setting.region:
            found.setdefault(sign, place)
    return found


def shares_held_names(problem: Problem, signs: Collection[Constraint]) -> bool:
    """Whether the signs speak of a held atom, other than a power, that the rest of the problem has too."""
    rest = symbols_of(problem.goal, *(part for part in problem.given if part.form.ratio is None), problem.curvatures)
    return any(name in rest and name.atom.kind != "power" for sign in signs for name in sign.ratio.held)


def connected(problem: Problem, signs: Collection[Constraint]) -> Region:
    """Those that a chain of shared held names ties to the rest of the problem, the nearest first."""
    reached = symbols_of(problem.goal, *(part for part in problem.given if part.form.ratio is None))
    found = [sign for sign in signs if not sign.ratio.held or not reached]
    while more := [sign for sign in signs if sign not in found and not reached.isdisjoint(sign.ratio.held)]:
        found += sorted(more, key=lambda sign: len(set(sign.ratio.held) - reached))
        reached = reached | symbols_of(*more)
    return tuple(dict.fromkeys((*found, *signs)))[:_MOST]


def fewest(region: Region, signs: Region, pieces: Sequence[Region]) -> Region:
    """Some of the signs, none of which can be spared if the pieces are to cover the region."""
    if covered(region, pieces):
        return ()
    for sign in reversed(signs):
        if len(signs) > 1 and covered(region + (fewer := tuple(s for s in signs if s != sign)), pieces):
            signs = fewer
    return signs
