"""Changes of variable for identities that the normal form does not see."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from flint import arb

from symgd.algebra.normal import factored, normal
from symgd.algebra.points import sign
from symgd.core.atoms import ATOMS, apply
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.rewriting import rebuild, transform
from symgd.core.terms import ZERO, Term, add, factors, mul, split_coefficient, split_power, subterms, summands, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Instance
from symgd.kernel.theorems import Rule
from symgd.search.formulas.forms.renaming import fresh_names
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.sampling import BITS

_HUGE = 200
_MOST_PARTS = 12
_WAVES = ("exp", "sin", "cos")


def without_zero_constants(goal: Sign) -> Iterator[Rule]:
    """Name each coefficient that is zero in disguise, such as atan(2) + atan(1/2) − π/2."""
    groups: dict[Term, Term] = {}
    whole = max(factors(goal.term), key=lambda factor: len(summands(factor)))
    for part in summands(whole) if goal.term.free else ():
        moving = mul(*(factor for factor in factors(part) if factor.free))
        groups[moving] = groups.get(moving, ZERO) + part / moving
    if zeros := [moving for moving, c in groups.items() if c.op == "add" and sign(c) == 0]:
        names = dict(zip(zeros, fresh_names(len(zeros), goal.term.free | goal.domain.free), strict=True))
        named = add(*(moving * (var(names[moving]) if moving in names else c) for moving, c in groups.items()))
        domain = goal.domain.where(*(Condition(var(name), "==") for name in names.values()))
        values = tuple((name, groups[moving]) for moving, name in names.items())
        yield Instance(Sign(goal.term / whole * named, goal.relation, domain), values)


def without_phases(goal: Sign) -> Iterator[Rule]:
    """Take each constant out of a sine or cosine by the addition formulas, so that coefficients can be compared."""

    def added(t: Term) -> Term | None:
        if t.op not in ("sin", "cos") or not t.free:
            return None
        phase = add(*(part for part in summands(t.args[0]) if not part.free))
        (c, s), (cos, sin) = ((apply("cos", u), apply("sin", u)) for u in (phase, t.args[0] - phase))
        return sin * c + cos * s if t.op == "sin" else cos * c - sin * s

    if (plain := transform(goal.term, added)) is not goal.term:
        yield from without_zero_constants(replace(goal, term=_multiplied_out(plain)))


def _multiplied_out(term: Term) -> Term:
    """Sums within products only, with no function rewritten."""
    if term.op == "mul" and math.prod(len(summands(f)) for f in term.args) <= _HUGE:
        return add(*(mul(*parts) for parts in itertools.product(*(summands(_multiplied_out(f)) for f in term.args))))
    return add(*map(_multiplied_out, term.args)) if term.op == "add" else term


def in_zero_parts(goal: Sign) -> Iterator[Rule]:
    """A constant that mixes angles, logarithms and surds is 0 if it falls into two sums that are."""
    parts = summands(_multiplied_out(goal.term))
    if goal.term.free or not 4 <= len(parts) <= _MOST_PARTS:
        return
    with precision(BITS):
        values = {part: ball(part) for part in parts}
        groups = (group for size in range(2, len(parts) // 2 + 1) for group in itertools.combinations(parts, size))
        zero = next((add(*group) for group in groups if sum((values[p] for p in group), arb(0)).contains(0)), None)
    if zero is not None:
        u, v = fresh_names(2, goal.domain.free)
        both = Domain((Condition(var(u), "=="), Condition(var(v), "==")))
        yield Instance(Sign(var(u) + var(v), "==", both), ((u, zero), (v, add(*parts) - zero)))


def with_equal_arguments(goal: Sign) -> Iterator[Rule]:
    """Two calls of one function on constants that are equal in disguise are the same."""
    calls = [t for t in subterms(goal.term) if t.op in ATOMS and len(t.args) == 1 and not t.free][:_MOST_PARTS]
    for a, b in itertools.combinations(calls, 2):
        if a.op == b.op and sign(a.args[0] - b.args[0]) == 0:
            u, v = fresh_names(2, goal.term.free | goal.domain.free)
            general = transform(goal.term, {a: apply(a.op, var(u)), b: apply(a.op, var(v))}.get)
            domain = goal.domain.where(Condition(var(u) - var(v), "=="), Condition(var(v) - b.args[0], "=="))
            yield Instance(Sign(general, goal.relation, domain), ((u, a.args[0]), (v, b.args[0])))
            return


def with_a_zero_factor(goal: Sign) -> Iterator[Rule]:
    """A product is 0 if one factor is."""
    parts = [factor for factor in factors(goal.term) if factor.op == "add" and factor is not goal.term]
    for zero in itertools.islice((part for part in parts if looks_true(Sign(part, "==", goal.domain))), 1):
        u = var(*fresh_names(1, goal.term.free | goal.domain.free))
        general = Sign(goal.term / zero * u, "==", goal.domain.where(Condition(u, "==")))
        yield Instance(general, ((u.value, zero),))


def with_merged_logarithms(goal: Sign) -> Iterator[Rule]:
    """A sum of logarithms is 0 if one argument is the product of powers of the others."""
    parts = sorted(map(split_coefficient, summands(goal.term)), key=lambda part: abs(part[0]))
    if len(parts) > 1 and all(call.op == "log" for _, call in parts):
        names = fresh_names(len(parts), goal.term.free | goal.domain.free)
        weights = {var(name): weight for name, (weight, _) in zip(names, parts, strict=True)}
        first, *rest = weights
        product = mul(*(u ** (-weights[u] / weights[first]) for u in rest))
        domain = Domain((*(Condition(u, ">") for u in weights), Condition(first - product, "==")))
        general = add(*(weight * rebuild(parts[0][1], [u]) for u, weight in weights.items()))
        values = tuple((name, call.args[0]) for name, (_, call) in zip(names, parts, strict=True))
        yield Instance(Sign(general, "==", domain), values)


def with_named_rates(goal: Sign) -> Iterator[Rule]:
    """Where rates are too far apart to expand, as in sin(50x)·cos(x), each that is no small sum of others is named."""
    arguments = [t.args[0] for t in subterms(goal.term) if t.op in _WAVES and t.free]
    parts = sorted({split_coefficient(p) for u in arguments for p in summands(u) if p.free}, key=_by_size)
    if not 2 < len(parts) < 9 or abs(parts[-1][0]) <= 16 * abs(parts[0][0]):
        return
    names = iter(fresh_names(len(parts), goal.term.free | goal.domain.free))
    values: dict[str, Term] = {}
    forms: dict[Term, Term] = {}
    for part in (rate * core for rate, core in parts):
        pairs = itertools.combinations_with_replacement(values, 2)
        weights = itertools.product(pairs, range(-4, 5), range(-4, 5))
        sums = (j * var(a) + k * var(b) for (a, b), j, k in weights if j * values[a] + k * values[b] is part)
        if (form := next(sums, None)) is None:
            form = var(next(names))
            values[form.value] = part
        forms[part] = form

    def named(t: Term) -> Term | None:
        return rebuild(t, [add(*(forms.get(p, p) for p in summands(t.args[0])))]) if t.op in _WAVES else None

    if normal(general := transform(goal.term, named)) is ZERO:
        yield Instance(Sign(general, "==", Domain()), tuple(values.items()))


def with_named_powers(goal: Sign) -> Iterator[Rule]:
    """Powers too high to multiply out: name the factors of their bases if any are shared, or else the powers."""
    term, taken = goal.term, goal.term.free | goal.domain.free
    huge = [(b, int(k)) for b, k in map(split_power, subterms(term)) if b.free and k.denominator == 1 and k > _HUGE]
    least = {base: min(k for other, k in huge if other is base) for base, _ in huge}
    splits = {base: factored(base, Domain()) for base in least}
    parts = [part for _, found in splits.values() for part, _ in found]
    if len(set(parts)) < len(parts):
        names = fresh_names(len(splits) + len(set(parts)), taken)
        own, shared = (
            dict(zip(splits, names, strict=False)),
            dict(zip(dict.fromkeys(parts), names[len(splits) :], strict=True)),
        )
        products = {base: mul(c, *(var(shared[part]) ** k for part, k in found)) for base, (c, found) in splits.items()}
        domain = Domain(tuple(Condition(var(own[base]) - product, "==") for base, product in products.items()))
        general = transform(term, lambda t: var(own[t.args[0]]) ** t.args[1] if split_power(t) in huge else None)
        yield Instance(Sign(general, "==", domain), tuple((n, t) for t, n in (*own.items(), *shared.items())))
    elif huge:
        own = dict(zip(least, fresh_names(len(least), taken), strict=True))

        def named(t: Term) -> Term | None:
            base, k = split_power(t)
            return var(own[base]) * base ** (k - least[base]) if (base, k) in huge else None

        values = tuple((own[base], base**k) for base, k in least.items())
        yield Instance(Sign(transform(term, named), "==", Domain()), values)


def _by_size(part: tuple[Fraction, Term]) -> tuple[object, ...]:
    return abs(part[0]), part[0], part[1].key
