"""Derivatives with `shapes=`: a formula, and its value at a point, where f has the last word."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from symgd.algebra.intervals import evident
from symgd.algebra.matrices import derivatives
from symgd.algebra.matrices.kinks import gathered, held, settled, smooth_pieces, with_flat_sides
from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.matrices.scalars import split_logarithm
from symgd.algebra.matrices.sides import STEPS, on_side, oriented, seam_of
from symgd.algebra.matrices.ties import Ties
from symgd.algebra.points import sign, value_at
from symgd.algebra.rings import Unwieldy
from symgd.calculus.active_pieces import slopes
from symgd.calculus.germs import germ_at
from symgd.calculus.nearby import classical_jet
from symgd.core.budget import DEFAULT_TIMEOUT, Budget, OutOfTime
from symgd.core.conditions import Condition
from symgd.core.definedness import needs
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, LimitError, SymgdError, Undecided
from symgd.core.matrices.formula import MatrixFormula, is_whole_power, needed, with_sizes
from symgd.core.matrices.indexed import Hidden, atoms, indices, lead, rewritten
from symgd.core.matrices.instances import Instance, Rows, truth
from symgd.core.matrices.shapes import Shape, dimensions
from symgd.core.matrices.values import at_whole_values, names_in, parts
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ZERO, Term, add, subterms, summands, var
from symgd.inputs.matrices.calls import read_function, region_for
from symgd.inputs.matrices.expression import MatrixExpression, require_inside
from symgd.inputs.matrices.shapes import read_shapes
from symgd.kernel.formulas.regularity import continuous
from symgd.search.effort import MEDIUM
from symgd.search.prover import Prover


def gradient(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The gradient, in the shape of the variable; for several variables, a tuple of them.

    >>> gradient("1/n*||X w - y||^2 + lam*||w||^2", {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}, "w")
    2/n X^T (X w - y) + 2 lam w
    """
    return _one_or_all([_result(block, at) for block in _blocks(f, shapes, variables, parameters, on, 1)[0]])


