"""The formulas of a gradient and a Hessian, with a case of its own wherever the usual rules go wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement, islice

import sympy

from symgd.algebra.derivatives import derivative
from symgd.algebra.germs import partial
from symgd.algebra.intervals import evident
from symgd.algebra.joints import seams
from symgd.algebra.kinks import kinks_of, may_jump
from symgd.algebra.series import Singular
from symgd.calculus.active_pieces import ActivePiece, unless_flat
from symgd.calculus.nearby import require_slopes_nearby
from symgd.calculus.piecing import Allowance
from symgd.calculus.ridges import Ridge
from symgd.calculus.seams import clusters, linked, primitive
from symgd.calculus.strata import MAX_CASES, Case, Region, Survey, TooManyCases, substituted
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ONE, ZERO, Term, add, branch, compares, split_coefficient, subterms, summands, var
from symgd.inputs.objective import Objective
from symgd.symbolic.conversion import to_result

By = tuple[str, ...]
Symbols = Mapping[str, sympy.Expr]
Fixes = list[tuple[Region, dict[By, Term | None]]]
Examined = tuple[dict[By, Term], Fixes]
"""The usual formula of each entry, and the regions in which some are not right."""
_FEW_SEAMS = 5
"""The most seams whose crossings are examined."""
_MOST_ENTRIES = 1200
"""The most entries that are examined for one part, counting each once in every case."""
_FEW_ENTRIES = 45
"""The same for the edges of powers such as xᵃ·yᵇ, where each exponent multiplies the cases."""
_FEW_WAYS = 64


@dataclass(frozen=True)
class Mended:
    """`usual`, except in some regions. None stands for no value."""

    usual: Term
    exceptions: tuple[tuple[Region, Term | None], ...] = ()

    @property
    def gaps(self) -> list[Region]:
        return [region for region, value in self.exceptions if value is None]

    def to_sympy(self, symbols: Symbols) -> sympy.Expr:
        usual = to_result(self.usual, symbols)
        if not self.exceptions:
            return usual
        cases = [
            (sympy.nan if value is None else to_result(value, symbols), sympy.And(*(_test(symbols, c) for c in region)))
            for region, value in self.exceptions
        ]
        rest = usual.args if isinstance(usual, sympy.Piecewise) else [(usual, True)]
        taken = {test for _, test in cases}
        pieces = [piece for piece in rest if piece[1] not in taken]
        for value, test in reversed(cases):
            # SymPy's `subs` joins neighbours of one value, and takes exponential time to multiply out their tests.
            if pieces and pieces[0][0] == value and any(isinstance(c, sympy.And) for c in (test, pieces[0][1])):
                pieces = [(sympy.Piecewise(*pieces, evaluate=False), True)]
            pieces.insert(0, (value, test))
        return sympy.Piecewise(*pieces, evaluate=False)


def _test(symbols: Symbols, condition: Condition) -> sympy.Basic:
    right = -add(*(part for part in summands(condition.term) if not part.free))
    left, relation = condition.term + right, condition.relation
    if all(split_coefficient(part)[0] < 0 for part in summands(left)):
        left, right, relation = -left, -right, relation.replace(">", "<")
    return sympy.Rel(to_result(left, symbols), to_result(right, symbols), relation, evaluate=False)


def derivative_formulas(objective: Objective, order: int, subgradients: bool = True) -> dict[By, list[Mended]]:
    """The partial derivatives of one order, each as a sum. Without `subgradients`, a real kink has no first ones."""
    objective = objective.formal
    names, domain = objective.variables, objective.domain
    entries = list(combinations_with_replacement(names, order))
    term = _inside(objective.term, names, objective.on)
    rough = add(*(part for part in summands(term) if _seams(part, names, domain)))
    smooth = term - rough
    usual = {by: [reduce(derivative, by, smooth)] for by in entries}
    special: dict[By, list[Mended]] = {by: [] for by in entries}
    if rough is not ZERO:
        # Each row of a model may bring a condition that always holds, and every case would test them all.
        domain = Domain(tuple(c for c in domain.conditions if c.when or not evident(c, Domain())))
        for by, part in _Mender(names, domain, rough, order, subgradients and order == 1).parts():
            if part.exceptions:
                special[by].append(part)
            else:
                usual[by].append(part.usual)
    return {by: [Mended(add(*usual[by])), *special[by]] for by in entries}


def _inside(term: Term, names: Sequence[str], on: Domain) -> Term:
    """Without the kinks that lie on an edge of `on`, where the slope is that from inside."""
    kinks = kinks_of(term, names) if on.conditions else {}

    def rule(t: Term) -> Term | None:
        if t not in kinks or may_jump(t) or (choice := as_branch(t)) is None:
            return None
        sides = [side for side in (1, -1) if evident(Condition(side * kinks[t], ">="), on)]
        return transform(choice.args[1 if compares(sides[0], choice.value) else 2], rule) if len(sides) == 1 else None

    return transform(term, rule) if kinks else term


def _seams(term: Term, names: Sequence[str], domain: Domain) -> set[Term]:
    return {primitive(seam)[1] for seam in seams(term, domain, names)}


class _Mender:
    """The derivatives of the summands that have a kink, or a root that may reach 0."""

    def __init__(self, names: By, domain: Domain, term: Term, order: int, subgradients: bool) -> None:
        self._names, self._domain, self._term = names, domain, term
        self._order, self._subgradients = order, subgradients
        self._outer: dict[tuple[Term, By], Examined] = {}
        kinks = kinks_of(term, names)
        self._any_choice_will_do = _is_regular(term, names)
        simple = not any(may_jump(kink) or len(kinks_of(kink, names)) > 1 for kink in kinks)
        self._right_on_kinks = subgradients and (simple or self._any_choice_will_do)
        self._active = ActivePiece(term, names, order)
        untie = self._right_on_kinks and not self._any_choice_will_do
        self._usual = self._active if untie else ActivePiece(term, names, order, list(kinks))

    def parts(self) -> Iterator[tuple[By, Mended]]:
        for group in linked(self._term, lambda part: part.free.intersection(self._names)):
            parts = self._separated(group)
            for part in parts:
                shared = self._across_planes(part, len(parts) > 2) if len(parts) > 1 else None
                usual, found = shared or self._examined(part)
                for by in usual:
                    yield by, Mended(usual[by], tuple((region, fix[by]) for region, fix in found if by in fix))

    def _separated(self, group: Term) -> list[Term]:
        """Parts that are examined one by one: those whose seams are too many to cross, or cannot cancel."""
        names = self._names
        parts = [p for one in clusters(group, names) for p in ([one] if kinks_of(one, names) else summands(one))]
        if len(parts) == 1 or len(_seams(group, names, self._domain)) > _FEW_SEAMS:
            return parts
        # Kinks along planes that are not parallel never cancel.
        normals = {part: Ridge.of(part, names).direction(names) for part in parts}
        if None in normals.values() or not self._only_kinks(group):
            return [group]
        return [add(*(p for p in parts if normals[p] == normal)) for normal in dict.fromkeys(normals.values())]

    def _only_kinks(self, part: Term) -> bool:
        ties = {primitive(test)[1] for test in kinks_of(part, self._names).values()}
        return _seams(part, self._names, self._domain) <= ties and not _has_root(part, self._names)

    def _entries(self, part: Term) -> list[By]:
        pairs = combinations_with_replacement((name for name in self._names if name in part.free), self._order)
        return [by for by in pairs if any(summand.free.issuperset(by) for summand in summands(part))]

    def _examined(self, part: Term) -> Examined:
        usual = {by: _pruned(self._usual.partial(by, part)) for by in self._entries(part)}
        return usual, self._exceptions(part, tuple(name for name in self._names if name in part.free), usual)

    def _across_planes(self, part: Term, many: bool) -> Examined | None:
        """By the chain rule from an outer function, which is examined once for all the parts that share it."""
        bounded = any(c.free <= part.free for c in self._domain.conditions)
        if bounded or (self._right_on_kinks and self._only_kinks(part)):
            return None
        ridge = Ridge.of(part, self._names)
        outer, targets = ridge.with_open_targets() if many else (ridge.outer, {})
        if (key := (outer, tuple(ridge.forms))) not in self._outer:
            self._outer[key] = _Mender(key[1], Domain(), outer, self._order, False)._examined(outer)
        usual, found = self._outer[key]
        if self._subgradients and any(None in fix.values() for _, fix in found):
            return None
        chains = {by: [link for link in ridge.chain(by) if link[1] in usual] for by in self._entries(part)}
        with suppress(DomainError):
            return _chained((usual, found), chains, {**ridge.forms, **targets})
        return None

    def _exceptions(self, part: Term, names: By, usual: dict[By, Term]) -> Fixes:
        domain, kinks = self._domain, kinks_of(part, names)
        ties = list(dict.fromkeys(primitive(test)[1] for test in kinks.values()))
        if self._right_on_kinks and self._only_kinks(part):
            return []
        if len(ties) > _FEW_SEAMS:
            return self._on_every_tie(kinks, usual)
        # The point's own coordinates need names, to be told from the variables that move away from it.
        point = {name: var(f"{name}#") for name in names}
        back = {f"{name}#": var(name) for name in names}
        near = Domain(tuple(c for c in domain.conditions if c.free <= part.free))
        start = Case(Domain(substituted(near.conditions, point)))
        try:
            exponents = {name for t in subterms(part) if t.op == "pow" for name in t.args[1].free}
            costly = not kinks and len(part.free) > 3 and len(exponents) > (0 if self._order > 1 else 2)
            cases = min(MAX_CASES, (_FEW_ENTRIES if costly else _MOST_ENTRIES) // len(usual))
            found = Survey(lambda case: self._fixes(case, part, point, near, usual) or None, cases).answers(start)
        except (TooManyCases, LimitError):
            return self._on_every_tie(kinks, usual)
        return [
            (
                substituted(region, back),
                {by: value and substitute(value, back) for by, value in fix.items()},
            )
            for region, fix in found
        ]

    def _on_every_tie(self, kinks: dict[Term, Term], usual: dict[By, Term]) -> Fixes:
        """Claims nothing on kinks that are too many to examine. Within one `max`, only a tie for the top is a kink."""
        if self._right_on_kinks:
            return []
        users = Counter(inner for t in subterms(self._term) for inner in t.args)
        tops, regions = dict[Term, Term](), []
        for kink, test in reversed(kinks.items()):
            top = tops.get(kink, kink)
            if kink.op in ("max", "min"):
                tops |= {inner: top for inner in kink.args if inner.op == kink.op and users[inner] == 1}
            tie = tuple(Condition(u, "==") for u in (primitive(test)[1], top - kink) if u is not ZERO)
            # A test that stays at 0, as behind units that are all off, is no kink.
            moving = list(islice(_where_one(unless_flat(test, self._names, ONE, ZERO)), _FEW_WAYS))
            regions += [(*tie, *way) for way in moving] if len(moving) < _FEW_WAYS else [tie]
        return [(region, dict.fromkeys(usual)) for region in dict.fromkeys(regions)]

    def _fixes(
        self, case: Case, part: Term, point: dict[str, Term], domain: Domain, usual: dict[By, Term]
    ) -> dict[By, Term | None]:
        """The entries whose usual formula is not right in one case."""
        names, true = tuple(point), dict[By, "Term | None"].fromkeys(usual)
        try:
            germ = case.germ(part, names, point, domain)
        except DomainError:
            return {}
        except Undecided:
            return true
        with suppress(Singular):
            germ.series().at(germ.term)
            return {}
        kinks = kinks_of(germ.settled(germ.term), names)
        try:
            given = {by: _value(case, usual[by], point) for by in usual}
            # Substituting one name after another may cancel an undefined factor, and so hide a gap.
            hidden = [by for by in usual if given[by] is None and len(names) > 1 and _cancels(case, usual[by], point)]
            if self._subgradients and not any(map(may_jump, kinks)):
                untied = usual if self._right_on_kinks else {by: self._active.partial(by, part) for by in usual}
                true = {by: _value(case, untied[by], point) for by in usual}
        except Undecided:
            return true
        if None in true.values():
            try:
                jet = germ.shown(self._order, Allowance()) if kinks else germ.jet(self._order)
                if self._order > 1:
                    require_slopes_nearby(germ)
                true = {by: partial(jet, names, by) for by in usual}
            except (DomainError, Undecided) as error:
                if not kinks and isinstance(error, Undecided):
                    return {}
        return {by: true[by] for by in usual if by in hidden or not _same(case, true[by], given[by])}


def _chained(outer: Examined, chains: Mapping[By, list[tuple[Term, By]]], values: Mapping[str, Term]) -> Examined:
    """Weighted sums of an outer function's entries, at some values of its names."""
    usual = {inner: substitute(value, values) for inner, value in outer[0].items()}

    def entry(by: By, terms: Mapping[By, Term]) -> Term:
        return add(*(weight * terms[inner] for weight, inner in chains[by]))

    fixes: Fixes = []
    for region, fix in outer[1]:
        where = [c for c in substituted(region, values) if c.term.op != "num" or not compares(c.term.value, c.relation)]
        if all(c.term.op != "num" for c in where):
            there = usual | {inner: substitute(value, values) for inner, value in fix.items() if value is not None}
            met = {by: [fix[inner] for _, inner in chain if inner in fix] for by, chain in chains.items()}
            fixes.append((tuple(where), {by: None if None in met[by] else entry(by, there) for by in met if met[by]}))
    return {by: entry(by, usual) for by in chains}, fixes


