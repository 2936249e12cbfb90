"""Covering the allowed parameter values with certificates, one sample at a time."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from numpy.linalg import LinAlgError

from symgd.core.budget import Budget
from symgd.kernel.gram.certificates import Certificate, Fact, Problem, identity
from symgd.kernel.gram.forms import Form, Held, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio, Values
from symgd.kernel.gram.setting import Region
from symgd.kernel.gram.statements import Constraint
from symgd.kernel.theorems import Rejected
from symgd.search.gram import leaning, linear, semidefinite
from symgd.search.gram.algebra import completed, solved_for
from symgd.search.gram.barring import kinds_in
from symgd.search.gram.candidates import Candidates
from symgd.search.gram.context import Context
from symgd.search.gram.costs import Priced, cost_of_certificate, prices
from symgd.search.gram.meanings import Where, in_order, is_inexact, meanings, rationalising
from symgd.search.gram.names import symbols_of
from symgd.search.gram.samples import Sampler, boundaries, inside, left_out, nudged
from symgd.search.gram.signs import Signs, covered, implies, shortened

_ROUNDS = 14
_PROBES = 40
_FEW_PIECES, _FEW_HELD = 2, 3
_FEW_TERMS, _MOST_TERMS = 8, 70


@dataclass(frozen=True)
class Means:
    """What a certificate may hold, besides the facts that the setting allows."""

    squares: bool = True
    limit: int | None = None
    """The most facts that it may count as."""
    hints: tuple[Vector, ...] = ()
    slack: bool = True
    """Whether a function of the parameters may be dropped."""
    averages: bool = True
    """Whether a proof may take the mean of what holds at every outcome."""
    guess: Certificate | None = None
    """The only one to try."""


@dataclass(frozen=True, eq=False)
class Checked:
    certificate: Certificate
    problem: Problem
    """With the parameters replaced."""
    valid: Region
    cost: int

    def condition(self, region: Region) -> Region:
        """What must be added to the region for it to be valid."""
        poles = (Constraint(p, "!=") for sign in self.valid for p, exponent in sign.ratio.factors()[1] if exponent < 0)
        added = tuple(sign for sign in self.valid[: len(self.certificate.where)] if not implies(region, sign))
        for sign in (*poles, *self.valid):
            added += () if implies(region + added, sign) else (sign,)
        return added


def ordered(names: Iterable[str], bounds: Sequence[Ratio]) -> list[str]:
    """Bounds on curvature first, since the ranges of the others are given in terms of them. Held values go last."""
    first = [name for bound in bounds for name in bound.free]

    def place(name: str) -> int:
        is_value = isinstance(name, Held) and name.atom.kind not in ("power", "root")
        return first.index(name) if name in first else len(first) + is_value

    return sorted(names, key=lambda name: (place(name), name))


class Covering:
    def __init__(self, budget: Budget, problem: Problem, context: Context, costs: Sequence[int], means: Means) -> None:
        """`costs` are those of the first given inequalities."""
        self.budget, self.problem, self.means = budget, problem, means
        self.reasons, self.barred, self.costs = context.reasons, context.barred, costs
        self.usable = tuple(dict.fromkeys(c.curvature for c in context.usable))
        self.cases: list[Checked] = []
        self._base: Where = ()
        """The replacements that hold all over the region."""
        self.stuck: Values | None = None
        """A sample at which no certificate was found, and so a likely place for a counterexample."""
        self._probes: list[Values] | None = None
        self._rng = random.Random(0)
        self._candidates: dict[Where, tuple[Candidates, list[Signs]]] = {}
        bounds = [c.bound for c in sorted(self.usable, key=lambda c: -c.side)]
        parts = [problem.goal.form, *(k.form for k in problem.given), *(s.ratio for s in problem.region)]
        self.names = ordered(symbols_of(*parts, *bounds, *means.hints) | {a.name for a in problem.held}, bounds)

    def run(self) -> list[Checked] | None:
        """Given inequalities between numbers narrow the region only where that is needed, and then count as used."""
        posed = self.problem
        if self.means.guess:
            case = self._checked(self.means.guess)
            return [case] if case and self._covers([case]) else None
        if not (numeric := leaning.numeric(posed)):
            return self._run()
        region = tuple(sign for sign in posed.region if sign not in numeric)
        is_scalar, is_held = posed.goal.form.ratio is not None, leaning.shares_held_names(posed, numeric)
        self.problem = replace(posed, region=region)
        if not is_held or (is_scalar and not self.means.slack):
            if (found := self._run()) is not None or not (is_scalar and self.means.slack):
                return found
        elif is_scalar and (found := self._linear_in_members()):
            return found
        self.problem = replace(posed, region=(*region, *leaning.connected(posed, numeric)))
        self.cases, self._probes, self._candidates = [], None, {}
        if not (cases := self._run()):
            return cases
        needed = leaning.fewest(region, self.problem.region[len(region) :], [case.valid for case in cases])
        marked = [self._leaning_on(case, [numeric[sign] for sign in needed]) for case in cases]
        return [case for case in marked if case] if all(marked) else None

    def _linear_in_members(self) -> list[Checked] | None:
        """A claim about numbers as a sum of the given ones, which reads better than an appeal to z3."""
        for values in self._sampler(()).generic(2, self._rng):
            with contextlib.suppress(ArithmeticError):
                candidates = Candidates(replace(self.problem, curvatures=self.usable), (), self.reasons, self.costs)
                facts = candidates.stated(Fact("given", (known,)) for known in self.problem.given)
                found = linear.by_members(self.problem.goal, facts, {}, values, self.means.limit, self.means.slack)
                case = found and self._checked(found)
                return [case] if case and self._covers([case]) else None
        return None

    def _leaning_on(self, case: Checked, places: Sequence[int]) -> Checked | None:
        """With these given inequalities listed, at the multiplier 0."""
        listed = {fact for _, fact in case.certificate.facts}
        facts = (Fact("given", (case.problem.given[place],)) for place in places)
        more = tuple((ZERO, fact) for fact in facts if fact not in listed)
        return self._checked(replace(case.certificate, facts=case.certificate.facts + more))

    def _sampler(self, where: Where, marks: Iterable[Constraint] = ()) -> Sampler:
        names, region = (
            [name for name in self.names if name not in dict(where)],
            _restricted(self.problem.region, where),
        )
        known = meanings(names, where)
        return Sampler(in_order(names, known, region) if known else names, region, (), marks, known)

    def _run(self) -> list[Checked] | None:
        squares = completed(self.problem.goal.form) if self.means.squares else ()
        plain = self._checked(Certificate(squares=squares or ()))
        if plain and covered(self.problem.region, [plain.valid]):
            return [plain]
        self._base = rationalising(self.problem)
        for _ in range(_ROUNDS):
            sample = self._sample(self._base)
            if sample is None:
                if not self._covers(self.cases):
                    # No point is known to be left out, so it may only be that the conditions are too long for z3.
                    self.cases = [self._shortened(case) for case in self.cases]
                return self._needed() if self._covers(self.cases) else None
            found = []
            with contextlib.suppress(ArithmeticError, LinAlgError, Rejected):
                for case in self._cases(*sample):
                    # z3 is quick on short polynomials. Long ones must first pass the probes.
                    is_short = _length(case.certificate) <= _FEW_TERMS and not self.cases
                    if (is_short or not self._missed(case)) and self._covers([*self.cases, case]):
                        self.cases.append(case)
                        return self._needed()
                    found.append(case)
                    if not self._missed(case):
                        break
            if not found:
                self.stuck = sample[1]
                return None
            self.cases.append(min(found, key=lambda c: (len(self._missed(c)) + 2) * (_length(c.certificate) + 20)))
            self._probes = self._missed(self.cases[-1])
        return None

    def _missed(self, case: Checked) -> list[Values]:
        """The probes, which are generic points not yet covered, that this case would leave uncovered."""
        if self._probes is None:
            points = self._sampler(self._base).generic(_PROBES, self._rng, wide=True)
            self._probes = [_completed(values, self._base) for values in points]
        signs = [sign for sign in case.valid if sign.ratio.names]
        return [values for values in self._probes if not inside(signs, values)]

    def _covers(self, cases: Sequence[Checked]) -> bool:
        self.budget.check()
        return covered(self.problem.region, [case.valid for case in cases])

    def _shortened(self, case: Checked) -> Checked:
        self.budget.check()
        return replace(case, valid=shortened(self.problem.region, case.valid))

    def _needed(self) -> list[Checked]:
        cases = list(self.cases)
        for case in self.cases[:-1]:
            if self._covers(fewer := [c for c in cases if c is not case]):
                cases = fewer
        return cases

    def _checked(self, certificate: Certificate) -> Checked | None:
        with contextlib.suppress(Rejected, ArithmeticError):
            problem, rest, valid = identity(self.problem, certificate)
            case = Checked(certificate, problem, valid, cost_of_certificate(certificate, prices(problem, self.costs)))
            if (self.means.limit is None or case.cost <= self.means.limit) and (self.means.slack or not rest):
                return case
        return None

    def _sample(self, where: Where) -> tuple[Where, Values] | None:
        """A point not yet covered, generic but for the equations that come with it."""
        region, pieces = _restricted(self.problem.region, where), []
        for case in self.cases:
            with contextlib.suppress(ZeroDivisionError):
                pieces.append(_restricted(case.valid, where))
        names = [name for name in self.names if name not in dict(where)]
        edges = boundaries(chain(region, *pieces))
        rounded = [sign for sign in region if sign.relation == "==" and any(map(is_inexact, sign.ratio.held))]
        interior = (*region, *(Constraint(edge, "!=") for edge in edges if edge not in boundaries(rounded)))

        def first(points: Iterable[Values]) -> tuple[Where, Values] | None:
            for values in points:
                if inside(interior, values) and not any(inside(piece, values) for piece in pieces):
                    return where, _completed(values, where)
            return None

        if where == self._base and (found := first(sorted(self._probes or (), key=_extremity))):
            return found
        if found := first(self._sampler(where, chain(*pieces)).generic(8, self._rng)):
            return found
        if len(pieces) > _FEW_PIECES:
            # A point outside the shortened pieces is much quicker to find, and usually has a neighbour that will do.
            model = left_out(names, region, [shortened(region, piece) for piece in pieces])
            if model is not None and (found := first(nudged(model, self._rng))):
                return found
        if (model := left_out(names, interior, pieces)) is not None:
            return first(chain(nudged(model, self._rng), [model]))
        if (model := left_out(names, region, pieces)) is None:
            return None
        for edge in sorted((e for e in edges if not e.at(model)), key=lambda e: len(repr(e))):
            for name in reversed(names):
                with contextlib.suppress(ZeroDivisionError):
                    solved = solved_for(edge, name)
                    on_edge = solved is not None and solved.at(model) == model[name]
                    if solved is not None and on_edge and (found := self._sample((*where, (name, solved)))):
                        return found
        return None

    def _cases(self, where: Where, values: Values) -> Iterator[Checked]:
        """Certificates that hold at the sample, the most readable first."""
        if where not in self._candidates:
            asked, hints = [Signs(self.problem.region)], self.means.hints
            problem = replace(self.problem, curvatures=self.usable, known=asked[0])
            for name, replacement in where:
                change = problem.change(name, replacement)
                asked.append(Signs(tuple(Constraint(change(s.ratio), s.relation) for s in problem.region)))
                problem, hints = problem.where(name, replacement, asked[-1]), tuple(map(change, hints))
            self._candidates[where] = Candidates(problem, hints, self.reasons, self.costs), asked
        (candidates, asked), seen = self._candidates[where], set()
        if not symbols_of(*candidates.forms) <= values.keys():
            return  # At a particular index a sum is written out, and its terms have no values in the sample.
        for certificate in self._proposals(candidates, values):
            self.budget.check()
            if certificate is not None and certificate not in seen and _length(certificate) <= _MOST_TERMS:
                seen.add(certificate)
                signs = tuple(sign for known in asked for sign in known.granted)
                if case := self._checked(replace(certificate, where=where, signs=signs)):
                    yield from [case] if inside(case.valid, values) else []

    def _proposals(self, candidates: Candidates, values: Values) -> Iterator[Certificate | None]:
        goal, limit, slack = candidates.problem.goal, self.means.limit, self.means.slack

        def usable(facts: Iterable[Fact]) -> dict[Fact, Priced]:
            facts = (f for f in facts if self.barred.isdisjoint(kinds_in(f))) if self.barred else facts
            stated = candidates.stated(facts).items()
            return {f: s for f, s in stated if inside(s.provided, values) and (limit is None or s.cost <= limit)}

        def listed(roots: Iterable[Vector | Form]) -> dict[Vector | Form, Form]:
            return {root: candidates.squared(root) for root in roots if self.means.squares}

        def by_listed_squares(
            facts: Iterable[Fact], roots: Iterable[Vector | Form], rng: random.Random | None = None
        ) -> Certificate | None:
            return linear.certificate(goal, usable(facts), listed(roots), values, limit, rng, slack)

        def by_any_squares(facts: Iterable[Fact], sparse: bool) -> Iterator[Certificate]:
            if sum(a.kind in ("value", "inner", "norm") for a in candidates.problem.held) > _FEW_HELD:
                return iter(())  # Exact elimination in so many names could take minutes.
            return semidefinite.certificates(candidates, usable(facts), values, self.budget, sparse)

        if leaning.has_members(goal.form.terms.get((), ZERO)):
            yield linear.by_members(
                goal, usable(candidates.plain()), listed(candidates.few_squares), values, limit, slack
            )
        if not self.means.squares:
            yield by_listed_squares(candidates.plain(), ())
            return
        yield Certificate(squares=completed(goal.form) or ())
        # With a single parameter, which only sets the scale, a rounded solution holds everywhere.
        if candidates.is_large and len(self.names) <= 1:
            yield from by_any_squares(candidates.backward(), sparse=False)
            yield from by_any_squares(candidates.sharp(), sparse=False)
        if len(candidates.points) > 2:
            yield by_listed_squares(candidates.along(), candidates.few_squares)
        yield by_listed_squares(candidates.plain(), candidates.few_squares)
        both = [*candidates.plain(), *candidates.sharp()]
        if candidates.is_large:
            yield by_listed_squares(both, candidates.few_squares)
        else:
            yield by_listed_squares(candidates.plain(), candidates.squares)
            yield (cheapest := by_listed_squares(both, candidates.squares))
            yield by_listed_squares(candidates.sharp(), candidates.squares) if cheapest else None
            # Where the claim has room to spare, another vertex may hold on more of the region.
            for _ in range(6 if cheapest and limit is None else 0):
                yield by_listed_squares(both, candidates.squares, self._rng)
        yield from by_any_squares(candidates.sharp(), sparse=not candidates.is_large)
        if candidates.is_large:
            yield by_listed_squares(both, candidates.squares)
        if limit is not None:
            yield from by_any_squares(candidates.plain(), sparse=True)
        if len(candidates.sharp(near=False)) > len(candidates.sharp()):
            yield from by_any_squares(candidates.sharp(near=False), sparse=not candidates.is_large)


def _length(certificate: Certificate) -> int:
    """The most terms in one multiplier. A long one holds z3 up, and rarely covers much."""
    weights = (weight for weight, _ in (*certificate.facts, *certificate.squares))
    return max((len(weight.terms()) + len(weight.denominator.terms()) for weight in weights), default=0)


def _restricted(region: Region, where: Where) -> Region:
    for name, replacement in where:
        region = tuple(Constraint(s.ratio.substituted({name: replacement}), s.relation) for s in region)
    return (*region, *(Constraint(replacement.denominator, "!=") for _, replacement in where[-1:]))


def _completed(values: Values, where: Where) -> Values:
    for name, replacement in reversed(where):
        values = {**values, name: replacement.at(values)}
    return values


def _extremity(values: Values) -> float:
    return sum(abs(math.log(abs(int(v.p))) - math.log(int(v.q))) for v in values.values() if v)
