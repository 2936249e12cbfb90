"""The Robbins–Monro conditions on step sizes η(t), for t = 1, 2, 3...: η > 0, Σ η = ∞ and Σ η² < ∞."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from flint import arb

from symgd.algebra.growth import Growth, growth
from symgd.algebra.intervals import INFINITY, Interval, enclose
from symgd.algebra.points import holds, value_at
from symgd.core.balls import precision
from symgd.core.conditions import Condition
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import PI, Term, add, factors, mul, num, subterms, summands, var
from symgd.inputs.schedule import is_whole
from symgd.results.verdict import Point, Status, Verdict, Witness
from symgd.symbolic.conversion import to_sympy
from symgd.wording.phrases import brief, shown

MAX_RANGES = 400
SUMMABLE = "summable"
"""Among a witness's values when one of the sums fails: true if Σ η is finite, and false if Σ η² is infinite."""


def _at_parity(term: Term, name: str, parity: int) -> Term:
    """The term for t of one parity, where each cos(π·p(t)) with a whole polynomial p is the constant (−1)^p(t)."""

    def settled(part: Term) -> Term | None:
        if part.op != "cos" or not part.free:
            return None
        turns = add(*(angle / PI for angle in summands(part.args[0])))
        return num(1 - 2 * (substitute(turns, {name: parity}).value % 2)) if is_whole(turns) else None

    return transform(term, settled)


def _on_every_other(condition: Condition, name: str, parity: int) -> Condition:
    """The condition at the t-th odd number, or at the t-th even one."""
    return condition.mapped(lambda term: substitute(_at_parity(term, name, parity), {name: 2 * var(name) - parity}))


def first_failure(condition: Condition, name: str) -> int | None:
    """A whole number t ≥ 1 at which the condition fails, the least that is found, or None if there is none.

    Raises `Undecided` if that takes too long.
    """
    if not any(part.op == "cos" for part in subterms(condition.term)):
        return _first_failure(condition, name)
    failures, doubt = [], None
    for parity in (1, 0):
        try:
            if (position := _first_failure(_on_every_other(condition, name, parity), name)) is not None:
                failures.append(2 * position - parity)
        except Undecided as error:
            doubt = error
        except DomainError:  # The term is undefined at this parity, where a guard may spare it.
            return _first_failure(condition, name)
    if doubt is not None and not failures:
        raise doubt
    return min(failures, default=None)


def _first_failure(condition: Condition, name: str) -> int | None:
    """Ranges of t are split until an enclosure or an exact value settles each."""
    ranges: list[tuple[int, int | None]] = [(1, None)]
    for _ in range(MAX_RANGES):
        low, high = ranges.pop()
        if low == high:
            if not holds([condition], {name: num(low)}):
                return low
        elif not _evident(condition, name, low, high):
            middle = 2 * low - 1 if high is None else (low + high) // 2
            ranges += [(middle + 1, high), (low, middle)]
        if not ranges:
            return None
    raise Undecided(f"{condition} was confirmed only for {name} < {ranges[-1][0]:.6g}")


def _evident(condition: Condition, name: str, low: int, high: int | None) -> bool:
    with precision(128 + low.bit_length()):
        box = {name: Interval(arb(low), INFINITY if high is None else arb(high))}
        return enclose(condition.term, box).satisfies(condition.relation) or any(
            enclose(guard.term, box).violates(guard.relation) for guard in condition.when
        )


def accept_bad_step(step: Term, name: str, t: int, claim: str) -> Verdict | None:
    """Refute the claim, if the step at the whole number t ≥ 1 is not positive."""
    if not isinstance(t, int) or t < 1:
        return None
    point = {name: num(t)}
    if not holds([Condition(-step, ">=")], point):
        return None
    value = value_at(step, point)
    witness = Witness([Point.of(point)], values={"η": to_sympy(value)})
    return Verdict(Status.REFUTED, claim, (f"A step must be positive, and η({t}) = {shown(value)}.",), witness)


def _wavers(factor: Term, name: str) -> bool:
    """Whether a factor such as 2 + sin(t) stays between two positive constants, and so changes neither sum's fate."""
    with precision(128):
        values = enclose(factor, {name: Interval(arb(1), INFINITY)})
    return values.bounded and values.low > 0 and any(t.op in ("sin", "cos") and t.free for t in subterms(factor))


def _expanded(step: Term, name: str) -> tuple[Growth, bool]:
    """The step for large t, and whether a wavering factor was left out."""
    steady = mul(*(factor for factor in factors(step) if not _wavers(factor, name)))
    return growth(steady), steady is not step


def _outweighs(first: Growth, second: Growth) -> bool:
    if first.size is None or second.size is None:
        return second.size is None
    return (first.size.against(second.size), bool(first.terms)) > (0, False)


def judge(step: Term, name: str, claim: str, doubts: Sequence[str]) -> Verdict:
    """Settle both sums by comparison. `doubts` is empty only when every step is proved defined and positive.

    Where odd and even steps differ, the larger kind decides: every other term of a monotone series shares its fate.
    """
    odd, even = (_at_parity(step, name, parity) for parity in (1, 0))
    try:
        (expansion, wavers), large, rest = _expanded(odd, name), "large", ""
        if even is not odd:
            large, rest, other = "large odd", " The steps in between are of no larger order.", _expanded(even, name)
            if not _outweighs(expansion, other[0]):
                (expansion, wavers), large = other, "large even"
        size = expansion.size
        if size is None:
            return Verdict.unknown(claim, *doubts, "The steps are 0 from some point on.")
        summable, square_summable = size.summable, (size**2).summable
        like = size.term(name) * (expansion.terms[0][1] if expansion.terms else 1)
    except (Undecided, LimitError) as error:
        return Verdict.unknown(claim, *doubts, f"No rule gives the size of η({name}) for large {name}: {error}.")
    if expansion.terms:
        ratio = "stays between two positive constants" if wavers else "tends to 1"
        rate = f"For {large} {name}, η({name}) behaves like {brief(like)}: their ratio {ratio}.{rest}"
    else:
        rate = f"For {large} {name}, |η({name})| is at most a constant times {brief(like)}.{rest}"
    if summable:
        failure = f"Σ η = ∞ fails: the sum of {brief(like)} converges, so the steps can cover only a finite distance."
    elif not expansion.terms:
        return Verdict.unknown(
            claim, *doubts, rate, "That is only an upper bound, which cannot show that a sum diverges."
        )
    elif not square_summable:
        failure = f"Σ η² < ∞ fails: the sum of {brief(like**2)} diverges, so the noise of the steps never dies out."
    elif doubts:
        return Verdict.unknown(claim, *doubts, rate)
    else:
        sums = f"The sum of {brief(like)} diverges, and the sum of its square {brief(like**2)} converges."
        return Verdict(Status.PROVED, claim, (f"η({name}) is defined and positive at {name} = 1, 2, 3, …", rate, sums))
    values = {"comparison": to_sympy(like), SUMMABLE: sympy.true if summable else sympy.false}
    return Verdict(Status.REFUTED, claim, (failure, rate), Witness([], values=values))
