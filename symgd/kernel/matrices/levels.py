"""Whether a scalar formula in one vector is β-smooth, for a β that is written in terms of the data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from symgd.algebra.rings import Unwieldy
from symgd.core.conditions import Condition
from symgd.core.errors import SymgdError
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import delta, entry, renamed, rewritten, summed
from symgd.core.matrices.instances import Instance
from symgd.core.terms import Term, var
from symgd.kernel.matrices.curvature import Curvature
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.signs import follows, nonnegative
from symgd.kernel.matrices.smoothness import ceiling, square
from symgd.kernel.matrices.spectra import Spectrum, is_semidefinite, largest_eigenvalue
from symgd.kernel.matrices.witnesses import defined
from symgd.results.verdict import Status, Verdict
from symgd.wording.matrices.notation import written

_TOP = var("λmax")


@dataclass(frozen=True)
class Smooth:
    question: Curvature
    level: MatrixFormula
    eigenvalues: Mapping[str, MatrixFormula]
    """The matrix of each name in `level` that stands for a largest eigenvalue."""

    @property
    def names(self) -> frozenset[str]:
        found = self.question.f.names.union(*(part.names for part in (self.level, *self.eigenvalues.values())))
        return found - set(self.eigenvalues)

    def by_ceiling(self) -> Verdict | None:
        """Proved, if β is at least the largest eigenvalue of a matrix that the Hessian never exceeds."""
        shape = square(self.question)
        try:
            if (top := ceiling(self.question)) is None:
                return None
            if not self._covers(spectrum := Spectrum.of(top, shape, self.question.algebra)):
                return None
        except (Unwieldy, SymgdError):
            return None
        largest = spectrum.extreme("λmax", self.question.shapes)
        reasons = (
            f"The Hessian never exceeds {written(MatrixFormula(top, shape), self.question.shapes)}.",
            f"The largest eigenvalue of that matrix is {largest}, which is at most β.",
        )
        return Verdict(Status.PROVED, self.question.wording, reasons)

    def _covers(self, top: Spectrum) -> bool:
        algebra, (row, column) = self.question.algebra, top.shape.indices
        values = {}
        for name, matrix in self.eigenvalues.items():
            other = Spectrum.of(matrix.term, matrix.shape, algebra)
            if other.shape != top.shape or not algebra.is_zero(other.core - top.core):
                return False
            values[name] = other.shift + other.scale * _TOP
        level = _substituted(self.level, values)
        if semidefinite := is_semidefinite(top.core, top.shape, algebra):
            algebra = Algebra(algebra.domain.where(Condition(_TOP, ">=")))
        if not all(follows(need, self.question.f.conditions, algebra) for need in level.conditions):
            return False
        room, trace = level.term - top.shift, summed(renamed(top.core, {column: row}), row)
        return (
            nonnegative(room - top.scale * _TOP, algebra)
            or (semidefinite and nonnegative(room - top.scale * trace, algebra))
            or is_semidefinite(room * delta(row, column) - top.scale * top.core, top.shape, algebra)
        )

    def by_chord(self, first: Instance, second: Instance) -> Verdict | None:
        """Refuted, if β/2·‖w‖² − f lies above a chord, on data whose eigenvalues are rational."""
        values, f, (name,) = {}, self.question.f, self.question.variables
        try:
            for symbol, matrix in self.eigenvalues.items():
                if not defined(matrix, first) or (value := largest_eigenvalue(first.rows(matrix))) is None:
                    return None
                values[symbol] = value
            level = _substituted(self.level, values)
        except SymgdError:
            return None
        i = square(self.question).indices[0]
        gap = level.term * summed(entry(name, i) ** 2, i) / 2 - f.term
        question = replace(self.question, f=replace(f, term=gap, conditions=f.conditions + level.conditions))
        return question.by_chord(first, second, f"β/2·‖{name}‖² − f", self.names)


def _substituted(formula: MatrixFormula, values: Mapping[str, Term]) -> MatrixFormula:
    rule = {var(name): value for name, value in values.items()}.get
    conditions = tuple(c.mapped(lambda term: rewritten(term, rule)) for c in formula.conditions)
    return MatrixFormula(rewritten(formula.term, rule), formula.shape, conditions)
