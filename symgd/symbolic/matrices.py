"""Rows of terms as a SymPy matrix."""

from __future__ import annotations

import sympy

from symgd.core.matrices.instances import Rows
from symgd.symbolic.conversion import to_sympy


def as_matrix(rows: Rows) -> sympy.Matrix:
    return sympy.Matrix([[to_sympy(cell) for cell in row] for row in rows])
