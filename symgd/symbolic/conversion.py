"""The border with SymPy, whose expressions are what users give and get."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

import flint
import sympy

from symgd.core.atoms import ATOMS
from symgd.core.balls import precision, real_roots
from symgd.core.domain import Condition, sign
from symgd.core.errors import DomainError, InputError
from symgd.core.floats import meant
from symgd.core.formula import NOWHERE, Formula, Raise
from symgd.core.terms import (
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Term,
    compares,
    node,
    num,
    split_coefficient,
    split_power,
    subterms,
    summands,
    var,
)
from symgd.symbolic.long_numbers import LongNumber, is_long, printable

# SymPy has a class for each function but a few shorthands, under the same name or with a capital.
_CLASSES = {name: getattr(sympy, name, None) or getattr(sympy, name.title(), None) for name in ATOMS if name != "sqrt"}
_BY_CLASS = {function: ATOMS[name] for name, function in _CLASSES.items() if function}
_HIGH_DEGREE = 12
_FINEST = 60
_HYPERBOLIC = (sympy.sinh, sympy.cosh, sympy.tanh)
_RELATIONS = {">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne}


def to_sympy(term: Term, symbols: Mapping[str, sympy.Symbol] | None = None) -> sympy.Expr:
    """A term in the caller's `symbols`, and in plain symbols for other names."""
    done: dict[Term, sympy.Expr] = {}
    for t in subterms(term):
        done[t] = _convert(t, [done[a] for a in t.args], symbols or {})
    return done[term]


def to_result(term: Term, symbols: Mapping[str, sympy.Symbol] | None = None) -> sympy.Expr:
    """As `to_sympy`, for a user, who must be able to print it."""
    expression = to_sympy(term, symbols)
    return printable(expression) if any(is_long(t.value) for t in subterms(term) if t.op == "num") else expression


def _convert(term: Term, args: list[sympy.Expr], symbols: Mapping[str, sympy.Symbol]) -> sympy.Expr:
    match term.op:
        case "num":
            return _rational(term.value)
        case "var":
            return symbols[term.value] if term.value in symbols else sympy.Symbol(term.value)
        case "pi":
            return sympy.pi
        case "root":
            return sympy.CRootOf(sympy.Poly(term.value[0][::-1], sympy.Symbol("x")), term.value[1])
        case "add":
            return sympy.Add(*args)
        case "mul":
            return sympy.Mul(*args)
        case "pow" if (
            term.args[1].integer is None and _is_high_square(term.args[0]) and args[0].is_Pow and args[0].exp.is_even
        ):
            # Before it takes a root of an even power, SymPy expands the base into its real and imaginary parts.
            return sympy.Pow(sympy.Abs(args[0].base, evaluate=False), args[0].exp * args[1])
        case "pow" if term.args[1].op == "num" and term.args[1].integer is None and _has_fine_surd(args[0]):
            # A root of such a product would put its primes together again.
            surds = _surds(args[0])
            rest = sympy.Mul(*(factor for factor in sympy.Mul.make_args(args[0]) if factor not in surds))
            scale, rest = rest.as_coeff_Mul(rational=True)
            powers = [*surds.values(), (abs(Fraction(scale.p, scale.q)), Fraction(1))]
            primes = (_by_primes(base, k * term.args[1].value) for base, k in powers)
            return sympy.Mul(*primes, sympy.Pow(sympy.sign(scale) * rest, args[1]))
        case "pow" if (scale := split_coefficient(term.args[0])[0]) and _is_fine(scale, term.args[1].rational):
            rest = args[0] / _rational(abs(scale))
            return _by_primes(abs(scale), term.args[1].value) * sympy.Pow(rest, args[1])
        case "pow":
            return sympy.Pow(*args)
        case "exp" if logs := _fine_logarithms(term.args[0]):
            rest = args[0] - sympy.Add(*(_rational(k) * sympy.log(_rational(base)) for base, k in logs))
            return sympy.Mul(*(_by_primes(base, k) for base, k in logs), sympy.exp(rest))
        case "if" if not term.args[0].free and (side := sign(term.args[0])) is not None:
            return args[1 if compares(side, term.value) else 2]
        case "if":
            constant, moving = args[0].as_independent(*args[0].free_symbols, as_Add=True)
            if moving == 0:  # SymPy divides a comparison by its left side's coefficient.
                constant, moving = moving, constant
            test = _RELATIONS[term.value](moving, -constant, evaluate=False)
            rest = args[2].args if isinstance(args[2], sympy.Piecewise) else ((args[2], True),)
            return sympy.Piecewise((args[1], test), *rest, evaluate=False)
    atom, function = ATOMS[term.op], _CLASSES[term.op]
    assert function is not None
    if atom.variadic:
        args = [inner for a in args for inner in (a.args if a.func is function else (a,))]
    # SymPy would settle a kink by comparing floats.
    result = function(*args, evaluate=False) if atom.branches else function(*args)
    if function in _HYPERBOLIC and term.free:
        for factor in sympy.Mul.make_args(result):
            _leave_open(factor)
    return result


