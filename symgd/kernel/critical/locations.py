"""A point given exactly or by equations in a small box, and what is true there."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import arb, arb_mat

from symgd.algebra.derivatives import gradient
from symgd.algebra.intervals import Interval, range_on
from symgd.algebra.points import holds, sign_on
from symgd.algebra.tape import Tape
from symgd.core.atoms import conditions_of
from symgd.core.balls import ball, precision, to_ball
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.exceptions import Undecided
from symgd.core.terms import Term, var
from symgd.kernel.formulas.cell_tests import is_definite
from symgd.kernel.formulas.claims import Matrix, satisfied, strict_needs
from symgd.kernel.formulas.semidefinite import determinant, submatrix
from symgd.kernel.theorems import Claim, Record, require

BITS = 400


@lru_cache(maxsize=256)
def _tapes(equations: tuple[Term, ...], names: tuple[str, ...]) -> tuple[Tape, Tape, list[str]]:
    needs = list(dict.fromkeys(need for equation in equations for need in strict_needs(equation, names)))
    slopes = [slope for equation in equations for slope in gradient(equation, names)]
    return Tape(equations, names), Tape([*(c.term for c in needs), *slopes], names), [c.relation for c in needs]


def linearised(equations: Sequence[Term], box: Mapping[str, arb]) -> tuple[arb_mat, arb_mat, arb_mat, arb_mat] | None:
    """F(c), J, x − c and a C near J⁻¹, if F is analytic on the box. There F(x) lies in F(c) + J·(x − c)."""
    values, slopes, relations = _tapes(tuple(equations), tuple(box))
    found, centre, size = slopes(list(box.values())), [side.mid() for side in box.values()], len(equations)
    is_analytic = all(v > 0 or (relation == "!=" and v < 0) for v, relation in zip(found, relations, strict=False))
    if not is_analytic or not all(value.is_finite() for value in found):
        return None
    jacobian, inverse = arb_mat(size, len(box), found[len(relations) :]), arb_mat(len(box), size)
    with suppress(ZeroDivisionError, ValueError):
        inverse = jacobian.mid().inv().mid()
    return arb_mat(size, 1, values(centre)), jacobian, arb_mat([[side - side.mid()] for side in box.values()]), inverse


def krawczyk(equations: Sequence[Term], box: Mapping[str, arb]) -> dict[str, arb] | None:
    """Krawczyk's test, for n analytic terms in n names: a box that holds every zero in `box`.

    It is given if ‖I − C·J‖ < 1 shows that there is at most one. If it lies within `box`, there is one.
    """
    if (found := linearised(equations, box)) is None:
        return None
    (values, jacobian, steps, inverse), size = found, range(len(box))
    residual = arb_mat([[int(i == j) for j in size] for i in size]) - inverse * jacobian
    if not all(sum(residual[i, j].abs_upper() for j in size) < 1 for i in size):
        return None
    step = residual * steps - inverse * values
    return {x: side.mid() + step[i, 0] for i, (x, side) in enumerate(box.items())}


class Location(Record):
    """`coordinates` are terms in the parameters and in the names of `box`, which stand for a zero of `system` in it."""

    coordinates: tuple[tuple[str, Term], ...]
    system: tuple[Term, ...] = ()
    box: tuple[tuple[str, Fraction, Fraction], ...] = ()

    def __post_init__(self) -> None:
        values, unknowns = dict(self.coordinates), {name for name, _, _ in self.box}
        require(len(values) == len(self.coordinates) and len(unknowns) == len(self.box) == len(self.system), "no point")
        require(all(values.get(name) is var(name) for name in unknowns), "the box is not for coordinates")
        require(all(equation.free <= unknowns for equation in self.system), "the system has other names")
        require(all(value.free & values.keys() <= unknowns for value in values.values()), "a coordinate is not given")

    @cached_property
    def region(self) -> tuple[Condition, ...]:
        ends = (gap for name, low, high in self.box for gap in (var(name) - low, high - var(name)))
        return *(Condition(gap, ">=") for gap in ends), *(Condition(equation, "==") for equation in self.system)

    def fits(self, variables: Iterable[str], parameters: Iterable[str] = ()) -> bool:
        values = dict(self.coordinates)
        return values.keys() == set(variables) and all(v.free <= {*values, *parameters} for v in values.values())


class Site:
    """A location, for the values of the parameters that `given` allows."""

    def __init__(self, point: Location, given: Domain) -> None:
        self.point, self.values, self.domain = point, dict(point.coordinates), given.where(*point.region)
        self.bits = max([BITS, *(low.numerator.bit_length() + 100 for _, low, _ in point.box)])
        with precision(self.bits):
            self.box = {name: to_ball(low).union(to_ball(high)) for name, low, high in point.box}
            self.balls = {x: ball(value, self.box) for x, value in self.values.items() if value.free <= self.box.keys()}
        self._known: dict[Term, arb] = {}

    @cached_property
    def is_isolated(self) -> bool:
        """Whether the system has exactly one zero in the box."""
        with precision(self.bits):
            step = krawczyk(self.point.system, self.box) if self.box else {}
            return step is not None and all(to_ball(a) < step[x] < to_ball(b) for x, a, b in self.point.box)

    def exists(self) -> Iterator[Claim]:
        require(self.is_isolated, "the box is not shown to hold one zero")
        return self.meets(need for value in self.values.values() for need in conditions_of(value))

    def enclose(self, term: Term) -> arb:
        """It is finite only if the term is defined there, and does not depend on a parameter."""
        with precision(self.bits):
            return ball(term, self.balls, self._known) if term.free <= self.balls.keys() else arb.nan()

    def side(self, value: Term) -> int | None:
        """The sign of a term in the parameters and the names of the box."""
        near = self.enclose(value)
        if near > 0 or near < 0:
            return 1 if near > 0 else -1
        values = range_on(value, self.domain)
        return 1 if values.satisfies(">") else -1 if values.violates(">=") else sign_on(self.domain)(value)

    def meets(self, conditions: Iterable[Condition]) -> Iterator[Claim]:
        """Claims by which the conditions are defined and true there."""
        for c in (c for c in conditions if c not in self.point.region):
            near = arb.nan() if c.when or isinstance(c, Kind) else self.enclose(c.term)
            if near.is_finite() and Interval.around(near).satisfies(c.relation):
                continue
            with suppress(Undecided):
                if not self.box and c.free <= self.balls.keys():
                    require(holds([c], self.values), "a condition fails there")
                    continue
            require(not isinstance(c, Kind), "the number may not be of that kind")
            yield from satisfied([c], self.domain, self.values)


site_at = lru_cache(maxsize=4096)(Site)


def positive_definite(site: Site, matrix: Matrix) -> Iterator[Claim]:
    """A symmetric matrix is so at the site: by balls, or by its leading minors."""
    with precision(site.bits):
        is_plain = is_definite([site.enclose(entry) for i, row in enumerate(matrix) for entry in row[i:]], len(matrix))
    minors = (determinant(submatrix(matrix, range(k + 1))) for k in range(0 if is_plain else len(matrix)))
    return site.meets(Condition(minor, ">") for minor in minors)
