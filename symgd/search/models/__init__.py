"""Tactics and witnesses for claims about finite sums over data."""
