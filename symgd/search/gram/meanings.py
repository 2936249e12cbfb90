"""What the held names of a problem mean, so that a sample can respect it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import mpmath
from flint import fmpq

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Problem
from symgd.kernel.gram.forms import Held
from symgd.kernel.gram.ratios import ONE, Ratio, Values
from symgd.kernel.gram.setting import Region
from symgd.kernel.gram.statements import Constraint
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.signs import implies

Where: TypeAlias = tuple[tuple[str, Ratio], ...]
_BITS = 100
_LARGEST = 200
_FUNCTIONS = {
    "root": mpmath.sqrt,
    "power": mpmath.power,
    "softplus": lambda u: mpmath.log1p(mpmath.exp(u)),
}


class Meaning(NamedTuple):
    """A function of other names, which has a rational value only approximately."""

    function: str
    arguments: tuple[Ratio, ...]

    @property
    def free(self) -> set[str]:
        return {name for argument in self.arguments for name in argument.free}

    def at(self, values: Values) -> fmpq | None:
        """None where it is undefined, or too large or too small to compute with."""
        with mpmath.workprec(_BITS):
            try:
                numbers = [mpmath.mpf(int(q.p)) / int(q.q) for q in (a.at(values) for a in self.arguments)]
                found = (_FUNCTIONS.get(self.function) or getattr(mpmath, self.function))(*numbers)
            except ZeroDivisionError:
                return None
            if not isinstance(found, mpmath.mpf) or not mpmath.isfinite(found):
                return None
            negative, mantissa, exponent, length = found._mpf_
        if abs(exponent + length) > _LARGEST:
            return None
        return (-1) ** negative * int(mantissa) * fmpq(2) ** int(exponent)


def is_transcendental(name: str) -> bool:
    return isinstance(name, Held) and name.atom.kind == "call"


def is_inexact(name: str) -> bool:
    return isinstance(name, Held) and name.atom.kind in ("root", "call")


def meanings(names: Sequence[str], where: Where) -> dict[str, Meaning]:
    """Of those names that the others determine. A power is free unless it is compared with an exponential."""
    found, has_calls = dict[str, Meaning](), any(map(is_transcendental, names))
    for a in (name.atom for name in names if isinstance(name, Held)):
        if a.kind == "call":
            meaning = Meaning(a.args[0], a.args[1:])
        elif a.kind == "root":
            meaning = Meaning("root", (forms.held(a.args[0]),))
        elif a.kind == "power" and has_calls:
            meaning = Meaning("power", (a.args[0], Ratio.symbol(a.args[1])))
        else:
            continue
        meaning = meaning._replace(arguments=tuple(replaced(argument, where) for argument in meaning.arguments))
        if a.name not in meaning.free and meaning.free <= set(names):
            found[a.name] = meaning
    return found


def replaced(ratio: Ratio, where: Where) -> Ratio:
    for name, replacement in where:
        ratio = ratio.substituted({name: replacement})
    return ratio


def in_order(names: Sequence[str], known: Mapping[str, Meaning], region: Region) -> list[str]:
    """Each name with a meaning as soon as it can be computed, and last those whose range depends on one."""
    bounded = (
        set(sign.ratio.free) - needed
        for sign in region
        if (needed := {n for name in sign.ratio.free if name in known for n in known[name].free})
    )
    late = set[str]().union(*bounded)
    found: list[str] = []
    for name in sorted((n for n in names if n not in known), key=lambda n: n in late):
        found.append(name)
        while ready := [n for n in known if n not in found and known[n].free <= set(found)]:
            found += ready
    return [*found, *(name for name in names if name not in found)]


def rationalising(problem: Problem) -> Where:
    """Replacements that make the held roots rational: T = s² for s = √T, and r = 2s for r = √(4T)."""
    where: Where = ()
    for a in sorted((a for a in problem.held if a.kind == "root"), key=lambda a: len(repr(forms.held(a.args[0])))):
        radicand, root = replaced(forms.held(a.args[0]), where), Ratio.symbol(a.name)
        if not set(a.args[0].atoms()) <= problem.held:
            continue
        if (exact := square_root(radicand)) is not None:
            sides = (side for side in (exact, -exact) if implies(problem.region, Constraint(side, ">=")))
            where += tuple((a.name, side) for side in [next(sides, None)] if side is not None)
            continue
        names = (name for name in radicand.free if not is_inexact(name))
        for name in sorted(names, key=lambda name: name not in problem.setting.integers):
            solved = solved_for(radicand - root**2, name)
            if solved is not None and implies(problem.region, Constraint(Ratio.symbol(name) - solved, "==")):
                where += ((name, solved),)
                break
    return where


def square_root(ratio: Ratio) -> Ratio | None:
    scale, factors = ratio.factors()
    if scale < 0 or any(k % 2 for _, k in factors):
        return None
    root = fmpq(math.isqrt(int(scale.p)), math.isqrt(int(scale.q)))
    return math.prod((p ** (k // 2) for p, k in factors), start=ONE * root) if root**2 == scale else None
