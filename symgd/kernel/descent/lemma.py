"""The claim that f(w − η∇f(w)) ≤ f(w) − η/2·‖∇f(w)‖² at every start w."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from symgd.algebra.derivatives import gradient
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, add, var
from symgd.kernel import verdicts
from symgd.kernel.formulas.bends import local
from symgd.kernel.formulas.calculus import cells
from symgd.kernel.formulas.regularity import analytic, defined, first_test, satisfied, settled, substituted
from symgd.kernel.goals import Differentiable, Goal, Proof, Sign, require
from symgd.kernel.verdicts import Curvature
from symgd.results.verdict import Verdict


@dataclass(frozen=True)
class Step:
    """One step as a function of its start: where it ends, f there, and what the lemma promises."""

    end: dict[str, Term]
    after: Term
    promised: Term


@dataclass(frozen=True)
class Route:
    """By the theorem, if f is (1/η)-smooth on a convex set `smooth_on` that holds both ends; otherwise directly."""

    smooth_on: Domain | None = None
    cases: tuple[Term, Route, Route] | None = None
    """Instead: a test, and the routes for the starts at which it is ≥ 0 and ≤ 0."""


@dataclass(frozen=True)
class DescentLemma:
    f: Term
    conditions: tuple[Condition, ...]
    """Where f is defined."""
    variables: tuple[str, ...]
    starts: Domain
    size: Term

    def step(self, piece: Term) -> Step:
        """The step from where f equals the analytic `piece`."""
        slopes = gradient(piece, self.variables)
        end = {name: var(name) - self.size * slope for name, slope in zip(self.variables, slopes, strict=True)}
        promised = piece - self.size / 2 * add(*(slope**2 for slope in slopes))
        try:
            return Step(end, substitute(self.f, end), promised)
        except DomainError:  # Every step ends where f is undefined, which `conditions` show.
            return Step(end, promised, promised)

    def from_point(self, start: Mapping[str, Term]) -> Step:
        return self.step(local(self.f, self.variables, start))

    def refuted(
        self, claim: str, start: Mapping[str, Term], reasons: Iterable[str], values: Mapping[str, sympy.Basic]
    ) -> Verdict:
        step = self.from_point(start)
        claimed = [*(substituted(c, step.end) for c in self.conditions), Condition(step.promised - step.after, ">=")]
        return verdicts.refuted_at(claim, claimed, self.starts, start, reasons, values)

    def proved(self, claim: str, route: Route, proofs: Sequence[Proof], reasons: Iterable[str]) -> Verdict:
        return verdicts.proved(claim, self.goals(route), proofs, reasons)

    def goals(self, route: Route) -> list[Goal]:
        goals: list[Goal] = []
        if route.cases is not None:
            test, above, below = route.cases
            for side, part in ((test, above), (-test, below)):
                goals += replace(self, starts=self.starts.where(Condition(side, ">="))).goals(part)
            return [*goals, *defined(test, self.starts)]
        region = route.smooth_on
        if region is not None:
            goals.append(Curvature(self.f, self.variables, region, smooth=True).at_most(1 / self.size))
            goals += [*satisfied(region.conditions, self.starts), *satisfied(self.conditions, region)]
            if region.free.isdisjoint(self.variables):
                return [*goals, *satisfied([Condition(self.size, ">")], self.starts)]
        pieces, regular = self._pieces()
        for piece, starts in pieces:
            step = self.step(piece)
            goals += [Sign(step.promised - step.after, ">=", starts)] if region is None else []
            goals += satisfied([*self.conditions, *(region or Domain()).conditions], starts, step.end)
        return [*goals, *regular, *satisfied([Condition(self.size, ">")], self.starts)]

    def _pieces(self) -> tuple[list[tuple[Term, Domain]], list[Goal]]:
        """Analytic terms that have f's value and gradient on sets that cover the starts, and what shows it."""
        if first_test(self.f, self.variables) is None:
            return [(self.f, self.starts)], [*analytic(self.f, self.variables, self.starts)]
        outer = Domain(tuple(c for c in self.starts.conditions if c.free.isdisjoint(self.variables)))
        if first_test(settled(self.f, self.starts), self.variables) is None and not (
            goals := analytic(self.f, self.variables, self.starts)
        ):
            return [(settled(self.f, self.starts), self.starts)], [*goals]
        # A differentiable function has, on the closure of a cell, the gradient of that cell's piece.
        found, regular = cells(self.f, self.variables, outer)
        require(len(found) <= 16, "too many kinks")
        return [(c.piece, c.within(self.starts, ">=")) for c in found], [
            Differentiable(self.f, self.variables, outer),
            *regular,
        ]
