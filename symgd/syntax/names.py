"""Names: their equivalent spellings, and how a run of letters splits into them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sympy

from symgd.core.errors import InputError
from symgd.syntax.limits import MAX_NAME
from symgd.syntax.notation import GREEK, SAME_NAME, plain


@lru_cache(maxsize=20_000)
def canonical(name: str) -> str:
    """The one spelling that all spellings of a name share.

    >>> [canonical(name) for name in ("λ", "lambda", "x_1", "θ₁", "w_{t}", "w^*")]
    ['lam', 'lam', 'x1', 'theta1', 'w_t', 'w*']
    """
    spelt, before = "", ""
    for character, level in map(plain, name):
        spelt += ("_" if level == "_" != before else "") + GREEK.get(character, character)
        before = level
    spelt = re.sub(r"[\\{}]", "", re.sub(r"[\^_]\{?(\*|\\star|\\ast)", "*", spelt))
    spelt = re.sub(r"(?<![0-9])_(?=[0-9])", "", spelt)
    return re.sub(r"^[A-Za-z]+", lambda stem: SAME_NAME.get(stem[0], stem[0]), spelt)


@dataclass(frozen=True)
class Vocabulary:
    """The names that text may use."""

    names: tuple[str, ...] = ()
    closed: bool = False
    """Any other name is an error. Otherwise a letter, a Greek name, or either with a subscript, is a new name."""
    words: bool = False
    """When not closed: a run of letters that does not split is a new name too."""
    functions: tuple[str, ...] = ()
    """Abstract functions, which may be called and differentiated."""
    arrays: tuple[str, ...] = ()
    """Those of the names that are vectors or matrices."""
    indexed: bool = False
    """`w_t` is `w` at the index `t`, unless it is declared as it stands."""

    def find(self, name: str) -> str | None:
        """The declared spelling of a name."""
        return self.spellings.get(name) or self.spellings.get(canonical(name))

    @cached_property
    def spellings(self) -> dict[str, str]:
        declared = (*self.names, *self.functions)
        return {canonical(name): name for name in declared} | {name: name for name in declared}


def splits(run: str, known: Mapping[str, str]) -> list[tuple[str, ...]]:
    """Up to two ways to cut a run of letters and digits into pieces that are known under some spelling."""
    ways: dict[int, list[tuple[str, ...]]] = {len(run): [()]}
    for start in reversed(range(len(run))):
        ways[start] = [
            (run[start:end], *rest)
            for end in range(len(run), start, -1)
            if ways[end] and canonical(run[start:end]) in known
            for rest in ways[end]
        ][:2]
    return ways[0]


def declared(names: Any, what: str) -> dict[str, sympy.Symbol | None]:
    """Names given as text (`"x y"`), a symbol, or a list of either; each with its symbol, if it came as one."""
    if names is None:
        return {}
    if isinstance(names, Mapping) and names and what == "parameters":
        # Dropping the values would answer for all of them, which is another question.
        name, value = next(iter(names.items()))
        raise InputError(
            f'parameters takes names without values, as in parameters="{name}". '
            f'To fix a value, write it in the formula, or add on="{name} = {value}"'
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
        elif (
            isinstance(item, str) and len(item) <= MAX_NAME and re.fullmatch(r"[^\W\d_]\w*\*?", canonical(item.strip()))
        ):
            name, key = item.strip(), canonical(item.strip())
        else:
            raise InputError(f"{item!r} in {what} is not a name: a name is a letter, then letters, digits or _")
        if key in seen:
            raise InputError(f"{name} is listed twice in {what}")
        seen.add(key)
        found[name] = item if isinstance(item, sympy.Symbol) else None
    return found
