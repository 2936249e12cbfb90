"""Whether a comparison is the goal in other words: the same terms by value, however each is spelt or lettered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from typing import Any

from symgd.core.errors import InputError, LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Rejected
from symgd.proofs.formulas import Side
from symgd.proofs.reader import Reader
from symgd.proofs.relevance import is_multiple
from symgd.search.gram.context import Context, unfolding
from symgd.syntax.tree import Node

_MOST_TERMS, _MOST_RENAMINGS = 64, 100
_UNREADABLE = (InputError, LimitError, RecursionError, Rejected, ArithmeticError)


@dataclass(frozen=True)
class Wording:
    """The value of each term on each side, with products multiplied out, and no norm or inner product expanded."""

    left: tuple[Form, ...]
    right: tuple[Form, ...]

    @staticmethod
    def of(sides: Sequence[Node], reader: Reader, multiplied_out: bool = True) -> Wording | None:
        """None for a comparison of vectors, and for a very long one."""
        try:
            left, right = (tuple(_terms(side, reader, multiplied_out)) for side in sides)
        except _UNREADABLE:
            return None
        return Wording(left, right)

    @property
    def gap(self) -> Form:
        return Form.total([*((1, term) for term in self.left), *((-1, term) for term in self.right)])

    @property
    def is_a_tangent(self) -> bool:
        """Whether it compares f(y) with f(x) + <∇f(x), y − x> + ..., which is how a bound on curvature is stated."""
        alone, others = sorted((self.left, self.right), key=len)
        ends = [
            [a.args[0] for a in term.atoms() if a.kind == "value" and term == Form.of(a)] for term in (*alone, *others)
        ]
        pairs = product(ends[0], (x for found in ends[1:] for x in found)) if len(alone) == 1 else ()
        return any((slope := forms.inner(forms.gradient(x), y - x)) and slope in others for y, x in pairs)

    def under(self, change: Any) -> Wording:
        return Wording(tuple(map(change, self.left)), tuple(map(change, self.right)))

    @property
    def terms(self) -> set[Form]:
        """Those of the left side less the right, without padding. Like terms of one sign are collected."""
        left, right = Counter(self.left), Counter(self.right)
        listed = [*(left - right).elements(), *(-term for term in (right - left).elements())]
        if others := [term for term in listed if term.ratio is None]:
            listed = [*others, Form.total((1, term) for term in listed if term.ratio is not None)]
        groups: dict[Form, list[Form]] = {}
        for term in filter(None, listed):
            groups.setdefault(term.scaled(1 / abs(_lead(term))), []).append(term)
        totals = {like: Form.total((1, term) for term in group) for like, group in groups.items()}
        # Terms that cancel are the work in an identity, and may be in a bound on curvature.
        return {
            total
            for like, total in totals.items()
            if totals.get(-like) != -total or (like.ratio is None and (not self.gap or has_gradient(like)))
        }


def rewords(said: Wording, goal: Wording, context: Context, renamings: Iterator[Substitution]) -> bool:
    """Whether it has the goal's terms, up to one factor, under one of the renamings."""
    if not goal.terms:
        return False
    new = _atoms(said) - _atoms(goal)
    if any(a.kind == "abs" and is_multiple(a.args[0], goal.gap) for a in new):
        return True
    norms = {forms.atom("root", forms.square(a.args[0])): Form.of(a) for a in _atoms(goal) if a.kind == "norm"}
    said, adds_sums = said.under(Substitution(atoms=norms)), any(a.kind == "sum" for a in new)
    for renaming in islice(renamings, _MOST_RENAMINGS):
        try:
            renamed = said.under(renaming)
            parts = forms.atoms_in(*renamed.left, *renamed.right, *goal.left, *goal.right, closed=True)
            indexed = Form(((a,), Ratio.of(1)) for a in parts if a.kind in ("element", "sum"))
            unfold = unfolding(context, indexed)
            if _is_made_of(renamed, goal):
                return True
            if indexed:
                ours, theirs = renamed.under(unfold), goal.under(unfold)
                if _is_made_of(ours, theirs) or (adds_sums and is_multiple(ours.gap, theirs.gap)):
                    return True
        except _UNREADABLE:
            continue
    return False


