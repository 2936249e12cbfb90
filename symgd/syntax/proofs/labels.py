"""The numbers and tags by which one line of a proof refers to another."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symgd.core.errors import AmbiguousInput

BY = "by|since|because|using"
NUMBER = r"(?!0\.)\d{1,4}(?:\.\d{1,2}){0,2}[a-z]?"
STARS = r"(?:[*∗★⋆†‡]|\\(?:star|ast|dagger)\s*){1,4}"
KEY = rf"(?:{NUMBER}|{STARS}|[ivx]{{1,4}}|[IVX]{{1,4}}|[a-z]|[A-Z](?:\.?\d{{1,2}})?)['′]?"
_COMMAND = re.compile(r"\\(?:tag\*?|label)\{\s*\(?([^{}]*?)\)?\s*\}")
_BULLET = re.compile(r"^\s*[•◦▪*]\s")
_COUNT = re.compile(rf"\s*(?:(?i:step|line)\s*({NUMBER})\s*[:.)]|({NUMBER})[.:)]|([a-z]|[ivx]{{1,4}})\))(?![\d*/^])")
_BRACKETED = rf"(?P<open>[(\[])\s*(?P<word>(?i:eq(?:uation|n)?)\.?\s*)?(?P<key>{KEY})\s*[)\]]"
_FIRST = re.compile(rf"\s*{_BRACKETED}(?P<gap>[:.]?\s*)")
_LAST = re.compile(rf"(?<=\S)(?P<gap>\s{{0,200}}(?:[.…·]{{2,80}}|…|-{{2,80}}>?|->|→)?\s{{0,200}}){_BRACKETED}[\s.,;]*$")
_STRAY = re.compile(r"(?<=[\w)|‖⟩²])(?:\s{2,200}|\t)(?P<open>[({]?)(?P<key>\d[\d.]*)[)}]?(?:\(\d+\))*[\s.,;]*$")
_TAG = rf"(?P<open>\(\(?)\s*(?P<key>{NUMBER})\s*\){{1,2}}"
_END = r"\s*(?:[,;=<>≤≥]|\\[lg]|and\b|$)"
# Where a number that is left in a formula may be a tag: after a side or a dash, over a relation, or in the margin.
_MISPLACED = tuple(
    map(
        re.compile,
        (
            rf"(?:[\w)|‖⟩²]\s|\S>\s|\s-)\s{{0,200}}{_TAG}(?={_END})",
            rf"(?:[=≤≥]|\\[lg]eq?){_TAG}\s",
            rf"^\s*(?P<open>)(?P<key>{NUMBER})(?:\s\s|\t)\s*[\w|‖⟨∇]",
        ),
    )
)
# What a closing bracket belongs to, if it is not a tag.
_WANTS_MORE = re.compile(
    rf"(?:[-+*/^_=<≤≥·×&(√∈]|(?<!\S)>|\\[a-z]*(?:[lg]eq?|dot|times)|\b(?:{BY}|and|with|plus|from|to|of|in|into|see|lines?"
    r"|steps?|lemma|eqs?\.?|equations?|inequality|inequalities|f|sqrt|abs|norm))$",
    re.I,
)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


def label_key(written: str) -> str:
    return re.sub(r"\\(?:star|ast)|[∗★⋆]", "*", re.sub(r"\s", "", written))


class Labels:
    """Takes the labels out of the rows of one text, in order. A number that may as well be a factor is refused."""

    def __init__(self, rows: Sequence[str]) -> None:
        self.seen: set[str] = set()
        reasons = (re.search(rf"\b(?:{BY}|from|[a-z]+ing)\b.*", row, re.I) for row in rows)
        self.cited = {label_key(k) for r in reasons if r for k in re.findall(rf"(?<!\S)\(({KEY})\)", r[0])}
        filled = [row for row in rows if row.strip()]
        self.is_counted = len(filled) > 1 and all(row.split()[0] == str(i) for i, row in enumerate(filled, 1))
        self.is_dashed = self.is_counted and all(row.split()[1:2] == ["-"] for row in filled)
        self.has_pluses = bool(filled) and filled[0].lstrip().startswith("+ ")
        self.is_counted = self.is_counted and bool(re.match(r"\s*1\s+(?:[^\W\d]|[|‖⟨]|<[^=\s])", filled[0]))

    def cut(self, text: str, reason: re.Pattern[str]) -> tuple[str, list[str]]:
        """The row with its labels blanked out, and their keys."""
        self.text, self.keys = _BULLET.sub(lambda m: " " * len(m[0]), text), list[str]()
        if self.is_dashed or self.has_pluses:
            raise AmbiguousInput(
                "this may count the lines or be part of the formula: number lines as 1. or (1)", text, 0
            )
        for command in _COMMAND.finditer(text):
            self._take(command[1], *command.span())
        if count := re.match(r"\s*(\d+)", self.text) if self.is_counted else _COUNT.match(self.text):
            self._take(count[count.lastindex or 0], *count.span())
        elif first := _FIRST.match(self.text):
            rest = self.text[first.end() :]
            refers = label_key(first["key"]) in self.seen and re.match(r"[+,&]|and\b|gives|yields|implies|=>|⇒", rest)
            is_apart = not refers and first["gap"] and (not rest or self._is_label(first, in_reason=False))
            counts_on = (
                not refers and first["key"].isdigit() and self._is_next(first["key"]) and re.match(r"[^-+*/^]", rest)
            )
            if is_apart or counts_on or not rest:
                self._take(first["key"], *first.span())
        found = reason.search(self.text)
        if found and self.text[: found.start()].strip():
            self._take_last(found.start(), in_reason=False)
        # A reason that opens the line is over before the line is.
        in_reason = found is not None and not re.search(r"[,:].*[=<>≤≥]", self.text[found.end() :])
        self._take_last(len(self.text), in_reason)
        formula = self.text[: found.start()] if found else self.text
        for tag in (tag for pattern in _MISPLACED for tag in pattern.finditer(formula)):
            before = formula[: tag.start("open")].rstrip()[-20:]
            if before.endswith(("-", "=", "≤", "≥")) or not (
                _WANTS_MORE.search(before) or re.search("[A-Za-z]{4}$", before)
            ):
                raise self._unclear(tag)
        return self.text, self.keys

    def _take(self, key: str, start: int, end: int) -> None:
        self.text = self.text[:start] + " " * (end - start) + self.text[end:]
        self.keys.append(label_key(key))
        self.seen.add(label_key(key))

    def _take_last(self, end: int, in_reason: bool) -> None:
        last = _LAST.search(self.text, max(0, len(self.text[:end].rstrip()) - 500), end)
        if (
            not in_reason
            and (stray := _STRAY.search(self.text, max(0, end - 500), end))
            and (not last or not last["gap"])
        ):
            raise self._unclear(stray)
        if last is None:
            return
        before = self.text[: last.start()][-20:]
        is_starred = re.search(r"[\w^]\*$", before) and last["gap"]  # As f* is.
        is_apart = len(last["gap"]) > 1 and re.search(r"(?:inequalit\w+|equations?|lines?|steps?|lemma)$", before)
        if _WANTS_MORE.search(before) and not (is_starred or (is_apart and self._is_next(last["key"]))):
            return
        if in_reason and (label_key(last["key"]) in self.seen or before[-1] in ",;"):
            return
        if not last["gap"]:
            if last["open"] == "(" and last["key"].isdigit() and re.search(r"(?:\^\d+|[²|‖⟩>]|f\([^()]*\))$", before):
                raise self._unclear(last)
        elif self._is_label(last, in_reason):
            self._take(last["key"], last.start(), end)

    def _is_label(self, found: re.Match[str], in_reason: bool) -> bool:
        key = label_key(found["key"])
        stands_apart = found["gap"] != " " or found["open"] == "[" or found["word"]
        stands_apart = stands_apart or re.search(r"[=<>≤≥]\s*0$", self.text[: found.start()])
        if stands_apart or not key[0].isalnum() or self._is_next(key) or (key in self.cited and not in_reason):
            return True
        if re.fullmatch(r"[\d.]+", key) and not in_reason:
            raise self._unclear(found)
        return False

    def _is_next(self, key: str) -> bool:
        """Whether it starts a count, or carries one on."""
        if counted := re.fullmatch(r"(.*?)(\d+)", key):
            return counted[2] == "1" or f"{counted[1]}{int(counted[2]) - 1}" in self.seen
        before = _ROMAN[_ROMAN.index(key) - 1] if key in _ROMAN else key[:-1] + chr(ord(key[-1]) - 1)
        return before in self.seen

    def _unclear(self, found: re.Match[str]) -> AmbiguousInput:
        advice = "set a number apart by two spaces, and write * beside a factor"
        problem = f"({found['key']}) may be the number of this line or a factor: {advice}"
        return AmbiguousInput(problem, self.text, found.start("open"))
