"""The names that `random` lines declare.

A random variable is its mean plus noise. Where no mean is given, that is a sequence or a point of its own.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import OUTCOME, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Every
from symgd.kernel.gram.substitution import Substitution, draw, is_known
from symgd.proofs import draws, splitting
from symgd.proofs.draws import Declared, Variable
from symgd.proofs.expectations import time_of
from symgd.proofs.formulas import declare_integer, tree
from symgd.proofs.functions import value_of
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Need
from symgd.proofs.sentences import Sentence
from symgd.proofs.statement import Statement
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.chance import ONCE

STEP, _SLOT = "step'", "slot'"
_EVERY_STEP = rf"(.*?),? \(?(?:{splitting.FOR_ALL})\s*(\w)(?:\s*(?:>=|≥|\\geq?)\s*([01]))?\)?"
_EQUATION = r"([^=<>≤≥!]+)=([^=≤≥]+)"


@dataclass(frozen=True)
class Indexed:
    """A random sequence or a batch, as its member in the step `STEP` and the place `_SLOT`."""

    variable: Variable
    member: Form | Vector
    needs: tuple[Need, ...] = ()

    def at(self, reader: Reader, scripts: Sequence[Ratio], node: Node) -> Any:
        variable = self.variable
        wanted = [*[STEP] * bool(variable.index), *[_SLOT] * bool(variable.batch)]
        if len(scripts) != len(wanted):
            raise node.error(f"{variable.name} takes {'two subscripts' if wanted[1:] else 'one subscript'}")
        values = dict(zip(wanted, scripts, strict=True))
        if variable.index:
            values[STEP] -= variable.ahead
            reader.require(values[STEP], ">=", node, f"the sequence {variable.name} starts at index {variable.ahead}")
        change = Substitution(values)
        for need in change(self.needs):
            if isinstance(need, Constraint) and need.relation == ">=":
                reader.require(need.ratio, ">=", node, "there is no such member")
            else:
                reader.needs.append(need)
        return change(self.member)


class Variables:
    def __init__(self, statement: Statement, lines: Sequence[Line]) -> None:
        self.statement, self.scope, self.lines = statement, statement.scope, lines
        self.indexed: dict[str, Indexed] = {}
        self.once: dict[str, Ratio] = {}
        """The value of each index that is drawn once."""
        self.kinds: dict[str, str] = {}
        """Of the sequences of noise and of means."""
        self.shifts: set[str] = set()
        """The sequences that stand in a declared mean."""
        self.has_draws = False

    def declare(self, found: Declared) -> None:
        conditions = [] if found.conditions is None else splitting.cut(found.conditions, r",|\band\b")
        for variable in found.variables:
            sort = self._released(variable) or found.sort
            if variable.index and draws.is_ahead(variable, self.statement.steps.values(), self.lines):
                variable = replace(variable, ahead=1)
            if found.ends:
                self._draw(variable, *found.ends)
            elif variable.batch:
                raise variable.span.error("only indices are drawn in a batch: write `random j_1, ..., j_b in 1..n`")
            else:
                self._variable(variable, sort, conditions)
        for part in conditions:
            self._assume(part, found.variables[0])

    def _released(self, variable: Variable) -> str:
        """The name must be new, but `points` or `shapes` may have said that it is a vector."""
        scope, name = self.scope, variable.name
        point = forms.atom("point", name)
        is_unused = point not in forms.atoms_in(*(scope.values[other] for other in scope.needs))
        if is_vector := scope.values.get(name) == Vector.of(point) and is_unused:
            del scope.values[name]
        if any(n in scope or n in scope.pending for n in (name, f"E{name}", f"E{name}0")):
            raise variable.span.error(f"{name} already has a meaning: choose another name")
        return "vector" * is_vector

    def _whole(self, span: Span) -> Ratio:
        node = tree(span, self.scope)
        for part in (part for part in node.walk() if part.op == "name"):
            declare_integer(part.value, self.scope, may_narrow=True)
        if (found := Reader(self.scope).whole(node)).held:
            raise span.error("the range of a draw cannot be random")
        return found

    def _draw(self, variable: Variable, first: Span | None, last: Span) -> None:
        start, scope, name = ONE if first is None else self._whole(first), self.scope, variable.name
        count, size = self._whole(last) - start + 1, self._whole(variable.batch) if variable.batch else ONE
        if any(not number.names and number.top < 1 for number in (count, size)):
            raise last.error("there is nothing to draw from")
        self.statement.presuppose([Constraint(number - 1, ">=") for number in (count, size) if number.names])
        time, slot = Ratio.symbol(STEP) * bool(variable.index), Ratio.symbol(_SLOT) * bool(variable.batch)
        member, self.has_draws = draw(name + ONCE * (not variable.index), time, slot, count) + Form.of(start - 1), True
        if variable.index or variable.batch:
            within = tuple(Constraint(gap, ">=") for gap in (slot - 1, size - slot) if variable.batch)
            self.indexed[name] = Indexed(variable, member, within)
            scope.kinds[name], scope.numbers = "drawn", scope.numbers | {name}
        else:
            scope.values[name], scope.needs[name], self.once[name] = member, (), forms.held(member)

    def _variable(self, variable: Variable, sort: str, conditions: list[Span]) -> None:
        """Its mean is taken out of the conditions."""
        scope, name, index, centre = self.scope, variable.name, variable.index, None
        reader, step = Reader(scope, declaring=True), Ratio.symbol(STEP) if index else ZERO
        for part in conditions:
            if found := self._mean(part, variable, reader):
                variable, centre = found
                conditions.remove(part)
                break
        is_scalar = isinstance(centre, Form) if centre else sort == "scalar" or (not sort and self._looks_scalar(name))
        if sort == ("vector" if is_scalar else "scalar"):
            raise variable.span.error(f"{name} and its mean are not of one sort: declare vectors with `points`")
        build: Any = forms.number if is_scalar else forms.element
        self.kinds[own := name + ONCE * (not index)] = "noise"
        if centre is None:
            self.kinds[f"E{name}"], centre = "state", build(f"E{name}", step, "state")
        member = build(own, step, "noise") + centre if centre else build(own, step, "noise")
        self.shifts |= {a.args[0] for a in forms.atoms_in(centre) if a.kind == "element"}
        if index:
            self.indexed[name] = Indexed(variable, member, tuple(reader.needs))
            scope.kinds[name], scope.numbers = "noise", scope.numbers | ({name} if is_scalar else set())
        else:
            self.statement.presuppose(reader.needs)
            scope.values[name], scope.needs[name] = member, ()
            self.statement.named |= {} if is_scalar else {member: name}

    def _looks_scalar(self, name: str) -> bool:
        """Where nothing else tells: it is a capital, or is raised to a power."""
        raised = re.compile(rf"(?<![\w|‖\\]){re.escape(name)}(?:_\w|_\{{[^{{}}]*\}})?\s*(?:\^\s*\{{?\d|²)")
        return name.isupper() or any(raised.search(str(line.body)) for line in self.lines)

    def _mean(self, part: Span, variable: Variable, reader: Reader) -> tuple[Variable, Any] | None:
        """Where the condition gives the mean of a member, given the steps before its own: which step, and that mean."""
        reader.needs.clear()
        if not variable.index:
            worded, sides = part.match(r"(?:the )?(?:mean|expectation) (.+)"), part.match(_EQUATION)
            if not (worded or (sides and self._timing(sides[1], variable, reader) == (ZERO, ZERO))):
                return None
            return variable, self._known((worded or sides or [])[-1], reader, ZERO)
        closing = part.match(_EVERY_STEP)
        if not (sides := (closing[1] if closing and closing[2].tidy == variable.index else part).match(_EQUATION)):
            return None
        scope = self.scope
        with scope.fresh(variable.index, "whole") as own, scope.binding({variable.index: value_of(own, "whole")}):
            if not (timing := self._timing(sides[1], variable, reader)):
                return None
            (time, member), now = timing, Ratio.symbol(own)
            if not time and OUTCOME in reader.quantity(tree(sides[2], scope)).free:
                advice = f"write E_{variable.index}[{variable.name}_{variable.index}] = ..."
                raise part.error(f"this mean is random, so it must be conditional: {advice}")
            least = Ratio.of(int(closing[3].tidy)) if closing and closing[3] else now - time
            if now - time != least or least not in (ZERO, ONE) or member - time not in (ZERO, ONE):
                return None
            reader.needs.clear()
            centre = self._known(sides[2], reader, time)
        change = Substitution({own: Ratio.symbol(STEP) + least})
        reader.needs[:] = change(tuple(reader.needs))
        return replace(variable, ahead=int(member != time)), change(centre)

    def _known(self, span: Span, reader: Reader, time: Ratio) -> Form | Vector:
        if not is_known(found := reader.quantity(tree(span, self.scope)), time):
            raise span.error("a mean can depend only on what is drawn in earlier steps")
        return found

    def _timing(self, span: Span, variable: Variable, reader: Reader) -> tuple[Ratio, Ratio] | None:
        """Where the span is a mean of the variable itself: the time of that mean, and the index of the member."""
        draft = self.scope.draft({} if variable.index else {variable.name: Vector()})
        draft.kinds = {**draft.kinds, **({variable.name: "noise"} if variable.index else {})}
        if (node := tree(span, draft)).op != "mean":
            return None
        body = node.args[0]
        name = body.args[0] if body.op == "index" and variable.index else body
        if (name.op, name.value) != ("name", variable.name) or (name is body) == bool(variable.index):
            return None
        return time_of(reader, node), ZERO if name is body else reader.whole(body.args[1])

    def _assume(self, part: Span, variable: Variable) -> None:
        """Anything else that the line says holds in every step."""
        statement, index = self.statement, variable.index
        sentence, label = Sentence(self.scope, declaring=True), f"assumed on line {part.number}"
        if not index or re.search(splitting.FOR_ALL, str(part)):
            statement.suppose(sentence.read(part, assumed=True), label)
            statement.presuppose(sentence.presupposed, part)
            return
        with sentence.reader.running(
            index, Ratio.of(self.indexed[variable.name].variable.ahead - variable.ahead)
        ) as own:
            found = sentence.read(part, assumed=True)
        statement.suppose(Every(own, "whole", found), label)
        statement.at_every_index(sentence.presupposed, own, part, True)
