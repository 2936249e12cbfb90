"""Answers that depend on where a point lies: each open sign splits the question into cases.

A case in which a term is 0 solves for a name, so that what holds all along a kink is seen to hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

from symgd.algebra.expansions import NONZERO, Split, generic
from symgd.algebra.intervals import evident
from symgd.algebra.normal import normal, polynomial_roots
from symgd.algebra.points import sign_on, value_at
from symgd.algebra.series import Sign
from symgd.calculus.germs import PiecedGerm
from symgd.calculus.seams import Solution, primitive, solutions
from symgd.core.atoms import needs
from symgd.core.domain import Condition, Domain, threshold
from symgd.core.errors import DomainError, Undecided
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import (
    Term,
    branch,
    compares,
    factors,
    natural,
    split_coefficient,
    split_power,
    subterms,
    summands,
    var,
)

T = TypeVar("T")
MAX_CASES = 300
_MOST_SIGNS = 12
"""A case that needs more is chasing a series, one coefficient at a time."""
_SHORT = 5
Region = tuple[Condition, ...]


class TooManyCases(Exception):
    pass


class _Open(Exception):
    """Holds a case, a term whose sign must be known before its question can go on, and the signs to try."""


@dataclass(frozen=True)
class Case:
    """The points of `domain` at which some names have `values`, and some terms have `signs`."""

    domain: Domain
    known: Sign = lambda term: None
    """Signs that are known for another reason."""
    defer: Split = generic
    """Has the first chance to split, when this case lies within another survey's."""
    values: Mapping[str, Term] = field(default_factory=dict)
    signs: Mapping[Term, int] = field(default_factory=dict)

    @cached_property
    def _found(self) -> dict[Term, int | None]:
        return {}

    @cached_property
    def _plain_sign(self) -> Sign:
        return sign_on(self.domain)

    def sign(self, term: Term) -> int | None:
        if term not in self._found:
            side = self._sign(term)
            if side is None and (simpler := self._reduced(term)) is not term:
                side = self._sign(simpler)
            self._found[term] = side
        return self._found[term]

    def _reduced(self, term: Term) -> Term:
        """Simplified by the equations that could be solved for no name: x² + y² = 1 makes √(x² + y²) into 1."""
        for zero in (u for u, side in self.signs.items() if side == 0):
            weight, part = split_coefficient(summands(zero)[-1])
            with suppress(DomainError):
                term = transform(term, {part: part - zero / weight}.get)
        return term

    def _sign(self, term: Term) -> int | None:
        if (side := self._factor_sign(term)) is not None or not term.free:
            return side
        sides = [(self._factor_sign(base), k) for base, k in self._factors(term)]
        if any(side == 0 and k > 0 for side, k in sides):
            return 0
        return None if any(not side for side, _ in sides) else (-1) ** sum(side == -1 and k % 2 for side, k in sides)

    def _factor_sign(self, term: Term) -> int | None:
        if not term.free:
            return self._plain_sign(term)
        scale, u = primitive(term) if self.signs else (1, term)
        if self.signs.get(u, NONZERO) != NONZERO:
            return self.signs[u] * (1 if scale > 0 else -1)
        if term.op == "abs" and (side := self.sign(term.args[0])) is not None:
            return abs(side)
        side = self._plain_sign(term)
        if side is None and self.signs:
            side = self._sign_of_parts(term)
        return self.known(term) if side is None else side

    def _sign_of_parts(self, term: Term) -> int | None:
        """The strict sign of a power, a product or a sum that follows from the signs of its parts."""
        if term.op == "pow":
            return 1 if self._factor_sign(term.args[0]) == 1 else None
        if term.op not in ("add", "mul"):
            return None
        sides: list[int] = []
        for part in term.args:
            if not (side := self._factor_sign(part)) or (term.op == "add" and sides and side != sides[0]):
                return None
            sides.append(side)
        return sides[0] if term.op == "add" else (-1) ** sides.count(-1)

    def _factors(self, term: Term) -> list[tuple[Term, int]]:
        return [(base, k.numerator) for base, k in map(split_power, factors(normal(term, self.domain)))]

    def split(self, term: Term, sides: tuple[int, ...] = (1, -1, 0)) -> int | None:
        """Leaves the question for the survey to ask again, once for each sign of a factor that is open.

        A long difference whose zeros cannot be solved for is taken not to be 0, which can only leave a gap.
        """
        if not sides:
            return None
        nonzero = NONZERO in sides
        # The normal form would expand a sum of squares, and hide its zeros.
        whole = term.op == "add" and len(self._factors(term)) == 1 and _solutions(term) is not None
        for base, exponent in [(term, 1)] if whole else self._factors(term):
            u = primitive(base)[1]
            if self._factor_sign(base) is not None or (nonzero and (exponent < 0 or u in self.signs)):
                continue
            if base.op == "abs" and (self.split(base.args[0], sides) or not nonzero):
                continue
            if not base.free or base.op == "abs":
                return None
            if not nonzero or _solutions(u) is not None or len(list(subterms(u))) <= _SHORT:
                self.defer(base, sides)
                raise _Open(self, u, (1, -1) if u in self.signs else sides)
        return NONZERO if nonzero else None

    def side(self, term: Term) -> int:
        """The sign of a term, which splits the case if need be."""
        if (side := self.sign(term)) is None:
            self.split(term)
            raise Undecided(f"the sign of {term} could not be settled")
        return side

    def value(self, term: Term, point: Mapping[str, Term]) -> Term:
        """The value at a point, with every branch chosen. Raises `DomainError` if it is undefined in this case."""

        def rule(t: Term) -> Term | None:
            if (choice := as_branch(t)) is None or choice.op != "if":
                return None
            side = self.side(self.value(choice.args[0], point))
            return transform(choice.args[1 if compares(side, choice.value) else 2], rule)

        point, piece = self.placed(point), transform(term, rule)
        for need in (need for t in subterms(piece) for need in needs(t.op, t.args) if not need.when):
            side = self.sign(value_at(need.term, point))
            if side is not None and not compares(side, need.relation):
                raise DomainError(f"it needs {need}")
        return value_at(piece, point)

    def require_defined(self, term: Term, point: Mapping[str, Term]) -> None:
        """Raises `DomainError` for an undefined operation on a live branch, even one that is multiplied by 0."""

        def rule(t: Term) -> Term | None:
            if t.op == "if":
                transform(t.args[0], rule)
                transform(t.args[1 if compares(self.side(self.value(t.args[0], point)), t.value) else 2], rule)
                return t
            if needs(t.op, t.args):
                self.value(t, point)
            return None

        transform(term, rule)

    def placed(self, point: Mapping[str, Term]) -> dict[str, Term]:
        return {**self.values, **{name: substitute(value, self.values) for name, value in point.items()}}

    def germ(self, term: Term, variables: tuple[str, ...], point: Mapping[str, Term], domain: Domain) -> PiecedGerm:
        """A term near a point of its `domain`, as far as this case tells."""
        fixed = {name: value for name, value in self.placed(point).items() if name not in variables}
        centre = {name: substitute(point[name], self.values) for name in variables}
        conditions = substituted(domain.conditions, fixed)
        return PiecedGerm(
            substitute(term, fixed), variables, centre, self.value(term, point), conditions, self.sign, self.split
        )

    def narrowed(self, term: Term, side: int) -> Iterator[tuple[Region, Case]]:
        """The cases in which a primitive term has this sign, each with what tells it from the others."""
        if side in (1, -1) and evident(Condition(-side * term, ">="), self.domain):
            return iter(())
        found = None if side else _solutions(term)
        where: Region = (Condition(side * term, ">") if side in (1, -1) else Condition(term, "!=" if side else "=="),)
        if found is None:
            cases = [(where, replace(self, signs={**self.signs, term: side}))]
        else:
            cases = [(_equations(one), case) for one in found for case in self._solved(one)]
        return ((region, case) for region, case in cases if case._is_possible())

    def _solved(self, solution: Solution) -> Iterator[Case]:
        signs: dict[Term, int] = {}
        try:
            case = replace(
                self,
                domain=Domain(substituted(self.domain.conditions, solution)),
                values={name: substitute(value, solution) for name, value in self.values.items()} | solution,
                signs={},
            )
            for term, side in self.signs.items():
                moved = substitute(term, solution)
                if case.sign(moved) not in ((None, 1, -1) if side == NONZERO else (None, side)):
                    return
                if moved.free:
                    scale, u = primitive(moved)
                    signs[u] = side if scale > 0 or side == NONZERO else -side
        except DomainError:
            return
        yield replace(case, signs=signs)

    def _is_possible(self) -> bool:
        """False only if the case is known to lie outside the domain."""
        blind = replace(self, domain=Domain())
        return not any(
            all(blind._truth(guard) for guard in condition.when) and blind._truth(condition) is False
            for condition in self.domain.conditions
        )

    def _truth(self, condition: Condition) -> bool | None:
        side = self.sign(condition.term)
        return None if side is None else compares(side, condition.relation)


