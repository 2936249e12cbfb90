"""A held square root, squared, is written as what stands under it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Held
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio


@lru_cache(maxsize=1024)
def without_squared_roots(ratio: Ratio) -> Ratio:
    """The same number, with T for (√T)²."""

    def lowered(polynomial: Ratio) -> Ratio:
        terms = (math.prod(_lowered(names.items()), start=ONE * c) for names, c in polynomial.terms())
        return sum(terms, ZERO)

    if not any(name.atom.kind == "root" for name in ratio.held):
        return ratio
    below = lowered(ratio.denominator)
    return lowered(ratio.numerator) / below if below else ratio


def _lowered(powers: Iterable[tuple[str, int]]) -> Iterable[Ratio]:
    for name, k in powers:
        if isinstance(name, Held) and name.atom.kind == "root":
            yield forms.held(name.atom.args[0]) ** (k // 2)
            k %= 2
        yield Ratio.symbol(name) ** k
