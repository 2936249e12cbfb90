"""A term as a small outer function of affine forms, found in time linear in its size.

Terms that differ only in their affine forms share the outer function, so what is proved of it serves them all.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from symgd.algebra.derivatives import derivative
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ZERO, Term, add, factors, mul, num, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.claims import is_affine
from symgd.search.formulas.forms.renaming import direction_of, new_names

_COMPARED = 8
"""How many coefficients are compared before two forms are tested for being parallel."""


class Template(NamedTuple):
    """A term is `outer`, with each of `forms` put in for its name. No two forms are parallel."""

    outer: Term
    names: tuple[str, ...]
    forms: tuple[Term, ...]


@lru_cache(maxsize=4096)
def template(term: Term, variables: tuple[str, ...], taken: frozenset[str] = frozenset()) -> Template:
    """The names are new, and none is among those `taken`. The affine summands of a sum count as one form.

    >>> from symgd.core.atoms import exp, log
    >>> x, y = var("x"), var("y")
    >>> template(log(exp(x - 2 * y) + exp(4 * y - 2 * x + 1)), ("x", "y"))
    Template(outer=log(exp(u) + exp(1/2 - u/2)), names=('u',), forms=(4*y - 2*x + 1,))
    """
    plain = _template(term, variables, taken, 0)
    if not any(t.op == "if" for t in subterms(plain.outer)):
        return plain
    # (1 − x)² is u² for u = x − 1, but algebra does not enter a branch to see that. Shifted, each base stays a sum.
    options = (_template(term, variables, taken, offset) for offset in range(4))
    return next((t for t in options if substitute(t.outer, dict(zip(t.names, t.forms, strict=True))) is term), plain)


def _template(term: Term, variables: tuple[str, ...], taken: frozenset[str], offset: int) -> Template:
    moving = term.free.intersection(variables)
    supply = new_names(term.free, taken, variables)
    named: dict[Term, str] = {}
    alike: dict[tuple[object, ...], list[Term]] = {}

    def renamed(form: Term) -> Term:
        if form not in named:
            others = alike.setdefault(slant(form, moving), [])
            for other in others:
                (core, scale, shift), (its_core, its_scale, its_shift) = (
                    direction_of(u, moving) for u in (form, other)
                )
                if core is its_core:
                    return (var(named[other]) - its_shift) * (scale / its_scale) + shift
            others.append(first := form + offset if offset else form)
            named[first] = next(supply)
            return var(named[first]) - offset if offset else var(named[first])
        return var(named[form])

    def rule(t: Term) -> Term | None:
        if t.free.isdisjoint(moving):
            return t
        if is_affine(t, moving):
            return renamed(t)
        if t.op != "add":
            return None
        linear, curved = split_affine(t, moving)
        if linear.free.isdisjoint(moving):
            return None
        return add(*[transform(part, rule) for part in curved], renamed(linear))

    outer = transform(term, rule)
    return Template(outer, tuple(named.values()), tuple(named))


def slant(form: Term, variables: frozenset[str]) -> tuple[object, ...]:
    """What parallel forms have in common."""
    moving = (split_coefficient(part)[0] for part in summands(form) if not part.free.isdisjoint(variables))
    first, *others = itertools.islice(moving, _COMPARED)
    above, below = first.as_integer_ratio()
    ratios = ((c.numerator * below, c.denominator * above) for c in others)
    return form.free & variables, *((p << 20) // q for p, q in ratios)


def split_affine(term: Term, variables: Collection[str]) -> tuple[Term, list[Term]]:
    """The sum of the affine summands, and the others."""
    linear, curved = list[Term](), list[Term]()
    for part in summands(term):
        (linear if is_affine(part, variables) else curved).append(part)
    return add(*linear), curved


def coefficients(form: Term, variables: Collection[str]) -> tuple[dict[str, Term], Term]:
    """The slope of an affine form in each variable that it holds, and its value where they are all 0."""
    moving = form.free.intersection(variables)
    slopes: dict[str, Term] = {}
    shift = []
    for part in summands(form):
        *weight, last = factors(part)
        if part.free.isdisjoint(moving):
            shift.append(part)
        elif part.degree == 1 and last.op == "var" and last.value not in slopes:
            slopes[last.value] = weight[0] if weight else num(1)
        else:
            names = sorted(part.free & moving)
            slopes |= {name: slopes.get(name, ZERO) + derivative(part, name) for name in names}
            shift.append(substitute(part, dict.fromkeys(names, 0)))
    return slopes, add(*shift)


def weighted(part: Term, variables: Collection[str]) -> tuple[Term, Term]:
    """The factors that are free of the variables, and the others."""
    fixed, moving = list[Term](), list[Term]()
    for factor in factors(part):
        (fixed if factor.free.isdisjoint(variables) else moving).append(factor)
    return mul(*fixed), mul(*moving) if fixed else part
