"""Checking a written proof, line by line."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.errors import InputError
from symgd.core.verdict import Verdict
from symgd.core.workers import within
from symgd.proofs.lines import Line, read_lines
from symgd.proofs.report import Fault, ProofReport


def check_proof(
    text: str,
    *,
    statement: str | None = None,
    automatic: bool = True,
    max_facts: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> ProofReport:
    """Check a proof about any differentiable f on ℝᵈ, for every d and all allowed values of the parameters.

    With `statement`, that text holds the declarations, the assumptions and the `show`. Then `text` holds only the
    proof, and can neither add an assumption nor change the goal. Line numbers are those of `text`.

    With `automatic=False`, a `show` without steps is not proved. `max_facts` limits what one step may use: each use of
    an assumption on f, a lemma or an earlier line is one fact, and so is dropping any number of squares.

    >>> report = check_proof('''
    ...     points w0
    ...     assume f is beta-smooth
    ...     assume 0 < eta <= 2/beta
    ...     let w1 = w0 - eta*grad f(w0)
    ...     show f(w1) <= f(w0)
    ... ''')
    >>> report.verdict
    <proved: f(w1) <= f(w0)>
    """
    if max_facts is not None and (isinstance(max_facts, bool) or not isinstance(max_facts, int) or max_facts < 0):
        raise InputError(f"max_facts must be a whole number of facts or None, not {max_facts!r}")
    lines = read_lines(text, "the proof")
    given = None if statement is None else read_lines(statement, "the statement")
    late = Verdict.unknown("the proof", "Time ran out before it was read: raise the timeout.")
    return within(timeout, ProofReport(late, (), late, Fault.UNDECIDED), _job, lines, given, automatic, max_facts)


def _job(
    budget: Budget, lines: Sequence[Line], given: Sequence[Line] | None, automatic: bool, limit: int | None
) -> ProofReport:
    # The caller's process does without the solvers.
    from symgd.proofs.document import read_document
    from symgd.proofs.marking import Marking

    return Marking(budget, read_document(lines, given), automatic, limit, separate=given is not None).run()
