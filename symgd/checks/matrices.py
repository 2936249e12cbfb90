"""The deciding calls with `shapes=`: formulas in vectors and matrices, of every size at once."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from symgd.algebra.intervals import evident
from symgd.checks.matrix_derivatives import Derivative
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.shapes import Shape, Shapes, dimensions
from symgd.core.matrices.sizes import with_sizes
from symgd.core.terms import ZERO
from symgd.core.workers import within
from symgd.inputs.matrices.calls import read_function, region_for
from symgd.inputs.matrices.expression import MatrixExpression, read
from symgd.inputs.matrices.shapes import read_shapes
from symgd.inputs.settling import settled_level
from symgd.inputs.values import constant
from symgd.kernel.matrices import smoothness
from symgd.kernel.matrices.curvature import Curvature
from symgd.kernel.matrices.equality import Equality
from symgd.kernel.matrices.levels import Smooth
from symgd.results.bound import Bound
from symgd.results.verdict import Verdict
from symgd.search.matrices.instances import chords, instances
from symgd.syntax.matrices.reader import Unsized

_INSTANCES = 200
_TRIED = "No counterexample was found among small matrices, but that is not a proof."
_LATE = "Time ran out."
_LOSSES = "quadratics and for sums of smooth losses that bend most at 0"
_CONSTANTS = {
    "β": (smoothness.beta, _LOSSES),
    "L": (smoothness.lipschitz, _LOSSES),
    "μ": (smoothness.mu, "a quadratic plus terms of a standard convex form, defined everywhere"),
}


def check_equal(
    reference: Any,
    answer: Any,
    shapes: Any,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether the answer equals the reference at all sizes and entries where the reference is defined.

    >>> check_equal("(A + A^T) w", "2 A w", {"A": "d x d", "w": "d"})
    <refuted: 2 A w equals (A + A^T) w, for every d>
    >>> check_equal("(A + A^T) w", "2 A w", {"A": "d x d symmetric", "w": "d"})
    <proved: 2 A w equals (A + A^T) w, for every d, where A is symmetric>
    """
    declared = read_shapes(shapes, variables, parameters)
    region = region_for(on, declared, reference, answer, shapes, variables, parameters)
    try:
        expected = read(reference, declared, None, region)
    except Unsized:
        side = next((side for shape in declared.values() for side in shape.dimensions), None)
        with suppress(Unsized):
            side = read(answer, declared, None, region).shape.rows or side
        expected = read(reference, declared, Shape(side, side), region)
    found = read(answer, declared, expected.shape, region)
    if expected.term is ZERO:
        expected = read(reference, declared, found.shape, region)
    claim = f"{_short(answer)} equals {_short(reference)}"
    wording = _wording(claim, declared, expected.names | found.names, region)
    wording += ", wherever the reference is defined" * _is_partial(expected, declared, region)
    equality = Equality(expected, found, declared, with_sizes(region, dimensions(declared)), wording)
    sides = ((reference, expected), (answer, found))
    slopes = [given for given, formula in sides if isinstance(given, Derivative) and given.formula is formula]
    return within(timeout, Verdict.unknown(wording, _LATE), _equal, equality, slopes)


