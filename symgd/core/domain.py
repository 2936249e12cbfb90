"""Comparisons with zero, assumptions on the kind of a number, and the sets of real points that they describe."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from symgd.core import printing
from symgd.core.exceptions import Undecided
from symgd.core.terms import ONE, PI, RELATIONS, Term, add, factors, mul, split_coefficient, subterms, summands, var

PRECISIONS = (64, 256, 2048)


def sign(constant: Term, precisions: tuple[int, ...] = PRECISIONS) -> int | None:
    """Of a term without names: -1, 0 or 1, or None if no ball tells. `algebra.points.sign` also sees a hidden zero."""
    if constant.op == "num":
        return (constant.value > 0) - (constant.value < 0)
    from symgd.core.balls import ball, precision  # Reading meets only rationals, and runs where Arb is absent.

    for bits in precisions:
        with precision(bits):
            value = ball(constant)
            if value > 0 or value < 0 or value.is_zero():
                return 1 if value > 0 else -1 if value < 0 else 0
    return None


@dataclass(frozen=True)
class Condition:
    """`term relation 0`, required only where everything in `when` holds. The relation is `>`, `>=`, `==` or `!=`."""

    term: Term
    relation: str
    when: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        # A box would take `<` for `>=`, and the solver would not.
        if self.relation not in RELATIONS:
            raise ValueError(f"{self.relation} is not one of {RELATIONS}")
        if any(type(guard) is not Condition for guard in self.when):  # A proof would take a `Kind` to hold everywhere.
            raise ValueError("a guard must be a comparison")

    @staticmethod
    def comparing(left: Term, relation: str, right: Term) -> Condition:
        """`left relation right`, for any of `< <= > >= == !=`."""
        if relation in ("<", "<="):
            return Condition(right - left, relation.replace("<", ">"))
        return Condition(left - right, relation)

    @property
    def free(self) -> frozenset[str]:
        return self.term.free.union(*(guard.free for guard in self.when))

    @property
    def positive_by_form(self) -> bool:
        """Whether it holds, strictly, because the term is built as 1 + eˣ and 1 + x² are."""
        return self.relation != "==" and _least_sign(self.term) == 1

    @property
    def holds_by_form(self) -> bool:
        """The same, or it is a weak inequality for a term that is built as x² + y² is. Wherever that is defined."""
        return self.relation != "==" and _least_sign(self.term, ("abs",)) >= (self.relation != ">=")

    def negated(self) -> Condition:
        """The opposite comparison, without regard to `when`."""
        opposite = {">": ">=", ">=": ">", "==": "!=", "!=": "=="}[self.relation]
        return Condition(-self.term if ">" in opposite else self.term, opposite)

    def mapped(self, change: Callable[[Term], Term]) -> Condition:
        """The same comparison of `change(term)`, with its guards changed alike."""
        return Condition(change(self.term), self.relation, tuple(guard.mapped(change) for guard in self.when))

    def provided(self, *guards: Condition) -> Condition:
        return Condition(self.term, self.relation, (*guards, *self.when))

    def __str__(self) -> str:
        return printing.text(self)


def _least_sign(term: Term, sizes: tuple[str, ...] = ()) -> int:
    """1 if the term is positive by its form, 0 if it is not negative, and -1 if that is not known. `sizes` are >= 0."""
    if term.degree == 1 or term.op in sizes:
        return 0 if term.op in sizes else -1
    if term.op in ("add", "mul"):
        signs = [_least_sign(part, sizes) for part in term.args]
        return -1 if -1 in signs else max(signs) if term.op == "add" else min(signs)
    if term.op == "pow":
        return max(_least_sign(term.args[0], sizes), 0 if (term.args[1].integer or 1) % 2 == 0 else -1)
    return 1 if term.op in ("exp", "cosh", "pi") or (term.rational or 0) > 0 else -1


def three_ways(test: Term) -> tuple[Condition, Condition, Condition]:
    return Condition(test, ">"), Condition(test, "=="), Condition(-test, ">")


def all_hold(conditions: Iterable[Condition], compare: Callable[[Condition], bool | None]) -> bool | None:
    """Whether every condition holds; None if that is open. `compare` judges one comparison, and not its guards."""
    answer: bool | None = True
    for condition in conditions:
        applies = all_hold(condition.when, compare)
        if applies is False:
            continue
        holds = compare(condition)
        if holds is False and applies:
            return False
        if not holds:
            answer = None
    return answer


@dataclass(frozen=True)
class Kind(Condition):
    """`subject` is a number of some kind, or with `wanted` false, is not.

    As a comparison it is 1 > 0, so a proof cannot use it, and holds on a larger set. A point must pass `admits`.
    """

    term: Term = field(default=ONE, init=False, compare=False)
    relation: str = field(default=">", init=False, compare=False)
    when: tuple[Condition, ...] = field(default=(), init=False, compare=False)
    subject: Term = ONE
    kind: str = "rational"
    wanted: bool = True

    @property
    def free(self) -> frozenset[str]:
        return self.subject.free

    def admits(self, value: Term) -> bool:
        """Whether the subject may have this value. Raises `Undecided` if its form does not tell.

        A value with a name in it is a path. With rational coefficients, it is rational at rational times.
        """
        if value.free and self.wanted and self.kind in ("rational", "algebraic") and _is_rational_function(value):
            return True
        if value.free or (found := facts(value).get(self.kind)) is None:
            raise Undecided(f"it is not known whether {value} is {self.kind}")
        return found == self.wanted

    def mapped(self, change: Callable[[Term], Term]) -> Condition:
        return replace(self, subject=change(self.subject))


def facts(constant: Term) -> Mapping[str, bool]:
    """What the form of a constant shows, under SymPy's names for assumptions."""
    import flint

    side = sign(constant)
    found = {} if side is None else {"positive": side > 0, "negative": side < 0}
    found |= {} if side is None else {"nonnegative": side >= 0, "nonpositive": side <= 0}
    parts = [split_coefficient(part)[1] for part in summands(constant) if part.op != "num"]
    algebraic = True if not parts else _is_algebraic(parts[0]) if len(parts) == 1 else None
    if algebraic is None:
        return found
    n = constant.integer
    prime = n is not None and n > 1 and bool(flint.fmpz(n).is_prime())
    found |= {"rational": not parts, "algebraic": algebraic, "integer": n is not None, "prime": prime}
    found |= {"even": n is not None and n % 2 == 0, "odd": n is not None and n % 2 == 1}
    return found | {"composite": n is not None and n > 1 and not prime}


