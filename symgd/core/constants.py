"""The sign of a term without variables."""

from symgd.core.terms import Term

PRECISIONS = (64, 256, 2048)


def sign(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> int | None:
    """-1, 0 or 1, or None when no ball tells. `algebra.points.sign` also recognises a zero in disguise."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    from symgd.core.balls import ball, precision  # Reading meets only rationals, and runs where Arb is absent.

    for bits in precisions:
        with precision(bits):
            value = ball(constant)
            if value > 0 or value < 0 or value.is_zero():
                return 1 if value > 0 else -1 if value < 0 else 0
    return None
