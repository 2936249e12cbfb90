"""The largest curvature of a function of many variables, from its structure and without its Hessian."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from flint import arb_mat

from symgd.algebra.derivatives import hessian
from symgd.algebra.limits import T
from symgd.algebra.points import sign
from symgd.algebra.rings import Unwieldy
from symgd.algebra.shortening import shortest
from symgd.algebra.spectra import largest_eigenvalue
from symgd.core.balls import precision
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, subterms, summands
from symgd.kernel.formulas.bends import Bend, Chord, Corner
from symgd.kernel.formulas.calculus import Majorised
from symgd.kernel.formulas.claims import Convex, Matrix
from symgd.kernel.formulas.convexity import Restate, exponents
from symgd.kernel.formulas.curvature import Beta, Bowl, Curvature, Evidence, Exceeded, IsConvex, level
from symgd.kernel.formulas.semidefinite import blocks, extreme_eigenvalue, rational
from symgd.kernel.theorems import AtMost, Not, Rejected, Theorem, infer, order_of
from symgd.search.climbing import beyond
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.formulas.constants.curvature_from_below import Estimate
from symgd.search.formulas.constants.eigenvalues import around_largest
from symgd.search.formulas.constants.layers import Layer, widest_pair
from symgd.search.formulas.constants.majorants import Majorant
from symgd.search.formulas.domains import inside_point, simplified, with_box
from symgd.search.formulas.forms.templates import coefficients
from symgd.search.sampling import BITS, Point, approximately, is_moderate

_EXACT = 12
"""Up to so many variables, an eigenvalue that is the answer is also sought in closed form."""
_LIMITS = 500
"""The most subterms in a function of which a limit is taken in the hope of a closed form."""


def by_composition(search: Search, question: Curvature, report: Callable[[Estimate], None]) -> Estimate:
    """The textbook's bound as the upper end, and the best of a few ascents as the lower."""
    composer = _Composer(search, question, report)
    with precision(BITS), suppress(SymgdError, Unwieldy, Rejected):
        composer.run()
    return composer.estimate


def textbook_bound(search: Search, question: Curvature) -> Estimate:
    """The upper end alone."""
    composer = _Composer(search, question, lambda _: None)
    with precision(BITS), suppress(SymgdError, Unwieldy, Rejected):
        composer.from_above(Majorant(search, composer.simple))
    return composer.estimate


def settle_by_composition(search: Search, claim: IsConvex | AtMost[Beta]) -> Theorem | None:
    """The claim if the textbook's bound gives it, or its negation if an ascent passes β."""
    question, beta = level(claim)
    assert isinstance(beta, Term)
    with precision(BITS), suppress(SymgdError, Unwieldy, Rejected):
        composer = _Composer(search, question, lambda _: None)
        majorant = Majorant(search, composer.simple)
        if (rule := majorant.rule()) is not None and shows_at_most(question, majorant, rule, beta):
            return search.by(claim, Bowl(), LIGHT)
        composer.from_below(majorant)
        if (evidence := composer.estimate.evidence) is not None:
            return infer(Not(claim), Exceeded(evidence))
    return None


def bounding_matrix(majorant: Majorant, rule: Majorised) -> Matrix:
    """The constant matrix that the rule puts above the Hessian."""
    bowls = (weight * part for weight, _, bowl in rule.parts for part in summands(bowl))
    return hessian(add(majorant.quadratic, *bowls), majorant.variables)


def shows_at_most(question: Curvature, majorant: Majorant, rule: Majorised, beta: Term) -> bool:
    """Whether the rule gives the search a theorem that the curvature is at most β."""
    search, goal, domain = majorant.search, question.at_most(beta), majorant.domain
    convex = search.insist_by(Convex(goal.term, goal.variables, domain), rule, MEDIUM)
    search.learn(*filter(None, [convex]))
    if convex is not None and domain != simplified(search, goal.domain):
        restated = Restate(domain, inside_point(domain, goal.variables) if goal.smooth else None)
        search.learn(*filter(None, [search.insist_by(goal, restated, MEDIUM)]))
    return convex is not None and search.insist(goal, MEDIUM) is not None