def _where_one(choice: Term) -> Iterator[Region]:
    """The regions in which a tree of branches ends in 1."""
    if choice.op != "if":
        yield from [()] if choice is ONE else []
        return
    test, then, otherwise = choice.args
    holds = Condition(test, choice.value)
    for condition, rest, other in ((holds, then, otherwise), (holds.negated(), otherwise, then)):
        yield from (region if other is ONE else (condition, *region) for region in _where_one(rest))


def _value(case: Case, term: Term, point: dict[str, Term]) -> Term | None:
    with suppress(DomainError):
        value = case.value(term, point)
        case.require_defined(term, point)
        return value
    return None


def _cancels(case: Case, term: Term, point: dict[str, Term]) -> bool:
    """Whether a term that is undefined has a value once its branches are chosen, as sign(x)/x has at 0."""
    with suppress(DomainError):
        case.value(term, point)
        return True
    return False


def _same(case: Case, a: Term | None, b: Term | None) -> bool:
    return a is b or (a is not None and b is not None and case.sign(a - b) == 0)


def _has_root(term: Term, names: Sequence[str]) -> bool:
    roots = (t for t in subterms(term) if t.op in ("asin", "acos") or (t.op == "pow" and t.args[1].integer is None))
    return any(not root.free.isdisjoint(names) for root in roots)


