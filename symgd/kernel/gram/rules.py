"""The rules that prove an inequality in Gram form. A certificate shows it as a sum of squares and of facts, on which
all that is proved about f rests. The other rules reduce it to others, with the premises that carry the argument first.

Write D(x, y) = f(y) − f(x) − ⟨∇f(x), y − x⟩. For a differentiable f, `c/2·‖x‖² − f` is convex exactly when
D(x, y) ≤ c/2·‖y − x‖² for all x and y, and `f − c/2·‖x‖²` when the opposite holds. This is so for any real c.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import (
    admitted,
    defined,
    require_existing,
    require_meaningful,
    require_statement,
    size,
)
from symgd.kernel.gram.forms import BOUND, Atom, F, Form, Vector, inner, square
from symgd.kernel.gram.problems import Problem, absorbed, pose
from symgd.kernel.gram.ratios import HALF, ZERO, Named, Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Region, Satisfied, at_every_index, covering, implied
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require


class Said(NamedTuple):
    """`form >= 0` wherever the parameters have the signs in `provided`."""

    form: Form
    provided: Region = ()
    strict: bool = False


class Fact(Record):
    """One of the inequalities in `state`, by name, and its arguments."""

    rule: str
    args: tuple[Curvature | Inequality | Vector | Atom | Ratio | Fact | bool | int, ...]

    def state(self, p: Problem) -> Said:
        said = self._said(p)
        return said._replace(form=absorbed(said.form, p.held)) if p.held and self.rule != "given" else said

    def _said(self, p: Problem) -> Said:
        """Each bound on curvature must be assumed. Of two, the first is a lower one and the second an upper one."""
        bounds, minimizers = [c for c in self.args if isinstance(c, Curvature)], p.setting.minimizers
        require(all(c in p.curvatures for c in bounds), "no such bound is assumed")
        require(len(bounds) < 2 or bounds[0].side < bounds[1].side, "not a lower and an upper bound")
        fn, *others = {c.of for c in bounds} or [F]
        require(not others, "the bounds are on different functions")
        value, gradient = partial(forms.value, fn=fn), partial(forms.gradient, fn=fn)
        hessian = partial(forms.hessian, fn=fn)
        use: tuple[Any, ...] = (self.rule, *self.args)
        match use:
            case "tangent", c, x, y:  # The value at y against the parabola that touches f at x.
                return Said(_excess(x, y, c).scaled(-c.side))
            case "chord", c, x, y, share:  # The definition of convexity, for `f − c/2·‖x‖²` or its negative.
                middle = x.scaled(share) + y.scaled(1 - share)
                sag = value(x).scaled(share) + value(y).scaled(1 - share) - value(middle)
                form = (sag - square(x - y).scaled(c.bound * share * (1 - share) / 2)).scaled(-c.side)
                return Said(form, (Constraint(share, ">="), Constraint(1 - share, ">=")))
            case "interpolation", low, high, x, y:
                # h = f − low/2·‖x‖² is convex and L-smooth for L = high − low, so L·D_h(x, y) ≥ ½‖∇h(y) − ∇h(x)‖².
                # For L > 0, compare both bounds on h at y − (∇h(y) − ∇h(x))/L. For L = 0, both sides vanish.
                change, width = gradient(y) - gradient(x) - (y - x).scaled(low.bound), high.bound - low.bound
                return Said(Form.total([(width, _excess(x, y, low)), (-HALF, square(change))]))
            case "quadratic", low, high, x, y, v:  # Where the two bounds meet, ∇f(y) − ∇f(x) = low·(y − x).
                form = inner(gradient(y) - gradient(x) - (y - x).scaled(low.bound), v)
                return Said(form, (Constraint(high.bound - low.bound, "=="),))
            case "lipschitz", c, x, y, squared if c.side > 0 and Curvature(-1, -c.bound, fn) in p.curvatures:
                # With curvature between −L and L, ‖∇f(x) − ∇f(y)‖ ≤ L‖x − y‖. Add `interpolation` to its mirror image.
                measure, factor = (square, c.bound**2) if squared else (p.norm, c.bound)
                return Said(measure(x - y).scaled(factor) - measure(gradient(x) - gradient(y)))
            case "minimum", best, x if best in minimizers:
                return Said(value(x) - value(Vector.of(best)))
            case "gap", high, best, x if high.side > 0 and best in minimizers and fn is F:
                # ‖∇f(x)‖² ≤ 2β(f(x) − f*): for β > 0, f* ≤ f(x − ∇f(x)/β). Otherwise f is concave, so constant.
                return Said((value(x) - value(Vector.of(best))).scaled(high.bound * 2) - square(gradient(x)))
            case "taylor", Atom(kind="between", args=(x, y)) as z, side:
                # What defines the intermediate point z of x and y: D(x, y) = ½⟨y − x, ∇²f(z)(y − x)⟩.
                form = value(y) - value(x) - inner(gradient(x) + hessian(Vector.of(z), y - x).scaled(HALF), y - x)
                return Said(form if side > 0 else -form)
            case "segment", Atom(kind="between", args=(x, y)) as z:  # It lies between them, so ⟨z − x, y − z⟩ ≥ 0.
                return Said(inner(Vector.of(z) - x, y - Vector.of(z)))
            case "hessian", c, x, v:  # A bound on curvature bounds the Hessian's quadratic form.
                return Said((square(v).scaled(c.bound) - inner(v, hessian(x, v))).scaled(c.side))
            case "spectrum", low, high, x, v:  # With H = ∇²f(x), (H − low)(high − H) is positive semidefinite.
                image = hessian(x, v)
                return Said(inner(image - v.scaled(low.bound), v.scaled(high.bound) - image))
            case "valley", best, v if best in minimizers:  # At a minimiser the Hessian is positive semidefinite.
                return Said(inner(v, hessian(Vector.of(best), v)))
            case "cauchy", u, v, squared:
                both = inner(u, v)
                return Said(square(u) * square(v) - both * both if squared else p.norm(u) * p.norm(v) - both)
            case "triangle", *sides:
                whole = Vector.total((1, side) for side in sides)
                return Said(Form.total((1, p.norm(side)) for side in sides) - p.norm(whole))
            case "size", Atom(kind="norm" | "abs" | "root") as a:
                return Said(Form.of(a))
            case "given", known if known in p.given:
                return Said(known.form, strict=known.strict)
            case "vanishing", known, u, v if known in p.given and u:  # A vector that is zero is orthogonal to all.
                key, c = next(iter(square(u).terms.items()))
                multiple = known.form.terms.get(key, ZERO) / c
                require(multiple and known.form == square(u).scaled(multiple), "not a multiple of its square")
                return Said(inner(u, v), (Constraint(-multiple, ">"),))
            case "product", first, second:
                one, other = first.state(p), second.state(p)
                return Said(one.form * other.form, one.provided + other.provided)
        raise Rejected("no such fact holds here")


def _excess(x: Vector, y: Vector, c: Curvature) -> Form:
    """D(x, y) − c/2·‖y − x‖²."""
    step = y - x
    return forms.value(y, c.of) - forms.value(x, c.of) - inner(forms.gradient(x, c.of) + step.scaled(c.bound / 2), step)


class Certificate(Record):
    """goal = Σ multiplier·fact + Σ weight·square + a function of the parameters, as an identity."""

    facts: tuple[tuple[Ratio, Fact], ...] = ()
    squares: tuple[tuple[Ratio, Vector | Form], ...] = ()
    """Each is a squared norm, or the square of a polynomial in the scalars."""
    where: tuple[tuple[Named | str, Ratio], ...] = ()
    """Parameters to replace first, one after another. The certificate then speaks only of those values."""
    signs: Region = ()
    """Those by which absolute values are taken away."""


@lru_cache(maxsize=64)
def identity(problem: Problem, certificate: Certificate) -> tuple[Problem, Ratio, Region]:
    """The problem with the parameters replaced, the function of them that is left, and where this proves the goal."""
    posed, problem = problem, replace(problem, known=certificate.signs)
    for name, ratio in certificate.where:
        require(isinstance(name, Named) or name > BOUND, "that is not a parameter")
        require_meaningful(problem.setting, Ratio.symbol(name), ratio)
        problem = problem.where(name, ratio, certificate.signs)
    stated = [(m, fact.state(problem)) for m, fact in certificate.facts]
    parts = [(m, s.form) for m, s in stated]
    parts += [(w, forms.square(s) if isinstance(s, Vector) else s * s) for w, s in certificate.squares]
    if (rest := (problem.goal.form - Form.total(parts)).ratio) is None:
        raise Rejected("the parts do not add up to the goal")

    valid = [Constraint(Ratio.symbol(name) - ratio, "==") for name, ratio in certificate.where]
    valid += [Constraint(m, ">=") for m in (*(m for m, _ in parts), rest)]
    valid += [*certificate.signs, *(sign for _, s in stated for sign in s.provided)]
    if problem.goal.strict:
        valid.append(Constraint(sum((m for m, s in stated if s.strict), rest), ">"))
    # An identity of rational functions holds where all in it is defined. A member or a sum that is not may be anything.
    used = [part for _, part in (*certificate.facts, *certificate.squares, *parts)]
    inside = list(forms.walk(*used, closed=True))
    valid += [Constraint(c.denominator, "!=") for c in inside if isinstance(c, Ratio) and c.bottom is not None]
    _require_present([posed, problem], *used, certificate.where, certificate.signs)
    return problem, rest, tuple(dict.fromkeys(valid))


def _require_present(problems: list[Problem], *parts: Any) -> None:
    """A root or a call has a value if a problem holds it already."""
    for a in forms.atoms_in(*parts, closed=True):
        require_existing(problems[0].setting, a)
        present = forms.walk(*((p.goal, p.given, p.region, p.curvatures) for p in problems), closed=True)
        require(a.kind not in ("root", "call") or a in present, "it may be undefined")


class Certificates(Rule):
    """Regions that cover the allowed parameters, each with a certificate that is valid all over it.

    The goal is first unfolded down to the `floors`, with the help of the `signs`.
    """

    cases: tuple[tuple[Region, Certificate], ...]
    floors: tuple[Ratio, ...] = ()
    signs: Region = ()

    def premises(self, claim: Entailed) -> list[Claim]:
        require(len(claim.goals) == 1, "not one inequality")
        problem = pose(claim.setting, claim.goals[0], self.signs, self.floors)
        _require_present([problem], self.signs, *(region for region, _ in self.cases))
        require(not any(floor.held for floor in self.floors), "not an index")
        needed = implied(claim.setting.region, (*self.signs, *(Constraint(floor, ">=") for floor in self.floors)))
        for region, certificate in self.cases:
            *_, valid = identity(problem, certificate)
            needed += implied(problem.region + region, valid)
        return [*needed, *covering(problem.region, [region for region, _ in self.cases])]


class WellDefined(Rule):
    """A comparison follows if it is defined, and true if defined."""

    def premises(self, claim: Follows) -> Iterator[Claim]:
        require_statement(claim)
        setting, needs = claim.setting, [need for need in claim.needs if isinstance(need, Inequality)]
        yield Entailed(setting, claim.parts)
        yield from (Entailed(setting, (need,)) for need in needs)
        signs = [need for need in claim.needs if isinstance(need, Constraint) and not need.ratio.held]
        yield from at_every_index(setting.region, signs)
        yield from (Satisfied(setting, need) for need in claim.needs if need not in (*needs, *signs, *setting.signs))
        yield from defined(setting, claim.left, claim.right, *needs)


class Directions(Rule):
    """An equation is two inequalities."""

    def premises(self, claim: Entailed) -> list[Claim]:
        return [Entailed(claim.setting, (goal,)) for goal in claim.goals]


class Squaring(Rule):
    """B ≥ A follows from B ≥ 0 and B² ≥ A²."""

    larger: Form

    def premises(self, claim: Entailed) -> list[Claim]:
        require(len(claim.goals) == 1, "not one inequality")
        setting, smaller = claim.setting, self.larger - claim.goals[0].form
        squared = Inequality(self.larger * self.larger - smaller * smaller, claim.goals[0].strict)
        goals = (Entailed(setting, (goal,)) for goal in (Inequality(self.larger), squared))
        return [*goals, *defined(setting, self.larger, old=claim.goals)]


class EitherSign(Rule):
    """Two cases, by the sign inside an absolute value."""

    absolute: Atom

    def premises(self, claim: Entailed) -> list[Claim]:
        require(self.absolute.kind == "abs", "that is not an absolute value")
        setting, inside, cases = claim.setting, self.absolute.args[0], []
        for signed in (inside, -inside):
            case = setting.supposing(Inequality(signed).plain)
            cases.append(Entailed(case, tuple(map(Substitution(atoms={self.absolute: signed}), claim.goals))))
        return [*cases, *defined(setting, inside, old=claim.goals)]


class Induction(Rule):
    """On a whole number about which nothing is assumed but its least value."""

    name: str

    def premises(self, claim: Entailed) -> list[Entailed]:
        setting, name = claim.setting, self.name
        is_free = name in setting.integers and name not in setting.pinned
        require(is_free, f"induction needs a whole number that is free to grow, and the assumptions fix {name}")
        indices = Ratio.of(setting.integers[name]), Ratio.symbol(name) + 1
        first, following = (tuple(map(Substitution({name: index}), claim.goals)) for index in indices)
        return [Entailed(setting, first), Entailed(setting.supposing(*claim.goals), following)]


class Lemma(Record):
    """A result, at these values of some whole numbers and points about which it assumes nothing."""

    claim: Follows | Satisfied
    indices: tuple[tuple[str, Ratio], ...] = ()
    points: tuple[tuple[Atom, Vector], ...] = ()

    @property
    def parts(self) -> tuple[Any, ...]:
        change = Substitution(dict(self.indices), dict(self.points))
        return tuple(map(change, self.claim.parts)) if self.indices or self.points else self.claim.parts

    def needs(self, goal: Entailed | Satisfied) -> list[Claim]:
        """Premises for: these values make another model of the result's setting."""
        setting, own = goal.setting, self.claim.setting
        is_alike = own.bare() == replace(setting.bare(), integers=own.integers)
        has_all = own.integers.items() <= setting.integers.items() and {*own.statements} <= {*setting.statements}
        require(is_alike and has_all, "the lemma assumes more")
        require(not any(name in own.pinned for name, _ in (*self.indices, *self.points)), "the name is not arbitrary")
        require(all(a.kind == "point" for a, _ in self.points), "not a point")
        require(all(name in own.integers for name, _ in self.indices), "not an index")
        if not (self.indices or self.points):
            return []
        for pair in self.points:
            size(setting, *pair)
        whole = admitted(setting, self.claim.parts, dict(self.indices))
        return [*whole, *defined(setting, self.indices, self.points, old=getattr(goal, "goals", ()))]


class Lemmas(Rule):
    """What follows from the same assumptions, or from fewer, may be assumed."""

    lemmas: tuple[Lemma, ...]

    def premises(self, claim: Entailed | Satisfied) -> list[Claim]:
        needs = [need for lemma in self.lemmas for need in (lemma.claim, *lemma.needs(claim))]
        knowing = claim.setting.supposing(*(part for lemma in self.lemmas for part in lemma.parts))
        return [replace(claim, setting=knowing), *needs]
