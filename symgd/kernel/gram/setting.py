"""What is assumed about abstract functions, and the claims that are made under such assumptions.

What is said of the parameters goes to the scalar prover as `Sign` claims. It takes whole numbers for real ones, and
most held atoms for further parameters, which can only make a region larger.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, Literal, Self, TypeAlias

from symgd.core import terms
from symgd.core.atoms import apply
from symgd.core.balls import from_fmpq
from symgd.core.domain import Condition, Domain
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, OUTCOME, Atom, F, Form, Held, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Both, Constraint, Curvature, Inequality, Sort, Statement, symbol
from symgd.kernel.theorems import Claim, Record, require

Region: TypeAlias = tuple[Constraint, ...]
"""The parameter values that meet all of these."""


def implied(region: Region, constraints: Iterable[Constraint]) -> list[Sign]:
    """Premises for: every point of the region meets the constraints. Held norms and absolute values are >= 0."""
    constraints = tuple(constraints)
    held = (name for c in region + constraints for name in c.ratio.held)
    sizes = dict.fromkeys(name for name in held if name.atom.kind in ("norm", "abs"))
    where = domain((*region, *(Constraint(Ratio.symbol(name), ">=") for name in sizes)))
    return [Sign(c.term, c.relation, where) for c in domain(constraints).conditions if c not in where.conditions]


def at_every_index(region: Region, constraints: Iterable[Constraint]) -> list[Sign]:
    """Premises for: on the region the constraints hold, wherever a sum or a recurrence has got to."""
    running = (*region, Constraint(Ratio.symbol(BOUND), ">="))
    distinct = dict.fromkeys(constraints)
    return [sign for c in distinct for sign in implied(running if BOUND in forms.free_in(c) else region, [c])]


def covering(region: Region, pieces: Sequence[Region]) -> list[Sign]:
    """Premises for: every point of the region lies in one of the pieces. No point is outside them all."""
    where = domain(region)
    rest = [[c for c in domain(piece).conditions if c not in where.conditions] for piece in pieces]
    if not all(rest):
        return []
    return [Sign(terms.ZERO, ">", where.where(*(last.negated().provided(*others) for *others, last in rest)))]


@lru_cache(maxsize=1024)
def domain(region: Region) -> Domain:
    """The same set, by conditions that are defined wherever the held atoms are."""
    telling = (s for s in region if s.ratio.names or not terms.compares(s.ratio.top, s.relation))
    return Domain().where(*(c for s in telling for c in _conditions(s)))


@lru_cache(maxsize=4096)
def _conditions(constraint: Constraint) -> list[Condition]:
    """A quotient has the sign of the product, and a power the sign of the first or second power."""
    scale, irreducible = constraint.ratio.factors()
    factors = [(term_of(p), k) for p, k in irreducible]
    poles = [Condition(p, "!=") for p, k in factors if k < 0]
    if ">" in constraint.relation:
        parts = [(scale > 0) - (scale < 0), *(p ** (2 - k % 2) for p, k in factors if k > 0 or k % 2)]
    else:
        parts = [int(scale != 0), *(p for p, k in factors if k > 0)]
    return [*poles, Condition(terms.mul(*parts), constraint.relation)]


def term_of(ratio: Ratio) -> terms.Term:
    """Roots and calls are what they say. Any other held atom is a variable."""
    above = (terms.mul(from_fmpq(c), *(_named(n) ** k for n, k in ks.items())) for ks, c in ratio.terms())
    return terms.add(*above) if ratio.bottom is None else terms.add(*above) / term_of(ratio.denominator)


def _named(name: str) -> terms.Term:
    if isinstance(name, Held) and name.atom.kind == "call":
        return apply(name.atom.args[0], term_of(name.atom.args[1]))
    if isinstance(name, Held) and name.atom.kind == "root":
        return terms.power(term_of(forms.held(name.atom.args[0])), terms.HALF)
    return terms.var(name[:])


class Setting(Record):
    """Assumptions. A model of them gives a meaning in ℝᵈ, for some d >= 1, to each function, map, sequence, point and
    parameter, and chooses an outcome, such that the recurrences are always defined and all that is assumed holds."""

    curvatures: tuple[Curvature, ...] = ()
    minimizers: tuple[Atom, ...] = ()
    """Of f."""
    orders: Mapping[str, Literal[0, 1, 2]] = field(default_factory=dict, hash=False)
    """1, the default, for a differentiable function, and 2 for one with a continuous Hessian. With 0 it is any
    function, and its gradient is a regular subgradient wherever it has one."""
    signs: Region = ()
    integers: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The least value of each whole-number parameter. None is negative."""
    sequences: Mapping[str, Vector | Ratio] = field(default_factory=dict, hash=False)
    """The member at `BOUND + 1` of each sequence that has a recurrence."""
    assumed: tuple[Inequality, ...] = ()
    general: tuple[Statement, ...] = ()
    """The compound assumptions."""
    kinds: Mapping[str, Literal["fixed", "state", "drawn", "noise"]] = field(default_factory=dict, hash=False)
    """Of each sequence that is free or random. A member of a `state` is known at its index, and one that is `drawn` a
    step later. So is `noise`, whose mean given all that is known at its index is 0."""
    sizes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Of each matrix, and of whatever else is not in the default space. Any other name has the size of itself without
    primes, or else without its last digits too, or else that of the empty name."""

    @property
    def dimensions(self) -> set[str]:
        return {size for sides in self.sizes.values() for size in sides if size}

    def order(self, fn: Atom = F) -> int:
        return self.orders.get(fn.args[0], 1)

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (*self.curvatures, *self.signs, *self.assumed, *self.general)

    @cached_property
    def region(self) -> Region:
        """The assumed signs, those without which there is no such f, and the least value of each whole number."""
        lows = [*(c for c in self.curvatures if c.side < 0), *[Curvature(-1, ZERO)] * bool(self.minimizers)]
        gaps = [c.bound - low.bound for c in self.curvatures if c.side > 0 for low in lows if low.of is c.of]
        gaps += [Ratio.symbol(name) - least for name, least in self.integers.items()]
        gaps += [s.ratio - 1 for s in self.signs if s.relation == ">" and forms.is_index(s.ratio, self.integers)]
        return tuple(dict.fromkeys((*self.signs, *(Constraint(gap, ">=") for gap in gaps))))

    @cached_property
    def pinned(self) -> frozenset[str | Atom]:
        """The parameters and points that an assumption speaks of, other than by giving a whole number's least value."""
        parts, starts = [*self.statements, *self.sequences.values()], [f"{n}0" for n in (*self.sequences, *self.kinds)]
        points = [*forms.atoms_in(*parts), *(forms.atom("point", name) for name in starts)]
        return frozenset([*forms.parameters(*parts), *starts, *points, *self.dimensions, BOUND])

    @cached_property
    def sure(self) -> Self:
        """Without what is assumed of this outcome only. Its models include this one at every outcome."""
        return self.bare().supposing(*(s for s in self.statements if OUTCOME not in forms.free_in(s)))

    def bare(self) -> Self:
        return replace(self, curvatures=(), signs=(), assumed=(), general=())

    def supposing(self, *statements: Statement) -> Self:
        places = {Curvature: "curvatures", Constraint: "signs", Inequality: "assumed"}
        more: dict[str, Any] = {}
        for s in conjuncts(*statements):
            place = places.get(type(s), "general")
            more[place] = (*more.get(place, getattr(self, place)), s)
        return replace(self, **more) if more else self

    def with_any(self, sort: Sort, name: str, *others: Any) -> tuple[Self, Any]:
        """The setting with a name of which neither it nor the others speak, and what that name stands for."""
        new: Any = forms.atom("point", name) if sort == "point" else name
        is_new = new not in self.pinned and new not in (*forms.parameters(*others), *forms.atoms_in(*others))
        is_any = sort == "point" or self.integers.get(name) in (None, 0 if sort == "whole" else None)
        require(is_new and is_any and name[:1].isalpha() and not name.endswith("'"), f"{name} is not arbitrary")
        wider = replace(self, integers={**self.integers, name: 0}) if sort == "whole" else self
        return wider, symbol(name, sort)

    def below(self, limit: Ratio, name: str | None, *others: Any) -> tuple[Self, Ratio]:
        """With any whole number under the limit, of this name or of a new one."""
        taken = {*self.pinned, *self.integers, *forms.parameters(limit, *others)}
        name = name or next(n for i in count() if (n := f"k{i or ''}") not in taken)
        wider, index = self.with_any("whole", name, limit, *others)
        return wider.supposing(Constraint(limit - 1 - index, ">=")), index


def conjuncts(*statements: Statement) -> list[Statement]:
    return [part for s in statements for part in (conjuncts(*s.parts) if isinstance(s, Both) else [s])]


class Follows(Claim):
    """In every model of the setting, `needs` and `left relation right` are defined and true.

    `needs` is what the comparison needs, as it was written, to be defined.
    """

    setting: Setting
    left: Form
    relation: Literal["<", "<=", "=", ">=", ">"]
    right: Form
    needs: tuple[Statement, ...] = ()
    public = True

    @property
    def parts(self) -> tuple[Inequality, ...]:
        gap = self.right - self.left
        if self.relation == "=":
            return Inequality(gap), Inequality(-gap)
        return (Inequality(gap if "<" in self.relation else -gap, "=" not in self.relation),)


class Satisfied(Claim):
    """The statement holds in every model of the setting."""

    setting: Setting
    statement: Statement
    public = True

    @property
    def parts(self) -> tuple[Statement, ...]:
        return (self.statement,)


class Entailed(Claim):
    """If the goals are defined in every model of the setting, then they are true in every model."""

    setting: Setting
    goals: tuple[Inequality, ...]
