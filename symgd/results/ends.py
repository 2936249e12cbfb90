"""The ends of a bound, as terms."""

from __future__ import annotations

import sympy

from symgd.core.terms import Term
from symgd.symbolic.conversion import from_sympy


def finite(end: sympy.Expr | None) -> Term | None:
    """An end of a bound, if it is a finite number."""
    return None if end is None or end.is_infinite or end.free_symbols else from_sympy(end).term
