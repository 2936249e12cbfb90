"""Vectors and scalars built from abstract functions, in a normal form.

A `Vector` is a linear combination of vector atoms, and a `Form` a polynomial in scalar atoms. The coefficients are
rational functions of the parameters and of `Held` scalar atoms. Inner products are expanded, so most claims are linear
in the atoms.
"""

from __future__ import annotations

import hashlib
import math
import threading
import weakref
from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache, reduce
from typing import Any, Generic, Self, TypeAlias, TypeVar

from symgd.core.exceptions import LimitError
from symgd.kernel.gram.ratios import ONE, ZERO, Named, Ratio, Scalar, Stored
from symgd.kernel.theorems import Record, require

K = TypeVar("K")
MAX_TERMS = 20_000
BOUND = "#"
"""The index inside a sum or a minimum, which runs from 0. That of the next one outside is `#'`, and so on."""
OUTCOME = "!"
"""Stands among the free names of whatever is random."""
BINDERS = ("sum", "total", "least")
MEANS = ("mean", "centre")
INDEXED = ("element", "number", "iterated", *BINDERS)
ALWAYS_HELD = ("number", "call", "draw")
CALLS = ("exp", "log", "sin", "cos", "atan", "sinh", "cosh", "tanh", "sigmoid", "softplus")
FIXED = "fixed"


class Atom(Stored):
    """Equal atoms are one object.

    | `kind` | `args` | Meaning |
    |---|---|---|
    | `point`, `minimizer` | name | any vector; a global minimiser of f |
    | `element`, `number` | name, index, kind | a member of a sequence of vectors, or of scalars: see `Setting.kinds` |
    | `function` | name, index | a function, or a member of a family. It is neither a vector nor a scalar |
    | `between` | x, y | a point that Taylor's theorem gives for f on the segment from x to y |
    | `value`, `gradient` | x, function | f(x), ∇f(x) |
    | `hessian` | x, atom, function | ∇²f(x) times the atom |
    | `applied` | name, x, ratio | any map of a vector and a scalar to a vector |
    | `matrix` | name, rows, columns, how | a matrix; with `T` its transpose, and with `S` its symmetric part |
    | `iterated` | vector, count | a power of the linear map that takes `HOLE` to the vector |
    | `image`, `unit` | either of those, atom; size, k | their product; the basis vector k modulo the size, from 0 |
    | `inner` | atom, atom | their inner product |
    | `norm`, `abs`, `root` | vector; form; form | ‖v‖, the absolute value, the square root |
    | `call` | name, ratio | one of `CALLS` |
    | `power` | base, name | the base to the power of a whole-number parameter |
    | `sum`, `total`, `least` | form or vector, count | the sum or minimum over `BOUND` = 0, ..., count - 1 |
    | `mean`, `centre`; `draw` | form or vector, time; name, time, slot, count | see substitution.py |
    """

    def __init__(self, kind: str, args: tuple[Any, ...]) -> None:
        """Only `atom` calls this. `order` sorts an atom after those it is built from, in the same way in every run."""
        sorts = (_SORTS.get(a.kind, Atom) if isinstance(a, Atom) else type(a) for a in args)
        is_typed = tuple(sorts) == (_VECTORS.get(kind) or _SCALARS.get(kind) or _OTHERS.get(kind))
        require(is_typed and not any(a.kind in _SCALARS for a in args if isinstance(a, Atom)), "not an atom")
        inside = (a for arg in args for a in (arg.atoms() if isinstance(arg, Combination) else [arg]))
        self.depth: int = (kind not in _SORTS) + max((a.depth for a in inside if isinstance(a, Atom)), default=0)
        self.kind: str = kind
        self.args, self.order = args, (self.depth, kind, *map(_digest, args))

    @staticmethod
    def from_parts(kind: str, args: tuple[Ratio | Atom | Vector | Form | str, ...]) -> Atom:
        return atom(kind, *args)

    def parts(self) -> tuple[Any, ...]:
        return self.kind, self.args

    @cached_property
    def free(self) -> frozenset[str]:
        """The parameters and outer indices that it depends on, and `OUTCOME` if it is random."""
        if self.kind in BINDERS:
            inside = (name[:-1] if name.startswith(BOUND) else name for name in self.args[0].free - {BOUND})
            return free_in(self.args[1]).union(inside)
        if self.kind in MEANS and not self.args[1]:
            return self.args[0].free - {OUTCOME}
        is_random = self.kind == "draw" or (self.kind in ("element", "number") and self.args[2] != FIXED)
        return free_in(*self.args).union(self.args[1:] * (self.kind == "power"), [OUTCOME] * is_random)

    @cached_property
    def name(self) -> Held:
        name = Held("!" + hashlib.sha256(repr(self.order).encode()).hexdigest()[:40])
        name.atom = self
        return name


