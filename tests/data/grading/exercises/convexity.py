"""Convexity by chords and by the Hessian. Every true counterexample earns the points."""

from symgd.grading import Convex, Eigenvalues, Holds, exercise


@exercise("Convexity")
def convexity(draw):
    a, b = draw.sample(range(1, 6), 2)
    cross = draw.nonzero(-9, 9)
    yield Convex(f"{a}*x^2 + {cross}*x*y + {b}*y^2", points=2)
    yield Convex(f"x^4 + {draw.nonzero(-6, 6)}*x^2 + {a}*x", points=2)
    yield Convex(f"log(1 + exp({b}*x)) + {draw.choice([-1, 1])}*x^2/{a + 9}", points=2)
    yield Convex(f"x^3 - {3 * a}*x^2", on={"x": (draw.integer(0, 6), 10)}, points=2)

    small, gap = draw.integer(1, 4), draw.integer(1, 4)
    yield Eigenvalues(f"{small + gap}*(x^2 + y^2)/2 + {gap}*x*y")

    # A convex function lies above its tangents, and above no other line through a point of its graph.
    yield Holds(f"exp({a}*x) >= 1 + {draw.choice([a, a, a + 1, a - 1])}*x")
