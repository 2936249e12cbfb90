"""Claims and proofs written as the JSON values that `kernel.encoding` reads."""

from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from typing import Any

from flint import fmpq

from symgd.core.balls import to_fmpq
from symgd.core.terms import Term, subterms
from symgd.kernel.encoding import stored_fields


class Writer:
    def __init__(self) -> None:
        self.table: dict[str, Any] = {}
        self._keys: dict[tuple[type, Any], str] = {}

    def write(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return value.value
        if (
            value is None
            or (isinstance(value, str) and not hasattr(value, "from_parts"))
            or (isinstance(value, int) and abs(value) < 2**53)
        ):
            return value
        if isinstance(value, int | Fraction | fmpq | float):
            return str(value if isinstance(value, float | fmpq) else to_fmpq(value))
        if isinstance(value, tuple | list | frozenset | Mapping):
            return list(map(self.write, value.items() if isinstance(value, Mapping) else value))
        if (type(value), value) not in self._keys:
            for part in subterms(value) if isinstance(value, Term) else [value]:
                if (type(part), part) not in self._keys:
                    entry = self._entry(part)
                    self.table[key := f"#{len(self.table)}"] = entry
                    self._keys[type(part), part] = key
        return self._keys[type(value), value]

    def _entry(self, value: Any) -> Any:
        if isinstance(value, Term):
            return [value.op, *self.write([*([] if value.value is None else [value.value]), *value.args])]
        names = stored_fields(value.__class__)
        parts = value.parts() if hasattr(value, "from_parts") else [getattr(value, name) for name in names]
        return {"is": type(value).__name__, **dict(zip(names, self.write(parts), strict=True))}
