"""Choosing the rule for a goal: certificates where they will do, and otherwise cases, squaring or induction."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import combinations, islice, product

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.problems import Instance, Rejected, instantiate, pose, split_index, unfolding
from symgd.kernel.gram.ratios import ZERO, Ratio, Values
from symgd.kernel.gram.regions import Constraint
from symgd.kernel.gram.setting import Inequality, Known, Setting
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.gram.theorems import Argument, Cover, Each, Induction, Reduction, Rule, Split, Squaring, Through
from symgd.search.gram.algebra import completed, is_inner
from symgd.search.gram.candidates import points_in
from symgd.search.gram.covering import Covering, Means
from symgd.wording.gram.notation import Names

_MOST_INSTANCES = 40
_DEEPEST = 4


class Effort(IntEnum):
    DIRECT = 0
    INDUCTION = 1
    STRONGER_INDUCTION = 2
    """On a stronger statement than the goal, if need be."""


class Prover:
    def __init__(self, budget: Budget, means: Means) -> None:
        self.budget, self.means = budget, means
        self.stuck: list[Values] = []
        """Samples at which no certificate was found."""

    def prove(self, setting: Setting, parts: tuple[Inequality, ...], effort: Effort, depth: int = 0) -> Argument | None:
        if len(parts) > 1:
            return self._reduce(Each(), (effort, effort), setting, parts, depth)
        (goal,) = parts
        if (cover := self._cover(setting, goal, self.means.slack or depth > 0)) is not None:
            return cover
        for rule, efforts in _rules(setting, goal, effort, self.means.hints) if depth < _DEEPEST else ():
            if (found := self._reduce(rule, efforts, setting, parts, depth + 1)) is not None:
                return found
        return None

    def _reduce(
        self, rule: Rule, efforts: tuple[Effort, Effort], setting: Setting, parts: tuple[Inequality, ...], depth: int
    ) -> Argument | None:
        try:
            goals = rule.goals(setting, parts, Names())
        except (Rejected, ArithmeticError):
            return None
        arguments = []
        for goal, effort in zip(goals.values(), efforts, strict=True):
            if (argument := self.prove(*goal, effort, depth)) is None:
                return None
            arguments.append(argument)
        return Reduction(rule, tuple(arguments))

    def _cover(self, setting: Setting, goal: Inequality, slack: bool) -> Cover | None:
        instances = tuple(i for k in setting.known if k.general for i in _instances(setting, goal.form, k))
        problem = pose(setting, goal, instances)
        hints = tuple(map(unfolding(setting, goal.form), self.means.hints))
        covering = Covering(self.budget, problem, replace(self.means, hints=hints, slack=slack))
        certificates = covering.run()
        if covering.stuck is not None:
            self.stuck.append(covering.stuck)
        return None if certificates is None else Cover(certificates, instances)


def _rules(
    setting: Setting, goal: Inequality, effort: Effort, hints: Sequence[Vector]
) -> Iterator[tuple[Rule, tuple[Effort, Effort]]]:
    """Each with the effort to spend on the two goals that it leaves."""
    outer, resolve, direct = list(goal.form.atoms()), unfolding(setting, goal.form), Effort.DIRECT
    if absolutes := [a for a in outer if a.kind == "abs" and resolve(a).ratio is None]:
        yield Split(absolutes[0]), (effort, effort)
        return
    if rooted := Form((m, c) for m, c in goal.form.terms.items() if any(a.kind in ("norm", "root") for a in m)):
        # The side on which each root would stand, should its coefficient have the sign that it shows.
        positive, rest = (
            Form((m, c) for m, c in rooted.terms.items() if _looks_positive(c, setting)),
            goal.form - rooted,
        )
        sides = dict.fromkeys((positive + rest, positive, rest))
        yield from ((Squaring(side), (direct, effort)) for side in sides if side and side != goal.form)
    for bound in _bounds_on_a_root(setting, goal.form, hints):
        yield Through(bound), (direct, direct)
    if effort is direct:
        return
    if minima := [a for a in outer if a.kind == "least"]:
        body, count = minima[0].args
        with_mean = Substitution(atoms={minima[0]: forms.series(body, count).scaled(count.inverse())})(goal.form)
        yield Through(Inequality(with_mean.scaled(count), goal.strict)), (effort, direct)
        return
    for name in _growing(setting, goal.form):
        yield Induction(name), (direct, direct)
        for dropped in _last_terms(setting, goal.form, name) if effort is Effort.STRONGER_INDUCTION else ():
            yield Through(Inequality(goal.form - dropped, goal.strict)), (Effort.INDUCTION, direct)
    if effort is Effort.STRONGER_INDUCTION and _growing(setting, goal.form):
        for sharper in _without_radii(setting, goal.form):
            yield Through(Inequality(sharper, goal.strict)), (effort, direct)


def _looks_positive(c: Ratio, setting: Setting) -> bool:
    shown = bool(c.terms()[-1][1] > 0)
    return shown != (len(c.terms()) > 1 and setting.guarantees(Constraint(-c if shown else c, ">=")))


def _bounds_on_a_root(setting: Setting, form: Form, hints: Sequence[Vector]) -> Iterator[Inequality]:
    """q² ≤ ‖u‖²‖v‖² is the product of q ≤ ‖u‖‖v‖ and −q ≤ ‖u‖‖v‖. This gives whichever is not yet supposed."""
    values = Form((m, c) for m, c in form.terms.items() if len(m) == 2 and all(a.kind == "value" for a in m))
    supposed = {known.inequality for known in setting.hypotheses}
    for _, root in (completed(values) or ())[:1] if values else ():
        for u, v in combinations(list(dict.fromkeys(hints))[:3], 2):
            if isinstance(root, Form):
                both = (Inequality(forms.norm(u) * forms.norm(v) + side) for side in (-root, root))
                yield from [bound for bound in both if bound not in supposed][:1]


def _without_radii(setting: Setting, form: Form) -> Iterator[Form]:
    """A bound in terms of R, where ‖w0 − w*‖ ≤ R is assumed, follows from the one in terms of the distance."""
    fixed = Form((m, c) for m, c in form.terms.items() if all(a.kind == "power" for a in m))
    for known in setting.assumed if fixed else ():
        room = known.inequality.form
        if radius := room.terms.get(()):
            share = Form.of(1) - room.scaled(radius.inverse())
            yield form - fixed + fixed * (share * share if any(a.kind == "norm" for a in share.atoms()) else share)


def _growing(setting: Setting, form: Form) -> list[str]:
    """The whole numbers that induction could be on."""
    return sorted(n for n in forms.parameters(form) if n in setting.integers and n not in setting.pinned)


def _last_terms(setting: Setting, form: Form, name: str) -> Iterator[Form]:
    """A bound by the distance or the gap at the start is often a telescope without its last term."""
    counts = (split_index(a.args[1]) for a in form.atoms() if a.kind == "sum")
    stop = Ratio.symbol(name) + max([0, *(offset for moving, offset in counts if moving == Ratio.symbol(name))])
    starts = {forms.atom("point", f"{w}0"): forms.element(w, stop) for w in setting.sequences}
    distance = Form(
        (m, c)
        for m, c in form.terms.items()
        if is_inner(m) and all(a.kind in ("point", "minimizer") for a in m[0].args)
    )
    if (last := Substitution(atoms=starts)(distance)) != distance:
        yield last
    for (start, end), best in product(starts.items(), setting.minimizers):
        if weight := form.terms.get((forms.atom("value", Vector.of(start)),)):
            yield (forms.value(end) - forms.value(Vector.of(best))).scaled(weight)


def _instances(setting: Setting, goal: Form, known: Known) -> Iterator[Instance]:
    """A general result at the indices and points that the goal speaks of."""
    form, context = known.inequality.form, [goal, *(k.inequality.form for k in setting.hypotheses)]
    names = _growing(setting, form)
    free = [a for a in forms.atoms_in(form) if a.kind == "point" and a not in setting.pinned]
    choices = [_indices(setting, context, form, name) for name in names]
    unfolded = list(map(unfolding(setting, goal), context))
    places = [*points_in(*unfolded), *(Vector.of(a) for a in forms.atoms_in(*unfolded) if _is_place(a))]
    places = list(dict.fromkeys((*places, *map(Vector.of, setting.minimizers))))
    places_and_indices = product(product(*choices), product(places or map(Vector.of, free), repeat=len(free)))
    for indices, points in islice(places_and_indices, _MOST_INSTANCES):
        instance = Instance(known, tuple(zip(names, indices, strict=True)), tuple(zip(free, points, strict=True)))
        with contextlib.suppress(Rejected, ArithmeticError):
            instantiate(setting, instance, goal)
            yield instance


def _is_place(a: Atom) -> bool:
    return a.kind in ("point", "element") and BOUND not in forms.parameters(a)


def _indices(setting: Setting, context: list[Form], lemma: Form, name: str) -> list[Ratio]:
    """Values for one index of a lemma that put its members among those of the goal."""

    def offsets(*roots: Form) -> dict[Ratio, list[int]]:
        found: dict[Ratio, list[int]] = {}
        for a in forms.atoms_in(*roots, closed=True):
            if a.kind in ("element", "sum", "least"):
                moving, offset = split_index(a.args[1])
                found.setdefault(moving, []).append(offset)
            elif a.kind == "point" and a.args[0] in (f"{w}0" for w in setting.sequences):
                found.setdefault(ZERO, []).append(0)
        return found

    own = offsets(lemma).get(Ratio.symbol(name), [0])
    found = [Ratio.symbol(name)] if name in forms.parameters(*context) else []
    for moving, seen in offsets(*context).items():
        low, high = min(seen) if moving else 0, max(seen)
        inside = range(low - min(own), high - max(own) + 1)
        found += [moving + k for k in inside or (low - min(own), high - max(own))]
    return list(dict.fromkeys(found))
