"""Vectors and scalars built from an abstract f, in a normal form.

A `Vector` is a linear combination of vector atoms, and a `Form` a polynomial in scalar atoms. The coefficients are
rational functions of the parameters. Inner products are expanded, so most claims are linear in the atoms.
"""

from __future__ import annotations

import hashlib
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, Generic, Self, TypeAlias, TypeVar

from symgd.core.errors import LimitError
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio, Scalar, Stored
from symgd.kernel.theorems import Record, require

K = TypeVar("K")
MAX_TERMS = 20_000
BOUND = "#"
"""The index inside a sum or a minimum. It runs from 0."""
INDEXED = ("element", "sum", "least")


class Atom(Stored):
    """Equal atoms are one object.

    | `kind` | `args` | Meaning |
    |---|---|---|
    | `point`, `minimizer` | name | any vector; a global minimiser of f |
    | `element` | name, index | a member of a sequence |
    | `between` | x, y | a point that Taylor's theorem gives on the segment from x to y |
    | `gradient` | x | ∇f(x) |
    | `hessian` | x, atom | ∇²f(x) times the atom |
    | `value` | x | f(x) |
    | `inner` | atom, atom | their inner product |
    | `norm`, `abs`, `root` | vector; form; form | ‖v‖, the absolute value, the square root |
    | `power` | base, name | the base to the power of a whole-number parameter |
    | `sum`, `least` | form, count | the sum or minimum over `BOUND` = 0, ..., count - 1 |
    """

    def __init__(self, kind: str, args: tuple[Any, ...]) -> None:
        """Only `atom` calls this. `order` sorts an atom after those it is built from, in the same way in every run."""
        is_typed = tuple(map(type, args)) == _VECTORS.get(kind, _SCALARS.get(kind))
        require(is_typed and all(a.kind in _VECTORS for a in args if isinstance(a, Atom)), "not an atom")
        inside = (a for arg in args for a in (arg.atoms() if isinstance(arg, Combination) else [arg]))
        self.depth: int = 1 + max((a.depth for a in inside if isinstance(a, Atom)), default=0)
        self.kind: str = kind
        self.args, self.order = args, (self.depth, kind, *map(_digest, args))

    @staticmethod
    def from_parts(kind: str, args: tuple[Ratio | Atom | Vector | Form | str, ...]) -> Atom:
        return atom(kind, *args)

    def parts(self) -> tuple[Any, ...]:
        return self.kind, self.args


_interned: weakref.WeakValueDictionary[tuple[Any, ...], Atom] = weakref.WeakValueDictionary()
_interning = threading.RLock()
Monomial: TypeAlias = tuple[Atom, ...]


def atom(kind: str, *args: Any) -> Atom:
    with _interning:
        if (made := _interned.get((kind, args))) is None:
            made = _interned[kind, args] = Atom(kind, args)
        return made


def _digest(part: Any) -> Any:
    if isinstance(part, Combination):
        keys = ((key if isinstance(key, tuple) else (key,), c) for key, c in part.terms.items())
        return hashlib.sha256(repr(sorted(([a.order for a in key], repr(c)) for key, c in keys)).encode()).digest()
    return part.order if isinstance(part, Atom) else str(part)


class Combination(Stored, Generic[K]):
    """A sum of keys with non-zero coefficients. It is never changed once made."""

    def __init__(self, terms: Iterable[tuple[K, Ratio]] = ()) -> None:
        collected: dict[K, Ratio] = {}
        for key, coefficient in terms:
            collected[key] = collected[key] + coefficient if key in collected else coefficient
        self.terms = {key: c for key, c in collected.items() if c}
        self._hash: int | None = None

    @classmethod
    def total(cls, parts: Iterable[tuple[Scalar, Self]]) -> Self:
        """The sum of the parts, each times its weight."""
        return cls((key, c * weight) for weight, part in parts for key, c in part.terms.items())

    def atoms(self) -> Iterator[Atom]:
        return (a for key in self.terms for a in (key if isinstance(key, tuple) else (key,)))  # type: ignore[misc]

    def parts(self) -> tuple[Any, ...]:
        return (tuple(self.terms.items()),)

    def __add__(self, other: Self) -> Self:
        return type(self)((*self.terms.items(), *other.terms.items()))

    def __neg__(self) -> Self:
        return type(self)((key, -c) for key, c in self.terms.items())

    def __sub__(self, other: Self) -> Self:
        return self + -other

    def scaled(self, factor: Scalar) -> Self:
        return self.total([(factor, self)] if factor else [])

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash


