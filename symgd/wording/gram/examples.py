"""A counterexample in words: what each symbol is, and how the claim fails there."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from symgd.core.terms import Term, num, var
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Coordinates, Interpolant, Open
from symgd.kernel.gram.examples import UNDEFINED, Example, Trial
from symgd.kernel.gram.forms import BOUND, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows
from symgd.kernel.gram.statements import Both, Constraint, Either, Every, Implies, Inequality, Statement, Surely
from symgd.kernel.theorems import Theorem
from symgd.wording.gram.glossary import Glossary, own_names, parts_of
from symgd.wording.gram.meanings import Meanings, coordinates
from symgd.wording.gram.notation import Names
from symgd.wording.gram.sentences import sentence
from symgd.wording.gram.sets import sets_in
from symgd.wording.phrases import shown
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, words


@words(Example)
def _example(theorem: Theorem) -> Account:
    return counterexample(theorem, Glossary(own_names(theorem.claim.of)))


def counterexample(theorem: Theorem, glossary: Glossary, scope: str = "assumption") -> Account:
    claim, example, names = theorem.claim.of, theorem.rule, glossary.names
    at, setting = Trial(claim.setting, example), claim.setting
    sides = (claim.left, claim.right) if isinstance(claim, Follows) else claim.parts
    idle = {*setting.integers} - forms.parameters(*sides) - setting.pinned
    starts = {f"{name}0" for name in example.members}
    scalars = {**example.scalars, **{name: at.ratio(r) for name, r in glossary.solved.items()}}
    scalars = {name: num(v) for name, v in sorted(scalars.items()) if name not in {*idle, *starts, BOUND}}
    places = {names.atom(a): x for a, x in example.points.items() if a.args[0] not in starts and a.args[0][-1] != "'"}
    places |= _named_places(at, sides, names)
    failure = _Failure(names, {*places, *scalars})
    said = _sides(at, claim, glossary, failure.values) if isinstance(claim, Follows) else failure.of(at, *sides * 2)
    meanings = Meanings(at, forms.atoms_in(*parts_of(claim)), names, failure.taken)
    if isinstance(example.function, Interpolant):
        lines = meanings.table(example.function)
    else:
        phrases = meanings.phrases(sets_in(setting, *claim.parts))
        lines = [say("{} {}", " and" if k else "Take", phrase) for k, phrase in enumerate(phrases)]
    given = [say("${} = {}$", names.ratio(Ratio.symbol(name)), v) for name, v in scalars.items()]
    given += _equations(places)
    lines.append(
        say("With {}, every {} holds,", joined(", ", given), scope) if given else say("Every {} holds,", scope)
    )
    outcome = meanings.outcome()
    where = [say("at {}, ", joined(", ", _equations(failure.places)))] if failure.places else []
    where += [say("when {}, ", joined(", ", _equations(outcome)))] if outcome else []
    lines.append(say("but {}{}.", joined("", where), said))
    named = (places | failure.places | outcome).items()
    point = {str(n) if len(x) == 1 else f"{n}[{i}]": num(c) for n, x in named for i, c in enumerate(x, 1)}
    return Account(lines, [scalars | point], values=meanings.values | failure.values)


def _equations(places: dict[Text, Coordinates]) -> list[Text]:
    return [say("${} = {}$", name, coordinates(x)) for name, x in places.items()]


def _sides(at: Trial, claim: Follows, glossary: Glossary, values: dict[str, Term]) -> Text:
    while True:
        try:
            left, right = num(at.form(claim.left)), num(at.form(claim.right))
            break
        except Open as fork:  # It fails whatever else is drawn.
            at = at.cases(fork)[0]
    values |= {"left": left, "right": right}
    if glossary.measure:
        return say("{} is {}", glossary.measure, shown(left))
    return say("the left side is {} and the right side is {}", shown(left), shown(right))


def _named_places(at: Trial, sides: Any, names: Names) -> dict[Text, Coordinates]:
    """The vectors of the claim that a `let`, a sequence or Taylor's theorem gives a name."""
    present, found = forms.atoms_in(*sides, closed=True), {}
    used = [Vector.of(a) for a in present if a.kind in ("element", "between", "applied")]
    used += [a.args[0] for a in present if a.kind in ("value", "gradient") and a.args[0] in names.vectors]
    for v in used:
        is_given = (
            any(a.kind == "element" and a.args[0] in at.model.members for a in v.terms) and v not in names.vectors
        )
        with contextlib.suppress(*UNDEFINED, Open):  # It may vary with the outcome, or with a bound name.
            if not is_given and forms.OUTCOME not in v.free:
                found[names.vector(v)] = at.fitted(at.vector(v), v)
    return found


class _Failure:
    """Follows a false statement down to the comparisons that fail, and names the witnesses on the way."""

    def __init__(self, names: Names, taken: set[str]) -> None:
        self.names, self.taken = names, taken
        self.places: dict[Text, Coordinates] = {}
        self.values: dict[str, Term] = {}

    def of(self, at: Trial, s: Any, worded: Any) -> Text:
        """`worded` is the statement with the names of the witnesses in it."""
        if isinstance(s, Every):
            stem = s.name.rstrip("'")
            name = next(n for n in chain([stem], (f"{stem}{k}" for k in count(1))) if n not in self.taken)
            value = at.witness(s)
            point = forms.atom("point", name)
            self.taken.add(name)
            self.places[say("{}", var(name))] = at.fitted(value, point) if s.sort == "point" else (value,)
            inner = worded.at(Vector.of(point) if s.sort == "point" else Ratio.symbol(name))
            return self.of(at.binding(s, value), s.body, inner)
        if isinstance(s, Surely | Implies):
            is_denial = isinstance(s, Implies) and not forms.free_in(s.then) and not forms.atoms_in(s.then)
            if is_denial:
                return sentence(worded.given, self.names)
            return self.of(at, s.then, worded.then) if isinstance(s, Implies) else self.of(at, s.body, worded.body)
        if isinstance(s, Both | Either) and s.parts:
            pairs = list(zip(s.parts, worded.parts, strict=True))
            return joined(
                ", and ", (self.of(at, *pair) for pair in (pairs if isinstance(s, Either) else _false(at, pairs)))
            )
        return self._leaf(at, s, worded)

    def _leaf(self, at: Trial, s: Statement, worded: Statement) -> Text:
        said = say("it is false that {}", sentence(worded, self.names))
        with contextlib.suppress(*UNDEFINED, Open):
            if isinstance(s, Inequality | Constraint):
                gap = num(at.form(s.form) if isinstance(s, Inequality) else at.ratio(s.ratio))
                self.values |= {"left": gap, "right": num(0)}
                if at.decide(gap, "=="):
                    return say("{}: the sides are equal", said)
                if ">" in said or "<" in said:
                    return say("{}: it is out by {}", said, shown(gap if at.decide(gap, ">") else -gap))
        return said


def _false(at: Trial, pairs: list[tuple[Statement, Statement]]) -> Iterator[tuple[Statement, Statement]]:
    """The first that fails."""
    for pair in pairs[:-1]:
        with contextlib.suppress(*UNDEFINED, Open):
            if next(at.doubts(pair[0], False), None) is None:
                return iter([pair])
    return iter(pairs[-1:])
