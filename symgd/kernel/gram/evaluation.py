"""Explicit functions, and the exact values of vectors and forms where each symbol has an explicit meaning.

A value may hold unknowns. Whatever depends on their signs, or on a draw, raises `Open` unless the case has settled it.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import reduce
from itertools import pairwise, permutations, zip_longest
from typing import Any, Self, TypeAlias

from flint import fmpq, fmpq_poly

from symgd.algebra.normal import normal
from symgd.algebra.points import settled_sign
from symgd.core import terms
from symgd.core.atoms import apply
from symgd.core.balls import to_fmpq
from symgd.core.domain import Condition
from symgd.core.terms import Term, compares
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import size as size_of
from symgd.kernel.gram.forms import BOUND, FIXED, Atom, Form, Vector
from symgd.kernel.gram.ratios import Named, Ratio, Values
from symgd.kernel.gram.setting import Region, Setting
from symgd.kernel.gram.statements import Quantified
from symgd.kernel.theorems import Record, Rejected, require

Number: TypeAlias = Any
"""An `fmpq`, or a `Term` once something irrational or unknown is in it."""
Coordinates: TypeAlias = tuple[fmpq, ...]
"""Those that are left out at the end are 0."""
Decide: TypeAlias = Callable[[Number, str], bool]
"""Whether `number relation 0`."""
NOUGHT = fmpq(0)


def dot(u: Coordinates, v: Coordinates) -> Number:
    return sum((a * b for a, b in zip(u, v, strict=False)), NOUGHT)


def moved(x: Coordinates, scale: Number, v: Coordinates) -> Coordinates:
    return tuple(a + scale * b for a, b in zip_longest(x, v, fillvalue=NOUGHT))


def combined(parts: Iterable[tuple[Number, Coordinates]]) -> Coordinates:
    return reduce(lambda total, part: moved(total, *part), parts, ())


def derived(piece: Coordinates, order: int) -> fmpq_poly:
    return derived(piece, order - 1).derivative() if order else fmpq_poly(list(piece))


class Spline(Record):
    """A function of one variable: a polynomial between each two breaks. At a kink it has the least slope between."""

    breaks: tuple[fmpq, ...]
    pieces: tuple[Coordinates, ...]
    """The coefficients of each, from the constant up."""

    def at(self, x: Number, order: int = 0, decide: Decide = compares) -> Number:
        k = next((k for k, b in enumerate(self.breaks) if not decide(x - b, ">")), len(self.breaks))
        if order == 1 and self.breaks[k:] and len({*self.ends(k, 1)}) > 1 and decide(x - self.breaks[k], "=="):
            return sorted([*self.ends(k, 1), NOUGHT])[1]
        p = derived(self.pieces[k], order)
        return p(x) if isinstance(x, fmpq) else sum((c * x**n if n else c for n, c in enumerate(p) if c), NOUGHT)

    def ends(self, k: int, order: int) -> list[fmpq]:
        """This derivative from the left and from the right of a break."""
        return [derived(piece, order)(self.breaks[k]) for piece in self.pieces[k : k + 2]]

    def is_curved(self, side: int, bound: Number, x: Number, decide: Decide) -> bool:
        """Whether the kinks, and the piece that x lies in, allow this `Curvature`."""
        kinks = (self.ends(k, 1) for k in range(len(self.breaks)))
        return all(side * (a - b) >= 0 for a, b in kinks) and decide(side * (bound - self.at(x, 2, decide)), ">=")


class Separable(Record):
    """A sum of one spline for each coordinate."""

    splines: tuple[Spline, ...]
    dimension = property(lambda self: len(self.splines))

    def each(self, x: Coordinates, order: int, decide: Decide = compares) -> Coordinates:
        return tuple(s.at(c, order, decide) for s, c in zip_longest(self.splines, x, fillvalue=NOUGHT))

    def value(self, x: Coordinates, decide: Decide = compares) -> Number:
        return sum(self.each(x, 0, decide), NOUGHT)

    def gradient(self, x: Coordinates, decide: Decide = compares) -> Coordinates:
        return self.each(x, 1, decide)

    def hessian(self, x: Coordinates, v: Coordinates, decide: Decide = compares) -> Coordinates:
        return tuple(h * k for h, k in zip_longest(self.each(x, 2, decide), v, fillvalue=NOUGHT))

    def between(self, x: Coordinates, y: Coordinates) -> Coordinates:
        """A point strictly inside the segment at which Taylor's theorem holds with equality."""
        require(all(isinstance(c, fmpq) for c in x + y), "the ends are not rational")
        step = moved(y, -1, x := moved(x, 0, (NOUGHT,)))
        needed = 2 * (self.value(y) - self.value(x) - dot(self.gradient(x), step))
        bends = (derived(p, 2) for p in self.splines[0].pieces if step[0])
        for share in (fmpq(1, 2), *(((needed / step[0] ** 2 - h[0]) / h[1] - x[0]) / step[0] for h in bends if h[1])):
            if 0 < share < 1 and dot(step, self.hessian(z := moved(x, share, step), step)) == needed:
                return z
        raise Rejected("no intermediate point was found")

    def require_order(self, order: int) -> None:
        """It is continuous, with this many continuous derivatives."""
        for s in self.splines:
            require(len(s.pieces) == len(s.breaks) + 1 and all(a < b for a, b in pairwise(s.breaks)), "not a spline")
            jumps = (len({*s.ends(k, n)}) > 1 for k in range(len(s.breaks)) for n in range(order + 1))
            require(not any(jumps), "the pieces do not join")


