"""Names: their equivalent spellings, and how a run of letters splits into them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from symgd.core.errors import InputError
from symgd.printing.names import GREEK
from symgd.syntax.limits import MAX_NAME
from symgd.syntax.notation import SAME_NAME, plain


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
    spelt = re.sub(r"(?<![0-9])_(?=[0-9])|[\^_](?=\+$)", "", spelt)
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
    sequences: tuple[str, ...] = ()
    """Those of the names that need an index, which may then be raised, as in `w^{(t)}`."""
    sets: tuple[str, ...] = ()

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


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME and re.fullmatch(r"[^\W\d_]\w*[*+]?", canonical(text.strip())) is not None


def not_a_name(item: object, what: str) -> InputError:
    return InputError(f"{item!r} in {what} is not a name: a name is a letter, then letters, digits or _")
