"""What is assumed about an abstract function, and the two claims that are made under such assumptions.

What is said of the parameters goes to the scalar prover as `Sign` claims. It takes whole numbers for real ones, which
can only make a region larger.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio, Values
from symgd.kernel.theorems import Claim, Record


class Constraint(Record):
    """`ratio` is defined and `ratio relation 0`. The relation is `>`, `>=`, `==` or `!=`."""

    ratio: Ratio
    relation: str

    def holds(self, values: Values) -> bool:
        try:
            return terms.compares(self.ratio.at(values), self.relation)
        except ZeroDivisionError:
            return False


Region: TypeAlias = tuple[Constraint, ...]
"""The parameter values that meet all of these."""


def implied(region: Region, constraints: Iterable[Constraint]) -> list[Sign]:
    """Premises for: every point of the region meets the constraints."""
    where = domain(region)
    return [Sign(c.term, c.relation, where) for c in domain(tuple(constraints)).conditions if c not in where.conditions]


def covering(region: Region, pieces: Sequence[Region]) -> list[Sign]:
    """Premises for: every point of the region lies in one of the pieces. No point is outside them all."""
    where = domain(region)
    rest = [[c for c in domain(piece).conditions if c not in where.conditions] for piece in pieces]
    if not all(rest):
        return []
    return [Sign(terms.ZERO, ">", where.where(*(last.negated().provided(*others) for *others, last in rest)))]


@lru_cache(maxsize=1024)
def domain(region: Region) -> Domain:
    """The same set, by conditions on polynomials, which are defined everywhere."""
    return Domain().where(*(c for s in region if s.ratio.names or not s.holds({}) for c in _conditions(s)))


@lru_cache(maxsize=4096)
def _conditions(constraint: Constraint) -> list[Condition]:
    """A quotient has the sign of the product, and a power the sign of the first or second power."""
    scale, irreducible = constraint.ratio.factors()
    factors = [(_term(p), k) for p, k in irreducible]
    poles = [Condition(p, "!=") for p, k in factors if k < 0]
    if ">" in constraint.relation:
        parts = [(scale > 0) - (scale < 0), *(p ** (2 - k % 2) for p, k in factors if k > 0 or k % 2)]
    else:
        parts = [int(scale != 0), *(p for p, k in factors if k > 0)]
    return [*poles, Condition(terms.mul(*parts), constraint.relation)]


def _term(p: Ratio) -> terms.Term:
    return terms.add(*(terms.mul(from_fmpq(c), *(terms.var(n) ** k for n, k in ks.items())) for ks, c in p.terms()))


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

    @cached_property
    def pinned(self) -> frozenset[str | Atom]:
        """The parameters and points that an assumption speaks of, other than by giving a whole number's least value."""
        parts = [self.signs, self.curvatures, self.assumed, *self.sequences.values()]
        starts = (forms.atom("point", f"{name}0") for name in self.sequences)
        return frozenset([*forms.parameters(*parts), *forms.atoms_in(*parts), *starts, BOUND])

    def supposing(self, *inequalities: Inequality) -> Setting:
        return replace(self, assumed=(*self.assumed, *inequalities))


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
        gap = self.right - self.left
        if self.relation == "=":
            return Inequality(gap), Inequality(-gap)
        return (Inequality(gap if "<" in self.relation else -gap, "=" not in self.relation),)


class Entailed(Claim):
    """If the goals are defined in every model of the setting, then they are true in every model."""

    setting: Setting
    goals: tuple[Inequality, ...]
