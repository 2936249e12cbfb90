"""The real solutions of a system of equations, by exact steps as far as they go, and then by subdivision."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from symgd.algebra.algebraic import standard
from symgd.algebra.cells import Grid
from symgd.algebra.derivatives import derivative
from symgd.algebra.joints import polynomial_roots, sign_on, vanishing_factors
from symgd.algebra.maxima import Guess
from symgd.algebra.points import sign
from symgd.core.balls import ball, precision
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term
from symgd.kernel.critical.elimination import as_polynomials, by_resultants, by_z3
from symgd.kernel.critical.isolation import BITS, Refine, Zero, isolate

_MAX_CASES = 2000


class Solver:
    """Every zero that `solve` returns is a solution if it lies in the domain, where the equations must be defined.

    While `gaps` is empty, no solution in the domain has been missed. Names that are not solved for are parameters.
    """

    def __init__(self, refine: Refine, guess: Guess) -> None:
        self._refine, self._guess = refine, guess
        self._cases = 0
        self.gaps: dict[str, None] = {}
        self.asked_z3 = False

    def solve(self, equations: Sequence[Term], names: Sequence[str], domain: Domain) -> list[Zero]:
        self._cases += 1
        if self._cases > _MAX_CASES:
            return self._give_up("the equations split into too many cases")
        options = [vanishing_factors(equation, domain) for equation in equations]
        if not all(options) or _is_empty(domain):
            return []
        options = sorted((choices for choices in options if ZERO not in choices), key=len)
        system = list(dict.fromkeys(choices[0] for choices in options if len(choices) == 1))
        products = [math.prod(choices[1:], start=choices[0]) for choices in options if len(choices) > 1]
        if (found := self._eliminate(system, products, names, domain)) is not None:
            return found
        if products:
            choices = options[len(options) - len(products)]
            return [z for factor in choices for z in self.solve([*system, factor, *products[1:]], names, domain)]
        return self._irreducible(system, names, domain)

    def _eliminate(
        self, system: list[Term], rest: list[Term], names: Sequence[str], domain: Domain
    ) -> list[Zero] | None:
        """Solve one equation for a name in which it is linear, or which is its only name."""
        for equation in sorted(system, key=lambda t: len(t.free)):
            others = [*(other for other in system if other is not equation), *rest]
            for name in (name for name in names if name in equation.free):
                slope = derivative(equation, name)
                if name not in slope.free and sign_on(domain)(slope) in (1, -1):
                    return self._with(name, -substitute(equation, {name: 0}) / slope, others, names, domain)
        for equation in system:
            if len(equation.free) == 1 and equation.free <= set(names) and len(system) + len(rest) <= len(names):
                roots = polynomial_roots(equation)
                others = [*(other for other in system if other is not equation), *rest]
                (name,) = equation.free
                if roots is not None and (all(r.op == "num" for r in roots) or all(name not in o.free for o in others)):
                    return [zero for root in roots for zero in self._with(name, root, others, names, domain)]
        return None

    def _with(self, name: str, value: Term, others: list[Term], names: Sequence[str], domain: Domain) -> list[Zero]:
        try:
            conditions = [
                Condition(substitute(c.term, {name: value}), c.relation) for c in domain.conditions if not c.when
            ]
            equations = [substitute(equation, {name: value}) for equation in others]
        except DomainError:
            return []
        rest = self.solve(equations, [other for other in names if other != name], Domain(tuple(conditions)))
        return [extended for zero in rest if (extended := _extended(zero, name, value)) is not None]

    def _irreducible(self, system: list[Term], names: Sequence[str], domain: Domain) -> list[Zero]:
        if not names and not system:
            return [Zero({}, {})]
        if any(not equation.free or not equation.free <= set(names) for equation in system):
            return self._give_up("the solutions depend on a parameter, or on a constant that may be 0")
        if (found := self._one_name_first(system, names, domain)) is not None:
            return found
        if idle := [name for name in names if all(name not in equation.free for equation in system)]:
            with precision(64):
                grid = Grid(idle[:1], domain)
            found = self._with(idle[0], grid.corner(grid.middle(grid.whole))[idle[0]], system, names, domain)
            if found or system or domain.others:
                self._give_up("the solutions are not isolated: one point stands for each curve or surface of them")
            return found
        samples: list[Zero] = []
        if (converted := as_polynomials(system)) is not None:
            if (solved := by_resultants(system, *converted)) is not None:
                return solved
            samples, complete = by_z3(*converted)
            if complete:
                self.asked_z3 = True
                return samples
        if len(system) != len(names):
            self._give_up("the equations are dependent, so their solutions may form a curve or a surface")
            return samples
        return samples + self._subdivided(system, names, domain)

    def _subdivided(self, system: Sequence[Term], names: Sequence[str], domain: Domain) -> list[Zero]:
        zeros, complete = isolate(system, names, domain, self._refine, self._guess)
        if not complete:
            self._give_up("subdivision did not cover the whole domain; a smaller, bounded one would help")
        return zeros

    def _one_name_first(self, system: list[Term], names: Sequence[str], domain: Domain) -> list[Zero] | None:
        """Substitute the zeros of an equation in one name, if they all have closed forms."""
        for equation in system if len(system) > 1 else ():
            if len(equation.free) == 1 and polynomial_roots(equation) is None:
                (name,) = equation.free
                line = Domain(tuple(c for c in domain.conditions if c.free == equation.free))
                zeros, complete = isolate([equation], [name], line, self._refine, self._guess)
                roots = [zero.exact[name] for zero in zeros if zero.exact]
                if complete and len(roots) == len(zeros):
                    others = [other for other in system if other is not equation]
                    return [zero for root in roots for zero in self._with(name, root, others, names, domain)]
        return None

    def _give_up(self, reason: str) -> list[Zero]:
        self.gaps[reason] = None
        return []


def _is_empty(domain: Domain) -> bool:
    spans = domain.spans.values()
    return any(span.low and span.high and sign(span.high - span.low) == -1 for span in spans)


def _extended(zero: Zero, name: str, value: Term) -> Zero | None:
    """A zero with one more coordinate, given in terms of the others. None if that is undefined."""
    try:
        value = substitute(value, zero.coordinates)
        if zero.exact is not None:
            return Zero.at({**zero.exact, name: _standardized(value)})
    except DomainError:
        return None
    with precision(BITS):
        balls = {name: ball(value, zero.balls)} if value.free <= set(zero.unknowns) else {}
    return replace(zero, balls={**zero.balls, **balls}, formulas={**zero.formulas, name: value})


def _standardized(value: Term) -> Term:
    return value if value.free or value.op == "num" else standard(value) or value
