"""Ratios, vectors and forms laid out, in the names that a proof gave them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, count, product

from flint import fmpq

from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.terms import Term
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector, atoms_in, pairing, parameters, square
from symgd.kernel.gram.problems import Substitution
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Constraint
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.notation import notation
from symgd.printing.plain import plain
from symgd.printing.terms import Scalars
from symgd.wording.text import Text, as_layout, say

_DEEPEST = 6
_F, _TWO, _NABLA = lay.name("f"), lay.number("2"), lay.sign("∇")
_GRADIENT = lay.spelt("grad f", lay.row(_NABLA, _F))
_HESSIAN = lay.spelt("hess f", lay.row(lay.power(_NABLA, _TWO), _F))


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
    return say("{}", _ratio(ratio))


@lru_cache(maxsize=256)
def _ratio(ratio: Ratio) -> Layout:
    scale, factors = ratio.factors()
    index = _index_name(ratio.free)
    parts = []
    for factor, exponent in factors:
        if scale < 0 and exponent % 2 and len({c > 0 for _, c in factor.terms()}) == 2:
            scale, factor = -scale, -factor
        monomials = (
            terms.mul(number(c), *(terms.var(_spelt(n, k * abs(exponent), index)) ** k for n, k in names.items()))
            for names, c in factor.terms()
        )
        parts.append(terms.add(*monomials) ** exponent)
    return Scalars()(terms.mul(number(scale), *parts))


def _spelt(name: str, exponent: int, index: str) -> str:
    """A power that stands as a parameter needs brackets before it is raised again."""
    return index if name == BOUND else f"({name})" if "^" in name and exponent != 1 else name


def sign_text(sign: Constraint) -> Text:
    return say("{}", lay.compared(_ratio(sign.ratio), sign.relation.replace("==", "="), lay.ZERO))


def weighted(weight: Ratio, shown: str) -> Text:
    return say("{}", lay.scaled(_ratio(weight), _given(shown)))


def _given(shown: str) -> Layout:
    """A formula that is a `Text` already, or the name that a proof has for a vector."""
    return as_layout(shown) if isinstance(shown, Text) else _named(shown)


@lru_cache(maxsize=256)
def _named(name: str) -> Layout:
    return lay.spelt(name, notation([name]))


def _total(parts: Iterable[Layout]) -> Layout:
    return lay.total(sorted(parts, key=lambda part: part.kind == "minus"))


def _squared(vector: Layout) -> Layout:
    return lay.power(lay.fence("||", vector), _TWO)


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

    def vector(self, v: Vector) -> Text:
        return say("{}", self._vector(v))

    def form(self, form: Form) -> Text:
        """With each squared distance from a minimiser put together again."""
        return say("{}", self._form(form))

    def atom(self, a: Atom) -> Text:
        return say("{}", self._atom(a))

    def _vector(self, v: Vector) -> Layout:
        if v in self.vectors:
            return _given(self.vectors[v])
        if len(v.terms) > 2:
            for x, name in self.vectors.items():
                if len(v.terms.keys() - x.terms.keys()) < 2 and ((rest := x - v) in self.vectors or single(rest)):
                    return lay.total((_given(name), lay.minus(self._vector(rest))))
        left, parts = sorted(v.terms, key=lambda a: (a.kind == "minimizer", a.order)), []
        while left:
            c = v.terms[a := left.pop(0)]
            opposite = next((b for b in left if b.kind != "gradient" != a.kind and v.terms[b] == -c), None)
            if opposite is None or len(v.terms) == 2:
                parts.append(lay.scaled(_ratio(c), self._atom(a)))
            else:
                left.remove(opposite)
                parts.append(lay.scaled(_ratio(c), lay.group(self._difference(a, opposite))))
        return _total(parts)

    def _difference(self, a: Atom, b: Atom) -> Layout:
        return lay.total((self._atom(a), lay.minus(self._atom(b))))

    def _form(self, form: Form) -> Layout:
        parts, atoms = [], [a for a in atoms_in(form) if a.kind in ("point", "element", "minimizer")]
        for a, best in product(atoms, (a for a in atoms if a.kind == "minimizer")):
            c = form.terms.get(pairing(a, a))
            if c and a is not best and form.terms.get(pairing(a, best)) == c * -2:
                form -= square(Vector.of(a) - Vector.of(best)).scaled(c)
                parts.append(lay.scaled(_ratio(c), _squared(self._difference(a, best))))
        for monomial, c in sorted(form.terms.items(), key=lambda term: [a.order for a in term[0]]):
            shown = list(map(self._atom, monomial))
            # A sum or a minimum reaches to the end of its product.
            shown[:-1] = [lay.group(factor) if factor.kind == "series" else factor for factor in shown[:-1]]
            parts.append(lay.scaled(_ratio(c), lay.product(shown)) if monomial else _ratio(c))
        return _total(parts)

    def _place(self, x: Vector) -> Layout:
        # Written out in full, the n-th iterate has 2^n parts.
        is_long = x not in self.vectors and any(a.depth > _DEEPEST for a in x.terms)
        return lay.DOTS if is_long and not self.whole else self._vector(x)

    def _atom(self, a: Atom) -> Layout:
        first, last = a.args[0], a.args[-1]
        match a.kind:
            case "element":
                place = _ratio(last)
                return lay.subscript(lay.name(first), lay.spelt(plain(place).replace(" ", ""), place))
            case "between" if Vector.of(a) in self.vectors:
                return _given(self.vectors[Vector.of(a)])
            case "between":
                return lay.call(lay.name("z"), self._place(first), self._place(last))
            case "gradient" | "value":
                return lay.call(_GRADIENT if a.kind == "gradient" else _F, self._place(first))
            case "hessian":
                return lay.product((lay.call(_HESSIAN, self._place(first)), self._atom(last)))
            case "inner" if first is last:
                return _squared(self._atom(first))
            case "inner":
                return lay.fence("<", lay.listed(map(self._atom, a.args)))
            case "norm":
                return lay.fence("||", self._vector(first))
            case "abs":
                return lay.fence("|", self._form(first))
            case "root":
                return lay.call("sqrt", self._form(first))
            case "power":
                return lay.power(lay.group(_ratio(first)), _ratio(Ratio.symbol(last)))
            case "sum" | "least":
                letter = _index_name({*self.taken, *parameters(a), *(b.args[0] for b in atoms_in(a))})
                body = lay.group(self._form(Substitution({BOUND: Ratio.symbol(letter)})(first)))
                return lay.series(
                    "sum" if a.kind == "sum" else "min", lay.name(letter), lay.ZERO, _ratio(last - 1), body
                )
        return lay.name(first)
