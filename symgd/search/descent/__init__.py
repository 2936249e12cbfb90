"""Tactics and witnesses for claims about gradient descent."""
