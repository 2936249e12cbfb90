"""Arguments, and the check that turns one into a theorem."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Checked
from symgd.kernel.gram.forms import Atom, Form
from symgd.kernel.gram.problems import Instance, Rejected, pose, require_defined, require_existing
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.regions import Constraint, covered
from symgd.kernel.gram.setting import REASONS, Inequality, Known, Setting
from symgd.kernel.gram.substitution import Substitution
from symgd.results.verdict import Status, Verdict
from symgd.search.gram.assertions import Assertion
from symgd.wording.gram.notation import Names

HYPOTHESIS = "the induction hypothesis"
Goal: TypeAlias = tuple[Setting, tuple[Inequality, ...]]


@dataclass(frozen=True)
class Cover:
    """Certificates that between them cover every allowed value of the parameters."""

    certificates: tuple[Certificate, ...]
    instances: tuple[Instance, ...] = ()


@dataclass(frozen=True)
class Reduction:
    """A rule that replaces a goal by others, and an argument for each of those."""

    rule: Rule
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Each:
    """An equation is two inequalities."""

    def goals(self, setting: Setting, parts: tuple[Inequality, ...], names: Names) -> dict[str, Goal]:
        return {f"Direction {i}": (setting, (part,)) for i, part in enumerate(parts, 1)}


@dataclass(frozen=True)
class Squaring:
    """B ≥ A follows from B ≥ 0 and B² ≥ A²."""

    larger: Form

    def goals(self, setting: Setting, parts: tuple[Inequality, ...], names: Names) -> dict[str, Goal]:
        (goal,) = parts
        require_defined(setting, self.larger, [goal.form])
        smaller = self.larger - goal.form
        squared = Inequality(self.larger * self.larger - smaller * smaller, goal.strict)
        first = f"The larger side, {names.form(self.larger)}, is not negative"
        return {first: (setting, (Inequality(self.larger),)), "Square both sides": (setting, (squared,))}


@dataclass(frozen=True)
class Split:
    """Two cases, by the sign inside an absolute value."""

    absolute: Atom

    def goals(self, setting: Setting, parts: tuple[Inequality, ...], names: Names) -> dict[str, Goal]:
        if self.absolute.kind != "abs":
            raise Rejected("that is not an absolute value")
        require_defined(setting, self.absolute.args[0], [part.form for part in parts])
        cases = {}
        for signed in (self.absolute.args[0], -self.absolute.args[0]):
            change = Substitution(atoms={self.absolute: signed})
            case = setting.supposing("this case", Inequality(signed))
            if signed.ratio is not None:
                case = replace(setting, signs=(*setting.signs, Constraint(signed.ratio, ">=")))
            cases[f"If {names.form(signed)} >= 0"] = case, tuple(Inequality(change(p.form), p.strict) for p in parts)
        return cases


@dataclass(frozen=True)
class Through:
    """Prove something else first, and use it."""

    middle: Inequality

    def goals(self, setting: Setting, parts: tuple[Inequality, ...], names: Names) -> dict[str, Goal]:
        require_defined(setting, self.middle.form, [part.form for part in parts])
        first = f"First, {names.form(self.middle.form)} {'>' if self.middle.strict else '>='} 0"
        return {first: (setting, (self.middle,)), "Then": (setting.supposing("the first part", self.middle), parts)}


@dataclass(frozen=True)
class Induction:
    """On a whole number about which nothing is assumed but its least value."""

    name: str

    def goals(self, setting: Setting, parts: tuple[Inequality, ...], names: Names) -> dict[str, Goal]:
        supposed = forms.parameters(*(k.inequality.form for k in setting.hypotheses))
        if self.name not in setting.integers or self.name in setting.pinned or self.name in supposed:
            raise Rejected(f"induction needs a whole number that is free to grow, and the assumptions fix {self.name}")

        def at(index: Ratio) -> tuple[Inequality, ...]:
            change = Substitution({self.name: index})
            return tuple(Inequality(change(part.form), part.strict) for part in parts)

        least = setting.integers[self.name]
        step = setting.supposing(HYPOTHESIS, *parts), at(Ratio.symbol(self.name) + 1)
        return {
            f"By induction. At {self.name} = {least}": (setting, at(Ratio.of(least))),
            f"From {self.name} to {self.name} + 1": step,
        }


@dataclass(frozen=True)
class Theorem:
    """Inequalities that hold in a setting. Only `accept` makes one."""

    setting: Setting
    parts: tuple[Inequality, ...]
    cost: int
    """The most facts that one certificate in its argument uses."""
    words: tuple[str, ...]

    def holds_in(self, setting: Setting) -> bool:
        def assumptions(s: Setting) -> Setting:
            return replace(s, hypotheses=(), known=(), reasons=frozenset())

        mine = {k.inequality for k in self.setting.hypotheses}
        return assumptions(self.setting) == assumptions(setting) and mine <= {k.inequality for k in setting.hypotheses}

    def added_to(self, setting: Setting, label: str, general: bool = False) -> Setting:
        if not self.holds_in(setting) or (general and setting.hypotheses):
            raise Rejected(f"{label} was proved under other assumptions")
        return replace(setting, known=(*setting.known, *(Known(label, part, general) for part in self.parts)))

    def verdict(self, claim: str, *more: str) -> Verdict:
        return Verdict(Status.PROVED, claim, (*self.words, *more))


Rule: TypeAlias = Each | Squaring | Split | Through | Induction
Argument: TypeAlias = Cover | Reduction | Theorem


def accept(
    setting: Setting,
    claim: Assertion,
    argument: Argument,
    names: Names,
    defined: Mapping[Inequality, Argument | None] | None = None,
) -> Theorem:
    """The claim as a theorem, or `Rejected`. `defined` has an argument for what each square root needs."""
    if not setting.guarantees(*(need for need in claim.needs if isinstance(need, Constraint))):
        raise Rejected("the claim may be undefined")
    check = _Check(names)
    for need in (need for need in claim.needs if isinstance(need, Inequality)):
        if not defined or (reason := defined.get(need)) is None:
            raise Rejected("a square root may be undefined")
        _Check(names).run(replace(setting, reasons=REASONS), (need,), reason)
    words = check.run(setting, claim.parts, argument)
    if check.asked_z3:
        words.append("Identities were checked in exact arithmetic, and the signs of the multipliers by z3.")
    return Theorem(setting, claim.parts, check.cost, tuple(words))


class _Check:
    def __init__(self, names: Names) -> None:
        self.names, self.cost, self.asked_z3 = names, 0, False

    def run(self, setting: Setting, parts: tuple[Inequality, ...], argument: Argument) -> list[str]:
        if isinstance(argument, Theorem):
            if argument.parts != parts or not argument.holds_in(setting):
                raise Rejected("the theorem is about something else")
            return list(argument.words)
        if isinstance(argument, Cover):
            (goal,) = parts
            return self.cover(setting, goal, argument)
        if not isinstance(argument.rule, Rule):
            raise Rejected("that is not a rule")
        goals = argument.rule.goals(setting, parts, self.names)
        found = [self.run(*goal, reason) for goal, reason in zip(goals.values(), argument.arguments, strict=True)]
        if isinstance(argument.rule, Each) and found[0] == found[-1]:
            return found[0]
        return [line for title, lines in zip(goals, found, strict=True) for line in _titled(title, lines)]

    def cover(self, setting: Setting, goal: Inequality, cover: Cover) -> list[str]:
        problem = pose(setting, goal, cover.instances)
        cases = [Checked(problem, certificate) for certificate in cover.certificates]
        require_existing(setting, *(part for case in cases for part in case.used))
        if not covered(problem.region, [case.valid for case in cases]):
            raise Rejected("some values of the parameters are left out")
        self.cost = max([self.cost, *(case.cost for case in cases)])
        self.asked_z3 |= not cases or any(sign.ratio.names for case in cases for sign in case.valid)
        if len(cases) == 1:
            return cases[0].words(self.names)
        titled = (_titled(f"Where {case.condition(problem.region)}", case.words(self.names)) for case in cases)
        return [line for lines in titled for line in lines] or ["No values of the parameters are left."]


def _titled(title: str, lines: list[str]) -> list[str]:
    return [f"{title}:", *(f"  {line}" for line in lines)]
