"""The descent inequalities at given points, in words."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symgd.core.balls import Coordinate, as_term, ball, precision
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.terms import Term, num, var
from symgd.kernel.descent.lemma import (
    Descends,
    DescendsInMean,
    MeanDescentLemma,
    Move,
    SmoothEverywhere,
    StepByStep,
    auditor,
    sides,
)
from symgd.kernel.models.evaluation import UNSETTLED
from symgd.kernel.theorems import Not, Theorem
from symgd.wording.balls import about, approximately
from symgd.wording.phrases import brief, claimed_on, shown, subject
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, account, statement, words

LEFT, RIGHT = say("$f(w − η∇f(w))$"), say("$f(w) − (η/2)‖∇f(w)‖²$")
LEMMA = say("the descent lemma, ${} ≤ {}$", LEFT, RIGHT)
IN_MEAN = say("descent in expectation, $E f(w − ηg) ≤ f(w) − η‖∇f(w)‖² + (βη²/2)·E‖g‖²$")
_METHODS = {"balls": "in ball arithmetic", "Taylor": "by Taylor's theorem along the step", "exact": "exactly"}
_LISTED = 3
"""A statement lists up to so many moves. It names more by a digest."""


def named(f: Function, width: int | None) -> Text:
    """f with its variables in order, which a point follows, and where it is defined."""
    return say("{} in $({})${}", subject(f, width), joined(", ", map(var, f.variables)), claimed_on(f.domain))


def coordinates(point: Sequence[Coordinate]) -> Text:
    """A point, exactly."""
    parts = (x if isinstance(x, Term) else say("${}·2^({})$", num(x[0]), num(x[1])) for x in point)
    return say("$({})$", joined(", ", parts))


def _defined(f: Function, width: int | None) -> Text:
    return named(replace(f, on=Domain()), width)


def _moves(moves: Sequence[tuple[int, Move]]) -> Text:
    def one(number: int, move: Move) -> Text:
        slope = "" if move.slope is None else say(" and the slope $({})$ for $∇f$", joined(", ", move.slope))
        return say("step {} from {} with $η = {}${}", number, coordinates(move.point), move.size, slope)

    if len(moves) <= _LISTED:
        return joined("; ", (one(*step) for step in moves)) or Text("no step")
    parts = ((t, move.point, move.size, move.slope) for t, move in moves)
    digest = hashlib.sha256("".join(map(_spelt, parts)).encode()).hexdigest()[:32]
    stated = sum(move.slope is not None for _, move in moves)
    slopes = say(", {:,} of them with a stated slope for $∇f$", stated) if stated else ""
    return say("{:,} listed steps{} (digest {}), the last being {}", len(moves), slopes, digest, one(*moves[-1]))


def _spelt(part: object) -> str:
    if isinstance(part, tuple):
        return f"[{','.join(map(_spelt, part))}]"
    return hex(part) if isinstance(part, int) else repr(part)


@statement.register(Descends)
def _descends(claim: Descends, width: int | None = 90) -> Text:
    return say("{}, for {}, at {}", LEMMA, _defined(claim.f, width), _moves(list(enumerate(claim.moves, 1))))


@statement.register(DescendsInMean)
def _descends_in_mean(claim: DescendsInMean, width: int | None = 90) -> Text:
    setting = say("with $β = {}$ and batches of {:,}", brief(claim.beta, width), claim.batch)
    return say("{}, for {}, {}, at {}", IN_MEAN, _defined(claim.f, width), setting, _moves(claim.moves))


@statement.register(MeanDescentLemma)
def _mean_lemma(claim: MeanDescentLemma, width: int | None = 90) -> Text:
    template = "{}, for {}, with $β = {}$, from every point, for any step and any $g$ whose mean is $∇f(w)$"
    return say(template, IN_MEAN, _defined(claim.f, width), brief(claim.beta, width))


def failing_step(f: Function, number: int, move: Move, remark: str = "") -> Text:
    where = about(f.variables, move.point)
    return say("It fails at step {}{}, from {} with $η = {}$:", number, remark, where, shown(move.size))


def _start(f: Function, move: Move) -> list[dict[str, Term]]:
    return [dict(zip(f.variables, map(as_term, move.point), strict=True))]


def _stated_slopes(moves: Sequence[Move]) -> list[Text]:
    line = say("Where a step states its slope, as on a kink, that stands for $∇f$.")
    return [line] if any(move.slope is not None for move in moves) else []


@words(StepByStep)
def _step_by_step(theorem: Theorem) -> Account:
    claim = theorem.claim.of if isinstance(theorem.claim, Not) else theorem.claim
    if isinstance(claim, DescendsInMean):
        return _every_batch(theorem)
    moves = claim.moves
    if isinstance(theorem.claim, Not):
        sentence, values = _failure(theorem)
        lines = [failing_step(claim.f, len(moves), moves[-1]), sentence, *_stated_slopes(moves[-1:])]
        return Account(
            lines, _start(claim.f, moves[-1]), values={"step": num(len(moves)), "η": moves[-1].size, **values}
        )
    methods = Counter(method for _, method in theorem.rule.ways)
    how = ", ".join(f"{count:,} {_METHODS[method]}" for method, count in methods.items())
    reason = f"The exact step from each iterate was checked: {how}." if moves else "The run took no step."
    return Account([reason, *_stated_slopes(moves)])


def _failure(fails: Theorem, exactly: bool = True) -> tuple[Text, dict[str, Any]]:
    """A sentence and the values that show the last move to fail."""
    test, move = auditor(fails.claim.of.f, fails.rule.score), fails.claim.of.moves[-1]
    ((least, method),) = fails.rule.ways
    exact, undefined = None, say("$f$ is undefined at $w − η∇f(w)$.")
    with suppress(*UNSETTLED):
        if exactly and (exact := test.exact_sides(move)) is None:
            return undefined, {}
    for bits in [least] if method == "exact" else [least, 3 * least, 12 * least]:
        with precision(bits):
            if (known := test.survey(move.point, move.slope, bits)) is None:
                continue
            (w, value, slope, square), size = known, ball(move.size)
            landing = [x - size * part for x, part in zip(w, slope, strict=True)]
            if test.f.meets(test.f.conditions, landing) is False:
                return undefined, {}
            left, right = map(ball, exact) if exact else (test.f.value(landing), value - size * square / 2)
            shown_values = approximately(left), approximately(right), approximately(left - right, 3)
            if (left - right).rel_accuracy_bits() > 40:
                break
    sentence = say("${} = {}$ exceeds ${} = {}$ by {}.", LEFT, shown_values[0], RIGHT, *shown_values[1:])
    return sentence, {} if exact is None else {str(LEFT): exact[0], str(RIGHT): exact[1]}


def failing_move(theorem: Theorem) -> Account:
    (fails,) = theorem.premises
    f, move = fails.claim.of.f, fails.claim.of.moves[-1]
    sentence, _ = _failure(fails, exactly=False)
    return Account([say("From {}, {}", about(f.variables, move.point), sentence)], _start(f, move))


@words(SmoothEverywhere)
def _smooth_everywhere(theorem: Theorem) -> Account:
    if isinstance(theorem.claim, MeanDescentLemma):
        template = "$f$ is $β$-smooth everywhere for $β = {}$, so it holds from any point."
        return Account([say(template, shown(theorem.claim.beta))])
    opening = say("$f$ is $β$-smooth for $β = 1/η = {}$.", shown(1 / theorem.claim.size))
    closing = say("So $f(w + d) <= f(w) + ∇f(w)ᵀd + ‖d‖²/(2η)$, and $d = −η∇f(w)$ gives the lemma.")
    return Account([opening, *indented(account(theorem.premises[0]).lines), closing])


def _every_batch(theorem: Theorem) -> Account:
    fails = isinstance(theorem.claim, Not)
    claim = theorem.claim.of if fails else theorem.claim
    if not claim.moves:
        return Account(["The run took no step."])
    (number, move), bits = claim.moves[-1 if fails else 0], theorem.rule.ways[0][0]
    left, right = sides(claim.f, claim.beta, claim.batch, (number, move), bits)
    with precision(bits):
        both = say("$f$ is undefined where one of the batches leads")
        if left is not None:
            both = say("the left side is {} and the right {}", approximately(left), approximately(right))
    slopes = _stated_slopes([move for _, move in claim.moves])
    if fails:
        where = say(
            "It fails at step {}, from {} with $β = {}$:",
            number,
            about(claim.f.variables, move.point),
            shown(claim.beta),
        )
        return Account([where, both + ".", *slopes], _start(claim.f, move), values={"step": num(number)})
    rows = claim.f.mean.data.rows if claim.f.mean else 1
    template = "The mean over all {:,} rows was checked at {:,} of the steps, with $β = {}$; at step {} {}."
    return Account([say(template, rows, len(claim.moves), shown(claim.beta), number, both), *slopes])
