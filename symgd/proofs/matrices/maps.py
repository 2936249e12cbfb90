"""A matrix, as the linear map that it is together with that of its transpose."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, HOLE, Atom, Form, Vector, peeled, spelt
from symgd.kernel.gram.ratios import Ratio, Scalar
from symgd.kernel.gram.substitution import Substitution, inner, series
from symgd.kernel.theorems import Record
from symgd.syntax.algebras.algebra import Unable

PLACE = forms.atom("point", "·")
_ANY = Vector.of(PLACE)


class Matrix(Record):
    """The matrix, and its transpose, times `PLACE`."""

    forward: Vector = Vector()
    backward: Vector = Vector()

    @staticmethod
    def of(matrix: Atom) -> Matrix:
        return Matrix(forms.image(matrix, _ANY), forms.image(forms.transposed(matrix), _ANY))

    @staticmethod
    def symmetric(times: Callable[[Vector], Vector]) -> Matrix:
        return Matrix(image := times(_ANY), image)

    @staticmethod
    def outer(u: Vector, v: Vector) -> Matrix:
        return Matrix(u.scaled(forms.held(inner(v, _ANY))), v.scaled(forms.held(inner(u, _ANY))))

    @staticmethod
    def total(parts: Iterable[tuple[Scalar, Matrix]]) -> Matrix:
        parts = list(parts)
        return Matrix(Vector.total((c, m.forward) for c, m in parts), Vector.total((c, m.backward) for c, m in parts))

    def scaled(self, factor: Scalar) -> Matrix:
        return Matrix.total([(factor, self)])

    def __sub__(self, other: Matrix) -> Matrix:
        return Matrix.total([(1, self), (-1, other)])

    def __bool__(self) -> bool:
        return bool(self.forward)

    @property
    def transposed(self) -> Matrix:
        return Matrix(self.backward, self.forward)

    @property
    def is_symmetric(self) -> bool:
        """As it is written, whatever else is assumed."""
        return self.forward == self.backward

    def times(self, v: Vector) -> Vector:
        # The index of a recurrence must not be taken for that of a sum in the matrix.
        aside = {name: Ratio.symbol(f"·{name}") for name in v.free if name.startswith(BOUND)}
        image = Substitution(atoms={PLACE: Substitution(aside)(v) if aside else v})(self.forward)
        return Substitution({f"·{name}": Ratio.symbol(name) for name in aside})(image) if aside else image

    def after(self, other: Matrix) -> Matrix:
        """The product, with this one on the left."""
        return Matrix(self.times(other.forward), other.transposed.times(self.backward))

    def quadratic(self, v: Vector) -> Form:
        return forms.released(inner(v, self.times(v)))

    def summed(self, count: Ratio) -> Matrix:
        """Of the body of a sum."""
        return Matrix(series(self.forward, count), series(self.backward, count))

    @property
    def words(self) -> dict[Any, Ratio] | None:
        """Its terms, if it is a polynomial in named matrices and Hessians."""
        terms = self.forward.terms
        is_plain = PLACE not in forms.atoms_in(*terms.values()) and all(peeled(a)[1] is PLACE for a in terms)
        return {peeled(a)[0]: c for a, c in terms.items()} if is_plain else None

    def power(self, count: Ratio) -> Matrix:
        """For a whole number that need not be a numeral."""
        if (words := self.words) is None:
            raise Unable("only sums and products of named matrices can have an index as their exponent")
        return Matrix.of(forms.atom("iterated", Vector((spelt(word, HOLE), c) for word, c in words.items()), count))


IDENTITY = Matrix(_ANY, _ANY)


def as_matrix(value: Form | Vector | Matrix) -> Matrix:
    """A 0 may stand for one."""
    if isinstance(value, Vector) or (isinstance(value, Form) and value):
        raise Unable("a matrix is expected here: declare one with `shapes`, or write a multiple of the identity as c*I")
    return value if isinstance(value, Matrix) else Matrix()
