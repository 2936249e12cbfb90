"""Data that goes to a worker comes back as a number. Else each theorem about a model would bring a copy.

Long polynomials count as data.
"""

import copyreg
import io
import pickle
from collections.abc import Callable
from typing import Any

from symgd.core.function import Column, Data
from symgd.core.terms import Term, node

_LONG = 4


class Loan:
    """One side's record of the data that one job was given."""

    def __init__(self) -> None:
        self._held: dict[int, Any] = {}

    def request(self, value: Any) -> bytes:
        def lend(data: Any) -> Any:
            if type(data) is Term and (data.degree is None or len(data.args) < _LONG):
                return data.__reduce__()
            self._held[number := len(self._held)] = data
            return _lent, (number, type(data), data.__reduce__()[1] if type(data) is Term else vars(data))

        return _dumps(value, lend)

    def reply(self, value: Any) -> bytes:
        numbers = {id(data): number for number, data in self._held.items()}
        return _dumps(
            value, lambda data: (_lent, (numbers[id(data)],)) if id(data) in numbers else data.__reduce_ex__(4)
        )

    def loads(self, message: bytes) -> Any:
        """A request or a reply."""
        return _Unpickler(message, self._held).load()


class _Unpickler(pickle.Unpickler):
    def __init__(self, message: bytes, held: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(message))
        self._held = held

    def find_class(self, module: str, name: str) -> Any:
        held = self._held
        if (module, name) == (__name__, _lent.__name__):
            return lambda number, *parts: held.setdefault(number, _lent(number, *parts)) if parts else held[number]
        return super().find_class(module, name)


def _lent(number: int, kind: type, state: Any) -> Any:
    if kind is Term:
        return node(*state)
    data: Any = object.__new__(kind)
    vars(data).update(state)
    return data


def _dumps(value: Any, reduce: Callable[[Any], Any]) -> bytes:
    pickler = pickle.Pickler(message := io.BytesIO())
    pickler.dispatch_table = {**copyreg.dispatch_table, Column: reduce, Data: reduce, Term: reduce}
    pickler.dump(value)
    return message.getvalue()
