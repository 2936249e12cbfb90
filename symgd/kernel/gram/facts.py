"""The inequalities that a certificate may combine. Everything a proof about f rests on is in this file.

Write D(x, y) = f(y) − f(x) − ⟨∇f(x), y − x⟩. For a differentiable f, `c/2·‖x‖² − f` is convex exactly when
D(x, y) ≤ c/2·‖y − x‖² for all x and y, and `f − c/2·‖x‖²` when the opposite holds. This is so for any real c.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector, gradient, inner, square, value
from symgd.kernel.gram.problems import Problem
from symgd.kernel.gram.ratios import HALF, Ratio
from symgd.kernel.gram.regions import Constraint, Region
from symgd.kernel.gram.setting import Curvature, Inequality
from symgd.kernel.theorems import Record, require


class Statement(NamedTuple):
    """`form >= 0` wherever the parameters have the signs in `provided`."""

    form: Form
    provided: Region = ()
    strict: bool = False


class Fact(Record):
    """A function of this module, by name, and its arguments."""

    rule: str
    args: tuple[Curvature | Inequality | Vector | Atom | Ratio | Fact | bool | int, ...]

    def state(self, problem: Problem) -> Statement:
        """Each bound on curvature must be assumed. Of two, the first is a lower one and the second an upper one."""
        bounds = [c for c in self.args if isinstance(c, Curvature)]
        require(all(c in problem.curvatures for c in bounds), "no such bound is assumed")
        require(len(bounds) < 2 or bounds[0].side < bounds[1].side, "not a lower and an upper bound")
        return FACTS[self.rule](problem, *self.args)


def _excess(x: Vector, y: Vector, c: Ratio) -> Form:
    """D(x, y) − c/2·‖y − x‖²."""
    step = y - x
    return value(y) - value(x) - inner(gradient(x) + step.scaled(c / 2), step)


def tangent(p: Problem, c: Curvature, x: Vector, y: Vector) -> Statement:
    """The value at y against the parabola that touches f at x."""
    return Statement(_excess(x, y, c.bound).scaled(-c.side))


def chord(p: Problem, c: Curvature, x: Vector, y: Vector, share: Ratio) -> Statement:
    """The definition of convexity, for `f − c/2·‖x‖²` or its negative."""
    middle = x.scaled(share) + y.scaled(1 - share)
    sag = value(x).scaled(share) + value(y).scaled(1 - share) - value(middle)
    form = (sag - square(x - y).scaled(c.bound * share * (1 - share) / 2)).scaled(-c.side)
    return Statement(form, (Constraint(share, ">="), Constraint(1 - share, ">=")))


def interpolation(p: Problem, low: Curvature, high: Curvature, x: Vector, y: Vector) -> Statement:
    """h = f − low/2·‖x‖² is convex and L-smooth for L = high − low, so L·D_h(x, y) ≥ ½‖∇h(y) − ∇h(x)‖².

    For L > 0, compare both bounds on h at y − (∇h(y) − ∇h(x))/L. For L = 0, h is affine and both sides vanish.
    """
    change = gradient(y) - gradient(x) - (y - x).scaled(low.bound)
    return Statement(Form.total([(high.bound - low.bound, _excess(x, y, low.bound)), (-HALF, square(change))]))


def quadratic(p: Problem, low: Curvature, high: Curvature, x: Vector, y: Vector, v: Vector) -> Statement:
    """Where the two bounds meet, f is a quadratic, and ∇f(y) − ∇f(x) = low·(y − x)."""
    form = inner(gradient(y) - gradient(x) - (y - x).scaled(low.bound), v)
    return Statement(form, (Constraint(high.bound - low.bound, "=="),))


def lipschitz(p: Problem, c: Curvature, x: Vector, y: Vector, squared: bool) -> Statement:
    """With curvature between −L and L, ‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖. Add `interpolation` to its mirror image."""
    require(c.side > 0 and Curvature(-1, -c.bound) in p.curvatures, "the bound is one-sided")
    size, factor = (square, c.bound**2) if squared else (p.norm, c.bound)
    return Statement(size(x - y).scaled(factor) - size(gradient(x) - gradient(y)))


def minimum(p: Problem, best: Atom, x: Vector) -> Statement:
    require(best in p.minimizers, "not a minimiser")
    return Statement(value(x) - value(Vector.of(best)))


def gap(p: Problem, high: Curvature, best: Atom, x: Vector) -> Statement:
    """‖∇f(x)‖² ≤ 2β(f(x) − f*): for β > 0, f* ≤ f(x − ∇f(x)/β). Otherwise f is concave, so constant."""
    require(high.side > 0, "not an upper bound")
    return Statement(minimum(p, best, x).form.scaled(high.bound * 2) - square(gradient(x)))


def taylor(p: Problem, z: Atom, side: int) -> Statement:
    """What defines the intermediate point z of x and y: D(x, y) = ½⟨y − x, ∇²f(z)(y − x)⟩."""
    require(z.kind == "between", "not an intermediate point")
    x, y = z.args
    form = value(y) - value(x) - inner(gradient(x) + forms.hessian(Vector.of(z), y - x).scaled(HALF), y - x)
    return Statement(form if side > 0 else -form)


def segment(p: Problem, z: Atom) -> Statement:
    """The intermediate point z of x and y lies between them, so ⟨z − x, y − z⟩ ≥ 0."""
    require(z.kind == "between", "not an intermediate point")
    return Statement(inner(Vector.of(z) - z.args[0], z.args[1] - Vector.of(z)))


def hessian(p: Problem, c: Curvature, x: Vector, v: Vector) -> Statement:
    """A bound on curvature bounds the Hessian's quadratic form."""
    return Statement((square(v).scaled(c.bound) - inner(v, forms.hessian(x, v))).scaled(c.side))


