"""Linearization and Taylor polynomials, in one variable and in several."""

from fractions import Fraction

from symgd.grading import Holds, Number, TaylorPolynomial, exercise


@exercise("Linearization and Taylor polynomials")
def taylor_polynomials(draw):
    a, b = draw.sample(range(3, 10), 2)
    centre = draw.integer(1, 4)
    yield TaylorPolynomial(f"{a}*x^2 + {b}", at=centre, order=1)

    offset = Fraction(1, draw.choice([2, 5, 10]))
    yield Number(f"How far is that linearization below f at `x = {centre + offset}`?", a * offset**2)
    yield TaylorPolynomial(f"{a}*x1^2 + x2^2 + {b}", at=[centre, "1/2"], order=1)
    yield TaylorPolynomial(f"exp(x/{a})", at=centre, order=2, points=2)
    yield TaylorPolynomial(f"sin({a}*x) + cos({b}*x)", at=0, order=3, points=2)
    yield TaylorPolynomial(f"exp({a}*x)*cos({b}*y)", at=[0, 0], order=2, points=2)

    # A polynomial begins with f(x0). Beginning it with x0 is an easy slip.
    yield Holds(
        f"{centre} + {3 * centre**2}*(x - {centre}) + {3 * centre}*(x - {centre})^2 + (x - {centre})^3 = x^3",
        prompt=f"A polynomial is its own Taylor series. So with `f(x) = x^3` and `x0 = {centre}`, is "
        "`x0 + f'(x0)*(x - x0) + f''(x0)/2*(x - x0)^2 + f'''(x0)/6*(x - x0)^3` equal to `f(x)` for every x?",
    )