def hessian(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The Hessian; for several variables, its blocks as a tuple of rows."""
    rows = _blocks(f, shapes, variables, parameters, on, 2)
    return _one_or_all([_one_or_all([_result(block, at) for block in row]) for row in rows])


def jacobian(f: Any, shapes: Any, variables: Any = None, parameters: Any = None, at: Any = None, on: Any = None) -> Any:
    """The Jacobian of a scalar or a vector; for several variables, or a list of formulas, a tuple of its blocks.

    >>> jacobian("exp(A x)", {"A": "m x n", "x": "n"}, "x")
    diag(exp(A x)) A
    """
    if isinstance(f, list | tuple) and f:
        return tuple(jacobian(output, shapes, variables, parameters, at, on) for output in f)
    (row,) = _blocks(f, shapes, variables, parameters, on, 1, by_rows=True)
    return _one_or_all([_result(block, at) for block in row])


def _result(block: Derivative, at: Any) -> Any:
    return block if at is None else block.existing_at(at)


def _one_or_all(results: list[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def _blocks(
    f: Any, shapes: Any, variables: Any, parameters: Any, on: Any, order: int, by_rows: bool = False
) -> list[list[Derivative]]:
    known = read_shapes(shapes, parameters)
    region = region_for(on, known, f, shapes, variables, parameters)
    formula, moving = read_function(f, known, variables, parameters, region, is_scalar=not by_rows)
    if len(formula.shape.dimensions) == 2:
        raise InputError(f"a Jacobian needs a scalar or a vector, but the shape of f is {formula.shape}")
    for name in moving:
        if by_rows and len(known[name].dimensions) == 2:
            raise InputError(f"a Jacobian is taken by a scalar or a vector, and {name} is a matrix: use gradient")
        if order == 2 and len(known[name].dimensions) == 2:
            raise InputError(f"the Hessian by the matrix {name} has four indices: only its gradient is supported")
    function = _Function(formula, moving, known, with_sizes(region, dimensions(known)), order, by_rows)

    def block(*by: str) -> Derivative:
        return Derivative(function.written(by), known, region, f=function, by=by)

    return [[block(a) for a in moving]] if order == 1 else [[block(a, b) for b in moving] for a in moving]


@dataclass(frozen=True)
class _Function:
    whole: MatrixFormula
    variables: tuple[str, ...]
    shapes: Mapping[str, Shape] = field(hash=False)
    domain: Domain
    order: int
    by_rows: bool
    """Whether the derivative is a Jacobian, with a row for each output."""

    @property
    def noun(self) -> str:
        return "Jacobian" if self.by_rows else "gradient" if self.order == 1 else "Hessian"

    @cached_property
    def formula(self) -> MatrixFormula:
        """Without the summands that are constant."""
        varying = (part for part in summands(self.whole.term) if not part.free.isdisjoint(self.variables))
        return replace(self.whole, term=add(*varying))

    @cached_property
    def means(self) -> dict[tuple[str, ...], MatrixFormula]:
        """The derivatives up to `order`, with the mean of the two sides on every kink."""
        return self._derivatives(cofactors=False)

    @cached_property
    def with_cofactors(self) -> dict[tuple[str, ...], MatrixFormula]:
        """The same, in a form that is defined at singular matrices."""
        return self._derivatives(cofactors=True)

    @property
    def slopes(self) -> list[Term]:
        return [mean.term for mean in self.means.values()]

    def written(self, by: tuple[str, ...]) -> MatrixFormula:
        """The formula that is shown, which is undefined on the kinks where a mean might not be the derivative."""
        kept = held(self.whole.term, self.variables, self._same)
        ties = Ties(self.variables, len(by), kept, self._same, self._is_nonzero)
        return self._defined(ties.left_open(self.means[by].term), self.means[by].shape)

    def _derivatives(self, cofactors: bool) -> dict[tuple[str, ...], MatrixFormula]:
        names, shapes = self.variables, self.shapes
        term = rewritten(rewritten(self.whole.term, self._simpler), self._within_on)
        term = with_flat_sides(gathered(term), names, self.order)
        raw: dict[tuple[str, ...], MatrixFormula]
        if self.by_rows:
            outputs = MatrixFormula(term, self.whole.shape)
            raw = {(name,): derivatives.jacobian(outputs, name, shapes[name], cofactors) for name in names}
        else:
            raw = {(name,): derivatives.gradient(term, name, shapes[name], cofactors) for name in names}
        if self.order == 2:
            raw |= {(a, b): derivatives.jacobian(raw[a,], b, shapes[b], cofactors) for a in names for b in names}
        return {by: self._defined(settled(d.term, term, names, self._same), d.shape) for by, d in raw.items()}

    def _simpler(self, term: Term) -> Term | None:
        """The logarithm of a power such as det(X)ⁿ, or an eigenvalue of u uᵀ, in a form with a plain slope."""
        if term.op == "λmax":
            with suppress(Unwieldy):
                return Algebra(self.domain).of_rank_one(term)
        if term.op != "log":
            return None
        inside = term.args[0]
        return split_logarithm(inside.args[0] if inside.op == "abs" else inside, self.domain)

    def _within_on(self, kink: Term) -> Term | None:
        """The one piece of a kink that `on` leaves, as of |t| where t >= 0. Its slope holds at the end too."""
        test = None if kink.op in STEPS or kink.free.isdisjoint(self.variables) else seam_of(kink)
        if test is not None and test.free <= self.domain.free:
            direction, key = oriented(test)
            for side in (1, -1):
                if evident(Condition(side * test, ">="), self.domain):
                    return rewritten(on_side(kink, key, side * direction), self._within_on)
        return None

    def _defined(self, term: Term, shape: Shape) -> MatrixFormula:
        return MatrixFormula(term, shape, tuple(dict.fromkeys((*self.whole.conditions, *needed(term, self.domain)))))

    def _is_nonzero(self, term: Term) -> bool:
        scalar = Hidden(term).hide(term)
        return any(evident(Condition(side, ">"), self.domain) for side in (scalar, -scalar))

    def _same(self, a: Term, b: Term) -> bool:
        try:
            return Algebra(self.domain).is_zero(a - b)
        except Unwieldy:
            return False

    def moving(self, *terms: Term) -> list[Term]:
        found = (part for term in terms for part in parts(term))
        return [part for part in dict.fromkeys(found) if not part.free.isdisjoint(self.variables)]

    def has(self, *ops: str) -> bool:
        return any(part.op in ops for part in self.moving(self.formula.term))

    def tests(self, *terms: Term) -> list[Term]:
        """What is 0 where one of the terms may jump."""
        steps = (step for step in self.moving(*terms) if step.op in (*STEPS, "hardmax"))
        return [step.args[0] if step.op in STEPS else lead(step) for step in steps]

    def edges(self) -> Iterator[Term]:
        """What is 0 where f reaches the end of a root or an arcsine."""
        for part in self.moving(self.formula.term):
            if not is_whole_power(part, self.domain):
                yield from (need.term for need in needs(part.op, part.args) if need.relation == ">=")

    def outer_tests(self) -> list[Term]:
        """The tests of the kinks that hold another kink, where a mean of two sides may be no slope of f."""
        tests = filter(None, map(seam_of, self.moving(self.formula.term)))
        return [test for test in tests if any(map(seam_of, self.moving(test)))]


@dataclass(frozen=True, repr=False, kw_only=True)
class Derivative(MatrixExpression):
    """A gradient, or a block of a Jacobian or a Hessian. On a kink, or where it is undefined, `at` goes back to f."""

    f: _Function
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
        near, centre = _unknowns(point, self.f.variables, self.shapes)
        try:
            tests = (test for tie in self.ties + deep if _is_given(tie, point) for test in _at_every_index(tie, near))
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
        if missing := names_in(f.formula) - _valued(point):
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
            if names_in(formula) <= _valued(point):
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
                value
                for seam in seams
                if _is_given(seam, point)
                for value in _at_every_index(seam, point)
                if value.free
            ]

        seams = [edge for edge in values(f.edges()) if shown.isdisjoint((edge, edge**HALF))]
        if seams and len(self.by) == 1 and names_in(self.formula) <= _valued(point):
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
        f, near, centre = self.f, *_unknowns(point, self.f.variables, self.shapes)
        if not names_in(f.formula) <= _valued(point):
            return False
        prover, domain = Prover(Budget(DEFAULT_TIMEOUT)), known.where(*near.conditions(f.formula))

        def is_shown(term: Term) -> bool:
            return all(prover.insist(goal, MEDIUM) for goal in continuous(term, centre, domain))

        cells = (cell for term in (*f.slopes, f.formula.term) for cell in _at_every_index(term, near))
        with suppress(OutOfTime):
            return all(all(map(is_shown, summands(cell))) or is_shown(cell) for cell in cells)
        return False

    def _from_a_piece(self, point: Instance) -> Rows:
        """The slope of a piece of f at the point, which is the gradient if there is one."""
        near, centre = _unknowns(point, self.f.variables, self.shapes)
        names = _entry_names(point, self.by[0])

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
            known = {name: formula for name, formula in values if names_in(formula) <= _valued(instance)}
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
        given = (seam for seam in seams if _is_given(seam, point))
        try:
            return any(
                not value.free and sign(value) in (0, None) for seam in given for value in _at_every_index(seam, point)
            )
        except DomainError:
            return True

    def _from_f(self, point: Instance) -> Rows:
        """The Taylor coefficients of f, written out entry by entry."""
        f, near, centre = self.f, *_unknowns(point, self.f.variables, self.shapes)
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

        names = [_entry_names(point, name) for name in self.by]
        if len(names) == 1:
            return tuple(tuple(map(coefficient, row)) for row in names[0])
        return tuple(tuple(coefficient(a, b) for (b,) in names[1]) for (a,) in names[0])


def _at_every_index(term: Term, point: Instance) -> Iterator[Term]:
    return (point.value(term, at) for at in point.positions(indices(term)))


def _valued(point: Instance) -> set[str]:
    return {*point.scalars, *point.arrays}


def _is_given(term: Term, point: Instance) -> bool:
    return names_in(MatrixFormula(term, Shape())) <= _valued(point)


def _entry_names(point: Instance, name: str) -> list[list[str]]:
    rows = point.arrays.get(name, ((ZERO,),))
    return [[f"{name}[{i + 1}, {j + 1}]" for j in range(len(row))] for i, row in enumerate(rows)]


def _unknowns(
    point: Instance, variables: tuple[str, ...], shapes: Mapping[str, Shape]
) -> tuple[Instance, dict[str, Term]]:
    """The instance with a name for each entry of the variables, and the values of those names."""
    scalars, arrays, centre = dict(point.scalars), dict(point.arrays), dict[str, Term]()
    for name in (name for name in variables if name in _valued(point)):
        names = _entry_names(point, name)
        values = point.arrays[name] if name in arrays else ((point.scalars[name],),)
        centre |= {key: value for row in zip(names, values, strict=True) for key, value in zip(*row, strict=True)}
        rows = tuple(tuple(map(var, row)) for row in names)
        if shapes[name].kind:  # The mean with its transpose makes the gradient the symmetric one.
            rows = tuple(tuple((cell + rows[j][i]) / 2 for j, cell in enumerate(row)) for i, row in enumerate(rows))
        arrays |= {name: rows} if name in arrays else {}
        scalars |= {name: rows[0][0]} if name in scalars else {}
    return Instance(scalars, arrays), centre
