"""Theorems on what the convergence theorems assume, from the ends of β and μ."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from symgd.algebra.points import sign
from symgd.core.function import Function
from symgd.core.terms import Term
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.models.properties import ByEnd, IsSmooth, LongestRow, SmoothRows
from symgd.kernel.theorems import AtLeast, AtMost, Not, Rejected, Theorem, given, infer
from symgd.search.effort import Search
from symgd.search.models.curvature import Rows
from symgd.search.models.forms import derive
from symgd.search.models.lemma import weakened


def finite_ends(theorems: Sequence[Theorem], kind: type[AtLeast | AtMost]) -> list[Theorem]:
    return [t for t in theorems if type(t.claim) is kind and isinstance(t.claim.value, Term) and not t.claim.value.free]


def is_smooth(f: Function, ends: Sequence[Theorem]) -> Theorem | None:
    for upper in finite_ends(ends, AtMost):
        return infer(IsSmooth(f), ByEnd(upper.claim.value), given(upper))
    infinite = (t for t in ends if type(t.claim) is AtLeast and t.claim.value == math.inf)
    return next((infer(Not(IsSmooth(f)), ByEnd(math.inf), given(lower)) for lower in infinite), None)


def smooth_within(f: Function, beta: Term, ends: Sequence[Theorem]) -> Theorem | None:
    """That f is β-smooth for this β, or that it is not."""
    for end in ends:
        with suppress(Rejected):
            if type(end.claim) is AtLeast:
                return infer(Not(AtMost(Beta(f), beta)), ByEnd(end.claim.value), given(end))
            if (theorem := weakened(end, beta)) is not None:
                return theorem
    return None


def strongly_convex(ends: Sequence[Theorem]) -> Theorem | None:
    """The one among the ends of μ that shows it to be positive."""
    return next((lower for lower in finite_ends(ends, AtLeast) if sign(lower.claim.value) == 1), None)


def smooth_rows(search: Search, f: Function, beta: Fraction | None = None) -> Theorem | None:
    """That each row is convex and smooth: for the β that the longest row gives, unless one is asked for."""
    if (rows := Rows.of(search, f)) is None or (bracket := rows.bracket(1)[0]) is None:
        return None
    claim = SmoothRows(f, LongestRow(bracket).beta(f) if beta is None else beta)
    return derive(search, claim, LongestRow(bracket), *rows.bracket(1)[1])
