"""Solving an equation for one name by undoing its operations. The answers are guesses."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.algebra.derivatives import derivative
from symgd.algebra.normal import polynomial_roots
from symgd.algebra.rings import total_degree
from symgd.core.atoms import apply
from symgd.core.errors import SymgdError
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import PI, ZERO, Term, add, mul

_INVERSES = {"exp": "log", "log": "exp", "sinh": "asinh", "asinh": "sinh", "atan": "tan", "asin": "sin", "acos": "cos"}


def solutions(term: Term, name: str, target: Term = ZERO) -> list[Term]:
    """Some values of `name`, in terms of the other names, at which `term` may equal `target`."""
    found: dict[Term, None] = {}
    try:
        for value in _undo(term, name, target):
            found[value] = None
            if len(found) > 12:
                break
    except SymgdError:
        pass
    return list(found)


def _undo(term: Term, name: str, target: Term) -> Iterator[Term]:
    degree = total_degree(term, [name])
    if degree == 1 and (slope := derivative(term, name)) is not ZERO:
        yield (target - substitute(term, {name: 0})) / slope
    if degree in (0, 1):
        return
    moving = [a for a in term.args if name in a.free]
    rest = [a for a in term.args if name not in a.free]
    u = moving[0]
    if term.op == "mul" and target is ZERO:
        for factor in moving:
            yield from solutions(factor, name)
    elif term.op in ("add", "mul") and len(moving) == 1:
        yield from _undo(u, name, target - add(*rest) if term.op == "add" else target / mul(*rest))
    elif term.op == "pow" and u is term.args[0] and len(moving) == 1:
        whole = term.args[1].integer
        flip = -1 if whole and whole % 2 and (target.rational or 0) < 0 else 1
        root = flip * (flip * target) ** (1 / term.args[1])
        for value in (root, -root) if whole and whole % 2 == 0 else (root,):
            yield from solutions(u, name, value)
    elif degree is not None and degree <= 12 and (term - target).free == {name}:
        yield from polynomial_roots(term - target) or ()
    elif term.op in _INVERSES:
        yield from _undo(u, name, apply(_INVERSES[term.op], target))
    elif term.op in ("sin", "cos", "tan"):
        angle = apply(f"a{term.op}", target)
        for value in (angle, -angle, PI - angle, PI + angle):
            yield from solutions(u, name, value)
    elif term.op in ("tanh", "erf") and target is ZERO:
        yield from _undo(u, name, ZERO)
    elif (pieces := as_branch(term)) is not None:
        for side in pieces.args[1:]:
            yield from solutions(side, name, target)
