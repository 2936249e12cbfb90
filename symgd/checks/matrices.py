"""The deciding calls with `shapes=`: formulas in vectors and matrices, of every size at once."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from symgd.algebra.intervals import evident
from symgd.algebra.matrices.kinks import outline
from symgd.algebra.matrices.normal import standard
from symgd.algebra.matrices.scalars import plainly
from symgd.algebra.matrices.sides import oriented
from symgd.algebra.rings import Unwieldy
from symgd.checks.matrix_values import Derivative
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.errors import InputError, SymgdError
from symgd.core.function import Function
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import Declared, MatrixFormula, Shape, Shapes, dimensions, of_scalars, with_sizes
from symgd.core.matrices.values import names_in
from symgd.core.terms import ZERO, Term, var
from symgd.core.workers import within
from symgd.inputs.matrices.calls import read_function, region_for
from symgd.inputs.matrices.expression import MatrixExpression, read
from symgd.inputs.matrices.shapes import read_shapes
from symgd.inputs.settling import settled_level
from symgd.inputs.values import constant
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex
from symgd.kernel.matrices.questions import EqualArrays
from symgd.kernel.theorems import AtMost
from symgd.results.bound import Bound
from symgd.results.verdict import Verdict
from symgd.search.matrices.deciding import (
    forced,
    insist_on_equal,
    prove_equal,
    refute_equal,
    settle_bending,
    with_shapes,
)
from symgd.search.matrices.enclosing import enclose_in_data
from symgd.search.prover import Prover
from symgd.syntax.matrices.reader import Unsized
from symgd.wording.matrices.claims import for_every
from symgd.wording.matrices.formulas import as_typed
from symgd.wording.text import Text, joined, say

_TRIED = "No counterexample was found among small matrices, but that is not a proof."
_LATE = "Time ran out."
_REACH = "With shapes, a constant is found for a quadratic plus losses of bounded curvature, defined everywhere."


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
    used = names_in(expected) | names_in(found)
    typed = as_typed(_short(answer), found, declared), as_typed(_short(reference), expected, declared)
    wording = say("{} equals {}", *typed) + for_every(declared, region, used)
    wording += ", wherever the reference is defined" * _is_partial(expected, declared, region)
    sides = ((reference, expected), (answer, found))
    slopes = [given for given, formula in sides if isinstance(given, Derivative) and given.formula is formula]
    scalars = (name for slope in slopes for name in names_in(slope.f.whole) if declared.get(name) == Shape())
    claim = EqualArrays(found, expected, _in_use(declared, used.union(region.free, scalars)), of_scalars(region))
    return within(timeout, Verdict.unknown(wording, _LATE), _equal, claim, wording, slopes)


def check_convex(
    f: Any, shapes: Any, variables: Any = None, parameters: Any = None, on: Any = None, timeout: float = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether f is convex in its variables, for all sizes and all values of the other names."""
    function, _, scope = _read(f, shapes, variables, parameters, on)
    wording = say(
        "{} is convex in {}{}", _typed(f, function.term, function), joined(" and ", map(var, function.variables)), scope
    )
    tried = "It is not a sum of terms of a standard convex form."
    return within(timeout, Verdict.unknown(wording, _LATE), _bends, IsConvex(function), wording, tried)


