"""Signs in index notation: handed to the scalar prover, taken inside a sum, or read off a matrix."""

from dataclasses import replace
from itertools import product

from symgd.algebra.matrices.normal import Algebra, standard
from symgd.algebra.matrices.scalars import factored, monomials, named
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.matrices.indexed import delta, dimension, entry, fresh, opened, renamed, summed
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE, Shape
from symgd.core.terms import Term, add, factors, mul, split_power
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.matrices.claims import AtEveryIndex, Indexed, Setting, numbered
from symgd.kernel.theorems import Claim, require


def for_proofs(domain: Domain) -> Domain:
    """Without the kinds of number, which no proof can use."""
    return Domain(tuple(c for c in domain.conditions if c not in domain.kinds))


class AsNumbers(Indexed):
    """Entries, sums and determinants are numbers of which `facts` hold, as they are written or in `normal` form."""

    facts: tuple[Condition, ...] = ()
    normal: bool = False

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        setting, goal = claim.setting, claim.condition
        new = [c for c in self.facts if numbered(c) not in setting.given]
        require(not any(c.when for c in new), "a fact has a guard")
        goals = [*setting.admit(*(c.term for c in new)), *setting.goals(new)]
        conditions = [goal, *goal.when, *self.facts]
        goal, *facts = (c.mapped(lambda t: standard(t, setting.domain)) if self.normal else c for c in conditions)
        nonzero = (c.term for c in facts if c.relation in (">", "!=") and not c.when and c.term.op in ("mul", "pow"))
        facts += [Condition(split_power(factor)[0], "!=") for term in nonzero for factor in factors(term)]
        _, scalar, domain = named(goal.term, setting.domain, facts)
        return [Sign(scalar, goal.relation, for_proofs(domain)), *goals]


class NonzeroBase(Indexed):
    """A power is not 0 if its base is not."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.term.op == "pow" and claim.condition.relation == "!=", "not about a power")
        return [claim.setting.holds(claim.condition.term.args[0], "!=")]


class SummedLast(Indexed):
    """A sum has the sign of its terms, when all its indices but those at the positions `last` are summed first.

    With `as_form`, those terms are c·u[i]·A[i, j]·u[j], where c ≥ 0 and A or its inverse is declared semidefinite.
    """

    last: tuple[int, ...]
    as_form: bool = False

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        term, relation, setting = claim.condition.term, claim.condition.relation, claim.setting
        require(term.op == "sum" and relation in (">=", ">" * (not self.as_form)), "not the sign of a sum")
        over, body = opened(term)
        last, algebra = [i for k, i in enumerate(over) if k in self.last], Algebra(setting.domain)
        if last != over or self.as_form:
            body = factored(algebra.sum(algebra.normal(body), [i for i in over if i not in last]), setting.domain)
        if not self.as_form:
            return [setting.holds(body, relation)]
        require(len(last) == 2, "a form has two indices")
        scale, right, left, matrix = (
            mul(*(f for f in factors(body) if tuple(i.value in f.free for i in last) == uses))
            for uses in product((False, True), repeat=2)
        )
        if matrix.op == "inverse" and set(matrix.args[2].args[1:]) == set(matrix.args[:2]):
            matrix = matrix.args[2]
        require(matrix.op == "entry" and matrix.value in (DEFINITE, SEMIDEFINITE), "not declared semidefinite")
        return [setting.holds(renamed(left, {last[0]: last[1]}) - right, "=="), setting.holds(scale, ">=")]


def semidefinite(matrix: Term, row: Term, column: Term, setting: Setting) -> Claim:
    """That vᵀMv ≥ 0 for every v."""
    name = "v" + "'" * max(len(name) for name, shape in setting.shapes for name in (name, *shape.dimensions))
    wider = replace(setting, shapes=(*setting.shapes, (name, Shape(dimension(row)))))
    return wider.holds(summed(entry(name, row) * matrix * entry(name, column), row, column), ">=")


def pieces(term: Term, setting: Setting) -> tuple[Term, Term, tuple[Term, ...]]:
    """The row and the column of a determinant's matrix, and products that add up to its entry there."""
    require(term.op == "det", "not a determinant")
    (row, column), matrix = opened(term)
    return row, column, monomials(Algebra(setting.domain).normal(matrix), (row, column), setting.domain)


def definite(term: Term, position: int, setting: Setting) -> list[Claim]:
    """That vᵀMv > 0 for v ≠ 0: one piece of M is a positive diagonal or is declared so, and the rest is ⪰ 0."""
    row, column, parts = pieces(term, setting)
    require(0 <= position < len(parts), "no such piece")
    part = parts[position]
    core = mul(*(f for f in factors(part) if {row.value, column.value} & f.free))
    if not (core.op == "entry" and core.value == DEFINITE and set(core.args[1:]) == {row, column}):
        require((core := delta(row, column)) in factors(part), "neither diagonal nor declared definite")
    return [setting.holds(part / core, ">"), semidefinite(add(*parts) - part, row, column, setting)]


class DefiniteMatrix(Indexed):
    """A matrix that is `definite` has a positive determinant."""

    position: int

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.relation != "==", "not a sign")
        return definite(claim.condition.term, self.position, claim.setting)


class RegularProduct(Indexed):
    """M is invertible if M·N = L·R for invertible L and R. Each matrix is given by its determinant."""

    beside: Term
    left: Term
    right: Term

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        matrices, setting = (claim.condition.term, self.beside, self.left, self.right), claim.setting
        require(claim.condition.relation == "!=" and all(m.op == "det" for m in matrices), "not determinants")
        require(len(sides := {dimension(m.args[0]) for m in matrices}) == 1, "the sizes differ")
        i, k, j = fresh([*sides] * 3, *matrices)
        m, n, left, right = map(cell, matrices, (i, k, i, k), (k, j, k, j))
        regular = [Condition(self.left, "!="), Condition(self.right, "!=")]
        gap = summed(m * n, k) - summed(left * right, k)
        return [setting.holds(gap, "=="), *setting.admit(*matrices[1:]), *setting.goals(regular)]


def cell(square: Term, i: Term, j: Term) -> Term:
    """An entry of the matrix in a determinant or an eigenvalue."""
    over, matrix = opened(square, i, j)
    return renamed(matrix, dict(zip(over, (i, j), strict=True)))
