"""What the families share: random formulas, random domains, and the witness of a verdict as trees."""

from fractions import Fraction

import sympy

import symgd as sg
from campaigns.soundness.notation import read
from symgd.core.atoms import ATOMS
from symgd.strategies.trees import is_smooth, tree

LINE = (-sympy.oo, sympy.oo)


def names(choices):
    return choices.pick(("x", "x", "xy"))


def formula(choices, variables, depth=3, smooth=False, total=True):
    table = [name for name in ATOMS if is_smooth(name) or not smooth]
    return tree(choices, variables, table, depth, total=total, kinks=not smooth)


def box(choices, variables, bounded=False):
    """Bounded in half of the cases, and otherwise made of lines and half-lines."""
    bounded, spans = bounded or choices.one_in(2), {}
    for name in variables:
        low = sympy.Rational(choices.rational(-3, 2, (1, 1, 2, 10)))
        high = low + sympy.Rational(Fraction(choices.pick((1, 2, 3, "1/2", "1/10"))))
        spans[name] = (low, high) if bounded else choices.pick((LINE, LINE, (low, sympy.oo), (-sympy.oo, high)))
    return spans


def scope(spans):
    return {"variables": " ".join(spans), "on": {name: ends for name, ends in spans.items() if ends != LINE} or None}


def refusals(total):
    """A formula that is defined everywhere leaves no reason to refuse it."""
    return () if total else (sg.DomainError,)


def exact(point):
    return {name: read(value) for name, value in point.items()}
