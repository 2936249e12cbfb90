"""Formulas in matrices of any size, held entry by entry in index notation."""
