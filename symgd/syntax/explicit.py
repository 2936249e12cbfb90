"""The notation in which every name is a number, and any vector or matrix is written out entry by entry."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from symgd.core import terms
from symgd.core.errors import LimitError
from symgd.core.formula import Formula
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, ZERO, Term, add, mul, num, split_coefficient, split_power, summands, var
from symgd.syntax import limits
from symgd.syntax.algebras.algebra import SCALAR, Value
from symgd.syntax.algebras.tables import Tables, sizes, table
from symgd.syntax.meaning.reader import Reader
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.polynomials import Run, coefficient, powers
from symgd.syntax.spacing import check_entry
from symgd.syntax.tables import Table
from symgd.syntax.tree import Node

NO_ROOT = "write CRootOf(p, k) for the real root k = 0, 1, … of an irreducible polynomial with whole coefficients"
_MAX_DEGREE = 200


class ExplicitReader(Reader[Formula]):
    """Remembers in `names` every name that its trees used, even one that cancels."""

    algebra: Tables

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(Tables())
        self.vocabulary = vocabulary
        self.names: set[str] = set()
        self._bound: dict[str, int] = {}
        self._work = 0
        self._monomials: dict[tuple[str, str, str], Term] = {}

    def whole(self, node: Node) -> Formula | Table:
        """A complete text. Only here is `[a]` a vector; elsewhere its brackets just group."""
        value = self.value(node)
        if node.op == "list" and isinstance(value, Formula):
            check_entry(node)
            return Table((1, 1), (value,))
        return value

    def value(self, node: Node) -> Formula | Table:
        value = self.read(node)
        entries = tuple(map(self.finished, value.entries))
        return Table(sizes(value.shape), entries, value.flat and value.is_column) if value.is_array else entries[0]

    def scalar(self, node: Node) -> Formula:
        return self.finished(self.single(node))

    def comparisons(self, node: Node, infinite: bool = True) -> list[tuple[Formula, str, Formula]]:
        """The links of a chain or of `x in [a, b]`. If `infinite`, a link such as `x < oo` is true and left out."""
        return [
            (self.finished(self.single(node, left)), relation, self.finished(self.single(node, right)))
            for left, relation, right in self.compared(node, infinite)
        ]

    def finished(self, formula: Formula) -> Formula:
        """Each formula that is handed out passes through here."""
        return formula

    def declared(self, name: str) -> Shape | None:
        return SCALAR if self.vocabulary.find(name) else None

    def name(self, node: Node) -> Value[Formula]:
        if node.value in self._bound:
            return Value((Formula(num(self._bound[node.value])),))
        if self.vocabulary.closed and self.vocabulary.find(node.value) is None:
            raise node.error(f"unknown name {node.value}")
        if self._bound and node.value.partition("_")[2] in self._bound:
            raise node.error("a sum over the entries of a vector needs shapes=")
        self.names.add(node.value)
        return Value((Formula(var(node.value)),))

    def subscripted(self, node: Node) -> Value[Formula]:
        raise node.error("a subscript here is a number or a name, as in x_1 or w_t")

    def series(self, node: Node) -> Value[Formula]:
        body, *ends = node.args
        first, last = (self.single(end).term.integer for end in ends) if ends else (None, None)
        if first is None or last is None or last < first:
            raise node.error("a sum runs upwards between whole numbers; for a symbolic length, pass shapes=")
        if last - first >= limits.MAX_SUMMANDS:
            raise LimitError(f"a sum is too long: the limit is {limits.MAX_SUMMANDS:,} terms")
        self._work += (last - first + 1) * sum(1 for _ in body.walk())
        if self._work > 20 * limits.MAX_SUMMANDS:
            raise LimitError(f"a sum is too long: the limit is {limits.MAX_SUMMANDS:,} short terms")
        outer, values = self._bound, []
        for i in range(first, last + 1):
            self._bound = outer | {node.value: i}
            values.append(self.read(body))
        self._bound = outer
        return self.added(node, values)

    def own(self, node: Node) -> Value[Formula]:
        """A run of monomials, or a list of entries or of rows."""
        if node.op == "polynomial":
            return Value((Formula(self.polynomial(node.value)),))
        if node.op not in ("list", "matrix"):
            return super().own(node)
        if node.op == "list" and node.value not in ("[]", "()"):
            raise node.error("put a vector in square or round brackets")
        rows = node.args
        if not all(row.op == "list" for row in rows):
            return self.algebra.column(list(map(self.single, rows)))
        if len(rows) == 1 and all(cell.op == "list" for cell in rows[0].args):
            return self.read(rows[0])
        for row in rows:
            if len(row.args) != len(rows[0].args):
                raise row.error(f"this row has length {len(row.args)}, and the first has {len(rows[0].args)}")
        cells = [self.single(cell) for row in rows for cell in row.args]
        return table(len(rows), len(rows[0].args), cells, flat=len(cells) == 1)

    def polynomial(self, run: Run) -> Term:
        known = self._monomials
        parts = [known.get(written) or self._monomial(*written) for written in run.summands()]
        if "/" in run.source:
            limits.check_sum(parts)
        return add(*parts)

    def _monomial(self, signs: str, number: str, rest: str) -> Term:
        known = self._monomials
        if signs or number:
            scale, product = coefficient(signs, number), known.get(("", "", rest)) or self._monomial("", "", rest)
            is_plain = product.op == "var" and scale is not ONE and scale is not ZERO
            term = terms.node("mul", (scale, product)) if is_plain else mul(scale, product)
        else:
            spelt, divisor = powers(rest)
            named = [(self.vocabulary.find(name) or canonical(name), exponent) for name, exponent in spelt]
            self.names.update(name for name, _ in named)
            term = mul(Fraction(1, divisor), *(var(name) ** exponent for name, exponent in named))
        known[signs, number, rest] = term
        return term

    def call(self, node: Node) -> Value[Formula]:
        if node.value == "Matrix" and len(node.args) == 1:
            value = self.read(node.args[0])
            return replace(value, flat=value.is_scalar)
        return Value((self.root(node),)) if node.value == "CRootOf" else super().call(node)

    def root(self, node: Node) -> Formula:
        """`CRootOf(p, k)`: the real root k, counted upwards from 0, of an expanded polynomial in a name of its own."""
        parts = [ExplicitReader(Vocabulary()).scalar(part).term for part in node.args]
        if len(parts) != 2 or len(parts[0].free) != 1 or (index := parts[1].integer) is None:
            raise node.error(NO_ROOT)
        found = {}
        for size, rest in map(split_coefficient, summands(parts[0])):
            base, degree = split_power(rest)
            if size.denominator != 1 or not (rest is ONE or (base.op == "var" and degree in range(_MAX_DEGREE + 1))):
                raise node.error(NO_ROOT)
            found[0 if rest is ONE else int(degree)] = int(size)
        if max(found) < 2 or index not in range(max(found)):
            raise node.error(NO_ROOT)
        content = math.gcd(*found.values()) * (1 if found[max(found)] > 0 else -1)
        primitive = tuple(found.get(k, 0) // content for k in range(max(found) + 1))
        return Formula(terms.node("root", value=(primitive, index)))
