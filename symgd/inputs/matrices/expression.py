"""A formula in symbolic vectors and matrices, as users hold it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import sympy

from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.rings import Unwieldy
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, LimitError, Undecided
from symgd.core.matrices.indexed import TIMES, opened, renamed, rewritten, size
from symgd.core.matrices.instances import Instance, Rows, of_kind, truth
from symgd.core.matrices.shapes import MatrixFormula, Shape, dimensions, of_scalars, with_sizes
from symgd.core.matrices.values import at_whole_values, names_in, parts, pinned
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, num, subterms
from symgd.inputs.regions import assumed
from symgd.inputs.settling import settled_matrix
from symgd.inputs.sources import Source
from symgd.inputs.values import constant
from symgd.symbolic.matrices import as_matrix
from symgd.syntax.matrices.text import EVERYWHERE, read_matrix
from symgd.syntax.names import Vocabulary
from symgd.syntax.tables import Table
from symgd.wording.matrices.notation import written
from symgd.wording.text import Text, in_latex

_ENDS = ("λmax", "λmin")


@dataclass(frozen=True, repr=False)
class MatrixExpression:
    """It prints in matrix notation, and every call that takes `shapes=` takes it in place of text."""

    formula: MatrixFormula
    shapes: Mapping[str, Shape] = field(hash=False)
    on: Domain = EVERYWHERE

    @property
    def shape(self) -> tuple[str | int, ...]:
        """`()` for a scalar, and otherwise the rows and the columns, such as `("d", 1)`."""
        shape = self.formula.shape
        sides = (side or "1" for side in (shape.rows, shape.columns)) if shape.dimensions else ()
        return tuple(size(side).integer or side.replace(TIMES, "*") for side in sides)

    def subs(self, formulas: Mapping[str, Any] | None = None, /, **more: Any) -> MatrixExpression:
        """Put formulas in for declared names, all at once, as in `gradient.subs(w="(X^T X)^-1 X^T y")`."""
        values = {}
        for name, given in self._named(formulas, more).items():
            if name not in self.shapes or self.shapes[name].kind:
                raise InputError(f"{name} is a dimension or is declared symmetric, so no formula can replace it")
            values[name] = read(given, self.shapes, self.shapes[name], of_scalars(self.on))
            if values[name].shape != self.shapes[name]:
                raise InputError(f"the shapes do not fit: {name} is {self.shapes[name]}, not {values[name].shape}")
        return self._replaced(values)

    def _replaced(self, values: Mapping[str, MatrixFormula]) -> Self:
        def rule(t: Term) -> Term | None:
            name = t.value if t.op == "var" else t.args[0].value if t.op == "entry" else ""
            if name not in values:
                return None
            return renamed(values[name].term, dict(zip(values[name].shape.indices, t.args[1:], strict=True)))

        # What `on` said of a name, the formula in its place must meet.
        bound = [c for c in self.on.conditions if not c.free.isdisjoint(values)]
        moved = [c.mapped(lambda term: rewritten(term, rule)) for c in (*bound, *self.formula.conditions)]
        if broken := next((c for c, new in zip(bound, moved, strict=False) if truth(new) is False), None):
            raise DomainError(f"these values are outside the domain, which needs {broken}")
        conditions = (*(c for value in values.values() for c in value.conditions), *moved)
        formula = MatrixFormula(rewritten(self.formula.term, rule), self.formula.shape, conditions)
        return replace(self, formula=formula, on=Domain(tuple(c for c in self.on.conditions if c not in bound)))

    def at(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> sympy.Expr | sympy.Matrix:
        """The exact value for given arrays and scalars, whose entries may be symbols. The arrays give the sizes."""
        return self._evaluated(values, more, self._rows)

    def _rows(self, instance: Instance) -> Rows:
        self._require(self.formula, instance)
        return instance.rows(self.formula)

    def _require(self, formula: MatrixFormula, instance: Instance) -> None:
        for condition in instance.conditions(at_whole_values(formula, instance.scalars)):
            if not condition.free and (holds := truth(condition)) is not True and (condition.when or holds is None):
                raise Undecided(f"it could not be settled whether {condition}, which {self} needs")
            if not condition.when and truth(condition) is False:
                raise DomainError(f"{self}, or the formula that it came from, is undefined at these values")

    def _evaluated(self, values: Any, more: Mapping[str, Any], rows: Callable[[Instance], Rows]) -> Any:
        source, scalars, arrays = Source(Vocabulary()), dict[str, Term](), {}
        for name, given in self._named(values, more).items():
            sides = self.shapes[name].dimensions if name in self.shapes else ()
            if not sides:
                found = [(name, source.scalar(given).term if name in self.shapes else constant(given, name))]
            else:
                table = source.value(given)
                table = table if isinstance(table, Table) else Table((1, 1), (table,))
                table = table.transposed() if len(sides) == 1 and table.shape[0] == 1 else table
                if len(sides) == 1 and table.shape[1] != 1:
                    raise InputError("{} is a vector, not a {} x {} matrix".format(name, *table.shape))
                cells, width = [cell.term for cell in table.entries], table.shape[1]
                arrays[name] = tuple(tuple(cells[k : k + width]) for k in range(0, len(cells), width))
                if _is_not_of_kind(arrays[name], self.shapes[name].kind):
                    raise InputError(f"{name} is declared {self.shapes[name].kind}, but its value is not")
                found = [(side, num(count)) for side, count in zip(sides, table.shape, strict=False)]
            for key, value in found:
                if scalars.setdefault(key, num(int(key)) if key.isdigit() else value) is not value:
                    raise InputError(f"the sizes do not fit: {name} makes {key} equal to {value}, not {scalars[key]}")
        scalars = pinned(with_sizes(self.on, dimensions(self.shapes))) | scalars
        if missing := names_in(self.formula) - {*scalars, *arrays}:
            raise InputError(f"give a value for {', '.join(sorted(missing))}")
        if any(name in scalars and (scalars[name].integer or 0) < 1 for name in dimensions(self.shapes)):
            raise InputError("a size is a whole number of at least 1")
        require_inside(self.on, scalars)
        symbols = {sympy.Symbol(name): symbol for name, symbol in source.symbols.items()}
        result = as_matrix(rows(Instance(scalars, arrays, tuple(assumed(source.symbols))))).xreplace(symbols)
        return result if self.shape else result[0]

    def _named(self, first: Mapping[str, Any] | None, more: Mapping[str, Any]) -> dict[str, Any]:
        known = Vocabulary(self._declared)
        if not isinstance(first, Mapping | None):
            raise InputError('with shapes, give values by name, as in {"X": [[1, 2]], "w": [3, 4]}')
        found = {known.find(str(name)) or str(name): value for name, value in {**(first or {}), **more}.items()}
        if strangers := set(found) - set(known.names):
            raise InputError(f"{min(strangers)} is not among the declared names ({', '.join(known.names)})")
        return found

    @property
    def _declared(self) -> tuple[str, ...]:
        return (*self.shapes, *dimensions(self.shapes))

    @cached_property
    def _text(self) -> Text:
        return written(self.formula, self.shapes)

    def __repr__(self) -> str:
        return str(self._text)

    def _repr_latex_(self) -> str:
        return f"${in_latex(self._text)}$"


def _is_not_of_kind(rows: Rows, kind: str) -> bool:
    with suppress(LimitError):
        return bool(kind) and (rows != tuple(zip(*rows, strict=True)) or False in map(truth, of_kind(rows, kind)))
    return False


def require_inside(on: Domain, scalars: Mapping[str, Term]) -> None:
    for condition in on.conditions:
        if condition.free <= scalars.keys() and truth(condition.mapped(lambda t: substitute(t, scalars))) is False:
            raise DomainError(f"these values are outside the domain, which needs {condition}")


def read(
    value: Any, shapes: Mapping[str, Shape], expected: Shape | None = None, on: Domain = EVERYWHERE
) -> MatrixFormula:
    """Text, a number, a SymPy expression or an earlier result, as a formula in the declared names.

    What `on` says of arrays is put first among its conditions.
    """
    formula, of_arrays = (
        _read(value, shapes, expected, on),
        [c for c in on.conditions if c not in of_scalars(on).conditions],
    )
    if set(of_arrays) <= set(formula.conditions):
        return formula
    return replace(formula, conditions=tuple(dict.fromkeys((*of_arrays, *formula.conditions))))


def _read(value: Any, shapes: Mapping[str, Shape], expected: Shape | None, on: Domain) -> MatrixFormula:
    if isinstance(value, MatrixExpression):
        if all(shapes.get(name) == value.shapes.get(name) for name in names_in(value.formula)):
            is_zero = value.formula.term is ZERO and not value.shape
            return replace(value.formula, shape=expected) if is_zero and expected else value.formula
    elif not isinstance(value, str | sympy.Basic):
        value = constant(value, "with shapes, a formula that is not text")
    formula = settled_matrix(read_matrix(str(value), shapes, expected, on))
    if any(t.op in _ENDS for t in subterms(formula.term)):
        _require_symmetric(formula.term, with_sizes(on, dimensions(shapes)))
    return formula


def _require_symmetric(term: Term, domain: Domain) -> None:
    for eigenvalue in (t for t in parts(term) if t.op in _ENDS):
        (row, column), matrix = opened(eigenvalue)
        with suppress(Unwieldy):
            if not Algebra(domain).is_zero(matrix - renamed(matrix, {row: column, column: row})):
                raise InputError(f"{eigenvalue.op} needs a symmetric matrix: declare it so, or write (X + X^T)/2")
