"""Counterexamples: explicit meanings of all the symbols, that satisfy every assumption and break a claim."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import methodcaller
from typing import Any, Self

from flint import fmpq

from symgd.core import terms
from symgd.core.domain import Condition, Domain
from symgd.core.errors import DomainError, Undecided
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import at_every_index, constraints_of, require_meaningful, require_statement
from symgd.kernel.gram.evaluation import Evaluation, Model, Open, exact, whole
from symgd.kernel.gram.forms import BOUND, FIXED, OUTCOME, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows, Satisfied, Setting
from symgd.kernel.gram.splines import NOUGHT, Interpolant, Number
from symgd.kernel.gram.statements import (
    Both,
    Constraint,
    Curvature,
    Either,
    Every,
    Implies,
    Inequality,
    Quantified,
    Statement,
    Surely,
)
from symgd.kernel.gram.substitution import opened
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Rejected, Rule, require

UNDEFINED = (Rejected, ArithmeticError, LookupError, RecursionError, DomainError, Undecided)
"""What evaluation raises where it has no exact value to give."""
_TIMED = ("element", "number", "draw", "mean", "centre")
_NOW, _CLOCK = Ratio.symbol("t'"), "#t"


class Trial(Evaluation):
    """Each method yields the cases, of the unknowns and the draws, in which what it tests has not been shown."""

    def failing(self, test: Callable[[Self], object]) -> Iterator[Self]:
        try:
            cases = [] if test(self) else [self]
        except Open as fork:
            cases = (failed for case in self.cases(fork) for failed in case.failing(test))  # type: ignore[assignment]
        except UNDEFINED:
            cases = [self]
        yield from cases

    def doubts(self, s: Statement, truth: bool = True) -> Iterator[Self]:
        """That the statement has this truth value. What is undefined shows nothing, either way."""
        if isinstance(s, Both | Either | Implies):
            parts = [(s.given, not truth), (s.then, truth)] if isinstance(s, Implies) else [(p, truth) for p in s.parts]
            needs_all = isinstance(s, Both) == truth
            yield from (case for part in parts for case in self.doubts(*part)) if needs_all else self._any(parts)
        elif isinstance(s, Surely):
            there = self.but(draws={} if truth else self.model.outcome, world=object(), members={})
            yield from map(self._back, there.doubts(s.body, truth))
        elif isinstance(s, Quantified):
            for case, value in self.instances(s.name, s.sort) if isinstance(s, Every) == truth else self.witness(s):
                for failed in case.binding(s, value).doubts(s.body, truth):
                    yield failed.but(scalars=self.scalars, points=self.points)
        elif truth and (later := self._later(s)):
            yield from self.doubts(later)
        else:
            yield from self.failing(methodcaller("is_shown", s, truth, self.unknown()))

    def _any(self, parts: list[tuple[Statement, bool]]) -> Iterator[Self]:
        yield from (left for case in self.doubts(*parts[0]) for left in case._any(parts[1:])) if parts else [self]

    def _back(self, case: Self) -> Self:
        return self.but(signs=case.signs, members={})

    def witness(self, s: Quantified) -> list[tuple[Self, Any]]:
        value = self.value(self.model.witnesses[s])
        return [(self, value if s.sort == "point" else fmpq(whole(exact(*value))) if s.sort == "whole" else value[0])]

    def instances(self, name: str, sort: str) -> list[tuple[Self, Any]]:
        """Between them they cover every value."""
        if sort == "point":
            return [(self, tuple(self.unknown() for _ in self.fitted((), forms.atom("point", name))))]
        u, first = self.unknown(), self.model.horizon + 1
        beyond = self.but(signs={**self.signs, Condition(u, ">="): True}, members={**self.members})
        return [(self, u)] if sort == "real" else [*((self, fmpq(k)) for k in range(first)), (beyond, first + u)]

    def binding(self, s: Quantified, value: Any) -> Self:
        if s.sort == "point":
            return self.but(points={**self.points, (a := forms.atom("point", s.name)): self.fitted(value, a)})
        clock = {_CLOCK: value} if s.sort == "whole" and isinstance(value, terms.Term) else {}
        return self.but(scalars={**self.scalars, s.name: value, **clock})

    def _later(self, s: Statement) -> Statement | None:
        """An inequality that is linear in plain means follows from the same, surely, for those given time t."""
        if _CLOCK not in self.scalars or not isinstance(s, Inequality) or OUTCOME in s.form.free:
            return None
        means = (m[0] for m in s.form.terms if len(m) == 1 and m[0].kind == "mean" and not m[0].args[1])
        later: Any = {(a,): (forms.atom("mean", a.args[0], Ratio.symbol(_CLOCK)),) for a in means}
        form = Form((later.get(m, m), c) for m, c in s.form.terms.items())
        return Surely(Inequality(form, s.strict)) if later else None

    def is_shown(self, s: Any, truth: bool, u: Number) -> bool:
        if not isinstance(s, Curvature):
            return self.holds(s) == truth
        f, bound = self.atom(s.of), self.ratio(s.bound)
        if isinstance(f, Interpolant):
            return truth and all(self.decide(s.side * (bound - c), ">=") for c in (f.low, f.high))
        if truth:
            return all(p.is_curved(s.side, bound, u, self.decide) for p in f.splines)
        places = ((p, x) for p in f.splines for x in (*p.breaks, max(p.breaks, default=NOUGHT) + 1))
        return not all(p.is_curved(s.side, bound, x, self.decide) for p, x in places)

    def holds(self, s: Inequality | Constraint) -> bool:
        if isinstance(s, Constraint):
            return self.decide(self.ratio(s.ratio), s.relation)
        return self.decide(self.form(s.form), ">" if s.strict else ">=")

    def signs_for(self, cases: Iterator[Self]) -> Iterator[Sign]:
        """Premises for: no values of the unknowns fall into these cases."""
        for case in cases:
            require(case.signs, "an assumption fails, or the claim holds there")
            *others, last = (c if is_so else c.negated() for c, is_so in case.signs.items())
            yield Sign(last.negated().term, last.negated().relation, Domain(tuple(others)))


class Example(Model, Rule, eq=False):
    """A model of the setting in which a claim is defined and false."""

    def premises(self, claim: Not[Follows] | Not[Satisfied]) -> list[Claim]:
        require_statement(said := claim.of)
        at, statement = Trial(said.setting, self), Implies(Both(getattr(said, "needs", ())), Both(said.parts))
        try:
            return [*self.fits(said.setting), *at.signs_for(at.doubts(statement, False))]
        except (*UNDEFINED[1:], Open) as error:
            raise Rejected("the example leaves something without a value") from error

    def fits(self, setting: Setting) -> Iterator[Sign]:
        """Premises for: it is a model of the setting."""
        f, at = self.function, Trial(setting, self)
        self._require_meanings(at)
        for s in dict.fromkeys((*setting.region, *setting.statements)):
            yield from at.signs_for(at.doubts(s))
        if isinstance(f, Interpolant):
            needs = [*constraints_of(parts := [*forms.walk(*setting.sequences.values())])]
            require(not (self.members or self.tails or any(getattr(p, "held", ()) for p in parts)), "too much is asked")
            require(all(f.is_least(self.points[best]) for best in setting.minimizers), "not a minimiser")
            values = {name: Ratio(value) for name, value in self.scalars.items() if not name.startswith(BOUND)}
            yield from at_every_index((), (Constraint(n.ratio.substituted(values), n.relation) for n in needs))
            return
        for best in setting.minimizers:
            gap = forms.value(Vector.of(forms.atom("point", "f'"))) - forms.value(Vector.of(best))
            yield from at.signs_for(at.doubts(Every("f'", "point", Inequality(gap))))
        # By induction, each sequence goes on for ever, and stays within its tail.
        for case, t in at.but(draws={}, members={}).instances("t'", "whole"):
            for name, step in setting.sequences.items():
                yield from at.signs_for(case.failing(methodcaller("member", name, t + 1, isinstance(step, Vector))))

    def _require_meanings(self, at: Trial) -> None:
        setting = at.setting
        require(self.horizon > 0 and whole(fmpq(self.horizon)), "the horizon is out of range")
        require(all(self.scalars[name].q == 1 for name in setting.integers), "not a whole number")
        require(all(x and x == at.fitted(x, a) for a, x in self.points.items()), "the dimensions differ")
        for name, rows in self.matrices.items():
            height, width = (at.ratio(forms.length(side)) for side in setting.sizes[name])
            require(len(rows) == height and all(len(row) == width for row in rows), "the dimensions differ")
        for name, f in (("f", self.function), *((n, f) for n, fs in self.functions.items() for f in fs)):
            require(0 < f.dimension == len(at.fitted((), fn := forms.function(name))), "the dimensions differ")
            f.require_order(setting.order(fn))
        for name, formula in ((n, x) for n, xs in self.members.items() for choices in xs for x in choices):
            require_meaningful(setting, now := opened(formula, _NOW), bound={"t'": "whole"})
            random = [a for a in forms.atoms_in(now) if OUTCOME in a.free and a.kind in _TIMED]
            is_known = all(a.args[1:] == (_NOW, "state") for a in random)
            require(is_known and not (random and setting.kinds.get(name, FIXED) == FIXED), "it depends on the future")