class Held(Named):
    """A scalar atom as a name in a `Ratio`, so that it can divide, or multiply a vector."""

    atom: Atom

    @staticmethod
    def from_parts(atom: Atom) -> Held:
        require(atom.kind in _SCALARS, "not a scalar")
        return atom.name

    def parts(self) -> tuple[Any, ...]:
        return (self.atom,)


_interned: weakref.WeakValueDictionary[tuple[Any, ...], Atom] = weakref.WeakValueDictionary()
_interning = threading.RLock()
Monomial: TypeAlias = tuple[Atom, ...]
Word: TypeAlias = tuple[tuple[Any, ...], ...]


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

    @cached_property
    def free(self) -> frozenset[str]:
        return free_in(*self.atoms(), *self.terms.values())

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


_VECTORS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("point", "minimizer", "hole"), (str,)),
    "element": (str, Ratio, str),
    "between": (Vector, Vector),
    "gradient": (Vector, "function"),
    "hessian": (Vector, Atom, "function"),
    "applied": (str, Vector, Ratio),
    **dict.fromkeys(("total", "centre"), (Vector, Ratio)),
    "image": ("matrix", Atom),
    "unit": (str, Ratio),
}
_SCALARS: dict[str, tuple[Any, ...]] = {
    "value": (Vector, "function"),
    "number": (str, Ratio, str),
    "inner": (Atom, Atom),
    "norm": (Vector,),
    **dict.fromkeys(("abs", "root"), (Form,)),
    "call": (str, Ratio),
    "power": (Ratio, str),
    **dict.fromkeys(("sum", "least", "mean"), (Form, Ratio)),
    "draw": (str, Ratio, Ratio, Ratio),
}
_OTHERS = {"function": (str, Ratio), "matrix": (str, str, str, str), "iterated": (Vector, Ratio)}
_SORTS = {"function": "function", "matrix": "matrix", "iterated": "matrix"}


def function(name: str, index: Ratio = ZERO) -> Atom:
    return atom("function", name, index)


F = function("f")
HOLE = atom("hole", "v")
"""What the map of an `iterated` matrix acts on. Anywhere else it is zero."""


def alone(a: Atom) -> Any:
    """The atom as a vector or a form. A function stays as it is."""
    return Vector.of(a) if a.kind in _VECTORS else Form.of(a) if a.kind in _SCALARS else a


def held(form: Form) -> Ratio:
    """The same scalar, with each atom as a name."""
    return sum((math.prod((Ratio.symbol(a.name) for a in m), start=c) for m, c in form.terms.items()), ZERO)


def released(form: Form) -> Form:
    """The same scalar, with as few atoms held as its denominators allow."""
    parts: list[tuple[Ratio, Form]] = []
    for monomial, c in form.terms.items():
        loose = {n: n.atom for n in c.held if n.atom.kind not in ALWAYS_HELD and n not in c.denominator.free}
        for names, k in c.terms() if loose else ():
            rest = math.prod((Ratio.symbol(n) ** p for n, p in names.items() if n not in loose), start=Ratio(k))
            freed = (a for n, a in loose.items() for _ in range(names.get(n, 0)))
            parts.append((rest / c.denominator, _product((*monomial, *freed))))
        parts += [] if loose else [(c, Form([(monomial, ONE)]))]
    return Form.total(parts)