def _solutions(term: Term) -> list[Solution] | None:
    found = solutions(term, sorted(term.free, key=natural))
    if found is None and len(term.free) == 1 and (roots := polynomial_roots(term)) is not None:
        return [dict.fromkeys(term.free, root) for root in roots]
    return found


def substituted(conditions: Region, values: Mapping[str, Term]) -> Region:
    """Raises `DomainError` if one that has no guard becomes undefined."""
    kept = []
    for condition in conditions:
        try:
            kept.append(condition.mapped(lambda term: substitute(term, values)))
        except DomainError:
            if not condition.when:
                raise
    return tuple(kept)


def except_in(usual: Term, exceptions: Iterable[tuple[Region, Term]]) -> Term:
    """`usual`, but another value in each of some regions."""
    for region, value in exceptions:
        for condition in reversed(region):
            value = branch(condition.term, condition.relation, value, usual)
        usual = value
    return usual


def _equations(solution: Solution) -> Region:
    return tuple(Condition(var(name) - solution[name], "==") for name in sorted(solution, key=natural))


@dataclass
class Survey(Generic[T]):
    """Asks a question in every case. It answers None in a case that has nothing special to say."""

    question: Callable[[Case], T | None]
    cases_left: int = MAX_CASES

    def answers(self, case: Case) -> list[tuple[Region, T]]:
        """Regions with their answers, which agree where they overlap. Raises `TooManyCases`."""
        self.cases_left -= 1
        if self.cases_left < 0 or len(case.signs) > _MOST_SIGNS:
            raise TooManyCases
        try:
            answer = self.question(case)
        except _Open as open_sign:
            owner, term, sides = open_sign.args
            if owner is not case:
                raise
        else:
            return [] if answer is None else [((), answer)]
        parts = {
            side: [(at, self.answers(one)) for at, one in case.narrowed(term, side)] for side in sorted(sides, key=abs)
        }
        return _merged(term, parts)


