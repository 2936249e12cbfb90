"""A part of the language that is read by a module of its own, such as randomness or matrices."""

from __future__ import annotations

from typing import Any

from symgd.search.gram.context import Context
from symgd.syntax.algebras.algebra import Value
from symgd.syntax.names import Vocabulary
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node


class Topic:
    """Each is asked before the usual reading, and declines with None or False. A scope has one of each subclass.

    A hook is given the reader, statement or scope that asks, which knows its topics by this class alone.
    """

    def vocabulary(self, known: Vocabulary) -> Vocabulary:
        """With the topic's own names."""
        return known

    def read(self, reader: Any, node: Node) -> Value[Any] | None:
        """Any node of a formula."""
        return None

    def announce(self, statement: Any, line: Line) -> None:
        """Each line of the statement, before any formula is read: for names that an earlier line may use."""

    def declare(self, statement: Any, line: Line, assumed: bool) -> bool:
        """A line that gives names a meaning."""
        return False

    def assume(self, statement: Any, part: Span) -> bool:
        """An assumption that does more than state something, such as one that declares a name."""
        return False

    def sentence(self, reader: Any, span: Span) -> Any:
        """The kernel's statement for a clause with no connective or quantifier, wherever it stands."""
        return None

    def comparison(self, reader: Any, node: Node) -> Any:
        """The same for a clause that parses as a formula."""
        return None

    def derivative(self, scope: Any, formula: Any, name: str, sort: str, along: Any) -> Any:
        """Of a form or a vector by a point or a real number of this name: along a direction, or else the gradient."""
        return None

    def assumed(self, statement: Any) -> Any:
        """What it means to assume this."""
        return statement

    def context(self, context: Context) -> Context:
        """With what the topic's declarations add."""
        return context
