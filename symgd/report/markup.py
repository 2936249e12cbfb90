"""Text as Markdown with LaTeX, in which nothing but the formulas is markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from symgd.wording.text import Option, Text, parts_of, passages

# MathJax reads the finished page, so it would find a dollar or a backslash behind any escape. It skips code.
_SPECIAL = re.compile(r"(?P<code>[$\\]+)|[<>&*_\[\]`|~#@]|:(?=/)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def escaped(text: str) -> str:
    """
    >>> escaped("<b>$1")
    '&#60;b&#62;`$`1'
    """
    return _SPECIAL.sub(lambda found: f"`{found[0]}`" if found["code"] else f"&#{ord(found[0])};", text)


def line(text: str, large: bool = False) -> str:
    """One line, with its formulas set. `large` ones have fractions of full size."""
    style, pieces = r"\displaystyle " * large, []
    for is_option, parts in groupby(parts_of(text.strip()), lambda part: isinstance(part, Option)):
        for plain, code in passages(Text(*parts)):
            if code is not None:
                pieces.append(f"${style}{_guarded(plain, code)}$")
            else:
                pieces.append(f"`{plain.replace('`', '')}`" if is_option else escaped(re.sub(r"\s+", " ", plain)))
    return "".join(pieces)


def number(text: str) -> str:
    """A number in plain characters, since MathJax breaks a formula in a table's cell over many lines."""
    digits, _, scale = text.partition("e")
    return digits.replace("-", "−") + f"×10{scale.translate(_RAISED)}" * bool(scale)


def _guarded(plain: str, code: str) -> str:
    """A sign that continues a sum keeps its spacing, and nothing looks like an HTML tag."""
    code = "{} " * plain.lstrip().startswith(("+ ", "- ")) + code
    return code.replace("<", r"\lt ").replace(">", r"\gt ").strip()


def outline(lines: Iterable[str]) -> str:
    """A list, nested as the lines are indented."""
    items: list[str] = []
    margins: list[int] = []
    for text in (part for whole in lines for part in whole.splitlines() if part.strip()):
        margin = len(text) - len(text.lstrip())
        margins = [*(outer for outer in margins if outer < margin), margin]
        items.append(f"{'    ' * (len(margins) - 1)}- {line(text)}")
    return "\n".join(items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are Markdown already."""
    rule = ["--:"] * len(header)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
