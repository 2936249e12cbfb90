"""The convex functions that are built from products of powers: log-sum-exp, p-norms, means and quotients."""

from collections.abc import Iterator
from dataclasses import replace

from symgd.core.atoms import apply, log
from symgd.core.conditions import Condition
from symgd.core.terms import ONE, Term, add, factors, mul, summands
from symgd.kernel.formulas.claims import Convex
from symgd.kernel.formulas.regularity import defined, satisfied
from symgd.kernel.theorems import Claim, Rule, require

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
