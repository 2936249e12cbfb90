"""Declarations and assumptions, read into a `Setting`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgd.kernel.abstract import forms
from symgd.kernel.abstract.display import Names, ratio_text, sign_text
from symgd.kernel.abstract.forms import BOUND, Form, Vector
from symgd.kernel.abstract.problems import Unfolding
from symgd.kernel.abstract.ratios import ZERO, Ratio
from symgd.kernel.abstract.regions import Sign, implies
from symgd.kernel.abstract.setting import CONVEX, LIPSCHITZ, SMOOTH, STRONGLY_CONVEX, Claim, Curvature, Known, Setting
from symgd.proofs.formulas import (
    Side,
    compared,
    declare_indices,
    declare_integer,
    for_all,
    links,
    located,
    name_of,
    tree,
    trees,
)
from symgd.proofs.lines import Line, Span
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Family, Need, Scope
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.tree import Node

_MINIMIZER = r"(.+?) (?:minimi[sz]es f|is (?:an? |the )?(?:global )?minimi[sz]er(?: of f)?)"
_TWICE = r"twice(?:[\s-]+continuously)?[\s-]+differentiable|(?:in )?C\s*(?:\^?\{?2\}?|²)"
_OF_F = r"f (?:is|has an?|has)(?![a-z])(.*)"
_OF_GRADIENT = r"(?:grad|∇|\\?nabla|the gradient of)\s*f is(.*)"
_LIPSCHITZ = r"(.+?)[\s-]+Lipschitz(?: continuous)?"
_PREFIXES = ("non", "not", "un", "quasi", "semi", "pseudo", "locally")
_PROPERTIES = "f is beta-smooth, convex, mu-strongly convex or twice continuously differentiable"


class Statement:
    """Reads the lines that fix what the names mean. Only those given to the constructor can add an assumption."""

    def __init__(self, lines: Sequence[Line], scope: Scope, shown: int | None = None) -> None:
        """After the line `shown`, a `let` belongs to the proof, and does not assume that its formula is defined."""
        self.scope, self.shown = scope, shown
        self.from_one: list[str] = []
        """The indices of recurrences written as `w_t = ... w_{t-1} ...`."""
        self.curvatures: list[Curvature] = []
        self.signs: list[Sign] = []
        self.assumed: list[Known] = []
        self.equations: list[Claim] = []
        self.recurrences: list[tuple[Span, Sign]] = []
        """What each recurrence needs at every index."""
        self.named: dict[Vector, str] = {}
        assumptions = [part for line in lines if line.kind == "assume" for part in self._properties_apart(line)]
        lets = (line.body.match(r"(.+?):?=(.*)") for line in lines if line.kind == "let")
        self.scope.pending = {name_of(sides[1]) for sides in lets if sides and not _recurrence(*sides[1:])}
        for line in sorted(lines, key=lambda line: line.kind not in ("points", "integers")):
            if line.kind != "assume":
                self.declare(line, assumed=True)
        for part in assumptions:
            with located(part):
                self._assume(part)
        self._start_at_one()

    def _start_at_one(self) -> None:
        """Such an index runs from 1, unless something else has said what it is."""
        for index in self.from_one:
            if index not in self.scope:
                declare_integer(index, self.scope, may_narrow=False)
                self.scope.integers[index] = 1

    def _properties_apart(self, line: Line) -> list[Span]:
        """Take what declares a name at once, since any line may use it, and return the other parts."""
        if line.reason is not None or not line.body:
            raise (line.reason or line.body).error("write one assumption after assume, with no reason")
        rest = []
        in_words = re.search(r"\b(?:is|has|minimi[sz]es)\b", str(line.body), re.I)
        for part in line.body.split(r"[,;]|\band\b|\bwith\b") if in_words else [line.body]:
            if found := part.match(_MINIMIZER):
                best = forms.atom("minimizer", name := name_of(found[1]))
                if name not in self.scope:
                    self.scope.minimizers.append(best)
                    self.scope.values[name] = Vector.of(best)
            elif part.match(rf"(?:f is )?(?:{_TWICE})"):
                self.scope.twice_differentiable = True
            else:
                rest.append(part)
        return rest

    def _assume(self, part: Span) -> None:
        if quantified := for_all(part)[1]:
            raise quantified[0][0].error(
                "an assumption is about f or about particular points: `for all` is not supported"
            )
        reader = Reader(self.scope, declaring=True)
        of_f = part.match(_OF_F)
        words, of_gradient = of_f[1] if of_f else part, part.match(_OF_GRADIENT)

        def bound(span: Span) -> Ratio:
            word = span.tidy
            is_word = re.fullmatch("[A-Za-z]{2,}", word) and word not in GREEK_NAMES and word not in self.scope
            if is_word and (span.text[span.end] != "-" or word.lower() in _PREFIXES):
                raise span.error(f"{word} is not a constant: write {_PROPERTIES}, or grad f is L-Lipschitz")
            return reader.ratio(tree(span, self.scope))

        if found := of_gradient[1].match(_LIPSCHITZ) if of_gradient else words.match(rf"{_LIPSCHITZ} gradients?"):
            self.curvatures += [Curvature(LIPSCHITZ, side, bound(found[1]) * side) for side in (-1, 1)]
        elif found := words.match(r"(.+?)[\s-]+smooth"):
            self.curvatures.append(Curvature(SMOOTH, 1, bound(found[1])))
        elif found := words.match(r"(.+?)[\s-]+strongly[\s-]+convex"):
            self.curvatures.append(Curvature(STRONGLY_CONVEX, -1, bound(found[1])))
        elif words.match("convex"):
            self.curvatures.append(Curvature(CONVEX, -1, ZERO))
        elif of_f or of_gradient:
            if not words.match(r"(?:continuously )?differentiable"):
                raise words.error(f"this property is not known: write {_PROPERTIES}, or grad f is L-Lipschitz")
        else:
            for node in _shared(trees(part, self.scope)):
                declare_indices(node, self.scope, may_narrow=True)
                for left, relation, right in links(node):
                    self._compare(Side.read(left, reader), relation, Side.read(right, reader), part.number)
        self._presuppose(reader.needs, part)

    def _compare(self, left: Side, relation: str, right: Side, number: int) -> None:
        claim = compared(left, relation, right)
        self._presuppose(claim.needs)
        a, b = left.value, right.value
        if isinstance(a, Form) and isinstance(b, Form) and (gap := (a - b).ratio) is not None:
            self.signs.append(Sign(-gap if "<" in relation else gap, relation.replace("<", ">")))
            self.equations += [claim] if relation == "==" else []
        else:
            self.assumed += [Known(f"assumed on line {number}", part) for part in claim.parts]

    def _presuppose(self, needs: Sequence[Need], span: Span | None = None) -> None:
        """An assumption says, among other things, that what it mentions is defined."""
        for need in needs:
            if not isinstance(need, Sign):
                self.assumed.append(Known("a square root is defined", need))
            elif BOUND not in need.ratio.free:
                self.signs.append(need)
            elif span is not None:
                self.recurrences.append((span, need))

    def declare(self, line: Line, assumed: bool = False) -> None:
        """Read `points`, `integers`, `let` or `take`. Unless it is `assumed`, it cannot narrow what is allowed."""
        with located(line.body):
            if line.kind in ("points", "integers"):
                listed = line.body.match(r"(.+?)(?: in |\s*(?:∈|\\in)\s*)(?:R|ℝ|\\mathbb).*") or [line.body] * 2
                names = list(listed[1].split(r"[\s,;]+(?:and\s+)?"))
                if not names:
                    raise line.body.error(f"names are expected after {line.kind}")
                for span in names:
                    self._plain(span, line.kind)
            elif line.kind == "take":
                self._take(line.body)
            else:
                self._let(line.body, assumed, assumed and (self.shown is None or line.number < self.shown))
        if not assumed:
            self._start_at_one()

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
            if not (isinstance(known, Vector) and known.single and known.single.args == (name,)):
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
        if isinstance(value, Vector) and value and not (value.single and value.single.kind in ("point", "minimizer")):
            self.named.setdefault(value, name)

    def _let(self, body: Span, declaring: bool, assumed: bool) -> None:
        body, quantified = for_all(body)
        sides = body.match(r"(.+?):?=(.*)")
        if not sides:
            raise body.error("write let name = formula")
        reader, found = Reader(self.scope, declaring), _recurrence(*sides[1:])
        for part, name, least in quantified:
            if not found or name != found[1] or least not in (None, found[2]):
                raise part.error("only a recurrence holds for all indices, and its sequence starts at index 0")
        if found:
            self._sequence(*found, sides[2], reader)
            self.recurrences += [(body, need) for need in reader.needs if isinstance(need, Sign) and not assumed]
        else:
            declare_indices(node := tree(sides[2], self.scope), self.scope, may_narrow=assumed)
            self._define(sides[1], reader.quantity(node), reader.needs)
            self._family(sides[1], node)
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
        self.from_one += [index] if first else []

    def solutions(self) -> dict[str, Ratio]:
        """The parameters that the assumed equations fix, in terms of the others."""
        solved: dict[str, Ratio] = {}
        for equation in self.equations:
            left, gap = equation.left.ratio or ZERO, ((equation.left - equation.right).ratio or ZERO)
            try:
                gap = gap.substituted(solved)
                for name in sorted(gap.free, key=lambda n: (left != Ratio.symbol(n), n == "beta")):
                    value = gap.solved_for(name)
                    if value is None or (name in self.scope.integers and (value.integer is None or value.integer < 0)):
                        continue
                    coefficient = gap.numerator / (Ratio.symbol(name) - value)
                    if implies(tuple(self.signs), Sign(coefficient, "!=")):
                        solved = {n: v.substituted({name: value}) for n, v in solved.items()} | {name: value}
                        break
            except ZeroDivisionError:
                return {}
        return solved

    def setting(self) -> Setting:
        integers = {name: least for name, least in self.scope.integers.items() if name not in self.scope.solved}
        signs = []
        for sign in dict.fromkeys(self.signs):
            name, *others = sign.ratio.free or ("",)
            edge = (
                sign.ratio.solved_for(name) if name in integers and not others and sign.ratio.bottom is None else None
            )
            if edge is not None and ">" in sign.relation and sign.ratio.at({name: edge.top + 1}) > 0:
                integers[name] = max(
                    integers[name], int(edge.top.floor() + 1 if sign.relation == ">" else edge.top.ceil())
                )
            elif sign.ratio.names or not sign.holds({}):
                signs.append(sign)
        setting = Setting(
            tuple(dict.fromkeys(self.curvatures)),
            tuple(self.scope.minimizers),
            self.scope.twice_differentiable,
            integers=integers,
            sequences=dict(self.scope.sequences),
            assumed=tuple(self.assumed),
            solved=self.scope.solved,
        )
        needless = [s for s in signs if set(s.ratio.free) & set(integers) and setting.guarantees(s)]
        setting = replace(setting, signs=tuple(s for s in signs if s not in needless))
        for span, need in self.recurrences:
            if not setting.guarantees(need):
                raise span.error(f"this may be undefined at some index k: it needs {sign_text(need)}")
        return setting

    def names(self, setting: Setting) -> Names:
        """With the first few members after each index, as they look once unfolded."""
        named = dict(self.named)
        for start in (ZERO, *map(Ratio.symbol, setting.integers)) if setting.sequences else ():
            unfold = Unfolding(setting, setting.region, {start: 0})
            named |= {unfold(v): name for v, name in self.named.items()}
            for name, k in ((name, k) for name in setting.sequences for k in range(1, 3 if start else 13)):
                shown = f"{name}_{{{ratio_text(start)}+{k}}}" if start else f"{name}{k}"
                named.setdefault(unfold(forms.element(name, start + k)), shown)
        return Names(named)


def _shared(nodes: Sequence[Node]) -> Iterator[Node]:
    """`a, b > 0` as `a > 0, b > 0`."""
    for i, node in enumerate(nodes):
        last = next((other for other in nodes[i:] if other.op != "name"), node)
        shares = node.op == "name" and last.op == "compare" and len(last.args) == 2 and last.args[0].op == "name"
        yield replace(last, args=(node, last.args[1])) if shares else node


def _recurrence(left: Span, right: Span) -> tuple[Span, str, int] | None:
    """For `w_{t+1} = ...` or `w_t = ... w_{t-1} ...`: the sequence, the index, and the index's first value."""
    found = left.match(r"([^_ₐ-ₜᵢⱼ]+)([_ₐ-ₜᵢⱼ].*)")
    script, formula = (_flat(found[2]), _flat(right)) if found else ("", "")
    index = re.fullmatch(r"([^\W\d])(\+1)?", script)
    if found and index and (index[2] or f"{_flat(found[1])}{index[1]}-1" in formula):
        return found[1], index[1], 0 if index[2] else 1
    return None


def _flat(span: Span) -> str:
    return re.sub(r"[\s_{}()]", "", unicodedata.normalize("NFKC", str(span))).replace("−", "-")
