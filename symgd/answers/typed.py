"""What people type around a formula: quotes, labels, line breaks and a few words."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from symgd.answers.labels import Label
from symgd.core.errors import AmbiguousInput, InputError
from symgd.core.formula import Formula
from symgd.core.terms import natural
from symgd.syntax.explicit import ExplicitReader
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_list
from symgd.syntax.tables import Table, entries_of

DECIMAL_COMMA = "a comma between digits may be a decimal mark: write 0.5, or 0, 5"
_QUOTES = str.maketrans(dict.fromkeys("‘’′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("\u200b\ufeff"))
_WRAPPERS = (("**", "**"), ('"', '"'), ("'", "'"), ("`", "`"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_EQUALS = r"(?<![<>!=:])=(?!=)|≈|\\approx"
_SIGNS = rf":=|:|{_EQUALS}"
_AT_MOST = r"<=?|≤|\\le(?:q(?:slant)?)?(?![a-z])"
_D = r"(?:\bd|∂|\\partial)\s*(?:\^?\d|²)?\s*"
_BY = r"(?:(?:d|∂|\\partial)\s*\\?\w+(?:\^\d)?)+"
_NABLA = r"(?:∇|\\nabla|\bgrad|\bhess)(?:\^2|²)?"
_DERIVATIVE_OF_F = re.compile(
    rf"(?:{_NABLA}\s*f\b|{_D}f\s*/\s*{_BY}|\\d?frac\s*\{{{_D}f\}}\{{{_BY}\}}|\bf'+)(?:\([^()]*\))?", re.IGNORECASE
)
_DERIVATIVE_OF_A_FORMULA = re.compile(
    rf"(?:^[\s(\[]*|[-+*]\s*)(?:(?:diff|derivative|gradient|hessian|jacobian|{_NABLA})(?=[({{\[])|{_D}/\s*{_BY}\b"
    rf"|\\d?frac\s*\{{{_D}\}}\{{{_BY}\}})\s*[^\s)\],]|^\([^,]*\)'+$",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(
    r"(?:\b(?:so|thus|hence|therefore|then|giv(?:es|ing)|actually|answer|correction|take|choose)\b|[=-]>|[→⇒∴]|\n)(?=.*\d)",
    re.IGNORECASE,
)
_WORKING = re.compile(r"[=\n:→⇒≈—#]|\)\s+\d|->|\\to|\b(?:is|are|equals|gives|so)\b", re.IGNORECASE)


def unwrapped(text: str) -> str:
    """An answer without the quotes, emphasis and full stop around it."""
    text = text.translate(_QUOTES).strip()
    text = text.removesuffix(".") if not text.endswith("..") else text
    for opener, closer in _WRAPPERS * 2:
        inside = text[len(opener) : -len(closer)]
        if inside and text.startswith(opener) and text.endswith(closer) and closer not in inside.strip(closer):
            text = inside.strip()
    return text


def entries(text: str, names: tuple[str, ...], is_vector: bool = True) -> tuple[list[Label], str]:
    """Entries that each have a label, as one vector in the order of `names`. Any other text stays as it is.

    >>> entries("∂f/∂y = 1, ∂f/∂x = 2x", ("x", "y"))[1]
    '[2x, 1]'
    """
    text = unwrapped(text).removeprefix("=").removeprefix("≈").strip()
    labelled = [_unlabelled(part) for part in outside_brackets(text, r"[,;\n]|\band\b")]
    labels = [canonical(re.sub(r"\s+f$|[\s{}]+|\([^()]*\)$", "", label.text)) for label, _ in labelled]
    if len(labels) < 2 or not all(labels):
        return [], text
    by_length = sorted(names, key=len, reverse=True)
    owners = [next((name for name in by_length if label.endswith(canonical(name))), "") for label in labels]
    if sorted(owners) == sorted(names):
        labelled = [labelled[owners.index(name)] for name in names]
    elif is_vector and not names:  # The question checks that each label stands in its own place.
        labelled = [labelled[k] for k in sorted(range(len(labels)), key=lambda k: natural(labels[k]))]
    elif labels != [f"{labels[0][:-1]}{k}" for k in range(1, len(labels) + 1)]:
        raise AmbiguousInput("it is not clear which entry each label names: write one vector, as in [1, 2]", text, 0)
    placed = [replace(label, entry=k) for k, (label, _) in enumerate(labelled)]
    return placed, f"[{', '.join(value for _, value in labelled)}]"


def listed(text: str) -> tuple[list[Label], str]:
    """Eigenvalues, which come in no particular order, as one vector.

    >>> listed("λ_max = 5 and λ_min = 1")[1], listed("{3 ± √2}")[1]
    ('[5, 1]', '[3 - √2, 3 + √2]')
    """
    text = _unbraced(unwrapped(text).removeprefix("=").strip())
    labelled = [_unlabelled(part) for part in outside_brackets(text, r"[,;\n]|\b(?:and|or)\b")]
    labels = [replace(label, entry=k if labelled[1:] else None) for k, (label, _) in enumerate(labelled) if label.text]
    parts = [value for _, value in labelled]
    if len(parts) == 1:
        text = _unbraced(parts[0])
        if len(halves := re.split(r"±|\\pm\b|\+/-", text)) == 2 and "," not in text:
            return labels, f"[{'-'.join(halves)}, {'+'.join(halves)}]"
        return labels, text
    is_continued = any(re.match(r"[-+−]\s|[+*/]", part) for part in parts[1:])
    return ([], text) if is_continued or mixes_commas(text) else (labels, f"[{', '.join(parts)}]")


def _unbraced(text: str) -> str:
    return re.sub(r"^\\?\{(.*?)\\?\}$", r"\1", text)


def _unlabelled(text: str) -> tuple[Label, str]:
    """The label, which may be empty, and the value."""
    text = unwrapped(text)
    cuts = _cuts(text, _SIGNS)
    if not cuts or _is_constant(label := text[: cuts[0].start()].strip()):
        return Label(""), text
    return Label(label, _sign(cuts[0][0])), unwrapped(text[cuts[0].end() :])


def _is_constant(text: str) -> bool:
    """In `sqrt(2) ≈ 1.41` the first side is the answer, and no label."""
    try:
        return not re.fullmatch(r"E|e_?\d", text) and bool(numbers(text))  # Students write E for an error, not for e.
    except InputError:
        return False


def _cuts(text: str, separator: str) -> list[re.Match[str]]:
    cuts, depth = [], 0
    for found in re.finditer(rf"(?P<open>[(\[{{]|\\begin)|(?P<close>[)\]}}]|\\end)|{separator}", text):
        depth += bool(found["open"]) - bool(found["close"])
        cuts += [] if depth or found["open"] or found["close"] else [found]
    return cuts


def separated(text: str, separator: str) -> list[tuple[str, str]]:
    """The parts between separators that no bracket encloses, each with the separator after it."""
    cuts = _cuts(text, separator)
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.span() for cut in cuts), (len(text), len(text))]
    return [(text[start:end].strip(), text[end:stop]) for start, (end, stop) in zip(starts, ends, strict=True)]


def outside_brackets(text: str, separator: str) -> list[str]:
    """The parts between separators that no bracket encloses."""
    return [part for part, _ in separated(text, separator) if part]


def sides(text: str) -> list[str]:
    """The formulas in a chain such as `2/6 = 1/3 ≈ 0.33`."""
    return outside_brackets(text, _EQUALS) or [text]


def chain(text: str, is_bound: bool = False) -> list[Label]:
    """The sides of a chain, each with the sign after it. Which of them are labels is yet to be seen.

    >>> [(side.text, side.sign) for side in chain("“Answer: f’(x) ≈ 2x”")]
    [('Answer', ':'), ("f'(x)", '≈'), ('2x', '')]
    """
    parts = separated(text := unwrapped(text).replace(":**", "**:"), f"{_AT_MOST}|{_SIGNS}" if is_bound else _SIGNS)
    found = [Label(unwrapped(side), _sign(sign)) for side, sign in parts if side]
    if len(found) > 1 and found[0].sign == ":" and (rest := text.partition(":")[2].strip()) != unwrapped(rest):
        return [found[0], *chain(unwrapped(rest), is_bound)]
    return found or [Label(text, "")]


def is_several(side: str) -> bool:
    """Whether a side of a chain ends one statement and begins another, as in `f = x^2 so f' = 2x`."""
    return len(outside_brackets(side, r"[,;\n⇒→]|\b(?:so|thus|hence|then|therefore|and|implies)\b")) > 1


def _sign(written: str) -> str:
    return "<=" if re.fullmatch(_AT_MOST, written) else {":=": "=", "\\approx": "≈"}.get(written, written)


def unexplained(text: str) -> str:
    """An answer without the reason that follows it. A reason that stands alone is kept, and will not be readable."""
    return re.split(r"\b(?:because|since)\b", text, maxsplit=1, flags=re.IGNORECASE)[0].rstrip(" \n,;(") or text


def concluded(text: str) -> tuple[str, str]:
    """An answer and its reason, unless that leads on to another value: 6 since f'' = 6, so eta = 1/6."""
    answer = unexplained(text)
    if found := _CONCLUSION.search(text, len(text) - len(text[len(answer) :].lstrip())):
        raise AmbiguousInput("the answer may be before the reason or after it: give just one", text, found.start())
    return answer, text[len(answer) :]


def one_line(text: str) -> str:
    """Lines joined, where no break could stand for a comma."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    for above, below in pairwise(lines):
        if not re.search(r"(?:[-+−*/,;(\[]|\\\\|\\begin\{\w+\})$", above) and not re.match(r"[+*/,;)\]]|\\end", below):
            raise AmbiguousInput(
                "these lines may be one formula or several: write one line, with commas between entries", below, 0
            )
    return " ".join(lines)


