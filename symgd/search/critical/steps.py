"""The exact steps that a system of equations offers, and its independent blocks."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from symgd.algebra.boxes import interior_point
from symgd.algebra.derivatives import derivative
from symgd.algebra.normal import polynomial_roots
from symgd.algebra.points import sign_on, vanishing_factors
from symgd.algebra.rings import total_degree
from symgd.core.domain import Domain, Span
from symgd.core.rewriting import as_branch
from symgd.core.terms import ZERO, Term, split_coefficient, subterms, summands, var
from symgd.kernel.critical.zeros import (
    Among,
    ByFormula,
    EitherBranch,
    Factorised,
    RootsOf,
)
from symgd.kernel.formulas.claims import is_affine
from symgd.kernel.theorems import Rule
from symgd.search.critical.forms import as_written


def unknowns_of(claim: Among) -> list[str]:
    """The variables that have no value yet."""
    return [name for name, value in claim.image if value is var(name)]


def inner_point(span: Span) -> Term:
    """An inner point: the middle, or one step from the only end."""
    if span.bounded:
        return interior_point(span)
    return span.low + 1 if span.low is not None else span.high - 1 if span.high is not None else ZERO


def may_vanish(domain: Domain) -> Callable[[Term], bool]:
    return lambda equation: sign_on(domain)(equation) not in (1, -1)


def by_branches(claim: Among) -> EitherBranch | None:
    """An outermost kink that holds a variable, and has no such kink in its test."""
    names = dict(claim.image).keys()

    def find(term: Term) -> Term | None:
        for part in reversed(list(subterms(term))):
            if not part.free.isdisjoint(names) and (choice := as_branch(part)) is not None:
                return find(choice.args[0]) or part
        return None

    return next((EitherBranch(i, kink) for i, e in enumerate(claim.equations) if (kink := find(e))), None)


def _is_product(equation: Term, domain: Domain) -> bool:
    return equation.op == "mul" and len(vanishing_factors(equation, domain)) > 1


def by_factors(claim: Among) -> Factorised | None:
    products = [i for i, equation in enumerate(claim.equations) if _is_product(equation, claim.domain)]
    split = min(products, key=lambda i: len(claim.equations[i].args), default=None)
    return None if split is None else Factorised(split, as_written(claim))


def plainly_linear(claim: Among) -> ByFormula | None:
    """An equation that is a sum of rational multiples of the unknowns and of 1, and so needs no factoring."""
    names = unknowns_of(claim)
    for equation in sorted(claim.equations, key=lambda t: len(t.free)):
        parts = [split_coefficient(part)[1] for part in summands(equation) if part.op != "num"]
        if parts and all(part.op == "var" and part.value in names for part in parts):
            return ByFormula(equation, min(equation.free, key=names.index))
    return None


def eliminations(claim: Among) -> Iterator[Rule]:
    """Solve one equation for a name in which it is linear, or which is its only name."""
    names, system = unknowns_of(claim), [e for e in claim.equations if not _is_product(e, claim.domain)]
    for equation in sorted(system, key=lambda t: len(t.free)):
        for name in (name for name in names if name in equation.free and is_affine(equation, [name])):
            if sign_on(claim.domain)(derivative(equation, name)) in (1, -1):
                yield ByFormula(equation, name)
    for equation in system if len(claim.equations) <= len(names) else ():
        if (
            len(equation.free) == 1
            and equation.free <= set(names)
            and (roots := polynomial_roots(equation)) is not None
        ):
            is_apart = all(other is equation or other.free.isdisjoint(equation.free) for other in claim.equations)
            if is_apart or all(root.op == "num" for root in roots):
                yield RootsOf((equation,))


def by_formula(claim: Among, names: Sequence[str], degree: int) -> ByFormula | None:
    """The equation of that degree in one of the names whose leading coefficient is simplest."""

    def cost(rule: ByFormula) -> tuple[bool, int]:
        lead = derivative(rule.equation, rule.name)
        return len(rule.equation.free & set(names)) > 1, len(list(subterms(lead)))

    rules = [ByFormula(e, name) for e in claim.equations for name in names if total_degree(e, [name]) == degree]
    return min((rule for rule in rules if degree == 1 or not cost(rule)[0]), key=cost, default=None)


def blocks_of(system: Sequence[Term]) -> list[tuple[Term, ...]]:
    """For each group of equations that shares no name with the rest, as many of them as it has names, or none."""
    groups: list[tuple[frozenset[str], list[Term]]] = []
    for equation in system:
        linked = [group for group in groups if group[0] & equation.free]
        names = equation.free.union(*(group[0] for group in linked))
        groups = [*(g for g in groups if g not in linked), (names, [*(e for g in linked for e in g[1]), equation])]

    def square(names: frozenset[str], equations: list[Term]) -> tuple[Term, ...]:
        choices = itertools.combinations(sorted(equations, key=system.index), len(names))
        return next((choice for choice in choices if frozenset().union(*(e.free for e in choice)) == names), ())

    return [square(*group) for group in sorted(groups, key=lambda group: (len(group[0]), sorted(group[0])))]
