"""Which rules to try for a sign or an identity in index notation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

from symgd.algebra.matrices.normal import Algebra, standard
from symgd.algebra.matrices.scalars import monomials, plainly
from symgd.algebra.matrices.sides import oriented, seam_of
from symgd.core.domain import Condition
from symgd.core.matrices.indexed import (
    atoms,
    cell,
    delta,
    determinant,
    dimension,
    fresh,
    indices,
    inverse,
    opened,
    outside_sums,
    renamed,
    summed,
)
from symgd.core.matrices.shapes import Shape, is_whole_power
from symgd.core.matrices.values import parts, pinned
from symgd.core.terms import ONE, Term, factors, mul, split_power, subterms, var
from symgd.kernel.matrices.conditions import (
    AsNumbers,
    AtEveryIndex,
    DefiniteMatrix,
    EachEntry,
    EqualParts,
    Multiplied,
    NonzeroBase,
    NormalEntries,
    RegularProduct,
    Setting,
    SummedLast,
    numbered,
)
from symgd.kernel.matrices.convexity import ConvexPiece
from symgd.kernel.matrices.questions import PinnedValues
from symgd.kernel.theorems import Claim, Rejected, Rule, premises
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.matrices import determinants, inverses
from symgd.search.matrices.instances import looks_zero
from symgd.search.matrices.kinks import by_cases, with_signs
from symgd.search.matrices.words import stored

_MAX_MATRICES = 6
_MAX_PLACINGS = 16
_FOLDS = ("product", "largest", "least")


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


def bounds_entries(setting: Setting) -> bool:
    """Whether an inequality is given for each entry of some array."""
    return any(c.relation in (">", ">=") and indices(c.term) for c in setting.given)


def _identities(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, setting = goal.condition.term, goal.setting
    yield NormalEntries()
    if any(c.relation == "!=" for c in setting.given) and any(map(seam_of, subterms(term))):
        yield from _off_kinks(goal, search)
    if bounds_entries(setting):
        yield from _on_one_side(goal, search)
    if facts := _positive_bases(goal, search):
        yield AsNumbers(facts, True)
    for matrix, i, transpose in product(_regular(setting), indices(term), (False, True)):
        row, column = opened(matrix)[0]
        rule = Multiplied(determinant(row, column, cell(matrix, column, row)) if transpose else matrix, i)
        if dimension(i) == dimension(matrix.args[0]) and first_by(search, goal, rule, NormalEntries()):
            yield rule
    has_determinant, has_inverse = determinants.has_sum(term), inverses.has_inverse_of_sum(term)
    if (has_determinant or has_inverse) and looks_zero(term, dict(setting.shapes), setting.domain, setting.given):
        yield from determinants.identities(goal, search) if has_determinant else ()
        yield from inverses.identities(goal, search) if has_inverse else ()
        yield from inverses.cases(goal)
    if search.effort is not LIGHT:
        yield AsNumbers(placed(goal, True), True)


def _on_one_side(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """Where the entries are bounded, a kink may have one piece only, as |x| has where x ≥ 0."""
    setting, pairs = goal.setting, []
    kinks = (t for t in parts(goal.condition.term) if t.op in ("abs", "sign", "max", "min", "if") and indices(t))
    for kink in islice(dict.fromkeys(numbered(Condition(t, "==")).term for t in kinks), _MAX_MATRICES):
        first = kink.args[0]
        for piece in {"abs": (first, -first), "sign": (ONE, -ONE), "if": kink.args[1:]}.get(kink.op, kink.args):
            part = setting.holds(kink - piece, "==")
            if theorem := search.by(part, AsNumbers(placed(part, False)), search.effort):
                search.learn(theorem)
                pairs.append((kink, piece))
                break
    if pairs:
        yield EqualParts(tuple(reversed(pairs)))


def _positive_bases(goal: AtEveryIndex, search: Search) -> tuple[Condition, ...]:
    """The laws of powers with a symbolic exponent, as in the gradient of ‖x‖_p, need a base that is not 0."""
    powers = (t for t in outside_sums(goal.condition.term) if t.op == "pow" and t.args[1].free)
    bases = (t for power in powers if not is_whole_power(power, goal.setting.domain) for t in factors(power.args[0]))
    bases = (t.args[0] if t.op == "pow" else t for t in bases)
    wanted = dict.fromkeys(Condition(base, ">") for base in bases if any(atoms(base)))
    return tuple(c for c in wanted if all(search.prove(need, search.effort) for need in goal.setting.goals([c])))


def _off_kinks(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    setting = goal.setting
    pairs = with_signs(goal.condition.term, setting)
    if not pairs or not first_by(search, goal, rule := EqualParts(tuple(pairs)), NormalEntries()):
        return
    for old, new in pairs:
        part = setting.holds(old - new, "==")
        tests = dict.fromkeys(oriented(t)[1] for t in filter(None, map(seam_of, outside_sums(part.condition.term))))
        wanted = [Condition(test, "!=") for test in tests]
        facts = tuple(c for c in wanted if all(search.prove(need, search.effort) for need in setting.goals([c])))
        search.learn(*filter(None, [by_cases(search, premises(part, AsNumbers(facts))[0])]))
        search.learn(*filter(None, [search.insist_by(part, AsNumbers(facts), MEDIUM)]))
    yield rule


def _signs(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, relation, domain = goal.condition.term, goal.condition.relation, goal.setting.domain
    facts = placed(goal, False)
    if relation in ("!=", ">") and (bases := _positive_bases(goal, search)):
        yield AsNumbers(bases)
    if facts or goal.condition.when or not any(atoms(term)):
        yield AsNumbers(facts)
    if term.op in _FOLDS:
        yield EachEntry()
    if term.op == "det":
        yield from _determinants(goal, search)
    if term.op == "pow" and relation == "!=":
        yield NonzeroBase()
    if term.op == "sum" and relation != "!=":
        yield from _sums(goal)
    normal = standard(term, domain)
    yield AsNumbers((*placed(goal, True), *_lemmas(goal, normal, search)), True)
    if normal is not term and (lemmas := _lemmas(goal, term, search)):
        yield AsNumbers((*facts, *lemmas))
    if term.op == "sum" and relation != "!=":
        yield SummedLast(tuple(range(len(opened(term)[0]))))
        if normal.op != "sum" and (flat := _flattened(term)) is not term:
            yield EqualParts(((term, flat),))
    if relation == "!=":
        yield from _diagonals(goal, search)
    if not indices(term):
        yield from determinants.signs(goal, search)


def placed(goal: AtEveryIndex, normal: bool) -> tuple[Condition, ...]:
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
            here = c.mapped(lambda t: renamed(t, dict(zip(free, at, strict=True))))  # noqa: B023
            if numbers(here) & wanted and numbered(here) in goal.setting.given:
                found.append(here)
    return tuple(dict.fromkeys(found))


def _lemmas(goal: AtEveryIndex, term: Term, search: Search) -> tuple[Condition, ...]:
    """The signs that can be proved of the sums, determinants and whole powers in a term."""
    setting, found = goal.setting, []
    nonzero = ("!=",) * (goal.condition.relation == "!=" or goal.condition.term.op == "abs")
    strict = (">",) * any(c.relation == ">" and indices(c.term) for c in setting.given)
    by_kind = {"sum": (*strict, ">="), "det": (">", *nonzero)} | dict.fromkeys(_FOLDS, (*strict, ">=", *nonzero))
    for part in outside_sums(term, *(guard.term for guard in goal.condition.when)):
        options = by_kind.get(part.op, nonzero * is_whole_power(part, setting.domain))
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
        elif bounds_entries(goal.setting):
            yield SummedLast(last)


def _flattened(term: Term) -> Term:
    """A sum, with the sums that are factors of its terms brought to the front."""
    over, body = opened(term)
    while inner := next((f for f in factors(body) if f.op == "sum"), None):
        more, part = opened(inner, body, *over)
        over, body = over + more, mul(part, *(f for f in factors(body) if f is not inner))
    return summed(body, *over)


def _regular(setting: Setting) -> list[Term]:
    """The determinants that are given not to be 0."""
    found = (c.term for c in setting.given if c.term.op == "det" and c.relation in (">", "!=") and not c.when)
    return [term for term in dict.fromkeys(found) if not indices(term)][:_MAX_MATRICES]


def pieces(term: Term, setting: Setting) -> tuple[Term, Term, tuple[Term, ...]]:
    """The row and the column of a determinant's matrix, and products that add up to its entry there."""
    (row, column), matrix = opened(term)
    return row, column, monomials(Algebra(setting.domain).normal(matrix), (row, column), setting.domain)


