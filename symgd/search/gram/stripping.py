"""From a form with expectations to one about a single outcome that has the same mean."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise, permutations, product
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, MEANS, Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.gram.substitution import (
    BUILDERS,
    Substitution,
    bound,
    draw,
    is_known,
    mean,
    opened,
    precedes,
    series,
    sources,
    when,
)
from symgd.kernel.theorems import Rejected
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context
from symgd.search.gram.places import points_in
from symgd.wording.gram.chance import ONCE

_NEXT = Ratio.symbol(BOUND) + 1
_MOST_VECTORS = 14


@dataclass(frozen=True)
class Whole:
    """The sum of the members 1, ..., `count` of a family is `weight` times the function."""

    count: Ratio
    weight: Ratio
    function: Atom


def wholes(context: Context) -> dict[str, Whole]:
    """By the name of the family."""
    found = {}
    for clause in (clause for stated in context.general for clause in clauses(stated.statement)):
        terms = clause.conclusion.form.terms if isinstance(clause.conclusion, Inequality) else {}
        kinds = {m[0].kind: m[0] for m in terms if len(m) == 1}
        if len(terms) == 2 and kinds.keys() == {"sum", "value"} and (member := _member(kinds["sum"])):
            weight = -terms[kinds["value"],] / terms[kinds["sum"],]
            found[member.args[1].args[0]] = Whole(kinds["sum"].args[1], weight, kinds["value"].args[1])
    return found


def _member(a: Atom) -> Atom | None:
    """The term of a sum of the values, or of the gradients, of a family at one point."""
    atoms = list(a.args[0].atoms()) if a.kind in ("sum", "total") else []
    if len(atoms) != 1 or atoms[0].kind not in ("value", "gradient") or a.args[0] != forms.alone(atoms[0]):
        return None
    return atoms[0] if atoms[0].args[1].args[1] == _NEXT and BOUND not in atoms[0].args[0].free else None


class _Contraction(Substitution):
    def __init__(self, families: Mapping[str, Whole]) -> None:
        super().__init__()
        self.families = families

    def rebuild(self, a: Atom) -> Any:
        if (member := _member(a)) and (whole := self.families.get(member.args[1].args[0])) and whole.count == a.args[1]:
            return BUILDERS[member.kind](self(opened(member.args[0])), whole.function).scaled(whole.weight)
        return super().rebuild(a)


def latest(part: Any) -> Ratio | None:
    """The first time at which it is known, if that can be told."""
    times = [ZERO, *sorted({when(source) for source in sources(part)}, key=repr)]
    return next((time for time in times if all(precedes(other, time) for other in times)), None)


def has_means(*parts: Any) -> bool:
    return any(a.kind in MEANS for a in forms.atoms_in(*parts))


def draws_in(*parts: Any) -> list[Atom]:
    return [a for a in forms.atoms_in(*parts, closed=True) if a.kind == "draw"]


def is_over_rows(a: Atom, counts: Iterable[Ratio] = ()) -> bool:
    """Whether it is a sum over a family of functions, or one as long as a draw's range."""
    if a.kind != "sum":
        return False
    inside = forms.atoms_in(a.args[0])
    return a.args[1] in counts or any(b.kind == "function" and BOUND in b.free for b in inside)


def bare(part: Any, time: Ratio) -> Any:
    """A form or vector without the expectations that a mean at this time would put back."""
    terms = []
    for key, c in part.terms.items():
        term = type(part)([(key, c)])
        simpler = (s for s in _barer(key, c, time) if s != term and mean(s, time) == mean(term, time))
        terms.append((1, term if (found := next(simpler, None)) is None else bare(found, time)))
    return type(part).total(terms)


def _barer(key: Any, c: Ratio, time: Ratio) -> Iterator[Any]:
    atoms = key if isinstance(key, tuple) else (key,)
    if len(inside := [a for a in atoms if has_means(a)]) != 1 or (a := inside[0]).kind in forms.ALWAYS_HELD:
        return
    rest = Form([(tuple(b for b in atoms if b is not a), c)])
    with contextlib.suppress(Rejected, ArithmeticError):
        if (found := _opened(a, time)) is not None:
            yield forms.released(rest * found) if isinstance(found, Form) else found.scaled(c)


def _opened(a: Atom, time: Ratio) -> Any:
    if a.kind in MEANS:
        return a.args[0] if precedes(time, a.args[1]) else None
    if a.kind in ("sum", "total"):
        name = "k" + max(a.free, key=len, default="")
        return series(bound(bare(opened(a.args[0], Ratio.symbol(name)), time), name), a.args[1])
    linear = [arg for arg in a.args if isinstance(arg, Atom) and has_means(arg)]
    if len(linear) != 1 or (found := _opened(linear[0], time)) is None:
        return None
    args = (found if arg is linear[0] else forms.alone(arg) if isinstance(arg, Atom) else arg for arg in a.args)
    return BUILDERS[a.kind](*args)