def _rational(value: Fraction) -> sympy.Rational:
    return sympy.Rational(value.numerator, value.denominator)


def _is_fine(base: Fraction, exponent: Fraction | None) -> bool:
    """Whether SymPy may make a huge integer of this power: it turns 12^0.333333 into a millionth root of one."""
    return exponent is not None and abs(base) != 1 and exponent.denominator > _FINEST


def _fine_logarithms(argument: Term) -> list[tuple[Fraction, Fraction]]:
    """The base and exponent of each such power that SymPy would take out of exp(argument)."""
    parts = map(split_coefficient, summands(argument))
    logs = [(u.args[0].value, k) for k, u in parts if u.op == "log" and u.args[0].op == "num"]
    return [(base, k) for base, k in logs if _is_fine(base, k)]


def _surds(product: sympy.Expr) -> dict[sympy.Expr, tuple[Fraction, Fraction]]:
    """The base and exponent of each factor that is a rational power of a positive rational."""
    powers = (f for f in sympy.Mul.make_args(product) if f.is_Pow and f.base.is_Rational and f.exp.is_Rational)
    return {f: (Fraction(f.base.p, f.base.q), Fraction(f.exp.p, f.exp.q)) for f in powers if f.base.p > 0}


def _has_fine_surd(product: sympy.Expr) -> bool:
    return any(_is_fine(*power) for power in _surds(product).values())


def _by_primes(base: Fraction, exponent: Fraction) -> sympy.Expr:
    """The power as a product over the small primes in the base, each of which SymPy leaves as it is."""
    sides = zip(base.as_integer_ratio(), (exponent, -exponent), strict=True)
    powers = [(p, k * side) for n, side in sides for p, k in flint.fmpz(n).factor_smooth(16)]
    return sympy.Mul(*(sympy.Pow(int(p), _rational(k)) for p, k in powers))


def _is_high_square(term: Term) -> bool:
    """Whether it is an even power of something with a high degree, counted through any functions."""
    base, exponent = split_power(term)
    if exponent % 2:
        return False
    degrees: dict[Term, int] = {}
    for t in subterms(base):
        parts = [degrees[a] for a in t.args] or [int(t.op == "var")]
        times = abs(t.args[1].integer or 1) if t.op == "pow" else 1
        degrees[t] = sum(parts) if t.op == "mul" else max(parts) * times
    return degrees[base] > _HIGH_DEGREE


def _leave_open(value: sympy.Expr) -> None:
    """Record that SymPy cannot tell whether a hyperbolic function of a complex argument is real, finite or positive.

    It asks whenever the function becomes part of another, and would expand the argument into its real and imaginary
    parts to find out. For tanh(x^400) that takes minutes. SymPy has no public way to skip the question.
    """
    if value.func in _HYPERBOLIC and not value.args[0].is_real:
        value._assumptions = value._assumptions.copy()
        for fact in ("real", "finite", "positive", "nonnegative"):
            value._assumptions.setdefault(fact, None)


