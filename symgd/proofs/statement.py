"""Assumptions, read together with the declarations into a `Setting`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgd.kernel.abstract import forms
from symgd.kernel.abstract.display import Names, ratio_text, sign_text
from symgd.kernel.abstract.forms import Form, Vector
from symgd.kernel.abstract.problems import Unfolding
from symgd.kernel.abstract.ratios import ZERO, Ratio
from symgd.kernel.abstract.regions import Sign, implies
from symgd.kernel.abstract.setting import CONVEX, LIPSCHITZ, SMOOTH, STRONGLY_CONVEX, Claim, Curvature, Known, Setting
from symgd.proofs.declarations import Declarations
from symgd.proofs.formulas import (
    Side,
    compared,
    declare_indices,
    for_all,
    links,
    located,
    name_of,
    tree,
    trees,
)
from symgd.proofs.lines import Line, Span
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.tree import Node

_MINIMIZER = r"(.+?) (?:minimi[sz]es f|is (?:an? |the )?(?:global )?minimi[sz]er(?: of f)?)"
_TWICE = r"twice(?:[\s-]+continuously)?[\s-]+differentiable|(?:in )?C\s*(?:\^?\{?2\}?|²)"
_OF_F = r"f (?:is|has an?|has)(?![a-z])(.*)"
_OF_GRADIENT = r"(?:grad|∇|\\?nabla|the gradient of)\s*f is(.*)"
_LIPSCHITZ = r"(.+?)[\s-]+Lipschitz(?: continuous)?"
_PREFIXES = ("non", "not", "un", "quasi", "semi", "pseudo", "locally")
_PROPERTIES = "f is beta-smooth, convex, mu-strongly convex or twice continuously differentiable"


class Statement(Declarations):
    """Reads the lines that fix what the names mean. Only those given to the constructor can add an assumption."""

    def __init__(self, lines: Sequence[Line], scope: Scope, shown: int | None = None) -> None:
        super().__init__(lines, scope, shown)
        self.curvatures: list[Curvature] = []
        self.equations: list[Claim] = []
        assumptions = [part for line in lines if line.kind == "assume" for part in self._properties_apart(line)]
        for line in sorted(lines, key=lambda line: line.kind not in ("points", "integers")):
            if line.kind != "assume":
                self.declare(line, assumed=True)
        for part in assumptions:
            with located(part):
                self._assume(part)
        self._start_at_one()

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
