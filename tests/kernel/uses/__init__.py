"""A true and a false use of every rule, on hand-built evidence. Each module here has a list `USES` for one topic."""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

from symgd.core.budget import Budget
from symgd.core.domain import Domain
from symgd.inputs.objective import Objective
from symgd.kernel.theorems import Claim, Rejected, Rule, infer
from symgd.search.effort import MEDIUM
from symgd.search.prover import Prover
from symgd.search.questions import settle


@dataclass(frozen=True)
class Use:
    """A rule, a claim that it proves, and a false claim that it must not. `helpers` are rules to try on premises."""

    rule: Rule
    true: Claim | None
    false: Claim | None
    helpers: tuple[Rule, ...] = ()

    def closed(self, claim, effort=MEDIUM):
        """The theorem that the rule and then any search make of the claim, or None."""
        prover = Prover(Budget(120))

        def by(goal, rule, helpers):
            try:
                return infer(goal, rule, lambda needed: [prove(premise, helpers) for premise in needed])
            except Rejected:
                return None

        def prove(goal, helpers):
            tries = (by(goal, rule, helpers[:k] + helpers[k + 1 :]) for k, rule in enumerate(helpers))
            if found := next(filter(None, tries), None):
                return found
            return prover.insist(goal, effort) if type(goal) in prover.tactics else settle(prover, goal)

        return by(claim, self.rule, self.helpers)


def every_use():
    return [use for found in pkgutil.iter_modules(__path__) for use in import_module(f"{__name__}.{found.name}").USES]


def t(text):
    return Objective(text, variables="x y u a").term


def on(text):
    return Objective("0", variables="x y u a", on=text).on if text else Domain()
