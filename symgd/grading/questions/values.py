"""Questions with one right value, which may be written in any equivalent form."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from symgd.algebra.points import sign, value_at
from symgd.algebra.shortening import shortest
from symgd.answers import forms
from symgd.answers.forms import Form
from symgd.answers.formulas import names_in
from symgd.answers.showing import laid_out
from symgd.checks.equality import check_equal
from symgd.checks.examples import example_in, lies_in
from symgd.core.domain import Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.terms import ZERO, Term
from symgd.grading.marks import RIGHT, Finding, Outcome
from symgd.grading.mistakes import Entries, Slips, alike, general_slips, probes
from symgd.grading.questions.base import UNSEEN, Question, witness_points
from symgd.grading.rounding import agrees, rounded
from symgd.inputs.reading import Array, read_array
from symgd.inputs.scope import Scope
from symgd.results.verdict import Status, Verdict
from symgd.wording.formulas.arguments import place
from symgd.wording.phrases import shown


@dataclass(frozen=True)
class Target:
    """The right value: formulas in `names`, which an answer must equal on `domain`."""

    entries: Entries
    shape: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    domain: Domain = field(default_factory=Domain)
    scope: Scope | None = None


@dataclass(frozen=True, kw_only=True)
class Valued(Question):
    """Numbers may be asked for to `digits` significant digits. `mistakes` maps a hint to the answer that earns it."""

    digits: int | None = None
    mistakes: Mapping[str, Any] = field(default_factory=dict, metadata=UNSEEN)

    @abstractmethod
    def derive(self) -> Target: ...

    def slips(self) -> Slips:
        """What the mistakes that belong to this kind of question lead to."""
        yield from ()

    def general_slips(self) -> Slips:
        return general_slips(self.target.entries)

    @cached_property
    def target(self) -> Target:
        target = self.derive()
        if self.digits is not None and any(entry.free for entry in target.entries):
            raise InputError("digits is for an answer in numbers, and this one is a formula")
        return target

    @property
    def form(self) -> Form:
        shape, names = self.target.shape, self.target.names
        scalar = forms.FORMULA if names else forms.NUMBER
        kind = scalar if not shape else forms.VECTOR if shape[1] == 1 else forms.MATRIX
        return Form(kind, names)

    @property
    def beside(self) -> Scope | None:
        return self.target.scope

    def written(self, entries: Entries) -> str:
        return self.layout([str(entry if entry.free else shortest(entry)) for entry in entries])

    def solution(self, timeout: float) -> str:
        if self.digits is None:
            return self.written(self.target.entries)
        return self.layout([rounded(entry, self.digits) for entry in self.target.entries])

    def layout(self, cells: list[str]) -> str:
        return laid_out(cells, self.target.shape)

    def judge(self, answer: Array, timeout: float) -> Finding:
        entries = tuple(entry.term for entry in answer.entries)
        if _essential(answer.shape) != _essential(self.target.shape):
            return self._misshapen(answer, timeout)
        if not (names := tuple(dict.fromkeys((*self.target.names, *sorted(names_in(answer.entries)))))):
            return self.compare(entries)
        verdict = self._equal(answer, names, self.target.domain, timeout)
        if finding := Finding.unless_refuted(verdict):
            return finding
        (point,) = witness_points(verdict)
        own = [condition for entry in answer.entries for condition in entry.conditions]
        if not lies_in(Domain(tuple(own)), point):
            if self._agrees_where_defined(answer, names, self.target.domain.where(*own), timeout):
                return Finding.unsure("It is undefined on a part of the domain, which a course may or may not forgive.")
        elif not self.exists_at(point):
            return Finding.unsure("It differs at a point where there may be no right value.")
        return Finding.wrong(self.failure(answer, point), *self.diagnose(entries))

    def exists_at(self, point: Mapping[str, Term]) -> bool:
        """Whether what is asked exists at a point of the target's domain."""
        return True

    def _equal(self, answer: Array, names: tuple[str, ...], domain: Domain, timeout: float) -> Verdict:
        reference = [Formula(entry, domain.conditions) for entry in self.target.entries]
        return check_equal(reference, list(answer.entries), variables=names, timeout=timeout)

    def _agrees_where_defined(self, answer: Array, names: tuple[str, ...], shared: Domain, timeout: float) -> bool:
        """As 2·log(x) does with log(x²)."""
        if example_in(shared, names) is None:
            return False
        return self._equal(answer, names, shared, timeout).status is not Status.REFUTED

    def _misshapen(self, answer: Array, timeout: float) -> Finding:
        shape, count = self.target.shape, len(self.target.entries)
        if len(answer.entries) == count:
            return Finding.unsure(f"It has the entries of {_kind(shape)}, laid out in another way.")
        if len(answer.entries) == 1 and (len(set(self.target.entries)) == 1 or answer.entries[0].term is ZERO):
            spread = self.judge(replace(answer, shape=shape, entries=answer.entries * count), timeout)
            if spread.outcome is not Outcome.INCORRECT:
                return spread if answer.entries[0].term is ZERO else Finding.unsure("It may stand for every entry.")
        if shape and shape[0] == shape[1]:
            for entries in _squares(answer.entries, shape[0]):
                if self.judge(replace(answer, shape=shape, entries=entries), timeout).outcome is not Outcome.INCORRECT:
                    return Finding.unsure("It may be short for the matrix: write every entry.")
        return Finding.wrong(f"This is {_kind(answer.shape)}; {_kind(shape)} is asked for.", "shape")

    def compare(self, entries: Entries) -> Finding:
        """Mark numbers."""
        results = [self.matches(*pair) for pair in zip(entries, self.target.entries, strict=True)]
        if False in results:
            return Finding.wrong(f"{self.label(results.index(False))} is not right.", *self.diagnose(entries))
        return Finding.unsure("It is too close to the right value to tell.") if None in results else RIGHT

    def label(self, index: int) -> str:
        shape = _essential(self.target.shape)
        row, column = divmod(index, shape[1] if shape else 1)
        return "The value" if not shape else f"Entry {index + 1}" if 1 in shape else f"Entry ({row + 1}, {column + 1})"

    def diagnose(self, entries: Entries) -> tuple[str, ...]:
        """Every mistake of this question's own that fits, or else every general one."""
        if not all(entry.free <= set(self.target.names) for entry in entries):
            return ()
        points, digits = self._probes, self.digits or 20
        # Some mistakes make no difference here, and would fit any answer that is very close.
        for slips in () if self._alike(entries, self.target.entries) else (self._own_slips(), self.general_slips()):
            fitting = (name for name, slip in slips if self._alike(entries, slip))
            if found := tuple(dict.fromkeys(fitting)):
                return found
        return ("rounding",) if alike(entries, self.target.entries, points, min(3, digits - 1) or 1) else ()

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        own = list(self._own_slips())
        done = set()
        for name, slip in chain(own, self.general_slips()):
            hidden = all(name != other for other, _ in own) and any(self._alike(slip, other) for _, other in own)
            if name not in done and not hidden and not self._alike(slip, self.target.entries):
                done.add(name)
                yield name, self.written(slip)

    def blind_spots(self, timeout: float) -> frozenset[str]:
        slips = chain(self._own_slips(), [next(self.general_slips())])
        return frozenset(name for name, slip in slips if self._alike(slip, self.target.entries))

    def _alike(self, first: Entries, second: Entries) -> bool:
        return alike(first, second, self._probes, self.digits or 20)

    @cached_property
    def _probes(self) -> list[dict[str, Term]]:
        return probes(self.target.domain, self.target.names)

    def _own_slips(self) -> Slips:
        for hint, value in self.mistakes.items():
            yield hint, tuple(entry.term for entry in read_array(value, self.target.names, is_answer=True).entries)
        # A careless step may land where f is undefined, and then leads to no answer.
        try:
            yield from self.slips()
        except InputError:
            return

    def matches(self, given: Term, right: Term) -> bool | None:
        if self.digits is not None:
            return agrees(given, right, right, self.digits)
        return None if (side := sign(given - right)) is None else side == 0

    def failure(self, answer: Array, point: Mapping[str, Term]) -> str:
        """Where the answer fails, without the right value there."""
        point = {name: point[name] for name in self.target.names if name in point}
        if not lies_in(Domain(answer.scope.conditions), point):
            return f"At {place(point)} it is undefined, and the right answer is not."
        for index, (given, right) in enumerate(zip(answer.entries, self.target.entries, strict=True)):
            if sign((value := value_at(given.term, point)) - value_at(right, point)) in (-1, 1):
                return (
                    f"At {place(point)}, {self.label(index).lower()} is {shown(shortest(value))}, which is not right."
                )
        return f"It is not right at {place(point)}."


def _squares(entries: Sequence[Formula], size: int) -> Iterator[tuple[Formula, ...]]:
    """The symmetric matrices that fewer entries may stand for: a multiple of I, or one triangle."""
    places = [(row, column) for row in range(size) for column in range(size)]
    if len(entries) == 1:
        yield tuple(entries[0] if row == column else Formula.of(ZERO) for row, column in places)
    elif len(upper := [(row, column) for row, column in places if row <= column]) == len(entries):
        yield tuple(entries[upper.index((min(place), max(place)))] for place in places)


def _essential(shape: tuple[int, ...]) -> tuple[int, ...]:
    return () if shape == (1, 1) else shape


def _kind(shape: tuple[int, ...]) -> str:
    if not _essential(shape):
        return "a scalar"
    return f"a vector of {shape[0]} entries" if shape[1] == 1 else "a {} x {} matrix".format(*shape)
