"""Changes of variable that turn a claim about a sign into an instance of a plainer one."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from flint import arb

from symgd.algebra.normal import normal
from symgd.algebra.points import sign
from symgd.core.atoms import ATOMS, apply
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import as_branch, rebuild, substitute, transform
from symgd.core.terms import ZERO, Term, natural, subterms, var
from symgd.kernel.formulas.claims import Sign, is_affine, substituted
from symgd.kernel.formulas.signs import Cases, Instance, constant_slope
from symgd.kernel.theorems import Rule
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.forms.renaming import direction_of, fresh_names, own_form, replaced, span_of
from symgd.search.formulas.signs.counterexamples import looks_true, side_of
from symgd.search.sampling import BITS

ALGEBRAIC = ("num", "var", "add", "mul", "pow", "pi", "root", "abs")


def is_transcendental(term: Term) -> bool:
    """Whether a name stands in a function such as exp, or in a power whose exponent is not rational."""
    smooth = (t for t in subterms(term) if t.free and as_branch(t) is None)
    return any(t.op in ATOMS or (t.op == "pow" and t.args[1].op != "num") for t in smooth)


def recentred(goal: Sign) -> Rule | None:
    """Undo a shift of the only name."""
    term, domain = goal.term, goal.domain
    if len(term.free) != 1 or domain.others:
        return None
    (name,), (new,) = term.free, fresh_names(1, domain.free | term.free)
    if (form := own_form(term, name)).op != "add":
        return None
    centred = substitute(term, {name: solutions(form, name, var(new))[0]})
    return Instance(Sign(centred, goal.relation, Domain(span_of(form, domain).conditions(new))), ((new, form),))


def substitutions(goal: Sign) -> Iterator[Rule]:
    """A term that depends on several names only through one expression, such as x − y or x² + y², is one in that."""
    term, domain = goal.term, goal.domain
    (new,) = fresh_names(1, term.free | domain.free)
    inner = [t.args[0] for t in subterms(term) if t.op not in ("add", "mul") and t.args and len(t.args[0].free) > 1]
    ratios = [
        a.args[0] - b.args[0]
        for a, b in itertools.combinations([t for t in subterms(term) if t.op == "exp" and t.free][:3], 2)
    ]
    for u in [u for u in dict.fromkeys([*inner, *ratios]) if len(u.free) > 1][:5]:
        name = min(u.free, key=natural)
        candidates = [replaced(term, {u: var(new)})] + [
            substitute(term, {name: x}) for x in solutions(u, name, var(new))[:1]
        ]
        for general in map(normal, candidates):
            if len(general.free) < len(term.free):
                kept = (c for c in domain.conditions if c.free <= general.free)
                yield Instance(
                    Sign(general, goal.relation, Domain((*kept, *span_of(u, domain).conditions(new)))), ((new, u),)
                )
                break


def along_one_form(goal: Sign) -> Iterator[Rule]:
    """A function of one affine form, with its conditions on that form. Nothing is multiplied out."""
    term, domain = goal.term, goal.domain
    if (form := only_form(term)) is not None and len(term.free) > 1:
        (new,), name = fresh_names(1, term.free | domain.free), min(form.free, key=natural)
        value = {name: solutions(form, name, var(new))[0]}
        conditions = (substituted(c, value) for c in domain.conditions if c not in domain.kinds)
        own = Domain((*(c for c in conditions if c.free == {new}), *span_of(form, domain).conditions(new)))
        yield Instance(Sign(substitute(term, value), goal.relation, own), ((new, form),))


def only_form(term: Term) -> Term | None:
    """The one name of a term, or a linear form such as x + 2y on which alone it plainly depends."""
    if len(term.free) < 2:
        return var(*term.free) if term.free else None
    (new,), name = fresh_names(1, term.free), min(term.free, key=natural)
    arguments = (t.args[0] for t in subterms(term) if t.op in ATOMS and t.args[0].free == term.free)
    for form in (direction_of(u, u.free)[0] for u in itertools.islice(arguments, 1) if constant_slope(u, name)):
        if is_affine(form, form.free) and substitute(term, {name: solutions(form, name, var(new))[0]}).free == {new}:
            return form
    return None


def outer_part(goal: Sign) -> Rule | None:
    """If every name stands within one part that occurs more than once, ask about a new name in its place."""
    term, (new,) = goal.term, fresh_names(1, goal.term.free | goal.domain.free)
    parts = list(subterms(term))
    cores = (direction_of(t.args[0], t.free)[0] for t in parts if t.op in ATOMS and t.args[0].free)
    arguments = {core for core in cores if core.op in ("mul", "pow")}
    for u in reversed(parts[:-1] if len(parts) < 200 else []):
        if (
            u.free
            and u.free == term.free
            and (u.op not in ALGEBRAIC or u in arguments)
            and any(t.op not in ALGEBRAIC and u in subterms(t) for t in parts if t is not u)
        ):
            general = Sign(
                replaced(term, {u: var(new)}), goal.relation, Domain(span_of(u, goal.domain).conditions(new))
            )
            if general.term.free == {new} and looks_true(general):
                return Instance(general, ((new, u),))
    return None


def with_named_arguments(goal: Sign, only: bool = False) -> Iterator[Rule]:
    """Give a name to an argument such as t·x + (1 − t)·y, and keep of it only how it compares with the others.

    With `only`, no other name may be left.
    """
    term, domain = goal.term, goal.domain
    (new,) = fresh_names(1, term.free | domain.free)
    arguments = dict.fromkeys(t.args[0] for t in subterms(term) if t.op in ATOMS and t.free)
    for u in [u for u in arguments if len(u.free) > 1][:3]:
        if len((general := replaced(term, {u: var(new)})).free) > (1 if only else len(term.free)):
            continue
        ends = (end for name in sorted(u.free) for end in (domain.span(name).low, domain.span(name).high) if end)
        marks = dict.fromkeys([ZERO, *ends, *(v for v in arguments if v is not u and v.free <= general.free)])
        sides = {mark: side_of(u - mark, domain) for mark in marks}
        order = [
            Condition(side * (var(new) - mark), ">" if looks_true(Sign(side * (u - mark), ">", domain)) else ">=")
            for mark, side in sides.items()
            if side
        ]
        order += _conditions_on(u, new, domain)
        kept = (c for c in domain.conditions if c.free <= general.free)
        if looks_true(wider := Sign(general, goal.relation, Domain((*kept, *order)))):
            yield Instance(wider, ((new, u),))


def _conditions_on(u: Term, new: str, domain: Domain) -> list[Condition]:
    """The conditions that speak of `u` alone, in its new name."""
    named = (Condition(replaced(c.term, {u: var(new)}), c.relation) for c in domain.others if not c.when)
    return [c for c in named if c.free == {new}]


def as_angle(goal: Sign) -> Iterator[Rule]:
    """With asin(x), acos(x) or atan(x) in the term, ask about that angle."""
    term, domain = goal.term, goal.domain
    calls = [t for t in subterms(term) if t.op in ("asin", "acos", "atan") and t.free]
    if len(calls) == 1 and len(term.free) == 1 and (call := calls[0]).args[0].op == "var":
        (name,), (new,) = term.free, fresh_names(1, term.free | domain.free)
        span, (low, high) = domain.span(name), ATOMS[call.op].image
        ends = [(span.low, span.low_open), (span.high, span.high_open)][:: ATOMS[call.op].trend[1]]
        (low, low_open), (high, high_open) = (
            (apply(call.op, end), is_open) if end else (far, call.op == "atan")
            for (end, is_open), far in zip(ends, (low, high), strict=True)
        )
        general = substitute(replaced(term, {call: var(new)}), {name: apply(call.op[1:], var(new))})
        angles = Domain(Span(low, high, low_open, high_open).conditions(new))
        yield Instance(Sign(general, goal.relation, angles), ((new, call),))


def inverted(goal: Sign) -> Iterator[Rule]:
    """On a half-line along which every function's argument settles, ask about 1/x, which is bounded."""
    (name,), (new,) = goal.term.free, fresh_names(1, goal.term.free | goal.domain.free)
    span, u = goal.domain.span(name), var(new)
    side, end = (1, span.low) if span.low else (-1, span.high)
    calls = [t.args[0] for t in subterms(goal.term) if t.op in ATOMS and t.free]
    with precision(BITS):
        settles = all(abs(ball(argument, {name: side * arb(2) ** 60})) < 2**20 for argument in calls)
    if end is None or span.bounded or not settles:
        return

    def rule(t: Term) -> Term | None:
        is_inner = t.free and (t.op in ATOMS or (t.op == "pow" and t.args[1].integer is None))
        return rebuild(t, [normal(transform(a, rule), near) for a in t.args]) if is_inner else None

    if sign(end) != side:
        yield Cases(var(name) - side)
    else:
        near = Domain(Span(ZERO, side / end, True, span.low_open or span.high_open).conditions(new))
        general = transform(substitute(goal.term, {name: side / u}), rule)
        yield Instance(Sign(general, goal.relation, near), ((new, side / var(name)),))
