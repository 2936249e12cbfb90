"""Checking a written proof, line by line."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.errors import InputError
from symgd.core.workers import within
from symgd.proofs.report import Progress, ProofReport, Rules
from symgd.results.verdict import Status
from symgd.syntax.proofs.lines import Line, read_lines


def check_proof(
    text: str,
    *,
    statement: str | None = None,
    automatic: bool | None = None,
    max_facts: int | None = None,
    allowed: str | Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> ProofReport:
    """Check a proof about any differentiable f on ℝᵈ, for every d and all allowed values of the parameters.

    With `statement`, that text holds the declarations, the assumptions and the `show`. Then `text` holds only the
    proof, and can neither add an assumption nor change the goal. Line numbers are those of `text`.

    With `automatic=False`, neither a `show` without steps nor a restated goal is a proof. That is the default with
    `statement`, except that lemmas may then leave the goal without steps. `max_facts` limits what one step may use:
    each use of an assumption on f, a lemma or an earlier line is one fact, and so is dropping any number of squares.
    `allowed` names the only standard facts that may be used, such as `"chord definition of convexity"`. It is the same
    as a line `allow ...` in the statement.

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
    return checked(text, statement, automatic, max_facts, timeout, allowing=allow_line(allowed))


def allow_line(allowed: str | Sequence[str] | None) -> str:
    """The line of a statement that says the same, if any is needed."""
    if allowed is None:
        return ""
    facts = [allowed] if isinstance(allowed, str) else allowed
    if not isinstance(facts, Collection) or not all(isinstance(f, str) and len(f.splitlines()) == 1 for f in facts):
        raise InputError(f"allowed must name facts, as in ['convexity', 'Cauchy-Schwarz'], not {allowed!r}")
    return f"allow {', '.join(sorted(facts) if isinstance(facts, set | frozenset) else facts) or 'algebra'}"


def checked(
    text: str,
    statement: str | None,
    automatic: bool | None,
    limit: int | None,
    timeout: float,
    in_one_step: bool = True,
    by_value: bool = True,
    allowing: str = "",
) -> ProofReport:
    """`in_one_step` and `by_value` are those of `Rules`, and `allowing` is one more line of the statement."""
    if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int) or limit < 0):
        raise InputError(f"max_facts must be a whole number of facts or None, not {limit!r}")
    lines = read_lines(text, "the proof")
    given = None if statement is None else read_lines(statement, "the statement")
    (lines if given is None else given)[:0] = read_lines(allowing, "allowed")
    if given is None:
        automatic = automatic is not False
    elif all(line.kind not in ("step", "lemma", "show") for line in lines):
        automatic = False
    unread: Any = Progress("the proof", {}, {}, (), (), True, "Time ran out before it was read: raise the timeout.")
    rules = Rules(automatic, limit, given is not None, in_one_step, by_value)
    found = within(timeout, unread, _job, lines, given, rules, stopped=_stopped)
    report: ProofReport = found.report() if isinstance(found, Progress) else found
    return report


def _stopped(progress: Any, cause: str) -> Any:
    """When it was not time that ran out."""
    return replace(progress, cause=cause)


def _job(budget: Budget, lines: Sequence[Line], given: Sequence[Line] | None, rules: Rules) -> ProofReport:
    # The caller's process does without the solvers.
    from symgd.proofs.document import read_document
    from symgd.proofs.marking import Marking

    report = Marking(budget, document := read_document(lines, given), rules).run()
    if document.doubt is None or report.verdict.status is not Status.REFUTED:
        return report
    # What is proved from less is proved from more, but a counterexample must serve for both readings.
    report = Marking(budget, read_document(lines, given, generous=True), rules).run()
    if report.verdict.status is not Status.REFUTED:
        raise document.doubt
    return report
