"""What follows `by`. Each word of it is understood, each formula is checked and each reference is followed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from symgd.core.errors import InputError
from symgd.kernel.gram.forms import Form
from symgd.proofs import phrases
from symgd.proofs.formulas import trees
from symgd.proofs.reader import Reader
from symgd.proofs.references import Earlier
from symgd.proofs.remarks import READ, WHERE, Remarks
from symgd.proofs.scope import Scope
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import MINIMALITY, REASONS, Property
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.labels import KEY, NUMBER, label_key
from symgd.syntax.proofs.lines import RELATION, Span
from symgd.syntax.tree import Node

# A word, then a relation that does not open an inner product, then a formula about f or vectors.
_CHAIN_GOES_ON = rf".*?(?<![\w\\])([a-z]{{2,}})[)\]]?\s*((?!<[^=\s])(?:{RELATION}).*(?:f\s*\(|\|\||‖|\\\|).*)"
_PLAIN = (
    r"(?:the |definition of |f is |\S+-)*(?:smooth(?:ness)?|(?:strong(?:ly)? )?convex(?:ity)?|minimality|algebra"
    r"|cauchy\W+schwart?z|triangle)(?: inequality| of f)?"
)
_TENDING = (
    r"(?:(?:let(?:ting)?|as|sending|taking) )?\\?\w+ ?(?:->|[→↓]|\\to|\\downarrow|(?:tends?|go(?:es)?) to) ?[^\s,;]+"
)
_ARITHMETIC = r"multipl|divi[ds]|factor|sides|scal|subtract|cancel|\b(?:over|at|for|with)\b|[a-z] ?="


@dataclass(frozen=True)
class Citation:
    text: str
    reasons: frozenset[str] = frozenset()
    lemmas: frozenset[str] = frozenset()
    lines: frozenset[int] | None = frozenset()
    """The earlier lines of the same proof that may be used. None is all of them."""
    comparisons: tuple[Assertion, ...] = ()
    """Those that it states, such as `eta <= 1/beta`."""
    bounds: tuple[Property, ...] = ()
    """Those that it gives a constant, as in `2L-smoothness`."""
    optional: frozenset[str] = frozenset()
    """Reasons that ambiguous words may mean, and that need not be assumed."""
    any_lemma: bool = False
    is_plain: bool = False
    """Whether it only names a theorem, so that no reader could take it to mean another."""


def read_citation(reason: Span, earlier: Earlier, scope: Scope, in_induction: bool) -> Citation:
    more = reason.match(_CHAIN_GOES_ON)
    if more and canonical(more[1].tidy) not in scope and more[1].tidy not in GREEK_NAMES:
        raise more[2].error("a reason ends its line: continue the chain on the next one")
    return _Reading(reason, earlier, scope).citation(in_induction)


class _Reading(Remarks):
    def citation(self, in_induction: bool) -> Citation:
        self._lemmas()
        self._references()
        self._sentences()
        self._properties()
        self.kinds |= {phrases.RESULTS for _ in self._take(_TENDING)}
        self._signs()
        self._phrases(in_induction)
        has_content = self.rest != str(self.reason)
        list(self._take(phrases.WHERE, WHERE))
        list(self._take(rf"{phrases.CONNECTIVES}|a(?= [{READ}a-z]{{3}})"))
        self._formulas()
        if not (has_content or self.comparisons or self.lines or self.kinds or self.lemmas):
            raise self._unknown(self.reason)
        kinds = self.kinds
        everything = phrases.ANY in kinds or (phrases.LIKEWISE in kinds and bool(self.earlier.steps))
        # The definition of a minimiser, by its name or spelt out, is minimality.
        names = {canonical(word) for word in re.findall(r"\w+\*?", self.reason.tidy)}
        if (self.comparisons or phrases.DEFINITION in kinds) and names & {"f*", *self._minimizers}:
            kinds |= {MINIMALITY}
        is_about_lines = kinds & {phrases.CHAINS, phrases.RESULTS} or (self.comparisons and not kinds & REASONS)
        return Citation(
            self.reason.tidy,
            frozenset(kinds & REASONS),
            frozenset(self.lemmas),
            None if everything or (is_about_lines and not self.lines) else frozenset(self.lines),
            tuple(self.comparisons),
            tuple(self.bounds),
            REASONS if everything else frozenset().union(*(phrases.MAY_MEAN.get(kind, ()) for kind in kinds)),
            everything or phrases.RESULTS in kinds,
            bool(self.reason.match(rf"{_PLAIN}(?:(?:,| and) {_PLAIN})*")),
        )

    def _lemmas(self) -> None:
        for name in sorted({*self.earlier.lemmas, *self.earlier.later} - {""}, key=len, reverse=True):
            words = r"\W+(?:(?:the|lemma)\W+)?".join(map(re.escape, name.split()))
            signs = ",;&" if len(name) == 1 else ",;&+()"
            before = rf"(?:^|[{signs}]|\b(?:and|with|plus|the|from|by|to|in|into|[a-z]+ing)\b)\s*"
            after = rf"(?=\s*(?:$|[{signs}]|\b(?:and|with|plus|at|for|applied|over|from|to|twice|again|inequality)\b))"
            pattern = rf"(\blemma\W*{words}\b\)?|\b{words}\W+lemma\b)|{before}({words}){after}"
            while found := re.search(pattern, self.rest, re.I):
                start, end = found.span(group := found.lastindex or 0)
                if name not in self.earlier.lemmas:
                    if any(re.fullmatch(phrase, found[group], re.I) for phrase in phrases.PHRASES):
                        break  # A lemma may be named after the fact that proves it.
                    raise self._span(found, group).error(f"the lemma {name} can be used only after its proof")
                self.rest = self.rest[:start] + READ * (end - start) + self.rest[end:]
                self.lemmas.add(name)

    def _references(self) -> None:
        for found in self._take(r"(?:theorem|result|rule|property|condition|fact|formula) ?\d[\d.]*"):
            raise self._span(found).error(f"there is no {found[0]} here to refer to")
        line = rf"(?:\((?-i:{KEY})\)|lines? ?{NUMBER})"
        for found in self._take(rf"(?:multipl|divid|subtract)\w* {line} (?:and|by|with|from) {line}"):
            raise self._span(found).error("lines are only added here: write out what this gives, and cite them")
        item = rf"\(?{NUMBER}\)?"
        noun = r"lines?|steps?|eq(?:uation|n)?s?\.?|inequalit(?:y|ies)|assumptions?"
        for found in self._take(rf"({noun}) ?({item}(?: ?(?:[,&+-]|,? ?and|to) ?{item})*)"):
            for key in re.findall(NUMBER, found[2]):
                self._follow(key, self._span(found), found[1].lower().startswith("line"))
        self.rest = re.sub(r"\\(?=(?:eq|c)?ref\{)", READ, self.rest)
        for found in self._take(r"(?:eq|c)?ref\{([^{}]*)\}"):
            self._follow(label_key(found[1]), self._span(found))
        for found in self._take(rf"(?<![)^/*|'])[(\[](?-i:({KEY}))[)\]]"):
            self._follow(label_key(found[1]), self._span(found))
        if re.search(r"\d\)? ?(?:-|to|through) ?\(?\d", str(self.reason)) and len(self.lines) > 1:
            self.lines.update(range(min(self.lines), max(self.lines)))

    def _follow(self, key: str, span: Span, as_line: bool = False) -> None:
        sources = self.earlier.find(key, as_line)
        if not sources and key.casefold() in self.earlier.lemmas:
            self.lemmas.add(key.casefold())
        elif not sources:
            raise span.error(f"{key} is not the number of an earlier line")
        for source in sources:
            self.kinds |= source.reasons
            self.lines.update(source.chain)
            self.lemmas |= {source.lemma} if source.lemma in self.earlier.lemmas and source.lemma else set()

    def _formulas(self) -> None:
        """What is left between the words."""
        rest = re.sub(rf"(?<=[{READ}{WHERE}])-(?=[{READ}{WHERE}])", READ, self.rest)
        for found in re.finditer(rf"[^{READ}{WHERE}]+", rest):
            span, is_place = _trimmed(self._span(found)), WHERE in rest[: found.start()]
            if (
                not span
                or (span.tidy == "f" and self.kinds & {*REASONS, phrases.DEFINITION})
                or canonical(span.tidy) in self.scope
                or (is_place and self._is_range(span))
            ):
                continue
            try:
                nodes = trees(span, self.scope)
            except InputError:
                raise self._unknown(span) from None
            for node in nodes:
                part = replace(span, start=node.start, end=node.end)
                if node.op == "number" and not re.search(_ARITHMETIC, self.reason.tidy, re.I):
                    self._follow(part.tidy, part)
                elif node.op not in ("compare", "and", "in"):
                    self._read(part, Reader.value)
                elif is_place and self._is_choice(node):
                    self._read(replace(span, start=node.args[1].start, end=node.end), Reader.value)
                else:
                    self.comparisons += self._claims(part, node)

    def _is_range(self, span: Span) -> bool:
        """As in `over t = 0, ..., T - 1`."""
        words = re.findall(r"[^\W\d]+", re.sub(r"\\(?:[lc]?dots|leq?)\b", "", str(span)))
        are_indices = all(w in self.scope.integers or (w in "ijkt" and w not in self.scope) for w in words)
        return bool(words) and are_indices and len(max(words, key=len)) == 1

    def _is_choice(self, node: Node) -> bool:
        """Whether it gives a value to a point or to a letter of a general result, as opposed to a parameter."""
        name = (
            node.args[0].value if node.op == "compare" and node.value == ("==",) and node.args[0].op == "name" else ""
        )
        return bool(name) and name not in self.scope.needs and not isinstance(self.scope.values.get(name), Form)


def _trimmed(span: Span) -> Span:
    """Without the punctuation around it, and without brackets that open or close elsewhere."""
    while found := span.match(r"[,;:.&+](.*)|(.*)[,;:.&+]"):
        span = found[1] or found[2]
    text = str(span)
    if text.count("(") != text.count(")") and (found := span.match(r"[()](.*)|(.*)[()]")):
        return _trimmed(found[1] or found[2])
    return span
