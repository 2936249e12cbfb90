"""The sizes of vectors. A size is a numeral, the name of a whole number, or empty for the default space."""

from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.setting import Setting
from symgd.kernel.theorems import require


def size(setting: Setting, *parts: Any) -> str:
    """The one size of these vectors, of the arguments of these functions, and of the columns of these matrices."""
    first, *others = _sizes(setting, *parts) or {""}
    require(not others, "the sizes do not fit")
    return first


def _sizes(setting: Setting, *parts: Any) -> set[str]:
    found: set[str] = set()
    for a in (b for part in parts for b in (part.terms if isinstance(part, Vector) else [part]) if isinstance(b, Atom)):
        if a.kind in ("point", "minimizer", "element", "function", "applied"):
            names = (name := a.args[0].rstrip("'"), name.rstrip("0123456789"), "")
            found |= {*next(filter(None, map(setting.sizes.get, names)), [""])}
        elif a.kind in ("unit", "matrix"):
            found.add(a.args[a.kind == "matrix"])
        else:  # Any other has the size of its parts. For `HOLE`, that is every size.
            is_turned = a.kind == "image" and a.args[0].kind == "matrix"
            found |= _sizes(setting, *(a.args[:1] if is_turned else a.args[1:] if a.kind == "gradient" else a.args))
    return found


def require_fitting(setting: Setting, a: Atom) -> None:
    """The parts of the atom have the sizes that it needs."""
    if a.kind == "matrix":
        name, rows, columns, how = a.args
        sides = (columns, rows) if how == "T" else (rows, columns)
        require(sides == setting.sizes.get(name) and how in ("", "T", "S" * (rows == columns)), "no such matrix")
    elif a.kind == "unit":
        require(a.args[0] in setting.dimensions, "no such size")
    elif a.kind in ("image", "iterated"):
        size(setting, *((forms.transposed(a.args[0]), a.args[1]) if a.kind == "image" else (a, forms.transposed(a))))
    elif setting.sizes:
        size(setting, *a.args, *[a] * (a.kind == "applied"))
