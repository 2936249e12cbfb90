"""The lines that give names a meaning: `points`, `functions`, `sequences` and the like, `let` and `take`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import FIXED, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Both, Every, Statement
from symgd.kernel.gram.substitution import Substitution
from symgd.proofs import defining, meanings, recurrences
from symgd.proofs.applications import map_of, subdifferential
from symgd.proofs.assumptions import Assumptions, is_about_members
from symgd.proofs.binders import NATURALS, SPACE, is_index
from symgd.proofs.connectives import over
from symgd.proofs.formulas import declare_indices, declare_integer, tree, with_indices
from symgd.proofs.functions import Function, value_of
from symgd.proofs.memberships import set_of
from symgd.proofs.reader import Reader
from symgd.proofs.recurrences import Recurrence
from symgd.proofs.scope import Family, Need, Scope
from symgd.proofs.sentences import Sentence
from symgd.proofs.sets import Set
from symgd.proofs.splitting import FAMILY, FOR_ALL, IN, OF_SETS
from symgd.proofs.subjects import function_of
from symgd.search.gram.context import SUBGRADIENT
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.clauses import flat, located, name_of
from symgd.syntax.proofs.lines import NAMING, Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import single

_TAYLOR = r"(?:the )?(?:Taylor(?:'?s)?|Lagrange(?:'s)?|mean.value)(?: (?:theorem|formula|expansion|remainder))?"
_SPACES = {"points": rf"{SPACE}(\^\{{?(?:[a-z]|[1-9][0-9]{{0,5}})\}}?|[ᵈⁿ²³]|)", "integers": NATURALS, "scalars": SPACE}
_SUBGRADIENT = (
    rf"(.+?)\s*(?:{IN})\s*((?:subgrad|subdiff|∂|\\partial).+?)(?:,? (?:{FOR_ALL}) \w(?:\s*(?:>=|≥|\\geq?)\s*0)?)?"
)


class Declarations(Assumptions):
    """Reads them into a scope, and gathers what their formulas need in order to be defined."""

    def __init__(self, scope: Scope, shown: int | None) -> None:
        """After the line `shown`, a `let` belongs to the proof, and does not assume that its formula is defined."""
        super().__init__(scope)
        self.shown = shown
        self.from_one: list[str] = []
        """The indices of recurrences written as `w_t = ... w_{t-1} ...`."""
        self.running: set[str] = set()
        """The indices of all recurrences."""
        self.aliases: dict[str, Node] = {}
        """The formula of each `let` that belongs to the proof. The name of a function ends in a bracket."""
        self.named: dict[Vector, str] = {}
        self.steps: dict[Line, Recurrence] = {}
        self._own: set[str] = set()
        """The free sequences that the proof declares."""

    def announce(self, lines: Sequence[Line]) -> None:
        """The sequences that these lines define, which any of them may use, and the names that none may use yet."""
        scope = self.scope
        for found in recurrences.found_in(lines):
            self._announce(found, self.is_given(found.line, True))
        for name in filter(scope.is_sequence, sorted(scope.lagged)):
            recurrences.look_back(scope, name)
        for line in lines:
            taken = line.body.match(_SUBGRADIENT) if line.kind == "take" else None
            if taken and (member := _member(*taken[1:])) and not scope.is_sequence(member[0]):
                scope.kinds[member[0]] = FIXED
            if line.kind == "let" and line not in self.steps and (sides := recurrences.sides(line)):
                if head := defining.head(sides[0]):
                    scope.pending.add(f"{head[0]}(")
                elif not recurrences.start_of(line, scope):
                    scope.pending.add(name_of(sides[0]))

    def _announce(self, found: Recurrence, is_given: bool) -> None:
        """A proof cannot give a recurrence to a sequence that its statement leaves free."""
        scope, name, span = self.scope, found.name, found.span
        is_open = name in scope.kinds and (is_given or name in self._own)
        if name in scope.sequences or (name in scope and not is_open):
            raise span.error(f"{span.tidy} already has a meaning: choose another name")
        member = f"{name}_{found.index}"
        if scope.values.get(member) == Vector.of(forms.atom("point", member)) and not scope.needs:
            del scope.values[member]  # `points w_t` only announced the sequence.
        elif member in scope:
            raise span.error(f"{member} already has a meaning: choose another name for the sequence")
        self._new_sequence(name, span)
        scope.sequences[name], self.steps[found.line] = ZERO if name in scope.numbers else Vector(), found
        if scope.kinds.get(name) == FIXED:
            del scope.kinds[name]

    def _new_sequence(self, name: str, span: Span) -> None:
        scope, start = self.scope, self.scope.sequence(name, ZERO)
        taken = [n for n in (*scope.values, *scope.pending) if re.fullmatch(rf"{re.escape(name)}([0-9]+|_.)", n)]
        if name[-1].isdigit() or any(scope.values.get(n) != start for n in taken):
            raise span.error(f"the sequence {name} clashes with the name {', '.join(taken) or name}")
        scope.values[f"{name}0"] = start

    def _start_at_one(self) -> None:
        """Such an index runs from 1, unless something else has said what it is."""
        for index in self.from_one:
            if index not in self.scope:
                declare_integer(index, self.scope, may_narrow=False)
                self.scope.integers[index] = 1

    def is_given(self, line: Line, assumed: bool) -> bool:
        """Whether the line belongs to the statement, and so may assume something."""
        return assumed and (self.shown is None or line.number < self.shown)

    def declare(self, line: Line, assumed: bool = False) -> None:
        """Unless the line is `assumed`, it cannot narrow what is allowed."""
        if line.reason is not None and not line.reason.match(_TAYLOR if line.kind == "take" else "definition"):
            raise line.reason.error("a declaration needs no reason, and this one would go unchecked")
        with located(line.body), self.scope.roles.reading(line.body):
            if line.kind in ("functions", "nonsmooth functions"):
                self._functions(line, assumed)
            elif line.kind in NAMING and line.kind != "shapes":
                for span in self._listed(line):
                    before = set(self.scope.kinds)
                    self._plain(span, line.kind)
                    self._own |= set() if self.is_given(line, assumed) else self.scope.kinds.keys() - before
            elif line.kind == "take":
                self._take(line.body, self.is_given(line, assumed))
            elif line.kind == "let":
                self._let(line, assumed, self.is_given(line, assumed))
            else:
                raise line.body.error(f"this `{line.kind}` line is not understood")
        if not assumed:
            self._start_at_one()

    def _functions(self, line: Line, assumed: bool) -> None:
        order, scope = int(line.kind == "functions"), self.scope
        body = (
            line.body.match(rf"(.+?)\s*:\s*{SPACE}(?:\^\{{?[a-z]\}}?|[ᵈⁿ])\s*(?:->|→|\\to)\s*{SPACE}")
            or [line.body] * 2
        )[1]
        if found := body.match(FAMILY):
            name = self.family(found[1], found[2], found[3], assumed)
            if scope.functions.get(name, order) != order and not (name == "f" and assumed and not order):
                raise found[1].error(f"{name} and its members must both be differentiable, or both nonsmooth")
            scope.functions |= {} if order else {name: order}
            return
        for span in self._listed(Line(line.kind, body)):
            scope.functions["f" if span.tidy == "f" and assumed else self._fresh(span)] = order

    def family(self, first: Span, last: Span, script: Span, assumed: bool) -> str:
        """Declares f_1, ..., f_n."""
        name, scope = canonical(first.tidy), self.scope
        if name != canonical(last.tidy):
            raise last.error(f"write {first.tidy}_1, ..., {first.tidy}_n")
        if not (count := flat(script)).isdigit():
            declare_integer(count, scope, may_narrow=assumed)
            if count not in scope.integers or (not assumed and scope.integers[count] < 1):
                raise script.error(f"{count} must be a whole number that is at least 1")
            scope.integers[count] = max(1, scope.integers[count])
        size = Ratio.of(int(count)) if count.isdigit() else forms.held(scope.values[count])  # type: ignore[arg-type]
        if not size or scope.counts.get(name, size) != size or (name in scope and not scope.is_function(name)):
            raise first.error(f"{name} already has a meaning, or is a family with no members")
        scope.counts[name] = size
        return name

    def _listed(self, line: Line) -> list[Span]:
        listed = line.body.match(r"(.+?)(?: in |\s*(?:∈|\\in(?![a-z]))\s*)(.*)")
        if listed and not (space := listed[2].match(_SPACES.get(line.kind, _SPACES["points"]))):
            advice = "points lie in R^d, and integers in N: put any other condition in an `assume`"
            raise listed[2].error(f"this set is not supported: {advice}")
        if listed and space and line.kind == "points" and not space[1].tidy.strip("^{}").isalpha():
            self.scope.dimension = int(canonical(space[1].tidy).strip("^") or 1)
        names = []
        for group in (listed[1] if listed else line.body).split(r"[,;]|\band\b"):
            names += (words := list(group.split(r"\s+")))
            for word in words if len(words) > 1 else ():
                if re.fullmatch(r"[A-Za-z]{3,}|is|be|of|on|an", word.tidy) and word.tidy not in GREEK_NAMES:
                    raise word.error(
                        f"the word {word.tidy} is not understood here; if it is a name, put commas around it"
                    )
        if not names:
            raise line.body.error(f"names are expected after {line.kind}")
        return names

    def _fresh(self, span: Span) -> str:
        if (name := name_of(span)) in self.scope:
            raise span.error(f"{span.tidy} already has a meaning: choose another name")
        if name[-2:-1] == "_" and self.scope.is_sequence(name[:-2]):
            raise span.error(f"{span.tidy} is a member of the sequence {name[:-2]}: choose another name")
        self.scope.pending.discard(name)
        return name

    def _plain(self, span: Span, kind: str) -> None:
        scope = self.scope
        if kind.endswith("sequences"):
            span = (span.match(r"[({]?([^\W_]+|\\\w+)(?:_\{?[a-z]\}?|[ₜₖᵢ]|\^\{\([a-z]\)\})[)}]?") or [span] * 2)[1]
            name = self._fresh(span)
            scope.numbers |= {name} if kind != "sequences" else set()
            self._new_sequence(name, span)
            scope.kinds[name] = FIXED
        elif kind == "sets":
            name = self._fresh(span)
            scope.sets[name] = Set.abstract(name)
            self.suppose(meanings.nonempty(scope, scope.sets[name]), f"{name} is not empty")
        elif kind == "scalars":
            scope.add_scalar(name := self._fresh(span))
            scope.roles.shown.add(name)
            scope.roles.plain.add(name)
        elif kind == "integers":
            name = name_of(span)
            declare_integer(name if name in scope.integers else self._fresh(span), scope, may_narrow=False)
        elif (name := name_of(span)) not in (*scope.pending, *(f"{r.name}_{r.index}" for r in self.steps.values())):
            known = scope.values.get(name)
            if not (isinstance(known, Vector) and (a := single(known)) and a.args == (name,)):
                scope.values[self._fresh(span)] = Vector.of(forms.atom("point", name))

    def _take(self, body: Span, is_given: bool) -> None:
        if found := body.match(_SUBGRADIENT):
            self._subgradient(found[1], found[2], is_given)
            return
        found = body.match(r"(.+?) between (.+?) and (.+?)")
        if not found:
            raise body.error("write take z between x and y by Taylor, or take g in subgrad f(x)")
        if not self.scope.twice_differentiable:
            raise body.error("Taylor's theorem needs `assume f is twice continuously differentiable`")
        reader = Reader(self.scope)
        for end in (ends := [tree(span, self.scope) for span in found[2:]]):
            declare_indices(end, self.scope, may_narrow=False)
        self._define(found[1], Vector.of(forms.atom("between", *map(reader.vector, ends))), reader.needs)

    def _define(self, span: Span, value: Form | Vector, needs: Sequence[Need]) -> None:
        if name_of(span) in self.scope.needs and self.scope.values[name_of(span)] == value:
            return
        name = self._fresh(span)
        self.scope.values[name], self.scope.needs[name] = value, tuple(dict.fromkeys(needs))
        if isinstance(value, Vector) and value and not ((a := single(value)) and a.kind in ("point", "minimizer")):
            self.named.setdefault(value, name)

    def _subgradient(self, span: Span, where: Span, is_given: bool) -> None:
        """In a proof it is the value of a map, which exists for a convex function, so nothing new is assumed."""
        scope, reader = self.scope, Reader(self.scope, is_given)
        member = _member(span, where)
        node = tree(replace(span, end=where.end), scope.draft({} if member else {name_of(span): Vector()})).args[1]
        if member and is_given:
            with reader.running(member[1], ZERO) as own:
                function, point = subdifferential(reader, node)
                statement = meanings.subgradient(scope, function, point, scope.sequence(member[0], Ratio.symbol(own)))
            self.at_every_index(reader.needs, own, where, True)
            self.suppose(Every(own, "whole", statement), SUBGRADIENT, SUBGRADIENT)
            return
        function, point = subdifferential(reader, with_indices(node, scope))
        if is_given:
            if (name := name_of(span)) not in scope.values:
                self._define(span, value_of(name, function.places[0][1]), ())
            value = scope.values[name]
            self.subgradients.append((function, lambda bound: Both((meanings.within(value, bound),))))
            self.presuppose(reader.needs, where)
            self.suppose(meanings.subgradient(scope, function, point, value), SUBGRADIENT, SUBGRADIENT)
        elif member or not isinstance(point, Vector) or (function.atom and function.atom.args[1]):
            raise where.error(
                "a proof can take one subgradient of a convex function: put anything else above the `show`"
            )
        else:
            kind, name = f"subgrad{span.number}", function.name
            scope.maps.setdefault(("subgrad", name), where)
            self._define(span, map_of(kind, name, point), reader.needs)
            everywhere = over(
                Every,
                scope,
                [("z", "point")],
                lambda z: meanings.subgradient(scope, function, z, map_of(kind, name, z)),
            )
            self.suppose(everywhere, SUBGRADIENT, SUBGRADIENT)

            def bounded(bound: Ratio) -> Statement:
                return over(Every, scope, [("z", "point")], lambda z: meanings.within(map_of(kind, name, z), bound))

            self.subgradients.append((function, bounded))

    def _let(self, line: Line, declaring: bool, is_given: bool) -> None:
        scope, body, reader = self.scope, line.body, Reader(self.scope, declaring)
        if not (sides := recurrences.sides(line)):
            raise body.error("write let name = formula")
        for found in recurrences.found_in([line]) if line not in self.steps else ():
            self._announce(found, False)
        left, right = sides
        if step := self.steps.get(line):
            own, wanted = recurrences.read_step(step, reader)
            self.at_every_index(wanted, own, body, is_given)
            recurrences.put_in_order(scope, step)
            self.running.add(step.index)
            self.from_one += [step.index] if step.first == 1 else []
        elif recurrences.start_of(line, scope):
            raise left.error(
                f"{left.tidy} is a member of a sequence: give its start above the `show`, or choose another name"
            )
        elif head := defining.head(left):
            self.define_function(function := defining.function(*head, left, right, reader))
            self.aliases |= {} if is_given or not function.body else {f"{function.name}(": function.body}
        elif re.search(rf"{OF_SETS}|^\s*(?:\\left)?\\?\{{.*(?::|\\mid|\s\|\s|such that)", str(right)) or right.match(
            r"[(\[][^,()]+,[^,()]+[)\]]"
        ):
            sentence, name = Sentence(scope, declaring), self._fresh(left)
            within = set_of(sentence, right)
            scope.sets[name] = Set(name, within.place, within.sort, within.condition)
        elif _is_of_functions(tree(right, scope)):
            name = self._fresh(left)
            self.define_function(replace(function_of(Sentence(scope, declaring), right), name=name, atom=None))
        else:
            declare_indices(node := tree(right, scope), scope, may_narrow=is_given)
            self._define(left, reader.operand(node), reader.needs)
            index = self._family(left, node)
            scope.definitions[name_of(left)] = node
            self.aliases |= {} if is_given else {name_of(left): node}
            moving = [need for need in reader.needs if index in forms.free_in(need) and is_about_members(need)]
            if is_given:
                self.presuppose([need for need in reader.needs if need not in moving], body)
                everywhere = Substitution({index: Ratio.symbol(f"{index}'")})
                self.at_every_index([everywhere(need) for need in moving], f"{index}'", body, True)

    def define_function(self, function: Function) -> None:
        self.scope.pending.discard(f"{function.name}(")
        self.scope.formulas[function.name] = function

    def _family(self, span: Span, formula: Node) -> str:
        """A subscript that is an index of the formula defines every member. One such as the L of `eta_L` is a label."""
        stem, _, index = name_of(span).rpartition("_")
        used = (part.value.rpartition("_")[2] for part in formula.walk() if part.op == "name")
        is_index = index in (*self.scope.integers, *"ijkmnst") and isinstance(self.scope.values.get(index), Form)
        if not (stem and is_index and index in used):
            return ""
        if self.scope.families.setdefault(stem, Family(index, formula)).index != index:
            raise span.error(f"{stem} is already defined at every index: choose another name")
        return index


def _is_of_functions(node: Node) -> bool:
    """As `f + 2*g` is."""
    return node.op == "bare" or (node.op in ("add", "neg", "mul") and any(map(_is_of_functions, node.args)))


def _member(span: Span, where: Span) -> tuple[str, str] | None:
    """The g and t of `g_t`, if the point has that index too."""
    stem, _, index = name_of(span).rpartition("_")
    return (stem, index) if stem and len(index) == 1 and is_index(index, where) else None
