"""Tactics and witnesses for claims about written-out formulas."""
