"""The inequalities that a certificate may combine. Everything a proof about f rests on is in this file.

Write D(x, y) = f(y) − f(x) − ⟨∇f(x), y − x⟩. For a differentiable f, `c/2·‖x‖² − f` is convex exactly when
D(x, y) ≤ c/2·‖y − x‖² for all x and y, and `f − c/2·‖x‖²` when the opposite holds. This is so for any real c.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector, gradient, inner, square, value
from symgd.kernel.gram.problems import Problem, Rejected
from symgd.kernel.gram.ratios import HALF, ZERO, Ratio
from symgd.kernel.gram.regions import Constraint, Region
from symgd.kernel.gram.setting import LIPSCHITZ, MINIMALITY, NORMS, TAYLOR, Curvature, Known
from symgd.wording.gram.notation import Names, weighted


@dataclass(frozen=True)
class Fact:
    """A rule of this module, by name, and its arguments."""

    rule: str
    args: tuple[Any, ...]

    def state(self, problem: Problem) -> Statement:
        return _RULES[self.rule](problem, *self.args)


@dataclass(frozen=True)
class Statement:
    """`form >= 0` wherever the parameters have the signs in `provided`."""

    form: Form
    words: Callable[[Names], str]
    cost: int = 1
    """How many facts it counts as: one for each assumption on f or theorem that it needs."""
    provided: Region = ()
    strict: bool = False


def _require(condition: object) -> None:
    if not condition:
        raise Rejected("a fact is used without its hypothesis")


def _excess(x: Vector, y: Vector, c: Ratio) -> Form:
    """D(x, y) − c/2·‖y − x‖²."""
    step = y - x
    return value(y) - value(x) - inner(gradient(x) + step.scaled(c / 2), step)


def tangent(p: Problem, c: Curvature, x: Vector, y: Vector) -> Statement:
    """The value at y against the parabola that touches f at x."""
    _require(c in p.curvatures)

    def words(n: Names) -> str:
        relation = "<=" if c.side > 0 else ">="
        return f"f({n.vector(y)}) {relation} {_parabola(n, x, y, c.bound)}   [{c.reason}]"

    return Statement(_excess(x, y, c.bound).scaled(-c.side), words)


def chord(p: Problem, c: Curvature, x: Vector, y: Vector, share: Ratio) -> Statement:
    """The definition of convexity, for `f − c/2·‖x‖²` or its negative."""
    _require(c in p.curvatures)
    middle = x.scaled(share) + y.scaled(1 - share)
    sag = value(x).scaled(share) + value(y).scaled(1 - share) - value(middle)
    form = (sag - square(x - y).scaled(c.bound * share * (1 - share) / 2)).scaled(-c.side)
    words = _plainly(form, f"{c.reason}, on a chord")
    return Statement(form, words, provided=(Constraint(share, ">="), Constraint(1 - share, ">=")))


def interpolation(p: Problem, low: Curvature, high: Curvature, x: Vector, y: Vector) -> Statement:
    """h = f − low/2·‖x‖² is convex and L-smooth for L = high − low, so L·D_h(x, y) ≥ ½‖∇h(y) − ∇h(x)‖².

    For L > 0, compare both bounds on h at y − (∇h(y) − ∇h(x))/L. For L = 0, h is affine and both sides vanish.
    """
    _require(low in p.curvatures and high in p.curvatures and low.side < high.side)
    change = gradient(y) - gradient(x) - (y - x).scaled(low.bound)
    form = Form.total([(high.bound - low.bound, _excess(x, y, low.bound)), (-HALF, square(change))])

    def words(n: Names) -> str:
        sag = weighted(high.bound - low.bound, f"(f({n.vector(y)}) - ({_parabola(n, x, y, low.bound)}))")
        return f"{sag} >= ||{n.vector(change)}||^2/2   [{_both(low, high)}]"

    return Statement(form, words, cost=2)


def quadratic(p: Problem, low: Curvature, high: Curvature, x: Vector, y: Vector, v: Vector) -> Statement:
    """Where the two bounds meet, f is a quadratic, and ∇f(y) − ∇f(x) = low·(y − x)."""
    _require(low in p.curvatures and high in p.curvatures and low.side < high.side)
    form = inner(gradient(y) - gradient(x) - (y - x).scaled(low.bound), v)
    return Statement(form, _plainly(form, "f is a quadratic"), 2, (Constraint(high.bound - low.bound, "=="),))


def lipschitz(p: Problem, c: Curvature, x: Vector, y: Vector, squared: bool) -> Statement:
    """‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖, or its square."""
    _require(c in p.curvatures and c.reason == LIPSCHITZ and c.side > 0)
    size, factor = (square, c.bound**2) if squared else (p.norm, c.bound)
    form = size(x - y).scaled(factor) - size(gradient(x) - gradient(y))

    def words(n: Names) -> str:
        change, raised = n.vector(gradient(x) - gradient(y)), "^2" if squared else ""
        return f"||{change}||{raised} <= {weighted(factor, f'||{_difference(n, x, y)}||{raised}')}   [{c.reason}]"

    return Statement(form, words)


def minimum(p: Problem, best: Atom, x: Vector) -> Statement:
    _require(best in p.minimizers and MINIMALITY in p.reasons)
    return Statement(
        value(x) - value(Vector.of(best)), lambda n: f"f({n.vector(x)}) >= f({n.atom(best)})   [minimality]"
    )


def gap(p: Problem, high: Curvature, best: Atom, x: Vector) -> Statement:
    """‖∇f(x)‖² ≤ 2β(f(x) − f*): for β > 0, f* ≤ f(x − ∇f(x)/β). Otherwise f is concave, so constant."""
    _require(best in p.minimizers and MINIMALITY in p.reasons and high in p.curvatures and high.side > 0)
    form = (value(x) - value(Vector.of(best))).scaled(high.bound * 2) - square(gradient(x))

    def words(n: Names) -> str:
        above = weighted(high.bound * 2, f"(f({n.vector(x)}) - f({n.atom(best)}))")
        return f"||grad f({n.vector(x)})||^2 <= {above}   [{high.reason} and minimality]"

    return Statement(form, words, cost=2)


def taylor(p: Problem, z: Atom, side: int) -> Statement:
    """What defines the intermediate point z of x and y: D(x, y) = ½⟨y − x, ∇²f(z)(y − x)⟩."""
    _require(z.kind == "between" and TAYLOR in p.reasons)
    x, y = z.args
    form = value(y) - value(x) - inner(gradient(x) + forms.hessian(Vector.of(z), y - x).scaled(HALF), y - x)

    def words(n: Names) -> str:
        step, relation = _difference(n, y, x), ">=" if side > 0 else "<="
        bend = f"<{step}, hess f({n.atom(z)})*({step})>/2"
        return f"f({n.vector(y)}) {relation} {_parabola(n, x, y, ZERO)} + {bend}   [{TAYLOR}]"

    return Statement(form if side > 0 else -form, words)


def hessian(p: Problem, c: Curvature, x: Vector, v: Vector) -> Statement:
    """A bound on curvature bounds the Hessian's quadratic form. Only a twice differentiable f has Hessian atoms."""
    _require(c in p.curvatures)
    form = (square(v).scaled(c.bound) - inner(v, forms.hessian(x, v))).scaled(c.side)

    def words(n: Names) -> str:
        d, relation = n.vector(v), "<=" if c.side > 0 else ">="
        return f"<{d}, hess f({n.vector(x)})*({d})> {relation} {weighted(c.bound, f'||{d}||^2')}   [{c.reason}]"

    return Statement(form, words)


