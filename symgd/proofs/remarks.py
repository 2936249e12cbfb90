"""What a reason says in passing, such as `since x is in C` or `with constant 2L`. Each remark becomes a claim."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from symgd.core.errors import InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs import phrases
from symgd.proofs.formulas import claims_in, index_names, tree, with_indices
from symgd.proofs.reader import Reader
from symgd.proofs.references import Earlier
from symgd.proofs.scope import Scope
from symgd.proofs.sentences import statement_of
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import LIPSCHITZ, MINIMALITY, SMOOTH, STRONGLY_CONVEX, Property
from symgd.search.gram.statements import inside
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import RELATION, Span
from symgd.syntax.tree import Node

T = TypeVar("T")
_ADVICE = (
    "the reasons are smoothness, convexity, strong convexity, Lipschitz, minimality, Taylor, Cauchy-Schwarz, "
    "triangle inequality, Jensen, subgradient, projection, prox, PL, expectation, chain rule, algebra, definition, "
    "telescoping, hypothesis, assumption, an earlier line or lemma, and a comparison"
)
_SUBJECT = r"(?:each\s+)?(?!(?:and|as|since|because|by|with|for|it|that|which)\b)[^\s,;\x00]+"
_SENTENCE = (
    rf"(?<![^\s,(])(?P<subject>{_SUBJECT}(?:\s+and\s+{_SUBJECT}(?=\s+(?:are|lie|in)\b))?)"
    r"(?P<said>(?:\s+(?:is|are|lies?|has|minimi[sz]es?|in)\b|\s*(?:∈|\\in\b))"
    r"(?:\s+a\s+subgradient of \S+ at\b)?(?:(?![,;\x00]|\s(?:and|with|at)\b).)+)"
)
_UNCHECKABLE = r"(?:is|are)\s+(?:unbiased|independent(?: of the past)?|known|uniform|drawn uniformly|measurable)"
"""What every draw of a proof is, by its declaration."""
_WITH_NO_CONSTANT = r"\s+is\s+(?:smooth|strongly\s+convex|lipschitz)\s*"
_CONSTANTS = {"smooth": (SMOOTH, 1), "strong": (STRONGLY_CONVEX, -1), "lipschitz": (LIPSCHITZ, 1)}
READ, WHERE = "\x00", "\x01"
"""These cover what has been understood."""


class Remarks:
    def __init__(self, reason: Span, earlier: Earlier, scope: Scope) -> None:
        self.reason, self.earlier, self.scope = reason, earlier, scope
        self.rest = str(reason)
        self.kinds: set[str] = set()
        self.lemmas: set[str] = set()
        self.lines: set[int] = set()
        self.comparisons: list[Assertion] = []
        self.bounds: list[Property] = []

    def _take(self, pattern: str, cover: str = READ) -> Iterator[re.Match[str]]:
        """Each place where these whole words stand, other than as a declared name."""
        words = rf"(?<![\w\\])(?:{pattern})(?:'s?)?(?!\w)".replace(" ?", r"\s*").replace("[ -]", r"[\s-]")
        for found in list(re.finditer(words.replace(" ", r"\s+"), self.rest, re.I)):
            if found[0] not in self.scope:
                self.rest = self.rest[: found.start()] + cover * len(found[0]) + self.rest[found.end() :]
                yield found

    def _span(self, found: re.Match[str], group: int = 0) -> Span:
        return self.reason.part(*found.span(group))

    @property
    def _minimizers(self) -> list[str]:
        return [best.args[0] for best in self.scope.minimizers]

    def _sentences(self) -> None:
        """Such as `x is in C` or `A is symmetric`. Each is checked, and names the facts that it is about."""
        for _ in self._take(rf"(?:estimat(?:or|e)|stochastic gradient|draws?|samples?|noise) {_UNCHECKABLE}"):
            continue  # Like algebra, it is used without being cited.
        for found in re.finditer(_SENTENCE, self.rest):
            subjects = re.split(r"\s+and\s+", found["subject"])
            if subjects == ["f"] or not re.search(r"\w", found["subject"]):
                continue
            span, said = self._span(found), found["said"]
            if re.fullmatch(_UNCHECKABLE, said.strip()):
                subject = self._span(found).part(0, len(found["subject"]))
                if forms.OUTCOME not in forms.free_in(self._read(subject, Reader.quantity)) and "known" not in said:
                    raise subject.error(f"{subject.tidy} is not random")
                claims = []
            else:
                one = re.sub(r"^\s+lie\b", " lies", re.sub(r"^\s+are(?: both)?\b", " is", said))
                spans = [worded(span, subject + one) for subject in subjects] if subjects[1:] else [span]
                try:
                    claims = [Assertion.of(statement_of(part, self.scope.draft()), part.tidy) for part in spans]
                except InputError:
                    claims, are_functions = (
                        [],
                        all(self.scope.is_function(canonical(s.split()[-1]).partition("_")[0]) for s in subjects),
                    )
                    if not (are_functions and re.fullmatch(_WITH_NO_CONSTANT, one, re.I)):
                        continue
                if claims and all(
                    isinstance(part, Constraint) for c in claims if c.statement for part in inside(c.statement)
                ):
                    continue
            self.comparisons += claims
            self.kinds.add(phrases.CHAINS)
            rest, self.rest = self.rest, said
            self._phrases(in_induction=True)
            self.rest = rest[: found.start()] + READ * len(found[0]) + rest[found.end() :]

    def _phrases(self, in_induction: bool) -> None:
        for phrase, meant in phrases.PHRASES.items():
            for found in self._take(phrase):
                self.kinds.update(meant)
                has_past = self.earlier.steps or self.earlier.lemmas
                if (phrases.INDUCTIVE in meant and not in_induction) or (phrases.PREVIOUS in meant and not has_past):
                    raise self._span(found).error(f"there is no {found[0]} here to refer to")

    def _properties(self) -> None:
        """Words that say that a name minimises f, or is a constant of f."""
        name = r"([^\s,;]+)"
        minimal = rf"{name} (?:minimi[sz]es f|is (?:an? |the )?(?:global )?(?:minim|optim)\w+)"
        for found in self._take(rf"{minimal}|(?:minim|optim)ality of {name}"):
            subject = self._span(found, found.lastindex or 0)
            if (best := canonical(subject.tidy)) not in (*self._minimizers, "f*"):
                if not isinstance(self.scope.values.get(best), Vector) and not self.scope.member(best):
                    raise subject.error(f"{subject.tidy} is not assumed to minimise f")
                if not (self.scope.sets or self.scope.formulas or self.scope.functions.keys() - {"f"}):
                    text = f"{subject.tidy} minimizes f"
                    self.comparisons.append(Assertion.of(statement_of(worded(subject, text), self.scope.draft()), text))
            self.kinds.add(MINIMALITY)
        kind = r"(?P<kind>smooth|strong|lipschitz)"
        before = rf"(?P<constant>[^\s,;{READ}]+)(?:-|\s+)(?={kind})"
        after = rf"{kind}[a-z\s-]*?\b(?:with|constant)(?:\s+(?:the|constant|is))*\s+"
        after += r"(?P<constant>[^\s,;]+)(?=\s*(?:[,;]|and\b|$))"
        for found in [found for pattern in (before, after) for found in re.finditer(pattern, self.rest, re.I)]:
            start, end = found.span("constant")
            constant = self.reason.part(start, end)
            is_apart = not self.rest.startswith("-", end)
            if is_apart and not self._is_constant(constant):
                continue
            if (name := canonical(constant.tidy)).isalpha() and name not in self.scope:
                if len(name) > 1 and name not in GREEK_NAMES:
                    continue  # Any other letter is only the usual one for that constant.
            else:
                self.bounds.append(Property(*_CONSTANTS[found["kind"].lower()], self._read(constant, Reader.ratio)))
            self.rest = self.rest[:start] + READ * (end - start) + self.rest[end:]

    def _is_constant(self, word: Span) -> bool:
        """Whether it is a formula in the parameters, and no side of a comparison."""
        if re.search(rf"(?:{RELATION}|[-+*/])\s*$", word.text[self.reason.start : word.start]):
            return False
        try:
            self._read(word, Reader.ratio)
        except ParseError:
            return False
        return True

    def _signs(self) -> None:
        for words, relation in phrases.SIGNS.items():
            subject = rf"((?:grad )?(?!(?:the|an?|squares?|squared|norms?|lengths?|gradient)\b)[^\s,;{READ}]+)"
            noun = words.replace("ive", "ivity")
            for found in self._take(rf"{subject} is (?:{words})|(?:{noun}) of {subject}"):
                value = self._read(
                    self._span(found, found.lastindex or 0), Reader.quantity if relation == "=" else Reader.scalar
                )
                left = forms.square(value) if isinstance(value, Vector) else value
                self.comparisons.append(Assertion(left, relation, Form(), found[0]))

    def _read(self, span: Span, method: Callable[[Reader, Node], T]) -> T:
        try:
            return method(Reader(scope := self.scope.draft()), with_indices(tree(span, scope), scope))
        except InputError:
            raise self._unknown(span) from None

    def _unknown(self, span: Span) -> ParseError:
        return span.error(f"{span.tidy} is not a reason: {_ADVICE}")

    def _claims(self, span: Span, node: Node) -> list[Assertion]:
        """New letters make a general rule, such as 2ab <= a^2 + b^2, which must hold for all numbers or all points."""
        new = {part.value for part in node.walk() if part.op == "name" and part.value not in self.scope}
        if running := [name for name in dict.fromkeys(index_names(node)) if name in new and name in "ijk"]:
            with contextlib.suppress(InputError):
                said = worded(span, f"{span.tidy} for all {', '.join(running)}")
                return [Assertion.of(statement_of(said, self.scope.draft()), span.tidy)]
        new = {name for name in new - set(index_names(node)) if len(name) == 1 or name in GREEK_NAMES}
        numbers = {name: Form.of(Ratio.symbol(name)) for name in new}
        points = {name: Vector.of(forms.atom("point", name)) for name in new}
        # In `1 + x <= exp(x)` the letter is a number, whatever it is in the proof.
        letters = {
            p.value for p in node.walk() if p.op == "name" and isinstance(self.scope.values.get(p.value), Vector)
        }
        shadows = {name: Form.of(Ratio.symbol(f"{name}_any")) for name in letters if len(letters) == 1}
        for more in (numbers, points, numbers | shadows):
            scope = self.scope.draft(more)
            with contextlib.suppress(InputError):
                return claims_in(with_indices(tree(span, scope), scope), Reader(scope))
        with contextlib.suppress(InputError):
            return [Assertion.of(statement_of(span, self.scope.draft()), span.tidy)]
        raise self._unknown(span)
