"""Derivatives of forms and vectors, by the chain rule. They are worked out as a formula is read, like its products."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from flint import fmpq

from symgd.core import terms
from symgd.core.atoms import ATOMS
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Held, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.substitution import bound, inner, series
from symgd.proofs.logistic import by_sigmoids
from symgd.syntax.algebras.algebra import Unable

C = TypeVar("C", Form, Vector)
Order = Callable[[Atom], int]
"""How many derivatives a function has."""
_ALONG = forms.atom("point", "~d'")
_KINKS = {"abs": "|...|, max and min have kinks", "least": "a minimum has kinks"}


def depends(part: Any, variable: str | Atom) -> bool:
    """On a parameter, or on a point."""
    return variable in (forms.free_in(part) if isinstance(variable, str) else forms.walk(part))


def partial(ratio: Ratio, name: str) -> Ratio:
    """By one name, whatever the others stand for."""

    def of(p: Ratio) -> Ratio:
        parts = ((c * ks[name], {**ks, name: ks[name] - 1}) for ks, c in p.terms() if name in ks)
        return sum((math.prod((Ratio.symbol(n) ** k for n, k in ks.items()), start=Ratio(c)) for c, ks in parts), ZERO)

    above, below = ratio.numerator, ratio.denominator
    return (of(above) - ratio * of(below)) / below


class Differential:
    """The derivative by a parameter, or by a point along a direction. It exists wherever the formula is defined all
    round, and the derivative is defined: that of a norm or a root divides by it."""

    def __init__(self, order: Order, variable: str | Atom, direction: Vector | None = None) -> None:
        self.order, self.variable, self.direction = order, variable, direction
        self._done: dict[Atom, Any] = {}

    def __call__(self, part: C) -> C:
        if isinstance(part, Form):
            whole = (self._ratio(forms.held(Form([term]))) for term in part.terms.items())
            return forms.released(Form.total((1, Form.of(slope)) for slope in whole))
        parts = (((self._ratio(c), Vector.of(a)), (c, self._atom(a))) for a, c in part.terms.items())
        return Vector.total(pair for pairs in parts for pair in pairs)

    def _ratio(self, ratio: Ratio) -> Ratio:
        total = ZERO
        for name in ratio.free:
            if name == self.variable:
                total += partial(ratio, name)
            elif isinstance(name, Held) and depends(name.atom, self.variable):
                total += self._through(ratio, name)
        return by_sigmoids(total)

    def _through(self, ratio: Ratio, name: Held) -> Ratio:
        a, weight = name.atom, partial(ratio, name)
        if a.kind not in ("norm", "root"):
            return weight * forms.held(self._atom(a))
        squared = forms.square(a.args[0]) if a.kind == "norm" else a.args[0]
        change, size = forms.held(self(squared)) / 2, Ratio.symbol(name)
        if (rest := weight / forms.held(squared)).denominator == weight.denominator:  # ‖x‖³ has no kink at 0.
            return rest * size * change
        return weight * change / size

    def _atom(self, a: Atom) -> Any:
        if a not in self._done:
            self._done[a] = self._chain(a) if depends(a, self.variable) else type(forms.alone(a))()
        return self._done[a]

    def _chain(self, a: Atom) -> Any:
        match a.kind, a.args:
            case "point", _:
                return self.direction
            case "inner", (u, v):
                return inner(self._atom(u), Vector.of(v)) + inner(Vector.of(u), self._atom(v))
            case "image", (matrix, v) if not depends(matrix, self.variable):
                return forms.image(matrix, self._atom(v))
            case "value", (x, fn) if self.order(fn) > 0:
                return inner(forms.gradient(x, fn), self(x))
            case "gradient", (x, fn) if self.order(fn) > 1:
                return forms.hessian(x, self(x), fn)
            case "hessian", (x, v, fn) if not depends(x, self.variable):
                return forms.hessian(x, self._atom(v), fn)
            case "call", (name, u):
                return Form.of(slope(name, u) * self._ratio(u))
            case "power", (base, name) if name != self.variable:
                return Form.of(a).scaled(Ratio.symbol(name) * self._ratio(base) / base)
            case "sum" | "total", (body, count) if not depends(count, self.variable):
                inside = Differential(self.order, self.variable, self.direction and bound(self.direction))
                return series(inside(body), count)
            case "value", (_, fn):
                raise Unable(f"{fn.args[0]} is nonsmooth, and so has no derivative: take a subgradient")
            case "gradient", (_, fn):
                raise Unable(f"a second derivative needs `assume {fn.args[0]} is twice continuously differentiable`")
        problem = _KINKS.get(a.kind, "a part of it is not known to be differentiable")
        raise Unable(f"this derivative cannot be taken: {problem}")


def slope(name: str, u: Ratio) -> Ratio:
    """The derivative of one of `CALLS` at u. Where it is a polynomial in the function, it is written so."""
    if name in ("sigmoid", "softplus", "tanh"):
        s = forms.held(forms.call("tanh" if name == "tanh" else "sigmoid", u))
        return {"sigmoid": s * (1 - s), "softplus": s, "tanh": 1 - s**2}[name]

    def at(term: terms.Term) -> Ratio:
        match term.op:
            case "var":
                return u
            case "num":
                return Ratio(fmpq(term.value.numerator, term.value.denominator))
            case "add":
                return sum(map(at, term.args), ZERO)
            case "mul":
                return math.prod(map(at, term.args), start=ONE)
            case "pow":
                return at(term.args[0]) ** int(term.args[1].value)
        return forms.held(forms.call(term.op, at(term.args[0])))

    derivative = ATOMS[name].derivative
    assert derivative is not None
    return at(derivative(terms.var("u")))


def gradient_of(order: Order, form: Form, point: Atom) -> Vector:
    return _representing(Differential(order, point, Vector.of(_ALONG))(form))


def _representing(linear: Form) -> Vector:
    """The g for which a form that is linear in the direction is its inner product with g."""
    return Vector.total(part for term in linear.terms.items() for part in _factored(forms.held(Form([term]))))


def _factored(linear: Ratio) -> Iterator[tuple[Ratio, Vector]]:
    for name in (name for name in linear.held if depends(name.atom, _ALONG)):
        kind, (first, second) = name.atom.kind, name.atom.args
        if kind == "sum":
            yield partial(linear, name), series(_representing(first), second)
        else:
            moving, fixed = (first, second) if depends(first, _ALONG) else (second, first)
            yield partial(linear, name), _moved(moving, Vector.of(fixed))


def _moved(a: Atom, w: Vector) -> Vector:
    """The same for ⟨a, w⟩."""
    if a is _ALONG:
        return w
    if a.kind == "hessian":
        return _moved(a.args[1], forms.hessian(a.args[0], w, a.args[2]))
    if a.kind == "image":
        return _moved(a.args[1], forms.image(forms.transposed(a.args[0]), w))
    (body, count), inside = a.args, bound(w)
    parts = (
        _moved(b, inside).scaled(c)
        if depends(b, _ALONG)
        else Vector.total(_factored(c)).scaled(forms.held(inner(Vector.of(b), inside)))
        for b, c in body.terms.items()
    )
    return series(Vector.total((1, part) for part in parts), count)
