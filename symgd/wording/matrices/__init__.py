"""Formulas in matrices, in the notation of a textbook."""
