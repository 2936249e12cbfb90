"""Deciding a comparison in Gram form from the claim alone."""

from __future__ import annotations

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import require_statement
from symgd.kernel.gram.setting import Follows, Satisfied
from symgd.kernel.theorems import Rejected, Theorem
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.covering import Means
from symgd.search.gram.proving import Prover
from symgd.search.gram.refuting import Refuter


def settle_comparison(budget: Budget, claim: Follows | Satisfied) -> Theorem | None:
    """A theorem of the claim or of its negation."""
    try:
        require_statement(claim)
    except Rejected:
        return None
    if isinstance(claim, Satisfied):
        said = Assertion.of(claim.statement)
    else:
        said = Assertion(claim.left, claim.relation, claim.right, needs=claim.needs)
    lengths = tuple(a.args[0] for a in forms.atoms_in(said.left, said.right, closed=True) if a.kind == "norm")
    prover, refuter = Prover(budget, Means(hints=lengths)), Refuter(budget, claim.setting, said)
    if refuted := refuter.refutation(refuter.quick()):
        return refuted
    if proved := prover.establish(Context.of(claim.setting), said):
        return proved.theorem
    return refuter.refutation(refuter.likely(prover.stuck[:2]) or refuter.thorough(prover.stuck[:2]))
