"""The sheet: Markdown that a student fills in. Its format has a version, and this is version 1."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from symgd.answers.forms import PROOF, Form
from symgd.core.errors import InputError, LimitError
from symgd.core.files import decode
from symgd.core.seals import SEAL
from symgd.grading.fingerprints import fingerprint
from symgd.grading.questions.base import Question

VERSION = 1
MAX_BYTES = 2**18
MAX_ID = 100

_INSTRUCTIONS = """\
Type each answer between the two fence lines under its label, and leave the rest as it is. Write formulas as
`2x^2 + exp(-x)/3`, vectors as `[1, 2]`, matrices as `[[1, 2], [3, 4]]` and a witness as `no, (1, 2)`. Unicode and LaTeX
work too. Save the file as UTF-8 text. `symgd readable FILE` shows how your answers will be read."""
_KEY = "**This is an answer key, for the instructor. It is never marked as a student's sheet.**"
_EXACT = "Unless a question asks for digits, numbers must be exact: 0.333 is not 1/3."
_FIELD = re.compile(r"[\W_]*(student|format|fingerprint)[*_ ]*:(?:\*\*(?=\s))?(.*)", re.IGNORECASE)
_QUESTION = re.compile(
    r"[\s#*\\]*question\s*(\d{1,4})\s*(?:\([\d.]+ points?\)(.*)|(?:\([^()]*\))?[\s#*]*)", re.IGNORECASE
)
_ANSWER = re.compile(r"[\s#*]*answer\s*(\d{1,4})\s*(?:\(([^()]*)\))?\**\s*:(?:\*\*(?!\S))?(.*)", re.IGNORECASE)
_FENCE = re.compile(
    r"^\s*(?:```+|~~~+)(?:(?:te?xt|(?:la)?tex|math|python|plaintext|markdown)\s*$)?|(?:(?<!`)```+|(?<!~)~~~+)$"
)
_RULE = re.compile(r"-{3,}|_{3,}|\*{3,}")
_NUMBERED = re.compile(
    r"[\s#*(-]*(?:(?:q|a|question|answer|problem)\.? ?(\d{1,4})\b|(\d{1,4})(?:[):]|\.(?!\d)))", re.IGNORECASE
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\x1a"))
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


class AnswerKey(InputError):
    """A sheet from `--solutions`, where a student's was expected."""

    def __init__(self, message: str = "it is an answer key, not a student's sheet") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Slot:
    form: Form | None
    answer: str


@dataclass(frozen=True)
class Sheet:
    student: str
    fingerprint: str
    slots: Mapping[int, tuple[Slot, ...]] = field(hash=False)
    """By question. There are several where a label was copied, and none where it was deleted."""
    wording: Mapping[int, str] = field(hash=False)
    """What stands between each heading and its slot."""
    strays: frozenset[int] = frozenset()
    """The empty slots whose answers may be in their labels, or elsewhere in the sheet."""
    is_sealed: bool = False

    def answers(self, number: int) -> list[str]:
        """The different answers that are given to a question."""
        return list(dict.fromkeys(slot.answer for slot in self.slots.get(number, ()) if slot.answer))


def student_id(written: object) -> str:
    """An ID in the one spelling that draws and comparisons use: letter case and extra spaces do not count."""
    student = unicodedata.normalize("NFC", " ".join(str(written).replace("’", "'").split())).lower()
    if not 0 < len(student) <= MAX_ID or not student.isprintable() or "`" in student:
        raise InputError(f"a student's ID is 1 to {MAX_ID} printable characters without `, not {student[:MAX_ID]!r}")
    return student


def write_sheet(title: str, student: str, questions: Sequence[Question], answers: Sequence[str]) -> str:
    header = (
        f"- Student: `{student}`\n- Format: symgd sheet {VERSION}\n- Fingerprint: {fingerprint(student, questions)}"
    )
    parts = [f"# {title}", header, _INSTRUCTIONS, _EXACT]
    for number, (question, answer) in enumerate(zip(questions, answers, strict=True), 1):
        heading = f"## Question {number} ({question.points:g} point{'s' * (question.points != 1)})"
        parts += [heading, question.wording, f"Answer {number} ({question.form}):\n```\n{answer}\n```"]
    return "\n\n".join(parts) + "\n"


def as_key(sheet: str) -> str:
    """A filled sheet that says what it is. Its format has another name, so that no version of symgd marks it."""
    title, header, rest = sheet.split("\n\n", 2)
    return "\n\n".join([title, header.replace("- Format: symgd sheet", "- Format: symgd answer key"), _KEY, rest])


def check_layout(title: str, questions: Sequence[Question]) -> None:
    """Refuse an instructor's words that would be read back as the sheet's own header, headings or labels."""
    lines = [" ".join(line.split()) for question in questions for line in question.wording.splitlines()]
    clashes = [title] if _FIELD.fullmatch(title) else []
    clashes += [line for line in (title, *lines) if _ANSWER.fullmatch(line)]
    clashes += [line for line in lines if _QUESTION.fullmatch(line) or line.lower().startswith("fingerprint:")]
    if clashes:
        raise InputError(f"{clashes[0]!r} would be taken for one of the sheet's own labels: word it differently")


