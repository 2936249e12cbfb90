"""The layout of products of vectors and matrices, with the brackets and transposes that each place needs."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from symgd.printing import layout as lay
from symgd.printing.layout import Layout, bare, tight
from symgd.printing.names import numeral
from symgd.printing.plain import plain

_TWO = lay.number("2")


class Item(NamedTuple):
    """One factor of a product, and its transpose."""

    upright: Layout
    flipped: Layout


Chain = tuple[Item, ...]
Raised = tuple[Chain, Fraction]
"""A chain with each entry raised to a power."""


def single(factor: Layout, symmetric: bool = False) -> Chain:
    return (Item(factor, factor if symmetric else lay.transpose(factor)),)


IDENTITY = single(lay.name("I"), symmetric=True)


def size(dimension: str) -> Layout:
    return lay.number(dimension) if dimension.isdigit() else lay.name(dimension)


def sized(base: Layout, dimension: str, braced: bool = False) -> Layout:
    """As in `I_d` and `1_n`."""
    return lay.subscript(base, size(dimension), braced)


def ones(dimension: str) -> Chain:
    return single(sized(lay.ONE, dimension))


def flip(chain: Chain) -> Chain:
    return tuple(Item(item.flipped, item.upright) for item in reversed(chain))


def joined(chain: Chain) -> Layout:
    return lay.product((item.upright for item in [item for item in chain if (item,) != IDENTITY] or chain[:1]), " ")


def argument(layout: Layout, function: str) -> Layout | None:
    """u, if the layout is `function(u)`."""
    return layout.parts[1] if layout.kind == "call" and layout.parts[0].value == function else None


def raised(base: Layout, exponent: Fraction, caret: str = "^") -> Layout:
    if exponent == Fraction(1, 2):
        return lay.call("sqrt", bare(base))
    top, bottom = (lay.number(numeral(n)) for n in exponent.as_integer_ratio())
    above = top if bottom == lay.ONE else lay.group(lay.quotient(top, bottom))
    return tight(base) if exponent == 1 else lay.power(tight(base), above, caret)


def entrywise(parts: Sequence[Raised], is_matrix: bool = False) -> Chain:
    """The product of vectors, or of matrices, entry by entry."""
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    dot = "." if is_matrix else ""
    bases = sorted(((joined(chain), k) for chain, k in parts), key=lambda part: len(plain(part[0])))
    above, below = ([raised(base, abs(k), dot + "^") for base, k in bases if k * side > 0] for side in (1, -1))
    top, bottom = (lay.group(lay.product(s, " ⊙ ")) if s[1:] else s[0] if s else lay.ONE for s in (above, below))
    return single(tight(lay.quotient(top, bottom, dot + "/") if below else top))


def total(parts: Sequence[Raised], is_matrix: bool = False) -> Chain:
    """The sum of all entries of a product taken entry by entry."""
    chains, exponents = zip(*parts, strict=True)
    first = bare(joined(chains[0]))
    if exponents == (2,) or (exponents == (1, 1) and chains[0] == chains[1]):
        norm = lay.fence("||", first)
        return single(lay.power(lay.subscript(norm, lay.name("F")) if is_matrix else norm, _TWO))
    if exponents == (1, 1):
        left, right = sorted(chains, key=lambda chain: (len(chain), plain(joined(chain))))
        return single(lay.call("tr", joined(flip(left) + right))) if is_matrix else flip(left) + right
    if exponents == (1,) and not is_matrix:
        if (square := argument(first, "diag")) is not None:
            return single(lay.call("tr", square))
        if (signed := argument(first, "abs")) is not None:
            return single(lay.subscript(lay.fence("||", signed), lay.ONE))
    return single(lay.call("sum", bare(joined(entrywise(parts, is_matrix)))))


def as_norm(scalar: Layout, exponent: Fraction) -> tuple[Layout, Fraction]:
    """A power of a squared norm as a power of the norm."""
    if scalar.kind == "power" and scalar.parts[1] == _TWO:
        base = scalar.parts[0]
        if (base.parts[0] if base.kind == "subscript" and base.parts[1] == lay.name("F") else base).value == "||":
            return base, 2 * exponent
    return scalar, exponent
