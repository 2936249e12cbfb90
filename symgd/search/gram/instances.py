"""Where to apply a lemma."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from itertools import islice, product

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.logic import Lemma
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Follows
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected
from symgd.search.gram import signs
from symgd.search.gram.context import Context, Known, unfolding
from symgd.search.gram.places import points_in
from symgd.search.gram.reductions import growing

_MOST_INSTANCES = 40


def instances(context: Context, goal: Inequality, known: Known, claim: Follows) -> Iterator[Lemma]:
    """A general result at the indices and points that the goal speaks of."""
    form, around = known.inequality.form, [goal.form, *(k.inequality.form for k in context.hypotheses)]
    names = growing(context, form)
    free = [a for a in forms.atoms_in(form) if a.kind == "point" and a not in context.pinned]
    choices = [_indices(context, around, form, name) for name in names]
    unfolded = list(map(unfolding(context, goal.form), around))
    places = [*points_in(*unfolded), *(Vector.of(a) for a in forms.atoms_in(*unfolded) if _is_place(a))]
    places = list(dict.fromkeys((*places, *map(Vector.of, context.minimizers))))
    places_and_indices = product(product(*choices), product(places or map(Vector.of, free), repeat=len(free)))
    for indices, points in islice(places_and_indices, _MOST_INSTANCES):
        lemma = Lemma(claim, tuple(zip(names, indices, strict=True)), tuple(zip(free, points, strict=True)))
        with contextlib.suppress(Rejected, ArithmeticError):
            needs = lemma.needs(Entailed(context.setting, (goal,)))
            if len(signs.each(needs)) == len(needs) and lemma.parts:
                yield lemma


def _is_place(a: Atom) -> bool:
    return a.kind in ("point", "element") and BOUND not in forms.parameters(a)


def _indices(context: Context, around: list[Form], lemma: Form, name: str) -> list[Ratio]:
    """Values for one index of a lemma that put its members among those of the goal."""

    def offsets(*roots: Form) -> dict[Ratio, list[int]]:
        found: dict[Ratio, list[int]] = {}
        for a in forms.atoms_in(*roots, closed=True):
            if a.kind in forms.INDEXED:
                moving, offset = split_index(a.args[1])
                found.setdefault(moving, []).append(offset)
            elif a.kind == "point" and a.args[0] in (f"{w}0" for w in context.sequences):
                found.setdefault(ZERO, []).append(0)
        return found

    own = offsets(lemma).get(Ratio.symbol(name), [0])
    found = [Ratio.symbol(name)] if name in forms.parameters(*around) else []
    for moving, seen in offsets(*around).items():
        low, high = min(seen) if moving else 0, max(seen)
        inside = range(low - min(own), high - max(own) + 1)
        found += [moving + k for k in inside or (low - min(own), high - max(own))]
    return list(dict.fromkeys(found))
