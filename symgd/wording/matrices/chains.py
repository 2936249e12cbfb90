"""Products of vectors and matrices as text, with the brackets and transposes that each place needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from symgd.core.printing import numeral


class Item(NamedTuple):
    """One factor of a product, and its transpose."""

    text: str
    flipped: str


Chain = tuple[Item, ...]
Raised = tuple[Chain, Fraction]
"""A chain with each entry raised to a power."""


def single(text: str, symmetric: bool = False) -> Chain:
    return (Item(text, text if symmetric else f"{text}^T"),)


IDENTITY = single("I", symmetric=True)


def subscript(dimension: str) -> str:
    return f"_{dimension}" if len(dimension) == 1 else f"_{{{dimension}}}"


def ones(dimension: str) -> Chain:
    return single("1" + subscript(dimension))


def flip(chain: Chain) -> Chain:
    return tuple(Item(item.flipped, item.text) for item in reversed(chain))


def joined(chain: Chain) -> str:
    return " ".join(item.text for item in [item for item in chain if (item,) != IDENTITY] or chain[:1])


def head(text: str) -> str | None:
    """`f` for `f(...)`, empty for `(...)`, and None for anything else."""
    depth = 0
    for k, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == ")" and not depth:
            name = text.partition("(")[0]
            return name if k == len(text) - 1 and (name.isalnum() or not name) else None
    return None


def bare(text: str) -> str:
    return text[1:-1] if head(text) == "" else text


def tight(text: str) -> str:
    """The text in brackets, unless it is a name, a call or a norm."""
    return text if head(text) is not None or re.fullmatch(r"\w+|\|\|[^|]*\|\|(_\w)?", text) else f"({text})"


def raised(text: str, exponent: Fraction, caret: str = "^") -> str:
    if exponent == Fraction(1, 2):
        return f"sqrt({bare(text)})"
    shown = numeral(exponent)
    return tight(text) + ("" if exponent == 1 else caret + (f"({shown})" if exponent % 1 else shown))


def entrywise(parts: Sequence[Raised], is_matrix: bool = False) -> Chain:
    """The product of vectors, or of matrices, entry by entry."""
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    dot = "." if is_matrix else ""
    texts = sorted(((joined(chain), k) for chain, k in parts), key=lambda part: len(part[0]))
    above, below = ([raised(text, abs(k), dot + "^") for text, k in texts if k * side > 0] for side in (1, -1))
    top, bottom = (f"({' ⊙ '.join(side)})" if side[1:] else "".join(side) or "1" for side in (above, below))
    return single(tight(f"{top}{dot}/{bottom}" if below else top))


def total(parts: Sequence[Raised], is_matrix: bool = False) -> Chain:
    """The sum of all entries of a product taken entry by entry."""
    chains, exponents = zip(*parts, strict=True)
    first = bare(joined(chains[0]))
    if exponents == (2,) or (exponents == (1, 1) and chains[0] == chains[1]):
        return single(f"||{first}||{'_F' if is_matrix else ''}^2")
    if exponents == (1, 1):
        left, right = sorted(chains, key=lambda chain: (len(chain), joined(chain)))
        return single(f"tr({joined(flip(left) + right)})") if is_matrix else flip(left) + right
    if exponents == (1,) and not is_matrix and (name := head(first)) in ("diag", "abs"):
        return single("tr" + first.removeprefix("diag") if name == "diag" else f"||{first[4:-1]}||_1")
    return single(f"sum({bare(joined(entrywise(parts, is_matrix)))})")


def as_norm(text: str, exponent: Fraction) -> tuple[str, Fraction]:
    """A power of a squared norm as a power of the norm."""
    return (text[:-2], 2 * exponent) if re.fullmatch(r"\|\|[^|]*\|\|(_F)?\^2", text) else (text, exponent)
