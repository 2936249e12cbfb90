"""Exact forms for numbers known only by their digits. These are guesses, for the kernel to check."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from flint import arb, arb_mat, ctx, fmpq_poly, fmpz, fmpz_mat

from symgd.algebra.derivatives import derivative
from symgd.algebra.normal import polynomial_roots, roots_of
from symgd.algebra.points import vanishing_factors
from symgd.algebra.tape import Tape
from symgd.core.atoms import ATOMS, apply, log
from symgd.core.balls import ball, precision, to_fraction
from symgd.core.domain import Domain, sign, threshold
from symgd.core.errors import SymgdError
from symgd.core.terms import PI, ZERO, Term, add, mul, num, power, subterms, var

_BITS = 400
_INVERSES = {"exp": "log", "log": "exp", "sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh"}


@lru_cache(maxsize=64)
def _with_jacobian(equations: tuple[Term, ...], names: tuple[str, ...]) -> Tape:
    return Tape([*equations, *(derivative(equation, name) for equation in equations for name in names)], names)


def newton(equations: Sequence[Term], start: Mapping[str, arb]) -> dict[str, arb] | None:
    """A common zero near `start`, to about the precision in force. None if Newton's method does not converge fast."""
    names, point = list(start), {name: value.mid() for name, value in start.items()}
    tape, size = _with_jacobian(tuple(equations), tuple(names)), len(equations)
    for _ in range(40):
        values = tape(list(point.values()))
        try:
            step = arb_mat(size, len(names), values[size:]).solve(arb_mat(size, 1, values[:size]))
        except ZeroDivisionError:
            return None
        if not all(entry.is_finite() for entry in step.entries()):
            return None
        point = {name: (point[name] - step[i, 0]).mid() for i, name in enumerate(names)}
        rounding = arb(2) ** (16 - ctx.prec)
        if all(
            step[i, 0].contains(0) or abs(step[i, 0]) < rounding * (abs(point[name]) + rounding)
            for i, name in enumerate(names)
        ):
            return point
    return None


def exact_zeros(equations: Sequence[Term], start: Mapping[str, arb]) -> Iterator[dict[str, Term]]:
    """Closed forms for the simple common zero near `start`."""
    with precision(_BITS + 200):
        point = newton(equations, start)
        guesses = (coordinate(name, value, equations) for name, value in (point or {}).items())
        forms = list(itertools.takewhile(lambda form: form is not None, guesses))
    if forms and len(forms) == len(start):
        yield {name: form for name, form in zip(start, forms, strict=True) if form is not None}
    elif point is not None and len(point) == 1:
        ((name, value),) = point.items()
        factors = vanishing_factors(equations[0], Domain())
        roots = [root for factor in factors for root in polynomial_roots(factor) or inverted(factor, name)]
        with precision(_BITS):
            near = [root for root in roots if not root.free and abs(ball(root) - value) < abs(value) * 2.0**-100]
        yield from ({name: root} for root in near)


def coordinate(name: str, value: arb, context: Sequence[Term]) -> Term | None:
    """A form for the value of `name` under which it, or something that `context` computes from it, is algebraic."""
    if (found := algebraic(value, 2)) is not None:
        return found
    calls = [t for t in subterms(*context) if t.op in ATOMS and (threshold(t.args[0]) or ("",))[0] == name]
    attempts = {(t.args[0], "exp" if t.op in ("cosh", "tanh") else t.op): None for t in calls}
    for inner, function in itertools.islice(attempts | dict.fromkeys([(var(name), "sin"), (var(name), "exp")]), 12):
        angle = ball(inner, {name: value})
        target = None
        if function in ("sin", "cos", "tan") and (turns := rational(angle / arb.pi())) is not None:
            target = turns * PI
        elif function in _INVERSES and (image := algebraic(getattr(angle, function)(), 4)) is not None:
            target = _preimage(function, image, angle)
        if target is not None and (solved := threshold(inner - target)):
            return solved[2]
    return algebraic(value, 4)


def _preimage(function: str, image: Term, near: arb) -> Term | None:
    if not getattr(ball(image), _INVERSES[function])().is_finite():
        return None
    principal = apply(_INVERSES[function], image)
    for candidate in (principal, -principal):
        turns = rational((near - ball(candidate)) / arb.pi())
        if turns is not None:
            return candidate + turns * PI
    return None


def rational(value: arb) -> Fraction | None:
    """A fraction that agrees with `value` far better than its size would allow by chance."""
    if not value.is_finite() or not abs(value) < arb(2) ** 150:
        return None
    if abs(value) < arb(2) ** -_BITS:
        return Fraction(0)
    digits = to_fraction(value.mid())
    guess = digits.limit_denominator(2**150)
    return guess if abs(guess - digits) * 2 ** (_BITS - 20) < 1 else None


def algebraic(value: arb, degree: int) -> Term | None:
    """A root, very near `value`, of a small integer polynomial of at most this degree, found by lattice reduction."""
    if (fraction := rational(value)) is not None:
        return num(fraction)
    if not value.is_finite() or not arb(2) ** -60 < abs(value) < arb(2) ** 60:
        return None
    for n in range(2, degree + 1):
        column = [fmpz(int(to_fraction((value**k).mid()) * 2**_BITS)) for k in range(n + 1)]
        relation = fmpz_mat([[int(i == k) for i in range(n + 1)] + [column[k]] for k in range(n + 1)]).lll().tolist()[0]
        if max(map(abs, relation)) < 2 ** (_BITS // (n + 1) - 16):
            for root in roots_of(fmpq_poly(relation[:-1])):
                if abs(ball(root) - value) < arb(2) ** (-_BITS // 2):
                    return root
    return None


def shorter(constant: Term) -> Term:
    """A rational or a surd that seems equal to a constant and is shorter to write, or else the constant."""
    if constant is ZERO or constant.op == "num":
        return constant
    with precision(_BITS + 200):
        value = ball(constant)
        guess = algebraic(value, 2) if value.rel_accuracy_bits() > _BITS else None
    return guess if guess is not None and len(list(subterms(guess))) < len(list(subterms(constant))) else constant


def inverted(term: Term, name: str, target: Term = ZERO) -> list[Term]:
    """Candidates for `term = target`, by undoing one operation after another while the name occurs in one place."""
    if term.op == "var":
        return [target]
    moving = [a for a in term.args if name in a.free]
    if len(moving) != 1:
        return []
    inner, others = moving[0], [a for a in term.args if name not in a.free]
    try:
        if term.op in ("add", "mul"):
            targets = [target - add(*others) if term.op == "add" else target / mul(*others)]
        elif term.op == "pow" and inner is term.args[0]:
            size = power(target if sign(target) == 1 else -target, 1 / others[0])
            targets = [size, -size]
        elif term.op == "pow":
            targets = [log(target) / log(others[0])]
        elif term.op in _INVERSES:
            principal = apply(_INVERSES[term.op], target)
            targets = [principal, *([-principal] if term.op == "cos" else [PI - principal] * (term.op == "sin"))]
        else:
            return []
    except SymgdError:
        return []
    return [found for each in targets for found in inverted(inner, name, each)]
