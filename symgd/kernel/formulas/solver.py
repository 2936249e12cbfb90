"""Polynomial statements decided by z3, to which no other module speaks."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from flint import arb, fmpq

from symgd.algebra.intervals import range_on
from symgd.algebra.normal import canonical
from symgd.algebra.rings import Polynomial, Ring, Unwieldy
from symgd.core.atoms import ATOMS, exp
from symgd.core.balls import to_fmpq, to_fraction
from symgd.core.domain import Condition, Domain
from symgd.core.terms import Term, add, subterms
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Rejected

Formula: TypeAlias = str
"""A statement in SMT-LIB. Unknowns of the same name are the same, in whatever ring."""
Status: TypeAlias = Literal["sat", "unsat", "unknown"]
Model: TypeAlias = dict[str, Any]
_MAX_MONOMIALS = 600
_MAX_DEGREE = 120


def compared(relation: str, *factors: Polynomial | fmpq | int) -> Formula:
    """The product of the factors is `>`, `>=`, `==` or `!=` 0."""
    operator = {">": ">", ">=": ">=", "==": "=", "!=": "distinct"}[relation]
    return f"({operator} (* 1.0 1.0 {' '.join(map(_polynomial, factors))}) 0.0)"


def negation(formula: Formula) -> Formula:
    return f"(not {formula})"


def _polynomial(polynomial: Polynomial | fmpq | int) -> str:
    if isinstance(polynomial, fmpq | int):
        size = f"(/ {abs(fmpq(polynomial).p)}.0 {fmpq(polynomial).q}.0)"
        return size if polynomial >= 0 else f"(- {size})"
    names, monomials = polynomial.context().names(), []
    for degrees, coefficient in polynomial.terms():
        unknowns = " ".join(f"|{name}|" for name, k in zip(names, degrees, strict=True) if k for _ in range(k))
        monomials.append(f"(* {_polynomial(coefficient)} 1.0 {unknowns})")
    return f"(+ 0.0 0.0 {' '.join(monomials)})"


def satisfy(formulas: Iterable[Formula], work: int, seconds: float | None, linear: bool) -> tuple[Status, Model]:
    """Whether real values satisfy the formulas, within z3's count of `work`. `linear` ones go to simplex."""
    import z3

    text, context = "".join(f"(assert {formula})" for formula in formulas), z3.Context()
    # z3's own choice for QF_NRA is a portfolio of tactics, which in 5.5 can corrupt the heap when it reaches a limit.
    solver = z3.SolverFor("QF_LRA", context) if linear else z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=max(1, work), **({} if seconds is None else {"timeout": max(1, int(1000 * seconds))}))
    names = dict.fromkeys(re.findall(r"\|[^|]*\|", text))
    solver.from_string("".join(f"(declare-const {name} Real)" for name in names) + text)
    try:
        outcome = solver.check()
    except z3.Z3Exception:
        outcome = z3.unknown
    if outcome != z3.sat:
        return "unsat" if outcome == z3.unsat else "unknown", {}
    model = solver.model()
    return "sat", {unknown.name(): model[unknown] for unknown in model}


def refute_negation(goal: Sign, lemmas: bool, work: int, seconds: float) -> None:
    """Raise `Rejected` unless z3 shows that no values of the generators, bound by facts about them, break the goal."""
    domain = goal.domain
    claim = Condition(canonical(goal.term, domain), goal.relation)
    # A condition simplified with its own help would say nothing, so only the box is used.
    box = Domain(tuple(c for c in domain.conditions if c not in domain.others))
    facts = [Condition(canonical(c.term, box), c.relation) for c in domain.conditions if not c.when]
    links = list(_lemmas(Ring([claim.term, *(c.term for c in facts)]).generators)) if lemmas else []
    links += [c for c in domain.conditions if c.when and _is_polynomial(c)]
    ring = Ring([claim.term, *(c.term for c in facts), *(c.term for link in links for c in (link, *link.when))])
    formulas = [negation(_comparison(ring, claim)), *(_comparison(ring, c) for c in [*facts, *links])]
    divisors = (part for c in (claim, *facts) for part, _ in ring.quotient(c.term)[1].factor()[1])
    formulas += dict.fromkeys(_compared("!=", divisor) for divisor in divisors)
    formulas += [_compared("==", relation) for relation in ring.relations.values()]
    symbols = dict(zip(ring.generators, ring.one.context().gens(), strict=False))
    for generator, symbol in symbols.items():
        if generator.op != "var":
            formulas += _limits(symbol, generator, domain, 20 if generator.free or generator in ring.relations else 130)
    status, model = satisfy(formulas, work, seconds, linear=False)
    if status != "unsat":
        near = {g.value: model.get(str(symbol)) for g, symbol in symbols.items() if g.op == "var" and status == "sat"}
        raise Rejected("z3 did not prove it", near)


