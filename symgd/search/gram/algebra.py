"""Exact linear algebra over the rational functions of the parameters."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Inequality
from symgd.search.gram.matrices.words import is_inner as is_inner
from symgd.search.gram.matrices.words import sides

K = TypeVar("K", bound=Hashable)
Matrix = dict[Any, dict[Any, Ratio]]
_RIGHT = object()


def _size(ratio: Ratio) -> int:
    return 0 if not ratio.names else len(ratio.top) + (0 if ratio.bottom is None else len(ratio.bottom))


def _subtract(row: dict[Any, Ratio], factor: Ratio, other: Mapping[Any, Ratio]) -> None:
    factor = -factor
    for key, entry in other.items():
        if total := row[key] + factor * entry if key in row else factor * entry:
            row[key] = total
        else:
            row.pop(key, None)


class Equations:
    """A sparse linear system, kept in reduced row echelon form."""

    def __init__(self) -> None:
        self.rows: Matrix = {}

    def copy(self) -> Equations:
        other = Equations()
        other.rows = {pivot: dict(row) for pivot, row in self.rows.items()}
        return other

    def add(self, coefficients: Mapping[Any, Ratio], right: Ratio = ZERO) -> bool:
        """Add Σ coefficient·unknown = right, unless it contradicts the others."""
        row = {key: c for key, c in (*coefficients.items(), (_RIGHT, right)) if c}
        for pivot in [key for key in row if key in self.rows]:
            _subtract(row, row.pop(pivot), self.rows[pivot])
        unknowns = [key for key in row if key is not _RIGHT]
        if not unknowns:
            return not row
        pivot = min(unknowns, key=lambda key: _size(row[key]))
        scale = row.pop(pivot).inverse()
        row = {key: entry * scale for key, entry in row.items()}
        for other in self.rows.values():
            if pivot in other:
                _subtract(other, other.pop(pivot), row)
        self.rows[pivot] = row
        return True

    def match(self, columns: Mapping[Any, Mapping[Any, Ratio]], target: Mapping[Any, Ratio]) -> bool:
        """Add the equations that say Σ unknown·column = target."""
        rows: Matrix = {key: {} for key in target}
        for unknown, column in columns.items():
            for key, entry in column.items():
                rows.setdefault(key, {})[unknown] = entry
        return all(self.add(rows[key], target.get(key, ZERO)) for key in sorted(rows, key=lambda k: len(rows[k])))

    def value(self, unknown: Any) -> Ratio:
        """In the solution whose free unknowns are zero."""
        return self.rows.get(unknown, {}).get(_RIGHT, ZERO)


def null_space(rows: Iterable[Mapping[K, Ratio]], unknowns: Sequence[K]) -> list[dict[K, Ratio]]:
    system = Equations()
    for row in rows:
        system.add(row)
    free = (u for u in unknowns if u not in system.rows)
    return [{u: ONE, **{pivot: -row[u] for pivot, row in system.rows.items() if u in row}} for u in free]


def _symmetric(entries: Iterable[tuple[Any, Any, Ratio]]) -> Matrix:
    matrix: Matrix = {}
    for a, b, c in entries:
        matrix.setdefault(a, {})[b] = matrix.setdefault(b, {})[a] = c if a is b else c / 2
    return matrix


def gram(form: Form) -> Matrix:
    """The symmetric matrix, by vector atoms, of the part of a form that is linear in inner products."""
    return _symmetric((a, b, form.terms[m]) for m, (a, b) in sides(form.terms).items())


def diagonalised(matrix: Matrix) -> tuple[list[tuple[Ratio, dict[Any, Ratio]]], bool]:
    """Weights and rows with matrix = Σ weight·row·rowᵀ, and whether that used up the matrix, which it destroys."""
    found = []
    while pivots := [key for key, row in matrix.items() if key in row]:
        pivot = min(pivots, key=lambda key: (_size(matrix[key][key]), len(matrix[key])))
        row = matrix.pop(pivot)
        weight = row[pivot]
        scale = weight.inverse()
        unit = {key: entry * scale for key, entry in row.items()}
        for key, entry in row.items():
            if key is not pivot:
                _subtract(matrix[key], entry, unit)
        found.append((weight, unit))
    return found, not any(matrix.values())


def completed(form: Form) -> tuple[tuple[Ratio, Vector | Form], ...] | None:
    """Weighted squares that add up to the form but for a function of the parameters. A weight may be negative."""
    if all(is_inner(m) or not m for m in form.terms):
        found, done = diagonalised(gram(form))
        return tuple((weight, Vector(row.items())) for weight, row in found) if done else None
    # Otherwise the squares are of scalars: norms, where the form has them, and values or inner products.
    entries = []
    for monomial, c in form.terms.items():
        factors: tuple[Atom | None, ...] = (*monomial, None, None)
        if len(monomial) > 2:
            return None
        if is_inner(monomial) and monomial[0].args[0] is monomial[0].args[1]:
            length = forms.atom("norm", Vector.of(monomial[0].args[0]))
            factors = (length, length) if length in set(form.atoms()) else factors
        entries.append((factors[0], factors[1], c))
    found, done = diagonalised(_symmetric(entries))
    squares = ((weight, Form(((a,) if a else (), c) for a, c in row.items())) for weight, row in found)
    return tuple((weight, root) for weight, root in squares if root.ratio is None) if done else None


def solved_for(ratio: Ratio, name: str) -> Ratio | None:
    """The value of `name` at which the numerator vanishes, if that is linear in it."""
    if max((powers.get(name, 0) for powers, _ in ratio.terms()), default=0) != 1:
        return None
    rest = ratio.numerator.substituted({name: ZERO})
    return -rest * Ratio.symbol(name) / (ratio.numerator - rest)


def zero_in(known: Inequality) -> Vector | None:
    """The vector of which it says that it is 0."""
    terms = known.form.terms
    if len(terms) == 1 and len(monomial := next(iter(terms))) == 1 and monomial[0].kind == "norm":
        weight, zero = terms[monomial], monomial[0].args[0]
    elif terms and all(map(is_inner, terms)) and len((rows := diagonalised(gram(known.form)))[0]) == 1 and rows[1]:
        weight, zero = rows[0][0][0], Vector(rows[0][0][1].items())
    else:
        return None
    return zero if not known.strict and not weight.names and weight.top < 0 else None
