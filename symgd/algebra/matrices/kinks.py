"""What a derivative's formula gives on a kink, and on the flat side of a clamp.

On a kink it gives the mean of the slopes on the two sides: `sign` is 0 there and `Heaviside` is 1/2. Near such a point
f is a smooth function plus multiples of |u|, one for each kink u = 0, and the mean is the slope of the smooth part. So
it is the gradient wherever the multiples cancel, within a row or between rows, and a subgradient elsewhere. Unlike the
displacement of `calculus/kinks.py`, this needs no order of the entries, so it can be written for every size.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from symgd.algebra.matrices.sides import STEPS, on_side, oriented, seam_of
from symgd.core.atoms import apply, needs
from symgd.core.domain import Condition
from symgd.core.errors import DomainError
from symgd.core.matrices.indexed import OPS, atoms, opened, outside_sums, rewritten, summed, with_body
from symgd.core.matrices.shapes import guards_nothing, partial_operations
from symgd.core.matrices.values import parts, unnumbered
from symgd.core.rewriting import rebuild, transform
from symgd.core.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    add,
    branch,
    factors,
    mul,
    split_coefficient,
    split_power,
    subterms,
    summands,
)

Same = Callable[[Term, Term], bool]
"""Whether two terms are shown to be equal."""


def heaviside(test: Term) -> Term:
    return branch(test, ">", ONE, branch(test, ">=", HALF, ZERO))


def at_zero(test: Term, term: Term) -> list[Term] | None:
    """Terms of which one equals `term` at each point where the test is 0, or None if the test cannot be solved."""
    with suppress(DomainError):
        if inner := next(filter(None, map(seam_of, outside_sums(test))), None):
            found: list[Term] = []
            for side in (1, -1):
                piece, value = (on_side(t, oriented(inner)[1], side) for t in (test, term))
                if piece is test or (more := at_zero(piece, value)) is None:
                    return None
                found += more
            return found
        if test.op == "num":
            return [term] if test is ZERO else []
        # Solving for an array keeps the scalars, of which `on` may know the signs.
        for part in sorted(summands(test), key=lambda t: (not any(atoms(t)), len(outside_sums(t)))):
            weight, rest = split_coefficient(part)
            base, k = split_power(rest)
            if rest is not ONE and (k == 1 or 2 * k == 1) and base.op != "mul":
                root = (part - test) / weight
                whole = {atom: atom for atom in atoms(term)}
                return [transform(term, (whole | {base: root ** int(1 / k), rest: root}).get)]
    return None


def agree_at(test: Term, a: Term, b: Term, same: Same) -> bool:
    """Whether two terms are shown to be equal wherever the test is 0."""
    gaps = at_zero(test, a - b)
    return gaps is not None and all(same(gap, ZERO) for gap in gaps)


def gathered(f: Term) -> Term:
    """The same function, with the sums that have a kink at one place made into one, where their kinks can cancel."""
    groups: dict[object, list[tuple[Term, list[Term], Term]]] = {}
    for summand in summands(f):
        sums = [factor for factor in factors(summand) if factor.op == "sum"]
        over, body = opened(sums[0], f) if len(sums) == 1 else ([], summand)
        test = next(filter(None, map(seam_of, outside_sums(body))), None)
        key = (outline(test), *over) if test and over else summand
        groups.setdefault(key, []).append((summand, over, mul(body, *(t for t in factors(summand) if t not in sums))))
    return add(*(summed(add(*(body for *_, body in g)), *g[0][1]) if g[1:] else g[0][0] for g in groups.values()))


def with_flat_sides(f: Term, names: Collection[str], order: int) -> Term:
    """The same function, with a branch of its own where a clamp holds a root at 0 or an arcsine at its end.

    The chain rule would give 0·∞ there for the derivative of this order, which is 0.
    """

    def rule(t: Term) -> Term | None:
        is_steep = t.op in ("asin", "acos") or (t.op == "pow" and 0 < (t.args[1].rational or 0) < order)
        if not (is_steep and any(_is_held_at_zero(need.term, names) for need in needs(t.op, t.args))):
            return None
        inside, *rest = (rewritten(argument, rule) for argument in t.args)
        if t.op == "pow":
            if inside.op == "max" and ZERO in inside.args:
                inside = add(*inside.args)
            return branch(inside, ">", inside ** rest[0], ZERO)
        ends = branch(inside, ">", apply(t.op, ONE), apply(t.op, -ONE))
        return branch(1 - inside**2, ">", rebuild(t, [inside]), ends)

    return rewritten(f, rule) if any(t.op in ("max", "min", "if") for t in subterms(f)) else f


def _is_held_at_zero(term: Term, names: Collection[str]) -> bool:
    """Whether a term that moves is 0 when its clamps take their constant branches."""

    def flat(t: Term) -> Term | None:
        values = t.args[1:] if t.op == "if" else t.args if t.op in ("max", "min") else ()
        return None if t.free.isdisjoint(names) else next((v for v in values if v.free.isdisjoint(names)), None)

    with suppress(DomainError):
        return not term.free.isdisjoint(names) and rewritten(term, flat) is ZERO
    return False


def held(f: Term, names: Collection[str], same: Same) -> set[Term]:
    """The outlines of the tests on which a step of f's own keeps its value.

    It does if it guards a branch, or if it may jump and its test may be 0 all around a point.
    """

    def has_sides(step: Term) -> bool:
        test, *branches = step.args
        is_kink = step.op == "if" and step.value != "==" and agree_at(test, branches[0], branches[1], same)
        return guards_nothing(step) and (is_kink or _crosses(test, names))

    return {outline(step.args[0]) for step in parts(f) if step.op in STEPS and not has_sides(step)}


def settled(slope: Term, f: Term, names: Collection[str], same: Same) -> Term:
    """A derivative of f that was taken branch by branch, with the mean of the two sides on each kink.

    Where the two sides are the `same`, the kink goes.
    """
    if not any(t.op in STEPS for t in subterms(slope)):
        return slope
    kept = held(f, names, same)

    def is_open(step: Term) -> bool:
        return not step.args[0].free.isdisjoint(names) and outline(step.args[0]) not in kept

    def level(term: Term) -> Term:
        term = transform(term, lambda t: with_body(t, level) if t.op in OPS else None)
        steps = [t for t in outside_sums(term) if t.op in STEPS and is_open(t)]
        tests = list(dict.fromkeys(oriented(step.args[0])[1] for step in steps))
        for test in tests:
            with suppress(DomainError):
                sides = [on_side(term, test, side) for side in (1, -1)]
                if not partial_operations(*sides) and same(*sides):
                    term = min(sides, key=lambda t: len(outside_sums(t)))
        for test in tests:
            term = add(*(_linear(part, test, is_open) for part in summands(term)))
        return _halved(term, is_open, same)

    return level(slope)


def outline(test: Term) -> Term:
    """A test, without regard to the names of its indices."""
    return oriented(unnumbered(test))[1]


def _crosses(test: Term, names: Collection[str]) -> bool:
    """Whether the test is a multiple of one entry of a variable, plus something fixed."""
    moving = [split_coefficient(part)[1] for part in summands(test) if not part.free.isdisjoint(names)]
    return len(moving) == 1 and moving[0].op in ("entry", "var")


def _linear(product: Term, test: Term, is_open: Callable[[Term], bool]) -> Term:
    """A product in which the steps at one test are not multiplied together, which their means cannot be."""

    def degree(t: Term) -> int:
        if t.op in OPS:
            return 0
        inner = [degree(argument) for argument in t.args]
        if t.op in STEPS:
            is_own = oriented(t.args[0])[1] is test
            is_nested = not is_own and any(oriented(on_side(t.args[0], test, s))[1] in (test, ZERO) for s in (1, -1))
            return (1 if is_own else 2 * is_nested) * is_open(t) + max([0, *inner[1:]])
        return max(inner) if t.op == "add" else sum(inner) if t.op == "mul" else 2 * any(inner)

    if degree(product) < 2:
        return product
    stepped = [factor for factor in factors(product) if degree(factor)]
    above, below = (on_side(mul(*stepped), test, side, steps_only=True) for side in (1, -1))
    return mul(*(f for f in factors(product) if f not in stepped), branch(test, ">", above, below))


def _halved(term: Term, is_open: Callable[[Term], bool], same: Same) -> Term:
    def rule(t: Term) -> Term | None:
        if t.op != "if" or not is_open(t):
            return t if t.op in OPS else None
        test, then, otherwise = (transform(argument, rule) for argument in t.args)
        if t.value == "==":
            return otherwise
        if partial_operations(then, otherwise) and agree_at(test, then, otherwise, same):
            return branch(test, t.value, then, otherwise)
        if then is ZERO:
            test, then, otherwise = -test, otherwise, then
        mean = apply("sign", test) * then if then is -otherwise else otherwise + (then - otherwise) * heaviside(test)
        if any(map(_is_steep, outside_sums(otherwise))):
            mean = branch(test, ">", then, mean)
        return branch(test, ">=", mean, otherwise) if any(map(_is_steep, outside_sums(then))) else mean

    return transform(term, rule)


def _is_steep(term: Term) -> bool:
    """Whether it is the slope of a root, which may be undefined on the side where its branch is not taken."""
    base, exponent = split_power(term)
    return exponent < 0 and exponent.denominator > 1 and not Condition(base, ">").positive_by_form


def smooth_pieces(test: Term) -> Iterator[Term]:
    """The terms without kinks that a test is on the sides of its own kinks, and the tests of those kinks."""
    inner = next(filter(None, map(seam_of, outside_sums(test))), None)
    if inner is None:
        yield from [test] if test.free and not any(map(seam_of, parts(test))) else []
        return
    yield from smooth_pieces(inner)
    for side in (1, -1):
        with suppress(DomainError):
            if (piece := on_side(test, oriented(inner)[1], side)) is not test:
                yield from smooth_pieces(piece)