def instances(said: Wording, goal: Wording, context: Context) -> Iterator[Substitution]:
    """The ways to put the goal's points and indices for the arbitrary ones of a lemma or an induction step."""
    own, asked = (forms.atoms_in(*wording.left, *wording.right, closed=True) for wording in (said, goal))
    points = [a for a in own if a.kind == "point" and a not in context.pinned]
    names = sorted(forms.parameters(*said.left, *said.right) - context.pinned)
    vectors = [Vector.of(a) for a in asked if a.kind in ("point", "minimizer", "element")]
    vectors += [a.args[0] for a in asked if a.kind in ("value", "gradient")]
    letters = [Ratio.symbol(name) for name in sorted(forms.parameters(*goal.left, *goal.right))]
    indices = [index - k for index in letters if index.free[0] in context.integers for k in (0, 1)]
    indices += [ZERO, *(a.args[1] - 1 for a in asked if a.kind == "element")]
    choices: list[Any] = [dict.fromkeys(vectors)] * len(points)
    choices += [dict.fromkeys(indices if name in context.integers else letters) for name in names]
    for chosen in product(*choices):
        scalars = dict(zip(names, chosen[len(points) :], strict=True))
        yield Substitution(scalars, dict(zip(points, chosen, strict=False)))


def is_cosmetic(said: Wording, sides: Sequence[Side]) -> bool:
    """Whether an equation only spells the same terms, of the same vectors, in another way."""

    def lines(side: Side) -> set[Vector]:
        return {vector.scaled(1 / _lead(vector)) for vector in side.vectors if vector}

    left, right = (Wording(terms, ()).terms for terms in (said.left, said.right))
    return left == right and lines(sides[0]) == lines(sides[1])


def _terms(node: Node, reader: Reader, multiplied_out: bool) -> list[Form]:
    if node.op == "name" and node.value in reader.scope.definitions:
        return _terms(reader.scope.definitions[node.value], reader, multiplied_out)
    if node.op == "add":
        terms = [term for part in node.args for term in _terms(part, reader, multiplied_out)]
        if len(terms) > _MOST_TERMS:
            raise LimitError("too many terms")
        return terms
    if node.op == "neg":
        return [-term for term in _terms(node.args[0], reader, multiplied_out)]
    whole = reader.scalar(node)
    if node.op == "mul" and multiplied_out and all(isinstance(reader.value(part), Form) for part in node.args):
        factors = [_terms(part, reader, True) for part in node.args]
        if prod(map(len, factors)) <= _MOST_TERMS:
            return [prod(chosen, start=Form.of(1)) for chosen in product(*factors)]
    # The gradient at a minimiser is 0, and yet it shows which fact is used.
    if not whole and node.op in ("inner", "mul") and any(p.op == "grad" and not reader.value(p) for p in node.walk()):
        return [forms.value(Vector())]
    return [whole]


def _lead(part: Form | Vector) -> Any:
    """The number before the first of its terms."""
    first = min(part.terms, key=lambda key: [a.order for a in (key if isinstance(key, tuple) else (key,))])
    return part.terms[first].terms()[0][1]  # type: ignore[index]


def has_gradient(term: Form) -> bool:
    """Whether it is like the first-order term in a bound on curvature."""
    products = [a.args for a in term.atoms() if a.kind == "inner"]
    return bool(products) and all(any(a.kind == "gradient" for a in pair) for pair in products)


def _atoms(wording: Wording) -> set[forms.Atom]:
    return set(forms.atoms_in(*wording.left, *wording.right))


def _is_made_of(said: Wording, goal: Wording) -> bool:
    """Whether its terms are multiples of the goal's, beside padding that comes to nothing."""
    rest, terms = said.terms, goal.terms
    if not terms:
        return False
    key, coefficient = next(iter(next(iter(terms)).terms.items()))
    # Any one function of the parameters is a multiple of any other.
    is_lone = len(terms) == 1 and not key
    for factor in [term.terms[key] / coefficient for term in rest if key in term.terms]:
        if (copy := {term.scaled(factor) for term in terms}) <= rest and not (is_lone and factor.names):
            rest = rest - copy
    if rest == said.terms or not rest:
        return rest != said.terms
    return bool(goal.gap) and not Form.total((1, term) for term in rest) and not any(map(has_gradient, rest))
