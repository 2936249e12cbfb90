"""Which rules to try for convexity and for differentiability."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.normal import canonical, factored, normal
from symgd.algebra.rings import Unwieldy, total_degree
from symgd.core.atoms import ATOMS, conditions_of
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import HALF, ONE, ZERO, Term, add, subterms, summands, var
from symgd.kernel.formulas.calculus import Analytic, Chain, Hessian, Pieces
from symgd.kernel.formulas.claims import (
    Convex,
    Differentiable,
    Semidefinite,
    Sign,
    analytic,
    first_test,
    is_affine,
    settled,
)
from symgd.kernel.formulas.convexity import (
    Affine,
    Argument,
    Combination,
    Composition,
    Largest,
    LogSumExp,
    Norm,
    exponents,
    parameters_only,
)
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.theorems import End, Rule
from symgd.search.effort import LIGHT, MEDIUM, Effort, Search
from symgd.search.formulas.constants.curvature_from_above import supremum_of_part
from symgd.search.formulas.convexity.definiteness import looks_semidefinite
from symgd.search.formulas.convexity.recognising import Recogniser, is_short, is_small
from symgd.search.formulas.convexity.structure import READINGS
from symgd.search.formulas.domains import inside_point
from symgd.search.formulas.forms.crossings import shared_forms
from symgd.search.formulas.forms.isolating import solutions
from symgd.search.formulas.forms.renaming import fresh_names, own_form, replaced, span_of
from symgd.search.formulas.forms.ridges import affine_forms, in_terms_of, ridges_of
from symgd.search.formulas.forms.templates import template, weighted
from symgd.search.formulas.signs.counterexamples import looks_true

_MOST_SAMPLED = 8
"""The most variables in which a Hessian is written out only to see whether a proof is worth trying."""


def looks_convex(goal: Convex) -> bool:
    """False if the Hessian is plainly indefinite at one of a few points; kinks are not seen."""
    names = [name for name in goal.variables if name in goal.term.free]
    if len(names) > _MOST_SAMPLED:
        return _outer_looks_convex(goal)
    spans = (goal.domain.span(name) for name in names)
    if any(span.bounded and span.low is span.high for span in spans):
        return True
    return looks_semidefinite(Semidefinite(hessian(goal.term, names), _off_kinks(goal)))


def _outer_looks_convex(goal: Convex) -> bool:
    outer, names, forms = template(goal.term, goal.variables, goal.domain.free)
    if len(forms) > 1:
        return True
    box = parameters_only(goal.domain, goal.variables).where(*span_of(forms[0], goal.domain).conditions(names[0]))
    return looks_convex(Convex(outer, names, box))


def _recognised(goal: Convex | Differentiable, search: Search) -> Iterator[Rule]:
    """The proof that the form gives. For a small claim that stays quick, since other arguments are open."""
    theorem = Recogniser(search, LIGHT if is_small(goal) else search.effort, READINGS).by_form(goal)
    if theorem is not None:
        search.learn(*theorem.premises)
        yield theorem.rule


def _off_kinks(goal: Convex) -> Domain:
    strict = analytic(goal.term, goal.variables, Domain()) if first_test(goal.term, goal.variables) else []
    return goal.domain.where(*(Condition(g.term, g.relation, g.domain.conditions) for g in strict))


def rules(goal: Convex, search: Search) -> Iterator[Rule]:
    term, variables, domain = goal.term, goal.variables, goal.domain
    if is_affine(term, variables):
        yield Affine()
        return
    size = {1: 40, 2: 14}.get(len(term.free.intersection(variables)), 0)
    few = is_short(term) and len(list(subterms(term))) <= size
    yield from () if few else _recognised(goal, search)
    plain = settled(_unveiled(term, domain), domain)
    if plain is not term:
        yield Combination(((ONE, plain),))
    kinked = first_test(term, variables) is not None
    polynomial = total_degree(term, variables)
    if polynomial != 2 and (centred := _recentred(goal)) is not None:
        yield centred
        if search.effort is not LIGHT:
            return
    curved = [part for part in summands(term) if total_degree(part, variables) is None]
    if len(curved) > 1 and all(looks_convex(replace(goal, term=part)) for part in (*curved, term - add(*curved))):
        yield _combination([*curved, term - add(*curved)], goal)
    # The Hessian test is the argument that a student expects, so it comes first where it is quick.
    if polynomial == 2 or (few and not kinked):
        for rule in _hessian_rules(goal):
            if polynomial == 2 or search.effort is LIGHT:
                yield rule
        if polynomial == 2:
            return
    yield from _sums(goal)
    yield from _log_sums(goal)
    if term.op in ("max", "abs") or (-term).op == "min":
        yield Largest()
    if term.op == "pow" and term.args[1] is HALF and total_degree(term.args[0], variables) == 2:
        yield Norm()
    yield from _compositions(goal)
    yield from _recognised(goal, search) if few else ()
    yield from _borrowing(goal, search)
    if kinked:
        yield Pieces(inside_point(domain, variables))
        if (simpler := normal(term, domain)) is not term and first_test(simpler, variables) is None:
            yield Combination(((ONE, simpler),))
    else:
        yield from _hessian_rules(goal)


def _hessian_rules(goal: Convex) -> Iterator[Rule]:
    regular = all(map(looks_true, analytic(goal.term, goal.variables, goal.domain)))
    if regular:
        yield Hessian()
    if (not regular or goal.domain.others) and (inside := inside_point(goal.domain, goal.variables)) is not None:
        yield Hessian(inside)
        for condition in conditions_of(goal.term):
            forms = affine_forms(condition.term, goal.variables)
            if len(forms) > 1 and condition.relation == ">=":
                yield Hessian(inside, tuple(forms))


def _combination(parts: list[Term], goal: Convex) -> Combination:
    pairs = []
    for part in parts:
        weight, rest = weighted(part, goal.variables)
        side = next((side for side in (1, -1) if looks_true(Sign(side * weight, ">=", goal.domain))), 0)
        if part is not ZERO:
            pairs.append((side * weight, side * rest) if side and not is_affine(part, goal.variables) else (ONE, part))
    return Combination(tuple(pairs))


def _sums(goal: Convex) -> Iterator[Rule]:
    """Split a sum: into its summands, into those that are convex alone and the rest, or into unrelated groups."""
    variables, parts = goal.variables, summands(goal.term)
    quadratic = [part for part in parts if total_degree(part, variables) in (0, 1, 2)]
    others = [part for part in parts if part not in quadratic]
    convex = [part for part in others if looks_convex(replace(goal, term=part))]
    kinks = [part for part in convex if first_test(part, variables) is not None]
    groups: list[Term] = []
    for part in parts:
        linked = [group for group in groups if not group.free.isdisjoint(part.free.intersection(variables))]
        groups = [group for group in groups if group not in linked] + [add(part, *linked)]
    splits = [[*alone, goal.term - add(*alone)] for alone in (convex, kinks)] + [groups, ridges_of(others, variables)]
    splits[-1] = [*splits[-1], goal.term - add(*splits[-1])]
    for rule in dict.fromkeys(_combination(split, goal) for split in splits):
        if rule.parts != ((ONE, goal.term),):
            yield rule


def _log_sums(goal: Convex) -> Iterator[Rule]:
    """The first log-sum-exp that is subtracted, unless all of them together have too many choices of pairs."""
    subtracted = (weighted(-part, goal.variables) for part in summands(goal.term))
    sizes = {
        LogSumExp(weight, rest): len(parts)
        for weight, rest in subtracted
        if (parts := exponents(rest, goal.variables)) and looks_true(Sign(weight, ">=", goal.domain))
    }
    if sizes and max(sizes.values()) > 2 and math.prod(math.comb(size, 2) for size in sizes.values()) <= 250:
        yield min(sizes, key=sizes.__getitem__)


def _recentred(goal: Convex) -> Rule | None:
    """Undo a shift and a scale of the variables, so that the rest of the search sees the function's plain form."""
    curved = add(*(part for part in summands(goal.term) if total_degree(part, goal.variables) not in (0, 1, 2)))
    names = [name for name in goal.variables if name in goal.term.free]
    forms = {name: own_form(curved, name) for name in names}
    if goal.domain.free.isdisjoint(names) and all(form is var(name) for name, form in forms.items()):
        forms |= shared_forms(subterms(curved), names)
    if goal.domain.others or all(form is var(name) for name, form in forms.items()):
        return None
    new = fresh_names(len(names), goal.term.free | goal.domain.free | set(goal.variables))
    outer = substitute(
        goal.term, {name: solutions(forms[name], name, var(u))[0] for name, u in zip(names, new, strict=True)}
    )
    arguments = (
        Argument(u, forms[name], span_of(forms[name], goal.domain), 0) for name, u in zip(names, new, strict=True)
    )
    return Composition(outer, tuple(arguments))


