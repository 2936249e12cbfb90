"""Scalar algebra on terms in index notation, whose entries and sums it treats as unknown numbers."""

import math
from collections import Counter
from collections.abc import Collection
from fractions import Fraction
from functools import cmp_to_key, lru_cache

from symgd.algebra.intervals import evident
from symgd.algebra.normal import canonical, normal, primitive
from symgd.algebra.rings import Ring, Unwieldy, merge_exponentials, orientation, with_merged_exponentials
from symgd.core.atoms import apply, exp
from symgd.core.domain import Condition, Domain
from symgd.core.matrices.indexed import FOLDS, OPS, Hidden, opened, outside_sums, renamed
from symgd.core.matrices.shapes import DEFINITE, SEMIDEFINITE, is_whole, is_whole_power
from symgd.core.rewriting import transform
from symgd.core.terms import ONE, ZERO, Term, add, factors, mul, power, split_coefficient, split_power, summands, var

_MAX_STEPS = 5_000


def named(
    term: Term, domain: Domain, facts: Collection[Condition] = (), more: Collection[Term] = ()
) -> tuple[Hidden, Term, Domain]:
    """The term as a scalar one, and the domain with the facts and with the signs that the atoms plainly have."""

    def is_signed(t: Term) -> bool:
        return is_whole_power(t, domain) and not plainly(t.args[0], ">", domain)

    def prepared(t: Term) -> Term:
        if not any(map(is_signed, outside_sums(t))):
            return t
        return transform(t, lambda t: t if t.op in OPS else _in_one_power(t, domain) if is_signed(t) else None)

    term, facts = prepared(term), [fact.mapped(prepared) for fact in facts]
    terms = (term, *(part.term for fact in facts for part in (fact, *fact.when)))
    hidden = Hidden(*terms, more=(*filter(is_signed, outside_sums(*terms)), *more))
    signs = [Condition(var(name), sign) for atom, name in hidden.names.items() if (sign := _sign(atom, domain))]
    return hidden, hidden.hide(term), domain.where(*signs, *(fact.mapped(hidden.hide) for fact in facts))


def _in_one_power(term: Term, domain: Domain) -> Term:
    """(t s)^(a n + k) through t^(n - 1) and s^(n - 1), which are defined wherever the bases are."""
    base, exponent = term.args
    weights = {name: weight for weight, name in map(split_coefficient, summands(exponent))}
    shift = sum(weights.values())
    weights.pop(ONE, None)
    if not all(name.op == "var" and plainly(name - 1, ">=", domain) for name in weights):
        return term
    # Where the exponent takes both signs, 0 is a base for some sizes only.
    if len({shift >= 0, *(weight > 0 for weight in weights.values())}) > 1 and not plainly(base, "!=", domain):
        return term
    number, rest = split_coefficient(base.args[0] if base.op == "abs" and is_whole(exponent / 2, domain) else base)
    bases = [(-ONE, Fraction(number < 0)), *map(split_power, factors(rest))]
    bases = [(b, k) if k.denominator == 1 else (power(b, k), ONE.value) for b, k in bases]
    raised = (power(power(b, name - 1), k * weight) for b, k in bases for name, weight in weights.items())
    return mul(power(abs(number), exponent), *raised, *(power(b, k * shift) for b, k in bases))


@lru_cache(maxsize=20_000)
def _sign(atom: Term, domain: Domain) -> str | None:
    if atom.op == "pow":
        is_even = is_whole(atom.args[1] / 2, domain)
        return ">=" if is_even or plainly(atom.args[0], ">=", domain) else None
    if atom.op in FOLDS:
        return next((relation for relation in (">", ">=") if plainly(opened(atom)[1], relation, domain)), None)
    if atom.op == "entry" and atom.value in (DEFINITE, SEMIDEFINITE) and atom.args[1] is atom.args[2]:
        return ">" if atom.value == DEFINITE else ">="
    if atom.op == "λmax":
        (row, column), matrix = opened(atom)
        return ">=" if plainly(renamed(matrix, {column: row}), ">=", domain) else None
    if atom.op in ("det", "λmin") and (m := atom.args[2]).op == "entry" and set(m.args[1:]) == set(atom.args[:2]):
        return {DEFINITE: ">", SEMIDEFINITE: ">="}.get(m.value)
    return ">=" if atom.op in ("delta", "hardmax") else None


def plainly(term: Term, relation: str, domain: Domain) -> bool:
    """Whether interval arithmetic shows `term relation 0`, wherever the term is defined."""
    _, scalar, known = named(term, domain)
    return Condition(scalar, relation) in domain.conditions or evident(Condition(scalar, relation), known)


