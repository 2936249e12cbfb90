"""How one row's curvature gives that of a finite sum, in words."""

from __future__ import annotations

from fractions import Fraction

from symgd.core.terms import ZERO, num, var
from symgd.kernel.formulas.curvature import Beta
from symgd.kernel.models.properties import (
    BendAtOrigin,
    Bracket,
    Bracketed,
    ByEnd,
    ConvexRows,
    IsSmooth,
    LongestRow,
    SmoothRows,
    WrittenOut,
)
from symgd.kernel.theorems import AtMost, Theorem
from symgd.wording.descent.steps import named
from symgd.wording.phrases import brief, curved_on, in_variables, shown, subject
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, account, statement, words
from symgd.wording.topics import load_words


@words(WrittenOut)
def _written_out(theorem: Theorem) -> Account:
    return account(theorem.premises[0])


@words(ConvexRows)
def _convex_rows(theorem: Theorem) -> Account:
    first = Text("Each row's loss is convex, for all values within the range of the data.")
    if (score := theorem.rule.form.score) is not None:
        first = say(
            "Each row's loss is {}, a convex function of a linear score {}.", brief(score.link), var(score.name)
        )
    return Account([first, "The regularizer is convex, and so is a sum of convex functions."])


def _matrix(bracket: Bracket) -> Text:
    penalty = " plus the penalty's curvature" * bool(any(bracket.form.weights) or bracket.slack)
    return say("${}·XᵀX/n${}", _number(bracket.scale), penalty)


def _number(value: Fraction) -> Text:
    return shown(num(value)) if value.denominator > 10**6 else say("{}", num(value))


@words(Bracketed)
def _bracketed(theorem: Theorem) -> Account:
    is_outer = isinstance(theorem.claim, AtMost) == isinstance(theorem.claim.of, Beta)
    return _enveloped(theorem) if is_outer else _touched(theorem)


def _enveloped(theorem: Theorem) -> Account:
    bracket, above = theorem.rule.bracket, isinstance(theorem.claim.of, Beta)
    link = say("Each row's loss is $φ(θᵀx)$, with $φ″ {} {}$.", "<=" if above else ">=", _number(bracket.scale))
    which, end = ("most", "largest") if above else ("least", "least")
    value = shown(theorem.claim.value)
    return Account(
        [link, say("So the Hessian is at {} {}, whose {} eigenvalue is {}.", which, _matrix(bracket), end, value)]
    )


def _touched(theorem: Theorem) -> Account:
    rule, claim = theorem.rule, theorem.claim
    where = {"everywhere": "At every point", "origin": say("At $θ = 0$"), "far": "Far out in almost any direction"}
    relation, which = (">=", "least") if isinstance(claim.of, Beta) else ("<=", "most")
    limit = " in the limit" * (rule.where == "far")
    link = say("{}, $φ″ {} {}${}", where[rule.where], relation, _number(rule.bracket.scale), limit)
    return Account([say("{}, so the Hessian is at {} {}.", link, which, _matrix(rule.bracket))])


@words(BendAtOrigin)
def _bend_at_origin(theorem: Theorem) -> Account:
    return Account(
        [say("At $θ = 0$, the second derivative in one direction is at least {}.", shown(theorem.claim.value))]
    )


@statement.register(IsSmooth)
def _is_smooth(claim: IsSmooth, width: int | None = 90) -> Text:
    f = claim.f
    return say("{} is $β$-smooth{} for some $β${}", subject(f, width), in_variables(f, width), curved_on(f, width))


@statement.register(SmoothRows)
def _smooth_rows(claim: SmoothRows, width: int | None = 90) -> Text:
    template = "each row of {} is convex and $β$-smooth for $β = {}$"
    return say(template, named(claim.f, width), brief(num(claim.beta), width))


@words(ByEnd)
def _by_end(theorem: Theorem) -> Account:
    (end,) = theorem.premises
    if isinstance(end.rule, Bracketed) and end.rule.direction and end.rule.where == "origin":
        f, bend, beta = end.claim.of.f, end.claim.value, theorem.claim.of.value
        moves = dict(zip(f.variables, map(num, end.rule.direction), strict=True))
        template = "At $θ = 0$, in the direction $v = ({})$, $vᵀ∇²f·v/‖v‖²$ is at least {}, above {}."
        line = say(template, joined(", ", moves.values()), shown(bend), shown(beta))
        return Account([line], [dict.fromkeys(f.variables, ZERO)], moves, {"curvature": bend})
    load_words(end)
    return Account([say("It is proved that {}.", statement(end.claim)), *account(end).lines])


@words(LongestRow)
def _longest_row(theorem: Theorem) -> Account:
    return Account(
        [say("row $i$ has the Hessian $φ″·xᵢxᵢᵀ$, with $0 ≤ φ″ ≤ {}$", shown(num(theorem.rule.bracket.scale)))]
    )
