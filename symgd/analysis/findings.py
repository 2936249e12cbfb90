"""Everything the theory of gradient descent says about one function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from flint import arb

from symgd.algebra.hulls import essential
from symgd.algebra.spectra import eigenvalue_balls
from symgd.checks import calculus
from symgd.checks.eigenvalues import approximate_eigenvalues, eigenvalues
from symgd.checks.row_means import hessian_balls, too_long
from symgd.checks.taylor import Taylor
from symgd.core.balls import precision
from symgd.core.domain import Domain
from symgd.core.terms import ZERO, Term, split_power, subterms
from symgd.descent.run import Run
from symgd.inputs.objective import Objective
from symgd.results.bound import Bound
from symgd.results.verdict import Point, Status, Verdict
from symgd.search.formulas.constants.eigenvalues import closed_eigenvalues
from symgd.wording.text import say

SHOWN = 4
"""The most variables for which a gradient or a Hessian is written out."""


def is_small(*terms: Term) -> bool:
    return len(list(subterms(*terms))) <= 120


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """A part that does not apply is None, and `skipped` says why, under the same name."""

    objective: Objective
    convex: Verdict | None
    smoothness: Bound | None
    taylor: Taylor | None
    """Of order 2, at the start."""
    run: Run
    audit: Verdict
    """The descent lemma at every step of the run."""
    centre: Mapping[str, Term]
    """The start, with the values of any parameters."""
    start_was_drawn: bool
    skipped: Mapping[str, str]

    @property
    def domain(self) -> str:
        conditions = essential(self.objective.domain).conditions
        plain = (replace(c, term=split_power(c.term)[0]) if c.relation == "!=" else c for c in conditions)
        return say("{}", Domain(tuple(c for c in plain if replace(c, when=()) not in c.when)))

    @property
    def start(self) -> Point:
        return self.run.start

    @cached_property
    def gradient(self) -> sympy.Matrix:
        return calculus.gradient(self.objective)

    @cached_property
    def hessian(self) -> sympy.Matrix:
        return calculus.hessian(self.objective)

    @cached_property
    def eigenvalues(self) -> list[sympy.Expr] | None:
        """Of the Hessian at the start, ascending."""
        return None if self.spectrum is None else eigenvalues(self.objective, at=self.centre)

    @cached_property
    def spectrum(self) -> Sequence[Term | arb] | None:
        """The same eigenvalues for display: exact if they can be read, and otherwise as balls."""
        objective = self.objective
        if too_long(objective, self.centre, 2):
            with precision(400):
                return eigenvalue_balls(hessian_balls(objective, self.centre))
        if self.taylor is None:
            return None
        matrix = calculus.hessian_at(objective, self.centre)
        diagonal = all(entry is ZERO for i, row in enumerate(matrix) for entry in row[:i])
        small = (diagonal or len(matrix) <= SHOWN) and is_small(*(entry for row in matrix for entry in row))
        return (small and closed_eigenvalues(matrix, objective.domain)) or approximate_eigenvalues(matrix)

    @property
    def audit_is_empty(self) -> bool:
        """Whether the lemma is proved only because there was no step to check."""
        return not self.run.steps and self.run.stopped_by != "diverged" and self.audit.status is Status.PROVED
