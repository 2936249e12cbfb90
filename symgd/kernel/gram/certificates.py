"""Certificates: the goal as a sum of facts and squares with multipliers that are not negative."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import require_existing
from symgd.kernel.gram.facts import Fact
from symgd.kernel.gram.forms import BOUND, Atom, Form, Vector
from symgd.kernel.gram.problems import Problem, pose
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.regions import Constraint, Region, covering, implied
from symgd.kernel.gram.setting import Entailed
from symgd.kernel.theorems import Claim, Record, Rejected, Rule, require


class Certificate(Record):
    """goal = Σ multiplier·fact + Σ weight·square + a function of the parameters, as an identity."""

    facts: tuple[tuple[Ratio, Fact], ...] = ()
    squares: tuple[tuple[Ratio, Vector | Form], ...] = ()
    """Each is a squared norm, or the square of a polynomial in the scalars."""
    where: tuple[tuple[str, Ratio], ...] = ()
    """Parameters to replace first, one after another. The certificate then speaks only of those values."""
    signs: Region = ()
    """Those by which absolute values are taken away."""


class Identity(NamedTuple):
    """That of a certificate, once checked. It proves the goal at the parameter values in `valid`."""

    problem: Problem
    """With the parameters replaced."""
    rest: Ratio
    atoms: list[Atom]
    valid: Region


@lru_cache(maxsize=64)
def identity(problem: Problem, certificate: Certificate) -> Identity:
    problem = replace(problem, known=certificate.signs)
    for name, value in certificate.where:
        require(BOUND not in (name, *value.free), "that is not a parameter")
        try:
            problem = problem.where(name, value, certificate.signs)
        except ArithmeticError:
            raise Rejected("the goal is undefined there") from None
    stated = [(m, fact.state(problem)) for m, fact in certificate.facts]
    parts = [(m, s.form) for m, s in stated]
    parts += [(w, forms.square(s) if isinstance(s, Vector) else s * s) for w, s in certificate.squares]
    if (rest := (problem.goal.form - Form.total(parts)).ratio) is None:
        raise Rejected("the parts do not add up to the goal")

    valid = [Constraint(Ratio.symbol(name) - value, "==") for name, value in certificate.where]
    valid += [Constraint(m, ">=") for m in (*(m for m, _ in parts), rest)]
    valid += [*certificate.signs, *(sign for _, s in stated for sign in s.provided)]
    if problem.goal.strict:
        valid.append(Constraint(sum((m for m, s in stated if s.strict), rest), ">"))
    # An identity of rational functions holds where all in it is defined. A member or a sum that is not may be anything.
    used = [*_arguments(fact for _, fact in certificate.facts), *(s for _, s in certificate.squares)]
    inside = list(forms.walk(*used, *(form for _, form in parts), closed=True))
    valid += [Constraint(c.denominator, "!=") for c in inside if isinstance(c, Ratio) and c.bottom is not None]
    atoms = [a for a in inside if isinstance(a, Atom)]
    if roots := {a for a in atoms if a.kind == "root"}:
        present = forms.walk(*(part.form for part in (problem.goal, *problem.given)), closed=True)
        require(roots <= set(present), "a square root may be undefined")
    return Identity(problem, rest, atoms, tuple(dict.fromkeys(valid)))


def _arguments(parts: Iterable[Any]) -> Iterator[Any]:
    for part in parts:
        yield from _arguments(part.args) if isinstance(part, Fact) else (part,)


class Certificates(Rule):
    """Regions that cover the allowed parameters, each with a certificate that is valid all over it.

    The goal is first unfolded down to the `floors`, with the help of the `signs`.
    """

    cases: tuple[tuple[Region, Certificate], ...]
    floors: tuple[Ratio, ...] = ()
    signs: Region = ()

    def problem(self, claim: Entailed) -> Problem:
        require(len(claim.goals) == 1, "not one inequality")
        return pose(claim.setting, claim.goals[0], self.signs, self.floors)

    def premises(self, claim: Entailed) -> list[Claim]:
        problem = self.problem(claim)
        needed = implied(claim.setting.region, (*self.signs, *(Constraint(floor, ">=") for floor in self.floors)))
        for region, certificate in self.cases:
            checked = identity(problem, certificate)
            for a in checked.atoms:
                require_existing(claim.setting, a)
            needed += implied(problem.region + region, checked.valid)
        return [*needed, *covering(problem.region, [region for region, _ in self.cases])]
