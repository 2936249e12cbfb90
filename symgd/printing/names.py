"""What printing and reading must agree on about names and numbers."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from symgd.core.atoms import ATOMS

_ALIASES = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arcsinh": "asinh", "arsinh": "asinh"}
_ALIASES |= {"Abs": "abs", "sgn": "sign", "Max": "max", "Min": "min"}
SPELLINGS = ATOMS | {alias: ATOMS[name] for alias, name in _ALIASES.items()}
"""The atom that each name of a function stands for."""

RATES = frozenset(
    ("alpha", "beta", "gamma", "delta", "epsilon", "eta", "kappa", "lam", "mu", "rho", "sigma", "tau", "L")
)
"""Names that are taken for numbers, so that `(1 - mu)^T` is a power and not a transpose."""

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
GREEK = {chr(ord("α") + i): name for i, name in enumerate(_SMALL.split()) if name != "varsigma"}
GREEK |= {letter.upper(): name.capitalize() for letter, name in GREEK.items()}
"""The name of each letter."""

_NAME = re.compile(r"([^\W\d_][^\W_]*?)(?:_([^\W_]+(?:_[^\W_]+)*)|([0-9]+(?:_[^\W_]+)*))?(\^?\*|'*)")


def name_parts(name: str) -> tuple[str, list[str], str] | None:
    """The stem, the subscripts and a star or primes. None if it is not made like a name.

    >>> name_parts("rate"), name_parts("θ₁*"), name_parts("w_old_2")
    (('rate', [], ''), ('θ', ['1'], '*'), ('w', ['old', '2'], ''))
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", re.sub("([₀-₉ₐ-ₜᵢ-ᵪⱼ]+)", r"_\1", name))
    if not (found := _NAME.fullmatch(re.sub(r"_\{(\w+)\}", r"_\1", name))):
        return None
    return found[1], list(filter(None, (found[2] or found[3] or "").split("_"))), found[4].lstrip("^")


def spelt(name: str) -> str:
    """The star of x* is raised, or `x* - 1` would be a product, and x* times y the power `x**y`."""
    return f"{name[:-1]}^*" if name.endswith("*") and not name.endswith("^*") else name


def numeral(value: int | Fraction) -> str:
    """`str(value)`, which Python refuses for very long integers and GMP does not."""
    if max(value.numerator.bit_length(), value.denominator.bit_length()) < 2000:
        return str(value)
    import gmpy2

    return str(gmpy2.mpq(value))
