"""Formulas that are now held in another form. Release 0.1.0 made the stored sheet from it: do not edit."""

import sympy as sp

import symgd as sg
from symgd import grading as g

x, y, w = sp.symbols("x y w")
n = sp.Symbol("n", integer=True)
ROW = {"r": "1 x d", "w": "d"}


@g.exercise("Rewritten")
def rewritten(draw):
    yield g.Gradient(sg.FiniteSum((y - w * x) ** n, {"x": [1, 2], "y": [3, 5]}, [w], parameters=[n]))
    yield g.MatrixGradient(sg.parse("r w", shapes=ROW), "w", shapes=ROW)
