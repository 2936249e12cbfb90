"""The parts of a formula that apply a function: values, gradients, least values, `proj` and `prox`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.proofs.algebra import hessian_at, lifted
from symgd.proofs.functions import Function
from symgd.proofs.readers import OfFormulas
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node


def named(reader: OfFormulas, name: str, index: Ratio | None = None) -> Function:
    """A function, or a member of a family."""
    scope = reader.scope
    if index is None and name in scope.formulas:
        scope.require_steady(name, scope.formulas[name].formula)
        return scope.formulas[name]
    if index is None and f"{name}(" in scope.pending:
        raise Unable(f"{name} is used before the `let` that defines it")
    if index is None and name not in scope.functions:
        raise Unable(f"{name} is a family of functions: give it an index, as in {name}_i(x)")
    if index is None:
        return Function.abstract(forms.function(name))
    if name not in scope.counts:
        raise Unable(f"{name} is one function: declare a family with `functions {name}_1, ..., {name}_n`")
    if not any(
        held.atom.kind == "draw" and index == Ratio.symbol(held) and held.atom.args[-1] == scope.counts[name]
        for held in index.held
    ):
        for room in (index - 1, scope.counts[name] - index):
            reader.algebra.require(room, ">=", f"the first of these functions is {name}_1")
    return Function.abstract(forms.function(name, index))


def applied(reader: OfFormulas, node: Node) -> Value[Any]:
    """`F(x)`, `grad F(x)` or `hess F(x)`, also with an index."""
    node, index = (node.args[0], reader.whole(node.args[1])) if node.op == "member" else (node, None)
    function, scope = named(reader, node.value, index), reader.scope
    if node.op == "subgrad":
        raise node.error(f"this is a set: name a member with `take g in subgrad {node.value}(x)`")
    if function.atom is not None and len(node.args) != 1:
        raise node.error(f"{node.value} takes one argument")
    values: list[Any] = [reader.vector(_unbracketed(a)) if function.atom else reader.quantity(a) for a in node.args]
    reader.needs += function.needs_at(*values)
    if node.op == "call":
        return lifted(function.at(*values))
    if len(values) != 1:
        raise node.error(f"say by which argument, as in grad_{function.parameters[0]} {node.value}(...)")
    if node.op == "grad":
        return lifted(function.derivative(scope).at(*values))
    if function.atom is None:
        raise node.error(f"the Hessian of {node.value} is not available")
    if scope.functions.get(node.value) != 2:
        raise node.error(f"the Hessian needs `assume {node.value} is twice continuously differentiable`")
    return hessian_at(values[0], function.atom)


def subdifferential(reader: OfFormulas, node: Node) -> tuple[Function, Any]:
    """The function and the point of `subgrad f(x)`."""
    call, index = (node.args[0], reader.whole(node.args[1])) if node.op == "member" else (node, None)
    if call.op != "subgrad" or len(call.args) != 1:
        raise node.error("a set is expected here, such as C or subgrad f(x)")
    function = named(reader, call.value, index)
    return function, (reader.vector if function.places[0][1] == "point" else reader.scalar)(call.args[0])


def _unbracketed(inside: Node) -> Node:
    is_round = inside.bracket and inside.text[inside.start] + inside.text[inside.end - 1] == "()"
    return replace(inside, start=inside.start + 1, end=inside.end - 1) if is_round else inside


def lowest(reader: OfFormulas, name: str, written: str) -> Form:
    """What is written as `*`, `inf` or `min` of a function."""
    where, is_global = reader.scope.lowest.get(name, (None, False))
    if where is None or (written != "*" and not is_global) or (written == "min" and isinstance(where, str)):
        if written == "inf":
            raise Unable(f"inf {name} needs `assume {name} is bounded below`")
        raise Unable(
            f"{name + '*' if written == '*' else 'min ' + name} needs a minimiser: add `assume ws minimizes {name}`"
        )
    return reader.scope.values[where] if isinstance(where, str) else named(reader, name).at(where)  # type: ignore[return-value]


def extreme(reader: OfFormulas, node: Node) -> Form:
    """`inf f`, or `inf_x f(x)`."""
    body, *below = node.args
    is_whole = body.op == "call" and list(body.args) == below and below[0].op == "name"
    if node.value in ("inf", "min") and (body.op == "bare" or (is_whole and reader.scope.is_function(body.value))):
        return lowest(reader, body.value, node.value)
    raise node.error(
        f"{node.value} over a set can only be one whole side of a comparison, as in max_{{x in C}} f(x) = c"
    )


def map_of(kind: str, of: str, point: Vector, scale: Ratio = ZERO) -> Vector:
    return Vector.of(forms.atom("applied", f"{kind}_{of}", point, scale))


def mapped(reader: OfFormulas, node: Node) -> Vector:
    """`proj(C, v)` or `prox(eta*h, v)`. What they mean is assumed once the whole text is read."""
    scope, (*first, point) = reader.scope, node.args
    if node.value == "proj":
        if len(first) != 1 or first[0].op != "name" or first[0].value not in scope.sets:
            raise node.error("write proj(C, v), for a set that `sets C` or `let C = {x : ...}` declares")
        of, scale = first[0].value, ZERO
    else:
        factors = [f for part in first for f in (part.args if part.op == "mul" else [part])]
        functions = [factor.value for factor in factors if factor.op == "bare"]
        if len(functions) != 1:
            raise node.error("write prox(eta*h, v), for a function that `nonsmooth functions h` or `let` declares")
        of, scale = functions[0], ONE
        for factor in (factor for factor in factors if factor.op != "bare"):
            scale *= reader.ratio(factor)
        reader.algebra.require(scale, ">", "the factor of the function must be positive")
    scope.require_steady(of, scope.sets[of].condition if node.value == "proj" else named(reader, of).formula)
    scope.maps.setdefault((node.value, of), scope.roles.line or Span(0, node.text, node.text, node.start, node.end))
    return map_of(node.value, of, reader.vector(point), scale)
