"""Why a function is convex, as a textbook names the rules. Terms that are convex for one reason share a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symgd.core.terms import HALF, ONE, Term, add, subterms, var
from symgd.kernel.formulas import calculus
from symgd.kernel.formulas import convexity as convex
from symgd.kernel.formulas.claims import Convex
from symgd.kernel.theorems import Theorem
from symgd.wording.phrases import brief
from symgd.wording.text import Text, joined, say

WIDTH = 70
Step = tuple[str, list[Theorem]]
"""A line, or none, and the premises that deserve a line of their own."""
_MANY = 3
_KINDS = {0: "affine", 1: "convex, where the outer function rises", -1: "concave, where the outer function falls"}


def _short(term: Term) -> Text:
    return brief(term, WIDTH)


def like_terms(proofs: Sequence[Theorem]) -> list[tuple[Theorem, int]]:
    """One proof for each argument that many share, with their number. It is negative if their constants differ."""
    groups: dict[object, list[Theorem]] = {}
    shapes: dict[Term, object] = {}
    for proof in proofs:
        key: object = type(proof.rule) if isinstance(proof.claim, Convex) and len(proofs) > 2 * _MANY else proof
        if type(proof.rule) is convex.Composition:
            outer = proof.rule.outer
            if outer not in shapes:
                shapes[outer] = tuple(sorted({t.op for t in subterms(outer)}))
            key = shapes[outer], tuple(a.trend for a in proof.rule.arguments)
        groups.setdefault(key, []).append(proof)
    found = []
    for first, *others in groups.values():
        is_same = _is_of_affine(first) and all(other.rule.outer is first.rule.outer for other in others)
        count = len(others) + 1
        found += [(first, count if is_same else -count)] if count >= _MANY else [(p, 1) for p in (first, *others)]
    return found


def _is_of_affine(proof: Theorem) -> bool:
    return type(proof.rule) is convex.Composition and not any(a.trend for a in proof.rule.arguments)


def only_renames(proof: Theorem) -> bool:
    return _is_of_affine(proof) and all(a.term.op == "var" for a in proof.rule.arguments)


def _of_affine(proof: Theorem) -> Text:
    names = [var(a.name) for a in proof.rule.arguments]
    return say("{} for {}affine {}", _short(proof.rule.outer), "an " * (len(names) == 1), joined(", ", names))


def like_steps(proof: Theorem, count: int, step: Step) -> Step:
    """The step for one proof, as it stands for a count of `like_terms`."""
    line, main = step
    if count > 0:
        return say("{} terms are multiples of {}.", count, _of_affine(proof)), main
    return line and say("{} terms are like this one: {}", -count, line), main


def convex_step(f: str, proof: Theorem, main: list[Theorem]) -> Step:
    goal = proof.claim
    match proof.rule:
        case convex.Affine():
            return say("{} is affine, and so convex.", f), []
        case convex.Combination(parts=((weight, _),)):
            return ("" if weight is ONE else say("{} is a nonnegative multiple of a convex function.", f)), main
        case convex.Combination():
            return _sum(f, proof, main)
        case convex.Largest():
            parts = list(_compared(proof))
            if len(parts) <= 2:
                return say("{} is the larger of two convex functions.", f), main
            curved = [part for part in parts if not isinstance(part.rule, convex.Affine)]
            return say("{} is the largest of {} {} functions.", f, len(parts), "convex" if curved else "affine"), curved
        case convex.Norm():
            return say("{} is the Euclidean norm of an affine map, and so convex.", f), []
        case convex.LogSumExp(logarithm=logarithm):
            why = say("a variance, at most that of $(u - v)^2/8$ for two of its exponents $u$ and $v$")
            line = say("{} is convex: along a line, the second derivative of {} is {}.", f, _short(logarithm), why)
            return line, main
        case convex.Perspective(outer=outer, scale=scale):
            return say(
                "{} is the perspective of the convex function {}, with scale {}.", f, *map(_short, (outer, scale))
            ), main
        case convex.Composition(outer=outer, arguments=arguments):
            inner = (say("${} = {}$ ({})", var(a.name), _short(a.term), _KINDS[a.trend]) for a in arguments)
            return say("{} is the convex function {} of {}.", f, _short(outer), joined("; ", inner)), main
        case convex.LogConvex() | convex.Minkowski() | convex.GeometricMean() | convex.Quotient():
            return _of_products(f, proof, main)
        case calculus.Pieces():
            why = Text("is continuous, each of its pieces is convex, and its slope jumps only upwards at the kinks")
            return say("{} {}.", f, why), main
    one = len(goal.term.free.intersection(goal.variables)) == 1
    test = "its second derivative is never negative" if one else "its Hessian is positive semidefinite"
    return say("{} is convex: {}.", f, test), main[:1]


def _sum(f: str, proof: Theorem, main: list[Theorem]) -> Step:
    match like_terms(main):
        case [(first, count)] if count > 1:
            rest = ", and an affine function" * (len(proof.rule.parts) > count)
            curved = {premise.claim.term for premise in main}
            is_weighted = any(weight is not ONE and part in curved for weight, part in proof.rule.parts)
            each = say("a multiple of {}", _of_affine(first)) if is_weighted else _of_affine(first)
            return say("{} is a sum of {} convex terms, each {}{}.", f, count, each, rest), [first.premises[0]]
    return say("{} is a sum of convex functions.", f), main


def _compared(proof: Theorem) -> Iterator[Theorem]:
    """The proofs for the arguments of a maximum, which is held as nested pairs."""
    stack = [proof]
    while stack:
        if (part := stack.pop()) is proof or (isinstance(part.rule, convex.Largest) and part.claim.term.op != "abs"):
            stack += reversed(part.premises)
        else:
            yield part


def _of_products(f: str, proof: Theorem, main: list[Theorem]) -> Step:
    term = proof.claim.term
    core = term if term.op != "mul" else -term
    match proof.rule:
        case convex.LogConvex() if core.op != "log":
            return say("{} is convex, since its logarithm is {}.", f, "convex" if main else "affine"), main
        case convex.LogConvex() if core.args[0].op != "add":
            return say("{} is convex: the logarithm of a product is the sum of the logarithms.", f), main
        case convex.LogConvex():
            return say("{} is a log-sum-exp of {} functions.", f, "convex" if main else "affine"), main
        case convex.Minkowski() if core is term:
            order = 1 / term.args[1]
            norm = "the Euclidean norm" if term.args[1] is HALF else say("the $p$-norm, for $p = {}$,", order)
            if all(_is_size_of_affine(part) for part in main):
                return say("{} is {} of an affine map, and so convex.", f, norm), []
            return say("{} is {} of nonnegative convex functions.", f, norm), main
        case convex.Minkowski():
            mean = "harmonic mean" if core.args[1] is -ONE else say("power mean, of order {},", 1 / core.args[1])
            return say("{} is minus a weighted {} of {} functions.", f, mean, "concave" if main else "affine"), main
        case convex.GeometricMean():
            return say(
                "{} is minus a weighted geometric mean of {} functions.", f, "concave" if main else "affine"
            ), main
    below = [k for base, k in convex.powers(term) if (k.rational or 0) < 0 and base.free & set(proof.claim.variables)]
    g, h, k = var("g"), var("h"), -add(*below)
    name = "quadratic over linear" if k is ONE else "the perspective of a power"
    line = say("{} is {} for a convex $g >= 0$ and a concave $h > 0$ ({}).", f, g ** (k + 1) / h**k, name)
    return line, [part for part in main if not _is_size_of_affine(part)]


def _is_size_of_affine(proof: Theorem) -> bool:
    term = proof.claim.term
    return term.op == "abs" and (
        (_is_of_affine(proof) and proof.rule.outer.args[0].op == "var")
        or all(isinstance(part.rule, convex.Affine) for part in proof.premises)
    )
