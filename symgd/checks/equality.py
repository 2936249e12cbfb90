"""Whether an answer is the same function as a reference."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symgd.checks.deciding import out_of_time, require_defined, verdict_of
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.errors import AmbiguousInput, InputError
from symgd.core.terms import Term, subterms
from symgd.core.workers import counting_reading, within
from symgd.inputs.matrices.calls import shapes_for
from symgd.inputs.reading import Array, read_array
from symgd.inputs.regions import assumed_in
from symgd.inputs.scope import Scope
from symgd.kernel.formulas.claims import Equal, Matrix, OtherShape
from symgd.kernel.theorems import Not, infer
from symgd.results.verdict import Verdict
from symgd.search.formulas.deciding import settle_statement
from symgd.search.prover import Prover
from symgd.syntax.tree import ambiguous
from symgd.wording.phrases import claimed_on, region
from symgd.wording.text import Text
from symgd.wording.theorems import statement
from symgd.wording.topics import load_words


@counting_reading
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
        from symgd.checks import matrices

        return matrices.check_equal(reference, answer, shapes, variables, parameters, on, timeout)
    expected, given = read_pair(reference, answer, variables, parameters, on)
    load_words(written := Equal(_rows(given, given.written), _rows(expected, expected.written), Domain()))
    equation, claim = statement(written), _equal(expected, given)
    wording = equation + region(expected.scope.on)
    if not claim.fits:
        return Verdict.of(infer(Not(claim), OtherShape()), wording)
    return within(timeout, out_of_time(wording, timeout), _decide, expected.scope, claim, equation)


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


def _rows(array: Array, entries: Sequence[Term]) -> Matrix:
    length = array.shape[1] if array.shape else 1
    return tuple(tuple(entries[start : start + length]) for start in range(0, len(entries), length))


def _equal(expected: Array, given: Array) -> Equal:
    domain = expected.scope.domain
    answer, reference = (_rows(array, [entry.term for entry in array.entries]) for array in (given, expected))
    return Equal(answer, reference, domain, tuple(c for c in given.scope.conditions if c not in domain.conditions))


def _decide(budget: Budget, scope: Scope, claim: Equal, equation: Text) -> Verdict:
    search = Prover(budget)
    defined = require_defined(budget, scope, search)
    theorem = settle_statement(search, claim, scope.variables + scope.parameters)
    return verdict_of(theorem, equation + claimed_on(scope.domain), defined)
