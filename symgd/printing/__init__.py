"""Formulas as text. Each kind of formula becomes a `Layout`, which `plain` and `latex` print. Pure Python."""
