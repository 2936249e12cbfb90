"""The list after a quantifier: its names, their ranges, and the sorts that each may have."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symgd.core.errors import AmbiguousInput
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.statements import Sort
from symgd.proofs.scope import Scope
from symgd.proofs.splitting import (
    AND,
    DOTS,
    FOR_ALL,
    IFF,
    IMPLIES,
    IN,
    PROVIDED,
    RELATED,
    SUCH_THAT,
    THERE_IS,
    bound_name,
    cut,
    masked,
    mentions,
    trimmed,
)
from symgd.syntax.proofs.clauses import name_of
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Span

SPACE = r"(?:R|ℝ|\\R|\\mathbb\s*\{?R\}?)"
NATURALS = r"(?:N|ℕ|\\N|\\mathbb\s*\{?N\}?)(?:_\{?0\}?|₀)?"
_SORTS: dict[Sort, str] = {
    "point": "point|vector",
    "whole": "whole|natural|integer|index|indices",
    "real": "real|scalar|number|constant|positive|negative",
}
_POINTS = (*"xyzuvwpqg", "theta")
_COUNTERS = tuple("ijkmnKMNT")
MOST_NAMES = 6


@dataclass
class Binder:
    span: Span
    name: str
    words: str = ""
    """Those before it, such as `nonzero vectors`."""
    within: Span | None = None
    """The set after `in`, or the range after `=`."""
    conditions: list[Span] = field(default_factory=list)
    shares: Binder | None = None
    """The one whose range may be meant for this name too, as that of y is in `x, y in C`."""

    @property
    def is_ranged(self) -> bool:
        return bool(self.within or self.conditions)


def binders(listed: Span) -> list[Binder]:
    """Those of `x, y in C and a in [0, 1] with x != y`."""
    head, *condition = cut(listed, SUCH_THAT, 1)
    found: list[Binder] = []
    for group in cut(head, f"{AND}|;|{FOR_ALL}"):
        own: list[Binder] = []
        for piece in filter(None, cut(group, ",")):
            name = bound_name(piece := trimmed(piece))
            if found + own and not name:
                raise piece.error(
                    "this may be a condition, or a statement of its own: put `with` before it, or give it a line"
                )
            if name and any(b.name == name_of(name) for b in found + own):
                (found + own)[-1].conditions.append(piece)
                continue
            if not name:
                raise piece.error("a name is expected here, as in x, x in C, t >= 1, a in [0, 1] or i = 1..n")
            binder = Binder(name, name_of(name))
            before, after = piece.part(0, name.start - piece.start), piece.part(name.end - piece.start)
            if re.fullmatch(r"[A-Za-z\s-]*", str(before)):
                binder.words = before.tidy.lower() or (own[-1].words if own else "")
                piece = piece.part(name.start - piece.start)
            if within := after.match(rf"(?:{IN}|=)(.+)"):
                binder.within = within[1]
            elif after or piece.start < name.start:
                binder.conditions.append(piece)
            for other in reversed(own) if binder.is_ranged else ():
                if other.is_ranged or other.shares:
                    break
                other.shares = binder
            own.append(binder)
        found += own
    if not 0 < len(found) <= MOST_NAMES:
        raise listed.error(f"a quantifier is followed by 1 to {MOST_NAMES} names")
    found[-1].conditions += condition
    return found


def opening(span: Span) -> tuple[Span, Span]:
    """What follows a leading `for all`, as its list and its body."""
    if len(parts := cut(span, THERE_IS, 1)) > 1 and not re.search(r":|\b(?:if|then|we have|holds)\b", str(parts[0])):
        listed = trimmed(parts[0])
        if all(
            bound_name(part) for piece in cut(cut(listed, SUCH_THAT, 1)[0], ",") for part in cut(piece, AND) if part
        ):
            return listed, span.part(parts[0].end - span.start)
    if len(parts := cut(span, r":|\b(?:we have(?: that)?|it holds that)\b", 1)) > 1:
        return trimmed(parts[0]), parts[1]
    pieces, names = cut(span, ","), list[str]()
    for piece in pieces[:-1]:
        own = [bound_name(part) for part in cut(cut(piece, SUCH_THAT, 1)[0], AND)]
        if not all(own) or any(name_of(part) in names for part in own if part):
            break
        names += [name_of(part) for part in own if part]
        last = piece
    if names:
        return span.part(0, last.end - span.start), span.part(last.end - span.start + 1)
    if found := span.match(r"(\\?\w+)\s+(?!in\b)([\w|‖⟨∇(].*)"):
        return found[1], found[2]
    raise span.error("write `for all x: ...`, with a colon after the names")


def is_index(name: str, body: Span) -> bool:
    """Whether it stands in a subscript, or in a limit of a sum."""
    text = "".join("_" * unicodedata.decomposition(c).startswith("<sub") + c for c in str(body))
    text = unicodedata.normalize("NFKC", re.sub(r"(?:prox|proj|min|max|sup|inf|lim|grad|nabla|∇)\}?_", "", text))
    word = rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])"
    scripts = rf"(?:_|\^(?=\{{\()|(?<=\}})\^)(?:\{{[^{{}}]*{word}|{word})|_\{{?[i-n]?{re.escape(name)}[i-n]?\b"
    return bool(re.search(scripts, text))


def along_a_list(binder: Binder, body: Span, scope: Scope) -> Binder:
    """With no range of its own, the i of x_i runs where the members x_1, ..., x_n exist."""
    index = rf"_(?:{re.escape(binder.name)}\b|\{{\s*{re.escape(binder.name)}\s*(?:([+-])\s*([0-9]{{1,6}})\s*)?\}})"
    members = [
        (length, int(found[1] + found[2]) if found[1] else 0)
        for name, length in scope.lengths.items()
        for found in re.finditer(rf"(?<!\w){re.escape(name)}{index}", str(body))
    ]
    if binder.is_ranged or binder.shares or not members:
        return binder
    first = max(0, *(1 - shift for _, shift in members))
    ends = dict.fromkeys(f"{binder.span.tidy} <= {n} {-shift:+}".removesuffix(" +0") for n, shift in members)
    return replace(binder, conditions=[worded(binder.span, text) for text in (f"{binder.span.tidy} >= {first}", *ends)])


def sorts(binder: Binder, body: Span, scope: Scope) -> Sequence[Sort]:
    """Those that it may have, the likeliest first."""
    name, ranged = binder.name, binder if binder.is_ranged else None
    within = ranged.within if ranged else None
    if said := [sort for sort, words in _SORTS.items() if re.search(words, binder.words)]:
        return said[:1]
    if within and (re.search(DOTS, str(within)) or within.match(rf"{NATURALS}|\[\w\]")):
        return ["whole"]
    if within and (space := within.match(rf"{SPACE}(.*)")):
        return ["real" if not space[1] or "+" in str(space[1]) else "point"]
    if within and re.fullmatch(r"\s*[(\[]\0*[)\]]\s*", masked(within)):
        return ["real"]
    if is_index(name, body) or name in scope.integers:
        return ["whole"]
    is_point = isinstance(scope.values[name], Vector) if name in scope.values else name.rstrip("0123456789") in _POINTS
    return ["point", "real", "whole"] if is_point else ["real", "point", "whole"]


def check(found: Sequence[Binder], chosen: Sequence[Sort], body: Span, scope: Scope, declaring: bool) -> None:
    """Refuse a list with two readings."""
    sort_of = {binder.name: sort for binder, sort in zip(found, chosen, strict=True)}
    for place, binder in enumerate(found):
        name, sort, shared = binder.name, chosen[place], binder.shares
        if not any(
            mentions(part, name) or is_index(name, part)
            for part in (body, *(c for b in found if b is not binder for c in (*b.conditions, b.within) if c))
        ):
            raise binder.span.error(f"{name} is not a name of its own in this formula: leave it out")
        if sort == "real" and name in _COUNTERS and not (binder.within or binder.words or name in scope.values):
            problem = f"{name} may be whole or real: write `for all whole {name}` or `for all real {name}`"
            raise binder.span.error(problem, kind=AmbiguousInput)
        if shared and shared.conditions and sort_of[shared.name] == sort and not is_shared(binder, sort_of):
            is_idle = sort == "whole" and shared.conditions[0].match(r".*(?:>=|≥|\\geq?)\s*0")
            if not (is_idle or any(mentions(condition, name) for condition in shared.conditions)):
                problem = "the next bound may be meant for this name too: give each its own, or join them with `and`"
                raise binder.span.error(problem, kind=AmbiguousInput)
        is_closing, is_bounded = (
            binder.span.start > body.start,
            any(c.start == binder.span.start for c in binder.conditions),
        )
        is_elsewhere = name in scope.values or scope.mentions.get(name, set()) - {binder.span.number}
        is_a_constant = (sort == "real" and (declaring or is_elsewhere)) or (declaring and name in "nmKMNT")
        if place and is_closing and is_bounded and is_a_constant and not binder.words:
            advice = f"write `and all {name} ...`, or give it a line"
            problem = f"this may range over all {name}, or speak of the one {name}: {advice}"
            raise binder.span.error(problem, kind=AmbiguousInput)
        clauses = [part for part in cut(body, f",|{AND}") if re.search(RELATED, masked(part)) and mentions(part, name)]
        if (
            declaring
            and is_closing
            and name in scope.values
            and clauses[1:]
            and not re.search(f"{PROVIDED}|{IMPLIES}|{IFF}", str(body))
        ):
            problem = f"the first part may be about the one {name}, or about all: give each part a line of its own"
            raise clauses[0].error(problem, kind=AmbiguousInput)


def is_shared(binder: Binder, sort_of: dict[str, Sort]) -> bool:
    return bool(binder.shares and binder.shares.within and sort_of[binder.shares.name] == sort_of[binder.name])
