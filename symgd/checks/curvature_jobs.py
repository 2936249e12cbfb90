"""The jobs behind convexity, β, μ and the Lipschitz constant. Each runs within a time limit."""

from __future__ import annotations

import contextlib
import math
from dataclasses import dataclass

from symgd.algebra.jets import total_degree
from symgd.checks.deciding import TRIED, UNSETTLED_DOMAIN, require_defined, suggestion
from symgd.checks.finite_sums import Formulas, model_bound, model_verdict
from symgd.core.balls import precision
from symgd.core.budget import Budget
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.printing import brief
from symgd.core.terms import ZERO, Term
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import Objective
from symgd.kernel.formulas.bends import movable
from symgd.kernel.goals import Rejected
from symgd.kernel.verdicts import Curvature, Ends, proved
from symgd.results.bound import Bound
from symgd.results.verdict import Verdict
from symgd.search.effort import EFFORTS, LIGHT, Search
from symgd.search.formulas.curvature_from_above import supremum
from symgd.search.formulas.curvature_from_below import Estimate
from symgd.search.formulas.curvature_witnesses import Surveyor
from symgd.search.formulas.domains import hole, simplified
from symgd.search.prover import Prover
from symgd.search.sampling import BITS
from symgd.wording.formulas.arguments import argument, bending, place, region


@dataclass(frozen=True)
class Quantity:
    name: str
    sides: tuple[int, ...]
    """The curvature is the largest of those of `side*f`."""
    smooth: bool


BETA, LIPSCHITZ, MU = Quantity("β", (1,), True), Quantity("L", (1, -1), True), Quantity("μ", (-1,), False)


def convex_domain(search: Search, objective: Objective) -> tuple[Domain, bool]:
    """The domain as a reader wants it, and whether f is known to be defined on `on`. A hole raises `DomainError`."""
    defined = require_defined(search.budget, objective, search)
    simple = simplified(search, objective.domain)
    if any(not c.free.isdisjoint(objective.variables) for c in simple.others) and (
        found := hole(simple, objective.variables)
    ):
        a, b, middle = found
        between = "a point between them" if middle is None else f"{place(middle)}, which lies between them"
        advice = suggestion(search, simple, middle)
        raise DomainError(
            f"the domain ({simple}) is not convex: it holds {place(a)} and {place(b)}, but not {between}. {advice}"
        )
    return simple, defined


def decide_curvature(budget: Budget, objective: Objective, side: int, beta: Term, claim: str) -> Verdict:
    """Whether the curvature of `side*f` is at most β. From above (side 1), f must also be differentiable."""
    if isinstance(objective, FiniteSum) and (side > 0 or beta is ZERO):
        verdict = model_verdict(budget, objective, beta if side > 0 else None, claim, FORMULAS)
        if verdict is not None:
            return verdict
    search = Prover(budget)
    simple, defined = convex_domain(search, objective)
    claim += region(simple)
    question = Curvature(side * objective.term, objective.variables, objective.domain, smooth=side > 0)
    goal, surveyor = question.at_most(beta), Surveyor(budget, question, beta)
    for effort in (*EFFORTS, None):
        with precision(BITS):
            evidence = surveyor.witness(effort is not LIGHT, search.hints)
        if evidence is not None:
            return question.refuted(claim, beta, evidence, [bending(question, evidence, side)])
        if effort is not None and (proof := search.prove(goal, effort)) is not None:
            if not defined:
                return Verdict.unknown(claim, UNSETTLED_DOMAIN)
            opening = ["That is, β/2·‖x‖² − f is convex, so no eigenvalue of the Hessian exceeds β."] * (side > 0)
            return proved(claim, [goal], [proof], [*opening, *argument(proof)])
    return Verdict.unknown(claim, *TRIED)


def enclose_curvature(budget: Budget, objective: Objective, quantity: Quantity) -> Bound:
    if isinstance(objective, FiniteSum) and (bound := model_bound(budget, objective, quantity.name, FORMULAS)):
        return bound
    search = Prover(budget)
    simple, defined = convex_domain(search, objective)
    if not movable(objective.variables, objective.domain):
        raise DomainError(f"{quantity.name} needs a variable that can move, and the domain is a single point")
    if not defined:
        return Bound(quantity.name, reasons=(UNSETTLED_DOMAIN,))
    questions = {
        s: Curvature(s * objective.term, objective.variables, objective.domain, quantity.smooth) for s in quantity.sides
    }
    known = {side: _formula(search, question) or Estimate() for side, question in questions.items()}

    def result(explained: bool) -> Bound:
        first, *rest = (estimate.ends for estimate in known.values())
        ends = first.maximum(rest[0]) if rest else first
        reasons = [
            line for side in known if explained for line in _reasons(questions[side], known[side], side, quantity)
        ]
        reasons += [f"This holds{region(simple)}."] * bool(simple.conditions)
        reasons += [] if explained else ["The time ran out; a longer timeout= may narrow this."]
        return (ends.negated() if quantity == MU else ends).bound(quantity.name, objective.symbols, reasons)

    for side, question in questions.items():

        def report(estimate: Estimate, side: int = side) -> None:
            known[side] = estimate
            budget.offer(result(False))

        first = known[quantity.sides[0]].ends
        if known[side].ends.closed or first.low == math.inf:
            continue
        # For the norm, it is enough that the other end of the spectrum stays within the first.
        if (
            side != quantity.sides[0]
            and isinstance(first.low, Term)
            and (proof := search.prove(question.at_most(first.low), LIGHT))
        ):
            known[side] = Estimate(question.lowered(Ends(), first.low, proof), None, proof)
        else:
            known[side] = supremum(search, question, report=report)
    return result(True)


FORMULAS = Formulas(
    convex=lambda budget, f: decide_curvature(budget, f, -1, ZERO, "it is convex"),
    bound=lambda budget, f, name: enclose_curvature(budget, f, {q.name: q for q in (BETA, LIPSCHITZ, MU)}[name]),
)


def _formula(search: Search, question: Curvature) -> Estimate | None:
    """The constant of a quadratic, which is a formula in its parameters if it has any."""
    if total_degree(question.f, question.variables) not in (0, 1, 2):
        return None
    with contextlib.suppress(Rejected):
        if (proof := search.insist(question.roomy())) is not None:
            return Estimate(question.of_quadratic(proof))
    return None


def _reasons(question: Curvature, estimate: Estimate, side: int, quantity: Quantity) -> list[str]:
    if estimate.ends.closed and estimate.evidence is None:
        return [f"The Hessian is constant, and this is its {'largest' if side > 0 else 'smallest'} eigenvalue."]
    lines = [bending(question, estimate.evidence, side)] if estimate.evidence else []
    high = estimate.ends.high
    if estimate.proof is not None and isinstance(high, Term):
        value = brief(side * high, 50)
        lines.append(f"No eigenvalue of the Hessian is {'above' if side > 0 else 'below'} {value}:")
        lines += [f"  {line}" for line in argument(estimate.proof)]
    elif not estimate.ends.closed and quantity != LIPSCHITZ:
        lines.append(f"No {'upper' if side > 0 else 'lower'} bound was proved. A bounded domain (on=) would help.")
    return lines
