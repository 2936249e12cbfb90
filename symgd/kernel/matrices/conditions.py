"""Signs and identities at every index: by the scalar prover, inside a sum, off a matrix, or from other identities."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from symgd.algebra.matrices.normal import Algebra, standard
from symgd.algebra.matrices.scalars import factored, monomials, named
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.matrices import indexed, shapes
from symgd.core.matrices.indexed import cell, delta, dimension, fresh, index, indices, opened, renamed, size, summed
from symgd.core.matrices.shapes import Declared, Shape, dimensions, is_whole, needed, require_well_formed, with_sizes
from symgd.core.terms import ONE, Term, add, factors, split_power, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Claim, Record, Rule, require


class Indexed(Rule):
    """A rule whose choices may be terms in index notation. They count only once a setting has admitted them."""

    is_indexed = True


class Setting(Record):
    """All sizes and scalars in `domain`, with all arrays of these shapes, at which `given` holds at every index."""

    shapes: Declared
    domain: Domain
    given: tuple[Condition, ...] = ()
    is_indexed = True

    @staticmethod
    def of(shapes: Declared, on: Domain) -> Setting:
        return Setting(shapes, with_sizes(on, dimensions(dict(shapes))))

    def where(self, *conditions: Condition) -> Setting:
        return replace(self, given=tuple(dict.fromkeys((*self.given, *map(numbered, conditions)))))

    def goals(self, conditions: Iterable[Condition]) -> list[Claim]:
        """That the conditions hold, each of which is defined where those before it do."""
        found, setting = list[Claim](), self
        for c in map(numbered, conditions):
            if c not in setting.given and c not in self.domain.conditions:
                require(not isinstance(c, Kind), "no proof shows a kind of number")
                found.append(AtEveryIndex(c, setting))
                setting = setting.where(c)
        return found

    def admit(self, *terms: Term) -> list[Claim]:
        """That the terms, which must be well formed, are defined."""
        require_well_formed(self.shapes, (Condition(term, "==") for term in terms))
        return self.goals(need for term in terms for need in needed(term, self.domain))

    def holds(self, term: Term, relation: str) -> AtEveryIndex:
        return AtEveryIndex(numbered(Condition(term, relation)), self)


def numbered(condition: Condition) -> Condition:
    """With its free indices numbered from 0."""
    free = indices(*(var(name) for name in condition.free))
    return condition.mapped(lambda term: renamed(term, {i: indexed.index(dimension(i), k) for k, i in enumerate(free)}))


class AtEveryIndex(Claim):
    """The condition holds in the setting, for all values of its free indices at which its term is defined."""

    condition: Condition
    setting: Setting
    is_indexed = True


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
        return [Sign(scalar, goal.relation, domain), *goals]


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
        (scale, right), (left, matrix) = (indexed.parted(f, last[1].free) for f in indexed.parted(body, last[0].free))
        if matrix.op == "inverse" and set(matrix.args[2].args[1:]) == set(matrix.args[:2]):
            matrix = matrix.args[2]
        kind = matrix.value if matrix.op == "entry" else ""
        require(kind in (shapes.DEFINITE, shapes.SEMIDEFINITE), "not declared semidefinite")
        return [setting.holds(renamed(left, {last[0]: last[1]}) - right, "=="), setting.holds(scale, ">=")]


class EachEntry(Rule):
    """A product, a largest and a least entry have a sign that all the entries have."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.term.op in ("product", "largest", "least"), "not a product or an extreme")
        return [claim.setting.holds(opened(claim.condition.term)[1], claim.condition.relation)]


def widened(setting: Setting, shape: Shape) -> tuple[str, Setting]:
    """A new name of this shape, and the setting that has it."""
    name = "v" + "'" * max(len(name) for name, shape in setting.shapes for name in (name, *shape.dimensions))
    return name, replace(setting, shapes=(*setting.shapes, (name, shape)))


def quadratic_form(matrix: Term, row: Term, column: Term, setting: Setting) -> tuple[Term, Setting]:
    """vᵀMv, for a new vector v."""
    name, wider = widened(setting, Shape(dimension(row)))
    return summed(indexed.entry(name, row) * matrix * indexed.entry(name, column), row, column), wider