class Interpolant(Record, eq=False):
    """The largest function of curvature at least `low` below parabolas of curvature `high` through given triples.

    It takes the given values and gradients, and has curvature in [low, high], exactly when each two triples satisfy the
    interpolation inequality (Taylor, Hendrickx and Glineur, 2017). It need not have a Hessian.
    """

    low: fmpq
    high: fmpq
    table: tuple[tuple[Coordinates, fmpq, Coordinates], ...]
    """Triples x, f(x), ∇f(x)."""
    dimension = property(lambda self: len(self.table[0][0]))

    def _row(self, x: Coordinates) -> tuple[Coordinates, fmpq, Coordinates]:
        require(rows := [row for row in self.table if row[0] == moved(x, 0, row[0])], "the table lacks that point")
        return rows[0]

    def value(self, x: Coordinates, decide: Decide = compares) -> fmpq:
        return self._row(x)[1]

    def gradient(self, x: Coordinates, decide: Decide = compares) -> Coordinates:
        return self._row(x)[2]

    def require_order(self, order: int) -> None:
        require(order < 2 and self.low < self.high, "there need be no such function")
        require(all(len(x) == len(g) == self.dimension for x, _, g in self.table), "the dimensions differ")
        for (x, fx, gx), (y, fy, gy) in permutations(self.table, 2):
            step = moved(y, -1, x)
            change = moved(moved(gy, -1, gx), -self.low, step)
            excess = fy - fx - dot(gx, step) - self.low * dot(step, step) / 2
            require(2 * (self.high - self.low) * excess >= dot(change, change), "no function goes through the table")

    def is_least(self, x: Coordinates) -> bool:
        """With `low` <= 0 the function is nowhere below the lowest vertex of its parabolas."""
        _, least, slope = self._row(x)
        vertices = self.high > 0 and all(f - dot(g, g) / (2 * self.high) >= least for _, f, g in self.table)
        return not any(slope) and (self.low >= 0 or vertices)


MAX_INDEX = 200
_MAX_BITS = 20_000
Meaning: TypeAlias = Coordinates | Vector | Ratio


class Model(Record, eq=False):
    """A meaning for each symbol. In a tuple of members from index 0, the last stands for all that follow too."""

    function: Separable | Interpolant
    """It is f."""
    scalars: Values
    points: Mapping[Atom, Coordinates]
    functions: Mapping[str, tuple[Separable, ...]] = field(default_factory=dict)
    """The members of the others, and those of f from index 1."""
    maps: Mapping[str, tuple[tuple[Ratio, ...], tuple[Ratio, ...]]] = field(default_factory=dict)
    """Breaks and pieces in a coordinate x and the scalar r: the first piece with x <= its break, or else the last."""
    matrices: Mapping[str, tuple[Coordinates, ...]] = field(default_factory=dict)
    members: Mapping[str, tuple[tuple[Meaning, ...], ...]] = field(default_factory=dict)
    """Of each free sequence: the equally likely values of each, in `BOUND`. One die of each size is cast in a step."""
    outcome: Mapping[tuple[fmpq, str, int, int], int] = field(default_factory=dict)
    """The face, from 0, by a die's time, name, slot and size. All is checked at each outcome that agrees with it."""
    witnesses: Mapping[Quantified, Meaning] = field(default_factory=dict)
    horizon: int = 1
    tails: Mapping[str, tuple[fmpq | Region, ...]] = field(default_factory=dict)
    """For a recurrence from the `horizon` on: the value of each coordinate x, or what it satisfies."""


