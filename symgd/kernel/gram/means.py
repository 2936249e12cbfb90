"""Expectations in a normal form, and the one rule for them.

The mean at time t is over the outcomes that agree with this one before step t, and is defined if its body is at all
of those. So the mean at time 0 is the plain expectation. A draw is uniform on 1, ..., count, and independent of the
earlier steps together with all draws that have another name, time or slot.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import defined
from symgd.kernel.gram.forms import BOUND, MEANS, Atom, Form, alone, free_in, held, inner
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Entailed, Follows
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.gram.substitution import (
    BUILDERS,
    C,
    Substitution,
    apart,
    bound,
    is_known,
    opened,
    precedes,
    series,
    sources,
    when,
)
from symgd.kernel.theorems import Claim, Rule, require


def draw(name: str, time: Ratio, slot: Ratio, count: Ratio) -> Form:
    require(not (time.held or slot.held or count.held), "a draw cannot depend on another")
    return Form.of(Ratio.symbol(forms.atom("draw", name, time, slot, count).name))


@lru_cache(maxsize=4096)
def mean(body: C, time: Ratio) -> C:
    """The mean is linear, and what is known at its time is a constant."""
    parts = []
    for key, c in (forms.released(body) if isinstance(body, Form) else body).terms.items():
        vector, scalar = (key, c) if isinstance(key, Atom) else (None, held(Form([(key, c)])))
        for known, rest in apart(scalar, lambda factor: not is_known(factor, time)):
            parts.append((1, _times(known, _of_product(rest, vector, time))))
    return type(body).total(parts)


def _times(weight: Ratio, part: Any) -> Any:
    return forms.released(part.scaled(weight)) if isinstance(part, Form) else part.scaled(weight)


def _of_product(weight: Ratio, vector: Atom | None, time: Ratio) -> Any:
    """The mean of a weight that has no known factor, perhaps times a vector."""
    term = _times(weight, alone(vector) if vector else Form.of(1))
    if is_known(term, time):
        return term
    if vector and is_known(vector, time):
        return alone(vector).scaled(held(_of_product(weight, None, time)))
    factors = [(weight, vector)] if vector else [(weight / Ratio.symbol(n), n.atom) for n in weight.numerator.held]
    places = [(others, *place) for others, a in factors for place in _places(a)]
    for others, a, beside, put in places:  # The tower rule: take the mean at a later time first.
        for later, alike in _alike(a):
            if precedes(time, later) and is_known((others, *beside), later):
                return mean(_times(others, put(alike)), time)
    k, index = _fresh(term, time)
    for d in sorted((s for s in sources(term) if isinstance(s, Atom)), key=lambda d: d.order):
        if precedes(time, d.args[1]) and _is_independent(d, sources(term) - {d}):
            each = Substitution(atoms={d: Form.of(index + 1)})(term)
            return mean(series(bound(each, k), d.args[3]), time).scaled(d.args[3].inverse())
    for others, a, beside, put in places:
        if beside and is_known(beside, time):
            return put(mean(_times(others, alone(a)), time))
        if a.kind in ("sum", "total") and not beside and others == ONE and is_known(a.args[1], time):
            return series(bound(mean(opened(a.args[0], index), time), k), a.args[1])
    return alone(forms.atom("centre" if vector else "mean", term, time))


def _fresh(*parts: Any) -> tuple[str, Ratio]:
    return (name := "k" + max(free_in(*parts), key=len, default="")), Ratio.symbol(name)


def _places(a: Atom) -> Iterator[tuple[Atom, tuple[Any, ...], Callable[[Any], Any]]]:
    """Each atom in which this one is linear, the deepest first, with all that is beside it and a way to replace it."""
    args = [alone(arg) if isinstance(arg, Atom) else arg for arg in a.args]
    for i in (i for i, arg in enumerate(a.args) if arg is not args[i]):
        for b, beside, put in _places(a.args[i]):
            built = partial(lambda i, put, v: BUILDERS[a.kind](*args[:i], put(v), *args[i + 1 :]), i, put)
            yield b, (*beside, *a.args[:i], *a.args[i + 1 :]), built
    yield a, (), lambda v: v


def _is_independent(d: Atom, others: set[Atom | Ratio]) -> bool:
    namesakes = (s.args for s in others if isinstance(s, Atom) and s.args[0] == d.args[0])
    is_new = all(any((gap := s[i] - d.args[i]) and not gap.names for i in (1, 2)) for s in namesakes)
    is_outside = not any(name.startswith(BOUND) for name in d.free)
    return is_new and is_outside and all(isinstance(s, Atom) or precedes(s, d.args[1]) for s in others)


def _alike(a: Atom) -> Iterator[tuple[Ratio, Any]]:
    """A time, and something simpler that has the same mean at that time."""
    if a.kind in MEANS:
        yield a.args[1], a.args[0]
    if a.kind in ("element", "number") and a.args[2] == "noise":
        yield a.args[1], alone(a).scaled(0)
    totals, (k, index) = a.args if a.kind == "inner" else (a,), _fresh(a)
    if all(b.kind == "total" and b.args[1] == totals[0].args[1] for b in totals):
        # In a batch each term has draws of its own. So the covariance of two sums is the sum of the covariances.
        terms, count = [opened(b.args[0], index) for b in totals], totals[0].args[1]
        found = {s: s.args[1:3] if isinstance(s, Atom) else () for s in sources((*terms, count))}
        for time, slot in (place for place in set(found.values()) if place and k not in free_in(place[1] - index)):
            if k not in time.free and all(p == (time, slot) or precedes(when(s), time) for s, p in found.items()):
                means = [mean(term, time) for term in terms]
                whole = [series(bound(part, k), count) for part in means]
                own = mean(inner(*terms), time) - inner(*means) if terms[1:] else None
                yield time, whole[0] if own is None else inner(*whole) + series(bound(own, k), count)


BUILDERS |= {"draw": draw} | dict.fromkeys(MEANS, mean)


class Averaged(Rule):
    """What is not negative at any outcome has a mean that is not negative, and likewise for positive."""

    parts: tuple[Inequality, ...]
    time: Ratio

    def premises(self, claim: Entailed) -> Iterator[Claim]:
        setting, means = claim.setting, [Inequality(mean(part.form, self.time), part.strict) for part in self.parts]
        yield Entailed(setting.supposing(*means), claim.goals)
        yield from (Follows(setting.sure, part.form, ">" if part.strict else ">=", Form()) for part in self.parts)
        yield from defined(setting, forms.atom("mean", Form(), self.time))
