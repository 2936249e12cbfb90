"""The words with which a row says that it sums up other rows."""

from __future__ import annotations

import re

_WORDS = {
    "total": r"(?:grand |sub-? ?)?total(?:s|e|es|t)?|totaal|totaux|(?:ins)?gesamt(?:summe|ergebnis|zahl)?"
    r"|zwischensumme|razem|toplam|итого|всего|合计|总计|合計|합계",
    "sum": r"sums?|summe|somme|suma|soma|som|σ|∑|all|overall|summary",
    "mean": r"means?|averages?|avg|mittel(?:wert)?|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde?|ø|⌀",
    "median": r"median",
    "min": r"min(?:imum)?|lowest",
    "max": r"max(?:imum)?|highest",
    "count": r"(?:head ?|student |row )?count|n|anzahl|number of \w+|students|enrolled|class size",
    "deviation": r"sd|st\.? ?dev|std\.?(?: ?dev(?:iation)?)?|standard deviation",
    "variance": r"var(?:iance)?",
    "range": r"range",
}
_ANY = "|".join(f"(?P<{kind}>{words})" for kind, words in _WORDS.items())
_FIRST = re.compile(rf"[\W_]*(?:(?:class|column|course|overall) )?(?:{_ANY})(?:[\s:(].*|[\W_]*)", re.IGNORECASE)
_BARE = re.compile(rf"[\W_]*(?:(?:class|overall|weighted) )?(?:{_ANY})[\W\d_]*(?:\(.*\))?", re.IGNORECASE)
_LAST = re.compile(r".+ (?:(?P<total>(?:sub)?total)|(?P<mean>average|mean))[\W_]*", re.IGNORECASE)


def statistic(cell: str) -> str | None:
    """The kind of summary that a cell may announce. Only the rest of its row can tell whether it does.

    >>> [statistic(cell) for cell in ("TOTAL:", "Elmford Total", "Class average", "Sum of all", "Summerville")]
    ['total', 'total', 'mean', 'sum', None]
    """
    found = _LAST.fullmatch(cell) or _FIRST.fullmatch(cell)
    return found.lastgroup if found else None


def is_bare(cell: str) -> bool:
    """Whether a label is the word alone, as "Total:" is and "Total Energies" is not."""
    return _BARE.fullmatch(cell) is not None
