"""Which rules to try where no certificate will do: cases, squaring, a stronger statement, or induction."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.logic import EitherSign, Induction, Lemma, Lemmas, Squaring
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution, series
from symgd.kernel.theorems import Rule
from symgd.search.gram.algebra import completed
from symgd.search.gram.context import Context, unfolding
from symgd.search.gram.potentials import strengthened, without_bounds
from symgd.search.gram.proved import Effort as Effort


def reductions(
    context: Context, goal: Inequality, effort: Effort, hints: Sequence[Vector]
) -> Iterator[tuple[Rule, tuple[Effort, Effort]]]:
    """Each with the effort to spend on the two goals that it leaves."""
    outer, resolve, direct = list(goal.form.atoms()), unfolding(context, goal.form), Effort.DIRECT
    for cleared in _without_lengths_below(goal.form):
        yield _through(context, Inequality(cleared, goal.strict)), (direct, direct)
    if absolutes := [a for a in outer if a.kind == "abs" and resolve(a).ratio is None]:
        # One that helps the goal is already known to be at least either sign of what it holds.
        against = (a for a in absolutes if (c := goal.form.terms.get((a,))) and not _looks_positive(c, context))
        yield EitherSign(max(against, key=lambda a: a.depth, default=absolutes[0])), (effort, effort)
        return
    rooted = Form((m, c) for m, c in goal.form.terms.items() if any(a.kind in ("norm", "root") for a in m))
    is_a_step_size = any(m[1:] and a.kind == "root" and a.args[0].ratio for m in rooted.terms for a in m)
    if rooted and not (is_a_step_size and "state" in context.kinds.values()):
        # The side on which each root would stand, should its coefficient have the sign that it shows.
        positive, rest = (
            Form((m, c) for m, c in rooted.terms.items() if _looks_positive(c, context)),
            goal.form - rooted,
        )
        sides = dict.fromkeys((positive + rest, positive, rest))
        yield from ((Squaring(side), (direct, effort)) for side in sides if side and side != goal.form)
    for bound in _bounds_on_a_root(context, goal.form, hints):
        yield _through(context, bound), (direct, direct)
    if effort is direct:
        return
    if minima := [a for a in outer if a.kind == "least"]:
        body, count = minima[0].args
        with_mean = Substitution(atoms={minima[0]: series(body, count).scaled(count.inverse())})(goal.form)
        yield _through(context, Inequality(with_mean.scaled(count), goal.strict)), (effort, direct)
        return
    if effort is Effort.STRONGER_INDUCTION and growing(context, goal.form):
        for measured in islice(without_bounds(context, goal.form), 1):
            yield _through(context, Inequality(measured, goal.strict)), (effort, direct)
    for name in growing(context, goal.form):
        yield Induction(name), (direct, direct)
        for stronger in strengthened(context, goal.form, name) if effort is Effort.STRONGER_INDUCTION else ():
            yield _through(context, Inequality(stronger, goal.strict)), (Effort.INDUCTION, direct)
    if effort is Effort.STRONGER_INDUCTION and growing(context, goal.form):
        for sharper in _without_radii(context, goal.form):
            yield _through(context, Inequality(sharper, goal.strict)), (effort, direct)


def _through(context: Context, middle: Inequality) -> Rule:
    """Prove this first, and then use it."""
    return Lemmas((Lemma(Follows(context.setting, middle.form, ">" if middle.strict else ">=", Form())),))


def _without_lengths_below(form: Form) -> Iterator[Form]:
    """Multiplied by the norms that it divides by."""
    below: dict[Ratio, int] = {}
    for p, k in (factor for c in form.terms.values() if c.held for factor in c.denominator.factors()[1]):
        if len(p.terms()) == 1 and p.held and p.held[0].atom.kind == "norm":
            below[p] = max(k, below.get(p, 0))
    if below:
        yield forms.released(form.scaled(math.prod((p**k for p, k in below.items()), start=Ratio.of(1))))


def _looks_positive(c: Ratio, context: Context) -> bool:
    shown = bool(c.terms()[-1][1] > 0)
    return shown != (len(c.terms()) > 1 and context.guarantees(Constraint(-c if shown else c, ">=")))


def _bounds_on_a_root(context: Context, form: Form, hints: Sequence[Vector]) -> Iterator[Inequality]:
    """q² ≤ ‖u‖²‖v‖² is the product of q ≤ ‖u‖‖v‖ and −q ≤ ‖u‖‖v‖. This gives whichever is not yet supposed."""
    values = Form((m, c) for m, c in form.terms.items() if len(m) == 2 and all(a.kind == "value" for a in m))
    supposed = {known.inequality for known in context.hypotheses}
    for _, root in (completed(values) or ())[:1] if values else ():
        for u, v in combinations(list(dict.fromkeys(hints))[:3], 2):
            if isinstance(root, Form):
                both = (Inequality(forms.norm(u) * forms.norm(v) + side) for side in (-root, root))
                yield from [bound for bound in both if bound not in supposed][:1]


def _without_radii(context: Context, form: Form) -> Iterator[Form]:
    """A bound in terms of R, where ‖w0 − w*‖ ≤ R is assumed, follows from the one in terms of the distance."""
    fixed = Form((m, c) for m, c in form.terms.items() if all(a.kind == "power" for a in m))
    for known in context.assumed if fixed else ():
        room = known.inequality.form
        if radius := room.terms.get(()):
            share = Form.of(1) - room.scaled(radius.inverse())
            yield form - fixed + fixed * (share * share if any(a.kind == "norm" for a in share.atoms()) else share)


def growing(context: Context, form: Form) -> list[str]:
    """The whole numbers that induction could be on."""
    return sorted(n for n in forms.parameters(form) if n in context.integers and n not in context.pinned)
