"""Signs of held atoms that first need a proof: a step size that is not negative, or a norm that is not zero."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import cast

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import absorbed, to_hold
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.theorems import Rejected, Theorem
from symgd.search.gram.context import REASONS, Context, Known, unfolding
from symgd.search.gram.meanings import square_root
from symgd.search.gram.names import symbols_of
from symgd.search.gram.proved import Effort, Proving

_MOST = 6
_NO_REDUCTIONS = 8
_PLAIN = ("power", "call", "root", "number", "draw")


def _factors(context: Context, goal: Inequality) -> Iterator[tuple[Ratio, bool]]:
    """The factors of coefficients that hold values, norms or sums, and whether each divides."""
    form = unfolding(context, goal.form)(goal.form)
    form = absorbed(form, to_hold(context.setting, Inequality(form)))
    steps = (a.args[0] for a in forms.atoms_in(form, closed=True) if a.kind in ("value", "gradient", "norm"))
    scales = (c for part in (*steps, form) for key, c in part.terms.items() if c.held and (key or c.bottom is not None))
    for c in scales:
        for p, k in c.factors()[1] if any(name.atom.kind not in _PLAIN for name in c.held) else ():
            if p.held and p.held == p.free and any(name.atom.kind not in _PLAIN for name in p.held):
                yield p, k < 0
    given = (c for k in context.particular for c in k.inequality.form.terms.values() if c.bottom is not None)
    divisors = (p for c in given if c.held for p, k in c.factors()[1] if k < 0 and len(p.terms()) == 1)
    yield from ((p, True) for p in divisors if p.held and p.held[0].atom.kind in ("norm", "sum"))
    if (square := form.ratio) is not None and goal.strict:
        yield from ((p, True) for p, k in square.factors()[1] if k % 2 == 0 and p.held and p.held[0].atom.kind == "sum")


def with_signs(prover: Proving, context: Context, goal: Inequality) -> Context:
    """Knowing the sign of each such factor that has one. Anything may be used for it, at no cost."""
    if not any(isinstance(name, forms.Held) for name in symbols_of(goal, context.signs, *context.sequences.values())):
        return context
    wanted: dict[Ratio, bool] = {}
    with contextlib.suppress(Rejected, ArithmeticError):
        for p, divides in _factors(context, goal):
            wanted[p] = divides or wanted.get(p, False)
    found: Iterable[Theorem | None] = (
        _sign(prover, context, p, strict) for p, strict in sorted(wanted.items(), key=_size)[:_MOST]
    )
    found = chain(found, _of_square_roots(prover, context, goal))
    known = (Known("", part, theorem, cost=0) for theorem in found if theorem for part in theorem.claim.parts)
    return replace(context, known=(*context.known, *known))


def _of_square_roots(prover: Proving, context: Context, goal: Inequality) -> Iterator[Theorem | None]:
    """Beside an exponential, q^(2n) is best seen as the square of qⁿ. A sign of that brings it into the problem."""
    atoms = forms.atoms_in(goal, *context.signs, closed=True)
    for a in atoms if any(a.kind == "call" for a in atoms) else ():
        if a.kind == "power" and (root := square_root(a.args[0])) is not None:
            for base in (side for side in (root, -root) if context.guarantees(Constraint(side, ">="))):
                claim = Follows(context.setting, forms.power(base, Ratio.symbol(a.args[1])), ">=", Form())
                found = prover.aside().show(context, claim, Effort.DIRECT, _NO_REDUCTIONS)
                yield found.theorem if found else None


def _size(item: tuple[Ratio, bool]) -> int:
    return len(item[0].terms())


def _sign(prover: Proving, context: Context, p: Ratio, strict: bool) -> Theorem | None:
    key = context.setting, p, strict
    if key not in prover.memory:
        prover.memory[key] = None  # Its own proof must not ask for it again.
        kinds, free = {name.atom.kind for name in p.held}, replace(context, reasons=REASONS)
        form = Form.of(p) if kinds == {"norm"} else forms.released(Form.of(p))
        # A difference is most likely a gap: a value at an iterate, less the least value.
        sides = sorted((form, -form)[: len(p.terms())], key=lambda side: -_rank(side))
        claims = [Follows(context.setting, sides[0], ">", Form())] * strict
        claims += [Follows(context.setting, side, ">=", Form()) for side in sides if len(sides) > 1 or "sum" in kinds]
        proofs = (prover.aside().show(free, claim, Effort("sum" in kinds), _NO_REDUCTIONS) for claim in claims)
        prover.memory[key] = next((found.theorem for found in proofs if found), None)
    return cast(Theorem | None, prover.memory[key])


def _rank(side: Form) -> int:
    """How much of an iterate the terms have that are added."""
    added = (m for m, c in side.terms.items() if c.terms()[0][1] > 0)
    return sum({"element": 2, "point": 1}.get(a.kind, 0) for a in forms.atoms_in(*added))
