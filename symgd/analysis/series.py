"""An analysis's Taylor polynomial and remainder, as text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from symgd.algebra.germs import derivatives
from symgd.algebra.hulls import essential
from symgd.algebra.joints import seams
from symgd.algebra.points import sign_on
from symgd.algebra.rings import total_degree
from symgd.algebra.shortening import tidied
from symgd.algebra.tape import with_tails
from symgd.analysis.findings import SHOWN, Findings, is_small
from symgd.checks.taylor import Taylor, taylor
from symgd.core.domain import Domain
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, var
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.plain import plain
from symgd.printing.series import monomial, taylor_name, term_of
from symgd.printing.values import laid_out
from symgd.wording.decimals import decimal
from symgd.wording.phrases import brief
from symgd.wording.text import Text, say

_T2 = taylor_name(2)
_LAGRANGE = say("$f - {} = D³f(p)[d, d, d]/6$ for the move $d$ from the start and some point $p$ along it", _T2)
_THIRD = lay.name("f'''")
_TERMS = 30
_COORDINATE, _COEFFICIENT = 24, 10
"""The most characters of each that are written exactly."""


def expansion_rows(found: Findings, room: int) -> Iterator[tuple[str, str]]:
    if found.taylor is None:
        yield "Taylor:", found.skipped["taylor"]
        return
    t, names = found.taylor, found.objective.variables
    yield "Taylor:", say("${} {}$", _T2, _series(t))
    if "formula" in found.skipped:
        yield "remainder:", _LAGRANGE
        return
    term = substitute(found.objective.term, {x: t.centre[x] for x in found.objective.parameters})
    proviso = _proviso(term, found.objective.domain)
    degree = total_degree(term, names)
    if t.remainder_term is ZERO:
        yield "remainder:", say("$f - {} = 0$, as $f$ is a polynomial of degree 2 at most", _T2)
    elif degree is not None and degree <= 6 and len(names) <= SHOWN:
        whole = taylor(found.objective, t.centre, degree)
        rest = replace(whole, jet={k: c for k, c in whole.jet.items() if sum(k) > 2})
        yield "remainder:", say("$f - {} {}$", _T2, _series(rest))
    elif len(names) > 1:
        yield "remainder:", _LAGRANGE + proviso
    else:
        (x,), z = names, var(t.intermediate.name)
        third = 6 * derivatives(term, names, 3, sign_on(found.objective.domain)).get((3,), ZERO)
        between = say("for some {} between {} and {}{}", z, exactly(t.centre[x]), var(x), proviso)
        above = lay.product((lay.call(_THIRD, laid_out(z)), monomial(_steps(t), (3,))))
        form = say("$f - {} = {}$ {}", _T2, lay.quotient(above, lay.number("6")), between)
        third = tidied(third, found.objective.domain) if is_small(third) else third
        yield "remainder:", say("{}, with $f'''({}) = {}$", form, z, brief(substitute(third, {x: z}), room))


def exactly(coordinate: Term) -> Layout:
    """A coordinate as it was given, unless that is very long."""
    return _exact(coordinate, _COORDINATE) or lay.number(decimal(coordinate, 16))


def _exact(constant: Term, room: int) -> Layout | None:
    """If it fits, and 1.2 rather than 6/5."""
    digits, value = decimal(constant, room), constant.rational
    is_decimal = value is not None and Fraction(digits) == value
    forms = [lay.number(digits)] * is_decimal
    forms.insert(len(forms) if value is not None and value.denominator % 5 == 0 else 0, laid_out(constant))
    return next((form for form in forms if len(plain(form)) <= room), None)


def _proviso(term: Term, domain: Domain) -> str:
    """Lagrange's form is false across a kink or a pole."""
    if essential(domain).others:
        return say(", if $f$ is defined and smooth on the way")
    return say(", if $f$ has no kink on the way") if seams(term, domain) else ""


def _steps(expansion: Taylor) -> list[Layout]:
    """x − x₀, for each variable."""
    ends = ((laid_out(var(name)), expansion.centre[name]) for name in expansion.objective.variables)
    return [x if centre is ZERO else lay.group(lay.total((x, exactly(-centre)))) for x, centre in ends]


def _series(expansion: Taylor) -> Text:
    """`= …` or `≈ …`, in ascending powers of x − x₀, which a term would multiply out and reorder."""
    jet, steps, parts = dict(list(expansion.jet.items())[:_TERMS]), _steps(expansion), []
    sizes = {powers: _exact(coefficient, _COEFFICIENT) for powers, coefficient in jet.items()}
    is_exact = all(sizes.values()) and all(_exact(x, _COORDINATE) for x in expansion.centre.values())
    for powers, coefficient in jet.items():
        size = (is_exact and sizes[powers]) or lay.number(decimal(with_tails([coefficient])[0]))
        parts.append(term_of(size, monomial(steps, powers)))
    parts += [lay.DOTS] * (len(expansion.jet) > len(parts))
    return say("${} {}$", "=" if is_exact else "≈", lay.total(parts))
