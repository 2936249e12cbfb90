"""Derivatives of formulas in symbolic matrices, and their textbook notation."""
