"""The formulas in a written proof, each as it is parsed. What they are worth is for the proof's checker to say."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symgd.core.errors import InputError, ParseError
from symgd.syntax.names import Vocabulary
from symgd.syntax.notation import SIGNS
from symgd.syntax.parsing import parse_list, parse_tree
from symgd.syntax.proofs.clauses import FOR_SOME, MINIMIZER, for_all, located, name_of, placed, recurrence
from symgd.syntax.proofs.lines import RELATION, Line, Span, read_lines
from symgd.syntax.showing import read_as
from symgd.syntax.tree import Node
from symgd.wording.text import Text, say

_CONSTANT = r"(?:.*\b(?:is|has)(?: an?)? )?(.+?)[\s-]+(?:strongly|smooth|Lipschitz|gradient).*"

_ABOUT_F = ("points", "integers", "assume", "let", "take", "show", "lemma", "induction", "step", "end")
_BEYOND_F = re.compile(
    r"\b(?:exp|log|ln|lim|inf|sup|proj|prox|subgrad|if|iff|exists?|there|mean of|bounded)(?![a-z])|[𝔼∂→∃]|->"
    r"|\\(?:mathbb\W*E|partial|to)\b|\bE(?:_\S+?)?\s*\[|(?<![a-z])max_|\bd/d|\^\{?\([a-z]"
)


@dataclass
class _Names:
    """Those that the lines so far have declared."""

    known: list[str] = field(default_factory=list)
    vectors: list[str] = field(default_factory=list)
    untyped: list[str] = field(default_factory=list)
    """From a `for all`. Only their use shows whether they are vectors."""
    indexed: bool = False

    def vocabulary(self, *vectors: str) -> Vocabulary:
        names = tuple(dict.fromkeys((*self.vectors, *self.known, *self.untyped)))
        return Vocabulary(names, words=True, functions=("f",), arrays=(*self.vectors, *vectors), indexed=self.indexed)

    def tree(self, span: Span) -> Node:
        if not span:
            raise span.error("a formula is expected here")
        with suppress(ParseError):
            return parse_tree(placed(span), self.vocabulary())
        return parse_tree(placed(span), self.vocabulary(*(n for n in self.untyped if n not in (*"ijkmntKMNT",))))

    def is_vector(self, node: Node) -> bool:
        if node.op == "name":
            return node.value in self.vectors or node.value.rstrip("0123456789") in self.vectors
        if node.op in ("add", "neg", "mul", "index", "list"):
            count = sum(self.is_vector(part.args[0] if part.is_transpose else part) for part in node.args)
            return count == 1 if node.op == "mul" else count > 0
        return node.op == "grad"


def read_proof(text: str, statement: str) -> tuple[int, tuple[tuple[int, Text], ...]]:
    """The number of steps, and each definition, goal, lemma and step with the number of its line."""
    lines, given, names = read_lines(text, "the proof"), read_lines(statement, "the statement"), _Names()
    if not is_chain_about_f([*given, *lines]):
        typed = [(line.number, Text(line.body.tidy)) for line in lines if line.kind in ("let", "show", "lemma", "step")]
        return sum(line.kind == "step" for line in lines), tuple(entry for entry in typed if entry[1])
    for line in (*given, *lines):
        if line.kind == "let" and (sides := line.body.match(r"(.+?):?=(.*)")) and not recurrence(*sides[1:]):
            names.known.append(name_of(sides[1]))  # A name may be used above its `let`.
    for line in sorted(given, key=lambda line: (line.kind == "show", line.kind != "points", line.kind != "assume")):
        with suppress(InputError):  # The teacher's lines were checked when the sheet was made.
            _read(line, names, False)
    shown, steps, is_chain = [], 0, False
    for line in lines:
        with located(line.body):
            found, compares = _read(line, names, is_chain)
        shown += [(line.number, found)] if found else []
        steps, is_chain = steps + (compares and line.kind == "step"), is_chain or line.kind == "step"
    return steps, tuple(shown)


def is_chain_about_f(lines: Sequence[Line]) -> bool:
    """Whether they hold only comparisons, about the one function f."""
    return not any(map(_needs_meanings, lines))


def _needs_meanings(line: Line) -> bool:
    """Whether only the checker can parse it, which knows the functions, sets and matrices. It is shown as typed."""
    if line.kind not in _ABOUT_F or _BEYOND_F.search(str(line.body)):
        return True
    if line.kind in ("let", "take"):
        return not line.body.match(r"[^()<>!]+=.*|\w_\(.*=.*|.+ between .+")
    if line.kind == "assume":
        return bool(re.search(r"\bfor\s*(?:all|every|each|any)\b|∀|\\forall", str(line.body), re.I))
    return bool(re.search(r"\b(?:is|has|are|minimi[sz]es)\b", str(line.body)))


def _read(line: Line, names: _Names, is_chain: bool) -> tuple[Text | None, bool]:
    """The line's formula, and whether it compares."""
    if line.kind in ("points", "integers", "assume", "take"):
        _declare(line, names)
    body = line.body.part(str(line.body).find(":") + 1) if line.kind == "lemma" else line.body
    if line.kind not in ("let", "show", "lemma", "step") or not body:
        return None, False
    body, quantified = for_all(body)
    if line.kind == "let":
        return _defined(body, names), False
    names.untyped += [name for _, name, _ in quantified if name not in (*names.known, *names.vectors)]
    if some := body.match(FOR_SOME):
        bound = say("${} {} {}$", name_of(some[2]), SIGNS[str(some[3])][1], read_as(names.tree(some[4])))
        return say("{} for some {}", read_as(names.tree(some[1])), bound), True
    if line.kind == "step" and (found := body.match(rf"({RELATION})(.*)")) and not _opens(body, names, is_chain):
        relation = SIGNS[str(found[1])][1].replace("==", "=")
        return say("${} {}$", relation, read_as(names.tree(found[2]))), True
    return read_as(node := names.tree(body)), node.op == "compare"


