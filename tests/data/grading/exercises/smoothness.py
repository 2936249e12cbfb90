"""Beta-smoothness, which bounds the largest eigenvalue of the Hessian and says nothing of the smallest."""

from symgd.grading import AnyBeta, Eigenvalues, Number, SmallestBeta, Smooth, exercise


@exercise("Smoothness")
def smoothness(draw):
    a, b = draw.integer(1, 4), draw.integer(9, 15)
    saddle = f"{a}*x^2 - {b}*y^2"
    yield SmallestBeta(saddle, points=2)
    yield Number(
        "What is the Lipschitz constant of the gradient of that function?",
        2 * b,
        mistakes={"the Lipschitz constant bounds every eigenvalue in absolute value": 2 * a},
    )

    c = draw.integer(3, 9)
    yield AnyBeta(f"log(1 + exp({c}*x)) + {a}*x^2", points=2)
    yield AnyBeta(f"x^4 + {c}*x^2", on={"x": (-1, draw.integer(2, 5))}, slack=2, points=2)
    yield SmallestBeta(f"{c}*sigmoid(x)", digits=3, points=2)
    yield Eigenvalues(f"x^3 + {c}*x*y - y^2", at=[a, 1])
    yield Smooth(f"{a}*x^2 + sin({c}*x)", beta=2 * a + c**2 + draw.choice([-2, -1, 0, 1]), points=2)