def semidefinite(matrix: Term, row: Term, column: Term, setting: Setting) -> Claim:
    """That vᵀMv ≥ 0 for every v."""
    form, wider = quadratic_form(matrix, row, column, setting)
    return wider.holds(form, ">=")


def definite(term: Term, position: int, setting: Setting) -> list[Claim]:
    """That vᵀMv > 0 for v ≠ 0: one piece of M is a positive diagonal, a definite P or P⁻¹, and the rest is ⪰ 0."""
    require(term.op == "det", "not a determinant")
    (row, column), matrix = opened(term)
    parts = monomials(Algebra(setting.domain).normal(matrix), (row, column), setting.domain)
    require(0 <= position < len(parts), "no such piece")
    part = parts[position]
    core = indexed.parted(part, (row.value, column.value))[1]
    own = cell(core, *core.args[3:]) if core.op == "inverse" and not indices(core.args[2]) else core
    if not (own.op == "entry" and own.value == shapes.DEFINITE and {*own.args[1:]} == {row, column}):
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
        i, k, j = indexed.fresh([*sides] * 3, *matrices)
        m, n, left, right = map(cell, matrices, (i, k, i, k), (k, j, k, j))
        regular = [Condition(self.left, "!="), Condition(self.right, "!=")]
        gap = summed(m * n, k) - summed(left * right, k)
        return [setting.holds(gap, "=="), *setting.admit(*matrices[1:]), *setting.goals(regular)]


class NormalEntries(Rule):
    """A term is 0 if its normal form is."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.relation == "==", "not an identity")
        require(Algebra(claim.setting.domain).is_zero(claim.condition.term), "not 0")
        return []


class EqualParts(Indexed):
    """In turn, each `new` term replaces an `old` one that equals it, also under sums and at other indices."""

    pairs: tuple[tuple[Term, Term], ...]

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        term, setting, goals = claim.condition.term, claim.setting, list[Claim]()
        for old, new in self.pairs:
            require(set(indices(new)) <= set(indices(old)), "a new index")
            require(not is_whole(old, setting.domain), "a whole exponent must stay one, or its base loses values")
            goals += [setting.holds(old - new, "=="), *setting.admit(old, new)]
            term = indexed.rewritten(term, partial(_placed, old, new))
        return [setting.holds(term, claim.condition.relation), *goals]


def _placed(old: Term, new: Term, part: Term) -> Term | None:
    is_old = part.op == old.op and numbered(Condition(part, "==")).term is old
    return renamed(new, dict(zip(indices(old), indices(part), strict=True))) if is_old else None


class Multiplied(Indexed):
    """A term is 0 if it is so after an invertible matrix, given by its determinant, has acted on one index."""

    matrix: Term
    index: Term

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        term, setting, matrix, i = claim.condition.term, claim.setting, self.matrix, self.index
        require(claim.condition.relation == "==" and matrix.op == "det" and not indices(matrix), "not a matrix")
        require(i in indices(term) and dimension(i) == dimension(matrix.args[0]), "not an index of that size")
        (k,) = indexed.fresh([dimension(i)], term)
        goals = [*setting.admit(matrix, term), *setting.goals([Condition(matrix, "!=")])]
        return [setting.holds(summed(cell(matrix, i, k) * renamed(term, {i: k}), k), "=="), *goals]


class TimesInverse(Indexed):
    """M·M⁻¹ − I is 0 or, unless `is_left`, M⁻¹·M − I is. The matrix is given by its determinant."""

    matrix: Term
    is_left: bool

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        matrix, setting = self.matrix, claim.setting
        require(claim.condition.relation == "==" and matrix.op == "det" and not indices(matrix), "not a matrix")
        goals = [*setting.admit(matrix), *setting.goals([Condition(matrix, "!=")])]
        i, j, k = (index(dimension(matrix.args[0]), number) for number in range(3))
        undone = partial(indexed.inverse, i, j, cell(matrix, i, j))
        product = cell(matrix, i, k) * undone(k, j) if self.is_left else undone(i, k) * cell(matrix, k, j)
        gap = claim.condition.term - summed(product, k) + delta(i, j)
        require(Algebra(setting.domain, cancels=False).is_zero(gap), "not that product")
        return goals


class Multiples(Indexed):
    """A term is 0 if, multiplied out, it is a sum of multiples of terms that are 0 at every index."""

    parts: tuple[tuple[Term, Term, tuple[Term, ...]], ...]
    """A factor, a term that is 0, and the indices over which their product is summed."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        setting = claim.setting
        require(claim.condition.relation == "==", "not an identity")
        require(all(set(over) <= set(indices(factor, zero)) for factor, zero, over in self.parts), "not its indices")
        goals = setting.admit(*(term for factor, zero, _ in self.parts for term in (factor, zero)))
        total = add(*(summed(factor * zero, *dict.fromkeys(over)) for factor, zero, over in self.parts))
        require(Algebra(setting.domain, cancels=False).is_zero(claim.condition.term - total), "not that sum")
        return [*(setting.holds(zero, "==") for _, zero, _ in self.parts), *goals]


