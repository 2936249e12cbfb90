"""Floats in models and in claims. Release 0.1.0 made the stored sheet from it: do not edit."""

import sympy as sp

import symgd as sg
from symgd import grading as g

x, y, w = sp.symbols("x y w")
BOWL = sg.Objective(x**2 * (1 / 3))


@g.exercise("Decimals")
def decimals(draw):
    yield g.AnyBeta(BOWL)
    yield g.Schedule(first=1 / 3)
    yield g.Smooth("x^2/6", 1 / 3)
    yield g.Gradient(sg.FiniteSum((y - w * x) ** 2 * (1 / 3), {"x": [1, 2], "y": [3, 5]}, regularizer=w**2 / 7))
    yield g.Gradient(sg.ridge([[1], [2]], [1, 3], lam=2**-40))
