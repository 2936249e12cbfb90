"""Whether a name is a scalar, where it stands as a matrix or a function would.

Both must be declared, and every new name in an assumption is taken for a scalar. So `A x` and `g(x + y)` are read as
products only if something else shows that A and g are scalars.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

_STEP_SIZES = ("alpha", "beta", "gamma", "eta", "mu", "lam")


class Roles:
    def __init__(self, line: Span | None = None) -> None:
        self.shown: set[str] = set()
        """Names that are certainly scalars."""
        self.plain: set[str] = set()
        """Names that stand somewhere without a bracket after them."""
        self.applied: set[Node] = set()
        """Products that hold a vector."""
        self._groups: list[Sequence[set[str]]] = []
        self._matrices: dict[str, tuple[Span, Node]] = {}
        self._between: set[str] = set()
        self._functions: dict[str, tuple[Span, Node]] = {}
        self.line = line
        """The one that is being read."""

    @contextmanager
    def reading(self, line: Span) -> Iterator[None]:
        outer, self.line = self.line, line
        yield
        self.line = outer

    def scale(self, names: Collection[str], vector: Node, is_between: bool) -> None:
        """These names multiply a vector, or stand between two as in `x^T A x`."""
        for name in names:
            if name[0].isupper() and self.line is not None:
                self._matrices.setdefault(name, (self.line, vector))
                self._between.update([name] * is_between)

    def call(self, name: Node, bracket: Node, is_defined: bool) -> None:
        """The name stands before the bracket."""
        if (bracket.op in ("name", "index", "number") or bracket.bracket == "[") and bracket.start == name.end:
            raise name.error(_no_function(name.value))
        if self.line is not None and not is_defined and name.value not in _STEP_SIZES:
            self._functions.setdefault(name.value, (self.line, name))

    def factors(self, node: Node) -> Iterator[str]:
        """The names that a formula adds and multiplies, other than with vectors."""
        if node.op == "name":
            yield node.value
        elif node.op in ("add", "neg", "mul", "power") and node not in self.applied:
            for part in node.args[:1] if node.op == "power" else node.args:
                yield from self.factors(part)

    def alike(self, terms: Sequence[set[str]], is_scalar: bool) -> None:
        """The names in each of several terms that are added or compared."""
        capitals = [{name for name in term if name[0].isupper()} for term in terms]
        if any(capitals) and not any("I" in term for term in capitals):
            self._groups.append([*capitals, *([set()] if is_scalar else [])])

    def check(self, integers: Collection[str]) -> None:
        shown = {*self.shown, *integers}
        while more := {n for group in self._groups if any(t <= shown for t in group) for t in group for n in t} - shown:
            shown |= more
        for name, (line, node) in self._functions.items():
            if name not in self.plain:
                raise line.error(_no_function(name), node.start)
        for name, (line, node) in self._matrices.items():
            # There `A > 0` says that A is positive definite.
            if name in self._between and name not in (*self.shown, *integers):
                raise line.error(
                    f"{name} may be a matrix: declare that with `shapes`; a scalar goes in front", node.start
                )
            if name not in shown:
                advice = f"if it is a scalar, show that, as in `assume {name} > 0`, or use a small letter"
                raise line.error(f"{name} may be a matrix: declare that with `shapes`; {advice}", node.start)


def _no_function(name: str) -> str:
    advice = f"declare that with `functions {name}` or `let {name}(x) = ...`; if it is a scalar, write * after it"
    return f"{name} may be a function: {advice}"


def is_called(before: Node, factor: Node) -> Node | None:
    """The name in `g(x)` or `g^2(x)`, if that is what two neighbouring factors are."""
    name = before.args[0] if before.op == "power" and not before.bracket else before
    while factor.op in ("power", "transpose") and not factor.bracket:
        factor = factor.args[0]
    between = re.sub(r"\\(?:[,;:! ]|left|[bB]igg?l?)|~", "", before.text[before.end : factor.start])
    is_bare = name.op == "name" and not name.bracket and not between.strip()
    return name if is_bare and factor.bracket in ("(", "[", r"\{") else None


def is_applied_word(node: Node) -> bool:
    """Whether a word stands before its argument without brackets, as in `prox x`."""
    is_word = re.fullmatch(r"[A-Za-z]{3,}", node.value) and node.value not in GREEK_NAMES
    return bool(is_word and re.match(r"\s*[\w\[{|‖⟨∇\\]", node.text[node.end :]) and "cdot" not in node.text)


def check_new_scalar(node: Node) -> None:
    """A word or a tag beside a formula is no factor of it."""
    before, after = node.text[: node.start].rstrip()[-1:], node.text[node.end :].lstrip()[:1]
    follows, precedes = bool(re.match(r"[\w)\]|‖⟩]", before)), bool(re.match(r"[\w\[|‖⟨∇]", after))
    is_word = re.fullmatch(r"[A-Za-z]{2,}", node.value) and node.value not in GREEK_NAMES
    if re.fullmatch(r"E_\w+", node.value) and (precedes or after == "("):
        raise node.error(_no_function(node.value))
    is_beside = (follows or precedes) if len(node.value) > 2 else (before.isalnum() or after.isalnum())
    if (is_word and is_beside) or (node.bracket == "(" and follows and node.text[node.start - 1].isspace()):
        raise node.error(f"the word {node.source} is not understood here; if it is a scalar, write * beside it")
