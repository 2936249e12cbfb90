"""What the parts of the reader may ask of the whole that calls them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint, Every, Some, Statement
from symgd.proofs.algebra import Gram
from symgd.proofs.binders import Binder
from symgd.proofs.functions import Function
from symgd.proofs.said import Said
from symgd.proofs.scope import Scope
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node


class OfFormulas(Protocol):
    scope: Scope
    algebra: Gram
    needs: list[Any]

    def quantity(self, node: Node) -> Form | Vector: ...

    def scalar(self, node: Node) -> Form: ...

    def vector(self, node: Node) -> Vector: ...

    def ratio(self, node: Node) -> Ratio: ...

    def whole(self, node: Node) -> Ratio: ...


class OfSentences(Protocol):
    scope: Scope
    reader: Any
    vectors: list[Vector]
    said: list[Said]

    def read(self, span: Span, assumed: bool) -> Statement: ...

    def conditional(self) -> AbstractContextManager[None]: ...

    def quantified(
        self, kind: type[Every | Some], found: Sequence[Binder], body: Span, assumed: bool, read: Any = None
    ) -> Statement: ...

    def leaf(self, statement: Statement, wanted: Sequence[Statement]) -> Statement: ...

    def of_a_topic(self, part: object) -> Statement | None: ...


class OfDeclarations(Protocol):
    scope: Scope
    words: dict[str, str]
    subgradients: list[tuple[Function, Callable[[Ratio], Statement]]]

    def family(self, first: Span, last: Span, script: Span, assumed: bool) -> str: ...

    def is_convex(self, function: Function) -> bool: ...

    def is_known(self, sign: Constraint) -> bool: ...

    def suppose(self, statement: Statement, label: str, reason: str = "") -> None: ...
