"""Rational functions of the scalar parameters, in lowest terms."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from symgd.kernel.theorems import require

Values: TypeAlias = Mapping[str, fmpq]
Scalar: TypeAlias = "Ratio | fmpq | int"


@lru_cache(maxsize=512)
def _ring(names: tuple[str, ...]) -> Any:
    # flint takes only ASCII names.
    return fmpq_mpoly_ctx.get(tuple("v" + name.encode().hex() for name in names), "lex")


def _times(a: Any, b: Any) -> Any:
    return a if b is None else b if a is None else a * b


class Stored:
    """A value that is written down, and sent between processes, as the `parts` from which it is built again."""

    def __reduce_ex__(self: Any, protocol: object) -> tuple[Any, ...]:
        return self.from_parts, self.parts()


class Named(Stored, str):
    """A name that stands for an atom. It begins with `!`, and so sorts before those of the parameters."""

    atom: Any


Monomials: TypeAlias = tuple[tuple[Mapping[Named | str, int], fmpq], ...]


class Ratio(Stored):
    """A quotient of coprime polynomials in `names`, the lower one monic, or None for 1. With no names, `top` is a
    rational."""

    def __init__(self, top: Any, bottom: Any = None, names: tuple[str, ...] = ()) -> None:
        self.top, self.bottom, self.names = top, bottom, names
        self._text: str | None = None

    @staticmethod
    def of(value: Scalar) -> Ratio:
        return value if isinstance(value, Ratio) else Ratio(fmpq(value))

    @staticmethod
    def symbol(name: str) -> Ratio:
        return Ratio(_ring((name,)).gen(0), None, (name,))

    @staticmethod
    def from_parts(top: Monomials, bottom: Monomials) -> Ratio:
        require(all(isinstance(n, Named) or n >= "#" for names, _ in top + bottom for n in names), "not a name")
        return _polynomial(top, {}) / _polynomial(bottom, {})

    def parts(self) -> tuple[Any, ...]:
        return self.terms(), self.denominator.terms()

    @staticmethod
    def _reduced(top: Any, bottom: Any, names: tuple[str, ...]) -> Ratio:
        """`bottom` is monic or None."""
        if bottom is not None:
            if not (common := top.gcd(bottom)).is_one():
                top, bottom = top / common, bottom / common
            if not bottom.is_one():
                return Ratio(top, bottom, names)
        if top.is_constant():
            return ZERO if top.is_zero() else Ratio(top.leading_coefficient())
        return Ratio(top, None, names)

    def _lifted(self, other: Ratio) -> Ratio:
        """In the names of both."""
        if self.names == other.names or (names := tuple(sorted({*self.names, *other.names}))) == self.names:
            return self
        ring = _ring(names)
        bottom = None if self.bottom is None else self.bottom.project_to_context(ring)
        return Ratio(self.top.project_to_context(ring), bottom, names)

    def __add__(self, other: Scalar) -> Ratio:
        b = other if isinstance(other, Ratio) else Ratio.of(other)
        if not (self.names and b.names):
            a, c = (self, b.top) if self.names else (b, self.top)
            return Ratio(a.top + _times(c, a.bottom), a.bottom, a.names)
        a, b = self._lifted(b), b._lifted(self)
        if a.bottom == b.bottom:
            return Ratio._reduced(a.top + b.top, a.bottom, a.names)
        return Ratio._reduced(_times(a.top, b.bottom) + _times(b.top, a.bottom), _times(a.bottom, b.bottom), a.names)

    def __mul__(self, other: Scalar) -> Ratio:
        b = other if isinstance(other, Ratio) else Ratio.of(other)
        if not (self.names and b.names):
            a, c = (self, b.top) if self.names else (b, self.top)
            return Ratio(a.top * c, a.bottom, a.names) if c else ZERO
        a, b = self._lifted(b), b._lifted(self)
        return Ratio._reduced(a.top * b.top, _times(a.bottom, b.bottom), a.names)

    __radd__ = __add__
    __rmul__ = __mul__

    def inverse(self) -> Ratio:
        """Raises `ZeroDivisionError` for zero."""
        if not self.names:
            return Ratio(1 / self.top)
        lead = self.top.leading_coefficient()
        top = _ring(self.names).constant(1) if self.bottom is None else self.bottom
        return Ratio._reduced(top / lead, self.top / lead, self.names)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom, self.names)

    def __sub__(self, other: Scalar) -> Ratio:
        return self + -other

    def __rsub__(self, other: Scalar) -> Ratio:
        return -self + other

    def __truediv__(self, other: Scalar) -> Ratio:
        return self * Ratio.of(other).inverse()

    def __pow__(self, exponent: int) -> Ratio:
        if exponent <= 0:
            return self.inverse() ** -exponent if exponent else ONE
        return Ratio(self.top**exponent, None if self.bottom is None else self.bottom**exponent, self.names)

    def __bool__(self) -> bool:
        return bool(self.names or self.top)

    def __repr__(self) -> str:
        """The same for equal values, whatever unused names each carries."""
        if self._text is None:
            self._text = f"{self.top}|{self.bottom}"
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    @cached_property
    def free(self) -> tuple[str, ...]:
        degrees = [part.degrees() for part in (self.top, self.bottom) if self.names and part is not None]
        return tuple(name for i, name in enumerate(self.names) if any(d[i] > 0 for d in degrees))

    @property
    def held(self) -> tuple[Named, ...]:
        """The names in use that stand for atoms."""
        return tuple(n for n in self.free if isinstance(n, Named)) if self.names and self.names[0] < "#" else ()

    @property
    def numerator(self) -> Ratio:
        return self if self.bottom is None else Ratio._reduced(self.top, None, self.names)

    @property
    def denominator(self) -> Ratio:
        return ONE if self.bottom is None else Ratio(self.bottom, None, self.names)

    def terms(self) -> Monomials:
        """The monomials of the numerator: the exponent of each name, and the coefficient."""
        found = self.top.terms() if self.names else [((), self.top)]
        return tuple(({n: int(k) for n, k in zip(self.names, ks, strict=True) if k}, c) for ks, c in found if c)

    def factors(self) -> tuple[fmpq, list[tuple[Ratio, int]]]:
        """A rational, and the irreducible polynomials with their exponents (negative below the line)."""
        if not self.names:
            return self.top, []
        scale, above = self.top.factor()
        unit, below = (1, []) if self.bottom is None else self.bottom.factor()
        parts = [*above, *((p, -k) for p, k in below)]
        return scale / unit, [(Ratio(p, None, self.names), int(k)) for p, k in parts]

    def at(self, values: Values) -> fmpq:
        """The value where every name in use has one. Raises `ZeroDivisionError` at a pole."""
        if not self.names:
            return self.top
        point = [values[n] if n in values or n in self.free else ZERO.top for n in self.names]
        return self.top(*point) if self.bottom is None else self.top(*point) / self.bottom(*point)

    def substituted(self, replacements: Mapping[str, Ratio]) -> Ratio:
        """All names replaced at once. Raises `ZeroDivisionError` if the denominator becomes zero."""
        if not any(name in replacements for name in self.names):
            return self
        top = _polynomial(self.terms(), replacements)
        return top if self.bottom is None else top / self.denominator.substituted(replacements)


def _polynomial(terms: Monomials, values: Mapping[str, Ratio]) -> Ratio:
    """A name that has no value stands for itself."""
    powers = ([(values[n] if n in values else Ratio.symbol(n)) ** k for n, k in ks.items()] for ks, _ in terms)
    return sum((math.prod(factors, start=Ratio(c)) for factors, (_, c) in zip(powers, terms, strict=True)), ZERO)


ZERO, ONE, HALF = Ratio.of(0), Ratio.of(1), Ratio(fmpq(1, 2))
