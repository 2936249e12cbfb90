"""Where a proof stands: its setting, what is proved so far, and what a step may use. None of the last is evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Unfolding, split_index
from symgd.kernel.gram.forms import INDEXED, Atom, F, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.setting import Region, Satisfied, Setting, at_every_index
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality, Statement
from symgd.kernel.theorems import Theorem
from symgd.search.gram.signs import Signs, implies, prove

CONVEX, STRONGLY_CONVEX, SMOOTH, LIPSCHITZ = "convexity", "strong convexity", "smoothness", "Lipschitz gradient"
MINIMALITY, TAYLOR, NORMS = "minimality", "Taylor's theorem", "inequalities of norms"
CONTINUITY, PL, SUBGRADIENT = "Lipschitz continuity", "the PL inequality", "the subgradient inequality"
PROJECTION, PROX, SETS, GIVEN = "projection", "the proximal map", "convexity of the set", "a given result"
REASONS = frozenset({CONVEX, STRONGLY_CONVEX, SMOOTH, LIPSCHITZ, MINIMALITY, TAYLOR, NORMS})
REASONS |= {CONTINUITY, PL, SUBGRADIENT, PROJECTION, PROX, SETS, GIVEN}
_FILED = ("curvatures", "signs", "assumed", "general")


@dataclass(frozen=True)
class Property:
    """A bound on curvature, with the reason that cites it."""

    reason: str
    side: int
    bound: Ratio
    of: Atom = F

    @property
    def curvature(self) -> Curvature:
        return Curvature(1 if self.side > 0 else -1, self.bound, self.of)


@dataclass(frozen=True)
class Known:
    """An assumption, or one inequality of a `theorem`."""

    label: str
    inequality: Inequality
    theorem: Theorem | None = None
    general: bool = False
    """Whether it may be used at any value of the names that no assumption constrains."""
    cost: int = 1
    """How many facts one use of it counts as."""
    cited_as: frozenset[str | int] = frozenset()
    """The name of its lemma, or the numbers of its lines."""
    origins: frozenset[Theorem] | None = None
    """The earlier results behind it, if the search has derived it."""

    @property
    def sources(self) -> frozenset[Theorem]:
        return frozenset([self.theorem] if self.theorem else []) if self.origins is None else self.origins


@dataclass(frozen=True)
class Stated:
    """A compound assumption, or the statement of a `theorem`."""

    label: str
    statement: Statement
    reason: str = ""
    """The kind of fact that it is, among a context's `reasons`. Without one, any step may use it."""
    cost: int = 1
    """How many facts one instance counts as."""
    cited_as: frozenset[str | int] = frozenset()
    theorem: Theorem | None = None
    general: bool = False
    """As for a `Known`."""
    kind: tuple[str, int] | None = None
    """The standard fact that it writes out, as `barring` names them."""