class Vector(Combination[Atom]):
    @staticmethod
    def from_parts(terms: tuple[tuple[Atom, Ratio], ...]) -> Vector:
        require(all(a.kind in _VECTORS for a, _ in terms), "not a vector")
        return Vector(terms)

    @staticmethod
    def of(single: Atom) -> Vector:
        return Vector([(single, ONE)])


class Form(Combination[Monomial]):
    @staticmethod
    def from_parts(terms: tuple[tuple[Monomial, Ratio], ...]) -> Form:
        require(all(a.kind in _SCALARS for monomial, _ in terms for a in monomial), "not a scalar")
        return Form(terms)

    @staticmethod
    def of(value: Atom | Scalar) -> Form:
        return Form([((value,), ONE) if isinstance(value, Atom) else ((), Ratio.of(value))])

    @property
    def ratio(self) -> Ratio | None:
        """The value of a form in the parameters alone."""
        return None if any(self.terms) else self.terms.get((), ZERO)

    def __mul__(self, other: Form) -> Form:
        if len(self.terms) * len(other.terms) > MAX_TERMS:
            raise LimitError(f"a product expands to more than {MAX_TERMS:,} terms")
        return Form.total((a * b, _product(m + n)) for m, a in self.terms.items() for n, b in other.terms.items())


_VECTORS: dict[str, tuple[type, ...]] = {"point": (str,), "minimizer": (str,), "element": (str, Ratio)}
_VECTORS |= {"between": (Vector, Vector), "gradient": (Vector,), "hessian": (Vector, Atom)}
_SCALARS: dict[str, tuple[type, ...]] = {"value": (Vector,), "inner": (Atom, Atom), "norm": (Vector,), "abs": (Form,)}
_SCALARS |= {"root": (Form,), "power": (Ratio, str), "sum": (Form, Ratio), "least": (Form, Ratio)}


def _product(factors: Monomial) -> Form:
    """A monomial with each squared norm, absolute value or root multiplied out."""
    factors = tuple(sorted(factors, key=lambda a: a.order))
    for i, a in enumerate(factors[:-1]):
        if a is factors[i + 1] and a.kind in ("norm", "abs", "root"):
            inside = a.args[0]
            squared = square(inside) if a.kind == "norm" else inside * inside if a.kind == "abs" else inside
            return squared * _product(factors[:i] + factors[i + 2 :])
    return Form([(factors, ONE)])


def value(x: Vector) -> Form:
    return Form.of(atom("value", x))


def gradient(x: Vector) -> Vector:
    """∇f(x), which is zero at a minimiser."""
    is_minimizer = any(a.kind == "minimizer" and x.terms == {a: ONE} for a in x.terms)
    return Vector() if is_minimizer else Vector.of(atom("gradient", x))


def hessian(x: Vector, v: Vector) -> Vector:
    """∇²f(x)v."""
    return Vector((atom("hessian", x, a), c) for a, c in v.terms.items())


def pairing(a: Atom, b: Atom) -> Monomial:
    """The inner product of two atoms. A Hessian is symmetric, so it may act on either side."""
    a, b = (a, b) if a.order <= b.order else (b, a)
    if b.kind == "hessian" and a.kind != "hessian" and b.args[1].order < a.order:
        return pairing(b.args[1], atom("hessian", b.args[0], a))
    return (atom("inner", a, b),)


def inner(u: Vector, v: Vector) -> Form:
    return Form((pairing(a, b), c * d) for a, c in u.terms.items() for b, d in v.terms.items())


def square(v: Vector) -> Form:
    """‖v‖²."""
    terms = list(v.terms.items())
    return Form((pairing(a, b), c * d if a is b else c * d * 2) for i, (a, c) in enumerate(terms) for b, d in terms[i:])


