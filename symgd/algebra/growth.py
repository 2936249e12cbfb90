"""How a term behaves as t → ∞, on the scale of the products exp(c·tᵃ)·tᵖ·(log t)^q·(log log t)^r⋯.

Every expansion carries the order of its error, so cancellation can leave a question open but cannot misanswer it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key

from symgd.algebra.derivatives import derivative
from symgd.algebra.points import settled_sign, sign, value_at
from symgd.core.atoms import ATOMS, apply, exp, log
from symgd.core.errors import DomainError, Undecided
from symgd.core.formula import needs
from symgd.core.rewriting import as_branch, rebuild
from symgd.core.terms import ONE, PI, ZERO, Term, add, compares, mul, power, var

KEPT = 5
"""The number of terms in an expansion."""


@dataclass(frozen=True)
class Scale:
    """A product of powers, fastest first. Level a > 0 is exp(tᵃ), level 0 is t, level -1 is log t, and so on."""

    powers: tuple[tuple[Fraction, Term], ...] = ()

    @staticmethod
    def of(powers: Iterable[tuple[Fraction | int, Term]]) -> Scale:
        total: dict[Fraction, Term] = {}
        for level, exponent in powers:
            total[Fraction(level)] = total.get(Fraction(level), ZERO) + exponent
        return Scale(
            tuple((level, total[level]) for level in sorted(total, reverse=True) if settled_sign(total[level]))
        )

    def __mul__(self, other: Scale) -> Scale:
        return Scale.of(self.powers + other.powers)

    def __pow__(self, exponent: Term | int) -> Scale:
        return Scale.of((level, own * exponent) for level, own in self.powers)

    @property
    def trend(self) -> int:
        """1 if it tends to ∞, -1 if it tends to 0, and 0 if it is 1."""
        return settled_sign(self.powers[0][1]) if self.powers else 0

    def against(self, other: Scale) -> int:
        return (self * other**-1).trend

    @property
    def summable(self) -> bool:
        """Bertrand's test: the sum converges exactly below 1/(t·log t·log log t⋯), taken deeper than the scale goes."""
        depth = 2 - min([0, *(int(level) for level, _ in self.powers)])
        return self.against(Scale.of((-k, -ONE) for k in range(depth))) < 0

    def term(self, name: str) -> Term:
        def factor(level: Fraction, exponent: Term) -> Term:
            base = var(name)
            for _ in range(-int(level)):
                base = log(base)
            if level <= 0:
                return power(base, exponent)
            ratio = exp(exponent)
            return power(ratio, base**level) if ratio.op == "num" else exp(exponent * base**level)

        return mul(*(factor(*part) for part in self.powers))


_BY_SIZE = cmp_to_key(Scale.against)


@dataclass(frozen=True)
class Growth:
    """Σ coefficient·scale + O(error) for large t. The largest term is first; each is nonzero and above the error."""

    terms: tuple[tuple[Scale, Term], ...] = ()
    error: Scale | None = None

    @staticmethod
    def of(terms: Iterable[tuple[Scale, Term]], errors: Iterable[Scale | None] = ()) -> Growth:
        error = max((scale for scale in errors if scale is not None), key=_BY_SIZE, default=None)
        merged: list[tuple[Scale, Term]] = []
        for scale, coefficient in sorted(terms, key=lambda part: _BY_SIZE(part[0]), reverse=True):
            if merged and not merged[-1][0].against(scale):
                coefficient += merged.pop()[1]
            merged.append((scale, coefficient))
        kept = [(scale, c) for scale, c in merged if (error is None or scale.against(error) > 0) and settled_sign(c)]
        return Growth(tuple(kept[:KEPT]), kept[KEPT][0] if len(kept) > KEPT else error)

    @staticmethod
    def single(coefficient: Term, scale: Scale | None = None) -> Growth:
        return Growth.of([(scale or Scale(), coefficient)])

    @property
    def size(self) -> Scale | None:
        """A scale that bounds the whole, up to a constant; None when the whole is 0."""
        return self.terms[0][0] if self.terms else self.error

    @property
    def side(self) -> int:
        """The sign for all large t."""
        if not self.terms and self.error is not None:
            raise Undecided("the leading terms cancel, or oscillate")
        return settled_sign(self.terms[0][1]) if self.terms else 0

    def __add__(self, other: Growth) -> Growth:
        return Growth.of(self.terms + other.terms, [self.error, other.error])

    def __mul__(self, other: Growth) -> Growth:
        pairs = ((self.error, other.size), (other.error, self.size))
        errors = [a * b for a, b in pairs if a is not None and b is not None]
        return Growth.of(((a * b, c * d) for a, c in self.terms for b, d in other.terms), errors)


