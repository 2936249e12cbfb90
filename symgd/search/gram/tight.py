"""Functions on which a claim holds with equality. Every square in a certificate vanishes on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import HALF, ZERO, Ratio, Values
from symgd.kernel.gram.substitution import Substitution
from symgd.search.gram.algebra import gram, is_inner, null_space
from symgd.search.gram.candidates import Candidates

Case = dict[Atom, Ratio]
"""The value of each vector atom, in one dimension, and of each value of f."""
_CENTRE, _SLOPE = (Vector.of(forms.atom("point", name)) for name in ("#centre", "#slope"))


class _Template(Substitution):
    """Takes f to be c/2·‖x − centre‖² plus, away from its minimiser, the affine part of a Huber function."""

    def __init__(self, curvature: Ratio, slope: Vector, depth: Ratio) -> None:
        super().__init__()
        self.curvature, self.slope, self.depth = curvature, slope, depth

    def rebuild(self, a: Atom) -> Vector | Form:
        if a.kind == "minimizer":
            return _CENTRE
        if a.kind == "gradient":
            return (self(a.args[0]) - _CENTRE).scaled(self.curvature) + self.slope
        if a.kind == "value":
            x = self(a.args[0]) - _CENTRE
            drop = forms.square(self.slope).scaled(self.depth if x else 0)
            return forms.inner(x.scaled(self.curvature / 2) + self.slope, x) - drop
        return super().rebuild(a) if a.kind == "inner" else forms.alone(a)


def _templates(candidates: Candidates) -> Iterator[_Template]:
    bounds = dict.fromkeys((*(c.bound for c in candidates.problem.curvatures), ZERO))
    for bound in bounds:
        yield _Template(bound, Vector() if candidates.best else _SLOPE, ZERO)
    for low, high in candidates.bands if candidates.best else ():
        if low.bound != high.bound:
            yield _Template(low.bound, _SLOPE, HALF / (high.bound - low.bound))


def value_in(case: Mapping[Atom, Ratio], form: Form) -> Ratio:
    total = ZERO
    for (a, *_), c in ((m, c) for m, c in form.terms.items() if m):
        total += c * (case[a.args[0]] * case[a.args[1]] if a.kind == "inner" else case[a])
    return total


def cases(candidates: Candidates, facts: Iterable[Form], values: Values) -> list[tuple[Case, list[Ratio]]]:
    """Tight cases that satisfy the facts at the sample, each with the value of every fact."""
    goal, facts = candidates.problem.goal.form, list(facts)
    monomials = {m for form in (goal, *facts) for m in form.terms}
    if candidates.matrices or not all(is_inner(m) or (len(m) == 1 and m[0].kind == "value") for m in monomials):
        return []
    scalars = [a for a in forms.atoms_in(goal, *facts) if a.kind == "value"]
    paired = (b for a in forms.atoms_in(goal, *facts) if a.kind == "inner" for b in a.args)
    vectors, found = (
        dict.fromkeys((*candidates.vector_atoms, *paired, *(b for a in scalars for b in a.args[0].terms))),
        [],
    )
    for template in _templates(candidates):
        images = {a: template(a) for a in vectors}
        unknowns = list(dict.fromkeys(b for image in images.values() for b in image.terms))
        for null in null_space(gram(template(goal)).values(), unknowns):
            point = dict.fromkeys((*unknowns, *_CENTRE.terms, *_SLOPE.terms), ZERO) | null
            case = {a: sum((c * point[b] for b, c in image.terms.items()), ZERO) for a, image in images.items()}
            case |= {a: value_in(point, template(a)) for a in scalars}
            slacks = [value_in(case, form) for form in facts]
            if any(case.values()) and all(slack.at(values) >= 0 for slack in slacks):
                found.append((case, slacks))
    return found
