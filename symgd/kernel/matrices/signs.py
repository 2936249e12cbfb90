"""Signs of terms in index notation, and the conditions that follow from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from symgd.core.conditions import Condition
from symgd.core.matrices.indexed import delta, dimension, entry, fresh, index, indices, opened, renamed, summed
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE
from symgd.core.matrices.sizes import is_whole_power
from symgd.core.terms import ZERO, Term, add, factors, mul, split_coefficient, split_power, summands
from symgd.kernel.matrices.factoring import cuts
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.scalars import factored, monomials, plainly


def nonnegative(term: Term, algebra: Algebra) -> bool:
    """Whether the term is shown to be at least zero: as it is written, factored, or product by product."""
    if _by_parts(term, algebra):
        return True
    normal = algebra.normal(term)
    whole = factored(normal, algebra.domain)
    return _by_parts(whole, algebra) or _by_parts(add(*monomials(normal, (), algebra.domain)), algebra)


def _by_parts(term: Term, algebra: Algebra) -> bool:
    if plainly(term, ">=", algebra.domain):
        return True
    if term.op == "add":
        return all(_by_parts(part, algebra) for part in term.args)
    if term.op == "mul":
        plain = mul(*(f for f in term.args if split_power(f)[0].op != "sum"))
        sums = [f for f in term.args if split_power(f)[0].op == "sum"]
        return bool(sums) and all(_by_parts(part, algebra) for part in (plain, *sums))
    if term.op == "pow":
        return _by_parts(term.args[0], algebra)
    return term.op == "sum" and _is_sum_of_squares(term, algebra)


def _is_sum_of_squares(term: Term, algebra: Algebra) -> bool:
    """Whether, with one or two indices summed last, the sum is one of squares, or a semidefinite quadratic form."""
    over, body = opened(term)
    body = algebra.normal(body)
    for count in (1, 2):
        for last in combinations(over, count):
            inner = factored(algebra.sum(body, [i for i in over if i not in last]), algebra.domain)
            if plainly(inner, ">=", algebra.domain) or (count == 2 and _is_form(inner, last[0], last[1], algebra)):
                return True
    return False


def _is_form(body: Term, i: Term, j: Term, algebra: Algebra) -> bool:
    """Whether the body is c·u[i]·A[i, j]·u[j] with c ≥ 0 and A, or its inverse, declared positive semidefinite."""
    scale, right, left, matrix = (
        mul(*(f for f in factors(body) if (i.value in f.free, j.value in f.free) == uses))
        for uses in product((False, True), repeat=2)
    )
    if matrix.op == "inverse" and set(matrix.args[2].args[1:]) == set(matrix.args[:2]):
        matrix = matrix.args[2]
    return (
        matrix.op == "entry"
        and matrix.value in (DEFINITE, SEMIDEFINITE)
        and algebra.is_zero(renamed(left, {i: j}) - right)
        and plainly(scale, ">=", algebra.domain)
    )


def is_definite(matrix: Term, row: Term, column: Term, algebra: Algebra) -> bool:
    """Whether vᵀMv > 0 for v ≠ 0: one summand of M is a positive diagonal or is declared so, and the rest is ⪰ 0."""
    parts = monomials(algebra.normal(matrix), (row, column), algebra.domain)
    for part in parts:
        for core in factors(part):
            ends = set(core.args[-2:]) == {row, column}
            weight = part / core
            declared = core.op == "entry" and core.value == DEFINITE and not {row.value, column.value} & weight.free
            if ends and (core.op == "delta" or declared) and plainly(weight, ">", algebra.domain):
                rest = add(*parts) - part
                return nonnegative(summed(entry("v'", row) * rest * entry("v'", column), row, column), algebra)
    return False


def follows(condition: Condition, given: Sequence[Condition], algebra: Algebra) -> bool:
    """Whether a condition holds at every index, wherever it is defined and the given ones hold at every index."""
    term, relation = condition.term, condition.relation
    if condition in given or plainly(term, relation, algebra.domain):
        return True
    if any(guard.relation == "==" and follows(Condition(guard.term, "!="), given, algebra) for guard in condition.when):
        return True
    # A guard speaks of one index only, so it counts for the very same term.
    local = (*condition.when, *(known for known in given if set(known.when) <= set(condition.when)))
    if relation != "==" and any(known.term is term and known.relation == ">" for known in local):
        return True
    given = [known for known in given if not known.when]
    given += _on_diagonals(given, algebra)
    if term.op == "det" and _has_determinant(term, relation, given, algebra):
        return True
    whole = standard(term, algebra)
    if plainly(whole, relation, algebra.domain) or (relation == ">=" and nonnegative(term, algebra)):
        return True
    known = [(standard(c.term, algebra), c.relation) for c in given]
    if relation == "!=":
        nonzero = {split_power(f)[0] for other, sign in known if sign in (">", "!=") for f in factors(other)}
        bases = (split_power(f)[0] for f in factors(whole))
        return all(
            base in nonzero
            or -base in nonzero
            or plainly(base, "!=", algebra.domain)
            or (_is_zero_with_argument(base, algebra) and follows(Condition(base.args[0], "!="), given, algebra))
            or (base.op == "add" and _exceeds_a_number(base, algebra))
            or (base.op == "det" and _has_determinant(base, "!=", given, algebra))
            for base in bases
        )
    return any(
        sign in (">", relation) and other is not ZERO and _is_positive_multiple(whole, other, algebra)
        for other, sign in known
    )


def _is_zero_with_argument(term: Term, algebra: Algebra) -> bool:
    """Whether the term can be 0 only where its first argument is."""
    return term.op == "abs" or is_whole_power(term, algebra.domain)


def _exceeds_a_number(term: Term, algebra: Algebra) -> bool:
    """Whether the term is a positive number plus something that is not negative."""
    number = next((part for part in summands(term) if part.op == "num"), ZERO)
    return number.value > 0 and nonnegative(term - number, algebra)


def _on_diagonals(given: Sequence[Condition], algebra: Algebra) -> list[Condition]:
    """An invertible diagonal matrix has no zero on its diagonal."""
    nonzero = (standard(c.term, algebra) for c in given if c.term.op == "det" and c.relation in (">", "!="))
    matrices = (opened(base) for term in nonzero for base, _ in map(split_power, factors(term)) if base.op == "det")
    return [
        Condition(renamed(matrix, {column: row}), "!=")
        for (row, column), matrix in matrices
        if algebra.is_diagonal(matrix, row, column)
    ]


def _is_positive_multiple(term: Term, other: Term, algebra: Algebra) -> bool:
    scale = split_coefficient(summands(term)[0])[0] / split_coefficient(summands(other)[0])[0]
    return scale > 0 and algebra.is_zero(term - scale * other)


def standard(term: Term, algebra: Algebra) -> Term:
    """The factored normal form, with the free indices numbered from 0."""
    names = {i: index(dimension(i), k) for k, i in enumerate(indices(term))}
    return factored(algebra.normal(renamed(term, names)), algebra.domain)


def _has_determinant(term: Term, relation: str, given: Sequence[Condition], algebra: Algebra) -> bool:
    (row, column), matrix = opened(term)
    if relation != "==" and is_definite(matrix, row, column, algebra):
        return True
    if any(c.relation in (">", relation) and relation != "==" and algebra.is_zero(c.term - term) for c in given):
        return True
    if relation != "!=" or indices(term):
        return False
    if algebra.is_diagonal(matrix, row, column):
        return follows(Condition(renamed(matrix, {column: row}), "!="), given, algebra)
    regular = [
        opened(c.term) for c in given if c.term.op == "det" and c.relation in (">", "!=") and not indices(c.term)
    ]
    regular += [turned for over, body in regular for turned in _commuted(body, over[0], over[1], algebra)]
    shapes = [
        renamed(body, dict(zip(over, ends, strict=True)))
        for over, body in regular
        if dimension(over[0]) == dimension(row)
        for ends in ((row, column), (column, row))
    ]
    return _is_regular(matrix, row, column, shapes, algebra)


def _commuted(matrix: Term, row: Term, column: Term, algebra: Algebra) -> Iterator[tuple[list[Term], Term]]:
    """For c·I + L R with c ≠ 0, each c·I + R L, which is invertible exactly when the first is."""
    parts = monomials(algebra.normal(matrix), (row, column), algebra.domain)
    for first, second in permutations(parts, 2) if len(parts) == 2 else ():
        if delta(row, column) not in factors(first) or indices(shift := first / delta(row, column)):
            continue
        scale = mul(*(f for f in factors(second) if not indices(f)))
        if plainly(shift, "!=", algebra.domain):
            for left, k, right in cuts(mul(*(f for f in factors(second) if indices(f))), row, column, matrix):
                (end,) = fresh([dimension(k)], matrix, k, left, right)
                turned = summed(renamed(right, {column: row}) * renamed(left, {k: end}), row)
                yield [k, end], shift * delta(k, end) + scale * turned


def _is_regular(matrix: Term, row: Term, column: Term, regular: list[Term], algebra: Algebra) -> bool:
    """Whether the matrix is a multiple, not zero, of an inverse, of a regular matrix or of a product of two."""

    def primitive(body: Term) -> tuple[Term, Term]:
        return algebra.primitive(factored(algebra.normal(body), algebra.domain), row, column)

    scale, core = primitive(matrix)
    if not plainly(scale, "!=", algebra.domain):
        return False
    if (
        core.op == "inverse"
        and set(core.args[3:]) == {row, column}
        and not {row.value, column.value} & core.args[2].free
    ):
        return True
    k = index(dimension(row), 2)
    products = (summed(renamed(a, {column: k}) * renamed(b, {row: k}), k) for a in regular[:6] for b in regular[:6])
    return any(primitive(other)[1] is core for others in (regular, products) for other in others)
