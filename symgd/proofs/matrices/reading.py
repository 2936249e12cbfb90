"""Powers, norms and functions of matrices, and functions that act on each entry of a vector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from symgd.core.errors import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import CALLS, Form, Vector
from symgd.kernel.gram.substitution import inner, series
from symgd.proofs.algebra import WHOLE, Gram, lifted, whole
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.maps import IDENTITY, Matrix
from symgd.proofs.scope import Scope
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.meaning import doubts, reader
from symgd.syntax.meaning.functions import called
from symgd.syntax.tree import Node

MAX_POWER = 12
_BY_ENTRY = (*CALLS, "abs", "sqrt", "relu", "max", "min")


def _text(node: Node) -> str:
    source = " ".join(node.source.split())
    return source[1:-1] if node.bracket == "(" and source[0] + source[-1] == "()" else source


class ArrayReader(reader.Reader[Any]):
    scope: Scope
    algebra: Gram
    declaring: bool
    _transposed: Node | None = None
    """A square matrix whose `^T` was read as its transpose."""

    @property
    def shapes(self) -> Arrays:
        return self.scope.topic(Arrays)

    def read(self, node: Node) -> Value[Any]:
        try:
            if node.op == "hadamard" and self.shapes.declared:
                return self._each(self.algebra.product, [self.read(part) for part in node.args])
            value = super().read(node)
            if (inverses := self.shapes.symbols.inverses) and not self.declaring:  # They are shown to exist, once.
                settled = {inverse.existence for inverse in inverses.values()}
                self.algebra.needs[:] = [need for need in self.algebra.needs if need not in settled]
            return self.shapes.checked(value)
        except Unable as problem:
            raise node.error(str(problem)) from None

    def _each(self, operation: Any, values: Sequence[Value[Any]]) -> Value[Any]:
        if any(value.is_square for value in values):
            raise Unable("only a vector can be taken entry by entry: for a matrix, write a sum over its entries A_ij")
        if all(value.is_scalar for value in values):
            return lifted(operation(*(value.entry for value in values)))
        found = self.shapes.each(self, operation, [value.entry for value in values])
        return Value((found,), next(value.shape for value in values if not value.is_scalar))

    def added(self, node: Node, values: Sequence[Value[Any]]) -> Value[Any]:
        """A number may be added to each entry of a vector that was made entry by entry, as in 1 - sigmoid(X w)."""
        vectors = [value.entry for value in values if isinstance(value.entry, Vector)]
        is_by_entry = any(
            a.kind == "total" and "unit" in (b.kind for b in a.args[0].terms) for v in vectors for a in v.terms
        )
        if is_by_entry and any(value.is_scalar and value.entry for value in values):
            return self._each(self.algebra.total, values)
        return super().added(node, values)

    def angled(self, values: Sequence[Value[Any]]) -> Value[Any]:
        if len(values) == 2 and all(value.is_square for value in values):
            return lifted(self._trace(values[0].entry.transposed.after(values[1].entry)))
        return super().angled(values)

    def transposes(self, node: Node, base: Value[Any]) -> bool:
        """`^T` of a square matrix is refused where T is also a number."""
        is_doubtful = node.op == "power" and node.is_transpose and not doubts.is_surely_a_power(node)
        if is_doubtful and base.is_square and self._may_be_square(base.entry):
            self._transposed = node
            if self.declared("T") is not None:
                raise doubts.power_or_transpose(node)
        return not (base.is_square and node.op == "power" and not is_doubtful) and super().transposes(node, base)

    def _may_be_square(self, matrix: Matrix) -> bool:
        return len({size for size in self.shapes.spaces.sides(matrix) if size in self.shapes.spaces.sizes}) < 2

    def power(self, node: Node) -> Value[Any]:
        script = node.args[-1]
        is_both = node.op == "power" and script.op == "neg" and script.args[0].value == "T"
        if is_both and self.declared("T") is None and (base := self.read(node.args[0])).is_square:
            return lifted(self._inverse(base.entry, node.args[0]).transposed)
        return super().power(node)

    def raised(self, node: Node, base: Value[Any], exponent: Value[Any]) -> Value[Any]:
        if self._transposed and self.declared("T") is not None:
            raise doubts.power_or_transpose(self._transposed)
        if node.value == ".^" and self.shapes.declared:
            return self._each(self.algebra.power, [base, exponent])
        if not (base.is_square and exponent.is_scalar):
            return super().raised(node, base, exponent)
        self.shapes.symbols.order(matrix := base.entry)
        if not self.algebra.is_whole(count := forms.held(exponent.entry)):
            raise Unable(f"the exponent of a matrix {WHOLE}")
        if any(abs(c) > MAX_POWER for _, c in count.terms()):
            raise LimitError(f"a power of a matrix is written out for at most {MAX_POWER} factors; use an index")
        if all(c < 0 for _, c in count.terms()) and count:
            matrix, count = self._inverse(matrix, node.args[0]), -count
        if (times := whole(count)) is not None:
            return lifted(reduce(Matrix.after, [matrix] * times, IDENTITY))
        if any(c < 0 for _, c in count.terms()):
            self.algebra.require(count, ">=", "the exponent is negative")
        return lifted(matrix.power(count))

    def _inverse(self, matrix: Matrix, node: Node) -> Matrix:
        """An assumption that speaks of it says that it exists."""
        symbols = self.shapes.symbols
        inverse = symbols.inverse(matrix, _text(node), self.scope.roles.line)
        self.algebra.needs += [symbols.injective(matrix)] * self.declaring
        return inverse

    def size(self, node: Node, value: Value[Any]) -> Value[Any]:
        kind, below = node.value if node.op == "norm" else "", node.args[-1]
        if value.is_square:
            if kind == "F":
                return lifted(self.algebra.call("sqrt", self._trace(value.entry.transposed.after(value.entry))))
            if kind != "_2" and (kind, below.source.strip("{}")) not in (("p", "op"), ("p", r"\mathrm{op")):
                raise Unable("say which norm of the matrix this is: the spectral norm ||A||_2, or ||A||_F")
            return lifted(Form.of(self.shapes.symbols.norm(value.entry, _text(node.args[0]))))
        if value.is_scalar or not self.shapes.declared or kind not in ("1", "oo", "p"):
            return super().size(node, value)
        if kind == "p":
            if not (weight := self.read(below)).is_square:
                raise Unable("the norms of a vector are ||x||, ||x||_1, ||x||_oo, and ||x||_A for a matrix A")
            self.algebra.vectors.append(value.entry)
            return lifted(self.algebra.call("sqrt", weight.entry.quadratic(value.entry)))
        body, count = self._over(value.entry, lambda entry: self.algebra.call("abs", entry))
        return lifted(series(body, count) if kind == "1" else -Form.of(forms.atom("least", -body, count)))

    def _over(self, v: Vector, term: Any) -> Any:
        return self.shapes.over_a_basis(self, self.shapes.spaces.common(v), lambda e: term(inner(v, e)))

    def _trace(self, matrix: Matrix) -> Form:
        return series(*self.shapes.over_a_basis(self, self.shapes.symbols.order(matrix), matrix.quadratic))

    def call(self, node: Node) -> Value[Any]:
        name, first = node.value, node.args[0]
        if name in ("Piecewise", "pow"):
            return super().call(node)
        if name in ("sum", "mean") and any(part.value == "i" for part in first.walk()) and "i" not in self.scope:
            raise Unable(f"give the index of the sum, as in sum_i {first.source}")
        if name in ("eye", "ones") and len(node.args) == 1 and self.shapes.declared:
            base = replace(node, op="name" if name == "eye" else "number", args=(), value="I" if name == "eye" else 1)
            return self.read(replace(node, op="index", args=(base, first)))
        values = [self.read(part) for part in node.args]
        found = self._of_an_array(name, values[0].entry, first) if len(values) == 1 else None
        if found is not None:
            return lifted(found)
        if name in _BY_ENTRY and self.shapes.declared and (len(values) > 1 or name not in ("max", "min")):
            return self._each(partial(self._of_scalars, name), values)
        return called(self.algebra, name, values)

    def _of_scalars(self, name: str, *entries: Form) -> Any:
        return called(self.algebra, name, list(map(lifted, entries))).entry

    def _of_an_array(self, name: str, array: Any, node: Node) -> Any:
        shapes, reading = self.shapes, self
        match name, array:
            case "λmax" | "λmin", Matrix():
                return Form.of(shapes.symbols.eigenvalue(name, array, _text(node)))
            case "σmax", Matrix():
                return Form.of(shapes.symbols.norm(array, _text(node)))
            case "σmin" | "det", Matrix():
                raise Unable(f"{name} is not available in a proof, which has lambda_min(A^T A) and `A is invertible`")
            case "λmax" | "λmin" | "σmax" | "σmin", _:
                raise Unable(f"{name} needs a matrix: declare one with `shapes`")
            case "inv", Matrix():
                return self._inverse(array, node)
            case "trace", Matrix():
                return self._trace(array)
            case "diag", Matrix():
                return shapes.by_entries(reading, shapes.symbols.order(array), array.quadratic)
            case "diag", Vector():
                return Matrix.symmetric(lambda v: shapes.each(reading, Form.__mul__, [array, v]))
            case "sum" | "mean", Vector():
                body, count = self._over(array, lambda entry: entry)
                return series(body, count).scaled(count.inverse() if name == "mean" else 1)
            case "max" | "min", Vector():
                body, count = self._over(array, lambda entry: entry.scaled(1 if name == "min" else -1))
                return Form.of(forms.atom("least", body, count)).scaled(1 if name == "min" else -1)
        return None
