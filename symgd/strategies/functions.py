"""Functions whose curvature is known from how they are built. Nothing here asks the prover.

Let f(x) = Σ φₖ(aₖᵀx + bₖ) over orthogonal directions aₖ. The Hessian's eigenvalues are the ‖aₖ‖²·φₖ″, and each ranges
freely, so sup λmax and inf λmin follow exactly from a table of sup φ″ and inf φ″.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy
from sympy import Rational, exp, log, oo, sqrt

from symgd.inputs.objective import Objective
from symgd.strategies.choices import Choices
from symgd.strategies.frames import along, frame, length2, symbols, symmetric

U = sympy.Symbol("u")


@dataclass(frozen=True, repr=False)
class Function:
    """A function on all of ℝᵈ, with what is true of it. Pass `f` to any symgd call."""

    expression: sympy.Expr
    variables: tuple[sympy.Symbol, ...]
    convex: bool
    beta: sympy.Expr | None = None
    """sup λmax(∇²f) exactly: `oo` at a kink, and None if the construction does not give it."""
    mu: sympy.Expr | None = None
    """inf λmin(∇²f), likewise."""

    @cached_property
    def f(self) -> Objective:
        return Objective(self.expression, self.variables)

    @property
    def dimension(self) -> int:
        return len(self.variables)

    def scaled(self, factor: sympy.Expr) -> Function:
        """A positive multiple."""
        beta, mu = (None if value is None else factor * value for value in (self.beta, self.mu))
        return Function(factor * self.expression, self.variables, self.convex, beta, mu)

    def __repr__(self) -> str:
        constants = "".join(
            f", {name}={value}" for name in ("beta", "mu") if (value := getattr(self, name)) is not None
        )
        return f"<{'convex' if self.convex else 'non-convex'} {self.expression}{constants}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis would print every field of a dataclass."""
        printer.text(repr(self))


@dataclass(frozen=True, repr=False, kw_only=True)
class Quadratic(Function):
    """½·xᵀAx + bᵀx, where A is `matrix` and b is `linear`."""

    matrix: sympy.ImmutableMatrix
    linear: sympy.ImmutableMatrix
    spectrum: tuple[sympy.Rational, ...]
    """Ascending."""
    stationary: tuple[sympy.Rational, ...]
    """A point where the gradient is 0: a minimiser, if f is convex."""


@dataclass(frozen=True)
class Profile:
    """A function φ of `U`, with inf φ″ and sup φ″."""

    shape: sympy.Expr
    low: sympy.Expr
    high: sympy.Expr
    kinked: bool = False

    @property
    def bounded(self) -> bool:
        return not (self.kinked or self.low.is_infinite or self.high.is_infinite)


def _profile(shape: sympy.Expr, low: sympy.Expr, high: sympy.Expr, kinked: bool = False) -> Profile:
    return Profile(shape, sympy.S.One * low, sympy.S.One * high, kinked)


def _even(shape: sympy.Expr, size: sympy.Expr) -> Profile:
    """A profile that bends as far down as up."""
    return _profile(shape, -size, size)


CONVEX = (
    _profile(U**2, 2, 2),
    _profile(log(1 + exp(U)), 0, Rational(1, 4)),
    _profile(sqrt(1 + U**2), 0, 1),
    _profile(log(sympy.cosh(U)), 0, 1),
    _profile(U * sympy.atan(U), 0, 2),
    _profile(U**2 + sympy.cos(U), 1, 3),
    _profile(U * sympy.asinh(U) - sqrt(1 + U**2), 0, 1),
    _profile(sympy.Max(0, U) ** 2, 0, 2),
    _profile(U**4, 0, oo),
    _profile(exp(U), 0, oo),
    _profile(sympy.cosh(U), 1, oo),
    _profile(sympy.Abs(U), 0, oo, kinked=True),
    _profile(sympy.Max(0, U), 0, oo, kinked=True),
)
NONCONVEX = (
    _even(sympy.cos(U), 1),
    _even(sympy.sin(U), 1),
    _profile(log(1 + U**2), Rational(-1, 4), 2),
    _profile(1 / (1 + U**2), -2, Rational(1, 2)),
    _profile(exp(-(U**2)), -2, 4 * exp(Rational(-3, 2))),
    _even(1 / (1 + exp(-U)), sqrt(3) / 18),
    _even(sympy.tanh(U), 4 * sqrt(3) / 9),
    _even(sympy.atan(U), 3 * sqrt(3) / 8),
    _even(sympy.asinh(U), 2 * sqrt(3) / 9),
    _even(sympy.erf(U), 2 * sqrt(2 / sympy.pi) * exp(Rational(-1, 2))),
    _even(U**3, oo),
    _profile(U**4 - U**2, -2, oo),
    _even(sympy.sinh(U), oo),
    _profile(-sympy.Abs(U), -oo, 0, kinked=True),
)