def _product(factors: Monomial) -> Form:
    """A monomial with each squared norm, absolute value or root multiplied out."""
    factors = tuple(sorted(factors, key=lambda a: a.order))
    for i, a in enumerate(factors[:-1]):
        if a is factors[i + 1] and a.kind in ("norm", "abs", "root"):
            inside = a.args[0]
            squared = square(inside) if a.kind == "norm" else inside * inside if a.kind == "abs" else inside
            return squared * _product(factors[:i] + factors[i + 2 :])
    return Form([(factors, ONE)])


def value(x: Vector, fn: Atom = F) -> Form:
    return Form.of(atom("value", x, fn))


def gradient(x: Vector, fn: Atom = F) -> Vector:
    """∇f(x), which is zero at a minimiser."""
    is_minimizer = fn is F and any(a.kind == "minimizer" and x.terms == {a: ONE} for a in x.terms)
    return Vector() if is_minimizer else Vector.of(atom("gradient", x, fn))


def hessian(x: Vector, v: Vector, fn: Atom = F) -> Vector:
    """∇²f(x)v."""
    return Vector((atom("hessian", x, a, fn), c) for a, c in v.terms.items())


def image(matrix: Atom, v: Vector) -> Vector:
    """A power whose exponent is a sum of whole numbers is taken one summand at a time."""
    if matrix.kind != "iterated" or any(c < 0 or c.q != 1 for _, c in matrix.args[1].terms()):
        return Vector((atom("image", matrix, a), c) for a, c in v.terms.items())
    body, count = matrix.args
    require(count.bottom is None and all(c <= 64 and sum(n.values()) < 2 for n, c in count.terms()), "not an exponent")
    for names in (names for names, c in count.terms() for _ in range(int(c))):
        factor = Vector.of(atom("image", atom("iterated", body, Ratio.symbol(*names)), HOLE)) if names else body
        v = Vector((spelt(word, a), c * d) for word, c in _words(factor) for a, d in v.terms.items())
    return v


def length(size: str) -> Ratio:
    return Ratio.of(int(size)) if size.isdigit() else Ratio.symbol(size)