def norm(v: Vector) -> Form:
    """‖v‖, with the common factor of the coefficients taken out, so that ‖ηg‖ and |η|‖g‖ are the same form."""
    if not v:
        return Form()
    # Without it they are coprime polynomials, the first of them monic. It has no pole of its own.
    coefficients = [v.terms[a] for a in sorted(v.terms, key=lambda a: a.order)]
    content = reduce(lambda a, b: a / (a / b).numerator, coefficients)
    content *= (coefficients[0] / content).terms()[0][1]
    return absolute(Form.of(content)) * Form.of(atom("norm", v.scaled(content.inverse())))


def absolute(s: Form) -> Form:
    if s.ratio is not None and not s.ratio.names:
        return Form.of(abs(s.ratio.top))
    lead = s.terms[min(s.terms, key=lambda monomial: [a.order for a in monomial])].terms()[0][1]
    return Form.of(atom("abs", s.scaled(1 / lead))).scaled(abs(lead))


def power(base: Ratio, exponent: Ratio) -> Form:
    """A power whose exponent is a sum of whole multiples of whole-number parameters and of 1, with 0⁰ = 1."""
    result = Form.of(1)
    for names, multiple in exponent.terms():
        if exponent.bottom is not None or multiple.q != 1 or sum(names.values()) > 1:
            raise ArithmeticError("the exponent is not a whole number")
        raised = base ** int(multiple)
        result *= Form.of(atom("power", raised, *names) if names and raised != ONE else raised)
    return result


def is_index(index: Ratio, integers: Mapping[str, int]) -> bool:
    """Whether it is a sum of whole multiples of whole-number parameters and of 1."""
    return index.bottom is None and all(
        c.q == 1 and sum(names.values()) <= 1 and all(name in integers for name in names) for names, c in index.terms()
    )


def element(name: str, index: Ratio) -> Vector:
    """A member of a sequence. The first is a point like any other, named `w0` for the sequence `w`."""
    return Vector.of(atom("element", name, index) if index else atom("point", f"{name}0"))


def series(body: Form, count: Ratio) -> Form:
    """The sum of `body` over `BOUND` = 0, ..., count - 1, with what does not depend on the index taken out."""
    parts = []
    for monomial, coefficient in body.terms.items():
        moving = Form([(tuple(a for a in monomial if BOUND in parameters(a)), ONE)])
        fixed = Form([(tuple(a for a in monomial if BOUND not in parameters(a)), ONE)])
        if BOUND in coefficient.free:
            moving, coefficient = moving.scaled(coefficient), ONE
        summed = Form.of(count if moving == Form.of(1) else atom("sum", moving, count))
        parts.append((coefficient, fixed * summed))
    return Form.total(parts)


def walk(*roots: Any, closed: bool = False) -> Iterator[Atom | Ratio]:
    """Every atom once, and every coefficient, also in records. With `closed`, sums and minima are not entered."""
    seen: set[Atom] = set()
    stack = list(reversed(roots))
    while stack:
        part = stack.pop()
        if isinstance(part, Combination):
            yield from part.terms.values()
            stack.extend(part.atoms())
        elif isinstance(part, Ratio):
            yield part
        elif isinstance(part, Atom) and part not in seen:
            seen.add(part)
            yield part
            stack.extend(part.args[1:] if closed and part.kind in ("sum", "least") else part.args)
            if part.kind == "power":
                yield Ratio.symbol(part.args[1])
        elif isinstance(part, (tuple, Record)):
            stack.extend(reversed(part if isinstance(part, tuple) else vars(part).values()))


def atoms_in(*roots: Any, closed: bool = False) -> list[Atom]:
    return sorted((part for part in walk(*roots, closed=closed) if isinstance(part, Atom)), key=lambda a: a.order)


def parameters(*roots: Any) -> set[str]:
    """The free ones: the index of a sum or a minimum is not a parameter of it."""
    names = {name for part in walk(*roots) if isinstance(part, Ratio) for name in part.free}
    outside = (part for part in walk(*roots, closed=True) if isinstance(part, Ratio))
    return names if BOUND in names and any(BOUND in ratio.free for ratio in outside) else names - {BOUND}