def separable(
    choices: Choices, dimension: int, *, convex: bool | None = None, smooth: bool = False, strong: bool = False
) -> Function:
    """With `smooth`, 0 < β < ∞. With `strong`, μ > 0."""
    variables, parts, lows, highs = symbols(dimension), [], [], []
    for index, direction in enumerate(frame(choices, dimension)):
        pool = CONVEX if convex and not strong else NONCONVEX if convex is False and not index else CONVEX + NONCONVEX
        profile = choices.pick([p for p in pool if (p.bounded or not smooth) and (p.low.is_finite or not strong)])
        weight, rate = Rational(choices.weight()), choices.pick((1, 1, -1, 2, Rational(1, 2), 3))
        t = along(direction, variables)
        low, high = (weight * rate**2 * end for end in (profile.low, profile.high))
        bowl = 2 * Rational(choices.weight()) + math.ceil(max(0, -float(low))) if strong else 0
        parts += [weight * profile.shape.xreplace({U: rate * t + choices.integer(-2, 2)}), bowl * t**2 / 2]
        lows.append(length2(direction) * (low + bowl))
        highs.append(oo if profile.kinked else length2(direction) * (high + bowl))
    if choices.one_in(4):
        parts.append(choices.integer(-2, 2) * choices.pick(variables))
    mu = min(lows, key=_size)
    return Function(sympy.Add(*parts), variables, bool(_size(mu) >= 0), max(highs, key=_size), mu)


def _size(constant: sympy.Expr) -> sympy.Expr:
    """The constants here are short closed forms, so two that differ do so long before the 40th digit."""
    return constant.evalf(40)


def composed(choices: Choices, dimension: int) -> Function:
    """A convex function, by the rules that keep convexity: sums, maxima, and rising convex functions of convex ones."""
    variables = symbols(dimension)

    def affine() -> sympy.Expr:
        slopes = [choices.pick((1, 0, -1, 2, -3)) for _ in variables]
        slopes[0] += not any(slopes)
        return along(tuple(slopes), variables) + choices.integer(-2, 2)

    def build(depth: int) -> sympy.Expr:
        match choices.integer(0, 8 if depth else 2):
            case 0:
                return choices.pick(CONVEX).shape.xreplace({U: affine()})
            case 1:
                return log(exp(affine()) + exp(affine()) + choices.integer(0, 1))
            case 2:
                return sqrt(affine() ** 2 + affine() ** 2 + choices.integer(0, 1))
            case 3 | 4 | 5:
                return build(depth - 1) + Rational(choices.weight()) * build(depth - 1)
            case 6:
                return sympy.Max(build(depth - 1), affine(), evaluate=False)
            case 7:
                return exp(build(depth - 1))
        return sympy.Max(0, build(depth - 1) - 1, evaluate=False) ** 2

    return Function(build(2), variables, True)


def quadratic(choices: Choices, spectrum: Sequence[Fraction]) -> Quadratic:
    variables, matrix = symbols(len(spectrum)), symmetric(choices, spectrum)
    stationary = tuple(sympy.Integer(choices.integer(-3, 3)) for _ in variables)
    x, linear = sympy.ImmutableMatrix(variables), -matrix * sympy.ImmutableMatrix(stationary)
    values = tuple(map(Rational, sorted(spectrum)))
    return Quadratic(
        sympy.expand(x.dot(matrix * x) / 2 + linear.dot(x)),
        variables,
        min(spectrum) >= 0,
        values[-1],
        values[0],
        matrix=matrix,
        linear=linear,
        spectrum=values,
        stationary=stationary,
    )


def step_size(choices: Choices, beta: sympy.Expr, safe: bool) -> sympy.Expr:
    """A step of at most 1/β, or else a longer one. Either may be within 10⁻³⁰ of 1/β."""
    if choices.one_in(3):
        return Rational(1 - choices.margin() if safe else 1 + choices.margin()) / beta
    return Rational(choices.pick((1, "1/2", "1/10", "3/4", "1/100") if safe else (2, 3, "3/2", 10, "5/4"))) / beta
