"""Terms as plain text, which the parser reads back as the same function with the same domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import gmpy2

from symgd.core.conditions import Condition
from symgd.core.terms import (
    ONE,
    PI,
    E,
    Term,
    add,
    factors,
    natural,
    node,
    split_coefficient,
    split_power,
    subterms,
    var,
)

_ZEROS = 9
_RATES = {"alpha", "beta", "gamma", "eta", "kappa", "lam", "mu", "rho", "L"}


def text(term: Term) -> str:
    """
    >>> text((var("x") - 1) ** 2 / 2 - 1 / var("y"))
    '(x - 1)^2/2 - 1/y'
    """
    for name, constant, spelling in (("e", E, "exp(1)"), ("pi", PI, "acos(-1)")):
        if name in term.free:  # A variable has taken the constant's name.
            term = _replaced(term, constant, var(spelling))
    if term is E:
        return "e"
    match term.op:
        case "var":
            return spelt(term.value)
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
            return f"Piecewise(({text(then)}, {Condition(test, term.value)}), ({text(otherwise)}, True))"
    return f"{term.op}({', '.join(map(text, term.args))})"


def spelt(name: str) -> str:
    """The star of x* is raised, or `x* - 1` would be a product, and x* times y the power `x**y`."""
    return f"{name[:-1]}^*" if name.endswith("*") and not name.endswith("^*") else name


def _replaced(term: Term, old: Term, new: Term) -> Term:
    done = {old: new}
    for t in subterms(term):
        done.setdefault(t, node(t.op, tuple(done[a] for a in t.args), t.value))
    return done[term]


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
    parts.insert(0, parts.pop(parts.index(_leader(parts))))
    first, *rest = map(text, parts)
    return first + "".join(f" - {part[1:]}" if part.startswith("-") else f" + {part}" for part in rest)


def _leader(parts: Sequence[Term]) -> Term:
    """The summand that a textbook puts first, as in 1 + exp(-x), exp(x) - x - 1 and 1 - x - y, but -x^2 + x + 1."""
    if parts[-1] is ONE and all(part.op == "exp" for part in parts[:-1]):
        return ONE
    positive = [part for part in parts if split_coefficient(part)[0] > 0]
    positive.sort(key=lambda part: part.op == "if" and part is not parts[0])
    if not positive or positive[0] is parts[0]:
        return parts[0]
    is_polynomial = all(split_power(f)[0].op == "var" for part in parts for f in factors(part) if f.free)
    keeps_order = is_polynomial and len(parts) > 2 and len(frozenset().union(*(part.free for part in parts))) == 1
    return parts[0] if keeps_order else positive[0]


def _product(term: Term) -> str:
    coefficient, rest = split_coefficient(term)
    above, below = ([_digits(abs(n))] if abs(n) != 1 else [] for n in coefficient.as_integer_ratio())
    for factor in () if rest is ONE else sorted(factors(rest), key=_place):
        base, exponent = split_power(factor)
        (above if exponent > 0 else below).append(_power(base, abs(exponent)))
    shown = ("-" if coefficient < 0 else "") + ("*".join(above) or "1")
    if not below:
        return shown
    return f"{shown}/{below[0]}" if len(below) == 1 else f"{shown}/({'*'.join(below)})"


def numeral(value: int | Fraction) -> str:
    """`str(value)`, which Python refuses for very long integers and GMP does not."""
    return str(gmpy2.mpq(value))


def _digits(whole: int) -> str:
    """A power of ten is written as one once its zeros are too many to count."""
    shown = numeral(whole)
    return f"10^{len(shown) - 1}" if len(shown) > _ZEROS and shown.rstrip("0") == "1" else shown


def _place(factor: Term) -> tuple[Any, ...]:
    """Constants come first and functions last, in the order of their variables: 2*x*sin(x)*cos(y)."""
    is_call = split_power(factor)[0].op not in ("var", "add", "mul", "pow")
    return bool(factor.free), sorted(map(natural, factor.free)) if is_call else []


def _power(base: Term, exponent: Fraction) -> str:
    if exponent == 1:
        return f"({text(base)})" if base.op == "add" else text(base)
    if base.op == "exp" and exponent.denominator == 1:
        return text(node("exp", (base.args[0] * exponent,)))
    return f"sqrt({text(base)})" if exponent == Fraction(1, 2) else _raised(base, ONE * exponent)


def _raised(base: Term, exponent: Term) -> str:
    def tight(term: Term) -> str:
        shown = text(term)
        loose = term.op in ("add", "mul", "pow") or (term.op == "num" and not shown.isdigit())
        return f"({shown})" if loose else shown

    if base.free and exponent is var("T") and not (tight(base).startswith("(1 - ") and base.free <= _RATES):
        return f"{tight(base)}^(T)"  # Without the brackets, it could be a transpose.
    return f"{tight(base)}^{tight(exponent)}"
