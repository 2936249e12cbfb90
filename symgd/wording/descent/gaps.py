"""The hypotheses and conclusions of the convergence theorems, in words."""

from __future__ import annotations

from symgd.core.balls import precision
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.descent.gaps import (
    Contracted,
    Distance,
    FromMinimiser,
    FromSlope,
    GapAfter,
    MeanGapAfter,
    Offset,
    Telescoped,
)
from symgd.kernel.descent.hypotheses import (
    Attained,
    ByEnd,
    IntervalNewton,
    IsSmooth,
    LongestRow,
    MinimiserNear,
    NeverFlat,
    SmoothRows,
    ZeroSlope,
)
from symgd.kernel.theorems import Theorem
from symgd.wording.balls import about
from symgd.wording.descent.steps import coordinates, named
from symgd.wording.phrases import brief, claimed_on, in_variables, shown, subject
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, account, meaning, statement, symbol, words
from symgd.wording.topics import load_words


@statement.register(IsSmooth)
def _is_smooth(claim: IsSmooth, width: int | None = 90) -> Text:
    f = claim.f
    return say("{} is $β$-smooth{} for some $β${}", subject(f, width), in_variables(f), claimed_on(f.domain))


@statement.register(SmoothRows)
def _smooth_rows(claim: SmoothRows, width: int | None = 90) -> Text:
    template = "each row of {} is convex and $β$-smooth for $β = {}$"
    return say(template, named(claim.f, width), brief(num(claim.beta), width))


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


@words(ByEnd)
def _by_end(theorem: Theorem) -> Account:
    (end,) = theorem.premises
    load_words(end)
    return Account([say("It is proved that {}.", statement(end.claim)), *account(end).lines])


@words(LongestRow)
def _longest_row(theorem: Theorem) -> Account:
    return Account(
        [say("row $i$ has the Hessian $φ″·xᵢxᵢᵀ$, with $0 ≤ φ″ ≤ {}$", shown(num(theorem.rule.bracket.scale)))]
    )


def _located(near: MinimiserNear) -> Text:
    with precision(128):
        return say("$∇f$ is 0 at about {}, and $f$ is convex", about(near.f.variables, near.box()))


@words(IntervalNewton, ZeroSlope)
def _minimiser_near(theorem: Theorem) -> Account:
    return Account([_located(theorem.claim)])


@words(Attained)
def _attained(theorem: Theorem) -> Account:
    strong = say("$f$ is strongly convex, so it grows in every direction")
    return Account([strong if isinstance(theorem.rule.by, Term) else _located(theorem.rule.by)])


@words(NeverFlat)
def _never_flat(theorem: Theorem) -> Account:
    return Account([say("the gradient is never 0, so $f$ can be lowered from every point")])


@words(FromMinimiser)
def _from_minimiser(theorem: Theorem) -> Account:
    return Account([_located(theorem.rule.near) + ", so that is a minimiser."])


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
