"""The inner products of a form, put together again as squared distances and products of differences."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from symgd.kernel.gram.forms import Atom, Form, Vector, inner, square
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio

_MOST_ATOMS = 12


class Product(NamedTuple):
    """`weight·⟨left, right⟩`."""

    weight: Ratio
    left: Vector
    right: Vector

    @property
    def form(self) -> Form:
        return inner(self.left, self.right).scaled(self.weight)


def gathered(form: Form) -> tuple[list[Product], Form]:
    """Products, and what is left of the form without them."""
    found: list[Product] = []
    while len(table := _table(form)) <= _MOST_ATOMS:
        whole = _whole(table)
        options = (whole if whole and _is_tidy(whole) else None, _distance(table), _row(table), whole)
        shorter = (p for p in options if p and len((form - p.form).terms) < len(form.terms) - 1)
        if (product := next(shorter, None)) is None:
            break
        found.append(product)
        form -= product.form
    return found, form


def as_square(form: Form) -> Product | None:
    """The form, if it is a multiple of one squared norm."""
    table = _table(form)
    if (a := next((a for a in table if a in table[a]), None)) is None:
        return None
    v = Vector((b, ONE if b is a else c / table[a][a] / 2) for b, c in table[a].items())
    return Product(table[a][a], v, v) if square(v).scaled(table[a][a]) == form else None


def _table(form: Form) -> dict[Atom, dict[Atom, Ratio]]:
    """The coefficient of each inner product, under both of its atoms. Later points come first."""
    table: dict[Atom, dict[Atom, Ratio]] = {}
    for monomial, c in form.terms.items():
        if len(monomial) == 1 and monomial[0].kind == "inner":
            a, b = monomial[0].args
            table.setdefault(a, {})[b] = table.setdefault(b, {})[a] = c
    return dict(sorted(table.items(), key=lambda row: (row[0].kind == "minimizer", row[0].order)))


def _quadratic(table: dict[Atom, dict[Atom, Ratio]]) -> Form:
    pairs = ((a, b, c) for a, row in table.items() for b, c in row.items() if a.order <= b.order)
    return Form.total((c, inner(Vector.of(a), Vector.of(b))) for a, b, c in pairs)


def _whole(table: dict[Atom, dict[Atom, Ratio]]) -> Product | None:
    """All of it as one square or one product."""
    if found := as_square(form := _quadratic(table)):
        return found
    for a in (a for a in table if a not in table[a]):
        b, lead = next(iter(table[a].items()))
        own = table[b].get(b, ZERO) / lead
        others = ((c, (k - table[a].get(c, ZERO) * own) / lead) for c, k in _padded(table, a, b) if c is not b)
        if (product := _tidied(Vector([(b, own), *others]), Vector(table[a].items()))).form == form:
            return product
    return None


def _is_tidy(product: Product) -> bool:
    """A square, a product of sums without coefficients, or one of which a side is a single atom."""
    sides = product.left.terms, product.right.terms
    is_bare = all(c in (ONE, -ONE) for side in sides for c in side.values())
    return is_bare or product.left == product.right or min(map(len, sides)) == 1


def _padded(table: dict[Atom, dict[Atom, Ratio]], a: Atom, b: Atom) -> list[tuple[Atom, Ratio]]:
    return [(c, table[b].get(c, ZERO)) for c in dict.fromkeys((*table[b], *table[a]))]


def _distance(table: dict[Atom, dict[Atom, Ratio]]) -> Product | None:
    for a, b in combinations(table, 2):
        weight = table[a].get(b, ZERO) / -2
        if weight and weight in (table[a].get(a), table[b].get(b)):
            difference = Vector.of(a) - Vector.of(b)
            return Product(weight, difference, difference)
    return None


def _row(table: dict[Atom, dict[Atom, Ratio]]) -> Product | None:
    """One atom against a difference of two others."""
    for a in sorted(table, key=lambda a: a.kind != "gradient"):
        for (b, c), (d, k) in combinations(((b, table[a][b]) for b in table if b in table[a] and b is not a), 2):
            if c == -k:
                return Product(c, Vector.of(a), Vector.of(b) - Vector.of(d))
    return None


def _tidied(u: Vector, v: Vector) -> Product:
    """With a gradient on the left, and the first coefficient of each taken out."""
    u, v = sorted((u, v), key=lambda x: any(a.kind != "gradient" for a in x.terms))
    first, second = (x.terms[min(x.terms, key=lambda a: (a.kind == "minimizer", a.order))] for x in (u, v))
    return Product(first * second, u.scaled(first.inverse()), v.scaled(second.inverse()))
