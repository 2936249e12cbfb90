"""Tactics and witnesses for convexity, differentiability and semidefinite matrices."""
