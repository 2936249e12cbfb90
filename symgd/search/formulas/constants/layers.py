"""A function as a quadratic plus a weighted sum of layers: small outer functions of affine forms, or of one norm."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq_mat

from symgd.algebra.derivatives import quadratic_matrix
from symgd.algebra.intervals import range_on
from symgd.algebra.rings import total_degree
from symgd.core.atoms import exp, log
from symgd.core.balls import from_fmpq, precision, to_ball
from symgd.core.domain import Condition, Domain
from symgd.core.rewriting import transform
from symgd.core.terms import ONE, ZERO, Term, add, factors, num, split_coefficient, split_power, summands, var
from symgd.kernel.formulas.semidefinite import least_has_sign, rational
from symgd.kernel.theorems import Rejected
from symgd.search.climbing import beyond
from symgd.search.formulas.forms.renaming import direction_of
from symgd.search.formulas.forms.templates import Template, coefficients, slant, template, weighted


class Layer(NamedTuple):
    """`weight` times `term`, where the weight is not negative as far as intervals tell."""

    weight: Term
    term: Term
    shape: Template


class Radial(NamedTuple):
    """A term is `outer`, with the square root of a quadratic put in for its one name."""

    outer: Term
    square: Term


@lru_cache(maxsize=16)
def layers_of(term: Term, variables: tuple[str, ...], domain: Domain) -> tuple[Term, tuple[Layer, ...]]:
    """The quadratic and the layers. Summands that depend on the same one direction make one layer."""
    quadratic, groups = list[Term](), dict[tuple[Term, object], list[Term]]()
    taken = term.free | domain.free
    alike: dict[object, list[Term]] = {}

    def first_parallel(form: Term) -> Term:
        """Forms are divided through only where their first few coefficients are in proportion."""
        others = alike.setdefault((form.free, slant(form, form.free.intersection(variables))), [])
        parallel = (u for u in others if u is form or direction_of(u, variables)[0] is direction_of(form, variables)[0])
        others.append(found := next(parallel, form))
        return found

    for weight, part in _summands(term, ONE, variables, domain):
        if total_degree(part, variables) in (0, 1, 2):
            quadratic.append(weight * part)
            continue
        forms = template(weighted(part, variables)[1], variables, taken).forms
        key = frozenset(map(first_parallel, forms)) if len(forms) <= 3 else part
        groups.setdefault((weight, key), []).append(part)
    layers = []
    for (weight, _), parts in groups.items():
        size = abs(split_coefficient(summands(whole := add(*parts))[0])[0])
        if whole is not ZERO:
            layers.append(Layer(weight * size, whole / size, template(_plainer(whole / size), variables, taken)))
    return add(*quadratic), tuple(layers)


def _plainer(term: Term) -> Term:
    """With log(exp(u)/Σ exp) as u − log Σ exp, which is how a softmax's cross-entropy shows its log-sum-exp."""

    def opened(t: Term) -> Term | None:
        powers = list(map(split_power, factors(t.args[0]))) if t.op == "log" else []
        is_softmax = sorted(base.op for base, _ in powers) == ["add", "exp"]
        if is_softmax and all(Condition(base, ">").positive_by_form for base, _ in powers):
            return add(*(k * (base.args[0] if base.op == "exp" else log(base)) for base, k in powers))
        return None

    return _in_base_e(transform(term, opened) if len(term.free) > 1 else term)


def _in_base_e(term: Term) -> Term:
    """A logarithm of a sum of powers such as 2ᵘ, with those written as exponentials."""
    parts = summands(term.args[0]) if term.op == "log" else ()
    powers = {f for part in parts for f in factors(part) if f.op == "pow" and f.args[1].free and not f.args[0].free}
    return transform(term, {f: exp(f.args[1] * log(f.args[0])) for f in powers}.get) if len(powers) > 1 else term


def _summands(term: Term, weight: Term, variables: tuple[str, ...], domain: Domain) -> Iterator[tuple[Term, Term]]:
    for part in summands(term):
        if part.degree is not None:
            yield weight, part
            continue
        fixed, moving = weighted(part, variables)
        scale, fixed = split_coefficient(fixed)
        side = 1 if (values := range_on(fixed, domain)).satisfies(">=") else -values.violates(">")
        if not side:
            yield weight, part
        elif moving.op == "add":
            yield from _summands(side * scale * moving, side * weight * fixed, variables, domain)
        else:
            yield side * weight * fixed, side * scale * moving


def radial(term: Term, variables: tuple[str, ...], name: str) -> Radial | None:
    """For a function of one quadratic that has a least value. The square is that quadratic, less about that value."""
    cores: dict[Term, None] = {}

    def rule(t: Term) -> Term | None:
        low = [part for part in summands(t) if total_degree(part, variables) in (0, 1, 2)]
        if not low or (inner := add(*low)).free.isdisjoint(variables):
            return None
        core, scale, shift = direction_of(inner, variables)
        cores[core] = None
        return scale * var(name) + shift + transform(t - inner, rule)

    outer = transform(term, rule)
    if len(cores) != 1 or not (core := next(iter(cores))).free <= set(variables):
        return None
    for side in (1, -1):
        if (least := _least_value(side * core)) is not None:
            value = side * (var(name) ** 2 + least)
            return Radial(transform(outer, {var(name): value}.get), side * core - least)
    return None


def _least_value(quadratic: Term) -> Term | None:
    """Exactly if it is a short fraction, and otherwise a little less."""
    matrix = quadratic_matrix(quadratic, tuple(sorted(quadratic.free)))
    if matrix is None or any(entry.op != "num" for row in matrix for entry in row):
        return None
    size, last = len(matrix) - 1, rational(matrix[-1:])
    echelon, rank = rational(matrix[:-1]).rref()
    rows = echelon.tolist()[:rank]
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in rows]
    if not rank or size in pivots or not least_has_sign(rational(tuple(row[:-1] for row in matrix[:-1])), 1):
        return None
    drop = fmpq_mat([[last[0, j] for j in pivots]]) * fmpq_mat([[row[size]] for row in rows])
    least = from_fmpq(last[0, size] - drop[0, 0]) / 2
    with precision(128):
        return num(least) if least.denominator < 10**12 else beyond(arb(to_ball(least)), Fraction(1, 10**15), -1)


def widest_pair(forms: list[Term], variables: tuple[str, ...]) -> tuple[Fraction, int, int] | None:
    """The largest ‖aᵢ − aⱼ‖²/4 among the slopes of affine forms, with i and j. None unless those are rational."""
    slopes = [coefficients(form, variables)[0] for form in forms]
    names = sorted(frozenset().union(*slopes))
    try:
        rows = rational(tuple(tuple(row.get(name, ZERO) for name in names) for row in slopes))
    except Rejected:
        return None
    gram = (rows * rows.transpose()).tolist()
    gap, i, j = max((row[i] + gram[j][j] - 2 * row[j], i, j) for i, row in enumerate(gram) for j in range(i))
    return from_fmpq(gap) / 4, i, j
