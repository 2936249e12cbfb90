"""What a reason lets a step use, and what is to be said of a true step whose reason does not give it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint, Statement
from symgd.kernel.theorems import Theorem
from symgd.proofs.consistency import is_about_f_alone
from symgd.proofs.phrases import NAMED
from symgd.proofs.reasons import Citation
from symgd.proofs.report import Fault, Outcome
from symgd.proofs.searching import Searcher
from symgd.results.verdict import Verdict
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.clauses import clauses, substitution
from symgd.search.gram.context import (
    CONTINUITY,
    CONVEX,
    GIVEN,
    LIPSCHITZ,
    MINIMALITY,
    NORMS,
    PL,
    PROJECTION,
    PROX,
    REASONS,
    SETS,
    SMOOTH,
    STRONGLY_CONVEX,
    SUBGRADIENT,
    TAYLOR,
    Context,
    Known,
    Property,
    Stated,
)
from symgd.wording.gram.notation import ratio_text
from symgd.wording.text import joined, say

_ALSO_MEANS = {
    CONVEX: {SUBGRADIENT, SETS},
    STRONGLY_CONVEX: {SUBGRADIENT},
    LIPSCHITZ: {CONTINUITY},
    MINIMALITY: {PROJECTION, PROX},
    SUBGRADIENT: {CONVEX},
    PROJECTION: {PROX, SETS},
    PROX: {PROJECTION, SUBGRADIENT},
}
"""Other facts that go by the same word, or that are always used with it."""
_STANDS_IN = {CONVEX: STRONGLY_CONVEX, SMOOTH: LIPSCHITZ, PL: STRONGLY_CONVEX}
"""The assumption that gives a fact which is not itself assumed."""


def _served_by(reason: str) -> set[str]:
    return {reason, *_ALSO_MEANS.get(reason, ()), _STANDS_IN.get(reason, reason)}


def forgetting(context: Context) -> Context:
    """With no result, not even a given one that has been proved."""
    return replace(context, known=(), results=())


def _keeping(context: Context, own: bool) -> Context:
    known, results = (
        tuple(r for r in some if (GIVEN in r.cited_as) != own) for some in (context.known, context.results)
    )
    return replace(context, known=known, results=results)  # type: ignore[arg-type]


def without_own_results(context: Context) -> Context:
    """What the statement alone provides."""
    return _keeping(context, own=False)


def own_results_only(context: Context) -> Context:
    return _keeping(context, own=True)


def has_own_results(context: Context) -> bool:
    return any(GIVEN not in result.cited_as for result in context.proved)


def own_results_free(context: Context) -> Context:
    """Where the lines and the lemmas of the proof count as no facts."""
    known = tuple(k if GIVEN in k.cited_as else replace(k, cost=0) for k in context.known)
    return replace(
        context, known=known, results=tuple(r if GIVEN in r.cited_as else replace(r, cost=0) for r in context.results)
    )


def cited_part(context: Context, citation: Citation) -> Context:
    """The context with only what is cited. A kind of fact that has no name is like algebra."""
    is_simple = is_about_f_alone(context) and not context.results

    def is_cited(result: Known | Stated) -> bool:
        if any(isinstance(key, int) for key in result.cited_as):
            if not is_simple and _is_a_condition(result):
                return True
            return citation.lines is None or not result.cited_as.isdisjoint(citation.lines)
        return citation.any_lemma or not result.cited_as.isdisjoint(citation.lemmas)

    def as_cited(assumed: Stated) -> Stated:
        if not assumed.cited_as.isdisjoint(citation.lemmas) or (citation.any_lemma and assumed.reason == GIVEN):
            return replace(assumed, reason="")
        return assumed

    reasons = citation.reasons.union(*(_ALSO_MEANS.get(reason, ()) for reason in citation.reasons))
    for wanted in citation.reasons & {SMOOTH, PL}:
        having = ({c.of for c in context.curvatures if c.reason == r} for r in (_STANDS_IN[wanted], wanted))
        if set.difference(*having) and all(s.reason != wanted for s in context.general):
            reasons |= {_STANDS_IN[wanted]}
    reasons |= {LIPSCHITZ} if SMOOTH in reasons and any(s.reason == LIPSCHITZ for s in context.general) else set()
    return replace(
        context,
        reasons=reasons | citation.optional | (REASONS - NAMED - {GIVEN}),
        general=tuple(map(as_cited, context.general)),
        known=tuple(filter(is_cited, context.known)),
        results=tuple(filter(is_cited, context.results)),
    )


def _is_a_condition(line: Known | Stated) -> bool:
    """A sentence, a sign, or that a point is in a set. Like an assumed comparison, such a line needs no mention."""
    return isinstance(line, Stated) or len(line.inequality.form.terms) == 1


def _not_assumed(context: Context, citation: Citation) -> list[str]:
    """An assumption that is written out as a formula may be cited by any name."""
    spelt_out = (s.statement for s in context.general if s.reason in ("", GIVEN))
    if not is_about_f_alone(context) and (
        not citation.is_plain or any(a.kind == "value" for a in forms.atoms_in(*spelt_out))
    ):
        return []
    assumed = {NORMS, *(c.reason for c in context.curvatures), *(s.reason for s in context.general)}
    assumed |= {r for r, given in ((MINIMALITY, context.minimizers), (TAYLOR, context.twice_differentiable)) if given}
    # Co-coercivity names both kinds of convexity, and needs only one.
    needed = citation.reasons - ({STRONGLY_CONVEX} if CONVEX in citation.reasons else set())
    return [f"{r[0].upper()}{r[1:]} is not assumed." for r in sorted(needed) if not _served_by(r) & assumed]


def _is_quoted(context: Context, claim: Assertion) -> bool:
    """Whether it is an assumption about each index, such as `c_i >= 0`, with its range left out."""

    def conclusions(statement: Statement) -> set[Statement]:
        about_one = (c for c in clauses(statement) if list(c.sorts.values()) == ["whole"])
        return {substitution(dict.fromkeys(c.sorts, Ratio.symbol("k'")))(c.conclusion) for c in about_one}

    if claim.statement is None or len(said := conclusions(claim.statement)) < len(clauses(claim.statement)):
        return False
    return said <= set().union(*(conclusions(assumed.statement) for assumed in context.general))


def objection(searcher: Searcher, context: Context, citation: Citation) -> Outcome | None:
    """What is wrong with a reason in itself: it cites what is not assumed, or says what is not so."""
    absent = _not_assumed(context, citation)
    results = (*context.proved, *context.general)
    absent += [
        f"The lemma {name} is not proved."
        for name in sorted(citation.lemmas.difference(*(r.cited_as for r in results)))
    ]
    for cited in citation.bounds if context.curvatures or not context.general else ():
        room = (Constraint((cited.bound - c.bound) * c.side, ">=") for c in context.curvatures if c.side == cited.side)
        is_stated = any(s.reason in _served_by(cited.reason) for s in context.general)
        if not is_stated and not any(map(context.guarantees, room)):
            words = "{} with the constant {} is not assumed."
            absent.append(say(words, cited.reason.capitalize(), ratio_text(cited.bound)))
    certain, doubts = bool(absent) and citation.is_plain, []
    for c in (c for c in citation.comparisons if not (_is_quoted(context, c) or searcher.prove(context, c))):
        if searcher.counterexample(context, c):
            absent.append(say("The assumptions do not give {}.", c.text))
            # Any other may be a general rule, in letters that have a meaning here too.
            is_a_sign = c.statement is None and (c.left - c.right).ratio is not None
            certain |= is_a_sign and forms.parameters(c.left, c.right) <= context.pinned
        else:
            doubts.append(say("It could not be decided whether {}.", c.text))
    if not absent and not doubts:
        return None
    fault = Fault.WRONG_REASON if absent else Fault.UNDECIDED
    return Outcome(Verdict.unknown(citation.text, joined(" ", absent or doubts)), fault, certain=certain)


def wrongly_justified(
    searcher: Searcher,
    context: Context,
    cited: Context,
    claim: Assertion,
    citation: Citation,
    objected: Outcome | None,
    theorem: Theorem,
) -> Outcome:
    wrong = f"It is true, but not for the reason given ({citation.text})."
    unshown = f"It is true, but it could not be shown for the reason given ({citation.text})."
    if objected is not None:
        words = wrong if objected.fault is Fault.WRONG_REASON else unshown
        return replace(objected, verdict=Verdict.unknown(claim.text, words, *objected.verdict.reasons), theorem=theorem)

    def found(*words: str) -> Outcome:
        certain = citation.is_plain and not _is_part_of_a_reason(searcher, context, cited, claim, citation)
        return Outcome(Verdict.unknown(claim.text, wrong, *words), Fault.WRONG_REASON, theorem, certain)

    stated = dict.fromkeys(s.reason for s in context.general if s.reason)
    for reason in dict.fromkeys((MINIMALITY, NORMS, TAYLOR, *stated)):
        if reason not in citation.reasons and searcher.prove(replace(cited, reasons=frozenset({reason})), claim):
            return found(f"It follows by {reason}.")
    for weaker in _weakened(searcher, cited):
        # With lemmas there are several contexts to try, and the step is not accepted either way.
        if refuted := searcher.counterexample(weaker, claim, thorough=not cited.known):
            return found("Without the other assumptions on f it fails:", *refuted.verdict.reasons)
    return Outcome(Verdict.unknown(claim.text, unshown), Fault.UNDECIDED, theorem)


def _is_part_of_a_reason(
    searcher: Searcher, context: Context, cited: Context, claim: Assertion, citation: Citation
) -> bool:
    """Whether a reader may supply the rest: earlier results, or what the claim needs beside the cited fact."""
    recalling = replace(cited, known=context.known, results=context.results)
    if recalling != cited and searcher.prove(recalling, claim):
        return True
    if not citation.reasons:  # To many, the inequalities of norms are algebra, and a definition needs no mention.
        return bool(searcher.prove(replace(cited, reasons=frozenset({NORMS, SUBGRADIENT, PROJECTION, PROX})), claim))
    others = REASONS.difference(*map(_served_by, citation.reasons))
    return not searcher.prove(replace(context, reasons=others, known=(), results=()), claim)


def _weakened(searcher: Searcher, cited: Context) -> Iterator[Context]:
    """Settings with less assumed about f, in which all that is cited still holds."""
    others = [c for c in cited.curvatures if c not in cited.usable]
    kept: list[tuple[Property, ...]] = [()]
    if cited.known:
        kept += [(c,) for c in others]
        # A lemma such as f(w_{t+1}) <= f(w_t) survives a looser bound, which a sharper step does not.
        kept += [(replace(c, bound=c.bound * 2 if c.side > 0 else c.bound / 2),) for c in others if c.bound]
    for more in kept:
        weaker = replace(cited, curvatures=(*cited.usable, *more), signs=cited.constraints, known=(), results=())
        results = [Assertion(k.inequality.form, ">" if k.inequality.strict else ">=", Form()) for k in cited.known]
        results += [Assertion.of(result.statement) for result in cited.results]
        everything = replace(weaker, reasons=REASONS, hypotheses=())
        if all(
            not searcher.has_example(everything, r, thorough=False) and searcher.prove(everything, r) for r in results
        ):
            yield weaker