def read_file(path: Path, allow_key: bool = False) -> Sheet:
    """Raises `InputError`, with the cause, for a file that is not a sheet."""
    if not path.is_file():
        raise InputError("it is not a regular file" if path.exists() else "there is no such file")
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise _too_large()
    return read_sheet(decode(content, "the file"), allow_key)


def read_sheet(text: str, allow_key: bool = False) -> Sheet:
    if len(text) > MAX_BYTES:
        raise _too_large()
    if not text.strip():
        raise InputError("the file is empty")
    if re.search(r"(?m)^(?:\\`){3}", text):  # A word processor has saved it as Markdown, with every sign escaped.
        text = _ESCAPE.sub(r"\1", text)
    header: dict[str, str] = {}
    wording: dict[int, list[str]] = {}
    slots: list[tuple[int, str, list[str]]] = []
    top: list[str] = []
    preamble: list[str] = []
    lines: list[str] | None = None
    is_quoted = False
    for line in (" ".join(line.split()) for line in SEAL.sub("", text.translate(_INVISIBLE)).splitlines()):
        if _RULE.fullmatch(line):
            continue
        if found := _ANSWER.fullmatch(line):
            slots.append((int(found[1]), found[2] or "", lines := [found[3]]))
        elif found := _QUESTION.fullmatch(line):
            (lines := wording.setdefault(int(found[1]), [])).append(found[2] or "")
        elif (found := _FIELD.fullmatch(line[: 3 * MAX_ID])) and (lines is None or found[1].lower() == "fingerprint"):
            name, value = found[1].lower(), (found[2].strip(" \\").lstrip("` ").partition("`")[0]).strip(" \\")
            if name == "student" and ("format" not in header or "`" not in line):
                # A student may add a line with their name. The header's own is the last one above the format.
                header |= {} if "format" in header or (is_quoted and "`" not in line) else {name: value}
                is_quoted |= "`" in line
            elif header.setdefault(name, value) != value:
                raise InputError("the file holds more than one sheet, or a second header line: hand in just one")
        elif lines is not None:
            lines.append(line)
        else:
            (preamble if header else top).append(line)
    if not allow_key and ("key" in header.get("format", "").lower() or letters(_KEY) in letters(text)):
        raise AnswerKey
    _check_header(header)
    texts = {number: "\n".join(lines) for number, lines in wording.items()}
    by_number: dict[int, list[Slot]] = {}
    strays: set[int] = set()
    for number, form, lines in slots:
        statement = texts.get(number, "").partition("```statement")[2].partition("```")[0] if form == PROOF else ""
        answer = "\n".join(filter(None, (_FENCE.sub("", line).strip() for line in lines)))
        if form and Form.written(form) is None and not answer:
            strays.add(number)
        by_number.setdefault(number, []).append(Slot(Form.written(form, statement), answer))
    filled = {number: tuple(found) for number, found in by_number.items()}
    sheet = Sheet(
        student_id(header["student"]), header["fingerprint"].lower(), filled, texts, is_sealed=bool(SEAL.search(text))
    )
    # The last line above the header is the title.
    return replace(sheet, strays=frozenset(strays | _misplaced(sheet, list(filter(None, top))[:-1], preamble, slots)))


def _misplaced(sheet: Sheet, top: list[str], preamble: list[str], slots: list[tuple[int, str, list[str]]]) -> set[int]:
    """The questions whose answers may be among the lines that a student has added outside the slots."""
    below = [line for _, _, lines in slots for line in _after_the_fences(lines)]
    added = letters("".join(preamble)).replace(letters(_INSTRUCTIONS), "").replace(letters(_EXACT), "")
    answered = [number for number in sheet.slots if sheet.answers(number)]
    is_above = not answered and (added or re.search(r"[=\[^]", "".join(top)))
    is_at_the_end = slots and answered == [slots[-1][0]] and any(_after_the_fences(slots[-1][2]))
    if is_above or is_at_the_end:
        return set(sheet.slots)
    labels = filter(None, map(_NUMBERED.match, (*top, *preamble, *below)))
    return {int(label[1] or label[2]) for label in labels}


def _after_the_fences(lines: list[str]) -> list[str]:
    fences = [index for index, line in enumerate(lines) if _FENCE.search(line)]
    return lines[fences[-1] + 1 :] if fences else []


def letters(text: str) -> str:
    """What is left of a text whatever a word processor does to its spaces, quotes and emphasis."""
    return "".join(filter(str.isalnum, text.lower()))


def _check_header(header: Mapping[str, str]) -> None:
    version = re.fullmatch(r"symgd (?:sheet|answer key) (\d{1,9})", header.get("format", ""), re.IGNORECASE)
    if version and int(version[1]) != VERSION:
        raise InputError(f"the sheet has format {version[1]}, and this symgd reads format {VERSION}: upgrade symgd")
    if not version or not header.get("student") or not header.get("fingerprint"):
        raise InputError("it is not a sheet: the Student, Format and Fingerprint lines must stay at the top, unchanged")


def _too_large() -> LimitError:
    return LimitError(f"the file is too large: a sheet is at most {MAX_BYTES // 2**10} kB")
