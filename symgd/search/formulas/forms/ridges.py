"""The affine forms through which a term depends on its variables."""

from __future__ import annotations

from symgd.core.rewriting import transform
from symgd.core.terms import ZERO, Term, add, summands, var
from symgd.kernel.formulas.claims import is_affine
from symgd.search.formulas.forms.renaming import direction_of


def affine_forms(term: Term, variables: tuple[str, ...]) -> list[Term]:
    """The largest affine subterms, one for each direction. The affine summands of a sum count as one."""
    found: dict[Term, Term] = {}

    def rule(t: Term) -> Term | None:
        linear = add(*(part for part in summands(t) if is_affine(part, variables)))
        if not linear.free.isdisjoint(variables):
            found.setdefault(direction_of(linear, variables)[0], linear)
        if linear is not ZERO and linear is not t:
            transform(t - linear, rule)
        return None if linear is ZERO else t

    transform(term, rule)
    return list(found.values())


def ridges_of(parts: list[Term], variables: tuple[str, ...]) -> list[Term]:
    """The parts, with those that depend on the same single direction added up."""
    groups: dict[Term, Term] = {}
    for part in parts:
        forms = affine_forms(part, variables)
        key = direction_of(forms[0], variables)[0] if len(forms) == 1 else part
        groups[key] = groups.get(key, ZERO) + part
    return list(groups.values())


def in_terms_of(term: Term, inner: list[Term], names: list[str], variables: tuple[str, ...]) -> Term:
    """The term with affine forms renamed, also where they stand inside a longer sum."""
    cores = {
        (found := direction_of(u, variables))[0]: (var(n) - found[2]) / found[1]
        for u, n in zip(inner, names, strict=True)
    }

    def rule(t: Term) -> Term | None:
        linear = add(*(part for part in summands(t) if is_affine(part, variables)))
        if linear.free.isdisjoint(variables):
            return None
        core, scale, shift = direction_of(linear, variables)
        return scale * cores[core] + shift + transform(t - linear, rule)

    return transform(term, rule)
