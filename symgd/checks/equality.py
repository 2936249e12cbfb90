"""Whether an answer is the same function as a reference."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from symgd.checks import matrices
from symgd.checks.deciding import Comparison, out_of_time, require_defined, settle
from symgd.checks.inequalities import claimed_on
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.conditions import Condition
from symgd.core.errors import AmbiguousInput, InputError
from symgd.core.printing import brief
from symgd.core.terms import subterms
from symgd.core.workers import within
from symgd.inputs.matrices.calls import shapes_for
from symgd.inputs.reading import Array, read_array
from symgd.inputs.regions import assumed_in
from symgd.kernel.verdicts import refuted_by_shape
from symgd.results.verdict import Verdict
from symgd.search.prover import Prover
from symgd.search.sampling import Point
from symgd.syntax.tree import ambiguous
from symgd.wording.formulas.arguments import place, region


def check_equal(
    reference: Any,
    answer: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    shapes: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether two scalars, vectors or matrices are equal wherever the reference is defined.

    An answer that is undefined there, or has another shape, is refuted.

    >>> check_equal("sigmoid(x)", "(1 + tanh(x/2))/2").status
    <Status.PROVED: 'proved'>
    >>> print(check_equal("max(0, x)", "x").explain())
    Refuted: x = max(0, x)
      At x = -1, the answer is -1 and the reference is 0.
    """
    if (shapes := shapes_for(shapes, reference, answer)) is not None:
        return matrices.check_equal(reference, answer, shapes, variables, parameters, on, timeout)
    expected, given = read_pair(reference, answer, variables, parameters, on)
    equation = f"{_shown(given)} = {_shown(expected)}"
    wording = equation + region(expected.scope.on)
    shapes = [_essential(array.shape) for array in (expected, given)]
    if shapes[0] != shapes[1]:
        return refuted_by_shape(
            wording,
            shapes[0],
            shapes[1],
            f"The answer is {_kind(given.shape)}, and the reference is {_kind(expected.shape)}.",
        )
    return within(timeout, out_of_time(wording, timeout), _decide, expected, given, equation)


def read_pair(reference: Any, answer: Any, variables: Any, parameters: Any, on: Any) -> tuple[Array, Array]:
    """Both arrays in the same names. Undeclared, the answer may use the reference's names and others of its own."""
    expected = read_array(reference, variables, parameters, on)
    _refuse_lost_product(expected, answer)
    if narrower := assumed_in(answer, expected.scope.vocabulary):
        expected = replace(expected, scope=replace(expected.scope, on=expected.scope.on.where(*narrower)))
    names = [expected.scope.symbols[name] for name in expected.scope.variables + expected.scope.parameters]
    try:
        return expected, read_array(answer, names, beside=expected.scope)
    except AmbiguousInput:
        raise
    except InputError:
        if variables is not None:
            raise
    own = read_array(answer, beside=expected.scope).scope.variables
    names += [name for name in own if expected.scope.vocabulary.find(name) is None]
    return expected, read_array(answer, names, beside=expected.scope)


def _refuse_lost_product(expected: Array, answer: Any) -> None:
    """Where `a` is a name and the reference has no inverse function, `acos(ax)` may well be a·cos(ax)."""
    found = re.search(r"(?<![A-Za-z\\{])a((?:sin|cos|tan)h?)(?![a-z])", answer) if isinstance(answer, str) else None
    if found is None or expected.scope.vocabulary.find("a") is None:
        return
    used = {t.op for t in subterms(*(entry.term for entry in expected.entries))}
    if used.isdisjoint(("asin", "acos", "atan", "asinh", "log")):
        raise ambiguous(answer, found.start(), found.end(), f"a*{found[1]}", f"arc{found[1]}")


def _essential(shape: tuple[int, ...]) -> tuple[int, ...]:
    """A matrix with one entry is a scalar."""
    return () if shape == (1, 1) else shape


def _kind(shape: tuple[int, ...]) -> str:
    if not shape:
        return "a scalar"
    return (
        f"a column of {shape[0]}"
        if shape[1] == 1
        else f"a row of {shape[1]}"
        if shape[0] == 1
        else f"a {shape[0]} × {shape[1]} matrix"
    )


def _shown(array: Array) -> str:
    entries = [brief(entry, 60) for entry in array.written[:9]]
    if not array.shape:
        return entries[0]
    width = array.shape[1]
    rows = entries if width == 1 else [f"[{', '.join(entries[i : i + width])}]" for i in range(0, len(entries), width)]
    return f"[{', '.join(rows)}{', …' * (len(array.entries) > 9)}]"


def _decide(budget: Budget, expected: Array, given: Array, equation: str) -> Verdict:
    scope, search = expected.scope, Prover(budget)
    defined = require_defined(budget, scope, search)
    wording, comparisons = equation + claimed_on(scope.domain), []
    for index, (a, b) in enumerate(zip(given.entries, expected.entries, strict=True)):
        row, column = divmod(index, expected.shape[1] if expected.shape else 1)
        entry = (
            ""
            if not _essential(expected.shape)
            else f"entry {index + 1} of "
            if 1 in expected.shape
            else f"entry ({row + 1}, {column + 1}) of "
        )
        comparisons.append(Comparison(a.term, "==", b.term, (f"{entry}the answer", f"{entry}the reference")))
    needed = [need for need in given.scope.conditions if need not in scope.domain.conditions]

    def undefined(need: Condition, point: Point) -> str:
        return f"At {place(point)}, the reference is defined and the answer is not: it needs {need}."

    names = scope.variables + scope.parameters
    return settle(
        search, wording, comparisons, scope.domain, needed=needed, names=names, undefined=undefined, provable=defined
    )
