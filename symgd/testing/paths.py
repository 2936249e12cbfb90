"""A list of points that holds one array several times, and so has lost the points that the array held before."""

from __future__ import annotations

import numbers
import sys
from collections import deque
from collections.abc import Callable, Hashable
from itertools import chain
from types import FrameType
from typing import Any

import numpy as np


def repeated(path: Any) -> dict[Hashable, list[int]]:
    """The places of each array that a list holds more than once."""
    places: dict[Hashable, list[int]] = {}
    for index, entry in enumerate(path if isinstance(path, list | tuple | deque) else ()):
        if _is_point(entry):
            places.setdefault(_identity(entry), []).append(index)
    return {array: found for array, found in places.items() if len(found) > 1}


def rests(points: np.ndarray, start: np.ndarray) -> bool:
    """Whether a run ends with two equal points that are not its start, as one with a lost point does."""
    return (
        points.ndim == 2 and len(points) > 1 and bool((points[-1] == points[-2]).all() and (points[-1] != start).any())
    )


def overwritten(call: Callable[[], Any]) -> list[int] | None:
    """The places of an array in the list that `call` returns, if it was recorded with one value and then took another.

    A run that has stopped moving may rightly record one array again and again, and its result looks just the same. So
    the call is traced: an array counts as recorded when it is the last entry of a list, or is returned or yielded.
    Where the list is copied at the end, as by `np.array(path)`, the array must have been its last two entries.
    """
    first: dict[Hashable, tuple[Any, bytes]] = {}  # An array is kept, so that no other takes its address.
    changed: set[Hashable] = set()
    twice: set[Hashable] = set()

    def watch(frame: FrameType, event: str, result: Any) -> Any:
        held = list(frame.f_locals.values())
        held += [attribute for owner in held[:1] for attribute in getattr(owner, "__dict__", {}).values()]  # Of self.
        lists = [value for value in held if type(value) in (list, deque) and value and _is_point(value[-1])]
        for entry in (result, *(value[-1] for value in lists)):
            if _is_point(entry):
                content = np.asarray(entry).tobytes()
                if first.setdefault(_identity(entry), (entry, content))[1] != content:
                    changed.add(_identity(entry))
        twice.update(_identity(v[-1]) for v in lists if len(v) > 1 and _identity(v[-1]) == _identity(v[-2]))
        return watch

    before = sys.gettrace()
    sys.settrace(watch)
    try:
        path = call()
    finally:
        sys.settrace(before)
    shared = (places for array, places in repeated(path).items() if array in changed)
    copied = ([k for k, row in enumerate(path) if np.array_equal(row, first[array][0])] for array in changed & twice)
    return next((places for places in chain(shared, copied) if len(places) > 1), None)


def _is_point(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return type(value) is list and bool(value) and all(isinstance(entry, numbers.Real) for entry in value)


def _identity(point: Any) -> Hashable:
    """Views of one array share it."""
    return (point.ctypes.data, point.shape, point.strides) if isinstance(point, np.ndarray) else id(point)
