"""Bounds on Taylor remainders, in words."""
