"""Facts about one outcome whose means compare moments, such as (E‖g‖)² ≤ E‖g‖²."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Monomial
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.gram.substitution import bound, is_known, mean, series
from symgd.search.gram.algebra import zero_in
from symgd.search.gram.averages import members
from symgd.search.gram.stripping import bare, draws_in, has_means

_LENGTHS = ("norm", "abs", "root")


def is_a_mean_length(monomial: Monomial) -> bool:
    return len(monomial) == 1 and monomial[0].kind == "mean" and _length(monomial[0]) is not None


def _length(average: Atom) -> Atom | None:
    atoms = list(average.args[0].atoms())
    return atoms[0] if len(atoms) == 1 and atoms[0].kind in _LENGTHS and average.args[0] == Form.of(atoms[0]) else None


def upper_sums(a: Atom) -> Iterator[Form]:
    """Sums that may be at least a minimum, or a value at an average."""
    if a.kind == "least":
        yield series(*a.args).scaled(a.args[1].inverse())
    for count in {b.args[1] for b in a.args[0].terms if b.kind == "total"} if a.kind == "value" else ():
        name = "k" + max(a.free, key=len)
        for weight, point in members(a.args[0], count, Ratio.symbol(name)):
            if not draws_in(point):
                yield series(bound(forms.value(point, a.args[1]).scaled(weight), name), count)


class Moments:
    def __init__(self, goal: Inequality, given: Sequence[Inequality], time: Ratio) -> None:
        self.goal, self.time = goal, time
        self.given = [part.form for part in given if not is_known(part.form, time)]
        self.means = [a for a in forms.atoms_in(goal, closed=True) if a.kind == "mean" and a.args[1] == time]
        is_curved = has_means(bare(goal.form, time)) or any(map(_length, self.means))
        self.apply = is_curved or any(a.args[0].ratio is not None for a in self.means)
        """Whether they can do more than a proof that is linear in the means."""
        self.means *= self.apply

    def roots(self) -> Iterator[Form]:
        """Scalars whose squares may help."""
        for a in self.means:
            yield a.args[0] - Form.of(a)
            if (length := _length(a)) and length.kind == "norm":
                yield Form.of(a) - forms.norm(mean(length.args[0], self.time))

    def others(self) -> Iterator[Form]:
        if (gap := zero_in(self.goal)) is not None and has_means(gap):  # The mean of a vector that is 0.
            yield -forms.inner(bare(gap, self.time), gap)
        yield from self.given if self.apply else ()
        numbers = [form for form in self.given if form.ratio is not None and self.apply]
        yield from (a * b for a, b in combinations(numbers[:4], 2))
        for a in self.means:
            yield from self._tangents(a.args[0])
            if length := _length(a):
                yield a.args[0]
                if length.kind == "abs":
                    yield from (a.args[0] + side for side in (length.args[0], -length.args[0]))
                elif length.kind == "norm":
                    centre = mean(length.args[0], self.time)
                    yield a.args[0] * forms.norm(centre) - forms.inner(length.args[0], centre)

    def _tangents(self, body: Form) -> Iterator[Form]:
        """Of exp and log, at the mean of the argument."""
        for a in (name.atom for name in (body.ratio.held if body.ratio else ()) if name.atom.kind == "call"):
            name, x = a.args
            centre = forms.held(mean(Form.of(x), self.time))
            if name == "exp":
                yield forms.call(name, x) - forms.call(name, centre).scaled(1 + x - centre)
            elif name == "log" and centre:
                yield forms.call(name, centre) + Form.of(x / centre - 1) - forms.call(name, x)
