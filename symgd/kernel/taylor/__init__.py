"""Bounds on Taylor remainders."""
