"""The real solutions of a system of equations, by exact steps as far as they go, and then by subdivision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

import flint

from symgd.algebra.algebraic import polynomial_roots, roots_of
from symgd.algebra.boxes import interior_point
from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import evident
from symgd.algebra.points import sign_on, vanishing_factors
from symgd.algebra.rings import Ring, Unwieldy
from symgd.core.balls import ball, precision, to_ball, to_fmpq
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, Span
from symgd.core.rewriting import as_branch
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.kernel.critical.locations import BITS, Location
from symgd.kernel.critical.zeros import (
    Among,
    Contradicted,
    EitherBranch,
    Factorised,
    Isolated,
    Linear,
    Resultants,
    RootsOf,
    resultants,
)
from symgd.kernel.formulas.cell_tests import is_empty
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.regularity import is_affine
from symgd.kernel.formulas.signs import Solver
from symgd.kernel.formulas.solver import compared
from symgd.kernel.theorems import Rejected, Rule, Theorem, premises
from symgd.search import smt
from symgd.search.critical.isolation import Isolation
from symgd.search.critical.premises import Premises
from symgd.search.effort import HEAVY, Effort

_MAX_CASES = 4000
_MAX_BRANCHES = 64
_Z3_SOLUTIONS = 4
_Z3_WORK = 500_000
_Z3_SECONDS = 2


class Gap(Enum):
    """Why a list may not be complete."""

    CASES = auto()
    PIECES = auto()
    PARAMETER = auto()
    CURVE = auto()
    DEPENDENT = auto()
    SUBDIVISION = auto()
    SEAM = auto()
    UNPLACED = auto()
    TOO_CLOSE = auto()
    SIDE_CONDITION = auto()
    THIN = auto()


@dataclass(frozen=True)
class Step:
    """A rule for `Among`, and a step for each case that it leaves. The points of the claim are known only later."""

    rule: Rule
    cases: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A case with one solution at most. If roots of several polynomials gave it, `parent` is their system."""

    case: Among
    zero: Location | None = None
    parent: tuple[Among, RootsOf] | None = None


