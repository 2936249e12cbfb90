"""The value at a point of a derivative with shapes, where f has the last word."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from symgd.algebra.intervals import evident
from symgd.algebra.matrices.kinks import smooth_pieces
from symgd.algebra.matrices.sides import seam_of
from symgd.algebra.points import sign, value_at
from symgd.calculus.active_pieces import slopes
from symgd.calculus.germs import germ_at
from symgd.calculus.matrices.entries import at_every_index, entry_names, is_given, valued_names, with_unknowns
from symgd.calculus.matrices.formulas import Differentiated
from symgd.calculus.nearby import classical_jet
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, InputError, LimitError, SymgdError, Undecided
from symgd.core.matrices.indexed import atoms
from symgd.core.matrices.instances import Instance, Rows, truth
from symgd.core.matrices.shapes import MatrixFormula
from symgd.core.matrices.values import at_whole_values, names_in
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ZERO, Term, subterms, summands
from symgd.inputs.matrices.expression import MatrixExpression, require_inside
from symgd.kernel.formulas.claims import continuous
from symgd.search.effort import MEDIUM
from symgd.search.prover import Prover


@dataclass(frozen=True, repr=False, kw_only=True)
class Derivative(MatrixExpression):
    """A gradient, or a block of a Jacobian or a Hessian. On a kink, or where it is undefined, `at` goes back to f."""

    f: Differentiated
    by: tuple[str, ...]
    replaced: tuple[tuple[tuple[str, MatrixFormula], ...], ...] = ()
    """What each call of `subs` has put in."""

    @property
    def ties(self) -> list[Term]:
        """What is 0 on the kinks of f that do not plainly cancel."""
        tests = [] if self.replaced else self.f.tests(self.f.formula.term, *self.f.slopes)
        pieces = dict.fromkeys(piece for test in tests for piece in smooth_pieces(test))
        return [piece for piece in pieces if not piece.free.isdisjoint(self.f.variables)]

    @property
    def is_conventional(self) -> bool:
        """Whether the formula may, at some point, be a convention or be undefined although f has a derivative."""
        return bool(self.f.tests(self.f.formula.term, *self.f.slopes) or self.formula.conditions)

    def is_on_a_kink(self, point: Instance) -> bool:
        """Whether the test of a kink is 0 at the point, other than for all values of the variables."""
        # A test with kinks inside a sum, as in the second layer of a network, has no smooth pieces among the `ties`.
        seams = [] if self.replaced else self.f.tests(self.f.formula.term, *self.f.slopes)
        deep = [seam for seam in seams if any(seam_of(t) for atom in atoms(seam) for t in self.f.moving(atom))]
        near, centre = with_unknowns(point, self.f.variables, self.shapes)
        try:
            tests = (test for tie in self.ties + deep if is_given(tie, point) for test in at_every_index(tie, near))
            return any(test.free and sign(value_at(test, centre)) in (0, None) for test in tests)
        except SymgdError:
            return True

    @property
    def off_kinks(self) -> MatrixFormula:
        """The formula with plain steps, where it has u/|u| or the like to leave out a kink."""
        return self.formula if self.replaced else replace(self.formula, term=self.f.means[self.by].term)

    def outlives_formula(self, point: Instance) -> bool:
        """Whether the formula is undefined at a point where the derivative may exist, as at a singular matrix."""
        with suppress(SymgdError):
            self._require(self.formula, point)
            return False
        try:
            self._rows(point)
        except SymgdError as error:
            return not isinstance(error, DomainError)
        return True

    def existing_at(self, values: Any) -> Any:
        """Like `at`, but it gives no subgradient."""
        return self._evaluated(values, {}, partial(self._rows, exactly=True))

    def _replaced(self, values: Mapping[str, MatrixFormula]) -> Self:
        return replace(super()._replaced(values), replaced=(*self.replaced, tuple(values.items())))

    def _rows(self, instance: Instance, exactly: bool = False) -> Rows:
        f, point = self.f, self._point(instance)
        require_inside(f.domain, point.scalars)
        for condition in self._on_at(point):
            if not condition.when and evident(condition.negated(), Domain(point.given)):
                raise DomainError(f"these values are outside the domain, which needs {condition}")
        rows, undefined = None, None
        try:
            rows = super()._rows(instance)
        except (DomainError, Undecided) as error:
            undefined = error
        is_written = rows is not None
        rows = rows or self._mean(point)
        is_lipschitz = not self._meets(point, [*f.tests(f.formula.term), *f.edges()])
        if rows is not None and is_lipschitz:
            is_enough = len(self.by) == 1 and not exactly and not self._meets(point, f.outer_tests())
            if is_enough or not self._meets(point, f.tests(*f.slopes)):
                return self._for_all_symbols(rows, point, exactly) if exactly or len(self.by) == 2 else rows
        if missing := names_in(f.formula) - valued_names(point):
            raise undefined or InputError(f"give a value for {', '.join(sorted(missing))}")
        self._require(f.formula, point)
        try:
            return self._from_f(point)
        except (DomainError, Undecided) as error:
            is_tie = isinstance(error, DomainError) and f.has("largest", "least") and not f.has("λmax", "λmin")
            if (rows is None and not is_tie) or exactly or not is_lipschitz or len(self.by) == 2:
                raise
            return rows if rows and is_written and isinstance(error, DomainError) else self._from_a_piece(point)

    def _mean(self, point: Instance) -> Rows | None:
        """The value of a formula that asks less than the written one, if one is defined."""

        def value(formula: MatrixFormula) -> Rows | None:
            if names_in(formula) <= valued_names(point):
                with suppress(DomainError, Undecided):
                    self._require(formula, point)
                    return point.rows(formula)
            return None

        return value(self.f.means[self.by]) or value(self.f.with_cofactors[self.by])

    def _on_at(self, point: Instance) -> list[Condition]:
        """What the domain asks of the symbols among the values."""
        asked = (c for c in self.f.domain.conditions if c.free <= point.scalars.keys())
        return [c for c in (c.mapped(lambda t: substitute(t, point.scalars)) for c in asked) if c.free]

    def _for_all_symbols(self, rows: Rows, point: Instance, exactly: bool) -> Rows:
        """The rows, unless they hide that some values of their symbols put f on an edge or, if `exactly`, a kink."""
        f, shown = self.f, set(subterms(*(cell for row in rows for cell in row)))

        def values(seams: Iterable[Term]) -> list[Term]:
            return [
                value for seam in seams if is_given(seam, point) for value in at_every_index(seam, point) if value.free
            ]

        seams = [edge for edge in values(f.edges()) if shown.isdisjoint((edge, edge**HALF))]
        if seams and len(self.by) == 1 and names_in(self.formula) <= valued_names(point):
            divisors = {c.term for c in point.conditions(self.formula) if c.relation != ">="}
            seams = [edge for edge in seams if edge in divisors]
        known = Domain((*point.given, *self._on_at(point)))
        steps = values(f.tests(f.formula.term, *f.slopes)) if exactly else []
        steps = [step for step in steps if not evident(Condition(step, "!="), known)]
        for seam in seams + (steps if steps and not self._is_continuous(point, known) else []):
            if not evident(Condition(seam, "!="), known):
                raise Undecided(f"the {f.noun} at these values depends on whether {seam} = 0")
        return rows

    def _is_continuous(self, point: Instance, known: Domain) -> bool:
        """Whether f and its derivatives are shown to have no jump, at these sizes and data."""
        f, near, centre = self.f, *with_unknowns(point, self.f.variables, self.shapes)
        if not names_in(f.formula) <= valued_names(point):
            return False
        prover, domain = Prover(Budget(DEFAULT_TIMEOUT)), known.where(*near.conditions(f.formula))

        def is_shown(term: Term) -> bool:
            return all(prover.insist(goal, MEDIUM) for goal in continuous(term, centre, domain))

        cells = (cell for term in (*f.slopes, f.formula.term) for cell in at_every_index(term, near))
        with suppress(OutOfTime):
            return all(all(map(is_shown, summands(cell))) or is_shown(cell) for cell in cells)
        return False

    def _from_a_piece(self, point: Instance) -> Rows:
        """The slope of a piece of f at the point, which is the gradient if there is one."""
        near, centre = with_unknowns(point, self.f.variables, self.shapes)
        names = entry_names(point, self.by[0])

        def slope(output: Term) -> Rows:
            found = dict(zip(centre, slopes(output, list(centre)), strict=True))
            return tuple(tuple(value_at(found[name], centre) for name in row) for row in names)

        return self._for_each_output(near, slope)

    def _for_each_output(self, near: Instance, derivative: Callable[[Term], Rows]) -> Rows:
        """The derivative of f's one output or, for a Jacobian, the gradient of each as a row."""
        found = [derivative(output) for row in near.rows(self.f.formula) for output in row]
        return tuple(tuple(cell for (cell,) in column) for column in found) if self.f.by_rows else found[0]

    def _point(self, instance: Instance) -> Instance:
        """The values of f's own names, after what `subs` has put in for them."""
        for values in reversed(self.replaced):
            known = {name: formula for name, formula in values if names_in(formula) <= valued_names(instance)}
            scalars = {name: x for name, x in instance.scalars.items() if name not in dict(values)}
            arrays = {name: x for name, x in instance.arrays.items() if name not in dict(values)}
            for name, formula in known.items():
                self._require(formula, instance)
                if formula.shape.dimensions:
                    arrays[name] = instance.rows(formula)
                else:
                    scalars[name] = instance.rows(formula)[0][0]
            instance = Instance(scalars, arrays, instance.given)
        return instance

    def _meets(self, point: Instance, seams: list[Term]) -> bool:
        """Whether one of the terms may be 0 there."""
        given = (seam for seam in seams if is_given(seam, point))
        try:
            return any(
                not value.free and sign(value) in (0, None) for seam in given for value in at_every_index(seam, point)
            )
        except DomainError:
            return True

    def _from_f(self, point: Instance) -> Rows:
        """The Taylor coefficients of f, written out entry by entry."""
        f, near, centre = self.f, *with_unknowns(point, self.f.variables, self.shapes)
        given = (c for c in self.on.conditions if c.free <= near.scalars.keys())
        limits = [c.mapped(lambda t: substitute(t, near.scalars)) for c in given]
        limits += near.conditions(at_whole_values(f.formula, near.scalars))
        domain = Domain(tuple(c for c in limits if truth(c) is None))
        what = f.noun
        try:
            return self._for_each_output(near, partial(self._coefficients, point, centre, domain))
        except DomainError as error:
            raise DomainError(f"f has no {what} at these values: {error}") from None
        except LimitError:
            if not f.has("λmax", "λmin"):
                raise
            raise Undecided(
                f"f was not shown to have a {what} at these values: an eigenvalue may be repeated"
            ) from None
        except Undecided as error:
            raise Undecided(f"f was not shown to have a {what} at these values: {error}") from None

    def _coefficients(self, point: Instance, centre: dict[str, Term], domain: Domain, output: Term) -> Rows:
        germ = germ_at(output, list(centre), centre, domain)
        jet = germ.jet(1) if len(self.by) == 1 else classical_jet(germ, 2)

        def coefficient(*by: str) -> Term:
            powers = tuple(by.count(name) for name in centre)
            return jet.get(powers, ZERO) * max(powers)

        names = [entry_names(point, name) for name in self.by]
        if len(names) == 1:
            return tuple(tuple(map(coefficient, row)) for row in names[0])
        return tuple(tuple(coefficient(a, b) for (b,) in names[1]) for (a,) in names[0])