def _merged(term: Term, parts: Mapping[int, list[tuple[Region, list[tuple[Region, T]]]]]) -> list[tuple[Region, T]]:
    """The answers on the sides of a term, with those that several sides share said once."""
    flat = {side: [answer for _, found in part for answer in found] for side, part in parts.items() if part}
    merged: list[tuple[Region, T]] = []
    for side, part in parts.items():
        for at, found in part:
            for region, answer in found:
                sides = {other for other in flat if len(parts[other]) == 1 and _says(flat[other], region, answer)}
                if side not in sides or sides == {side}:
                    where = at if len(flat) > 1 or side == 0 else ()
                elif sides == set(flat):
                    where = ()
                else:
                    where = (Condition(sum(sides) * term, ">=") if 0 in sides else Condition(term, "!="),)
                whole = (*(c for c in where if not _settled_by(c, region)), *region)
                if not _says(merged, whole, answer):
                    merged.append((whole, answer))
    return merged


def _says(answers: list[tuple[Region, T]], region: Region, answer: T) -> bool:
    return any(set(where) <= set(region) and other == answer for where, other in answers)


def _settled_by(condition: Condition, region: Region) -> bool:
    """Whether the equations of a region make a condition true, as x = 6 does x > 0."""
    roots = [threshold(c.term) for c in region if c.relation == "=="]
    with suppress(DomainError):
        value = substitute(condition.term, {root[0]: root[2] for root in roots if root}).rational
        return value is not None and compares(value, condition.relation)
    return False
