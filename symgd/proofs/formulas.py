"""The formulas of a line, read with errors that name the line."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form, Vector
from symgd.proofs.matrices.maps import Matrix, as_matrix
from symgd.proofs.matrices.symbols import Symbols
from symgd.proofs.needs import defined
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Need, Scope
from symgd.search.gram.assertions import Assertion
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.meaning.comparisons import links
from symgd.syntax.parsing import parse_list, parse_tree
from symgd.syntax.proofs.clauses import placed
from symgd.syntax.proofs.lines import Span
from symgd.syntax.showing import as_typed
from symgd.syntax.tree import Node
from symgd.wording.text import say

DISTANCE = "the squared distance between the two sides"


def trees(span: Span, scope: Scope) -> tuple[Node, ...]:
    return parse_list(placed(span), scope.vocabulary())


def tree(span: Span, scope: Scope, *sequences: str) -> Node:
    if not span:
        raise span.error("a formula is expected here")
    key = placed(span), scope.vocabulary(*sequences)
    if key not in scope.trees:
        scope.trees[key] = parse_tree(*key)
    return scope.trees[key]


def index_names(node: Node) -> list[str]:
    """The free names in subscripts and in the limits of sums."""
    bound = {part.value for part in node.walk() if part.op in ("sum", "least", "greatest")}
    bound |= {part.args[-2].value for part in node.walk() if part.op in ("limit", "tends") and part.args[2:]}
    indexed = (part for part in node.walk() if part.op in ("index", "member", "sum", "least", "greatest"))
    scripts = (script for part in indexed for script in part.args[1:])
    return [part.value for script in scripts for part in script.walk() if part.op == "name" and part.value not in bound]


def declare_indices(node: Node, scope: Scope, may_narrow: bool) -> None:
    """Such a name is a whole number. One that is already a scalar becomes one only with `may_narrow`."""
    for name in index_names(node):
        declare_integer(name, scope, may_narrow)


def with_indices(node: Node, scope: Scope) -> Node:
    """The formula, once the new names in its subscripts are declared."""
    declare_indices(node, scope, may_narrow=False)
    return node


def declare_integer(name: str, scope: Scope, may_narrow: bool) -> None:
    if name not in scope and name not in scope.pending:
        scope.add_scalar(name)
    elif not may_narrow or name in scope.needs or name in scope.bound or not isinstance(scope.values.get(name), Form):
        return
    scope.integers.setdefault(name, 0)


@dataclass(frozen=True)
class Side:
    """One side of a comparison."""

    node: Node
    value: Form | Vector
    needs: tuple[Need, ...]
    vectors: tuple[Vector, ...]
    matrix: Matrix | None = None
    """If it is one. The value is then its product with an arbitrary vector."""
    symbols: Symbols | None = field(default=None, compare=False)

    @staticmethod
    def read(node: Node, reader: Reader, shown: bool = False) -> Side:
        """Only what is to be `shown` can be a matrix."""
        reader.needs.clear()
        reader.vectors.clear()
        value, symbols = reader.operand(node) if shown else reader.quantity(node), reader.shapes.symbols
        side = Side(node, value, tuple(reader.needs), tuple(reader.vectors), None, symbols)
        return replace(side, value=symbols.probed(value)[0], matrix=value) if isinstance(value, Matrix) else side


def compared(left: Side, relation: str, right: Side) -> Assertion:
    """Two vectors are equal when their distance is zero, and two things differ when its square is positive."""
    relation = relation.replace("==", "=")
    text = say("${} {} {}$", as_typed(left.node), relation, as_typed(right.node))
    a, b, vectors = left.value, right.value, left.vectors + right.vectors
    if symbols := left.symbols:
        try:
            if left.matrix is not None or right.matrix is not None:
                one, other = (as_matrix(side.value if side.matrix is None else side.matrix) for side in (left, right))
                if relation != "=":
                    return Assertion.of(defined(symbols.ordered(one, relation, other), left.needs + right.needs), text)
                a, b = symbols.probed(one, other)
            symbols.spaces.require_alike(a, b)
        except Unable as problem:
            raise right.node.error(str(problem)) from None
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
    vectors = tuple(v for v in vectors if not any(n[-1] in (BOUND, "'") for n in forms.parameters(v)))
    needs = tuple(dict.fromkeys(left.needs + right.needs))
    return Assertion(a, relation, b, text, needs, vectors, measure)


def _links(node: Node) -> list[tuple[Node, str, Node]]:
    """The comparisons in a chain, a conjunction or `x in (a, b]`."""
    if node.op == "and":
        return [link for part in node.args for link in _links(part)]
    if not (found := links(node, infinite=node.op == "in")):
        raise node.error("a comparison is expected, such as a <= b")
    return found


def read_links(node: Node, reader: Reader, shown: bool = False) -> list[tuple[Side, str, Side]]:
    found = [(Side.read(a, reader, shown), relation, Side.read(b, reader, shown)) for a, relation, b in _links(node)]
    has_identity = any(part.value == "I" for part in node.walk())
    for left, relation, right in found:
        if isinstance(left.value, Form) and isinstance(right.value, Form) and not has_identity:
            reader.alike([(left.node, left.value), (right.node, right.value)], ordered=relation[0] in "<>")
    return found


def claims_in(node: Node, reader: Reader) -> list[Assertion]:
    return [compared(*link) for link in read_links(node, reader)]
