"""Inequalities and identities between formulas."""

from __future__ import annotations

from typing import Any

from symgd.algebra.joints import essential
from symgd.checks.deciding import Comparison, out_of_time, require_defined, settle
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import Domain
from symgd.core.printing import brief
from symgd.core.workers import within
from symgd.inputs.reading import Statement, read_statement
from symgd.results.verdict import Verdict
from symgd.search.formulas.domains import simplified
from symgd.search.prover import Prover
from symgd.wording.formulas.arguments import region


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
    return within(timeout, out_of_time(_wording(read) + region(read.scope.on), timeout), _decide, read)


def claimed_on(domain: Domain) -> str:
    """The words for a domain, without the conditions that plainly hold."""
    return region(essential(domain).where(*domain.kinds))


def _wording(statement: Statement) -> str:
    return " and ".join(f"{brief(a)} {relation.replace('==', '=')} {brief(b)}" for a, relation, b in statement.written)


def _decide(budget: Budget, statement: Statement) -> Verdict:
    scope, search = statement.scope, Prover(budget)
    defined = require_defined(budget, scope, search)
    wording = _wording(statement) + region(simplified(search, scope.domain))
    comparisons = [Comparison(*link) for link in statement.comparisons]
    return settle(
        search, wording, comparisons, scope.domain, names=scope.variables + scope.parameters, provable=defined
    )
