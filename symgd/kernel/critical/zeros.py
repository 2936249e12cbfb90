"""That a system of equations has no solutions but some known ones: by exact steps, or by a cover of its domain."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from flint import arb

from symgd.algebra.algebraic import polynomial_roots, standard
from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import Interval, Ranges
from symgd.algebra.normal import same
from symgd.algebra.points import holds, vanishing_factors
from symgd.algebra.rings import Ring, total_degree
from symgd.core.atoms import conditions_of, sqrt
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.exceptions import DomainError
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ZERO, Term, add, mul, var
from symgd.kernel.critical.locations import BITS, Location, krawczyk, linearised, site_at
from symgd.kernel.formulas.cell_tests import Cover, check_cover, excluded
from symgd.kernel.formulas.claims import Sign, defined, satisfied, settled, substituted
from symgd.kernel.theorems import Claim, Rejected, Rule, require

INTERVALS, MODELS, KRAWCZYK, PREMISE, JOINS = range(5)
"""The tests of a cell. `JOINS` + i is for zero i."""
_MAX_DEGREE = 400
MAX_CASES = 20_000


class Among(Claim):
    """Wherever on the domain `image` is defined and the equations are defined and 0, it is one of the points.

    `image` gives each variable a value. The other names are parameters.
    """

    equations: tuple[Term, ...]
    domain: Domain
    image: tuple[tuple[str, Term], ...]
    points: frozenset[Location] = frozenset()

    @property
    def solutions(self) -> Domain:
        return self.domain.where(*(Condition(equation, "==") for equation in self.equations))

    def given(self, values: Mapping[str, Term], *more: Condition) -> list[Among]:
        """The case in which variables have these values, unless something is then undefined."""
        require(values.keys() <= dict(self.image).keys(), "not a variable")
        try:
            equations = tuple(substitute(equation, values) for equation in self.equations)
            image = tuple((name, substitute(term, values)) for name, term in self.image)
            conditions = [
                c.mapped(lambda t: substitute(t, values)) if isinstance(c, Kind) else substituted(c, values)
                for c in self.domain.conditions
            ]
        except DomainError:
            return []
        return [Among(equations, Domain().where(*conditions, *more), image, self.points)]


class Listed(Rule):
    """The solutions are all this point."""

    point: Location

    def premises(self, claim: Among) -> list[Sign]:
        require(self.point in claim.points, "not a listed point")
        image = dict(claim.image)
        moved = {name: image[name] for name, _, _ in self.point.box if image[name] is not var(name)}
        pairs = ((image[name], substitute(value, moved)) for name, value in self.point.coordinates)
        gaps = [Condition(a - b, "==") for a, b in pairs if a is not b and (a.free or standard(a) is not b)]
        return satisfied(gaps, claim.solutions) + satisfied(self.point.region, claim.solutions, moved)


class Contradicted(Rule):
    """There is no solution if one of the equations or conditions fails wherever the others hold."""

    condition: Condition

    def premises(self, claim: Among) -> list[Sign]:
        failing, conditions = self.condition, claim.solutions.conditions
        require(failing in conditions, "not a condition")
        if not failing.free:
            require(not holds([failing], {}), "it holds")
            return []
        rest, opposite = Domain(tuple(c for c in conditions if c != failing)), failing.negated()
        return [Sign(opposite.term, opposite.relation, rest), *satisfied(failing.when, rest)]


class EitherBranch(Rule):
    """A kink in the equation of that index takes one branch or the other."""

    index: int
    kink: Term

    def premises(self, claim: Among) -> Iterator[Claim]:
        if (choice := as_branch(self.kink)) is None:
            raise Rejected("not a kink")
        test = Condition(choice.args[0], choice.value)
        yield from defined(test.term, claim.domain, claim.equations[self.index])
        for condition, taken in zip((test, test.negated()), choice.args[1:], strict=True):
            part = claim.domain.where(condition)
            try:
                equations = [transform(equation, {self.kink: taken}.get) for equation in claim.equations]
            except DomainError:  # One is defined nowhere in this case.
                continue
            yield replace(claim, equations=tuple(settled(equation, part) for equation in equations), domain=part)


class Factorised(Rule):
    """Each equation not `kept` keeps the factors that can be 0. That of index `split` gives a case for each."""

    split: int | None = None
    kept: tuple[Term, ...] = ()

    def premises(self, claim: Among) -> list[Among]:
        options = [[e] if e in self.kept else vanishing_factors(e, claim.domain) for e in claim.equations]
        cases = (found if i == self.split or not found else [mul(*found)] for i, found in enumerate(options))
        systems = (dict.fromkeys(e for e in case if e is not ZERO) for case in itertools.product(*cases))
        return [replace(claim, equations=tuple(system)) for system in systems]


class ByFormula(Rule):
    """An equation of degree 1 or 2 in a variable gives its value, or else its leading coefficient is 0."""

    equation: Term
    name: str

    def premises(self, claim: Among) -> Iterator[Among]:
        equation, name, degree = self.equation, self.name, total_degree(self.equation, [self.name])
        require(equation in claim.equations and degree in (1, 2), "neither linear nor quadratic")
        slope, rest = derivative(equation, name), tuple(e for e in claim.equations if e is not equation)
        a, b, c = (substitute(t, {name: 0}) for t in (derivative(slope, name) / 2, slope, equation))
        lead, lower = (b, c) if a is ZERO else (a, b * var(name) + c)
        roots = [-c / b] if a is ZERO else [(side * sqrt(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1)]
        for root in roots:
            yield from replace(claim, equations=rest).given({name: root}, Condition(lead, "!="), *conditions_of(root))
        if not lead.rational:
            yield replace(claim, equations=(*rest, lead, lower))


class RootsOf(Rule):
    """Each polynomial is in one variable, and is 0 at every solution. That leaves a case for each choice of roots."""

    polynomials: tuple[Term, ...]

    def premises(self, claim: Among) -> Iterator[Claim]:
        solved = Domain(tuple(Condition(equation, "==") for equation in claim.equations))
        yield from satisfied([Condition(p, "==") for p in self.polynomials], solved)
        rest = replace(claim, equations=tuple(e for e in claim.equations if e not in self.polynomials))
        for values in _candidates(self.polynomials, rest.solutions):
            yield from rest.given(values)


@lru_cache(maxsize=256)
def _candidates(polynomials: tuple[Term, ...], domain: Domain) -> list[dict[str, Term]]:
    """The choices of a root of each, but for those that balls show to lie outside the domain."""

    def may_hold(point: Mapping[str, arb]) -> bool:
        values = ((c, ball(c.term, point)) for c in domain.conditions if not c.when and c.free <= point.keys())
        return not any(value.is_finite() and Interval.around(value).violates(c.relation) for c, value in values)

    columns, balls = {}, dict[Term, arb]()
    with precision(BITS):
        for polynomial in polynomials:
            if (roots := polynomial_roots(polynomial)) is None:
                raise Rejected("not a polynomial in one name")
            (name,) = polynomial.free
            columns[name] = [root for root in roots if may_hold({name: ball(root, {}, balls)})]
        require(math.prod(map(len, columns.values())) <= MAX_CASES, "too many candidates")
        choices = (dict(zip(columns, roots, strict=True)) for roots in itertools.product(*columns.values()))
        return [values for values in choices if may_hold({name: balls[root] for name, root in values.items()})]


class Resultants(Rule):
    """A resultant of two polynomials is 0 wherever both are. So the names in `order` leave the domain's equations."""

    order: tuple[str, ...]

    def premises(self, goal: Sign) -> list[Claim]:
        equations = tuple(c.term for c in goal.domain.conditions if c.relation == "==" and not c.when)
        left = resultants(equations, self.order)
        require(goal.relation == "==" and any(term is goal.term or not term.free for term in left), "not a resultant")
        return []


