"""Inequalities in Gram form, and their proofs, in words."""
