"""Index notation turned back into the matrix notation of a textbook, which the reader takes back.

A product under its sums is a graph: indices are nodes, vectors sit on them and matrices join them. Summing an index
that has at most two neighbours is a product of matrices, so the graph is taken apart from its leaves.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache, partial

from symgd.core.matrices.indexed import atoms, dimension, entry, indices, opened, rewritten
from symgd.core.matrices.shapes import MatrixFormula, Shapes, dimensions
from symgd.core.terms import HALF, ONE, PI, ZERO, E, Term, factors, mul, split_power, subterms, summands, var
from symgd.printing import layout as lay
from symgd.printing.layout import NOTHING, Layout, bare, tight
from symgd.printing.plain import plain
from symgd.printing.terms import Scalars
from symgd.wording.matrices import chains
from symgd.wording.matrices.chains import IDENTITY, Chain, Item, Raised, flip, joined, single
from symgd.wording.matrices.entries import by_index
from symgd.wording.matrices.extremes import FOLD_NAMES, INFINITY, as_adjugate, as_root, norm, p_norm
from symgd.wording.matrices.kronecker import as_products, by_unit_vectors
from symgd.wording.matrices.tidying import flattened, step_at_zero, tidied, with_steps
from symgd.wording.text import Text, say

_I, _INVERSE = lay.name("I"), lay.minus(lay.ONE)
_INDEX_NAMES = (*"ijklmpqrsuvabcgh", "mu", "nu", "kappa", "rho", "tau", *(f"k{k}" for k in range(1, 200)))
_CONSTANTS = {"~e": ({"e"}, E), "~pi": ({"pi", "π"}, PI)}
"""What stands for a constant while one of its names is declared."""


class _NoNotation(Exception):
    """The graph does not come apart into products of matrices."""


def written(formula: MatrixFormula, shapes: Shapes) -> Text:
    """The formula in matrix notation or, in the rare case that there is none, entry by entry."""
    shape, taken = formula.shape, {*shapes, *dimensions(shapes)}
    is_row = bool(shape.columns and not shape.rows)
    rows = {name for name, declared in shapes.items() if declared.columns and not declared.rows}

    def as_column(t: Term) -> Term | None:
        return entry(f"{t.args[0].value}^T", t.args[1]) if t.op == "entry" and t.args[0].value in rows else None

    spelled = {constant: var(stand_in) for stand_in, (names, constant) in _CONSTANTS.items() if names & taken}
    term = rewritten(formula.term, spelled.get) if spelled else formula.term
    try:
        if "I" in taken and any(map(_looks_like_identity, subterms(term))):
            raise _NoNotation
        columns = rewritten(term, as_column) if rows else term
        if not shape.is_product:
            shown = _sum(columns, (None, *shape.indices) if is_row else shape.indices, True, sized=False)
        elif (products := as_products(columns, shape, partial(_sum, whole=True))) is not None:
            shown = products
        else:
            raise _NoNotation
    except _NoNotation:
        spare = [name for name in _INDEX_NAMES if not {name, name.upper()} & taken]
        if shape.is_product:
            shown = by_unit_vectors(term, shape, spare, identity="I" not in taken)
        else:
            shown = by_index(term, shape.indices, spare, identity="I" not in taken)
            shown = lay.transpose(shown) if is_row else shown
    return say("{}", shown.rewritten(partial(_among, taken)))


def _among(taken: Collection[str], part: Layout) -> Layout:
    """The signs that depend on which names are declared, and the functions that a book writes in its own way."""
    if part.kind == "name" and part.value in _CONSTANTS:
        return Scalars(taken)(_CONSTANTS[part.value][1])
    if part.kind == "operator" and part.value[0] == "λ" and any(name.endswith("_" + part.value[1:]) for name in taken):
        return part._replace(value="eig" + part.value[1:])
    if part.kind == "transpose" and "T" in taken:
        primed = lay.transpose(part.parts[0], "'")
        return lay.power(primed, _INVERSE) if part.value == "^-T" else primed
    if part.kind == "operator" and part.value == "sigmoid" and not {"sigma", "σ"}.intersection(taken):
        return lay.spelt(part.value, lay.name("sigma"))
    return lay.name(part.value) if part.kind == "operator" and part.value == "abs" else part


def _looks_like_identity(term: Term) -> bool:
    return term.op == "delta" or (term.op == "entry" and term.args[0].value == "I" and len(term.args) == 3)


@lru_cache(maxsize=4096)
def _sum(term: Term, at: tuple[Term | None, ...], whole: bool = False, sized: bool = True) -> Layout:
    """A scalar, a column or a matrix. Unless it is the `whole` formula, a scalar may stand for each entry.

    If `sized`, an identity matrix with nothing beside it to show its size says it.
    """
    collected: dict[tuple[Layout, Layout], Term] = {}
    free = [i for i in at if i]
    for summand in summands(term):
        spread = not whole and not indices(summand) and (len(at) < 2 or not summand.free)
        for over, part in flattened(summand, [], *free):
            coefficient, above, below = _Graph(over, () if spread else at).written(tidied(part))
            collected[above, below] = collected.get((above, below), ZERO) + coefficient

    collected = {key: coefficient for key, coefficient in collected.items() if coefficient is not ZERO}
    if sized and len(free) == 2 and all(_factors(above)[-1:] in ((), (_I,)) for above, _ in collected):
        identity = chains.sized(_I, dimension(free[0]))
        collected = {
            (above if above == NOTHING else lay.product((*_factors(above)[:-1], identity), " "), below): c
            for (above, below), c in collected.items()
        }

    def place(key: tuple[Layout, Layout]) -> tuple[bool, int, str]:
        """Long products first, but 1 + exp(z)."""
        above = plain(key[0])
        return key != (NOTHING, NOTHING) or collected[key].op != "num", -len(above.split()), above

    parts = [_scaled(collected[key], *key) for key in sorted(collected, key=place)]
    first = next((k for k, part in enumerate(parts) if part.kind != "minus"), 0)
    return bare(lay.total([*parts[first : first + 1], *parts[:first], *parts[first + 1 :]]))


def _factors(product: Layout) -> tuple[Layout, ...]:
    return product.parts if product == NOTHING or (product.kind, product.value) == ("product", " ") else (product,)


def _scaled(coefficient: Term, above: Layout, below: Layout) -> Layout:
    weight = Scalars(arrays=True)(coefficient)
    if all(split_power(f)[0].op in ("num", "var") for f in factors(coefficient)):
        weight = weight.rewritten(lambda part: part._replace(value=" ") if part.kind == "product" else part)
    is_divided = below != NOTHING
    if coefficient.op == "add" or (is_divided and above == NOTHING and _count(weight, "quotient")):
        weight = lay.group(weight)
    is_negative, size = lay.signed(weight)
    if size == lay.ONE and above != NOTHING:
        whole = above if is_divided or _count(above, "sum") else bare(above)
    elif is_divided and size.kind == "quotient":
        whole, is_divided = lay.product((size, lay.quotient(above, below)), " "), False
    else:
        whole = lay.product((size, above), " ")
    whole = lay.quotient(whole, below) if is_divided else whole
    return lay.minus(whole) if is_negative else whole


def _count(layout: Layout, kind: str) -> int:
    return sum(part.kind == kind and part.value != "^-T" for part in layout.walk())


class _Graph:
    def __init__(self, over: list[Term], at: Sequence[Term | None]) -> None:
        self.over, self.at = list(over), at
        self.scalars: list[Raised] = []
        self.vectors: dict[Term, list[Raised]] = {}
        self.matrices: dict[tuple[Term, Term], list[Raised]] = {}

    def written(self, monomial: Term) -> tuple[Term, Layout, Layout]:
        """A coefficient without arrays, the product of matrices, and a scalar that divides it."""
        weights = [factor for factor in factors(monomial) if not atoms(factor)]
        for base, exponent in (split_power(factor) for factor in factors(monomial) if factor not in weights):
            ends = self.ends(base)
            self.place(ends, _chain(base, ends), exponent)
        self.find_softmax()
        while self.over:
            self.eliminate(min(self.over, key=lambda i: (len(self.neighbours(i)), i not in self.vectors)))
        product = joined(self.remainder())
        scalars = [as_root(*chains.as_norm(joined(chain), k)) for chain, k in self.scalars if k]
        above = [chains.raised(shown, k) for shown, k in scalars if k > 0]
        below = [chains.raised(shown, -k) for shown, k in scalars if k < 0]
        if len(scalars) == 1 and scalars[0][1] == 1 and product == NOTHING:
            above = [scalars[0][0]]
        divisor = lay.product(below, " ")
        return mul(*weights), lay.product((*above, product), " "), lay.group(divisor) if below[1:] else divisor

    def ends(self, base: Term) -> tuple[Term, ...]:
        """The indices of a factor; of a compound matrix, in the order in which the whole product meets them."""
        if adjugate := as_adjugate(base):
            return adjugate[2]
        if base.op in ("entry", "inverse", "delta"):
            return base.args[1:] if base.op == "entry" else base.args[-2:]
        if len(found := indices(base)) > 2:
            raise _NoNotation
        return tuple(sorted(found, key=lambda i: 2 * self.at.index(i) if i in self.at else 1))

    def place(self, ends: Sequence[Term], chain: Chain, exponent: Fraction = Fraction(1)) -> None:
        if not ends:
            self.scalars.append((chain, exponent))
        elif ends[0] is ends[-1]:
            diagonal = single(lay.call("diag", bare(joined(chain)))) if ends[1:] else chain
            self.vectors.setdefault(ends[0], []).append((diagonal, exponent))
        elif (ends[1], ends[0]) in self.matrices:
            self.matrices[ends[1], ends[0]].append((flip(chain), exponent))
        else:
            self.matrices.setdefault((ends[0], ends[1]), []).append((chain, exponent))

    def find_softmax(self) -> None:
        for parts in self.vectors.values():
            for i, (chain, k) in enumerate(parts):
                for j, (scalar, power) in enumerate(self.scalars):
                    shown = joined(chain)
                    if chains.argument(shown, "exp") and joined(scalar) == lay.call("sum", shown) and 0 < k <= -power:
                        parts[i] = single(lay.call("softmax", shown.parts[1])), k
                        self.scalars[j] = scalar, power + k
                        break

    def neighbours(self, i: Term) -> list[Term]:
        return [b if a is i else a for a, b in self.matrices if i in (a, b)]

    def edge(self, i: Term, j: Term) -> Chain:
        if (i, j) in self.matrices:
            return chains.entrywise(self.matrices.pop((i, j)), is_matrix=True)
        return flip(self.edge(j, i))

    def vector(self, i: Term) -> Chain:
        return chains.entrywise(self.vectors.pop(i)) if i in self.vectors else chains.ones(dimension(i))

    def diagonal(self, i: Term) -> Chain:
        return single(lay.call("diag", bare(joined(self.vector(i)))), symmetric=True) if i in self.vectors else ()

    def eliminate(self, i: Term) -> None:
        self.over.remove(i)
        match self.neighbours(i):
            case []:
                self.place((), chains.total(self.vectors.pop(i)))
            case [j] if j in self.over and not {i, j} & set(self.vectors) and self.neighbours(j) == [i]:
                self.over.remove(j)
                parts = self.matrices.pop((i, j), None) or self.matrices.pop((j, i))
                if all(chain == IDENTITY for chain, _ in parts):  # Nothing beside it shows its size.
                    parts = [(single(chains.sized(_I, dimension(i)), symmetric=True), k) for _, k in parts]
                self.place((), chains.total(parts, is_matrix=True))
            case [j]:
                self.place((j,), self.edge(j, i) + self.vector(i))
            case [j, k]:
                self.place((j, k), self.edge(j, i) + self.diagonal(i) + self.edge(i, k))
            case _:
                raise _NoNotation

    def remainder(self) -> Chain:
        match self.at:
            case [Term() as i]:
                return self.vector(i)
            case [None, Term() as j]:
                return flip(self.vector(j))
            case [Term() as i, Term() as j] if not self.matrices:
                return self.vector(i) + flip(self.vector(j))
            case [Term() as i, Term() as j]:
                middle = self.edge(i, j)
                if middle == IDENTITY and j in self.vectors:
                    self.vectors.setdefault(i, []).extend(self.vectors.pop(j))
                return self.diagonal(i) + middle + self.diagonal(j)
        return ()


def _folded(fold: Term) -> Layout:
    """A product or an extreme of the entries of a vector or a matrix."""
    over, body = opened(fold)
    if body.op == fold.op != "hardmax" and indices(body) == over:
        more, body = opened(body)
        over += more
    if set(indices(body)) - set(over):
        raise _NoNotation
    if fold.op == "largest" and body.op == "abs" and len(over) == 1:
        return norm(_sum(body.args[0], tuple(over), whole=True), INFINITY)
    return lay.call(FOLD_NAMES.get(fold.op, fold.op), _sum(body, tuple(over), whole=True))


def _p_norm(power: Term, ends: tuple[Term, ...]) -> Layout | None:
    """‖u‖_p, for a p that is no number."""
    if ends or power.args[0].op != "sum" or power.args[1].op == "num":
        return None
    body = opened(power.args[0])[1]
    found = p_norm(_sum(power.args[0], ())) if body.op == "pow" and body.args[1] * power.args[1] is ONE else None
    return found and found[0]


def _chain(base: Term, ends: tuple[Term, ...]) -> Chain:
    """One factor, as a scalar, a column, or the matrix whose rows `ends[0]` counts."""
    match base.op:
        case "entry" if base.args[0].value.endswith("^T"):  # A declared row, stood up.
            return flip(single(lay.name(base.args[0].value.removesuffix("^T"))))
        case "entry":
            return single(lay.name(base.args[0].value), symmetric=bool(base.value))
        case "delta":
            return IDENTITY
        case "det" if adjugate := as_adjugate(base):
            inside, turned = (_sum(adjugate[0], tuple(adjugate[1][::k]), whole=True) for k in (1, -1))
            return single(lay.call("adj", inside), symmetric=inside == turned)
        case "product" | "largest" | "least" | "hardmax":
            return single(_folded(base))
        case "pow" if (found := _p_norm(base, ends)) is not None:
            return single(found)
        case "det" | "inverse" | "λmax" | "λmin":
            over, body = opened(base)
            if set(indices(body)) - set(over):
                raise _NoNotation
            inside = _sum(body, tuple(over), whole=True)
            if base.op != "inverse":
                return single(lay.call(base.op, inside))
            symmetric = inside == _sum(body, tuple(over[::-1]), whole=True)
            inverse = lay.power(tight(inside), _INVERSE)
            return (Item(inverse, inverse if symmetric else lay.transpose(tight(inside), "^-T")),)
        case "pow" if base.args[1].op != "num":
            below, above = (tight(_sum(argument, ends)) for argument in base.args)
            return single(lay.group(lay.power(below, lay.group(bare(above)), ".^" if ends[1:] else "^")))
        case "add" | "mul" | "sum" | "pow":
            inside = _sum(base, ends)
            transposes = _count(inside, "transpose") if ends[1:] else 0
            if transposes and _count(turned := _sum(base, ends[::-1]), "transpose") < transposes:
                return flip(single(tight(turned)))
            return single(tight(inside) if ends or base.op != "sum" else inside)
        case "if" if (middle := step_at_zero(base)) is not None:
            return single(lay.call("Heaviside", _sum(base.args[0], ends), *[Scalars()(middle)] * (middle is not HALF)))
        case "if" if with_steps(base) is not base:
            return single(tight(_sum(base, ends)))
        case "if":
            test, then, otherwise = (_sum(argument, ends) for argument in base.args)
            return single(lay.cases(then, lay.compared(test, base.value, lay.ZERO), otherwise))
    return single(lay.call(base.op, *(_sum(argument, ends) for argument in base.args)))
