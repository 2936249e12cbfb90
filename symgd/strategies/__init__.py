"""Hypothesis strategies for exact points, matrices and functions whose truth is known by construction.

Each builds its values directly, without filtering, and shrinks towards cases such as x². Numbers are SymPy rationals.
A `dimension` of None means 1, 2 or 3.

>>> from hypothesis import find
>>> find(smooth_functions(), lambda case: not case.convex)
<non-convex cos(x), beta=1, mu=-1>
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

import sympy
from hypothesis import strategies as st

from symgd.core.atoms import ATOMS
from symgd.printing.names import SPELLINGS
from symgd.strategies import arguments
from symgd.strategies.arguments import InvalidStrategy
from symgd.strategies.choices import Choices
from symgd.strategies.expansions import TaylorCase, expansion
from symgd.strategies.frames import symmetric
from symgd.strategies.functions import Function, Quadratic, composed, quadratic, separable, step_size
from symgd.strategies.trees import is_smooth, tree

__all__ = [
    "Function",
    "InvalidStrategy",
    "Quadratic",
    "TaylorCase",
    "boxes",
    "convex_functions",
    "formulas",
    "nonconvex_functions",
    "points",
    "quadratics",
    "rationals",
    "smooth_functions",
    "step_sizes",
    "strongly_convex_functions",
    "symmetric_matrices",
    "taylor_cases",
]
T = TypeVar("T")
_VALUES = ("min_value", "max_value")


def _strategy(construction: Callable[[Choices], T]) -> st.SearchStrategy[T]:
    @st.composite
    def constructed(draw: st.DrawFn) -> T:
        return construction(Choices(lambda low, high: draw(st.integers(low, high))))

    return constructed()


def rationals(min_value: Any = None, max_value: Any = None) -> st.SearchStrategy[sympy.Rational]:
    """Short fractions in a closed interval. A side without a bound reaches 10 past 0, or past the other bound."""
    low, high = arguments.ends(min_value, max_value, _VALUES)
    return _strategy(lambda choices: sympy.Rational(choices.rational(low, high)))


def points(
    dimension: int | None = None, *, min_value: Any = None, max_value: Any = None, on: Any = None
) -> st.SearchStrategy[tuple[sympy.Rational, ...]]:
    """Tuples of rationals, within common bounds or in a box `on={"x": (low, high), ...}`, in the order of its keys."""
    if on is None:
        sizes, coordinate = arguments.sizes(dimension), rationals(min_value, max_value)
        return st.one_of(*(st.tuples(*[coordinate] * size) for size in sizes))
    pairs = list(on.values()) if isinstance(on, Mapping) else []
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InvalidStrategy(f'on must be a box such as {{"x": (0, 1)}}, not {on!r}')
    if min_value is not None or max_value is not None or dimension not in (None, len(pairs)):
        raise InvalidStrategy("on fixes the dimension and the bounds, so give it alone")
    return st.tuples(*(rationals(*pair) for pair in pairs))


def boxes(
    variables: Any = "x", *, min_value: Any = None, max_value: Any = None, bounded: bool = True
) -> st.SearchStrategy[dict[str, tuple[sympy.Expr, sympy.Expr]]]:
    """Values for `on=`, with low < high. Unless `bounded`, an end that has no bound may be infinite."""
    names, (low, high) = arguments.names(variables), arguments.ends(min_value, max_value, _VALUES)
    arguments.flag(bounded, "bounded")
    if low is not None and low == high:
        raise InvalidStrategy(f"a box needs room, but min_value and max_value are both {low}")

    def span(choices: Choices) -> tuple[sympy.Expr, sympy.Expr]:
        a, b = choices.rational(low, high), choices.rational(low, high)
        if a == b:
            b = a + 1 if high is None or a + 1 <= high else high if a < high else a - 1 if low is None else low
        return (
            -sympy.oo if not bounded and low is None and choices.one_in(3) else sympy.Rational(min(a, b)),
            sympy.oo if not bounded and high is None and choices.one_in(3) else sympy.Rational(max(a, b)),
        )

    return _strategy(lambda choices: {name: span(choices) for name in names})


def _spectra(dimension: Any, spectrum: Any, least: Any, most: Any) -> Callable[[Choices], list[Fraction]]:
    sizes, (low, high) = arguments.sizes(dimension), arguments.ends(least, most, ("min_eigenvalue", "max_eigenvalue"))
    if spectrum is None:
        return lambda choices: [choices.rational(low, high, (1, 2, 10)) for _ in range(choices.pick(sizes))]
    if isinstance(spectrum, str | Mapping) or not isinstance(spectrum, Iterable):
        raise InvalidStrategy(f"spectrum must be a list of eigenvalues, not {spectrum!r}")
    values = [arguments.rational(value, "an eigenvalue") for value in spectrum]
    arguments.whole(len(values), "the number of eigenvalues", 1, arguments.MAX_DIMENSION)
    if least is not None or most is not None or dimension not in (None, len(values)):
        raise InvalidStrategy("spectrum fixes the dimension and the eigenvalues, so give it alone")
    return lambda choices: values


def symmetric_matrices(
    dimension: int | None = None, *, spectrum: Any = None, min_eigenvalue: Any = None, max_eigenvalue: Any = None
) -> st.SearchStrategy[sympy.ImmutableMatrix]:
    """Rational symmetric matrices with exactly the eigenvalues in `spectrum`, or with rational ones within bounds."""
    spectra = _spectra(dimension, spectrum, min_eigenvalue, max_eigenvalue)
    return _strategy(lambda choices: symmetric(choices, spectra(choices)))


def quadratics(
    dimension: int | None = None, *, spectrum: Any = None, min_eigenvalue: Any = None, max_eigenvalue: Any = None
) -> st.SearchStrategy[Quadratic]:
    """½·xᵀAx + bᵀx with a stationary point, where A is as in `symmetric_matrices`."""
    spectra = _spectra(dimension, spectrum, min_eigenvalue, max_eigenvalue)
    return _strategy(lambda choices: quadratic(choices, spectra(choices)))


def formulas(
    variables: Any = "x", *, functions: Any = None, max_depth: int = 3, smooth: bool = False, total: bool = True
) -> st.SearchStrategy[str]:
    """Text over the whole function table, or over `functions`.

    A `total` formula is defined at every point, and a `smooth` one has no kink or jump where it is defined.
    """
    names, depth = arguments.names(variables), arguments.whole(max_depth, "max_depth", 0, 6)
    smooth, total = arguments.flag(smooth, "smooth"), arguments.flag(total, "total")
    if functions is None:
        table = [name for name in ATOMS if is_smooth(name) or not smooth]
    else:
        asked = functions.replace(",", " ").split() if isinstance(functions, str) else functions
        if not isinstance(asked, list | tuple) or not all(isinstance(n, str) and n in SPELLINGS for n in asked):
            raise InvalidStrategy(f"functions must list names among {', '.join(ATOMS)}, not {functions!r}")
        table = [SPELLINGS[name].name for name in asked]
        if smooth and (kinked := [name for name in table if not is_smooth(name)]):
            raise InvalidStrategy(f"{kinked[0]} is not smooth; leave it out, or leave out smooth=True")
    kinks = functions is None and not smooth
    return _strategy(lambda choices: str(tree(choices, names, table, depth, total=total, kinks=kinks)))


def convex_functions(dimension: int | None = None, *, smooth: bool = False) -> st.SearchStrategy[Function]:
    """Convex functions, kinks included. With `smooth`, 0 < `.beta` < ∞."""
    sizes, smooth = arguments.sizes(dimension), arguments.flag(smooth, "smooth")

    def construction(choices: Choices) -> Function:
        size = choices.pick(sizes)
        if not smooth and choices.one_in(2):
            return composed(choices, size)
        return separable(choices, size, convex=True, smooth=smooth)

    return _strategy(construction)


def nonconvex_functions(dimension: int | None = None, *, smooth: bool = False) -> st.SearchStrategy[Function]:
    """Functions with `.mu` < 0. With `smooth`, 0 < `.beta` < ∞."""
    sizes, smooth = arguments.sizes(dimension), arguments.flag(smooth, "smooth")
    return _strategy(lambda choices: separable(choices, choices.pick(sizes), convex=False, smooth=smooth))


def smooth_functions(dimension: int | None = None, *, beta: Any = None) -> st.SearchStrategy[Function]:
    """Functions, convex or not, with 0 < `.beta` < ∞. That is the least β, and it equals `beta` if one is given."""
    sizes, wanted = arguments.sizes(dimension), None if beta is None else arguments.positive(beta, "beta")

    def construction(choices: Choices) -> Function:
        case = separable(choices, choices.pick(sizes), smooth=True)
        return case if wanted is None else case.scaled(wanted / case.beta)

    return _strategy(construction)


def strongly_convex_functions(
    dimension: int | None = None, *, mu: Any = None, smooth: bool = True
) -> st.SearchStrategy[Function]:
    """Functions with `.mu` > 0. That is the largest μ, and equals `mu` if one is given. With `smooth`, β < ∞."""
    sizes, smooth = arguments.sizes(dimension), arguments.flag(smooth, "smooth")
    wanted = None if mu is None else arguments.positive(mu, "mu")

    def construction(choices: Choices) -> Function:
        case = separable(choices, choices.pick(sizes), smooth=smooth, strong=True)
        return case if wanted is None else case.scaled(wanted / case.mu)

    return _strategy(construction)


def step_sizes(beta: Any, *, safe: bool | None = None) -> st.SearchStrategy[sympy.Expr]:
    """Exact steps η > 0 on both sides of 1/β, as near as a factor 1 ± 10⁻³⁰. `safe` says whether η ≤ 1/β."""
    level, sides = arguments.positive(beta, "beta"), (True, False) if safe is None else (arguments.flag(safe, "safe"),)
    return _strategy(lambda choices: step_size(choices, level, choices.pick(sides)))


def taylor_cases(
    dimension: int | None = None, *, min_order: int = 0, max_order: int = 4
) -> st.SearchStrategy[TaylorCase]:
    """A function, a point and an order, with the polynomial and a bound on the remainder that holds on a box."""
    sizes, most = arguments.sizes(dimension), arguments.whole(max_order, "max_order", 0, 20)
    least = arguments.whole(min_order, "min_order", 0, most)
    return _strategy(lambda choices: expansion(choices, choices.pick(sizes), choices.integer(least, most)))
