"""Constants and affine forms in floats, for searches that only propose a point or a direction."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.core.terms import Term
from symgd.search.formulas.forms.templates import coefficients
from symgd.search.sampling import approximately


def as_float(constant: Term) -> float:
    return float(constant.value if constant.op == "num" and abs(constant.value) < 1e300 else approximately(constant))


def affine_row(form: Term, names: Sequence[str]) -> list[float]:
    """The slope in each name, and then the value where they are all 0."""
    slopes, shift = coefficients(form, names)
    return [*(as_float(slopes[name]) if name in slopes else 0.0 for name in names), as_float(shift)]
