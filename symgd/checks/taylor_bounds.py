"""The jobs behind a Taylor polynomial's bounds. Each runs within a time limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import sympy

from symgd.algebra.germs import derivatives
from symgd.algebra.hulls import essential, hull
from symgd.algebra.intervals import evident
from symgd.algebra.joints import seams, singular_points
from symgd.algebra.points import holds, sign, sign_on, value_at
from symgd.algebra.series import Jet
from symgd.calculus.crossings import crossing, vanishes
from symgd.calculus.germs import PiecedGerm, germ_at
from symgd.checks.deciding import require_defined, verdict_of
from symgd.checks.local import DIGITS, to_float
from symgd.core.atoms import apply
from symgd.core.balls import ball, precision, to_ball
from symgd.core.budget import Budget
from symgd.core.domain import Condition, Domain, Span, threshold
from symgd.core.enclosures import THOROUGH, enclosure
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ONE, ZERO, Term, num
from symgd.inputs.objective import Objective
from symgd.kernel.formulas.claims import Comparison
from symgd.kernel.taylor.remainders import Expansion, LagrangeEstimate, LargestRemainder, RemainderBound
from symgd.kernel.theorems import Not, Quantity, Theorem
from symgd.printing.series import taylor_name
from symgd.results.bound import Bound
from symgd.results.verdict import Verdict, Witness
from symgd.search.closed_forms import exact_zeros, inverted
from symgd.search.formulas.deciding import always, proves, settle_statement
from symgd.search.prover import Prover
from symgd.search.taylor.ends import Ends
from symgd.search.taylor.remainders import settle_remainder
from symgd.search.taylor.suprema import enclose_estimate, enclose_supremum
from symgd.wording.formulas.statements import failure
from symgd.wording.phrases import assignments
from symgd.wording.taylor import NO_UPPER_END, remainder_argument
from symgd.wording.text import Text, say

SHARE = "share of the way"
_UNIT = Domain(Span(ZERO, ONE, True, True).conditions(SHARE))


def unbounded(quantity: Quantity, *reasons: str) -> Bound:
    """All that is known without a search."""
    return Bound.of(quantity, Ends.trivial(quantity).presented(), reasons)


def error(budget: Budget, objective: Objective, remainder: Term, order: int) -> Bound:
    quantity = LargestRemainder(remainder, essential(objective.domain))
    if not _is_defined(budget, objective):
        return unbounded(quantity, say("$f$ was not shown to be defined on {}.", objective.on))

    def viewed(theorems: list[Theorem]) -> Bound:
        bound = Bound.of(quantity, theorems)
        advice = [NO_UPPER_END] if bound.upper.is_infinite and bound.exact is None else []
        return replace(bound, reasons=(say("Domain: {}.", quantity.domain), *bound.reasons, *advice))

    return viewed(enclose_supremum(Prover(budget), quantity, lambda ends: budget.offer(viewed(ends)), order))


def lagrange(
    budget: Budget, objective: Objective, quantity: LagrangeEstimate, centre: Mapping[str, Term], jet: Jet
) -> Bound:
    """The estimate, after checking that Taylor's theorem applies."""
    expansion = quantity.expansion
    try:
        if not _is_defined(budget, objective):
            raise Undecided(say("$f$ was not shown to be defined on {}", objective.on))
        region = hull(quantity.domain, centre)
        for condition in objective.conditions:
            _require(budget, condition, region, say("$f$ is undefined between {} and the domain", assignments(centre)))
        if seams(expansion.f, region):
            _require_jet(germ_at(expansion.f, objective.variables, centre, region), expansion.order, jet)
            _require_smooth(budget, expansion, region)
        found = enclose_estimate(Prover(budget), quantity, lambda ends: budget.offer(Bound.of(quantity, ends)))
    except Undecided as problem:
        return unbounded(quantity, say("{}.", *problem.args))
    return Bound.of(quantity, found)


def _require_smooth(budget: Budget, expansion: Expansion, region: Domain) -> None:
    """f has n derivatives across its kinks. The estimate then holds though the next one jumps, by the integral form."""
    f, order, search = expansion.f, expansion.order, Prover(budget)
    kinks, others = singular_points(f, region)
    if not all(proves(search, Condition(other, "!="), region) for other in others):
        raise Undecided(
            say("$f$ was not shown to have {} derivatives on {}; choose a box without kinks", order + 1, region)
        )
    for name in f.free.intersection(expansion.variables):
        span = region.span(name)
        for kink in (kink for kink in kinks if holds(span.conditions(name), {name: kink})):
            at_end = any(end is not None and sign(kink - end) == 0 for end in (span.low, span.high))
            try:
                germ_at(f, [name], {name: kink}, region).jet(0 if at_end else order)
            except DomainError as error:
                raise DomainError(
                    f"Taylor's theorem does not apply, as f is not smooth at {name} = {kink}: {error}"
                ) from None


