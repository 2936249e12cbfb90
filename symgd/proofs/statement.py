"""Assumptions, read together with the declarations into a `Context`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.problems import Unfolding
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs.algebra import whole
from symgd.proofs.declarations import Declarations
from symgd.proofs.formulas import Side, compared, declare_indices, index_names, read_links, tree, trees
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.proofs.topic import Topic
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import CONVEX, LIPSCHITZ, SMOOTH, STRONGLY_CONVEX, Context, Known, Property
from symgd.search.gram.signs import implies
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.clauses import MINIMIZER, for_all, located, name_of
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import Names, ratio_text, sign_text

TOPICS: tuple[type[Topic], ...] = ()
_TWICE = r"twice(?:[\s-]+continuously)?[\s-]+differentiable|(?:in )?C\s*(?:\^?\{?2\}?|²)"
_OF_F = r"f (?:is|has an?|has)(?![a-z])(.*)"
_OF_GRADIENT = r"(?:grad|∇|\\?nabla|the gradient of)\s*f is(.*)"
_LIPSCHITZ = r"(.+?)[\s-]+Lipschitz(?: continuous)?"
_LIPSCHITZ_GRADIENT = (
    r"(.+?)[\s-]+(?:gradient[\s-]+Lipschitz|Lipschitz(?: continuous(?:ly)?)?[\s-]+(?:gradients?|smooth|differentiable))"
)
_IN_WORDS = r"\b(?:is|has|and|with|minimi[sz]es|convex|smooth|Lipschitz|differentiable|C\W*2)\b|C²"
_PREFIXES = ("non", "not", "un", "no")
_PROPERTIES = (
    "f is beta-smooth, convex, mu-strongly convex or twice continuously differentiable, or grad f is L-Lipschitz"
)


class Statement(Declarations):
    """Reads the lines that fix what the names mean. Only those given to the constructor can add an assumption."""

    def __init__(self, lines: Sequence[Line], scope: Scope, shown: int | None = None, generous: bool = False) -> None:
        super().__init__(lines, scope, shown)
        self.generous = generous
        """Whether text with two readings gets the one that assumes more."""
        self.doubts: list[ParseError] = []
        """An error for each such text, should the verdict depend on the reading."""
        self.indexed: dict[str, Span] = {}
        """The indices that assumptions use, and where."""
        self.curvatures: list[Property] = []
        self.equations: list[Assertion] = []
        self._moduli: dict[Ratio, Span] = {}
        scope.topics = tuple(kind() for kind in TOPICS)
        for line in lines:
            with located(line.body):
                for topic in scope.topics:
                    topic.announce(self, line)
        assumptions = [part for line in lines if line.kind == "assume" for part in self._properties_apart(line)]
        for line in sorted(lines, key=lambda line: line.kind not in ("points", "integers")):
            if line.kind != "assume":
                self.declare(line, assumed=True)
        for part in assumptions:
            with located(part), scope.roles.reading(part):
                self._assume(part)
        self._start_at_one()
        for modulus, span in self._moduli.items():
            self._doubt_the_sign(modulus, span)

    def declare(self, line: Line, assumed: bool = False) -> None:
        with located(line.body), self.scope.roles.reading(line.body):
            is_read = any(topic.declare(self, line, assumed) for topic in self.scope.topics)
        if not is_read:
            super().declare(line, assumed)

    def _doubt_the_sign(self, modulus: Ratio, span: Span) -> None:
        """Most books mean by mu-strongly convex that mu is positive, so a negative one refutes nothing."""
        if modulus.free and not any(implies(tuple(self.signs), Constraint(side, ">=")) for side in (modulus, -modulus)):
            problem = f"this may also say that {span.tidy} > 0, and the verdict depends on it: assume its sign"
            self.doubts.append(span.error(problem, kind=AmbiguousInput))
            self.signs += [Constraint(modulus, ">")] * self.generous

    def _properties_apart(self, line: Line) -> list[Span]:
        """Take what declares a name at once, since any line may use it, and return the other parts."""
        if line.reason is not None or not line.body:
            raise (line.reason or line.body).error("write one assumption after assume, with no reason")
        rest: list[Span] = []
        in_words = re.search(r"\b(?:is|has|minimi[sz]es)\b", str(line.body), re.I)
        for part in line.body.split(r"[,;]|\band\b|\bwith\b") if in_words else [line.body]:
            if found := part.match(MINIMIZER):
                best = forms.atom("minimizer", name := name_of(found[1]))
                if name not in self.scope:
                    self.scope.minimizers.append(best)
                    self.scope.values[name] = Vector.of(best)
            elif part.match(rf"(?:f is )?(?:{_TWICE})"):
                self.scope.twice_differentiable = True
            elif rest and (both := replace(part, start=rest[-1].start)) and not re.search(_IN_WORDS, str(both), re.I):
                rest[-1] = both  # The comma may be that of `a, b > 0` or of `<x, y>`.
            else:
                rest.append(part)
        return rest

    def _assume(self, part: Span) -> None:
        if any(topic.assume(self, part) for topic in self.scope.topics):
            return
        if quantified := for_all(part)[1]:
            raise quantified[0][0].error(
                "an assumption is about f or about particular points: `for all` is not supported"
            )
        reader = Reader(self.scope, declaring=True)
        of_f = part.match(_OF_F)
        words, of_gradient = of_f[1] if of_f else part, part.match(_OF_GRADIENT)
        words = (
            (words.match(r"(?:an? )?(.+) function") or words.match(r"an? ((?![*/^+-]).+)") or [words] * 2)[1]
            if of_f
            else words
        )

        def bound(span: Span) -> Ratio:
            for word in re.finditer(r"(?<![\w\\])[A-Za-z]{2,}(?![\w(])", text := str(span)):
                is_name = len(word[0]) < 4 and word[0] == text.strip() and span.text[span.end] == "-"
                if word[0].lower() in _PREFIXES or not (is_name or word[0] in GREEK_NAMES or word[0] in self.scope):
                    problem = f"{word[0]} is not a constant, and is not understood here: write {_PROPERTIES}"
                    raise span.part(word.start()).error(problem)
            node = tree(span, self.scope)
            value = reader.ratio(node)
            if node.op == "add" and not node.bracket and re.search(r"\w-\w", text):
                raise span.error(f"{span.tidy} may be words or a difference: put a difference in brackets")
            self.scope.roles.shown.update(value.free)
            return value

        if found := of_gradient[1].match(_LIPSCHITZ) if of_gradient else words.match(_LIPSCHITZ_GRADIENT):
            self.curvatures += [Property(LIPSCHITZ, side, bound(found[1]) * side) for side in (-1, 1)]
        elif found := words.match(r"(.+?)(?:[\s-]+strongly)?[\s-]+smooth"):
            self.curvatures.append(Property(SMOOTH, 1, bound(found[1])))
        elif found := words.match(r"(.+?)[\s-]+strongly[\s-]+convex"):
            self.curvatures.append(Property(STRONGLY_CONVEX, -1, modulus := bound(found[1])))
            self._moduli[modulus] = found[1]
        elif words.match("convex"):
            self.curvatures.append(Property(CONVEX, -1, ZERO))
        elif of_f or of_gradient or words.match(r"(?:continuously )?differentiable"):
            if not words.match(r"(?:continuously )?differentiable"):
                raise words.error(f"this property is not known: write {_PROPERTIES}")
        else:
            for node in self._shared(trees(part, self.scope), part):
                declare_indices(node, self.scope, may_narrow=True)
                for link in read_links(node, reader):
                    self._compare(*link, part.number)
                self.indexed |= dict.fromkeys(index_names(node), part)
        self._presuppose(reader.needs, part)

    def _shared(self, nodes: Sequence[Node], part: Span) -> Iterator[Node]:
        """`a, b > 0` as `a > 0, b > 0`, and `0 <= a, b, c <= 1` as a chain for each name."""
        for i, node in enumerate(nodes):
            before = next((other for other in reversed(nodes[:i]) if other.op != "name"), node)
            end = next((k for k in range(i + 1, len(nodes)) if nodes[k].op != "name"), i)
            after = nodes[end]
            if node.op == "name" and after.args and after.args[0].op == "name" and after.op in ("compare", "in"):
                yield replace(after, args=(node, *after.args[1:]))
            elif node.op == "name" and before.op == "compare" and before.args[-1].op == "name":
                yield replace(before, args=(*before.args[:-1], node))
            else:
                yield node
            if end > i and _is_one_chain(node, after):
                names = (node.args[-1], *nodes[i + 1 : end], after.args[0])
                chains = [
                    replace(node, args=(*node.args[:-1], name, *after.args[1:]), value=node.value + after.value)
                    for name in names
                ]
                is_clear = len(names) > 2 and node.args[-2].op != "name"
                if not is_clear:
                    low, high = node.args[-2].source, after.args[1].source
                    whole = f"{low} {node.value[-1]} {names[-1].source} {after.value[0]} {high}"
                    problem = f"this may also say that {whole}: give each name a chain, or a line, of its own"
                    self.doubts.append(part.error(problem, node.start, AmbiguousInput))
                yield from chains if is_clear or self.generous else ()

    def _compare(self, left: Side, relation: str, right: Side, number: int) -> None:
        claim = compared(left, relation, right)
        self._presuppose(claim.needs)
        a, b = left.value, right.value
        if isinstance(a, Form) and isinstance(b, Form) and (gap := (a - b).ratio) is not None:
            self.signs.append(Constraint(-gap if "<" in relation else gap, relation.replace("<", ">")))
            self.equations += [claim] if relation == "==" else []
        else:
            self.assumed += [Known(f"assumed on line {number}", part) for part in claim.parts]

    def solutions(self) -> tuple[dict[str, Ratio], list[Constraint]]:
        """The parameters that the assumed equations fix, and what is left of those: `eta*L = 1` says that eta != 0."""
        solved: dict[str, Ratio] = {}
        divisors: list[Ratio] = []
        for equation in self.equations:
            left, gap = equation.left.ratio or ZERO, ((equation.left - equation.right).ratio or ZERO)
            try:
                gap = gap.substituted(solved)
                for name in sorted(gap.free, key=lambda n: (left != Ratio.symbol(n), n == "beta")):
                    value = solved_for(gap, name)
                    if value is None or (name in self.scope.integers and (whole(value) is None or value.top < 0)):
                        continue
                    coefficient = gap.numerator / (Ratio.symbol(name) - value)
                    if implies(tuple(self.signs), Constraint(coefficient, "!=")):
                        solved = {n: v.substituted({name: value}) for n, v in solved.items()} | {name: value}
                        divisors = [d.substituted({name: value}) for d in (*divisors, coefficient)]
                        break
            except ZeroDivisionError:
                return {}, []
        return solved, [Constraint(divisor, "!=") for divisor in divisors]

    def context(self) -> Context:
        integers = {name: least for name, least in self.scope.integers.items() if name not in self.scope.solved}
        signs = []
        for sign in dict.fromkeys(self.signs):
            name, *others = sign.ratio.free or ("",)
            edge = (
                solved_for(sign.ratio, name) if name in integers and not others and sign.ratio.bottom is None else None
            )
            if edge is not None and ">" in sign.relation and sign.ratio.at({name: edge.top + 1}) > 0:
                integers[name] = max(
                    integers[name], int(edge.top.floor() + 1 if sign.relation == ">" else edge.top.ceil())
                )
            elif sign.ratio.names or not sign.holds({}):
                signs.append(sign)
        context = Context(
            tuple(dict.fromkeys(self.curvatures)),
            tuple(self.scope.minimizers),
            {"f": 2} if self.scope.twice_differentiable else {},
            integers=integers,
            sequences=dict(self.scope.sequences),
            assumed=tuple(self.assumed),
            solved=self.scope.solved,
        )
        for topic in self.scope.topics:
            context = topic.context(context)
        needless = [s for s in signs if set(s.ratio.free) & set(integers) and context.guarantees(s)]
        context = replace(context, signs=tuple(s for s in signs if s not in needless))
        for span, need in self.recurrences:
            if not context.guarantees(need):
                raise span.error(f"this may be undefined at some index k: it needs {sign_text(need)}")
        return context

    def names(self, context: Context) -> Names:
        """With the first few members after each index, as they look once unfolded."""
        named = dict(self.named)
        for start in (ZERO, *map(Ratio.symbol, context.integers)) if context.sequences else ():
            unfold = Unfolding(context.sequences, (), [start])
            named |= {unfold(v): name for v, name in self.named.items()}
            for name, k in ((name, k) for name in context.sequences for k in range(1, 3 if start else 13)):
                shown = f"{name}_{{{ratio_text(start)}+{k}}}" if start else f"{name}{k}"
                named.setdefault(unfold(forms.element(name, start + k)), shown)
        return Names(named, {*self.scope.values, *self.scope.sequences, *self.scope.families})


def _is_one_chain(first: Node, last: Node) -> bool:
    """Whether `low <= a` and `b <= high` may be the two ends of `low <= a, b <= high`."""
    if not (first.op == last.op == "compare" and first.args[-1].op == last.args[0].op == "name"):
        return False
    names = {first.args[-1], last.args[0]}
    outer = {part for side in (*first.args[:-1], *last.args[1:]) for part in side.walk()}
    return first.value[-1][0] == last.value[0][0] in "<>" and len(names) == 2 and not names & outer
