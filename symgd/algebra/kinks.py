"""The places in a term where pieces meet."""

from collections.abc import Sequence

from symgd.core.rewriting import as_branch
from symgd.core.terms import Term, subterms


def kinks_of(term: Term, variables: Sequence[str]) -> dict[Term, Term]:
    """Each kink or branch whose test depends on the variables, with that test."""
    choices = ((t, as_branch(t)) for t in subterms(term))
    return {t: choice.args[0] for t, choice in choices if choice and not choice.args[0].free.isdisjoint(variables)}


def may_jump(kink: Term) -> bool:
    return kink.op in ("if", "sign")
