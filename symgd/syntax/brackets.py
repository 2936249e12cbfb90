"""Pairing brackets, among them the bars and angles that may open, close or be something else."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from symgd.core.errors import ParseError
from symgd.syntax.limits import MAX_NESTING, too_deep
from symgd.syntax.notation import CLOSERS
from symgd.syntax.scanning import Lexeme
from symgd.syntax.tree import ambiguous

_ENDS_A_VALUE = ("NUMBER", "POLYNOMIAL", "NAME", "CONSTANT", "BARE", "CLOSE", "BANG", "PRIME")
_CANNOT_START = ("TIMES", "CARET", "UNDER", "BANG", "PRIME", "COMMA", "ROW", "CLOSE", "IN", "AND", "OR")
_TESTS = ("Eq", "Ne", "Lt", "Le", "Gt", "Ge", "And", "Or", "Not")
_DEEPEST_BARS = 8


@dataclass
class _Level:
    opener: Lexeme
    is_test: bool = False
    is_interval: bool = False
    bars: list[int] = field(default_factory=list)


def paired(lexemes: list[Lexeme], text: str, is_list: bool) -> list[Lexeme]:
    """The same tokens, with balanced brackets and none of the kind `BAR`. In a list, `0 < x, y > 1` has no angles."""
    result: list[Lexeme] = []
    levels = [_Level(Lexeme("START", "", 0, 0))]
    closed_a_test = False
    for i, lexeme in enumerate(lexemes):
        level, before = levels[-1], result[-1] if result else levels[0].opener
        if lexeme[:2] == ("RELATION", "<") and _opens_angle(lexemes, i, is_list and len(levels) == 1):
            lexeme = lexeme._replace(kind="OPEN")
        elif lexeme.kind == "RELATION" and lexeme.value[0] == ">" and level.opener.value == "<":
            _pair_bars(result, levels.pop().bars, text)
            result.append(Lexeme("CLOSE", ">", lexeme.start, lexeme.start + 1))
            if lexeme.value == ">=":
                result.append(Lexeme("RELATION", "==", lexeme.start + 1, lexeme.end))
            continue
        elif lexeme[:2] == ("BAR", "|") and before.kind == "CLOSE" and closed_a_test:
            lexeme = lexeme._replace(kind="OR")
        elif lexeme[:2] == ("AND", "&") and level.opener.value in ("matrix", "cases") and _is_tab(lexeme, text):
            lexeme = lexeme._replace(kind="COMMA")
        if lexeme.kind == "OPEN":
            levels.append(_Level(lexeme, before.kind == "FUNCTION" and before.value in _TESTS, before.kind == "IN"))
            if len(levels) > MAX_NESTING + 1:
                raise too_deep()
        elif lexeme.kind == "CLOSE":
            if len(levels) == 1:
                raise ParseError("this bracket closes nothing", text, lexeme.start)
            if lexeme.value != CLOSERS[level.opener.value] and not (level.is_interval and lexeme.value in ")]"):
                opener = text[level.opener.start : level.opener.end]
                raise ParseError(f"this bracket does not match the {opener} before it", text, lexeme.start)
            if level.opener.value in ("matrix", "cases") and before.kind == "ROW":
                result.pop()
            _pair_bars(result, level.bars, text)
            closed_a_test = levels.pop().is_test and lexeme.value != "}"
        elif lexeme.kind == "BAR":
            level.bars.append(len(result))
        elif lexeme.kind in ("RELATION", "AND", "OR"):
            level.is_test = True
        # In cases, "x, & \text{if } x > 0" has one separator.
        if lexeme.kind == "ROW" and level.opener.value == "cases" and before.kind == "COMMA":
            result.pop()
        if lexeme.kind in ("IF", "COMMA") and level.opener.value == "cases":
            result += [] if before.kind == "COMMA" else [lexeme._replace(kind="COMMA")]
        else:
            result.append(lexeme)
    if len(levels) > 1:
        raise ParseError("this bracket is never closed", text, levels[-1].opener.start)
    _pair_bars(result, levels[0].bars, text)
    return result


def _is_tab(lexeme: Lexeme, text: str) -> bool:
    r"""`&` parts the columns, and `\wedge` joins two conditions."""
    return text[lexeme.start] not in "\\∧"


def _follows_a_script(lexemes: list[Lexeme], i: int) -> bool:
    """Whether the `<` at `i` is set as that of `max_{x in C} <c, x>` is: apart from a brace, and close to the rest."""
    before, sign, after = lexemes[i - 1], lexemes[i], lexemes[min(i + 1, len(lexemes) - 1)]
    return before[:2] == ("CLOSE", "}") and before.end < sign.start and sign.end == after.start


def _opens_angle(lexemes: list[Lexeme], i: int, in_list: bool) -> bool:
    """Whether the `<` at `i` is followed by a comma and then `>`, with no other comparison in between."""
    if in_list and i and lexemes[i - 1].kind in (*_ENDS_A_VALUE, "BAR") and not _follows_a_script(lexemes, i):
        return False
    depth, comma = 0, False
    for j in range(i + 1, min(len(lexemes), i + 2000)):
        kind, value = lexemes[j][:2]
        if kind == "RELATION":
            if value == "<" and comma and lexemes[j - 1].kind not in _ENDS_A_VALUE:
                return True
            if depth == 0:
                return comma and value[0] == ">"
        depth += (kind == "OPEN") - (kind == "CLOSE")
        comma = comma or (kind == "COMMA" and depth == 0)
        if depth < 0:
            break
    return False


def _pair_bars(lexemes: list[Lexeme], bars: list[int], text: str) -> None:
    """Make each bar of one bracket level open or close, in the way that is least unusual."""
    if not bars:
        return
    # A state is the bars now open and whether the last one closed. It keeps its cost and its two cheapest histories.
    states: dict[tuple[str, bool], tuple[int, list[tuple]]] = {("", False): (0, [()])}
    for i in bars:
        following: dict[tuple[str, bool], tuple[int, list[tuple]]] = {}
        for (opened, closed), (cost, histories) in states.items():
            for state, extra in _moves(lexemes, i, opened, closed):
                longer = [(history, state[1]) for history in histories]
                best, others = following.get(state, (cost + extra, []))
                if cost + extra <= best:
                    following[state] = cost + extra, (others + longer)[:2] if cost + extra == best else longer
        states = following
    if ("", True) not in states:
        raise ParseError("the bars do not pair up: write abs(...) or norm(...)", text, lexemes[bars[0]].start)
    readings = [_unwound(history) for history in states["", True][1]]
    if len(readings) > 1:
        start, end = lexemes[bars[0]].start, lexemes[bars[-1]].end
        spelt = (
            "".join(
                (")" if closes else " abs(") + text[lexemes[i].end : lexemes[j].start]
                for i, j, closes in zip(bars, [*bars[1:], bars[-1]], reading, strict=True)
            ).strip()
            for reading in readings
        )
        raise ambiguous(text, start, end, *spelt)
    for i, closes in zip(bars, readings[0], strict=True):
        lexemes[i] = lexemes[i]._replace(kind="CLOSE" if closes else "OPEN")


def _moves(lexemes: list[Lexeme], i: int, opened: str, closed: bool) -> Iterator[tuple[tuple[str, bool], int]]:
    bar = lexemes[i].value
    before = lexemes[i - 1].kind if i else "START"
    after_value = closed if before == "BAR" else before in _ENDS_A_VALUE
    if after_value and opened.endswith(bar):
        yield (opened[:-1], True), 0
    if i + 1 < len(lexemes) and lexemes[i + 1].kind not in _CANNOT_START and len(opened) < _DEEPEST_BARS:
        sign = {"+": 3, "-": 1}[lexemes[i + 1].value] if lexemes[i + 1].kind == "SIGN" else 0
        yield (opened + bar, False), (sign + opened.endswith(bar) if after_value else 0)


def _unwound(history: tuple) -> list[bool]:
    steps = []
    while history:
        history, step = history
        steps.append(step)
    return steps[::-1]