class ZeroOrNot(Indexed):
    """A declared scalar is 0, or it is not."""

    name: str

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(dict(claim.setting.shapes).get(self.name) == Shape(), "not a scalar")
        domains = (claim.setting.domain.where(Condition(var(self.name), relation)) for relation in ("!=", "=="))
        return [replace(claim, setting=replace(claim.setting, domain=domain)) for domain in domains]


class DeterminantOfProduct(Indexed):
    """det(M) = det(L)·det(R) if M = L·R. Each matrix is given by its determinant."""

    whole: Term
    left: Term
    right: Term

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        matrices, setting = (self.whole, self.left, self.right), claim.setting
        require(claim.condition.relation == "==" and all(m.op == "det" for m in matrices), "not determinants")
        require(claim.condition.term is self.whole - self.left * self.right, "not that identity")
        goals = setting.admit(*matrices)
        require(len(sides := {dimension(m.args[0]) for m in matrices}) == 1, "the sizes differ")
        i, k, j = fresh([*sides] * 3, *matrices)
        gap = cell(self.whole, i, j) - summed(cell(self.left, i, k) * cell(self.right, k, j), k)
        return [setting.holds(gap, "=="), *goals]


class Sylvester(Indexed):
    """tᵐ·det(tI + L·R) = tⁿ·det(tI + R·L), for an n × m matrix L. The powers are left out if m is n.

    L and R are given at the `indices` of their shapes. Without an `inner` size m, they are a column and a row.
    """

    whole: Term
    shift: Term
    left: Term
    right: Term
    inner: str | None

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(claim.condition.relation == "==" and self.whole.op == "det", "not about a determinant")
        require(self.inner is None or self.inner.replace("_", "").isalnum(), "not a size")
        setting, side = claim.setting, dimension(self.whole.args[0])
        for at, factor in enumerate((self.left, self.right)):
            own = {index(side, at), *([index(self.inner, 1 - at)] if self.inner else [])}
            require(own.issuperset(indices(factor)) and not indices(self.whole, self.shift), "another index")
        goals = setting.admit(self.whole, self.shift, self.left, self.right, self.turned)
        require(claim.condition.term is self.gap, "not that identity")
        i, j, k = fresh([side, side, self.inner or side])
        product = self._entries(i, k, j, k)
        product = summed(product, k) if self.inner else product
        return [setting.holds(cell(self.whole, i, j) - self.shift * delta(i, j) - product, "=="), *goals]

    def _entries(self, i: Term, k: Term, j: Term, row: Term) -> Term:
        """L[i, k]·R[row, j]."""
        side, left, right = dimension(i), self.left, self.right
        across, down = ({index(self.inner, 1): k}, {index(self.inner, 0): row}) if self.inner else ({}, {})
        return renamed(left, {index(side, 0): i, **across}) * renamed(right, {index(side, 1): j, **down})

    @property
    def turned(self) -> Term:
        """det(tI + R·L)."""
        side = dimension(self.whole.args[0])
        i, row, column = fresh([side, *[self.inner or side] * 2])
        product = summed(self._entries(i, column, i, row), i)
        if self.inner is None:
            return self.shift + product
        return indexed.determinant(row, column, self.shift * delta(row, column) + product)

    @property
    def gap(self) -> Term:
        n, m = size(dimension(self.whole.args[0])), size(self.inner or "1")
        if n is m or self.shift is ONE:
            return self.whole - self.turned
        return self.shift**m * self.whole - self.shift**n * self.turned
