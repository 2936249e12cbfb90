"""The proof of a comparison in Gram form, in words."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

from symgd.core.terms import var
from symgd.kernel.formulas.signs import Solver
from symgd.kernel.gram.certificates import Certificate, Certificates, Problem, identity, pose
from symgd.kernel.gram.forms import Vector, atoms_in
from symgd.kernel.gram.logic import (
    Assumed,
    Directions,
    EitherSign,
    Induction,
    Lemma,
    Lemmas,
    Specialised,
    Squaring,
    WellDefined,
)
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Entailed, Satisfied, Setting, conjuncts
from symgd.kernel.gram.statements import Constraint
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Theorem
from symgd.wording.gram.deductions import DEDUCTIONS, Labels, deduction, is_citation, titled
from symgd.wording.gram.facts import FactWriter, Shown
from symgd.wording.gram.glossary import Glossary, own_names
from symgd.wording.gram.limits import LIMITS
from symgd.wording.gram.notation import Names, single
from symgd.wording.gram.sentences import inequality, instance, sentence
from symgd.wording.gram.statements import comparison
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, words
from symgd.wording.topics import steps_of

HYPOTHESIS = "the induction hypothesis"
_DEFINITIONS = {"least": "a minimum is at most each member and the mean", "abs": "an absolute value"}


@words(WellDefined, Lemmas, *LIMITS, *DEDUCTIONS)
def _on_its_own(theorem: Theorem) -> Account:
    return proof(theorem, Glossary(own_names(theorem.claim)))


def proof(theorem: Theorem, glossary: Glossary) -> Account:
    writer = _ProofWriter(glossary.names)
    lines = writer.lines(theorem, glossary.labels)
    for number, (lemma, labels) in enumerate(writer.lemmas, 1):
        title = say("Lemma {} is {}", number, comparison(lemma.claim, glossary.names))
        lines += titled(title, writer.lines(lemma, labels))
    return Account([*lines, *solver_note(*writer.covers)])


def solver_note(*theorems: Theorem) -> list[str]:
    used = any(isinstance(step.rule, Solver) for theorem in theorems for step in steps_of(theorem))
    return ["Identities were checked in exact arithmetic, and the signs of the multipliers by z3."] if used else []


class _ProofWriter:
    def __init__(self, names: Names) -> None:
        self.names, self.covers = names, list[Theorem]()
        self.lemmas: list[tuple[Theorem, Labels]] = []
        """Those that have no label, and so are still to be proved. The list grows as they are."""
        self._numbers: dict[Theorem, int] = {}
        self._nested = 0

    def lines(self, theorem: Theorem, labels: Labels) -> list[Text]:
        rule, claim, names = theorem.rule, theorem.claim, self.names
        parts = {part.claim: part for part in theorem.premises}
        match rule:
            case WellDefined():
                return self.lines(theorem.premises[0], labels)
            case Certificates():
                return self._cases(theorem, labels)
            case Lemmas([only]) if self._is_proved_first(only, parts[only.claim], claim, labels):
                self._nested += 1
                before = self.lines(parts[only.claim], labels)
                then = self.lines(theorem.premises[0], {**labels, **dict.fromkeys(only.parts, "the first part")})
                self._nested -= 1
                if only.parts == (claim.goals if isinstance(claim, Entailed) else claim.parts):
                    return before
                return [*titled(say("First, {}", comparison(only.claim, names)), before), *titled("Then", then)]
            case Lemmas():
                cited = {p: self.cited(parts[use.claim], labels) for use in rule.lemmas for p in conjuncts(*use.parts)}
                shown = {Shown(p): self._shown(use, parts[use.claim]) for use in rule.lemmas for p in use.parts[:1]}
                return self.lines(theorem.premises[0], {**labels, **cited, **shown})
            case Directions():
                found = [self.lines(part, labels) for part in theorem.premises]
                both = (titled(say("Direction {}", i), lines) for i, lines in enumerate(found, 1))
                return found[0] if found[1:] in ([], found[:1]) else [line for lines in both for line in lines]
            case Squaring(larger):
                titles, label = (
                    [say("The larger side, {}, is not negative", names.form(larger)), "Square both sides"],
                    "",
                )
            case EitherSign(a):
                titles, label = [say("If ${} >= 0$", names.form(s)) for s in (a.args[0], -a.args[0])], "this case"
            case Induction(name):
                first = say("By induction. At ${} = {}$", var(name), claim.setting.integers[name])
                titles, label = [first, say("From {} to ${} + 1$", var(name), var(name))], HYPOTHESIS
            case _:
                return deduction(rule, theorem, self, labels)
        lines = []
        for title, goal in zip(titles, rule.premises(claim), strict=False):
            supposed = dict.fromkeys(goal.setting.assumed[len(claim.setting.assumed) :], label)
            lines += titled(title, self.lines(parts[goal], {**labels, **supposed}))
        return lines

    def _is_proved_first(self, lemma: Lemma, proved: Theorem, claim: Any, labels: Labels) -> bool:
        """Whether it reads best in its place, and not as a lemma with a number."""
        is_new = lemma.claim not in labels and proved not in self._numbers and not is_citation(proved)
        return is_new and lemma == Lemma(lemma.claim) and lemma.claim.setting == claim.setting and self._nested < 3

    def _shown(self, use: Lemma, proved: Theorem) -> Text:
        """The first part of a result, in the form in which it was stated."""
        names, claim = self.names, use.claim
        if isinstance(proved.rule, Specialised) and use == Lemma(claim):
            return sentence(*instance(proved.rule.statement, proved.rule.path, names))
        for point, value in use.points:
            names = names.showing(point, value)
        change = Substitution(dict(use.indices))
        if isinstance(claim, Satisfied) or claim.relation == "=" or len(claim.parts[0].form.terms) < 2:
            return sentence(change(claim.parts[0]), names)
        return comparison(replace(claim, left=change(claim.left), right=change(claim.right)), names)

    def cited(self, lemma: Theorem, labels: Labels) -> str:
        """What names a result. One without a label gets a number, and its proof follows the main one."""
        if lemma.claim not in labels and is_citation(lemma):
            is_assumed = isinstance(lemma.rule, Assumed)
            return (
                labels.get(lemma.claim.statement) or "assumed" if is_assumed else self.cited(lemma.premises[0], labels)
            )
        if lemma.claim not in labels and lemma not in self._numbers:
            self.lemmas.append((lemma, labels))
            self._numbers[lemma] = len(self.lemmas)
        return labels.get(lemma.claim) or f"lemma {self._numbers[lemma]}"

    def _cases(self, theorem: Theorem, labels: Labels) -> list[Text]:
        self.covers.append(theorem)
        claim: Entailed = theorem.claim
        problem, lines = pose(claim.setting, claim.goals[0], theorem.rule.signs, theorem.rule.floors), []
        for region, certificate in theorem.rule.cases:
            told = self._sum(claim.setting, problem, certificate, labels)
            equations = {
                Constraint(Ratio.symbol(name) - value, "=="): say(
                    "${} = {}$", *map(self.names.ratio, (Ratio.symbol(name), value))
                )
                for name, value in certificate.where
            }
            signs = joined(" and ", (equations.get(s) or self.names.sign(s) for s in region))
            lines += titled(say("Where {}", signs), told) if region else told
        return lines or [Text("No values of the parameters are left.")]

    def _sum(self, setting: Setting, problem: Problem, certificate: Certificate, labels: Labels) -> list[Text]:
        (narrowed, rest, _), names = identity(problem, certificate), self.names
        for name, replacement in certificate.where:
            with contextlib.suppress(ArithmeticError):
                change = problem.change(name, replacement)
                named = {change(v): shown for v, shown in names.vectors.items() if not single(change(v))}
                sets, names = names.sets, Names(named, names.taken)
                names.sets = sets
        writer = FactWriter(narrowed, names, _relabelled(setting, problem, narrowed, labels, names))
        lines = [
            writer.line(fact) + (say("   times {}", names.ratio(m)) if m != ONE else "")
            for m, fact in certificate.facts
            if m
        ]
        for weight, root in certificate.squares:
            if isinstance(root, Vector):
                shown = say("$||{}||^2$", names.vector(root))
            else:
                shown = say("$({})^2$", names.form(root))
            lines.append(say("${} >= 0$", names.weighted(weight, shown)))
        if rest:
            lines.append(say("${} {} 0$", names.ratio(rest), ">" if problem.goal.strict else ">="))
        if not lines:
            return [Text("Both sides are the same once expanded.")]
        signs = [writer.line(fact) for m, fact in certificate.facts if not m]
        because = titled("The signs follow from", signs) if signs else []
        return [*titled("It is the sum of" if len(lines) > 1 else "It is", lines), *because]


def _relabelled(setting: Setting, posed: Problem, problem: Problem, labels: Labels, names: Names) -> Labels:
    """The labels of the bounds and inequalities, as they are once unfolded and with parameters replaced."""
    found: dict[Any, str] = {}
    for part in problem.given[len(setting.assumed) :]:
        kinds = {a.kind for a in atoms_in(part.form)}
        found[part] = next((reason for kind, reason in _DEFINITIONS.items() if kind in kinds), "definition")
    for old, new in zip(setting.assumed, problem.given, strict=False):
        found[new] = labels.get(old) or "assumed"
        if problem.region == posed.region:
            found[Shown(new)] = labels.get(Shown(old)) or inequality(old, names)
    return found | {new: labels.get(old, "") for old, new in zip(posed.curvatures, problem.curvatures, strict=True)}
