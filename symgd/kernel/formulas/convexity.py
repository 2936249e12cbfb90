"""The rules that show a term convex from the way that it is built."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from symgd.algebra.derivatives import derivative
from symgd.algebra.normal import same
from symgd.algebra.rings import total_degree
from symgd.core.atoms import apply, log
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ONE, ZERO, Term, add, factors, mul, split_power, summands, var
from symgd.kernel.formulas.claims import Convex, Curved, Differentiable, Sign, analytic, defined, is_affine, satisfied
from symgd.kernel.formulas.signs import ORDERS, eliminated
from symgd.kernel.theorems import Claim, Record, Rule, require

Values = tuple[tuple[str, Term], ...]


@lru_cache(maxsize=256)
def parameters_only(domain: Domain, variables: tuple[str, ...]) -> Domain:
    return Domain(tuple(c for c in domain.conditions if c.free.isdisjoint(variables)))


def convex_set(domain: Domain, variables: tuple[str, ...]) -> list[Claim]:
    """Each condition bounds from below a function that is affine, or concave where the conditions before it hold."""
    moving = [c for c in domain.conditions if not c.free.isdisjoint(variables)]
    require(all(not c.when and c.relation in ORDERS for c in moving), "not an inequality")
    curved = {c: i for i, c in enumerate(moving) if not is_affine(c.term, variables)}
    earlier = {c: tuple(other for other in domain.conditions if curved.get(other, -1) < i) for c, i in curved.items()}
    return [Convex(-c.term, variables, Domain(conditions)) for c, conditions in earlier.items()]


def interior(domain: Domain, variables: tuple[str, ...], inside: Values) -> tuple[Domain, list[Claim]]:
    """The domain with its inequalities made strict, and what shows that to be open, convex and dense in it.

    That is Slater's condition: the inequalities are concave, and all hold strictly at the point `inside`.
    """
    values = dict(inside)
    require(values.keys() == set(variables) and all(v.free.isdisjoint(values) for v in values.values()), "not a point")
    strict = {c: Condition(c.term, ">") for c in domain.conditions if not c.free.isdisjoint(variables)}
    goals = [*convex_set(domain, variables), *satisfied(strict.values(), domain, values)]
    goals += [goal for value in values.values() for goal in defined(value, domain)]
    return Domain(tuple(strict.get(c, c) for c in domain.conditions)), goals


class Restate(Rule):
    """The domain is the same set as `simple`, whose form shows it convex. `inside` is an interior point."""

    simple: Domain
    inside: Values | None

    def premises(self, goal: Curved) -> list[Claim]:
        goals: list[Claim] = [Convex(goal.term, goal.variables, self.simple), *convex_set(self.simple, goal.variables)]
        if goal.smooth is not None:
            inner, needed = interior(self.simple, goal.variables, self.inside or ())
            goals += [Differentiable(goal.smooth, goal.variables, inner), *needed]
        goals += satisfied(goal.domain.conditions, self.simple)
        return [*goals, *satisfied(self.simple.conditions, goal.domain)]


class Fix(Rule):
    """Put in the value, affine in the other variables, that the domain forces on one."""

    name: str

    def premises(self, goal: Curved) -> list[Claim]:
        values, domain = eliminated(self.name, goal.domain)
        require(self.name in goal.variables and is_affine(values[self.name], goal.variables), "not affine")
        smooth = goal.smooth and substitute(goal.smooth, values)
        variables = tuple(name for name in goal.variables if name != self.name)
        # Substitution may cancel what a condition needs, so the smaller domain must lift back into the old one.
        lifts = satisfied(goal.domain.conditions, domain, values)
        smaller = Curved(substitute(goal.term, values), smooth, variables, domain)
        return [smaller, *lifts, *defined(goal.term, goal.domain)]


class Affine(Rule):
    """An affine function is convex."""

    def premises(self, goal: Convex) -> list[Claim]:
        require(is_affine(goal.term, goal.variables), "not affine")
        return [*defined(goal.term, goal.domain)]


class Combination(Rule):
    """A sum of convex functions with weights ≥ 0 is convex. With one part, this rewrites the function."""

    parts: tuple[tuple[Term, Term], ...]
    """Pairs of a weight, free of the variables, and a function."""

    def premises(self, goal: Convex) -> list[Claim]:
        require(same(add(*(weight * part for weight, part in self.parts)), goal.term, goal.domain), "another function")
        goals: list[Claim] = [replace(goal, term=part) for _, part in self.parts]
        for weight, _ in self.parts:
            require(weight.free.isdisjoint(goal.variables), "a weight varies")
            goals += satisfied([Condition(weight, ">=")], goal.domain)
        return [*goals, *defined(goal.term, goal.domain)]


class Largest(Rule):
    """The larger of two convex functions is convex; |u| is the larger of u and −u, and −min(a, b) that of −a and −b."""

    def premises(self, goal: Convex) -> list[Claim]:
        term, opposite = goal.term, -goal.term
        require(term.op in ("max", "abs") or opposite.op == "min", "not a maximum")
        parts = {"max": term.args, "abs": (*term.args, -add(*term.args))}.get(term.op) or [-a for a in opposite.args]
        return [replace(goal, term=part) for part in parts]


class Norm(Rule):
    """A quadratic that is nowhere negative is a sum of squares of affine functions, so its root is a norm of those."""

    def premises(self, goal: Convex) -> list[Claim]:
        require(goal.term.op == "pow" and goal.term.args[1] is HALF, "not a square root")
        square, everywhere = goal.term.args[0], parameters_only(goal.domain, goal.variables)
        require(total_degree(square, goal.variables) in (0, 1, 2), "not a quadratic")
        return [Sign(square, ">=", everywhere), *defined(square, everywhere)]


def exponents(logarithm: Term, variables: tuple[str, ...]) -> list[tuple[Term, Term]] | None:
    """For log Σ wᵢ·exp(uᵢ) with affine uᵢ, and wᵢ free of the variables, each wᵢ and uᵢ."""
    found = []
    for part in summands(logarithm.args[0]) if logarithm.op == "log" else ():
        moving = [f for f in factors(part) if not f.free.isdisjoint(variables)]
        powers = list(map(split_power, moving))
        if not all(base.op == "exp" and is_affine(base.args[0], variables) for base, _ in powers):
            return None
        weight = mul(*(f for f in factors(part) if f not in moving))
        found.append((weight, add(*(k * base.args[0] for base, k in powers))))
    return found if len(found) > 1 else None


class LogSumExp(Rule):
    """For c ≥ 0, g − c·log Σ wᵢ·exp(uᵢ) is convex if g − c·(uᵢ − uⱼ)²/8 is, for every pair.

    Along a line, the logarithm's second derivative is a variance of the slopes of the uᵢ. By Popoviciu's inequality
    that is at most a quarter of the square of their range, and one pair gives the range on the whole line.
    """

    weight: Term
    logarithm: Term

    def premises(self, goal: Convex) -> list[Claim]:
        parts = exponents(self.logarithm, goal.variables) or []
        require(parts and self.weight.free.isdisjoint(goal.variables), "not a multiple of a log-sum-exp")
        rest = goal.term + self.weight * self.logarithm
        pairs = itertools.combinations((u for _, u in parts), 2)
        signs = [Condition(self.weight, ">="), *(Condition(w, ">") for w, _ in parts)]
        goals = [replace(goal, term=rest - self.weight * (u - v) ** 2 / 8) for u, v in pairs]
        needed = [*defined(self.logarithm, goal.domain), *defined(goal.term, goal.domain)]
        return [*goals, *satisfied(signs, goal.domain), *needed]


class Argument(Record):
    """The inner function `term`, which the outer one calls `name`, with values in `span`."""

    name: str
    term: Term
    span: Span
    trend: int
    """0 if it is affine; 1 if it is convex and the outer function rises in it; -1 if concave and that falls."""


class Composition(Rule):
    """A convex function of arguments that are each affine, convex where it rises, or concave where it falls."""

    outer: Term
    arguments: tuple[Argument, ...]

    def premises(self, goal: Convex) -> list[Claim]:
        return self._scaled(goal, ONE)

    def _scaled(self, goal: Convex, scale: Term) -> list[Claim]:
        values = {a.name: a.term if scale is ONE else a.term / scale for a in self.arguments}
        taken = goal.term.free.union(goal.domain.free, goal.variables)
        require(len(values) == len(self.arguments) and taken.isdisjoint(values), "the names are not new")
        require(self.outer.free.isdisjoint(goal.variables), "the outer function holds a variable")
        ends = [end for a in self.arguments for end in (a.span.low, a.span.high) if end is not None]
        require(not any(end.free for end in ends), "an end of a span is not constant")
        require(same(scale * substitute(self.outer, values), goal.term, goal.domain), "another function")
        ranges = [c for a in self.arguments for c in a.span.conditions(a.name)]
        box = parameters_only(goal.domain, goal.variables).where(*ranges)
        goals: list[Claim] = [Convex(self.outer, tuple(values), box)]
        for a in self.arguments:
            require(a.trend in (1, -1) or is_affine(a.term, goal.variables), "not affine")
            if a.trend in (1, -1):
                goals += [replace(goal, term=a.trend * a.term), *self._monotone(a, box)]
            goals += defined(a.term, goal.domain)
        return [*goals, *satisfied(ranges, goal.domain, values), *defined(goal.term, goal.domain)]

    def _monotone(self, a: Argument, box: Domain) -> list[Sign]:
        """A convex function rises throughout if it is least at its left end, or bounded above towards −∞."""
        u, span, outer = var(a.name), a.span, self.outer
        ends = (span.low, span.low_open), (span.high, span.high_open)
        (first, is_open), (last, _) = ends if a.trend > 0 else reversed(ends)
        if first is None:
            anchor = ZERO if last is None else last - a.trend
            before = box.where(Condition(a.trend * (anchor - u), ">="))
            return [Sign(substitute(outer, {a.name: anchor}) - outer, ">=", before)]
        if not is_open:
            return [Sign(outer - substitute(outer, {a.name: first}), ">=", box)]
        return [Sign(a.trend * derivative(outer, a.name), ">=", box), *analytic(outer, [a.name], box)]


class Perspective(Composition):
    """If g is convex, so is t·g(u/t) for an affine t > 0. It rises and falls in u as g does."""

    scale: Term

    def premises(self, goal: Convex) -> list[Claim]:
        require(is_affine(self.scale, goal.variables), "the scale is not affine")
        return [*satisfied([Condition(self.scale, ">")], goal.domain), *self._scaled(goal, self.scale)]


Powers = list[tuple[Term, Term]]


def powers(term: Term, exponent: Term = ONE) -> Iterator[tuple[Term, Term]]:
    """Bases and exponents whose powers multiply to the term, wherever it is defined and no base is negative."""
    for factor in factors(term):
        if factor.op != "pow":
            yield factor, exponent
        elif (whole := factor.args[1].integer) is not None and whole % 2 == 0:
            yield apply("abs", factor.args[0]), whole * exponent
        else:
            yield from powers(factor.args[0], factor.args[1] * exponent)


def _moving(term: Term, goal: Convex, relation: str) -> tuple[Powers, list[Claim]]:
    """The powers that hold a variable; and that each of their bases is `relation` 0, and no other base is negative."""
    found, signs = [], []
    for base, exponent in powers(term):
        moves = not (base.free.isdisjoint(goal.variables) and exponent.free.isdisjoint(goal.variables))
        found += [(base, exponent)] * moves
        signs.append(Condition(base, relation if moves else ">="))
    return found, [*satisfied(signs, goal.domain)]


def _root(parts: Powers, exponent: Term) -> Term:
    return mul(*(base ** (k * exponent) for base, k in parts))


class LogConvex(Rule):
    """If the logarithm of each positive aᵢ is convex and wᵢ ≥ 0, then so are log Σ wᵢaᵢ (log-sum-exp) and Σ wᵢaᵢ.

    The logarithm of a product is the sum of those of its factors, and −log a is log(1/a).
    """

    def premises(self, goal: Convex) -> list[Claim]:
        term, side = (-goal.term, -1) if (-goal.term).op == "log" else (goal.term, 1)
        inner = term.args[0] if term.op == "log" else term
        goals: list[Claim] = [*defined(goal.term, goal.domain)]
        for part in summands(inner) if side > 0 else (inner,):
            parts, signs = _moving(part, goal, ">")
            goals += [replace(goal, term=add(*(side * k * log(base) for base, k in parts))), *signs]
        return goals


class Minkowski(Rule):
    """For aᵢ, wᵢ ≥ 0, (Σ wᵢaᵢ)ʳ is the weighted 1/r-norm of the aᵢʳ, and it rises in each of them.

    So for 0 < r ≤ 1 it is convex if they are. For r ≥ 1 or r ≤ 0, as in a harmonic mean, it is concave if they are.
    """

    def premises(self, goal: Convex) -> list[Claim]:
        term, side = (goal.term, 1) if goal.term.op == "pow" else (-goal.term, -1)
        require(term.op == "pow" and term.args[1].free.isdisjoint(goal.variables), "not a fixed power")
        total, r = term.args
        orders = [Condition(r, ">"), Condition(1 - r, ">=")] if side > 0 else [Condition(r * (r - 1), ">=")]
        goals: list[Claim] = [*defined(term, goal.domain), *satisfied(orders, goal.domain)]
        for part in summands(total):
            parts, signs = _moving(part, goal, ">=")
            goals += [replace(goal, term=side * _root(parts, r)), *signs]
        return goals


class GeometricMean(Rule):
    """A product of powers of concave functions ≥ 0 is concave, if the exponents are ≥ 0 and add up to at most 1."""

    def premises(self, goal: Convex) -> list[Claim]:
        parts, signs = _moving(-goal.term, goal, ">=")
        require(all(k.free.isdisjoint(goal.variables) for _, k in parts), "an exponent varies")
        shares = [Condition(k, ">=") for _, k in parts] + [Condition(1 - add(*(k for _, k in parts)), ">=")]
        concave = [replace(goal, term=-base) for base, _ in parts]
        return [*satisfied(shares, goal.domain), *signs, *concave, *defined(goal.term, goal.domain)]


class Quotient(Rule):
    """For convex g ≥ 0 and concave hᵢ > 0, gˢ/Π hᵢ^kᵢ is convex if kᵢ > 0 and s = 1 + Σ kᵢ, as g²/h is.

    It is the perspective of the power s, at g and the geometric mean of the hᵢ, and it rises in g and falls in that.
    """

    def premises(self, goal: Convex) -> list[Claim]:
        parts, signs = _moving(goal.term, goal, ">=")
        below = [(base, k) for base, k in parts if (k.rational or 0) < 0]
        above = _root([part for part in parts if part not in below], 1 / (1 - add(*(k for _, k in below))))
        signs += satisfied([Condition(base, ">") for base, _ in below], goal.domain)
        concave = [replace(goal, term=-base) for base, _ in below]
        return [*signs, replace(goal, term=above), *concave, *defined(goal.term, goal.domain)]
