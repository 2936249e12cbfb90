"""What is assumed about an abstract function, and the two claims that are made under such assumptions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import Literal

from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector, atom, atoms_in, parameters
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.regions import Constraint, Region
from symgd.kernel.theorems import Claim, Record


class Curvature(Record):
    """With `side` 1, `bound/2·‖x‖² − f` is convex. With `side` -1, `f − bound/2·‖x‖²` is."""

    side: Literal[-1, 1]
    bound: Ratio


class Inequality(Record):
    """`form >= 0`, or `form > 0` if it is strict."""

    form: Form
    strict: bool = False


class Setting(Record):
    """Assumptions. A model of them is a differentiable f from ℝᵈ to ℝ, for some d >= 1, with a value for each point
    and parameter, such that all that is here is defined and true."""

    curvatures: tuple[Curvature, ...] = ()
    minimizers: tuple[Atom, ...] = ()
    twice_differentiable: bool = False
    """Whether f has a continuous Hessian."""
    signs: Region = ()
    integers: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The least value of each whole-number parameter. None is negative."""
    sequences: Mapping[str, Vector] = field(default_factory=dict, hash=False)
    """The member at `BOUND + 1` of each sequence, in terms of its member at `BOUND` and of earlier sequences."""
    assumed: tuple[Inequality, ...] = ()

    @cached_property
    def region(self) -> Region:
        """The assumed signs, those without which there is no such f, and the least value of each whole number."""
        lows, highs = ([c.bound for c in self.curvatures if c.side == side] for side in (-1, 1))
        gaps = [high - low for high in highs for low in (*lows, *([ZERO] if self.minimizers else []))]
        gaps += [Ratio.symbol(name) - least for name, least in self.integers.items()]
        return tuple(dict.fromkeys((*self.signs, *(Constraint(gap, ">=") for gap in gaps))))

    @property
    def scalars(self) -> list[Ratio | Form]:
        return [*(s.ratio for s in self.signs), *(c.bound for c in self.curvatures), *(i.form for i in self.assumed)]

    @cached_property
    def pinned(self) -> frozenset[str | Atom]:
        """The parameters and points that an assumption speaks of, other than by giving a whole number's least value."""
        parts = [*self.scalars, *self.sequences.values()]
        starts = (atom("point", f"{name}0") for name in self.sequences)
        return frozenset([*parameters(*parts), *atoms_in(*parts), *starts, BOUND])

    def supposing(self, *inequalities: Inequality) -> Setting:
        return replace(self, assumed=(*self.assumed, *inequalities))

    def extends(self, other: Setting) -> bool:
        """Whether it is the other one with more signs and inequalities, if any."""
        has_all = set(other.signs) <= set(self.signs) and set(other.assumed) <= set(self.assumed)
        return has_all and other == replace(self, signs=other.signs, assumed=other.assumed)


def inequalities(left: Form, relation: str, right: Form) -> tuple[Inequality, ...]:
    gap = right - left
    if relation == "=":
        return Inequality(gap), Inequality(-gap)
    return (Inequality(gap if "<" in relation else -gap, "=" not in relation),)


class Follows(Claim):
    """In every model of the setting, `needs` and `left relation right` are defined and true.

    `needs` is what the comparison needs, as it was written, to be defined.
    """

    setting: Setting
    left: Form
    relation: Literal["<", "<=", "=", ">=", ">"]
    right: Form
    needs: tuple[Constraint | Inequality, ...] = ()
    public = True

    @property
    def parts(self) -> tuple[Inequality, ...]:
        return inequalities(self.left, self.relation, self.right)


class Entailed(Claim):
    """If the goals are defined in every model of the setting, then they are true in every model."""

    setting: Setting
    goals: tuple[Inequality, ...]
