"""Theorems on both ends of β, μ or L for a function with shapes, as terms in the data."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symgd.algebra.rings import Unwieldy
from symgd.core.balls import precision
from symgd.core.budget import Budget, OutOfTime
from symgd.core.errors import SymgdError
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import dimensions
from symgd.core.matrices.values import whole_range
from symgd.core.terms import ONE, ZERO, Term, add, num, subterms
from symgd.kernel.formulas.bends import Chord, Corner
from symgd.kernel.formulas.curvature import Beta, Constant, Curvature, IsConvex, Mu, Reached
from symgd.kernel.matrices.conditions import Setting
from symgd.kernel.matrices.convexity import ConvexPiece, WeightedParts, degree
from symgd.kernel.matrices.questions import (
    AtSizes,
    EqualEntries,
    ExtremeEigenvalue,
    ForAllSizes,
    convex_domain,
    entry_names,
)
from symgd.kernel.theorems import AtLeast, AtMost, Rejected, Theorem, given, infer, premises
from symgd.search.effort import LIGHT, MEDIUM, Search
from symgd.search.formulas.constants.enclosing import enclose_constant, end_of, of_both, suited
from symgd.search.formulas.convexity.witnesses import Surveyor
from symgd.search.matrices.deciding import forced, prove_bending, with_shapes
from symgd.search.matrices.pieces import lifted, split
from symgd.search.matrices.signs import first_by
from symgd.search.matrices.spectra import Spectrum
from symgd.search.prover import Prover
from symgd.search.sampling import BITS

_KINKS = ("abs", "max", "min", "largest", "least", "λmax", "λmin")
_MOST_ENTRIES, _MOST_CORNERS = 40, 6


def enclose_in_data(search: Search, constant: Constant, may_be_uniform: bool = False) -> list[Theorem]:
    """With `may_be_uniform`, the theorems may be about one number for all values of the parameters."""
    search = with_shapes(search)
    found = [] if constant.uniform else _for_all_sizes(search, constant)
    if end_of(found, AtLeast) is end_of(found, AtMost):
        return found
    if isinstance(constant, Beta | Mu) and (entrywise := _from_one_entry(search, constant, found)):
        return entrywise
    written = _written_out(search, constant, may_be_uniform and not found)
    if may_be_uniform and not (found or written):
        return _at_a_kink(search, constant)
    return written if not found or end_of(written, AtLeast) is end_of(written, AtMost) else [*written, *found]


def _for_all_sizes(search: Search, constant: Constant) -> list[Theorem]:
    if isinstance(constant, Beta | Mu):
        with suppress(Rejected, SymgdError, Unwieldy):
            return _eigenvalue(search, constant)
        return []
    f = constant.f
    if not (above := _for_all_sizes(search, Beta(f))):
        return []
    # For a convex f, the other end of the spectrum is within the first: β/2·‖w‖² + f is (β/2·‖w‖² − f) + 2·f.
    within, low = None, AtMost(Beta(-f), end_of(above, AtMost))
    if prove_bending(search, IsConvex(f), LIGHT):
        parts = WeightedParts(((ONE, above[0].premises[0].claim.term), (num(2), f.term)))
        within = first_by(search, low, ForAllSizes(), parts) and search.by(low, ForAllSizes(), MEDIUM)
    return of_both(constant, above, [within] if within else _for_all_sizes(search, Beta(-f)))


def _eigenvalue(search: Search, constant: Beta | Mu) -> list[Theorem]:
    """The extreme eigenvalue of a quadratic that bounds the bend of each piece."""
    f, is_beta = constant.f, isinstance(constant, Beta)
    side, setting = -1 if is_beta else 1, convex_domain(f, may_end=True)[0]
    for search.effort in (LIGHT, MEDIUM):
        if (found := lifted(search, ConvexPiece(side * f.term, f.variables, setting))) is not None:
            break
    if found is None or (spectrum := Spectrum.of(side * found[1], f.variables, setting)) is None:
        return []
    eigenvalue = spectrum.eigenvalue("λmax" if is_beta else "λmin")
    value = spectrum.shift + spectrum.scale * eigenvalue
    outer, inner = (AtMost, AtLeast) if is_beta else (AtLeast, AtMost)
    if (bound := prove_bending(search, outer(constant, value), search.effort)) is None:  # type: ignore[arg-type]
        return []
    pieces = list(split(f.term, f.variables))
    quadratic, rest = (
        add(*(p.term for p in pieces if (degree(p.body, f.variables) <= 2) == low)) for low in (True, False)
    )
    splits = [(quadratic, rest)] if rest is ZERO else [None, (quadratic, rest)][::-side]
    rules = (ExtremeEigenvalue(spectrum.shift, spectrum.scale, eigenvalue, parts) for parts in splits)
    reached = next(filter(None, (search.by(inner(constant, value), rule, LIGHT) for rule in rules)), None)
    return [bound] if reached is None else [bound, reached]


def _from_one_entry(search: Search, constant: Beta | Mu, found: list[Theorem]) -> list[Theorem]:
    """A sum over the entries of a vector has the constant of one term."""
    outer, inner = (AtMost, AtLeast) if isinstance(constant, Beta) else (AtLeast, AtMost)
    with suppress(Rejected, OutOfTime):
        claim = premises(inner(constant, ZERO), EqualEntries())[0]
        assert isinstance(claim, AtLeast | AtMost)
        search.learn(*(theorems := enclose_constant(Prover(Budget(search.budget.remaining / 2)), claim.of)))
        if reached := search.by(inner(constant, end_of(theorems, inner)), EqualEntries(), MEDIUM):
            end, known = end_of(theorems, outer), [theorem for theorem in found if type(theorem.claim) is outer]
            if isinstance(end, Term) and end is not end_of(known, outer):
                bound = prove_bending(search, outer(constant, end), LIGHT)  # type: ignore[arg-type]
                if bound is None and constant.f.conditions:
                    bound = search.by(outer(constant, end), ForAllSizes(), MEDIUM)
                known = [bound] if bound else known
            return [*known, reached]
    return []


def _at_a_kink(search: Search, constant: Constant) -> list[Theorem]:
    """That no β serves all sizes and data, if the function has a corner at small ones."""
    f, uniform = constant.f, replace(constant, uniform=True)
    if isinstance(constant, Mu) or not any(t.op in _KINKS or t.op == "pow" for t in subterms(f.term)):
        return []
    shapes, claim = dict(f.shapes), AtLeast(Beta(f, uniform=True), math.inf)
    domain, data = Setting.of(f.shapes, f.on).domain, frozenset(shapes).difference(f.variables)
    for side in (1, 2):
        sizes = {name: num(max(side, whole_range(name, domain)[0])) for name in dimensions(shapes)}
        with suppress(Rejected, SymgdError):
            sized = Instance(sizes, {})
            if sum(sized.size(s.rows) * sized.size(s.columns) for s in shapes.values()) > _MOST_ENTRIES:
                break
            units = {
                x: num(int(i == j))
                for name in sorted(data)
                if shapes[name].dimensions
                for i, row in enumerate(entry_names(name, shapes[name], sized))
                for j, x in enumerate(row)
            }
            rule = AtSizes(tuple((sizes | units).items()))
            (written,) = premises(claim, rule)
            assert isinstance(written, AtLeast)
            question, reached = Curvature.of(written.of), None
            with precision(BITS):
                corners = list[Corner | Chord](islice(Surveyor(search.budget, question).corners(), _MOST_CORNERS))
            first = {x: num(int(x == question.variables[0])) for x in question.variables}
            rest = dict.fromkeys(written.of.f.parameters, ONE)
            tips = (Corner(point | rest, first).chord() for point in (dict.fromkeys(first, ZERO), first))
            corners += tips
            for corner in corners:
                reached = reached or search.by(written, Reached(corner), LIGHT)
            if reached:
                theorem = infer(claim, rule, given(reached))
                return [theorem] if isinstance(constant, Beta) else of_both(uniform, [theorem], [])
    return []


def _written_out(search: Search, constant: Constant, may_be_uniform: bool) -> list[Theorem]:
    """The ends that the scalar search finds, where they hold no entry of an array."""
    if (rule := forced(constant.f)) is None:
        return []
    with suppress(Rejected):
        claim = premises(AtLeast(constant, ZERO), rule)[0]
        assert isinstance(claim, AtLeast)
        scalar = suited(search, claim.of)
        if may_be_uniform or scalar.uniform == constant.uniform:
            search.learn(*(theorems := enclose_constant(search, scalar)))
            ends = (replace(theorem.claim, of=replace(constant, uniform=scalar.uniform)) for theorem in theorems)
            return list(filter(None, (search.by(end, rule, MEDIUM) for end in ends)))
    return []
