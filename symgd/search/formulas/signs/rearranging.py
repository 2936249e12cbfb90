"""Steps that keep the sign of a term and make it easier to see: dropping a constant, logarithms, and squaring."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.algebra.normal import normal
from symgd.core.domain import Condition, Domain
from symgd.core.terms import HALF, Term, add, factors, split_power, summands, var
from symgd.kernel.formulas.claims import Sign, is_affine
from symgd.kernel.formulas.signs import ORDERS, Divide, Instance, Logarithms, Summands
from symgd.kernel.theorems import Rule
from symgd.search.formulas.forms.renaming import fresh_names
from symgd.search.formulas.signs.counterexamples import looks_true, side_of


def without_slack(goal: Sign) -> Iterator[Rule]:
    """A small constant is no help where intervals cannot work, and hides the contact that other rules start from."""
    slack = summands(goal.term)[0]
    if 0 < 10 * (slack.rational or 0) <= 1 and looks_true(Sign(goal.term - slack, ">=", goal.domain)):
        yield Summands((slack, goal.term - slack))


def by_logarithms(goal: Sign) -> Iterator[Rule]:
    """Two products of functions of one name each; or one power such as x^y or exp(x²), against all the rest."""
    parts = summands(goal.term)
    separable = len(parts) == 2 and all(len(f.free) < 2 <= len(p.free) for p in parts for f in factors(p))
    lone = [p for p in parts if any(map(_is_tower, factors(p)))]
    for part in (parts[:1] if separable else lone) if len(parts) > 1 and goal.relation in ORDERS else ():
        side = side_of(part, goal.domain)
        if side and all(side_of(other, goal.domain) == -side for other in parts if other is not part):
            yield Logarithms(part, part - goal.term) if side > 0 else Logarithms(goal.term - part, -part)


def is_plainer_in_logarithms(term: Term) -> bool:
    """It is the difference of two products that hold no sum of several names, or it holds something like exp(x²)."""
    parts = [factor for part in summands(term) for factor in factors(part)]
    is_pair = len(summands(term)) == 2 and all(f.op != "add" or len(f.free) < 2 for f in parts)
    return is_pair or any(f.op == "exp" and len(f.free) == 1 and _is_tower(f) for f in parts)


def _is_tower(factor: Term) -> bool:
    if factor.op == "exp":
        return not is_affine(factor.args[0], factor.free)
    return factor.op == "pow" and all(argument.free for argument in factor.args)


def by_squaring(goal: Sign) -> Iterator[Rule]:
    """a − b·√r has the sign of a² − b²·r, where neither a nor b is negative."""
    term, domain = goal.term, goal.domain
    roots = [f for part in summands(term) for f in factors(part) if f.free and split_power(f)[1] == HALF.value]
    for root in roots[:1] if term.op == "add" else ():
        rooted = add(*(part for part in term.args if root in factors(part)))
        side = side_of(term - rooted, domain)
        conjugate = side * (term - 2 * rooted)
        if not side or side_of(rooted, domain) != -side:
            continue
        if goal.relation == "==":
            u, v = map(var, fresh_names(2, term.free | domain.free))
            squares = Domain((Condition(u, ">="), Condition(v, ">="), Condition(u**2 - v**2, "==")))
            values = (u.value, side * (term - rooted)), (v.value, -side * rooted)
            yield Instance(Sign(side * (u - v), "==", squares), values)
        elif looks_true(Sign(conjugate, ">", domain)):
            yield Divide(1 / conjugate, normal(term * conjugate, domain))