def mixes_commas(text: str) -> bool:
    """Whether some commas may be decimal marks, because others are written differently."""
    return bool(re.search(r"\d,\d", text) and re.search(r"[^\])],\s|;", text))


def asks_for_a_derivative(text: str) -> bool:
    """Whether an answer is certainly a derivative sign on something, and not a result that the sign only names.

    >>> [asks_for_a_derivative(text) for text in ("df/dx", "d/dx(x^3)", "df/dx 3x^2", "3x^2 (d/dx)")]
    [True, True, False, False]
    """
    rest, named = _DERIVATIVE_OF_F.subn("", text)
    if named:
        return not rest.strip("[](),; ")
    return bool(_DERIVATIVE_OF_A_FORMULA.search(text)) and not _WORKING.search(text)


def unnumbered(text: str) -> str:
    """Lines without the 1. 2. or (1) (2) or 1: 2: that count them."""
    items = [re.fullmatch(r"\s*\(?(\d\d?)[.):]\s+(.+)", line) for line in text.splitlines()]
    counts = [int(item[1]) if item else None for item in items]
    if len(items) > 1 and counts in (list(range(len(items))), list(range(1, len(items) + 1))):
        return "\n".join(item[2] for item in items if item)
    return text


def numbers(text: str) -> list[list[Formula]]:
    """Each number, vector or row in a list."""
    if not (text := re.sub(r",[\s,]*,", ",", text).strip(", ")):
        return []
    reader = ExplicitReader(Vocabulary(closed=True))
    items = []
    for value in map(reader.value, parse_list(text, reader.vocabulary)):
        entries = list(entries_of(value))
        width = value.shape[1] if isinstance(value, Table) and 1 not in value.shape else len(entries)
        items += [entries[k : k + width] for k in range(0, len(entries), width)]
    return items
