"""The exercise behind the stored sheet beside it. A change to what it asks would change the fingerprint."""

from symgd.grading import AnyBeta, Convex, Gradient, Iterates, Number, exercise


@exercise("Quiz")
def quiz(draw):
    a, b = draw.sample(range(3, 10), 2)
    yield Gradient(f"sin({a}*x) + {b}*x*y", points=2)
    yield Convex(f"x^3 - {b}*x^2")
    yield AnyBeta(f"{a}*x^4", on={"x": (-1, "1/2")})
    yield Iterates(f"{a}*x^2", draw.nonzero(-9, 9), step=0.1, steps=2)
    yield Number(f"What is the square root of {a + 7}.5?", f"sqrt({a + 7}.5)", digits=3, points=0.5)