class _Composer:
    def __init__(self, search: Search, question: Curvature, report: Callable[[Estimate], None]) -> None:
        self.search, self.question, self.report = search, question, report
        self.simple = replace(
            question, domain=with_box(search, simplified(search, question.domain), question.variables)
        )
        self.estimate = Estimate()
        self._simpler: Bend | None = None
        """The best ascent's end, in short numbers."""
        self.inside = dict(inside_point(self.simple.domain, question.variables) or ())

    def run(self) -> None:
        majorant = Majorant(self.search, self.simple)
        is_bounded = all(self.simple.domain.span(name).bounded for name in self.question.variables)
        if is_bounded and len({layer.shape.outer for layer in majorant.layers}) > 2:
            self.from_above(Majorant(self.search, self.simple, quick=True))
        rule = self.from_above(majorant)
        self.from_below(majorant)
        if rule is not None and self.estimate.is_tight() and not self.estimate.closed:
            self._exactly(majorant, rule)

    def from_below(self, majorant: Majorant) -> None:
        if self.inside and self.question.f.free | self.question.domain.free <= set(self.question.variables):
            self._from_layers(majorant)
            self._in_the_limit(majorant)
            self._along_axes(majorant)
            if majorant.layers and not self.estimate.is_tight():
                self._by_ascent(majorant)

    def _update(self, **ends: object) -> None:
        self.estimate = replace(self.estimate, **ends)  # type: ignore[arg-type]
        self.report(self.estimate)

    def from_above(self, majorant: Majorant) -> Majorised | None:
        beta = None if (rule := majorant.rule()) is None else _ceiling(bounding_matrix(majorant, rule))
        is_lower = beta is not None and order_of(beta, self.estimate.high) == 1
        if rule and beta and is_lower and shows_at_most(self.question, majorant, rule, beta):
            self._update(high=beta)
        return rule

    def _offer(self, evidence: Evidence) -> bool:
        """Whether the kernel accepts the evidence. The lower end rises to what it shows."""
        self.search.budget.check()
        try:
            value = self.question.at_least(evidence)
        except Rejected:
            return False
        if isinstance(value, Term) and isinstance(high := self.estimate.high, Term):
            gap = approximately(high) - approximately(value)
            value = high if gap.contains(0) and sign(high - value) == 0 else value
        if isinstance(value, Term) and value is not self.estimate.high:
            if not is_moderate(size := approximately(value)):
                return False
            is_short = value.op == "num" and value.value.denominator < 10**9
            value = value if is_short else beyond(size, Fraction(1, 10**15), -1)
        if order_of(self.estimate.low, value) == 1:
            self._update(low=value, evidence=evidence)
        return True

    def _from_layers(self, majorant: Majorant) -> None:
        """What shows a layer to curve without bound, or most of all in a separable sum, shows the same of f."""
        known = [(layer, found) for layer, found in majorant.peaks.items() if found.evidence is not None]
        chosen = [pair for pair in known if pair[1].low == math.inf][:3]
        if not chosen and majorant.is_separable and (matrix := hessian(majorant.quadratic, majorant.variables)):

            def height(pair: tuple[Layer, Estimate]) -> float:
                (layer, found), (name,) = pair, pair[0].term.free
                slope, k = coefficients(layer.shape.forms[0], [name])[0][name], majorant.variables.index(name)
                low = found.low if isinstance(found.low, Term) else ZERO
                return float(approximately(layer.weight * slope**2 * low + matrix[k][k]))

            chosen = sorted(known, key=height)[-1:]
        for layer, found in chosen:
            for evidence in _lifted(layer, found.evidence, self.inside):
                if not self.estimate.closed:
                    self._offer(evidence)

    def _in_the_limit(self, majorant: Majorant) -> None:
        """Far out the layers may flatten, and leave a ridge; or one pair of a log-sum-exp may outweigh the others."""
        names, high = self.question.variables, self.estimate.high
        if self.simple.domain.conditions or not isinstance(high, Term) or len(set(subterms(self.question.f))) > _LIMITS:
            return
        diagonal = [row[i] for i, row in enumerate(hessian(majorant.quadratic, names))]
        if high in diagonal:
            ray = {name: (1 + k**3 % 17) * (-1) ** k * T for k, name in enumerate(names)}
            self._offer(Bend(ray, {names[diagonal.index(high)]: ONE}))
        elif len(majorant.layers) == 1 and (parts := exponents(majorant.layers[0].term, names)):
            for bend in _along_an_edge([u for _, u in parts], names):
                self._offer(bend)

    def _along_axes(self, majorant: Majorant) -> None:
        """Without an upper end, a polynomial layer is likely to curve ever more along one of its variables."""
        steep = (layer.term for layer in majorant.layers if layer.term.degree and not self.simple.domain.conditions)
        for name, side in itertools.product(sorted(next(steep, ZERO).free)[:4], (1, -1)):
            if self.estimate.high == math.inf and not self.estimate.closed:
                self._offer(Bend(self.inside | {name: side * T}, {name: ONE}))

    def _by_ascent(self, majorant: Majorant) -> None:
        from symgd.search.formulas.constants.ascent import Terrain

        places = {layer: e.evidence.point[layer.shape.names[0]] for layer, e in majorant.peaks.items() if e.evidence}
        far = {layer: substitute(x, dict.fromkeys(x.free, 40)) for layer, x in places.items()}
        terrain = Terrain(self.search.budget, self.simple)
        for x, direction in terrain.summits(far, self.inside)[:3]:
            bend = terrain.bend(x, direction)
            if any(self._offer(replace(bend, point=point)) for point in _towards(dict(bend.point), self.inside)):
                self._simpler = terrain.bend(x, direction, 5)
                return

    def _exactly(self, majorant: Majorant, rule: Majorised) -> None:
        """Where the bound is reached at a simple point, it is the answer."""
        if (bend := self._simpler) is None:
            return
        if any(x.op != "num" or x.value.denominator > 64 for x in bend.point.values()):
            return
        self._offer(bend)
        if not self.estimate.closed and len(self.question.variables) <= _EXACT:
            value = self.question.at_least(evidence := Bend(bend.point))
            top = extreme_eigenvalue(bounding_matrix(majorant, rule), self.simple.domain)
            is_reached = isinstance(value, Term) and sign(top - value) == 0
            if is_reached and shows_at_most(self.question, majorant, rule, top := shortest(top)):
                self._update(low=top, high=top, evidence=evidence)


