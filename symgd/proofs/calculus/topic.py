"""Where derivatives and limits join the reader."""

from __future__ import annotations

from typing import Any

from symgd.kernel.gram.statements import Sort, Statement
from symgd.proofs.calculus.limits import limit_statement, limit_value
from symgd.proofs.calculus.slopes import derivative, differentiated, of_function
from symgd.proofs.calculus.varying import variable
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.proofs.topic import Topic
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.tree import Node


class Calculus(Topic):
    def read(self, reader: Reader, node: Node) -> Value[Any] | None:
        if node.op in ("grad", "hessian") and node.value in reader.scope.formulas:
            return of_function(reader, node, 1 + (node.op == "hessian"))
        if node.op == "tends":
            raise Unable("a limit with an arrow is a sentence: give it a line of its own, or write lim_{h -> 0}")
        return {"derivative": derivative, "limit": limit_value}[node.op](reader, node) if node.op in ("derivative", "limit") else None

    def comparison(self, reader: Reader, node: Node) -> Statement | None:
        try:
            return limit_statement(reader, node)
        except Unable as problem:
            raise node.error(str(problem)) from None

    def derivative(self, scope: Scope, formula: Any, name: str, sort: Sort, along: Any) -> Any:  # type: ignore[override]
        return differentiated(scope, formula, variable(name, sort), along if sort == "point" else None)
