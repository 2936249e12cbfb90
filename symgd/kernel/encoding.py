"""Claims and proofs as JSON values. Each term or record stands once in a table, and is referred to by its key there.

Reading goes by the annotations of the fields, and builds terms with their constructors. So whatever the JSON holds,
the result is a well-formed value of the kind that was asked for, or an exception.

A record is a frozen dataclass. Any other class takes part if `parts()` gives the arguments of its `from_parts`.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from flint import fmpq, fmpz_poly

from symgd.core.atoms import ATOMS, apply
from symgd.core.balls import from_fmpq, precision, real_roots
from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.matrices.indexed import OPS, TIMES, assembled
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE
from symgd.core.terms import PI, RELATIONS, Term, add, branch, mul, node, num, power, var
from symgd.kernel.theorems import Rejected, require

MAX_DEPTH = 500
NAME = re.compile(
    r"\\?[^\W\d]\w*(?:\{[\w\\,+-]*\}\w*|\^\{\(\w+\)\}|\[[\w, ]*\])*(?:\^?\*|'*)|\w+[@#]\d+"
    r"|(?:λmax\(|λmin\(|inv\(|\|\|)[\w^+*/() -]{1,60}(?:\)|\|\|_2)"
)
"""Anything else could be printed as a number or as words, or be taken for one of the kernel's own unknowns."""


class Reader:
    """With `plain`, as for the claim that a certificate states, every string must be a name, a size or a relation."""

    def __init__(self, table: Mapping[str, Any], plain: bool = False) -> None:
        self._table, self._plain = table, plain
        self._read: dict[str, Any] = {}
        self._indexed: set[Any] = set()

    def read(self, data: Any, kind: Any, depth: int = 0) -> Any:
        require(depth < MAX_DEPTH, "it is nested too deeply")
        kind = kind.__bound__ if isinstance(kind, TypeVar) else kind
        origin, arguments = get_origin(kind), get_args(kind)
        if origin in (Union, UnionType):
            return self.read(data, next((o for o in arguments if self._is(data, o)), NoneType), depth)
        require(self._is(data, kind), f"{str(data)[:40]} is not a {getattr(kind, '__name__', kind)}")
        if origin is Mapping:
            return dict(self.read(pair, tuple.__class_getitem__(arguments), depth + 1) for pair in data)
        if origin in (tuple, frozenset):
            kinds = arguments if origin is tuple and ... not in arguments else arguments[:1] * len(data)
            return origin(self.read(item, part, depth + 1) for item, part in zip(data, kinds, strict=True))
        if origin is Literal or kind in (bool, NoneType):
            return data
        if kind is str:
            is_plain = all(NAME.fullmatch(part) or part.isdigit() for part in data.split(TIMES))
            is_plain = is_plain or data in (*RELATIONS, "", SEMIDEFINITE, DEFINITE) or data.rstrip("'") == "#"
            require(is_plain if self._plain else data.isprintable(), "not a name")
            return data
        if kind is fmpq:
            return fmpq(data)
        if kind in (int, Fraction):
            return from_fmpq(fmpq(data)) if kind is Fraction else from_fmpq(fmpq(data)).numerator
        if kind is float or issubclass(origin or kind, Enum):
            return kind(data)
        if data not in self._read:
            entry = self._table[data]
            self._read[data] = self._term(entry, depth + 1) if kind is Term else self._record(entry, kind, depth + 1)
            found = self._read[data]
            if (entry[0] in OPS or self._holds_indices(found.args)) if kind is Term else _has_shapes(found):
                self._indexed.add(found)
        require(isinstance(self._read[data], origin or kind), "another record of that name")
        return self._read[data]

    def _is(self, data: Any, kind: Any) -> bool:
        """Whether the data has the outward form of that kind."""
        origin = get_origin(kind) or kind
        if origin is Literal:
            return any(type(data) is type(option) and data == option for option in get_args(kind))
        if origin in (tuple, frozenset, Mapping):
            return type(data) is list
        if kind in (int, Fraction, fmpq):
            pattern = "-?[0-9]+" if kind is int else "-?[0-9]+(/[0-9]+)?"
            return type(data) in (int, str) and bool(re.fullmatch(pattern, str(data)))
        if kind is float:
            return data in (str(math.inf), str(-math.inf))
        if kind in (bool, str, NoneType) or issubclass(origin, Enum):
            return type(data) is (str if issubclass(origin, Enum) else kind)
        entry = self._table.get(data) if type(data) is str else None
        return type(entry) is list if kind is Term else type(entry) is dict and _named(origin, entry["is"]) is not None

    def _record(self, entry: dict[str, Any], kind: Any, depth: int) -> Any:
        record = _named(get_origin(kind) or kind, entry["is"])
        require(entry.keys() == {"is", *stored_fields(record)}, f"these are not the fields of {entry['is']}")
        parts = {name: self.read(entry[name], part, depth) for name, part in stored_fields(record).items()}
        value = getattr(record, "from_parts", record)(**parts)
        may = isinstance(value, Condition) or getattr(value, "is_indexed", False)
        require(may or not self._holds_indices(parts), "index notation stands where a number belongs")
        return value

    def _holds_indices(self, value: Any) -> bool:
        """Only a record that `is_indexed` may hold index notation: in a term, a condition or a function."""
        if not self._indexed or isinstance(value, Term):
            return bool(self._indexed) and value in self._indexed
        if isinstance(value, Condition | dict):
            return self._holds_indices(tuple((value if isinstance(value, dict) else vars(value)).items()))
        return any(map(self._holds_indices, value)) if isinstance(value, tuple | frozenset) else _has_shapes(value)

    def _term(self, entry: list[Any], depth: int) -> Term:
        match entry:
            case ["num", value]:
                return num(self.read(value, Fraction))
            case ["var", name]:
                require(NAME.fullmatch(name) or not self._plain, "not a name")
                return var(self.read(name, str))
            case ["pi"]:
                return PI
            case ["root", value]:
                return _root(*self.read(value, tuple[tuple[int, ...], int]))
            case ["if", relation, test, *branches]:
                return branch(self.read(test, Term, depth), relation, *self.read(branches, tuple[Term, Term], depth))
            case ["entry" | "inverse" as op, value, *rest]:
                return assembled(op, self.read(rest, tuple[Term, ...], depth), self.read(value, str | bool))
        op, args = entry[0], self.read(entry[1:], tuple[Term, ...], depth)
        if op in OPS:
            return assembled(op, args, None)
        if op in ("add", "mul", "pow"):
            return {"add": add, "mul": mul, "pow": power}[op](*args)  # type: ignore[operator]
        require(op in ATOMS and len(args) == 1 + ATOMS[op].variadic, "not a term")
        return node(op, args) if op == "exp" and args[0].op != "num" else apply(op, *args)  # `power` leaves exp(log 2).