def _is_rational_function(term: Term) -> bool:
    plain = ("num", "var", "add", "mul")
    return all(t.op in plain or (t.op == "pow" and t.args[1].integer is not None) for t in subterms(term))


def _is_algebraic(u: Term) -> bool | None:
    """For a constant that is surely irrational, by Lindemann's theorem or as a root that did not fold. Else None."""
    of_rationals = bool(u.args) and all(a.op == "num" for a in u.args)
    if u is PI or (of_rationals and u.op in ("exp", "log", "sin", "cos")):
        return False
    return True if (of_rationals and u.op == "pow") or (u.op == "root" and len(u.value[0]) > 2) else None


@dataclass(frozen=True)
class Span:
    """An interval with constant ends; None is infinite."""

    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def bounded(self) -> bool:
        return self.low is not None and self.high is not None

    def conditions(self, name: str) -> tuple[Condition, ...]:
        ends = ((self.low, 1, self.low_open), (self.high, -1, self.high_open))
        gaps = ((side * (var(name) - end), is_open) for end, side, is_open in ends if end is not None)
        return tuple(Condition(gap, ">" if is_open else ">=") for gap, is_open in gaps)


@lru_cache(maxsize=20_000)
def threshold(term: Term) -> tuple[str, int, Term] | None:
    """For `a*x + b` with constant a ≠ 0 and b: the name x, the sign of a, and the zero -b/a."""
    if len(term.free) != 1:
        return None
    (name,) = term.free
    slopes = []
    for part in summands(term):
        moving = [factor for factor in factors(part) if factor.free]
        if moving and moving != [var(name)]:
            return None
        if moving:
            slopes.append(mul(*(factor for factor in factors(part) if not factor.free)))
    slope = add(*slopes)
    side = sign(slope)
    return (name, side, -add(*(part for part in summands(term) if not part.free)) / slope) if side else None


