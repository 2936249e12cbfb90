"""Randomness in a proof: which sequences it reaches, and what it means to assume something of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import FIXED, MEANS, OUTCOME
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality, Surely
from symgd.kernel.gram.substitution import is_known, opened
from symgd.proofs import draws, recurrences
from symgd.proofs.algebra import lifted
from symgd.proofs.draws import ADVICE, Declared
from symgd.proofs.expectations import expectation
from symgd.proofs.reader import Reader
from symgd.proofs.splitting import FOR_ALL
from symgd.proofs.statement import Statement
from symgd.proofs.topic import Topic
from symgd.proofs.variables import STEP, Variables
from symgd.search.gram.algebra import zero_in
from symgd.search.gram.clauses import clauses
from symgd.search.gram.context import Context, Property
from symgd.search.gram.statements import inside
from symgd.search.gram.stripping import draws_in, wholes
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.names import canonical
from symgd.syntax.proofs.lines import Line
from symgd.syntax.tree import Node

_EQUATION = rf"([^=<>≤≥!]+)=([^=<>≤≥]+?)(?:,? (?:{FOR_ALL}).*)?"
_SYMBOL = r"(\\?[^\W_]+)(_\w|_\{[^{}]*\})?"


class Chance(Topic):
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.announced: dict[Line, Declared] = {}

    def announce(self, statement: Statement, line: Line) -> None:
        self.statement = statement
        self.lines.append(line)
        if line.kind == "random":
            self.announced[line] = draws.declared(line)

    @cached_property
    def variables(self) -> Variables:
        """It first marks the sequences that are random, which must be known before any member is read."""
        statement, scope = self.statement, self.statement.scope
        names = [variable.name for found in self.announced.values() for variable in found.variables]
        direct = draws.depending(names, [line for line in self.lines if line not in statement.steps])
        taken = {draws.defined(line) for line in self.lines if line.kind == "take"} & scope.kinds.keys()
        for name in sorted(draws.depending(names, self.lines)):
            scope.kinds |= {name: "state"} if name in scope.sequences else {}
            scope.kinds |= {name: "drawn" if name in direct else "state"} if name in taken else {}
        for name in sorted(scope.lagged & scope.kinds.keys()):
            recurrences.look_back(scope, name)
        return Variables(statement, self.lines)

    def declare(self, statement: Statement, line: Line, assumed: bool) -> bool:
        if line.kind == "random" and not statement.is_given(line, assumed):
            raise line.body.error("what is random is declared above the `show`")
        if self.announced and self.variables and line in self.announced:
            self.variables.declare(self.announced[line])
        return line.kind == "random"

    def read(self, reader: Reader, node: Node) -> Value[Any] | None:
        if node.op in ("mean", "variance"):
            if not self.announced:
                raise node.error(f"nothing is random here: {ADVICE}")
            return lifted(expectation(reader, node, self.variables.once))
        if not (self.announced and (member := _member(reader, node))) or member[0] not in self.variables.indexed:
            return None
        return lifted(self.variables.indexed[member[0]].at(reader, member[1], node))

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
        members = (a.args[0] for a in atoms if a.kind == "element" and a.args[2] == FIXED and a.args[1] in times)
        yield from (f"{name}_t" for name in members if name not in (*scope.sequences, *self.variables.shifts))
        for zero in (zero_in(part) for part in inside(statement) if isinstance(part, Inequality)):
            if zero and (draws_in(zero) or any(a.args[2:] == ("noise",) for a in zero.terms)):
                yield from (a.args[0] for a in zero.terms if a.kind == "point" and a.args[0] in scope.values)
        if not any(a.kind in MEANS for a in atoms):
            yield from self._equated(statement)
        here = scope.roles.line.number if scope.roles.line else None
        taken = [draws.defined(line) for line in self.lines if line.kind == "take" and line.number == here]
        yield from (name for name in taken if name in scope.values)

    def _equated(self, statement: Any) -> Iterator[str]:
        """The names that stand alone on a side of the equation in hand. `||g|| = B` defines nothing: `Y = X^2` does."""
        scope = self.statement.scope
        sides = scope.roles.line.match(_EQUATION) if scope.roles.line else None
        for place, side in enumerate(sides[1:] if sides else ()):
            if not (named := side.match(_SYMBOL)):
                continue
            name = canonical(named[1].tidy)
            if named[2] and scope.kinds.get(name) == FIXED and name not in self.variables.shifts:
                yield f"{name}_t"
            is_point = forms.atom("point", name) in forms.atoms_in(statement)
            if not named[2] and (is_point or (place == 0 and name in forms.parameters(statement))):
                yield name

    def context(self, context: Context) -> Context:
        if not self.announced:
            return context
        variables, now = self.variables, Ratio.symbol(STEP)
        for step in self.statement.steps.values():
            if not is_known(opened(context.sequences[step.name], now), now + 1 if step.name in context.kinds else ZERO):
                raise step.formula.error(f"a member of {step.name} can depend only on what the step before it draws")
        kinds = {name: kind for name, kind in context.kinds.items() if name not in variables.indexed} | variables.kinds
        bounds = _of_the_mean(context) if variables.has_draws else ()
        return replace(context, kinds=kinds, curvatures=tuple(dict.fromkeys((*context.curvatures, *bounds))))


def _member(reader: Reader, node: Node) -> tuple[str, list[Ratio]] | None:
    """The name and the subscripts of what may be a member of a random sequence."""
    scope = reader.scope
    if node.op == "name" and node.value not in scope.bound:
        found = re.fullmatch(r"(.+?)(0|[1-9][0-9]{0,5})", node.value)
        return (found[1], [Ratio.of(int(found[2]))]) if found else None
    if node.op != "index" or scope.kinds.get(name := node.args[0].value, FIXED) == FIXED or name in scope.bound:
        return None
    script = node.args[1]
    scripts = [reader.whole(part) for part in (script.args if script.op == "list" else [script])]
    if any(index.held for index in scripts):
        raise script.error(f"a member of {name} can be chosen at random only inside E[...], by a single draw")
    return name, scripts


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
