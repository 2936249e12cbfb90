"""Sets. The kernel knows one only as a function that is at most 0 on it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from symgd.core.terms import num
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Separable, Spline, derived
from symgd.kernel.gram.ratios import ONE
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Compound, Inequality
from symgd.wording.text import Text, joined, say


def sets_in(setting: Setting, *more: Any) -> set[str]:
    """The functions of which nothing is asked but where they are at most 0."""
    others = (a for part in _beyond_membership(*setting.statements, *more) for a in forms.atoms_in(part))
    used = {a.args[0] for a in (*others, *forms.atoms_in(*setting.sequences.values())) if a.kind == "function"}
    return {name for name, order in setting.orders.items() if not order} - used


def _beyond_membership(*parts: Any) -> Iterator[Any]:
    for part in parts:
        if isinstance(part, Compound | tuple):
            yield from _beyond_membership(*(part if isinstance(part, tuple) else vars(part).values()))
        elif isinstance(part, Inequality) and [*part.form.terms.values()] == [ONE if part.strict else -ONE]:
            (monomial,) = part.form.terms
            yield monomial[0].args[0] if [a.kind for a in monomial] == ["value"] else part
        else:
            yield part


def described(f: Separable) -> Text | None:
    """Where it is at most 0, if that is a product of unions of intervals."""
    if not all(map(_is_a_distance, f.splines)):
        return None
    sides = [_zeros(s) for s in f.splines]
    if not all(sides):
        return Text("the empty set")
    return joined(" × ", (joined(" ∪ ", side) if len(side) * f.dimension < 3 else _grouped(side) for side in sides))


def _grouped(side: list[Text]) -> Text:
    return side[0] if len(side) == 1 else say("({})", joined(" ∪ ", side))


def _is_a_distance(s: Spline) -> bool:
    """Whether it is piecewise linear, and never negative."""
    pieces = [derived(piece, 0) for piece in s.pieces]
    is_linear = all(p.degree() < 2 for p in pieces)
    return is_linear and pieces[0][1] <= 0 <= pieces[-1][1] and all(s.at(x) >= 0 for x in s.breaks or (pieces[0][1],))


def _zeros(s: Spline) -> list[Text]:
    flat, found = [not any(piece) for piece in s.pieces], []
    for k, is_flat in enumerate(flat):
        if is_flat:
            low = say("[{}", num(s.breaks[k - 1])) if k else "(-∞"
            found.append(say("{}, {}", low, say("{}]", num(s.breaks[k])) if s.breaks[k:] else "∞)"))
        elif s.breaks[k:] and not flat[k + 1] and not s.at(s.breaks[k]):
            found.append(Text("{", say("{}", num(s.breaks[k])), "}"))
    return found