def split_logarithm(product: Term, domain: Domain) -> Term | None:
    """log |tⁿ·u| as n·log |t| + log |u|, if n is not 0. Scalar algebra knows this only for a positive t."""
    powers = [f for f in factors(product) if is_whole_power(f, domain) and plainly(f.args[1], "!=", domain)]
    pairs = [*(f.args for f in powers), (mul(*(f for f in factors(product) if f not in powers)), ONE)]
    return add(*(k * apply("log", apply("abs", base)) for base, k in pairs)) if powers else None


def factored(term: Term, domain: Domain) -> Term:
    hidden, scalar, known = named(term, domain)
    return hidden.reveal(normal(scalar, known))


def monomials(term: Term, over: Collection[Term], domain: Domain) -> tuple[Term, ...]:
    """Products that add up to the term: its partial fractions in what depends on the indices `over`.

    Sums are taken product by product, so e^z/(1 + e^z) and 1 - 1/(1 + e^z) must come apart in the same way.
    """
    hidden, scalar, known = named(term, domain)
    prepared = canonical(scalar, known)
    ring = Ring([prepared])
    above, below = ring.reduced(prepared)
    constant, parts = ring.factors(below)
    moving = {name for atom, name in hidden.names.items() if any(i.value in atom.free for i in over)}
    scale, denominators = ONE / constant, Counter[Term]()
    for part, k in parts:
        if part.op == "add" and not part.free.isdisjoint(moving):
            number, rate, polynomial = primitive(part)
            denominators[polynomial] += k
            part = number * exp(rate)
        scale /= power(part, k)
    numerators = [with_merged_exponentials(scale * part) for part in summands(ring.term(above))]
    return summands(hidden.reveal(_divided(numerators, denominators, moving)))


def _ranked(polynomial: Term, moving: set[str]) -> list[tuple[Term, Term]]:
    """Its monomials as `(u, rest)` for `exp(u)*rest`, from the lowest to the highest."""

    def degree(part: tuple[Term, Term]) -> tuple:
        rest = split_coefficient(part[1])[1]
        return sum(k for base, k in map(split_power, factors(rest)) if not base.free.isdisjoint(moving)), rest.key

    def by_rate(a: tuple[Term, Term], b: tuple[Term, Term]) -> int:
        return 0 if a[0] is b[0] else orientation(a[0] - b[0])

    return sorted(sorted(map(merge_exponentials, summands(polynomial)), key=degree), key=cmp_to_key(by_rate))


def _divided(numerators: list[Term], denominators: Counter[Term], moving: set[str]) -> Term:
    """The quotient, after each step m/p = m/L - (m/L)·(p - L)/p that a monomial L of a denominator p allows."""
    waiting, done = [(part, denominators) for part in numerators], list[Term]()
    for _ in range(_MAX_STEPS):
        if not waiting:
            return add(*done)
        monomial, below = waiting.pop()
        for polynomial in below:
            if (pivot := _pivot(monomial, polynomial, moving)) is not None:
                quotient = with_merged_exponentials(monomial / pivot)
                waiting.append((quotient, below - Counter([polynomial])))
                others = (with_merged_exponentials(-quotient * part) for part in summands(polynomial - pivot))
                waiting += [(part, below) for part in others]
                break
        else:
            done.append(mul(monomial, *(power(polynomial, -k) for polynomial, k in below.items())))
    raise Unwieldy


def _pivot(monomial: Term, polynomial: Term, moving: set[str]) -> Term | None:
    """The highest monomial of the polynomial if it fits into the given one, or the lowest if that one lies below it."""
    parts = _ranked(polynomial, moving)
    rate, rest = merge_exponentials(monomial)
    step, times = parts[-1][0], 1
    if step is not ZERO:
        weight, first = split_coefficient(next((part for part in summands(step) if part.free), step))
        weights = {name: c for c, name in map(split_coefficient, summands(rate))}
        times = math.floor(weights.get(first, Fraction(0)) / weight)
    rate, divisor = parts[-1] if times > 0 else parts[0]
    return exp(rate) * divisor if times and polynomial.op == "add" and divides(divisor, rest) else None


def divides(divisor: Term, product: Term) -> bool:
    """Whether each factor of the divisor, other than a number, is also in the product, to at least that power."""
    powers = dict(map(split_power, factors(product)))
    needed = (split_power(factor) for factor in factors(divisor) if factor.op != "num")
    return all(powers.get(base, 0) / k >= 1 for base, k in needed)
