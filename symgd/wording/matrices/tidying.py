"""Rearrangements that make a formula in index notation read well. None changes its value."""

from __future__ import annotations

from collections.abc import Iterator

from symgd.core.matrices.indexed import OPS, Hidden, dimension, opened, renamed, size
from symgd.core.matrices.shapes import guards_nothing
from symgd.core.rewriting import transform
from symgd.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    branch,
    factors,
    mul,
    node,
    power,
    split_coefficient,
    split_power,
    subterms,
    summands,
    var,
)

_LARGEST_TO_FACTOR = 60


def flattened(product: Term, over: list[Term], *avoid: Term) -> Iterator[tuple[list[Term], Term]]:
    """Products, each with the indices that it is summed over, whose sums add up to that of the given one.

    Sums that are plain factors move to the front, and Kronecker deltas take their indices away.
    """
    product = mul(*map(with_steps, factors(product)))
    if product.op == "add":
        for part in product.args:
            yield from flattened(part, over, *avoid)
    elif inner := next((f for f in factors(product) if f.op == "sum"), None):
        more, body = opened(inner, product, *over, *avoid)
        yield from flattened(mul(body, *(f for f in factors(product) if f is not inner)), over + more, *avoid)
    elif pair := next((f.args for f in factors(product) if f.op == "delta" and {*f.args} & {*over}), None):
        gone, kept = pair if pair[0] in over else pair[::-1]
        yield from flattened(renamed(product, {gone: kept}), [i for i in over if i is not gone], *avoid)
    else:
        unused = (size(dimension(i)) for i in over if i.value not in product.free)
        yield [i for i in over if i.value in product.free], mul(product, *unused)


def step_at_zero(term: Term) -> Term | None:
    """c, if the term is Heaviside(u, c)."""
    if term.op != "if" or term.value == "==" or term.args[1] is not ONE:
        return None
    test, _, below = term.args
    if below is ZERO:
        return ONE if term.value == ">=" else ZERO
    is_step = term.value == ">" and below.op == "if" and below.value == ">=" and below.args[::2] == (test, ZERO)
    return below.args[1] if is_step and below.args[1].op == "num" else None


def with_steps(factor: Term) -> Term:
    """A choice between two terms that are defined everywhere, through a step function that is 1 or 0."""
    base, exponent = split_power(factor)
    if base.op != "if" or base.value == "==" or step_at_zero(base) is not None or not guards_nothing(base):
        return factor
    test, then, otherwise = base.args
    if then is ZERO:
        return power(otherwise * branch(-test, ">" if base.value == ">=" else ">=", ONE, ZERO), exponent)
    return power(otherwise + (then - otherwise) * branch(test, base.value, ONE, ZERO), exponent)


def tidied(product: Term) -> Term:
    """The product with `sigmoid` for its quotients of exponentials, and common numbers taken out of its brackets."""
    hidden = Hidden(product)
    scalar = hidden.hide(product)
    parts = list(subterms(scalar))
    logistic = [
        t.args[1].args[0]
        for t in parts
        if t.op == "add" and len(t.args) == 2 and t.args[0] is ONE and t.args[1].op == "exp"
    ]
    if not logistic or len(parts) > _LARGEST_TO_FACTOR:
        return _primitive(product)
    candidates = [product]
    for u in (logistic[0], -logistic[0]):
        if (found := _in_sigmoids(scalar, u, hidden)) is not None:
            candidates.append(found)
    return _primitive(min(candidates, key=_weight))


def _in_sigmoids(scalar: Term, u: Term, hidden: Hidden) -> Term | None:
    """A polynomial in sigmoid(u), if the term is one."""
    from symgd.algebra.rings import Ring  # Factoring needs flint, which other formulas do without.

    opaque: dict[Term, Term] = {}
    s = var("~s")

    def rule(t: Term) -> Term | None:
        if t.op == "exp" and t.args[0] in (u, -u):
            return power(s / (1 - s), 1 if t.args[0] is u else -1)
        if t.op in ("add", "mul", "num") or (
            t.op == "pow" and t.args[1].integer is not None and abs(t.args[1].value) < 9
        ):
            return None
        return opaque.setdefault(t, var(f"~v{len(opaque)}"))

    rational = transform(scalar, rule)
    if s.value not in rational.free:
        return None
    ring = Ring([rational])
    (top, above), (bottom, below) = map(ring.factors, ring.quotient(rational))
    meaning = {name: hidden.reveal(t) for t, name in opaque.items()} | {s: node("sigmoid", (hidden.reveal(u),))}
    pieces = [*above, *((base, -k) for base, k in below)]
    if any(k < 0 and s.value in base.free for base, k in pieces):
        return None
    signs = [(_leading_sign(base, s), base, k) for base, k in pieces]
    turned = (power(transform(side * base, meaning.get), k) for side, base, k in signs)
    return mul(top / bottom, *(power(side, k) for side, _, k in signs), *turned)


def _leading_sign(polynomial: Term, s: Term) -> int:
    """That of the highest power of s, so that `sigmoid(u) - y` keeps its order."""
    leading = max(summands(polynomial), key=lambda part: dict(map(split_power, factors(part))).get(s, 0))
    return 1 if split_coefficient(leading)[0] > 0 else -1


def _weight(term: Term) -> int:
    if term.op in ("sigmoid", "exp"):
        return 3 + all(split_coefficient(part)[0] < 0 for part in summands(term.args[0]))
    return 2 if term.op in OPS else 2 + sum(map(_weight, term.args))


def _primitive(product: Term) -> Term:
    """2*X*(a - b) for (2*X*a - 2*X*b), and s*(1 - s) for -s*(s - 1)."""
    coefficient, rest = split_coefficient(product)
    parts = []
    for base, k in map(split_power, factors(rest)):
        if base.op == "add" and k.denominator == 1:
            shared = [f for f in factors(base.args[0]) if f.op == "entry" and all(f in factors(p) for p in base.args)]
            parts += [power(f, k) for f in shared]
            base = add(*(mul(*(f for f in factors(part) if f not in shared)) for part in base.args))
            weights = [split_coefficient(part)[0] for part in summands(base)]
            scale = abs(weights[0]) if len(set(map(abs, weights))) == 1 else ONE.value
            if max(weights) < 0 or (k % 2 and coefficient < 0 and min(weights) < 0):
                scale = -scale
            coefficient, base = coefficient * scale ** int(k), base / scale
        parts.append(power(base, k))
    # `mul` would multiply the number back into a lone bracket.
    return node("mul", (ONE * coefficient, *factors(mul(*parts))))
