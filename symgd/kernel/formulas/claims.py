"""The claims about written-out formulas, those to which all others are reduced, and the signs that make a term regular.

A term is regular on a domain if it is defined, continuous or analytic there.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from symgd.algebra.intervals import evident, range_on
from symgd.algebra.points import holds, value_at
from symgd.algebra.rings import total_degree
from symgd.core.atoms import conditions_of, needs
from symgd.core.domain import Condition, Domain, three_ways
from symgd.core.exceptions import DomainError
from symgd.core.rewriting import as_branch, rebuild, substitute
from symgd.core.terms import ZERO, Term, compares
from symgd.kernel.theorems import Claim, Not, Record, Rule, require

Matrix: TypeAlias = tuple[tuple[Term, ...], ...]


class Sign(Claim):
    """`term relation 0` at each point of the domain where the term is defined."""

    term: Term
    relation: str
    domain: Domain


class Semidefinite(Claim):
    """The symmetric matrix is positive semidefinite at each point of the domain where its entries are defined."""

    matrix: Matrix
    domain: Domain


class Convex(Claim):
    """The term is defined on the domain, and convex on each segment in it along which only the variables change."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


class Differentiable(Claim):
    """The term is differentiable in the variables at each interior point of the domain."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


class Curved(Claim):
    """For each value of the other names: the domain is a convex set, `term` is convex on it, and `smooth`, if there
    is one, is differentiable on its relative interior."""

    term: Term
    smooth: Term | None
    variables: tuple[str, ...]
    domain: Domain


_JUMPS = ("if", "sign")


def _goals(conditions: Iterable[Condition], domain: Domain) -> list[Sign]:
    pending = [(c, domain.where(*c.when)) for c in conditions if not (domain.states(c) or c.holds_by_form)]
    return [Sign(c.term, c.relation, where) for c, where in pending if not evident(c, where)]


def defined(term: Term, domain: Domain, given: Term = ZERO) -> list[Sign]:
    """The term is defined wherever `given` is, on the domain."""
    known = set(conditions_of(given))
    return _goals((c for c in conditions_of(term) if c not in known), domain)


def satisfied(conditions: Iterable[Condition], domain: Domain, values: Mapping[str, Term] | None = None) -> list[Sign]:
    """The conditions are defined and true on the domain, after `values` (which are defined there) are put in."""
    goals = []
    for condition in conditions:
        if values or not domain.states(condition):
            goals += _goals((substituted(c, values or {}) for c in (*_needs(condition), condition)), domain)
    return goals


def meaningful(condition: Condition, domain: Domain) -> list[Sign]:
    """The condition and its guards are defined on the domain."""
    return _goals((c for c in _needs(condition) if Condition(c.term, c.relation) not in domain.conditions), domain)


def _needs(condition: Condition) -> Iterator[Condition]:
    """What a condition and its guards need to be defined, each where the guards before it hold."""
    for index, guard in enumerate(condition.when):
        yield from (need.provided(*condition.when[:index]) for need in _needs(guard))
    yield from (need.provided(*condition.when) for need in conditions_of(condition.term))


def substituted(condition: Condition, values: Mapping[str, Term]) -> Condition:
    """A comparison that becomes undefined everywhere is false."""
    guards = tuple(substituted(guard, values) for guard in condition.when)
    try:
        return Condition(substitute(condition.term, values), condition.relation, guards)
    except DomainError:
        return Condition(ZERO, ">", guards)


def is_affine(term: Term, names: Collection[str]) -> bool:
    return term.degree in (0, 1) or total_degree(term, names) in (0, 1)


def first_test(term: Term, names: Collection[str], jumps_only: bool = False) -> Term | None:
    """The test of an outermost kink that depends on `names`, and holds no such kink itself."""
    seen, stack = set(), [term]
    while stack:
        t = stack.pop()
        if t in seen or t.degree is not None or t.free.isdisjoint(names):
            continue
        seen.add(t)
        pieces = as_branch(t) if t.op in _JUMPS or not jumps_only else None
        if pieces is not None and not pieces.args[0].free.isdisjoint(names):
            return first_test(pieces.args[0], names, jumps_only) or pieces.args[0]
        stack.extend(reversed(t.args))
    return None


@lru_cache(maxsize=4096)
def settled(term: Term, domain: Domain) -> Term:
    """The term on this domain, with each kink replaced by its branch where intervals show which one that is."""

    @cache
    def visit(t: Term) -> Term:
        return t if t.degree is not None else choose(t) or rebuild(t, [visit(a) for a in t.args])

    def choose(t: Term) -> Term | None:
        if (pieces := as_branch(t)) is None:
            return None
        value = range_on(visit(pieces.args[0]), domain)
        if value.satisfies(pieces.value):
            return visit(pieces.args[1])
        # The branches of abs, max and min agree where the test is zero.
        return visit(pieces.args[2]) if value.violates(pieces.value if t.op in _JUMPS else ">") else None

    return visit(term)


def continuous(term: Term, names: Collection[str], domain: Domain, depth: int = 0) -> list[Sign]:
    """The term is defined on the domain and continuous there in `names`: its pieces are, and they meet."""
    goals = defined(term, domain)
    term = settled(term, domain)
    test = first_test(term, names, jumps_only=True)
    if test is None:
        return goals
    if depth > 6:
        return [Sign(ZERO, ">", domain)]
    above, edge, below = (domain.where(side) for side in three_ways(test))
    goals += defined(test, domain) + continuous(settled(term, edge), names, edge, depth + 1)
    for side, weak in ((above, Condition(test, ">=")), (below, Condition(-test, ">="))):
        piece = settled(term, side)
        goals += continuous(piece, names, domain.where(weak), depth + 1)
        goals.append(Sign(piece - settled(term, edge), "==", edge))
    return goals


def analytic(term: Term, names: Collection[str], domain: Domain) -> list[Sign]:
    """The term is analytic in `names` near each point of the domain, and `derivative` gives its derivatives there."""
    return _goals(strict_needs(term, names), domain)


def strict_needs(term: Term, names: Collection[str]) -> list[Condition]:
    """What makes the term analytic in `names` near a point. Each is defined wherever those before it hold."""
    return list(dict.fromkeys(_strict_needs(term, frozenset(names), (), set())))


def _strict_needs(
    term: Term, names: frozenset[str], guards: tuple[Condition, ...], seen: set[tuple[Term, tuple[Condition, ...]]]
) -> Iterator[Condition]:
    if term.degree is not None or (term, guards) in seen:
        return
    seen.add((term, guards))
    if term.free.isdisjoint(names):
        yield from (c.provided(*guards) for c in conditions_of(term))
        return
    for index, argument in enumerate(term.args):
        inner = guards
        if term.op == "if" and index:
            taken = Condition(term.args[0], term.value)
            inner += (taken if index == 1 else taken.negated(),)
        yield from _strict_needs(argument, names, inner, seen)
    pieces = as_branch(term)
    if pieces is not None and not pieces.args[0].free.isdisjoint(names):
        yield Condition(pieces.args[0], "!=", guards)
    for need in needs(term.op, term.args):
        is_plain = need.term.rational and compares(need.term.value, need.relation)
        if not need.when and not is_plain:
            yield Condition(need.term, need.relation.replace(">=", ">"), guards)


class Comparison(Record):
    left: Term
    relation: Literal["<", "<=", ">", ">=", "==", "!="]
    right: Term

    @property
    def condition(self) -> Condition:
        return Condition.comparing(self.left, self.relation, self.right)


class Holds(Claim):
    """Each comparison is true at each point of the domain where its sides are defined."""

    comparisons: tuple[Comparison, ...]
    domain: Domain
    public = True

    @property
    def needed(self) -> tuple[Condition, ...]:
        return ()


class Equal(Claim):
    """The two have one shape. On the domain, `needed` holds, and the answer equals the reference where that is defined.

    `needed` is what the answer needs, as it was written, to be defined. A scalar is a matrix with one entry.
    """

    answer: Matrix
    reference: Matrix
    domain: Domain
    needed: tuple[Condition, ...] = ()
    public = True

    @property
    def fits(self) -> bool:
        return list(map(len, self.answer)) == list(map(len, self.reference))

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        require(self.fits, "the shapes differ")
        rows = zip(self.answer, self.reference, strict=True)
        return tuple(Comparison(a, "==", b) for pair in rows for a, b in zip(*pair, strict=True))


class Pointwise(Rule):
    """A comparison is the sign of a difference."""

    def premises(self, claim: Holds | Equal) -> list[Claim]:
        domain, comparisons = claim.domain, claim.comparisons
        conditions = [*(comparison.condition for comparison in comparisons), *claim.needed]
        signs: list[Claim] = [Sign(c.term, c.relation, domain.where(*c.when)) for c in conditions]
        for index, need in enumerate(claim.needed):
            require(type(need) is Condition, "not a comparison")
            signs += meaningful(need, domain.where(*claim.needed[:index]))
        for c in comparisons if isinstance(claim, Equal) else ():
            signs += defined(c.left, domain.where(*claim.needed), c.right)
        return signs


class Counterexample(Rule, eq=False):
    """A point of the domain at which something needed fails, or a comparison is defined and false."""

    point: Mapping[str, Term]

    def premises(self, claim: Not[Holds] | Not[Equal]) -> list[Claim]:
        require(self.failure(claim.of) is not None, "the claim holds there")
        return []

    def failure(self, claim: Holds | Equal) -> Condition | Comparison | None:
        require(not any(value.free for value in self.point.values()), "not a point")
        point = {name: value_at(value, {}) for name, value in self.point.items()}
        require(holds(claim.domain.conditions, point), "outside the domain")
        unmet = (need for need in claim.needed if not holds([need], point))
        sides = {c: (*conditions_of(c.left), *conditions_of(c.right)) for c in claim.comparisons}
        false = (c for c, needed in sides.items() if holds((*needed, c.condition.negated()), point))
        return next(unmet, None) or next(false, None)


class OtherShape(Rule):
    """Arrays of different shapes are not equal."""

    def premises(self, claim: Not[Equal]) -> list[Claim]:
        require(not claim.of.fits, "the shapes agree")
        return []
