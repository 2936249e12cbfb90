"""β, μ and L as formulas in the parameters, for a function that is not a quadratic."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import arb

from symgd.algebra.derivatives import derivative, hessian
from symgd.algebra.intervals import range_on
from symgd.algebra.normal import normal
from symgd.algebra.rings import Unwieldy, total_degree
from symgd.algebra.shortening import tidied
from symgd.core.atoms import apply, sqrt
from symgd.core.balls import ball, precision
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, PI, ZERO, Term, add, split_coefficient, subterms, summands, var
from symgd.kernel.formulas.bends import holds_along
from symgd.kernel.formulas.calculus import bowl
from symgd.kernel.formulas.claims import Curved, Matrix, Sign, is_affine, settled, strict_needs
from symgd.kernel.formulas.convexity import Restate, parameters_only
from symgd.kernel.formulas.curvature import Beta, Bowl, Constant, Curvature, Mu, Rescaled, Throughout
from symgd.kernel.formulas.semidefinite import extreme_eigenvalue
from symgd.kernel.theorems import AtLeast, AtMost, Rejected, Theorem
from symgd.search.effort import LIGHT, MEDIUM, Report, Search
from symgd.search.formulas.constants.composing import bounding_matrix, shows_at_most
from symgd.search.formulas.constants.enclosing import enclose_constant, end_of, of_both
from symgd.search.formulas.constants.majorants import Majorant
from symgd.search.formulas.domains import simplified
from symgd.search.formulas.forms.templates import coefficients, template, weighted
from symgd.search.formulas.signs.counterexamples import looks_true
from symgd.search.sampling import BITS, Point, Sampler, approximately

_SMALL = 6
"""The most variables for which an eigenvalue is written as a formula."""
_FAILURES = (Rejected, SymgdError, Unwieldy, ZeroDivisionError)


def enclose_formula(search: Search, constant: Constant, report: Report = lambda theorems: None) -> list[Theorem]:
    """Ends for every value of the parameters. There are none unless the constant is exact, or has a safe formula."""
    if not constant.f.parameters or constant.uniform:
        return []
    if not isinstance(constant, Beta | Mu):
        above = enclose_formula(search, Beta(constant.f))
        below = above and (enclose_formula(search, Beta(-constant.f)) or _by_one_number(search, Beta(-constant.f)))
        return of_both(constant, above, below) if below else []
    f = constant.f
    if total_degree(f.term, f.variables) in (0, 1, 2) and len(f.variables) <= 2:
        return []
    domain, outer = simplified(search, f.domain), AtMost if isinstance(constant, Beta) else AtLeast
    with suppress(*_FAILURES):
        moves = any(not c.free.isdisjoint(f.variables) and not c.free <= set(f.variables) for c in domain.conditions)
        for rule in itertools.islice(_rescalings(f, domain), 0 if moves else 1):
            found = _by_rescaling(search, constant, rule, report)
            if isinstance(end_of(found, outer), Term) or end_of(found, AtLeast) == end_of(found, AtMost):
                return found
            return []
    with suppress(*_FAILURES), precision(BITS):
        return _by_bounds(search, constant, domain)
    return []


def _by_one_number(search: Search, beta: Beta) -> list[Theorem]:
    """The upper end that serves all values of the parameters, if it is finite."""
    high = end_of(enclose_constant(search, replace(beta, uniform=True)), AtMost)
    return list(filter(None, [search.by(AtMost(beta, high), Bowl(), MEDIUM)]))


def _by_rescaling(search: Search, constant: Beta | Mu, rule: Rescaled, report: Report) -> list[Theorem]:
    gain, ridge = rule.weight * rule.scale**2, rule.ridge

    def rescaled(theorems: list[Theorem]) -> list[Theorem]:
        search.learn(*theorems)
        ends = ((type(theorem.claim), theorem.claim.value) for theorem in theorems)
        found = (
            search.insist_by(
                kind(constant, gain * e + ridge if isinstance(e, Term) else e), replace(rule, end=e), MEDIUM
            )
            for kind, e in ends
        )
        return list(filter(None, found))

    return rescaled(enclose_constant(search, type(constant)(rule.g), lambda theorems: report(rescaled(theorems))))


def _rescalings(f: Function, domain: Domain) -> Iterator[Rescaled]:
    """Ways to see f as a function without parameters, rescaled, plus a ridge."""
    own = Domain(tuple(c for c in domain.conditions if c.free <= set(f.variables) and c not in domain.kinds))
    ones = dict.fromkeys(f.parameters, ONE)
    fixed = add(*(part for part in summands(f.term) if part.free.isdisjoint(ones)))
    curved = add(*(part for part in summands(f.term) if total_degree(part, f.variables) not in (0, 1, 2)))
    options = [Rescaled(Function(fixed, f.variables, on=own), ZERO, ONE, ONE, (), ZERO)]
    if not curved.free.isdisjoint(ones):
        weight = split_coefficient(weighted(summands(curved)[-1], f.variables)[0])[1]
        weight, forms = weight / substitute(weight, ones), template(curved, f.variables).forms
        lines = [coefficients(form, f.variables) for form in forms]
        slopes = [slope / substitute(slope, ones) for slope in lines[0][0].values()][:1]
        scales = [ONE, *slopes, *(s for p in map(var, f.parameters) for s in (p, 1 / p, sqrt(p), 1 / sqrt(p)))]
        origins = {name: shift / row[name] for row, shift in reversed(lines) if len(row) == 1 for name in row}
        options = []
        for scale in dict.fromkeys(scales[: 1 if own.conditions else None]):
            shifts = ((x, scale * origin - substitute(origin, ones)) for x, origin in origins.items())
            shift = tuple((x, b) for x, b in shifts if b is not ZERO)
            for w in dict.fromkeys((weight, weight / scale, weight / scale**2, weight * scale)):
                side = -1 if range_on(w, domain).violates(">") else 1
                g = Function(side * substitute(curved, ones), f.variables, on=own)
                options.append(Rescaled(g, ZERO, side * w, scale, shift, ZERO))
    for rule in options:
        with suppress(*_FAILURES):
            if range_on(rule.weight, domain).satisfies(">=") and _seems_to_fit(rule, f, domain):
                moved = {x: rule.scale * var(x) + dict(rule.shift).get(x, ZERO) for x in f.variables}
                rest = normal(f.term - rule.weight * substitute(rule.g.term, moved), domain)
                ridge = derivative(derivative(rest, f.variables[0]), f.variables[0])
                if is_affine(normal(rest - bowl(ridge, f.variables), domain), f.variables):
                    yield replace(rule, ridge=ridge)


def _seems_to_fit(rule: Rescaled, f: Function, domain: Domain) -> bool:
    """Whether what the rule leaves of f has no third difference along one line. Algebra would take longer to fail."""
    values = dict(zip(f.parameters, map(arb, itertools.count(1.375, 0.75)), strict=False))
    values = {p: -x if range_on(var(p), domain).violates(">") else x for p, x in values.items()}
    with precision(128):
        weight, scale = ball(rule.weight, values), ball(rule.scale, values)
        shift = [ball(dict(rule.shift).get(x, ZERO), values) for x in f.variables]
        total = arb(0)
        for step, factor in enumerate((1, -3, 3, -1)):
            at = {x: arb(3 + step + k % 5) / 16 for k, x in enumerate(f.variables)}
            moved = {x: scale * at[x] + b for x, b in zip(f.variables, shift, strict=True)}
            total += factor * (ball(f.term, at | values) - weight * ball(rule.g.term, moved))
    return bool(total.contains(0))


def _by_bounds(search: Search, constant: Beta | Mu, domain: Domain) -> list[Theorem]:
    """The Hessian at a few points gives one end. The other is the same if that can be proved, or else a textbook's."""
    question, side = Curvature.of(constant), 1 if isinstance(constant, Beta) else -1
    inner, outer = (AtLeast, AtMost) if side > 0 else (AtMost, AtLeast)
    reached, value = None, ZERO
    room = search.insist(Curved(ZERO, ZERO, question.variables, question.domain), MEDIUM)
    tops = _highest(search, question, domain) if len(question.variables) <= _SMALL else {}
    if tops:
        value = tidied(apply("max" if side > 0 else "min", *(side * top for top in tops)), domain)
    if tops and room is not None and isinstance(room.rule, Restate):
        rule = Throughout(room.rule, tuple(tuple(point.items()) for point in tops.values()))
        reached = search.insist_by(inner(constant, value), rule, MEDIUM)
    bound = None
    if reached and len(question.variables) == 1 and (bound := search.insist_by(outer(constant, value), Bowl(), MEDIUM)):
        return [reached, bound]
    majorant = Majorant(search, replace(question, domain=domain), in_parameters=True)
    if (caps := majorant.rule()) is not None:
        for beta in _ceilings(bounding_matrix(majorant, caps), domain):
            if shows_at_most(question, majorant, caps, beta):
                bound = search.insist_by(outer(constant, side * beta), Bowl(), MEDIUM)
                break
    if reached and bound and isinstance(exact := reached.rule, Throughout):
        reached = search.by(inner(constant, bound.claim.value), exact, LIGHT) or reached
    if tops and (bound is None or (reached and bound.claim.value is not reached.claim.value)):
        bound = search.insist_by(outer(constant, value), Bowl(), LIGHT if bound else MEDIUM) or bound
    is_exact = reached and bound and bound.claim.value is reached.claim.value
    return list(filter(None, [reached, bound])) if bound and (is_exact or bound.claim.value.free) else []


