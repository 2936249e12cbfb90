"""What is true at one zero, for every value of the parameters that the domain allows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import Interval, Nowhere, Ranges, range_on
from symgd.algebra.joints import Prove
from symgd.algebra.normal import normal
from symgd.algebra.points import holds, sign, value_at
from symgd.core.balls import precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, Undecided
from symgd.core.kinds import Kind
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, compares
from symgd.core.truth import all_hold
from symgd.kernel.critical.digits import Digits
from symgd.kernel.critical.isolation import BITS, Zero
from symgd.kernel.formulas.convexity import parameters_only
from symgd.kernel.formulas.regularity import conditions_of, strict_needs


class Place:
    """A zero of the gradient of `term`, or of one of its pieces. None is the answer where the parameters decide."""

    def __init__(self, zero: Zero, term: Term, variables: Sequence[str], domain: Domain) -> None:
        self.zero, self.term, self.variables, self.domain = zero, term, tuple(variables), domain
        self.doubt: Condition | None = None
        """The first comparison that `meets` could not settle."""

    @cached_property
    def digits(self) -> Digits:
        slopes = gradient(self.term, self.zero.unknowns)
        return Digits(self.zero, [substitute(slope, self.zero.formulas) for slope in slopes])

    def value(self, term: Term) -> Term:
        """The term there, in the parameters and the zero's `unknowns`. Raises `DomainError` if it is undefined."""
        try:
            return substitute(term, self.zero.formulas) if self.zero.exact is None else value_at(term, self.zero.exact)
        except Undecided:
            return substitute(term, self.zero.coordinates)
        except DomainError:
            if term.free <= set(self.variables):
                raise
            return substitute(term, self.zero.coordinates)  # A branch may be undefined where no parameter takes it.

    def side(self, value: Term) -> int | None:
        """The sign of something that `value` gave."""
        if not value.free and (side := sign(value)) is not None:
            return side
        values = self._range(value)
        return 1 if values.satisfies(">") else -1 if values.violates(">=") else 0 if values.satisfies("==") else None

    def _range(self, value: Term) -> Interval:
        unknowns = value.free.intersection(self.zero.unknowns)
        if not unknowns:
            values = range_on(value, self.domain)
            return values if values.satisfies("!=") else range_on(normal(value, self.domain), self.domain)
        with precision(BITS):
            if unknowns == value.free:
                return Interval.around(self.digits.enclose(value, 4))
            allowed = parameters_only(self.domain, self.variables)
            box = {name: Interval.around(self.zero.balls[name]) for name in unknowns}
            try:
                return Ranges({**Ranges.over(allowed).box, **box}, allowed)(value)
            except Nowhere:
                raise DomainError(f"{value} is undefined") from None

    def meets(self, conditions: Iterable[Condition], prove: Prove) -> bool | None:
        def compare(condition: Condition) -> bool | None:
            try:
                answer = self._compare(condition, prove)
            except DomainError:
                return False
            except Undecided:
                answer = None
            self.doubt = self.doubt or (condition if answer is None else None)
            return answer

        return all_hold((c for c in conditions if not self._is_given(c)), compare)

    def _is_given(self, condition: Condition) -> bool:
        return (condition.positive_by_form and not isinstance(condition, Kind)) or (
            condition.free.isdisjoint(self.variables) and condition in self.domain.conditions
        )

    def _compare(self, condition: Condition, prove: Prove) -> bool | None:
        if isinstance(condition, Kind):
            return None if self.value(condition.subject).free else holds([condition], self.zero.exact or {})
        value = self.value(condition.term)
        if (side := self.side(value)) is not None:
            return compares(side, condition.relation)
        if not value.free or not value.free.isdisjoint(self.zero.unknowns):
            return None
        claim = Condition(value, condition.relation)
        # Where the value is undefined the claim is void, but there an earlier condition is not met.
        guards = [guard.mapped(self.value) for guard in condition.when]
        domain = self.domain.where(*(guard for guard in guards if guard.free.isdisjoint(self.variables)))
        return True if prove(claim, domain) else False if prove(claim.negated(), domain) else None

    def is_inside(self, prove: Prove, *more: Condition) -> bool | None:
        """Whether the point exists, lies in the domain and meets the further conditions."""
        try:
            needs = [need for value in self.zero.coordinates.values() for need in conditions_of(value)]
        except DomainError:
            return False
        return self.meets([*needs, *self.domain.conditions, *more], prove)

    def is_analytic(self, term: Term, prove: Prove) -> bool | None:
        return self.meets(strict_needs(term, self.variables), prove)
