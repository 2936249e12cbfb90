"""An objective's value, gradient and domain test as generated functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import arb_mat, fmpz_mat

from symgd.algebra.derivatives import derivative
from symgd.calculus.landscape import Landscape
from symgd.calculus.slopes import centred
from symgd.core.domain import Condition
from symgd.core.function import Column
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, num, split_coefficient, subterms, summands, var
from symgd.descent.arithmetic import Arithmetic
from symgd.descent.writer import Scaled, Writer, is_simple_power
from symgd.search.models.linear import Linear

_ALGEBRAIC = ("num", "var", "pi", "root", "add", "mul", "pow")
_DENSE = 40
"""From this many constant coefficients on, one matrix product is quicker than separate ones."""


def suits_mpfr(landscape: Landscape) -> bool:
    """MPFR is the quickest for arithmetic and square roots, and Arb when there are other functions or a matrix.

    A sum beside a pole may cancel at one step and not at the next, which only balls would notice. So may a
    piece of f, or a coordinate that moves by a constant.
    """
    parts = list(subterms(*summands(landscape.term), *summands(landscape.loss)))
    powers = [(part.args[0], part.args[1].rational or Fraction(1, 3)) for part in parts if part.op == "pow"]
    algebraic = all(part.op in _ALGEBRAIC for part in parts) and all(is_simple_power(k) for _, k in powers)
    poles = any(k < 1 and not Condition(base, "!=").positive_by_form for base, k in powers)
    steady = not landscape.columns and any(not slope.free and slope is not ZERO for slope in landscape.slopes[0])
    sudden = landscape.kinked or steady or (poles and any(part.op == "add" for part in parts))
    return algebraic and not sudden and landscape.linear is None and _affine(landscape.slopes[0], landscape) is None


def _affine(slopes: Sequence[Term], landscape: Landscape) -> list[list[Term]] | None:
    """[A b] when the gradient is Aw + b and A is large and dense."""
    size = len(slopes)
    if sum(len(slope.free) for slope in slopes) < max(_DENSE, size * size // 4):
        return None
    columns = {var(name): j for j, name in enumerate(landscape.variables)} | {ONE: size}
    matrix = [[ZERO] * (size + 1) for _ in slopes]
    for row, slope in zip(matrix, slopes, strict=True):
        for coefficient, rest in map(split_coefficient, summands(slope)):
            if rest not in columns:
                return None
            row[columns[rest]] = num(coefficient)
    return matrix


class Compiled:
    """Each function takes a sequence of the arithmetic's numbers, and is compiled when first used.

    They fail, as the arithmetic does, where f or the formula for its gradient is undefined.
    """

    def __init__(self, landscape: Landscape, arithmetic: Arithmetic, cells: Cells | None = None) -> None:
        self.landscape, self.arithmetic = landscape, arithmetic
        self.cells = cells or Cells(landscape, arithmetic)
        self.coordinates = [f"x{k}" for k in range(len(landscape.variables))]
        """The registers that hold the point."""
        self.fused: tuple[object, Callable[..., Any]] | None = None
        """A plan, and the whole loop that was written for it."""

    def writer(self) -> Writer:
        """A function body that begins by unpacking `point`."""
        writer = Writer(self.arithmetic, dict(zip(self.landscape.variables, self.coordinates, strict=True)))
        writer.line(f"{listed(self.coordinates)} = point")
        return writer

    @cached_property
    def value(self) -> Callable[[Sequence[Any]], Any]:
        writer = self.writer()
        writer.line(f"return {self.write_value(writer)}")
        return writer.build("point")

    @cached_property
    def gradient(self) -> Callable[[Sequence[Any]], Sequence[Any]]:
        writer = self.writer()
        writer.line(f"return {listed(self.write_gradient(writer))}")
        return writer.build("point")

    @cached_property
    def batch_gradient(self) -> Callable[[Sequence[Any], Sequence[int]], Sequence[Any]]:
        """The mean of ∇fᵢ over a list of row numbers. Only those rows are converted and tested."""
        landscape, writer = self.landscape, self.writer()
        self._write_conditions(writer)
        rows = f"map({writer.bind(_Rows(self).__getitem__)}, batch)"
        totals = self._write_totals(writer, landscape.slopes[1], rows)
        count = writer.assign(f"{writer.constant(ONE)} / len(batch)")
        means = [writer.assign(f"{writer.times(total, num(scale))} * {count}") for scale, total in totals]
        slopes = self._plus(writer, means, landscape.slopes[0], ONE)
        writer.line(f"return {listed(slopes)}")
        return writer.build("point", "batch")

    @cached_property
    def require_inside(self) -> Callable[[Sequence[Any]], None]:
        """Tests `on`, which the other functions ignore."""
        writer = self.writer()
        writer.require(self.landscape.on)
        return writer.build("point")

    @cached_property
    def shared(self) -> Term | None:
        """The u of a link log u. Its slope needs u in each row too, and from those the value costs one product."""
        return self._linear.link.args[0] if self._linear is not None and self._linear.link.op == "log" else None

    def write_value(self, writer: Writer) -> str:
        landscape = self.landscape
        self._write_conditions(writer)
        if not landscape.columns:
            return writer.value(landscape.term)
        if self._linear is not None and self.shared is not None:
            scale, total = Fraction(1), self._write_log_total(writer, self._linear.link)
        elif self._linear is not None:
            scale, parts = self._write_links(writer, self._linear.link)
            total = writer.assign(f"sum({parts})")
        else:
            ((scale, total),) = self._write_totals(writer, [landscape.loss], writer.bind(self.cells.rows))
        return self._plus(writer, [writer.times(total, num(scale / landscape.size))], [landscape.term], ONE)[0]

    def write_gradient(self, writer: Writer, factor: Term = ONE, also: Term | None = None) -> list[str]:
        """Registers for `factor` times the gradient. The same pass over the rows lists `also`, for later use."""
        landscape = self.landscape
        self._write_conditions(writer)
        slopes = landscape.slopes[0]
        if not landscape.columns:
            if self.arithmetic.balls and (matrix := _affine(slopes, landscape)) is not None:
                held = arb_mat([[self.arithmetic.constant(factor * entry) for entry in row] for row in matrix])
                column = f"{writer.bind(arb_mat)}({len(slopes) + 1}, 1, [{listed(self.coordinates)} 1])"
                return _unpacked(writer, f"{writer.bind(held)} * {column}", len(slopes))
            return [writer.value(slope, factor) for slope in slopes]
        if (linear := self._linear) is not None:
            link, z = linear.link, linear.score
            slope = derivative(link, z) if landscape.regular else centred(link, [z])[0]
            scale, parts = self._write_links(writer, slope, also)
            product = f"{writer.bind(arb_mat)}(1, {landscape.size}, {parts}) * {writer.bind(self.cells.features)}"
            scales = [scale / feature.denominator for feature in linear.features]
            totals = list(zip(scales, _unpacked(writer, product, len(slopes)), strict=True))
        else:
            totals = self._write_totals(writer, landscape.slopes[1], writer.bind(self.cells.rows))
        means = [writer.times(total, factor * scale / landscape.size) for scale, total in totals]
        return self._plus(writer, means, slopes, factor)

    def _write_conditions(self, writer: Writer) -> None:
        writer.require(c for c in self.landscape.conditions if c.free.isdisjoint(self.landscape.names))

    def _plus(self, writer: Writer, registers: Sequence[str], terms: Sequence[Term], factor: Term) -> list[str]:
        return [
            register if term is ZERO else writer.assign(f"{register} + {writer.value(term, factor)}")
            for register, term in zip(registers, terms, strict=True)
        ]

    def _write_totals(self, writer: Writer, terms: Sequence[Term], rows: str) -> list[Scaled]:
        """Each term summed over the rows."""
        names = self.landscape.names
        cells, totals = {name: writer.fresh() for name in names}, [writer.fresh() for _ in terms]
        for term, total in zip(terms, totals, strict=True):
            writer.hoist(term, frozenset(names))
            writer.line(f"{total} = {writer.constant(ZERO)}")
        with writer.block(f"for {listed(cells.values())} in {rows}:", cells):
            writer.require(self._row_conditions)
            parts = list(map(writer.scaled, terms))
            for total, (_, register) in zip(totals, parts, strict=True):
                writer.line(f"{total} = {total} + {register}")
        return [(scale, total) for total, (scale, _) in zip(totals, parts, strict=True)]

    def _write_log_total(self, writer: Writer, link: Term) -> str:
        """Σ log uᵢ as log Π uᵢ, with one logarithm. Near 0 that would lose digits, so there it takes them all."""
        size, total = self.landscape.size, writer.fresh()
        scale, parts = self._write_links(writer, link.args[0])
        writer.line(f"{total} = log({writer.bind(math.prod)}({parts}) * {writer.constant(num(scale))} ** {size})")
        with writer.block(f"if not abs({total}) > {writer.constant(num(Fraction(size, 1000)))}:"):
            writer.line(f"{total} = sum({self._write_links(writer, link)[1]})")
        return total

    def _write_links(self, writer: Writer, term: Term, also: Term | None = None) -> Scaled:
        """A list of a term's values, at each row's score and labels."""
        if (known := writer.lists.get(term)) is not None:
            return known
        linear, results = self._linear, writer.fresh()
        assert linear is not None
        pairs = zip(self.coordinates, linear.features, strict=True)
        weights = [writer.times(x, ONE / feature.denominator) for x, feature in pairs]
        column = f"{writer.bind(arb_mat)}({len(weights)}, 1, [{listed(weights)}])"
        scores = writer.assign(f"({writer.bind(self.cells.features)} * {column}).entries()")
        cells = {name: writer.fresh() for name in (linear.score, *linear.labels)}
        more = writer.fresh()
        writer.line(f"{results}, {more} = [], []")
        rows = f"zip({scores}, *{writer.bind(self.cells.labels)})" if linear.labels else scores
        with writer.block(f"for {', '.join(cells.values())} in {rows}:", cells):
            scale, register = writer.scaled(term)
            writer.line(f"{results}.append({register})")
            if also is not None:
                weight, register = writer.scaled(also)
                writer.line(f"{more}.append({register})")
                writer.lists[also] = weight, more
        return scale, results

    @cached_property
    def _row_conditions(self) -> list[Condition]:
        return [c for c in self.landscape.conditions if not c.free.isdisjoint(self.landscape.names)]

    @property
    def _linear(self) -> Linear | None:
        return self.cells.linear if self.arithmetic.balls and not self._row_conditions else None


class Cells:
    """The data in one arithmetic. Arb holds integers exactly, so its precisions share one copy."""

    def __init__(self, landscape: Landscape, arithmetic: Arithmetic) -> None:
        self._landscape, self._load = landscape, arithmetic.load

    @cached_property
    def linear(self) -> Linear | None:
        linear = self._landscape.linear
        return linear and _signs_folded(linear, dict(self._landscape.columns))

    @cached_property
    def rows(self) -> list[list[Any]]:
        return [[self._load((cell, 0)) for cell in row] for row in self._landscape.rows()]

    @cached_property
    def features(self) -> arb_mat:
        assert self.linear is not None
        return arb_mat(fmpz_mat([feature.integers() for feature in self.linear.features]).transpose())

    @cached_property
    def labels(self) -> list[list[Any]]:
        assert self.linear is not None
        columns = dict(self._landscape.columns)
        return [[self._load((cell, 0)) for cell in columns[name].integers()] for name in self.linear.labels]


def _signs_folded(linear: Linear, columns: Mapping[str, Column]) -> Linear:
    """A link that reads its label y = ±1 only through y·z needs no label once each row is multiplied by −y."""
    if len(linear.labels) != 1:
        return linear
    (label,), score = linear.labels, linear.score
    signs = columns[label].numerators
    if not (abs(signs) == 1).all():
        return linear
    link = substitute(linear.link, {label: -1})
    if substitute(linear.link, {label: 1, score: -var(score)}) is not link:
        return linear
    features = tuple(Column.over(-feature.wide() * signs, feature.denominator) for feature in linear.features)
    return replace(linear, link=link, labels=(), features=features)


class _Rows(dict[int, list[Any]]):
    """Rows by number, converted when first drawn."""

    def __init__(self, compiled: Compiled) -> None:
        self._load = compiled.arithmetic.load
        self._columns = [column.numerators for _, column in compiled.landscape.columns]

    def __missing__(self, row: int) -> list[Any]:
        cells = self[row] = [self._load((int(column[row]), 0)) for column in self._columns]
        return cells


def listed(items: Iterable[str]) -> str:
    """The source of a tuple without its brackets, which serves for one item too."""
    return " ".join(f"{item}," for item in items)


def _unpacked(writer: Writer, matrix: str, size: int) -> list[str]:
    registers = [writer.fresh() for _ in range(size)]
    writer.line(f"{listed(registers)} = ({matrix}).entries()")
    return registers
