"""A constant matrix above the Hessian, as a textbook finds it: one bound for each layer, added as matrices."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from symgd.algebra.derivatives import hessian
from symgd.algebra.intervals import evident, range_on
from symgd.algebra.normal import normal
from symgd.algebra.points import holds
from symgd.algebra.tape import Tape
from symgd.core.atoms import apply, conditions_of, sqrt
from symgd.core.balls import precision, to_fraction
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, num, split_coefficient, subterms, var
from symgd.kernel.formulas.calculus import Bordered, Hessian, Magnitudes, Majorised, Variance, bowl, hessian_norm
from symgd.kernel.formulas.claims import Convex, Semidefinite, Sign, analytic, first_test
from symgd.kernel.formulas.convexity import (
    Argument,
    Combination,
    Composition,
    LogSumExp,
    Norm,
    exponents,
    parameters_only,
)
from symgd.kernel.formulas.curvature import Curvature
from symgd.kernel.formulas.semidefinite import Dominant
from symgd.kernel.theorems import Rule
from symgd.search.climbing import beyond
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.formulas.constants.curvature_from_above import supremum_of_part
from symgd.search.formulas.constants.curvature_from_below import Estimate
from symgd.search.formulas.constants.layers import Layer, layers_of, radial, widest_pair
from symgd.search.formulas.forms.renaming import span_of
from symgd.search.formulas.forms.templates import split_affine, weighted
from symgd.search.sampling import BITS, Sampler, approximately, is_moderate

_SUPREMA = 24
"""How many outer functions get a search for their supremum, where intervals already give a bound."""
_FEW = 8
"""The most arguments for which an outer function's Hessian is written out."""
_CLASSES = 10
"""The most exponents in a log-sum-exp for which each pair of them is looked at."""
_ROOM = Fraction(1, 10**15)


class Cap(NamedTuple):
    """A quadratic whose Hessian is above the layer's, and the rule that shows the difference to be convex."""

    bowl: Term
    rule: Rule


