"""What a reason may say of f in words: that it is convex, that its Hessian is definite, that a rule applies."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symgd.algebra.derivatives import hessian
from symgd.algebra.kinks import kinks_of
from symgd.algebra.points import settled_sign
from symgd.algebra.rings import total_degree
from symgd.answers import typed
from symgd.checks.curvature import check_convex
from symgd.checks.eigenvalues import eigenvalues
from symgd.checks.inequalities import check
from symgd.core.errors import Undecided
from symgd.core.terms import Term, split_power, subterms, summands
from symgd.grading.rounding import restates
from symgd.inputs.objective import Objective
from symgd.inputs.settling import settled
from symgd.symbolic.conversion import from_sympy

IT_IS = r"(?:(?:it|f|f\(\w(?:, ?\w)*\)|this|the function)(?: is|'s) )?"
_HESSIAN = r"(?:(?:the|its) )?(?:hessian(?: matrix)?(?: of f)?|H|(?:∇|\\nabla)(?:\^2|²) ?f)"
_EIGENVALUES = rf"(?:(?:all|both) )?(?:(?:the|its) )?(?:hessian's )?eigenvalues(?: of {_HESSIAN})? are(?: all| both)?"
_SHAPES = (
    ("semidefinite", 1, rf"{IT_IS}convex|{_HESSIAN} (?:is (?:psd|positive semi-?definite)|(?:>=|≥|⪰|\\succeq) 0)"),
    ("semidefinite", 1, rf"{_EIGENVALUES} (?:non-?negative|(?:>=|≥) 0)|no negative (?:curvature|eigenvalues?)"),
    ("semidefinite", -1, rf"{IT_IS}concave|{_HESSIAN} is (?:nsd|negative semi-?definite)"),
    ("definite", 1, rf"{IT_IS}strictly convex|{_HESSIAN} (?:is (?:pd|positive definite)|(?:≻|\\succ) 0)"),
    ("definite", 1, rf"{_EIGENVALUES} (?:positive|> 0)"),
    ("definite", -1, rf"{IT_IS}strictly concave|{_HESSIAN} is negative definite|{_EIGENVALUES} (?:negative|< 0)"),
    ("not semidefinite", 1, rf"{IT_IS}(?:not |non-?)convex|{_HESSIAN} is not (?:psd|positive semi-?definite)"),
    ("not semidefinite", 1, rf"(?:{_HESSIAN}|it|f) has (?:an? |one )?negative (?:eigenvalue|curvature)"),
    ("not semidefinite", 1, r"the curvature is negative|negative (?:curvature|eigenvalue)|one eigenvalue is negative"),
    ("indefinite", 1, rf"{_HESSIAN} is indefinite"),
)


def has_property(
    clause: str, f: Objective, point: Mapping[str, Term] | None, is_local: bool, timeout: float
) -> bool | None:
    """Whether a clause is proved, or None if it names no property. Raises `Undecided`.

    With a `point`, a clause on the Hessian is about that point; one on f is only if it `is_local`.
    """

    def says(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, clause, re.IGNORECASE)

    for shape, side, pattern in _SHAPES:
        if says(pattern):
            is_about_f = says(rf"{IT_IS}[\w -]*(?:convex|concave)")
            signed = Objective.of(side * f.term, f)
            if point is None or (is_about_f and not is_local):
                return _everywhere(shape, signed, timeout)
            signs = set(map(settled_sign, _spectrum(signed, point)))
            return {
                "semidefinite": signs == {1} if is_about_f else -1 not in signs,
                "definite": signs == {1},
                "not semidefinite": -1 in signs,
                "indefinite": {1, -1} <= signs,
            }[shape]
    if found := says(rf"(?:{_HESSIAN} has (?:an |the )?eigenvalues?|{_EIGENVALUES}) (.+)"):
        given = [settled(value).term for values in typed.numbers(found[1].replace(" and ", ", ")) for value in values]
        spectrum = _spectrum(f, point)
        matches = [[restates(true, value) for true in spectrum] for value in given]
        is_complete = " are " not in clause or all(map(any, zip(*matches, strict=True)))
        return bool(given) and all(map(any, matches)) and is_complete
    if says(rf"{IT_IS}strongly convex"):
        return total_degree(f.term, f.variables) == 2 and _everywhere("definite", f, timeout)
    if says(rf"{IT_IS}(?:a |the )?sum of convex (?:functions|terms)"):
        return all(check_convex(Objective.of(part, f), timeout=timeout) for part in summands(f.term))
    if found := says(rf"{IT_IS}(?:an? )?(linear|affine|quadratic|parabola)(?: function)?"):
        return total_degree(f.term, f.variables) == (1 if found[1].lower() in ("linear", "affine") else 2)
    if found := says(r"(?:using )?(?:the )?(power|chain|product|quotient|sum) rule"):
        return any(_rule_applies(found[1].lower(), term, frozenset(f.variables)) for term in subterms(f.term))
    return None


def _spectrum(f: Objective, point: Mapping[str, Term] | None) -> list[Term]:
    values = eigenvalues(f, point)
    if any(value.free_symbols or value.is_Float for value in values):
        raise Undecided("the eigenvalues are not exact numbers")
    return [from_sympy(value).term for value in values]


def _everywhere(shape: str, f: Objective, timeout: float) -> bool:
    if shape in ("semidefinite", "not semidefinite"):
        return bool(check_convex(f, timeout=timeout)) == (shape == "semidefinite")
    if kinks_of(f.term, f.variables):
        return False
    if shape == "definite" and len(f.variables) <= 2:
        rows = hessian(f.term, f.variables)
        minors = [rows[0][0], *(rows[0][0] * row[1] - row[0] ** 2 for row in rows[1:])]
        names = f.variables + f.parameters
        return all(check(f"{minor} > 0", variables=names, on=f.domain, timeout=timeout) for minor in minors)
    signs = set(map(settled_sign, _spectrum(f, None)))
    return signs == {1} if shape == "definite" else {1, -1} <= signs


def _rule_applies(rule: str, term: Term, variables: frozenset[str]) -> bool:
    moving = [arg for arg in term.args if arg.free & variables]
    return (
        bool(moving)
        and {
            "power": term.op == "pow",
            "chain": term.op not in ("add", "mul") and moving[0].op != "var",
            "product": term.op == "mul" and len(moving) > 1,
            "quotient": split_power(term)[1] < 0,
            "sum": term.op == "add",
        }[rule]
    )
