"""A true and a false use of every rule, on hand-built evidence. Each module here has a list `USES` for one topic."""

import pkgutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

from symgd.core.budget import Budget, OutOfTime
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.function import Function
from symgd.inputs.objective import Objective
from symgd.kernel.formulas.claims import Convex, Sign
from symgd.kernel.formulas.curvature import IsConvex
from symgd.kernel.theorems import Claim, Not, Rejected, Rule, infer
from symgd.search.effort import MEDIUM
from symgd.search.formulas.deciding import always
from symgd.search.prover import Prover
from symgd.search.questions import settle


@dataclass(frozen=True)
class Use:
    """A rule, a claim that it proves, and a false claim that it must not. `helpers` are rules to try on premises."""

    rule: Rule
    true: Claim | None
    false: Claim | None
    helpers: tuple[Rule, ...] = ()

    @cached_property
    def theorem(self):
        return self.closed(self.true)

    def shows(self, claim):
        """Whether a short search finds that the claim is true."""
        prover, asked = Prover(Budget(2)), claim.of if isinstance(claim, Not) else claim
        with suppress(OutOfTime, Rejected, SymgdError):
            if isinstance(asked, Sign):
                asked, claim = (held := always(Condition(asked.term, asked.relation), asked.domain)), Not(held)
            elif isinstance(asked, Convex):
                others = tuple(sorted((asked.term.free | asked.domain.free) - set(asked.variables)))
                asked = IsConvex(Function(asked.term, asked.variables, others, on=asked.domain))
                claim = Not(asked)
            return getattr(settle(prover, asked), "claim", None) == claim
        return False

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
