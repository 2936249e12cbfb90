"""β and μ by composition. Each function is built to reach the textbook's bound, which is then its exact constant."""

from fractions import Fraction

import numpy as np
import sympy
from sympy import Rational

import symgd as sg

LINKS = (
    ("log(1 + exp({}))", Rational(1, 4)),
    ("log(cosh({}))", 1),
    ("log(1 + ({})^2)", 2),
    ("sqrt(1 + ({})^2)", 1),
    ("(1 - cos({}))", 1),
    ("max(0, 1 + {})^2", 2),
)
"""Outer functions whose second derivative is largest at 0, with its value there."""


def _forms(choices):
    """Affine forms that vanish together, whose rows are orthogonal; and the squared length of each row."""
    size = choices.pick((4, 4, 8, 16))
    rows = np.array([[1]])
    while len(rows) < size:
        rows = np.block([[rows, rows], [rows, -rows]])
    centre = [Fraction(choices.integer(-2, 2), 2) for _ in range(size)]
    scales = [choices.integer(1, 3) for _ in range(size)]
    forms = [
        "("
        + " + ".join(f"({scale * a})*(x{j + 1} - ({c}))" for j, (a, c) in enumerate(zip(row, centre, strict=True)))
        + ")"
        for row, scale in zip(rows, scales, strict=True)
    ]
    return forms, [size * scale**2 for scale in scales]


def _judge(choices, ledger, f, beta, **options):
    margin = Rational(choices.margin())
    ledger.expect(ledger.ask(sg.check_smooth, f, beta * (1 + margin * choices.integer(0, 1)), **options), True)
    ledger.expect(ledger.ask(sg.check_smooth, f, beta * (1 - margin), **options), False)
    bound = ledger.ask(sg.smoothness, f, **options)
    ledger.require(bound.lower <= beta <= bound.upper, f"{bound}, not {beta}")
    bound = ledger.ask(sg.strong_convexity, f"-({f})", **options)
    ledger.require(bound.lower <= -beta <= bound.upper, f"{bound}, not {-beta}")


def composed_constants(choices, ledger):
    (forms, lengths), ridge = _forms(choices), Rational(choices.integer(-2, 2), 3)
    kind = choices.integer(0, 3)
    if kind == 0:
        f, beta = f"sqrt(4 + {' + '.join(f'{u}^2' for u in forms)})", Rational(max(lengths), 2)
    elif kind == 1:
        f, beta = f"log({' + '.join(f'exp{u}' for u in forms)})", Rational(sum(sorted(lengths)[-2:]), 4)
    else:
        chosen = [(*choices.pick(LINKS), choices.integer(1, 3)) for _ in forms]
        f = " + ".join(f"{weight}*{link.format(u)}" for (link, _, weight), u in zip(chosen, forms, strict=True))
        beta = max(Rational(bend * weight * length) for (_, bend, weight), length in zip(chosen, lengths, strict=True))
    names = [f"x{j + 1}" for j in range(len(forms))]
    on = ", ".join(f"-2 <= {x} <= 2" for x in names) if kind != 1 and choices.one_in(3) else None
    _judge(choices, ledger, f"{f} + ({ridge / 2})*({' + '.join(f'{x}^2' for x in names)})", beta + ridge, on=on)


def crude_constants(choices, ledger):
    """A product of cosines curves by its largest squared rate at 0, and nowhere by more than (Σ rates)²."""
    rates = [choices.integer(1, 4) for _ in range(choices.pick((9, 12)))]
    on = ", ".join(f"-1 <= x{j} <= 1" for j in range(len(rates)))
    f, below = "-" + "*".join(f"cos({a}*x{j})" for j, a in enumerate(rates)), 1 - Rational(choices.margin())
    ledger.expect(ledger.ask(sg.check_smooth, f, 2 * sum(rates) ** 2, on=on), True)
    ledger.expect(ledger.ask(sg.check_smooth, f, max(rates) ** 2 * below, on=on), False)


def constants_in_parameters(choices, ledger):
    """Both ends hold at each value of the parameters, unless they are one number for all of them."""
    (link, bend), (a, b) = choices.pick(LINKS), sympy.symbols("a b")
    weight, slope, ridge = (choices.pick(options) for options in ((1, 3, b**2), (1, a, 2 * a, a * b), (0, b, a - b)))
    extra = choices.pick((0, a, b))
    f = f"({weight})*{link.format(f'({slope})*x + ({extra})*y')} + ({ridge})*(x^2 + y^2)/2"
    bound = ledger.ask(sg.smoothness, f, variables="x y", parameters="a b")
    for _ in range(4):
        values = {symbol: Rational(choices.integer(-6, 6), 2) for symbol in (a, b)}
        beta = sympy.S(weight * bend * (slope**2 + extra**2) + ridge).subs(values)
        low, high = (end.subs(values) for end in (bound.lower, bound.upper))
        ledger.require(beta <= high and (low <= beta or bound.theorems[0].claim.of.uniform), f"{bound} at {values}")
