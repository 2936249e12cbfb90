"""Derivatives and series."""
