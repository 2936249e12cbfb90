"""Where derivatives and limits join the reader."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Sort, Statement
from symgd.proofs import statement as reading
from symgd.proofs.binders import SPACE
from symgd.proofs.calculus.limits import limit_statement, limit_value
from symgd.proofs.calculus.slopes import derivative, differentiated, of_function
from symgd.proofs.calculus.varying import variable
from symgd.proofs.functions import Function
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.proofs.topic import Topic
from symgd.search.gram.context import Context
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.names import canonical
from symgd.syntax.proofs.lines import Line
from symgd.syntax.tree import Node

_ON_THE_LINE = rf"(.+?)\s*:\s*{SPACE}\s*(?:->|→|\\to)\s*{SPACE}"


class Calculus(Topic):
    def __init__(self) -> None:
        self._of_numbers: list[str] = []
        """The abstract functions of a real number. To the kernel, that is a vector of size 1."""

    def declare(self, statement: reading.Statement, line: Line, assumed: bool) -> bool:
        typed = line.body.match(_ON_THE_LINE) if line.kind in ("functions", "scalar functions") else None
        if not typed and line.kind != "scalar functions":
            return False
        scope, names = statement.scope, typed[1] if typed else line.body
        if not assumed:
            raise names.error("only the statement can declare a function of a number")
        statement.declare(replace(line, kind="functions", body=names), assumed)
        for span in names.split(r",|\band\b"):
            if (name := canonical(span.tidy)) == "f" or name not in scope.functions:
                raise span.error("give a function of a number a letter of its own, such as g")
            place = forms.unit("1", ZERO).scaled(Ratio.symbol("s'"))
            scope.formulas[name] = Function(name, (("s'", "real"),), forms.value(place, forms.function(name)))
            self._of_numbers.append(name)
            scope.topic(Arrays).spaces.same[f"?{name}"] = "1"
        return True

    def context(self, context: Context) -> Context:
        return replace(context, sizes={**context.sizes, **dict.fromkeys(self._of_numbers, ("1",))})

    def read(self, reader: Reader, node: Node) -> Value[Any] | None:
        if node.op in ("grad", "hessian") and node.value in reader.scope.formulas:
            return of_function(reader, node, 1 + (node.op == "hessian"))
        if node.op == "tends":
            raise Unable("a limit with an arrow is a sentence: give it a line of its own, or write lim_{h -> 0}")
        return (
            {"derivative": derivative, "limit": limit_value}[node.op](reader, node)
            if node.op in ("derivative", "limit")
            else None
        )

    def comparison(self, reader: Reader, node: Node) -> Statement | None:
        try:
            return limit_statement(reader, node)
        except Unable as problem:
            raise node.error(str(problem)) from None

    def derivative(self, scope: Scope, formula: Any, name: str, sort: Sort, along: Any) -> Any:  # type: ignore[override]
        return differentiated(scope, formula, variable(name, sort), along if sort == "point" else None)
