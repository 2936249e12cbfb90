"""The solutions of equations: one given exactly or in a small box, what is true there, and that there are no others."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import arb, arb_mat

from symgd.algebra.boxes import Box
from symgd.algebra.derivatives import derivative, gradient
from symgd.algebra.intervals import Interval, Ranges, range_on
from symgd.algebra.normal import polynomial_roots, same, standard
from symgd.algebra.points import holds, sign_on, vanishing_factors
from symgd.algebra.rings import Ring, total_degree
from symgd.algebra.tape import Tape
from symgd.core.atoms import conditions_of, sqrt
from symgd.core.balls import ball, precision, to_ball
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.exceptions import DomainError, Undecided
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ZERO, Term, add, mul, var
from symgd.kernel.formulas.cell_tests import Cover, check_cover, excluded, is_definite
from symgd.kernel.formulas.claims import Matrix, Sign, defined, satisfied, settled, strict_needs, substituted
from symgd.kernel.formulas.semidefinite import determinant, submatrix
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require

BITS = 400


@lru_cache(maxsize=256)
def _tapes(equations: tuple[Term, ...], names: tuple[str, ...]) -> tuple[Tape, Tape, list[str]]:
    needs = list(dict.fromkeys(need for equation in equations for need in strict_needs(equation, names)))
    slopes = [slope for equation in equations for slope in gradient(equation, names)]
    return Tape(equations, names), Tape([*(c.term for c in needs), *slopes], names), [c.relation for c in needs]


def linearised(equations: Sequence[Term], box: Mapping[str, arb]) -> tuple[arb_mat, arb_mat, arb_mat, arb_mat] | None:
    """F(c), J, x − c and a C near J⁻¹, if F is analytic on the box. There F(x) lies in F(c) + J·(x − c)."""
    values, slopes, relations = _tapes(tuple(equations), tuple(box))
    found, centre, size = slopes(list(box.values())), [side.mid() for side in box.values()], len(equations)
    is_analytic = all(v > 0 or (relation == "!=" and v < 0) for v, relation in zip(found, relations, strict=False))
    if not is_analytic or not all(value.is_finite() for value in found):
        return None
    jacobian, inverse = arb_mat(size, len(box), found[len(relations) :]), arb_mat(len(box), size)
    with suppress(ZeroDivisionError, ValueError):
        inverse = jacobian.mid().inv().mid()
    return arb_mat(size, 1, values(centre)), jacobian, arb_mat([[side - side.mid()] for side in box.values()]), inverse


def krawczyk(equations: Sequence[Term], box: Mapping[str, arb]) -> dict[str, arb] | None:
    """Krawczyk's test, for n analytic terms in n names: a box that holds every zero in `box`.

    It is given if ‖I − C·J‖ < 1 shows that there is at most one. If it lies within `box`, there is one.
    """
    if (found := linearised(equations, box)) is None:
        return None
    (values, jacobian, steps, inverse), size = found, range(len(box))
    residual = arb_mat([[int(i == j) for j in size] for i in size]) - inverse * jacobian
    if not all(sum(residual[i, j].abs_upper() for j in size) < 1 for i in size):
        return None
    step = residual * steps - inverse * values
    return {x: side.mid() + step[i, 0] for i, (x, side) in enumerate(box.items())}


class Location(Record):
    """`coordinates` are terms in the parameters and in the names of `box`, which stand for a zero of `system` in it."""

    coordinates: tuple[tuple[str, Term], ...]
    system: tuple[Term, ...] = ()
    box: tuple[tuple[str, Fraction, Fraction], ...] = ()

    def __post_init__(self) -> None:
        values, unknowns = dict(self.coordinates), {name for name, _, _ in self.box}
        require(len(values) == len(self.coordinates) and len(unknowns) == len(self.box) == len(self.system), "no point")
        require(all(values.get(name) is var(name) for name in unknowns), "the box is not for coordinates")
        require(all(equation.free <= unknowns for equation in self.system), "the system has other names")
        require(all(value.free & values.keys() <= unknowns for value in values.values()), "a coordinate is not given")

    @cached_property
    def region(self) -> tuple[Condition, ...]:
        ends = (gap for name, low, high in self.box for gap in (var(name) - low, high - var(name)))
        return *(Condition(gap, ">=") for gap in ends), *(Condition(equation, "==") for equation in self.system)

    def fits(self, variables: Iterable[str], parameters: Iterable[str] = ()) -> bool:
        values = dict(self.coordinates)
        return values.keys() == set(variables) and all(v.free <= {*values, *parameters} for v in values.values())


class Site:
    """A location, for the values of the parameters that `given` allows."""

    def __init__(self, point: Location, given: Domain) -> None:
        self.point, self.values, self.domain = point, dict(point.coordinates), given.where(*point.region)
        self.bits = max([BITS, *(low.numerator.bit_length() + 100 for _, low, _ in point.box)])
        with precision(self.bits):
            self.box = {name: to_ball(low).union(to_ball(high)) for name, low, high in point.box}
            self.balls = {x: ball(value, self.box) for x, value in self.values.items() if value.free <= self.box.keys()}
        self._known: dict[Term, arb] = {}

    @cached_property
    def is_isolated(self) -> bool:
        """Whether the system has exactly one zero in the box."""
        with precision(self.bits):
            step = krawczyk(self.point.system, self.box) if self.box else {}
            return step is not None and all(to_ball(a) < step[x] < to_ball(b) for x, a, b in self.point.box)

    def exists(self) -> Iterator[Claim]:
        require(self.is_isolated, "the box is not shown to hold one zero")
        return self.meets(need for value in self.values.values() for need in conditions_of(value))

    def enclose(self, term: Term) -> arb:
        """It is finite only if the term is defined there, and does not depend on a parameter."""
        with precision(self.bits):
            return ball(term, self.balls, self._known) if term.free <= self.balls.keys() else arb.nan()

    def side(self, value: Term) -> int | None:
        """The sign of a term in the parameters and the names of the box."""
        near = self.enclose(value)
        if near > 0 or near < 0:
            return 1 if near > 0 else -1
        values = range_on(value, self.domain)
        return 1 if values.satisfies(">") else -1 if values.violates(">=") else sign_on(self.domain)(value)

    def meets(self, conditions: Iterable[Condition]) -> Iterator[Claim]:
        """Claims by which the conditions are defined and true there."""
        for c in (c for c in conditions if c not in self.point.region):
            near = arb.nan() if c.when or isinstance(c, Kind) else self.enclose(c.term)
            if near.is_finite() and Interval.around(near).satisfies(c.relation):
                continue
            with suppress(Undecided):
                if not self.box and c.free <= self.balls.keys():
                    require(holds([c], self.values), "a condition fails there")
                    continue
            require(not isinstance(c, Kind), "the number may not be of that kind")
            yield from satisfied([c], self.domain, self.values)


site_at = lru_cache(maxsize=4096)(Site)


def positive_definite(site: Site, matrix: Matrix) -> Iterator[Claim]:
    """A symmetric matrix is so at the site: by balls, or by its leading minors."""
    with precision(site.bits):
        is_plain = is_definite([site.enclose(entry) for i, row in enumerate(matrix) for entry in row[i:]], len(matrix))
    minors = (determinant(submatrix(matrix, range(k + 1))) for k in range(0 if is_plain else len(matrix)))
    return site.meets(Condition(minor, ">") for minor in minors)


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
