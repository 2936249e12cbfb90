"""The type of a proposal for exact zeros."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from flint import arb

from symgd.core.terms import Term

Guess = Callable[[Sequence[Term], Mapping[str, arb]], Iterable[Mapping[str, Term]]]
"""Untrusted: proposes exact common zeros of some terms, near the given values of their names."""
