"""Equality of two formulas in matrices, for all sizes."""

from collections.abc import Mapping
from functools import partial

from symgd.algebra.matrices.normal import Algebra
from symgd.algebra.points import holds
from symgd.core.conditions import Condition
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.matrices.formula import MatrixFormula, requirements
from symgd.core.matrices.indexed import dimension, fresh, indices, renamed, rewritten, size, summed
from symgd.core.matrices.shapes import Declared, require_well_formed
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.kernel.logic import Not
from symgd.kernel.matrices.claims import AtEveryIndex, Indexed, Setting, numbered
from symgd.kernel.matrices.signs import cell
from symgd.kernel.theorems import Claim, Rule, require


class EqualArrays(Claim):
    """At all sizes and scalars in `on`, the two have one shape. For all arrays of the declared shapes at which the
    reference is defined, so is the answer, and they are equal."""

    answer: MatrixFormula
    reference: MatrixFormula
    shapes: Declared
    on: Domain
    public = is_indexed = True

    def __post_init__(self) -> None:
        for formula in (self.answer, self.reference):
            require_well_formed(self.shapes, (formula.term, *formula.conditions, *self.on.conditions), formula.shape)

    @property
    def sides(self) -> list[tuple[Term, Term]]:
        """The numbers of rows, and those of columns, where they are not written alike."""
        a, b = self.answer.shape, self.reference.shape
        return [(size(x or "1"), size(y or "1")) for x, y in ((a.rows, b.rows), (a.columns, b.columns)) if x != y]


class EntryByEntry(Rule):
    """Arrays are equal if their entries are. Where their shapes are not written alike, a size must be 1."""

    def premises(self, claim: EqualArrays) -> list[Claim]:
        whole, answer, reference = Setting.of(claim.shapes, claim.on), claim.answer, claim.reference
        setting = whole.where(*requirements(reference.term, reference.conditions, whole.domain))
        needs = requirements(answer.term, answer.conditions, whole.domain)
        ones = [whole.holds(2 - side, ">") for pair in claim.sides for side in pair]
        return [*ones, setting.where(*needs).holds(reference.term - answer.term, "=="), *setting.goals(needs)]


class OtherSizes(Rule, eq=False):
    """At some sizes and scalars that the claim is about, the shapes differ."""

    point: Mapping[str, Term]

    def premises(self, claim: Not[EqualArrays]) -> list[Claim]:
        require(not any(value.free or conditions_of(value) for value in self.point.values()), "not a point")
        require(holds(Setting.of(claim.of.shapes, claim.of.on).domain.conditions, self.point), "outside the domain")
        require(any(substitute(a - b, self.point).integer for a, b in claim.of.sides), "the shapes agree")
        return []


class NormalEntries(Rule):
    """A term is 0 if its normal form is."""

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        require(
            claim.condition.relation == "==" and Algebra(claim.setting.domain).is_zero(claim.condition.term), "not 0"
        )
        return []


class EqualParts(Indexed):
    """In turn, each `new` term replaces an `old` one that equals it, also under sums and at other indices."""

    pairs: tuple[tuple[Term, Term], ...]

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        term, setting, goals = claim.condition.term, claim.setting, list[Claim]()
        for old, new in self.pairs:
            require(set(indices(new)) <= set(indices(old)), "a new index")
            goals += [setting.holds(old - new, "=="), *setting.admit(old, new)]
            term = rewritten(term, partial(_placed, old, new))
        return [setting.holds(term, claim.condition.relation), *goals]


def _placed(old: Term, new: Term, part: Term) -> Term | None:
    is_old = part.op == old.op and numbered(Condition(part, "==")).term is old
    return renamed(new, dict(zip(indices(old), indices(part), strict=True))) if is_old else None


class Multiplied(Indexed):
    """A term is 0 if it is so after an invertible matrix, given by its determinant, has acted on one index."""

    matrix: Term
    index: Term
    transpose: bool

    def premises(self, claim: AtEveryIndex) -> list[Claim]:
        term, setting, matrix, i = claim.condition.term, claim.setting, self.matrix, self.index
        require(claim.condition.relation == "==" and matrix.op == "det" and not indices(matrix), "not a matrix")
        require(i in indices(term) and dimension(i) == dimension(matrix.args[0]), "not an index of that size")
        (k,) = fresh([dimension(i)], term)
        goals = [*setting.admit(matrix, term), *setting.goals([Condition(matrix, "!=")])]
        weight = cell(matrix, k, i) if self.transpose else cell(matrix, i, k)
        return [setting.holds(summed(weight * renamed(term, {i: k}), k), "=="), *goals]