def _has_shapes(value: object) -> bool:
    return isinstance(value, Function) and bool(value.shapes)


def _root(coefficients: tuple[int, ...], index: int) -> Term:
    _, parts = fmpz_poly(list(coefficients)).factor()
    require([(part.degree() + 1, times) for part, times in parts] == [(len(coefficients), 1)], "not irreducible")
    with precision(64):
        require(0 <= index < len(real_roots(coefficients)), "no such root")
    return node("root", value=(coefficients, index))


@cache
def stored_fields(record: Any) -> dict[str, Any]:
    """The annotation of each part of a record. A field that takes no part in comparisons is not stored."""
    if hasattr(record, "from_parts"):
        return {name: kind for name, kind in get_type_hints(record.from_parts).items() if name != "return"}
    if not is_dataclass(record):
        raise Rejected(f"{record.__name__} has no stored form")
    kinds = get_type_hints(record)
    return {field.name: kinds[field.name] for field in fields(record) if field.compare}


def kinds_of(base: Any) -> Iterator[type]:
    """The class and its subclasses in the trusted packages, as far as those are loaded."""
    if base.__module__.startswith(("symgd.core.", "symgd.algebra.", "symgd.kernel.")):
        yield base
        for child in base.__subclasses__():
            yield from kinds_of(child)


def _named(base: type, name: object) -> Any:
    return next((kind for kind in kinds_of(base) if kind.__name__ == name), None)
