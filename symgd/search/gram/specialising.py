"""The cases of general assumptions and results that bear on a goal, each as a theorem."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Vector
from symgd.kernel.gram.logic import Lemma, Specialised, Unpacked
from symgd.kernel.gram.setting import Satisfied
from symgd.kernel.gram.statements import Both, Constraint, Curvature, Either, Inequality, Some, Statement
from symgd.kernel.theorems import Rejected, Theorem
from symgd.search.gram import signs
from symgd.search.gram.algebra import zero_in
from symgd.search.gram.clauses import Binding, Clause, clauses, is_membership, substitution
from symgd.search.gram.context import (
    CONTINUITY,
    MINIMALITY,
    PL,
    PROJECTION,
    PROX,
    REASONS,
    SUBGRADIENT,
    Context,
    Stated,
)
from symgd.search.gram.linking import linked
from symgd.search.gram.matching import Matching
from symgd.search.gram.matrices.laws import is_attained, is_law
from symgd.search.gram.matrices.words import has_matrices
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.recalling import available, generalised, invariant, recalled
from symgd.search.gram.scenes import AT_A_POINT, Scene, scene_of
from symgd.search.gram.statements import is_met

__all__ = ["BRANCHES", "LEAVES", "Case", "Specialiser", "available", "recalled"]
LEAVES, BRANCHES = (Inequality, Constraint, Curvature), (Either, Some)
_MOST_OF_ONE, _MOST = 16, 48
_DEEPEST_GUARD = 3
_LOCAL = (CONTINUITY, PL, PROJECTION, PROX, SUBGRADIENT)
"""Facts that proofs take only at the points that they speak of anyway."""
_LIGHT = ("point", "minimizer", "inner", "function", "matrix")


class Case(NamedTuple):
    """A case of a statement that is not yet known to meet its conditions."""

    source: Stated
    clause: Clause
    binding: Binding
    statement: Statement

    @staticmethod
    def of(source: Stated, clause: Clause, binding: Binding) -> Case:
        return Case(source, clause, binding, substitution(binding)(clause.conclusion))

    @property
    def guards(self) -> tuple[Statement, ...]:
        return tuple(substitution(self.binding)(self.clause.guards))


class Specialiser:
    def __init__(self, prover: Proving, context: Context) -> None:
        self.prover, self.context = prover, context
        self.origins: dict[Stated, Theorem | None] = {}
        """The earlier result, if any, behind each statement that may be used."""
        for stated in available(context):
            key = stated.theorem, tuple(context.integers)
            if stated.general and key not in prover.memory:
                prover.memory[key] = generalised(stated, stated.theorem.claim.setting)  # type: ignore[union-attr]
            self.origins[prover.memory[key] if stated.general else stated] = stated.theorem

    def candidates(self, scene: Scene, kinds: tuple[type, ...], further: Sequence[Vector] = ()) -> list[Case]:
        """Of each clause, those that bring in the fewest new atoms."""
        found = []
        for stated in (stated for stated in self.origins if not is_attained(stated.statement)):
            for clause in (c for c in clauses(stated.statement) if isinstance(c.conclusion, kinds) and not is_law(c)):
                self.prover.budget.check()
                if is_membership(clause.conclusion) and not scene.asks_for(clause.conclusion):
                    continue
                ranked, is_choosy = (
                    {},
                    stated.reason == MINIMALITY or any(isinstance(g, Inequality) for g in clause.guards),
                )
                for binding in Matching(clause, scene, () if stated.reason in _LOCAL else further).bindings():
                    if is_choosy and not scene.rare.isdisjoint(binding.values()):
                        continue
                    with contextlib.suppress(ArithmeticError, Rejected):
                        case = Case.of(stated, clause, binding)
                        if (rank := self._rank(case, scene, further)) is not None:
                            ranked[case.statement, case.guards] = rank, case
                best = sorted(ranked.values(), key=lambda pair: pair[0])
                found += [case for _, case in best[: _MOST_OF_ONE * (1 + bool(further))]]
        return found

    def _rank(self, case: Case, scene: Scene, further: Sequence[Vector]) -> tuple[int, int, int] | None:
        """Least is best. None if it says nothing, or if a side condition is sought that it does not speak of."""
        statement = scene.unfold(case.statement)
        if isinstance(statement, Inequality) and not statement.form and not statement.strict:
            return None
        if isinstance(statement, Constraint) and not statement.ratio.names and is_met(statement):
            return None
        outer = list(statement.form.atoms()) if isinstance(statement, Inequality) else []
        outer += [a for a in forms.atoms_in(*outer, closed=True) if a.kind == "unit"]
        if (self.prover.level and outer and scene.own.isdisjoint(outer)) or case.statement in case.guards:
            return None
        heavy = [a for a in forms.atoms_in(statement, closed=True) if a.kind not in _LIGHT]
        new = [a for a in heavy if a not in scene.atoms]
        astray = {a.args[0] for a in new if a.kind in AT_A_POINT}.difference(scene.places, further)
        # All pairs of points are too many to bring in new points, or distances unless the goal is about lengths.
        is_spare = any(a.kind == "norm" for a in new) and any(a.kind == "value" for a in heavy)
        is_spare = is_spare and not further and not scene.has_lengths
        if sum(isinstance(name, Atom) for name in case.binding) > 1 and (is_spare or (astray and further)):
            return None
        return len(astray), -any(a in scene.own for a in heavy), len(new)

    def leaves(self, scene: Scene, further: Sequence[Vector] = ()) -> list[tuple[Stated, Proved]]:
        """The comparisons and bounds that match the scene, and then those that match what these have added to it."""
        found: dict[Statement, tuple[Stated, Proved]] = {}
        spoken = set(scene.atoms)
        for again in (False, True):
            cases = [c for c in self.candidates(scene, LEAVES, () if again else further) if c.statement not in found]
            for case in cases:
                is_wanted = len(found) < _MOST * (1 + bool(further)) and case.statement not in found
                if is_wanted and (proved := self.proved(case)):
                    found[case.statement] = case.source, proved
            known = set(scene.atoms)
            scene.add(*found)
            if all(a in known or a.kind == "inner" for a in scene.atoms):
                break
        return [found[statement] for statement in linked(self.context, scene, spoken, list(found))]

    def whole(self, statement: Statement) -> Proved | None:
        """One of the statements themselves."""
        for stated in (stated for stated in self.origins if stated.statement == statement):
            if found := self.proved(Case(stated, Clause(statement), {}, statement)):
                return replace(found, cost=stated.cost)
        return None

    def equations(self, goal: Inequality) -> list[Inequality]:
        """The cases that may say that two vectors are equal."""
        kept = {s: o for s, o in self.origins.items() if any(map(_is_equation, clauses(s.statement)))}
        narrower = copy.copy(self)
        narrower.origins = kept
        cases = narrower.candidates(scene_of(self.context, goal), (Inequality,)) if kept else []
        return [case.statement for case in cases if _is_equation(case.clause) and self.proved(case)]  # type: ignore[misc]

    def proved(self, case: Case) -> Proved | None:
        """If its conditions can be shown."""
        context, source = self.context, case.source
        key = context.setting, source, case.clause, case.clause.path(case.binding), context.reasons, context.known
        if key not in self.prover.memory:
            self.prover.memory[key] = None  # So that it is not used to show its own conditions.
            with contextlib.suppress(Rejected, ArithmeticError):
                self.prover.memory[key] = self._proved(case)
        return self.prover.memory[key]

    def _proved(self, case: Case) -> Proved | None:
        context, source, parts = self.context, case.source, []
        # The conditions of a definition are side conditions. Those of any other statement need a reason.
        allowed = replace(context, reasons=REASONS) if source.reason else context
        guards = sorted(case.guards, key=lambda guard: not isinstance(guard, Constraint))
        if has_matrices(case.clause.guards) and not (is_law(case.clause) or _is_named(case.binding)):
            return None
        for guard in guards:
            if (found := self.guard(allowed, guard)) is None:
                return None
            parts.append(found)
        lemmas = [(Lemma(source.theorem.claim), source.theorem)] if source.theorem else []
        origin = self.origins[source]
        whole = Proved(recalled(context.setting, source.statement, *lemmas), 0, frozenset([origin] if origin else []))
        if not case.clause.steps:
            return whole
        rule = Specialised(source.statement, case.clause.path(case.binding))
        statement, needs = rule.followed(context.setting)
        for need in needs:
            if isinstance(need, Satisfied) and isinstance(need.statement, Both):
                parts += [found] if (found := self.guard(allowed, need.statement)) else []
        return self.prover.by(context, Satisfied(context.setting, statement), rule, whole, *parts)

    def guard(self, context: Context, guard: Statement) -> Proved | None:
        setting, memory = context.setting, self.prover.memory
        claim = Satisfied(setting, guard)
        if guard in setting.statements:
            return Proved(recalled(setting, guard))
        if isinstance(guard, Both):
            parts = [self.guard(context, part) for part in guard.parts]
            return self.prover.by(context, claim, Unpacked(), *parts) if all(parts) else None  # type: ignore[arg-type]
        is_plain = isinstance(guard, Constraint) and not guard.ratio.held
        if isinstance(guard, Constraint) and is_plain and not signs.implies(setting.region, guard):
            return None
        if self.prover.level >= _DEEPEST_GUARD and not is_plain:
            return None
        if (key := (claim, context.reasons, context.known)) not in memory:
            memory[key] = None
            aside = self.prover.aside()
            is_member = is_membership(guard) and all(len(a.args[0].terms) == 1 for a in forms.atoms_in(guard)[-1:])
            found = invariant(aside, context, guard) if is_member else None
            memory[key] = found or aside.show(context, claim, Effort.DIRECT) or invariant(aside, context, guard)
        return memory[key]


def _is_named(binding: Binding) -> bool:
    """Whether its vectors are named ones. With matrices there are too many others to try a condition at."""
    vectors = [value for value in binding.values() if isinstance(value, Vector)]
    return all(len(v.terms) == 1 and next(iter(v.terms)).kind != "image" for v in vectors)


def _is_equation(clause: Clause) -> bool:
    return isinstance(clause.conclusion, Inequality) and zero_in(clause.conclusion) is not None
