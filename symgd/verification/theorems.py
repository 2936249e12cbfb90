"""Each theorem as a question about a generated case, with all its hypotheses or without one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import value_at
from symgd.checks.curvature import check_convex
from symgd.checks.deciding import out_of_time, verdict_of
from symgd.checks.descent_lemma import check_descent_lemma
from symgd.checks.equality import check_equal
from symgd.checks.taylor import check_taylor_bound, taylor
from symgd.core.budget import Budget
from symgd.core.domain import Domain
from symgd.core.errors import Undecided
from symgd.core.terms import ZERO, Term, add, num
from symgd.core.workers import within
from symgd.kernel.formulas.claims import Comparison, Holds
from symgd.results.verdict import Status, Verdict
from symgd.search.formulas.deciding import settle_statement
from symgd.search.prover import Prover
from symgd.strategies.choices import Choices
from symgd.strategies.expansions import TaylorCase, expansion
from symgd.strategies.functions import Function, separable, step_size
from symgd.symbolic.conversion import from_sympy
from symgd.wording.phrases import brief

_SIZES = (1, 1, 2)
_PAIRS = 8


@dataclass(frozen=True)
class Trial:
    case: str
    verdict: Verdict


@dataclass(frozen=True)
class Theorem:
    name: str
    statement: str
    trial: Callable[[Choices, float], Trial]
    dropped: str | None = None
    """What the cases have in place of a hypothesis."""

    def attempt(self, label: str, timeout: float) -> Trial:
        """Decide the case that `label` seeds."""
        check_convex("x^2", timeout=60)  # Starting a worker after a time-out must not use up this case's time.
        return self.trial(Choices.seeded(f"{label}:{self.name}:{self.dropped}"), timeout)


def _term(expression: sympy.Expr) -> Term:
    return from_sympy(expression).term


def _compared(left: Term, relation: Any, right: Term, timeout: float) -> Verdict:
    """Two constants. They stay terms, since a root of a polynomial has no text that could be read back."""
    claim = f"{brief(left)} {relation} {brief(right)}"
    return within(timeout, out_of_time(claim, timeout), _settle, Comparison(left, relation, right), claim)


def _settle(budget: Budget, comparison: Comparison, claim: str) -> Verdict:
    return verdict_of(settle_statement(Prover(budget), Holds((comparison,), Domain())), claim)


def _smooth(choices: Choices) -> tuple[Function, sympy.Expr]:
    """A function and its least β."""
    case = separable(choices, choices.pick(_SIZES), smooth=True)
    return case, case.beta


def _descent(choices: Choices, timeout: float, safe: bool) -> Trial:
    case, least = _smooth(choices)
    step = step_size(choices, least, True) if safe else choices.pick((2, 3, 10)) / least
    verdict = check_descent_lemma(case.f, step, timeout=timeout)
    return Trial(f"f = {case.f.term}, β = {_term(least)}, η = {_term(step)}", verdict)


def _tangent(choices: Choices, timeout: float, case: Function, beta: sympy.Expr | None, given: str = "") -> Trial:
    """f(v) against its linearization at w, exactly, at drawn pairs: from below, or with β from above."""
    f = case.f
    for _ in range(_PAIRS):
        w = {x: num(choices.rational(-3, 3, (1, 2))) for x in f.variables}
        v = {x: w[x] + choices.pick((1, -1)) * choices.weight() for x in w}
        side = value_at(f.term, w) + add(*(value_at(derivative(f.term, x), w) * (v[x] - w[x]) for x in w))
        if beta is not None:
            side += _term(beta) / 2 * add(*((v[x] - w[x]) ** 2 for x in w))
        verdict = _compared(value_at(f.term, v), ">=" if beta is None else "<=", side, timeout)
        if verdict.status is not Status.PROVED:
            break
    return Trial(f"f = {f.term}{given}, w = {_point(w.values())}, v = {_point(v.values())}", verdict)


def _point(coordinates: Iterable[object]) -> str:
    shown = list(map(str, coordinates))
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def _upper_bound(choices: Choices, timeout: float, enough: bool) -> Trial:
    case, least = _smooth(choices)
    beta = least if enough else least / choices.pick((2, 4, 10))
    given = f", β = {_term(beta)}" + ("" if enough else f" in place of {_term(least)}")
    return _tangent(choices, timeout, case, beta, given)


def _first_order(choices: Choices, timeout: float, convex: bool) -> Trial:
    return _tangent(choices, timeout, separable(choices, choices.pick(_SIZES), convex=convex, smooth=True), None)


def _expansion(choices: Choices) -> tuple[TaylorCase, str]:
    case = expansion(choices, choices.pick(_SIZES), choices.integer(0, 3))
    return case, f"f = {case.f.term}, order {case.order} at {_point(case.at)}"


def _taylor(choices: Choices, timeout: float) -> Trial:
    """The polynomial is the known one, and Lagrange's form takes the remainder's value between x₀ and a drawn x."""
    case, shown = _expansion(choices)
    shown += f", x = {_point(case.point)}"
    found = taylor(case.f, case.at, case.order)
    if (same := check_equal(case.polynomial, found.polynomial, timeout=timeout)).status is not Status.PROVED:
        return Trial(shown, same)
    try:
        share = found.intermediate_fraction(case.point, timeout=timeout)
    except Undecided as error:
        return Trial(shown, Verdict.unknown("Taylor's theorem", str(error)))
    x, centre = case.f.point(case.point), case.f.point(case.at)
    remainder, lagrange = value_at(case.f.term - _term(case.polynomial), x), _term(found.lagrange)

    def gap(share: Term) -> Term:
        between = add(*(centre[name] + share * (x[name] - centre[name]) for name in x)) if len(x) == 1 else share
        return value_at(lagrange, x | {found.intermediate.name: between}) - remainder

    # A continuous function that changes sign has a zero. An exact share must be one itself.
    near, width = _term(share), num(10) ** -30
    left, relation = (gap(near - width) * gap(near + width), "<=") if share.is_Float else (gap(near), "==")
    return Trial(shown, _compared(left, relation, ZERO, timeout))


def _remainder(choices: Choices, timeout: float, enough: bool) -> Trial:
    case, shown = _expansion(choices)
    square = sympy.Add(*((x - c) ** 2 for x, c in zip(case.variables, case.at, strict=True)))
    bound = case.bound if len(case.at) == 1 else case.constant * square ** sympy.Rational(case.order + 1, 2)
    bound /= 1 if enough else choices.pick((10, 100))
    verdict = check_taylor_bound(case.f, case.at, case.order, bound, on=case.on, timeout=timeout)
    return Trial(f"{shown}, within {case.radius}, bound {_term(bound)}", verdict)


_DESCENT = "Descent lemma", "f(w − η∇f) ≤ f(w) − η/2·‖∇f‖²"
_UPPER = "Quadratic upper bound", "f(v) ≤ f(w) + ∇f(w)ᵀ(v − w) + β/2·‖v − w‖²"
_FIRST_ORDER = "First-order convexity", "f(v) ≥ f(w) + ∇f(w)ᵀ(v − w)"
_REMAINDER = "Remainder bound", "|f − Tⁿ| ≤ M·|x − x₀|ⁿ⁺¹/(n+1)!"
THEOREMS = (
    Theorem(*_DESCENT, partial(_descent, safe=True)),
    Theorem(*_UPPER, partial(_upper_bound, enough=True)),
    Theorem(*_FIRST_ORDER, partial(_first_order, convex=True)),
    Theorem("Taylor's theorem", "f − Tⁿ = f⁽ⁿ⁺¹⁾(z)·(x − x₀)ⁿ⁺¹/(n+1)! for some z", _taylor),
    Theorem(*_REMAINDER, partial(_remainder, enough=True)),
    Theorem(*_DESCENT, partial(_descent, safe=False), "η > 1/β"),
    Theorem(*_UPPER, partial(_upper_bound, enough=False), "β too small"),
    Theorem(*_FIRST_ORDER, partial(_first_order, convex=False), "f not convex"),
    Theorem(*_REMAINDER, partial(_remainder, enough=False), "M too small"),
)
