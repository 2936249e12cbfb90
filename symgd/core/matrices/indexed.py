"""Terms in index notation: the entry i of `X w` is `sum_j X[i, j]*w[j]`, for any sizes of at least 1.

| `op` | `args` | `value` |
|---|---|---|
| `entry` | the array's name, one or two indices | its kind; any but `""` is symmetric |
| `delta` | two indices | |
| `sum`, `product`, `largest`, `least` | a bound index, the body | |
| `hardmax` | the same, then an index: 1 if the body is largest there, and else 0. A tie leaves it undefined | |
| `det`, `λmax`, `λmin` | a bound row and column, the matrix's entry there | |
| `inverse` | the same, then the two indices of the wanted entry | whether the matrix is known to be symmetric |

An index is a variable that carries its dimension: `n@3` is free, and `n#1` is bound. A binder takes a number above
every bound one in its body, so renaming a free index never captures it. The scalar machinery sees these
operations only as variables: see `Hidden`. The extreme eigenvalues are defined where all eigenvalues are real.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from symgd.core.rewriting import substitute, transform
from symgd.core.terms import ONE, ZERO, Term, factors, mul, node, num, subterms, var

FOLDS = ("sum", "product", "largest", "least")
BINDERS = {**dict.fromkeys(FOLDS, 1), "hardmax": 1, "det": 2, "inverse": 2, "λmax": 2, "λmin": 2}
"""How many indices each binds."""
TIMES = "·"
"""Joins the sizes in a side of a Kronecker product, such as `m·p`. Each has an index, and the last runs fastest."""
OPS = ("entry", "delta", *BINDERS)


def index(dimension: str, number: int) -> Term:
    return var(f"{dimension}@{number}")


def dimension(of: Term) -> str:
    return re.split("[@#]", of.value)[0]


def size(name: str) -> Term:
    """A dimension, such as `n`, `3` or `m·p`, as a number."""
    return mul(*(num(int(part)) if part.isdigit() else var(part) for part in name.split(TIMES)))


def indices(*terms: Term) -> list[Term]:
    """The free indices."""
    return _ordered(*{var(name) for term in terms for name in term.free if "@" in name})


def _highest(mark: str, *terms: Term) -> int:
    return max((int(name.partition(mark)[2]) for term in terms for name in term.free if mark in name), default=0)


def fresh(dimensions: list[str], *avoid: Term) -> list[Term]:
    """New free indices, numbered above all those in `avoid`."""
    return [index(name, k) for k, name in enumerate(dimensions, max(9, _highest("@", *avoid)) + 1)]


def parted(product: Term, names: Collection[str]) -> tuple[Term, Term]:
    """The factors that hold none of the names, and the others."""
    held = [f for f in factors(product) if not f.free.isdisjoint(names)]
    return mul(*(f for f in factors(product) if f not in held)), mul(*held)


def _ordered(*terms: Term) -> list[Term]:
    return sorted(terms, key=lambda t: t.key)


def entry(name: str, *at: Term, kind: str = "") -> Term:
    return node("entry", (var(name), *(_ordered(*at) if kind else at)), kind)


def delta(i: Term, j: Term) -> Term:
    return ONE if i is j else node("delta", tuple(_ordered(i, j)))


def _closed(over: Sequence[Term], body: Term) -> tuple[Term, ...]:
    bound = [var(f"{dimension(i)}#{k}") for k, i in enumerate(over, _highest("#", body) + 1)]
    return (*bound, renamed(body, dict(zip(over, bound, strict=True))))


def summed(body: Term, *over: Term) -> Term:
    for i in reversed(over):
        body = ZERO if body is ZERO else node("sum", _closed((i,), body))
    return body


def folded(op: str, body: Term, over: Term, *at: Term) -> Term:
    """One of the `FOLDS` over an index, or the entry `at` of a `hardmax`."""
    return node(op, (*_closed((over,), body), *at))


def lead(hardmax: Term) -> Term:
    """What is positive if its entry alone is the largest, 0 if it shares that place, and else negative."""
    (i,), body = opened(hardmax)
    return renamed(body, {i: hardmax.args[2]}) - folded("largest", body - delta(i, hardmax.args[2]), i)


def determinant(row: Term, column: Term, body: Term, op: str = "det") -> Term:
    """Or, with `op`, another number that belongs to a square matrix."""
    return node(op, _closed((row, column), body))


def inverse(row: Term, column: Term, body: Term, i: Term, j: Term, symmetric: bool = False) -> Term:
    """The entry (i, j) of the inverse of the matrix whose entry (row, column) is `body`."""
    return node("inverse", (*_closed((row, column), body), *(_ordered(i, j) if symmetric else (i, j))), symmetric)


def assembled(op: str, args: tuple[Term, ...], value: object) -> Term:
    """An operation from stored parts, with an index wherever one belongs. No inverse is taken to be symmetric."""
    body = BINDERS.get(op, 0 if op == "entry" else -1)
    counts = {"entry": (2, 3), "delta": (2,), "hardmax": (3,), "inverse": (5,)}.get(op, (body + 1,))
    at = [a for k, a in enumerate(args) if k != body]
    fits = len(args) in counts and all(i.op == "var" and re.fullmatch(r"\w+[@#]\d{1,6}", i.value) for i in at)
    if not fits or (value is not False if op == "inverse" else op == "entry" and args[0].op != "var"):
        raise ValueError("not a term")
    return node(op, args, value)


def opened(term: Term, *avoid: Term) -> tuple[list[Term], Term]:
    """The body of a binder, with fresh free indices for the bound ones. Sums that follow each other open together."""
    bound, body = list(term.args[: BINDERS[term.op]]), term.args[BINDERS[term.op]]
    while term.op == body.op == "sum":
        bound, body = [*bound, body.args[0]], body.args[1]
    free = fresh(list(map(dimension, bound)), term, *avoid)
    return free, renamed(body, dict(zip(bound, free, strict=True)))


def renamed(term: Term, names: Mapping[Term, Term]) -> Term:
    """The term with indices put in for others, all at once."""
    changed = {old.value for old, new in names.items() if old is not new}

    def rule(t: Term) -> Term | None:
        if t.free.isdisjoint(changed):
            return t
        if t.op not in OPS:
            return names[t] if t.op == "var" else None
        args = [renamed(a, names) for a in t.args]
        if t.op == "delta":
            return delta(*args)
        return node(t.op, (*args[:-2], *_ordered(*args[-2:])) if t.value else tuple(args), t.value)

    return transform(term, rule)


def cell(square: Term, i: Term, j: Term) -> Term:
    """An entry of the matrix in a determinant, an inverse or an eigenvalue."""
    over, matrix = opened(square, i, j)
    return renamed(matrix, dict(zip(over, (i, j), strict=True)))


def rewritten(term: Term, rule: Callable[[Term], Term | None], *avoid: Term) -> Term:
    """Replace, from the top down and under binders too, each subterm for which `rule` returns something.

    `avoid` holds the free indices that the rule looks for, so that no bound index is mistaken for one.
    """

    def visit(t: Term) -> Term | None:
        if (result := rule(t)) is not None or t.op not in OPS:
            return result
        return with_body(t, lambda body: rewritten(body, rule, *avoid), *avoid)

    return transform(term, visit)


def with_body(atom: Term, change: Callable[[Term], Term], *avoid: Term) -> Term:
    """The same binder around `change(body)`. Any other atom stays as it is."""
    if atom.op not in BINDERS:
        return atom
    over, body = opened(atom, *avoid)
    if atom.op == "sum":
        return summed(change(body), *over)
    ends = atom.args[len(over) + 1 :]
    return node(atom.op, (*_closed(over, change(body)), *ends), False if atom.op == "inverse" else None)


def outside_sums(*terms: Term) -> list[Term]:
    """The distinct subterms down to the `atoms`, each after its arguments."""
    return list(subterms(*terms, leaves=OPS))


def atoms(*terms: Term) -> list[Term]:
    """The outermost subterms that are in index notation, each once."""
    return [t for t in outside_sums(*terms) if t.op in OPS]


class Hidden:
    """Plain variables that stand for the `atoms` of some terms and for `more` subterms, and sort as those do."""

    def __init__(self, *terms: Term, more: Iterable[Term] = ()) -> None:
        ordered = sorted({*atoms(*terms), *more}, key=lambda t: t.key)
        self.names = {atom: f"~{k}" for k, atom in enumerate(ordered)}

    def hide(self, term: Term) -> Term:
        return transform(term, lambda t: var(self.names[t]) if t in self.names else None)

    def reveal(self, term: Term) -> Term:
        return substitute(term, {name: atom for atom, name in self.names.items()})


def cofactor(matrix: Term, over: Sequence[Term], row: Term, column: Term) -> Term:
    """That of the entry (row, column), in the matrix whose entry at `over` is given."""
    in_row, in_column = delta(over[0], row), delta(over[1], column)
    return determinant(over[0], over[1], (1 - in_row) * (1 - in_column) * matrix + in_row * in_column)
