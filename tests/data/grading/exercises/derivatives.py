"""Partial and directional derivatives, the gradient, the Hessian and the first-order condition."""

from symgd.grading import DirectionalDerivative, Example, Gradient, Hessian, Number, exercise


@exercise("Gradients and Hessians")
def derivatives(draw):
    a, b, c = draw.sample(range(3, 10), 3)
    cubic = f"{a}*x1^2*x2 + {b}*x1*x3 - {c}*x2^3"
    yield Gradient(cubic, points=2)
    yield Hessian(cubic, points=2)
    yield Gradient(f"x*exp({a}*x*y) + log(1 + {b}*y^2)", points=2)

    point = [draw.integer(1, 4), draw.integer(1, 4)]
    bowl = f"{a}*x^2 + {b}*y^2"
    yield DirectionalDerivative(bowl, at=point, direction=draw.choice([(3, 4), (4, 3), (5, 12)]), normalize=True)

    gx, gy = 2 * a * point[0], 2 * b * point[1]
    yield Example(
        f"{gy}*u = {gx}*v and u > 0",
        prompt=f"Give a direction `(u, v)` in which `f(x, y) = {bowl}` rises fastest at `{tuple(point)}`.",
        example=(gx, gy),
    )
    yield Number(
        f"At which point is the gradient of `f(x, y) = x^2 + x*y + y^2 - {a}*x + {b}*y` zero?",
        [f"{2 * a + b}/3", f"{-a - 2 * b}/3"],
        coordinates="x y",
        points=2,
    )
