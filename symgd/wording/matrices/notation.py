"""Index notation turned back into the matrix notation of a textbook, as text that the parser reads.

A product under its sums is a graph: indices are nodes, vectors sit on them and matrices join them. Summing an index
that has at most two neighbours is a product of matrices, so the graph is taken apart from its leaves.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import atoms, dimension, entry, indices, opened, rewritten
from symgd.core.matrices.shapes import Shapes, dimensions
from symgd.core.terms import HALF, PI, ZERO, E, Term, factors, mul, split_power, subterms, summands, var
from symgd.syntax.names import Vocabulary
from symgd.wording.matrices import chains
from symgd.wording.matrices.chains import IDENTITY, Chain, Item, Raised, bare, flip, joined, single, tight
from symgd.wording.matrices.entries import by_index, scalar_text
from symgd.wording.matrices.tidying import flattened, step_at_zero, tidied, with_steps

_CONSTANTS = (("e", E, "exp(1)"), ("pi", PI, "acos(-1)"))
"""How each is spelled where its name is declared."""


class _NoNotation(Exception):
    """The graph does not come apart into products of matrices."""


def written(formula: MatrixFormula, shapes: Shapes) -> str:
    """The formula in matrix notation or, in the rare case that there is none, entry by entry."""
    shape, taken = formula.shape, {*shapes, *dimensions(shapes)}
    is_row = bool(shape.columns and not shape.rows)
    rows = {name for name, declared in shapes.items() if declared.columns and not declared.rows}

    def as_column(t: Term) -> Term | None:
        return entry(f"{t.args[0].value}^T", t.args[1]) if t.op == "entry" and t.args[0].value in rows else None

    known = Vocabulary(tuple(taken))
    spelled = {constant: var(spelling) for name, constant, spelling in _CONSTANTS if known.find(name)}
    term = rewritten(formula.term, spelled.get) if spelled else formula.term
    try:
        if "I" in taken and any(map(_looks_like_identity, subterms(term))):
            raise _NoNotation
        columns = rewritten(term, as_column) if rows else term
        shown = _sum(columns, (None, *shape.indices) if is_row else shape.indices, True, sized=False)
    except _NoNotation:
        spare = [name for name in (*"ijklmpqrs", *(f"k{k}" for k in range(1, 200))) if not {name, name.upper()} & taken]
        shown = by_index(term, shape.indices, spare) + "^T" * is_row
        if "I" in taken:
            shown = re.sub(r"\(I_(\{\w+\})\)_", r"(diag(1_\1))_", shown)
    if "T" in taken:
        shown = re.sub(r"\^(-?)T\b", lambda found: "'^-1" if found[1] else "'", shown)
    return shown


def _looks_like_identity(term: Term) -> bool:
    return term.op == "delta" or (term.op == "entry" and term.args[0].value == "I" and len(term.args) == 3)


@lru_cache(maxsize=4096)
def _sum(term: Term, at: tuple[Term | None, ...], whole: bool = False, sized: bool = True) -> str:
    """A scalar, a column or a matrix. Unless it is the `whole` formula, a scalar may stand for each entry.

    If `sized`, an identity matrix with nothing beside it to show its size says it.
    """
    collected: dict[tuple[str, str], Term] = {}
    free = [i for i in at if i]
    for summand in summands(term):
        spread = not whole and not indices(summand) and (len(at) < 2 or not summand.free)
        for over, part in flattened(summand, [], *free):
            coefficient, above, below = _Graph(over, () if spread else at).written(tidied(part))
            collected[above, below] = collected.get((above, below), ZERO) + coefficient

    collected = {key: coefficient for key, coefficient in collected.items() if coefficient is not ZERO}
    if sized and len(free) == 2 and all(above.split()[-1:] in ([], ["I"]) for above, _ in collected):
        size = chains.subscript(dimension(free[0]))
        collected = {(above and above + size, below): c for (above, below), c in collected.items()}

    def place(key: tuple[str, str]) -> tuple[bool, int, str]:
        """Long products first, but 1 + exp(z)."""
        return any(key) or collected[key].op != "num", -len(key[0].split()), key[0]

    parts = [_scaled(collected[key], *key) for key in sorted(collected, key=place)]
    first = parts.pop(next((k for k, part in enumerate(parts) if part[0] != "-"), 0)) if parts else "0"
    shown = first + "".join(f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in parts)
    return bare(shown)


def _scaled(coefficient: Term, above: str, below: str) -> str:
    shown = scalar_text(coefficient)
    if all(split_power(f)[0].op in ("num", "var") for f in factors(coefficient)):
        shown = shown.replace("*", " ")
    if coefficient.op == "add" or (below and not above and "/" in shown):
        shown = f"({shown})"
    if above and shown in ("1", "-1"):
        shown = shown[:-1] + (bare(above) if " + " not in above and " - " not in above and not below else above)
    elif above:
        shown = f"{shown} {above}"
    return f"{shown}/{below}" if below else shown


class _Graph:
    def __init__(self, over: list[Term], at: Sequence[Term | None]) -> None:
        self.over, self.at = list(over), at
        self.scalars: list[Raised] = []
        self.vectors: dict[Term, list[Raised]] = {}
        self.matrices: dict[tuple[Term, Term], list[Raised]] = {}

    def written(self, monomial: Term) -> tuple[Term, str, str]:
        """A coefficient without arrays, the product of matrices, and a scalar that divides it."""
        plain = [factor for factor in factors(monomial) if next(atoms(factor), None) is None]
        for base, exponent in (split_power(factor) for factor in factors(monomial) if factor not in plain):
            ends = self.ends(base)
            self.place(ends, _chain(base, ends), exponent)
        self.find_softmax()
        while self.over:
            self.eliminate(min(self.over, key=lambda i: (len(self.neighbours(i)), i not in self.vectors)))
        product = joined(self.remainder())
        scalars = [chains.as_norm(joined(chain), k) for chain, k in self.scalars if k]
        above = [chains.raised(shown, k) for shown, k in scalars if k > 0]
        below = [chains.raised(shown, -k) for shown, k in scalars if k < 0]
        if len(scalars) == 1 and scalars[0][1] == 1 and not product:
            above = [scalars[0][0]]
        divisor = " ".join(below)
        return mul(*plain), " ".join([*above, product]).strip(), f"({divisor})" if below[1:] else divisor

    def ends(self, base: Term) -> tuple[Term, ...]:
        """The indices of a factor; of a compound matrix, in the order in which the whole product meets them."""
        if base.op in ("entry", "inverse", "delta"):
            return base.args[1:] if base.op == "entry" else base.args[-2:]
        if len(found := indices(base)) > 2:
            raise _NoNotation
        return tuple(sorted(found, key=lambda i: 2 * self.at.index(i) if i in self.at else 1))

    def place(self, ends: Sequence[Term], chain: Chain, exponent: Fraction = Fraction(1)) -> None:
        if not ends:
            self.scalars.append((chain, exponent))
        elif ends[0] is ends[-1]:
            diagonal = single(f"diag({bare(joined(chain))})") if ends[1:] else chain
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
                    if chains.head(shown) == "exp" and joined(scalar) == f"sum({shown})" and 0 < k <= -power:
                        parts[i] = single("softmax" + shown.removeprefix("exp")), k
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
        return single(f"diag({bare(joined(self.vector(i)))})", symmetric=True) if i in self.vectors else ()

    def eliminate(self, i: Term) -> None:
        self.over.remove(i)
        match self.neighbours(i):
            case []:
                self.place((), chains.total(self.vectors.pop(i)))
            case [j] if j in self.over and not {i, j} & set(self.vectors) and self.neighbours(j) == [i]:
                self.over.remove(j)
                parts = self.matrices.pop((i, j), None) or self.matrices.pop((j, i))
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


def _chain(base: Term, ends: tuple[Term, ...]) -> Chain:
    """One factor, as a scalar, a column, or the matrix whose rows `ends[0]` counts."""
    match base.op:
        case "entry" if base.args[0].value.endswith("^T"):  # A declared row, stood up.
            return flip(single(base.args[0].value.removesuffix("^T")))
        case "entry":
            return single(base.args[0].value, symmetric=bool(base.value))
        case "delta":
            return IDENTITY
        case "det" | "inverse":
            over, body = opened(base)
            if set(indices(body)) - set(over):
                raise _NoNotation
            inside = _sum(body, tuple(over), whole=True)
            if base.op == "det":
                return single(f"det({inside})")
            symmetric = inside == _sum(body, tuple(over[::-1]), whole=True)
            return (Item(f"{tight(inside)}^-1", tight(inside) + ("^-1" if symmetric else "^-T")),)
        case "pow" if base.args[1].op != "num":
            below, above = (tight(_sum(argument, ends)) for argument in base.args)
            return single(f"({below}{'.^' if ends[1:] else '^'}({bare(above)}))")
        case "add" | "mul" | "sum" | "pow":
            inside = _sum(base, ends)
            if ends[1:] and "^T" in inside and (turned := _sum(base, ends[::-1])).count("^T") < inside.count("^T"):
                return flip(single(tight(turned)))
            return single(tight(inside) if ends or base.op != "sum" else inside)
        case "if" if (middle := step_at_zero(base)) is not None:
            return single(f"Heaviside({_sum(base.args[0], ends)}{'' if middle is HALF else f', {middle}'})")
        case "if" if with_steps(base) is not base:
            return single(tight(_sum(base, ends)))
        case "if":
            test, then, otherwise = (_sum(argument, ends) for argument in base.args)
            return single(f"Piecewise(({then}, {test} {base.value} 0), ({otherwise}, True))")
    return single(f"{base.op}({', '.join(_sum(argument, ends) for argument in base.args)})")
