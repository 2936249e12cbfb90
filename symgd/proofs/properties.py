"""Properties of functions, by their definitions."""

from __future__ import annotations

from symgd.kernel.gram.statements import Statement
from symgd.proofs.scope import Scope
from symgd.syntax.proofs.lines import Span


def definitions(span: Span, scope: Scope) -> dict[str, Statement]:
    return {}