def spectrum(p: Problem, low: Curvature, high: Curvature, x: Vector, v: Vector) -> Statement:
    """The eigenvalues of H = ∇²f(x) lie between the bounds, so (H − low)(high − H) is positive semidefinite."""
    _require(low in p.curvatures and high in p.curvatures and low.side < high.side)
    image = forms.hessian(x, v)
    form = inner(image - v.scaled(low.bound), v.scaled(high.bound) - image)
    return Statement(form, _plainly(form, _both(low, high)), cost=1 if low.reason == high.reason else 2)


def valley(p: Problem, best: Atom, v: Vector) -> Statement:
    """At a minimiser the Hessian is positive semidefinite."""
    _require(best in p.minimizers and MINIMALITY in p.reasons)
    form = inner(v, forms.hessian(Vector.of(best), v))
    return Statement(form, _plainly(form, MINIMALITY))


def segment(p: Problem, z: Atom) -> Statement:
    """The intermediate point z of x and y lies between them, so ⟨z − x, y − z⟩ ≥ 0."""
    _require(z.kind == "between" and TAYLOR in p.reasons)
    form = inner(Vector.of(z) - z.args[0], z.args[1] - Vector.of(z))
    return Statement(form, _plainly(form, TAYLOR))


def cauchy(p: Problem, u: Vector, v: Vector, squared: bool) -> Statement:
    _require(NORMS in p.reasons)
    product = inner(u, v)
    form = square(u) * square(v) - product * product if squared else p.norm(u) * p.norm(v) - product

    def words(n: Names) -> str:
        a, b, raised = n.vector(u), n.vector(v), "^2" if squared else ""
        return f"<{a}, {b}>{raised} <= ||{a}||{raised}*||{b}||{raised}   [Cauchy-Schwarz]"

    return Statement(form, words)


