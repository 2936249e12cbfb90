"""The way from a claim about sequences, sums and powers to one about finitely many points.

Whatever depends on a sign is done only if that sign is in `known`. It is for the rule to make those its premises.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import field, replace
from typing import Any, Self

from symgd.core.exceptions import LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import ALWAYS_HELD, BOUND, INDEXED, MEANS, OUTCOME, Atom, Form, Held, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Region, Setting
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality
from symgd.kernel.gram.substitution import Substitution, opened, series
from symgd.kernel.theorems import Record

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
        if a.kind == "abs" and OUTCOME not in a.free and (inside := self(a.args[0]).ratio) is not None:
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
        links = [_link(a, held) for a in held if a.kind not in (*ALWAYS_HELD, "power")]
        given += [Inequality(side) for link in links if link.ratio is None for side in (link, -link)]
        region += tuple(Constraint(link.ratio, "==") for link in links if link.ratio)
        region += tuple(Constraint(Ratio.symbol(a.name), ">=") for a in held if _is_a_size(a))
        draws = [(Ratio.symbol(a.name), a.args[3]) for a in held if a.kind == "draw"]
        region += tuple(Constraint(gap, ">=") for drawn, count in draws for gap in (drawn - 1, count - drawn))
    region += tuple(part.plain for part in given if part.form.ratio is not None and part.form.ratio.names)
    region, curvatures = tuple(dict.fromkeys(region)), tuple(dict.fromkeys(curvatures))
    return Problem(setting, goal, region, curvatures, tuple(given), frozenset(held), known)


def to_hold(setting: Setting, goal: Inequality, *others: Any) -> list[Atom]:
    """The atoms that are held already, and those that go with them: roots of numbers, and factors that are values."""
    held = [name.atom for name in sorted(forms.symbols(goal, *others)) if isinstance(name, Held)]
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


def _is_a_size(a: Atom) -> bool:
    return a.kind in ("norm", "abs", "root") or (a.kind == "inner" and a.args[0] is a.args[1])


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