@dataclass(frozen=True)
class Domain:
    """The points at which every condition holds: a box of `spans`, cut by `others`.

    >>> x = var("x")
    >>> print(Domain((Condition(x, ">="), Condition(2 - x, ">="), Condition(x, "!="))))
    0 < x <= 2
    """

    conditions: tuple[Condition, ...] = ()

    @property
    def spans(self) -> dict[str, Span]:
        return self._parts[0]

    @property
    def others(self) -> tuple[Condition, ...]:
        """The conditions that the box does not express."""
        return self._parts[1]

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The conditions that only a point can be tested for. They are in neither `spans` nor `others`."""
        return tuple(condition for condition in self.conditions if isinstance(condition, Kind))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(condition.free for condition in self.conditions))

    @cached_property
    def scopes(self) -> frozenset[frozenset[str]]:
        """The names in the term of each condition."""
        return frozenset(condition.term.free for condition in self.conditions)

    def span(self, name: str) -> Span:
        return self.spans.get(name, Span())

    def where(self, *conditions: Condition) -> Domain:
        if not conditions and len(self._members) == len(self.conditions):
            return self
        return Domain(tuple(dict.fromkeys((*self.conditions, *conditions))))

    def states(self, condition: Condition) -> bool:
        """Whether this very condition is among its own."""
        return condition in self._members

    @cached_property
    def _members(self) -> frozenset[Condition]:
        return frozenset(self.conditions)

    def __hash__(self) -> int:
        return hash(self._members)

    def __reduce__(self) -> tuple[type[Domain], tuple[tuple[Condition, ...]]]:
        return Domain, (self.conditions,)

    def __str__(self) -> str:
        return printing.text(self)

    @cached_property
    def _parts(self) -> tuple[dict[str, Span], tuple[Condition, ...]]:
        spans: dict[str, Span] = {}
        absorbed: set[Condition] = set(self.kinds)
        for condition in sorted(self.conditions, key=lambda c: c.relation == "!="):
            if not condition.when and (found := threshold(condition.term)):
                name, side, end = found
                if (narrower := _narrowed(spans.get(name, Span()), condition.relation, side, end)) is not None:
                    spans[name] = narrower
                    absorbed.add(condition)
        return spans, tuple(c for c in dict.fromkeys(self.conditions) if c not in absorbed)


def _narrowed(span: Span, relation: str, side: int, end: Term) -> Span | None:
    """The part of `span` where `side*(x - end) relation 0`, or None if that is not known to be an interval."""
    above_low = 1 if span.low is None else sign(end - span.low)
    below_high = 1 if span.high is None else sign(span.high - end)
    if above_low is None or below_high is None or (relation == "!=" and above_low > 0 and below_high > 0):
        return None
    low, high, low_open, high_open = span.low, span.high, span.low_open, span.high_open
    if relation == "!=":
        return Span(low, high, low_open or above_low == 0, high_open or below_high == 0)
    if (side > 0 or relation == "==") and above_low >= 0:
        low, low_open = end, relation == ">" or (above_low == 0 and low_open)
    if (side < 0 or relation == "==") and below_high >= 0:
        high, high_open = end, relation == ">" or (below_high == 0 and high_open)
    return Span(low, high, low_open, high_open)