@lru_cache(maxsize=256)
def resultants(equations: tuple[Term, ...], order: tuple[str, ...]) -> list[Term]:
    """Nonzero polynomials without those names, which are 0 wherever the polynomial equations are."""
    ring = Ring(equations)
    require(all(generator.op == "var" for generator in ring.generators), "not polynomials")
    left = [ring.quotient(equation)[0] for equation in equations]
    for index in (ring.generators.index(var(name)) for name in order):
        using = sorted((p for p in left if p.degrees()[index] > 0), key=lambda p: (p.degrees()[index], len(p)))
        left = [p for p in left if p.degrees()[index] <= 0]
        for other in using[1:]:
            require(using[0].total_degree() * other.total_degree() <= _MAX_DEGREE, "the degree is too high")
            if not (resultant := using[0].resultant(other, index)).is_zero():
                left.append(math.prod((p for p, _ in resultant.factor_squarefree()[1]), start=ring.one))
    return [ring.term(p) for p in sorted(left, key=lambda p: p.total_degree()) if not p.is_zero()]


class MultipleOf(Rule):
    """A sum of multiples of things that are 0 is 0. Each pair has such a thing, and what it is multiplied by."""

    pairs: tuple[tuple[Term, Term], ...]

    def premises(self, goal: Sign) -> list[Sign]:
        total = add(*(zero * weight for zero, weight in self.pairs))
        require(goal.relation == "==" and same(total, goal.term, goal.domain), "not a multiple")
        needs = [need for _, weight in self.pairs for need in defined(weight, goal.domain, goal.term)]
        return satisfied([Condition(zero, "==") for zero, _ in self.pairs], goal.domain) + needs


