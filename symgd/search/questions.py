"""Deciding any public claim, and enclosing any quantity, from nothing but the claim."""

from __future__ import annotations

from symgd.kernel.critical.points import HasConstrainedKind, HasKind, IsCritical, OnlyConstrained, OnlyCritical
from symgd.kernel.descent.convergence import Offset, RobbinsMonro
from symgd.kernel.descent.lemma import Descends, DescendsInMean, DescentLemma, MeanDescentLemma
from symgd.kernel.formulas.claims import Equal, Holds
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Mu
from symgd.kernel.gram.setting import Follows, Satisfied
from symgd.kernel.matrices.conditions import AtEveryIndex
from symgd.kernel.matrices.convexity import ConvexPiece
from symgd.kernel.matrices.questions import EqualArrays
from symgd.kernel.models.properties import HasMinimiser, IsSmooth, SmoothRows
from symgd.kernel.taylor.remainders import LagrangeEstimate, RemainderBound, Supremum
from symgd.kernel.theorems import All, AtLeast, AtMost, Claim, Each, Not, OneFails, Quantity, Theorem, given, infer
from symgd.search.descent.schedules import settle_schedule
from symgd.search.effort import MEDIUM, Report, Search
from symgd.search.formulas.constants.enclosing import enclose_constant
from symgd.search.formulas.constants.parametric import enclose_formula
from symgd.search.formulas.deciding import settle_curvature, settle_statement
from symgd.search.models.curvature import enclose_function, settle_function


def settle(search: Search, claim: Claim) -> Theorem | None:
    """A theorem of the claim or of its negation."""
    match claim:
        case All():
            return _settle_all(search, claim)

        case RemainderBound():
            from symgd.search.taylor.remainders import settle_remainder

            return settle_remainder(search, claim)

        case Holds() | Equal():
            return settle_statement(search, claim)

        case IsConvex(f) | AtMost(Beta(f)) if f.is_written_out:
            return settle_curvature(search, claim)

        case IsConvex(f) | AtMost(Beta(f)) if f.shapes:
            from symgd.search.matrices.deciding import settle_bending

            return settle_bending(search, claim)

        case AtLeast(Mu(f)) if f.shapes:
            from symgd.search.matrices.deciding import prove_bending, with_shapes

            return prove_bending(with_shapes(search), claim, MEDIUM)

        case AtEveryIndex() | ConvexPiece():
            from symgd.search.matrices.deciding import prove_part

            return prove_part(search, claim)

        case EqualArrays():
            from symgd.search.matrices.deciding import settle_equal

            return settle_equal(search, claim)

        case IsCritical() | HasKind() | OnlyCritical():
            from symgd.search.critical.points import settle_critical

            return settle_critical(search, claim)

        case HasConstrainedKind() | OnlyConstrained():
            from symgd.search.critical.lagrange import settle_constrained

            return settle_constrained(search, claim)

        case IsConvex(f) | AtMost(Beta(f)) if f.mean:
            return settle_function(search, claim)

        case (
            DescentLemma()
            | Descends()
            | DescendsInMean()
            | MeanDescentLemma()
            | IsSmooth()
            | SmoothRows()
            | HasMinimiser()
            | AtLeast(Mu())
        ):
            from symgd.search.descent.questions import settle_descent

            return settle_descent(search, claim)

        case RobbinsMonro():
            return settle_schedule(search, claim)

        case Follows() | Satisfied():
            from symgd.search.gram.settling import settle_comparison

            return settle_comparison(search.budget, claim)

    return None


def enclose(search: Search, quantity: Quantity, report: Report = lambda theorems: None) -> list[Theorem]:
    """Theorems on the ends of a quantity, for `Bound.of`."""
    match quantity:
        case Constant(f) if f.is_written_out:
            return enclose_formula(search, quantity, report) or enclose_constant(search, quantity, report)

        case Supremum():
            from symgd.search.taylor.suprema import enclose_supremum

            return enclose_supremum(search, quantity, report)

        case LagrangeEstimate():
            from symgd.search.taylor.suprema import enclose_estimate

            return enclose_estimate(search, quantity, report)

        case Constant(f) if f.mean:
            return enclose_function(search, quantity, report)

        case Offset():
            from symgd.search.descent.questions import enclose_offset

            return enclose_offset(search, quantity)

        case Constant(f) if f.shapes:
            from symgd.search.matrices.enclosing import enclose_in_data

            return enclose_in_data(search, quantity)

    return []


def _settle_all(search: Search, claim: All) -> Theorem | None:
    found = []
    for index, part in enumerate(claim.claims):
        if (theorem := settle(search, part)) is not None and theorem.claim != part:
            return infer(Not(claim), OneFails(index), given(theorem))
        found += [theorem] if theorem else []
    return infer(claim, Each(), given(*found)) if len(found) == len(claim.claims) else None
