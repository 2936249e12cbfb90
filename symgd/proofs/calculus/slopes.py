"""What `grad F(x)`, `hess F(x)`, `d/dx_k`, `grad_x` and `h'(t)` stand for."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.substitution import inner
from symgd.proofs.algebra import SQUARE, lifted
from symgd.proofs.calculus.derivatives import Differential, depends, gradient_of
from symgd.proofs.calculus.kinks import doubtful, is_positive
from symgd.proofs.calculus.varying import (
    all_round,
    asked,
    moving,
    placed,
    reached,
    sort_of,
    throughout,
    unsettled,
    variable,
)
from symgd.proofs.functions import value_of
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.maps import PLACE, Matrix
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.syntax.algebras.algebra import Unable, Value
from symgd.syntax.tree import Node, ambiguous, joined


class Place(NamedTuple):
    """A name that varies: what stands for it while the formula is read, and where the derivative is taken."""

    moves: str | Atom
    value: Form | Vector
    at: Form | Vector


def differentiated(scope: Scope, part: Any, moves: str | Atom, along: Vector | None = None) -> Any:
    """By a number, along a direction, or else by a point: the gradient of a scalar, and the Jacobian of a vector."""

    def order(fn: Atom) -> int:
        return scope.functions.get(fn.args[0], 1)

    if isinstance(moves, str) or along is not None:
        slope = Differential(order, moves, along)
        return Matrix(slope(part.forward), slope(part.backward)) if isinstance(part, Matrix) else slope(part)
    if isinstance(part, Matrix):
        raise Unable("a matrix cannot be differentiated by a vector: multiply it by one first")
    if isinstance(part, Form):
        return gradient_of(order, part, moves)
    forward = Differential(order, moves, Vector.of(PLACE))(part)
    return Matrix(forward, gradient_of(order, inner(part, Vector.of(PLACE)), moves))


def _worked_out(reader: Reader, body: Any, steps: Sequence[tuple[Place, Vector | None]], since: int) -> Value[Any]:
    """The derivatives in turn, at their point. The reader's needs from `since` on are those of the body."""
    scope, wanted = reader.scope, reader.needs[since:] + asked(reader.scope, body)
    insides: list[Form] = []
    for place, along in steps:
        before, had = body, {*wanted, *all_round(wanted, place.moves)}
        if isinstance(body, Vector) and steps[1:] and along is None and isinstance(place.moves, Atom):
            image = differentiated(scope, body, place.moves, Vector.of(PLACE))
            is_hessian = steps[0] == steps[1] and place is steps[0][0]
            body = Matrix(image, image) if is_hessian else differentiated(scope, body, place.moves)
        else:
            body = differentiated(scope, body, place.moves, along)
        wanted = all_round([*wanted, *asked(scope, body)], place.moves)
        insides += doubtful(before, place.moves, not had.issuperset(wanted))
    found = body, tuple(need for need in wanted if PLACE not in forms.walk(need))
    for place in dict.fromkeys(place for place, _ in steps):
        found = placed(found, place.moves, place.at)
        insides = [placed(inside, place.moves, place.at) for inside in insides]
    for inside in dict.fromkeys(insides):
        is_bound = any(name.endswith("'") for name in forms.parameters(inside)) or any(
            a.kind == "point" and a.args[0].endswith("'") for a in forms.atoms_in(inside)
        )
        is_said = reader.declaring or reader.in_a_case or is_bound
        if is_said and not is_positive(inside, [*scope.comparisons, *reader.guards]):
            raise Unable(
                "this derivative cannot be taken where the inside of a root or a norm is 0: "
                "write the derivative out, or use it after an assumption that the inside is positive"
            )
    reader.needs[since:] = unsettled(found[1], "the derivative does not exist here")
    if isinstance(result := found[0], Matrix):
        return Value((result,), SQUARE)
    return lifted(forms.released(result) if isinstance(result, Form) else result)


