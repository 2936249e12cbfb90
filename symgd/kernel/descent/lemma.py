"""The claim that f(w − η∇f(w)) ≤ f(w) − η/2·‖∇f(w)‖² at every start w."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from symgd.algebra.derivatives import gradient
from symgd.algebra.points import holds, value_at
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, add, var
from symgd.kernel.formulas.bends import require_analytic
from symgd.kernel.formulas.calculus import cells
from symgd.kernel.formulas.claims import Differentiable, Sign
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.formulas.regularity import analytic, defined, first_test, satisfied, settled, substituted
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Record, Rule, require


class Step(Record):
    """One step as a function of its start: where it ends, f there, and what the lemma promises."""

    end: dict[str, Term]
    after: Term
    promised: Term


class DescentLemma(Claim):
    """The step is positive. From each start f has a gradient, and the step ends where f is defined and low enough."""

    f: Function
    """The starts are the points of its domain. A step may leave its `on`."""
    size: Term
    public = True
    variables = property(lambda self: self.f.variables)
    conditions = property(lambda self: self.f.conditions)
    starts = property(lambda self: self.f.domain)

    def step(self, piece: Term) -> Step:
        """The step from where f equals the analytic `piece`."""
        slopes = gradient(piece, self.variables)
        end = {name: var(name) - self.size * slope for name, slope in zip(self.variables, slopes, strict=True)}
        promised = piece - self.size / 2 * add(*(slope**2 for slope in slopes))
        try:
            return Step(end, substitute(self.f.term, end), promised)
        except DomainError:  # Every step ends where f is undefined, which `conditions` show.
            return Step(end, promised, promised)

    def pieces(self) -> tuple[list[tuple[Term, Domain]], list[Claim]]:
        """Analytic terms that have f's value and gradient on sets that cover the starts, and what shows it."""
        piece, goals = settled(self.f.term, self.starts), analytic(self.f.term, self.variables, self.starts)
        if first_test(self.f.term, self.variables) is None or not (goals or first_test(piece, self.variables)):
            return [(piece, self.starts)], [*goals]
        outer = Domain(tuple(c for c in self.starts.conditions if c.free.isdisjoint(self.variables)))
        # A differentiable function has, on the closure of a cell, the gradient of that cell's piece.
        found, regular = cells(self.f.term, self.variables, outer)
        require(len(found) <= 16, "too many kinks")
        smooth = Differentiable(self.f.term, self.variables, outer)
        return [(cell.piece, cell.within(self.starts, ">=")) for cell in found], [smooth, *regular]


class Route(Rule):
    """By the theorem, if f is (1/η)-smooth on a convex set `smooth_on` that holds both ends; otherwise directly."""

    smooth_on: Domain | None = None
    cases: tuple[Term, Route, Route] | None = None
    """Instead: a test, and the routes for the starts at which it is ≥ 0 and ≤ 0."""

    def premises(self, lemma: DescentLemma) -> list[Claim]:
        require(lemma.f.is_written_out, "not a written-out formula")
        goals: list[Claim] = [*defined(lemma.f.term, Domain(lemma.conditions))]
        if self.cases is not None:
            test, above, below = self.cases
            for side, part in ((test, above), (-test, below)):
                goals += part.premises(replace(lemma, f=replace(lemma.f, on=lemma.starts.where(Condition(side, ">=")))))
            return [*goals, *defined(test, lemma.starts)]
        region, positive = self.smooth_on, satisfied([Condition(lemma.size, ">")], lemma.starts)
        if region is not None:
            goals.append(Curvature(lemma.f.term, lemma.variables, region, smooth=True).at_most(1 / lemma.size))
            goals += [*satisfied(region.conditions, lemma.starts), *satisfied(lemma.conditions, region)]
            if region.free.isdisjoint(lemma.variables):
                return [*goals, *positive]
        pieces, regular = lemma.pieces()
        for piece, starts in pieces:
            step = lemma.step(piece)
            goals += [Sign(step.promised - step.after, ">=", starts)] if region is None else []
            goals += satisfied([*lemma.conditions, *(region or Domain()).conditions], starts, step.end)
        return [*goals, *regular, *positive]


class FailingStart(Rule, eq=False):
    """A start, off any kink, whose step ends where f is undefined or too high."""

    point: Mapping[str, Term]

    def premises(self, claim: Not[DescentLemma]) -> list[Claim]:
        require(claim.of.f.is_written_out, "not a written-out formula")
        require(not any(value.free for value in self.point.values()), "not a point")
        lemma, start = claim.of, {name: value_at(value, {}) for name, value in self.point.items()}
        require_analytic(lemma.f.term, lemma.variables, start)
        step = lemma.step(lemma.f.term)
        claimed = [*(substituted(c, step.end) for c in lemma.conditions), Condition(step.promised - step.after, ">=")]
        require(holds(lemma.starts.conditions, start) and not holds(claimed, start), "the lemma holds there")
        return []
