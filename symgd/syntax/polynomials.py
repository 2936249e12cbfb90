"""A run of plain monomials, such as `3*x1 - 0.5*x2^2 + 1`, as one token.

Data that is written out consists almost wholly of these. A run is taken whole only where its tokens, one by one, could
mean nothing else, so this changes how fast a text is read and never how.
"""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from symgd.core.terms import Term, num
from symgd.syntax.names import Vocabulary
from symgd.syntax.notation import GREEK_NAMES

_STEMS = "|".join(sorted(GREEK_NAMES - {"pi", "Pi", "Delta", "Sigma"}, key=lambda name: (-len(name), name)))
_NAME = rf"(?:[a-df-zA-DF-Z](?![A-Za-z])|{_STEMS})(?:_?(?:[1-9][0-9]{{0,5}}|0))?"
_NUMBER = r"(?:[1-9][0-9]{0,29}|0)(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?"
_OVER = r"(?:/[1-9][0-9]{0,17})?"
_POWER = rf"{_NAME}(?:(?:\^|\*\*)[2-9])?"
_PRODUCT = rf"{_POWER}(?: ?\* ?{_POWER}){{0,5}}{_OVER}"
_COEFFICIENT = rf"(?:{_NUMBER}{_OVER}|\(-?{_NUMBER}{_OVER}\))"
_BESIDE = rf"{_NUMBER} ?(?!x10[*^])"
"""A number with no sign before its factor. In `2x10^3`, the x may be that sign."""
_MONOMIAL = rf"-?(?:{_COEFFICIENT}(?: ?\* ?{_PRODUCT})?|(?:{_BESIDE})?{_PRODUCT})(?=\s*(?:[-+),<>=]|\Z))"
_RUN = re.compile(rf"\s*(?:[-+]\s*)?{_MONOMIAL}(?:\s*[-+]\s*{_MONOMIAL})++")
_SUMMAND = re.compile(r"((?:[-+]\s*)*)(\([^)]*\)|[0-9][0-9.]*(?:[eE][-+]?[0-9]+)?(?:/[0-9]+)?|)[* ]*([^-+]*)")
_FACTOR = re.compile(r"([A-Za-z]\w*)(?:(?:\^|\*\*)([2-9]))?")
_NAMES = re.compile(_NAME)
_PLAIN = re.compile(r"[A-Za-z0-9_ \t\r\n()+\-*/^.,<>=|]*+")
_DOUBTFUL = re.compile(r"[\^_][\s(-]*+[Tt*]")
"""Whether a raised T is a transpose depends on how the rest of the text is built."""


class Run(NamedTuple):
    source: str
    names: frozenset[str]
    """As they are spelt."""

    def summands(self) -> list[tuple[str, str, str]]:
        """The signs, the coefficient and the other factors of each. Any of the three may be empty."""
        return _SUMMAND.findall(self.source)[:-1]


def may_hold_runs(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text is in plain notation, with names that are all numbers."""
    if vocabulary.functions or vocabulary.arrays or vocabulary.indexed or any("*" in n for n in vocabulary.names):
        return False
    binds = any(word in text for word in ("sum", "Sum", "mean", "oot"))
    return not binds and _PLAIN.fullmatch(text) is not None and _DOUBTFUL.search(text) is None


def run_at(text: str, start: int, after_value: bool) -> tuple[Run, int] | None:
    """The run that starts here, and its end. After a value it opens with a sign, and else it opens a sum."""
    if (found := _RUN.match(text, start)) is None:
        return None
    source = found[0].lstrip()
    # A number in brackets that opens the text may be the label of an equation.
    if source[0] not in "+-" if after_value else source[0] == "(" and not start:
        return None
    names = frozenset(_NAMES.findall(source))
    return (Run(source, names), found.end()) if names else None


@lru_cache(maxsize=4096)
def coefficient(signs: str, written: str) -> Term:
    above, _, below = written.strip("()").partition("/")
    mantissa, _, exponent = above.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    shift = int(exponent or 0) - len(decimals)
    numerator = int(whole + decimals or 1) * (-1) ** signs.count("-")
    return num(Fraction(numerator * 10 ** max(shift, 0), int(below or 1) * 10 ** max(-shift, 0)))


def powers(written: str) -> tuple[list[tuple[str, int]], int]:
    """Each name with its exponent, and the number that divides their product."""
    above, _, below = written.partition("/")
    return [(name, int(exponent or 1)) for name, exponent in _FACTOR.findall(above)], int(below or 1)
