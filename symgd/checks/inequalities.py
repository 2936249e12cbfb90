"""Inequalities and identities between formulas."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symgd.checks.deciding import out_of_time, require_defined, verdict_of
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.terms import Term
from symgd.core.workers import counting_reading, within
from symgd.inputs.reading import Statement, read_statement
from symgd.kernel.formulas.claims import Comparison, Holds
from symgd.results.verdict import Verdict
from symgd.search.formulas.deciding import settle_statement
from symgd.search.formulas.domains import simplified
from symgd.search.prover import Prover
from symgd.wording import theorems
from symgd.wording.phrases import region
from symgd.wording.text import Text
from symgd.wording.topics import load_words


@counting_reading
def check(
    statement: Any, *, variables: Any = None, parameters: Any = None, on: Any = None, timeout: float = DEFAULT_TIMEOUT
) -> Verdict:
    """Whether an inequality, an equation or a chain of them holds at every point at which it is defined.

    >>> check("exp(x) >= 1 + x")
    <proved: exp(x) >= x + 1>
    >>> check("exp(x) > 1 + x").witness.points
    [{'x': 0}]
    """
    read = read_statement(statement, variables, parameters, on)
    return within(timeout, out_of_time(_wording(read, read.scope.on), timeout), _decide, read)


def _holds(links: Iterable[tuple[Term, Any, Term]], domain: Domain) -> Holds:
    return Holds(tuple(Comparison(*link) for link in links), domain)


def _wording(read: Statement, domain: Domain) -> Text:
    """The statement as it was written."""
    load_words(claim := _holds(read.written, Domain()))
    return theorems.statement(claim) + region(domain)


def _decide(budget: Budget, read: Statement) -> Verdict:
    scope, search = read.scope, Prover(budget)
    defined = require_defined(budget, scope, search)
    wording = _wording(read, simplified(search, scope.domain))
    theorem = settle_statement(search, _holds(read.comparisons, scope.domain), scope.variables + scope.parameters)
    return verdict_of(theorem, wording, defined)
