"""Further laws of a matrix that follow from those assumed, each proved once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import HOLE, Atom, Form, Vector, peeled
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Every, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.search.gram.matrices.directions import applied
from symgd.search.gram.matrices.laws import Law
from symgd.search.gram.matrices.words import as_square, height, is_inner, operator, products


class Consequence(NamedTuple):
    """The form is not negative at any value of the point, as the laws at the `hints` should show."""

    laws: tuple[Law, ...]
    point: Atom
    form: Form
    hints: tuple[Vector, ...] = ()
    by_induction: bool = False

    @property
    def statement(self) -> Every:
        return Every(self.point.args[0], "point", Inequality(self.form))


def consequences(laws: Sequence[Law], goal: Form, others: Sequence[Form]) -> Iterator[Consequence]:
    """Those whose kind of term the problem holds."""
    atoms = forms.atoms_in(goal, *others, closed=True)
    lengths = [forms.square(a.args[0]) for a in atoms if a.kind == "norm"]
    longest = max(map(height, products(goal, *others, *lengths)), default=0)
    bounds = [law for law in laws if not law.equation and not law.clause.guards and all(map(is_inner, law.form.terms))]
    for law in bounds:
        if lengths:
            yield from _lengths(law)
        if longest >= 2 * len(law.word):
            yield from _below_a_square(law)
    for first, second in combinations(bounds, 2):
        if longest >= 2 * len(first.word) or lengths or any(law.equation for law in laws):
            yield from _between(first, second)


def _between(first: Law, second: Law) -> Iterator[Consequence]:
    """Where P and Q are positive semidefinite and P + Q = cI, so is PQ: for c > 0, as c·PQ = PQP + QPQ."""
    v = Vector.of(first.variable)
    other = second.at(v)
    top = max(first.form.terms, key=lambda m: height(m[0]))
    if first.word == second.word and top in other.terms:
        scale = -first.form.terms[top] / other.terms[top]
        if not scale.names and scale.top > 0 and _is_constant(first.form + other.scaled(scale)):
            p, q = operator(first.form, first.variable), operator(other.scaled(scale), first.variable)
            yield Consequence((first, second), first.variable, forms.inner(p, q), (p, q, v + p, v - p))


def _below_a_square(law: Law) -> Iterator[Consequence]:
    """The same where P is MᵀM, which needs no assumption."""
    if (parts := _against_a_square(law)) is not None and parts[1].top < 0:
        v, image = Vector.of(law.variable), parts[2]
        p, q = operator(forms.square(image), law.variable), operator(law.form, law.variable)
        beside = Substitution(atoms={law.variable: q})(image)
        yield Consequence((law,), law.variable, forms.inner(p, q), (p, v, beside, image))


def _lengths(law: Law) -> Iterator[Consequence]:
    """‖Mv‖² ≤ c²‖v‖² without its squares."""
    if (parts := _against_a_square(law)) is not None and parts[1].top < 0:
        scale, factors = (parts[0] / -parts[1]).factors()
        if scale == 1 and all(k % 2 == 0 for _, k in factors):
            v, bound = Vector.of(law.variable), Form.of(1)
            for factor, k in factors:
                bound = bound.scaled(factor ** (k // 2))
            yield Consequence((law,), law.variable, bound * forms.norm(v) - forms.norm(parts[2]), (v,))


def _against_a_square(law: Law) -> tuple[Ratio, Ratio, Vector] | None:
    """a, a number b and Mv, where the form is a‖v‖² + b‖Mv‖²."""
    plain = Form((m, c) for m, c in law.form.terms.items() if not height(m[0]))
    found = as_square(law.form - plain)
    return (*plain.terms.values(), *found) if plain and found and not found[0].names else None  # type: ignore[return-value]


def _is_constant(form: Form) -> bool:
    return not any(map(height, products(form)))


def commuting(point: Atom, power: Atom) -> Iterator[Consequence]:
    """A power of c + dW commutes with W."""
    words = [word for a in power.args[0].terms if a is not HOLE for word in [peeled(a)[0]]]
    if len(words) == 1:
        v = Vector.of(point)
        gap = forms.image(power, applied(words[0], v)) - applied(words[0], forms.image(power, v))
        yield Consequence((), point, -forms.square(gap), by_induction=True)