def _require_jet(germ: PiecedGerm, order: int, jet: Jet) -> None:
    """A polynomial that was made on one side of a kink need not be that of f on the other."""
    problem = say("Taylor's theorem does not apply, as $f$ is not smooth at {}", assignments(germ.point))
    try:
        found = germ.jet(order)
    except DomainError as error:
        raise DomainError(f"{problem}: {error}") from None
    gaps = {germ.sign(found.get(powers, ZERO) - jet.get(powers, ZERO)) for powers in {*found, *jet}} - {0}
    if gaps == {None}:
        raise Undecided("the polynomial was not shown to be that of f on this side of the point")
    if gaps:
        raise DomainError(f"{problem}: it has another Taylor polynomial on this side")


def check(
    budget: Budget,
    objective: Objective,
    expansion: Expansion,
    remainder: Term,
    bound: Formula,
    wording: str,
    opening: str,
) -> Verdict:
    """Whether |remainder| ≤ bound: by Taylor's theorem, by Taylor models, or else as any other inequality."""
    if not _is_defined(budget, objective):
        return Verdict.unknown(wording, say("$f$ was not shown to be defined on {}.", objective.on))
    try:
        for condition in bound.conditions:
            _require(budget, condition, objective.domain, "the bound is undefined on part of the domain")
    except Undecided as problem:
        return Verdict.unknown(wording, say("{}.", *problem.args))
    comparison = Comparison(apply("abs", remainder), "<=", bound.term)
    theorem = settle_remainder(Prover(budget), RemainderBound((comparison,), objective.domain, expansion), remainder)
    verdict = verdict_of(theorem, wording)
    if theorem is None:
        return replace(verdict, reasons=(opening, *verdict.reasons))
    if not isinstance(theorem.claim, Not):
        return replace(verdict, reasons=(opening, *remainder_argument(theorem)))
    told = failure(comparison, theorem.rule.point, say("$|f - {}|$", taylor_name(expansion.order)), Text("the bound"))
    return replace(verdict, reasons=(opening, *told.lines), witness=Witness.of(told))


def intermediate(
    budget: Budget,
    term: Term,
    remainder: Term,
    variables: Sequence[str],
    order: int,
    segment: Mapping[str, Term],
    end: Mapping[str, Term],
    wanted: Sequence[Term],
) -> tuple[Term, bool]:
    """The share of the way along `segment` at which Lagrange's form is the remainder, and whether that is exact.

    If it is not, it is close enough to give all the digits of the `wanted` terms.
    """
    given = {name: value for name, value in end.items() if name not in variables}
    along = substitute(term, given | dict(segment))
    gap = derivatives(along, [SHARE], order + 1, sign_on(_UNIT)).get((order + 1,), ZERO) - value_at(remainder, end)
    if names := sorted(gap.free - {SHARE}):
        raise InputError(f"the intermediate point depends on {', '.join(names)}: give a value in the point")
    if vanishes(gap, along, {SHARE: HALF}):
        return HALF, True
    if (bracket := crossing(gap, along, SHARE, DIGITS + 15)) is None:
        raise DomainError(
            f"no intermediate point was found; Taylor's theorem needs f to have {order + 1} derivatives all the way"
        )
    low, high = bracket
    if is_enough := _settles(bracket, wanted):
        budget.offer((num(low), False))
    with precision(8 * DIGITS):
        near = {SHARE: to_ball(low)}
        origins = (found[2] for found in map(threshold, wanted) if found)
        for guess in (*origins, *inverted(gap, SHARE), *(point[SHARE] for point in exact_zeros([gap], near))):
            if ball(guess) >= to_ball(low) and ball(guess) <= to_ball(high) and vanishes(gap, along, {SHARE: guess}):
                return guess, True
    for digits in () if is_enough else (4 * DIGITS, 16 * DIGITS, 64 * DIGITS):
        budget.check()
        if (bracket := crossing(gap, along, SHARE, digits)) is not None and _settles(bracket, wanted):
            return num(bracket[0]), False
    if not is_enough:
        raise Undecided("a coordinate of the intermediate point could not be told from 0")
    return num(low), False


def _settles(bracket: tuple[Fraction, Fraction], wanted: Sequence[Term]) -> bool:
    """Whether each term, which is linear in the share, has the same digits at both ends. Near 0 they cancel."""
    for term in (term for term in wanted if term.free == {SHARE}):
        low, high = (substitute(term, {SHARE: end}) for end in bracket)
        value, change = (enclosure(constant, 16, THOROUGH) for constant in (low, high - low))
        if not abs(value) > abs(change) * 10 ** (DIGITS + 3):
            return False
    return True


def rounded(constant: Term) -> sympy.Float:
    value = enclosure(constant, 4 * DIGITS, THOROUGH)
    return sympy.Float(0) if value.contains(0) and sign(constant) == 0 else to_float(value)


def _is_defined(budget: Budget, objective: Objective) -> bool:
    return require_defined(Budget(budget.remaining), objective)


def _require(budget: Budget, condition: Condition, domain: Domain, otherwise: str) -> None:
    if not evident(condition, domain):
        theorem = settle_statement(Prover(Budget(budget.remaining)), always(condition, domain))
        if theorem is None:
            raise Undecided(say("{} was not shown to hold on {}", condition, domain))
        if isinstance(theorem.claim, Not):
            raise DomainError(f"{otherwise}: it needs {condition}, which fails at {assignments(theorem.rule.point)}")
