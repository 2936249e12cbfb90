"""The Taylor polynomial at a point: the one polynomial T of degree at most n with f − T = o(‖x − x₀‖ⁿ)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from symgd.calculus.asymptotics import Asymptotics, Expansion
from symgd.calculus.series import ExactSeries, Sign, Singular, exponents, unit
from symgd.core.conditions import Condition
from symgd.core.errors import DomainError, Undecided
from symgd.core.terms import ONE, ZERO, Term, add, compares, mul, subterms, var

Jet = dict[tuple[int, ...], Term]
"""The nonzero coefficients of a Taylor polynomial, by the exponents of x − x₀, in ascending degree."""


def polynomial(jet: Jet, variables: Sequence[str], point: Mapping[str, Term]) -> Term:
    steps = [var(name) - point[name] for name in variables]
    return add(*(mul(c, *(h**k for h, k in zip(steps, powers, strict=True) if k)) for powers, c in jet.items()))


def total_degree(term: Term, variables: Sequence[str]) -> int | None:
    """An upper bound on the degree of a polynomial in `variables`, and None for any other term."""
    degrees: dict[Term, int] = {}
    for t in subterms(term):
        parts = [degrees[a] for a in t.args]
        if t.free.isdisjoint(variables) or t.op == "var":
            degrees[t] = int(not t.free.isdisjoint(variables))
        elif t.op in ("add", "mul"):
            degrees[t] = max(parts) if t.op == "add" else sum(parts)
        elif t.op == "pow" and (exponent := t.args[1].integer) is not None and exponent > 0:
            degrees[t] = parts[0] * exponent
        else:
            return None
    return degrees[term]


def derivatives(term: Term, variables: Sequence[str], order: int, sign: Sign) -> Jet:
    """∂^α f/α! for |α| = `order`, as terms in the variables. They are valid off the kinks."""
    series = ExactSeries({}, variables, sign, piecewise=True)
    return {exponents(key, len(variables)): c for key, c in series.coefficients(term, order).items() if c is not ZERO}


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

    def jet(self, order: int) -> Jet:
        """Raises `DomainError`, with the reason, if there is no Taylor polynomial, and `Undecided` if that is open."""
        series = ExactSeries(self.point, self.variables, self.sign)
        try:
            found = {key: c for k in range(order + 1) for key, c in series.coefficients(self.term, k).items()}
        except Singular:
            found = self._on_a_line(order) if len(self.variables) == 1 else self._in_space(order)
        jet = {exponents(key, len(self.variables)): c for key, c in found.items() if c is not ZERO}
        return dict(sorted(jet.items(), key=lambda item: (sum(item[0]), [-k for k in item[0]])))

    def _on_a_line(self, order: int) -> dict[int, Term]:
        return {k * unit(0): c for k, c in enumerate(self._along([ONE], order))}

    def _in_space(self, order: int) -> dict[int, Term]:
        try:
            expansion = self._expansion(None, order)
        except Undecided:
            for direction in self._directions():
                try:
                    self._along(direction, order)
                except Undecided:
                    continue
                except DomainError as error:
                    raise DomainError(f"along the direction ({', '.join(map(str, direction))}), {error}") from None
            raise
        self._require_continuous(expansion.terms.get((ZERO.value, 0), ZERO))
        return {key: c for (degree, key), c in expansion.terms.items() if degree <= order}

    def _directions(self) -> Iterator[list[Term]]:
        size = len(self.variables)
        for axis in range(min(size, 20)):
            yield [ONE if i == axis else ZERO for i in range(size)]
        yield [ONE] * size

    def _along(self, direction: list[Term], order: int) -> list[Term]:
        """The coefficients of s ↦ f(point + s·direction), from each side of 0 that lies in the domain."""
        sides = []
        for side in (1, -1):
            ray = [side * d for d in direction]
            if self._enters(ray, order):
                terms = self._expansion(ray, order).terms
                sides.append([side**k * terms.get((ONE.value * k, 0), ZERO) for k in range(order + 1)])
                self._require_continuous(sides[-1][0])
        if not sides:
            raise Undecided("f is not defined on either side of the point")
        for k, (right, left) in enumerate(zip(sides[0], sides[-1], strict=True)):
            self._require_equal(left, right, f"its derivatives of order {k} from the two sides differ")
        return sides[0]

    def _enters(self, ray: list[Term], order: int) -> bool:
        """False only if the ray is known to start outside the domain."""
        near = Asymptotics(ExactSeries(self.point, self.variables, self.sign, ray), order + 4)
        for condition in self.conditions:
            try:
                if (
                    not condition.when
                    and (side := near.side(condition.term))
                    and not compares(side, condition.relation)
                ):
                    return False
            except Singular:
                continue
        return True

    def _expansion(self, ray: list[Term] | None, order: int) -> Expansion:
        """An expansion with an error of o(t^order) that is a polynomial so far."""
        series = ExactSeries(self.point, self.variables, self.sign, ray)
        for extra in (1, 4, 12):  # Division and roots use up terms.
            try:
                expansion = Asymptotics(series, order + extra, self.value is None, order <= 1).expand(self.term)
            except Singular:
                continue
            odd = [(p, c) for (p, _), c in expansion.terms.items() if p < 0 or (p < order and p.denominator > 1)]
            if odd:
                degree, coefficient = min(odd, key=lambda item: item[0])
                if not self.sign(coefficient):
                    break
                what = "it is" if degree < 0 else f"its derivative of order {int(degree) + 1} is"
                raise DomainError(f"{what} unbounded there")
            if expansion.error > order:
                return expansion
        raise Undecided("it has a kink or a singularity there, which could not be shown to be harmless")

    def _require_continuous(self, limit: Term) -> None:
        if self.value is not None:
            self._require_equal(limit, self.value, "it is not continuous there")

    def _require_equal(self, a: Term, b: Term, otherwise: str) -> None:
        side = self.sign(a - b)
        if side is None:
            raise Undecided(f"that depends on whether {a} = {b}")
        if side:
            raise DomainError(otherwise)
