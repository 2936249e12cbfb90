"""Claims as statements."""

from __future__ import annotations

from symgd.kernel.gram.statements import Statement
from symgd.proofs.formulas import read_links, tree, with_indices
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import both, compared
from symgd.syntax.proofs.lines import Span


def statement_of(span: Span, scope: Scope) -> Statement:
    links = read_links(with_indices(tree(span, scope), scope), Reader(scope))
    needs = (need for left, _, right in links for need in (*left.needs, *right.needs))
    return both(*needs, *(compared(a.value, relation.replace("==", "="), b.value) for a, relation, b in links))


def read_sentence(span: Span, scope: Scope) -> Assertion | None:
    """None for a chain of comparisons."""
    return None
