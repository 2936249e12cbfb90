"""The ways in which the tactics for sums put theorems together."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.logic import Directions, Rewritten, TermsOfSum, Unpacked, WellDefined
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected, Rule, premises
from symgd.search.gram.context import Context, Known
from symgd.search.gram.proved import Effort, Proved, Proving

Found: TypeAlias = Proved | None
Tactic: TypeAlias = Callable[[Context, Inequality], Found]
"""Proves that the inequality is entailed."""


class Steps:
    def __init__(self, prover: Proving) -> None:
        self.prover = prover

    def hinted(self, vectors: Iterable[Vector]) -> Steps:
        """With more vectors whose squares a certificate may drop."""
        prover = copy.copy(self.prover)
        prover.means = replace(prover.means, hints=tuple(dict.fromkeys((*prover.means.hints, *vectors))))
        return Steps(prover)

    def direct(self, context: Context, goal: Inequality) -> Found:
        return self.prover.show(context, Entailed(context.setting, (goal,)), Effort.DIRECT)

    def reduced(self, context: Context, claim: Any, rule: Rule, *tactics: Tactic) -> Found:
        """By a rule whose first premises these tactics prove."""
        with contextlib.suppress(Rejected, ArithmeticError):
            parts = []
            need: Any
            for need, tactic in zip(premises(claim, rule), tactics, strict=False):
                if (part := self.shown(context.within(need.setting), need, tactic)) is None:
                    return None
                parts.append(part)
            return self.prover.by(context, claim, rule, *parts)
        return None

    def shown(self, context: Context, claim: Any, tactic: Tactic) -> Found:
        """A claim of any kind that comes down to inequalities."""
        if isinstance(claim, Entailed):
            return tactic(context, *claim.goals) if len(claim.goals) == 1 else self._both(context, claim, tactic)
        return self.reduced(context, claim, Unpacked() if isinstance(claim, Satisfied) else WellDefined(), tactic)

    def _both(self, context: Context, claim: Entailed, tactic: Tactic) -> Found:
        return self.reduced(context, claim, Directions(), tactic, tactic)

    def lemma(self, context: Context, part: Inequality, tactic: Tactic) -> Found:
        """That it is defined and true."""
        return self.shown(context, Follows(context.setting, part.form, ">" if part.strict else ">=", Form()), tactic)

    def summed(self, context: Context, rule: TermsOfSum, tactic: Tactic | None = None) -> Found:
        with contextlib.suppress(Rejected, ArithmeticError):
            return self.reduced(context, Satisfied(context.setting, rule.whole), rule, tactic or self.direct)
        return None

    def using(self, context: Context, goal: Inequality, lemmas: Sequence[Found]) -> Found:
        """The goal, with lemmas that each count as the facts in their own proofs."""
        if len(proved := [lemma for lemma in lemmas if lemma]) < len(lemmas):
            return None
        known = (Known("", s, p.theorem, cost=p.cost, origins=p.cites) for p in proved for s in p.theorem.claim.parts)
        return self.direct(replace(context, known=(*context.known, *known)), goal)

    def assuming(self, context: Context, goal: Inequality, lemma: Proved, tactic: Tactic) -> Found:
        """The same with the lemma among the assumptions, where a rule can rewrite it."""
        claim = Entailed(context.setting, (goal,))
        return self.prover.using(context, claim, [lemma], lambda inner, _: tactic(inner, goal))

    def rewritten(self, context: Context, goal: Inequality, old: Atom, new: Form, then: Tactic, why: Tactic) -> Found:
        """By `then`, once `why` has shown that the atom equals the form."""
        claim, rule = Entailed(context.setting, (goal,)), Rewritten(old, new)
        with contextlib.suppress(Rejected, ArithmeticError):
            rest: Any
            rest, equation, *_ = premises(claim, rule)
            equal = self.shown(context, equation, why)
            found = equal and self.shown(context.within(rest.setting), rest, then)
            return self.prover.by(context, claim, rule, found, equal) if found and equal else None
        return None
