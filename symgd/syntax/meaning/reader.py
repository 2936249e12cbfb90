"""The one walk from a syntax tree to a value.

It decides what each sign means, in the same way for every notation, and builds the value with an `Algebra`. A notation
adds only what its names stand for: `name`, `subscripted` and `series`, and any syntax that it alone has.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from typing import Generic

from symgd.core.errors import DomainError, LimitError, ParseError
from symgd.core.matrices.shapes import Shape
from symgd.syntax.algebras.algebra import SCALAR, Algebra, E, Unable, Value
from symgd.syntax.meaning import doubts
from symgd.syntax.meaning.comparisons import chain, infinity, links
from symgd.syntax.meaning.functions import called, norm, reciprocal
from symgd.syntax.meaning.products import Factor, check_reach, product, with_ones
from symgd.syntax.meaning.shapes import Mismatch, added, each, entrywise, inner, multiplied
from symgd.syntax.tree import Node, ShapeMismatch, ambiguous

_MAX_PIECES = 200


class Reader(ABC, Generic[E]):
    def __init__(self, algebra: Algebra[E], arrays: Collection[str] = ()) -> None:
        self.algebra, self.arrays = algebra, arrays
        self.summing = False
        """Inside sum(...) or diag(...), where `|v|` and a product of two columns go entry by entry."""
        self.t_raises = False
        """Whether `w^T` is a power, where T is a declared number."""
        self.guessed: list[Node] = []
        """Each `w^T` that `t_raises` decided."""

    @abstractmethod
    def declared(self, name: str) -> Shape | None:
        """The shape of a name that the notation was told of."""

    @abstractmethod
    def name(self, node: Node) -> Value[E]: ...

    @abstractmethod
    def subscripted(self, node: Node) -> Value[E]: ...

    @abstractmethod
    def series(self, node: Node) -> Value[E]:
        """A sum over an index."""

    def own(self, node: Node) -> Value[E]:
        """Syntax that only some notations have."""
        if node.op == "compare":
            raise node.error("a formula is expected, not a comparison: give one side only")
        raise node.error(f"a formula is expected here, and {node.source} is none in this notation")

    def read(self, node: Node) -> Value[E]:
        algebra, args = self.algebra, node.args
        try:
            match node.op:
                case "number":
                    value = self.numeral(node)
                case "name":
                    value = self.name(node)
                case "constant" if node.value in ("pi", "e"):
                    value = Value((algebra.constant(node.value),))
                case "constant" if node.value == "oo":
                    raise DomainError("infinity is not a real number: it may only be an end of a range")
                case "add":
                    value = self.added(node, list(map(self.read, args)))
                case "neg":
                    value = self.read(args[0])
                    value = Value(tuple(map(algebra.negated, value.entries)), value.shape, value.flat, value.identity)
                case "mul" | "reciprocal":
                    value = product(algebra, node, self.factors(node), self.summing)
                case "hadamard":
                    value = reduce(partial(entrywise, algebra), map(self.read, args))
                case "kronecker":
                    value = self.call(replace(node, op="call", value="kron"))
                case "power" | "transpose":
                    value = self.power(node)
                case "abs" | "norm":
                    value = self.size(node, self.read(args[0]))
                case "inner":
                    value = self.angled(list(map(self.read, args)))
                case "factorial":
                    value = called(algebra, "factorial", [self.read(args[0])])
                case "call":
                    value = self.call(node)
                case "index":
                    value = self.subscripted(node)
                case "sum":
                    value = self.series(node)
                case "list" if node.value == "[]" and len(args) == 1 and args[0].op != "list":
                    value = self.grouped(node)
                case _:
                    value = self.own(node)
        except Unable as problem:
            raise node.error(str(problem)) from None
        except Mismatch as problem:
            raise self.mismatch(node, str(problem), problem.place if node.op == "add" else None) from None
        algebra.check(value)
        return value

    def mismatch(self, node: Node, problem: str, place: int | None = None) -> ParseError:
        """It is certainly the writer's mistake only where every shape was declared."""
        if self.algebra.spreads:
            return node.error(f"the shapes do not fit: {problem}", ShapeMismatch)
        may_help = not self.algebra.has_entries or any(part.op == "inner" for part in node.walk())
        culprit = node if place is None else node.args[place]
        return culprit.error(problem + f". For a name to be a vector, {self.algebra.advice}" * may_help)

    def single(self, node: Node, value: Value[E] | None = None) -> E:
        """The value of a node that must be a scalar."""
        if not (value := value or self.read(node)).is_scalar:
            raise self.mismatch(node, f"a number is expected here, not {self.algebra.described(value)}")
        return value.entry

    def numeral(self, node: Node) -> Value[E]:
        return Value((self.algebra.number(node.value),))

    def grouped(self, node: Node) -> Value[E]:
        """One formula in square brackets."""
        return self.read(node.args[0])

    def added(self, node: Node, values: Sequence[Value[E]]) -> Value[E]:
        return added(self.algebra, values)

    def factors(self, node: Node) -> list[Factor[E]]:
        found: list[Factor[E]] = []
        for part in node.args if node.op == "mul" else (node,):
            values = self.divisors(part) if part.op == "reciprocal" else [self.read(part)]
            found += [Factor(part, value) for value in values]
        found = with_ones(self.algebra, found) if self.algebra.spreads else found
        # Without entries, no divisor and no exponent can hold a vector.
        for last, factor in pairwise(found) if self.algebra.has_entries else ():
            check_reach(found[0].node, last, factor, self.arrays)
        return found

    def divisors(self, node: Node) -> list[Value[E]]:
        """The factors that `/ below` stands for."""
        algebra, below = self.algebra, node.args[0]
        factors = self.factors(below) if below.op in ("mul", "reciprocal") else [Factor(below, self.read(below))]
        values = [factor.value for factor in factors]
        if not all(value.is_scalar for value in values):
            values = [whole := product(algebra, below, factors, self.summing)]
            if whole.identity or (whole.is_square and not node.source.startswith("./")):
                raise node.error("cannot divide by a matrix: write A^-1 on the side where it belongs")
            if algebra.spreads:
                return [each(algebra, partial(reciprocal, algebra), whole)]
        try:
            return [Value((entry,)) for entry in algebra.reciprocals(*(self.single(below, v) for v in values))]
        except Unable as problem:
            raise below.error(str(problem)) from None

    def power(self, node: Node) -> Value[E]:
        algebra = self.algebra
        if node.op == "power":
            doubts.check_power(node)
        base = self.read(node.args[0])
        if self.transposes(node, base):
            if not base.is_array:
                doubts.check_scalar_transpose(node, self.arrays, algebra.spreads, algebra.advice)
            # People write [a, b] and [a, b]^T for the same column.
            return base if base.flat else algebra.transposed(base)
        doubts.check_iterate(node, base.is_scalar)
        raised, knows_t = node.args[1], self.declared("T") is not None
        script = raised.args[0] if raised.op == "neg" else raised
        if base.shape != SCALAR and script.is_transpose and not (raised.bracket or script.bracket or knows_t):
            # In A^-1^T and A^-1' the transpose is meant for the power, not for the 1.
            plain = script.args[0] if script is raised else replace(raised, args=script.args[:1])
            return algebra.transposed(self.power(replace(node, args=(node.args[0], plain))))
        if base.is_square and script is not raised and script.value == "T":
            if knows_t and "\\" not in raised.source:  # A^{-\top} has one reading.
                raise ambiguous(node.text, node.start, node.end, f"{node.args[0].source}'^-1", "a power")
            return algebra.transposed(algebra.inverse(base))
        return self.raised(node, base, self.read(raised))

    def transposes(self, node: Node, base: Value[E]) -> bool:
        """Whether it is a transpose, which `^T` may or may not be."""
        if node.op == "transpose" or not node.is_transpose:
            return node.op == "transpose"
        if (of_t := self.declared("T")) is None:
            return base.is_array or self.algebra.spreads  # Elsewhere T may be a new name.
        if not base.is_array or doubts.is_surely_a_power(node):
            return False
        if of_t.dimensions or not self.algebra.has_entries:
            return True
        if base.is_square or base.identity:
            raise doubts.power_or_transpose(node)
        if len(base.shape.dimensions) == 1 and self.algebra.spreads:
            self.guessed.append(node)
            return not self.t_raises
        return True

    def raised(self, node: Node, base: Value[E], exponent: Value[E]) -> Value[E]:
        algebra, by_entry = self.algebra, node.value == ".^"
        k = algebra.rational(exponent.entry) if exponent.is_scalar else None
        if base.is_scalar and exponent.is_square and not by_entry:
            raise Unable("the matrix exponential is not supported: exp(A) and 2.^A work entry by entry")
        if base.identity and exponent.is_scalar and (not by_entry or (k or 0) > 0):
            return replace(base, entries=(algebra.power(base.entry, exponent.entry),))
        if base.is_scalar and exponent.is_scalar:
            return Value((algebra.power(base.entry, exponent.entry),))
        if (by_entry and algebra.has_entries) or (algebra.spreads and len(base.shape.dimensions) < 2):
            return each(algebra, algebra.power, base, exponent)
        if base.is_column and not algebra.has_entries:
            raise Unable(f"{node.args[0].source} is a vector: its squared length is ||{node.args[0].source}||^2")
        if not base.is_square or not k or k.denominator > 1:
            problem = f"a power needs a square matrix and a whole exponent, not {algebra.described(base)}"
            raise Mismatch(problem + "; .^ works entry by entry" * algebra.has_entries)
        algebra.check_factors(abs(int(k)), base)
        result = reduce(algebra.contracted, [base if k > 0 else algebra.inverse(base)] * abs(int(k)))
        one = algebra.power(algebra.number(1), exponent.entry)  # It needs what the exponent needs.
        return multiplied(algebra, Value((one,)), result)

    def size(self, node: Node, value: Value[E]) -> Value[E]:
        """An absolute value or a norm."""
        if node.op == "norm" or not self.algebra.has_entries:
            return norm(self.algebra, node.value or "2", value, *map(self.single, node.args[1:]))
        if not (value.is_scalar or self.summing):
            inside = node.args[0].source
            whole = f"det({inside})" if value.is_square else f"||{inside}||"
            raise ambiguous(node.text, node.start, node.end, whole, f"abs({inside}), entry by entry")
        return called(self.algebra, "abs", [value])

    def angled(self, values: Sequence[Value[E]]) -> Value[E]:
        """`<a, b>` is an inner product of vectors, and a vector of numbers."""
        if len(values) == 2 and (self.algebra.spreads or any(value.is_array for value in values)):
            return inner(self.algebra, *values)
        if self.algebra.spreads or (len(values) > 1 and any(value.is_array for value in values)):
            raise Unable("an inner product has two vectors: <u, v>")
        if len(values) == 1 and self.algebra.has_entries:
            return values[0]
        return self.algebra.column([value.entry for value in values])

    def call(self, node: Node) -> Value[E]:
        if node.value == "Piecewise":
            return self.piecewise(node)
        if node.value == "pow":
            if len(node.args) != 2:
                raise Unable(f"pow takes 2 arguments, not {len(node.args)}")
            return self.raised(replace(node, value=".^"), *map(self.read, node.args))
        summing, self.summing = self.summing, self.summing or node.value in ("diag", "sum", "mean")
        self.summing |= node.value in ("max", "min", "prod", "hardmax") and len(node.args) == 1 and self.algebra.spreads
        values = list(map(self.read, node.args))
        self.summing = summing
        return called(self.algebra, node.value, values)

    def piecewise(self, node: Node) -> Value[E]:
        """A choice between pieces, made entry by entry."""
        tests = sum(part.op in ("compare", "list", "in", "call") for piece in node.args for part in piece.walk())
        if tests > _MAX_PIECES:
            raise LimitError("a piecewise formula has too many pieces")
        result = gap = Value((self.algebra.nowhere(),))
        for piece in reversed(node.args):
            if piece.op != "list" or len(piece.args) != 2:
                raise piece.error("each piece is a value and a condition, as in Piecewise((x, x > 0), (0, True))")
            value, test = piece.args
            is_gap = (value.op, value.value) == ("constant", "nan")
            result = self.chosen(test, gap if is_gap else self.read(value), result)
        if gap.entry in result.entries:
            raise DomainError("no piece of the formula ever applies")
        return result

    def chosen(self, test: Node, then: Value[E], otherwise: Value[E]) -> Value[E]:
        algebra, kind = self.algebra, test.value.lower() if test.op == "call" else test.op
        if test.op == "constant" and test.value in ("True", "False"):
            return then if test.value == "True" else otherwise
        if kind == "not":
            return self.chosen(test.args[0], otherwise, then)
        if kind == "and":
            return reduce(lambda rest, part: self.chosen(part, rest, otherwise), reversed(test.args), then)
        if kind == "or":
            return reduce(lambda rest, part: self.chosen(part, then, rest), reversed(test.args), otherwise)

        def choice(relation: str, high: E, low: E, yes: E, no: E) -> E:
            return algebra.choice(algebra.total(high, algebra.negated(low)), relation, yes, no)

        for left, relation, right in reversed(self.compared(test)):
            sides = (right, left) if "<" in relation else (left, right)
            then = each(algebra, partial(choice, relation.replace("<", ">")), *sides, then, otherwise)
        return then

    def compared(self, node: Node, infinite: bool = True) -> list[tuple[Value[E], str, Value[E]]]:
        """The `links` of a comparison, with each side read once."""
        values = {side: self.read(side) for side in chain(node)[0] if not (infinite and infinity(side))}
        return [(values[left], relation, values[right]) for left, relation, right in links(node, infinite)]
