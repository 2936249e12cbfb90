"""Sums with one count, term by term. What telescopes is guessed from the goal, or else found by a trial."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, permutations
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, Fact, absorbed, identity, pose, split_index
from symgd.kernel.gram.forms import OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.logic import TermsOfSum
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution, mean
from symgd.kernel.theorems import Rejected, Theorem
from symgd.search.gram.algebra import diagonalised, gram
from symgd.search.gram.context import Context, unfolding
from symgd.search.gram.ends import Ends
from symgd.search.gram.meanings import replaced
from symgd.search.gram.spreading import added, apart, cleared, lowered, moving, pieces
from symgd.search.gram.steps import Found, Steps, Tactic
from symgd.wording.gram.roots import without_squared_roots

_MOST_POTENTIALS = 10


class Termwise:
    def __init__(self, steps: Steps, context: Context, goal: Inequality, count: Ratio, inner: Tactic) -> None:
        """`inner` proves one term."""
        self.steps, self.context, self.goal, self.count, self.inner = steps, context, goal, count, inner
        self.inside, self.index = context.setting.below(count, None, goal, *(k.inequality for k in context.known))
        (self.name,) = self.index.free
        self.ends = Ends(context, count, self.index)
        self.term, self.rest = apart(cleared(goal.form, count), count, self.index)
        self._tried: set[TermsOfSum] = set()

    def run(self) -> Found:
        """An identity is tried first, since a glance tells whether a guess fits it."""
        shifts = added(piece for piece in lowered(self.term, self.name) if self._is_in_term(piece))
        potentials = self.ends.potentials(self.rest) or [*self.ends.by_radii(self.rest)]
        uses_f = self.context.usable or any(known.general for known in self.context.known)
        likely = self._guesses(potentials or [*islice(self.ends.textbook(self.term + self.rest), bool(uses_f)), shifts])
        others = self._guesses([shifts, Form()])
        exact = (rule for rule in (*likely, *others) if not self._step(rule))
        return next(filter(None, map(self._by, chain(exact, likely, self._by_trial(), others))), None)

    def with_last_term(self) -> Form | None:
        """For differences with weights that vary, the goal with its last member kept, as summation by parts has it."""
        own = {a for piece in pieces(self.term) for a in forms.atoms_in(piece, closed=True)}
        back = Substitution({self.name: self.index - 1})
        later = added(
            p for p in pieces(self.term) if self.name in forms.free_in(*_members(p)) and _members(back(p)) <= own
        )
        weights = (piece for piece in pieces(later) if not self._is_in_term(back(piece)))
        if not any(weights) or any(self.ends.has_end(Form([(m, ONE)])) for m in self.rest.terms):
            return None
        squares, _ = diagonalised(gram(later))
        last = Form.total((w, forms.square(Vector(row.items()))) for w, row in squares[:1]) or later
        last = Substitution({self.name: self.count - 1})(last)
        is_kept = any(_members(piece) & _members(last) for piece in pieces(self.rest))
        return None if is_kept else cleared(self.goal.form, self.count) - last

    def _step(self, rule: TermsOfSum) -> Form:
        return rule.term.form + rule.fall(self.index, self.index + 1)

    def _rule(self, term: Form, potential: Form) -> TermsOfSum:
        return TermsOfSum(self.name, self.count, Inequality(term), _in_the_mean(potential, self.goal.form))

    def _guesses(self, potentials: Sequence[Form]) -> list[TermsOfSum]:
        found = []
        for potential in potentials if self.term else ():
            with contextlib.suppress(Rejected, ArithmeticError):
                rule = self._rule(Form(), potential)
                first = Substitution({self.name: ZERO})(rule.potential)
                left = self.rest - (rule.fall(ZERO, self.count) if self.ends.has_end(self.rest) else first)
                found.append(self._rule(self.term + self.ends.share(self.ends.within_radii(left)), potential))
        return found

    def _is_in_term(self, piece: Form) -> bool:
        return moving(piece, [self.name]) in {moving(other, [self.name]) for other in pieces(self.term)}

    def _by(self, rule: TermsOfSum) -> Found:
        if rule in self._tried:
            return None
        self._tried.add(rule)
        steps = self.steps.hinted(self._distances())
        may_be_strict = self.goal.strict and self.context.guarantees(Constraint(self.count - 1, ">="))
        for strict in (True, False) if may_be_strict else (False,):
            attempt = TermsOfSum(rule.name, rule.count, Inequality(rule.term.form, strict), rule.potential)
            if lemma := self.steps.summed(self.context, attempt, self.inner):
                return steps.using(self.context, self.goal, [lemma])
        return None

    def _distances(self) -> list[Vector]:
        """Those at the end of the sum, whose squares may be dropped."""
        return [Substitution({self.name: self.count})(v) for v in self._measured() or self._gaps()]

    def _measured(self) -> list[Vector]:
        """From the member at the index of each sequence to each point that the first member is measured from."""
        found = []
        for a in (a for form in self._known_ends() for a in form.atoms() if a.kind == "inner"):
            for start, other in permutations(map(Vector.of, a.args)):
                if self.ends.has_start(start) and not self.ends.has_start(other):
                    found.append(self.ends.from_start(start - other))
        return list(dict.fromkeys(found))

    def _known_ends(self) -> list[Form]:
        """The rest of the goal, and what is known of first members, with each norm squared."""
        known = [self.rest, *(k.inequality.form for k in self.context.particular)]
        norms = (a for a in forms.atoms_in(*known, *self.context.sequences.values(), closed=True) if a.kind == "norm")
        return [form for form in (*known, *(forms.square(a.args[0]) for a in norms)) if self.ends.has_start(form)]

    def _potentials(self, terms: Sequence[Form]) -> list[Form]:
        """Single terms at the index that might telescope."""
        found = [piece for term in terms for piece in lowered(term, self.name)]
        for piece in (piece for form in self._known_ends() for piece in pieces(forms.released(form))):
            if self.ends.has_start(piece) and not any(a.kind in ("norm", "root", "sum") for a in piece.atoms()):
                found.append(self.ends.from_start(piece))
        found += [self.ends.from_end(piece, False) for piece in pieces(self.rest) if self.ends.has_end(piece)]
        for known in (known for known in self.context.known if known.general):
            for name in forms.parameters(known.inequality.form) & self.context.integers.keys() - self.context.pinned:
                found += lowered(Substitution({name: self.index})(known.inequality.form), self.name)
        distances = (_in_the_mean(forms.square(v), self.goal.form) for v in self._gaps() if not self._measured())
        single = (_in_the_mean(moving(piece, [self.name]), self.goal.form) for piece in found if len(piece.terms) == 1)
        return list(islice(dict.fromkeys(v for v in (*single, *distances) if self.name in v.free), _MOST_POTENTIALS))

    def _gaps(self) -> list[Vector]:
        """From the least member of a recurrence in the term to the minimiser, also from the member before it."""
        members = [a for a in forms.atoms_in(self.term, closed=True) if a.kind == "element" and self.name in a.free]
        members, found = [a for a in members if a.args[0] in self.context.sequences], []
        for a in sorted(members, key=lambda a: split_index(a.args[1])[1])[:1]:
            places = (a.args[1] - back for back in (0, 1) if split_index(a.args[1])[1] >= back)
            found += [forms.element(a.args[0], k, a.args[2]) for k in places]
        return [x - best for x in found for best in self.ends.minimisers(self.rest)]

    def _by_trial(self) -> Iterator[TermsOfSum]:
        """The term is proved with the help of inequalities that are true only on average over the index: known sums,
        and that a potential falls at its mean rate. Their multipliers, if constant, say what is to be summed."""
        over = self.count.inverse()
        sums = (apart(cleared(k.inequality.form, self.count), self.count, self.index) for k in self.context.particular)
        # Each is a term, a rest and a potential, and says: term + fall + (rest - whole fall)/count >= 0 on average.
        averages = [(term, rest, Form()) for term, rest in sums if term]
        potentials = self._potentials([self.term, *(term for term, _, _ in averages)]) if self.term or averages else []
        averages += [(Form(), Form(), side) for potential in potentials for side in (potential, -potential)]
        if not (self.term or averages):
            return
        supposed = {}
        for term, rest, potential in averages:
            with contextlib.suppress(Rejected, ArithmeticError):
                rule = self._rule(term, potential)
                form = self._step(rule) + (rest - rule.fall(ZERO, self.count)).scaled(over)
                supposed[Inequality(form)] = term, rest, potential
        goal = Inequality(self.term + self.rest.scaled(over))
        context = self.context.within(self.inside).supposing("", *supposed)
        if not supposed:
            yield self._rule(goal.form, Form())
        elif found := self.steps.hinted(self._distances()).direct(context, goal):
            yield from self._read(found.theorem, supposed, context)

    def _read(self, theorem: Theorem, supposed: Mapping[Inequality, Any], context: Context) -> Iterator[TermsOfSum]:
        while not isinstance(theorem.rule, Certificates) and theorem.premises:
            theorem = theorem.premises[0]
        if not isinstance(theorem.rule, Certificates) or not supposed.keys() <= set(theorem.claim.setting.assumed):
            return
        setting, rule = theorem.claim.setting, theorem.rule
        posed = pose(setting, theorem.claim.goals[0], rule.signs, rule.floors)
        for _, certificate in rule.cases:
            problem, slack, _ = identity(posed, certificate)
            facts = {Fact("given", (problem.given[setting.assumed.index(s)],)): parts for s, parts in supposed.items()}
            used = [(without_squared_roots(m), facts[fact]) for m, fact in certificate.facts if fact in facts]
            if any(self.name in forms.parameters(m) for m, _ in used):
                continue
            term, rest, potential = (Form.total((-m, parts[i]) for m, parts in used) for i in range(3))
            left = self.rest + rest - self._rule(Form(), potential).fall(ZERO, self.count)
            share = absorbed(unfolding(context, self.term)(left.scaled(self.count.inverse())), problem.held)
            share = Form((m, replaced(c, certificate.where)) for m, c in share.terms.items())
            others = [fact for fact in certificate.facts if fact[1] not in facts]
            share -= self._fixed(problem, Certificate(tuple(others), certificate.squares), slack)
            share = Form((m, without_squared_roots(c)) for m, c in share.terms.items())
            yield self._rule(self.term + term + forms.released(share), potential)

    def _fixed(self, problem: Any, certificate: Certificate, slack: Ratio) -> Form:
        """The parts of a certificate that do not depend on the index. They are used once, after summing."""
        parts = [fact.state(problem).form.scaled(m) for m, fact in certificate.facts]
        parts += [(forms.square(s) if isinstance(s, Vector) else s * s).scaled(w) for w, s in certificate.squares]
        return added(part for part in (*parts, Form.of(slack)) if self.name not in part.free)


def _members(part: Form) -> frozenset[Atom]:
    """What a term is about, apart from its weight: its atoms, or else the latest member of a scalar sequence."""
    atoms = frozenset(part.atoms())
    numbers = [a for a in forms.atoms_in(part, closed=True) if a.kind == "number"]
    return atoms or frozenset(sorted(numbers, key=lambda a: split_index(a.args[1])[1])[-1:])


def _in_the_mean(potential: Form, goal: Form) -> Form:
    """Where the goal is about expectations, so is the potential."""
    return mean(potential, ZERO) if OUTCOME in potential.free - goal.free else potential
