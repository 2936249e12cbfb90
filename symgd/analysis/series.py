"""An analysis's Taylor polynomial and remainder, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from symgd.algebra.eigenvalues import tidied
from symgd.algebra.jets import derivatives, total_degree
from symgd.algebra.joints import essential, seams, sign_on
from symgd.algebra.stable_forms import with_tails
from symgd.checks.taylor import Taylor, taylor
from symgd.core.domain import Domain
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, subterms, var
from symgd.wording.decimals import decimal
from symgd.wording.phrases import brief

if TYPE_CHECKING:
    from symgd.analysis.findings import Analysis

SHOWN = 4
"""The most variables for which a gradient or a Hessian is written out."""
_LAGRANGE = "f - T2 = D³f(p)[d, d, d]/6 for the move d from the start and some point p along it"
_TERMS = 30
_COORDINATE, _COEFFICIENT = 24, 10
"""The most characters of each that are written exactly."""


def expansion_rows(found: Analysis, room: int) -> Iterator[tuple[str, str]]:
    if found.taylor is None:
        yield "Taylor:", found.skipped["taylor"]
        return
    t, names = found.taylor, found.objective.variables
    yield "Taylor:", f"T2 {_series(t)}"
    if "formula" in found.skipped:
        yield "remainder:", _LAGRANGE
        return
    term = substitute(found.objective.term, {x: t.centre[x] for x in found.objective.parameters})
    proviso = _proviso(term, found.objective.domain)
    degree = total_degree(term, names)
    if t.remainder_term is ZERO:
        yield "remainder:", "f - T2 = 0, as f is a polynomial of degree 2 at most"
    elif degree is not None and degree <= 6 and len(names) <= SHOWN:
        whole = taylor(found.objective, t.centre, degree)
        yield (
            "remainder:",
            f"f - T2 {_series(replace(whole, jet={k: c for k, c in whole.jet.items() if sum(k) > 2}))}",
        )
    elif len(names) > 1:
        yield "remainder:", _LAGRANGE + proviso
    else:
        (x,), z = names, t.intermediate.name
        third = 6 * derivatives(term, names, 3, sign_on(found.objective.domain)).get((3,), ZERO)
        between = f"for some {z} between {exactly(t.centre[x])} and {x}{proviso}"
        form = f"f - T2 = f'''({z})*{_monomial(t, (3,))}/6 {between}"
        third = tidied(third, found.objective.domain) if is_small(third) else third
        yield "remainder:", f"{form}, with f'''({z}) = {brief(substitute(third, {x: var(z)}), room)}"


def is_small(*terms: Term) -> bool:
    return len(list(subterms(*terms))) <= 120


def exactly(coordinate: Term) -> str:
    """A coordinate as it was given, unless that is very long."""
    return _exact(coordinate, _COORDINATE) or decimal(coordinate, 16)


def _exact(constant: Term, room: int) -> str | None:
    """If it fits, and 1.2 rather than 6/5."""
    digits, value = decimal(constant, room), constant.rational
    is_decimal = value is not None and Fraction(digits) == value
    forms = [digits] * is_decimal
    forms.insert(len(forms) if value is not None and value.denominator % 5 == 0 else 0, repr(constant))
    return next((form for form in forms if len(form) <= room), None)


def _proviso(term: Term, domain: Domain) -> str:
    """Lagrange's form is false across a kink or a pole."""
    if essential(domain).others:
        return ", if f is defined and smooth on the way"
    return ", if f has no kink on the way" if seams(term, domain) else ""


def _monomial(expansion: Taylor, powers: Sequence[int]) -> str:
    parts = []
    for name, k in zip(expansion.objective.variables, powers, strict=True):
        if k:
            centre = expansion.centre[name]
            step = name if centre is ZERO else f"({name} + {exactly(-centre)})".replace("+ -", "- ")
            parts.append(step + f"^{k}" * (k > 1))
    return "*".join(parts)


def _series(expansion: Taylor) -> str:
    """`= …` or `≈ …`, in ascending powers of x − x₀, which a term would multiply out and reorder."""
    jet, parts = dict(list(expansion.jet.items())[:_TERMS]), []
    sizes = {powers: _exact(coefficient, _COEFFICIENT) for powers, coefficient in jet.items()}
    is_exact = all(sizes.values()) and all(_exact(x, _COORDINATE) for x in expansion.centre.values())
    for powers, coefficient in jet.items():
        size = (is_exact and sizes[powers]) or decimal(with_tails([coefficient])[0])
        parts.append(_scaled(size, _monomial(expansion, powers)))
    parts += ["…"] * (len(expansion.jet) > len(parts))
    return f"{'=' if is_exact else '≈'} {' + '.join(parts).replace('+ -', '- ') or 0}"


def _scaled(size: str, monomial: str) -> str:
    if not monomial:
        return size
    if " " in size:
        return f"({size})*{monomial}"
    above, slash, below = size.partition("/")
    return f"{above[:-1]}{monomial}{slash}{below}" if above in ("1", "-1") else f"{size}*{monomial}"