class Majorant:
    """Finds a cap for each layer of a function. With `quick`, intervals serve wherever they give a finite one.

    Only `in_parameters` may the bound on an outer function be a formula.
    """

    def __init__(self, search: Search, question: Curvature, quick: bool = False, in_parameters: bool = False) -> None:
        self.in_parameters = in_parameters
        self.search, self.question = search, question
        self.variables, self.domain = question.variables, question.domain
        self.quadratic, self.layers = layers_of(question.f, self.variables, self.domain)
        self.peaks: dict[Layer, Estimate] = {}
        """For a layer of one affine form, what is known of its outer function."""
        self._suprema = 0 if quick else _SUPREMA
        self._outside = parameters_only(self.domain, self.variables)
        self.is_separable = all(len(layer.term.free) == 1 for layer in self.layers) and all(
            len(t.free) < 2 for t in subterms(self.quadratic) if t.op != "add"
        )

    def rule(self) -> Majorised | None:
        """Its premises about the layers are then known to the search."""
        parts = []
        for layer in self.layers:
            self.search.budget.check()
            for cap in self._caps(layer):
                if self._shows(Convex(cap.bowl - layer.term, self.variables, self.domain), cap.rule):
                    parts.append((layer.weight, -layer.term, cap.bowl))
                    break
            else:
                return None
        return Majorised(tuple(parts))

    def _shows(self, goal: Convex | Semidefinite | Sign, rule: Rule) -> bool:
        if (theorem := self.search.insist_by(goal, rule, MEDIUM)) is not None:
            self.search.learn(theorem)
        return theorem is not None

    def _caps(self, layer: Layer) -> Iterator[Cap]:
        forms = layer.shape.forms
        if len(forms) == 1:
            yield from self._of_either_sign(layer) if self.in_parameters else ()
            yield from self._of_ridge(layer)
            if self.peaks.get(layer, Estimate()).low == float("inf"):
                return
        else:
            yield from self._of_log_sum(layer)
            yield from self._of_radial(layer)
            yield from self._of_several(layer) if len(forms) <= _FEW else ()
        yield from self._by_magnitudes(layer)

    def _composed(self, layer: Layer, bends: list[Term], spans: list[Span]) -> Cap:
        outer, names, forms = layer.shape
        own, whole = (add(*(d * u**2 / 2 for d, u in zip(bends, us, strict=True))) for us in (map(var, names), forms))
        arguments = tuple(Argument(*argument, 0) for argument in zip(names, forms, spans, strict=True))
        return Cap(whole, Composition(own - outer, arguments))

    def _box(self, names: tuple[str, ...], spans: list[Span]) -> Domain:
        return self._outside.where(*(c for name, s in zip(names, spans, strict=True) for c in s.conditions(name)))

    def _span(self, form: Term) -> Span:
        """Exact for a short form. The ends of a long one leave the room that intervals need."""
        if len(form.free) <= 3 or self.domain.free.isdisjoint(form.free):
            return span_of(form, self.domain) if self.domain.conditions else Span()
        values = range_on(form, self.domain)
        low, high = (_rounded(end, side) for end, side in ((values.low, -1), (values.high, 1)))
        return Span(low, high, values.low_open, values.high_open)

    def _supremum(self, outer: Term, names: tuple[str, ...], box: Domain) -> Estimate:
        known, question = self.search.suprema, Curvature(outer, names, box, self.question.smooth)
        if question not in known:
            self._suprema -= 1
            known[question] = Estimate()
            known[question] = supremum_of_part(self.search, question, MEDIUM if len(names) == 1 else LIGHT)
        return known[question]

    def _bend(self, found: Estimate, outer: Term, names: tuple[str, ...], box: Domain) -> Term | None:
        """The upper end. A matrix that is not diagonal needs a rational, so it is raised to one."""
        if not isinstance(high := found.high, Term) or high.op == "num" or self.is_separable:
            return high if isinstance(high, Term) else None
        near = beyond(approximately(high), _ROOM, 1)
        split = Combination(((ONE, bowl(high, names) - outer), (near - high, bowl(ONE, names))))
        return near if self._shows(Convex(bowl(near, names) - outer, names, box), split) else None

    def _of_ridge(self, layer: Layer) -> Iterator[Cap]:
        """On the whole line if the outer function bends most within the form's span, and otherwise on that span."""
        outer, names, (form,) = layer.shape
        span = self._span(form)
        if len(form.free) > _FEW and span.bounded and (half := self._half_line(outer, names, span)) is not None:
            yield from self._by_discs(layer, [half])
        is_total = all(evident(c, self._outside) for c in conditions_of(outer))
        # The whole line is far harder than a bounded span, and pays only where many layers share it.
        is_shared = not span.bounded or sum(other.shape.outer is outer for other in self.layers) > 2
        for spans in dict.fromkeys([(Span(),), (span,)] if is_total and is_shared else [(span,)]):
            box, is_last = self._box(names, list(spans)), spans == (span,)
            if self._suprema <= 0 and Curvature(outer, names, box, self.question.smooth) not in self.search.suprema:
                if not is_last:
                    continue
                yield from self._by_discs(layer, [span])
            self.peaks[layer] = found = self._supremum(outer, names, box)
            serves = is_last or (found.evidence and _reaches(span, names[0], found.evidence.point[names[0]]))
            if serves and (bend := self._bend(found, outer, names, box)) is not None:
                yield self._composed(layer, [bend], list(spans))
        yield from self._by_discs(layer, [span])

    def _half_line(self, outer: Term, names: tuple[str, ...], span: Span) -> Span | None:
        """The span without one end, if intervals show the curvature to be largest at the other."""
        ((bend,),) = hessian(outer, names)
        for end, half in ((span.high, Span(None, span.high)), (span.low, Span(span.low))):
            box = self._box(names, [half])
            if all(evident(c, box) for c in conditions_of(outer)):
                top, there = (range_on(bend, where).high for where in (box, self._box(names, [Span(end, end)])))
                if top <= there:
                    return half
        return None

    def _of_either_sign(self, layer: Layer) -> Iterator[Cap]:
        """For w·g, where the parameters may give w either sign."""
        (weight, g), names = weighted(layer.shape.outer, layer.shape.names), layer.shape.names
        if not weight.free or not g.free <= set(names):
            return
        box, sides = self._box(names, [span := self._span(layer.shape.forms[0])]), []
        for side in (1, -1):
            if not isinstance(high := self._supremum(side * g, names, box).high, Term):
                return
            sides.append((apply("max", side * weight, 0), high, bowl(high, names) - side * g))
        cap = self._composed(layer, [normal(add(*(share * high for share, high, _ in sides)))], [span])
        if self._shows(Convex(cap.rule.outer, names, box), Combination(tuple((w, h) for w, _, h in sides))):  # type: ignore[attr-defined]
            yield cap

    def _of_log_sum(self, layer: Layer) -> Iterator[Cap]:
        """By its farthest pair of rows if it is alone, and otherwise by ½AᵀA, which adds up better."""
        if exponents(-layer.term, self.variables):
            if self.search.insist(goal := Convex(-layer.term, self.variables, self.domain), MEDIUM):
                yield Cap(ZERO, self.search.insist(goal).rule)  # type: ignore[union-attr]
            return
        (outer, names, _), parts = layer.shape, exponents(layer.term, self.variables)
        if parts and len(self.layers) == 1 and (pair := widest_pair([u for _, u in parts], self.variables)):
            used = tuple(name for name in self.variables if name in layer.term.free)
            yield Cap(bowl(pair[0], used), Variance(pair[0]))
        yield from self._by_bohning(layer)
        pair = widest_pair([u for _, u in inner], names) if (inner := exponents(outer, names)) else None
        if pair and self._shows(Convex(bowl(pair[0], names) - outer, names, self._outside), Variance(pair[0])):
            yield self._composed(layer, [num(pair[0])] * len(names), [Span()] * len(names))

    def _by_bohning(self, layer: Layer) -> Iterator[Cap]:
        """The Hessian of log Σ exp(uᵢ) is at most ½(I − 11ᵀ/K), which is that of ¼Σ(uᵢ − ū)²."""
        outer, names, forms = layer.shape
        weight, logarithm = split_coefficient(add(*split_affine(outer, names)[1]))
        inner = [u for _, u in exponents(logarithm, names) or ()]
        if weight <= 0 or not 2 <= len(inner) <= _CLASSES:
            return

        def spread(us: list[Term]) -> Term:
            mean = add(*us) / len(us)
            return add(*((u - mean) ** 2 * weight / 4 for u in us))

        if self._shows(Convex(spread(inner) - outer, names, self._outside), LogSumExp(num(weight), logarithm)):
            whole = spread([substitute(u, dict(zip(names, forms, strict=True))) for u in inner])
            arguments = tuple(Argument(name, form, Span(), 0) for name, form in zip(names, forms, strict=True))
            yield Cap(whole, Composition(spread(inner) - outer, arguments))

    def _of_radial(self, layer: Layer) -> Iterator[Cap]:
        """φ(‖Ax + b‖) curves by at most sup φ″ times AᵀA, for an even φ."""
        name = layer.shape.names[0]
        if (found := radial(layer.term, self.variables, name)) is None:
            return
        reach = range_on(found.square, self.domain).high
        radius = _rounded(reach.sqrt(), 1) if is_moderate(reach) else None
        estimate = self._supremum(found.outer, (name,), self._box((name,), [span := Span(ZERO, radius)]))
        if (bend := self._bend(estimate, found.outer, (name,), self._box((name,), [span]))) is None:
            return
        self._shows(Sign(found.square, ">=", self._outside), Bordered())
        self._shows(Sign(found.square, ">=", self.domain), Bordered())
        if self._shows(Convex(sqrt(found.square), self.variables, self.domain), Norm()):
            argument = Argument(name, sqrt(found.square), span, 1)
            yield Cap(bend * found.square / 2, Composition(bowl(bend, (name,)) - found.outer, (argument,)))

    def _of_several(self, layer: Layer) -> Iterator[Cap]:
        outer, names, forms = layer.shape
        spans = list(map(self._span, forms))
        yield from self._by_discs(layer, spans)
        if len(names) <= 3 and self._suprema > 0 and any(len(u.free) > 1 or self.layers[1:] for u in forms):
            box = self._box(names, spans)
            if (bend := self._bend(self._supremum(outer, names, box), outer, names, box)) is not None:
                yield self._composed(layer, [bend] * len(names), spans)

    def _by_discs(self, layer: Layer, spans: list[Span]) -> Iterator[Cap]:
        """Gershgorin's discs, from one interval evaluation of the outer function's Hessian."""
        outer, names, _ = layer.shape
        box = self._box(names, spans)
        if first_test(outer, names) is not None:
            return
        ranges = [[range_on(entry, box) for entry in row] for row in hessian(outer, names)]
        ends = [[e.high if i == j else e.magnitude().high for j, e in enumerate(row)] for i, row in enumerate(ranges)]
        if not all(is_moderate(end) for row in ends for end in row):
            return
        sizes = tuple(tuple(_rounded(end, 1) or ZERO for end in row) for row in ends)
        cap = self._composed(layer, [add(*row) for row in sizes], spans)
        lifted = cap.rule.outer  # type: ignore[attr-defined]
        self._shows(Semidefinite(hessian(lifted, names), box), Dominant(sizes))
        if self._shows(Convex(lifted, names, box), Hessian()):
            yield cap

    def _by_magnitudes(self, layer: Layer) -> Iterator[Cap]:
        names = tuple(name for name in self.variables if name in layer.term.free)
        if not all(self.domain.span(name).bounded for name in names) or first_test(layer.term, names) is not None:
            return
        facts = tuple(fact for goal in analytic(layer.term, names, self.domain) for fact in _clearance(goal))
        with precision(64):
            size = hessian_norm(-layer.term, self.variables, self.domain.where(*facts))
        if is_moderate(size):
            bend = beyond(size, Fraction(1, 1000), 1).value
            yield Cap(bowl(bend, names), Magnitudes(bend, facts))


def _rounded(end: arb, side: int) -> Term | None:
    """A short number that intervals see to be at or beyond the end."""
    if not is_moderate(end):
        return None
    is_short = end.is_exact() and end.bits() <= 40
    return num(to_fraction(end)) if is_short else beyond(end, _ROOM, side)


def _reaches(span: Span, name: str, place: Term) -> bool:
    return not place.free and holds(span.conditions(name), {name: place})


def _clearance(goal: Sign) -> Iterator[Condition]:
    """That a term which may not vanish stays well away from 0, as far as samples tell."""
    sampler = Sampler([goal.term], goal.domain)
    with precision(BITS):
        tape = Tape([goal.term], sampler.names)
        values = [tape(sampler.balls(point))[0] for point in sampler.points(len(sampler.names) <= 3)]
    for side in (1, -1):
        if values and all(side * value > 0 and is_moderate(value) for value in values):
            least = min((side * value).lower() for value in values)
            yield Condition(side * goal.term - beyond(least / 16, Fraction(1, 10), -1), ">=")