def _ceiling(matrix: Matrix) -> Term | None:
    """The largest eigenvalue of a constant matrix, or a number barely above it."""
    entries = [entry for row in matrix for entry in row]
    if all(entry.op == "num" for entry in entries):
        return around_largest(rational(matrix))[1]
    if any(entry.free for entry in entries):
        return None
    if all(len(block) == 1 for block in blocks(matrix)):
        return max((row[i] for i, row in enumerate(matrix)), key=lambda entry: approximately(entry).mid())
    return beyond(
        largest_eigenvalue(arb_mat([list(map(approximately, row)) for row in matrix])), Fraction(1, 10**12), 1
    )


def _along_an_edge(forms: list[Term], names: tuple[str, ...]) -> Iterator[Bend]:
    """The ray on which the two farthest exponents stay equal, and rise fastest if the rows are about equally long."""
    if (pair := widest_pair(forms, names)) is not None and pair[0]:
        rows = [coefficients(form, names)[0] for form in forms]
        a, b = ({name: rows[k].get(name, ZERO) for name in names} for k in pair[1:])
        centre = {name: add(*(row.get(name, ZERO) for row in rows)) / len(rows) for name in names}
        gap, start = (
            forms[pair[1]] - forms[pair[2]],
            {name: (a[name] + b[name] - 2 * centre[name]) * T for name in names},
        )
        back = substitute(gap, start) / (4 * pair[0])
        direction = {name: a[name] - b[name] for name in names}
        yield Bend({name: start[name] - back * direction[name] for name in names}, direction)


def _towards(point: Point, inside: Point) -> Iterator[Point]:
    """The point, and then some that are off a kink or back within a curved edge."""
    yield point
    for share in (Fraction(1, 10**9), Fraction(1, 10), Fraction(1, 2), Fraction(9, 10), Fraction(999, 1000)):
        yield {name: x + (inside[name] - x) * share for name, x in point.items()}


def _lifted(layer: Layer, evidence: Evidence | None, inside: Point) -> Iterator[Evidence]:
    """Evidence about the outer function of one form, as evidence in which one variable of the form moves."""
    assert evidence is not None
    (own,), (form,) = layer.shape.names, layer.shape.forms
    slopes = coefficients(form, inside)[0]
    for name in list(slopes)[:2]:
        point = inside | {name: inside[name] + (evidence.point[own] - substitute(form, inside)) / slopes[name]}
        if isinstance(evidence, Chord):
            yield Chord(point, {name: evidence.step[own] / slopes[name]})
        elif isinstance(evidence, Corner):
            yield Corner(point, {name: evidence.direction[own] / slopes[name]}, evidence.offset)
        else:
            yield Bend(point, {name: ONE})