def of_function(reader: Reader, call: Node, times: int) -> Value[Any]:
    """Of a defined function or a usual one, by its one argument."""
    scope, function = reader.scope, reader.scope.formulas.get(call.value)
    if len(call.args) != 1 or (function and len(function.places) != 1):
        name = function.parameters[0] if function else "x"
        raise Unable(f"say by which argument, as in grad_{name} {call.value}(...) or d/d{name} {call.value}(...)")
    at = reader.quantity(call.args[0])
    stem, sort = (function.parameters[0], function.places[0][1]) if function else ("s", "real")
    if at and sort_of(at) != sort:
        raise Unable(f"the argument of {call.value} is a {'vector' if sort == 'point' else 'scalar'}")
    with scope.fresh(stem, sort) as own, scope.binding({own: (value := value_of(own, sort))}):
        since, place = len(reader.needs), Place(variable(own, sort), value, at or type(value)())
        body = reader.quantity(replace(call, op="call", args=(replace(call.args[0], op="name", args=(), value=own),)))
        if isinstance(body, Vector) and sort == "point" and (times > 1 or call.op != "call"):
            raise Unable(f"{call.value} has vectors for values: its Jacobian is {call.value}'(x)")
        return _worked_out(reader, body, [(place, None)] * times, since)


def derivative(reader: Reader, node: Node) -> Value[Any]:
    (body, *variables), scope = node.args, reader.scope
    if not variables:
        if len(node.value) > 2:
            raise Unable("only first and second derivatives are supported")
        if body.value in scope.functions and body.value not in scope.formulas:
            return reader.read(replace(body, op="grad" if node.value == "'" else "hessian"))
        return of_function(reader, body, len(node.value))
    if len(variables) > 1 and node.value in ("grad", "hess"):
        raise Unable("a gradient is by one variable: take each in turn")
    names = [_varied(scope, part, body) for part in variables]
    if body.op in ("name", "bare") and scope.is_function(body.value):
        parameters = scope.formulas[body.value].parameters if body.value in scope.formulas else names[:1]
        body = replace(body, op="call", args=tuple(replace(body, op="name", value=name) for name in parameters))
    if body.op == "mul" and not body.bracket and (shorter := _reach(scope, node, body, names)):
        return reader.read(shorter)
    with ExitStack() as stack:
        places, read = (_at_arguments if _is_evaluated(scope, node, body, names) else _in_place)(
            reader, stack, body, names
        )
        alongs = [_direction(reader, part, name, places[name]) for part, name in zip(variables, names, strict=True)]
        since, formula = len(reader.needs), read()
        steps = [(places[name], along) for name, along in zip(names, alongs, strict=True)][::-1]
        if node.value == "hess" and not isinstance(formula, Form):
            raise Unable("only a scalar has a Hessian")
        found = _worked_out(reader, formula, steps * (1 + (node.value == "hess")), since)
    if node.value == "grad" and isinstance(formula, Vector) and found.is_square and not found.entry.is_symmetric:
        raise Unable(f"books differ on the gradient of a vector: write d/d{names[0]} for its Jacobian")
    return found


def _varied(scope: Scope, node: Node, body: Node) -> str:
    """The name that is differentiated by, or one of whose entries is."""
    known = {
        *scope.values,
        *scope.bound,
        *(scope.formulas[body.value].parameters if body.value in scope.formulas else ()),
    }
    base = node.args[0] if node.op == "index" else node
    if base.op != "name" or (node.op == "index" and scope.is_sequence(base.value) and base.value not in scope.bound):
        raise node.error("a derivative is by a scalar, a vector or one entry of a vector, such as t, x or x_k")
    stem = re.sub(r"(_\w+|[0-9]+)$", "", base.value)
    return stem if base.value not in known and base.value not in scope and stem in known else str(base.value)


def _direction(reader: Reader, node: Node, name: str, place: Place) -> Vector | None:
    """The basis vector of an entry."""
    if node.value == name:
        return None
    with reader.scope.binding({name: place.value}):
        entry = reader.quantity(node)
    if not (isinstance(entry, Form) and isinstance(place.moves, Atom) and depends(entry, place.moves)):
        raise node.error(f"{node.source} is not an entry of a vector {name}")
    return differentiated(reader.scope, entry, place.moves)


