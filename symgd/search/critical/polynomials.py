"""For a system of polynomial equations, a polynomial in each name that is 0 at every solution."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import flint

from symgd.algebra.normal import roots_of
from symgd.algebra.rings import Ring, Unwieldy
from symgd.core.balls import ball, precision, to_ball, to_fmpq
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, var
from symgd.kernel.critical.zeros import BITS, Among, Resultants, RootsOf, resultants
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Solver
from symgd.kernel.formulas.solver import compared
from symgd.kernel.theorems import Rejected, premises
from symgd.search import smt
from symgd.search.critical.premises import Premises
from symgd.search.effort import HEAVY

_Z3_SOLUTIONS = 4
_Z3_WORK = 500_000
_Z3_SECONDS = 2


def ring_of(system: tuple[Term, ...]) -> Ring | None:
    """That of the equations, if they are polynomials."""
    with suppress(Unwieldy):
        ring = Ring(system)
        if all(g.op == "var" for g in ring.generators) and all(ring.quotient(e)[1].is_constant() for e in system):
            return ring
    return None


def by_resultants(side: Premises, claim: Among, ring: Ring) -> RootsOf | None:
    """Each coordinate of a solution is a root of a resultant, which leaves finitely many to test."""
    names, polynomials = [generator.value for generator in ring.generators], []
    with suppress(Rejected, Unwieldy):
        for keep, name in enumerate(names):
            order = tuple(sorted(names, key=lambda other: -abs(names.index(other) - keep))[:-1])
            if not (left := resultants(claim.equations, order)):
                return None
            polynomials.append(left[0] if left[0].free else var(name))
            side.by(_implied(claim, polynomials[-1]), Resultants(order))
        premises(claim, rule := RootsOf(tuple(polynomials)))
        return rule
    return None


def by_z3(side: Premises, claim: Among, ring: Ring, tell: Callable[[Among], None]) -> RootsOf | None:
    """Polynomials for the coordinates of a few solutions, if z3 finds that those are all. Else `tell` gets each."""
    symbols = dict(zip((g.value for g in ring.generators), ring.one.context().gens(), strict=True))
    system = [compared("==", ring.quotient(equation)[0]) for equation in claim.equations]
    found: dict[str, list[Term]] = {name: [] for name in symbols}
    products, samples = dict.fromkeys(symbols, ring.one), []
    for _ in range(_Z3_SOLUTIONS + 1):
        elsewhere = smt.any_of(compared("!=", product) for product in products.values())
        if (answer := smt.solve([*system, elsewhere], _Z3_WORK, _Z3_SECONDS)).status != "sat":
            break
        samples.append({name: _value(answer, str(x)) for name, x in symbols.items()})
        for name, x in symbols.items():
            if samples[-1][name] not in found[name]:
                found[name].append(samples[-1][name])
                factor = sum((c * x**k for k, c in enumerate(_coefficients(answer, str(x)))), 0 * x)
                products[name] *= factor / factor.gcd(products[name])
    if answer.status == "unsat":
        rule = RootsOf(tuple(ring.term(p) if samples else var(name) for name, p in products.items()))
        solver = Solver(False, HEAVY.solver, 2 * _Z3_SECONDS)
        if all(side.by(_implied(claim, polynomial), solver) for polynomial in rule.polynomials):
            return rule
    for values in samples[:_Z3_SOLUTIONS]:
        for case in claim.given(values):
            tell(case)
    return None


def _implied(claim: Among, polynomial: Term) -> Sign:
    return Sign(polynomial, "==", Domain(tuple(Condition(equation, "==") for equation in claim.equations)))


def _coefficients(answer: smt.Answer, name: str) -> list[flint.fmpq]:
    return answer.irrational.get(name) or [-to_fmpq(answer.values.get(name, Fraction(0))), flint.fmpq(1)]


def _value(answer: smt.Answer, name: str) -> Term:
    with precision(BITS):
        near = to_ball(answer.values.get(name, Fraction(0)))
        return min(roots_of(flint.fmpq_poly(_coefficients(answer, name))), key=lambda r: abs(ball(r) - near).mid())
