"""Step sizes as a formula in the step number. That is a whole number, so (−1)ᵗ has a meaning: it is read as cos(πt)."""

from __future__ import annotations

from typing import Any

import sympy

from symgd.algebra.rings import total_degree
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.terms import PI, Term, subterms
from symgd.inputs.sources import Source
from symgd.inputs.values import checked
from symgd.symbolic.conversion import from_sympy
from symgd.syntax.names import Vocabulary

WORDS = ("epoch", "step", "iter", "iteration")
"""Names for the step number that would otherwise be taken for products of letters."""


def read_schedule(schedule: Any) -> tuple[Formula, set[str]]:
    """The formula, and the names that it holds."""
    source = Source(Vocabulary(WORDS))
    source.reader.algebra.raising = _raised
    if isinstance(schedule, sympy.Expr):
        schedule = checked(schedule).replace(_alternates, _as_cosine)
    return source.scalar(schedule), source.names


def is_whole(term: Term) -> bool:
    """Whether it is a polynomial with whole coefficients. Its parity then depends only on that of its names."""
    constants = (part for part in subterms(term) if not part.free)
    return total_degree(term, list(term.free)) is not None and all(part.integer is not None for part in constants)


def _raised(base: Formula, exponent: Formula) -> Formula:
    if (base.term.rational or 0) >= 0 or not exponent.term.free:
        return base.power(exponent)
    _require_whole(exponent.term)
    return Formula.product((-base).power(exponent), Formula.call("cos", Formula.product(Formula(PI), exponent)))


def _alternates(part: sympy.Basic) -> bool:
    return bool(part.is_Pow and part.base.is_Number and part.base.is_negative and part.exp.free_symbols)


def _as_cosine(part: sympy.Pow) -> sympy.Expr:
    _require_whole(from_sympy(part.exp).term)
    # For a symbol that is declared an integer, SymPy would turn the cosine back into the power.
    return sympy.Mul((-part.base) ** part.exp, sympy.cos(sympy.pi * part.exp, evaluate=False), evaluate=False)


def _require_whole(exponent: Term) -> None:
    if not is_whole(exponent):
        raise InputError(
            f"a negative number is raised to the power {exponent}; use a polynomial with whole coefficients"
        )