def _reach(scope: Scope, node: Node, body: Node, names: Sequence[str]) -> Node | None:
    """For `d/dx (u) v`, where the derivative may be of the first factor alone: that reading, if it is as good."""
    first, *others = body.args
    later = any(part.op == "derivative" and part.args[1:] and not part.bracket for part in others)
    if not later and (first.op != "call" and first.bracket != "("):
        return None
    short = replace(node, args=(first, *node.args[1:]), end=first.end)
    if not later and reached(scope, *others).isdisjoint(names):
        return joined("mul", short, *others)
    if not later and reached(scope, first).isdisjoint(names):
        return None
    sign, rest = node.text[node.start : body.start].strip(), node.text[first.end : body.end]
    raise ambiguous(node.text, node.start, body.end, f"{sign} ({body.source})", f"({sign} {first.source}){rest}")


def _is_evaluated(scope: Scope, node: Node, body: Node, names: Sequence[str]) -> bool:
    """Whether the name only says by which argument, as in `∂F/∂x (y)` and `grad_w F(w0)`."""
    if node.value == "d at":
        return True
    if body.op != "call" or not scope.is_function(body.value) or not reached(scope, *body.args).isdisjoint(names):
        return False
    is_own = body.value in scope.formulas and {*names} <= {*scope.formulas[body.value].parameters}
    if is_own and node.value != "d":
        return True
    if is_own or (body.value not in scope.formulas and isinstance(scope.values.get(names[0]), Vector)):
        at = node.text[body.args[0].start : body.args[-1].end].strip("()")
        raise Unable(f"{body.source} does not depend on {names[0]}: write 0, or ∂{body.value}/∂{names[0]} ({at})")
    return False


def _place(scope: Scope, stack: ExitStack, name: str, at: Form | Vector) -> Place:
    own, arrays = stack.enter_context(scope.fresh(name, sort := sort_of(at))), scope.topic(Arrays)
    if arrays.declared and sort == "point":
        arrays.spaces.varying[own] = arrays.spaces.common(at)
        stack.callback(arrays.spaces.varying.pop, own)
    return Place(variable(own, sort), value_of(own, sort), at)


def _in_place(
    reader: Reader, stack: ExitStack, body: Node, names: Sequence[str]
) -> tuple[dict[str, Place], Callable[[], Any]]:
    """The formula as a function of the names, near their own values."""
    scope, places = reader.scope, {}
    for name in dict.fromkeys(names):
        if name in scope.integers or any(
            p in scope.integers for p in forms.parameters(scope.bound.get(name)) if isinstance(scope.bound[name], Form)
        ):
            raise Unable(f"{name} is a whole number, and nothing can be differentiated by one")
        at = reader.value(replace(body, op="name", args=(), value=name))
        if not isinstance(at, Form | Vector):
            raise Unable(f"{name} is a matrix: a proof can differentiate by scalars and vectors")
        places[name] = _place(scope, stack, name, at)

    def read() -> Any:
        since = len(reader.needs)
        with ExitStack() as inside:
            for name, place in places.items():
                inside.enter_context(moving(reader, name, place.value, body))
            value = reader.read(body)
        if not value.is_scalar and not value.is_column and not value.is_square:
            raise Unable("differentiate a column vector, and transpose the result")
        found = value.entry, tuple(reader.needs[since:])
        for name, place in places.items():
            found = throughout(scope, name, place.value, found, body)
        reader.needs[since:] = found[1]
        return found[0]

    return places, read


def _at_arguments(
    reader: Reader, stack: ExitStack, call: Node, names: Sequence[str]
) -> tuple[dict[str, Place], Callable[[], Any]]:
    """The function itself, near the values of its arguments."""
    scope, values, places = reader.scope, [reader.quantity(part) for part in call.args], dict[str, Place]()
    parameters = scope.formulas[call.value].parameters if call.value in scope.formulas else ("x",)
    if len(parameters) != len(values):
        raise Unable(f"{call.value} takes {len(parameters)} argument{'s' * (len(parameters) > 1)}")
    for name in dict.fromkeys(names):
        if name not in parameters and (parameters[1:] or places):
            raise Unable(f"{name} is not an argument of {call.value}")
        k = parameters.index(name) if name in parameters else 0
        is_point = call.value not in scope.formulas or scope.formulas[call.value].places[k][1] == "point"
        places[name] = _place(scope, stack, name, values[k] or (Vector() if is_point else Form()))
        values[k] = places[name].value
    return places, lambda: reader.applied(call.value, values)
