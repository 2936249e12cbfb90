"""The `given` lines of a statement, as results that a proof may cite."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Compound, Inequality
from symgd.proofs.blocks import Given
from symgd.proofs.deciding import Decider
from symgd.search.gram.context import GIVEN, Context, Known, Stated


def granting(decider: Decider, context: Context, givens: Sequence[Given]) -> Context:
    """One that the search can prove adds no assumption, so counterexamples need not be checked against it."""
    barred, context = context.barred, replace(context, barred=frozenset())
    for given in givens:
        is_open = not any(decider.has_example(context, claim, thorough=False) for claim in given.claims)
        found = [decider.prove(context, claim) for claim in given.claims] if is_open else [None]
        if not all(found):
            context = _assuming(context, given)
            continue
        for proved in filter(None, found):
            context = context.knowing(proved.theorem, given.label, given.name, GIVEN, general=True)
    return replace(context, barred=barred)


def _assuming(context: Context, given: Given) -> Context:
    cited_as = frozenset[str | int]((given.name, GIVEN))
    for part in conjuncts(given.statement):
        if isinstance(part, Compound):
            context = replace(context, general=(*context.general, Stated(given.label, part, GIVEN, 1, cited_as)))
        elif isinstance(part, Inequality):
            context = replace(context, assumed=(*context.assumed, Known(given.label, part, cited_as=cited_as)))
        else:
            context = context.assuming(given.label, part)
    return context
