"""Choosing the rule for a goal: certificates where they will do, and otherwise cases, squaring or induction."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from symgd.core.budget import Budget
from symgd.kernel.abstract import forms
from symgd.kernel.abstract.display import Names
from symgd.kernel.abstract.forms import BOUND, Atom, Form, Vector
from symgd.kernel.abstract.problems import Instance, Rejected, instantiate, pose, split_index, unfolding
from symgd.kernel.abstract.ratios import ZERO, Ratio, Values
from symgd.kernel.abstract.setting import Inequality, Known, Setting
from symgd.kernel.abstract.substitution import Substitution
from symgd.kernel.abstract.theorems import Argument, Cover, Each, Induction, Reduction, Rule, Split, Squaring, Through
from symgd.search.abstract.candidates import points_in
from symgd.search.abstract.covering import Covering, Means

_MOST_INSTANCES = 40
_DEEPEST = 4


class Prover:
    def __init__(self, budget: Budget, means: Means, induction: bool = True) -> None:
        self.budget, self.means, self.induction = budget, means, induction
        self.stuck: list[Values] = []
        """Samples at which no certificate was found."""

    def prove(self, setting: Setting, parts: tuple[Inequality, ...], depth: int = 0) -> Argument | None:
        if len(parts) > 1:
            return self._reduce(Each(), setting, parts, depth)
        (goal,) = parts
        if (cover := self._cover(setting, goal)) is not None:
            return cover
        for rule in self._rules(setting, goal) if depth < _DEEPEST else ():
            if (found := self._reduce(rule, setting, parts, depth + 1)) is not None:
                return found
        return None

    def _reduce(self, rule: Rule, setting: Setting, parts: tuple[Inequality, ...], depth: int) -> Argument | None:
        try:
            goals = rule.goals(setting, parts, Names())
        except (Rejected, ArithmeticError):
            return None
        inner = Prover(self.budget, self.means, induction=False) if isinstance(rule, Induction) else self
        arguments = []
        for i, goal in enumerate(goals.values()):
            if isinstance(rule, Through):
                inner = _Direct(self.budget, self.means) if i == 0 else Prover(self.budget, self.means, induction=False)
            if (argument := inner.prove(*goal, depth)) is None:
                return None
            arguments.append(argument)
        return Reduction(rule, tuple(arguments))

    def _cover(self, setting: Setting, goal: Inequality) -> Cover | None:
        instances = tuple(i for k in setting.known if k.general for i in _instances(setting, goal.form, k))
        problem = pose(setting, goal, instances)
        hints = tuple(map(unfolding(setting, goal.form), self.means.hints))
        covering = Covering(self.budget, problem, replace(self.means, hints=hints))
        certificates = covering.run()
        if covering.stuck is not None:
            self.stuck.append(covering.stuck)
        return None if certificates is None else Cover(certificates, instances)

    def _rules(self, setting: Setting, goal: Inequality) -> Iterator[Rule]:
        outer = list(dict.fromkeys(goal.form.atoms()))
        resolve = unfolding(setting, goal.form)
        if absolutes := [a for a in outer if a.kind == "abs" and resolve(a).ratio is None]:
            yield Split(absolutes[0])
            return
        rooted = [(m, c) for m, c in goal.form.terms.items() if any(a.kind in ("norm", "root") for a in m)]
        if rooted:
            rest = Form((m, c) for m, c in goal.form.terms.items() if m not in dict(rooted))
            # Try the side on which each root would stand, should its coefficient have the sign that it shows.
            positive = Form((m, c) for m, c in rooted if _looks_positive(c))
            yield from (Squaring(side) for side in dict.fromkeys((positive + rest, positive, rest)) if side)
        if self.induction:
            yield from self._inductions(setting, goal)

    def _inductions(self, setting: Setting, goal: Inequality) -> Iterator[Rule]:
        for a in goal.form.atoms():
            if a.kind == "least":
                yield Through(Inequality(-forms.series(*a.args), goal.strict))
                return
        for name in _growing(setting, goal.form):
            yield Induction(name)
            if (stronger := _with_potential(setting, goal.form, name)) is not None:
                yield Through(Inequality(stronger, goal.strict))


class _Direct(Prover):
    """Tries induction on a goal as it stands, without making it stronger again."""

    def _inductions(self, setting: Setting, goal: Inequality) -> Iterator[Rule]:
        return map(Induction, _growing(setting, goal.form))


def _looks_positive(c: Ratio) -> bool:
    return bool(c.terms()[-1][1] > 0)


def _growing(setting: Setting, form: Form) -> list[str]:
    """The whole numbers that induction could be on."""
    return sorted(n for n in forms.parameters(form) if n in setting.integers and n not in setting.pinned)


def _with_potential(setting: Setting, form: Form, name: str) -> Form | None:
    """A bound by a distance from the start is often the sum of a telescope: put back the last term that it drops."""
    starts = {forms.atom("point", f"{w}0"): forms.element(w, Ratio.symbol(name)) for w in setting.sequences}
    distance = Form(
        (m, c)
        for m, c in form.terms.items()
        if len(m) == 1 and m[0].kind == "inner" and all(a.kind in ("point", "minimizer") for a in m[0].args)
    )
    last = Substitution(atoms=starts)(distance)
    return form - last if last != distance else None


def _instances(setting: Setting, goal: Form, known: Known) -> Iterator[Instance]:
    """A general result at the indices and points that the goal speaks of."""
    form, context = known.inequality.form, [goal, *(k.inequality.form for k in setting.hypotheses)]
    names = _growing(setting, form)
    free = [a for a in forms.atoms_in(form) if a.kind == "point" and a not in setting.pinned]
    choices = [_indices(setting, context, form, name) for name in names]
    unfolded = list(map(unfolding(setting, goal), context))
    places = [*points_in(*unfolded), *(Vector.of(a) for a in forms.atoms_in(*unfolded) if _is_place(a))]
    places = list(dict.fromkeys((*places, *map(Vector.of, setting.minimizers))))
    combinations = product(product(*choices), product(places or map(Vector.of, free), repeat=len(free)))
    for indices, points in islice(combinations, _MOST_INSTANCES):
        instance = Instance(known, tuple(zip(names, indices, strict=True)), tuple(zip(free, points, strict=True)))
        with contextlib.suppress(Rejected, ArithmeticError):
            instantiate(setting, instance)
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
