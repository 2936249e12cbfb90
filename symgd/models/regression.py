"""Least squares, ridge and logistic regression, from lists, arrays or data frames."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgd.core.atoms import exp, log
from symgd.core.errors import InputError, LimitError
from symgd.core.function import Column
from symgd.core.terms import Term, add, var
from symgd.inputs.data import as_cells, read_column
from symgd.inputs.values import constant
from symgd.models.model import FiniteSum
from symgd.models.solving import OFFSET

MAX_FEATURES = 500
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "<na>", "nat", "?", "-")


def ridge(X: Any, y: Any, lam: Any = 0, offset: bool = True) -> FiniteSum:
    """J(θ, θ₀) = (1/n)·Σ (θᵀxᵢ + θ₀ − yᵢ)² + λ‖θ‖², in the variables theta1, theta2... and lastly theta0.

    `X` is a list of rows, an array, a data frame or a dict of columns. The offset θ₀ is not penalised.

    >>> ridge([[0], [1], [2]], [1, 3, 4], lam="1/3").solve().T
    Matrix([[1, 5/3]])
    """
    _require_aligned(X, y)
    return _model(X, read_column(y, "y"), lambda score: (score - var("y")) ** 2, lam, offset)


def least_squares(X: Any, y: Any, offset: bool = True) -> FiniteSum:
    """`ridge` with λ = 0."""
    return ridge(X, y, 0, offset)


def logistic(X: Any, y: Any, lam: Any = 0, offset: bool = True, positive: Any = None) -> FiniteSum:
    """(1/n)·Σ log(1 + exp(−yᵢ(θᵀxᵢ + θ₀))) + λ‖θ‖², with the two values of `y` read as −1 and 1.

    The class that counts as 1 is `positive`: by default the larger number, or the later word in alphabetical order.
    """
    _require_aligned(X, y)
    labels, _ = two_classes(as_cells(y, "y"), positive)
    return _model(X, labels, lambda score: log(1 + exp(-var("y") * score)), lam, offset)


def two_classes(
    cells: Sequence[Any] | np.ndarray,
    positive: Any = None,
    place: Callable[[int], str] = lambda row: f"row {row + 1}, column 'y'",
) -> tuple[Column, str]:
    """Labels as −1 and 1, and the label that became 1. Words are compared without regard to letter case."""
    keys: dict[Any, Any] = {}
    first_rows: dict[Any, int] = {}
    for row, cell in enumerate(cells):
        if not isinstance(cell, str | numbers.Number | np.bool_) and not hasattr(cell, "is_number"):
            raise InputError(f"{place(row)}: {cell!r} is not a label; give the row its class or remove it")
        if cell not in keys:
            keys[cell] = key = _class(cell)
            if key in _MISSING and not (key == "-" and "+" in map(str.strip, map(str, cells))):
                raise InputError(f"{place(row)}: the label is missing; give the row its class or remove it")
            first_rows.setdefault(key, row)
            if len(first_rows) > 2:
                a, b, c = (repr(str(cells[i])[:40]) for i in first_rows.values())
                raise InputError(
                    f"{place(row)}: {c} is a third class, after {a} and {b}; logistic regression needs two"
                )
    shown = {key: str(cells[row]) for key, row in first_rows.items()}
    words = [key for key in first_rows if isinstance(key, str)]
    if words and len(words) < len(first_rows):
        raise InputError(f"{place(first_rows[words[0]])}: {shown[words[0]]!r} is a word, and the other label a number")
    if positive is not None:
        chosen = _class(positive)
        if chosen not in first_rows:
            raise InputError(f"the positive class {positive!r} is not among the labels: {', '.join(shown.values())}")
    elif len(first_rows) == 2:
        chosen = "+" if "+" in first_rows else max(first_rows)
    elif set(first_rows) <= {-1, 0, 1}:
        chosen = 1
    else:
        raise InputError(f"every label is {str(cells[0])!r}; logistic regression needs two classes")
    return Column.over([1 if keys[cell] == chosen else -1 for cell in cells]), shown.get(chosen, "1")


def _class(cell: Any) -> Any:
    """A number, or else a word in lower case."""
    word = " ".join(str(cell).split()).casefold()
    if isinstance(cell, str) and not word.lstrip("+-−.")[:1].isdigit():
        return word
    try:
        return read_column([cell.replace(",", ".") if isinstance(cell, str) else cell], "y")[0]
    except InputError:
        return word


def penalty_weight(lam: Any) -> Fraction:
    weight = constant(lam, "lam").rational
    if weight is None or weight < 0:
        raise InputError(f"lam must be a decimal or a fraction, and at least 0, not {lam}")
    return weight


def _model(X: Any, y: Column, link: Callable[[Term], Term], lam: Any, offset: bool) -> FiniteSum:
    weight = penalty_weight(lam)
    if not isinstance(offset, bool | np.bool_):
        raise InputError(f"offset must be True or False, not {offset!r}")
    features = _features(X)
    if len(features) > MAX_FEATURES:
        raise LimitError(f"X has {len(features):,} columns, and the limit is {MAX_FEATURES}")
    columns = {f"x{k}": read_column(values, name) for k, (name, values) in enumerate(features, 1)}
    if not columns:
        raise InputError("X is empty: it needs at least one row and one column")
    for (name, _), column in zip(features, columns.values(), strict=True):
        if len(column) != len(y):
            raise InputError(f"column {name!r} of X has {len(column)} rows, and y has {len(y)}")
    variables = [f"theta{k}" for k in range(1, len(columns) + 1)]
    score = add(*(var(a) * var(b) for a, b in zip(variables, columns, strict=True)), var("theta0") if offset else 0)
    penalty = weight * add(*(var(name) ** 2 for name in variables))
    names = [name for name, _ in features] + [OFFSET] * bool(offset)
    if offset and OFFSET in names[:-1]:
        raise InputError(f"{OFFSET} is the name of the constant term; give that column another")
    return FiniteSum(link(score), columns | {"y": y}, variables + ["theta0"] * bool(offset), penalty, names=names)


def _features(X: Any) -> list[tuple[str, Any]]:
    """Each column's name and cells. A flat list is one column."""
    if isinstance(X, Mapping) or (hasattr(X, "columns") and hasattr(X, "items")):
        return [(str(name), values) for name, values in X.items()]
    if hasattr(X, "__array__"):
        array = np.asanyarray(X) if np.ma.isMaskedArray(X) else np.asarray(X)
        if array.dtype.names:
            return [(name, array[name]) for name in array.dtype.names]
        if array.ndim not in (1, 2):
            raise InputError(f"X must be a table of rows and columns, and has shape {array.shape}")
        return [(f"x{k}", column) for k, column in enumerate(array.T if array.ndim == 2 else [array], 1)]
    if isinstance(X, str | bytes | set) or not isinstance(X, Iterable):
        raise InputError(f"X must be a list of rows, an array or a data frame, not {type(X).__name__}")
    rows = [list(row) if isinstance(row, Iterable) and not isinstance(row, str | Mapping) else [row] for row in X]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} of X has {len(row)} values, and row 1 has {len(rows[0])}")
    return [(f"x{k}", column) for k, column in enumerate(zip(*rows, strict=True), 1)]


def _require_aligned(X: Any, y: Any) -> None:
    if hasattr(X, "loc") and hasattr(y, "loc") and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise InputError("X and y hold the same rows in different orders; pass y.loc[X.index]")