def triangle(p: Problem, *sides: Vector) -> Statement:
    _require(NORMS in p.reasons)
    whole = Vector.total((1, side) for side in sides)

    def words(n: Names) -> str:
        return f"||{n.vector(whole)}|| <= {' + '.join(f'||{n.vector(v)}||' for v in sides)}   [triangle inequality]"

    return Statement(Form.total((1, p.norm(side)) for side in sides) - p.norm(whole), words)


def size(p: Problem, a: Atom) -> Statement:
    """A norm, an absolute value or a square root is not negative."""
    _require(a.kind in ("norm", "abs", "root"))
    return Statement(Form.of(a), lambda n: f"{n.atom(a)} >= 0")


def given(p: Problem, known: Known) -> Statement:
    _require(known in p.given)
    form, strict = known.inequality.form, known.inequality.strict
    return Statement(form, _plainly(form, known.label, strict), known.cost, strict=strict)


def vanishing(p: Problem, known: Known, u: Vector, v: Vector) -> Statement:
    """A vector that is known to be zero is orthogonal to every other."""
    _require(known in p.given and u and (squared := square(u)))
    key = next(iter(squared.terms))
    _require(key in known.inequality.form.terms)
    factor = -known.inequality.form.terms[key] / squared.terms[key]
    _require(known.inequality.form == squared.scaled(-factor))
    return Statement(inner(u, v), _plainly(inner(u, v), known.label), known.cost, (Constraint(factor, ">"),))


def product(p: Problem, first: Fact, second: Fact) -> Statement:
    a, b = first.state(p), second.state(p)
    cost = max(1, sum(s.cost for f, s in ((first, a), (second, b)) if f.rule != "size"))
    return Statement(a.form * b.form, lambda n: f"({a.words(n)}) times ({b.words(n)})", cost, a.provided + b.provided)


def _plainly(form: Form, reason: str, strict: bool = False) -> Callable[[Names], str]:
    return lambda n: f"{n.form(form)} {'>' if strict else '>='} 0   [{reason}]"


def _parabola(n: Names, x: Vector, y: Vector, c: Ratio) -> str:
    step = _difference(n, y, x)
    slope = [f"<grad f({n.vector(x)}), {step}>"] if gradient(x) else []
    bend = [weighted(c / 2, f"||{step}||^2")] if c else []
    return " + ".join([f"f({n.vector(x)})", *slope, *bend]).replace("+ -", "- ")


def _difference(n: Names, y: Vector, x: Vector) -> str:
    subtracted = n.vector(x)
    return f"{n.vector(y)} - " + (subtracted if x in n.vectors or x.single else f"({subtracted})")


def _both(low: Curvature, high: Curvature) -> str:
    return low.reason if low.reason == high.reason else f"{high.reason} and {low.reason}"


_RULES: dict[str, Callable[..., Statement]] = {
    rule.__name__: rule
    for rule in (
        *(tangent, chord, interpolation, quadratic, lipschitz, minimum, gap, taylor, hessian),
        *(spectrum, valley, segment, cauchy, triangle, size, given, vanishing, product),
    )
}
