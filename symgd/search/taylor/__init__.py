"""Tactics for bounds on Taylor remainders."""
