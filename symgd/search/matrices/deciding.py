"""Proving or refuting a claim with shapes: by its rules, at small instances, and as a written-out formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from symgd.algebra.points import holds, sign
from symgd.core.balls import precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.core.matrices.indexed import determinant
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import MatrixFormula, Shape, Shapes, dimensions, require_well_formed
from symgd.core.matrices.values import names_in, pinned, whole_range
from symgd.core.terms import ZERO, Term, add, num
from symgd.kernel.formulas.bends import Chord
from symgd.kernel.formulas.claims import Counterexample, Equal, Pointwise, Sign
from symgd.kernel.formulas.curvature import Beta, Exceeded, IsConvex, Mu, level
from symgd.kernel.matrices.conditions import AtEveryIndex, RegularProduct, Setting
from symgd.kernel.matrices.convexity import ConvexPiece
from symgd.kernel.matrices.questions import AtSizes, EntryByEntry, EqualArrays, ForAllSizes, OtherSizes, entry_names
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Not, Rejected, Rule, Theorem, infer, premises
from symgd.search.effort import LIGHT, MEDIUM, Effort, Search
from symgd.search.formulas.convexity.witnesses import Surveyor
from symgd.search.formulas.deciding import settle_curvature, settle_statement
from symgd.search.formulas.domains import some_point
from symgd.search.formulas.signs.counterexamples import counterexample
from symgd.search.matrices import convexity, signs
from symgd.search.matrices.compositions import on_convex_set
from symgd.search.matrices.instances import chords, instances
from symgd.search.prover import Prover
from symgd.search.sampling import BITS

_INSTANCES, _FIRST_CHORDS = 200, 30
_LARGEST_SIDE, _MOST_ENTRIES, _FEW_ENTRIES = 6, 40, 10
Fair = Callable[[Instance], bool]


def with_shapes(search: Search) -> Search:
    """A search that also has the tactics for index notation."""
    return Prover(search.budget, {AtEveryIndex: signs.rules, ConvexPiece: convexity.rules})


def prove_part(search: Search, claim: AtEveryIndex | ConvexPiece) -> Theorem | None:
    """A claim that no rule has made, and that may therefore be malformed."""
    setting = claim.setting
    condition = claim.condition if isinstance(claim, AtEveryIndex) else Condition(claim.term, "==")
    require_well_formed(setting.shapes, (condition, *setting.given, *setting.domain.conditions))
    is_declared = isinstance(claim, AtEveryIndex) or set(claim.variables) <= dict(setting.shapes).keys()
    return with_shapes(search).insist(claim, MEDIUM) if is_declared else None


def prove_equal(search: Search, claim: EqualArrays, effort: Effort = LIGHT) -> Theorem | None:
    """For all sizes. A matrix that the answer inverts may be shown to have the reference as its inverse."""
    with suppress(Rejected):
        goals, reference = premises(claim, EntryByEntry()), claim.reference
        if not search.prove(goals[0], effort):
            return None
        if (side := reference.shape.rows) and side == reference.shape.columns and not reference.shape.is_product:
            beside = determinant(reference.shape.indices[0], reference.shape.indices[1], reference.term)
            rule = RegularProduct(beside, signs.identity(side), signs.identity(side))
            search.learn(*filter(None, (search.prove(g, effort) or search.by(g, rule, effort) for g in goals)))
    return search.by(claim, EntryByEntry(), effort)


def refute_equal(search: Search, claim: EqualArrays, is_fair: Fair = lambda instance: True) -> Theorem | None:
    """At small sizes and entries."""
    shapes, domain = dict(claim.shapes), Setting.of(claim.shapes, claim.on).domain
    for point in _points(shapes, domain) if claim.sides else ():
        if theorem := _refuted(claim, OtherSizes(), Counterexample(point)):
            return theorem
    used = (names_in(claim.answer) | names_in(claim.reference)).union(name for name in shapes if shapes[name].kind)
    for instance in instances(shapes, domain, used, _INSTANCES):
        search.budget.check()
        theorem = _refuted(claim, AtSizes(tuple(_entries(instance, shapes).items())), Counterexample({}))
        if theorem is not None and is_fair(instance):
            return theorem
    return None


def _points(shapes: Shapes, domain: Domain) -> Iterator[Mapping[str, Term]]:
    """Sizes and scalars."""
    yield from (instance.scalars for instance in instances(shapes, domain, frozenset(dimensions(shapes)), _INSTANCES))
    yield some_point(domain) or {}


def settle_equal(search: Search, claim: EqualArrays) -> Theorem | None:
    search = with_shapes(search)
    return prove_equal(search, claim) or refute_equal(search, claim) or insist_on_equal(search, claim)


def insist_on_equal(search: Search, claim: EqualArrays, may_refute: bool = True) -> Theorem | None:
    """By the scalar search: on the written-out entries, or on the formula for one entry."""
    theorem = _by_entries(search, claim, claim) or prove_equal(search, claim, MEDIUM)
    theorem = theorem or (_scalar_witness(search, claim, claim) if may_refute else None)
    return theorem if theorem and (may_refute or theorem.claim == claim) else None


def settle_bending(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    search, f = with_shapes(search), claim.f if isinstance(claim, IsConvex) else claim.of.f
    shapes, domain = dict(f.shapes), Setting.of(f.shapes, f.on).domain
    pairs = chords(shapes, domain, frozenset(shapes).union(dimensions(shapes)), f.variables, _INSTANCES)
    return (
        prove_bending(search, claim, LIGHT)
        or _by_chords(search, claim, f, islice(pairs, _FIRST_CHORDS))
        or _by_entries(search, claim, f)
        # A chord shows best that f is not convex. A β that is just too small fails only near one point.
        or (_by_chords(search, claim, f, pairs) if isinstance(claim, IsConvex) else None)
        or _scalar_witness(search, claim, f)
        or _by_chords(search, claim, f, pairs)
        or prove_bending(search, claim, MEDIUM)
        or _scalar_witness(search, claim, f, 2)
        or _scalar_witness(search, claim, f, 3)
    )


def prove_bending(search: Search, claim: IsConvex | AtMost[Beta] | AtLeast[Mu], effort: Effort) -> Theorem | None:
    """For all sizes. A constant is shared out among the pieces of the function."""
    if not isinstance(claim, IsConvex):
        with suppress(Rejected, SymgdError):
            goal, search.effort = premises(claim, ForAllSizes())[0], effort
            assert isinstance(goal, ConvexPiece)
            proofs = (search.by(goal, rule, effort) for rule in convexity.borrowing(goal, search))
            if theorem := next(filter(None, proofs), None):
                search.learn(theorem)
            elif effort is LIGHT:
                return None
    theorem = search.by(claim, ForAllSizes(), effort)
    return theorem or (on_convex_set(search, claim, effort) if isinstance(claim, IsConvex) else None)


def _entries(instance: Instance, shapes: dict[str, Shape]) -> dict[str, Term]:
    found = dict(instance.scalars)
    for name, rows in instance.arrays.items():
        for names, row in zip(entry_names(name, shapes[name], instance), rows, strict=True):
            found.update(zip(names, row, strict=True))
    return found


def _refuted(claim: Claim, rule: Rule, witness: Rule) -> Theorem | None:
    with suppress(Rejected):
        return infer(Not(claim), rule, lambda needed: [infer(needed[0], witness)])
    return None


def _by_chords(
    search: Search, claim: IsConvex | AtMost[Beta], f: Function, pairs: Iterable[tuple[Instance, Instance]]
) -> Theorem | None:
    shapes = dict(f.shapes)
    formula, side = MatrixFormula(f.term, Shape(), f.conditions), -1 if isinstance(claim, IsConvex) else 1
    beta = MatrixFormula(ZERO if isinstance(claim, IsConvex) else num(claim.value), Shape())  # type: ignore[arg-type]
    for first, second in pairs:
        search.budget.check()
        a, b = _entries(first, shapes), _entries(second, shapes)
        moving = {x for name in f.variables for row in entry_names(name, shapes[name], first) for x in row}
        middle, step = ({x: (b[x] + k * a[x]) / 2 for x in a if x in moving} for k in (1, -1))
        with suppress(SymgdError, Rejected):
            points = (first, second, AtSizes(tuple((a | middle).items())).instance(f.shapes))
            if not all(holds(point.conditions(formula), {}) for point in points):
                continue
            left, right, graph = (point.rows(formula)[0][0] for point in points)
            room = first.rows(beta)[0][0] * add(*(x**2 for x in step.values()))
            if sign(side * (left + right - 2 * graph) - room) == 1:
                data = AtSizes(tuple((x, value) for x, value in a.items() if x not in moving))
                if theorem := _refuted(claim, data, Exceeded(Chord(middle, step))):
                    return theorem
    return None


def forced(subject: EqualArrays | Function) -> AtSizes | None:
    """The rule that writes a question out, if its sizes are small numbers."""
    shapes, values = dict(subject.shapes), pinned(Setting.of(subject.shapes, subject.on).domain)
    if not values.keys() >= set(dimensions(shapes)):
        return None
    sized, moving = Instance(values, {}), subject.variables if isinstance(subject, Function) else ()
    sides = [(sized.size(shape.rows), sized.size(shape.columns)) for shape in shapes.values()]
    if max(map(max, sides)) > _LARGEST_SIDE and sum(a * b for a, b in sides) > _MOST_ENTRIES:
        return None
    return AtSizes(tuple((name, x) for name, x in values.items() if name not in moving))


def _by_entries(search: Search, claim: Claim, subject: EqualArrays | Function) -> Theorem | None:
    if (rule := forced(subject)) is None:
        return None
    with suppress(Rejected):
        written: Any = premises(claim, rule)[0]
        if isinstance(written, Equal):
            theorem = search.by(written, Pointwise(), LIGHT) or settle_statement(search, written, written.domain.free)
        else:
            theorem = settle_curvature(search, written)
        if theorem is not None:
            search.learn(theorem)
            return search.by(claim if theorem.claim == written else Not(claim), rule, MEDIUM)
    return None


def _scalar_witness(search: Search, claim: Claim, subject: EqualArrays | Function, side: int = 1) -> Theorem | None:
    """By the scalar search's quick look for a witness, at the sizes that are nearest to `side`."""
    if forced(subject) is not None:
        return None
    domain = Setting.of(subject.shapes, subject.on).domain
    ranges = {name: whole_range(name, domain) for name in dimensions(dict(subject.shapes))}
    rule = AtSizes(tuple((name, num(max(low, min(side, high or side)))) for name, (low, high) in ranges.items()))
    with suppress(Rejected):
        sized, most = Instance(dict(rule.values), {}), _MOST_ENTRIES if side == 1 else _FEW_ENTRIES
        if sum(sized.size(shape.rows) * sized.size(shape.columns) for _, shape in subject.shapes) <= most:
            (negation,) = premises(Not(claim), rule)
            assert isinstance(negation, Not)
            return next(filter(None, (_refuted(claim, rule, w) for w in _witnesses(search, negation.of))), None)
    return None


def _witnesses(search: Search, written: Any) -> Iterator[Rule]:
    if isinstance(written, Equal):
        conditions = [*written.needed, *(comparison.condition for comparison in written.comparisons)]
        sides = (side.free for comparison in written.comparisons for side in (comparison.left, comparison.right))
        names = sorted(written.domain.free.union(*sides, *(c.free for c in conditions)))
        for c in conditions:
            if point := counterexample(
                search.budget, Sign(c.term, c.relation, written.domain.where(*c.when)), False, (), names
            ):
                yield Counterexample(point)
        return
    question, beta = level(written)
    assert isinstance(beta, Term)
    with precision(BITS):
        evidence = Surveyor(search.budget, question, beta).witness(False, [])
    if evidence is not None:
        yield Exceeded(evidence)
