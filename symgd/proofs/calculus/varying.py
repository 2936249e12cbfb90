"""A formula read as a function of one of its names, and what it needs in order to be defined as that name moves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import constraints_of
from symgd.kernel.gram.forms import BINDERS, BOUND, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Both, Constraint, Every, Implies, Inequality, Sort, Statement
from symgd.kernel.gram.substitution import Substitution, opened
from symgd.proofs import needs
from symgd.proofs.calculus.derivatives import depends
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.search.gram.statements import is_met, provided
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.tree import Node


def variable(name: str, sort: Sort) -> str | Atom:
    return forms.atom("point", name) if sort == "point" else name


def sort_of(value: Form | Vector) -> Sort:
    return "point" if isinstance(value, Vector) else "real"


def placed(part: Any, old: str | Atom, new: Form | Vector) -> Any:
    """With a parameter or a point replaced."""
    change = Substitution(atoms={old: new}) if isinstance(old, Atom) else Substitution({old: forms.held(new)})  # type: ignore[arg-type]
    try:
        found = change(part)
    except ZeroDivisionError:
        raise Unable("this is undefined here: it divides by zero") from None
    return forms.released(found) if isinstance(found, Form) else found


def _names(node: Node) -> set[str]:
    return {part.value for part in node.walk() if isinstance(part.value, str)}


def reached(scope: Scope, *nodes: Node) -> set[str]:
    """The names in the formulas, and in the definitions of those, and so on."""
    found, stack = set[str](), [name for node in nodes for name in _names(node)]
    while stack:
        if (name := stack.pop()) not in found:
            found.add(name)
            if (function := scope.formulas.get(name)) and function.body:
                stack += _names(function.body) - {*function.parameters}
            elif name in scope.families:
                stack += _names(scope.families[name].formula) - {scope.families[name].index}
            elif name in scope.definitions and name not in scope.bound:
                stack += _names(scope.definitions[name])
    return found


@contextmanager
def moving(reader: Reader, name: str, value: Form | Vector, *bodies: Node) -> Iterator[None]:
    """Inside, the name has this value, also in what `let` has defined by it."""
    scope, values = reader.scope, {name: value}
    wanted = reached(scope, *bodies) - {name, *scope.bound} if name not in scope.bound else set()
    for other, definition in scope.definitions.items():
        if other in wanted and other in scope.values and name in reached(scope, definition):
            with scope.binding(values, alone=True):
                values[other] = reader.quantity(definition)
    with scope.binding(values):
        yield


def throughout(scope: Scope, name: str, value: Form | Vector, part: Any, *bodies: Node) -> Any:
    """What was read under `moving`, with the name moved inside defined functions too. Any other way in which it
    depends on the name is refused."""
    if name in scope.bound or (old := scope.values.get(name) or scope.member(name)) is None:
        return part
    own, atoms = variable(name, sort_of(old)), forms.atoms_in(part)
    is_free = old == (Vector.of(own) if isinstance(own, Atom) else Form.of(Ratio.symbol(name)))
    members = [a.args[0] for a in atoms if a.kind in ("element", "number") and a.args[0] in scope.sequences]
    if members and (not is_free or scope.member(name) or depends(tuple(scope.sequences.values()), own)):
        raise Unable(f"the sequence {members[0]} may depend on {name}: write the step out, or use another letter")
    defined = [n for n in sorted(reached(scope, *bodies)) if n in scope.formulas or n in scope.families]
    if hidden := [n for n in defined if name in reached(scope, Node("name", value=n))]:
        symbols = (*forms.parameters(part), *(a.args[0] for a in atoms if a.kind == "matrix"))
        if not is_free or not all(symbol.rstrip("'*").isidentifier() for symbol in symbols):  # Such as an inverse.
            raise Unable(f"{hidden[0]} depends on {name}: make {name} one of its arguments")
    return placed(part, own, value) if is_free and depends(part, own) else part


def asked(scope: Scope, *parts: Any) -> list[Statement]:
    """All that the kernel would ask for the parts to be defined. A derivative or a limit no longer shows it."""
    inside = list(forms.walk(*parts, closed=True))
    found: list[Statement] = [need for need in constraints_of(inside) if not needs.is_plain(need, scope.integers)]
    for a in (part for part in inside if isinstance(part, Atom)):
        if a.kind == "root":
            found.append(Inequality(a.args[0]).plain)
        elif a.kind in BINDERS:
            with scope.fresh("k", "whole") as own:
                within = Constraint(a.args[1] - 1 - Ratio.symbol(own), ">=")
                each = asked(scope, opened(a.args[0], Ratio.symbol(own)))
                found += (Every(own, "whole", provided(need, within)) for need in each)
    return list(dict.fromkeys(found))


def all_round(wanted: Iterable[Statement], moves: str | Atom) -> list[Statement]:
    """Needs that keep these true as a name moves a little."""

    def strictly(need: Statement) -> Statement:
        match need:
            case _ if not depends(need, moves):
                return need
            case Constraint(ratio, ">="):
                return Constraint(ratio, ">")
            case Inequality(form):
                return Inequality(form, strict=True)
            case Every(body=body):
                return replace(need, body=strictly(body))
            case Implies(given, then):
                return Implies(given, strictly(then))
            case Both(parts):
                return Both(tuple(map(strictly, parts)))
        return need

    return [strictly(need) for need in wanted if BOUND not in forms.free_in(need) or not depends(need, moves)]


def unsettled(wanted: Iterable[Statement], otherwise: str) -> list[Statement]:
    """Without the needs that are about numbers alone. Those must hold."""
    found = []
    for need in (need.plain if isinstance(need, Inequality) else need for need in dict.fromkeys(wanted)):
        if not isinstance(need, Constraint) or need.ratio.free:
            found.append(need)
        elif not is_met(need):
            raise Unable(otherwise)
    return found
