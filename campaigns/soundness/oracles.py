"""The judges: a tree evaluated in mpmath at rising precision, and in NumPy for a dense search.

They share no arithmetic with symgd, which works on its own terms and in Arb.
"""

import operator
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import scipy.special
import sympy

from campaigns.soundness.notation import read
from symgd.strategies.trees import Tree

COARSE, FINE, FINEST = (100, 200), (1200, 2400), (8000, 16000)
_EXACT = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "abs": abs,
    "max": max,
    "min": min,
    "relu": lambda u: max(u, 0 * u),
    "sign": lambda u: Fraction((u > 0) - (u < 0)),
}
_GROWING = ("exp", "sinh", "cosh", "tanh", "sech", "sigmoid", "softplus", "sin", "cos", "tan", "sec", "csc", "cot")


class Undefined(Exception):
    """The formula has no real value at the point."""


class Unclear(Exception):
    """The numbers are too large for the oracle."""


class Precise:
    """Evaluates trees to a number of digits. Rationals stay exact for as long as they can, so that kinks are hit."""

    def __init__(self, digits):
        self.mp = mp = mpmath.mp.clone()
        mp.dps = digits
        self.h = Fraction(1, 10 ** (digits // 4))
        """The step of a difference."""
        # The last precision must not call a value zero because an exponential has made it smaller still.
        far, gaussian = (2000, 45) if digits in FINEST else (10**40, 10**9)
        self._reach = dict.fromkeys(_GROWING, far) | {"^": 10**4, "erf": gaussian, "erfc": gaussian}
        self._functions = {
            "sigmoid": lambda u: 1 / (1 + mp.exp(-u)),
            "softplus": lambda u: mp.log1p(mp.exp(u)),
            "log2": lambda u: mp.log(u, 2),
            "^": mp.power,
        }

    def __call__(self, tree, point=None):
        """The value, at a point whose coordinates are trees or numbers."""
        return self.real(self._value(tree, point or {}))

    def real(self, value):
        return self.mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value

    def _value(self, tree, point):
        head = tree.head
        if isinstance(head, Fraction):
            return head
        if isinstance(head, sympy.Basic):
            return self.mp.mpf(_digits(head, self.mp.dps))
        if not tree.parts:
            value = +self.mp.pi if head == "pi" else point[head]
            return self._value(value, {}) if isinstance(value, Tree) else value
        if head == "Piecewise":
            return self._value(tree.parts[1 if self._value(tree.parts[0], point) >= 0 else 2], point)
        args = [self._value(part, point) for part in tree.parts]
        exact = all(isinstance(a, Fraction) for a in args)
        if head in self._reach and abs(args[-1]) > self._reach[head]:
            raise Unclear
        try:
            if head == "^" and isinstance(args[1], Fraction) and args[1].denominator == 1:
                return args[0] ** args[1].numerator
            if exact and head in _EXACT:
                return _EXACT[head](*args)
            value = (_EXACT.get(head) or self._functions.get(head) or getattr(self.mp, head))(*map(self.real, args))
        except ZeroDivisionError:
            raise Undefined from None
        except OverflowError:
            raise Unclear from None
        if isinstance(value, self.mp.mpc) or not self.mp.isfinite(self.real(value)):
            raise Undefined
        return value

    def slope(self, tree, point, name):
        ahead, behind = (self(tree, moved(point, {name: 1}, side * self.h)) for side in (1, -1))
        return (ahead - behind) / self.real(2 * self.h)


@cache
def precise(digits):
    return Precise(digits)


@cache
def _digits(constant, digits):
    return str(constant.evalf(digits + 5))


def moved(point, direction, distance):
    """Coordinates are trees, so that the sum is exact."""
    steps = {name: as_tree(direction[name]) * as_tree(distance) for name in direction}
    return {name: as_tree(value) + steps[name] if name in steps else value for name, value in point.items()}


def as_tree(value):
    return (
        value if isinstance(value, Tree) else read(value) if isinstance(value, sympy.Basic) else Tree(Fraction(value))
    )


def number(constant):
    return precise(COARSE[0])(as_tree(constant))


def sign(quantity, levels=(COARSE, FINE, FINEST)):
    """The sign of `quantity(evaluate)`. Errors shrink as the digits double, and a true value does not."""
    for pair in levels:
        rough, fine = (quantity(precise(digits)) for digits in pair)
        if rough and fine and (rough > 0) == (fine > 0) and abs(fine) > abs(rough) / 2:
            return 1 if fine > 0 else -1
    return 0


def rough_sign(quantity):
    """0 for what is below about 10⁻⁵⁰: enough to find a fault, though not to accept a witness."""
    return sign(quantity, (COARSE,))


def compare(a, b):
    """The sign of a − b, for exact SymPy numbers or ±oo."""
    if a == b or a.is_infinite or b.is_infinite:
        return 0 if a == b else 1 if sympy.oo in (a, -b) else -1
    return rough_sign(lambda at: at(read(a) - read(b)))


def is_defined(tree, point):
    try:
        precise(COARSE[0])(tree, point)
    except Undefined:
        return False
    return True


def is_inside(box, point):
    gaps = [as_tree(point[name]) - read(low) for name, (low, _) in box.items() if low.is_finite]
    gaps += [read(high) - as_tree(point[name]) for name, (_, high) in box.items() if high.is_finite]
    return all(rough_sign(lambda at, gap=gap: at(gap)) >= 0 for gap in gaps)


_FLOATS = {
    **{name: getattr(np, name) for name in ("exp", "log", "log2", "log10", "sqrt", "abs", "sign")},
    **{
        name: getattr(np, name)
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh")
    },
    **{name: _EXACT[name] for name in "+-*/"},
    "^": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "erf": scipy.special.erf,
    "erfc": scipy.special.erfc,
    "sigmoid": scipy.special.expit,
    "softplus": lambda u: np.logaddexp(0, u),
    "relu": lambda u: np.maximum(u, 0),
    "sec": lambda u: 1 / np.cos(u),
    "csc": lambda u: 1 / np.sin(u),
    "cot": lambda u: 1 / np.tan(u),
    "sech": lambda u: 1 / np.cosh(u),
    "Piecewise": lambda test, a, b: np.where(np.isnan(test), np.nan, np.where(test >= 0, a, b)),
}


def floats(tree, point):
    if tree.parts:
        return _FLOATS[tree.head](*(floats(part, point) for part in tree.parts))
    return np.float64(np.pi if tree.head == "pi" else tree.head) if tree.head not in point else point[tree.head]


def summits(score, box, copies=1):
    """Exact points of a box where `score` is largest, one for each of several scales. They are only candidates.

    `score` takes `copies` points, each a dict of arrays. The second point stays near the first at the finer scales.
    """
    rng, names, found = np.random.default_rng(0), list(box), []
    low, high = (np.array([[float(box[name][side])] for name in names]) for side in (0, 1))
    centre, width = np.clip(0.0, low, high), np.minimum(high - low, 1e3)
    for scale, spread in ((1, 1e-3), (4, 1e-3), (4, 1), (30, 1e-2), (width, 1e-3), (width, 1), (0.02, 1e-2)):
        best = np.stack([centre] * copies)
        for reach in (1, 0.1, 0.01, 1e-3):
            noise = rng.uniform(-1, 1, (copies, len(names), 400)) * scale
            trial = best + reach * (noise[:1] + spread * (noise - noise[:1]) / (reach if spread < 1 else 1))
            if reach == 1:
                trial[..., :40] = np.round(2 * trial[..., :40]) / 2
            trial = np.clip(np.concatenate([best, trial], axis=-1), low, high)
            with np.errstate(all="ignore"):
                values = score(*(dict(zip(names, rows, strict=True)) for rows in trial)) + np.zeros(401)
            best = trial[..., [np.argmax(np.where(np.isfinite(values), values, -np.inf))]]
        found.append([{n: _within(x, *box[n]) for n, x in zip(names, rows, strict=True)} for rows in best[..., 0]])
    return found


def _within(value, low, high):
    exact = Fraction(float(value))
    exact = exact if low.is_infinite else max(exact, Fraction(int(low.p), int(low.q)))
    return exact if high.is_infinite else min(exact, Fraction(int(high.p), int(high.q)))


def first_positive(quantity, candidates):
    """The first candidate at which `quantity(evaluate, *candidate)` is surely positive, as text."""
    for candidate in candidates:
        try:
            # At 200 digits cosh² − sinh² can come to exactly 0, which looks as steady as a true value.
            if all(sign(lambda at, p=candidate: quantity(at, *p), (pair,)) > 0 for pair in (COARSE, FINE)):
                return str([{name: float(x) for name, x in point.items()} for point in candidate])
        except (Undefined, Unclear):
            continue
    return None
