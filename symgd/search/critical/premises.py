"""Using a rule about critical points: its side conditions go to the scalar prover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from symgd.algebra.normal import normal
from symgd.algebra.points import sign, sign_on
from symgd.core.budget import Budget, OutOfTime
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import Term, factors, split_power, subterms, var
from symgd.kernel.critical.points import FlatKink, IsCritical, Stationary, site_of
from symgd.kernel.critical.zeros import Location, MultipleOf, Site
from symgd.kernel.formulas.claims import Sign, strict_needs
from symgd.kernel.formulas.signs import Instance, Monotone, Sides, Simplify
from symgd.kernel.theorems import Claim, Rejected, Rule, Theorem, infer, premises
from symgd.search.effort import EFFORTS, HEAVY, LIGHT, Effort
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.formulas.signs.tactics import is_evident
from symgd.search.prover import Prover

MAX_KINKS = 6
"""With more, f has too many pieces to take one by one."""


class Premises:
    """Keeps the theorems so far. With no effort a side condition must be evident, or follow from an equation."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.known: dict[Claim, Theorem] = {}
        self._prover = Prover(budget)
        self._in_vain: set[Sign] = set()

    def by(self, claim: Claim, rule: Rule, most: Effort | None = HEAVY) -> Theorem | None:
        def each(needed: Sequence[Claim]) -> list[Theorem | None]:
            return list(takewhile(bool, (self.prove(premise, most) for premise in needed)))

        if claim not in self.known:
            self.budget.check()
            with suppress(Rejected):
                self.known[claim] = infer(claim, rule, each)
        return self.known.get(claim)

    def prove(self, goal: Claim, most: Effort | None = HEAVY) -> Theorem | None:
        if goal not in self.known and isinstance(goal, Sign) and (theorem := self._sign(goal, most)) is not None:
            self.known[goal] = theorem
        return self.known.get(goal)

    def critical(self, claim: IsCritical, most: Effort | None) -> Theorem | None:
        f, site = claim.f, site_of(claim.f, claim.point)
        if not is_on_seam(claim) and (found := self.by(claim, Stationary(), most)) is not None:
            return found
        kinked = [x for x in f.variables if any(site.enclose(c.term).contains(0) for c in strict_needs(f.term, [x]))]
        found = self.by(claim, FlatKink(tuple(kinked)), most) if kinked else None
        return found or (self.by(claim, FlatKink(()), most) if 0 < len(kink_tests(f)) <= MAX_KINKS else None)

    def on_half_line(self, goal: Sign, depth: int = 8) -> Theorem | None:
        """That a term in one name moves away from 0: a derivative keeps the sign that the lower ones start with."""
        name = min(goal.term.free, default="")
        span = goal.domain.span(name)
        start, outwards = (span.low, 1) if span.low is not None else (span.high, -1)
        if start is None or len(goal.term.free) > 1 or not depth or is_evident(goal):
            return self.prove(goal, None)
        side = sign(substitute(goal.term, {name: start})) or 1
        rule = Sides(side) if goal.relation == "!=" else Monotone(name, start, outwards)
        with suppress(Rejected):
            steeper = premises(goal, rule)[0 if goal.relation == "!=" else 1]
            if isinstance(steeper, Sign) and self.on_half_line(steeper, depth - 1):
                return self.by(goal, rule, LIGHT)
        return None

    def _sign(self, goal: Sign, most: Effort | None) -> Theorem | None:
        if (found := self._by_lemma(goal)) is not None:
            return found
        if is_evident(goal):
            return self._prover.prove(goal, LIGHT)
        with suppress(SymgdError):
            if (
                found := next(filter(None, (self.by(goal, rule, None) for rule in _shortcuts(goal))), None)
            ) is not None:
                return found
        if most is None:
            return None
        # A side condition that is hard to prove must not cost the points that do not depend on it.
        self._prover.budget = Budget(self.budget.remaining / 2)
        try:
            return self._insist(goal, most)
        except OutOfTime:
            return None
        finally:
            self._prover.budget = self.budget

    def _by_lemma(self, goal: Sign) -> Theorem | None:
        """That a term is 0 on a small box, since it is wherever the box's equations hold. Many boxes share that."""
        equations = tuple(c for c in goal.domain.conditions if c.relation == "==" and c.free & goal.term.free)
        if goal.relation != "==" or not equations or not all(goal.domain.span(x).bounded for x in goal.term.free):
            return None
        sides = ((x, sign_on(goal.domain)(var(x))) for x in sorted(goal.term.free))
        for more in ((), (Condition(side * var(x), ">") for x, side in sides if side)):
            lemma = Sign(goal.term, "==", Domain((*equations, *more)))
            if lemma != goal and lemma not in self._in_vain:
                self._in_vain.add(lemma)  # Or else the two lemmas might each wait for the other.
                if self.prove(lemma, None) and (found := self.by(goal, Instance(lemma), None)):
                    self._in_vain.discard(lemma)
                    return found
        return None

    def _insist(self, goal: Sign, most: Effort) -> Theorem | None:
        """A false side condition is common, so a counterexample is sought before each pass."""
        prover, names = self._prover, sorted(goal.term.free)
        for effort in EFFORTS[: EFFORTS.index(most) + 1]:
            if counterexample(prover.budget, goal, effort is not LIGHT, prover.hints, names) is not None:
                return None
            if (theorem := prover.prove(goal, effort)) is not None:
                return theorem
        return None


def kink_tests(f: Function) -> list[Term]:
    """For each kink in the variables, the term whose sign chooses the branch."""
    moving = (part for part in subterms(f.term) if not part.free.isdisjoint(f.variables))
    return [choice.args[0] for choice in map(as_branch, moving) if choice is not None]


def is_on_seam(claim: IsCritical) -> bool:
    """Whether f is plainly not analytic at the point, so that no search should try to show that it is."""
    site, needs = site_of(claim.f, claim.point), strict_needs(claim.f.term, claim.f.variables)
    return any(not need.when and site.enclose(need.term).is_zero() for need in needs)


def _shortcuts(goal: Sign) -> Iterator[Rule]:
    simple = normal(goal.term, goal.domain)
    if is_evident(Sign(simple, goal.relation, goal.domain)):
        yield Simplify()
    if goal.relation == "==":
        equations = [c.term for c in goal.domain.conditions if c.relation == "==" and not c.when]
        bases = {base for base, _ in map(split_power, factors(simple))}
        for equation in sorted(equations, key=lambda e: e not in bases):
            quotient = simple / equation if equation in bases else normal(goal.term / equation, goal.domain)
            yield MultipleOf(((equation, quotient),))


def side_at(site: Site, value: Term) -> int | None:
    """The sign of a term in the parameters and the names of the box."""
    side = site.side(value)
    return site.side(normal(value, site.domain)) if side is None and value.free else side


def is_same(first: Site, second: Site) -> bool | None:
    """Two formulas that differ for some values of the parameters are two points."""
    if first.point == second.point:
        return True
    if any(name in second.balls and not value.overlaps(second.balls[name]) for name, value in first.balls.items()):
        return False
    if first.box or second.box:
        return None
    gaps = [value - second.values[name] for name, value in first.values.items()]
    sides = [side_at(first, gap) for gap in gaps]
    if any(side in (1, -1) or (side is None and gap.free) for gap, side in zip(gaps, sides, strict=True)):
        return False
    return None if None in sides else True


def exactly(values: dict[str, Term]) -> Location:
    return Location(tuple(values.items()))
