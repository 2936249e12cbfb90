"""The rules that go through derivatives: the Hessian test, its form for functions with kinks, bounds on a Hessian one
summand at a time, and differentiability."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import flint
from flint import arb

from symgd.algebra.derivatives import gradient, hessian, quadratic_matrix
from symgd.algebra.intervals import INFINITY, Nowhere, Ranges, enclose, evident
from symgd.algebra.normal import same
from symgd.algebra.points import sign, value_at
from symgd.algebra.rings import total_degree
from symgd.core.atoms import needs
from symgd.core.balls import dot, precision, to_ball, to_fmpq
from symgd.core.domain import Condition, Domain
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ZERO, Term, add, mul, num, summands, var
from symgd.kernel.formulas import claims
from symgd.kernel.formulas.cell_tests import is_empty
from symgd.kernel.formulas.claims import Convex, Differentiable, Semidefinite, Sign, analytic, defined, satisfied
from symgd.kernel.formulas.convexity import Values, exponents, interior, parameters_only
from symgd.kernel.formulas.semidefinite import rational
from symgd.kernel.theorems import Claim, Record, Rule, require

MAX_CELLS = 64


def _curving_up(term: Term, variables: tuple[str, ...], domain: Domain) -> Semidefinite:
    return Semidefinite(hessian(term, [name for name in variables if name in term.free]), domain)


def _rank(forms: Iterable[Term], variables: tuple[str, ...]) -> int:
    """The codimension, at least, of the set on which all these terms vanish."""
    rows = [gradient(form, variables) for form in forms if claims.is_affine(form, variables)]
    rational = [[to_fmpq(entry.value) for entry in row] for row in rows if all(entry.op == "num" for entry in row)]
    return int(flint.fmpq_mat(rational).rank()) if rational else 0


class Hessian(Rule):
    """A twice differentiable function with a positive semidefinite Hessian is convex.

    Given an interior point `inside`, continuity is enough on the boundary, and also where all the affine forms in
    `avoided` vanish: almost every segment misses a set of codimension 2.
    """

    inside: Values | None = None
    avoided: tuple[Term, ...] = ()

    def premises(self, goal: Convex) -> list[Claim]:
        domain: Domain = goal.domain
        goals: list[Claim] = []
        if self.inside is not None:
            domain, goals = interior(domain, goal.variables, self.inside)
            goals += claims.continuous(goal.term, goal.variables, goal.domain)
            if self.avoided:
                require(_rank(self.avoided, goal.variables) >= 2, "too large a set is left out")
                distance = add(*(form**2 for form in self.avoided))
                # Each form by itself, since a square can hide an undefined root.
                goals += [needed for form in self.avoided for needed in defined(form, domain)]
                domain = domain.where(Condition(distance, ">"))
        piece = claims.settled(goal.term, domain)
        regular = [*analytic(piece, goal.variables, domain), *defined(goal.term, domain)]
        return [_curving_up(piece, goal.variables, domain), *regular, *goals]


class Cell(Record):
    """Where all the `tests` are positive, the function is `piece`."""

    piece: Term
    tests: tuple[Term, ...]

    def within(self, domain: Domain, relation: str) -> Domain:
        return domain.where(*(Condition(test, relation) for test in self.tests))


def cells(term: Term, variables: tuple[str, ...], domain: Domain) -> tuple[list[Cell], list[Claim]]:
    """The pieces of a function with kinks, and what shows that they are analytic and that their cells are dense."""
    goals: list[Claim] = []

    def split(cell: Cell) -> Iterator[Cell]:
        region, closed = cell.within(domain, ">"), cell.within(domain, ">=")
        if is_empty(region):
            return
        piece = claims.settled(cell.piece, region)
        test = claims.first_test(piece, variables)
        goals.extend(analytic(test or piece, variables, closed))
        if test is None:
            yield Cell(piece, cell.tests)
            return
        require(len(cell.tests) < 12, "too many kinks")
        if not _is_polynomial(test, variables):
            steepness = add(*(slope**2 for slope in gradient(test, variables)))
            goals.append(Sign(steepness, ">", region.where(Condition(test, "=="))))
        for side in (test, -test):
            yield from split(Cell(piece, (*cell.tests, side)))

    found = list(itertools.islice(split(Cell(term, ())), MAX_CELLS + 1))
    require(len(found) <= MAX_CELLS, "too many kinks")
    return found, goals


def _is_polynomial(test: Term, variables: tuple[str, ...]) -> bool:
    """Whether this is a polynomial in the variables alone that is not zero. Then it vanishes on no open set."""
    if not test.free <= set(variables) or total_degree(test, variables) is None:
        return False
    return bool(sign(value_at(test, {name: num(Fraction(7 + 4**i, 13)) for i, name in enumerate(variables)})))


class Pieces(Rule):
    """A continuous function made of analytic pieces is differentiable if their gradients agree where they meet.

    It is convex if each piece is, and the slope across each border jumps upwards: then its slope rises along almost
    every segment. Such segments miss the sets of codimension 2 in which more distant cells touch.
    """

    inside: Values | None = None

    def premises(self, goal: Convex | Differentiable) -> list[Claim]:
        variables, is_convex = goal.variables, isinstance(goal, Convex)
        domain, goals = interior(goal.domain, variables, self.inside or ()) if is_convex else (goal.domain, [])
        found, regular = cells(goal.term, variables, domain)
        main: list[Claim] = [_curving_up(c.piece, variables, c.within(domain, ">")) for c in found if is_convex]
        for a, b in itertools.combinations(found, 2):
            borders = [test for test in a.tests if -test in b.tests]
            face = b.within(a.within(domain, ">="), ">=").where(*(Condition(test, "==") for test in borders))
            if is_empty(face) or (is_convex and _rank(borders, variables) >= 2):
                continue
            jump, inward = gradient(a.piece - b.piece, variables), gradient(borders[0], variables)
            rise = add(*(j * n for j, n in zip(jump, inward, strict=True)))
            if not is_convex:
                main += [Sign(component, "==", face) for component in jump if component is not ZERO]
            elif any(not n.free and sign(n) for n in inward):
                main.append(Sign(rise, ">=", face))
            else:  # Where the test's gradient vanishes it shows no direction, and there must be no jump.
                main.append(Sign(rise, ">", face.where(Condition(add(*(j**2 for j in jump)), ">"))))
        return [*main, *regular, *goals, *claims.continuous(goal.term, variables, goal.domain)]


class Analytic(Rule):
    """A formula is differentiable where it stays off its kinks and strictly inside the domain of each operation."""

    rewritten: Term | None = None

    def premises(self, goal: Differentiable) -> list[Claim]:
        if self.rewritten is None:
            piece = claims.settled(goal.term, goal.domain)
            return [*analytic(piece, goal.variables, goal.domain), *defined(goal.term, goal.domain)]
        require(same(self.rewritten, goal.term, goal.domain), "another function")
        return [replace(goal, term=self.rewritten), *defined(goal.term, goal.domain)]


class Chain(Rule):
    """The sum, product and chain rules. For p > 1, also uᵖ, |u|ᵖ and max(u, 0)ᵖ are differentiable in u at 0."""

    parts: tuple[Term, ...] = ()
    """Another way to cut a sum."""

    def premises(self, goal: Differentiable) -> list[Claim]:
        term = goal.term
        if self.parts:
            require(add(*self.parts) is term, "the parts do not add up")
            return [replace(goal, term=part) for part in self.parts]
        require(term.args and as_branch(term) is None, "a kink")
        if term.op == "pow" and not term.args[1].free and evident(Condition(term.args[1] - 1, ">"), goal.domain):
            base = term.args[0]
            flat = base.op == "abs" or (base.op == "max" and base.args[0] is ZERO)
            return [replace(goal, term=base.args[-1] if flat else base), *defined(term, goal.domain)]
        strict = [Condition(c.term, c.relation.replace(">=", ">")) for c in needs(term.op, term.args) if not c.when]
        return [*(replace(goal, term=argument) for argument in term.args), *satisfied(strict, goal.domain)]


class Inner(Rule):
    """The chain rule: a function that is differentiable everywhere, of differentiable `values` for its names."""

    outer: Term
    values: Values

    def premises(self, goal: Differentiable) -> list[Claim]:
        values, fixed = dict(self.values), parameters_only(goal.domain, goal.variables)
        require(self.outer.free.isdisjoint(goal.variables) and fixed.free.isdisjoint(values), "the names are not new")
        require(same(substitute(self.outer, values), goal.term, goal.domain), "another function")
        goals: list[Claim] = [Differentiable(self.outer, tuple(values), fixed), *defined(goal.term, goal.domain)]
        return goals + [replace(goal, term=value) for value in values.values()]


def bowl(bend: Term | Fraction, names: tuple[str, ...]) -> Term:
    return add(*(mul(bend, Fraction(1, 2), var(name) ** 2) for name in names))


class Majorised(Rule):
    """q + Σ wᵢ·gᵢ is convex, for quadratics q and qᵢ and weights wᵢ ≥ 0, if each gᵢ + qᵢ is and ∇²q ⪰ Σ wᵢ·∇²qᵢ."""

    parts: tuple[tuple[Term, Term, Term], ...]
    """Each wᵢ, gᵢ and qᵢ."""

    def premises(self, goal: Convex) -> list[Claim]:
        require(all(w.free.isdisjoint(goal.variables) for w, _, _ in self.parts), "a weight varies")
        rest = add(goal.term, *(-w * piece for w, g, q in self.parts for piece in (*summands(g), *summands(q))))
        require(total_degree(rest, goal.variables) in (0, 1, 2), "not a quadratic")
        room = Semidefinite(hessian(rest, goal.variables), goal.domain)
        signs = satisfied((Condition(w, ">=") for w, _, _ in self.parts), goal.domain)
        lifted = (Convex(g + q, goal.variables, goal.domain) for _, g, q in self.parts)
        return [room, *lifted, *signs, *defined(goal.term, goal.domain)]


class Bordered(Rule):
    """½·(x, 1)ᵀM(x, 1) is not negative if M is semidefinite."""

    def premises(self, goal: Sign) -> list[Claim]:
        matrix = quadratic_matrix(goal.term, tuple(sorted(goal.term.free)))
        require(matrix and goal.relation == ">=", "not that a quadratic is at least 0")
        return [Semidefinite(matrix or (), goal.domain)]


class Variance(Rule):
    """c/2·‖x‖² − log Σ wᵢ·exp(aᵢᵀx + bᵢ) is convex if each ‖aᵢ − aⱼ‖² ≤ 4c, for the reason given in `LogSumExp`."""

    bend: Fraction

    def premises(self, goal: Convex) -> list[Claim]:
        names = tuple(name for name in goal.variables if name in goal.term.free)
        parts = exponents(bowl(self.bend, names) - goal.term, names) or []
        require(parts and names, "not a log-sum-exp")
        rows = rational(tuple(gradient(u, names) for _, u in parts))
        gram, most = (rows * rows.transpose()).tolist(), 4 * to_fmpq(self.bend)
        require(all(a[i] + gram[j][j] - 2 * a[j] <= most for i, a in enumerate(gram) for j in range(i)), "too wide")
        return [*satisfied((Condition(w, ">") for w, _ in parts), goal.domain), *defined(goal.term, goal.domain)]


class Magnitudes(Rule):
    """c/2·‖x‖² + g is convex if g is analytic, and ‖∇²g‖ ≤ c. The `facts` narrow the ranges of its parts."""

    bend: Fraction
    facts: tuple[Condition, ...] = ()

    def premises(self, goal: Convex) -> list[Claim]:
        part = goal.term - bowl(self.bend, tuple(name for name in goal.variables if name in goal.term.free))
        with precision(64):
            require(hessian_norm(part, goal.variables, goal.domain.where(*self.facts)) <= to_ball(self.bend), "too low")
        regular = [*analytic(part, goal.variables, goal.domain), *defined(goal.term, goal.domain)]
        return [*regular, *satisfied(self.facts, goal.domain)]


def hessian_norm(term: Term, variables: tuple[str, ...], domain: Domain) -> arb:
    """A bound, wherever the term is analytic, by the chain rule and the triangle inequality. It takes linear time."""
    ranges, names = Ranges.over(domain), frozenset(variables)

    @cache
    def norms(t: Term) -> tuple[arb, arb]:
        """Of the gradient and of the Hessian."""
        if t.op == "var" or t.free.isdisjoint(names):
            return arb(int(not t.free.isdisjoint(names))), arb(0)
        if t.op == "add":
            return sum(norms(a)[0] for a in t.args), sum(norms(a)[1] for a in t.args)
        args = (mul(*t.args[::2]), mul(*t.args[1::2])) if t.op == "mul" else t.args
        inner = {str(k): a for k, a in enumerate(args) if a.free}
        outer = rebuild(t, [var(str(k)) if a.free else a for k, a in enumerate(args)])
        box, slope, bend = {k: ranges(a) for k, a in inner.items()}, arb(0), arb(0)
        slopes = [norms(a)[0] for a in inner.values()]
        for a, partial in zip(inner.values(), gradient(outer, [*box]), strict=True):
            first, *second = (enclose(d, box).magnitude().high for d in (partial, *gradient(partial, [*box])))
            slope, bend = slope + first * norms(a)[0], bend + first * norms(a)[1] + norms(a)[0] * dot(second, slopes)
        return slope, bend

    with suppress(Nowhere):
        return norms(term)[1]
    return INFINITY
