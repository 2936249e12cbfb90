"""The formulas of a line, read with errors that name the line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from symgd.core.errors import InputError, LimitError, ParseError
from symgd.kernel.abstract import forms
from symgd.kernel.abstract.forms import BOUND, Form, Vector
from symgd.kernel.abstract.setting import Claim
from symgd.proofs.lines import Span
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Need, Scope
from symgd.syntax.names import canonical, declared
from symgd.syntax.parsing import parse_list, parse_tree
from symgd.syntax.tree import Node

DISTANCE = "the squared distance between the two sides"


@contextmanager
def located(span: Span) -> Iterator[None]:
    """Errors raised inside get the number of the line, and a caret in the line as it was written."""
    try:
        yield
    except ParseError as error:
        if hasattr(error, "line"):
            raise
        raise span.error(error.problem, error.position, type(error)) from None
    except LimitError as error:
        raise LimitError(f"line {span.number}: {error}") from None
    except InputError as error:
        raise span.error(str(error)) from None


def trees(span: Span, scope: Scope) -> tuple[Node, ...]:
    return parse_list(" " * span.start + str(span), scope.vocabulary())


def tree(span: Span, scope: Scope, *sequences: str) -> Node:
    if not span:
        raise span.error("a formula is expected here")
    key = " " * span.start + str(span), scope.vocabulary(*sequences)
    if key not in scope.trees:
        scope.trees[key] = parse_tree(*key)
    return scope.trees[key]


def name_of(span: Span) -> str:
    written = re.sub(r"\s|\\(?:mathbf|boldsymbol|bm|vec)(?![a-z])", "", str(span))
    with located(span):
        if len(span.tidy.split()) > 1 and "\\" not in str(span):
            raise span.error("one name is expected here")
        if re.search(r"['′]|\^(?!\{?(?:\*|\\star|\\ast))", written):
            raise span.error("a name has no prime or raised part: write w1 or w_new, and w_{t+1} for a sequence")
        declared([written], "this line")
    if canonical(written) in ("f", "grad", "hess"):
        raise span.error(f"{written} is reserved for the function")
    return canonical(written)


def for_all(body: Span) -> tuple[Span, list[tuple[Span, str, int | None]]]:
    """A line without its closing `for all t >= 1, x`, and each part of that with its name and least value."""
    found = body.match(r"(.*?),? (?:for (?:all|every|each)|∀|\\forall)\s*(.+)")
    parts = found[2].split(r",|\band\b") if found else ()
    bounds = filter(None, (part.match(r"(.+?)(?:(?:>=|≥|\\geq?)\s*([0-9]{1,6}))?") for part in parts))
    return found[1] if found else body, [(b[0], name_of(b[1]), int(b[2].tidy) if b[2] else None) for b in bounds]


def index_names(node: Node) -> list[str]:
    """The free names in subscripts and in the limits of sums."""
    bound = {part.value for part in node.walk() if part.op in ("sum", "least")}
    scripts = (script for part in node.walk() if part.op in ("index", "sum", "least") for script in part.args[1:])
    return [part.value for script in scripts for part in script.walk() if part.op == "name" and part.value not in bound]


def declare_indices(node: Node, scope: Scope, may_narrow: bool) -> None:
    """Such a name is a whole number. One that is already a scalar becomes one only with `may_narrow`."""
    for name in index_names(node):
        declare_integer(name, scope, may_narrow)


def declare_integer(name: str, scope: Scope, may_narrow: bool) -> None:
    if name not in scope and name not in scope.pending:
        scope.add_scalar(name)
    elif not may_narrow or name in scope.needs or not isinstance(scope.values.get(name), Form):
        return
    scope.integers.setdefault(name, 0)


@dataclass(frozen=True)
class Side:
    """One side of a comparison."""

    node: Node
    value: Form | Vector
    needs: tuple[Need, ...]
    vectors: tuple[Vector, ...]

    @staticmethod
    def read(node: Node, reader: Reader) -> Side:
        reader.needs, reader.vectors = [], []
        return Side(node, reader.quantity(node), tuple(reader.needs), tuple(reader.vectors))


def compared(left: Side, relation: str, right: Side) -> Claim:
    """Two vectors are equal when their distance is zero, and two things differ when its square is positive."""
    relation = relation.replace("==", "=")
    text = " ".join(f"{left.node.source} {relation} {right.node.source}".split())
    a, b, vectors = left.value, right.value, left.vectors + right.vectors
    measure = ""
    if isinstance(a, Vector) or isinstance(b, Vector):
        if relation not in ("=", "!="):
            raise right.node.error("vectors have no order: compare their norms, or use =")
        if any(isinstance(side, Form) and side for side in (a, b)):
            raise right.node.error("a vector cannot equal a scalar")
        difference = Vector.total([(1, a), (-1, b)])  # type: ignore[list-item]
        a, b, vectors = forms.square(difference), Form(), (*vectors, difference)
        relation, measure = "<=" if relation == "=" else ">", DISTANCE
    elif relation == "!=":
        a, relation, b, measure = (a - b) * (a - b), ">", Form(), "the squared difference of the two sides"
    vectors = tuple(v for v in vectors if BOUND not in forms.parameters(v))
    return Claim(a, relation, b, text, tuple(dict.fromkeys(left.needs + right.needs)), vectors, measure)


def links(node: Node) -> Iterator[tuple[Node, str, Node]]:
    """The comparisons in a chain, a conjunction or `x in (a, b]`."""
    if node.op == "and":
        for part in node.args:
            yield from links(part)
    elif node.op == "compare":
        yield from zip(node.args, node.value, node.args[1:], strict=False)
    elif node.op == "in" and node.args[1].op == "list" and len(node.args[1].args) == 2:
        member, interval = node.args
        yield interval.args[0], "<=" if interval.value[0] == "[" else "<", member
        if interval.args[1].value != "oo":
            yield member, "<=" if interval.value[1] == "]" else "<", interval.args[1]
    else:
        raise node.error("a comparison is expected, such as a <= b")


def claims_in(node: Node, reader: Reader) -> list[Claim]:
    return [compared(Side.read(a, reader), relation, Side.read(b, reader)) for a, relation, b in links(node)]
