"""Verdicts about formulas in matrices that hold for every size."""
