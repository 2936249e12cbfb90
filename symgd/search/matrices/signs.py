"""Which rules to try for a sign or an identity in index notation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

from symgd.algebra.matrices.normal import Algebra, standard
from symgd.algebra.matrices.scalars import plainly
from symgd.algebra.matrices.sides import seam_of
from symgd.core.conditions import Condition
from symgd.core.matrices.indexed import (
    atoms,
    delta,
    determinant,
    dimension,
    fresh,
    indices,
    opened,
    outside_sums,
    renamed,
    rewritten,
    summed,
)
from symgd.core.matrices.shapes import Shape
from symgd.core.matrices.sizes import is_whole_power
from symgd.core.matrices.values import pinned
from symgd.core.terms import Term, factors, split_power, subterms, var
from symgd.kernel.matrices.claims import AtEveryIndex, ConvexPiece, Setting, numbered
from symgd.kernel.matrices.equality import Multiplied, NormalEntries
from symgd.kernel.matrices.signs import (
    AsNumbers,
    Commuted,
    DefiniteMatrix,
    NonzeroBase,
    OnDiagonal,
    RegularProduct,
    SummedLast,
    cell,
    commuted,
    pieces,
)
from symgd.kernel.matrices.sizes import PinnedValues
from symgd.kernel.theorems import Claim, Rejected, Rule, premises
from symgd.search.effort import LIGHT, Search

_MAX_MATRICES = 6
_MAX_PLACINGS = 16


def rules(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, relation = goal.condition.term, goal.condition.relation
    if relation == "==":
        yield from _identities(goal, search)
    elif plainly(term, relation, goal.setting.domain):
        yield AsNumbers()
    else:
        yield from _signs(goal, search)
    yield from pinning(goal, term)


def pinning(goal: AtEveryIndex | ConvexPiece, term: Term) -> Iterator[Rule]:
    """The values that the domain forces on the names in a term."""
    used = {name.partition("@")[0].partition("#")[0] for name in term.free}
    values = tuple((name, x) for name, x in pinned(goal.setting.domain).items() if name in used)
    if any(name in term.free or x.integer == 1 for name, x in values):
        yield PinnedValues(values)


def first_by(search: Search, goal: Claim, rule: Rule, step: Rule) -> bool:
    """Whether `step` proves the first premise that the rule leaves, which the search then knows."""
    with suppress(Rejected):
        if theorem := search.by(premises(goal, rule)[0], step, search.effort):
            search.learn(theorem)
            return True
    return False


def stored(term: Term) -> Term:
    """A normal form as a certificate may hold it: with no inverse marked as symmetric."""
    return rewritten(term, lambda _: None)


def _identities(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, setting = goal.condition.term, goal.setting
    yield NormalEntries()
    if any(c.relation == "!=" for c in setting.given) and any(map(seam_of, subterms(term))):
        yield NormalEntries(off_kinks=True)
    for matrix, i, transpose in product(_regular(setting), indices(term), (False, True)):
        rule = Multiplied(matrix, i, transpose)
        if dimension(i) == dimension(matrix.args[0]) and first_by(search, goal, rule, NormalEntries()):
            yield rule
    if search.effort is not LIGHT:
        yield AsNumbers(_given(goal, True), True)


def _signs(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, relation, domain = goal.condition.term, goal.condition.relation, goal.setting.domain
    if (facts := _given(goal, False)) or goal.condition.when or not any(atoms(term)):
        yield AsNumbers(facts)
    if term.op == "det":
        yield from _determinants(goal)
    if term.op == "pow" and relation == "!=":
        yield NonzeroBase()
    if term.op == "sum" and relation != "!=":
        yield from _sums(goal)
    normal = standard(term, domain)
    yield AsNumbers((*_given(goal, True), *_lemmas(goal, normal, search)), True)
    if normal is not term and (lemmas := _lemmas(goal, term, search)):
        yield AsNumbers((*facts, *lemmas))
    if term.op == "sum" and relation != "!=":
        yield SummedLast(tuple(range(len(opened(term)[0]))))
    if relation == "!=":
        yield from _diagonals(goal.setting)


def _given(goal: AtEveryIndex, normal: bool) -> tuple[Condition, ...]:
    """The given conditions that bear on the goal, at its indices."""

    def numbers(c: Condition) -> set[Term]:
        terms = [standard(p.term, goal.setting.domain) if normal else p.term for p in (c, *c.when)]
        return {part for term in terms for part in outside_sums(term) if part.op == "var"}.union(atoms(*terms))

    def stems(c: Condition) -> set[str]:
        return {name for name in c.free if "@" not in name and "#" not in name}

    own, wanted, found = indices(*map(var, goal.condition.free)), numbers(goal.condition), []
    for c in (c for c in goal.setting.given if stems(c) & stems(goal.condition)):
        free = indices(*map(var, c.free))
        for at in islice(product(*([j for j in own if dimension(j) == dimension(i)] for i in free)), _MAX_PLACINGS):
            placed = c.mapped(lambda t: renamed(t, dict(zip(free, at, strict=True))))  # noqa: B023
            if numbers(placed) & wanted and numbered(placed) in goal.setting.given:
                found.append(placed)
    return tuple(dict.fromkeys(found))


def _lemmas(goal: AtEveryIndex, term: Term, search: Search) -> tuple[Condition, ...]:
    """The signs that can be proved of the sums, determinants and whole powers in a term."""
    setting, found = goal.setting, []
    nonzero = ("!=",) * (goal.condition.relation == "!=")
    for part in outside_sums(term):
        options = {"sum": (">=",), "det": (">", *nonzero)}.get(part.op, nonzero * is_whole_power(part, setting.domain))
        for relation in options:
            if plainly(part, relation, setting.domain):
                break
            if search.prove(setting.holds(stored(part), relation), search.effort):
                found.append(Condition(stored(part), relation))
                break
    return tuple(found)


def _sums(goal: AtEveryIndex) -> Iterator[Rule]:
    """With one or two indices summed last, a sum may be one of squares, or a semidefinite form."""
    positions = range(len(opened(goal.condition.term)[0]))
    for last in (*combinations(positions, 1), *combinations(positions, 2)):
        (inner,) = premises(goal, SummedLast(last))
        assert isinstance(inner, AtEveryIndex)
        if plainly(inner.condition.term, inner.condition.relation, goal.setting.domain):
            yield SummedLast(last)
        elif len(last) == 2:
            yield SummedLast(last, as_form=True)


def _regular(setting: Setting) -> list[Term]:
    """The determinants that are given not to be 0."""
    found = (c.term for c in setting.given if c.term.op == "det" and c.relation in (">", "!=") and not c.when)
    return [term for term in dict.fromkeys(found) if not indices(term)][:_MAX_MATRICES]


def identity(side: str) -> Term:
    """The determinant that stands for the identity matrix."""
    row, column = Shape(side, side).indices
    return determinant(row, column, delta(row, column))


def _determinants(goal: AtEveryIndex) -> Iterator[Rule]:
    term, setting = goal.condition.term, goal.setting
    yield from map(DefiniteMatrix, range(len(pieces(term, setting)[2])))
    if goal.condition.relation != "!=" or indices(term):
        return
    algebra, side = Algebra(setting.domain), dimension(term.args[0])
    row, k, column = fresh([side] * 3, term)
    if algebra.is_diagonal(cell(term, row, column), row, column):
        inverse = delta(row, column) / stored(standard(cell(term, row, row), setting.domain))
        yield RegularProduct(determinant(row, column, inverse), identity(side), identity(side))
        return
    if (regular := _regular(setting)) and standard(term, setting.domain) in (
        standard(m, setting.domain) for m in regular
    ):
        return
    yield from map(Commuted, range(len(list(commuted(term, setting))) if regular else 0))
    scale, core = algebra.primitive(standard(cell(term, row, column), setting.domain), row, column)
    regular = [m for m in regular if dimension(m.args[0]) == side]
    regular += [determinant(row, column, cell(m, column, row)) for m in regular]
    for left, right in product(regular[:_MAX_MATRICES], repeat=2):
        both = standard(summed(cell(left, row, k) * cell(right, k, column), k), setting.domain)
        if (found := algebra.primitive(both, row, column))[1] is core:
            yield RegularProduct(determinant(row, column, stored(found[0] / scale) * delta(row, column)), left, right)


def _diagonals(setting: Setting) -> Iterator[Rule]:
    nonzero = (c.term for c in setting.given if c.term.op == "det" and c.relation in (">", "!=") and not c.when)
    for base in (split_power(f)[0] for term in nonzero for f in factors(standard(term, setting.domain))):
        if base.op == "det":
            (row, column), matrix = opened(stored(base))
            is_new = setting.where(Condition(renamed(matrix, {column: row}), "!=")) != setting
            if is_new and Algebra(setting.domain).is_diagonal(matrix, row, column):
                yield OnDiagonal(stored(base))
