"""Ratios, vectors and forms as text, in the names that a proof gave them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, count, product

from flint import fmpq

from symgd.core import terms
from symgd.core.balls import from_fmpq
from symgd.core.printing import text
from symgd.core.terms import Term
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector, atoms_in, pairing, parameters, square
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.regions import Constraint
from symgd.kernel.gram.substitution import Substitution

_DEEPEST = 6


def number(q: fmpq) -> Term:
    return terms.num(from_fmpq(q))


def _index_name(taken: Collection[str]) -> str:
    return next(name for name in chain("kijlmn", (f"k{i}" for i in count(1))) if name not in taken)


@lru_cache(maxsize=256)
def ratio_text(ratio: Ratio) -> str:
    """In factors.

    >>> eta, beta = Ratio.symbol("eta"), Ratio.symbol("beta")
    >>> ratio_text(eta / 2 - beta * eta**2 / 2)
    'eta*(1 - beta*eta)/2'
    """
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
    return text(terms.mul(number(scale), *parts))


def _spelt(name: str, exponent: int, index: str) -> str:
    """A power that stands as a parameter needs brackets before it is raised again."""
    return index if name == BOUND else f"({name})" if "^" in name and exponent != 1 else name


def sign_text(sign: Constraint) -> str:
    return f"{ratio_text(sign.ratio)} {sign.relation.replace('==', '=')} 0"


def weighted(weight: Ratio, shown: str) -> str:
    factor = ratio_text(weight)
    if _is_sum(factor):
        factor = f"({factor})"
    return {"1": shown, "-1": f"-{shown}"}.get(factor, f"{factor}*{shown}")


def _is_sum(shown: str) -> bool:
    depth = 0
    for character in shown:
        depth += (character == "(") - (character == ")")
        if character == " " and not depth:
            return True
    return False


def _joined(parts: Iterable[str]) -> str:
    first, *rest = sorted(parts, key=lambda part: part.startswith("-")) or ["0"]
    return first + "".join(f" - {part[1:]}" if part.startswith("-") else f" + {part}" for part in rest)


class Names:
    """Writes in the proof language. A vector that has a name is shown by it."""

    def __init__(self, vectors: Mapping[Vector, str] | None = None, taken: Collection[str] = ()) -> None:
        self.vectors, self.taken = vectors or {}, taken
        """No sum has a name in `taken` as its index."""

    def vector(self, v: Vector) -> str:
        if v in self.vectors:
            return self.vectors[v]
        if len(v.terms) > 2:
            for x, name in self.vectors.items():
                if len(v.terms.keys() - x.terms.keys()) < 2 and ((rest := x - v) in self.vectors or rest.single):
                    return f"{name} - {self.vector(rest)}"
        left, parts = sorted(v.terms, key=lambda a: (a.kind == "minimizer", a.order)), []
        while left:
            c = v.terms[a := left.pop(0)]
            opposite = next((b for b in left if b.kind != "gradient" != a.kind and v.terms[b] == -c), None)
            if opposite is None or len(v.terms) == 2:
                parts.append(weighted(c, self.atom(a)))
            else:
                left.remove(opposite)
                parts.append(weighted(c, f"({self.atom(a)} - {self.atom(opposite)})"))
        return _joined(parts)

    def form(self, form: Form) -> str:
        """With each squared distance from a minimiser put together again."""
        parts, atoms = [], [a for a in atoms_in(form) if a.kind in ("point", "element", "minimizer")]
        for a, best in product(atoms, (a for a in atoms if a.kind == "minimizer")):
            c = form.terms.get(pairing(a, a))
            if c and a is not best and form.terms.get(pairing(a, best)) == c * -2:
                form -= square(Vector.of(a) - Vector.of(best)).scaled(c)
                parts.append(weighted(c, f"||{self.atom(a)} - {self.atom(best)}||^2"))
        for monomial, c in sorted(form.terms.items(), key=lambda term: [a.order for a in term[0]]):
            # A sum or a minimum reaches to the end of its product.
            shown = [f"({self.atom(a)})" if a.kind in ("sum", "least") else self.atom(a) for a in monomial[:-1]]
            parts.append(weighted(c, "*".join([*shown, self.atom(monomial[-1])])) if monomial else ratio_text(c))
        return _joined(parts)

    def _place(self, x: Vector) -> str:
        # Written out in full, the n-th iterate has 2^n parts.
        return "…" if x not in self.vectors and any(a.depth > _DEEPEST for a in x.terms) else self.vector(x)

    def atom(self, a: Atom) -> str:
        first, last = a.args[0], a.args[-1]
        match a.kind:
            case "element":
                index = ratio_text(last).replace(" ", "")
                return f"{first}_{index}" if len(index) == 1 else f"{first}_{{{index}}}"
            case "between":
                return self.vectors.get(Vector.of(a)) or f"z({self._place(first)}, {self._place(last)})"
            case "gradient":
                return f"grad f({self._place(first)})"
            case "hessian":
                return f"hess f({self._place(first)})*{self.atom(last)}"
            case "value":
                return f"f({self._place(first)})"
            case "inner":
                return f"||{self.atom(first)}||^2" if first is last else f"<{self.atom(first)}, {self.atom(last)}>"
            case "norm":
                return f"||{self.vector(first)}||"
            case "abs":
                return f"|{self.form(first)}|"
            case "root":
                return f"sqrt({self.form(first)})"
            case "power":
                return f"({ratio_text(first)})^{ratio_text(Ratio.symbol(last))}"
            case "sum" | "least":
                index = _index_name({*self.taken, *parameters(a), *(b.args[0] for b in atoms_in(a))})
                body = self.form(Substitution({BOUND: Ratio.symbol(index)})(first))
                return f"{'sum' if a.kind == 'sum' else 'min'}_{{{index}=0}}^{{{ratio_text(last - 1)}}} ({body})"
        return str(first)
