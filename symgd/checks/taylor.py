"""Taylor polynomials and Taylor's theorem, in any dimension."""

from __future__ import annotations

import cmath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy

from symgd.algebra.germs import derivatives
from symgd.algebra.hulls import hull
from symgd.algebra.points import sign_on
from symgd.algebra.rings import total_degree
from symgd.algebra.series import MAX_ORDER, Jet, polynomial
from symgd.calculus.germs import violated
from symgd.checks import taylor_bounds
from symgd.checks.deciding import out_of_time
from symgd.checks.local import jet_at, with_variables
from symgd.core.budget import DEFAULT_TIMEOUT, Budget
from symgd.core.domain import sign
from symgd.core.errors import DomainError, Undecided
from symgd.core.formula import Formula
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, var
from symgd.core.workers import counting_reading, within
from symgd.inputs.objective import Objective, as_objective
from symgd.inputs.values import whole
from symgd.kernel.taylor.remainders import Expansion, LagrangeEstimate, LargestRemainder
from symgd.printing.series import taylor_name
from symgd.results.bound import Bound
from symgd.results.display import Drawn, Picture
from symgd.results.verdict import Point, Verdict
from symgd.syntax.names import canonical
from symgd.wording.phrases import assignments, brief, claimed_on, region
from symgd.wording.text import say


@dataclass(frozen=True, repr=False, eq=False)
class Taylor(Drawn):
    """The Taylor polynomial of `objective` about `centre`, of total degree at most `order`."""

    objective: Objective
    centre: Mapping[str, Term]
    order: int
    jet: Jet = field(compare=False)

    @property
    def at(self) -> Point:
        return Point({name: self.objective.to_sympy(value) for name, value in self.centre.items()})

    @cached_property
    def polynomial(self) -> sympy.Expr:
        """Tⁿ, in powers of x − x₀."""
        return self.objective.to_sympy(self.polynomial_term)

    @cached_property
    def remainder(self) -> sympy.Expr:
        """Rⁿ = f − Tⁿ."""
        return self.objective.to_sympy(self.remainder_term)

    @cached_property
    def intermediate(self) -> sympy.Symbol:
        """The unknown in `lagrange`: z, between x₀ and x, or in several variables the λ in (0, 1) of x₀ + λ(x − x₀)."""
        taken = set(map(canonical, self.objective.vocabulary.names))
        choices = ("z", "xi") if len(self.objective.variables) == 1 else ("lam", "tau")
        numbered = (f"{choices[0]}{k}" for k in range(len(taken) + 1))
        return sympy.Symbol(next(name for name in (*choices, *numbered) if canonical(name) not in taken))

    @cached_property
    def lagrange(self) -> sympy.Expr:
        """Σ_{|α|=n+1} ∂^α f(z)·(x − x₀)^α/α!. It equals the remainder for some z, if f is Cⁿ⁺¹ from x₀ to x."""
        names, unknown = self.objective.variables, var(self.intermediate.name)
        between = {names[0]: unknown} if len(names) == 1 else self._between({x: var(x) for x in names}, unknown)
        return self.objective.to_sympy(self._lagrange_at(between))

    def error(self, on: Any = None, *, timeout: float = DEFAULT_TIMEOUT) -> Bound:
        """A bound on the largest |remainder| on `on`: by default, on the whole domain of f."""
        objective = self._pinned(self.objective, on)
        late = taylor_bounds.unbounded(LargestRemainder(self.remainder_term, objective.domain))
        bound = within(timeout, late, taylor_bounds.error, objective, self.remainder_term, self.order)
        return replace(bound, picture=Picture("taylor", self, {"on": on}))

    def lagrange_bound(self, on: Any = None, *, timeout: float = DEFAULT_TIMEOUT) -> Bound:
        """A bound on the textbook estimate sup|f⁽ⁿ⁺¹⁾|·rⁿ⁺¹/(n+1)!, where r is the farthest that x gets from x₀.

        The supremum is over the smallest box that holds `on` and x₀. In several variables each term of `lagrange` is
        estimated in this way, with one r for each variable.
        """
        objective = self._pinned(self.objective, on)
        quantity = LagrangeEstimate(self._expansion, objective.domain)
        with suppress(Undecided):  # The reason is given below.
            quantity = replace(quantity, domain=hull(objective.domain, dict(self._expansion.centre)))
        late = taylor_bounds.unbounded(quantity)
        return within(timeout, late, taylor_bounds.lagrange, objective, quantity, self.centre, self.jet)

    def intermediate_point(self, x: Any, *, timeout: float = DEFAULT_TIMEOUT) -> sympy.Expr | Point:
        """A z strictly between x₀ and x at which `lagrange` is the remainder at x: a number, or a point.

        It is exact if a closed form is found, and otherwise has 50 certified digits.
        """
        end, share, is_exact = self._crossing(x, timeout, is_point=True)
        between = {name: self._number(value, is_exact) for name, value in self._between(end, share).items()}
        return Point(between) if len(between) > 1 else next(iter(between.values()))

    def intermediate_fraction(self, x: Any, *, timeout: float = DEFAULT_TIMEOUT) -> sympy.Expr:
        """The λ in (0, 1) for which x₀ + λ(x − x₀) is the intermediate point."""
        return self._number(*self._crossing(x, timeout, is_point=False)[1:])

    @cached_property
    def polynomial_term(self) -> Term:
        return polynomial(self.jet, self.objective.variables, self.centre)

    @cached_property
    def remainder_term(self) -> Term:
        degree = total_degree(self._term, self.objective.variables)
        return ZERO if degree is not None and degree <= self.order else self._term - self.polynomial_term

    @cached_property
    def _fixed(self) -> dict[str, Term]:
        return {name: self.centre[name] for name in self.objective.parameters if name in self.centre}

    @cached_property
    def _term(self) -> Term:
        return substitute(self.objective.term, self._fixed)

    @property
    def _expansion(self) -> Expansion:
        return Expansion(self._term, tuple((x, self.centre[x]) for x in self.objective.variables), self.order)

    def _pinned(self, objective: Objective, on: Any = None) -> Objective:
        """An objective on a region. The parameters keep to the values for which the polynomial was found."""
        asked = as_objective(objective, on=on)
        kept = [c for c in objective.on.conditions if c.free.isdisjoint(objective.variables)]
        if not set(kept) <= set(asked.on.conditions):
            region = asked.on.where(*kept)
            if any(s.low and s.high and sign(s.high - s.low) == -1 for s in region.spans.values()):
                raise DomainError(f"the polynomial was found on {objective.on}, which `on` does not meet")
            asked = as_objective(objective, on=region)
        return as_objective(asked, on={name: (value, value) for name, value in self._fixed.items()} or None)

    def _between(self, end: Mapping[str, Term], share: Term) -> dict[str, Term]:
        return {x: self.centre[x] + share * (end[x] - self.centre[x]) for x in self.objective.variables}

    def _lagrange_at(self, between: Mapping[str, Term]) -> Term:
        top = derivatives(self._term, self.objective.variables, self.order + 1, sign_on(self.objective.domain))
        return polynomial({k: substitute(c, between) for k, c in top.items()}, self.objective.variables, self.centre)

    def _crossing(self, x: Any, timeout: float, is_point: bool) -> tuple[dict[str, Term], Term, bool]:
        end = self.objective.point(x)
        if (missed := violated(self.objective.conditions, self._fixed | end, self.objective.domain)) is not None:
            raise DomainError(f"f is undefined at {assignments(end)}: it needs {missed}")
        found = within(timeout, None, _intermediate, self, end, is_point)
        if found is None:
            raise Undecided("no intermediate point was found in time")
        return end, *found

    def _number(self, value: Term, is_exact: bool) -> sympy.Expr:
        exact, digits = self.objective.to_sympy(value), taylor_bounds.rounded(value)
        # A closed form is of no use if it cancels so heavily that SymPy cannot evaluate it.
        if digits.is_zero:
            return sympy.S.Zero
        usable = is_exact and all(cmath.isclose(exact.evalf(n) / digits, 1, rel_tol=10 ** (1 - n)) for n in (2, 14))
        return exact if usable else digits

    @property
    def picture(self) -> Picture:
        return Picture("taylor", self)

    def __repr__(self) -> str:
        polynomial = brief(self.polynomial_term, 200)
        return f"<Taylor polynomial of order {self.order} at {assignments(self.centre)}: {polynomial}>"


