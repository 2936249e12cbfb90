"""Derivatives in index notation: the chain rule of scalar calculus, taken through sums, inverses and determinants."""

from collections.abc import Callable, Sequence
from itertools import product

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices import extremes
from symgd.core.matrices.indexed import (
    Hidden,
    delta,
    dimension,
    entry,
    inverse,
    opened,
    renamed,
    size,
    summed,
)
from symgd.core.matrices.shapes import MatrixFormula, Shape
from symgd.core.rewriting import transform
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, split_power, summands, var

Seed = Callable[[Term], Term]
"""The derivative of an entry of a variable, or of a scalar variable."""


def differentiated(term: Term, names: Sequence[str], seed: Seed, *avoid: Term, cofactors: bool = False) -> Term:
    """The derivative of a term, given that of each variable in `names`. `avoid` holds the free indices of the seed.

    With `cofactors`, that of a determinant holds no inverse. It is then defined at a singular matrix, but reads badly.
    """

    def inner(body: Term) -> Term:
        return differentiated(body, names, seed, *avoid, cofactors=cofactors)

    def of_atom(atom: Term) -> Term:
        if atom.op in ("var", "entry"):
            return seed(atom)
        over, body = opened(atom, *avoid)
        if atom.op == "sum":
            return contracted(inner(body), over)
        if atom.op not in ("det", "inverse"):
            return contracted(_times(extremes.slope(atom, over, cofactors), inner(body)), over)
        row, column = over
        if atom.op == "det" and cofactors:
            ends, cell = opened(atom, row, column, *avoid)
            weight = extremes.cofactor(cell, ends, row, column)
        elif atom.op == "det":
            weight = atom * inverse(row, column, body, column, row)
        else:
            i, j = atom.args[3:]
            weight = -inverse(row, column, body, i, row) * inverse(row, column, body, column, j)
        return contracted(_times(weight, inner(body)), over)

    hidden = Hidden(term)
    scalar = hidden.hide(term)
    moving = {name: var(name) for name in names if name in scalar.free}
    moving |= {name: atom for atom, name in hidden.names.items() if not atom.free.isdisjoint(names)}
    slopes = ((_without_steps(derivative(scalar, name)), atom) for name, atom in moving.items())
    return add(*(_times(hidden.reveal(slope), of_atom(atom)) for slope, atom in slopes))


def _without_steps(slope: Term) -> Term:
    """The same term, without the steps that a factor beside them makes needless, as in max(0, u)·[u > 0]."""

    def rule(t: Term) -> Term | None:
        bases = map(split_power, t.args) if t.op == "mul" else ()
        for step, (base, k) in product([f for f in factors(t) if f.op in ("if", "sign")], bases):
            test, rest = step.args[0], mul(*(f for f in t.args if f is not step))
            if step.op == "sign" and base.op == "abs" and base.args[0] is test and abs(k) >= 1:
                return _without_steps(rest * (test / base) ** (1 if k > 0 else -1))
            if step.op == "if" and step.value != "==" and base.op == "max" and k > 0:
                for side, value in zip((test, -test), step.args[1:], strict=True):
                    if set(base.args) == {ZERO, side}:
                        return _without_steps(rest * value)
        return None

    return transform(slope, rule)


def _times(weight: Term, term: Term) -> Term:
    return add(*(weight * part for part in summands(term)))


def contracted(body: Term, over: Sequence[Term]) -> Term:
    """A sum, without the indices that a Kronecker delta fixes."""
    parts = []
    for part in summands(body):
        left = list(over)
        while pair := next(
            (f.args for f, k in map(split_power, factors(part)) if f.op == "delta" and k > 0 and {*f.args} & {*left}),
            None,
        ):
            gone, kept = pair if pair[0] in left else pair[::-1]
            part = renamed(part, {gone: kept})
            left.remove(gone)
        unused = [size(dimension(i)) for i in left if i.value not in part.free]
        parts.append(mul(*unused, summed(part, *(i for i in left if i.value in part.free))))
    return add(*parts)


def partial(term: Term, name: str, at: Sequence[Term], cofactors: bool = False) -> Term:
    """The derivative by the entry `at` of a variable. For a symmetric variable it is the symmetric one."""

    def seed(atom: Term) -> Term:
        if atom.op == "var":
            return ONE
        straight = mul(*map(delta, atom.args[1:], at))
        return (straight + mul(*map(delta, atom.args[1:], at[::-1]))) / 2 if atom.value else straight

    return differentiated(term, [name], seed, *at, cofactors=cofactors)


def along(term: Term, names: Sequence[str]) -> Term:
    """The derivative in the direction that gives each variable `w` the velocity `w'`."""

    def seed(atom: Term) -> Term:
        if atom.op == "var":
            return var(atom.value + "'")
        return entry(atom.args[0].value + "'", *atom.args[1:], kind=atom.value and "symmetric")

    return differentiated(term, names, seed)


def jacobian(f: MatrixFormula, name: str, shape: Shape, cofactors: bool = False) -> MatrixFormula:
    """The derivative of a scalar or a vector by a scalar or a vector, with a column for each entry of the latter.

    Like `gradient`, it is taken branch by branch, and says nothing of where it is defined.
    """
    result = Shape((*f.shape.dimensions, None)[0], (*shape.dimensions, None)[0])
    row = result.indices[: len(f.shape.indices)]
    column = renamed(f.term, dict(zip(f.shape.indices, row, strict=True)))
    return MatrixFormula(partial(column, name, result.indices[len(row) :], cofactors), result)


def gradient(f: Term, name: str, shape: Shape, cofactors: bool = False) -> MatrixFormula:
    """The gradient of a scalar, in the shape of the variable."""
    shape = Shape(shape.rows, shape.columns)
    return MatrixFormula(partial(f, name, shape.indices, cofactors), shape)
