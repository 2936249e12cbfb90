"""The `variables` and `parameters` arguments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symgd.core.errors import InputError
from symgd.syntax.names import canonical, is_name, not_a_name
from symgd.wording.text import option, say


def declared(names: Any, what: str) -> dict[str, sympy.Symbol | None]:
    """Names given as text (`"x y"`), a symbol, or a list of either; each with its symbol, if it came as one."""
    if names is None:
        return {}
    if isinstance(names, Mapping) and names and what == "parameters":
        # Dropping the values would answer for all of them, which is another question.
        name, value = next(iter(names.items()))
        raise InputError(
            say("parameters takes names without values, as in {}. ", option("parameters", f'"{name}"'))
            + say("To fix a value, write it in the formula, or add {}", option("on", f'"{name} = {value}"'))
        )
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    elif isinstance(names, sympy.Symbol):
        names = [names]
    elif isinstance(names, set | frozenset):
        names = sorted(names, key=str)
    elif isinstance(names, sympy.MatrixBase):
        names = list(names)
    if not isinstance(names, Iterable):
        raise InputError(f'{what} must be names, as in "x y" or ["x", "y"], not {names!r}')
    found: dict[str, sympy.Symbol | None] = {}
    seen = set()
    for item in names:
        if isinstance(item, sympy.Symbol):
            name = key = item.name
        elif isinstance(item, str) and is_name(item):
            name, key = item.strip(), canonical(item.strip())
        else:
            raise not_a_name(item, what)
        if key in seen:
            raise InputError(f"{name} is listed twice in {what}")
        seen.add(key)
        found[name] = item if isinstance(item, sympy.Symbol) else None
    return found
