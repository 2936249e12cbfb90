"""Inner products read as words in matrices, which may be cut in two at any place."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Monomial, Vector, peeled, spelt, turned
from symgd.kernel.gram.ratios import ONE, Ratio

_MOST_TERMS = 24


def has_matrices(*parts: Any) -> bool:
    return any(isinstance(a, Atom) and a.kind in ("image", "unit") for a in forms.walk(*parts))


def is_inner(monomial: Monomial) -> bool:
    return len(monomial) == 1 and monomial[0].kind == "inner"


@lru_cache(maxsize=1 << 14)
def height(a: Atom) -> int:
    """How many matrices it holds, at its top."""
    return sum(map(height, a.args)) if a.kind == "inner" else len(peeled(a)[0])


def rank(a: Atom) -> tuple[Any, ...]:
    return height(a), a.order


@lru_cache(maxsize=8192)
def cuts(product: Atom) -> tuple[tuple[Atom, Atom], ...]:
    """Every ordered pair of atoms of which it is the inner product."""
    (left, u), (right, v) = map(peeled, product.args)
    word = right + turned(left)
    pairs = [(spelt(turned(word[k:]), u), spelt(word[:k], v)) for k in range(len(word) + 1)]
    return tuple(dict.fromkeys((*pairs, *((b, a) for a, b in pairs))))


def products(*parts: Form) -> list[Atom]:
    """The inner products among the factors of their terms."""
    return list(dict.fromkeys(a for form in parts for a in form.atoms() if a.kind == "inner"))


def sides(monomials: Iterable[Monomial]) -> dict[Monomial, tuple[Atom, Atom]]:
    """Each inner product as a pair of atoms: if it can be, of two whose squares are there too."""
    found: dict[Monomial, Any] = {m: m[0].args for m in monomials if is_inner(m)}
    squared = {a for a, b in found.values() if a is b}
    for m, pair in found.items():
        if not squared.issuperset(pair) and "image" in (pair[0].kind, pair[1].kind):
            found[m] = max((pair, *cuts(m[0])), key=lambda cut: len(squared.intersection(cut)))
    return found


def squares_in(form: Form) -> Iterator[tuple[Ratio, Vector]]:
    """Weighted squares that take up its longest words first, as in the square root of a polynomial."""
    rest = Form((m, c) for m, c in form.terms.items() if is_inner(m))
    while tops := [m[0].args[0] for m in rest.terms if m and m[0].args[0] is m[0].args[1]]:
        top = max(tops, key=rank)
        weight, root = rest.terms[forms.pairing(top, top)], Vector.of(top)
        for _ in range(_MOST_TERMS):
            left = rest - forms.square(root).scaled(weight)
            others = [(b, c) for m, c in left.terms.items() if m for a, b in cuts(m[0]) if a is top]
            if not (others := [(b, c) for b, c in others if rank(b) < rank(top) and b not in root.terms]):
                break
            b, c = max(others, key=lambda pair: rank(pair[0]))
            root += Vector([(b, c / weight / 2)])
        yield weight, root
        rest -= forms.square(root).scaled(weight)
        rest = Form((m, c) for m, c in rest.terms.items() if m and m != forms.pairing(top, top))


@lru_cache(maxsize=2048)
def as_square(form: Form) -> tuple[Ratio, Vector] | None:
    """The weight and the vector, if the form is a multiple of one squared norm."""
    for unit in (a for product in products(form) for a in product.args if () in form.terms and a.kind == "unit"):
        if (weight := form.terms[()]) and (root := _beside(form, unit, weight)):
            return weight, root
    found = next(squares_in(form), None) if all(is_inner(m) or not m for m in form.terms) else None
    if not found or forms.square(found[1]).scaled(found[0]) != form:
        return None
    # The weight is left with no square factor.
    factor = math.prod((p ** (k // 2) for p, k in found[0].factors()[1]), start=ONE)
    return found[0] / factor**2, found[1].scaled(factor)


def _beside(form: Form, unit: Atom, weight: Ratio) -> Vector | None:
    """A root in which a basis vector has the coefficient 1. Its square is the constant term."""
    others = ((b, c / weight / 2) for m, c in form.terms.items() if is_inner(m) for a, b in cuts(m[0]) if a is unit)
    root = Vector.of(unit) + Vector(others)
    return root if forms.square(root).scaled(weight) == form else None


def operator(form: Form, point: Atom) -> Vector:
    """Mv for the symmetric M with form = ⟨v, Mv⟩, where the point v stands at both ends of each word."""
    terms = ((m[0], c) for m, c in form.terms.items() if is_inner(m))
    parts = [([b for a, b in cuts(product) if a is point], c) for product, c in terms]
    return Vector((b, c / len(found)) for found, c in parts for b in found)
