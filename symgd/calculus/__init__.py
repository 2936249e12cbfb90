"""Derivative formulas and Taylor polynomials across kinks. No theorem rests on them."""