def _is_polynomial(condition: Condition) -> bool:
    """Then it is defined also where its guards fail."""
    parts = subterms(*(c.term for c in (condition, *condition.when)))
    is_plain = (t.op in ("num", "var", "add", "mul") or (t.op == "pow" and (t.args[1].integer or 0) > 0) for t in parts)
    return all(is_plain) and not any(guard.when for guard in condition.when)


def _lemmas(generators: list[Term]) -> Iterator[Condition]:
    """Facts that tie a function's value to its argument: tangents at 0 or 1, and monotonicity."""
    calls = [g for g in generators if g.free and g.op in ATOMS and ATOMS[g.op].branches is None]
    for g in calls:
        u = g.args[0]
        if g.op == "exp":
            for v in (u, -u):
                yield Condition(exp(v) - 1 - v, ">", (Condition(v, "!="),))
                yield Condition(exp(v) - add(*(v**k / math.factorial(k) for k in range(4))), ">=")
        elif g.op == "log":
            yield from (Condition(u - 1 - g, ">="), Condition(u * g - u + 1, ">="), Condition(u, ">"))
        elif g.op in ("sin", "atan"):
            yield Condition(u**2 - g**2, ">=")
        if g.op in ("atan", "asin", "erf"):
            yield Condition(u * g, ">", (Condition(u, "!="),))
    for a, b in itertools.combinations(calls[:6], 2):
        if a.op == b.op and ATOMS[a.op].trend == (1, 1):
            gap = a.args[0] - b.args[0]
            yield Condition((a - b) * gap, ">", (Condition(gap, "!="),))
            yield Condition(a - b, "==", (Condition(gap, "=="),))


def _limits(symbol: Polynomial, generator: Term, domain: Domain, digits: int) -> list[Formula]:
    value = range_on(generator, domain)
    found = []
    for end, is_open, side in ((value.low, value.low_open, 1), (value.high, value.high_open, -1)):
        if end.is_finite() and abs(end) < arb(2) ** 200:
            # Rounded outwards to a short fraction; a tiny end becomes 0 or a power of two.
            tiny = abs(end) < arb(2) ** -200 and not end.is_zero()
            exact = Fraction(0 if end * side > 0 else -side, 2**200) if tiny else to_fraction(end)
            unit = Fraction(2) ** (exact.numerator.bit_length() - exact.denominator.bit_length() - digits)
            rounded = side * math.floor(side * exact / unit) * unit
            strict = is_open or tiny or rounded != exact
            found.append(compared(">" if strict else ">=", side * (symbol - to_fmpq(rounded))))
    return found


def _comparison(ring: Ring, condition: Condition) -> Formula:
    """The comparison of a quotient with 0, as the sign of a product, which needs no division."""
    above, below = ring.reduced(condition.term)
    if len(above) > _MAX_MONOMIALS:
        raise Unwieldy
    constant, parts = below.factor()
    statement = _compared(condition.relation, above * constant, *(part for part, k in parts if k % 2))
    guards = " ".join(_comparison(ring, guard) for guard in condition.when)
    return f"(=> {guards} {statement})" if guards else statement


def _compared(relation: str, *factors: Polynomial) -> Formula:
    if any(factor.total_degree() > _MAX_DEGREE for factor in factors):
        raise Unwieldy
    return compared(relation, *factors)