def _compositions(goal: Convex) -> Iterator[Rule]:
    term, variables = goal.term, goal.variables
    taken = term.free | goal.domain.free | set(variables)
    layer = [term]
    for _ in range(0 if term.op == "add" else 4):
        layer = list(dict.fromkeys(argument for t in layer for argument in _arguments(t, variables)))
        if not layer or len(layer) > 8 or all(is_affine(u, variables) for u in layer):
            break
        names = fresh_names(len(layer), taken)
        outer = replaced(term, {u: var(name) for u, name in zip(layer, names, strict=True)})
        if outer.free.isdisjoint(variables):
            yield from _composed(goal, outer, layer, names)
    forms = affine_forms(term, variables)
    if any(len(form.free) > 1 for form in forms) and len(forms) <= max(4, len(term.free)):
        names = fresh_names(len(forms), taken)
        yield from _composed(goal, in_terms_of(term, forms, names, variables), forms, names)


def _arguments(term: Term, variables: tuple[str, ...]) -> list[Term]:
    """The arguments of the outermost operations other than sums and products; an affine term stays as it is."""
    if is_affine(term, variables):
        return [term]
    moving = [a for a in term.args if not a.free.isdisjoint(variables)]
    return [u for a in moving for u in _arguments(a, variables)] if term.op in ("add", "mul") else moving


