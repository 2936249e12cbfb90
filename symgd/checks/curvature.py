"""Convexity, β-smoothness and strong convexity: three questions about the Hessian's eigenvalues, with one procedure."""

from __future__ import annotations

import contextlib
import itertools
import math
from dataclasses import dataclass, replace
from typing import Any

from symgd.calculus.jets import total_degree
from symgd.calculus.matrices.calls import shapes_for
from symgd.checks import matrices
from symgd.checks.deciding import TRIED, UNSETTLED_DOMAIN, out_of_time, require_defined, suggestion
from symgd.checks.eigenvalues import symmetric_matrix
from symgd.checks.finite_sums import Formulas, model_bound, model_verdict
from symgd.core.balls import precision
from symgd.core.bound import Bound
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.display import Picture
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError
from symgd.core.printing import brief
from symgd.core.terms import ZERO, Term, add, var
from symgd.core.verdict import Verdict
from symgd.core.workers import within
from symgd.kernel.goals import Rejected
from symgd.kernel.rules.bends import movable
from symgd.kernel.verdicts import Curvature, Ends, proved
from symgd.search.bends import Surveyor
from symgd.search.domains import hole, simplified
from symgd.search.effort import EFFORTS, LIGHT, Search
from symgd.search.explaining import argument, bending, place, region
from symgd.search.prover import Prover
from symgd.search.sampling import BITS
from symgd.search.summits import Estimate
from symgd.search.suprema import supremum
from symgd.syntax.finite_sum import FiniteSum
from symgd.syntax.objective import Objective, as_objective
from symgd.syntax.reading import read_array
from symgd.syntax.scope import Scope


def check_convex(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether every chord of f lies on or above its graph, for every value of the parameters that `on` allows.

    >>> check_convex("x^2 + a*x*y + y^2", parameters="a", on="-2 <= a <= 2").status
    <Status.PROVED: 'proved'>
    >>> print(check_convex("x^3").explain())
    Refuted: x^3 is convex
      At x = -1, the second derivative is -6.
    """
    if (shapes := shapes_for(shapes, f)) is not None:
        return matrices.check_convex(f, shapes, variables, parameters, on, timeout)
    objective = as_objective(f, variables, parameters, on)
    claim = f"{objective.subject} is convex"
    verdict = within(timeout, out_of_time(claim, timeout), decide_curvature, objective, -1, ZERO, claim)
    drawn = Picture("chord", objective, {"witness": verdict.witness}) if verdict.witness else None
    return replace(verdict, picture=drawn or Picture("eigenvalues", objective))


def check_smooth(
    f: Any,
    beta: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether f is differentiable and β/2·‖x‖² − f is convex; for a symmetric matrix, whether λmax ≤ β.

    >>> bool(check_smooth("x^2 - 5*y^2", 2)), bool(check_smooth([[2, 1], [1, 2]], "2.999"))
    (True, False)
    """
    if (shapes := shapes_for(shapes, f)) is not None:
        return matrices.check_smooth(f, beta, shapes, variables, parameters, on, timeout)
    objective, subject = _function_or_matrix(f, variables, parameters, on)
    level = objective.read(beta)
    if not level.term.free.isdisjoint(objective.variables):
        raise InputError(f"β must be a number or a formula in the parameters, but {level.term} holds a variable")
    if level.conditions:
        objective = Objective.of(
            objective.term,
            Scope(
                objective.conditions + level.conditions,
                objective.variables,
                objective.parameters,
                objective.symbols,
                objective.on,
            ),
        )
    claim = f"{subject} is β-smooth for β = {level.term}"
    verdict = within(timeout, out_of_time(claim, timeout), decide_curvature, objective, 1, level.term, claim)
    options = {"which": "largest", "level": level.term, "at": verdict.witness and verdict.witness.points[0]}
    return replace(verdict, picture=Picture("eigenvalues", objective, options))


def smoothness(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The least β for which f is β-smooth: sup λmax(∇²f). It is one-sided, and may be negative or infinite.

    >>> smoothness("sigmoid(x)")
    <β = sqrt(3)/18 ≈ 0.096225>
    """
    return _constant(BETA, f, variables, parameters, on, shapes, timeout)


def gradient_lipschitz(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The Lipschitz constant of the gradient: sup ‖∇²f‖.

    >>> gradient_lipschitz("x^2 - 5*y^2").exact
    10
    """
    return _constant(LIPSCHITZ, f, variables, parameters, on, shapes, timeout)


def strong_convexity(
    f: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """The largest μ for which f − μ/2·‖x‖² is convex: inf λmin(∇²f). It is negative if f is not convex.

    >>> strong_convexity("x^2 + abs(x)").exact
    2
    """
    return _constant(MU, f, variables, parameters, on, shapes, timeout)


@dataclass(frozen=True)
class Quantity:
    name: str
    sides: tuple[int, ...]
    """The curvature is the largest of those of `side*f`."""
    smooth: bool


BETA, LIPSCHITZ, MU = Quantity("β", (1,), True), Quantity("L", (1, -1), True), Quantity("μ", (-1,), False)


def _constant(
    quantity: Quantity, f: Any, variables: Any, parameters: Any, on: Any, shapes: Any, timeout: float
) -> Bound:
    if (shapes := shapes_for(shapes, f)) is not None:
        return matrices.curvature(quantity.name, f, shapes, variables, parameters, on, timeout)
    objective = as_objective(f, variables, parameters, on)
    nothing = Bound(quantity.name, reasons=(f"Nothing was certified within {timeout} s.",))
    bound = within(timeout, nothing, enclose_curvature, objective, quantity)
    options = {"which": "smallest" if quantity == MU else "largest", "level": bound}
    return replace(bound, picture=Picture("eigenvalues", objective, options))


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


def _function_or_matrix(f: Any, variables: Any, parameters: Any, on: Any) -> tuple[Objective, str]:
    """A symmetric matrix A stands for the function vᵀAv/2, and the names in it are parameters."""
    array = None if isinstance(f, Objective) else read_array(f, variables, parameters, on)
    if array is None or not array.shape:
        objective = as_objective(f, variables, parameters, on)
        return objective, objective.subject
    rows = symmetric_matrix(array, None)
    taken = array.scope.variables + array.scope.parameters
    names = [
        next(n for k in itertools.count() if (n := f"{'v' * (k + 1)}{i + 1}") not in taken) for i in range(len(rows))
    ]
    form = add(
        *(
            entry * var(a) * var(b) / 2
            for a, row in zip(names, rows, strict=True)
            for b, entry in zip(names, row, strict=True)
        )
    )
    return Objective.of(form, replace(array.scope, variables=tuple(names), parameters=taken)), "the matrix"
