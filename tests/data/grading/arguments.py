"""Every kind of question, with every kind of argument. Release 0.1.0 made the stored sheet from it: do not edit."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import sympy as sp

import symgd as sg
from symgd import grading as g

SHAPES = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
PROOF = "2*<x, y> = ||x||^2 + ||y||^2 - ||x - y||^2\n<= ||x||^2 + ||y||^2"
PRINTED = [
    "1 + exp(-x) + exp(y)",
    "1 - x - y + x*y^2/3",
    "-x^2 + x + 1",
    "exp(x) - x - 1",
    "2*x*sin(x)*cos(y)/(3*y*(1 + x^2))",
    "sqrt(1 + x^2) + x^(3/2) + 2^x + x^y + 1/sqrt(y)",
    "exp(x)^2*pi + e*x/10^12 + 0.25*sqrt(2)*y",
    "abs(x) + relu(y) - max(x, y) + sigmoid(x) + softplus(y)",
    "Piecewise((x^2/2, abs(x) <= 1), (abs(x) - 1/2, True)) - y",
    "x10 + x2^2 + theta*x1",
]


@g.exercise("Arguments")
def arguments(draw):
    a = draw.integer(2, 9)
    x, y = sp.symbols("x y")
    p, n = sp.Symbol("p", positive=True), sp.Symbol("n", integer=True, positive=True)
    bowl = sg.Objective(f"{a}*x^2 + x*y + y^2")
    data = {"x": [1, 2, 4], "y": [0.5, 1, a]}
    curvature = sg.hessian("||X w||^2", variables="w", shapes=SHAPES)

    for text in PRINTED:
        yield g.Gradient(sg.Objective(text))
    yield g.Gradient(sg.Objective("a*x^2 - log(x)", parameters="a", on="0 < x <= 2, a > 0"), text="With  a parameter.")
    yield g.Gradient(sg.Objective("x^n", parameters="n", on="n = 3"))
    yield g.Gradient(sg.Objective(p * x**2 + n * x, variables=[x], parameters=[p, n]))
    yield g.Gradient(sg.Objective("x*y", on="x^2 + y^2 <= 1, x != 0, y < 1"), variables=("y", "x"))
    yield g.Gradient(sp.sin(a * x) * y + sp.Rational(1, 3) * x + 0.5 * y, variables=[x, y], points=2)
    yield g.Gradient(sg.parse("x^2/3 + exp(-y)"), at={x: 1, y: Fraction(1, 2)})
    yield g.Gradient(sg.FiniteSum("(y - w*x)^2", data, regularizer="w^2/2"))
    yield g.Gradient(sg.logistic([[1], [2]], [1, -1], lam=0.1), at=[0, 0])
    yield g.Hessian(sg.ridge(np.array([[1.0], [2.5]]), np.array([1, 3]), lam=Fraction(1, 4)))
    yield g.Hessian(bowl, at=np.array([1, 2]))
    yield g.DirectionalDerivative(bowl, at=sp.Matrix([1, 2]), direction=range(3, 5), normalize=True)
    yield g.Eigenvalues(bowl, digits=3)
    yield g.TaylorPolynomial(sp.exp(x / a), at=sp.Integer(1), order=2)
    yield g.TaylorBound(sg.Objective("exp(x)", on={"x": (0, 0.5)}), 0, 2, slack=Decimal("2.5"))
    yield g.Iterates(bowl, (1, np.float32(0.5)), step=0.1, steps=3)
    yield g.Expression("Differentiate x*y by x.", "y")
    yield g.Expression("Simplify sqrt(x^2).", x, variables={"x"}, on=[x >= 0])
    yield g.Number("Find the minimiser.", [1, 2], coordinates="x y")
    yield g.Number("Find a third.", 1 / 3, digits=3)
    yield g.Convex(sg.Objective("x^3", on={"x": (-1, None)}))
    yield g.Smooth(bowl, beta=sp.Integer(30))
    yield g.DescentLemma("x^2", step=Fraction(1, 2), on=sg.Objective("x", on="-1 <= x <= 1").on)
    yield g.Holds(sp.exp(x) >= 1 + x)
    yield g.Example(sp.And(x**2 < y, y < 1), prompt="Give a point above the parabola and below 1.", example=(0, "1/2"))
    yield g.AnyBeta(sg.Objective("x^4", on={"x": (0, "1/3")}), slack=2)
    yield g.SmallestBeta(bowl, digits=4)
    yield g.StepSize(a * x**2, slack=None)
    yield g.Schedule(first=0.5)
    yield g.ScheduleConverges(1 / sp.Symbol("t"))
    yield g.MatrixGradient(f"||X w - y||^2 + {a}*lam*||w||^2", "w", shapes=SHAPES)
    yield g.MatrixGradient(sg.parse("1/n*||X w - y||^2 + sum(exp(2*w))", shapes=SHAPES), "w", shapes=SHAPES)
    yield g.MatrixAnswer("Find the Hessian.", curvature, shapes=SHAPES, on="lam > 0")
    yield g.Proof("points x, y\nshow 2*<x, y> <= ||x||^2 + ||y||^2", PROOF, max_facts=2)
