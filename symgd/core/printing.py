"""Terms as plain text that the parser reads back."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import gmpy2

from symgd.core.terms import ONE, E, Term, add, factors, split_coefficient, split_power, var


def text(term: Term) -> str:
    """
    >>> text((var("x") - 1) ** 2 / 2 - 1 / var("y"))
    '(x - 1)^2/2 - 1/y'
    """
    if term is E:
        return "e"
    match term.op:
        case "var":
            return str(term.value)
        case "pi":
            return "pi"
        case "root":
            coefficients, index = term.value
            return f"(real root {index + 1} of {add(*(c * var('t') ** k for k, c in enumerate(coefficients)))})"
        case "add":
            return _sum(term)
        case "num" | "mul":
            return _product(term)
        case "pow":
            base, exponent = split_power(term)
            return _product(term) if exponent < 0 else _power(base, exponent) if exponent != 1 else _raised(*term.args)
        case "if":
            test, then, otherwise = term.args
            return f"Piecewise(({text(then)}, {text(test)} {term.value} 0), ({text(otherwise)}, True))"
    return f"{term.op}({', '.join(map(text, term.args))})"


def assignments(values: Mapping[str, object]) -> str:
    """
    >>> assignments({"x": ONE / 2, "y": E})
    'x = 1/2, y = e'
    """
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def brief(term: Term, width: int = 90) -> str:
    """The text of a term for an explanation, cut with an ellipsis when it is long."""
    sizes: dict[Term, int] = {}

    def size(t: Term) -> int:
        if t not in sizes:
            sizes[t] = 1 + sum(map(size, t.args))
        return sizes[t]

    if size(term) > 2000:
        return "(a long expression)"
    shown = text(term)
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def _degree(term: Term) -> Fraction:
    return sum((split_power(factor)[1] for factor in factors(term) if factor.free), Fraction(0))


def _sum(term: Term) -> str:
    parts = sorted(term.args, key=lambda t: (not t.free, -_degree(t)))
    if len(parts) == 2 and split_coefficient(parts[0])[0] < 0 < split_coefficient(parts[1])[0]:
        parts.reverse()
    first, *rest = map(text, parts)
    return first + "".join(f" - {part[1:]}" if part.startswith("-") else f" + {part}" for part in rest)


def _product(term: Term) -> str:
    coefficient, rest = split_coefficient(term)
    # Python refuses to print very long integers, and GMP does not.
    above, below = ([str(gmpy2.mpz(abs(n)))] if abs(n) != 1 else [] for n in coefficient.as_integer_ratio())
    for factor in () if rest is ONE else sorted(factors(rest), key=lambda t: bool(t.free)):
        base, exponent = split_power(factor)
        (above if exponent > 0 else below).append(_power(base, abs(exponent)))
    shown = ("-" if coefficient < 0 else "") + ("*".join(above) or "1")
    if not below:
        return shown
    return f"{shown}/{below[0]}" if len(below) == 1 else f"{shown}/({'*'.join(below)})"


def _power(base: Term, exponent: Fraction) -> str:
    if exponent == 1:
        return f"({text(base)})" if base.op == "add" else text(base)
    return f"sqrt({text(base)})" if exponent == Fraction(1, 2) else _raised(base, ONE * exponent)


def _raised(base: Term, exponent: Term) -> str:
    def tight(term: Term) -> str:
        loose = term.op in ("add", "mul", "pow") or (term.op == "num" and (term.integer is None or term.value < 0))
        return f"({text(term)})" if loose else text(term)

    return f"{tight(base)}^{tight(exponent)}"
