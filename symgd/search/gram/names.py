"""What the names of a problem stand for."""

from typing import Any

from symgd.kernel.gram.forms import FIXED, Vector, element, walk
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting


def member_of(setting: Setting, name: str, index: Ratio) -> Vector:
    return element(name, index, setting.kinds.get(name, FIXED))


def symbols_of(*roots: Any) -> set[str]:
    """What a certificate takes for parameters: the names in the coefficients outside sums, held atoms among them."""
    return {name for part in walk(*roots, closed=True) if isinstance(part, Ratio) for name in part.free}
