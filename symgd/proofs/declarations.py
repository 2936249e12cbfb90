"""The lines that give names a meaning: `points`, `integers`, `let` and `take`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs.formulas import declare_indices, declare_integer, tree
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Family, Need, Scope
from symgd.search.gram.context import Known
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.clauses import for_all, located, name_of, recurrence
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import single

_TAYLOR = r"(?:the )?(?:Taylor(?:'?s)?|Lagrange(?:'s)?|mean.value)(?: (?:theorem|formula|expansion|remainder))?"
_SPACES = {
    "points": r"(?:R|ℝ|\\R|\\mathbb\s*\{?R\}?)(\^\{?(?:[a-z]|[1-9][0-9]{0,5})\}?|[ᵈⁿ²³]|)",
    "integers": r"(?:N|ℕ|\\N|\\mathbb\s*\{?N\}?)(?:_\{?0\}?|₀)?",
}


class Declarations:
    """Reads them into a scope, and gathers what their formulas need in order to be defined."""

    def __init__(self, lines: Sequence[Line], scope: Scope, shown: int | None) -> None:
        """After the line `shown`, a `let` belongs to the proof, and does not assume that its formula is defined."""
        self.scope, self.shown = scope, shown
        self.from_one: list[str] = []
        """The indices of recurrences written as `w_t = ... w_{t-1} ...`."""
        self.running: set[str] = set()
        """The indices of all recurrences."""
        self.signs: list[Constraint] = []
        self.assumed: list[Known] = []
        self.recurrences: list[tuple[Span, Constraint]] = []
        """What each recurrence needs at every index."""
        self.aliases: dict[str, Node] = {}
        """The formula of each `let` that belongs to the proof."""
        self.named: dict[Vector, str] = {}
        lets = (line.body.match(r"(.+?):?=(.*)") for line in lines if line.kind == "let")
        self.scope.pending = {name_of(sides[1]) for sides in lets if sides and not recurrence(*sides[1:])}

    def _start_at_one(self) -> None:
        """Such an index runs from 1, unless something else has said what it is."""
        for index in self.from_one:
            if index not in self.scope:
                declare_integer(index, self.scope, may_narrow=False)
                self.scope.integers[index] = 1

    def _presuppose(self, needs: Sequence[Need], span: Span | None = None) -> None:
        """An assumption says, among other things, that what it mentions is defined."""
        for need in needs:
            if not isinstance(need, Constraint):
                self.assumed.append(Known("a square root is defined", need))
            elif BOUND not in need.ratio.free:
                self.signs.append(need)
            elif span is not None:
                self.recurrences.append((span, need))

    def declare(self, line: Line, assumed: bool = False) -> None:
        """Read `points`, `integers`, `let` or `take`. Unless it is `assumed`, it cannot narrow what is allowed."""
        if line.reason is not None and not line.reason.match(_TAYLOR if line.kind == "take" else "definition"):
            raise line.reason.error("a declaration needs no reason, and this one would go unchecked")
        with located(line.body), self.scope.roles.reading(line.body):
            if line.kind in ("points", "integers"):
                for span in self._listed(line):
                    self._plain(span, line.kind)
            elif line.kind == "take":
                self._take(line.body)
            else:
                self._let(line.body, assumed, assumed and (self.shown is None or line.number < self.shown))
        if not assumed:
            self._start_at_one()

    def _listed(self, line: Line) -> list[Span]:
        listed = line.body.match(r"(.+?)(?: in |\s*(?:∈|\\in(?![a-z]))\s*)(.*)")
        if listed and not (space := listed[2].match(_SPACES[line.kind])):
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
        if name[-2:-1] == "_" and name[:-2] in self.scope.sequences:
            raise span.error(f"{span.tidy} is a member of the sequence {name[:-2]}: choose another name")
        self.scope.pending.discard(name)
        return name

    def _plain(self, span: Span, kind: str) -> None:
        name = name_of(span)
        if kind == "integers":
            declare_integer(name if name in self.scope.integers else self._fresh(span), self.scope, may_narrow=False)
        elif name not in self.scope.pending:
            known = self.scope.values.get(name)
            if not (isinstance(known, Vector) and (a := single(known)) and a.args == (name,)):
                self.scope.values[self._fresh(span)] = Vector.of(forms.atom("point", name))

    def _take(self, body: Span) -> None:
        found = body.match(r"(.+?) between (.+?) and (.+?)")
        if not found:
            raise body.error("write take z between x and y by Taylor")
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

    def _let(self, body: Span, declaring: bool, assumed: bool) -> None:
        body, quantified = for_all(body)
        sides = body.match(r"(.+?):?=(.*)")
        if not sides:
            raise body.error("write let name = formula")
        reader, found = Reader(self.scope, declaring), recurrence(*sides[1:])
        for part, name, least in quantified:
            if not found or name != found[1] or least not in (None, found[2]):
                raise part.error("only a recurrence holds for all indices, and its sequence starts at index 0")
        if found:
            self._sequence(*found, sides[2], reader)
            self.recurrences += [(body, need) for need in reader.needs if isinstance(need, Constraint) and not assumed]
        else:
            declare_indices(node := tree(sides[2], self.scope), self.scope, may_narrow=assumed)
            self._define(sides[1], reader.quantity(node), reader.needs)
            self._family(sides[1], node)
            self.scope.definitions[name_of(sides[1])] = node
            self.aliases |= {} if assumed else {name_of(sides[1]): node}
        if assumed:
            self._presuppose(reader.needs, body)

    def _family(self, span: Span, formula: Node) -> None:
        """A subscript that is an index of the formula defines every member. One such as the L of `eta_L` is a label."""
        stem, _, index = name_of(span).rpartition("_")
        used = (part.value.rpartition("_")[2] for part in formula.walk() if part.op == "name")
        is_index = index in (*self.scope.integers, *"ijkmnst") and isinstance(self.scope.values.get(index), Form)
        if not (stem and is_index and index in used):
            return
        if self.scope.families.setdefault(stem, Family(index, formula)).index != index:
            raise span.error(f"{stem} is already defined at every index: choose another name")

    def _sequence(self, span: Span, index: str, first: int, formula: Span, reader: Reader) -> None:
        scope, name = self.scope, self._fresh(span)
        member = f"{name}_{index}"
        if scope.values.get(member) == Vector.of(forms.atom("point", member)) and not scope.needs:
            del scope.values[member]  # `points w_t` only announced the sequence.
        elif member in scope:
            raise span.error(f"{member} already has a meaning: choose another name for the sequence")
        start = forms.element(name, ZERO)
        taken = [n for n in (*scope.values, *scope.pending) if re.fullmatch(rf"{re.escape(name)}([0-9]+|_.)", n)]
        if name[-1].isdigit() or any(scope.values.get(n) != start for n in taken):
            raise span.error(f"the sequence {name} clashes with the name {', '.join(taken) or name}")
        node = tree(formula, scope, name)
        scope.sequences[name], scope.values[f"{name}0"] = Vector(), start
        with reader.binding(index, Ratio.of(first), node):
            scope.sequences[name] = step = reader.vector(node)
        for a in forms.atoms_in(step):
            allowed = (Ratio.symbol(BOUND), Ratio.symbol(BOUND) + (a.args[0] != name))
            if a.kind == "between" or (a.kind == "element" and a.args[1] not in allowed):
                raise formula.error(f"a member of {name} may depend only on the one before it, and on earlier names")
        self.running.add(index)
        self.from_one += [index] if first else []