def _opens(body: Span, names: _Names, is_chain: bool) -> bool:
    """Whether a line starts with the < of an inner product."""
    if not body.match(r"<[^=].*"):
        return False
    with suppress(ParseError):
        return bool(names.tree(body))
    return not is_chain


def _declare(line: Line, names: _Names) -> None:
    body = line.body
    if line.kind == "take":
        names.vectors += [name_of(found[1])] if (found := body.match(r"(.+?) between .+")) else []
    elif line.kind != "assume":
        listed = body.match(r"(.+?)(?: in |\s*(?:∈|\\in(?![a-z]))\s*).*")
        words = (listed[1] if listed else body).split(r"[,;\s]|\band\b")
        (names.vectors if line.kind == "points" else names.known).extend(map(name_of, words))
    else:
        for part in (body, *body.split(r"[,;]|\band\b|\bwith\b")):
            with suppress(InputError):  # The checker reads an assumption; here it only brings in names.
                if found := part.match(MINIMIZER):
                    names.vectors.append(name_of(found[1]))
                elif (found := part.match(_CONSTANT)) or re.search(rf"{RELATION}|∈|\bin\b", str(part)):
                    trees = parse_list(placed(found[1] if found else part), names.vocabulary())
                    used = (node.value for tree in trees for node in tree.walk() if node.op == "name")
                    names.known += [name for name in used if len(name) == 1 or not name[-1].isdigit()]


def _defined(body: Span, names: _Names) -> Text:
    if not (sides := body.match(r"(.+?):?=(.*)")):
        raise body.error("write let name = formula")
    if found := recurrence(*sides[1:]):
        name, names.indexed = name_of(found[0]), True
        names.vectors = [*(other for other in names.vectors if other != f"{name}_{found[1]}"), name, f"{name}0"]
    name, node = "" if found else name_of(sides[1]), names.tree(sides[2])
    stem, _, index = name.rpartition("_")
    is_family = stem and any(part.op == "name" and part.value.rpartition("_")[2] == index for part in node.walk())
    new = [name, stem] if is_family and stem != "f" else [name] if name else []
    (names.vectors if names.is_vector(node) else names.known).extend(new)
    return say("let ${} = {}$", read_as(names.tree(sides[1])), read_as(node))
