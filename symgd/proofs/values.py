"""What a part of a formula can be, and how two such things multiply."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from symgd.core.errors import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.syntax.tree import Node

MAX_DEGREE = 64
_MAX_BITS = 70_000


@dataclass(frozen=True)
class Row:
    """A transposed vector."""

    vector: Vector


@dataclass(frozen=True)
class Hessian:
    at: Vector
    scale: Ratio = ONE


Value: TypeAlias = Form | Vector | Row | Hessian


def times(a: Value, b: Value, node: Node) -> Value:
    if isinstance(b, Form) and not isinstance(a, Form):
        a, b = b, a
    if isinstance(a, Form):
        if isinstance(b, Form):
            return a * b
        if a.ratio is None:
            raise node.error("a vector can be multiplied only by a rational function of the scalar parameters")
        if isinstance(b, Hessian):
            return Hessian(b.at, b.scale * a.ratio)
        return b.scaled(a.ratio) if isinstance(b, Vector) else Row(b.vector.scaled(a.ratio))
    if isinstance(a, Row) and isinstance(b, Vector):
        return forms.inner(a.vector, b)
    if isinstance(a, Row) and isinstance(b, Hessian):
        return Row(forms.hessian(b.at, a.vector).scaled(b.scale))
    if isinstance(a, Hessian) and isinstance(b, Vector):
        return forms.hessian(a.at, b).scaled(a.scale)
    raise node.error("these cannot be multiplied: write an inner product as <u, v>")


def check_power(base: Form, count: Ratio, node: Node) -> None:
    size = max((abs(c) for _, c in count.terms()), default=0)
    constant = base.ratio is not None and base.ratio.rational is not None
    weight = max(
        (
            c.top.height_bits() if constant else max(sum(n.values()) for n, _ in (*c.terms(), *c.denominator.terms()))
            for c in base.terms.values()
        ),
        default=0,
    )
    if size * max(weight, 1) > (_MAX_BITS if constant else MAX_DEGREE):
        raise LimitError(f"{node.source} is too large: a power may have degree {MAX_DEGREE}, or 20,000 digits")
