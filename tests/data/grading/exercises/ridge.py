"""Ridge regression: its gradient in matrix notation, its closed form, and a small fit by hand."""

import symgd as sg
from symgd.grading import MatrixAnswer, MatrixGradient, Number, exercise

SHAPES = {"X": "n x d", "y": "n", "theta": "d", "lam": "scalar"}


@exercise("Ridge regression")
def ridge(draw):
    k = draw.integer(3, 9)
    loss = f"1/n*||X theta - y||^2 + {k}*lam*||theta||^2"
    yield MatrixGradient(loss, "theta", shapes=SHAPES, points=3)
    yield MatrixAnswer("Find its Hessian.", f"2/n*X^T X + {2 * k}*lam*I", shapes=SHAPES, points=2)
    yield MatrixAnswer(
        "Find its minimiser, for `lam > 0`.",
        f"(X^T X + {k}*n*lam*I)^-1 X^T y",
        shapes=SHAPES,
        on="lam > 0",
        mistakes={"mean": f"(X^T X + {k}*lam*I)^-1 X^T y"},
        points=2,
    )

    xs, ys = [0, 1, draw.integer(2, 4)], sorted(draw.sample(range(1, 10), 3))
    with_a_column_of_ones = sg.ridge([[x, 1] for x in xs], ys, lam=1, offset=False)
    yield Number(
        f"Find the `(theta, theta0)` that minimises `1/3*sum (theta*x_i + theta0 - y_i)^2 + theta^2`, for `x = {xs}` "
        f"and `y = {ys}`.",
        sg.ridge([[x] for x in xs], ys, lam=1).solve(),
        coordinates="theta theta0",
        mistakes={"the offset is not penalised": with_a_column_of_ones.solve()},
        points=3,
    )
