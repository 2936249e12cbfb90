"""Equality of two formulas in matrices: proved for all sizes, or refuted at one instance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symgd.algebra.matrices.kinks import outline
from symgd.algebra.points import sign
from symgd.algebra.rings import Unwieldy
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import delta, dimension, indices, opened, renamed, summed
from symgd.core.matrices.instances import Instance, Rows, as_matrix
from symgd.core.matrices.shapes import Shape, Shapes
from symgd.core.matrices.sizes import EVERYWHERE, pinned, with_sizes
from symgd.core.terms import Term, subterms, var
from symgd.kernel.matrices.cases import off_kinks, specialised
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.signs import follows
from symgd.kernel.matrices.witnesses import admissible, as_point, defined, described, shown
from symgd.results.verdict import Status, Verdict, Witness

_LARGEST_FIXED = 6


@dataclass(frozen=True)
class Equality:
    """The claim that the answer is defined, and equal to the reference, wherever the reference is defined."""

    reference: MatrixFormula
    answer: MatrixFormula
    shapes: Shapes
    domain: Domain
    wording: str

    @property
    def names(self) -> frozenset[str]:
        return self.reference.names | self.answer.names

    def by_shape(self, instance: Instance | None = None) -> Verdict | None:
        """Refuted, if the shapes differ at some sizes. Where `on` restricts those, an instance must show it."""
        expected, found = self.reference.shape, self.answer.shape
        if expected == found:
            return None
        reason = f"The answer's shape is {found}, but the reference's is {expected}."
        sizes = frozenset(expected.dimensions + found.dimensions)
        if all(c in with_sizes(EVERYWHERE, sizes).conditions for c in self.domain.conditions if c.free & sizes):
            return Verdict(Status.REFUTED, self.wording, (reason,), Witness([]))
        if instance is None or self._fits(instance) or not admissible(instance, self.shapes, self.domain):
            return None
        reasons = (reason, f"They differ at {described(instance, self.shapes, sizes)}.")
        return Verdict(Status.REFUTED, self.wording, reasons, Witness([as_point(instance, sizes)]))

    def _fits(self, instance: Instance) -> bool:
        shapes = self.reference.shape, self.answer.shape
        return len({(instance.size(shape.rows), instance.size(shape.columns)) for shape in shapes}) == 1

    def by_pinned_values(self) -> Verdict | None:
        """The normal form, with the values that `on` fixes put in."""
        if not (values := pinned(self.domain)):
            return None
        try:
            reference, answer = (specialised(formula, values) for formula in (self.reference, self.answer))
        except SymgdError:
            return None
        return replace(self, reference=reference, answer=answer).by_normal_form()

    def by_sides(self, tests: Sequence[Term]) -> Verdict | None:
        """The weaker claim that the two are equal wherever none of the tests, those of a function's kinks, is 0."""
        algebra = Algebra(self.domain)
        try:
            # w_i - w_j is 0 wherever i = j, so leaving that out would leave out everything.
            tests = [test for test in tests if not algebra.is_zero(outline(test))]
            given = (*self.reference.conditions, *(Condition(test, "!=") for test in tests))
            reference = MatrixFormula(off_kinks(self.reference.term, tests, algebra), self.reference.shape, given)
            answer = replace(self.answer, term=off_kinks(self.answer.term, tests, algebra))
        except (Unwieldy, SymgdError):
            return None
        wording = f"{self.wording}, off the kinks of the function"
        return replace(self, reference=reference, answer=answer, wording=wording).by_normal_form()

    def by_normal_form(self) -> Verdict | None:
        algebra, given = Algebra(self.domain), list(self.reference.conditions)
        try:
            if self.reference.shape != self.answer.shape or not self._same(algebra):
                return None
            if not all(follows(c, given, algebra) or self._inverts(c, algebra) for c in self.answer.conditions):
                return None
        except (Unwieldy, SymgdError):
            return None
        reasons = [
            "Written entry by entry, as sums over indices, the two have the same normal form, whatever the sizes."
        ]
        if any(t.op == "inverse" for t in subterms(self.reference.term, self.answer.term)):
            reasons.append(
                "Each inverse cancels against its matrix, which is invertible wherever the reference is defined."
            )
        return Verdict(Status.PROVED, self.wording, tuple(reasons))

    def _inverts(self, condition: Condition, algebra: Algebra) -> bool:
        """Whether the condition asks that a matrix be invertible, and the reference is its inverse."""
        term, shape = condition.term, self.reference.shape
        if term.op != "det" or condition.relation != "!=" or shape.dimensions != (dimension(term.args[0]),) * 2:
            return False
        if indices(term):
            return False
        row, column = shape.indices
        (i, k), matrix = opened(term, self.reference.term, row, column)
        product = summed(renamed(matrix, {i: row}) * renamed(self.reference.term, {row: k}), k)
        return algebra.is_zero(product - delta(row, column))

    def _same(self, algebra: Algebra) -> bool:
        difference = self.reference.term - self.answer.term
        return algebra.is_zero(difference) or any(map(algebra.is_zero, self._multiples(difference, algebra)))

    def _multiples(self, difference: Term, algebra: Algebra) -> Iterator[Term]:
        """The difference times a matrix that one of the formulas inverts, which is zero only if the difference is."""
        inverted = [
            c.term
            for c in (*self.reference.conditions, *self.answer.conditions)
            if c.term.op == "det" and c.relation == "!=" and not c.when
        ]
        for term in list(dict.fromkeys(inverted))[:6]:
            (row, column), matrix = opened(term, difference)
            for i in self.reference.shape.indices if not indices(term) else ():
                if dimension(i) == dimension(row):
                    for near, far in ((column, row), (row, column)):
                        yield summed(renamed(matrix, {far: i}) * renamed(difference, {i: near}), near)

    def by_entries(self) -> Verdict | None:
        """Where every size is a number, compare the entries as scalar formulas in the entries of the arrays."""
        used = {name: shape for name, shape in self.shapes.items() if name in self.names}
        fixed = Instance(pinned(self.domain), {})
        sides = {side for shape in used.values() for side in shape.dimensions} | (self.names - set(used))
        if not all((side.isdigit() or side in fixed.scalars) and fixed.size(side) <= _LARGEST_FIXED for side in sides):
            return None
        if not self._fits(fixed):
            return None

        def unknowns(name: str, shape: Shape) -> Rows:
            height, width = (*map(fixed.size, shape.dimensions), 1)[:2]
            return tuple(
                tuple(var(f"{name}{sorted((i, j)) if shape.kind else [i, j]}") for j in range(width))
                for i in range(height)
            )

        scalars = {name: var(name) for name, shape in used.items() if not shape.dimensions} | dict(fixed.scalars)
        instance = Instance(scalars, {name: unknowns(name, shape) for name, shape in used.items() if shape.dimensions})
        algebra = Algebra(self.domain)
        try:
            given = list(instance.conditions(self.reference))
            if not all(follows(condition, given, algebra) for condition in instance.conditions(self.answer)):
                return None
            pairs = zip(instance.rows(self.reference), instance.rows(self.answer), strict=True)
            if not all(algebra.is_zero(a - b) for rows in pairs for a, b in zip(*rows, strict=True)):
                return None
        except (Unwieldy, SymgdError):
            return None
        return Verdict(Status.PROVED, self.wording, ("Written out at the declared sizes, the entries are equal.",))

    def by_instance(self, instance: Instance) -> Verdict | None:
        try:
            if not self.names <= instance.names:
                return None
            if not self._fits(instance):
                return self.by_shape(instance)
            if not (admissible(instance, self.shapes, self.domain) and defined(self.reference, instance)):
                return None
            expected = instance.rows(self.reference)
            values = {"reference": as_matrix(expected) if self.reference.shape.dimensions else as_matrix(expected)[0]}
            if defined(self.answer, instance):
                found = instance.rows(self.answer)
                if not any(
                    sign(a - b) for rows in zip(expected, found, strict=True) for a, b in zip(*rows, strict=True)
                ):
                    return None
                values["answer"] = as_matrix(found) if self.reference.shape.dimensions else as_matrix(found)[0]
        except SymgdError:
            return None
        outcome = shown(found) if "answer" in values else "undefined"
        reasons = (
            f"At {described(instance, self.shapes, self.names) or 'any point'}:",
            f"the reference is {shown(expected)}, but the answer is {outcome}.",
        )
        return Verdict(Status.REFUTED, self.wording, reasons, Witness([as_point(instance, self.names)], values=values))
