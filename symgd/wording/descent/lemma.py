"""The descent lemma at every start, in words."""

from __future__ import annotations

from dataclasses import replace

from symgd.algebra.points import holds, value_at
from symgd.algebra.shortening import shortest
from symgd.core.domain import Domain
from symgd.core.terms import var
from symgd.kernel.descent.lemma import DescentLemma, FailingStart, Route
from symgd.kernel.formulas.claims import Comparison
from symgd.kernel.theorems import Theorem
from symgd.wording.descent.steps import failing_move
from symgd.wording.formulas.arguments import argument, solver_note
from symgd.wording.formulas.statements import failure
from symgd.wording.phrases import brief, claimed_on, place, region, shown, subject
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, statement, words

_GAP = say("$f(w) − η/2·‖∇f(w)‖² − f(w − η∇f(w)) >= 0$")


@statement.register(DescentLemma)
def _lemma(lemma: DescentLemma, width: int | None = 90) -> Text:
    said = say("the descent lemma for {}", subject(lemma.f, width))
    if lemma.f.parameters or (lemma.f.mean is None and lemma.f.term.free != set(lemma.variables)):
        said += say(" in {}", joined(", ", map(var, lemma.variables)) or "no variable")
    said += say(" with step {}{}", brief(lemma.size, width), claimed_on(lemma.starts))
    return said + (say(", where $f$ is defined{}", where) if (where := claimed_on(Domain(lemma.conditions))) else "")


@words(FailingStart)
def _failing_start(theorem: Theorem) -> Account:
    if theorem.premises:
        return failing_move(theorem)
    lemma, start = theorem.claim.of, theorem.rule.point
    ends, after, promised = lemma.step(lemma.f.term)
    end = {name: shortest(value_at(x, start)) for name, x in ends.items()}
    opening = say("The step from {} ends at {}", place(start), place(end))
    if not holds(lemma.conditions, {**start, **end}):
        return Account([say("{}, where $f$ is undefined.", opening)], [start])
    told = failure(Comparison(after, "<=", promised), start, say("$f(w − η∇f)$"), say("$f(w) − η/2·‖∇f‖²$"))
    return replace(told, lines=[opening + ".", *told.lines])


@words(Route)
def _route(theorem: Theorem) -> Account:
    route, beta = theorem.rule, 1 / theorem.claim.size
    if route.cases is not None:
        far = "Far from where the curvature exceeds $1/η$, $f$ is $(1/η)$-smooth along the whole step"
        return Account(
            [
                say(far) + ", so the theorem applies.",
                say("Near there, {} is checked directly.", _GAP),
                *solver_note(theorem),
            ]
        )
    steps = argument(*theorem.premises[:1])
    if route.smooth_on is None:
        return Account([say("The inequality {} is checked directly.", _GAP), *steps])
    where = (where := region(route.smooth_on)) and where + ", which holds both ends of every step"
    opening = say("$f$ is $β$-smooth for $β = 1/η = {}${}.", beta if beta.free else shown(beta), where)
    closing = say("So $f(w + d) <= f(w) + ∇f(w)ᵀd + β/2·‖d‖²$, and $d = −η∇f(w)$ gives the lemma.")
    return Account([opening, *indented(steps), closing])