def unit(size: str, k: Ratio) -> Vector:
    k = k - int(k.at(dict.fromkeys(k.names, ZERO.top)).floor() // int(size)) * int(size) if size.isdigit() else k
    return Vector.of(atom("unit", size, k.substituted({size: ZERO})))


def peeled(a: Atom) -> tuple[Word, Atom]:
    """The matrices and Hessians that were applied to make the atom, the first one first, and what they began with."""
    word: Word = ()
    while a.kind in ("image", "hessian"):
        word, a = ((a.kind, a.args[0], *a.args[2:]), *word), a.args[1]
    return word, a


def spelt(word: Word, a: Atom) -> Atom:
    return reduce(lambda b, letter: atom(*letter[:2], b, *letter[2:]), word, a)


def turned(word: Word) -> Word:
    """The transpose of the product. A Hessian is symmetric."""
    return tuple((kind, transposed(m) if kind == "image" else m, *rest) for kind, m, *rest in reversed(word))


def transposed(m: Atom) -> Atom:
    if m.kind == "matrix":
        return atom("matrix", m.args[0], m.args[2], m.args[1], {"": "T", "T": ""}.get(m.args[3], m.args[3]))
    return atom("iterated", Vector((spelt(turned(word), HOLE), c) for word, c in _words(m.args[0])), m.args[1])


def _words(body: Vector) -> list[tuple[Word, Ratio]]:
    require(all(peeled(a)[1] is HOLE for a in body.terms), "not a linear map")
    return [(peeled(a)[0], c) for a, c in body.terms.items()]


@lru_cache(maxsize=1 << 14)
def pairing(a: Atom, b: Atom) -> Monomial:
    """The inner product of two atoms. As ⟨Aᵀu, v⟩ = ⟨u, Av⟩, the matrices are shared out in one fixed way."""
    (left, u), (right, v) = peeled(a), peeled(b)
    if word := right + turned(left):
        if (v.order, spelt(word, v).order) < (u.order, spelt(turned(word), u).order):
            u, word, v = v, turned(word), u
        half = (len(word) + 1) // 2
        a, b = spelt(turned(word[half:]), u), spelt(word[:half], v)
    return () if a is b and a.kind == "unit" else (atom("inner", *((a, b) if a.order <= b.order else (b, a))),)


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


def call(name: str, argument: Ratio) -> Form:
    require(name in CALLS, "no such function")
    if argument == Ratio.of(int(name == "log")) and name != "softplus":
        return Form.of(ONE / 2 if name == "sigmoid" else int(name in ("exp", "cos", "cosh")))
    if name == "sigmoid" and argument.terms()[0][1] < 0:
        return Form.of(1) - call(name, -argument)
    return Form.of(Ratio.symbol(atom("call", name, argument).name))


def is_index(index: Ratio, integers: Container[str]) -> bool:
    """Whether it is a sum of whole multiples of 1, of whole-number parameters, of draws and of indices of sums."""
    draws = [name for name in index.held if name.atom.kind == "draw"]
    is_whole = all(name in integers or name in draws or name.startswith(BOUND) for name in index.free)
    return is_whole and index.bottom is None and all(c.q == 1 and sum(n.values()) <= 1 for n, c in index.terms())


def element(name: str, index: Ratio, kind: str = FIXED) -> Vector:
    """A member of a sequence. The first, unless it is drawn, is a point like any other: `w0` for the sequence `w`."""
    is_start = not index and kind in (FIXED, "state")
    return Vector.of(atom("point", f"{name}0") if is_start else atom("element", name, index, kind))


def number(name: str, index: Ratio, kind: str = FIXED) -> Form:
    """The same for a sequence of scalars, whose first is a parameter."""
    is_start = not index and kind in (FIXED, "state")
    return Form.of(Ratio.symbol(f"{name}0" if is_start else atom("number", name, index, kind).name))


def walk(*roots: Any, closed: bool = False) -> Iterator[Atom | Ratio]:
    """Every atom once, and every coefficient, also in records. With `closed`, sums and minima are not entered."""
    seen: set[Atom] = set()
    stack = list(reversed(roots))
    while stack:
        part = stack.pop()
        if isinstance(part, Combination):
            yield from part.terms.values()
            stack.extend((*part.atoms(), *(name.atom for c in part.terms.values() for name in c.held)))
        elif isinstance(part, Ratio):
            yield part
            stack.extend(name.atom for name in part.held)
        elif isinstance(part, Atom) and part not in seen:
            seen.add(part)
            yield part
            stack.extend(part.args[1:] if closed and part.kind in BINDERS else part.args)
            if part.kind == "power":
                yield Ratio.symbol(part.args[1])
        elif isinstance(part, (tuple, Record)):
            stack.extend(reversed(part if isinstance(part, tuple) else vars(part).values()))


def atoms_in(*roots: Any, closed: bool = False) -> list[Atom]:
    return sorted((part for part in walk(*roots, closed=closed) if isinstance(part, Atom)), key=lambda a: a.order)


def free_in(*roots: Any) -> frozenset[str]:
    """As `Atom.free`, of anything. A record may say which name it `binds`."""
    found: set[str] = set()
    for part in roots:
        if isinstance(part, Atom | Combination):
            found |= part.free
        elif isinstance(part, Ratio):
            found.update(*(name.atom.free if isinstance(name, Named) else [name] for name in part.free))
        elif isinstance(part, tuple | Record):
            found |= free_in(*(part if isinstance(part, tuple) else vars(part).values())) - {getattr(part, "binds", "")}
    return frozenset(found)


def parameters(*roots: Any) -> set[str]:
    """The free ones, also inside held atoms. The index of a sum or a minimum is not a parameter of it."""
    return set(free_in(*roots)) - {OUTCOME}
