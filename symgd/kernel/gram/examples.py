"""Counterexamples: explicit meanings of all the symbols, that satisfy every assumption and break a claim."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import permutations
from typing import Any, Self

from flint import fmpq

from symgd.core import terms
from symgd.core.domain import Condition, Domain
from symgd.core.exceptions import DomainError, Undecided
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms, statements
from symgd.kernel.gram.definedness import constraints_of, require_meaningful, require_statement
from symgd.kernel.gram.evaluation import NOUGHT, Evaluation, Interpolant, Model, Number, Open, whole
from symgd.kernel.gram.forms import BOUND, FIXED, OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows, Satisfied, Setting, at_every_index
from symgd.kernel.gram.statements import Both, Constraint, Either, Every, Implies, Inequality, Quantified, Surely
from symgd.kernel.gram.substitution import opened
from symgd.kernel.theorems import Claim, Not, Rejected, Rule, require

UNDEFINED = (Rejected, ArithmeticError, LookupError, RecursionError, DomainError, Undecided)
"""What evaluation raises where it has no exact value to give."""
_TIMED = ("element", "number", "draw", "mean", "centre")
_NOW, _CLOCK = Ratio.symbol("t'"), "#t"


class Trial(Evaluation):
    """Each method yields the cases, of the unknowns and the draws, in which what it tests has not been shown."""

    def split(self, test: Callable[[Self], Iterable[Self]]) -> Iterator[Self]:
        """What the test yields, in cases that are narrow enough for it to start. What is undefined shows nothing."""
        try:
            cases = test(self)
        except Open as fork:
            cases = (left for case in self.cases(fork) for left in case.split(test))
        except UNDEFINED:
            cases = [self]
        yield from cases

    def doubts(self, s: Any, truth: bool = True) -> Iterator[Self]:
        """That the statement has this truth value."""
        if isinstance(s, Both | Either | Implies):
            parts = [(s.given, not truth), (s.then, truth)] if isinstance(s, Implies) else [(p, truth) for p in s.parts]
            if isinstance(s, Both) == truth:
                return (case for part in parts for case in self.doubts(*part))
            return reduce(lambda cases, part: (c for case in cases for c in case.doubts(*part)), parts, iter([self]))
        if isinstance(s, Surely):
            there = self.but(draws={} if truth else self.model.outcome, world=object(), members={})
            return (self.but(signs=case.signs, members={}) for case in there.doubts(s.body, truth))
        if isinstance(s, Quantified) and isinstance(s, Every) == truth:
            return (left for case, value in self.instances(s.name, s.sort) for left in case._at(s, value, truth))
        if isinstance(s, Quantified):
            return self.split(lambda case: case._at(s, case.witness(s), truth))
        if truth and (later := self._later(s)):
            return self.doubts(later)
        u = self.unknown()
        return self.split(lambda case: [] if case.is_shown(s, truth, u) else [case])

    def _at(self, s: Quantified, value: Any, truth: bool) -> Iterator[Self]:
        cases = self.binding(s, value).doubts(s.body, truth)
        return (case.but(scalars=self.scalars, points=self.points) for case in cases)

    def witness(self, s: Quantified) -> Any:
        value = self.value(self.model.witnesses[s])
        return value if s.sort == "point" else fmpq(whole(value[0])) if s.sort == "whole" else value[0]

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

    def _later(self, s: statements.Statement) -> Surely | None:
        """An inequality that is linear in plain means follows from the same, surely, for those given time t."""
        if _CLOCK not in self.scalars or not isinstance(s, Inequality) or OUTCOME in s.form.free:
            return None
        later: Any = {}
        for a in (m[0] for m in s.form.terms if len(m) == 1):
            for mean, *other in permutations(a.args) if a.kind == "inner" else [(a,)]:
                if mean.kind in forms.MEANS and not mean.args[1]:
                    body = forms.inner(mean.args[0], Vector.of(*other)) if other else mean.args[0]
                    later[a,] = (forms.atom("mean", body, Ratio.symbol(_CLOCK)),)
        form = Form((later.get(m, m), c) for m, c in s.form.terms.items())
        return Surely(Inequality(form, s.strict)) if later else None

    def is_shown(self, s: Any, truth: bool, u: Number) -> bool:
        if not isinstance(s, statements.Curvature):
            return self.holds(s) == truth
        f, bound = self.atom(s.of), self.ratio(s.bound)
        if isinstance(f, Interpolant):
            return truth and all(self.decide(s.side * (bound - c), ">=") for c in (f.low, f.high))
        if truth:
            return all(p.is_curved(s.side, bound, u, self.decide) for p in f.splines)
        places = ((p, x) for p in f.splines for x in (*p.breaks, max(p.breaks, default=NOUGHT) + 1))
        return not all(p.is_curved(s.side, bound, x, self.decide) for p, x in places)

    def holds(self, s: Any) -> bool:
        if isinstance(s, Constraint):
            return self.decide(self.ratio(s.ratio), s.relation)
        return self.decide(self.form(s.form), ">" if s.strict else ">=")

    def signs_for(self, cases: Iterator[Self]) -> Iterator[Sign]:
        """Premises for: no values of the unknowns fall into these cases."""
        for case in cases:
            require(case.signs, "an assumption fails, or the claim holds there")
            *others, last = (c if is_so else c.negated() for c, is_so in case.signs.items())
            yield Sign(last.negated().term, last.negated().relation, Domain(tuple(others)))


def minimality(best: Atom) -> Every:
    """A point has the size of the function whose name it bears."""
    gap = forms.value(Vector.of(forms.atom("point", "f'"))) - forms.value(Vector.of(best))
    return Every("f'", "point", Inequality(gap))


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
        yield from at.signs_for(at.doubts(Both(tuple(map(minimality, setting.minimizers)))))
        # By induction, each sequence goes on for ever, and stays within its tail.
        for case, t in at.but(draws={}, members={}).instances("t'", "whole"):
            for name, step in setting.sequences.items():
                member = (name, t + 1, isinstance(step, Vector))
                yield from at.signs_for(case.split(lambda there: [] if there.member(*member) else [there]))  # noqa: B023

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
