"""The claims to which all others about written-out formulas are reduced."""

from typing import TypeAlias

from symgd.core.domain import Domain
from symgd.core.terms import Term
from symgd.kernel.theorems import Claim

Matrix: TypeAlias = tuple[tuple[Term, ...], ...]


class Sign(Claim):
    """`term relation 0` at each point of the domain where the term is defined."""

    term: Term
    relation: str
    domain: Domain


class Semidefinite(Claim):
    """The symmetric matrix is positive semidefinite at each point of the domain where its entries are defined."""

    matrix: Matrix
    domain: Domain


class Convex(Claim):
    """The term is defined on the domain, and convex on each segment in it along which only the variables change."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


class Differentiable(Claim):
    """The term is differentiable in the variables at each interior point of the domain."""

    term: Term
    variables: tuple[str, ...]
    domain: Domain


class Curved(Claim):
    """For each value of the other names: the domain is a convex set, `term` is convex on it, and `smooth`, if there
    is one, is differentiable on its relative interior."""

    term: Term
    smooth: Term | None
    variables: tuple[str, ...]
    domain: Domain
