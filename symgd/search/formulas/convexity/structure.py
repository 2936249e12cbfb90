"""The rules for convexity and for differentiability that the form of a term suggests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from symgd.algebra.rings import total_degree
from symgd.core.domain import Span
from symgd.core.terms import HALF, ONE, ZERO, Term, add, factors, split_coefficient, summands, var
from symgd.kernel.formulas.calculus import Analytic, Chain, Hessian, Inner
from symgd.kernel.formulas.claims import Convex, Differentiable, Sign, first_test, is_affine
from symgd.kernel.formulas.convexity import (
    Affine,
    Argument,
    Combination,
    Composition,
    GeometricMean,
    Largest,
    LogConvex,
    Minkowski,
    Norm,
    Quotient,
    powers,
)
from symgd.kernel.theorems import Rule
from symgd.search.formulas.convexity.compositions import of_affine, of_convex, perspectives
from symgd.search.formulas.convexity.recognising import FEW, Reading, Recogniser, is_short, is_small
from symgd.search.formulas.forms.renaming import new_names
from symgd.search.formulas.forms.templates import slant, split_affine, template, weighted


def convexity(goal: Convex, reader: Recogniser) -> Iterator[Rule]:
    term, variables = goal.term, goal.variables
    degree = total_degree(term, variables)
    if degree in (0, 1):
        yield Affine()
        return
    if degree == 2 and (is_small(goal) or not _is_sum_of_squares(term, variables)):
        yield Hessian()
        return
    weight, core = weighted(term, variables)
    if term.op == "add" or weight.integer not in (1, -1):
        yield from _sums(goal, reader)
        yield from of_affine(goal) if term.op == "add" else ()
        return
    is_maximum = core.op == ("max" if weight is ONE else "min")
    if core.op in ("max", "min") and not any(a.free.isdisjoint(variables) for a in core.args):
        yield from [Largest()] * is_maximum
        if not is_short(term) and any(a.op == core.op for a in core.args):
            return
    outer, _, forms = template(term, variables, goal.domain.free)
    if is_ridge := len(forms) == 1:
        yield from of_affine(goal)
        # What follows has been tried on the outer function.
        if is_short(outer) and not (is_small(goal) and forms[0].op == "var"):
            return
    if is_maximum or (term.op == "abs" and is_affine(term.args[0], variables)):
        yield Largest()
    yield from () if is_ridge else perspectives(goal)
    yield from _products(goal, core, weight is ONE)
    yield from of_convex(goal, core, reader)
    yield from () if is_ridge else of_affine(goal)
    if degree == 2:
        yield Hessian()


def _is_square(part: Term, variables: tuple[str, ...]) -> bool:
    """For a summand of degree 2. Its weight is not a negative number."""
    weight, core = weighted(part, variables)
    return core.op == "pow" and split_coefficient(weight)[0] > 0


def _is_sum_of_squares(quadratic: Term, variables: tuple[str, ...]) -> bool:
    parts = (part for part in summands(quadratic) if not is_affine(part, variables))
    return all(_is_square(part, variables) or weighted(part, variables)[1].op == "add" for part in parts)


def _products(goal: Convex, core: Term, upright: bool) -> Iterator[Rule]:
    """For `core` or, unless it is `upright`, for its negative."""
    variables = goal.variables
    if core.op == "log" and core.args[0].op in ("mul", "pow", "add" if upright else ""):
        yield from [] if is_affine(core.args[0], variables) else [LogConvex()]
    elif core.op == "pow" and core.args[0].op == "add" and core.args[1].free.isdisjoint(variables):
        base, r = core.args
        degree = total_degree(base, variables)
        if degree != 1 and (r.rational is None or (0 < r.rational < 1) == upright):
            if degree != 2 or all(p.free.isdisjoint(variables) or _is_square(p, variables) for p in base.args):
                yield Minkowski()
            if degree == 2 and upright:
                name = next(new_names(goal.term.free, goal.domain.free, variables))
                length = Argument(name, base**HALF, Span(ZERO), 1)
                yield Norm() if r is HALF else Composition(var(name) ** (2 * r), (length,))
    elif core.op in ("mul", "pow"):
        exponents = [k for base, k in powers(core) if not (base.free | k.free).isdisjoint(variables)]
        if len(exponents) > 1 and not upright:
            yield GeometricMean()
        if len(exponents) > 1 and upright and len({(k.rational or 0) < 0 for k in exponents}) > 1:
            yield Quotient()
        if upright and (len(exponents) > 1 or not exponents[0].free.isdisjoint(variables)):
            yield LogConvex()


def _sums(goal: Convex, reader: Recogniser) -> Iterator[Rule]:
    """Term by term. One that is not convex alone takes in those along the same directions, or the other quadratics."""
    linear, parts = split_affine(goal.term, goal.variables)
    found = {part: _convex_multiple(part, goal, reader) for part in parts}
    pairs = [pair for pair in found.values() if pair is not None]
    if len(pairs) < len(parts):
        groups = _regrouped(parts, goal, lambda part: bool(found.get(part) or _convex_multiple(part, goal, reader)))
        pairs = [found.get(group) or _normalised(group) for group in groups]
    pairs += [(ONE, linear)] * (linear is not ZERO)
    if pairs != [(ONE, goal.term)]:
        yield Combination(tuple(pairs))


def doubtful(goal: Convex, reader: Recogniser) -> list[Term]:
    """The summands that are not seen to be convex."""
    return [part for part in split_affine(goal.term, goal.variables)[1] if not _convex_multiple(part, goal, reader)]


def _convex_multiple(part: Term, goal: Convex, reader: Recogniser) -> tuple[Term, Term] | None:
    weight, core = weighted(part, goal.variables)
    if core.op == "mul" and total_degree(core, goal.variables) == 2:
        return None
    if weight.op == "num":
        side = 1 if weight.value.numerator > 0 else -1
    else:
        side = next((side for side in (1, -1) if reader.prove(Sign(side * weight, ">=", goal.domain))), 0)
    pair = (weight, core) if side > 0 else (-weight, -core)
    return pair if side and reader.prove(Convex(pair[1], goal.variables, goal.domain)) else None


def _normalised(group: Term) -> tuple[Term, Term]:
    size = ONE * abs(split_coefficient(summands(group)[0])[0])
    return (ONE, group) if group.degree is not None else (size, group / size)


def _regrouped(parts: list[Term], goal: Convex | Differentiable, is_fine: Callable[[Term], bool]) -> list[Term]:
    """The parts, with each that is not fine added to those whose directions are among its own."""
    variables = goal.variables
    quadratic = {part for part in parts if total_degree(part, variables) == 2}
    directions: dict[Term, frozenset[object]] = {}
    along: dict[object, list[Term]] = {}
    for part in parts if any(part not in quadratic and not is_fine(part) for part in parts) else ():
        forms = template(part, variables, goal.domain.free).forms
        directions[part] = frozenset(slant(form, form.free.intersection(variables)) for form in forms)
        for direction in directions[part]:
            along.setdefault(direction, []).append(part)
    left, groups = dict.fromkeys(parts), []
    for part in sorted(directions, key=lambda part: -len(directions[part])):
        if part in left and part not in quadratic and not is_fine(part):
            near = {other for direction in directions[part] for other in along[direction] if other in left}
            group = [other for other in near if directions[other] <= directions[part]]
            # In Σ x log x − x log y, each y is also the x of another pair.
            kin = [p for p in group if directions[p] == directions[part] or _share_a_factor(p, part)]
            group = kin if 1 < len(kin) < len(group) and is_fine(add(*kin)) else group
            groups.append(add(*group))
            for member in group:
                del left[member]
    if all(is_fine(part) for part in left):
        return [*groups, *left]
    return [*groups, add(*(part for part in left if part in quadratic)), *(p for p in left if p not in quadratic)]


def _share_a_factor(a: Term, b: Term) -> bool:
    return any(factor.degree and factor in factors(b) for factor in factors(a))


def differentiability(goal: Differentiable, reader: Recogniser) -> Iterator[Rule]:
    term, variables = goal.term, goal.variables
    if first_test(term, variables) is None or term.op != "add":
        yield Analytic()
    if is_small(goal):
        return
    outer, names, forms = template(term, variables, goal.domain.free) if term.op != "add" else (term, (), ())
    if 0 < len(forms) <= FEW:
        yield Inner(outer, tuple(zip(names, forms, strict=True)))
    yield Chain()
    if term.op == "add":
        linear, parts = split_affine(term, variables)
        groups = _regrouped(parts, goal, lambda part: bool(reader.prove(replace(goal, term=part))))
        if len(groups) > 1 or linear is not ZERO:
            yield Chain((linear, *groups))
        elif len((found := template(term, variables, goal.domain.free)).forms) <= FEW:
            yield Inner(found.outer, tuple(zip(found.names, found.forms, strict=True)))


READINGS: dict[type, Reading] = {Convex: convexity, Differentiable: differentiability}
