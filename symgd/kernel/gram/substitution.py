"""Substitution, and the normal forms of sums and of expectations, which it must keep.

Chance moves in steps 0, 1, ..., each with finitely many results, all of positive probability. An outcome is a result
for every step. What is known at time t depends only on the steps before t.

The mean at time t is over the outcomes that agree with this one before step t, and is defined if its body is at all
of those. So the mean at time 0 is the plain expectation. A draw is uniform on 1, ..., count, and independent of the
earlier steps together with all draws that have another name, time or slot.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial, reduce
from typing import Any, TypeVar

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BINDERS, BOUND, MEANS, OUTCOME, Atom, Combination, Form, Vector, free_in
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.theorems import Record, require


def precedes(early: Ratio, late: Ratio) -> bool:
    """Whether early <= late whatever the parameters are, for times that are defined."""
    return not (early.held or late.held) and (not early or (not (gap := late - early).names and gap.top >= 0))


def is_known(part: Any, time: Ratio) -> bool:
    return all(precedes(when(source), time) for source in sources(part))


def when(source: Atom | Ratio) -> Ratio:
    return source.args[1] + 1 if isinstance(source, Atom) else source


def sources(part: Any) -> set[Atom | Ratio]:
    """It is a function of these draws, and of what is known at these times."""
    if OUTCOME not in free_in(part):
        return set()
    if not isinstance(part, Atom):
        inside = (*part.atoms(), *part.terms.values()) if isinstance(part, Combination) else part
        return set().union(*map(sources, (name.atom for name in part.held) if isinstance(part, Ratio) else inside))
    if part.kind in (*MEANS, "draw"):
        return {part if part.kind == "draw" else part.args[1]}
    if part.kind in BINDERS:
        return sources(part.args[1]).union(*(_outside(source, part.args[1]) for source in sources(part.args[0])))
    is_random = part.kind in ("element", "number") and part.args[2] != "fixed"
    return sources(part.args) | ({part.args[1] + int(part.args[2] != "state")} if is_random else set())


def _outside(source: Atom | Ratio, count: Ratio) -> set[Atom | Ratio]:
    """A source of the terms of a sum, as sources of the sum. A time is linear in the index, so is latest at an end."""
    outer = {name: Ratio.symbol(name[:-1]) for name in free_in(source) if name.startswith(BOUND + "'")}
    if not outer and BOUND not in free_in(source):
        return {source}
    first, second, last = (when(source).substituted({**outer, BOUND: k}) for k in (ZERO, ZERO + 1, count - 1))
    return {last} if precedes(ZERO + 1, second - first + 1) else {first, last}


C = TypeVar("C", Form, Vector)
_INDEX = Ratio.symbol(BOUND)


class Substitution:
    """Replaces, all at once, parameters by ratios and atoms by vectors or forms.

    Held atoms change too, unless it is `opaque`.
    No replacement may hold a name that a statement binds, and no atom or its replacement the index of a sum.
    Raises `ZeroDivisionError` if a denominator becomes zero.
    """

    def __init__(self, scalars: Mapping[str, Ratio] = {}, atoms: Mapping[Atom, Any] = {}, opaque: bool = False) -> None:
        self.scalars, self.atoms, self.opaque = scalars, atoms, opaque
        require(all(forms.peeled(a)[1] is not forms.HOLE for a in self.atoms), "that is part of a linear map")
        self._done: dict[Atom, Any] = dict(self.atoms)

    def __call__(self, part: Any) -> Any:
        if isinstance(part, Ratio):
            names = () if self.opaque else part.held
            inside: dict[str, Ratio] = {name: forms.held(self(name.atom)) for name in names}
            return part.substituted({**inside, **self.scalars} if names else self.scalars)
        if isinstance(part, Vector):
            return Vector.total((self(c), self(a)) for a, c in part.terms.items())
        if isinstance(part, Form):
            products = (reduce(Form.__mul__, map(self, m)) if m else Form.of(1) for m in part.terms)
            return Form.total(zip(map(self, part.terms.values()), products, strict=True))
        if isinstance(part, Atom):
            if part not in self._done:
                self._done[part] = self.rebuild(part)
            return self._done[part]
        if getattr(part, "binds", None) == OUTCOME:
            self._require_known(part, ZERO)
        if isinstance(part, Record):
            return type(part)(*map(self, vars(part).values()))
        return tuple(map(self, part)) if isinstance(part, tuple) else part

    def rebuild(self, a: Atom) -> Any:
        if self.scalars and not (self.atoms or self.opaque) and a.free.isdisjoint(self.scalars):
            return forms.alone(a)
        if a.kind in MEANS:
            self._require_known(a, self(a.args[1]))
        args = [(self._inside() if a.kind in BINDERS and i == 0 else self)(arg) for i, arg in enumerate(a.args)]
        if a.kind == "power":
            return forms.power(args[0], self(Ratio.symbol(args[1])))
        return BUILDERS[a.kind](*args) if a.kind in BUILDERS else forms.alone(forms.atom(a.kind, *args))

    def _require_known(self, part: Any, time: Ratio) -> None:
        """The part speaks of other outcomes, at which only what is known at this time is the same."""
        inside = {*free_in(part), *(x for a in forms.atoms_in(part) for x in (a, a.name))}
        changed: list[Any] = [(Ratio.symbol(name), new) for name, new in self.scalars.items() if name in inside]
        changed += [(old, new) for old, new in self.atoms.items() if old in inside and new != forms.alone(old)]
        require(is_known(tuple(changed), time), "something random cannot be put under an expectation")

    def _inside(self) -> "Substitution":
        """The same within a sum, where each outer index has one more prime."""
        moved = {n + "'" if n.startswith(BOUND) else n: bound(r) for n, r in self.scalars.items()}
        return self if moved == self.scalars else Substitution(moved, self.atoms, self.opaque)


def bound(part: Any, name: str | None = None) -> Any:
    """As it is written inside one more sum, whose index takes the place of the name."""
    change = {n: Ratio.symbol(n + "'") for n in free_in(part) if n.startswith(BOUND)}
    change |= {name: Ratio.symbol(BOUND)} if name else {}
    return Substitution(change)(part) if change else part


def opened(body: Any, index: Ratio = ONE) -> Any:
    """The body of a sum at this index, as it is written outside."""
    change = {n: Ratio.symbol(n[:-1]) if n != BOUND else index for n in free_in(body) if n.startswith(BOUND)}
    return Substitution(change)(body) if change else body


def series(body: C, count: Ratio) -> C:
    """The sum of `body` over `BOUND` = 0, ..., count - 1, with what does not depend on the index taken out."""
    parts = []
    for key, coefficient in (forms.released(body) if isinstance(body, Form) else body).terms.items():
        for fixed, moving in apart(coefficient, lambda factor: BOUND in free_in(factor)):
            parts.append((opened(fixed), _summed(key, moving, count)))
    return type(body).total(parts)


def _summed(key: Any, weight: Ratio, count: Ratio) -> Any:
    """Of one vector atom or one monomial, times a weight that is 1 or has the index in each of its factors."""
    if isinstance(key, Atom):
        word, root = forms.peeled(key)
        if word and BOUND not in free_in(word[-1]):
            outer = partial(forms.spelt, word[-1:])
            inside = bound(_summed(forms.spelt(word[:-1], root), weight, count))
            return opened(Vector((outer(a), c) for a, c in inside.terms.items()))
        for name in weight.held:
            if (found := _contracted(name.atom, Vector([(key, weight / Ratio.symbol(name))]), count)) is not None:
                return found
        if BOUND in key.free:
            return Vector.of(forms.atom("total", Vector([(key, weight)]), count))
        return opened(Vector.of(key)).scaled(forms.held(series(Form.of(weight), count)))
    moving = tuple(a for a in key if BOUND in a.free)
    fixed = opened(Form([(tuple(a for a in key if a not in moving), ONE)]))
    for k, factor in enumerate(moving):
        if (rest := _contracted(factor, Form([(moving[:k] + moving[k + 1 :], weight)]), count)) is not None:
            return fixed * rest
    if len(moving) == 1 and moving[0].kind == "inner":
        still, other = sorted(moving[0].args, key=lambda a: BOUND in a.free)
        if BOUND not in still.free:
            return fixed * forms.inner(_summed(other, weight, count), opened(Vector.of(still)))
    return fixed * Form.of(forms.atom("sum", Form([(moving, weight)]), count) if moving or weight != ONE else count)


def _entry(a: Atom, count: Ratio) -> tuple[Atom, Atom] | None:
    """The unit e and the atom b, where `a` is ⟨e, b⟩, e runs through a whole basis, and the matrices stay the same."""
    for one, other in (a.args, a.args[::-1]) if a.kind == "inner" else ():
        word, e = forms.peeled(one)
        if e.kind == "unit" and (e.args[1], forms.length(e.args[0])) == (_INDEX, count) and BOUND not in free_in(word):
            return e, forms.spelt(forms.turned(word), other)
    return None


def _contracted(factor: Atom, rest: C, count: Ratio) -> C | None:
    """The sum of ⟨e, b⟩·rest over a whole basis, for a fixed b, where that has a simpler form; or the trace of a
    product, which may begin at any of its factors."""
    if (entry := _entry(factor, count)) is None:
        return None
    (e, b), (word, root) = entry, forms.peeled(entry[1])
    if root is e and rest == Form.of(1) and word and all(getattr(m, "kind", "") == "matrix" for _, m, *_ in word):
        units = ((word[k:] + word[:k], forms.atom("unit", word[k][1].args[2], _INDEX)) for k in range(len(word)))
        pairs = ((forms.pairing(u, forms.spelt(w, u)), forms.length(u.args[0])) for w, u in units)
        monomial, count = min(pairs, key=lambda pair: pair[0][0].order)
        return Form.of(forms.atom("sum", Form([(monomial, ONE)]), count))  # type: ignore[return-value]
    if BOUND in b.free:
        return None
    if b.kind == "unit" and Substitution({BOUND: _INDEX + count})(rest) == rest:  # Only one term is not zero.
        return opened(rest, opened(b.args[1]))
    ((key, weight),) = rest.terms.items()
    second = _entry(key[0], count) if isinstance(key, tuple) and len(key) == 1 else None
    if weight == ONE and second and BOUND not in second[1].free:
        return opened(forms.inner(Vector.of(b), Vector.of(second[1])))
    return opened(Vector.of(b)) if weight == ONE and key is e else None


def inner(u: Vector, v: Vector) -> Form:
    """As `forms.inner`, but a vector that is given entry by entry is written out where its entries then combine."""
    form, change = forms.inner(u, v), {}
    for a in form.atoms():
        for one, other in (a.args, a.args[::-1]):
            word, root = forms.peeled(one)
            if root.kind == "total" and all(b.kind == "unit" for b in root.args[0].terms):
                other = Vector.of(forms.spelt(forms.turned(word), other))
                change[a] = series(inner(root.args[0], bound(other)), root.args[1])
    return Form.total((c, change[m[0]] if m and m[0] in change else Form([(m, ONE)])) for m, c in form.terms.items())


def apart(c: Ratio, moves: Callable[[Ratio], bool]) -> Iterator[tuple[Ratio, Ratio]]:
    """Pairs whose products add up to c: a factor that does not move, and one that does or is 1."""
    if not moves(c):
        yield c, ONE
        return
    below = math.prod((p**k for p, k in c.denominator.factors()[1] if moves(p)), start=ONE)
    for names, k in c.terms():
        powers = [Ratio.symbol(n) ** p for n, p in names.items()]
        fixed = math.prod((p for p in powers if not moves(p)), start=below * k / c.denominator)
        yield fixed, math.prod((p for p in powers if moves(p)), start=below.inverse())


def draw(name: str, time: Ratio, slot: Ratio, count: Ratio) -> Form:
    require(not (time.held or slot.held or count.held), "a draw cannot depend on another")
    return Form.of(Ratio.symbol(forms.atom("draw", name, time, slot, count).name))


@lru_cache(maxsize=4096)
def mean(body: C, time: Ratio) -> C:
    """The mean is linear, and what is known at its time is a constant."""
    parts = []
    for key, c in (forms.released(body) if isinstance(body, Form) else body).terms.items():
        vector, scalar = (key, c) if isinstance(key, Atom) else (None, forms.held(Form([(key, c)])))
        for known, rest in apart(scalar, lambda factor: not is_known(factor, time)):
            parts.append((1, _times(known, _of_product(rest, vector, time))))
    return type(body).total(parts)


def _times(weight: Ratio, part: Any) -> Any:
    return forms.released(part.scaled(weight)) if isinstance(part, Form) else part.scaled(weight)


def _of_product(weight: Ratio, vector: Atom | None, time: Ratio) -> Any:
    """The mean of a weight that has no known factor, perhaps times a vector."""
    term = _times(weight, forms.alone(vector) if vector else Form.of(1))
    if is_known(term, time):
        return term
    if vector and is_known(vector, time):
        return forms.alone(vector).scaled(forms.held(_of_product(weight, None, time)))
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
            return put(mean(_times(others, forms.alone(a)), time))
        if a.kind in ("sum", "total") and not beside and others == ONE and is_known(a.args[1], time):
            return series(bound(mean(opened(a.args[0], index), time), k), a.args[1])
    return forms.alone(forms.atom("centre" if vector else "mean", term, time))


def _fresh(*parts: Any) -> tuple[str, Ratio]:
    return (name := "k" + max(free_in(*parts), key=len, default="")), Ratio.symbol(name)


def _places(a: Atom) -> Iterator[tuple[Atom, tuple[Any, ...], Callable[[Any], Any]]]:
    """Each atom in which this one is linear, the deepest first, with all that is beside it and a way to replace it."""
    args = [forms.alone(arg) if isinstance(arg, Atom) else arg for arg in a.args]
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
        yield a.args[1], forms.alone(a).scaled(0)
    totals, (k, index) = a.args if a.kind == "inner" else (a,), _fresh(a)
    if all(b.kind == "total" and b.args[1] == totals[0].args[1] for b in totals):
        # In a batch each term has draws of its own. So the covariance of two sums is the sum of the covariances.
        terms, count = [opened(b.args[0], index) for b in totals], totals[0].args[1]
        found = {s: s.args[1:3] if isinstance(s, Atom) else () for s in sources((*terms, count))}
        for time, slot in (place for place in set(found.values()) if place and k not in free_in(place[1] - index)):
            if k not in time.free and all(p == (time, slot) or precedes(when(s), time) for s, p in found.items()):
                means = [mean(term, time) for term in terms]
                whole = [series(bound(part, k), count) for part in means]
                own = mean(forms.inner(*terms), time) - forms.inner(*means) if terms[1:] else None
                yield time, whole[0] if own is None else forms.inner(*whole) + series(bound(own, k), count)


BUILDERS: dict[str, Callable[..., Any]] = {"abs": forms.absolute, "inner": inner, "sum": series, "total": series}
"""What makes the normal form of each kind of atom, from arguments in which a vector stands for each vector atom."""
BUILDERS |= {k: getattr(forms, k) for k in ("element", "gradient", "hessian", "image", "unit")}
BUILDERS |= {k: getattr(forms, k) for k in ("number", "value", "norm", "call")}
BUILDERS |= {"draw": draw, "mean": mean, "centre": mean}