class Zeros:
    """Hands each candidate to `judge`. Where it returns no step, `gaps` says why."""

    def __init__(self, side: Premises, judge: Callable[[Candidate], Step | None], stored: Iterable[Location]) -> None:
        self._side, self._judge, self._stored = side, judge, stored
        self._cases = self._branches = 0
        self.branch: list[Condition] = []
        """What has been assumed of the kinks so far."""
        self.gaps: dict[Gap, None] = {}

    def theorem(self, claim: Among, step: Step) -> Theorem | None:
        with suppress(Rejected):
            needed = premises(claim, step.rule)
            for goal in needed if isinstance(step.rule, Isolated) else ():
                if isinstance(goal, Sign) and goal.relation == "!=" and goal.term in claim.equations:
                    self._side.on_half_line(goal)
            cases = [case for case in needed if isinstance(case, Among)]
            if all(self.theorem(case, part) for case, part in zip(cases, step.cases, strict=False)):
                return self._side.by(claim, step.rule)
        return None

    def contradiction(self, claim: Among, most: Effort | None) -> Step | None:
        conditions = claim.solutions.conditions
        for condition in reversed(conditions):
            rest = Domain(tuple(c for c in conditions if c != condition))
            is_promising = most is not None or not condition.free or evident(condition.negated(), rest)
            if is_promising and self._side.by(claim, Contradicted(condition), most):
                return Step(Contradicted(condition))
        return None

    def solve(self, claim: Among, seam: bool = False) -> Step | None:
        """On a `seam` only the roots of a polynomial in the one variable are sought."""
        self._cases += 1
        if self._cases > _MAX_CASES:
            return self._give_up(Gap.CASES)
        if not claim.equations and not _unknowns(claim):
            return self._judge(Candidate(claim))
        if (branching := _kink(claim)) is not None and all(map(_may_vanish(claim.domain), claim.equations)):
            self._branches += 1
            if self._branches > _MAX_BRANCHES:
                return self._give_up(Gap.PIECES)
            return self._by(claim, branching, lambda case: self._in_branch(case, seam))
        return self._by(claim, Factorised(), lambda case: self._on_seam(case) if seam else self._factored(case))

    def _in_branch(self, claim: Among, seam: bool) -> Step | None:
        self.branch.append(claim.domain.conditions[-1])
        step = self.contradiction(claim, None) or self.solve(claim, seam)
        self.branch.pop()
        return step

    def _by(self, claim: Among, rule: Rule, then: Callable[[Among], Step | None]) -> Step | None:
        try:
            cases = [case for case in premises(claim, rule) if isinstance(case, Among)]
        except Rejected:
            return self._give_up(Gap.CASES)
        steps = [step for step in map(then, cases) if step is not None]
        return Step(rule, tuple(steps)) if len(steps) == len(cases) else None

    def _on_seam(self, claim: Among) -> Step | None:
        if (split := _product(claim)) is not None:
            return self._by(claim, split, self._on_seam)
        for equation in claim.equations:
            if equation.free == dict(claim.image).keys() and polynomial_roots(equation) is not None:
                return self._by(claim, RootsOf((equation,)), lambda case: self._judge(Candidate(case)))
        rules = (Contradicted(Condition(equation, "==")) for equation in claim.equations)
        return next((Step(rule) for rule in rules if self._side.by(claim, rule)), None) or self._give_up(Gap.SEAM)

    def _factored(self, claim: Among) -> Step | None:
        if is_empty(claim.domain) and (step := self.contradiction(claim, None)) is not None:
            return step
        rule = next(_eliminations(claim), None) or _product(claim)
        return self._irreducible(claim) if rule is None else self._by(claim, rule, self.solve)

    def _irreducible(self, claim: Among) -> Step | None:
        system, names = claim.equations, _unknowns(claim)
        if not names and not system:
            return self._judge(Candidate(claim))
        if any(not equation.free or not equation.free <= set(names) for equation in system):
            return self._give_up(Gap.PARAMETER)
        if (rule := self._one_name_first(claim)) is not None:
            return self._by(claim, rule, self.solve)
        if idle := [name for name in names if all(name not in equation.free for equation in system)]:
            for case in claim.given({idle[0]: _sample(claim.domain.span(idle[0]))}):
                self.solve(case)
            return self._give_up(Gap.CURVE)
        if (ring := _ring(system)) is not None:
            roots = self._by_resultants(claim, [g.value for g in ring.generators]) or self._by_z3(claim, ring)
            if roots is not None:
                return self._by(claim, roots, lambda case: self._judge(Candidate(case, None, (claim, roots))))
        if len(system) != len(names):
            return self._give_up(Gap.DEPENDENT)
        return self._subdivided(claim)

    def _subdivided(self, claim: Among) -> Step | None:
        isolation = Isolation(claim.equations, claim.domain, self._stored)
        rule = isolation.run()
        cases = [
            (case, zero) for zero, _ in isolation.zeros for case in claim.given(dict(zero.coordinates), *zero.region)
        ]
        steps = [step for case, zero in cases if (step := self._judge(Candidate(case, zero))) is not None]
        if rule is None:
            return self._give_up(Gap.SUBDIVISION)
        return Step(rule, tuple(steps)) if len(steps) == len(cases) else None

    def _one_name_first(self, claim: Among) -> Rule | None:
        """The zeros of an equation in one name, if they all have closed forms."""
        for equation in claim.equations if len(claim.equations) > 1 else ():
            if len(equation.free) == 1 and polynomial_roots(equation) is None:
                rule = Isolation([equation], claim.domain).run()
                if rule is not None and not any(zero.box for zero, _ in rule.zeros):
                    return rule
        return None

    def _by_resultants(self, claim: Among, names: list[str]) -> RootsOf | None:
        """Each coordinate of a solution is a root of a resultant, which leaves finitely many to test."""
        polynomials = []
        with suppress(Rejected, Unwieldy):
            for keep, name in enumerate(names):
                order = tuple(sorted(names, key=lambda other: -abs(names.index(other) - keep))[:-1])
                if not (left := resultants(claim.equations, order)):
                    return None
                polynomials.append(left[0] if left[0].free else var(name))
                self._side.by(_implied(claim, polynomials[-1]), Resultants(order))
            premises(claim, rule := RootsOf(tuple(polynomials)))
            return rule
        return None

    def _by_z3(self, claim: Among, ring: Ring) -> RootsOf | None:
        """Polynomials for the coordinates of a few solutions, if z3 finds that those allow for all."""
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
            if all(self._side.by(_implied(claim, polynomial), solver) for polynomial in rule.polynomials):
                return rule
        for values in samples[:_Z3_SOLUTIONS]:
            for case in claim.given(values):
                self._judge(Candidate(case))
        return None

    def _give_up(self, gap: Gap) -> Step | None:
        self.gaps[gap] = None
        return None


