"""Which `let` lines are recurrences, and the step of each as the kernel takes it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, FIXED, Atom, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Statement
from symgd.kernel.gram.substitution import Substitution, bound
from symgd.proofs.formulas import tree
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.proofs.splitting import DOTS, FOR_ALL
from symgd.syntax.names import canonical
from symgd.syntax.proofs.clauses import flat, name_of, recurrence
from symgd.syntax.proofs.lines import Line, Span

SIDES = r"(.+?):?=(.*)"
_FROM = rf"(\w)\s*(?:(?:>=|≥|\\geq?)\s*([0-9]{{1,6}})|=\s*([0-9])\s*,[\d\s,]*(?:{DOTS})?)?"
_MEMBER = r"([^_^⁽ᵗᵏₐ-ₜᵢⱼ(]+)([_^⁽ᵗᵏₐ-ₜᵢⱼ].*)"
_NOW = Ratio.symbol(BOUND)


@dataclass(frozen=True)
class Recurrence:
    line: Line
    span: Span
    name: str
    index: str
    first: int
    """The index at which the left side is the member at 1."""
    formula: Span
    is_late: bool = False
    """Whether it says nothing of the member at 1, which is then as free as that at 0."""


def _body(line: Line) -> tuple[Span, Span | None]:
    """Without a closing `for all t`, and that part."""
    found = line.body.match(rf"(.*?),? \((?:{FOR_ALL}|for\b)(.+)\)") or line.body.match(
        rf"(.*?),? (?:{FOR_ALL}|for\b)(.+)"
    )
    return (
        (found[1], found[2])
        if found and "{" not in line.body.tidy.partition("=")[2].lstrip("\\ ")[:1]
        else (line.body, None)
    )


def sides(line: Line) -> list[Span] | None:
    """Those of a `let`. Only one that defines every member may close with `for all t`."""
    body, closing = _body(line)
    found = body.match(SIDES)
    if found and closing:
        member, start = found[1].match(_MEMBER), closing.match(_FROM)
        if not (member and start and flat(member[2]).startswith(start[1].tidy)):
            raise closing.error(
                "only a sequence is defined for all indices: end the line with `for all t >= 0`, or leave that out"
            )
    return found and found[1:]


def start_of(line: Line, scope: Scope) -> tuple[str, int] | None:
    """For `let v_0 = ...`, the sequence and the index."""
    left = sides(line) if line.kind == "let" else None
    found = re.fullmatch(r"(.+?)(-?[0-9]{1,6})", flat(left[0])) if left else None
    name = canonical(re.sub(r"\\(?:mathbf|boldsymbol|bm|vec)", "", found[1])) if found else ""
    return (name, int(found[2])) if found and scope.is_sequence(name) else None


def found_in(lines: Sequence[Line]) -> list[Recurrence]:
    """Also `y_t = ... x_{t-1} ...`, if x in turn depends on y."""
    found, formulas = [], {}
    for line in lines:
        if line.kind != "let" or not (both := sides(line)):
            continue
        member = both[0].match(_MEMBER)
        if own := recurrence(*both):
            found.append(Recurrence(line, own[0], name_of(own[0]), own[1], own[2], both[1]))
        elif member and re.fullmatch(r"[^\W\d]", index := flat(member[2])) and "(" not in str(member[1]):
            formulas[line] = Recurrence(line, member[1], name_of(member[1]), index, 1, both[1])
    lagging = [r for r in formulas.values() if f"{r.index}-1" in flat(r.formula)]
    every = [*(r for r in found if r.first == 1), *formulas.values()]
    found += [r for r in lagging if _reaches(r, every)]
    texts = [flat(line.body) for line in lines if line.kind in ("let", "assume")]
    starts = [flat(line.body).replace(":=", "=").partition("=")[0] for line in lines if line.kind == "let"]
    return [_timed(r, texts, f"{flat(r.span)}1" in starts) for r in sorted(found, key=lambda r: r.line.number)]


def _reaches(start: Recurrence, every: Sequence[Recurrence]) -> bool:
    """Whether its formula leads back to it."""
    seen, waiting = set[Recurrence](), [start]
    while waiting:
        text = flat(waiting.pop().formula)
        more = [r for r in every if r not in seen and f"{flat(r.span)}{start.index}" in text]
        seen.update(more)
        waiting += more
    return start in seen


def _timed(found: Recurrence, texts: Sequence[str], starts_at_one: bool) -> Recurrence:
    closing, stem, formula = _body(found.line)[1], flat(found.span), flat(found.formula)
    start = closing and closing.match(_FROM)
    least = int(str(start[2]) or str(start[3])) if start and (start[2] or start[3]) else None
    looks_back = f"{stem}{found.index}-{found.first + 1}" in formula
    is_started = any(re.search(rf"(?:^|[,=]){re.escape(stem)}1(?::?=|$)", text) for text in texts)
    is_late = (
        starts_at_one
        or found.first < 0
        or (looks_back and (found.first == 1 or is_started))
        or least == found.first + 1
    )
    if closing and least is not None and least != found.first + is_late:
        raise closing.error("only a recurrence holds for all indices, and its sequence starts at index 0 or 1")
    return replace(found, is_late=is_late)


def read_step(found: Recurrence, reader: Reader) -> tuple[str, list[Statement]]:
    """Puts the step into the scope. Returns the name of its index, and what it needs at each value of that."""
    scope, name = reader.scope, found.name
    node = tree(found.formula, scope)
    with reader.running(found.index, Ratio.of(found.first + found.is_late)) as own:
        now = Ratio.symbol(own)
        while True:
            reader.needs.clear()
            step = reader.ratio(node) if name in scope.numbers else reader.vector(node)
            behind = {a.args[0] for a in _members(step) if a.args[1] == now - 1} - scope.lagged
            if not behind or found.is_late:
                break
            for other in sorted(behind):
                scope.lagged.add(other)
                look_back(scope, other)
    if found.is_late:  # The member at 1 starts a sequence that runs one ahead.
        ahead = _beside(scope, name, "next")
        scope.late.add(name)
        step = Substitution(atoms={_atom(scope, name, now + 1): scope.sequence(ahead, now)})(step)
        scope.sequences[name], name = _step(scope.sequence(ahead, _NOW)), ahead
    for other, index, kind in (a.args for a in _members(step)):
        is_next = index == now + 1 and kind in (FIXED, "state") and other != name
        if not (index == now or is_next or (other not in scope.sequences and kind == FIXED)):
            raise found.formula.error(
                f"a member of {found.name} may depend only on the two before it, and on other sequences at those times"
            )
    if any(a.kind == "between" for a in forms.atoms_in(step)):
        raise found.formula.error(
            f"a member of {found.name} may depend only on the one before it, and on earlier names"
        )
    scope.sequences[name] = bound(step, own)
    return own, list(dict.fromkeys(reader.needs))


def look_back(scope: Scope, name: str) -> None:
    """The member at t - 1 is that at t of a sequence that runs one behind."""
    scope.sequences[_beside(scope, name, "prev")] = _step(scope.sequence(name, _NOW))


def _beside(scope: Scope, name: str, suffix: str) -> str:
    other = f"{name}_{suffix}"
    scope.sequences.setdefault(other, ZERO if name in scope.numbers else Vector())
    scope.numbers |= {other} if name in scope.numbers else set()
    scope.kinds |= {other: "state"} if scope.kinds.get(name, FIXED) != FIXED else {}
    return other


def _step(member: forms.Form | Vector) -> Vector | Ratio:
    return member if isinstance(member, Vector) else forms.held(member)


def _atom(scope: Scope, name: str, index: Ratio) -> Atom:
    return forms.atom("number" if name in scope.numbers else "element", name, index, scope.kinds.get(name, FIXED))


def _members(step: Vector | Ratio) -> list[Atom]:
    return [a for a in forms.atoms_in(step) if a.kind in ("element", "number")]


def put_in_order(scope: Scope, last: Recurrence) -> None:
    """Each after those whose next member it uses."""
    uses = {
        name: [a.args[0] for a in _members(step) if a.args[0] in scope.sequences and a.args[1] == _NOW + 1]
        for name, step in scope.sequences.items()
    }
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        raise last.span.error(
            f"the next members of {' and '.join(error.args[1][1:])} are defined by each other"
        ) from None
    scope.sequences = {name: scope.sequences[name] for name in order}
