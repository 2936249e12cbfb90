"""Bounds on a Hessian that are added as matrices, in words. Like terms share a sentence."""

from __future__ import annotations

from symgd.algebra.derivatives import derivative
from symgd.algebra.rings import orientation, total_degree
from symgd.core.domain import Span
from symgd.core.terms import ZERO, Term, add, num, summands, var
from symgd.kernel.formulas.calculus import Bordered, Magnitudes, Majorised, Variance
from symgd.kernel.formulas.claims import Convex
from symgd.kernel.formulas.convexity import Composition, LogSumExp
from symgd.kernel.theorems import Theorem
from symgd.wording.phrases import brief, shown
from symgd.wording.text import Text, indented, joined, say
from symgd.wording.theorems import Account, words

_KINDS = 4
"""The most kinds of term that get a sentence each."""


@words(Majorised)
def _majorised(theorem: Theorem) -> Account:
    kinds: dict[object, list[Theorem]] = {}
    proofs = {premise.claim.term: premise for premise in theorem.premises if isinstance(premise.claim, Convex)}
    for proof in (proofs[g + q] for _, g, q in theorem.rule.parts):
        kinds.setdefault(_kind(proof), []).append(proof)
    lines = [_of_kind(alike) for alike in list(kinds.values())[:_KINDS]]
    if others := sum(map(len, list(kinds.values())[_KINDS:])):
        lines.append(say("{} more {} bounded likewise.", others, "terms are" if others > 1 else "term is"))
    opening = "Bound the Hessian of each term by a constant matrix, and add these matrices:"
    return Account(
        [opening, *indented(lines), "With that of the quadratic part, the sum's eigenvalues are as claimed."]
    )


def _split(rule: Composition) -> tuple[Term, Term]:
    """The quadratic in the outer function, and the rest."""
    names = [argument.name for argument in rule.arguments]
    quadratic = add(*(part for part in summands(rule.outer) if total_degree(part, names) == 2))
    return quadratic, rule.outer - quadratic


def _is_bohnings(proof: Theorem) -> bool:
    return isinstance(proof.rule, Composition) and isinstance(proof.premises[0].rule, LogSumExp)


def _kind(proof: Theorem) -> object:
    if _is_bohnings(proof):
        return LogSumExp
    return _split(proof.rule)[1] if isinstance(proof.rule, Composition) else type(proof.rule)


def _of_kind(proofs: list[Theorem]) -> Text:
    rule = proofs[0].rule
    count = say("{} terms are multiples of", len(proofs)) if proofs[1:] else "One term is a multiple of"
    if isinstance(rule, Variance):
        return say("{} a log-sum-exp. {}", count, _variance(proofs[0]).lines[0])
    if isinstance(rule, Magnitudes):
        size = shown(num(max(proof.rule.bend for proof in proofs)))
        return say("{} a formula whose Hessian has norm at most {}, by the chain rule on intervals.", count, size)
    if not isinstance(rule, Composition):
        return say("{} a function that curves only the other way.", count)
    if _is_bohnings(proofs[0]):
        what = "a log-sum-exp of $K$ affine functions $Ax + b$, up to an affine term"
        return say("{} " + what + ". Böhning's bound on its Hessian is $Aᵀ(I − 11ᵀ/K)A/2$.", count)
    first, outer = rule.arguments[0], _split(rule)[1]
    side = -orientation(outer) if outer is not ZERO else 1
    bends = {
        side * derivative(derivative(_split(proof.rule)[0], a.name), a.name)
        for proof in proofs
        for a in proof.rule.arguments
    }
    g, most = brief(-side * outer, 50), "at most" if side > 0 else "at least"
    is_cut = any(a.span != (Span(ZERO) if a.trend else Span()) for proof in proofs for a in proof.rule.arguments)
    its = "On this domain its" if is_cut else "Its"
    only = next(iter(bends)) if len(bends) == 1 else None
    limit = say("a constant $c$") if only is None else say("$c$ = {}", brief(only, 40) if only.free else shown(only))
    if first.trend:
        what = say("{} for a norm ${} = ‖Ax + b‖$", g, var(first.name))
        return say("{} {}. {} second derivative is {} {}, which gives $c·AᵀA$.", count, what, its, most, limit)
    if len(rule.arguments) == 1:
        what = say("{} for an affine ${} = aᵀx + b$", g, var(first.name))
        return say("{} {}. {} second derivative is {} {}, which gives $c·aaᵀ$.", count, what, its, most, limit)
    names = joined(", ", (var(a.name) for a in rule.arguments)) if len(rule.arguments) <= 4 else "its arguments"
    bound = say("a diagonal $D$") if only is None else say("$D = c·I$ for {}", limit)
    what = say("{} with {} given by $Ax + b$", g, names)
    return say("{} {}. {} Hessian is {} {}, which gives $AᵀDA$.", count, what, its, most, bound)


@words(Variance)
def _variance(theorem: Theorem) -> Account:
    most = shown(num(theorem.rule.bend))
    why = "Along a unit vector, a log-sum-exp's second derivative is a variance of its slopes"
    return Account([say("{}, and so at most $max ‖aᵢ − aⱼ‖²/4$, which is within {}.", why, most)])


@words(Magnitudes)
def _magnitudes(theorem: Theorem) -> Account:
    size = shown(num(theorem.rule.bend))
    return Account([say("The Hessian has norm at most {}, by the chain rule on intervals.", size)])


@words(Bordered)
def _bordered(theorem: Theorem) -> Account:
    return Account([say("${} >= 0$, as its matrix is positive semidefinite.", brief(theorem.claim.term, 70))])