def _unknowns(claim: Among) -> list[str]:
    """The variables that have no value yet."""
    return [name for name, value in claim.image if value is var(name)]


def _sample(span: Span) -> Term:
    """An inner point: the middle, or one step from the only end."""
    if span.bounded:
        return interior_point(span)
    return span.low + 1 if span.low is not None else span.high - 1 if span.high is not None else ZERO


def _may_vanish(domain: Domain) -> Callable[[Term], bool]:
    return lambda equation: sign_on(domain)(equation) not in (1, -1)


def _kink(claim: Among) -> EitherBranch | None:
    """An outermost kink that holds a variable, and has no such kink in its test."""
    names = dict(claim.image).keys()

    def find(term: Term) -> Term | None:
        for part in reversed(list(subterms(term))):
            if not part.free.isdisjoint(names) and (choice := as_branch(part)) is not None:
                return find(choice.args[0]) or part
        return None

    return next((EitherBranch(i, kink) for i, e in enumerate(claim.equations) if (kink := find(e))), None)


def _is_product(equation: Term, domain: Domain) -> bool:
    return equation.op == "mul" and len(vanishing_factors(equation, domain)) > 1


def _product(claim: Among) -> Factorised | None:
    products = [i for i, equation in enumerate(claim.equations) if _is_product(equation, claim.domain)]
    return Factorised(min(products, key=lambda i: len(claim.equations[i].args))) if products else None


def _eliminations(claim: Among) -> Iterator[Rule]:
    """Solve one equation for a name in which it is linear, or which is its only name."""
    names, system = _unknowns(claim), [e for e in claim.equations if not _is_product(e, claim.domain)]
    for equation in sorted(system, key=lambda t: len(t.free)):
        for name in (name for name in names if name in equation.free and is_affine(equation, [name])):
            if sign_on(claim.domain)(derivative(equation, name)) in (1, -1):
                yield Linear(equation, name)
    for equation in system if len(claim.equations) <= len(names) else ():
        if (
            len(equation.free) == 1
            and equation.free <= set(names)
            and (roots := polynomial_roots(equation)) is not None
        ):
            is_apart = all(other is equation or other.free.isdisjoint(equation.free) for other in claim.equations)
            if is_apart or all(root.op == "num" for root in roots):
                yield RootsOf((equation,))


def _ring(system: tuple[Term, ...]) -> Ring | None:
    """That of the equations, if they are polynomials."""
    with suppress(Unwieldy):
        ring = Ring(system)
        if all(g.op == "var" for g in ring.generators) and all(ring.quotient(e)[1].is_constant() for e in system):
            return ring
    return None


def _implied(claim: Among, polynomial: Term) -> Sign:
    return Sign(polynomial, "==", Domain(tuple(Condition(equation, "==") for equation in claim.equations)))


def _coefficients(answer: smt.Answer, name: str) -> list[flint.fmpq]:
    return answer.irrational.get(name) or [-to_fmpq(answer.values.get(name, Fraction(0))), flint.fmpq(1)]


def _value(answer: smt.Answer, name: str) -> Term:
    with precision(BITS):
        near = to_ball(answer.values.get(name, Fraction(0)))
        return min(roots_of(flint.fmpq_poly(_coefficients(answer, name))), key=lambda r: abs(ball(r) - near).mid())
