"""Ratios, vectors and forms laid out, in the names that a proof gave them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, count

from flint import fmpq

from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.terms import Term
from symgd.kernel.gram.forms import (
    BINDERS,
    BOUND,
    HOLE,
    Atom,
    F,
    Form,
    Held,
    Vector,
    atoms_in,
    length,
    parameters,
)
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.kernel.gram.substitution import opened
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.notation import notation
from symgd.printing.plain import plain
from symgd.printing.terms import Scalars
from symgd.wording.gram import chance
from symgd.wording.gram.gathering import gathered
from symgd.wording.gram.roots import without_squared_roots
from symgd.wording.text import Text, as_layout, say

_DEEPEST = 6
_TWO, _NABLA = lay.number("2"), lay.sign("∇")

BESIDE = {"_prev": -1, "_next": 1}
"""The endings of the sequences that run one step behind and ahead of another."""


def number(q: fmpq) -> Term:
    return terms.num(from_fmpq(q))


def _index_name(taken: Collection[str]) -> str:
    return next(name for name in chain("kijlmn", (f"k{i}" for i in count(1))) if name not in taken)


def ratio_text(ratio: Ratio) -> Text:
    """In factors.

    >>> eta, beta = Ratio.symbol("eta"), Ratio.symbol("beta")
    >>> ratio_text(eta / 2 - beta * eta**2 / 2)
    'eta*(1 - beta*eta)/2'
    """
    return Names().ratio(ratio)


@lru_cache(maxsize=256)
def _factored(ratio: Ratio) -> Term:
    scale, factors = ratio.factors()
    index = _index_name(ratio.free)
    parts = []
    for factor, exponent in factors:
        if scale < 0 and exponent % 2 and len({c > 0 for _, c in factor.terms()}) == 2:
            scale, factor = -scale, -factor
        monomials = (
            terms.mul(number(c), *(terms.var(_spelt(n, index)) ** k for n, k in names.items()))
            for names, c in factor.terms()
        )
        parts.append(terms.add(*monomials) ** exponent)
    return terms.mul(number(scale), *parts)


def _spelt(name: str, index: str) -> str:
    """Held atoms go last in a product."""
    return index if name == BOUND else f"~{name}" if isinstance(name, Held) else name


def sign_text(sign: Constraint) -> Text:
    return Names().sign(sign)


def _given(shown: str) -> Layout:
    """A formula that is a `Text` already, or the name that a proof has for a vector."""
    return as_layout(shown) if isinstance(shown, Text) else _named(shown)


@lru_cache(maxsize=256)
def _named(name: str) -> Layout:
    return lay.spelt(name, notation([name]))


def _total(parts: Iterable[Layout]) -> Layout:
    return lay.total(sorted(parts, key=lambda part: part.kind == "minus"))


def _squared(vector: Layout) -> Layout:
    return lay.power(lay.fence("||", lay.bare(vector)), _TWO)


def _is_least(a: Atom) -> bool:
    return a.kind == "value" and any(b.kind == "minimizer" for b in a.args[0].terms)


def _summands(part: Layout) -> tuple[Layout, ...]:
    return part.parts if part.kind == "sum" else (part,)


def _closed(factor: Layout) -> Layout:
    """A sum or a minimum would reach to the end of its product."""
    return lay.group(factor) if factor.kind == "series" else factor


def single(v: Vector) -> Atom | None:
    """The atom, if the vector is nothing else."""
    return next(iter(v.terms)) if list(v.terms.values()) == [ONE] else None


class Names:
    """Writes in the proof language. A vector that has a name is shown by it."""

    def __init__(
        self, vectors: Mapping[Vector, str] | None = None, taken: Collection[str] = (), whole: bool = False
    ) -> None:
        self.vectors, self.taken, self.whole = vectors or {}, taken, whole
        """No sum has a name in `taken` as its index. Unless formulas must be `whole`, a long point is left out."""
        self.standing: Mapping[Atom, Layout] = {}
        self.sets: Collection[str] = ()
        """The functions that stand for the set where they are at most 0."""

    def vector(self, v: Vector) -> Text:
        return say("{}", self._vector(v))

    def form(self, form: Form) -> Text:
        return say("{}", self._form(form))

    def against_zero(self, form: Form, relation: str) -> Text:
        """`form relation 0`, with what is subtracted on the other side."""
        for a in (a for a in form.atoms() if a.kind == "value" and a.args[1].args[0] in self.sets):
            if (form, relation) in ((-Form.of(a), ">="), (Form.of(a), ">")):
                return say(
                    "${}$ {} ${}$",
                    self._vector(a.args[0]),
                    "in" if "=" in relation else "not in",
                    self._atom(a.args[1]),
                )
        parts = [lay.signed(part) for whole in self._terms(form) for part in _summands(whole)]
        left, right = ([size for is_negative, size in parts if is_negative == side] for side in (False, True))
        if right and (not left or (len(right) == 1 < len(left))):
            left, right, relation = right, left, relation.replace(">", "<")
        return say("{}", lay.compared(lay.total(left), relation, lay.total(right)))

    def showing(self, point: Atom, value: Vector) -> Names:
        """The same names, with the value written in wherever the point stands."""
        names = Names(self.vectors, self.taken, self.whole)
        names.sets = self.sets
        names.standing = {**self.standing, point: self._place(value)}
        return names

    def atom(self, a: Atom) -> Text:
        return say("{}", self._atom(a))

    def ratio(self, ratio: Ratio) -> Text:
        return say("{}", self._ratio(ratio))

    def sign(self, sign: Constraint) -> Text:
        return say("{}", lay.compared(self._ratio(sign.ratio), sign.relation.replace("==", "="), lay.ZERO))

    def weighted(self, weight: Ratio, shown: str) -> Text:
        return say("{}", lay.scaled(self._ratio(weight), _given(shown)))

    def value(self, x: Vector, fn: Atom = F) -> Text:
        return say("{}", lay.call(self._atom(fn), self._vector(x)))

    def gradient(self, x: Vector, fn: Atom = F) -> Text:
        return say("{}", lay.call(self._derivative(fn, 1), self._vector(x)))

    def hessian(self, x: Vector, fn: Atom = F) -> Text:
        return say("{}", lay.call(self._derivative(fn, 2), self._vector(x)))

    def _ratio(self, ratio: Ratio) -> Layout:
        ratio = without_squared_roots(ratio)
        atoms = {terms.var(_spelt(name, "")): self._atom(name.atom) for name in ratio.held}
        standing = {v: lay.group(shown) if shown.kind in ("series", "power") else shown for v, shown in atoms.items()}
        return Scalars(standing=standing)(_factored(ratio))

    def _member(self, name: str, index: Ratio) -> Layout:
        place = self._ratio(index)
        return lay.subscript(lay.name(name), lay.spelt(plain(place).replace(" ", ""), place))

    def _derivative(self, fn: Atom, order: int) -> Layout:
        name = self._atom(fn)
        sign = _NABLA if order == 1 else lay.power(_NABLA, _TWO)
        return lay.spelt(f"{'grad' if order == 1 else 'hess'} {plain(name)}", lay.row(sign, name))

    def _vector(self, v: Vector) -> Layout:
        if v in self.vectors:
            return _given(self.vectors[v])
        if (only := single(v)) and only in self.standing:
            return self.standing[only]
        if len(v.terms) > 2:
            for x, name in self.vectors.items():
                if len(v.terms.keys() - x.terms.keys()) < 2 and ((rest := x - v) in self.vectors or single(rest)):
                    return lay.total((_given(name), lay.minus(self._vector(rest))))
        left, parts = sorted(v.terms, key=lambda a: (a.kind == "minimizer", a.order)), []
        while left:
            c = v.terms[a := left.pop(0)]
            opposite = next((b for b in left if b.kind != "gradient" != a.kind and v.terms[b] == -c), None)
            if opposite is None or len(v.terms) == 2:
                parts.append(lay.scaled(self._ratio(c), self._atom(a)))
            else:
                left.remove(opposite)
                parts.append(lay.scaled(self._ratio(c), lay.group(self._difference(a, opposite))))
        return _total(parts)

    def _difference(self, a: Atom, b: Atom) -> Layout:
        return lay.total((self._atom(a), lay.minus(self._atom(b))))

    def _form(self, form: Form) -> Layout:
        return _total(self._terms(form))

    def _terms(self, form: Form) -> list[Layout]:
        means, form = chance.gathered_means(form)
        products, form = gathered(form)
        parts, left = [], sorted(form.terms, key=lambda monomial: [a.order for a in monomial])
        for least in [m for m in left if m and _is_least(m[-1]) and form.terms[m] not in (ONE, -ONE)]:
            above = (m for m in left if m and m[:-1] == least[:-1] and m[-1].kind == "value" and m is not least)
            if least in left and (other := next((m for m in above if form.terms[m] == -form.terms[least]), None)):
                left = [m for m in left if m not in (least, other)]
                gap = [*map(_closed, map(self._atom, least[:-1])), lay.group(self._difference(other[-1], least[-1]))]
                parts.append(lay.scaled(self._ratio(form.terms[other]), lay.product(gap)))
        for monomial, c in ((monomial, form.terms[monomial]) for monomial in left):
            shown = list(map(self._atom, monomial))
            shown[:-1] = map(_closed, shown[:-1])
            parts.append(lay.scaled(self._ratio(c), lay.product(shown)) if monomial else self._ratio(c))
        for (weight, first, second), time in (*((product, None) for product in products), *means):
            u, v = self._vector(first), self._vector(second)
            paired = _squared(u) if first == second else lay.fence("<", lay.listed((u, v)))
            paired = paired if time is None else chance.expectation(paired, self._ratio(time))
            parts.append(lay.scaled(self._ratio(weight), paired))
        return parts

    def _place(self, x: Vector) -> Layout:
        # Written out in full, the n-th iterate has 2^n parts.
        is_long = x not in self.vectors and any(a.depth > _DEEPEST for a in x.terms)
        return lay.DOTS if is_long and not self.whole else self._vector(x)

    def _times(self, matrix: Atom, a: Atom) -> Layout:
        if a is HOLE:
            return self._atom(matrix)
        shown = self._atom(a)
        return lay.product((self._atom(matrix), lay.group(shown) if shown.kind == "series" else shown))

    def _map(self, body: Vector) -> Layout:
        """The matrix that takes `HOLE` to the vector."""
        terms = sorted(body.terms.items(), key=lambda term: term[0].order)
        return _total(lay.scaled(self._ratio(c), lay.name("I") if a is HOLE else self._atom(a)) for a, c in terms)

    def _atom(self, a: Atom) -> Layout:
        first, last = a.args[0], a.args[min(1, len(a.args) - 1)]
        match a.kind:
            case "point" if a in self.standing:
                return lay.group(shown) if (shown := self.standing[a]).kind in ("sum", "minus") else shown
            case "element" | "number" if a.args[2] == "noise":
                return lay.group(chance.noise(first, self._ratio(last)))
            case "mean" | "centre":
                body = self._form(first) if a.kind == "mean" else self._vector(first)
                return chance.expectation(body, self._ratio(last))
            case "draw":
                return chance.drawn(first, self._ratio(last), self._ratio(a.args[2]))
            case "point" if first[-6:-1] in BESIDE and first[-1] == "0":
                return self._member(first[:-6], Ratio.of(BESIDE[first[-6:-1]]))
            case "element" | "number" if first[-5:] in BESIDE:
                return self._member(first[:-5], last + BESIDE[first[-5:]])
            case "element" | "number":
                return self._member(first, last)
            case "function" if last:
                return self._member(first, last)
            case "applied" if first[:5] in ("proj_", "prox_"):
                of = lay.name(first[5:])
                of = lay.scaled(self._ratio(a.args[2]), of) if a.args[2] and a.args[2] != ONE else of
                return lay.call(first[:4], of, self._place(last))
            case "applied":
                scale = [] if a.args[2] == ONE or not a.args[2] else [self._ratio(a.args[2])]
                return lay.call(_named(first), self._place(last), *scale)
            case "call":
                return lay.call(first, self._ratio(last))
            case "between" if Vector.of(a) in self.vectors:
                return _given(self.vectors[Vector.of(a)])
            case "between":
                return lay.call(lay.name("z"), self._place(first), self._place(last))
            case "gradient" | "value":
                return lay.call(
                    self._derivative(last, 1) if a.kind == "gradient" else self._atom(last), self._place(first)
                )
            case "hessian":
                return lay.product((lay.call(self._derivative(a.args[2], 2), self._place(first)), self._atom(last)))
            case "matrix":
                return lay.transpose(lay.tight(_named(first))) if a.args[3] == "T" else _named(first)
            case "iterated":
                return lay.power(lay.group(self._map(first)), lay.group(self._ratio(last)))
            case "image":
                return self._times(first, last)
            case "unit":
                k = last + 1
                return self._member("e", k if k.names or k.top > 0 else k + length(first))
            case "inner" if first is last:
                return _squared(self._vector(Vector.of(first)))
            case "inner":
                return lay.fence("<", lay.listed(map(self._atom, a.args)))
            case "norm":
                return lay.fence("||", self._vector(first))
            case "abs":
                return lay.fence("|", self._form(first))
            case "root":
                return lay.call("sqrt", self._form(first))
            case "power":
                return lay.power(lay.group(self._ratio(first)), self._ratio(Ratio.symbol(last)))
            case kind if kind in BINDERS:
                letter = _index_name({*self.taken, *parameters(a), *(b.args[0] for b in atoms_in(a))})
                term = opened(first, Ratio.symbol(letter))
                body = lay.group(self._vector(term) if kind == "total" else self._form(term))
                return lay.series(
                    "min" if kind == "least" else "sum", lay.name(letter), lay.ZERO, self._ratio(last - 1), body
                )
        return lay.name(first)
