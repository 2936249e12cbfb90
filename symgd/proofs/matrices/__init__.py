"""Matrices and index notation in a proof."""
