"""What follows reading: the tests on constants that need ball arithmetic."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import flint

from symgd.core.balls import ball, precision, real_roots
from symgd.core.domain import Domain
from symgd.core.errors import ParseError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import MatrixFormula, Shapes
from symgd.core.terms import Term, subterms
from symgd.syntax import limits
from symgd.syntax.explicit import NO_ROOT, ExplicitReader
from symgd.syntax.matrices.levels import read_level
from symgd.syntax.tree import Node


def settled(formula: Formula) -> Formula:
    """Refuse a constant that is undefined or too large to evaluate, and drop each true condition on constants."""
    for term in subterms(formula.term, *(condition.term for condition in formula.conditions)):
        if term.op == "root" and not _exists(term):
            raise ParseError(NO_ROOT)
        if term.args and not term.free and term.op in limits.LARGEST_ARGUMENTS:
            with precision(512):
                limits.check_argument(term.op, ball(term.args[-1]))
    return formula.settled()


def settled_matrix(formula: MatrixFormula) -> MatrixFormula:
    return replace(formula, conditions=settled(Formula(formula.term, formula.conditions)).conditions)


def settled_level(text: str, shapes: Shapes, on: Domain) -> MatrixFormula:
    return settled_matrix(read_level(text, shapes, on))


class SettlingReader(ExplicitReader):
    def finished(self, formula: Formula) -> Formula:
        return settled(formula)

    def root(self, node: Node) -> Formula:
        formula = super().root(node)
        if not _exists(formula.term):
            raise node.error(NO_ROOT)
        return formula


@lru_cache(maxsize=256)
def _exists(root: Term) -> bool:
    """Whether it is a real root of a polynomial that does not factor."""
    coefficients, index = root.value
    (_, times), *others = flint.fmpz_poly(list(coefficients)).factor()[1]
    with precision(64):
        return not others and times == 1 and index < len(real_roots(coefficients))
