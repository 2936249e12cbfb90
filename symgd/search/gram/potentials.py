"""Stronger statements than a rate, which induction carries: each says that a potential does not grow."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import split_index
from symgd.kernel.gram.forms import OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.substitution import Substitution, mean, opened
from symgd.search.gram.algebra import Equations, is_inner, solved_for
from symgd.search.gram.context import Context
from symgd.search.gram.names import member_of


def strengthened(context: Context, form: Form, name: str) -> Iterator[Form]:
    """Forms to show not negative by induction on the name, from each of which this one may follow."""
    counts = (split_index(a.args[1]) for a in form.atoms() if a.kind == "sum")
    index = Ratio.symbol(name)
    stop = index + max([0, *(offset for moving, offset in counts if moving == index)])
    starts = _starts(context, stop)
    seen = {form}
    for stronger in (*_contractions(context, form, name), *_telescopes(context, form, starts, name, stop)):
        if stronger not in seen:
            seen.add(stronger)
            yield stronger


def without_bounds(context: Context, form: Form) -> Iterator[Form]:
    """With the distance or the gap at the start in place of a name that is assumed to bound it."""
    used, starts = forms.parameters(*context.sequences.values()), _starts(context, ZERO)
    for room in (known.inequality.form for known in context.assumed):
        bound = room.terms.get((), ZERO)
        if len(bound.free) != 1 or len(bound.terms()) != 1 or bound.bottom is not None or bound.held:
            continue
        (name,), ((powers, _),) = bound.free, bound.terms()
        if name in used or name not in form.free or starts.keys().isdisjoint(forms.atoms_in(room)):
            continue
        share, parts = Form.of(1) - room.scaled(bound.inverse()), []
        for monomial, c in form.terms.items():
            for names, k in c.terms():
                term = Form([(monomial, math.prod((Ratio.symbol(n) ** p for n, p in names.items()), start=Ratio(k)))])
                times = [share] * (names.get(name, 0) // powers[name])
                parts.append((c.denominator.inverse(), reduce(Form.__mul__, times, term)))
        if name not in (measured := Form.total(parts)).free and measured:
            yield measured


def _starts(context: Context, index: Ratio) -> dict[Atom, Vector]:
    names = (name for name, step in context.sequences.items() if isinstance(step, Vector))
    return {forms.atom("point", f"{name}0"): member_of(context.setting, name, index) for name in names}


def _later(form: Form, starts: dict[Atom, Vector]) -> Form:
    """The same of later members, and in the mean if they are random."""
    moved: Form = Substitution(atoms=starts)(form)
    return mean(moved, ZERO) if OUTCOME in moved.free else moved


def _contractions(context: Context, form: Form, name: str) -> Iterator[Form]:
    """A bound qᵀ·V + c, with V about the start, often comes from the same bound on V at step T."""
    starts, index = _starts(context, Ratio.symbol(name)), Ratio.symbol(name)
    for a in (a for a in forms.atoms_in(form, closed=True) if name in a.free):
        if a.kind == "call" and a.args[0] == "exp" and solved_for(a.args[1], name) == ZERO:  # 1 + s <= exp(s)
            rate = forms.power(1 + a.args[1] / index, index)
        elif a.kind == "power":
            rate = Form.of(a)
        else:
            continue
        rest, whole = (Substitution(atoms={a: Form.of(value)})(form) for value in (0, 1))
        initial = whole - rest
        if rate != Form.of(a):
            yield rest + rate * initial
        is_linear = Substitution(atoms={a: Form.of(2)})(form) == whole + initial
        if is_linear and name not in initial.free and (last := _later(initial, starts)) != initial:
            yield rate * initial - last
            if (floor := rest.terms.get(())) and not any(part.kind == "value" for part in rest.atoms()):
                yield rate * initial - last + Form.of(floor)


def _telescopes(context: Context, form: Form, starts: dict[Atom, Vector], name: str, stop: Ratio) -> Iterator[Form]:
    """A bound by the distance or the gap at the start is often a telescope without its last term."""
    distance = Form(
        (m, c)
        for m, c in form.terms.items()
        if is_inner(m) and all(a.kind in ("point", "minimizer") for a in m[0].args)
    )
    last = _later(distance, starts)
    lasts = [last] if last != distance else []
    gaps = [gap for start in starts if (gap := _gap(context, form, start))]
    yield from (form - dropped for dropped in (*lasts, *(_later(gap, starts) for gap in gaps)))
    yield from (form - last - _later(gap, starts) for last in lasts for gap in gaps)
    if lasts and len(starts) > 1:
        lasts = [_later(distance, dict.fromkeys(starts, z)) for z in steady(context, stop)] or lasts
        yield from (form - last for last in lasts)
        yield from (other for last in lasts[:1] for other in _reweighted(form - last, distance - last, name))


def _gap(context: Context, form: Form, start: Atom) -> Form | None:
    """The values at the start, less those at the best point or less the infimum."""
    x = Vector.of(start)
    own = Form((m, c) for m, c in form.terms.items() if len(m) == 1 and m[0].kind == "value" and m[0].args[0] == x)
    if not own:
        return None
    fixed = (a.args[0] for a in form.atoms() if a.kind == "value" and not a.free and a.args[0] != x)
    for best in (*map(Vector.of, context.minimizers), *fixed):
        return own - Substitution(atoms={start: best})(own)
    bounds = forms.parameters(*(s.statement for s in context.general)) & forms.parameters(form.terms.get((), ZERO))
    weight = next(iter(own.terms.values()))
    linear = (Ratio.symbol(n) for n in sorted(bounds))
    for lowest in (s for s in linear if s.free[0] not in (form.terms[()] + weight * s).free):
        return own - Form.of(lowest * weight)
    return None


def _reweighted(form: Form, fall: Form, name: str) -> Iterator[Form]:
    """A rate c/T² is usually rounded from one with another quadratic below the line."""
    weight, index = next(iter(fall.terms.values()), ONE), Ratio.symbol(name)
    moving = [(p, k) for p, k in weight.denominator.factors()[1] if name in p.free]
    if sum(k for _, k in moving) == 2 and all(p.free == (name,) for p, _ in moving):
        below = moving[0][0] * moving[-1][0]
        for other in (index * (index + 1), (index + 1) ** 2, (index + 1) * (index + 2)):
            if (other - below).at({name: Ratio.of(10**6).top}) > 0:
                yield form - fall + fall.scaled(below / other)


def steady(context: Context, index: Ratio) -> Iterator[Vector]:
    """For a method with momentum, the combination of two sequences that moves by gradients alone, at this index."""
    t = Ratio.symbol("t'")
    names = [name for name, step in context.sequences.items() if isinstance(step, Vector)]
    now = {name: member_of(context.setting, name, t) for name in names}
    following: dict[str, Vector] = {}
    for name in names:
        done = {next(iter(member_of(context.setting, n, t + 1).terms)): v for n, v in following.items()}
        following[name] = Substitution(atoms=done)(opened(context.sequences[name], t))
    for first, second in (pair for two in combinations(names, 2) for pair in (two, two[::-1])):
        for is_velocity in (False, True):
            before, after = (v[second] - v[first].scaled(int(not is_velocity)) for v in (now, following))
            # The weight is a + b·t. The parts of the move that are not gradients must cancel at every t.
            columns = {"a": after - before, "b": after.scaled(t + 1) - before.scaled(t)}
            system, target = Equations(), now[first] - following[first]
            if system.match({k: _kept(v, now) for k, v in columns.items()}, _kept(target, now)):
                z = now[first] + before.scaled(system.value("a") + system.value("b") * t)
                yield Substitution({"t'": index})(z)
                return


def _kept(move: Vector, members: dict[str, Vector]) -> dict[tuple[Atom, int], Ratio]:
    """The weights of the members themselves, at a few times."""
    own = {a for v in members.values() for a in v.terms}
    return {(a, k): c.substituted({"t'": Ratio.of(k)}) for a, c in move.terms.items() if a in own for k in (5, 6, 7, 8)}
