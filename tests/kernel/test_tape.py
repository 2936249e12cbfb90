import pytest
from flint import arb

from symgd import Objective
from symgd.algebra.tape import Tape
from symgd.core.atoms import ATOMS, apply
from symgd.core.balls import ball, precision
from symgd.core.terms import branch, var

x, y = var("x"), var("y")
TERMS = [
    *(apply(name, x / 3, y) if atom.variadic else apply(name, x / 3) for name, atom in ATOMS.items()),
    *(Objective(text).term for text in ("x^2*y - 1/x + y^3", "x^y + x^x + 2^x", "pi*(x - y)^(-2)")),
    branch(x - y, ">", apply("log", x - y), y),
    branch(x, "==", y, 1 / x),
]


@pytest.mark.parametrize("point", [(1, 2), (2, 1), (0, 1), (-4, 1), (arb(0, 1), 0), (arb(1, 0.1), 1)])
def test_a_tape_agrees_with_ball(point):
    with precision(100):
        balls = list(map(arb, point))
        for term, value in zip(TERMS, Tape(TERMS, "xy")(balls), strict=True):
            expected = ball(term, dict(zip("xy", balls, strict=True)))
            assert value.is_finite() == expected.is_finite(), term
            assert not value.is_finite() or (value.overlaps(expected) and value.rad() <= 9 * expected.rad() + 1e-25), (
                term
            )
