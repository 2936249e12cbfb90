"""An analysis as one screen of text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from symgd.calculus.derivatives import gradient, hessian
from symgd.calculus.jets import derivatives, total_degree
from symgd.checks.taylor import Taylor, taylor
from symgd.core.balls import to_fraction
from symgd.core.constants import decimal, shown
from symgd.core.printing import brief
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, num, subterms, var
from symgd.kernel.arithmetic.eigenvalues import tidied
from symgd.kernel.arithmetic.joints import seams, sign_on
from symgd.syntax.objective import Objective

if TYPE_CHECKING:
    from symgd.analysis.findings import Analysis

_LAGRANGE = "f - T2 = D³f(p)[d, d, d]/6 for some p between the start and the start + d"
_MARGIN = 15
SHOWN = 4
"""The most variables for which a gradient or a Hessian is written out."""


def screen(found: Analysis, width: int) -> str:
    room = max(width - _MARGIN, 40)
    two_lines = 2 * room - 12

    def entries(rows: Iterator[tuple[str, str]]) -> Iterator[str]:
        for label, body in rows:
            lines = textwrap.wrap(body, room, max_lines=2, placeholder=" …", break_on_hyphens=False)
            yield from (f"{label * (i == 0):>{_MARGIN - 1}} {line}" for i, line in enumerate(lines))

    top = [
        *entries(calculus_rows(found, two_lines)),
        *entries(_curvature(found, two_lines)),
        *entries(expansion_rows(found, room)),
    ]
    heading = f"Gradient descent from {start(found)}, {found.run.step_reason}, at {found.run.digits} digits"
    ending = [line for said in (found.run.stop_reason, *found.run.warnings) for line in textwrap.wrap(said, width)]
    return "\n".join(
        [
            *top,
            "",
            *textwrap.wrap(heading, width),
            found.run.table(4 + (width > 80)),
            *ending,
            *entries(_end(found, two_lines)),
        ]
    )


def start(found: Analysis) -> str:
    return _place(found.run.variables, found.run.trace.start) + " (random)" * found.start_was_drawn


def calculus_rows(found: Analysis, room: int) -> Iterator[tuple[str, str]]:
    objective, names = found.objective, found.objective.variables
    plain = type(objective) is Objective
    yield "f:", brief(objective.term, room) if plain else repr(objective)[1:-1]
    yield "domain:", found.domain
    if len(names) > SHOWN or "formula" in found.skipped or not is_small(objective.term):
        yield "gradient:", "too long for the screen, like the Hessian"
    else:
        kinks = seams(objective.term, objective.domain)
        caveat = f", where {' and '.join(f'{brief(seam, 30)} != 0' for seam in kinks)}" if kinks else ""
        slopes = [_short(found, slope, room // len(names)) for slope in gradient(objective.term, names)]
        yield "gradient:", (slopes[0] if len(names) == 1 else f"({', '.join(slopes)})") + caveat
        each = room // len(names) if len(names) < 3 else room // (2 * len(names)) - 2
        rows = [[_short(found, t, each) for t in row] for row in hessian(objective.term, names)]
        for i, row in enumerate(rows):
            yield (
                "Hessian:" * (i == 0),
                (row[0] if len(row) == 1 else f"[{', '.join(row)}]") + caveat * (i == len(rows) - 1),
            )
    yield "eigenvalues:", _spectrum(found)


def _short(found: Analysis, term: Term, room: int) -> str:
    return brief(tidied(term, found.objective.domain) if is_small(term) else term, room)


def _spectrum(found: Analysis) -> str:
    if found.spectrum is None:
        return "none shown, for want of a Hessian at the start"
    values = [
        (shown(v) if len(repr(v)) <= 24 else f"≈ {decimal(v)}")
        if isinstance(v, Term)
        else "≈ " + ("0" if v.contains(0) else decimal(num(to_fraction(v.mid()))))
        for v in found.spectrum
    ]
    listed = ", ".join(values if len(values) <= 6 else [*values[:2], "…", *values[-2:]])
    constant = "formula" not in found.skipped and total_degree(found.objective.term, found.objective.variables) in (
        0,
        1,
        2,
    )
    return f"{listed} {'everywhere' if constant else 'at the start'}"


def _curvature(found: Analysis, room: int) -> Iterator[tuple[str, str]]:
    if found.convex is None or found.smoothness is None:
        yield "convex, β:", found.skipped.get("convex") or found.skipped["smoothness"]
        return
    yield "convex:", _argued(f"{found.convex.status}.", found.convex.reasons, room)
    yield "smoothness:", _argued(f"{found.smoothness}.", found.smoothness.reasons, room)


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
    proviso = ", if f has no kink between them" if seams(term, found.objective.domain) else ""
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
        between = f"for some {z} between {_number(t.centre[x])} and {x}{proviso}"
        form = f"f - T2 = f'''({z})*{_monomial(t, (3,))}/6 {between}"
        third = tidied(third, found.objective.domain) if is_small(third) else third
        yield "remainder:", f"{form}, with f'''({z}) = {brief(substitute(third, {x: var(z)}), room)}"


def _end(found: Analysis, room: int) -> Iterator[tuple[str, str]]:
    run = found.run
    for i, (name, value) in enumerate(zip(run.variables[:SHOWN], run.point, strict=False)):
        more = ", …" * (i == SHOWN - 1 and len(run.variables) > SHOWN)
        yield "last point:" * (i == 0), f"{name} = {value}{more}"
    yield "", f"f = {run.value}"
    yield "descent lemma:", _argued(f"{found.audit.status}.", found.audit.reasons, room)


def is_small(*terms: Term) -> bool:
    return len(list(subterms(*terms))) <= 120


def _number(constant: Term) -> str:
    """Exact if that is short, and 1.2 rather than 6/5."""
    digits, value = decimal(constant), constant.rational
    is_decimal = value is not None and value.denominator % 5 == 0 and Fraction(digits) == value
    return digits if is_decimal or len(repr(constant)) > 10 else repr(constant)


def _argued(opening: str, reasons: Sequence[str], room: int) -> str:
    """The first reason, and as many whole ones after it as fit."""
    said = [opening, *(reason.strip() for reason in reasons)]
    while len(said) > 2 and len(" ".join(said)) > room:
        said.pop()
    return " ".join(said).rstrip(":.") + "."


def _place(names: Sequence[str], values: Sequence[Term]) -> str:
    if len(names) == 1:
        return f"{names[0]} = {_number(values[0])}"
    return f"({', '.join([*map(_number, values[:SHOWN]), *'…' * (len(values) > SHOWN)])})"


def _monomial(expansion: Taylor, powers: Sequence[int]) -> str:
    parts = []
    for name, k in zip(expansion.objective.variables, powers, strict=True):
        if k:
            centre = expansion.centre[name]
            step = name if centre is ZERO else f"({name} + {_number(-centre)})".replace("+ -", "- ")
            parts.append(step + f"^{k}" * (k > 1))
    return "*".join(parts)


def _series(expansion: Taylor) -> str:
    """`= …` or `≈ …`, in ascending powers of x − x₀, which a term would multiply out and reorder."""
    parts, is_exact = [], True
    for powers, coefficient in list(expansion.jet.items())[:30]:
        size, monomial = _number(coefficient), _monomial(expansion, powers)
        is_exact &= size == repr(coefficient) or (coefficient.op == "num" and Fraction(size) == coefficient.value)
        size = f"({size})" if " " in size and monomial else size
        parts.append(
            size[:-1] + monomial
            if monomial and coefficient in (ONE, -ONE)
            else "*".join(filter(None, (size, monomial)))
        )
    parts += ["…"] * (len(expansion.jet) > len(parts))
    return f"{'=' if is_exact else '≈'} {' + '.join(parts).replace('+ -', '- ') or 0}"
