"""The signs of scalars that bounds on matrices force, so that 1/lambda_max(A), say, is seen to be defined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs.matrices.maps import Matrix
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context
from symgd.search.gram.matrices.laws import is_law, law
from symgd.search.gram.matrices.words import as_square, height, is_inner, rank

_ANY = Vector.of(forms.atom("point", "v"))
(_LENGTH,) = forms.square(_ANY).terms


def with_gaps(context: Context, eigenvalues: Sequence[tuple[Matrix, Ratio]]) -> Context:
    """At a unit vector, two forms that are never negative may add up to a scalar. So may one such form and a multiple
    of ⟨v, Mv⟩ - λ, at the eigenvector. A square is such a form too."""
    found = (law(s, c) for s in context.general for c in clauses(s.statement) if is_law(c) and not c.guards)
    bounds = [each.at(_ANY) for each in found if not each.equation and all(map(is_inner, each.form.terms))]
    zeros = [m.quadratic(_ANY) - forms.square(_ANY).scaled(value) for m, value in eigenvalues if m.words]
    squares = [square for form in (*bounds, *zeros) for square in _square(form)]
    pairs = [(*pair, True) for pair in (*combinations(bounds, 2), *product(bounds, squares))]
    pairs += [(*pair, False) for pair in product((*bounds, *squares), zeros)]
    gaps = (Constraint(gap, ">=") for pair in pairs for gap in _gap(*pair))
    new = [sign for sign in dict.fromkeys(gaps) if sign.ratio.names and not context.guarantees(sign)]
    return replace(context, signs=(*context.signs, *new))


def _square(form: Form) -> Iterator[Form]:
    """Its terms with a matrix in them, if they are one square but for a factor."""
    if found := as_square(Form((m, c) for m, c in form.terms.items() if m != _LENGTH)):
        yield forms.square(found[1])


def _gap(first: Form, second: Form, is_signed: bool) -> Iterator[Ratio]:
    """The factor of ‖v‖², if nothing else is left once a numeral times the second is added."""
    top = max(first.terms, key=lambda m: rank(m[0]))
    if height(top[0]) and top in second.terms and not (scale := -first.terms[top] / second.terms[top]).names:
        rest = first + second.scaled(scale)
        if set(rest.terms) <= {_LENGTH} and (scale.top > 0 or not is_signed):
            yield rest.terms.get(_LENGTH, ZERO)
