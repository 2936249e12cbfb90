"""The real solutions of a system of equations, by exact steps as far as they go, and then by subdivision."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from symgd.algebra.boxes import Box
from symgd.algebra.intervals import evident
from symgd.algebra.normal import polynomial_roots
from symgd.algebra.points import sign
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, var
from symgd.kernel.critical.zeros import (
    Among,
    ByFormula,
    Contradicted,
    Factorised,
    Isolated,
    Location,
    RootsOf,
)
from symgd.kernel.formulas.cell_tests import is_empty
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Rejected, Rule, Theorem, premises
from symgd.search.critical.forms import as_written
from symgd.search.critical.isolation import Isolation
from symgd.search.critical.polynomials import by_resultants, by_z3, ring_of
from symgd.search.critical.premises import Premises
from symgd.search.critical.steps import (
    blocks_of,
    by_branches,
    by_factors,
    by_formula,
    eliminations,
    inner_point,
    may_vanish,
    plainly_linear,
    unknowns_of,
)
from symgd.search.effort import LIGHT, Effort

_MAX_CASES = 10_000
_MAX_BRANCHES = 256
_A_FEW = 3
"""Of a variable's zeros, if they may have no end and each is to be paired with the zeros of other variables."""
_NOWHERE = Location(())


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
    IRREGULAR = auto()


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
    """Hands each candidate to `judge`. Where it returns no step, `gaps` says why. `multipliers` go first."""

    def __init__(
        self,
        side: Premises,
        judge: Callable[[Candidate], Step | None],
        stored: Iterable[Location] = (),
        multipliers: Collection[str] = (),
    ) -> None:
        self._side, self._judge, self._stored, self._multipliers = side, judge, stored, multipliers
        self._isolations: dict[object, Isolation] = {}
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
            if is_promising and (found := self._side.by(claim, Contradicted(condition), most)):
                return Step(found.rule)  # The case may be known already, by another of its conditions.
        return None

    def solve(self, claim: Among, seam: bool = False) -> Step | None:
        """On a `seam` only the roots of a polynomial in the one variable are sought."""
        self._cases += 1
        if self._cases > _MAX_CASES:
            return self._give_up(Gap.CASES)
        if any(not equation.free and sign(equation) for equation in claim.equations):
            return Step(Factorised(None, tuple(equation for equation in claim.equations if equation.free)))
        if not claim.equations and not unknowns_of(claim):
            return self._judge(Candidate(claim))
        if (branching := by_branches(claim)) is not None and all(map(may_vanish(claim.domain), claim.equations)):
            self._branches += 1
            if self._branches > _MAX_BRANCHES:
                return self._give_up(Gap.PIECES)
            return self._by(claim, branching, lambda case: self._in_branch(case, seam))
        if not seam and (plain := plainly_linear(claim)) is not None:
            return self._by(claim, plain, self.solve)
        rule = Factorised(None, () if seam else as_written(claim))
        return self._by(claim, rule, self._on_seam if seam else self._factored)

    def seam(self, claim: Among) -> Step | None:
        """The solutions on a seam. Whatever stands in the way, it is the seam that is reported."""
        if len(claim.image) == 1:
            return self.solve(claim, True)
        before = dict(self.gaps)
        step = self.solve(claim)
        self.gaps.clear()
        self.gaps |= before
        return step or self._give_up(Gap.SEAM)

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
        if (split := by_factors(claim)) is not None:
            return self._by(claim, split, self._on_seam)
        for equation in claim.equations:
            if equation.free == dict(claim.image).keys() and polynomial_roots(equation) is not None:
                return self._by(claim, RootsOf((equation,)), lambda case: self._judge(Candidate(case)))
        rules = (Contradicted(Condition(equation, "==")) for equation in claim.equations)
        found = next(filter(None, (self._side.by(claim, rule) for rule in rules)), None)
        return Step(found.rule) if found else self._give_up(Gap.SEAM)

    def _factored(self, claim: Among) -> Step | None:
        if is_empty(claim.domain) and (step := self.contradiction(claim, None)) is not None:
            return step
        if by_branches(claim) is not None and all(map(may_vanish(claim.domain), claim.equations)):
            return self.solve(claim)  # Factoring has turned √(x²) into |x|.
        rule = next(filter(self._is_timely, eliminations(claim)), None) or by_factors(claim)
        return self._irreducible(claim) if rule is None else self._by(claim, rule, self.solve)

    def _is_timely(self, rule: Rule) -> bool:
        """No variable is solved for in terms of a multiplier, which would then be hard to eliminate."""
        if not isinstance(rule, ByFormula) or rule.name in self._multipliers:
            return True
        return rule.equation.free.isdisjoint(self._multipliers)

    def _irreducible(self, claim: Among) -> Step | None:
        system, names = claim.equations, unknowns_of(claim)
        if not names and not system:
            return self._judge(Candidate(claim))
        rule: Rule | None
        if (rule := by_formula(claim, [name for name in names if name in self._multipliers], 1)) is not None:
            return self._by(claim, rule, self.solve)
        if any(not equation.free or not equation.free <= set(names) for equation in system):
            if (rule := by_formula(claim, names, 1) or by_formula(claim, names, 2)) is not None:
                return self._by(claim, rule, self.solve)
            return self.contradiction(claim, LIGHT) or self._give_up(Gap.PARAMETER)
        if (rule := self._one_name_first(claim)) is not None:
            return self._by(claim, rule, self.solve)
        idle = [name for name in names if all(name not in equation.free for equation in system)]
        if idle and not (system and self._multipliers):
            return self.contradiction(claim, LIGHT) or self._sampled(claim, idle[0])
        if (ring := ring_of(system)) is not None:
            roots = by_resultants(self._side, claim, ring) or by_z3(self._side, claim, ring, self._found)
            if roots is not None:
                return self._by(claim, roots, lambda case: self._case(Candidate(case, None, (claim, roots))))
        if not all(blocks := blocks_of(system)):
            return self.contradiction(claim, LIGHT) or self._give_up(Gap.DEPENDENT)
        return self._subdivided(claim, blocks, _NOWHERE)

    def _found(self, case: Among) -> None:
        self._case(Candidate(case))

    def _case(self, candidate: Candidate) -> Step | None:
        """If a name is still free, any solutions form a curve, for which one of its values stands."""
        case, boxed = candidate.case, {name for name, _, _ in (candidate.zero or _NOWHERE).box}
        if not (idle := [name for name in unknowns_of(case) if name not in boxed]):
            return self._judge(candidate)
        if (step := self.contradiction(case, None) or self.contradiction(case, LIGHT)) is not None:
            return step
        for sample in case.given({name: inner_point(case.domain.span(name)) for name in idle}):
            self._judge(Candidate(sample, candidate.zero))
        return self._give_up(Gap.CURVE)

    def _sampled(self, claim: Among, idle: str) -> Step | None:
        """No equation holds this name, so one value of it stands for all."""
        for case in claim.given({idle: inner_point(claim.domain.span(idle))}):
            self.solve(case)
        return self._give_up(Gap.CURVE)

    def _isolation(self, equations: tuple[Term, ...], domain: Domain) -> Isolation:
        """The cases of one block share the search in the next."""
        names = sorted(frozenset().union(*(equation.free for equation in equations)))
        key = equations, Box.of(domain, names), tuple(c for c in domain.others if not c.free.isdisjoint(names))
        if key not in self._isolations:
            self._isolations[key] = Isolation(self._side.budget, equations, domain, self._stored)
        return self._isolations[key]

    def _subdivided(self, claim: Among, blocks: Sequence[tuple[Term, ...]], boxed: Location) -> Step | None:
        """The zeros of one block of equations after another. `boxed` has the inexact ones of the earlier blocks."""
        self._cases += 1
        if self._cases > _MAX_CASES:
            return self._give_up(Gap.CASES)
        if not blocks:
            return self._case(Candidate(claim, boxed))
        if is_empty(claim.domain) and (step := self.contradiction(claim, None)) is not None:
            return step
        isolation = self._isolation(blocks[0], claim.domain)
        is_endless = not isolation.whole.bounded and (blocks[1:] or boxed.box) and isolation.run() is None
        steps = [
            self._subdivided(case, blocks[1:], _together(boxed, zero))
            for zero in itertools.islice(isolation.found(), _A_FEW if is_endless else None)
            for case in claim.given({x: v for x, v in zero.coordinates if v is not var(x)}, *zero.region)
        ]
        if (rule := isolation.run()) is None:
            return self._give_up(Gap.SUBDIVISION)
        for equation, reason in isolation.implied.items():
            self._side.by(Sign(equation.term, "==", claim.solutions), reason)
        return Step(rule, tuple(filter(None, steps))) if all(steps) else None

    def _one_name_first(self, claim: Among) -> Rule | None:
        """The zeros of an equation in one name, if they all have closed forms."""
        for equation in claim.equations if len(claim.equations) > 1 else ():
            if len(equation.free) == 1 and polynomial_roots(equation) is None:
                rule = self._isolation((equation,), claim.domain).run()
                if rule is not None and not any(zero.box for zero, _ in rule.zeros):
                    return rule
        return None

    def _give_up(self, gap: Gap) -> Step | None:
        self.gaps[gap] = None
        return None


def _together(first: Location, second: Location) -> Location:
    return Location(first.coordinates + second.coordinates, first.system + second.system, first.box + second.box)
