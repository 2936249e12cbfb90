"""A cache for results about data, which must not keep the data alive."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import finalize

F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """Keeps each result for as long as the very object that is its first argument lives. It must not refer to that."""
    tables: dict[int, dict[Any, Any]] = {}

    @wraps(function)
    def cached(owner: Any, *rest: Any) -> Any:
        if id(owner) not in tables:
            finalize(owner, tables.pop, id(owner), None)
        if rest not in (table := tables.setdefault(id(owner), {})):
            table[rest] = function(owner, *rest)
        return table[rest]

    return cast(F, cached)