def _composed(goal: Convex, outer: Term, inner: list[Term], names: list[str]) -> Iterator[Rule]:
    """With the widest spans on which the outer function still looks right, since those have the simplest ends."""
    tight = [span_of(u, goal.domain) for u in inner]
    half_lines = [
        Span(ZERO, None, s.low is not ZERO or s.low_open)
        if s.low is not None and looks_true(Sign(s.low, ">=", Domain()))
        else Span()
        for s in tight
    ]
    closed = [Span(s.low, s.high) for s in half_lines]
    for spans in dict.fromkeys(map(tuple, ([Span()] * len(inner), closed, half_lines, tight))):
        box = parameters_only(goal.domain, goal.variables).where(
            *(c for s, n in zip(spans, names, strict=True) for c in s.conditions(n))
        )
        if not all(looks_true(Sign(c.term, c.relation, box.where(*c.when))) for c in conditions_of(outer)):
            continue
        arguments = []
        for u, name, span in zip(inner, names, spans, strict=True):
            trends = (side for side in (1, -1) if looks_true(Sign(side * derivative(outer, name), ">=", box)))
            trend = 0 if is_affine(u, goal.variables) else next(trends, None)
            if trend is not None:
                arguments.append(Argument(name, u, span, trend))
        if len(arguments) == len(inner) and looks_convex(Convex(outer, tuple(names), box)):
            yield Composition(outer, tuple(arguments))
            if tuple(tight) == spans or all(a.trend == 0 for a in arguments):
                return


def _borrowing(goal: Convex, search: Search) -> Iterator[Rule]:
    """In q(x) + Σ φ(aᵀx), move from the quadratic q to each φ just the curvature that makes it convex."""
    variables, parts = goal.variables, summands(goal.term)
    others = [part for part in parts if total_degree(part, variables) not in (0, 1, 2)]
    if len(goal.term.free) < 2 or len(others) == len(parts) or not goal.term.free <= set(variables):
        return
    ridges = ridges_of(others, variables)
    # Summands taken one by one are quick, and often enough; those with kinks may need each other.
    for groups in [ridges] if len(ridges) == len(others) or first_test(goal.term, variables) else [others, ridges]:
        yield from _borrowed(goal, groups, search)


def _borrowed(goal: Convex, groups: list[Term], search: Search) -> Iterator[Rule]:
    variables = goal.variables
    lifted, bounded = [], all(goal.domain.span(name).bounded for name in goal.term.free)
    for group in groups:
        forms = affine_forms(group, variables)
        names = fresh_names(len(forms), goal.term.free | goal.domain.free)
        if len(forms) > 1 and (len(forms) > 4 or len(groups) == 1 or bounded):
            return
        outer = in_terms_of(group, forms, names, variables)
        box = Domain(tuple(c for u, n in zip(forms, names, strict=True) for c in span_of(u, goal.domain).conditions(n)))
        needed = _curvature(search, Curvature(-outer, tuple(names), box, False), MEDIUM if len(forms) == 1 else LIGHT)
        if not isinstance(needed, Term):
            return
        lifted.append(group + add(*(needed * u**2 / 2 for u in forms)))
    if len(lifted) > 1 or (lifted and any(len(u.free) > 1 for u in affine_forms(lifted[0], variables))):
        yield Combination(tuple((ONE, part) for part in (goal.term - add(*lifted), *lifted)))


def _curvature(search: Search, question: Curvature, most: Effort) -> End:
    if question not in search.curvatures:
        search.curvatures[question] = supremum_of_part(search, question, most).high
    return search.curvatures[question]


def differentiability(goal: Differentiable, search: Search) -> Iterator[Rule]:
    term, variables = goal.term, goal.variables
    yield from () if is_small(goal) else _recognised(goal, search)
    yield Analytic()
    if (plain := _unveiled(term, goal.domain)) is not term:
        yield Analytic(plain)
    many = len(summands(term)) > 3 or term.op != "add"
    yield from (Chain(), Pieces()) if many else (Pieces(), Chain())
    if term.op == "add" and len(groups := ridges_of(list(term.args), variables)) < len(term.args):
        yield Chain(tuple(groups))


def _unveiled(term: Term, domain: Domain) -> Term:
    """The term with each root that hides a kink, such as `sqrt(x^2 - 2x + 1)`, written with `abs`."""

    def rule(t: Term) -> Term | None:
        if t.op != "pow" or t.args[1].integer is not None or not t.free:
            return None
        try:
            plain = canonical(t, domain)
        except (Unwieldy, SymgdError):
            return None
        squares = any(k % 2 == 0 and part.free for part, k in factored(t.args[0], domain)[1] if part.op != "exp")
        return plain if squares and not any(s.op in ATOMS and as_branch(s) for s in subterms(t)) else None

    return transform(term, rule)
