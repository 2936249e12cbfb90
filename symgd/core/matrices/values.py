"""What the search and the derivatives ask of a formula with shapes: the values of its names, and its parts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from symgd.core.atoms import needs
from symgd.core.domain import Condition, Domain
from symgd.core.matrices.indexed import BINDERS, dimension, index, indices, opened, outside_sums, renamed
from symgd.core.matrices.shapes import MatrixFormula, is_whole, is_whole_power, needed
from symgd.core.terms import Term, num, var


def whole_range(name: str, domain: Domain) -> tuple[int, int | None]:
    """Bounds on the values of a size."""
    span, low, high = domain.span(name), 1, None
    if span.low is not None and (end := span.low.rational) is not None:
        low = max(1, math.floor(end) + 1 if span.low_open else math.ceil(end))
    if span.high is not None and (end := span.high.rational) is not None:
        high = math.ceil(end) - 1 if span.high_open else math.floor(end)
    return low, high


def pinned(domain: Domain) -> dict[str, Term]:
    """The names that the domain leaves one value."""
    found = {}
    for name, span in domain.spans.items():
        low, high = whole_range(name, domain)
        if span.low is not None and span.low is span.high:
            found[name] = span.low
        elif low == high and is_whole(var(name), domain) and span.low is not None and (span.low.rational or 0) > 0:
            found[name] = num(low)
    return found


def at_whole_values(formula: MatrixFormula, scalars: Mapping[str, Term]) -> MatrixFormula:
    """The formula, allowing a negative base under each exponent that these values make whole."""
    known = Domain(tuple(Condition(var(name) - x, "==") for name, x in scalars.items() if x.integer is not None))
    powers = (t for t in parts(formula.term) if is_whole_power(t, known))
    if not (lifted := {need.mapped(unnumbered) for t in powers for need in needs(t.op, t.args)}):
        return formula
    kept = (c for c in formula.conditions if c.mapped(unnumbered) not in lifted)
    return replace(formula, conditions=(*kept, *needed(formula.term, known)))


def unnumbered(term: Term) -> Term:
    """The term with one free index for each dimension, by which to know it whatever its indices are called."""
    return renamed(term, {i: index(dimension(i), 0) for i in indices(term)})


def parts(term: Term) -> Iterator[Term]:
    """Every subterm. One under a binder comes with free indices for the bound ones."""
    for part in outside_sums(term):
        if part.op in BINDERS:
            yield from parts(opened(part)[1])
        yield part


def names_in(formula: MatrixFormula) -> frozenset[str]:
    """The arrays, scalars and dimensions that it depends on."""
    found = formula.term.free.union(*(c.free for c in formula.conditions), map(dimension, formula.shape.indices))
    stems = (name.partition("@")[0].partition("#")[0] for name in found)
    return frozenset(name for name in stems if not name.isdigit())