def _is_regular(term: Term, names: Sequence[str]) -> bool:
    """Whether the kinks all bend one way, so that none cancels another and any active piece gives a subgradient."""

    def bends(t: Term, way: int) -> bool:
        if not kinks_of(t, names):
            return True
        weight, rest = split_coefficient(t)
        if rest is not t:
            return bends(rest, way if weight > 0 else -way)
        if t.op == "abs":
            return way == 1 and not kinks_of(t.args[0], names)
        return t.op in ("add", "max" if way == 1 else "min") and all(bends(a, way) for a in t.args)

    kinks = list(kinks_of(term, names))
    alone = bool(kinks) and kinks_of(transform(term, {kinks[-1]: var("#")}.get), names) == {}
    return any(bends(term, way) or (alone and bends(kinks[-1], way)) for way in (1, -1))


def _pruned(term: Term) -> Term:
    """Without the tests that repeat one around them."""

    def knowing(choice: Term, index: int) -> Term:
        def rule(t: Term) -> Term | None:
            repeats = t.op == "if" and t.args[0] is choice.args[0] and t.value == choice.value
            return transform(t.args[index], rule) if repeats else None

        return _pruned(transform(choice.args[index], rule))

    return transform(term, lambda t: branch(t.args[0], t.value, knowing(t, 1), knowing(t, 2)) if t.op == "if" else None)
