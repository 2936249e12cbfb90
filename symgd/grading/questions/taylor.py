"""Taylor polynomials and bounds on their error."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any

from symgd.algebra.derivatives import derivative
from symgd.algebra.series import polynomial
from symgd.answers.forms import BOUND, Form
from symgd.answers.labels import Label, called, spelt
from symgd.checks.inequalities import check
from symgd.checks.taylor import Taylor, check_taylor_bound, taylor
from symgd.core.atoms import apply
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, InputError, Undecided
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, subterms, summands, var
from symgd.grading.marks import RIGHT, Finding, Unclear
from symgd.grading.mistakes import Slips, alike
from symgd.grading.questions.base import AboutFunction, witness_points
from symgd.grading.questions.smoothness import ends, exceeds, scalar
from symgd.grading.questions.values import Target, Valued
from symgd.grading.reasons import Grounds
from symgd.grading.written import Written
from symgd.inputs.reading import Array
from symgd.inputs.values import constant
from symgd.wording.formulas.arguments import place

_WAVES = ("sin", "cos")


@dataclass(frozen=True)
class AboutExpansion(AboutFunction):
    at: Any
    order: int

    @cached_property
    def expansion(self) -> Taylor:
        return taylor(self.objective, self.at, self.order)


@dataclass(frozen=True)
class TaylorPolynomial(Valued, AboutExpansion):
    """Tⁿ about `at`, by total degree. Order 1 is the linearization."""

    @property
    def task(self) -> str:
        wanted = "linearization" if self.order == 1 else f"Taylor polynomial of order {self.order}"
        return f"Find the {wanted} of {self.function} at {self.place(self.at)}."

    def derive(self) -> Target:
        f = self.objective
        about = Domain(tuple(c for c in f.domain.conditions if c.free.isdisjoint(f.variables)))
        return Target((self.expansion.polynomial_term,), (), f.variables + f.parameters, about)

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        head, argument = called(label.text)
        own = {1: "|L|l|ell|y|lineari[sz]ation|tangent(?:line|plane)?", 2: "|Q|q"}.get(self.order, "")
        order = rf"(?:\^?{self.order}|\^\({self.order}\))"
        argument, _, centre = argument.partition(";")
        head, _, subscript = head.partition(",")
        if not all(self.is_argument(text.strip(), self.at) for text in (centre, subscript)):
            return False
        if re.fullmatch(rf"(?:[TPp]{own}){order}?f?|f{self.order}|(?:taylor)?polynomial|(?:hat|tilde)f", head):
            return head not in self.objective.variables and self.is_argument(argument)
        return label.sign == "≈" and (self.is_argument(argument) if head == "f" else self.is_f(label.text, timeout))

    def slips(self) -> Slips:
        names, jet, centre = self.objective.variables, self.expansion.jet, self.expansion.centre
        right = self.expansion.polynomial_term
        undivided = {powers: c * math.prod(map(math.factorial, powers)) for powers, c in jet.items()}
        yield "factorial", (polynomial(undivided, names, centre),)
        if len(names) > 1:
            yield "factorial", (polynomial({k: c * math.factorial(sum(k)) for k, c in jet.items()}, names, centre),)
        for shift in (1, 2):
            yield "centre", (substitute(right, {x: var(x) + shift * centre[x] for x in names}),)
        if len(names) == 1:
            yield "constant term", (right - jet.get((0,), ZERO) + centre[names[0]],)
        others = [("centre", [0] * len(names), self.order), ("order", self.at, self.order + 1)]
        for name, at, order in [*others, ("order", self.at, max(0, self.order - 1))]:
            with suppress(DomainError, Undecided):
                yield name, (taylor(self.objective, at, order).polynomial_term,)


@dataclass(frozen=True)
class TaylorBound(AboutExpansion):
    """Any number or formula that bounds |f − Tⁿ| on `on`, and stays under `slack` times Lagrange's estimate.

    With `slack=None`, every valid bound will do.
    """

    slack: Any = field(default=2, kw_only=True)

    @property
    def task(self) -> str:
        limit = "Any valid bound will do."
        if self.slack is not None:
            limit = (
                f"It may be up to {self.slack} times the largest size that Lagrange's form of the remainder can have."
            )
            limit += " There, a sine or cosine may be bounded by 1." * self._has_waves
        return (
            f"Let T be the Taylor polynomial of order {self.order} at {self.place(self.at)} of {self.function}. "
            f"Give a number that bounds `|f - T|` there. {limit}"
        )

    @property
    def form(self) -> Form:
        if self.objective.parameters or not all(self.objective.on.span(x).bounded for x in self.objective.variables):
            raise InputError("a TaylorBound needs numbers for its parameters, and a bounded range for each variable")
        return Form(BOUND, self.objective.variables)

    def solution(self, timeout: float) -> str:
        return str(self._estimate(timeout)[1])

    def judge(self, answer: Array, timeout: float) -> Finding:
        bound = scalar(answer)
        try:
            verdict = check_taylor_bound(self.objective, self.at, self.order, answer.entries[0], timeout=timeout)
        except DomainError as error:
            return Finding.unsure(f"It could not be checked: {error}.")
        if (finding := Finding.unless_refuted(verdict)) is None:
            reason = f"At {place(witness_points(verdict)[0])}, the error is larger than this."
            return Finding.wrong(reason, *self._diagnose(bound, timeout))
        if finding is RIGHT and _may_restate(bound):
            return Finding.unsure("It may only restate f - T, and the question asks for a number.")
        if finding is not RIGHT or self.slack is None:
            return finding
        low, high = (end * constant(self.slack, "slack") for end in self._estimate(timeout))
        if self._under(bound, low, timeout) or self._within_textbook(bound, timeout):
            return RIGHT
        if self._under(bound, high, timeout):
            return Finding.unsure("It is very near the limit.")
        return Finding.wrong("It is a valid bound, but too large.", *(self._diagnose(bound, timeout) or ["not tight"]))

    def is_named(self, label: Label, written: Written, timeout: float) -> bool:
        """Books number the remainder by the order of T, or by the next."""
        variables = re.escape(f"({spelt(','.join(self.objective.variables))})")
        name, order = re.sub(variables, "", spelt(label.text)), rf"(?:\^?(?:{self.order}|{self.order + 1})|_n)?"
        error = rf"[RrEe]{order}|error|remainder|f-[TPp]{order}|[TPp]{order}-f"
        if re.fullmatch(r"B|(?:upper|error)?bound", name):
            return True
        if re.fullmatch(rf"(?:max|sup)?(?:{error}|\|(?:{error})\||abs\((?:{error})\))", name):
            # An error that is written out is at most its bound, and seldom equal to it.
            return label.sign != "=" or "-" not in name
        if label.sign != "<=":
            return False
        try:  # The error written out, or a finer bound on the way to the answer.
            finer, f = self.objective.read(label.text), self.objective
        except InputError:
            return False
        is_bound = check_taylor_bound(f, self.at, self.order, finer, timeout=timeout)
        return bool(is_bound) and self._under(finer.term - scalar(written.value), ZERO, timeout)

    def grounds(self, answer: Array, timeout: float) -> Grounds:
        return Grounds(self.objective)

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        estimate = self._estimate(timeout)[1]
        error = ends(self.expansion.error(timeout=timeout))[0]
        limit = None if self.slack is None else estimate * constant(self.slack, "slack")
        for name, slip in self._slips(estimate):
            is_loose = limit is not None and exceeds(slip, limit) and not self._within_textbook(slip, timeout)
            if is_loose or exceeds(error, slip):
                yield name, str(slip)

    def _estimate(self, timeout: float) -> tuple[Term, Term]:
        return ends(self.expansion.lagrange_bound(timeout=timeout))

    @property
    def _has_waves(self) -> bool:
        return any(term.op in _WAVES for term in subterms(self.objective.term))

    def _reach(self, name: str) -> Term:
        """How far a variable gets from the centre."""
        span, centre = self.objective.on.span(name), self.expansion.centre[name]
        assert span.low and span.high
        left, right = centre - span.low, span.high - centre
        return left if exceeds(left, right) else right

    def _within_textbook(self, bound: Term, timeout: float) -> bool:
        """Whether it is within the slack of Lagrange's form as textbooks estimate it, with |sin| ≤ 1 and |cos| ≤ 1."""
        if not self._has_waves:
            return False
        f, limit = self.objective, ZERO
        for names in combinations_with_replacement(f.variables, self.order + 1):
            divisor = math.prod(map(math.factorial, Counter(names).values()))
            limit += _envelope(reduce(derivative, names, f.term)) * mul(*map(self._reach, names)) / divisor
        limit *= constant(self.slack, "slack")
        if not limit.free:
            return self._under(bound, limit, timeout)
        if bound.free:
            raise Unclear("This formula could not be compared with the limit: give a number.")
        return not check(f"{limit} < {bound}", variables=f.variables, on=f.on, timeout=timeout)

    def _under(self, bound: Term, limit: Term, timeout: float) -> bool:
        f = self.objective
        if not bound.free:
            return not exceeds(bound, limit)
        return bool(check(f"{bound} <= {limit}", variables=f.variables, on=f.on, timeout=timeout))

    def _slips(self, estimate: Term) -> Iterator[tuple[str, Term]]:
        yield "factorial", estimate * math.factorial(self.order + 1)
        yield "factor 2", estimate / 2
        yield "sign", -estimate
        if len(names := self.objective.variables) == 1:
            yield "power", estimate / self._reach(names[0])

    def _diagnose(self, bound: Term, timeout: float) -> tuple[str, ...]:
        with suppress(Undecided):
            slips = () if bound.free else self._slips(self._estimate(timeout)[1])
            return tuple(name for name, slip in slips if alike((bound,), (slip,), [{}], 3))
        return ()


def _envelope(term: Term) -> Term:
    """A bound on |term| by the triangle inequality, with 1 for each sine and cosine."""
    if term.op in _WAVES:
        return ONE
    if term.op == "add":
        return add(*map(_envelope, summands(term)))
    if term.op == "mul":
        return mul(*map(_envelope, factors(term)))
    if term.op == "pow" and (term.args[1].integer or 0) > 0:
        return _envelope(term.args[0]) ** term.args[1]
    return apply("abs", term)


def _may_restate(bound: Term) -> bool:
    """|f − T| bounds itself. Like it, and unlike Lagrange's form, such a bound is a sum with more than powers in it."""

    def is_plain(term: Term) -> bool:
        return term.op in ("var", "add", "mul", "abs") or (term.op == "pow" and (term.args[1].integer or 0) > 0)

    sums = [term for term in subterms(bound) if term.op == "add"]
    return any(term.free and not is_plain(term) for term in subterms(*sums))
