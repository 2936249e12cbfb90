"""The same tools for formulas in index notation."""
