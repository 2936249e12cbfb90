"""What else an answer may have meant. It is never marked so, but it is not marked wrong if that would be right."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator

_Repair = str | Callable[[re.Match[str]], str]


def _fraction(found: re.Match[str]) -> str:
    top, bottom = int(found[1]), int(found[2])
    return f"^({top}/{bottom})" if math.gcd(top, bottom) == 1 else found[0]


_DOUBTS: tuple[tuple[str, _Repair, str], ...] = (
    (r"\^(-?\d{1,3})/(\d{1,3})(?![\d.!])", _fraction, "a fraction in an exponent needs brackets, as in x^(1/2)"),
    (r"(?<=\d) ?[eE] ?\^? ?\(?([-+]) ?(\d+)\)?", r"e\1\2", "a power of ten is written 2e-3 or 2*10^-3"),
    (r"/(\d*[^\W\d]\w*(?:\^\d+)?[-+]\d+|\d+[-+][^\W\d](?:\^\d+)?)\s*$", r"/(\1)", "a sum under / needs brackets"),
    (r"(?<=[*×·]) ?10(?=-\d)", "10^", "a power of ten is written 2e-3 or 2*10^-3"),
    (r"(?m)^(?:- |[–—] ?)", "", "a dash at the start is read as a minus sign"),
    (r"(?i)^(no)(?:-| ?--+ ?)", r"\1, ", "a dash after no is read as a minus sign"),
    (r"(?m)(^|, ?)\(\d\d?\) +", r"\1", "a number in brackets is read as a factor, not as a label"),
    (r"(?<![\w.])([1-9]\d{0,2})\.(\d\d0)(?!\d)", r"\1\2", "a point is read as a decimal mark"),
    (r"(?<!\S)[d∂]/[d∂]\w+ +(?!\()", "", "d/dx before a formula asks for its derivative"),
)
_SEPARATOR = re.compile(r"[\w)\]}|] +(?:[-−+]\S|[\w(\[\\√])|[)\]][(\[]|\+[-−]|\d ?× ?\d|\s/\s")


def other_readings(answer: str) -> Iterator[tuple[str, str]]:
    """Each way to retype an answer as its writer may have meant it, with the rule that was followed instead.

    >>> [text for text, _ in other_readings("t^-3/4")], list(other_readings("x^2/2"))
    (['t^(-3/4)'], [])
    """
    answer = answer.replace("−", "-").strip()
    for pattern, repair, rule in _DOUBTS:
        if (retyped := re.sub(pattern, repair, answer)) != answer:
            yield retyped, rule


def may_hide_entries(answer: str) -> bool:
    """Whether what is read as one formula may be several.

    >>> [may_hide_entries(text) for text in ("[6 -20]", "2x 4y", "3 +- sqrt(2)", "6 - 20", "2x + 4y")]
    [True, True, True, False, False]
    """
    return bool(_SEPARATOR.search(answer))