def from_sympy(expression: sympy.Basic, power: Raise = Formula.power) -> Formula:
    """A SymPy expression as a formula; a symbol is known by its name, and a float is read by `floats.meant`."""
    done: dict[sympy.Basic, Formula] = {}

    def visit(e: sympy.Basic) -> Formula:
        if e not in done:
            done[e] = read(e)
        return done[e]

    def choose(test: sympy.Basic, then: Formula, otherwise: Formula) -> Formula:
        if test in (sympy.true, sympy.false):
            return then if test else otherwise
        if isinstance(test, sympy.Not):
            return choose(test.args[0], otherwise, then)
        if isinstance(test, sympy.ITE):
            return choose(test.args[0], choose(test.args[1], then, otherwise), choose(test.args[2], then, otherwise))
        if isinstance(test, sympy.And | sympy.Or):
            result = then if isinstance(test, sympy.And) else otherwise
            for part in reversed(test.args):
                result = choose(part, result, otherwise) if isinstance(test, sympy.And) else choose(part, then, result)
            return result
        if not isinstance(test, sympy.Rel):
            raise InputError(f"the condition {test} is not a comparison")
        difference = Formula.sum(visit(test.lhs), -visit(test.rhs))
        return Formula.choice(
            -difference if "<" in test.rel_op else difference, test.rel_op.replace("<", ">"), then, otherwise
        )

    def read(e: sympy.Basic) -> Formula:
        if e.is_Atom or isinstance(e, sympy.CRootOf):
            return Formula(_leaf(e))
        if isinstance(e, sympy.Piecewise):
            result = NOWHERE
            for value, test in reversed(e.args):
                result = choose(test, NOWHERE if value is sympy.nan else visit(value), result)
            return result
        if isinstance(e, sympy.DiracDelta):
            inner = visit(e.args[0])
            return Formula(ZERO, (*inner.conditions, Condition(inner.term, "!=")))
        if not isinstance(
            e, sympy.Add | sympy.Mul | sympy.Pow | sympy.Heaviside | sympy.re | sympy.im | sympy.conjugate
        ):
            if e.func not in _BY_CLASS:
                raise InputError(f"{type(e).__name__} is not supported; the functions are {', '.join(ATOMS)}")
            if e.func is sympy.log and len(e.args) == 2:
                above, below = (Formula.call("log", visit(a)) for a in e.args)
                return Formula.product(above, below.power(Formula(-ONE)))
            return Formula.call(_BY_CLASS[e.func].name, *map(visit, e.args))
        parts = [visit(a) for a in e.args]
        if isinstance(e, sympy.Heaviside):
            middle = Formula.choice(parts[0], ">=", parts[1] if len(parts) > 1 else Formula(HALF), Formula(ZERO))
            return Formula.choice(parts[0], ">", Formula(ONE), middle)
        if isinstance(e, sympy.im):
            return Formula(ZERO, parts[0].conditions)
        if isinstance(e, sympy.Pow):
            return power(parts[0], parts[1])
        return Formula.product(*parts) if isinstance(e, sympy.Mul) else Formula.sum(*parts)

    return visit(expression).settled()


def as_float(number: sympy.Float) -> float | None:
    """The Python float that a SymPy float was made from, or None if it has another precision."""
    value = float(number)
    return value if number._prec == 53 and sympy.Float(value)._mpf_ == number._mpf_ else None


def _leaf(leaf: sympy.Basic) -> Term:
    if leaf.is_Symbol:
        return var(leaf.name)
    if leaf.is_Rational:
        return num(Fraction(int(leaf.p), int(leaf.q)))
    if isinstance(leaf, LongNumber):
        return _leaf(leaf.doit())
    if leaf.is_Float:
        value = as_float(leaf)
        return _leaf(sympy.Rational(str(leaf))) if value is None else num(meant(value))
    if leaf in (sympy.pi, sympy.E):
        return PI if leaf is sympy.pi else E
    if isinstance(leaf, sympy.CRootOf):
        coefficients = tuple(int(c) for c in reversed(leaf.poly.all_coeffs()))
        # Real roots are numbered first. SymPy's own `is_real` takes far longer to count them.
        with precision(64):
            if leaf.index < len(real_roots(coefficients)):
                return node("root", value=(coefficients, int(leaf.index)))
    raise DomainError(f"{leaf} is not a finite real number")
