"""The reader of formulas in symbolic vectors and matrices."""
