"""The formulas for the derivatives of a function with shapes, and the kinks and edges at which they may fail."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from symgd.algebra.intervals import evident
from symgd.algebra.matrices import derivatives
from symgd.algebra.matrices.kinks import gathered, held, settled, with_flat_sides
from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.matrices.scalars import split_logarithm
from symgd.algebra.matrices.sides import STEPS, on_side, oriented, seam_of
from symgd.algebra.matrices.ties import Ties
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import needs
from symgd.core.domain import Condition, Domain
from symgd.core.matrices.indexed import Hidden, lead, rewritten
from symgd.core.matrices.shapes import MatrixFormula, Shape, is_whole_power, needed
from symgd.core.matrices.values import parts
from symgd.core.terms import Term, add, summands


@dataclass(frozen=True)
class Differentiated:
    """A function with shapes, and its derivatives up to `order`."""

    whole: MatrixFormula
    variables: tuple[str, ...]
    shapes: Mapping[str, Shape] = field(hash=False)
    domain: Domain
    order: int
    by_rows: bool
    """Whether the derivative is a Jacobian, with a row for each output."""

    @property
    def noun(self) -> str:
        return "Jacobian" if self.by_rows else "gradient" if self.order == 1 else "Hessian"

    @cached_property
    def formula(self) -> MatrixFormula:
        """Without the summands that are constant."""
        varying = (part for part in summands(self.whole.term) if not part.free.isdisjoint(self.variables))
        return replace(self.whole, term=add(*varying))

    @cached_property
    def means(self) -> dict[tuple[str, ...], MatrixFormula]:
        """The derivatives up to `order`, with the mean of the two sides on every kink."""
        return self._derivatives(cofactors=False)

    @cached_property
    def with_cofactors(self) -> dict[tuple[str, ...], MatrixFormula]:
        """The same, in a form that is defined at singular matrices."""
        return self._derivatives(cofactors=True)

    @property
    def slopes(self) -> list[Term]:
        return [mean.term for mean in self.means.values()]

    def written(self, by: tuple[str, ...]) -> MatrixFormula:
        """The formula that is shown, which is undefined on the kinks where a mean might not be the derivative."""
        kept = held(self.whole.term, self.variables, self._same)
        ties = Ties(self.variables, len(by), kept, self._same, self._is_nonzero)
        return self._defined(ties.left_open(self.means[by].term), self.means[by].shape)

    def _derivatives(self, cofactors: bool) -> dict[tuple[str, ...], MatrixFormula]:
        names, shapes = self.variables, self.shapes
        term = rewritten(rewritten(self.whole.term, self._simpler), self._within_on)
        term = with_flat_sides(gathered(term), names, self.order)
        raw: dict[tuple[str, ...], MatrixFormula]
        if self.by_rows:
            outputs = MatrixFormula(term, self.whole.shape)
            raw = {(name,): derivatives.jacobian(outputs, name, shapes[name], cofactors) for name in names}
        else:
            raw = {(name,): derivatives.gradient(term, name, shapes[name], cofactors) for name in names}
        if self.order == 2:
            raw |= {(a, b): derivatives.jacobian(raw[a,], b, shapes[b], cofactors) for a in names for b in names}
        return {by: self._defined(settled(d.term, term, names, self._same), d.shape) for by, d in raw.items()}

    def _simpler(self, term: Term) -> Term | None:
        """The logarithm of a power such as det(X)ⁿ, or an eigenvalue of u uᵀ, in a form with a plain slope."""
        if term.op == "λmax":
            with suppress(Unwieldy):
                return Algebra(self.domain).of_rank_one(term)
        if term.op != "log":
            return None
        inside = term.args[0]
        return split_logarithm(inside.args[0] if inside.op == "abs" else inside, self.domain)

    def _within_on(self, kink: Term) -> Term | None:
        """The one piece of a kink that `on` leaves, as of |t| where t >= 0. Its slope holds at the end too."""
        test = None if kink.op in STEPS or kink.free.isdisjoint(self.variables) else seam_of(kink)
        if test is not None and test.free <= self.domain.free:
            direction, key = oriented(test)
            for side in (1, -1):
                if evident(Condition(side * test, ">="), self.domain):
                    return rewritten(on_side(kink, key, side * direction), self._within_on)
        return None

    def _defined(self, term: Term, shape: Shape) -> MatrixFormula:
        return MatrixFormula(term, shape, tuple(dict.fromkeys((*self.whole.conditions, *needed(term, self.domain)))))

    def _is_nonzero(self, term: Term) -> bool:
        scalar = Hidden(term).hide(term)
        return any(evident(Condition(side, ">"), self.domain) for side in (scalar, -scalar))

    def _same(self, a: Term, b: Term) -> bool:
        try:
            return Algebra(self.domain).is_zero(a - b)
        except Unwieldy:
            return False

    def moving(self, *terms: Term) -> list[Term]:
        found = (part for term in terms for part in parts(term))
        return [part for part in dict.fromkeys(found) if not part.free.isdisjoint(self.variables)]

    def has(self, *ops: str) -> bool:
        return any(part.op in ops for part in self.moving(self.formula.term))

    def tests(self, *terms: Term) -> list[Term]:
        """What is 0 where one of the terms may jump."""
        steps = (step for step in self.moving(*terms) if step.op in (*STEPS, "hardmax"))
        return [step.args[0] if step.op in STEPS else lead(step) for step in steps]

    def edges(self) -> Iterator[Term]:
        """What is 0 where f reaches the end of a root or an arcsine."""
        for part in self.moving(self.formula.term):
            if not is_whole_power(part, self.domain):
                yield from (need.term for need in needs(part.op, part.args) if need.relation == ">=")

    def outer_tests(self) -> list[Term]:
        """The tests of the kinks that hold another kink, where a mean of two sides may be no slope of f."""
        tests = filter(None, map(seam_of, self.moving(self.formula.term)))
        return [test for test in tests if any(map(seam_of, self.moving(test)))]
