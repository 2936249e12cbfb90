"""Signs of held atoms that first need a proof: a step size that is not negative, or a norm that is not zero."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import REASONS, Context, Known, unfolding
from symgd.search.gram.proved import Effort

_MOST = 6
_PLAIN = ("power", "call", "root", "number", "draw")


def _factors(context: Context, goal: Inequality) -> Iterator[tuple[Ratio, bool]]:
    """The factors of coefficients that hold values, norms or sums, and whether each divides."""
    form = unfolding(context, goal.form)(goal.form)
    steps = (a.args[0] for a in forms.atoms_in(form, closed=True) if a.kind in ("value", "gradient", "norm"))
    scales = (c for part in (*steps, form) for key, c in part.terms.items() if c.held and (key or c.bottom is not None))
    for c in scales:
        for p, k in c.factors()[1] if any(name.atom.kind not in _PLAIN for name in c.held) else ():
            if p.held and p.held == p.free and any(name.atom.kind not in _PLAIN for name in p.held):
                yield p, k < 0
    if (square := form.ratio) is not None and goal.strict and len(square.free) == 1:
        yield from ((p, True) for p, k in square.factors()[1] if k == 2 and p.held and p.held[0].atom.kind == "sum")


def with_signs(prover: Any, context: Context, goal: Inequality) -> Context:
    """Knowing the sign of each such factor that has one. Anything may be used for it, at no cost."""
    if not any(isinstance(name, forms.Held) for name in forms.symbols(goal, *context.sequences.values())):
        return context
    wanted: dict[Ratio, bool] = {}
    with contextlib.suppress(Rejected, ArithmeticError):
        for p, divides in _factors(context, goal):
            wanted[p] = divides or wanted.get(p, False)
    found = (_sign(prover, context, p, strict) for p, strict in sorted(wanted.items(), key=_size)[:_MOST])
    known = (Known("", part, theorem, cost=0) for theorem in found if theorem for part in theorem.claim.parts)
    return replace(context, known=(*context.known, *known))


def _size(item: tuple[Ratio, bool]) -> int:
    return len(item[0].terms())


def _sign(prover: Any, context: Context, p: Ratio, strict: bool) -> Any:
    """A theorem of it, which the provers that share `roots` remember."""
    key = context.setting, p, strict
    if key not in prover.roots:
        prover.roots[key] = None  # Its own proof must not ask for it again.
        free = prover.aside()
        is_sum, form = any(name.atom.kind == "sum" for name in p.held), forms.released(Form.of(p))
        is_norm = len(p.held) == 1 and p.held[0].atom.kind == "norm"
        tries = [(">", 1)] * strict + [(">=", side) for side in (1, -1) if len(p.terms()) > 1 or (is_sum and side > 0)]
        claims = (Assertion((Form.of(p) if is_norm else form).scaled(side), sense, Form()) for sense, side in tries)
        proofs = (free.establish(replace(context, reasons=REASONS), c, Effort(is_sum)) for c in claims)
        prover.roots[key] = next((found.theorem for found in proofs if found), None)
    return prover.roots[key]
