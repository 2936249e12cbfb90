"""The vectors at which a bound on a matrix is worth taking, and whose squares are worth dropping."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import size
from symgd.kernel.gram.forms import Atom, Form, Vector, Word, peeled, spelt
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting
from symgd.kernel.theorems import Rejected
from symgd.search.gram.algebra import Matrix, diagonalised
from symgd.search.gram.matrices.words import cuts, height, is_inner, products, rank, squares_in
from symgd.search.gram.names import symbols_of

_FEW_ATOMS, _MOST_ATOMS, _FEW_POINTS = 4, 14, 4


def size_of(setting: Setting, *parts: Any) -> str | None:
    """None if they have no size in common."""
    try:
        return size(setting, *parts)
    except Rejected:
        return None


def fits(setting: Setting, form: Form) -> bool:
    """Whether it multiplies and measures only vectors of one size."""
    return (
        not setting.sizes
        or ("" in setting.sizes and len(setting.dimensions) == 1)
        or all(size_of(setting, *a.args) is not None for a in form.atoms())
    )


def applied(word: Word, v: Vector) -> Vector:
    return Vector((spelt(word, a), c) for a, c in v.terms.items())


def distinct(vectors: Iterable[Vector]) -> list[Vector]:
    """One of each that are multiples of one another by a number."""
    found: dict[Vector, Vector] = {}
    for v in filter(None, vectors):
        lead = v.terms[max(v.terms, key=rank)]
        found.setdefault(v.scaled(1 / lead.terms()[0][1]), v)
    return list(found.values())


def operands(v: Vector) -> Iterator[Vector]:
    """The vector, and what is left as the matrices in front of all its terms are taken off."""
    yield v
    while v and len({(a.kind, a.args[0]) for a in v.terms}) == 1 and next(iter(v.terms)).kind == "image":
        yield (v := Vector((a.args[1], c) for a, c in v.terms.items()))


def block(form: Form, word: Word) -> Matrix:
    """The coefficients of the inner products ⟨a, word·b⟩."""
    found: Matrix = {}
    for m, c in form.terms.items():
        for a, other in cuts(m[0]) if is_inner(m) else ():
            own, root = peeled(other)
            if own[-len(word) :] == word:
                b = spelt(own[: -len(word)], root)
                found.setdefault(a, {})[b] = found.setdefault(b, {})[a] = c if a is b else c / 2
    return found


def rows(form: Form, word: Word) -> list[Vector]:
    """Vectors v such that the terms with the word in them are a combination of ⟨v, word·v⟩."""
    matrix = block(form, word)
    squared = {a for a, row in matrix.items() if a in row}
    kept = {a: {b: c for b, c in matrix[a].items() if b in squared} for a in matrix if a in squared}
    return [Vector(row.items()) for _, row in diagonalised(kept)[0]]


class Directions:
    def __init__(self, setting: Setting, goal: Form, given: Sequence[Form], hints: Sequence[Vector]) -> None:
        self.setting, self.goal, self.given = setting, goal, given
        inside = forms.atoms_in(goal, closed=True)
        points = list(dict.fromkeys(a.args[0] for a in inside if a.kind in ("value", "gradient")))[:_FEW_POINTS]
        measured = [a.args[0] for a in forms.atoms_in(goal, *given, closed=True) if a.kind == "norm"]
        written = (*hints, *measured, *(x - y for x, y in combinations(points, 2)))
        self.written = distinct(part for v in written if self._is_sized(v) for part in operands(v))
        """What the claim measures or compares, and the operands of the matrices in that."""
        self._inside = inside

    def _is_sized(self, v: Vector) -> bool:
        return size_of(self.setting, v) is not None and not any(n.endswith("'") for n in _names(v))

    @cached_property
    def atoms(self) -> list[Atom]:
        """The goal's first, and among them the shortest."""
        own = [a for product in self._inside if product.kind == "inner" for a, _ in cuts(product)]
        own += [b for a in self._inside if a.kind == "image" for b in a.args[1:]]
        others = [a for product in products(*self.given) for a, _ in cuts(product)]
        return list(dict.fromkeys((*sorted(own, key=rank), *sorted(others, key=rank))))

    def sized(self, wanted: str, vectors: Iterable[Vector]) -> list[Vector]:
        return distinct(v for v in vectors if v and size_of(self.setting, v) == wanted)

    def pairs(self, wanted: str, most: int, signs: Sequence[int]) -> list[Vector]:
        few = self.sized(wanted, map(Vector.of, self.atoms))[:most]
        return [a + b.scaled(sign) for a, b in combinations(few, 2) for sign in signs]

    @cached_property
    def _gaps(self) -> list[tuple[Vector, Vector]]:
        """The differences x - y of points whose quadratic forms in one matrix M the goal holds, each with M(x - y)."""
        found: dict[Atom, list[Atom]] = {}
        for x, image in (pair for product in products(self.goal) for pair in cuts(product)):
            if image.kind == "image" and image.args[1] is x and not height(x):
                found.setdefault(image.args[0], []).append(x)
        gaps = ((m, Vector.of(x) - Vector.of(y)) for m, points in found.items() for x, y in combinations(points[:3], 2))
        return [(gap, forms.image(m, gap)) for m, gap in gaps]

    def near(self, wanted: str, word: Word) -> list[Vector]:
        """For a bound on ⟨v, word·v⟩."""
        parts = (self.goal, *self.given)
        found = [*self.written, *(v for form in parts for v in rows(form, word))]
        found += [Vector.of(a) for form in parts for a, row in block(form, word).items() if a in row]
        found += self.sized(wanted, map(Vector.of, self.atoms))[:_FEW_ATOMS]
        found += [v for gap, image in self._gaps for v in (gap, image)]
        return self.sized(wanted, [*found, *self.pairs(wanted, _FEW_ATOMS - 1, [-1])])

    @staticmethod
    def beside(form: Form, word: Word) -> list[Vector]:
        """The same, for what another bound has brought in."""
        measured = (forms.square(a.args[0]) for a in form.atoms() if a.kind == "norm")
        return [v for part in (form, *measured) for v in rows(part, word)]

    def further(self, wanted: str) -> list[Vector]:
        found = [root for _, root in squares_in(self.goal)]
        found += [u + v.scaled(s) for u, v in combinations(self.sized(wanted, self.written)[:3], 2) for s in (1, -1)]
        found += self.sized(wanted, map(Vector.of, self.atoms))[:_MOST_ATOMS]
        return self.sized(wanted, [*found, *self.pairs(wanted, _FEW_ATOMS, [-1, 1])])

    def completed(self, word: Word, inverses: Iterable[Word]) -> list[Vector]:
        return [v for inverse in inverses for v in self._completed(word, inverse)]

    def _completed(self, word: Word, inverse: Word) -> Iterator[Vector]:
        """⟨x, Ax⟩ + 2⟨x, b⟩ is ⟨v, Av⟩ less a constant, for v = x + A⁻¹b."""
        for x, row in block(self.goal, word).items():
            terms = ((m[0], c) for m, c in self.goal.terms.items() if is_inner(m))
            linear = Vector((b, c) for p, c in terms for a, b in cuts(p) if a is x and peeled(b)[1] is not x)
            if x in row and linear and size_of(self.setting, inverse[0][1], x) is not None:
                yield Vector.of(x) + applied(inverse, linear).scaled(row[x].inverse() / 2)

    def squares(self, *normal: Form) -> list[Vector]:
        """`normal` are other forms of the goal."""
        roots = [root for form in (self.goal, *normal, *self.given[:6]) for _, root in squares_in(form)]
        atoms = [Vector.of(a) for a in self.atoms[: 2 * _MOST_ATOMS]]
        sizes = dict.fromkeys(size_of(self.setting, v) for v in atoms)
        pairs = [v for wanted in sizes if wanted is not None for v in self.pairs(wanted, _FEW_ATOMS, [-1, 1])]
        scales = [Ratio.symbol(name) for name in sorted(symbols_of(self.goal, *self.given[:2]))[:3]]
        steps = [(Vector.of(a), Vector.of(a.args[1])) for a in self.atoms[:_FEW_ATOMS] if a.kind == "image"]
        steps += self._gaps
        roots += [x - y.scaled(c) for pair in steps for x, y in (pair, pair[::-1]) for c in scales]
        matrices = dict.fromkeys(a.args[0] for a in self.atoms if a.kind == "image" and height(a) == 1)
        images = (
            forms.image(m, v)
            for m in matrices
            for v in (*self.written, *pairs)
            if size_of(self.setting, forms.transposed(m), v) is not None
        )
        return distinct(v for v in (*self.written, *roots, *atoms, *pairs, *images) if self._is_sized(v))


def _names(v: Vector) -> set[str]:
    return {*forms.parameters(v), *(a.args[0] for a in forms.atoms_in(v) if a.kind == "point")}
