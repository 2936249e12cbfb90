"""The reason after an answer, checked clause by clause. One that is not shown to be true needs review."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symgd.algebra import derivatives
from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import holds, sign, value_at
from symgd.answers import typed
from symgd.answers.labels import derivative_named, spelt
from symgd.answers.showing import laid_out
from symgd.checks.calculus import gradient_at, hessian_at
from symgd.checks.inequalities import check
from symgd.core.domain import Condition
from symgd.core.errors import SymgdError, Undecided
from symgd.core.terms import Term
from symgd.grading.properties import has_property
from symgd.grading.rounding import restates
from symgd.grading.written import points
from symgd.inputs.objective import Objective
from symgd.inputs.reading import read_array
from symgd.inputs.scope import Scope
from symgd.syntax.notation import SIGNS

_OPENING = (
    r"^(?:(?:because|since|as|so|by|of|we (?:have|get)|note that|clearly|indeed|hence|thus)\b|[\s,;:!.—–✓✔∎]|- )+"
)
_EVERYWHERE = (
    r"\b(?:everywhere|always|(?:for|at) (?:all|every|any) (?:real )?(?:points?|\w(?:, ?\w)*)\b"
    r"|on (?:all of )?(?:[Rℝ]\^?\w?|the domain)$)"
)
_THERE = r"\b(?:t?here|at th(?:is|at) point)\b"
_AT = r"\bat +((?:the origin|\([^()]*\)|(?:\w+ *= *)?[-−]?[\d./]+)(?![\w*^/]))"
_RELATIONS = {text: token[1] for text, token in SIGNS.items() if token[0] == "RELATION"} | {"≈": "≈", r"\approx": "≈"}
_RELATION = "|".join(map(re.escape, sorted(_RELATIONS, key=len, reverse=True)))
_IN_SYMBOLS = (
    (r"(?:the )?(?:largest|max(?:imum)?) eigenvalue(?: of the hessian)?|(?:max|sup) f''(?:\(\w\))?", "λ_max"),
    (r"(?:the |its )?(?:second derivative|hessian)(?: of f)?", "f''"),
    (r"(?:the |its )?(?:(?:first )?derivative|gradient)(?: of f)?", "f'"),
    (r"(?:is )?(?:non-?negative|not negative|never negative)$", ">= 0"),
    (r"(?:is )?(?:strictly )?positive$", "> 0"),
    (r"(?:is )?(?:strictly )?negative$", "< 0"),
    (r"is at most|never exceeds", "<="),
    (r"is at least", ">="),
    (r"is zero|vanishes", "= 0"),
    (r"is|equals", "="),
)
_QUANTITY = re.compile(
    r"(?<![A-Za-z\\])(?:[d∂](?:\^2|²)?f/(?:[d∂][^\W²]+(?:\^2|²)?)+|(?:∇|\\nabla|grad)(?:\^2|²)? ?f|H(?:_f)?"
    r"|f(?:_\{?\w+\}?|['\"″]*))(?![A-Za-z])(?:\((?:[^()]|\([^()]*\))*\))?"
)


@dataclass(frozen=True)
class Grounds:
    """What a reason may speak of."""

    scope: Scope | None = None
    """The names and the domain; an `Objective` is also the f of the reason."""
    point: Mapping[str, Term] | None = None
    """Where a clause may hold in place of everywhere: the question's point, or the student's witness."""
    is_general: bool = False
    """The answer is about every point, so that a fact about one is no reason for it."""
    is_witness: bool = False
    """The answer is about `point`, so that a derivative elsewhere is no reason for it."""
    topic: str = ""
    """A pattern for what a comparison must be about, if it is to be a reason."""
    limit: tuple[str, Term] | None = None
    """The bound that an inequality about the topic must reach, such as `>= 0`."""
    constants: Mapping[str, Callable[[], Term]] = field(default_factory=dict)
    """By a pattern for the name, as `spelt`."""
    phrases: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """Whether each is true, by its pattern."""


def is_sound(reason: str, grounds: Grounds, timeout: float) -> bool:
    """Whether each clause of a reason is proved.

    >>> well = Grounds(Objective("x^4 - 3x^2"))
    >>> [is_sound(text, well, 10) for text in ("since f''(0) = -6 < 0", "since f''(0) > 0", "I think")]
    [True, False, False]
    """
    reason = re.sub(r"[$`]|\*\*(?!\S)|(?<!\S)\*\*", "", typed.unwrapped(reason.strip(" \n,;:")))
    if re.fullmatch(r"\(.*\)", reason, re.DOTALL) and typed.outside_brackets(reason, " ") == [reason]:
        reason = reason[1:-1]
    if re.search(_RELATION, reason) and not re.search(grounds.topic, reason, re.IGNORECASE):
        return False
    reason = re.sub(r"(?<=\]) is (?=\w)", ", H is ", re.sub(r",? which is\b", " is", reason))
    clauses = typed.outside_brackets(reason, r"[,;\n]|\.\s|\b(?:and|so|because|since|but)\b")
    return _is_true(reason, grounds, timeout) or (
        len(clauses) > 1 and all(_is_true(clause, grounds, timeout) for clause in clauses)
    )


def _is_true(clause: str, grounds: Grounds, timeout: float) -> bool:
    clause, everywhere = re.subn(_EVERYWHERE, "", clause.strip(" .!"), flags=re.IGNORECASE)
    clause, there = re.subn(_THERE, "", clause, flags=re.IGNORECASE)
    try:
        if grounds.scope and (place := re.search(_AT, clause)):
            origin = ", ".join("0" * len(grounds.scope.variables))
            clause, there = clause.replace(place[0], ""), True
            grounds = replace(grounds, point=_point(place[1].replace("the origin", f"({origin})"), grounds))
        if there and (everywhere or grounds.is_general or grounds.point is None):
            return False
        clause = " ".join(re.sub(_OPENING, "", clause, flags=re.IGNORECASE).split()).strip(" .!")
        grounds = replace(grounds, point=None) if everywhere else grounds
        for pattern, is_true in grounds.phrases.items():
            if re.fullmatch(pattern, clause, re.IGNORECASE):
                return bool(is_true())
        if isinstance(grounds.scope, Objective):
            known = has_property(clause, grounds.scope, grounds.point, bool(there), timeout)
            if known is not None:
                return known
        return not clause or _chain_holds(clause, grounds, timeout)
    except SymgdError:
        return False


def _point(text: str, grounds: Grounds, may_be_elsewhere: bool = False) -> dict[str, Term]:
    names = grounds.scope.variables if grounds.scope else ()
    found, labels = points(text, names)
    if len(found) > 1 or labels:
        raise Undecided(f"{text} is not one point")
    point = dict(zip(names, found[0], strict=True))
    witness = grounds.point if grounds.is_witness and not may_be_elsewhere else None
    if witness and any(sign(point[name] - witness[name]) != 0 for name in names):
        raise Undecided(f"{text} is not the witness")
    return point


def _chain_holds(clause: str, grounds: Grounds, timeout: float) -> bool:
    for words, symbols in _IN_SYMBOLS:
        clause = re.sub(rf"\b(?:{words})(?!\w)", symbols, clause, flags=re.IGNORECASE)
    parts = typed.separated(clause, _RELATION)
    if len(parts) < 2:
        return False
    names = grounds.scope.variables + grounds.scope.parameters if grounds.scope else ()
    sides = [
        (read_array(_in_numbers(side, grounds), names, is_answer=True), _RELATIONS.get(after, ""))
        for side, after in parts
    ]
    if grounds.limit and re.search(grounds.topic, clause, re.IGNORECASE):
        (relation, limit), ways = grounds.limit, {way[0] for _, way in sides[:-1]} - {"="}
        end = -1 if ways == {relation[0]} else 0
        if ways and (
            ways not in ({"<"}, {">"})
            or re.search(grounds.topic, parts[end][0], re.IGNORECASE)
            or not _link_holds(sides[end][0].entries[0].term, relation, limit, grounds, timeout)
        ):
            return False
    for (left, relation), (right, _) in pairwise(sides):
        if left.shape != right.shape or (left.shape and relation not in ("==", "≈")):
            return False
        pairs = zip(left.entries, right.entries, strict=True)
        if not all(_link_holds(a.term, relation, b.term, grounds, timeout) for a, b in pairs):
            return False
    return True


def _link_holds(left: Term, relation: str, right: Term, grounds: Grounds, timeout: float) -> bool:
    is_identity = relation == "==" and left.free and right.free
    if grounds.point is not None and not is_identity:
        left, right = value_at(left, grounds.point), value_at(right, grounds.point)
    if relation in ("==", "≈") and restates(left, right):
        return True
    if not left.free | right.free:
        return relation != "≈" and holds([Condition.comparing(left, relation, right)], {})
    scope = grounds.scope
    if scope is None or relation == "≈":
        return False
    names = scope.variables + scope.parameters
    return bool(check(f"{left} {relation} {right}", variables=names, on=scope.domain, timeout=timeout))


def _in_numbers(side: str, grounds: Grounds) -> str:
    """A side with formulas or values in place of f, its derivatives and the constants."""

    def constant(found: re.Match[str]) -> str:
        values = (value for name, value in grounds.constants.items() if re.fullmatch(name, spelt(found[0])))
        return next((f"({value()})" for value in values), found[0])

    side = re.sub(r"\\?[^\W\d]+(?:_\{?\\?\w+\}?)?", constant, side)
    f = grounds.scope
    return _QUANTITY.sub(lambda found: _quantity(found[0], f, grounds), side) if isinstance(f, Objective) else side


def _quantity(text: str, f: Objective, grounds: Grounds) -> str:
    named, size = derivative_named(text, f.variables), len(f.variables)
    if named is None or named.of or named.order > 2:
        return text
    has_kinks = bool(kinks_of(f.term, f.variables))
    point = grounds.point if has_kinks else None
    if named.at and spelt(named.at) != spelt(",".join(f.variables)):
        if grounds.is_general:
            raise Undecided("one point does not show it for all")
        point = _point(f"({named.at})", grounds, may_be_elsewhere=named.order == 0)
    if named.order == 0:
        return f"({f.term if point is None else value_at(f.term, point)})"
    if point is None and has_kinks:
        raise Undecided("f may not have this derivative everywhere")
    if named.order == 1:
        entries = list(derivatives.gradient(f.term, f.variables) if point is None else gradient_at(f, point))
    else:
        rows = derivatives.hessian(f.term, f.variables) if point is None else hessian_at(f, point)
        entries = [entry for row in rows for entry in row]
    if named.by or size == 1:
        return f"({entries[sum(f.variables.index(name) * size**k for k, name in enumerate(named.by))]})"
    return laid_out(list(map(str, entries)), (size, size ** (named.order - 1)))
