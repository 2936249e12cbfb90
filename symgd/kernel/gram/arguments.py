"""The rules that reduce an inequality in Gram form to others. The premises that carry the argument come first."""

from dataclasses import replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import at_every_index, defined, require_statement
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.regions import Constraint, implied
from symgd.kernel.gram.setting import Entailed, Follows, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Claim, Record, Rule, require


def _changed(change: Substitution, parts: tuple[Inequality, ...]) -> tuple[Inequality, ...]:
    return tuple(Inequality(change(part.form), part.strict) for part in parts)


class WellDefined(Rule):
    """A comparison follows if it is defined, and true if defined."""

    def premises(self, claim: Follows) -> list[Claim]:
        require_statement(claim)
        setting, needs = claim.setting, [need for need in claim.needs if isinstance(need, Inequality)]
        return [
            Entailed(setting, claim.parts),
            *(Entailed(setting, (need,)) for need in needs),
            *at_every_index(setting.region, (need for need in claim.needs if isinstance(need, Constraint))),
            *defined(setting, claim.left, claim.right, *(need.form for need in needs)),
        ]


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
            if signed.ratio is None:
                case = setting.supposing(Inequality(signed))
            else:
                case = replace(setting, signs=(*setting.signs, Constraint(signed.ratio, ">=")))
            cases.append(Entailed(case, _changed(Substitution(atoms={self.absolute: signed}), claim.goals)))
        return [*cases, *defined(setting, inside, old=claim.goals)]


class Induction(Rule):
    """On a whole number about which nothing is assumed but its least value."""

    name: str

    def premises(self, claim: Entailed) -> list[Entailed]:
        setting, name = claim.setting, self.name
        is_free = name in setting.integers and name not in setting.pinned
        require(is_free, f"induction needs a whole number that is free to grow, and the assumptions fix {name}")
        indices = Ratio.of(setting.integers[name]), Ratio.symbol(name) + 1
        first, following = (_changed(Substitution({name: index}), claim.goals) for index in indices)
        return [Entailed(setting, first), Entailed(setting.supposing(*claim.goals), following)]


class Lemma(Record):
    """A result, at these values of some whole numbers and points about which it assumes nothing."""

    claim: Follows
    indices: tuple[tuple[str, Ratio], ...] = ()
    points: tuple[tuple[Atom, Vector], ...] = ()

    @property
    def parts(self) -> tuple[Inequality, ...]:
        change = Substitution(dict(self.indices), dict(self.points))
        return _changed(change, self.claim.parts) if self.indices or self.points else self.claim.parts

    def needs(self, goal: Entailed) -> list[Claim]:
        """Premises for: these values make another model of the result's setting."""
        setting, own = goal.setting, self.claim.setting
        require(setting.extends(own), "the lemma assumes more")
        require(not any(name in own.pinned for name, _ in (*self.indices, *self.points)), "the name is not arbitrary")
        require(all(a.kind == "point" for a, _ in self.points), "not a point")
        require(all(n in own.integers and forms.is_index(k, own.integers) for n, k in self.indices), "not an index")
        floors = implied(setting.region, (Constraint(k - own.integers[n], ">=") for n, k in self.indices))
        return [*floors, *(defined(setting, *(x for _, x in self.points), old=goal.goals) if self.points else ())]


class Lemmas(Rule):
    """What follows from the same assumptions, or from fewer, may be assumed."""

    lemmas: tuple[Lemma, ...]

    def premises(self, claim: Entailed) -> list[Claim]:
        needs = [need for lemma in self.lemmas for need in (lemma.claim, *lemma.needs(claim))]
        knowing = claim.setting.supposing(*(part for lemma in self.lemmas for part in lemma.parts))
        return [Entailed(knowing, claim.goals), *needs]