def growth(term: Term) -> Growth:
    """The expansion of a term in one name, where it is defined. Raises `Undecided` for one that is off the scale."""
    done: dict[Term, Growth] = {}

    def visit(t: Term) -> Growth:
        if t not in done:
            done[t] = expand(t)
        return done[t]

    def expand(t: Term) -> Growth:
        if not t.free:
            return Growth.single(t)
        if (choice := as_branch(t)) is not None:
            return visit(choice.args[1 if compares(visit(choice.args[0]).side, choice.value) else 2])
        u = t.args[0] if t.args else t
        match t.op:
            case "var":
                return Growth.single(ONE, Scale.of([(0, ONE)]))
            case "add":
                return sum(map(visit, t.args), Growth())
            case "mul":
                return math.prod(map(visit, t.args), start=Growth.single(ONE))
            case "pow":
                return visit(exp(t.args[1] * log(u))) if t.args[1].free else _power(visit(u), t.args[1])
            case "exp":
                return _exp(visit(u))
            case "log":
                return _log(visit(u))
        inner, atom = visit(u), ATOMS[t.op]
        if inner.terms and inner.terms[0][0].trend > 0:
            if t.op == "atan":
                return visit(inner.side * PI / 2 - apply("atan", 1 / u))
            if None not in atom.image and atom.rewritten is None:
                return Growth((), Scale())
            if atom.rewritten is not None:
                return visit(atom.rewritten(u))
        return _compose(rebuild(t, [var("u")]), inner)

    return visit(term)


def _compose(outer: Term, inner: Growth) -> Growth:
    """`outer`, one operation on the name u, at an expansion with a finite limit: Taylor's theorem about that limit."""
    limit = add(*(c for scale, c in inner.terms if not scale.powers))
    small = inner + Growth.single(-limit)
    if small.size is not None and small.size.trend >= 0:
        raise Undecided(f"the argument of {outer.op} is not known to settle")
    at = {"u": limit}
    try:
        if any(sign(value_at(need.term, at)) in (0, None) for need in needs(outer.op, outer.args)):
            raise DomainError
        total, raised = Growth(), Growth.single(ONE)
        for k in range(1, KEPT + 1):
            total += raised * Growth.single(value_at(outer, at))
            outer, raised = derivative(outer, "u") / k, raised * small
    except DomainError:
        raise Undecided("an argument tends to the edge of its function's domain") from None
    return total + Growth((), raised.size)


def _factored(u: Growth) -> tuple[Scale, Growth]:
    """The leading scale of a nonzero expansion, and the expansion divided by it."""
    if not u.side:
        raise Undecided("a base is 0 for all large t")
    scale = u.terms[0][0]
    return scale, u * Growth.single(ONE, scale**-1)


def _power(base: Growth, exponent: Term) -> Growth:
    if not base.terms and settled_sign(exponent) > 0:
        return Growth((), base.error and base.error**exponent)
    scale, rest = _factored(base)
    return _compose(power(var("u"), exponent), rest) * Growth.single(ONE, scale**exponent)


def _log(argument: Growth) -> Growth:
    scale, rest = _factored(argument)
    logs = ((Scale.of([(0, ONE * level) if level > 0 else (level - 1, ONE)]), c) for level, c in scale.powers)
    return Growth.of(logs) + _compose(log(var("u")), rest)


def _exp(argument: Growth) -> Growth:
    powers: list[tuple[Fraction, Term]] = []
    for scale, coefficient in argument.terms:
        if scale.trend > 0:
            (level, exponent), *more = scale.powers
            if not more and level == 0 and exponent.rational is not None:
                powers.append((exponent.value, coefficient))
            elif not more and level < 0 and exponent is ONE:
                powers.append((level + 1, coefficient))
            elif argument.side < 0 and argument.terms[0][0].against(Scale.of([(-1, ONE)])) > 0:
                # Off the scale, as t^-t is, but below every power of t.
                return Growth((), Scale.of([(0, -100 * ONE)]))
            else:
                raise Undecided("an exponent is not a sum of powers and logarithms")
    rest = Growth(argument.terms[len(powers) :], argument.error)
    return _compose(exp(var("u")), rest) * Growth.single(ONE, Scale.of(powers))
