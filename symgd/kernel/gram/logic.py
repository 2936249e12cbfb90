"""The rules that reduce a claim to others: natural deduction, induction, and those for sums, means and equal things.
The premises that carry the argument come first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms, statements
from symgd.kernel.gram.definedness import admitted, defined, holding, require_meaningful, require_statement, size
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied, Setting, at_every_index
from symgd.kernel.gram.statements import Both, Constraint, Either, Every, Implies, Inequality, Some, Statement, Surely
from symgd.kernel.gram.substitution import Substitution, bound, mean, opened, series
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require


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


def _checked(claim: Satisfied, kind: type | None = None) -> tuple[Setting, Any]:
    require_statement(claim)
    require(kind is None or isinstance(claim.statement, kind), "another kind of statement")
    return claim.setting, claim.statement


def _instance(setting: Setting, statement: Every | Some, value: Ratio | Vector) -> Any:
    size(setting, forms.atom("point", statement.name), value)
    return statement.at(value)


def _value(setting: Setting, statement: Every | Some, value: Ratio | Vector) -> Iterator[Claim]:
    """Premises for: the name may have this value."""
    yield from defined(setting, value)
    if statement.sort == "whole" and isinstance(value, Ratio):
        yield from admitted(setting, statement.body, {statement.name: value})


class Assumed(Rule):
    """It is an assumption."""

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, statement = _checked(claim)
        require(statement in setting.statements, "it is not assumed")
        return []


class Unpacked(Rule):
    """A comparison, a conjunction, an implication, or what holds surely, by its definition."""

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, statement = _checked(claim)
        match statement:
            case Inequality(form, strict):
                return [Follows(setting, form, ">" if strict else ">=", Form())]
            case Constraint(ratio, "!="):
                return [Follows(setting, Form.of(ratio**2), ">", Form())]
            case Constraint(ratio, relation):
                sense: Any = relation.replace("==", "=")
                return [Follows(setting, Form.of(ratio), sense, Form())]
            case Both(parts):
                return [Satisfied(setting, part) for part in parts]
            case Implies(given, then):
                return [Satisfied(setting.supposing(given), then)]
            case Surely(body):
                return [Satisfied(setting.sure, body)]
        raise Rejected("another kind of statement")


class Arbitrary(Rule):
    """What holds of a name about which nothing is assumed holds of all."""

    name: str

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, every = _checked(claim, Every)
        setting, value = setting.with_any(every.sort, self.name, every)
        return [Satisfied(setting, _instance(setting, every, value))]


class Exhibited(Rule):
    """There is one, and here it is."""

    value: Ratio | Vector

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, some = _checked(claim, Some)
        return [Satisfied(setting, _instance(setting, some, self.value)), *_value(setting, some, self.value)]


class Chosen(Rule):
    """One of the alternatives holds."""

    place: int

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, either = _checked(claim, Either)
        require(0 <= self.place < len(either.parts), "no such alternative")
        return [Satisfied(setting, either.parts[self.place])]


class Specialised(Rule):
    """A case of a statement. Each step of the path is a value for `Every` or a place in `Both`; at `Implies`, whose
    condition becomes a premise, and at `Surely`, it is None."""

    statement: Statement
    path: tuple[Ratio | Vector | int | None, ...]

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, wanted = _checked(claim)
        found, needs = self.followed(setting)
        require(found == wanted, "that is another case")
        return [Satisfied(setting, self.statement), *needs]

    def followed(self, setting: Setting) -> tuple[Statement, list[Claim]]:
        statement, needs = self.statement, list[Claim]()
        for step in self.path:
            match statement, step:
                case Every() as every, Ratio() | Vector() as value:
                    needs += _value(setting, every, value)
                    statement = _instance(setting, every, value)
                case Both(parts), int(place) if 0 <= place < len(parts):
                    statement = parts[place]
                case Implies(given, statement), None:
                    needs.append(Satisfied(setting, given))
                case Surely(statement), None:
                    pass
                case _:
                    raise Rejected("no such case")
        return statement, needs


class ByCases(Rule):
    """From `Either`, a case for each alternative. From `Some`, one case, about a new `name`."""

    statement: Either | Some
    name: str = ""

    def premises(self, claim: Satisfied | Entailed) -> list[Claim]:
        setting, known, goal = claim.setting, self.statement, getattr(claim, "statement", None)
        require_meaningful(setting, known)
        if isinstance(known, Some):
            setting, value = setting.with_any(known.sort, self.name, known, goal or getattr(claim, "goals", ()))
        cases = known.parts if isinstance(known, Either) else [_instance(setting, known, value)]
        return [*(replace(claim, setting=setting.supposing(case)) for case in cases), Satisfied(claim.setting, known)]


class EitherWay(Rule):
    """A scalar that is defined is not negative, or it is."""

    form: Form

    def premises(self, claim: Satisfied | Entailed) -> list[Claim]:
        cases = Inequality(self.form).plain, Inequality(-self.form, strict=True).plain
        either = [replace(claim, setting=claim.setting.supposing(case)) for case in cases]
        return [*either, *defined(claim.setting, self.form)]


class Absurd(Rule):
    """By contradiction."""

    def premises(self, claim: Satisfied) -> list[Claim]:
        setting, statement = _checked(claim)
        return [Satisfied(setting.supposing(Implies(statement, statements.FALSE)), statements.FALSE)]


class TermsOfSum(Rule):
    """A sum over `name` = 0, ..., count - 1 has the sign of its terms. Each term may have the fall of a `potential`
    from `name` to `name` + 1 added to it, and those falls telescope."""

    name: str
    count: Ratio
    term: Inequality
    potential: Form = Form()

    def fall(self, start: Ratio, stop: Ratio) -> Form:
        first, last = (Substitution({self.name: index})(self.potential) for index in (start, stop))
        return first - last

    @property
    def whole(self) -> Inequality:
        form = series(bound(self.term.form, self.name), self.count) + self.fall(ZERO, self.count)
        return Inequality(form, self.term.strict)

    def premises(self, claim: Satisfied) -> Iterator[Claim]:
        setting, statement = _checked(claim)
        require_meaningful(setting, self.count)
        inside, index = setting.below(self.count, self.name or BOUND)
        require(statement == self.whole, "not that sum")
        yield Satisfied(inside, Inequality(self.term.form + self.fall(index, index + 1), self.term.strict))
        yield from admitted(setting, self.potential, {self.name: self.count})
        yield from holding(setting, Constraint(self.count - int(self.term.strict), ">="))
        yield from defined(inside, self.term.form)
        yield from defined(setting.below(self.count + 1, self.name)[0], self.potential)
        yield from defined(setting, statement.form)


class LeastTerm(Rule):
    """A minimum in the goals is one of its members, whose index gets a new `name`."""

    least: Atom
    name: str

    def premises(self, claim: Entailed) -> list[Claim]:
        require(self.least.kind == "least" and self.least in forms.walk(claim.goals, closed=True), "no such minimum")
        inside, index = claim.setting.below(self.least.args[1], self.name or BOUND, claim.goals)
        attained = Inequality(Form.of(self.least) - opened(self.least.args[0], index))
        return [Entailed(inside.supposing(attained), claim.goals)]


class Rewritten(Rule):
    """An atom may be replaced by what it equals, in the goals and in the assumed inequalities."""

    old: Atom
    new: Vector | Form

    def premises(self, claim: Entailed) -> list[Claim]:
        setting, old, change = claim.setting, forms.alone(self.old), Substitution(atoms={self.old: self.new})
        require(type(old) is type(self.new), "another sort of value")
        gap = forms.square(old - self.new) if isinstance(self.new, Vector) else old - self.new
        more = [new for part in setting.assumed if (new := change(part)) != part]
        rewritten = Entailed(setting.supposing(*more), change(claim.goals))
        return [rewritten, Follows(setting, gap, "=", Form()), *defined(setting, old, self.new)]


class Averaged(Rule):
    """What is not negative at any outcome has a mean that is not negative, and likewise for positive."""

    parts: tuple[Inequality, ...]
    time: Ratio

    def premises(self, claim: Entailed) -> Iterator[Claim]:
        setting, means = claim.setting, [Inequality(mean(part.form, self.time), part.strict) for part in self.parts]
        yield Entailed(setting.supposing(*means), claim.goals)
        yield from (Follows(setting.sure, part.form, ">" if part.strict else ">=", Form()) for part in self.parts)
        yield from defined(setting, forms.atom("mean", Form(), self.time))
