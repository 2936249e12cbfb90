"""A claim about sequences, sums and powers is posed as one about finitely many points. A certificate shows that as a
sum of squares and of facts, on which all that is proved about f rests.

Whatever depends on a sign is done only if that sign is in `known`. It is for the rule to make those its premises.

Write D(x, y) = f(y) − f(x) − ⟨∇f(x), y − x⟩. For a differentiable f, `c/2·‖x‖² − f` is convex exactly when
D(x, y) ≤ c/2·‖y − x‖² for all x and y, and `f − c/2·‖x‖²` when the opposite holds. This is so for any real c.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self

from symgd.core.exceptions import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import require_existing, require_meaningful
from symgd.kernel.gram.forms import BOUND, INDEXED, MEANS, Atom, F, Form, Vector, inner, square
from symgd.kernel.gram.ratios import HALF, ONE, ZERO, Named, Ratio
from symgd.kernel.gram.setting import Entailed, Region, Setting, covering, implied
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality
from symgd.kernel.gram.substitution import Substitution, opened, series
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require

MAX_UNFOLDING = 60
Known = Container[Constraint]


class Problem(Record):
    """Show the goal on the whole region. No definition is left to unfold."""

    setting: Setting
    goal: Inequality
    region: Region
    curvatures: tuple[Curvature, ...]
    given: tuple[Inequality, ...]
    """The assumed inequalities in their order, and then what absolute values, minima and held atoms satisfy."""
    held: frozenset[Atom]
    """The atoms that stand as parameters."""
    known: Known = field(default=(), compare=False)

    def change(self, name: str, value: Ratio) -> Substitution:
        """An index stays as it is if the value, such as the square of a root, would not look whole."""
        atoms = forms.atoms_in(self.goal, self.given, closed=True) if value.held else ()
        return Substitution({name: value}, {a: forms.alone(a) for a in atoms if a.kind in INDEXED}, opaque=True)

    def where(self, name: str, value: Ratio, known: Known) -> Self:
        """The problem where a parameter has this value."""
        change, tidy = self.change(name, value), Unfolding({}, known, opaque=True)
        goal, *given = (tidy(change(part)) for part in (self.goal, *self.given))
        region = tuple(Constraint(change(s.ratio), s.relation) for s in self.region)
        curvatures = tuple(replace(c, bound=change(c.bound)) for c in self.curvatures)
        return replace(self, goal=goal, region=region, curvatures=curvatures, given=tuple(given), known=known)

    def norm(self, v: Vector) -> Form:
        return absorbed(Unfolding({}, self.known, opaque=True)(forms.norm(v)), self.held)


def absorbed(form: Form, held: Container[Atom]) -> Form:
    """With these atoms moved from the monomials to the coefficients."""
    parts = ((tuple(a for a in m if a not in held), tuple(a for a in m if a in held), c) for m, c in form.terms.items())
    return Form((kept, forms.held(Form([(moved, c)])) if moved else c) for kept, moved, c in parts)


def split_index(index: Ratio) -> tuple[Ratio, int]:
    """An index as its part that depends on parameters, and its offset."""
    offset = next((int(c) for names, c in index.terms() if not names), 0)
    return index - offset, offset


def _can_open(body: Any, index: Ratio, known: Known) -> bool:
    """A power in the body is written at n - 1 as a quotient, so its base must then not be 0."""
    lowered = forms.atoms_in(body) if any(c < 0 for _, c in index.terms()) else ()
    bases = (a.args[0] for a in lowered if a.kind == "power" and a.args[1].startswith(BOUND))
    return all(BOUND not in "".join(forms.free_in(q)) and Constraint(q, "!=") in known for q in bases)


class Unfolding(Substitution):
    """Rewrites a form to one that is equal to it wherever the signs in `known` hold and no floor is negative.

    Members of sequences, and sums, are unfolded down to the floor from which their index differs by a number.
    Absolute values of known sign go. Each power is held.
    """

    def __init__(
        self, sequences: Mapping[str, Any], known: Known, floors: Iterable[Ratio] = (), opaque: bool = False
    ) -> None:
        super().__init__(opaque=opaque)
        self.sequences, self.known, self.floors = sequences, known, dict(map(split_index, (*floors, ZERO)))
        self.powers: dict[str, Atom] = {}

    def _above_floor(self, index: Ratio, step: Any = None) -> bool:
        moving, offset = split_index(index)
        if (height := offset - self.floors.get(moving, offset)) > MAX_UNFOLDING:
            raise LimitError(f"a sequence or sum is written out for at most {MAX_UNFOLDING} steps; use induction")
        return height > 0 and _can_open(step, index - 1, self.known)

    def rebuild(self, a: Atom) -> Any:
        if a.kind == "image" and a.args[0].kind == "iterated" and self._above_floor((m := a.args[0]).args[1]):
            once, rest = (forms.atom("iterated", m.args[0], k) for k in (ONE, m.args[1] - 1))
            return self(forms.image(once, forms.image(rest, Vector.of(a.args[1]))))
        if a.kind in INDEXED and a.kind != "iterated":
            first, last = a.args[0], a.args[1] - 1
            step = first if a.kind in ("sum", "total") else self.sequences.get(first)
            if step is not None and self._above_floor(a.args[1], step):
                following = opened(step, last) + series(step, last) if step is first else opened(step, last)
                return self(Form.of(following) if a.kind == "number" else following)
            return forms.alone(a) if a.args[1] or isinstance(first, str) else type(first)()
        if a.kind == "power":
            self.powers[a.name] = a
            return Form.of(Ratio.symbol(a.name))
        rebuilt = super().rebuild(a)
        if a.kind in ("norm", *MEANS) and rebuilt != forms.alone(a):
            return self(rebuilt)
        if a.kind == "abs" and forms.OUTCOME not in a.free and (inside := self(a.args[0]).ratio) is not None:
            return next((Form.of(s) for s in (inside, -inside) if Constraint(s, ">=") in self.known), rebuilt)
        return rebuilt

    def power_signs(self) -> Region:
        """Powers of bases that are not negative, with one exponent, are in the same order as their bases and 1.
        Any such powers multiply as their bases do."""
        signs = []
        for name, a in self.powers.items():
            p, base = Ratio.symbol(name), a.args[0]
            if Constraint(base, ">=") in self.known:
                signs.append(Constraint(p, ">" if Constraint(base, ">") in self.known else ">="))
                others = [(Ratio.symbol(n), b.args[0]) for n, b in self.powers.items() if b.args[1] == a.args[1]]
                larger = (q for q, c in (*others, (ONE, ONE)) if Constraint(c - base, ">=") in self.known)
                signs += [Constraint(q - p, ">=") for q in larger]
            bases = {b.args[0]: Ratio.symbol(n) for n, b in self.powers.items() if b.args[1] == a.args[1]} | {ONE: ONE}
            signs += [Constraint(p * q - bases[base * c], "==") for c, q in bases.items() if base * c in bases]
            if Constraint(base - 1, ">=") in self.known:
                signs.append(Constraint(p - 1, ">="))
        return tuple(sign for sign in signs if sign.ratio)


def pose(setting: Setting, goal: Inequality, known: Known, floors: Iterable[Ratio] = ()) -> Problem:
    """The finite problem whose truth gives the goal."""
    atoms = forms.atoms_in(goal, setting.assumed, closed=True)
    definitions = (Inequality(form) for a in atoms for form in _definition(a, known, setting.integers))
    unfold, curvatures = Unfolding(setting.sequences, known, floors), setting.curvatures
    goal, *given = map(unfold, (goal, *setting.assumed, *definitions))
    convex = [c.of for c in curvatures if c.side < 0 and Constraint(c.bound, ">=") in known]
    curvatures += tuple(Curvature(-1, ZERO, fn) for fn in convex)
    region = (*setting.region, *(unfold(sign) for sign in setting.region if sign.ratio.held), *unfold.power_signs())
    if any(a.kind == "call" for a in forms.atoms_in(goal, *given, region, closed=True)):
        region += tuple(sign for a in unfold.powers.values() for sign in _as_exponential(a, known))
    if held := to_hold(setting, goal, *given, region, curvatures):
        goal, *given = (replace(part, form=absorbed(part.form, held)) for part in (goal, *given))
        links = [_link(a, held) for a in held if a.kind not in (*forms.ALWAYS_HELD, "power")]
        given += [Inequality(side) for link in links if link.ratio is None for side in (link, -link)]
        region += tuple(Constraint(link.ratio, "==") for link in links if link.ratio)
        sizes = [a for a in held if a.kind in ("norm", "abs", "root") or (a.kind == "inner" and a.args[0] is a.args[1])]
        region += tuple(Constraint(Ratio.symbol(a.name), ">=") for a in sizes)
        draws = [(Ratio.symbol(a.name), a.args[3]) for a in held if a.kind == "draw"]
        region += tuple(Constraint(gap, ">=") for drawn, count in draws for gap in (drawn - 1, count - drawn))
    region += tuple(part.plain for part in given if part.form.ratio is not None and part.form.ratio.names)
    region, curvatures = tuple(dict.fromkeys(region)), tuple(dict.fromkeys(curvatures))
    return Problem(setting, goal, region, curvatures, tuple(given), frozenset(held), known)


def to_hold(setting: Setting, goal: Inequality, *others: Any) -> list[Atom]:
    """The atoms that are held already, and those that go with them: roots of numbers, and factors that are values."""
    ratios = (part for part in forms.walk(goal, *others, closed=True) if isinstance(part, Ratio))
    held = [name.atom for name in sorted({name for ratio in ratios for name in ratio.held})]
    held += [b for a in held if a.kind == "root" for b in a.args[0].atoms() if b.kind != "inner"]
    if any(a.kind in ("inner", "norm") for a in held):
        held += [a for monomial in goal.form.terms if monomial[1:] for a in monomial if a.kind == "value"]
    atoms = forms.atoms_in(goal, *others, closed=True)
    roots = (a for a in atoms if a.kind == "root" and {*a.args[0].atoms()} <= {*held})
    return list(dict.fromkeys(held + [a for a in roots if held or a.free & setting.integers.keys()]))


def _as_exponential(a: Atom, known: Known) -> Iterator[Constraint]:
    """qⁿ ≤ exp(n(q − 1)) for q ≥ 0, and qⁿ = exp(n·log q) for q > 0."""
    p, q, n = Ratio.symbol(a.name), a.args[0], Ratio.symbol(a.args[1])
    if Constraint(q, ">=") in known:
        yield Constraint(forms.held(forms.call("exp", n * (q - 1))) - p, ">=")
    if Constraint(q, ">") in known:
        yield Constraint(forms.held(forms.call("exp", n * forms.held(forms.call("log", q)))) - p, "==")


def _link(a: Atom, held: Container[Atom]) -> Form:
    """A form that is 0, which ties the name of a held atom to the others."""
    atom, name = Form.of(a), Form.of(Ratio.symbol(a.name))
    return absorbed(atom * atom, held) - name * name if a.kind in ("norm", "abs", "root") else atom - name


def _definition(a: Atom, known: Known, integers: Iterable[str]) -> Iterator[Form]:
    """Forms that are not negative: |s| ≥ ±s, and a minimum is at most the mean and each member."""
    if a.kind == "abs":
        yield from (Form.of(a) + signed for signed in (a.args[0], -a.args[0]))
    if a.kind == "least" and Constraint(a.args[1] - 1, ">=") in known:
        body, count = a.args
        yield series(body, count) - Form.of(a).scaled(count)
        named = (Ratio.symbol(name) - k for name in integers for k in (0, 1))
        among = (i for i in named if Constraint(count - 1 - i, ">=") in known and Constraint(i, ">=") in known)
        places = dict.fromkeys((ZERO, count - 1, *among))
        yield from (opened(body, i) - Form.of(a) for i in places if _can_open(body, i, known))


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
