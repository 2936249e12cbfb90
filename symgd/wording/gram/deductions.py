"""The steps of logic in a proof, in words. A rule that reduces a claim in Gram form registers with `deduction`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import singledispatch
from typing import Any, Protocol

from symgd.core.terms import var
from symgd.kernel.gram.forms import Vector, atoms_in
from symgd.kernel.gram.logic import (
    Absurd,
    Arbitrary,
    Assumed,
    Averaged,
    ByCases,
    Chosen,
    EitherWay,
    Exhibited,
    LeastTerm,
    Rewritten,
    Specialised,
    TermsOfSum,
    Unpacked,
)
from symgd.kernel.gram.statements import Both, Implies, Inequality, Some
from symgd.kernel.gram.substitution import mean
from symgd.kernel.theorems import Theorem
from symgd.wording.gram.notation import Names
from symgd.wording.gram.sentences import sentence
from symgd.wording.text import Text, indented, joined, say

Labels = Mapping[Any, str]
DEDUCTIONS = (Absurd, Arbitrary, Assumed, ByCases, Chosen, EitherWay, Exhibited, Specialised, TermsOfSum, Unpacked)
"""Those that can end the proof of a public claim."""


class Writer(Protocol):
    names: Names

    def lines(self, theorem: Theorem, labels: Labels) -> list[Text]: ...

    def cited(self, lemma: Theorem, labels: Labels) -> str: ...


@singledispatch
def deduction(rule: object, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    raise TypeError(f"{type(rule).__name__} has no wording")


def titled(title: str, lines: list[Text]) -> list[Text]:
    return [say("{}:", title), *indented(lines)]


def is_citation(theorem: Theorem) -> bool:
    return isinstance(theorem.rule, Assumed | Specialised)


def supposed(theorem: Theorem, part: Theorem) -> list[Any]:
    """What a premise assumes beyond its conclusion."""
    own = set(theorem.claim.setting.statements)
    return [statement for statement in part.claim.setting.statements if statement not in own]


def under(theorem: Theorem, part: Theorem, writer: Writer, labels: Labels, label: str) -> tuple[Text, list[Text]]:
    """What a premise supposes, and its proof."""
    more = supposed(theorem, part)
    said = joined(" and ", (sentence(statement, writer.names) for statement in more))
    return said, writer.lines(part, {**labels, **dict.fromkeys(more, label)})


@deduction.register(Assumed)
@deduction.register(Specialised)
def _citation(rule: object, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    source = theorem.premises[0] if theorem.premises else theorem
    return [say("{}   [{}]", sentence(theorem.claim.statement, writer.names), writer.cited(source, labels))]


@deduction.register
def _unpacked(rule: Unpacked, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    statement, parts = theorem.claim.statement, theorem.premises
    if isinstance(statement, Implies):
        said, lines = under(theorem, parts[0], writer, labels, "supposed")
        return [say("Suppose that {}.", said), *lines] if said else lines
    if not isinstance(statement, Both):
        return writer.lines(parts[0], labels)
    told = (titled(sentence(part.claim.statement, writer.names), writer.lines(part, labels)) for part in parts)
    return [line for lines in told for line in lines]


@deduction.register
def _arbitrary(rule: Arbitrary, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    names = []
    while isinstance(theorem.rule, Arbitrary):
        names.append(var(theorem.rule.name))
        theorem = theorem.premises[0]
    return [say("Take any {}.", joined(", ", names)), *writer.lines(theorem, labels)]


@deduction.register
def _exhibited(rule: Exhibited, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    value = writer.names.vector(rule.value) if isinstance(rule.value, Vector) else writer.names.ratio(rule.value)
    name = var(theorem.claim.statement.name.rstrip("'"))
    return [say("Choose ${} = {}$.", name, value), *writer.lines(theorem.premises[0], labels)]


@deduction.register
def _chosen(rule: Chosen, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    (part,) = theorem.premises
    return titled(say("Here {}", sentence(part.claim.statement, writer.names)), writer.lines(part, labels))


@deduction.register(ByCases)
@deduction.register(EitherWay)
def _cases(rule: ByCases | EitherWay, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    cases = theorem.premises[:2] if isinstance(rule, EitherWay) else theorem.premises[:-1]
    if isinstance(rule, ByCases) and isinstance(rule.statement, Some):
        said, lines = under(theorem, cases[0], writer, labels, say("the choice of {}", var(rule.name)))
        return [
            say("Take {} such that {}   [{}]", var(rule.name), said, writer.cited(theorem.premises[-1], labels)),
            *lines,
        ]
    told = (under(theorem, case, writer, labels, "this case") for case in cases)
    return [line for said, lines in told for line in (titled(say("If {}", said), lines) if said else lines)]


@deduction.register
def _absurd(rule: Absurd, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    return titled(
        "Suppose not. That gives a contradiction", under(theorem, theorem.premises[0], writer, labels, "supposed")[1]
    )


@deduction.register
def _termwise(rule: TermsOfSum, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    names, index, term = writer.names, var(rule.name), theorem.premises[0]
    title = say("For each ${} < {}$, {}", index, names.ratio(rule.count), sentence(term.claim.statement, names))
    telescope = say(" The terms {} telescope.", names.form(rule.potential)) if rule.potential else ""
    return [*titled(title, writer.lines(term, labels)), say("Add these up over {}.{}", index, telescope)]


@deduction.register
def _least_term(rule: LeastTerm, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    first = say("Let {} be attained at {}.", writer.names.atom(rule.least), var(rule.name))
    return [first, *under(theorem, theorem.premises[0], writer, labels, say("the choice of {}", var(rule.name)))[1]]


@deduction.register
def _rewritten(rule: Rewritten, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    names, (rest, equation, *_) = writer.names, theorem.premises
    new = names.vector(rule.new) if isinstance(rule.new, Vector) else names.form(rule.new)
    first = titled(say("Put ${} = {}$", names.atom(rule.old), new), writer.lines(equation, labels))
    return [*first, *under(theorem, rest, writer, labels, "rewritten")[1]]


@deduction.register
def _averaged(rule: Averaged, theorem: Theorem, writer: Writer, labels: Labels) -> list[Text]:
    names, averaged = writer.names, {}
    taking = (
        say("Take the mean given the steps before {}", names.ratio(rule.time)) if rule.time else "Take expectations"
    )
    drawn = (a for a in atoms_in(rule.parts, closed=True) if a.kind == "draw")
    lines = [
        say("Let {} be uniform on $1, ..., {}$.", names.atom(a), names.ratio(a.args[3]))
        for a in drawn
        if a.args[0] not in {b.args[0] for b in atoms_in(theorem.claim) if b.kind == "draw"}
    ]
    for number, (part, proved) in enumerate(zip(rule.parts, theorem.premises[1:], strict=False), 1):
        label = averaged[new := Inequality(mean(part.form, rule.time), part.strict)] = f"expectation {number}"
        said, told = sentence(part, names), writer.lines(proved, labels)
        if len(told) == 2 and told[1].strip().startswith(f"{said}   ["):  # It is only cited.
            lines.append(say("At every outcome, {}   {}", said, told[1].strip().removeprefix(f"{said}   ")))
        else:
            lines += titled(say("At every outcome, {}", said), told)
        lines.append(say("{}: {}   [{}]", taking, sentence(new, names), label))
    if tuple(averaged) == theorem.claim.goals:
        return [*lines[:-1], say("{}.", taking)]
    return [*lines, *titled("Then", writer.lines(theorem.premises[0], {**labels, **averaged}))]
