"""Taylor's theorem: the remainder, its intermediate point, and bounds on it."""

import symgd as sg
from symgd.grading import Expression, Holds, Number, TaylorBound, exercise


@exercise("Taylor's theorem")
def taylor_remainders(draw):
    a, b = draw.sample(range(2, 8), 2)
    expansion = sg.taylor(f"exp(x/{a})", at=0, order=2)
    yield Expression(
        f"Write the remainder of order 2 of `exp(x/{a})` at `x = 0` in Lagrange's form, with the intermediate point z.",
        expansion.lagrange,
        variables="x z",
        mistakes={"factorial": 6 * expansion.lagrange},
        points=2,
    )
    yield TaylorBound(f"exp(x/{a})", at=0, order=2, on={"x": (0, f"1/{b}")}, points=2)
    yield TaylorBound(f"sin({b}*x)", at=0, order=3, on={"x": (f"-1/{a * b}", f"1/{a * b}")}, points=2)

    end = draw.integer(2, 9)
    yield Number(
        f"For `f(x) = x^4`, find the z between 0 and {end} with `f({end}) = f(0) + f'(0)*{end} + f''(z)/2*{end}^2`.",
        f"{end}/sqrt(6)",
        digits=4,
    )
    yield Holds(f"log(1 + exp(x)) <= log(2) + x/2 + x^2/{draw.choice([4, 6, 8, 10, 12, 16])}", points=2)
