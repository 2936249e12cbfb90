"""From a model that passes the cheap tests to an example that the kernel accepts."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from flint import fmpq

from symgd.core.atoms import ATOMS
from symgd.core.terms import subterms
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Open
from symgd.kernel.gram.examples import UNDEFINED, Example, Trial
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Constraint, Every, Statement
from symgd.kernel.theorems import Rejected
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.gram import signs
from symgd.search.gram.models.demands import Demands
from symgd.search.gram.models.probing import Probe, Work, real
from symgd.search.gram.statements import inside

_X = Ratio.symbol("x")
_PER_SIGN, _MOST_SIGNS = 200, 150
_STEPS = 8


def witnessed(demands: Demands, model: Example) -> Example:
    """With the witnesses under their statements, and a horizon past all that is irregular."""
    scalars, points, witnesses = dict(model.scalars), dict(model.points), dict[Any, Any]()
    for s, name in demands.witnesses.items():
        is_point = s.sort == "point"
        witnesses[s] = points.pop(forms.atom("point", name), ()) if is_point else Ratio(scalars.pop(name, fmpq(0)))
    witnesses |= {s: model.witnesses[kept] for s, kept in demands.dependent.items() if kept in model.witnesses}
    ranged = [s for c in (*demands.conditions, demands.target) for s in inside(c) if _is_over_indices(s)]
    limits = [int(scalars[name]) for name in forms.parameters(*ranged) & {*demands.setting.integers}]
    heads = [len(members) for members in (*model.members.values(), *model.functions.values())]
    limits += [int(size) for size in demands.setting.dimensions if size.isdigit()]
    horizon = max(1, *heads, *(n for n in limits if n < 20), 1)
    return replace(model, scalars=scalars, points=points, witnesses=witnesses, horizon=horizon)


def _is_over_indices(s: Statement) -> bool:
    return isinstance(s, Every) and s.sort == "whole"


def confirmed(demands: Demands, example: Example, work: Work) -> Example | Statement:
    """The example, with what its sequences keep to if that is needed. Or else a statement that was not shown."""
    setting = demands.setting

    def are_proved(premises: Iterator[Any], most: int = _MOST_SIGNS) -> bool:
        try:
            needed = list(islice(premises, most + 1))
            work.done += len(needed) * _PER_SIGN // 4
            for premise in needed:
                work.done += _PER_SIGN
                if len(needed) > most or not (_is_plausible(premise, work) and signs.prove(premise)):
                    return False
        except (*UNDEFINED, Open):
            return False
        return True

    def unshown(model: Example, statements: Sequence[Statement]) -> Statement | None:
        at = Trial(setting, model)
        work.done += _PER_SIGN
        doubted = (s for s in statements if not are_proved(at.signs_for(at.doubts(s, s is not demands.statement))))
        return next(doubted, None)

    moving = {*setting.sequences, *demands.formulas} if setting.sequences else set()

    def runs(s: Statement) -> bool:
        atoms = forms.atoms_in(*filter(_is_over_indices, inside(s)))
        return any(a.kind in ("element", "number") and a.args[0] in moving for a in atoms)

    statements = [*demands.sources, demands.statement]
    if failed := unshown(example, [s for s in statements if not runs(s)]):
        return failed
    running = list(filter(runs, statements))
    for model in _with_tails(demands, example):
        if not (doubted := unshown(model, running)) and are_proved(model.fits(setting), 5 * _MOST_SIGNS):
            return model
        failed = failed or doubted
    return failed or demands.endless


def _is_plausible(premise: Sign, work: Work) -> bool:
    """Beyond polynomials, a search for a proof that is not there takes long."""
    parts = subterms(premise.term, *(c.term for c in premise.domain.conditions))
    if not any(t.free and (t.op in ATOMS or (t.op == "pow" and t.args[1].free)) for t in parts):
        return True
    work.done += 10 * _PER_SIGN
    return looks_true(premise)


def _with_tails(demands: Demands, example: Example) -> Iterator[Example]:
    """With nothing known of the sequences, then at rest, then within the ranges that their first members suggest."""
    yield example
    try:
        runs = {name: _run(demands, example, name) for name in demands.setting.sequences}
    except (*UNDEFINED, IndexError):
        return
    columns = [column for run in runs.values() for column in run]
    resting = (
        k
        for k in range(example.horizon, _STEPS - 2)
        if all(c[k + 1 :] and len(set().union(*c[k:])) == 1 for c in columns)
    )
    if columns and (start := next(resting, None)) is not None:
        tails = {name: tuple(next(iter(column[-1])) for column in run) for name, run in runs.items()}
        if all(isinstance(x, fmpq) for tail in tails.values() for x in tail):
            yield replace(example, horizon=start, tails=tails)
    guesses = [
        {
            name: tuple(_range(column[min(example.horizon, len(column) - 1) :], style) for column in run)
            for name, run in runs.items()
        }
        for style in range(4 * bool(columns))
    ]
    yield from (replace(example, tails=tails) for k, tails in enumerate(guesses) if tails not in guesses[:k])


class _Fated(Probe):
    """Each die shows the face that the pattern gives for its time."""

    pattern: tuple[int, ...]

    def face(self, *die: Any) -> int:
        return self.pattern[int(die[0]) % len(self.pattern)] % die[-1]


def _run(demands: Demands, example: Example, name: str) -> list[list[set[Any]]]:
    """For each coordinate and each index, the values at a few outcomes."""
    is_vector, rows = isinstance(demands.setting.sequences[name], Vector), list[list[Any]]()
    for pattern in ((0,), (-1,), (0, -1), (-1, 0)) if demands.setting.kinds else ((0,),):
        at = _Fated(demands.setting, example, Work()).but(pattern=pattern)
        rows.append([])
        with contextlib.suppress(Rejected):
            for k in range(_STEPS):
                rows[-1].append(at.member(name, fmpq(k), is_vector))
    return [[{row[k][i] for row in rows} for k in range(min(map(len, rows)))] for i in range(len(rows[0][0]))]


def _range(column: Sequence[set[Any]], style: int) -> tuple[Constraint, ...]:
    values = list(set().union(*column))
    if style == 0 and len(values) < min(4, len(column) - 1) and all(isinstance(x, fmpq) for x in values):
        return (Constraint(math.prod((_X - x for x in values), start=ONE), "=="),)  # It goes round in a cycle.
    low, high = min(map(real, values)), max(map(real, values))
    farthest = max(values, key=lambda x: abs(real(x)))
    is_reached = isinstance(farthest, fmpq) and farthest in column[0] and style == 0
    reach = abs(farthest) if is_reached else fmpq(math.ceil(max(-low, high))) * (2 if style == 1 else 1)
    side = 1 if low > 0 else -1 if high < 0 else 0
    within = (Constraint(reach - _X, ">="), Constraint(_X + reach, ">="))
    sign = (Constraint(_X * side, ">"),) if side else (Constraint(_X, ">="),) if low == 0 < high else ()
    if style == 3:
        return (Constraint(_X - math.floor(low), ">="),) if low >= 1 else sign or (Constraint(_X, "!="),)
    return (within + sign, within, sign)[style]
