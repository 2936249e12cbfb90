"""Giving a subterm a name of its own."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from flint import arb

from symgd.algebra.derivatives import derivative
from symgd.algebra.intervals import range_on
from symgd.algebra.points import sign
from symgd.core.balls import to_fraction
from symgd.core.domain import Domain, Span
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import Term, add, num, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.claims import is_affine
from symgd.search.sampling import is_moderate


def new_names(*taken: Collection[str]) -> Iterator[str]:
    names = itertools.chain("uvst", (f"u{k}" for k in itertools.count(1)))
    return (name for name in names if not any(name in used for used in taken))


def fresh_names(count: int, taken: Collection[str]) -> list[str]:
    return list(itertools.islice(new_names(taken), count))


def direction_of(term: Term, names: Collection[str]) -> tuple[Term, Fraction, Term]:
    """`core`, `scale` and `shift` with `term = scale*core + shift`, and a shift that is free of `names`."""
    moving = add(*(part for part in summands(term) if not part.free.isdisjoint(names)))
    scale = split_coefficient(summands(moving)[0])[0]
    return moving * (1 / scale), scale, term - moving


def own_form(term: Term, name: str) -> Term:
    """The simplest `a*name + b`, with rational a and b, that is an argument of a function or a power in the term."""
    arguments = [t.args[0] for t in subterms(term) if t.args and t.op not in ("add", "mul")]
    forms = [
        u for u in arguments if u.free == {name} and all(t.op in ("num", "var", "add", "mul") for t in subterms(u))
    ]
    forms = [u for u in forms if is_affine(u, [name])]
    plain = not forms or any(u in (var(name), -var(name)) for u in forms)
    return var(name) if plain else min(forms, key=lambda u: abs(direction_of(u, [name])[1]))


def replaced(term: Term, table: Mapping[Term, Term]) -> Term:
    """The term with each key of `table`, and each multiple of one plus a constant, in terms of its value."""
    cores = {(found := direction_of(key, key.free))[0]: (value - found[2]) / found[1] for key, value in table.items()}

    def rule(t: Term) -> Term | None:
        if t in table or not t.free:
            return table.get(t, t)
        core, scale, shift = direction_of(t, t.free)
        return scale * cores[core] + shift if core in cores else None

    return transform(term, rule)


def span_of(term: Term, domain: Domain) -> Span:
    """A span that seems to hold all the term's values, with exact ends if it is affine on a box."""
    value = range_on(term, domain)
    ends = [_end(value.low, -1), _end(value.high, 1)]
    if domain.spans and not domain.others and is_affine(term, term.free):
        is_plain = term.degree == 1
        parts = {name: part for part in summands(term) for name in part.free} if is_plain else {}
        slopes = {name: derivative(parts.get(name, term), name) for name in term.free}
        for i, side in enumerate((-1, 1)):
            corner = {
                n: domain.span(n).high if sign(slope) == side else domain.span(n).low for n, slope in slopes.items()
            }
            known = {name: x for name, x in corner.items() if x is not None}
            ends[i] = substitute(term, known) if len(known) == len(corner) else None
    return Span(ends[0], ends[1], value.low_open, value.high_open)


def _end(value: arb, side: int) -> Term | None:
    if not is_moderate(value):
        return None
    exact = to_fraction(value)
    near = exact.limit_denominator(10**9)
    if abs(near - exact) * 2**150 <= abs(exact):
        return num(near)
    unit = Fraction(2) ** (exact.numerator.bit_length() - exact.denominator.bit_length() - 16)
    return num(side * math.ceil(side * exact / unit) * unit)
