"""Gradient descent by hand, its step size and its stopping rules."""

from fractions import Fraction

from symgd.grading import Example, Iterates, Number, StepSize, exercise


@exercise("Gradient descent by hand")
def descent(draw):
    a, b = draw.sample([1, 2, 3, 4], 2)
    start = [draw.nonzero(-5, 5), draw.nonzero(-5, 5)]
    bowl = f"{a}*x^2 + {b}*y^2"
    yield Iterates(bowl, start, step="1/10", steps=2, points=3)

    squared_slope = (2 * a * start[0]) ** 2 + (2 * b * start[1]) ** 2
    yield Number(
        "By how much does the linearization predict that f falls in the first step?", Fraction(squared_slope, 10)
    )
    yield StepSize(bowl, slack=2, points=2)

    c = draw.integer(2, 5)
    yield Iterates(f"log(1 + exp({c}*x))", draw.choice(["1/2", "1", "3/2"]), step="1/4", steps=2, digits=4, points=2)

    # A small change in f does not mean that a minimum is near.
    yield Example(
        f"(x - eta*{2 * c}*x)^2 = x^2 and x^2 >= 1 and eta > 0",
        variables="x eta",
        prompt=f"Descent on `f(x) = {c}*x^2` stops once a step changes f by under 0.001. Give a start `|x| >= 1` and "
        "a step size `eta > 0`, as `(x, eta)`, for which the first step does not change f at all.",
        example=(1, Fraction(1, c)),
        points=2,
    )