def check_convex(
    f: Any, shapes: Any, variables: Any = None, parameters: Any = None, on: Any = None, timeout: float = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether f is convex in its variables, for all sizes and all values of the other names."""
    question = _question(f, shapes, variables, parameters, on)
    return within(timeout, Verdict.unknown(question.wording, _LATE), _convex, question)


def check_smooth(
    f: Any, beta: Any, shapes: Any, variables: Any, parameters: Any, on: Any, timeout: float = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether f is β-smooth for all sizes and data. β is a formula in the data, which may hold `λmax(X^T X)`."""
    question = _question(f, shapes, variables, parameters, on, f"is β-smooth for β = {_short(beta)}", beta)
    _require_one_vector(question, "β")
    text = str(beta if isinstance(beta, str | sympy.Basic | MatrixExpression) else constant(beta, "β"))
    level, eigenvalues = settled_level(text, question.shapes, question.domain)
    if any(not part.names.isdisjoint(question.variables) for part in (level, *eigenvalues.values())):
        raise InputError(f"β must be a number or a formula in the data, but {_short(beta)} holds the variable")
    return within(timeout, Verdict.unknown(question.wording, _LATE), _smooth, Smooth(question, level, eigenvalues))


def curvature(
    name: str, f: Any, shapes: Any, variables: Any, parameters: Any, on: Any, timeout: float = DEFAULT_TIMEOUT
) -> Bound:
    """β, μ or L, in terms of the data. An eigenvalue such as λmax(X^T X) is a symbol of that name.

    >>> shapes = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
    >>> curvature("β", "1/n*||X w - y||^2 + lam*||w||^2", shapes, "w", None, None)
    <β = 2*lam + 2*λmax(X^T X)/n>
    """
    question = _question(f, shapes, variables, parameters, on)
    _require_one_vector(question, name)
    return within(timeout, Bound(name, reasons=(_LATE,)), _constant, question, name)


def _require_one_vector(question: Curvature, name: str) -> None:
    if [len(question.shapes[variable].dimensions) for variable in question.variables] != [1]:
        raise InputError(f"with shapes, {name} needs one vector variable: fold an offset into it as a column of ones")


def _equal(budget: Budget, claim: Equality, slopes: list[Derivative]) -> Verdict:
    for method in (claim.by_shape, claim.by_normal_form, claim.by_pinned_values):
        if (verdict := method()) is not None:
            return verdict
    # On a kink, the formula of a derivative is one convention among several.
    ties = [tie for slope in slopes for tie in slope.ties]
    plain = {slope.formula: slope.off_kinks for slope in slopes}
    stepped = replace(claim, reference=plain.get(claim.reference, claim.reference))
    stepped = replace(stepped, answer=plain.get(claim.answer, claim.answer))
    for form in [stepped] + [claim] * (stepped != claim):
        if (ties or stepped != claim) and (verdict := form.by_sides(ties)) is not None:
            return verdict
    for instance in instances(claim.shapes, claim.domain, claim.names, _INSTANCES):
        budget.check()
        verdict = claim.by_instance(instance)
        if verdict is not None and not any(s.is_on_a_kink(instance) or s.outlives_formula(instance) for s in slopes):
            return verdict
    if (verdict := claim.by_entries()) is not None:
        return verdict
    return Verdict.unknown(claim.wording, "The normal form does not show it for all sizes.", _TRIED)


def _convex(budget: Budget, question: Curvature) -> Verdict:
    for method in (question.by_rules, question.by_pinned_values):
        if (verdict := method()) is not None:
            return verdict
    for ends in chords(question.shapes, question.domain, question.f.names, question.variables, _INSTANCES):
        budget.check()
        if (verdict := question.by_chord(*ends)) is not None:
            return verdict
    return Verdict.unknown(question.wording, "It is not a sum of terms of a standard convex form.", _TRIED)


def _smooth(budget: Budget, claim: Smooth) -> Verdict:
    if (verdict := claim.by_ceiling()) is not None:
        return verdict
    question = claim.question
    for ends in chords(question.shapes, question.domain, claim.names, question.variables, _INSTANCES):
        budget.check()
        if (verdict := claim.by_chord(*ends)) is not None:
            return verdict
    return Verdict.unknown(question.wording, "No bound on the Hessian was shown to be within β.", _TRIED)


def _constant(budget: Budget, question: Curvature, name: str) -> Bound:
    method, reach = _CONSTANTS[name]
    return method(question) or Bound(name, reasons=(f"With shapes, {name} is found for {reach}.",))


def _question(
    f: Any, shapes: Any, variables: Any, parameters: Any, on: Any, claim: str = "", level: Any = None
) -> Curvature:
    declared = read_shapes(shapes, parameters)
    region = region_for(on, declared, f, level, shapes, variables, parameters)
    formula, moving = read_function(f, declared, variables, parameters, region)
    claim = claim or f"is convex in {' and '.join(moving)}"
    wording = _wording(f"{_short(f)} {claim}", declared, formula.names, region)
    wording += ", on its domain" * _is_partial(formula, declared, region)
    return Curvature(formula, moving, declared, with_sizes(region, dimensions(declared)), wording)


def _wording(claim: str, shapes: Shapes, used: frozenset[str], region: Domain) -> str:
    sizes = [name for name in dimensions(shapes) if name in used]
    given = [f"{name} is {shape.kind}" for name, shape in shapes.items() if shape.kind and name in used]
    given += [str(region)] if region.conditions else []
    return (
        claim
        + (f", for every {' and '.join(sizes)}" if sizes else "")
        + (f", where {' and '.join(given)}" if given else "")
    )


def _is_partial(formula: MatrixFormula, shapes: Shapes, region: Domain) -> bool:
    """Whether the formula may be undefined at values that the claim's other words allow."""
    domain, scalars = with_sizes(region, dimensions(shapes)), {n for n in shapes if not shapes[n].dimensions}
    scalars.update(dimensions(shapes))
    return not all(c.positive_by_form or (c.free <= scalars and evident(c, domain)) for c in formula.conditions)


def _short(formula: Any) -> str:
    shown = " ".join(str(constant(formula, "the number") if isinstance(formula, float) else formula).split())
    return shown if len(shown) <= 100 else shown[:99] + "…"
