"""Randomness in a proof: random variables, draws, and what it means to assume something of them.

A random variable is its mean plus noise. Where no mean is given, that is a sequence or a point of its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import FIXED, OUTCOME, Form, Vector
from symgd.kernel.gram.means import draw
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Curvature, Every, Inequality, Surely
from symgd.kernel.gram.substitution import Substitution, opened
from symgd.kernel.gram.times import is_known
from symgd.proofs import draws, splitting
from symgd.proofs.algebra import lifted
from symgd.proofs.draws import ADVICE, Declared, Variable
from symgd.proofs.expectations import expectation, time_of
from symgd.proofs.formulas import declare_integer, tree
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Need, value_of
from symgd.proofs.sentences import Sentence
from symgd.proofs.topic import Topic
from symgd.search.gram.algebra import zero_in
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context, Property
from symgd.search.gram.statements import inside
from symgd.search.gram.stripping import draws_in, wholes
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.chance import ONCE

if TYPE_CHECKING:
    from symgd.proofs.statement import Statement

_STEP, _SLOT = "step'", "slot'"
_EVERY_STEP = rf"(.*?),? \(?(?:{splitting.FOR_ALL})\s*(\w)(?:\s*(?:>=|≥|\\geq?)\s*([01]))?\)?"


@dataclass(frozen=True)
class _Indexed:
    """A random sequence or a batch, as its member in the step `_STEP` and the place `_SLOT`."""

    variable: Variable
    member: Form | Vector
    needs: tuple[Need, ...] = ()


class Chance(Topic):
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.announced: dict[Line, Declared] = {}
        self.indexed: dict[str, _Indexed] = {}
        self.once: dict[str, Ratio] = {}
        """The value of each index that is drawn once."""
        self.kinds: dict[str, str] = {}
        """Of the sequences that the text has no name for."""
        self.shifts: set[str] = set()
        """The sequences that stand in a declared mean."""
        self.has_draws = self._is_spread = False

    def announce(self, statement: Statement, line: Line) -> None:
        self.statement = statement
        self.lines.append(line)
        if line.kind == "random":
            self.announced[line] = draws.declared(line)

    def _spread(self) -> None:
        """Which sequences are random must be known before any of their members is read."""
        statement, scope, self._is_spread = self.statement, self.statement.scope, True
        names = [variable.name for found in self.announced.values() for variable in found.variables]
        direct = draws.depending(names, [other for other in self.lines if other not in statement.steps])
        for name in draws.depending(names, self.lines):
            for own in {name, f"{name}_prev"} & scope.sequences.keys():
                scope.kinds[own] = "state"
            if name in scope.kinds and name not in scope.sequences and f"{name}0" not in scope.values:  # A `take`.
                scope.kinds[name] = "drawn" if name in direct else "state"

    def declare(self, statement: Statement, line: Line, assumed: bool) -> bool:
        if self.announced and not self._is_spread:
            self._spread()
        if line.kind != "random":
            return False
        if not statement.is_given(line, assumed):
            raise line.body.error("what is random is declared above the `show`")
        found, scope = self.announced[line], statement.scope
        self.later = [] if found.conditions is None else splitting.cut(found.conditions, r",|\band\b")
        for variable in found.variables:
            if (
                variable.name in scope
                or variable.name in scope.pending
                or variable.name[-1].isdigit() * bool(variable.index)
            ):
                raise variable.span.error(f"{variable.name} already has a meaning: choose another name")
            if variable.index and not variable.ahead and draws.is_ahead(variable, statement.steps.values(), self.lines):
                variable = replace(variable, ahead=1)
            if found.ends:
                self._draw(variable, *found.ends)
            elif variable.batch:
                raise variable.span.error("only indices are drawn in a batch: write `random j_1, ..., j_b in 1..n`")
            else:
                self._variable(variable, found)
        for part in self.later:
            self._condition(part, found.variables[0], line)
        return True

    def _count(self, span: Span | str) -> Ratio:
        scope = self.statement.scope
        if isinstance(span, str):
            if span.isdigit():
                return Ratio.of(int(span))
            declare_integer(span, scope, may_narrow=True)
            if span not in scope.integers or not isinstance(value := scope.values[span], Form):
                raise Unable(f"{span} must be a whole number")
            return forms.held(value)
        node = tree(span, scope)
        for part in (part for part in node.walk() if part.op == "name"):
            declare_integer(part.value, scope, may_narrow=True)
        if (found := Reader(scope).whole(node)).held:
            raise span.error("the range of a draw cannot be random")
        return found

    def _draw(self, variable: Variable, first: Span | None, last: Span) -> None:
        start = ONE if first is None else self._count(first)
        count, scope, name = self._count(last) - start + 1, self.statement.scope, variable.name
        sizes = [count, *([self._count(variable.batch)] if variable.batch else [])]
        if any(not size.names and size.top < 1 for size in sizes):
            raise last.error("there is nothing to draw from")
        self.statement.presuppose([Constraint(size - 1, ">=") for size in sizes if size.names])
        time, slot = Ratio.symbol(_STEP) * bool(variable.index), Ratio.symbol(_SLOT) * bool(variable.batch)
        member = draw(name + ONCE * (not variable.index), time, slot, count) + Form.of(start - 1)
        self.has_draws = True
        if variable.index or variable.batch:
            within = [Constraint(gap, ">=") for size in sizes[1:] for gap in (slot - 1, size - slot)]
            self.indexed[name] = _Indexed(variable, member, tuple(within))
            scope.kinds[name], scope.numbers = "drawn", scope.numbers | {name}
        else:
            scope.values[name], scope.needs[name], self.once[name] = member, (), forms.held(member)

    def _variable(self, variable: Variable, found: Declared) -> None:
        scope, name, index = self.statement.scope, variable.name, variable.index
        reader, step = Reader(scope, declaring=True), Ratio.symbol(_STEP) if index else ZERO
        variable, centre = self._mean(variable, reader)
        is_scalar = isinstance(centre, Form) if centre else self._is_scalar(name, found.sort)
        if (
            centre
            and found.sort[:1] in ("v", "s", "n")
            and "ari" not in found.sort
            and is_scalar != (found.sort[0] != "v")
        ):
            raise variable.span.error(f"{name} and its mean are not of one sort: declare vectors with `points`")
        build: Any = forms.number if is_scalar else forms.element
        own = name + ONCE * (not index)
        member = build(own, step, "noise")
        if centre is None:
            self.kinds[f"E{name}"] = "state"
            centre = build(f"E{name}", step, "state")
        member += centre if centre else type(member)()
        self.shifts |= {a.args[0] for a in forms.atoms_in(centre) if a.kind == "element"}
        self.kinds[own] = "noise"
        if index:
            self.indexed[name] = _Indexed(variable, member, tuple(reader.needs))
            scope.kinds[name], scope.numbers = "noise", scope.numbers | ({name} if is_scalar else set())
        else:
            self.statement.presuppose(reader.needs)
            scope.values[name], scope.needs[name] = member, ()
            if not is_scalar and centre:
                self.statement.named.setdefault(member, name)

    def _is_scalar(self, name: str, sort: str) -> bool:
        """Where nothing else tells. A wrong guess makes some formula unreadable, and changes the meaning of none."""
        if sort and "ari" not in sort:
            return sort[0] != "v"
        raised = re.compile(rf"(?<![\w|‖\\]){re.escape(name)}(?:_\w|_\{{[^{{}}]*\}})?\s*(?:\^\s*\{{?\d|²)")
        return bool(sort) or name.isupper() or any(raised.search(str(line.body)) for line in self.lines)

    def _mean(self, variable: Variable, reader: Reader) -> tuple[Variable, Any]:
        """Takes `E_t[g_t] = ...` out of the conditions, and with it which member is drawn in step t."""
        scope, name, index = reader.scope, variable.name, variable.index
        for part in self.later:
            closing = part.match(_EVERY_STEP)
            plain = closing[1] if closing and closing[2].tidy == index else part
            sides = plain.match(r"(?:the )?(mean|expectation)(?<=[a-z]) (.+)") or plain.match(
                r"([^=<>≤≥]+)=([^=<>≤≥]+|[^=]*<[^=]*,[^=]*>[^=]*)"
            )
            if not sides:
                continue
            with (
                scope.fresh(index or "t", "whole") as own,
                scope.binding({index: value_of(own, "whole")} if index else {}),
            ):
                now = Ratio.symbol(own)
                timing = (now - variable.ahead, now - variable.ahead * (not variable.ahead)) if index else (ZERO, ZERO)
                if sides[1].tidy.lower() not in ("mean", "expectation"):
                    timing = self._timing(sides[1], variable, reader) or ()
                if not timing:
                    continue
                reader.needs.clear()
                time, centre = timing[0], reader.quantity(tree(sides[2], scope))
            if index and time - now not in (ZERO, -ONE):
                if OUTCOME in centre.free:
                    raise part.error(
                        f"this mean is random, so it is conditional: write E_{index}[{name}_{index}] = ..."
                    )
                continue
            if not is_known(centre, time) or (index and timing[1] - time not in (ZERO, ONE)):
                raise sides[2].error("a mean can depend only on what is drawn in earlier steps")
            self.later.remove(part)
            change = Substitution({own: Ratio.symbol(_STEP) + now - time})
            reader.needs[:] = change(tuple(reader.needs))
            ahead = (
                int(timing[1] != time)
                if index and sides[1].tidy.lower() not in ("mean", "expectation")
                else variable.ahead
            )
            return replace(variable, ahead=ahead), change(centre)
        return variable, None

    def _timing(self, span: Span, variable: Variable, reader: Reader) -> tuple[Ratio, Ratio] | None:
        """Where the span is the mean of the variable itself: the time of the mean, and the index of the member."""
        draft = reader.scope.draft({} if variable.index else {variable.name: Vector()})
        draft.kinds = {**draft.kinds, **({variable.name: "noise"} if variable.index else {})}
        if (node := tree(span, draft)).op != "mean":
            return None
        body = node.args[0]
        if not variable.index:
            return (time_of(reader, node), ZERO) if (body.op, body.value) == ("name", variable.name) else None
        if body.op != "index" or body.args[0].value != variable.name:
            return None
        return time_of(reader, node), reader.whole(body.args[1])

    def _condition(self, part: Span, variable: Variable, line: Line) -> None:
        """Anything else that the line says holds in every step."""
        scope, index, statement = self.statement.scope, variable.index, self.statement
        sentence, label = Sentence(scope, declaring=True), f"assumed on line {line.number}"
        if not index or re.search(splitting.FOR_ALL, str(part)):
            statement.suppose(sentence.read(part, assumed=True), label)
            statement.presuppose(sentence.presupposed, part)
            return
        is_late = variable.name in self.indexed and self.indexed[variable.name].variable.ahead > variable.ahead
        with sentence.reader.running(index, Ratio.of(int(is_late))) as own:
            found = sentence.read(part, assumed=True)
        statement.suppose(Every(own, "whole", found), label)
        statement.at_every_index(sentence.presupposed, own, part, True)

    def read(self, reader: Reader, node: Node) -> Value[Any] | None:
        scope = reader.scope
        if node.op in ("mean", "variance"):
            if not self.announced:
                raise node.error(f"nothing is random here: {ADVICE}")
            return lifted(expectation(reader, node, self.once))
        if (
            node.op == "name"
            and node.value not in scope.bound
            and (found := re.fullmatch(r"(.+?)(0|[1-9][0-9]{0,5})", node.value))
        ):
            name, scripts = found[1], [Ratio.of(int(found[2]))]
        elif (
            node.op == "index"
            and scope.kinds.get(name := node.args[0].value, FIXED) != FIXED
            and name not in scope.bound
        ):
            script = node.args[1]
            scripts = [reader.whole(part) for part in (script.args if script.op == "list" else [script])]
            if any(index.held for index in scripts):
                raise script.error(f"a member of {name} can be chosen at random only inside E[...], by a single draw")
        else:
            return None
        return lifted(self._member(reader, self.indexed[name], scripts, node)) if name in self.indexed else None

    def _member(self, reader: Reader, found: _Indexed, scripts: list[Ratio], node: Node) -> Any:
        variable = found.variable
        wanted = [*[_STEP] * bool(variable.index), *[_SLOT] * bool(variable.batch)]
        if len(scripts) != len(wanted):
            raise node.error(f"{variable.name} takes {'two subscripts' if wanted[1:] else 'one subscript'}")
        values = dict(zip(wanted, scripts, strict=True))
        if variable.index:
            values[_STEP] -= variable.ahead
            reader.require(values[_STEP], ">=", node, f"the sequence {variable.name} starts at index {variable.ahead}")
        change = Substitution(values)
        for need in change(found.needs):
            if isinstance(need, Constraint) and need.relation == ">=":
                reader.require(need.ratio, ">=", node, "there is no such member")
            else:
                reader.needs.append(need)
        return change(found.member)

    def assumed(self, statement: Any) -> Any:
        if OUTCOME not in forms.free_in(statement):
            return statement
        for name in self._taken_for_random(statement):
            advice = f"define it with `let`, or declare it with `random {name}`"
            raise Unable(f"{name} is not random, and this ties it to something that is: {advice}")
        return Surely(statement)

    def _taken_for_random(self, statement: Any) -> Iterator[str]:
        """Points and free sequences have one value at all outcomes, which these uses would hardly mean."""
        scope, atoms = self.statement.scope, forms.atoms_in(statement, closed=True)
        times = {a.args[1] for a in atoms if a.kind == "draw" or (a.kind == "element" and a.args[2] != FIXED)}
        for a in (a for a in atoms if a.kind == "element" and a.args[2] == FIXED and a.args[1] in times):
            yield from [f"{a.args[0]}_t"] * (a.args[0] not in (*scope.sequences, *self.shifts))
        for zero in (zero_in(part) for part in inside(statement) if isinstance(part, Inequality)):
            if zero and (draws_in(zero) or any(a.kind == "element" and a.args[2] == "noise" for a in zero.terms)):
                yield from (a.args[0] for a in zero.terms if a.kind == "point" and a.args[0] in scope.values)
        taken = (
            line
            for line in self.lines
            if line.kind == "take" and line.body is not None and line.number == getattr(scope.roles.line, "number", 0)
        )
        yield from (
            a.args[0]
            for line in taken
            for a in atoms
            if a.kind == "point" and line.body.tidy.startswith(f"{a.args[0]} ")
        )

    def context(self, context: Context) -> Context:
        if not self.announced:
            return context
        for step in self.statement.steps.values():
            formula = opened(context.sequences[step.name], now := Ratio.symbol(_STEP))
            if not is_known(formula, now + 1 if step.name in context.kinds else ZERO):
                raise step.formula.error(
                    f"a member of {step.name} can depend only on what is drawn in the step before it"
                )
        kinds = {name: kind for name, kind in context.kinds.items() if name not in self.indexed} | self.kinds
        bounds = _of_the_mean(context) if self.has_draws else ()
        return replace(context, kinds=kinds, curvatures=tuple(dict.fromkeys((*context.curvatures, *bounds))))


def _of_the_mean(context: Context) -> Iterator[Property]:
    """A bound on the curvature of every member of a family holds of their mean."""
    families = wholes(context)
    for stated in context.general:
        for clause in clauses(stated.statement):
            bound = clause.conclusion
            if isinstance(bound, Curvature) and (whole := families.get(bound.of.args[0])) and len(clause.sorts) == 1:
                index, (name,) = bound.of.args[1], clause.sorts
                within = {Constraint(index - 1, ">="), Constraint(whole.count - index, ">=")}
                is_each = index - Ratio.symbol(str(name)) in (ZERO, ONE) and within >= {*clause.guards}
                if is_each and name not in forms.free_in(bound.bound) and stated.reason:
                    yield Property(stated.reason, bound.side, bound.bound * whole.count / whole.weight, whole.function)
