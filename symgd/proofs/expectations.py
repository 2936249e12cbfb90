"""The meaning of `E[...]` and `Var[...]`, with a subscript or a condition."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Unfolding
from symgd.kernel.gram.forms import FIXED, OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.substitution import is_known, mean, series
from symgd.kernel.theorems import Rejected
from symgd.proofs.reader import Reader
from symgd.search.gram.stripping import draws_in, latest
from symgd.syntax.tree import Node

_HISTORIES = ("F", "G", "H")
_ADVICE = "write E_t[...] for the mean given all that is drawn before step t"


def expectation(reader: Reader, node: Node, once: Mapping[str, Ratio]) -> Form | Vector:
    """`once` has the value of each index that is drawn once."""
    try:
        if name := _random_step(reader, node.args[0], once):
            return _over_steps(reader, node, name, once[name])
        body = reader.quantity(node.args[0])
        time = time_of(reader, node, body)
        if node.op == "variance":
            gap: Any = body - mean(body, time)
            body = forms.square(gap) if isinstance(gap, Vector) else gap * gap
        return mean(body, time)
    except Rejected:
        raise node.error(
            "a draw stands both inside and outside an inner expectation: give the inner one a draw of its own"
        ) from None


def time_of(reader: Reader, node: Node, body: Form | Vector | None = None) -> Ratio:
    """The time of the mean. Where it is told by variables, they must be all that matters to the body."""
    script = node.args[1] if "_" in node.value else None
    conditions = [part for arg in node.args[1 + bool(script) :] for part in (arg.args if arg.op == "list" else [arg])]
    times = [_by_subscript(reader, script, body)] if script else []
    times += [_by_conditions(reader, conditions, body)] if conditions else []
    if len(set(times)) > 1:
        raise node.error(f"the subscript and the condition say different things: {_ADVICE}")
    return times[0] if times else ZERO


def _by_subscript(reader: Reader, script: Node, body: Form | Vector | None) -> Ratio:
    """A time, or the variables that are averaged."""
    values = tuple(map(reader.quantity, script.args if script.op == "list" else [script]))
    if OUTCOME not in forms.free_in(values):
        reader.require(time := reader.whole(script), ">=", script, "time starts at 0")
        return time
    if (after := latest(values)) is None or any(
        a not in _told(values, after - 1) for a in _chances(_unfolded(reader, body, after - 1), after - 1)
    ):
        raise script.error(f"more is random here than {script.source}: {_ADVICE}")
    return after - 1


def _by_conditions(reader: Reader, conditions: Sequence[Node], body: Form | Vector | None) -> Ratio:
    """The history up to a time, or the iterates of that time."""
    first, scope = conditions[0], reader.scope
    base = first.args[0].value if first.op == "index" else str(first.value).partition("_")[0]
    if len(conditions) == 1 and base in _HISTORIES and base not in scope:
        index = first.args[1] if first.op == "index" else Node("name", (), first.value[2:], first.text, first.start)
        reader.require(time := reader.whole(index), ">=", index, "time starts at 0")
        return time
    values = tuple(reader.quantity(part) for part in conditions if part.value != "...")
    if (found := latest(values)) is None:
        raise first.error(f"these are of different times: {_ADVICE}")
    if len(values) < len(conditions):
        is_listed = all(part.op in ("name", "index") for part in conditions if part.value != "...")
        if not (is_listed and re.search(r"(?<![0-9])[01₀₁][)}]*$", first.source)):
            raise first.error(f"a history lists the members of a sequence from its start: {_ADVICE}")
    else:
        given = _told(values, ZERO)
        past = [a for a in _chances(_unfolded(reader, body, found)) if is_known(a, found) and a not in given]
        if any(a.args[0] in scope.sequences or a.args[2] != "state" for a in past):
            raise first.error(f"the formula depends on more of the past than is given here: {_ADVICE}")
    return found


def _told(values: Sequence[Any], time: Ratio) -> list[Atom]:
    """The random members and draws that can be worked out from the values and from what is known at the time.
    X² does not tell X, and g + h tells g only together with h."""
    told = [a for a in _chances(tuple(values)) if is_known(a, time) or _is_a_mean(a)]
    for _ in values:
        for value in values:
            if len(unknown := [a for a in _chances(value) if a not in told]) == 1:
                alone: Any = forms.alone(unknown[0])
                alone = Form.of(forms.held(alone)) if isinstance(alone, Form) else alone
                rests = (value - alone.scaled(sign) for sign in (1, -1) if type(alone) is type(value))
                told += unknown * any(unknown[0] not in _chances(rest) for rest in rests)
    return told


def _is_a_mean(a: Atom) -> bool:
    """That of a variable which is declared without one."""
    return a.kind != "draw" and a.args[2] == "state" and a.args[0].startswith("E")


def _unfolded(reader: Reader, body: Form | Vector | None, time: Ratio) -> Any:
    return body and Unfolding(reader.scope.sequences, (), [time])(body)


def _chances(part: Any, after: Ratio | None = None) -> list[Atom]:
    """The random members and draws in it; with a time, those that are not known then."""
    atoms = (
        a for a in forms.atoms_in(part) if a.kind == "draw" or (a.kind in ("element", "number") and a.args[2] != FIXED)
    )
    return [a for a in atoms if after is None or not is_known(a, after)]


def _random_step(reader: Reader, body: Node, once: Mapping[str, Ratio]) -> str | None:
    """The k of x_k, where an iterate is chosen at random."""
    scope = reader.scope
    members = (
        part for part in body.walk() if part.op == "index" and scope.kinds.get(part.args[0].value, FIXED) != FIXED
    )
    names = (name.value for member in members for name in member.args[1].walk() if name.op == "name")
    return next((name for name in names if name in once and name not in scope.bound), None)


def _over_steps(reader: Reader, node: Node, name: str, value: Ratio) -> Form | Vector:
    """The choice is independent of the run, so the expectation is the average over the steps."""
    (drawn,) = draws_in(value)
    for part in node.args[0].walk():
        is_plain = part.op in ("mean", "variance") and not part.value
        if is_plain and any(leaf.op == "name" and leaf.value == name for leaf in part.walk()):
            raise part.error(f"this is inside another mean over {name}: give it a name with `let`")

    def each() -> Any:
        body = reader.quantity(node.args[0])
        if node.value or node.op != "mean" or drawn in forms.atoms_in(body, *reader.scope.sequences.values()):
            raise node.error(
                f"an iterate that {name} chooses can stand only in a plain E[...] with no other use of {name}"
            )
        return mean(body, ZERO)

    first, count = value - Ratio.symbol(drawn.name) + 1, drawn.args[3]
    return series(reader.body(name, first, count, each), count).scaled(count.inverse())
