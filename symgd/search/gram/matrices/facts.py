"""The squares, and the uses of equations, that a certificate about matrices might hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Fact, Problem
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.statements import Inequality
from symgd.search.gram.matrices.directions import Directions
from symgd.search.gram.matrices.relations import Equation, Reduction, relations
from symgd.search.gram.matrices.words import as_square

_FEW_RELATIONS = 40


def zero_of(known: Inequality) -> Vector | None:
    """The vector of which it says that it is 0."""
    found = None if known.strict else as_square(known.form)
    return found[1] if found and not found[0].names and found[0].top < 0 else None


def equations_in(given: Iterable[Inequality]) -> list[Equation]:
    return [Equation(known, zero) for known in dict.fromkeys(given) if (zero := zero_of(known))]


class MatrixFacts:
    def __init__(self, problem: Problem, hints: Sequence[Vector]) -> None:
        self.goal, self.equations = problem.goal.form, equations_in(problem.given)
        self.stated = set(problem.given)
        sources = {equation.source for equation in self.equations}
        self.given = [known.form for known in problem.given if known not in sources]
        directions = Directions(problem.setting, self.goal, self.given, hints)
        self.parts = [self.goal, *self.given, *map(forms.square, directions.written)]
        self.squares = directions.squares(Reduction(relations(self.equations, self.parts)).reduced(self.goal)[0])

    def vanishing(self, others: Sequence[Form]) -> Iterator[Fact]:
        """What brings the goal, each fact and each square to its normal form. Their multipliers then have one sign."""
        for form in self.given if any(len(m) > 1 for m in self.goal.terms) else ():  # A scalar that is 0, squared.
            if Inequality(form) in self.stated and Inequality(-form) in self.stated:
                yield Fact("product", tuple(Fact("given", (Inequality(side),)) for side in (form, -form)))
        known = relations(self.equations, [*self.parts, *others])
        reduction = Reduction(known)
        rest = (-form for form in (*self.given, *others, *map(forms.square, self.squares)))
        for form in (self.goal, *rest) if known else ():
            for equation, v in reduction.differences(form):
                yield Fact("vanishing", (equation.source, equation.vector, v))
        for equation, _, a in known if len(known) <= _FEW_RELATIONS else ():
            for side in (1, -1):
                yield Fact("vanishing", (equation.source, equation.vector, Vector.of(a).scaled(side)))
