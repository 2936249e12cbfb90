"""Which cases can be in a certificate at all. What one brings in that the goal lacks, something else must take out."""

from __future__ import annotations

from collections.abc import Container, Iterator

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, F
from symgd.kernel.gram.statements import Curvature, Inequality, Statement
from symgd.search.gram.context import Context
from symgd.search.gram.scenes import Scene


def linked(context: Context, scene: Scene, spoken: Container[Atom], cases: list[Statement]) -> list[Statement]:
    """`spoken` are the atoms of the goal and of what is given beside it."""
    curved = {c.of for c in context.usable} | {case.of for case in cases if isinstance(case, Curvature)}
    curved |= {F} if context.minimizers else set()

    def is_loose(a: Atom) -> bool:
        """Whether no built-in fact will speak of it."""
        if a.kind not in ("value", "gradient") or a in spoken:
            return False
        return a.args[1] not in curved or (not context.setting.order(a.args[1]) and len(a.args[0].terms) == 1)

    def ends(case: Statement) -> Iterator[tuple[Atom, int]]:
        """Each such atom, with the sign that its coefficient shows, or 0."""
        if isinstance(case, Inequality):
            form = scene.unfold(case.form)
            for a in filter(is_loose, forms.atoms_in(form, closed=True)):
                c = form.terms.get((a,))
                is_clear = c is not None and len(c.terms()) == 1 and len(c.denominator.terms()) == 1
                yield a, (1 if c.terms()[0][1] > 0 else -1) if c and is_clear else 0

    left = {case: list(ends(case)) for case in cases}

    def is_met(case: Statement, a: Atom, sign: int) -> bool:
        return any(b is a and sign * other <= 0 for rest, own in left.items() if rest != case for b, other in own)

    while lonely := [case for case, own in left.items() if not all(is_met(case, *end) for end in own)]:
        left = {case: own for case, own in left.items() if case not in lonely}
    return list(left)
