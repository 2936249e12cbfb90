"""Losses that see the variables only through one linear score: φ(θᵀx + θ₀, y)."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from symgd.core.domain import Condition
from symgd.core.formula import Formula
from symgd.core.function import Column, Data, Function, remembered
from symgd.core.rewriting import transform
from symgd.core.terms import ZERO, Term, add, factors, mul, natural, split_coefficient, summands, var
from symgd.kernel.models.rows import Score, evaluated, expanded, features_of, gram
from symgd.kernel.theorems import Rejected

MAX_WRITTEN_OUT = 250_000
"""The number of operations in a sum that is written out row by row."""


@dataclass(frozen=True, eq=False)
class Linear:
    """Row i has the loss `link`, with Σₖ variables[k]·features[k][i] for `score` and its own values for `labels`.

    So its gradient is φ′·xᵢ and its Hessian φ″·xᵢxᵢᵀ, where xᵢ is the row's features and φ the link.
    """

    link: Term
    """φ, in `score` and `labels`."""
    needs: tuple[Condition, ...]
    """Where the link is defined as written, in the same names."""
    score: str
    labels: tuple[str, ...]
    """The columns that the link reads."""
    features: tuple[Column, ...]
    """One for each variable, in their order. The offset's is all ones."""
    written: tuple[Term, ...]
    """The features as terms in the columns."""
    gram: tuple[tuple[Fraction, ...], ...]
    """The mean of xᵢxᵢᵀ."""

    @property
    def as_score(self) -> Score:
        return Score(self.link, self.score, self.written)


def values_in(data: Data, row: int) -> dict[str, Fraction]:
    """The values in one row, counted from 0."""
    return {name: column[row] for name, column in data.columns.items()}


def linear_of(f: Function) -> Linear | None:
    """Only with a score that the kernel takes. It may not, where a power has drawn a factor out of a bracket."""
    linear = linear_form(f.mean.data, Formula(f.mean.loss, f.mean.conditions), f.variables) if f.mean else None
    try:
        return linear if linear and (f.parameters or features_of(f, linear.as_score)) else None
    except Rejected:
        return None


@remembered
def linear_form(data: Data, loss: Formula, variables: tuple[str, ...]) -> Linear | None:
    """The loss as a link of one score, if it is written that way and its features are polynomials in the columns."""
    names = frozenset(variables)
    score = "z"
    while score in loss.term.free or score in names or score in data.columns:
        score += "z"
    direction: dict[Term, Term] = {}

    def slopes(term: Term) -> tuple[dict[Term, Term], list[Term]]:
        """The coefficient of each variable that stands as a plain factor in a summand, and the other summands."""
        found: dict[Term, Term] = {}
        others = []
        for part in summands(term):
            moving = [factor for factor in factors(part) if not names.isdisjoint(factor.free)]
            if len(moving) == 1 and moving[0].op == "var":
                found[moving[0]] = found.get(moving[0], ZERO) + part / moving[0]
            else:
                others.append(part)
        return found, others

    def same(first: Term, second: Term) -> bool:
        """Also when a factor was multiplied into a bracket on one side only, as the 1/2 of (y + 1)/2 may be."""
        gap = expanded(first - second, data.columns)
        return gap is not None and not any(gap.values())

    def replace(term: Term) -> Term | None:
        if names.isdisjoint(term.free):
            return term
        found, others = slopes(term)
        if not found:
            return None
        # Inner uses come first: in softplus(w*x) - y*w*x the score is w*x.
        others = [transform(part, replace) for part in others]
        lead = min(found, key=lambda variable: natural(variable.value))
        if not direction:
            scale = split_coefficient(found[lead])[0] or 1
            direction.update({variable: slope / scale for variable, slope in found.items()})
        if found.keys() != direction.keys() or direction[lead] is ZERO:
            return term
        ratio = found[lead] / direction[lead]
        if evaluated(ratio, data) is None or not all(same(mul(ratio, direction[v]), found[v]) for v in found):
            return term
        return add(ratio * var(score), *others)

    link = transform(loss.term, replace)
    needs = tuple(need.mapped(lambda term: transform(term, replace)) for need in loss.conditions)
    read = link.free.union(*(need.free for need in needs))
    written = tuple(direction.get(var(name), ZERO) for name in variables)
    features = tuple(column for term in written if (column := evaluated(term, data)) is not None)
    if not direction or len(features) < len(written) or not read <= {score, *data.columns}:
        return None
    labels = tuple(name for name in data.columns if name in read)
    return Linear(link, needs, score, labels, features, written, gram(data, written))
