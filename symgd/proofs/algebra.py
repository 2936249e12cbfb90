"""The algebra that the reader builds a proof's formulas with: vectors and forms of an abstract f."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from flint import fmpq

from symgd.core.errors import LimitError
from symgd.core.matrices.shapes import Shape
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, CALLS, Atom, Form, Vector, is_index
from symgd.kernel.gram.ratios import HALF, ONE, Ratio
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import inner
from symgd.proofs.logistic import by_sigmoids, logistic
from symgd.proofs.matrices.maps import Matrix
from symgd.proofs.scope import Need
from symgd.search.gram.statements import is_met
from symgd.syntax.algebras.algebra import SCALAR, Algebra, Unable, Value

MAX_DEGREE = 64
_MAX_BITS = 70_000
_MOST_COMPARED = 5
_E = forms.call("exp", ONE)
COLUMN, ROW, SQUARE = Shape("d"), Shape(None, "d"), Shape("d", "d")
WHOLE = "must be a whole number such as 2 or t + 1; declare t with `integers t`"


def hessian_at(point: Vector, of: Atom) -> Value[Any]:
    return lifted(Matrix.symmetric(lambda v: forms.hessian(point, v, of)))


def lifted(entry: Form | Vector | Matrix) -> Value[Any]:
    return Value((entry,), SQUARE if isinstance(entry, Matrix) else COLUMN if isinstance(entry, Vector) else SCALAR)


class Gram(Algebra[Any]):
    """An entry is a `Form`, a `Vector` or a `Matrix`, as the shape says. Sizes are checked apart from that."""

    has_entries = False
    advice = "declare vectors with `points`, and matrices with `shapes`"

    def __init__(self, integers: Mapping[str, int]) -> None:
        self.integers = integers
        self.needs: list[Need] = []
        """What the values so far need in order to be defined."""
        self.vectors: list[Vector] = []
        """Those that were multiplied or measured."""

    def require(self, ratio: Ratio, relation: Literal[">=", ">", "!="], otherwise: str) -> None:
        if ratio.names:
            self.needs.append(Constraint(ratio, relation))
        elif not is_met(Constraint(ratio, relation)):
            raise Unable(otherwise)

    def is_whole(self, ratio: Ratio) -> bool:
        return is_index(ratio, {**self.integers, BOUND: 0})

    def described(self, value: Value[Any]) -> str:
        return {COLUMN: "a vector", ROW: "a transposed vector", SQUARE: "a matrix"}.get(value.shape, "a scalar")

    def number(self, value: Fraction | int) -> Form:
        return Form.of(fmpq(value.numerator, value.denominator))

    def rational(self, entry: Form) -> Fraction | None:
        q = None if entry.ratio is None or entry.ratio.names else entry.ratio.top
        return None if q is None else Fraction(int(q.p), int(q.q))

    def filled(self, entry: Form, shape: Shape) -> Value[Any]:
        """Only a zero is ever asked for."""
        return Value((Matrix() if shape == SQUARE else Vector(),), shape)

    def total(self, *entries: Any) -> Form | Vector:
        return type(entries[0]).total((1, entry) for entry in entries)

    def product(self, *entries: Any) -> Any:
        if not entries or isinstance(entries[-1], Form):
            return logistic(reduce(Form.__mul__, entries)) if entries else Form.of(1)
        scale, array = entries
        return logistic(array.scaled(forms.held(scale)))

    def reciprocals(self, *entries: Form) -> Sequence[Form]:
        form = self.product(*entries)
        if len(form.terms) != 1 or any(a.kind != "power" for a in form.atoms()):
            self.require(below := forms.held(form), "!=", "division by zero")
            return [Form.of(by_sigmoids(below.inverse()))]
        ((monomial, coefficient),) = form.terms.items()
        for base in (coefficient, *(a.args[0] for a in monomial)):
            self.require(base, "!=", "division by zero")
        powers = (forms.power(a.args[0].inverse(), Ratio.symbol(a.args[1])) for a in monomial)
        return [self.product(Form.of(coefficient.inverse()), *powers)]

    def constant(self, name: str) -> Form:
        return _E if name == "e" else super().constant(name)

    def power(self, base: Form, exponent: Form) -> Form:
        if base == _E:
            return self.call("exp", exponent)
        if (k := self.rational(exponent)) is not None and k.denominator == 2:
            return self.power(self._square_root(base), self.number(k.numerator))
        if (count := exponent.ratio) is None or not self.is_whole(count):
            raise Unable(f"an exponent {WHOLE}. For any other, write exp(p*log(a))")
        _check_power(base, count)
        if base.ratio is None and (times := whole(count)) is not None:
            base = base if times >= 0 else self.reciprocals(base)[0]
            return self.product(*[base] * abs(times))
        if any(c < 0 for _, c in count.terms()):
            self.require(forms.held(base), "!=", "division by zero")
        return forms.power(forms.held(base), count)

    def _square_root(self, inside: Form) -> Form:
        if (inside := forms.released(inside)).ratio is None:
            self.needs.append(Inequality(inside))
        else:
            self.require(inside.ratio, ">=", "the square root of a negative number is undefined")
            if not inside.ratio.names and ((q := inside.ratio.top).p * q.q).is_square():
                return Form.of(fmpq((q.p * q.q).isqrt(), q.q))
        return Form.of(forms.atom("root", inside))

    def call(self, name: str, *entries: Form) -> Form:
        match name, entries:
            case "sqrt", [inside]:
                return self._square_root(inside)
            case "abs", [inside]:
                return forms.absolute(forms.released(inside)) if inside else inside
            case "relu", [inside]:
                return self.call("max", inside, Form())
            case "max" | "min", [a, b, *others] if len(others) < _MOST_COMPARED:
                spread = self.call("abs", a - b)
                found = (a + b + (spread if name == "max" else -spread)).scaled(HALF)
                return self.call(name, found, *others) if others else found
            case _, [inside] if name in CALLS:
                if name == "log":
                    self.require(forms.held(inside), ">", "the logarithm needs a positive number")
                return forms.call(name, forms.held(inside))
        known = f"sqrt, abs, relu, max and min of up to {_MOST_COMPARED + 1}, {', '.join(CALLS)}"
        raise Unable(f"{name} is not available in a proof, which has {known}")

    def transposed(self, value: Value[Any]) -> Value[Any]:
        entry = value.entry.transposed if value.is_square else value.entry
        return Value((entry,), Shape(value.shape.columns, value.shape.rows))

    def contracted(self, left: Value[Any], right: Value[Any]) -> Value[Any]:
        a, b = left.entry, right.entry
        if (left.shape, right.shape) == (ROW, COLUMN):
            self.vectors += [a, b]
            return Value((inner(a, b),))
        if left.is_column:
            return lifted(Matrix.outer(a, b))
        if left.is_square and right.is_square:
            return lifted(a.after(b))
        matrix, vector = (a, right) if left.is_square else (b.transposed, left)
        self.vectors += [vector.entry] * any(a.kind == "image" for a in matrix.forward.terms)
        return Value((matrix.times(vector.entry),), vector.shape)

    def length(self, value: Value[Any]) -> Value[Any]:
        self.vectors.append(v := value.entry)
        if any(forms.peeled(a)[1].kind == "total" for a in v.terms) and (squared := inner(v, v)) != forms.square(v):
            return Value((Form.of(forms.atom("root", squared)),))  # Its square is then a sum over the entries.
        return Value((forms.norm(v),))


def whole(ratio: Ratio) -> int | None:
    """The value of an integer, and None for anything else."""
    return None if ratio.names or ratio.top.q != 1 else int(ratio.top.p)


def _check_power(base: Form, count: Ratio) -> None:
    size = max((abs(c) for _, c in count.terms()), default=0)
    constant = base.ratio is not None and not base.ratio.names
    weight = max(
        (
            c.top.height_bits() if constant else max(sum(n.values()) for n, _ in (*c.terms(), *c.denominator.terms()))
            for c in base.terms.values()
        ),
        default=0,
    )
    if size * max(weight, 1) > (_MAX_BITS if constant else MAX_DEGREE):
        raise LimitError(f"a power is too large: it may have degree {MAX_DEGREE}, or 20,000 digits")
