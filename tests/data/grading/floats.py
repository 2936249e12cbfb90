"""Floats that Python has rounded. Release 0.1.0 made the stored sheet from it: do not edit."""

import sympy as sp

import symgd as sg
from symgd import grading as g


@g.exercise("Floats")
def floats(draw):
    yield g.Iterates("11x^2/4", 1, step=1 / 11)
    yield g.Gradient("x^2", at=2 / 3)
    yield g.SmallestBeta(sg.Objective("x^4/7", on={"x": (-1 / 11, 1 / 3)}))
    yield g.Gradient(sg.Objective(sp.Symbol("x") ** 2 * (1 / 3) + sp.Symbol("y") / 7))
    yield g.Hessian(sg.ridge([[1], [2], [4]], [1, 3, 4], lam=1 / 11))
    yield g.Convex(sg.logistic([[1], [2], [4]], [1, -1, 1], lam=2 / 3))
    yield g.Hessian(sg.ridge([[1], [2]], [1, 3], lam="1/3"))
