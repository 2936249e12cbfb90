"""Whether there is a minimiser, and where, in words."""

from __future__ import annotations

from symgd.core.balls import precision
from symgd.core.terms import ZERO, Term, num
from symgd.kernel.models.properties import (
    Attained,
    Balanced,
    HasMinimiser,
    MinimiserNear,
    NeverFlat,
    Separated,
    ZeroSlope,
)
from symgd.kernel.theorems import Theorem
from symgd.wording.balls import about
from symgd.wording.decimals import decimal
from symgd.wording.phrases import claimed_on, in_variables, subject
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, statement, words


@statement.register(HasMinimiser)
def _has_minimiser(claim: HasMinimiser, width: int | None = 90) -> Text:
    return say(
        "{} has a minimiser{}{}", subject(claim.f, width), in_variables(claim.f, width), claimed_on(claim.f.domain)
    )


@words(Separated)
def _separated(theorem: Theorem) -> Account:
    f, rule = theorem.claim.of.f, theorem.rule
    ties, longest = not rule.rows.margins(f, rule.direction).all(), max(map(abs, rule.direction))
    direction = joined(", ", (decimal(num(v) / (longest if longest > 10**6 else 1)) for v in rule.direction))
    lines = [
        "The data is separable: a hyperplane has each class on its own side" + (", or on it." if ties else "."),
        say(
            "Along the direction $({})$ no row's loss rises and the penalty is constant, so $f$ falls for ever.",
            direction,
        ),
        *["That direction keeps to the constraints, from any point that meets them."] * bool(f.on.conditions),
    ]
    moves = dict(zip(f.variables, map(num, rule.direction), strict=True))
    return Account(lines, [dict.fromkeys(f.variables, ZERO)], moves)


@words(Balanced)
def _balanced(theorem: Theorem) -> Account:
    reason = (
        "Every variable is penalised."
        if all(theorem.rule.rows.form.diagonal(theorem.claim.f))
        else "No unpenalised direction separates the two classes: positive weights on the rows balance them exactly."
    )
    return Account([reason, say("So in each direction $f$ either is constant or grows without bound.")])


def located(near: MinimiserNear) -> Text:
    with precision(128):
        return say("$∇f$ is 0 at about {}, and $f$ is convex", about(near.f.variables, near.box()))


@words(ZeroSlope)
def _minimiser_near(theorem: Theorem) -> Account:
    return Account([located(theorem.claim)])


@words(Attained)
def _attained(theorem: Theorem) -> Account:
    strong = say("$f$ is strongly convex, so it grows in every direction")
    return Account([strong if isinstance(theorem.rule.by, Term) else located(theorem.rule.by)])


@words(NeverFlat)
def _never_flat(theorem: Theorem) -> Account:
    return Account([say("the gradient is never 0, so $f$ can be lowered from every point")])
