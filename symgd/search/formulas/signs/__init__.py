"""Tactics and counterexamples for the sign of a term."""
