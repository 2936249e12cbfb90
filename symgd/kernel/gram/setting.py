"""What is assumed, and what is claimed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector, atom, atoms_in, parameters
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.regions import Constraint, Region, implies

CONVEX, STRONGLY_CONVEX, SMOOTH, LIPSCHITZ = "convexity", "strong convexity", "smoothness", "Lipschitz gradient"
MINIMALITY, TAYLOR, NORMS = "minimality", "Taylor's theorem", "inequalities of norms"
REASONS = frozenset({CONVEX, STRONGLY_CONVEX, SMOOTH, LIPSCHITZ, MINIMALITY, TAYLOR, NORMS})


@dataclass(frozen=True)
class Curvature:
    """With `side` 1, `bound/2·‖x‖² − f` is convex. With `side` -1, `f − bound/2·‖x‖²` is."""

    reason: str
    side: int
    bound: Ratio


@dataclass(frozen=True)
class Inequality:
    """`form >= 0`, or `form > 0` if it is strict."""

    form: Form
    strict: bool = False


@dataclass(frozen=True)
class Known:
    """An assumption, or a result already proved."""

    label: str
    inequality: Inequality
    general: bool = False
    """Whether it holds for every value of the names that no assumption constrains."""
    cost: int = 1
    """How many facts one use of it counts as."""


@dataclass(frozen=True)
class Setting:
    """The assumptions on a differentiable f from ℝᵈ to ℝ (for any d >= 1), on points and on parameters."""

    curvatures: tuple[Curvature, ...] = ()
    minimizers: tuple[Atom, ...] = ()
    twice_differentiable: bool = False
    signs: Region = ()
    integers: Mapping[str, int] = field(default_factory=dict)
    """The least value of each whole-number parameter. None is negative."""
    sequences: Mapping[str, Vector] = field(default_factory=dict)
    """The member at `BOUND + 1` of each sequence, in terms of its member at `BOUND` and of earlier sequences."""
    assumed: tuple[Known, ...] = ()
    """Assumptions that are not about the parameters alone."""
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    """Parameters that an assumed equation has replaced. They appear only in counterexamples."""
    hypotheses: tuple[Known, ...] = ()
    """Assumptions of one part of a proof only, such as an induction hypothesis."""
    known: tuple[Known, ...] = ()
    """What is proved so far. Only `Theorem.added_to` extends it."""
    reasons: frozenset[str] = REASONS
    """The kinds of fact that a proof may use."""

    @cached_property
    def constraints(self) -> Region:
        """The assumed signs, and those without which there is no such f."""
        lows, highs = ([c.bound for c in self.curvatures if c.side == side] for side in (-1, 1))
        gaps = [high - low for high in highs for low in (*lows, *([ZERO] if self.minimizers else []))]
        return (*self.signs, *(Constraint(gap, ">=") for gap in gaps))

    @cached_property
    def region(self) -> Region:
        floors = (Constraint(Ratio.symbol(name) - least, ">=") for name, least in self.integers.items())
        return tuple(dict.fromkeys((*self.constraints, *floors)))

    @cached_property
    def usable(self) -> tuple[Curvature, ...]:
        """The bounds on curvature that `reasons` allows. Convexity may be cited when it follows from another bound."""
        found = [c for c in self.curvatures if c.reason in self.reasons]
        if CONVEX in self.reasons and not any(c.reason in (CONVEX, STRONGLY_CONVEX) for c in found):
            lows = (c.bound for c in self.curvatures if c.reason == STRONGLY_CONVEX)
            if any(implies(self.region, Constraint(low, ">=")) for low in lows):
                found.append(Curvature(CONVEX, -1, ZERO))
        return tuple(found)

    @cached_property
    def pinned(self) -> frozenset[str | Atom]:
        """The parameters and points that an assumption speaks of, other than by giving a whole number's least value."""
        parts = [
            *(sign.ratio for sign in self.signs),
            *(c.bound for c in self.curvatures),
            *(k.inequality.form for k in self.assumed),
            *self.sequences.values(),
        ]
        starts = (atom("point", f"{name}0") for name in self.sequences)
        return frozenset([*parameters(*parts), *atoms_in(*parts), *starts, BOUND])

    def guarantees(self, *signs: Constraint) -> bool:
        """Whether the signs are proved for all allowed parameters, and for every index inside a sum."""
        return implies((*self.region, Constraint(Ratio.symbol(BOUND), ">=")), *signs)

    def supposing(self, label: str, *inequalities: Inequality) -> Setting:
        return replace(self, hypotheses=(*self.hypotheses, *(Known(label, part, cost=0) for part in inequalities)))

    @property
    def particular(self) -> tuple[Known, ...]:
        """All that is given for the present values of the names only."""
        return (*self.assumed, *self.hypotheses, *(k for k in self.known if not k.general))
