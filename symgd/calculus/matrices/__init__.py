"""Derivatives of functions with shapes."""
