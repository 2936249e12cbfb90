"""The one table of supported functions, which every layer reads, and what a term built of them needs to be defined."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import chain

from symgd.core import terms
from symgd.core.domain import Condition, sign
from symgd.core.exceptions import DomainError
from symgd.core.terms import HALF, ONE, PI, ZERO, Operand, Term, branch, compares, num, split_coefficient, summands


@dataclass(frozen=True)
class Atom:
    """What is known about one function. Arb, mpmath and gmpy2 each evaluate a smooth atom under its `name`.

    An atom is of one of three kinds. A *shorthand* has a `definition`, and never appears in a term. A *kink* has
    `branches`. Any other is analytic wherever its `needs` hold strictly, and continuous wherever they hold.
    """

    name: str
    variadic: bool = False
    """Takes two or more arguments, held as nested pairs. Every other atom takes one."""
    needs: Callable[[Term], tuple[Condition, ...]] = lambda u: ()
    derivative: Callable[[Term], Term] | None = None
    definition: Callable[[Term], Term] | None = None
    branches: Callable[..., Term] | None = None
    """The same function as an `if` term."""
    rewritten: Callable[[Term], Term] | None = None
    """The same function in terms of more basic ones, so that algebra sees their relation."""
    exact: Callable[[Term], Term | None] = lambda u: None
    """Values that have a simpler form."""
    far: Callable[[Term, Term], Term] | None = None
    """For an odd function with a limit: its value at a large u, given some θ between -1 and 1."""
    parity: int = 0
    """1 for an even function and -1 for an odd one."""
    trend: tuple[int, int] = (0, 0)
    """The sign of the slope left and right of 0, where it keeps one."""
    image: tuple[Term | None, Term | None] = (None, None)
    """The infimum and the supremum; None is infinite."""


def apply(name: str, *operands: Operand) -> Term:
    """The named function of the operands. A rational argument outside its domain raises `DomainError`."""
    atom, args = ATOMS[name], tuple(map(num, operands))
    if atom.variadic and len(args) != 2:
        if len(args) > 100:  # A chain would be too deep to walk.
            return _by_halves(name, args)
        return reduce(lambda a, b: apply(name, a, b), args)
    if atom.branches is not None:
        is_open = args[0].free != args[1].free if atom.variadic else args[0].free
        if not is_open and ((pieces := atom.branches(*args)).op != "if" or pieces in args):
            return pieces
        return terms.node(name, tuple(sorted(args, key=lambda t: t.key)))
    (u,) = args
    for need in atom.needs(u):
        if need.term.op == "num" and not compares(need.term.value, need.relation):
            raise DomainError(f"{name}({u}) is undefined")
    if atom.definition is not None:
        return atom.definition(u)
    value = atom.exact(u)
    return terms.node(name, args) if value is None else value


def _by_halves(name: str, args: tuple[Term, ...]) -> Term:
    return apply(name, _by_halves(name, args[::2]), _by_halves(name, args[1::2])) if args[1:] else args[0]


def exp(u: Operand) -> Term:
    return apply("exp", u)


def log(u: Operand) -> Term:
    return apply("log", u)


def sqrt(u: Operand) -> Term:
    return num(u) ** HALF


def _values(table: dict[Term, Term], inverse: str = "") -> Callable[[Term], Term | None]:
    return lambda u: u.args[0] if u.op == inverse else table.get(u)


def _exact_exp(u: Term) -> Term | None:
    coefficient, rest = split_coefficient(u)
    if rest.op == "log" and not rest.free and abs(coefficient) < 1000:
        return rest.args[0] ** coefficient
    return ONE if u is ZERO else None


_SINES = {Fraction(0): ZERO}
_SINES |= {Fraction(1, k): value for k, value in ((6, HALF), (4, sqrt(2) / 2), (3, sqrt(3) / 2), (2, ONE))}
_ARCSINES = {side * value: side * turn * PI for turn, value in _SINES.items() for side in (1, -1)}
_ARCTANGENTS = {
    side * value: side * PI / k for value, k in ((ONE, 4), (sqrt(3), 3), (sqrt(3) / 3, 6)) for side in (1, -1)
} | {ZERO: ZERO}


def _exact_sine(u: Term, quarter_turns: int) -> Term | None:
    """sin(u + quarter_turns·π/2), when u is a familiar angle or holds a whole number of quarter turns."""
    turn = next((split_coefficient(part)[0] for part in summands(u) if split_coefficient(part)[1] is PI), Fraction(0))
    rest = u - turn * PI
    total = turn + Fraction(quarter_turns, 2)
    side = -1 if total % 2 >= 1 else 1
    if rest is ZERO:
        value = _SINES.get(min(total % 1, 1 - total % 1))
        return None if value is None else side * value
    if turn and (2 * turn).denominator == 1:
        return side * apply("cos" if total % 1 else "sin", rest)
    return None


def _exact_tan(u: Term) -> Term | None:
    if u is ZERO or split_coefficient(u)[1] is PI:
        return apply("sin", u) / apply("cos", u)
    return u.args[0] if u.op == "atan" else None


def _within_one(u: Term) -> tuple[Condition, ...]:
    return Condition(u + 1, ">="), Condition(1 - u, ">=")


def _positive(u: Term) -> tuple[Condition, ...]:
    return (Condition(u, ">"),)


def _nonzero(name: str) -> Callable[[Term], tuple[Condition, ...]]:
    return lambda u: (Condition(apply(name, u), "!="),)


_TABLE = (
    Atom("exp", derivative=exp, exact=_exact_exp, trend=(1, 1), image=(ZERO, None)),
    Atom("log", needs=_positive, derivative=lambda u: 1 / u, exact=_values({ONE: ZERO}, "exp"), trend=(1, 1)),
    Atom("sin", derivative=lambda u: apply("cos", u),
         exact=lambda u: u.args[0] if u.op == "asin" else _exact_sine(u, 0), parity=-1, image=(-ONE, ONE)),
    Atom("cos", derivative=lambda u: -apply("sin", u),
         exact=lambda u: u.args[0] if u.op == "acos" else _exact_sine(u, 1), parity=1, image=(-ONE, ONE)),
    Atom("tan", needs=_nonzero("cos"), derivative=lambda u: 1 + apply("tan", u) ** 2,
         rewritten=lambda u: apply("sin", u) / apply("cos", u), exact=_exact_tan, parity=-1),
    Atom("asin", needs=_within_one, derivative=lambda u: 1 / sqrt(1 - u**2), exact=_ARCSINES.get, parity=-1,
         trend=(1, 1), image=(-PI / 2, PI / 2)),
    Atom("acos", needs=_within_one, derivative=lambda u: -1 / sqrt(1 - u**2),
         rewritten=lambda u: PI / 2 - apply("asin", u),
         exact={value: PI / 2 - angle for value, angle in _ARCSINES.items()}.get, trend=(-1, -1), image=(ZERO, PI)),
    Atom("atan", derivative=lambda u: 1 / (1 + u**2), exact=_ARCTANGENTS.get,
         far=lambda u, theta: PI / 2 - apply("atan", 1 / u), parity=-1, trend=(1, 1), image=(-PI / 2, PI / 2)),
    Atom("sinh", derivative=lambda u: apply("cosh", u), rewritten=lambda u: (exp(u) - exp(-u)) / 2,
         exact=_values({ZERO: ZERO}, "asinh"), parity=-1, trend=(1, 1)),
    Atom("cosh", derivative=lambda u: apply("sinh", u), rewritten=lambda u: (exp(u) + exp(-u)) / 2,
         exact=_values({ZERO: ONE}), parity=1, trend=(-1, 1), image=(ONE, None)),
    Atom("tanh", derivative=lambda u: apply("cosh", u) ** -2, rewritten=lambda u: 1 - 2 / (1 + exp(2 * u)),
         exact=_values({ZERO: ZERO}), parity=-1, trend=(1, 1), image=(-ONE, ONE)),
    Atom("asinh", derivative=lambda u: 1 / sqrt(1 + u**2), rewritten=lambda u: log(u + sqrt(1 + u**2)),
         exact=_values({ZERO: ZERO}, "sinh"), parity=-1, trend=(1, 1)),
    Atom(
        "erf",
        derivative=lambda u: 2 * exp(-(u**2)) / sqrt(PI),
        # The error of this asymptotic series is below its first omitted term, 105/(16u⁹).
        far=lambda u, theta: (
            1 - exp(-(u**2)) / sqrt(PI) * (1 / u - u**-3 / 2 + 3 * u**-5 / 4 - 15 * u**-7 / 8 + 7 * theta / u**9)
        ),
        exact=_values({ZERO: ZERO}),
        parity=-1,
        trend=(1, 1),
        image=(-ONE, ONE),
    ),
    Atom("abs", derivative=lambda u: apply("sign", u), branches=lambda u: branch(u, ">=", u, -u), parity=1,
         trend=(-1, 1), image=(ZERO, None)),
    Atom("sign", derivative=lambda u: ZERO, branches=lambda u: branch(u, ">", ONE, branch(u, ">=", ZERO, -ONE)),
         parity=-1, image=(-ONE, ONE)),
    Atom("max", variadic=True, branches=lambda a, b: branch(a - b, ">=", a, b)),
    Atom("min", variadic=True, branches=lambda a, b: branch(a - b, ">=", b, a)),
    Atom("sqrt", needs=lambda u: (Condition(u, ">="),), definition=sqrt),
    Atom("sigmoid", definition=lambda u: 1 / (1 + exp(-u))),
    Atom("softplus", definition=lambda u: log(1 + exp(u))),
    Atom("relu", definition=lambda u: apply("max", u, 0)),
    Atom("erfc", definition=lambda u: 1 - apply("erf", u)),
    Atom("sec", needs=_nonzero("cos"), definition=lambda u: 1 / apply("cos", u)),
    Atom("csc", needs=_nonzero("sin"), definition=lambda u: 1 / apply("sin", u)),
    Atom("cot", needs=_nonzero("sin"), definition=lambda u: apply("cos", u) / apply("sin", u)),
    Atom("sech", definition=lambda u: 1 / apply("cosh", u)),
    Atom("log2", needs=_positive, definition=lambda u: log(u) / log(2)),
    Atom("log10", needs=_positive, definition=lambda u: log(u) / log(10)),
)  # fmt: skip

ATOMS = {atom.name: atom for atom in _TABLE}


def rational_sign(constant: Term) -> int | None:
    return sign(constant) if constant.op == "num" else None


def needs(op: str, args: tuple[Term, ...], sign: Callable[[Term], int | None] = sign) -> tuple[Condition, ...]:
    """What one operation requires of its arguments."""
    if op != "pow":
        return ATOMS[op].needs(args[0]) if op in ATOMS else ()
    base, exponent = args
    if exponent.integer is not None:
        divisors = (inner for inner, k in map(terms.split_power, terms.factors(base)) if k > 0)
        return tuple(Condition(divisor, "!=") for divisor in divisors) if exponent.value < 0 else ()
    direction = None if exponent.free else sign(exponent)
    if direction:
        return (Condition(base, ">=" if direction > 0 else ">"),)
    if base is ZERO:
        return (Condition(exponent, ">"),)
    if exponent is base:
        return (Condition(base, ">"),)
    return Condition(base, ">="), Condition(exponent, ">", when=(Condition(base, "=="),))


def kept(conditions: Iterable[Condition], sign: Callable[[Term], int | None] = rational_sign) -> tuple[Condition, ...]:
    """The distinct conditions that are not plainly true. One that is plainly false raises `DomainError`."""
    left = []
    for condition in dict.fromkeys(conditions):
        if any(truth_of(guard, sign) is False for guard in condition.when) or (truth := truth_of(condition, sign)):
            continue
        # An undefined constant is an error in any branch, but a negative exponent only excludes the base 0.
        if truth is False and all(guard.relation != "==" or truth_of(guard, sign) for guard in condition.when):
            raise DomainError(f"the formula is undefined: it needs {condition.term} {condition.relation} 0")
        left.append(condition)
    return tuple(left)


def truth_of(condition: Condition, sign: Callable[[Term], int | None]) -> bool | None:
    side = 1 if condition.term.op == "exp" else None if condition.term.free else sign(condition.term)
    return None if side is None else compares(side, condition.relation)


@lru_cache(maxsize=20_000)
def conditions_of(term: Term) -> tuple[Condition, ...]:
    """What all the operations in a term need. A condition is defined wherever those before it hold."""
    if term.degree is not None:
        return ()
    parts = list(map(conditions_of, term.args))
    if term.op == "if":
        taken = Condition(term.args[0], term.value)
        parts[1:] = tuple(c.provided(taken) for c in parts[1]), tuple(c.provided(taken.negated()) for c in parts[2])
    return kept(chain(*parts, needs(term.op, term.args)), sign)
