"""Evidence that a function curves at least so much somewhere: at a point, along a chord, or in a limit.

A coordinate may depend on `T`, which then runs through the large integers.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias, TypeVar

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.limits import FAR, T, eventual_sign, limit
from symgd.algebra.normal import expanded
from symgd.algebra.points import holds, sign, value_at
from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import DomainError, SymgdError
from symgd.core.rewriting import rebuild, substitute, transform
from symgd.core.terms import PI, ZERO, Term, add, compares, num, split_coefficient, split_power, summands, var
from symgd.kernel.formulas.claims import strict_needs
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue
from symgd.kernel.theorems import Record, Rejected, require

Path: TypeAlias = Mapping[str, Term]
V = TypeVar("V")


def along(term: Term, path: Path) -> Term:
    """The term on the path."""
    require(term.free <= path.keys(), "a coordinate is missing")
    if not any(value.free for value in path.values()):
        return value_at(term, path)
    return without_turns(substitute(term, path), FAR)


def without_turns(term: Term, domain: Domain) -> Term:
    """The same where `T` is a whole number in the domain."""

    def is_whole_turns(part: Term) -> bool:
        coefficient, rest = split_coefficient(part)
        base, exponent = split_power(rest / PI)
        return coefficient % 2 == 0 and base is T and exponent > 0 and exponent.denominator == 1

    def rule(t: Term) -> Term | None:
        if t.op not in ("sin", "cos") or not t.free:
            return None
        return rebuild(t, [add(*(part for part in summands(expanded(t.args[0], domain)) if not is_whole_turns(part)))])

    return transform(term, rule)


def _found(value: V | None) -> V:
    if value is None:
        raise Rejected("a sign or a limit was not settled")
    return value


def _side(term: Term, path: Path) -> int:
    return _found(eventual_sign(along(term, path)))


def holds_along(conditions: Iterable[Condition], path: Path) -> bool:
    """As `holds`, for all large `T`."""

    def side_if_defined(term: Term, path: Path) -> int:
        if not holds(conditions_of(term), path, _side):
            raise DomainError(f"{term} is undefined")
        return _side(term, path)

    return holds(conditions, path, side_if_defined)


def require_analytic(term: Term, names: Collection[str], path: Path) -> None:
    """In `names`, near each point of the path. So `derivative` gives its derivatives there."""
    require(holds(strict_needs(term, names), path, _side), "on a kink or an edge")


def _has_room(domain: Domain, names: Iterable[str], path: Path, strictly: bool = False) -> None:
    """The path is in the domain, and arbitrarily near points from which `names` can move both ways within it."""
    moving = frozenset(names)
    require(holds_along(domain.conditions, path), "outside the domain")
    for span in map(domain.span, moving):
        require(span.low is None or span.high is None or sign(span.high - span.low) == 1, "the coordinate is fixed")
    for condition in domain.conditions if strictly else domain.others:
        for part in (*condition.when, condition):
            require_analytic(part.term, moving, path)
            side = _side(part.term, path)
            require(side or part.free.isdisjoint(moving), "on the edge of the domain")
            if not compares(side, part.relation):
                break


def _finite(term: Term) -> Term:
    value = limit(term) if term.free else term
    return _found(value if isinstance(value, Term) else None)


def is_number(value: Term, moving: bool = False) -> bool:
    """Whether it is a real number or, if `moving`, one for each large `T`."""
    try:
        return value.free <= (T.free if moving else set()) and holds_along(conditions_of(value), {T.value: T})
    except SymgdError:
        return False


def _require_numbers(values: Iterable[Term], moving: bool = False) -> None:
    """Later steps would not notice, since a square can hide a name or an undefined root."""
    require(all(is_number(value, moving) for value in values), "not a number")


def _moved(direction: Path, variables: tuple[str, ...]) -> list[str]:
    moved = [name for name, step in direction.items() if step is not ZERO]
    require(moved and set(moved) <= set(variables), "not a direction")
    return moved


class Bend(Record, eq=False):
    """The second derivative at `point` along the unit vector in `direction`; without one, λmax of the Hessian."""

    point: Path
    direction: Path | None = None

    def curvature(self, f: Term, variables: tuple[str, ...], domain: Domain) -> Term | float:
        direction = self.direction
        _require_numbers(self.point.values(), moving=True)
        _require_numbers((direction or {}).values())
        names = movable(variables, domain) if direction is None else _moved(direction, variables)
        _has_room(domain, names, self.point)
        require_analytic(f, names, self.point)
        if direction is None:
            # λmax is continuous in the entries, so on a path it tends to that of their limits.
            matrix = tuple(tuple(_finite(along(entry, self.point)) for entry in row) for row in hessian(f, names))
            return extreme_eigenvalue(matrix, Domain())
        length = add(*(direction[name] ** 2 for name in names))
        require(sign(length) == 1, "not a direction")
        if len(self.point) > 4 and not any(value.free for value in self.point.values()):
            # On the line, with the first name as its parameter, the work is linear in the size of f.
            line = {name: x + direction.get(name, ZERO) * var(names[0]) for name, x in self.point.items()}
            return Bend({names[0]: ZERO}).curvature(substitute(f, line) / length, (names[0],), Domain())
        for _ in range(2):
            f = add(*(derivative(f, name) * direction[name] for name in names))
        return _found(limit(along(f, self.point) / length))


class Chord(Record, eq=False):
    """The second difference over the chord from `point - step` to `point + step`, divided by ‖step‖²."""

    point: Path
    step: Path

    def ends(self) -> list[dict[str, Term]]:
        return [{name: x + side * self.step.get(name, ZERO) for name, x in self.point.items()} for side in (-1, 1)]

    def difference(self, f: Term, variables: tuple[str, ...], domain: Domain) -> Term:
        _require_numbers([*self.point.values(), *self.step.values()], moving=True)
        _moved(self.step, variables)
        points = [*self.ends(), self.point]
        require(all(holds_along([*domain.conditions, *conditions_of(f)], p) for p in points), "outside the domain")
        return add(*(weight * along(f, p) for weight, p in zip((1, 1, -2), points, strict=True)))

    def curvature(self, f: Term, variables: tuple[str, ...], domain: Domain) -> Term | float:
        length = add(*(step**2 for step in self.step.values()))
        require(eventual_sign(length) == 1, "not a chord")
        return _found(limit(self.difference(f, variables, domain) / length))


class Corner(Record, eq=False):
    """An interior point with no derivative: nearby second differences do not vanish faster than their steps.

    They are centred `offset` steps from the point. For a function that must be differentiable, this is infinite
    curvature.
    """

    point: Path
    direction: Path
    offset: int = 0

    def chord(self, size: Term = 1 / T) -> Chord:
        step = {name: size * component for name, component in self.direction.items()}
        return Chord({name: x + self.offset * step.get(name, ZERO) for name, x in self.point.items()}, step)

    def curvature(self, f: Term, variables: tuple[str, ...], domain: Domain) -> Term | float:
        _require_numbers([*self.point.values(), *self.direction.values(), num(self.offset)])
        _moved(self.direction, tuple(movable(variables, domain)))
        _has_room(domain, movable(variables, domain), self.point, strictly=True)
        rate = _found(limit(self.chord().difference(f, variables, domain) * T))
        require(not isinstance(rate, Term) or sign(rate) in (1, -1), "no corner")
        return math.inf


def movable(variables: tuple[str, ...], domain: Domain) -> list[str]:
    """The variables that the domain's box does not fix."""
    spans = {name: domain.span(name) for name in variables}
    return [name for name, s in spans.items() if s.low is None or s.high is None or sign(s.high - s.low) != 0]
