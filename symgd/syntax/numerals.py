"""Marks that may not be what they seem: the label of an equation, a raised sign, and digits that TeX sets apart."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symgd.core.errors import AmbiguousInput
from symgd.syntax.scanning import Lexeme
from symgd.syntax.tree import ambiguous

_NUMBERED = re.compile(r"[(\[]\s*[0-9]+(\.[0-9]+)?\s*[)\]]")
_LETTERED = re.compile(r"[(\[]\s*(?:[0-9.]*[a-z]|[A-Z]\.?[0-9]*|[ivx]+|[0-9]+-[0-9]+)\s*[)\]]")
_LED = re.compile(r"(?:[-−–]{2}|—)\s*(\([0-9.]+[a-z]?\))\s*$")
"""A line of dashes that leads to the label."""
_VALUE_ENDS = ("NUMBER", "NAME", "CONSTANT", "CLOSE", "BANG", "PRIME")
_VALUE_STARTS = ("NUMBER", "NAME", "CONSTANT", "OPEN", "FUNCTION", "FRAC", "ROOT", "SUM")


def check_labels(lexemes: Sequence[Lexeme], text: str) -> None:
    """Refuse `x^2 >= 0   (2)` and `(2)  x^2 >= 0`, in which the label would be a factor."""
    compares = any(lexeme.kind == "RELATION" for lexeme in lexemes)
    if found := re.match(r"\s*([0-9]+\.)\s+[^\s*/^+<>=,-]", text):
        raise _label(found[1], text, found.start(1))
    if found := _LED.search(text[-200:]):
        raise _label(found[1], text, text.rindex(found[1]))
    for i, opener in enumerate(lexemes):
        if opener.kind != "OPEN":
            continue
        j = next((j for j in range(i + 2, min(i + 5, len(lexemes))) if lexemes[j].kind == "CLOSE"), None)
        if j is None:
            continue
        label, after = text[opener.start : lexemes[j].end], lexemes[j + 1 : j + 2]
        if i and lexemes[i - 1].kind in _VALUE_ENDS and (not after or after[0].kind == "AND"):
            if i > 2 and lexemes[i - 2].kind in ("CARET", "UNDER") and lexemes[i - 3].kind == "FUNCTION":
                continue  # log_2 (8)
            gap, neighbour = text[lexemes[i - 1].end : opener.start], lexemes[i - 1]
        elif not i and after and after[0].kind in (*_VALUE_STARTS, "SIGN"):
            gap, neighbour = text[lexemes[j].end : after[0].start], after[0]
        else:
            continue
        is_wide = "quad" in gap or "\t" in gap or (len(gap) > 1 and gap.isspace())
        if _NUMBERED.fullmatch(label):
            is_near = gap.isspace() and (compares or (i > 0 and label[1:-1].isdigit()))
            is_label = is_wide or (is_near and neighbour.kind != "SIGN" and (compares or _has_names(lexemes)))
        else:
            letters = [t.value for t in lexemes[i:j] if t.kind == "NAME"]  # x >= 1 (3a)
            is_new = compares and gap.isspace() and sum(t.kind == "NAME" and t.value in letters for t in lexemes) == 1
            is_label = (is_wide or is_new) and bool(_LETTERED.fullmatch(label))
        if is_label:
            raise _label(label, text, opener.start)


def _label(label: str, text: str, start: int) -> AmbiguousInput:
    problem = f"{label} may number the equation or be a factor: leave it out, or write * beside it"
    return AmbiguousInput(problem, text, start)


def _has_names(lexemes: Sequence[Lexeme]) -> bool:
    return any(lexeme.kind in ("NAME", "POLYNOMIAL") for lexeme in lexemes)


def check_raised_signs(lexemes: Sequence[Lexeme], text: str) -> None:
    """Refuse `x^+ - x`, in which the raised sign marks a positive part or a next point, and starts no exponent."""
    for caret, sign, after in zip(lexemes, lexemes[1:], lexemes[2:], strict=False):
        if (caret.kind, sign.kind) == ("CARET", "SIGN") and text[caret.start] == "^" and caret.end == sign.start:
            is_apart = text[sign.end : after.start].isspace() and after.kind != "NUMBER"
            if after.kind == "SIGN" or (is_apart and sign.value == "+"):
                problem = f"^{sign.value} has no exponent: for a positive part write max(x, 0), and for a power x^(...)"
                raise AmbiguousInput(problem, text, caret.start)


def check_scripts(lexemes: Sequence[Lexeme], text: str) -> None:
    r"""Refuse `\sin^23x`: without braces TeX raises one digit. Nobody means x¹·2 by `x^12`, or x²·0 by `x^20`."""
    for i, number in enumerate(lexemes):
        if (
            number.kind != "NUMBER"
            or not i
            or not re.fullmatch(r"[0-9][1-9][0-9]*", digits := text[number.start : number.end])
        ):
            continue
        is_negative = lexemes[i - 1][:2] == ("SIGN", "-") and i > 1
        sign, after = lexemes[i - 1 - is_negative], lexemes[i + 1 : i + 2]
        mark = text[sign.start : sign.end].strip()
        if mark == r"\sqrt" and digits[0] != "1":
            raise ambiguous(text, sign.start, number.end, rf"\sqrt{{{digits}}}", rf"\sqrt{{{digits[0]}}}*{digits[1:]}")
        if mark not in ("^", "_") or i < 2 + is_negative or not after or (digits[0] == "1" and not is_negative):
            continue
        head, touches = lexemes[i - 2 - is_negative], after[0].start == number.end
        if head.kind == "FUNCTION":
            is_split = text[head.start] == "\\" or (touches and after[0].kind != "OPEN")
        else:
            is_latex = re.search(r"\\[A-Za-z]|\$", text) is not None
            is_split = is_latex and not is_negative and touches and after[0].kind in (*_VALUE_STARTS, "CARET")
        if is_split:
            lead, minus = text[head.start : sign.end], "-" * is_negative
            readings = f"{lead}{{{minus}{digits}}}", f"{lead}{{{minus}{digits[0]}}} {digits[1:]}"
            raise ambiguous(text, head.start, number.end, *readings)