def taylor(f: Any, at: Any, order: int, *, variables: Any = None, parameters: Any = None, on: Any = None) -> Taylor:
    """The polynomial T of total degree at most `order` with f − T = o(‖x − x₀‖^order), where x₀ is `at`.

    Raises `DomainError` where there is none. A quotient such as sin(x)/x at 0 stands for its continuous extension.

    >>> t = taylor("exp(x/2)", at=1, order=2)
    >>> t.lagrange
    (x - 1)**3*exp(z/2)/48
    >>> t.error(on={"x": (0, 2)}).exact
    E - 13*exp(1/2)/8
    """
    order = whole(order, "the order", 0, MAX_ORDER)
    objective = with_variables(f, variables, parameters, on)
    centre = objective.point(at)
    objective = objective.given(centre)
    jet = jet_at(objective, centre, order, f"Taylor polynomial of order {order}", extend=True)
    return Taylor(objective, centre, order, jet)


@counting_reading
def check_taylor_bound(
    f: Any,
    at: Any,
    order: int,
    bound: Any,
    *,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Whether |f − Tⁿ| ≤ `bound` at every point of the domain. The bound is a number or a formula.

    >>> check_taylor_bound("log(1 + exp(x))", at=0, order=1, bound="x^2/8")
    <proved: |f - T1| <= x^2/8 for f = log(1 + exp(x)) at x = 0>
    """
    order = whole(order, "the order", 0, MAX_ORDER)
    asked, everywhere = (with_variables(f, variables, parameters, where) for where in (on, None))
    centre, limit = asked.point(at), asked.read(bound)
    f_shown = brief(asked.written.term)
    wording = say(
        "$|f - {}| <= {}$ for $f = {}$ at {}", taylor_name(order), brief(limit.term), f_shown, assignments(centre)
    )
    late = out_of_time(wording + region(asked.on), timeout)
    return within(timeout, late, _check, asked, everywhere, centre, order, limit, wording)


def _check(
    budget: Budget,
    asked: Objective,
    everywhere: Objective,
    centre: Mapping[str, Term],
    order: int,
    limit: Formula,
    wording: str,
) -> Verdict:
    try:
        expansion = taylor(asked, centre, order)
    except DomainError:  # `on` says where the bound is claimed, which need not include the point.
        expansion = taylor(everywhere, centre, order)
    opening = say("${} = {}$.", taylor_name(order), brief(expansion.polynomial_term))
    wording += claimed_on(asked.given(centre).domain)
    return taylor_bounds.check(
        budget, expansion._pinned(asked), expansion._expansion, expansion.remainder_term, limit, wording, opening
    )


def _intermediate(budget: Budget, expansion: Taylor, end: Mapping[str, Term], is_point: bool) -> tuple[Term, bool]:
    names, segment = expansion.objective.variables, expansion._between(end, var(taylor_bounds.SHARE))
    wanted = list(segment.values()) if is_point else []
    term, remainder = expansion._term, expansion.remainder_term
    return taylor_bounds.intermediate(budget, term, remainder, names, expansion.order, segment, end, wanted)
