"""The Taylor polynomial at a point: the one polynomial T of degree at most n with f − T = o(‖x − x₀‖ⁿ)."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from symgd.algebra.expansions import Near, Split, SplitSeries, generic
from symgd.algebra.limits import enters
from symgd.algebra.points import sign_on, value_at
from symgd.algebra.series import Expansion, Jet, Sign, Singular, exponents, jet_at, unit
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ONE, ZERO, Term


def partial(jet: Jet, variables: Sequence[str], by: Sequence[str]) -> Term:
    """A first or second partial derivative."""
    powers = tuple(by.count(name) for name in variables)
    return jet[powers] * max(powers) if powers in jet else ZERO


def derivatives(term: Term, variables: Sequence[str], order: int, sign: Sign) -> Jet:
    """∂^α f/α! for |α| = `order`, as terms in the variables. They are valid off the kinks."""
    return jet_at(term, variables, {}, [order], sign)


@dataclass(frozen=True)
class Germ:
    """A term near a point, on the set where `conditions` hold.

    `value` is its value at the point. Without one, only a quotient 0/0 of analytic functions has a Taylor polynomial:
    that of its continuous extension.
    """

    term: Term
    variables: tuple[str, ...]
    point: Mapping[str, Term]
    value: Term | None
    conditions: tuple[Condition, ...]
    sign: Sign
    split: Split = generic

    @classmethod
    def at(cls, term: Term, variables: Sequence[str], point: Mapping[str, Term], domain: Domain) -> Self:
        """A term near a point of the domain on which it is defined."""
        return cls(term, tuple(variables), point, value_at(term, point), domain.conditions, sign_on(domain))

    def jet(self, order: int) -> Jet:
        """Raises `DomainError`, with the reason, if there is no Taylor polynomial, and `Undecided` if that is open."""
        with suppress(Singular):
            return self._analytic(order)
        return self._singular(order)

    def _analytic(self, order: int) -> Jet:
        series = self.series()
        return self._jet({key: c for k in range(order + 1) for key, c in series.coefficients(self.term, k).items()})

    def _singular(self, order: int) -> Jet:
        if len(self.variables) > 1:
            raise Undecided("it has a kink or a singularity there")
        return self._jet({k * unit(0): c for k, c in enumerate(self.along([ONE], order))})

    def series(self, ray: Sequence[Term] | None = None) -> SplitSeries:
        return SplitSeries(self.point, self.variables, self.sign, ray or (), split=self.split)

    def _jet(self, found: Mapping[int, Term]) -> Jet:
        jet = {exponents(key, len(self.variables)): c for key, c in found.items() if c is not ZERO}
        return dict(sorted(jet.items(), key=lambda item: (sum(item[0]), [-k for k in item[0]])))

    def along(self, direction: Sequence[Term], order: int) -> list[Term]:
        """The coefficients of s ↦ f(point + s·direction), from each side of 0 that lies in the domain."""
        sides = []
        for side in (1, -1):
            ray = [side * d for d in direction]
            if enters(self.conditions, self.point, self.variables, ray, self.sign) is not False:
                terms = self._expansion(ray, order).terms
                sides.append([side**k * terms.get((k, 0), ZERO) for k in range(order + 1)])
                self._require_continuous(sides[-1][0])
        if not sides:
            raise Undecided("f is not defined on either side of the point")
        for k, (right, left) in enumerate(zip(sides[0], sides[-1], strict=True)):
            self._require_equal(left, right, f"its derivatives of order {k} from the two sides differ")
        return sides[0]

    def _expansion(self, ray: list[Term] | None, order: int) -> Expansion:
        """An expansion with an error of o(t^order) that is a polynomial so far."""
        series, reached = self.series(ray), None
        for extra in (1, 4, 12):  # Division and roots use up terms.
            try:
                expansion = self._asymptotics(series, order + extra, order <= 1).expand(self.term)
            except Singular:
                continue
            odd = [(p, c) for (p, _), c in expansion.terms.items() if p < 0 or (p < order and p.denominator > 1)]
            if odd:
                degree, coefficient = min(odd, key=lambda item: item[0])
                if not series.differ(coefficient, ZERO):
                    break
                what = "it is" if degree < 0 else f"its derivative of order {int(degree) + 1} is"
                raise DomainError(f"{what} unbounded there")
            if expansion.error > order:
                return expansion
            if reached == (reached := expansion.error):  # More terms do not help.
                break
        raise Undecided("it has a kink or a singularity there, which could not be shown to be harmless")

    def _asymptotics(self, series: SplitSeries, limit: int, oscillating: bool) -> Near:
        return Near(series, limit, oscillating)

    def _require_continuous(self, limit: Term) -> None:
        if self.value is not None:
            self._require_equal(limit, self.value, "it is not continuous there")

    def _require_equal(self, a: Term, b: Term, otherwise: str) -> None:
        differ = self.series().differ(a, b)
        if differ is None:
            raise Undecided(f"that depends on whether {a} = {b}")
        if differ:
            raise DomainError(otherwise)