def _ceilings(matrix: Matrix, domain: Domain) -> Iterator[Term]:
    """The largest eigenvalue, and then Gershgorin's bound on it."""
    with suppress(*_FAILURES):
        yield tidied(extreme_eigenvalue(matrix, domain), domain)
    discs = (add(*(e if i == j else apply("abs", e) for j, e in enumerate(row))) for i, row in enumerate(matrix))
    yield settled(apply("max", *dict.fromkeys(discs)), domain)


def _moving_ends(name: str, variables: tuple[str, ...], domain: Domain) -> dict[Term, bool]:
    """The ends of a variable's range that are formulas in the parameters, and whether each is an upper one."""
    ends = {}
    for c in domain.others:
        if c.relation == ">=" and not c.when and c.free.intersection(variables) == {name} and is_affine(c.term, [name]):
            slopes, shift = coefficients(c.term, [name])
            ends[-shift / slopes[name]] = range_on(slopes[name], domain).violates(">")
    return ends


def _highest(search: Search, question: Curvature, domain: Domain) -> dict[Term, Point]:
    """λmax at those few simple points where it is largest for some sample of the parameters."""
    names, matrix = question.variables, hessian(question.f, question.variables)
    outside = parameters_only(domain, names)
    parameters = sorted((question.f.free | domain.free) - set(names))
    ends = {x: _moving_ends(x, names, domain) for x in names}
    ordered = (
        high - low for x in names for high, up in ends[x].items() for low, on in ends[x].items() if up and not on
    )
    roomy = outside.where(*(Condition(width, ">") for width in ordered))
    samples = list(itertools.islice(Sampler([], roomy, parameters).points(), 24))
    own = Domain(tuple(c for c in domain.conditions if c.free <= set(names)))
    needs, tops = strict_needs(question.f, names), dict[Term, Point]()
    sampler = Sampler([question.f], own, names)
    turns = [
        [*ends[x], *sampler.landmarks(x)[:2], *(c for c in sampler.coordinates(x) if PI in subterms(c))][:5]
        for x in names
    ]
    grid = (dict(zip(names, point, strict=True)) for point in itertools.product(*turns))
    for raw in itertools.chain(itertools.islice(grid, 30), itertools.islice(sampler.points(), 50)):
        search.budget.check()
        point = {name: raw[name] for name in names}
        with suppress(*_FAILURES):
            placed = ({x: substitute(c, sample) for x, c in point.items()} | sample for sample in samples[:4])
            kept = (Sign(substitute(c.term, point), c.relation, roomy) for c in domain.others if not c.when)
            if all(holds_along([*domain.conditions, *needs], place) for place in placed) and all(map(looks_true, kept)):
                at = tuple(tuple(substitute(entry, point) for entry in row) for row in matrix)
                tops.setdefault(extreme_eigenvalue(at, outside), point)
    heights = {
        top: [ball(top, {p: approximately(x) for p, x in sample.items()}) for sample in samples]
        for top in sorted(tops, key=lambda top: sum(1 for _ in subterms(top)))
    }
    wins = {
        top: {k for k, h in enumerate(row) if not any(other[k] > h for other in heights.values())}
        for top, row in heights.items()
    }
    chosen, left = dict[Term, Point](), set(range(len(samples)))
    while left and wins and len(chosen) < 4:
        best = max(wins, key=lambda top: len(wins[top] & left))
        chosen[best], left = tops[best], left - wins.pop(best)
    return chosen