class Isolated(Rule):
    """Each cell holds no solution of these equations, or lies with one of `zeros` in a box that can hold no other.

    Each zero comes with its multiplicity, which may be above 1 in one variable. It leaves a case.
    """

    equations: tuple[Term, ...]
    zeros: tuple[tuple[Location, int], ...]
    cover: Cover
    implied: tuple[Condition, ...] = ()
    """What each solution meets. It can rule out a cell in which the equations have no bound."""

    def premises(self, claim: Among) -> Iterator[Claim]:
        equations, left = self.equations, []
        names = sorted(frozenset().union(*(equation.free for equation in equations)))
        require(set(equations) <= set(claim.equations) and len(equations) == len(names) > 0, "not a square system")
        for zero, order in self.zeros:
            require(zero.fits(names) and (order == 1 or (len(names) == 1 and order > 1)), "not a zero")
            site = site_at(zero, Domain())
            vanishing = (derived(e, names[0], k) for e in equations for k in range(order))
            yield from (*site.exists(), *site.meets(Condition(term, "==") for term in vanishing))
            yield from claim.given({x: v for x, v in zero.coordinates if v is not var(x)}, *zero.region)
        yield from satisfied(self.implied, claim.solutions)
        cuts = (*(c for c in claim.domain.others if not c.free.isdisjoint(names)), *self.implied)

        def test(cell: Box, k: int) -> tuple[()] | None:
            if k == PREMISE:
                left.append(Sign(equations[0], "!=", Domain(cell.conditions)))
                return ()
            if k >= JOINS:
                return () if joins(equations, cell, *self.zeros[k - JOINS]) else None
            return () if is_clear(equations, cuts, cell, k) else None

        check_cover(Box.of(claim.domain, names), self.cover, test)
        yield from left


def balls_around(cell: Box) -> dict[str, arb]:
    return {name: ends.low.union(ends.high) for name, ends in cell.intervals().items()}


@lru_cache(maxsize=100_000)
def is_clear(equations: tuple[Term, ...], conditions: tuple[Condition, ...], cell: Box, test: int) -> bool:
    """Whether that test shows that no solution in the cell meets the conditions."""
    with precision(BITS):
        if test == INTERVALS:
            return excluded(Ranges(cell.intervals()), (*conditions, *(Condition(e, "==") for e in equations)))
        if test == MODELS:
            return any((model := cell.model(e, 6 if len(equations) == 1 else 2)) and model.side() for e in equations)
        if not cell.bounded or (found := linearised(equations, balls_around(cell))) is None:
            return False
        values, jacobian, steps, inverse = found  # Each equation is 0 at a solution, and so is any combination.
        rows = (values + jacobian * steps).entries() + (inverse * values + (inverse * jacobian) * steps).entries()
        return any(row > 0 or row < 0 for row in rows)


@lru_cache(maxsize=20_000)
def joins(equations: tuple[Term, ...], cell: Box, zero: Location, order: int) -> bool:
    """Whether a box around the cell and the zero holds at most `order` zeros, counted with multiplicity (Rolle)."""
    with precision(BITS):
        hull = {name: side.union(site_at(zero, Domain()).balls[name]) for name, side in balls_around(cell).items()}
        last = [derived(equation, cell.names[0], order - 1) for equation in equations]
        return bool(cell.bounded and (order == 1 or linearised(equations, hull)) and krawczyk(last, hull))


def derived(term: Term, name: str, order: int) -> Term:
    return derived(derivative(term, name), name, order - 1) if order else term