def identity(side: str) -> Term:
    """The determinant that stands for the identity matrix."""
    row, column = Shape(side, side).indices
    return determinant(row, column, delta(row, column))


def _determinants(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    term, setting = goal.condition.term, goal.setting
    yield from map(DefiniteMatrix, range(len(pieces(term, setting)[2])))
    if goal.condition.relation != "!=" or indices(term):
        return
    algebra, side = Algebra(setting.domain), dimension(term.args[0])
    row, column = fresh([side] * 2, term)
    if algebra.is_diagonal(cell(term, row, column), row, column):
        beside = delta(row, column) / stored(standard(cell(term, row, row), setting.domain))
        yield RegularProduct(determinant(row, column, beside), identity(side), identity(side))
        return
    if (regular := _regular(setting)) and standard(term, setting.domain) in (
        standard(m, setting.domain) for m in regular
    ):
        return
    if regular:
        yield from inverses.regularity(goal, search)
        yield from inverses.cases(goal)


def _bases(*products: Term) -> set[Term]:
    """The determinants among their factors."""
    return {base for term in products for base, _ in map(split_power, factors(term)) if base.op == "det"}


def _diagonals(goal: AtEveryIndex, search: Search) -> Iterator[Rule]:
    """On the diagonal of an invertible diagonal matrix, an entry times that of the inverse is 1, so it is not 0."""
    term, setting = goal.condition.term, goal.setting
    nonzero = (c.term for c in setting.given if c.term.op == "det" and c.relation in (">", "!=") and not c.when)
    for base in sorted(_bases(*(standard(t, setting.domain) for t in nonzero)), key=lambda t: t.key):
        (row, column), matrix = opened(stored(base), term)
        if not Algebra(setting.domain).is_diagonal(matrix, row, column):
            continue
        for i in (i for i in indices(term) if dimension(i) == dimension(row)):
            own = renamed(matrix, {row: i, column: i})
            unit = AsNumbers((Condition(own * inverse(row, column, matrix, i, i) - 1, "=="),))
            if theorem := search.by(setting.holds(own, "!="), unit, search.effort):
                search.learn(theorem)
                yield unit if theorem.claim == goal else AsNumbers((Condition(own, "!="),), True)