@dataclass(frozen=True)
class Context:
    """The first fields are those of `Setting`, with what cites them."""

    curvatures: tuple[Property, ...] = ()
    minimizers: tuple[Atom, ...] = ()
    orders: Mapping[str, Any] = field(default_factory=dict)
    signs: Region = ()
    integers: Mapping[str, int] = field(default_factory=dict)
    sequences: Mapping[str, Vector | Ratio] = field(default_factory=dict)
    assumed: tuple[Known, ...] = ()
    general: tuple[Stated, ...] = ()
    kinds: Mapping[str, Any] = field(default_factory=dict)
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    """Parameters that an assumed equation has replaced. They appear only in counterexamples."""
    hypotheses: tuple[Known, ...] = ()
    """Assumptions of one part of a proof only, such as an induction hypothesis."""
    known: tuple[Known, ...] = ()
    """The comparisons that are proved so far."""
    results: tuple[Stated, ...] = ()
    """The other statements that are."""
    reasons: frozenset[str] = REASONS
    """The kinds of fact that a proof may use."""
    barred: frozenset[tuple[str, int]] = frozenset()
    """The facts that it may not use for any reason, as `barring` names them."""
    sizes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    opened: frozenset[Statement] = frozenset()
    """The alternatives, things that exist and equations that the search has gone into on its way here."""
    is_literal: bool = False
    """Whether to do without further cases of the general statements."""

    @staticmethod
    def of(setting: Setting) -> Context:
        """With everything allowed."""
        bounds = tuple(
            Property(SMOOTH if c.side > 0 else STRONGLY_CONVEX, c.side, c.bound, c.of) for c in setting.curvatures
        )
        assumed = tuple(Known("", part) for part in setting.assumed)
        rest = setting.minimizers, setting.orders, setting.signs, setting.integers, setting.sequences
        general = tuple(Stated("", s) for s in setting.general)
        return Context(bounds, *rest, assumed, general, setting.kinds, sizes=setting.sizes)

    @cached_property
    def setting(self) -> Setting:
        """All that is assumed here, for the kernel."""
        curvatures = tuple(c.curvature for c in self.curvatures)
        rest = self.minimizers, self.orders, self.signs, self.integers, self.sequences
        assumed = tuple(k.inequality for k in (*self.assumed, *self.hypotheses))
        general = tuple(s.statement for s in self.general)
        return _shared(Setting(curvatures, *rest, assumed, general, self.kinds, sizes=self.sizes))

    @property
    def twice_differentiable(self) -> bool:
        return self.orders.get("f") == 2

    def within(self, setting: Setting, label: str = "") -> Context:
        """The context of a setting that a rule has made from this one's, by adding or dropping suppositions."""
        own = self.setting
        if setting == own:
            return self
        if any(getattr(setting, n)[: len(getattr(own, n))] != getattr(own, n) for n in _FILED):
            return self._keeping(setting).within(setting, label)
        bounds = Context.of(setting).curvatures[len(own.curvatures) :]
        general = (Stated(label, s, cost=0) for s in setting.general[len(own.general) :])
        wider = replace(self, signs=setting.signs, integers=setting.integers, general=(*self.general, *general))
        wider = replace(wider, curvatures=self.curvatures + bounds)
        return wider.supposing(label, *setting.assumed[len(own.assumed) :])

    def _keeping(self, setting: Setting) -> Context:
        """With only the suppositions that the setting has too, in its order, and the results that need no others."""

        def kept(parts: Iterable[Any], wanted: Iterable[Statement], name: str) -> tuple[Any, ...]:
            own = {getattr(part, name): part for part in parts}
            return tuple(own[statement] for statement in takewhile(own.__contains__, wanted))

        def holding(parts: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(k for k in parts if {*k.theorem.claim.setting.statements} <= {*setting.statements})

        assumed = kept(self.assumed, setting.assumed, "inequality")
        return replace(
            self,
            curvatures=kept(self.curvatures, setting.curvatures, "curvature"),
            signs=setting.signs,
            assumed=assumed,
            hypotheses=kept(self.hypotheses, setting.assumed[len(assumed) :], "inequality"),
            general=kept(self.general, setting.general, "statement"),
            known=holding(self.known),
            results=holding(self.results),
        )

    def assuming(self, label: str, *statements: Statement) -> Context:
        """With these supposed, for one part of a proof."""
        return self.within(self.setting.supposing(*statements), label)

    @property
    def constraints(self) -> Region:
        """The region, but for the least values of whole numbers."""
        return replace(self.setting, integers={}).region

    @property
    def region(self) -> Region:
        return self.setting.region

    @cached_property
    def pinned(self) -> frozenset[str | Atom]:
        """As for a setting, without regard to the hypotheses."""
        return (replace(self, hypotheses=()) if self.hypotheses else self).setting.pinned

    @cached_property
    def usable(self) -> tuple[Property, ...]:
        """The bounds on curvature that `reasons` allows. Convexity may be cited when it follows from another bound."""
        found = [c for c in self.curvatures if c.reason in self.reasons]
        for fn in dict.fromkeys(c.of for c in self.curvatures) if CONVEX in self.reasons else ():
            if not any(c.reason in (CONVEX, STRONGLY_CONVEX) and c.of is fn for c in found):
                lows = (c.bound for c in self.curvatures if c.reason == STRONGLY_CONVEX and c.of is fn)
                if any(implies(self.region, Constraint(low, ">=")) for low in lows):
                    found.append(Property(CONVEX, -1, ZERO, fn))
        return tuple(found)

    def guarantees(self, *signs: Constraint) -> bool:
        """Whether the signs are proved for all allowed parameters, and for every index inside a sum."""
        return all(map(prove, at_every_index(self.region, signs)))

    def supposing(self, label: str, *inequalities: Inequality) -> Context:
        return replace(self, hypotheses=(*self.hypotheses, *(Known(label, part, cost=0) for part in inequalities)))

    def knowing(self, theorem: Theorem, label: str, *cited_as: str | int, general: bool = False) -> Context:
        if isinstance(theorem.claim, Satisfied):
            result = Stated(label, theorem.claim.statement, "", 1, frozenset(cited_as), theorem, general)
            return replace(self, results=(*self.results, result))
        more = (Known(label, part, theorem, general, 1, frozenset(cited_as)) for part in theorem.claim.parts)
        return replace(self, known=(*self.known, *more))

    @property
    def proved(self) -> tuple[Known | Stated, ...]:
        return (*self.known, *self.results)

    @property
    def particular(self) -> tuple[Known, ...]:
        """All that is given for the present values of the names only."""
        return (*self.assumed, *self.hypotheses, *(k for k in self.known if not k.general))


@lru_cache(maxsize=256)
def _shared(setting: Setting) -> Setting:
    """One object for equal settings, which then compare at once and work out their region once."""
    return setting


def floors(context: Context, goal: Form) -> tuple[Ratio, ...]:
    """Among the indices in use that differ by a number, the least that is known not to be negative."""
    least: dict[Ratio, int] = {}
    for a in forms.atoms_in(goal, *(k.inequality.form for k in context.particular), closed=True):
        if a.kind in INDEXED and not any(name.endswith("'") for name in a.args[1].free):
            moving, offset = split_index(a.args[1])
            if offset < least.get(moving, offset + 1) and implies(context.region, Constraint(a.args[1], ">=")):
                least[moving] = offset
    return tuple(moving + offset for moving, offset in least.items())


def unfolding(context: Context, goal: Form) -> Unfolding:
    return Unfolding(context.sequences, Signs(context.region), floors(context, goal))
