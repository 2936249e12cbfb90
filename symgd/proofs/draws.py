"""What a `random` line says, as far as can be told from its words."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from symgd.proofs import recurrences, splitting
from symgd.proofs.splitting import DOTS, IN, SUCH_THAT
from symgd.syntax.names import canonical
from symgd.syntax.notation import FUNCTIONS, GREEK_NAMES
from symgd.syntax.proofs.clauses import flat, name_of
from symgd.syntax.proofs.lines import Line, Span

_SORT = r"(?:(vectors?|scalars?|numbers?|variables?|index|indices|integers?) )?(.+)"
_EVENLY = r"(?:(?:,|and|drawn|uniform(?:ly)?|independent(?:ly)?|at random|with replacement|i\.?i\.?d\.?)\s*)*"
_AMONG = rf"{IN}|\bfrom\b|~|∼|\\sim\b"
_UNIFORM = r"(?:(?:\\\w+\s*)?\{?(?:Unif(?:orm)?|U)\}?\s*)?"
_RANGE = rf"[(\[{{\\\s]*([^\s,.]+?)\s*(?:,\s*(?:\d\s*,\s*)?)?(?:{DOTS}|\bto\b)\s*,?\s*(.+?)[)\]}}\\\s]*"
_MEMBER = r"(\\?[^\W_]+?)((?:[_^⁽ᵗᵏₐ-ₜᵢⱼ₁].*|1)?)"
_ONE = r"(?:[^\s,.{}]|\{[^{}]*\})+"
_WORDS = frozenset({*GREEK_NAMES, *FUNCTIONS, "grad", "nabla", "hess", "subgrad", "proj", "prox", "frac", "for", "all"})
ADVICE = "write `random g with E[g] = m`, `random g_t with E_t[g_t] = grad f(x_t)` or `random i in 1..n`"


@dataclass(frozen=True)
class Variable:
    span: Span
    name: str
    index: str = ""
    """The t of `g_t`. Without one it is drawn once."""
    ahead: int = 0
    """1 if the member at t + 1 is the one that is drawn in step t."""
    batch: Span | None = None
    """The b of `j_1, ..., j_b`."""


@dataclass(frozen=True)
class Declared:
    variables: tuple[Variable, ...]
    sort: str = ""
    """`vector` or `scalar`, if the line says so."""
    ends: tuple[Span | None, Span] | None = None
    """Of the range of a draw. It starts at 1 unless that is given."""
    conditions: Span | None = None


def declared(line: Line) -> Declared:
    body = line.body
    if line.reason is not None or not (found := body.match(_SORT)):
        raise (line.reason or body).error(ADVICE)
    sort, body = {"vec": "vector", "sca": "scalar", "num": "scalar"}.get(found[1].tidy.lower()[:3], ""), found[2]
    names, *rest = splitting.cut(body, rf"{SUCH_THAT}|:|,(?=\s*(?:E|𝔼|\\))(?!\s*\\[lc]?dots)", 1)
    if len(drawn := splitting.cut(names, _AMONG, 1)) == 1:
        return Declared(_variables(names), sort, None, rest[0] if rest else None)
    whole = splitting.cut(body, _AMONG, 1)[1]
    among = (whole.match(rf"{_UNIFORM}(.+?)\s*{_EVENLY}") or [whole] * 2)[1]
    listed = (drawn[0].match(rf"(.+?)\s*{_EVENLY}") or [drawn[0]] * 2)[1]
    if ends := among.match(_RANGE):
        return Declared(_variables(listed), sort, (ends[1], ends[2]))
    if ends := among.match(r"\(?\[([^,]+)\]\)?"):
        return Declared(_variables(listed), sort, (None, ends[1]))
    raise among.error("a draw is uniform and independent, on whole numbers: write `random i in 1..n`")


def _variables(listed: Span) -> tuple[Variable, ...]:
    if batch := listed.match(rf"({_ONE})\s*,(?:\s*{_ONE}\s*,)?\s*(?:{DOTS})\s*,?\s*({_ONE})"):
        (name, first), (other, last) = map(_member, batch[1:])
        start, end = (re.fullmatch(r"(?:([^\W\d]),?)??([^\W\d]|[1-9][0-9]{0,5})", script) for script in (first, last))
        if not (start and end and name == other and start[2] == "1" and start[1] == end[1]):
            raise listed.error("write a batch as j_1, ..., j_b, or one for each step as j_{t,1}, ..., j_{t,b}")
        place = str(batch[2]).rfind(end[2])
        if place < 0:
            raise batch[2].error("write the size of the batch as a plain subscript, as in j_b")
        return (Variable(listed, name, start[1] or "", 0, batch[2].part(place, place + len(end[2]))),)
    found = []
    for span in splitting.cut(listed, r",|\band\b"):
        name, script = _member(span)
        step = re.fullmatch(r"([^\W\d])(\+1)?", script)
        found.append(Variable(span, name, step[1], int(bool(step[2]))) if step else Variable(span, name_of(span)))
    return tuple(found)


def _member(span: Span) -> tuple[str, str]:
    if not (found := span.match(_MEMBER)):
        raise span.error(f"a name is expected here: {ADVICE}")
    return name_of(found[1]), flat(found[2])


def is_ahead(variable: Variable, steps: Collection[recurrences.Recurrence], lines: Sequence[Line]) -> bool:
    """Whether a recurrence uses it at the index of its own left side, as in x_t = x_{t-1} - eta*g_t."""
    users = {variable.name} | {defined(line) for line in lines if _is_a_formula(line, steps, {variable.name})}
    for step in steps:
        script = re.escape(step.index) + (r"(?![-+\w])" if step.first == 1 else r"\+1")
        text = re.sub(r"\s|(?<=[_^])\{\(?", "", str(step.formula))
        if any(re.search(rf"(?<![A-Za-z]){re.escape(name)}[_^]{script}", text) for name in users):
            return True
    return False


def _is_a_formula(line: Line, steps: Collection[recurrences.Recurrence], names: Collection[str]) -> bool:
    return line.kind == "let" and all(step.line != line for step in steps) and speaks_of(line, names)


def speaks_of(line: Line, names: Collection[str]) -> bool:
    """Whether one of the names may stand in it, also in a run of letters."""
    words = splitting.words_of(str(line.body))
    runs = [word for word in words if word not in _WORDS]
    return any(name in words or any(name in run for run in runs) for name in names)


def defined(line: Line) -> str:
    """The name that a `let` or a `take` begins with, without its index."""
    found = re.match(r"\s*(?:\\(?:mathbf|boldsymbol|bm|vec))?[\s{]*(\\?[^\W_ᵗᵏₐ-ₜᵢⱼ]+)", str(line.body))
    return canonical(found[1]) if found else ""


def depending(names: Collection[str], lines: Sequence[Line]) -> set[str]:
    """These names, and those that the lines may define in terms of them."""
    found = set(names)
    while more := {defined(line) for line in lines if line.kind in ("let", "take") and speaks_of(line, found)} - found:
        found |= more
    return found
