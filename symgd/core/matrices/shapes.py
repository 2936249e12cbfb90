"""Declared shapes, what makes a term in index notation well formed under them, and what it needs to be defined."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from symgd.core.atoms import apply, needs, rational_sign
from symgd.core.domain import Condition, Domain, Kind, sign
from symgd.core.exceptions import InputError
from symgd.core.matrices.indexed import BINDERS, TIMES, cell, determinant, dimension, index, indices, lead, opened
from symgd.core.terms import ONE, PI, Term, compares, split_coefficient, subterms, summands, var

SYMMETRIC, SEMIDEFINITE, DEFINITE = "symmetric", "positive semidefinite", "positive definite"


@dataclass(frozen=True)
class Shape:
    """Rows and columns, each a name or a number as text, or None where there is just one."""

    rows: str | None = None
    columns: str | None = None
    kind: str = ""
    """Of a declared matrix: empty, `SYMMETRIC`, `SEMIDEFINITE` or `DEFINITE`."""

    @property
    def dimensions(self) -> tuple[str, ...]:
        return tuple(name for name in (self.rows, self.columns) if name)

    @property
    def sides(self) -> tuple[tuple[Term, ...], ...]:
        """The indices of the row, numbered 0, 2, ..., and of the column, 1, 3, .... Only a product has several."""
        names = (side.split(TIMES) if side else () for side in (self.rows, self.columns))
        return tuple(tuple(index(name, 2 * k + at) for k, name in enumerate(side)) for at, side in enumerate(names))

    @property
    def indices(self) -> tuple[Term, ...]:
        """The free indices in the formula for an entry."""
        return self.sides[0] + self.sides[1]

    @property
    def is_product(self) -> bool:
        return any(TIMES in side for side in self.dimensions)

    def __str__(self) -> str:
        return f"{self.rows or 1} x {self.columns or 1}" if self.dimensions else "scalar"


Shapes = Mapping[str, Shape]
Declared = tuple[tuple[str, Shape], ...]
"""Shapes as a claim holds them."""


def dimensions(shapes: Shapes) -> tuple[str, ...]:
    """The dimensions that have a name."""
    return tuple(dict.fromkeys(name for shape in shapes.values() for name in shape.dimensions if not name.isdigit()))


def require_well_formed(declared: Declared, parts: Iterable[Term | Condition], of: Shape | None = None) -> None:
    """Each name is used as it is declared, and each index is bound once or free: in a term, one `of` its shape."""
    shapes = dict(declared)
    sizes = dimensions(shapes)

    def expect(fact: object) -> None:
        if not fact:
            raise InputError("a formula does not fit the declared shapes")

    @cache
    def visit(t: Term, scope: frozenset[Term]) -> None:
        count, at = BINDERS.get(t.op, 0), t.args if t.op == "delta" else t.args[1:] if t.op == "entry" else ()
        if count:
            bound, at = t.args[:count], t.args[count + 1 :]
            expect(len(set(bound) - scope) == count and all("#" in i.value for i in bound))
            expect(len({dimension(i) for i in (*bound, *at)}) == 1)
            visit(t.args[count], scope.union(bound))
        elif t.op == "entry":
            shape = shapes.get(t.args[0].value, Shape())
            expect(tuple(map(dimension, at)) == shape.dimensions and t.value == shape.kind)
        elif t.op == "delta":
            expect(at[0] is not at[1] and dimension(at[0]) == dimension(at[1]))
        elif t.op == "var":
            expect(t.value in sizes or shapes.get(t.value) == Shape())
        else:
            for argument in t.args:
                visit(argument, scope)
        expect(scope.issuperset(at))
        expect(all(re.fullmatch("[1-9][0-9]*", side) or side in sizes for side in map(dimension, scope)))

    expect(not any(shape.is_product for shape in shapes.values()))
    expect(len(shapes) == len(declared) and shapes.keys().isdisjoint(sizes))
    expect(all(re.fullmatch(r"[^@#~\d[][^@#~[]*", name) and TIMES not in name for name in (*shapes, *sizes)))
    for shape in (*shapes.values(), of or Shape()):
        sides = (part for side in (shape.rows, shape.columns) if side is not None for part in side.split(TIMES))
        expect(all(re.fullmatch(r"[1-9][0-9]*|\D.*", side) for side in sides))
        expect(shape.kind in ("", SYMMETRIC, SEMIDEFINITE, DEFINITE))
        expect(not shape.kind or shape.columns == (shape.rows or 0))
    for part in parts:
        if isinstance(part, Term):
            visit(part, frozenset(of.indices if of else ()))
        else:
            visit(part.subject if isinstance(part, Kind) else part.term, frozenset(indices(part.term)))
            expect(not any(guard.when or isinstance(guard, Kind) for guard in part.when))
            for guard in part.when:
                visit(guard.term, frozenset(indices(guard.term)))


@dataclass(frozen=True)
class MatrixFormula:
    """`term` is the entry at `shape.indices`, wherever each condition holds for all values of its free indices."""

    term: Term
    shape: Shape
    conditions: tuple[Condition, ...] = ()
    is_indexed = True


def of_scalars(domain: Domain) -> Domain:
    """Without the conditions in index notation."""
    return Domain(tuple(c for c in domain.conditions if not any("@" in name or "#" in name for name in c.free)))


def with_sizes(domain: Domain, sizes: Iterable[str]) -> Domain:
    """The domain, knowing that each size is a whole number of at least 1. It says nothing of arrays."""
    facts = ((Condition(var(name) - 1, ">="), Kind(var(name), "integer")) for name in sizes)
    return of_scalars(domain).where(*(condition for pair in facts for condition in pair))


def is_whole(term: Term, domain: Domain) -> bool:
    """Whether the term is a polynomial with whole coefficients, in names that are whole."""
    if term.op == "var":
        span = domain.span(term.value)
        if span.low is not None and span.low is span.high:
            return span.low.integer is not None
        # A size is declared whole, and a wave says so of a symbol that is an integer, even or odd.
        waves = (apply(wave, PI * term / period) for wave, period in (("sin", 1), ("sin", 2), ("cos", 2)))
        return Kind(term, "integer") in domain.conditions or any(Condition(w, "==") in domain.conditions for w in waves)
    if term.op == "pow":
        return (term.args[1].integer or 0) > 0 and is_whole(term.args[0], domain)
    return term.integer is not None or (term.op in ("add", "mul") and all(is_whole(a, domain) for a in term.args))


def is_whole_power(term: Term, domain: Domain) -> bool:
    """Whether the term is like t^n. Scalar algebra would take its base for one that is not negative."""
    return term.op == "pow" and bool(term.args[1].free) and is_whole(term.args[1], domain)


def whole_power_needs(base: Term, exponent: Term, domain: Domain) -> tuple[Condition, ...]:
    """Under a whole exponent any base will do, but for 0 under a negative one."""
    parts = [split_coefficient(part) for part in summands(exponent)]
    large = ((low := domain.span(name).low) is not None and sign(low - 1) in (0, 1) for name in exponent.free)
    grows = all(rest is ONE or weight > 0 for weight, rest in parts) and all(large)
    if (grows and sum(weight for weight, _ in parts) >= 0) or base.rational or Condition(base, ">").positive_by_form:
        return ()
    return (Condition(exponent, ">=", when=(Condition(base, "=="),)),)


def needed(term: Term, domain: Domain, *avoid: Term) -> list[Condition]:
    """What the operations in a term need. Each condition is defined wherever those before it hold."""
    found: list[Condition] = []

    @cache
    def visit(t: Term, guards: tuple[Condition, ...]) -> None:
        own = whole_power_needs(t.args[0], t.args[1], domain) if is_whole_power(t, domain) else needs(t.op, t.args)
        if t.op in BINDERS:
            over, body = opened(t, *avoid, *(guard.term for guard in guards))
            visit(body, guards)
            if t.op == "inverse":
                own = (Condition(determinant(over[0], over[1], body), "!="),)
            elif t.op == "hardmax":
                own = (Condition(lead(t), "!="),)
            elif t.op in ("λmax", "λmin"):
                own = (Condition(body - cell(t, over[1], over[0]), "=="),)
        elif t.op == "if":
            taken = Condition(t.args[0], t.value)
            for argument, more in zip(t.args, ((), (taken,), (taken.negated(),)), strict=True):
                visit(argument, (*guards, *more))
        else:
            for argument in t.args:
                visit(argument, guards)
        found.extend(need.provided(*guards) for need in own if not is_trivial(need))

    visit(term, ())
    return list(dict.fromkeys(found))


def is_trivial(c: Condition) -> bool:
    is_true = c.positive_by_form or (c.term.op == "num" and compares(c.term.value, c.relation))
    return is_true and not isinstance(c, Kind)


def requirements(term: Term, conditions: Iterable[Condition], domain: Domain) -> list[Condition]:
    """The conditions, each after what it needs itself, and then what the term needs. No list of them is trusted."""
    found = []
    for c in conditions:
        for k, part in enumerate((*c.when, c)):
            # A guard has no guards of its own, and is defined where those before it hold.
            found += [need.provided(*c.when[:k]) for need in needed(part.term, domain, *(g.term for g in c.when))]
        found += [] if is_trivial(c) else [c]
    return [*found, *needed(term, domain)]


def partial_operations(*terms: Term) -> set[Term]:
    """The subterms that are not plainly defined for all values of their arguments."""
    own = ((t, needs(t.op, t.args, rational_sign)) for t in subterms(*terms))
    always = ("inverse", "hardmax")
    return {t for t, wanted in own if t.op in always or any(c.free and not c.positive_by_form for c in wanted)}


def guards_nothing(choice: Term) -> bool:
    """Whether both branches of an `if` term are defined wherever its test is."""
    return partial_operations(*choice.args[1:]) <= partial_operations(choice.args[0])