class Stripping:
    """It also writes the sum of a family as its function, and any other sum over rows as one row, drawn at random."""

    def __init__(self, context: Context, time: Ratio, drawn: Sequence[Atom], now: Ratio) -> None:
        """It uses the `drawn` atoms where it can, and otherwise makes new ones for the step `now`."""
        self.time, self.families = time, wholes(context)
        self.contracted = _Contraction(self.families)
        self.drawn = [d for d in dict.fromkeys(drawn) if precedes(time, d.args[1])]
        self.now = now if precedes(time, now) else time
        self.letters = [name for name in "ilmp" if name not in (*context.integers, *context.pinned)]

    def __call__(self, form: Form) -> Form:
        return self._redrawn(self.contracted(bare(form, self.time)))

    def draws(self, count: Ratio) -> Iterator[Atom]:
        yield from (d for d in self.drawn if d.args[3] == count)
        for letter in self.letters:
            yield from draws_in(draw(letter + ONCE * (not self.now), self.now, ZERO, count))

    def _redrawn(self, form: Form) -> Form:
        terms, counts = [], [d.args[3] for d in self.drawn]
        for monomial, c in form.terms.items():
            term = Form([(monomial, c)])
            if len(sums := [a for a in monomial if is_over_rows(a, counts)]) == 1:
                rest, (body, count) = Form([(tuple(a for a in monomial if a is not sums[0]), c)]), sums[0].args
                for d in self.draws(count):
                    with contextlib.suppress(Rejected, ArithmeticError):
                        row = (rest * opened(body, Ratio.symbol(d.name) - 1)).scaled(count)
                        if mean(row, self.time) == mean(term, self.time):
                            term = self(row)
                            break
            terms.append((1, term))
        return Form.total(terms)

    def hints(self, form: Form) -> Iterator[Vector]:
        """The mean and the rest of a random step, and the square that gives ‖a‖² ≤ 2‖a − b‖² + 2‖b‖²."""
        slopes = [a for a in forms.atoms_in(form, closed=True) if a.kind == "gradient" and a.args[1].args[1].held]
        for a, b in permutations(slopes[:3], 2):
            yield from [Vector.of(a) - Vector.of(b).scaled(2)] * (a.args[1] is b.args[1])
        for start, end in pairwise(points_in(form)):
            if not is_known(step := end - start, self.now):
                yield (centre := self.contracted(bare(mean(step, self.now), self.now)))
                yield step - centre

    def links(self, parts: Sequence[Form], context: Context) -> list[Form]:
        """Forms whose mean is 0, in the atoms that a proof about the parts may use."""
        atoms = forms.atoms_in(*parts, closed=True)
        points = [a.args[0] for a in atoms if a.kind in ("value", "gradient")]
        points = list(dict.fromkeys((*points, *map(Vector.of, context.minimizers))))
        functions = [a for a in atoms if a.kind == "function"]
        for name, whole in self.families.items():
            functions += [whole.function] * (whole.function not in functions)
            if not any(fn.args[0] == name and fn.args[1].held for fn in functions):
                functions.append(forms.function(name, Ratio.symbol(next(self.draws(whole.count)).name)))
        at = [(x, fn) for x, fn in product(points, functions) if not set(draws_in(x)) & set(draws_in(fn))]
        values = [forms.value(x, fn) for x, fn in at if fn.args[1].held]
        slopes = [forms.gradient(x, fn) for x, fn in at if fn.args[1].held or any(c.of is fn for c in context.usable)]
        vectors = [b for a in atoms if a.kind == "inner" for b in a.args]
        vectors += [b for a in atoms if a.kind == "norm" for b in a.args[0].terms]
        vectors = list(dict.fromkeys((*vectors, *(a for v in (*points, *slopes) for a in v.terms))))[:_MOST_VECTORS]
        pairs = [(a, b) for a, b in combinations_with_replacement(vectors, 2) if _is_new(a) or _is_new(b)]
        monomials = [*values, *(forms.inner(Vector.of(a), Vector.of(b)) for a, b in pairs)]
        monomials += [Form([(m, ONE)]) for part in parts for m in part.terms if any(map(_is_new, m))]
        found = [m - self(mean(m, self.time)) for m in dict.fromkeys(monomials)]
        for a in (a for a in atoms if a.kind in MEANS and precedes(self.time, a.args[1])):
            gap = forms.alone(a) - a.args[0]
            known = (Vector.of(b) for b in vectors if is_known(b, a.args[1]))
            found += [gap] if isinstance(gap, Form) else [forms.inner(gap, v) for v in known]
        return [link for link in dict.fromkeys(found) if link and link.ratio is None]


def _is_new(a: Atom) -> bool:
    """Whether it holds noise or a draw."""
    inside = forms.atoms_in(a)
    return any(b.kind == "draw" or (b.kind in ("element", "number") and b.args[2] == "noise") for b in inside)
