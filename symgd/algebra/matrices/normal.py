"""A normal form for index notation, in which equal matrices have equal entries whatever the sizes.

Each sum ends as one connected product, with everything that does not depend on its indices outside it and with its
indices in a standard order. Every step keeps the value wherever the term is defined, for all sizes of at least 1.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice, product

from symgd.algebra.matrices.scalars import divides, factored, monomials, plainly, split_logarithm
from symgd.algebra.rings import Unwieldy, orientation, with_merged_exponentials
from symgd.core.atoms import apply, exp
from symgd.core.domain import Domain
from symgd.core.matrices import indexed
from symgd.core.matrices.indexed import delta, dimension, indices, opened, parted, renamed, rewritten, summed
from symgd.core.matrices.shapes import guards_nothing
from symgd.core.rewriting import transform
from symgd.core.terms import ONE, ZERO, Term, add, branch, factors, mul, power, split_coefficient, split_power, summands

_MAX_WORK = 6_000
_MAX_INDICES = 40
_MAX_LABELLINGS = 24
_MAX_CANCELLATIONS = 24


class Algebra:
    """Normal forms on one domain of the scalars. Past a counted amount of work, it raises `Unwieldy`."""

    def __init__(self, domain: Domain, depth: int = 0, cancels: bool = True) -> None:
        """Unless it `cancels`, it leaves M M⁻¹ in sums, and the brackets in a product then make no difference."""
        self.domain, self._cancels = domain, cancels
        self._known: dict[Term, tuple[Term, int]] = {}
        self._work, self._depth = 0, depth

    def normal(self, term: Term) -> Term:
        """The same scalar operations, on atoms in normal form."""

        steps = dict.fromkeys(indexed.OPS, self._atom) | {"if": self._choice, "sign": self._sign, "log": self._log}
        return transform(term, lambda t: steps[t.op](t) if t.op in steps else None)

    def _sign(self, term: Term) -> Term:
        inside = add(*monomials(self.normal(term.args[0]), (), self.domain))
        return orientation(inside) * apply("sign", orientation(inside) * inside)

    def _log(self, term: Term) -> Term | None:
        inside = term.args[0]
        return split_logarithm(self.normal(inside.args[0]), self.domain) if inside.op == "abs" else None

    def _choice(self, term: Term) -> Term | None:
        """A choice between two terms that are defined everywhere, through a step that is 1 where a test is positive."""
        if term.value == "==" or not guards_nothing(term):
            return None
        test, then, otherwise = map(self.normal, term.args)
        if term.value == ">=":
            test, then, otherwise = -test, otherwise, then
        return otherwise + (then - otherwise) * branch(add(*monomials(test, (), self.domain)), ">", ONE, ZERO)

    def is_zero(self, term: Term) -> bool:
        """Whether the term is shown to be zero for every value of its free indices."""
        term = factored(self.normal(term), self.domain)
        # Either the two indices of a delta are equal, or it is zero.
        if pair := next((atom for atom in indexed.atoms(term) if atom.op == "delta"), None):
            apart = rewritten(term, lambda t: ZERO if t is pair else None, pair)
            return self.is_zero(apart) and self.is_zero(renamed(term, {pair.args[1]: pair.args[0]}))
        return term is ZERO

    def _atom(self, atom: Term) -> Term:
        if atom.op == "least":
            (i,), body = opened(atom)
            return -self._atom(indexed.folded("largest", -body, i))
        if (top := self.of_rank_one(atom)) is not None:
            return top
        if atom.op not in ("sum", "det", "inverse"):
            return indexed.with_body(atom, lambda body: factored(self.normal(body), self.domain))
        if atom not in self._known:
            self._known |= Algebra._worked_out(atom, self.domain, self._depth, self._cancels or atom.op != "sum")
        return self._known[atom][0]

    @staticmethod
    @lru_cache(maxsize=4096)
    def _worked_out(atom: Term, domain: Domain, depth: int, cancels: bool) -> dict[Term, tuple[Term, int]]:
        """The normal form of an atom and of each met on the way, with its work, which counts even when remembered."""
        (over, body), own = opened(atom), Algebra(domain, depth, cancels)
        body = own.normal(body)
        result = own.sum(body, over) if atom.op == "sum" else own._square(atom, over[0], over[1], body)
        return own._known | {atom: (result, own._work)}

    def _square(self, atom: Term, row: Term, column: Term, body: Term) -> Term:
        """A determinant or an entry of an inverse, with the matrix scaled and turned in a standard way."""
        flipped, ends = self.normal(renamed(body, {row: column, column: row})), atom.args[3:]
        sides = [factored(side, self.domain) for side in (body, flipped)]
        if ends and self.is_diagonal(body, row, column):
            return delta(*ends) / self.normal(renamed(body, {row: ends[0], column: ends[0]}))
        if pair := _square_factors(sides[0], row, column):
            if not ends:
                return mul(*(self.normal(indexed.determinant(row, column, part)) for part in pair))
            # A product of square matrices is invertible only if each of them is.
            (k,) = indexed.fresh([dimension(row)], atom, row, column, *pair)
            left, right = map(partial(indexed.inverse, row, column), pair[::-1], (ends[0], k), (k, ends[1]))
            return self.normal(summed(left * right, k))
        straight, turned = (self.primitive(side, row, column) for side in sides)
        scale, matrix = min(straight, turned, key=lambda found: found[1].key)
        is_inverse = matrix.op == "inverse" and set(matrix.args[3:]) == {row, column}
        is_inverse = is_inverse and not {row.value, column.value} & matrix.args[2].free
        if not ends:
            volume = scale ** indexed.size(dimension(row))
            if is_inverse:
                return volume / self.normal(indexed.determinant(row, column, indexed.cell(matrix, row, column)))
            return volume if matrix is delta(row, column) else volume * indexed.determinant(row, column, matrix)
        i, j = ends if matrix is straight[1] else ends[::-1]
        if is_inverse:
            return self.normal(indexed.cell(matrix, *((i, j) if matrix.args[3] is row else (j, i)))) / scale
        return indexed.inverse(row, column, matrix, i, j, symmetric=straight == turned) / scale

    def of_rank_one(self, term: Term) -> Term | None:
        """λmax(c·u uᵀ) as c·‖u‖², if c ≥ 0. None for any other term."""
        if term.op != "λmax":
            return None
        (row, column), matrix = opened(term)
        rest, left = parted(factored(self.normal(matrix), self.domain), row.free)
        scale, right = parted(rest, column.free)
        is_square = column.value not in left.free and self.is_zero(renamed(right, {column: row}) - left)
        return self.normal(scale * summed(left**2, row)) if is_square and plainly(scale, ">=", self.domain) else None

    def is_diagonal(self, matrix: Term, row: Term, column: Term) -> bool:
        return self.is_zero(rewritten(matrix, lambda t: ZERO if t is delta(row, column) else None, row, column))

    def primitive(self, body: Term, row: Term, column: Term) -> tuple[Term, Term]:
        """A scalar and a matrix whose product is the given one, which must be `factored`."""
        scale, inside = parted(body, (row.value, column.value))
        matrix = add(*monomials(inside, (row, column), self.domain))
        weight = split_coefficient(summands(matrix)[0])[0] or 1
        return weight * scale, matrix / weight

    def sum(self, body: Term, over: Sequence[Term]) -> Term:
        """The normal form of the sum of a body whose atoms are in normal form."""
        return add(*(self._sum_of_product(part, list(over)) for part in monomials(body, over, self.domain)))

    def _sum_of_product(self, monomial: Term, over: list[Term]) -> Term:
        self._work += 1
        if self._work + sum(work for _, work in self._known.values()) > _MAX_WORK or len(over) > _MAX_INDICES:
            raise Unwieldy
        names = {i.value for i in over}
        outside, inside = list[Term](), list[Term]()
        for factor in factors(monomial):
            if factor.op == "exp":
                rate = add(*(part for part in summands(factor.args[0]) if part.free & names))
                outside.append(exp(factor.args[0] - rate))
                factor = exp(rate)
            (inside if factor.free & names else outside).append(factor)
        powers = [(base, k) for base, k in map(split_power, inside) if k.denominator == 1 and k > 0]
        for base, _ in powers:
            if base.op == "delta":
                gone, kept = base.args if base.args[0] in over else base.args[::-1]
                return self.sum(self.normal(renamed(monomial, {gone: kept})), [i for i in over if i is not gone])
        for base, k in powers:
            if base.op == "sum":
                more, body = opened(base, monomial, *over)
                rest = mul(power(base, k - 1), *(f for f in factors(monomial) if split_power(f)[0] is not base))
                return self._sum_of_product(with_merged_exponentials(rest * body), over + more)
        if self._cancels and (shorter := self._cancelled(monomial, over)) is not None:
            return shorter
        groups = _components(inside, over)
        sums = (self._labelled(mul(*group), at) if group else indexed.size(dimension(at[0])) for group, at in groups)
        return mul(*outside, *sums)

    def _cancelled(self, monomial: Term, over: list[Term]) -> Term | None:
        """Use M M⁻¹ = I to take away the leading product L of M wherever it stands beside the inverse."""
        for factor, k in map(split_power, factors(monomial)):
            if factor.op != "inverse" or k != 1:
                continue
            (row, column), matrix = opened(factor, monomial, *over)
            for near, far, outer, shared in ((*factor.args[3:], row, column), (*factor.args[:2:-1], column, row)):
                is_summed = near in over and near is not far and near.value not in matrix.free
                if not is_summed or (found := self._leading(matrix, row, column)) is None:
                    continue
                weight, lead = found
                others = matrix - weight * lead
                for end, used, rest in self._matches(lead, outer, {shared: near}, monomial / factor, over):
                    if {far.value, *matrix.free} & {i.value for i in used}:
                        continue
                    left = [i for i in over if i not in used]
                    tail = renamed(others, {outer: end, shared: near}) * factor
                    # One cancellation may call for another, and nothing shows that this ends.
                    if self._depth == _MAX_CANCELLATIONS:
                        raise Unwieldy
                    self._depth += 1
                    ones = self.sum(self.normal(rest * delta(end, far) / weight), left)
                    result = ones - self.sum(self.normal(rest * tail / weight), [*left, near])
                    self._depth -= 1
                    return result
        return None

    def _leading(self, matrix: Term, row: Term, column: Term) -> tuple[Term, Term] | None:
        """The longest product in a matrix whose scalar factor is not zero, and that factor."""
        parts = (parted(part, (row.value, column.value)) for part in summands(matrix))
        plain = ((c, lead) for c, lead in parts if lead is not ONE and all(f.op != "delta" for f in factors(lead)))
        candidates = ((weight, lead) for weight, lead in plain if plainly(weight, "!=", self.domain))
        return max(candidates, key=lambda found: (len(found[1].free), found[1].key), default=None)

    def _matches(
        self, lead: Term, outer: Term, fixed: dict[Term, Term], monomial: Term, over: list[Term]
    ) -> Iterator[tuple[Term, list[Term], Term]]:
        """Each way that the monomial is `rest` times the product `lead`, summed over indices that `rest` lacks."""
        inner: list[Term] = []
        while found := next((f for f in factors(lead) if f.op == "sum"), None):
            more, body = opened(found, lead, monomial, *over, *inner, outer, *fixed)
            inner, lead = inner + more, mul(body, *(f for f in factors(lead) if f is not found))
        pools = [(outer, indices(monomial)), *((i, over) for i in inner)]
        choices = [[j for j in pool if dimension(j) == dimension(i)] for i, pool in pools]
        for end, *images in islice(product(*choices), _MAX_WORK):
            used = [*images, *fixed.values()]
            if len({end, *used}) == len(used) + 1:
                image = self.normal(renamed(lead, {outer: end, **fixed, **dict(zip(inner, images, strict=True))}))
                if divides(image, monomial) and not {i.value for i in used} & (rest := monomial / image).free:
                    yield end, used, rest

    def _labelled(self, monomial: Term, over: list[Term]) -> Term:
        """The sum, with its indices in the order that does not depend on their names."""
        others, candidates = [i for i in indices(monomial) if i not in over], []
        for order in islice(_orders(factors(monomial), dict.fromkeys(over, 0)), _MAX_LABELLINGS):
            names = indexed.fresh(list(map(dimension, order)), *others)
            candidates.append(summed(self.normal(renamed(monomial, dict(zip(order, names, strict=True)))), *names))
        return min(candidates, key=lambda t: t.key)


@lru_cache(maxsize=4096)
def standard(term: Term, domain: Domain) -> Term:
    """The normal form, factored."""
    return factored(Algebra(domain).normal(term), domain)


def _orders(parts: Sequence[Term], colours: dict[Term, int]) -> Iterator[list[Term]]:
    """Orders of the indices by the factors around them; each way of breaking a tie gives one. Any order is sound."""

    def surroundings(i: Term) -> tuple:
        marks = {j: indexed.index(f"{dimension(j)}~{'' if j is i else colour}", 0) for j, colour in colours.items()}
        around = sorted(renamed(part, marks).key for part in parts if i.value in part.free)
        return colours[i], dimension(i), tuple(around)

    count = 0
    while count < (count := len(set(colours.values()))) < len(colours):
        seen = {i: surroundings(i) for i in colours}
        ranks = sorted(set(seen.values()))
        colours = {i: 2 * ranks.index(seen[i]) for i in colours}
    tied = [i for i in colours if list(colours.values()).count(colours[i]) > 1]
    if not tied:
        yield sorted(colours, key=colours.__getitem__)
    for i in tied:
        if colours[i] == min(map(colours.__getitem__, tied)):
            yield from _orders(parts, colours | {i: colours[i] + 1})


def _components(parts: Sequence[Term], over: Sequence[Term]) -> list[tuple[list[Term], list[Term]]]:
    """The factors and the indices, in groups that share no index. Each factor must hold one of the indices."""
    groups: list[tuple[list[Term], list[Term]]] = [([], [i]) for i in over]
    for part in parts:
        touched = [group for group in groups if any(i.value in part.free for i in group[1])]
        groups = [group for group in groups if group not in touched]
        groups.append(([part, *(f for group in touched for f in group[0])], [i for group in touched for i in group[1]]))
    return groups


def _square_factors(matrix: Term, row: Term, column: Term) -> tuple[Term, Term] | None:
    """L and R, both at (row, column), such that the matrix is L R."""
    parts = factors(matrix)
    joining = [f for f in parts if {row.value, column.value} <= f.free]
    if len(joining) != 1 or joining[0].op == "delta":
        return None
    # A factor in one of the two indices is a diagonal matrix on that side.
    for side in (row, column):
        if weights := [f for f in parts if side.value in f.free and f not in joining]:
            diagonal, rest = delta(row, column) * mul(*weights), mul(*(f for f in parts if f not in weights))
            return (diagonal, rest) if side is row else (rest, diagonal)
    scale = mul(*(f for f in parts if f not in joining))
    for left, k, right in cuts(joining[0], row, column, matrix):
        if dimension(k) == dimension(row):
            return renamed(left, {k: column}), scale * renamed(right, {k: row})
    return None


def cuts(product: Term, row: Term, column: Term, *avoid: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each L at (row, k), k and R at (k, column), such that a sum is the matrix L R."""
    if product.op != "sum":
        return
    over, body = opened(product, row, column, *avoid)
    for k in over:
        others = [i for i in over if i is not k]
        group, linked = next(g for g in _components(factors(body), [row, *others, column]) if row in g[1])
        if group and column not in linked:
            rest = mul(*(f for f in factors(body) if f not in group))
            left = summed(mul(*group), *(i for i in others if i in linked))
            yield left, k, summed(rest, *(i for i in others if i not in linked))