def check_smooth(
    f: Any, beta: Any, shapes: Any, variables: Any, parameters: Any, on: Any, timeout: float = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether f is β-smooth for all sizes and data. β is a formula in the data, which may hold `λmax(X^T X)`."""
    text = beta if isinstance(beta, str | sympy.Basic | MatrixExpression) else constant(beta, "β")
    function, level, scope = _read(f, shapes, variables, parameters, on, text)
    _require_one_vector(function)
    if not level.free.isdisjoint(function.variables):
        raise InputError(f"β must be a number or a formula in the data, but {_short(beta)} holds the variable")
    typed = _typed(f, function.term, function), _typed(beta, level, function)
    wording = say("{} is $β$-smooth for $β = {}${}", *typed, scope)
    tried = "No bound on the Hessian was shown to be within β."
    return within(timeout, Verdict.unknown(wording, _LATE), _bends, AtMost(Beta(function), level), wording, tried)


def curvature(
    kind: type[Constant],
    f: Any,
    shapes: Any,
    variables: Any,
    parameters: Any,
    on: Any,
    timeout: float = DEFAULT_TIMEOUT,
) -> Bound:
    """β, μ or L, in terms of the data. An eigenvalue such as λmax(X^T X) is a symbol of that name.

    >>> shapes = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
    >>> curvature(Beta, "1/n*||X w - y||^2 + lam*||w||^2", shapes, "w", None, None)
    <β = 2*lam + 2*λmax(X^T X)/n>
    """
    function, _, _ = _read(f, shapes, variables, parameters, on)
    _require_one_vector(function)
    return within(timeout, Bound.of(kind(function), (), [_LATE]), _constant, kind(function))


def _require_one_vector(f: Function) -> None:
    if [len(dict(f.shapes)[name].dimensions) for name in f.variables] != [1] and forced(f) is None:
        raise InputError("with shapes, β, μ and L need one vector variable: fold an offset into it as a column of ones")


def _equal(budget: Budget, claim: EqualArrays, wording: Text, slopes: list[Derivative]) -> Verdict:
    search = with_shapes(Prover(budget))
    if theorem := prove_equal(search, claim):
        return Verdict.of(theorem, wording)
    for weaker in _off_kinks(claim, slopes) if slopes else ():
        if theorem := prove_equal(search, weaker):
            return Verdict.of(theorem, wording + ", off the kinks of the function")

    def is_fair(instance: Instance) -> bool:
        return not any(s.is_on_a_kink(instance) or s.outlives_formula(instance) for s in slopes)

    is_plain = not any(slope.is_conventional for slope in slopes)
    if theorem := refute_equal(search, claim, is_fair) or insist_on_equal(search, claim, may_refute=is_plain):
        return Verdict.of(theorem, wording)
    return Verdict.unknown(wording, "The normal form does not show it for all sizes.", _TRIED)


def _off_kinks(claim: EqualArrays, slopes: list[Derivative]) -> list[EqualArrays]:
    """The claims that leave out the kinks of a function, where the formula of its derivative is a convention."""
    domain, plain = with_sizes(claim.on, dimensions(dict(claim.shapes))), {s.formula: s.off_kinks for s in slopes}
    with suppress(Unwieldy, SymgdError):
        # w_i - w_j is 0 wherever i = j, so leaving that out would leave out everything.
        tests = (oriented(test)[1] for slope in slopes for test in slope.ties)
        ties = [Condition(test, "!=") for test in dict.fromkeys(tests) if standard(outline(test), domain) is not ZERO]
        names = frozenset(dict(claim.shapes)).union(*(names_in(slope.f.whole) for slope in slopes))
        shapes = _in_use({name: s for slope in slopes for name, s in slope.shapes.items()} | dict(claim.shapes), names)
        sides = claim.answer, claim.reference
        pairs = dict.fromkeys([tuple(plain.get(side, side) for side in sides), sides])
        return [
            EqualArrays(answer, replace(reference, conditions=(*reference.conditions, *ties)), shapes, claim.on)
            for answer, reference in pairs
            if ties or len(pairs) > 1
        ]
    return []


def _bends(budget: Budget, claim: IsConvex | AtMost[Beta], wording: Text, tried: str) -> Verdict:
    theorem = settle_bending(Prover(budget), claim)
    return Verdict.unknown(wording, tried, _TRIED) if theorem is None else Verdict.of(theorem, wording)


def _constant(budget: Budget, quantity: Constant) -> Bound:
    theorems = enclose_in_data(Prover(budget), quantity, may_be_uniform=True)
    return Bound.of(theorems[0].claim.of, theorems) if theorems else Bound.of(quantity, (), [_REACH])


def _read(
    f: Any, shapes: Any, variables: Any, parameters: Any, on: Any, beta: Any = None
) -> tuple[Function, Term, Text]:
    """The function, the level β, and the words for what a claim about them ranges over."""
    declared = read_shapes(shapes, parameters)
    region = region_for(on, declared, f, beta, shapes, variables, parameters)
    formula, moving = read_function(f, declared, variables, parameters, region)
    region = Domain(tuple(c for c in region.conditions if not isinstance(c, Kind) or c.free.isdisjoint(moving)))
    domain = with_sizes(region, dimensions(declared))
    level = MatrixFormula(ZERO, Shape()) if beta is None else settled_level(str(beta), declared, domain)
    used = _in_use(declared, names_in(formula).union(names_in(level), region.free, moving))
    others = tuple(name for name in (*dict(used), *dimensions(dict(used))) if name not in moving)
    function = Function(formula.term, moving, others, formula.conditions + level.conditions, of_scalars(region), used)
    is_narrowed = not all(plainly(c.term, c.relation, domain) for c in level.conditions)
    partial = ", on its domain" * (is_narrowed or _is_partial(formula, declared, region))
    return function, level.term, for_every(declared, region, names_in(formula)) + partial


def _in_use(shapes: Shapes, used: frozenset[str]) -> Declared:
    """The shapes of the names in use, and for any other size in use the simplest shape that has it."""
    kept = {name: shape for name, shape in shapes.items() if name in used}
    for name, shape in sorted(shapes.items(), key=lambda pair: (len(pair[1].dimensions), pair[1].kind)):
        if not kept or used.intersection(shape.dimensions) - set(dimensions(kept)):
            kept[name] = shape
    return tuple((name, shape) for name, shape in shapes.items() if name in kept)


def _is_partial(formula: MatrixFormula, shapes: Shapes, region: Domain) -> bool:
    """Whether the formula may be undefined at values that the claim's other words allow."""
    domain, scalars = with_sizes(region, dimensions(shapes)), {n for n in shapes if not shapes[n].dimensions}
    scalars.update(dimensions(shapes))
    needs = (c for c in formula.conditions if c not in region.conditions)
    return not all(c.positive_by_form or (c.free <= scalars and evident(c, domain)) for c in needs)


def _typed(given: Any, term: Term, f: Function) -> Text:
    return as_typed(_short(given), MatrixFormula(term, Shape()), dict(f.shapes))


def _short(formula: Any) -> str:
    shown = " ".join(str(constant(formula, "the number") if isinstance(formula, float) else formula).split())
    return shown if len(shown) <= 100 else shown[:99] + "…"
