"""Spaces between brackets, which may part the entries of a vector or the factors of a product."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from symgd.core.errors import ParseError
from symgd.syntax.products import is_function
from symgd.syntax.tree import Node, ambiguous


def check_entry(whole: Node) -> None:
    """Refuse [2x 2y] and [2x -2y] as a vector of one entry."""
    if _spaces(whole.args[0]):
        items = whole.args[0].source.split()
        raise ambiguous(
            whole.text, whole.start, whole.end, f"[{', '.join(items)}]", "*".join(items).replace("*-", " - ")
        )


def check_row_ends(whole: Node) -> None:
    """Refuse a LaTeX matrix of one row with a lone backslash in it: Markdown and Python make one of two."""
    if found := re.search(r"(?<!\\)\\\s", whole.text[whole.start : whole.end]):
        raise ParseError("a row ends with two backslashes, and here is one", whole.text, whole.start + found.start())


def check_rows(whole: Node, rows: Sequence[Sequence[Node]]) -> None:
    """Refuse [2x y; y 2x]."""
    counts = {_spaces(row[0]) if len(row) == 1 else 0 for row in rows}
    if len(counts) == 1 and 0 not in counts:
        readings = "a matrix, as in [a, b; c, d]", "a column, as in [a*b; c*d]"
        raise ambiguous(whole.text, whole.start, whole.end, *readings)


def _spaces(node: Node) -> int:
    """How many spaces outside brackets could end an entry: those in `2x y` and `2x -y`, but not `2x - y`."""
    if node.bracket or node.op not in ("add", "mul", "neg"):
        return 0
    gaps = [b for a, b in pairwise(node.args) if node.text[a.end : b.start].isspace() and not is_function(b)]
    return sum(not b.source[1:2].isspace() or b.op != "neg" for b in gaps) + sum(map(_spaces, node.args))
