"""An inequality between sums as one between their terms."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Container, Iterable, Iterator

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.substitution import Substitution, opened, series


def _total_in(a: Atom) -> Atom | None:
    """The sum of vectors in which a vector atom is linear."""
    while a.kind in ("hessian", "image"):
        a = a.args[1]
    return a if a.kind == "total" else None


def sums_in(monomial: forms.Monomial) -> list[Atom]:
    """Those that are factors of it, or of one of its inner products."""
    found = ([a] if a.kind == "sum" else map(_total_in, a.args) if a.kind == "inner" else [] for a in monomial)
    return [a for some in found for a in some if a is not None]


def counts_in(*parts: Form) -> list[Ratio]:
    """Of counts that differ by a number, only the least."""
    least: dict[Ratio, int] = {}
    for a in (a for form in parts for monomial in form.terms for a in sums_in(monomial)):
        moving, offset = split_index(a.args[1])
        least[moving] = min(offset, least.get(moving, offset))
    return [moving + offset for moving, offset in least.items() if moving]


def peeled(form: Form, count: Ratio) -> Form:
    """With the last few terms taken off each sum that is a little longer than the count."""
    shorter = {}
    for a in (a for monomial in form.terms for a in sums_in(monomial)):
        if not (more := a.args[1] - count).names and 0 < more.top <= 8:
            last = (opened(a.args[0], count + i) for i in range(int(more.top)))
            shorter[a] = sum(last, series(a.args[0], count))
    return Substitution(atoms=shorter)(form) if shorter else form


def apart(form: Form, count: Ratio, index: Ratio) -> tuple[Form, Form]:
    """A term at this index and a rest, such that the form is the sum of the terms plus the rest."""
    term, rest = Form(), Form()
    for monomial, c in peeled(forms.released(form), count).terms.items():
        for place, a in enumerate(monomial):
            if (member := _member(a, count, index)) is not None:
                term += Form([(monomial[:place] + monomial[place + 1 :], c)]) * member
                break
        else:
            rest += Form([(monomial, c)])
    return term, rest


def _member(a: Atom, count: Ratio, index: Ratio) -> Form | None:
    if a.kind == "sum" and a.args[1] == count:
        return opened(a.args[0], index)
    for one, other in (a.args, a.args[::-1]) if a.kind == "inner" else ():
        if (total := _total_in(one)) is not None and total.args[1] == count:
            return forms.inner(Substitution(atoms={total: opened(total.args[0], index)})(one), Vector.of(other))
    return None


def cleared(form: Form, count: Ratio) -> Form:
    """Times the count, or the sums, by which a mean in it divides."""
    below = (p for c in form.terms.values() for p, k in c.factors()[1] if k < 0)
    divisors = (p for p in below if p == count or (len(p.terms()) == 1 and any(n.atom.kind == "sum" for n in p.held)))
    return forms.released(form.scaled(math.prod(dict.fromkeys(divisors), start=ONE)))


def pieces(form: Form) -> Iterator[Form]:
    """Its terms, with a coefficient that holds members of sequences cut into monomials."""
    for monomial, c in form.terms.items():
        if not c.held and monomial:
            yield Form([(monomial, c)])
            continue
        for names, k in c.terms():
            top = math.prod((Ratio.symbol(name) ** power for name, power in names.items()), start=ONE * k)
            yield Form([(monomial, top / c.denominator)])


def added(parts: Iterable[Form]) -> Form:
    return Form.total((1, part) for part in parts)


def lowered(form: Form, name: str) -> Iterator[Form]:
    """For each term at the next index, the same at this one: what a telescope could be made of."""
    index = Ratio.symbol(name)
    for piece in pieces(form):
        indices = (a.args[1] - index for a in forms.atoms_in(piece, closed=True) if a.kind in ("element", "number"))
        offsets = [offset.top for offset in indices if not offset.names]
        if offsets and min(offsets) >= 1:
            with contextlib.suppress(ArithmeticError):
                yield Substitution({name: index - 1})(piece)


def moving(piece: Form, names: Container[str]) -> Form:
    """One term, without the factors of its coefficient that depend on none of the names."""
    ((monomial, c),) = piece.terms.items()
    kept = (p**k for p, k in c.factors()[1] if any(name in names for name in forms.parameters(p)))
    return Form([(monomial, math.prod(kept, start=ONE))])
