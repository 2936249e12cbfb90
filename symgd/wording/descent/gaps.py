"""The conclusions of the convergence theorems, in words."""

from __future__ import annotations

from symgd.core.terms import ZERO
from symgd.kernel.descent.convergence import (
    Contracted,
    Distance,
    FromMinimiser,
    FromSlope,
    GapAfter,
    MeanGapAfter,
    Offset,
    Telescoped,
)
from symgd.kernel.theorems import Theorem
from symgd.wording.descent.steps import coordinates, named
from symgd.wording.models.minimisers import located
from symgd.wording.phrases import brief, shown
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, meaning, symbol, words


@symbol.register(Offset)
def _symbol(offset: Offset) -> Text:
    return say("$‖w − w*‖$" if isinstance(offset, Distance) else "$f(w) − min f$")


@meaning.register(Offset)
def _meaning(offset: Offset, width: int | None = 90) -> Text:
    f, point = named(offset.f, width), coordinates(offset.point)
    if isinstance(offset, Distance):
        return say("the distance from {} to the nearest minimiser of {}", point, f)
    if isinstance(offset, GapAfter):
        steps = joined(", ", (say("{:,} of size {}", count, brief(size, width)) for size, count in offset.sizes))
        template = (
            "the largest {} for {}, after exact steps from {} ({}) that stay in the domain and obey the descent lemma"
        )
        return say(template, symbol(offset), f, point, steps or "none")
    if isinstance(offset, MeanGapAfter):
        template = "the mean {} for {}, after {:,} exact steps of SGD from {}, with $η(t) = {}$ and batches of {:,}"
        return say(template, symbol(offset), f, offset.steps, point, brief(offset.schedule, width), offset.batch)
    return say("{} for {}, at $w = {}$", symbol(offset), f, point)


@words(FromMinimiser)
def _from_minimiser(theorem: Theorem) -> Account:
    return Account([located(theorem.rule.near) + ", so that is a minimiser."])


@words(FromSlope)
def _from_slope(theorem: Theorem) -> Account:
    end = say("$‖∇f(w)‖/μ$" if isinstance(theorem.claim.of, Distance) else "$‖∇f(w)‖²/(2μ)$")
    return Account([say("$f$ is $μ$-strongly convex for $μ = {}$, so it is at most {}.", shown(theorem.rule.mu), end)])


@words(Telescoped)
def _telescoped(theorem: Theorem) -> Account:
    strong = "" if theorem.rule.mu is ZERO else say(", and at most $Π(1 − ημ)$ times the first gap")
    return Account([say("$f$ is convex, so it is at most $‖w₀ − w*‖²/(2·Σ η)${}.", strong)])


@words(Contracted)
def _contracted(theorem: Theorem) -> Account:
    return Account(
        [say("Convex, smooth rows bound $E‖w − w*‖²$ step by step, and the gap is at most $β/2$ times that.")]
    )