def spectrum(p: Problem, low: Curvature, high: Curvature, x: Vector, v: Vector) -> Statement:
    """The eigenvalues of H = ∇²f(x) lie between the bounds, so (H − low)(high − H) is positive semidefinite."""
    image = forms.hessian(x, v)
    return Statement(inner(image - v.scaled(low.bound), v.scaled(high.bound) - image))


def valley(p: Problem, best: Atom, v: Vector) -> Statement:
    """At a minimiser the Hessian is positive semidefinite."""
    require(best in p.minimizers, "not a minimiser")
    return Statement(inner(v, forms.hessian(Vector.of(best), v)))


def cauchy(p: Problem, u: Vector, v: Vector, squared: bool) -> Statement:
    both = inner(u, v)
    return Statement(square(u) * square(v) - both * both if squared else p.norm(u) * p.norm(v) - both)


def triangle(p: Problem, *sides: Vector) -> Statement:
    whole = Vector.total((1, side) for side in sides)
    return Statement(Form.total((1, p.norm(side)) for side in sides) - p.norm(whole))


def size(p: Problem, a: Atom) -> Statement:
    require(a.kind in ("norm", "abs", "root"), "it may be negative")
    return Statement(Form.of(a))


def given(p: Problem, known: Inequality) -> Statement:
    require(known in p.given, "that is not assumed")
    return Statement(known.form, strict=known.strict)


def vanishing(p: Problem, known: Inequality, u: Vector, v: Vector) -> Statement:
    """A vector that is known to be zero is orthogonal to every other."""
    require(u, "no vector")
    form, (key, c) = given(p, known).form, next(iter(square(u).terms.items()))
    require(key in form.terms and form == square(u).scaled(form.terms[key] / c), "not a multiple of its square")
    return Statement(inner(u, v), (Constraint(-form.terms[key] / c, ">"),))


def product(p: Problem, first: Fact, second: Fact) -> Statement:
    a, b = first.state(p), second.state(p)
    return Statement(a.form * b.form, a.provided + b.provided)


_OF_F = (tangent, chord, interpolation, quadratic, lipschitz, minimum, gap, taylor, segment, hessian, spectrum, valley)
FACTS: dict[str, Callable[..., Statement]] = {
    fact.__name__: fact for fact in (*_OF_F, cauchy, triangle, size, given, vanishing, product)
}
