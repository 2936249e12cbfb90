import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb

from symgd import DomainError
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision
from symgd.core.terms import PI, branch, num, var
from symgd.descent.arithmetic import on_arb, on_mpfr, on_mpmath
from symgd.descent.numbers import binary
from symgd.descent.writer import Writer

SCALES = [1, -1, 2, -2, Fraction(1, 3), Fraction(-5, 7)]
EXPONENTS = [2, 3, 5, -1, -2, Fraction(1, 2), Fraction(-3, 2), Fraction(1, 3)]


def term(generator, depth):
    pick = generator.choice
    if not depth:
        return pick([var("x"), var("y"), var("x"), var("y"), num(1), PI])
    a, b, c = (term(generator, depth - 1) for _ in range(3))
    with suppress(DomainError):
        return pick(
            [
                lambda: pick(SCALES) * a + pick(SCALES) * b + pick([0, 1, -1, c]),
                lambda: a * b,
                lambda: a ** pick(EXPONENTS),
                lambda: apply(pick(["abs", "sign", "exp", "softplus", "sin", "atan"]), a),
                lambda: apply(pick(["max", "min"]), a, b),
                lambda: branch(a, pick([">", ">="]), b, c),
            ]
        )()
    return a


def check(arithmetic, parts):
    # The parts recur, scaled and inside branches, to exercise what the writer shares.
    first, second = parts
    wanted = [branch(var("x") - 1, ">", second, 3 * first), first - 2 * second, 4 * second - 2 * first, first * second]
    for point in ([(7, -3), (-11, -3)], [(13, -3), (5, -4)]):
        with precision(400):
            expected = [ball(term, dict(zip("xy", map(arb, point), strict=True))) for term in wanted]
            if not all(value.is_finite() and abs(value) < 1e9 and value.rad() < 1e-90 for value in expected):
                continue
        writer = Writer(arithmetic, {"x": "a", "y": "b"})
        writer.line(f"return {', '.join(writer.settled(writer.value(term)) for term in wanted)}")
        with arithmetic.active():
            found = writer.build("a", "b")(*map(arithmetic.load, point))
        with precision(400):
            assert all(abs(arb(binary(a)) - b) < 1e-35 for a, b in zip(found, expected, strict=True))


ARITHMETICS = [on_mpfr(189), on_arb(189), on_mpmath(189)]


@pytest.mark.parametrize("seed", range(5))
def test_generated_code_agrees_with_ball(seed):
    generator = random.Random(seed)
    for _ in range(15):
        parts = term(generator, 3), term(generator, 2)
        for arithmetic in ARITHMETICS:
            check(arithmetic, parts)