class Open(Exception):
    """Its arguments are a condition or a draw, and all the ways in which that can turn out."""


class Evaluation:
    """An unknown whole number is `horizon` + 1 + u, with u >= 0. So the sign of an index shows in its coefficients."""

    def __init__(self, setting: Setting, model: Model) -> None:
        self.setting, self.model, self.points = setting, model, model.points
        self.scalars = {**model.scalars, BOUND: NOUGHT}
        self.signs: dict[Condition, bool] = {}
        self.draws = model.outcome
        self.world: object = None
        """Stands for the outcome, of which `draws` is a part."""
        self.times: tuple[Number, ...] = ()
        """Of the means that are being taken."""
        self.unknowns: dict[Any, Term] = {}
        self.members: dict[tuple[str, Number], Any] = {}
        self.done: dict[Atom, Any] = {}

    def but(self, **changes: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self) | {"done": {}} | changes)
        return other

    def cases(self, fork: Open) -> list[Self]:
        key, choices = fork.args
        kind = "signs" if isinstance(key, Condition) else "draws"
        return [self.but(**{kind: {**vars(self)[kind], key: c}}, members={**self.members}) for c in choices]

    def unknown(self, *key: Any) -> Term:
        return self.unknowns.setdefault(key or object(), terms.var(f"u{len(self.unknowns)}"))

    def decide(self, value: Number, relation: str) -> bool:
        if not isinstance(value, Term):
            return terms.compares(value, relation)
        if not value.free or not (value := normal(value)).free:
            return terms.compares(settled_sign(value), relation)
        if (condition := Condition(value, relation)) not in self.signs:
            raise Open(condition, (False, True))
        return self.signs[condition]

    def face(self, *die: Any) -> int:
        require(die[-1] > 0, "nothing can be drawn")
        if die[-1] > 1 and die not in self.draws:
            raise Open(die, range(die[-1]))
        return int(self.draws.get(die, 0) % die[-1])

    def ratio(self, r: Ratio, values: Mapping[str, Number] | None = None) -> Number:
        if not r.names:
            return r.top
        values = values or {n: self.atom(n.atom) if isinstance(n, Named) else self.scalars[n] for n in r.free}
        if all(isinstance(value, fmpq) for value in values.values()):
            return r.at(values)
        products = ([math.prod((values[n] ** k for n, k in ks.items()), start=c) for ks, c in p] for p in r.parts())
        above, below = (sum(summands, NOUGHT) for summands in products)
        require(self.decide(below, "!="), "a denominator is zero")
        return exact(above / below)

    def vector(self, v: Vector) -> Coordinates:
        return combined((self.ratio(c), self.atom(a)) for a, c in v.terms.items())

    def form(self, form: Form) -> Number:
        return sum((math.prod(map(self.atom, m), start=self.ratio(c)) for m, c in form.terms.items()), NOUGHT)

    def value(self, part: Any) -> Any:
        """Of anything, with a scalar as one coordinate."""
        if isinstance(part, Form | Ratio):
            return (self.form(part) if isinstance(part, Form) else self.ratio(part),)
        return self.vector(part) if isinstance(part, Vector) else part

    def atom(self, a: Atom) -> Any:
        if a not in self.done:
            self.done[a] = self._compute(a, a.args[0], a.args[min(1, len(a.args) - 1)])
        return self.done[a]

    def _compute(self, a: Atom, first: Any, second: Any) -> Any:
        match a.kind:
            case "point" | "minimizer":
                return self.points[a]
            case "value" | "gradient":
                return getattr(self.atom(second), a.kind)(self.vector(first), self.decide)
            case "inner":
                return dot(self.atom(first), self.atom(second))
            case "function":
                head = (self.model.function,) if first == "f" else ()
                return pick((*head, *self.model.functions.get(first, ())), self.ratio(second))
            case "element" | "number":
                found = self.member(first, self.ratio(second), a.kind == "element")
                return found if a.kind == "element" else found[0]
            case "hessian" | "image":
                return self._acted(a, self.atom(second))
            case "hole":
                return ()
            case "unit":
                size = len(self.fitted((), a))
                return (*[NOUGHT] * (whole(self.ratio(second) + size) % size), fmpq(1))
            case "between":
                return self.atom(forms.F).between(self.vector(first), self.vector(second))
            case "applied":
                x, r = self.fitted(self.vector(second), a), self.ratio(a.args[2])
                return tuple(self._mapped(*self.model.maps[first], {"x": c, "r": r}) for c in x)
            case "norm" if len(x := self.vector(first)) != 1:
                return exact(terms.power(dot(x, x), terms.HALF))
            case "norm" | "abs":
                return inside if self.decide(inside := self.value(first)[0], ">=") else -inside
            case "root":
                require(self.decide(inside := self.form(first), ">="), "a square root is undefined")
                return exact(terms.power(inside, terms.HALF))
            case "call":
                require(first != "log" or self.decide(self.ratio(second), ">"), "a logarithm is undefined")
                return exact(apply(first, self.ratio(second)))
            case "power" if isinstance(exponent := self.scalars[second], Term):
                require(self.decide(base := self.ratio(first), ">="), "the sign of a power is not known")
                return terms.power(base, exponent) if self.decide(base, ">") else NOUGHT
            case "power":
                return self.ratio(first) ** whole(self.scalars[second])
            case "draw":
                return fmpq(1 + self.face(self.ratio(second), first, *(whole(self.ratio(k)) for k in a.args[2:])))
            case "mean" | "centre":
                time = self.ratio(second)
                past = {key: c for key, c in self.draws.items() if is_before(key[0], time)}
                found = self.but(draws=past, times=(*self.times, time), members={})._average(first, time)
                return found if isinstance(first, Vector) else found[0]
        return self._series(a.kind, first, self.ratio(second))

    def fitted(self, x: Coordinates, like: Atom | Vector) -> Coordinates:
        side = self.setting.sizes and size_of(self.setting, like)
        size = whole(self.ratio(forms.length(side))) if side else self.model.function.dimension
        require(len(x) <= size, "the dimensions differ")
        return x + (NOUGHT,) * (size - len(x))

    def _acted(self, a: Atom, x: Coordinates) -> Coordinates:
        """What the outermost matrix or Hessian of the atom makes of x."""
        if a.kind == "hessian":
            return self.atom(a.args[2]).hessian(self.vector(a.args[0]), x, self.decide)
        if (m := a.args[0]).kind == "matrix":
            rows = self.model.matrices[m.args[0]]
            require(m.args[3] != "S" or rows == tuple(zip(*rows, strict=True)), "it is not symmetric")
            return tuple(dot(row, x) for row in (zip(*rows, strict=True) if m.args[3] == "T" else rows))
        for _ in range(whole(self.ratio(m.args[1]))):
            x = combined((self.ratio(c), self._through(word, x)) for word, c in m.args[0].terms.items())
        return x

    def _through(self, word: Atom, x: Coordinates) -> Coordinates:
        return x if word is forms.HOLE else self._acted(word, self._through(word.args[1], x))

    def _mapped(self, breaks: Sequence[Ratio], pieces: Sequence[Ratio], at: Mapping[str, Number]) -> Number:
        passed = (k for k, end in enumerate(breaks) if not self.decide(at["x"] - self.ratio(end, at), ">"))
        return self.ratio(pieces[next(passed, -1)], at)

    def _average(self, body: Form | Vector, time: Number) -> Coordinates:
        try:
            return self.value(body)
        except Open as fork:
            if isinstance(fork.args[0], Condition) or is_before(fork.args[0][0], time):
                raise
            cases = self.cases(fork)
        return combined((fmpq(1, len(cases)), case._average(body, time)) for case in cases)

    def inside(self, index: Number) -> Self:
        outer = {name + "'": k for name, k in self.scalars.items() if name.startswith(BOUND)}
        return self.but(scalars={**self.scalars, **outer, BOUND: index})

    def _series(self, kind: str, body: Form | Vector, count: Number) -> Any:
        """With an unknown count, the body must have one value from the horizon on."""
        head = self.model.horizon if isinstance(count, Term) else whole(count)
        parts: list[Any] = [(1, self.inside(fmpq(k)).value(body)) for k in range(head)]
        if isinstance(count, Term):
            with contextlib.suppress(Open):
                parts.append((count - head, self.inside(self.unknown() + head).value(body)))
            require(parts[head:] and not any(terms.num(c).free for c in parts[-1][1]), "the terms of the sum may vary")
            require(at_least(count, head + (kind == "least")), "the sum may be shorter")
        if kind == "least":
            require(parts, "a minimum is over nothing")
            return next(m for _, (m,) in parts if all(self.decide(other - m, ">=") for _, (other,) in parts))
        require(kind in ("sum", "total"), "the atom has no value here")
        return combined(parts) if kind == "total" else sum(combined(parts), NOUGHT)

    def member(self, name: str, index: Number, is_vector: bool) -> Coordinates:
        if (name, index) not in self.members:
            if name in self.setting.sequences and not isinstance(index, Term):
                known = (k for k in range(whole(index), 0, -1) if (name, fmpq(k - 1)) in self.members)
                for k in range(next(known, 0), whole(index)):  # From below, so that the recursion stays shallow.
                    self.member(name, fmpq(k), is_vector)
            found = tuple(exact(normal(c)) if isinstance(c, Term) else c for c in self._member(name, index, is_vector))
            require(all(isinstance(c, Term) or c.height_bits() <= _MAX_BITS for c in found), "the numbers are too long")
            self.members[name, index] = self.fitted(found, forms.atom("point", name)) if is_vector else found
        return self.members[name, index]

    def _member(self, name: str, index: Number, is_vector: bool) -> Coordinates:
        model, kind, plain = self.model, self.setting.kinds.get(name, FIXED), self.but(points=self.model.points)
        if index == 0 and kind in (FIXED, "state"):
            return model.points[forms.atom("point", f"{name}0")] if is_vector else (model.scalars[f"{name}0"],)
        if name not in self.setting.sequences:
            plain.scalars = {**model.scalars, BOUND: index}
            choices = list(map(plain.value, pick(model.members[name], index)))
            require(choices and (len(choices) == 1 or kind in ("drawn", "noise")), "it is not drawn")
            sums = combined((1, x) for x in choices)
            require(kind != "noise" or all(self.decide(s, "==") for s in sums), "the mean of the noise is not 0")
            return choices[self.face(index, "", 0, len(choices))]
        size, tail = len(self.fitted((), forms.atom("point", name))) if is_vector else 1, model.tails.get(name)
        if isinstance(index, Term) and not at_least(index, model.horizon + 2):
            require(at_least(index, model.horizon) and len(index.free) == 1, "the index may be before the horizon")
            require((index - terms.var(*index.free)).op == "num", "the index moves too fast")
            is_known = kind == FIXED or all(at_least(time - index, 0) for time in self.times)
            ranges = tail or ((),) * size
            require(is_known or all(isinstance(r, fmpq) for r in ranges), "its distribution is not known")
            key = (name, index, self.world)
            found = tuple(r if isinstance(r, fmpq) else self.unknown(*key, i) for i, r in enumerate(ranges))
            if not self._lies(found, ranges):
                raise Open(Condition(terms.ZERO, ">"), ())  # By induction, there is no such case.
            return found
        plain.scalars = {**model.scalars, BOUND: index - 1}
        step = moved(plain.value(self.setting.sequences[name]), 0, (NOUGHT,) * size)
        require(not tail or not at_least(index, model.horizon) or self._lies(step, tail), "it leaves its range")
        return step

    def _lies(self, x: Sequence[Number], ranges: Sequence[fmpq | Region]) -> bool:
        return len(x) == len(ranges) and all(
            self.decide(c - r, "==")
            if isinstance(r, fmpq)
            else all(self.decide(self.ratio(s.ratio, {"x": c}), s.relation) for s in r)
            for c, r in zip(x, ranges, strict=True)
        )


def exact(value: Number) -> Number:
    return to_fmpq(value.value) if isinstance(value, Term) and value.op == "num" else value


def whole(index: Number) -> int:
    require(isinstance(index, fmpq) and index.q == 1 and 0 <= index <= MAX_INDEX, "an index is out of range")
    return int(index)


def at_least(index: Number, least: int) -> bool:
    """Whether that shows in the coefficients of an index."""
    if not isinstance(index, Term):
        return bool(index >= least)
    return all(terms.split_coefficient(part)[0] >= 0 for part in terms.summands(index - least))


def is_before(index: Number, time: Number) -> bool:
    """Only draws a fixed number of steps from the time of a mean are averaged, since others might be the same draw."""
    require(at_least(time - index, 1) or not terms.num(time - index).free, "the order of two times is not known")
    return at_least(time - index, 1)


def pick(members: Sequence[Any], index: Number) -> Any:
    require(members, "it has no meaning")
    return members[-1] if at_least(index, len(members) - 1) else members[whole(index)]
