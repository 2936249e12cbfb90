"""Boolean combinations of polynomial comparisons over the reals, decided by z3. No other module speaks to z3.

A polynomial is one of flint's, with rational coefficients. Unknowns of the same name are the same, in whatever ring.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from flint import fmpq

from symgd.algebra.rings import Polynomial

DIGITS = 60


class Formula(NamedTuple):
    """A statement in SMT-LIB, and its unknowns."""

    text: str
    names: tuple[str, ...]


class Answer(NamedTuple):
    """Only `unsat` is evidence. With `sat` come the `values` that satisfy the formulas, to `DIGITS` decimal places.

    They are exact but for those in `irrational`, which has the coefficients of a polynomial that is 0 at each.
    """

    status: Literal["sat", "unsat", "unknown"]
    values: dict[str, Fraction]
    irrational: dict[str, list[fmpq]]


def compared(relation: str, *factors: Polynomial | fmpq | int) -> Formula:
    """The product of the factors is `>`, `>=`, `==` or `!=` 0."""
    product = _applied("* 1.0 1.0", map(_polynomial, factors))
    return _applied({">": ">", ">=": ">=", "==": "=", "!=": "distinct"}[relation], [product, _number(0)])


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _applied("and true", formulas)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _applied("or false", formulas)


def negation(formula: Formula) -> Formula:
    return _applied("not", [formula])


def solve(formulas: Iterable[Formula], work: int, seconds: float | None = None, linear: bool = False) -> Answer:
    """Whether some real values satisfy all the formulas, within z3's count of `work`. `linear` ones go to simplex."""
    import z3

    formulas, context = list(formulas), z3.Context()
    names = all_of(formulas).names
    # z3's own choice for QF_NRA is a portfolio of tactics, which in 5.5 can corrupt the heap when it reaches a limit.
    solver = z3.SolverFor("QF_LRA", context) if linear else z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=max(1, work), **({} if seconds is None else {"timeout": max(1, int(1000 * seconds))}))
    declarations = "".join(f"(declare-const |{name}| Real)" for name in names)
    solver.from_string(declarations + "".join(f"(assert {formula.text})" for formula in formulas))
    try:
        outcome = solver.check()
    except z3.Z3Exception:
        outcome = z3.unknown
    if outcome != z3.sat:
        return Answer("unsat" if outcome == z3.unsat else "unknown", {}, {})
    answer, model = Answer("sat", {}, {}), solver.model()
    for name in names:
        value = model.eval(z3.Real(name, context), model_completion=True)
        if z3.is_algebraic_value(value):
            answer.irrational[name] = [fmpq(c.as_string()) for c in value.poly()]
            value = value.approx(DIGITS)
        exact = fmpq(value.as_string())
        answer.values[name] = Fraction(int(exact.p), int(exact.q))
    return answer


def _applied(operator: str, operands: Iterable[Formula]) -> Formula:
    parts = list(operands)
    names = dict.fromkeys(name for part in parts for name in part.names)
    return Formula(f"({operator} {' '.join(part.text for part in parts)})", tuple(names))


def _polynomial(polynomial: Polynomial | fmpq | int) -> Formula:
    if isinstance(polynomial, fmpq | int):
        return _number(polynomial)
    names, monomials = polynomial.context().names(), []
    for degrees, coefficient in polynomial.terms():
        unknowns = " ".join(f"|{name}|" for name, k in zip(names, degrees, strict=True) if k for _ in range(k))
        monomials.append(f"(* {_number(coefficient).text} 1.0 {unknowns})")
    used = (name for name, k in zip(names, polynomial.degrees(), strict=True) if k > 0)
    return Formula(f"(+ 0.0 0.0 {' '.join(monomials)})", tuple(used))


def _number(value: fmpq | int) -> Formula:
    size = f"(/ {abs(fmpq(value).p)}.0 {fmpq(value).q}.0)"
    return Formula(size if value >= 0 else f"(- {size})", ())
