"""Inverses, spectral norms and extreme eigenvalues, as new names with the statements that define them."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import reduce
from itertools import chain, count

from symgd.kernel.encoding import NAME
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Constraint, Statement
from symgd.proofs.connectives import negation
from symgd.proofs.matrices.maps import IDENTITY, PLACE, Matrix
from symgd.proofs.matrices.spaces import Spaces, is_known
from symgd.search.gram.statements import both, compared, every, provided
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.proofs.lines import Span


@dataclass
class Inverse:
    of: Matrix
    matrix: Matrix
    written: str
    line: Span | None
    """Where it is first used."""
    existence: Statement
    """What must be shown before its definition is added to the assumptions."""


def point(name: str) -> Vector:
    return Vector.of(forms.atom("point", name))


def bracketed(text: str) -> str:
    return text if re.fullmatch(r"\w+|\([^()]*\)", text) else f"({text})"


class Symbols:
    def __init__(self, spaces: Spaces) -> None:
        self.spaces = spaces
        self.matrices: dict[str, tuple[str, str]] = {}
        """The rows and columns of each that has a name."""
        self.definitions: dict[object, list[tuple[str, Statement]]] = {}
        """For each symbol, what is said of it, with a label."""
        self.inverses: dict[Matrix, Inverse] = {}
        self.extremes: list[tuple[Matrix, Ratio]] = []
        """Symmetric matrices, each with a name for one of its eigenvalues."""
        self._numbers: dict[tuple[str, Matrix], Ratio] = {}
        self._names: set[str] = set()
        self._probes: dict[str, str] = {}

    def named(self, name: str, rows: str, columns: str, symmetric: bool) -> Matrix:
        self.matrices[name] = rows, columns
        return Matrix.of(forms.atom("matrix", name, rows, columns, "S" * symmetric))

    def probe(self, size: str) -> str:
        """The name of an arbitrary vector of this size."""
        if (size := self.spaces.find(size) if self.spaces.sizes else "?") not in self._probes:
            name = f"v_{size}" + "d" * size[-1].isdigit() if is_known(size) else self.new_name("v_any")
            self._probes[size] = name
            self.spaces.unite(self.spaces.named(name), size)
        return self._probes[size]

    def new_name(self, stem: str, taken: Container[str] = ()) -> str:
        """It does not end in a digit or an underscore."""
        names = (stem + "x" * k for k in count(stem[-1] in "_0123456789"))
        self._names.add(name := next(name for name in names if name not in self._names and name not in taken))
        return name

    def equal(self, left: Matrix, right: Matrix) -> Statement:
        a, b = self.probed(left, right)
        return every(self.probe(self.alike(left, right)[1]), "point", compared(a, "=", b))

    def probed(self, *matrices: Matrix) -> list[Vector]:
        """Each times the same arbitrary vector."""
        v = point(self.probe(self.alike(*matrices)[1]))
        return [matrix.times(v) for matrix in matrices]

    def ordered(self, left: Matrix, relation: str, right: Matrix) -> Statement:
        """`A <= B` says that B - A is positive semidefinite."""
        if relation in ("=", "==", "!="):
            return negation(self.equal(left, right)) if relation == "!=" else self.equal(left, right)
        self.alike(left, right)
        return self.positive(right - left if "<" in relation else left - right, strict="=" not in relation)

    def alike(self, *matrices: Matrix) -> tuple[str, str]:
        """The rows and the columns that they must share."""
        rows, columns = zip(*map(self.spaces.sides, matrices), strict=True)
        return self.spaces.unite(*rows), self.spaces.unite(*columns)

    def order(self, matrix: Matrix) -> str:
        """The size of one that must be square."""
        try:
            return self.spaces.unite(*(sides := self.spaces.sides(matrix)))
        except Unable:
            raise Unable("this needs a square matrix, and that one is {} x {}".format(*sides)) from None

    def symmetric(self, matrix: Matrix) -> Statement:
        self.order(matrix)
        return self.equal(matrix, matrix.transposed)

    def positive(self, matrix: Matrix, strict: bool) -> Statement:
        """It is positive definite, or semidefinite, which includes that it is symmetric."""
        v = point(name := self.probe(self.order(matrix)))
        bound = compared(matrix.quadratic(v), ">" if strict else ">=", Form())
        signed = every(name, "point", provided(bound, *[compared(v, "!=", Vector())] * strict))
        return signed if matrix.is_symmetric else both(self.symmetric(matrix), signed)

    def injective(self, matrix: Matrix) -> Statement:
        v = point(name := self.probe(self.spaces.sides(matrix)[1]))
        return every(name, "point", provided(compared(v, "=", Vector()), compared(matrix.times(v), "=", Vector())))

    def basis(self, size: str) -> None:
        """For a size that is a numeral: a vector is made of its entries."""
        name, units = self.probe(size), [forms.unit(size, Ratio.of(k)) for k in range(int(size))]
        u, v = point(name), point(other := name + "2")
        self.spaces.unite(self.spaces.named(other), size)
        entries = Form.total((1, forms.inner(u, e) * forms.inner(v, e)) for e in units)
        said = every(name, "point", every(other, "point", compared(forms.inner(u, v), "=", entries)))
        self.definitions[size] = [("entry by entry", said)]

    def eigenvalue(self, end: str, matrix: Matrix, written: str) -> Ratio:
        """`λmax` or `λmin`: a bound on the quadratic form, which an eigenvector attains."""
        size = self.order(matrix)
        if not matrix.is_symmetric:
            raise Unable(f"{end} needs a symmetric matrix: declare one as in `shapes A: d x d symmetric`")
        if (scale := _factor(matrix)) != ONE and matrix:
            return scale * self.eigenvalue(end, matrix.scaled(scale.inverse()), _rescaled(written, scale))
        if (end, matrix) not in self._numbers:
            value, v = self._number(end, matrix, end + "({})", written), point(name := self.probe(size))
            bound = compared(matrix.quadratic(v), "<=" if end == "λmax" else ">=", forms.square(v).scaled(value))
            attained = self._attained(matrix, value, size, end[1:], written)
            self._define(value, every(name, "point", bound), attained)
        return self._numbers[end, matrix]

    def norm(self, matrix: Matrix, written: str) -> Ratio:
        """The most that it stretches a vector. Its transpose does no more, and neither does its quadratic form."""
        if (scale := _factor(matrix)) != ONE and matrix:
            return scale * self.norm(matrix.scaled(scale.inverse()), _rescaled(written, scale))
        if ("norm", matrix) not in self._numbers:
            rows, columns = self.spaces.sides(matrix)
            value, said = self._number("norm", matrix, "||{}||_2", written), list[Statement]()
            for each, size in {matrix: columns, matrix.transposed: rows}.items():
                v = point(name := self.probe(size))
                stretch = compared(forms.released(forms.square(each.times(v))), "<=", forms.square(v).scaled(value**2))
                said.append(every(name, "point", stretch))
            for side in (1, -1) if rows == columns else ():
                bound = compared(matrix.quadratic(v).scaled(side), "<=", forms.square(v).scaled(value))
                said.append(every(name, "point", bound))
            attained = self._attained(matrix.transposed.after(matrix), value**2, columns, "top", written)
            self._define(value, Constraint(value, ">="), *said, attained)
        return self._numbers["norm", matrix]

    def _number(self, kind: str, matrix: Matrix, spelling: str, written: str) -> Ratio:
        _require_fixed(matrix)
        self._numbers[kind, matrix] = Ratio.symbol(self._spelt(spelling, written))
        return self._numbers[kind, matrix]

    def _spelt(self, spelling: str, written: str) -> str:
        """A new name that shows the matrix as it was written, unless a certificate could not hold that."""
        written = re.sub(r"\^\{?\\(?:top|intercal)\}?|\^\{T\}|['ᵀ]", "^T", written).replace("\\", "")
        names = (spelling.format(text) for text in chain([written], (f"M{k}" for k in count(1))))
        self._names.add(name := next(name for name in names if name not in self._names and NAME.fullmatch(name)))
        return name

    def _define(self, value: Ratio, *statements: Statement) -> None:
        self.definitions[value] = [(f"the definition of {value.free[0]}", statement) for statement in statements]

    def _attained(self, matrix: Matrix, value: Ratio, size: str, stem: str, written: str) -> Statement:
        """A new vector is an eigenvector."""
        u = point(name := self.new_name(f"u{stem}_{written if written.isalpha() else 'M'}"))
        self.spaces.unite(self.spaces.named(name), size)
        self.extremes.append((matrix, value))
        return both(compared(u, "!=", Vector()), compared(matrix.times(u), "=", u.scaled(value)))

    def inverse(self, matrix: Matrix, written: str, line: Span | None) -> Matrix:
        """That of a product of square matrices is the product of theirs."""
        size, words = self.order(matrix), matrix.words or {}
        if not matrix:
            raise Unable("the zero matrix has no inverse")
        if len(words) == 1 and not (scale := next(iter(words.values()))).names:
            (word,) = words
            if all(m.kind == "matrix" and m.args[1] == m.args[2] for kind, m, *_ in word if kind == "image") and all(
                kind == "image" for kind, *_ in word
            ):
                inverses = (self._of_a_name(m, line) for _, m in word)
                return reduce(Matrix.after, inverses, IDENTITY).scaled(scale.inverse())
        scale = _factor(matrix)
        return self._inverse(matrix.scaled(scale.inverse()), size, _rescaled(written, scale), line).scaled(
            scale.inverse()
        )

    def _of_a_name(self, m: forms.Atom, line: Span | None) -> Matrix:
        if m.args[3] == "T":
            return self._of_a_name(forms.transposed(m), line).transposed
        known = (inverse.of for inverse in self.inverses.values() if inverse.matrix == Matrix.of(m))
        return next(known, None) or self._inverse(Matrix.of(m), m.args[1], m.args[0], line)

    def _inverse(self, matrix: Matrix, size: str, written: str, line: Span | None) -> Matrix:
        _require_fixed(matrix)
        if not is_known(size):
            raise Unable("an inverse needs a size: declare one with `shapes`")
        if matrix not in self.inverses:
            name = self._spelt("inv({})", written)
            inverse = self.named(name, size, size, matrix.is_symmetric)
            self.inverses[matrix] = Inverse(matrix, inverse, written, line, self.injective(matrix))
            sides = dict.fromkeys((inverse.after(matrix), matrix.after(inverse)))
            v = point(probe := self.probe(size))
            moves = provided(compared(inverse.times(v), "!=", Vector()), compared(v, "!=", Vector()))
            said = [*(self.equal(side, IDENTITY) for side in sides), every(probe, "point", moves)]
            self.definitions[matrix] = [("the definition of the inverse", statement) for statement in said]
        return self.inverses[matrix].matrix


def _factor(matrix: Matrix) -> Ratio:
    """A positive number by which to divide a multiple of one product, so that all its multiples share their symbols."""
    weights = list((matrix.words or {}).values())
    return Ratio.of(abs(weights[0].top)) if len(weights) == 1 and not weights[0].names else ONE


def _rescaled(written: str, scale: Ratio) -> str:
    return written if scale == ONE else f"{bracketed(written)}/{bracketed(str(scale.top))}"


def _require_fixed(matrix: Matrix) -> None:
    names = {
        *forms.free_in(matrix),
        *(a.args[0] for a in forms.atoms_in(matrix) if a.kind == "point" and a is not PLACE),
    }
    if any(name.endswith("'") or name[0] in (forms.BOUND, forms.OUTCOME) for name in names):
        advice = "bound it by comparing matrices, as in hess f(x) <= L*I"
        raise Unable(f"an inverse, a norm or an eigenvalue needs a matrix that does not vary: {advice}")
