"""Assumptions, read together with the declarations into a `Context`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Constraint, Every
from symgd.kernel.gram.substitution import opened
from symgd.proofs import clauses, properties, recurrences, splitting
from symgd.proofs.algebra import whole
from symgd.proofs.assumptions import is_about_members
from symgd.proofs.declarations import Declarations
from symgd.proofs.formulas import Side, compared, declare_indices, index_names, read_links, trees
from symgd.proofs.functions import Function
from symgd.proofs.lists import shared
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.naming import names_in
from symgd.proofs.optima import Optima
from symgd.proofs.said import Said
from symgd.proofs.scope import Scope
from symgd.proofs.sentences import Sentence
from symgd.proofs.sets import Set
from symgd.proofs.sharpening import sharpened
from symgd.proofs.shorthand import apart, as_an_equation, assuming, in_words
from symgd.proofs.topic import Topic
from symgd.search.gram.algebra import solved_for
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.signs import implies
from symgd.search.gram.statements import both, is_met
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.proofs.clauses import flat, located
from symgd.syntax.proofs.lines import NAMING, Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import Names, sign_text

_MOST_GUESSED, _INDEX = 4, Ratio.symbol("k'")


class Statement(Declarations):
    """Reads the lines that fix what the names mean. Only those given to the constructor can add an assumption."""

    def __init__(
        self,
        lines: Sequence[Line],
        scope: Scope,
        topics: Sequence[type[Topic]],
        shown: int | None = None,
        generous: bool = False,
    ) -> None:
        self._topics = topics
        self.generous = generous
        """Whether text with two readings gets the one that assumes more."""
        try:
            self._read(lines, scope, shown, ())
        except ParseError:
            # A recurrence is one of vectors, unless it can only be read as one of scalars.
            names = [found.name for found in getattr(self, "steps", {}).values()][:_MOST_GUESSED]
            for numbers in (chosen for k in range(len(names)) for chosen in combinations(names, k + 1)):
                with contextlib.suppress(ParseError):
                    self._read(lines, scope, shown, numbers)
                    return
            raise

    def _read(
        self, lines: Sequence[Line], scope: Scope, shown: int | None, numbers: Sequence[str], lagged: Sequence[str] = ()
    ) -> None:
        scope.restart(numbers, lagged)
        super().__init__(scope, shown)
        self.doubts: list[ParseError] = []
        """An error for each text with two readings, should the verdict depend on the reading."""
        self.indexed: dict[str, Span] = {}
        """The indices that assumptions use, and where."""
        self.equations: list[Assertion] = []
        self._moduli: dict[Ratio, Span] = {}
        self.optima = Optima(self)
        scope.topics, scope.mentions = tuple(kind() for kind in self._topics), _mentions(lines)
        declared = {word for line in lines if line.kind in NAMING for word in splitting.words_of(str(line.body))}
        lines = [part for line in lines for part in apart(line)]
        runs = (line.body.match(splitting.FAMILY) for line in lines if line.kind in ("points", "scalars"))
        scope.lengths = {run[1].tidy: flat(run[3]) for run in runs if run}
        lines = [new for line in lines for new in (assuming(line, declared) if self.is_given(line, True) else [line])]
        parts = self._names(lines)
        rest = [line for line in lines if line.kind not in (*NAMING, "assume")]
        starts = [line for line in rest if (start := recurrences.start_of(line, scope)) and self._is_free(*start, line)]
        for line in sorted(rest, key=lambda line: line in self.steps):
            if line not in starts:
                self.declare(line, assumed=True)
        if scope.lagged != set(lagged):
            self._read(lines, scope, shown, numbers, sorted(scope.lagged))
            return
        for part in (*(as_an_equation(line.body) for line in starts), *parts):
            with located(part), scope.roles.reading(part):
                try:
                    self._assume(part)
                except Unable as problem:
                    raise part.error(str(problem)) from None
        self._start_at_one()
        for modulus, span in self._moduli.items():
            self._doubt_the_sign(modulus, span)
        self.optima.conclude()

    def _names(self, lines: Sequence[Line]) -> list[Span]:
        """Declares what any line may use, and returns the clauses of the assumptions."""
        scope = self.scope
        for line in (line for line in lines if line.kind == "assume"):
            if line.reason is not None or not line.body:
                raise (line.reason or line.body).error("write one assumption after assume, with no reason")
        early = [line for line in lines if line.kind in NAMING and line.kind not in ("points", "shapes")]
        for line in early:
            self.declare(line, assumed=True)
        parts = [part for line in lines if line.kind == "assume" for part in splitting.conjuncts(line.body, scope)]
        parts = [new for part in parts for new in in_words(part)]
        self.announce(lines)
        for part in parts:
            with located(part):
                self.optima.announce(part)
        for line in lines:
            with located(line.body):
                for topic in scope.topics:
                    topic.announce(self, line)
        for line in lines:
            if line.kind in NAMING and line not in early:
                self.declare(line, assumed=True)
        self.optima.name_points()
        return parts

    def _is_free(self, name: str, index: int, line: Line) -> bool:
        """Whether no recurrence gives this member, so that a `let` of the statement may."""
        step = next((found for found in self.steps.values() if found.name == name), None)
        return self.is_given(line, True) and (step is None or index <= step.is_late)

    def declare(self, line: Line, assumed: bool = False) -> None:
        for part in apart(line):
            with located(part.body), self.scope.roles.reading(part.body):
                try:
                    if not any(topic.declare(self, part, assumed) for topic in self.scope.topics):
                        super().declare(part, assumed)
                except Unable as problem:
                    raise part.body.error(str(problem)) from None

    def define_function(self, function: Function) -> None:
        super().define_function(function)
        self.optima.name_points()

    def _doubt_the_sign(self, modulus: Ratio, span: Span) -> None:
        """Most books mean by mu-strongly convex that mu is positive, so a negative one refutes nothing."""
        if modulus.free and not any(implies(tuple(self.signs), Constraint(side, ">=")) for side in (modulus, -modulus)):
            problem = f"this may also say that {span.tidy} > 0, and the verdict depends on it: assume its sign"
            self.doubts.append(span.error(problem, kind=AmbiguousInput))
            self.signs += [Constraint(modulus, ">")] * self.generous

    def _assume(self, part: Span) -> None:
        if any(topic.assume(self, part) for topic in self.scope.topics) or self.optima.is_read(part):
            return
        sentence, label = Sentence(self.scope, declaring=True), f"assumed on line {part.number}"
        if splitting.is_predicate(part, self.scope):
            self._grant(properties.about_f(sentence, part), label)
        elif splitting.has_words(part):
            statement, said = sentence.read(part, assumed=True), next(iter(sentence.said), None)
            if said and statement == both(*said.facts()):
                self._grant(said, label)
            else:
                reasons = {said.reason for said in sentence.said}
                reason = reasons.pop() if len(reasons) == 1 and not re.search(r"\b(?:iff?|or)\b", str(part)) else ""
                self.suppose(statement, reason or label, reason)
                moduli = (said.modulus for said in sentence.said if said.modulus and reason)
                self._moduli |= {modulus: span for modulus, span in moduli if not modulus.held}
        elif (found := sentence.of_a_topic(part)) is not None:
            self.suppose(found, label)
        else:
            for node in shared(trees(part, self.scope), part, self.doubts, self.generous):
                self._formula(sentence, node, part, label)
        self.presuppose(sentence.presupposed, part)

    def _formula(self, sentence: Sentence, node: Node, part: Span, label: str) -> None:
        clauses.require_no_bound_on_e(node)
        declare_indices(node, self.scope, may_narrow=True)
        if node.op == "and":
            for link in node.args:
                self._formula(sentence, link, part, label)
        elif (found := sentence.of_a_topic(node)) is not None:
            self.suppose(found, label)
        elif clauses.is_logical(node, self.scope):
            self.suppose(clauses.formula(sentence, node, part, True), label)
        else:
            for sides in read_links(node, sentence.reader):
                self._compare(*sides, label)
        self.indexed |= dict.fromkeys(index_names(node), part)

    def _grant(self, said: Said, label: str) -> None:
        """A property that is assumed outright."""
        for part in said.details.get("parts", ()):
            self._grant(part, label)
        if "parts" in said.details or self.optima.takes(said):
            return
        for fact in said.facts():
            self.suppose(fact, said.reason or label, said.reason)
        if said.modulus:
            self._moduli[said.modulus[0]] = said.modulus[1]
        if words := said.details.get("words"):
            name = said.details["name"]
            self.words[name] = f"{self.words.get(name, '')} {words}"

    def _compare(self, left: Side, relation: str, right: Side, label: str) -> None:
        claim = compared(left, relation, right)
        self.presuppose(claim.needs)
        a, b = left.value, right.value
        if isinstance(a, Form) and isinstance(b, Form) and (gap := (a - b).ratio) is not None:
            self.suppose(Constraint(-gap if "<" in relation else gap, relation.replace("<", ">")), label)
            self.equations += [claim] if relation == "==" and not is_about_members(Constraint(gap, "==")) else []
        else:
            self.suppose(both(*claim.parts), label)

    def solutions(self) -> tuple[dict[str, Ratio], list[Constraint]]:
        """The parameters that the assumed equations fix, and what is left of those: `eta*L = 1` says that eta != 0."""
        solved: dict[str, Ratio] = {}
        divisors: list[Ratio] = []
        for equation in self.equations:
            left, gap = equation.left.ratio or ZERO, ((equation.left - equation.right).ratio or ZERO)
            try:
                gap = gap.substituted(solved)
                for name in sorted(gap.free, key=lambda n: (left != Ratio.symbol(n), n == "beta")):
                    is_fixed = self.scope.member(name) is not None or any(name in held.atom.free for held in gap.held)
                    is_fixed |= name in self.scope.topic(Arrays).spaces.sizes
                    value = None if is_fixed or name not in self.scope.values else solved_for(gap, name)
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

    def _first_members(self) -> Iterator[Constraint]:
        """The first member of a scalar sequence is a parameter, whose sign a division may need."""
        for every in (known.statement for known in self.general):
            if isinstance(every, Every) and every.sort == "whole" and isinstance(every.body, Constraint):
                with contextlib.suppress(ArithmeticError):
                    first = every.at(ZERO)
                    if every.body.ratio.bottom is None and first.ratio.names and not first.ratio.held:
                        yield first

    def context(self) -> Context:
        integers = {
            name: least
            for name, least in self.scope.integers.items()
            if name not in self.scope.solved and name[-1] != "'"
        }
        signs = []
        for sign in dict.fromkeys((*self.signs, *self._first_members())):
            name, *others = sign.ratio.free or ("",)
            edge = (
                solved_for(sign.ratio, name) if name in integers and not others and sign.ratio.bottom is None else None
            )
            if edge is not None and ">" in sign.relation and sign.ratio.at({name: edge.top + 1}) > 0:
                integers[name] = max(
                    integers[name], int(edge.top.floor() + 1 if sign.relation == ">" else edge.top.ceil())
                )
            elif sign.ratio.names or not is_met(sign):
                signs.append(sign)
        general = (*self.general, *self.optima.of_maps())
        context = Context(
            tuple(dict.fromkeys(self.curvatures)),
            tuple(self.scope.minimizers),
            {name: order for name, order in self.scope.functions.items() if order != 1}
            | dict.fromkeys(self._unknown_sets, 0),
            integers=integers,
            sequences=dict(self.scope.sequences),
            assumed=tuple(self.assumed),
            general=(*general, *sharpened(general, self.curvatures, self.is_known)),
            kinds=dict(self.scope.kinds),
            solved=self.scope.solved,
        )
        needless = [s for s in signs if set(s.ratio.free) & set(integers) and context.guarantees(s)]
        context = replace(context, signs=tuple(s for s in signs if s not in needless))
        for topic in self.scope.topics:
            context = topic.context(context)
        for span, need in self.recurrences:
            if not implies((*context.region, Constraint(_INDEX, ">=")), opened(need, _INDEX)):
                raise span.error(f"this may be undefined at some index k: it needs {sign_text(need)}")
        return context

    @property
    def _unknown_sets(self) -> list[str]:
        return [name for name, within in self.scope.sets.items() if within == Set.abstract(name)]

    def names(self, context: Context) -> Names:
        return names_in(context, self.scope, self.named)


def _mentions(lines: Sequence[Line]) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for line in lines:
        for word in splitting.words_of(str(line.body)) - splitting.quantified_names(line.body):
            found.setdefault(word, set()).add(line.number)
    return found
