"""Tactics and witnesses for claims about matrices of any size."""
