"""What people type around a formula: quotes, labels, line breaks and a few words."""

from __future__ import annotations

import re
from itertools import pairwise

from symgd.core.errors import AmbiguousInput, InputError, ParseError
from symgd.core.terms import Term
from symgd.syntax.explicit import Reader, Table
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_list

DECIMAL_COMMA = "a comma between digits may be a decimal mark: write 0.5, or 0, 5"
_POINT_NAMES = (*"abpquvwxyz", "theta")
_QUOTES = str.maketrans(dict.fromkeys("‘’′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("\u200b\ufeff"))
_WRAPPERS = (("**", "**"), ('"', '"'), ("'", "'"), ("`", "`"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_LABEL = re.compile(r"([^\d\s\[({=<>!≤≥≈:.√−-][^=<>!≤≥≈:\n]{0,60}?)\s*(?::=|=|≈|:|\\approx)(?!=)\s*")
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
_WORKING = re.compile(r"[=\n:→⇒≈—#]|\)\s+\d|->|\\to|\b(?:is|are|equals|gives|so)\b", re.IGNORECASE)
_SUBJECT = r"(?:(?:it|f|the\s+function)(?:\s+is|'s)\s+)?"
_NOT = r"(?:not\s+|non-?)"
_VERDICT = re.compile(
    rf"[\W_]*(?:(?:(?P<label>convex|smooth)\s*[:?=]\s*)?(?P<word>yes|true|no|false)"
    rf"|{_SUBJECT}(?P<negation>{_NOT})?(?P<property>convex|smooth))\b[*_]*",
    re.IGNORECASE,
)
_NO = rf"\b(?:no\b(?![ -]*[^\W\d]{{3}})|false\b|(?:{_NOT}|isn't\s+)(?:convex|smooth|true)\b)"
_YES = r"\b(?:yes|(?<!not )true|(?:is|it's)\s+(?:convex|smooth))\b"
_OTHER_WORD = (
    r" +(?!(?:because|since|for|take|try|with|from|between|not|the|and|but|everywhere|it's)\b)[a-z]{3,}\b(?!\s*[(=])"
)
"""After no, convex or smooth, it makes them part of a phrase that may mean the opposite: no idea, convex nowhere."""
_FILLER = re.compile(
    r"\b(?:e\.g\.|(?:for\s+(?:example|instance)|for|at|the|points?|take|try|with|it|fails|from|start|between|chord"
    r"|witness|counterexample)\b)|:",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(\\?[^\W\d][\w{}^]*(?:\(\d+\)\}?)?|\([^\W\d]\w*(?:,\s*[^\W\d]\w*)+\))\s*(?:=|≈)")


def unwrapped(text: str) -> str:
    """An answer without the quotes, emphasis and full stop around it."""
    text = text.translate(_QUOTES).strip()
    text = text.removesuffix(".") if not text.endswith("..") else text
    for opener, closer in _WRAPPERS * 2:
        inside = text[len(opener) : -len(closer)]
        if inside and text.startswith(opener) and text.endswith(closer) and closer not in inside.strip(closer):
            text = inside.strip()
    return text


def bare(text: str, names: tuple[str, ...] = ()) -> str:
    """One value, without the labels before it. Entries that each have a label are put in the order of `names`.

    >>> bare("“f’(x) = 2x”"), bare("∂f/∂y = 1, ∂f/∂x = 2x", ("x", "y"))
    ('2x', '[2x, 1]')
    """
    text = unwrapped(text).removeprefix("=").removeprefix("≈").strip()
    labelled = [_unlabelled(part) for part in _outside_brackets(text, r"[,;\n]|\band\b")]
    labels = [canonical(re.sub(r"[\s{}]+|\([^()]*\)$", "", label)) for label, _ in labelled]
    if len(labels) < 2 or not all(labels):
        return _unlabelled(text)[1]
    by_length = sorted(names, key=len, reverse=True)
    owners = [next((name for name in by_length if label.endswith(canonical(name))), "") for label in labels]
    if sorted(owners) == sorted(names):
        return f"[{', '.join(labelled[owners.index(name)][1] for name in names)}]"
    if labels == [f"{labels[0][:-1]}{k}" for k in range(1, len(labels) + 1)]:
        return f"[{', '.join(value for _, value in labelled)}]"
    raise AmbiguousInput("it is not clear which entry each label names: write one vector, as in [1, 2]", text, 0)


def _unlabelled(text: str) -> tuple[str, str]:
    """The label and the value. A label such as d/dx(x + 1) holds no arithmetic outside its brackets."""
    text = unwrapped(text)
    found = _LABEL.match(text)
    if found is None or len(_outside_brackets(f"a{found[1].removesuffix('*')}a", r"[-+−*·,]|/(?!\s*[d∂\\])")) > 1:
        return "", text
    return ("", text) if _is_constant(found[1]) else (found[1], unwrapped(text[found.end() :]))


def _is_constant(text: str) -> bool:
    """In `sqrt(2) ≈ 1.41` the first side is the answer, and no label."""
    try:
        return text != "E" and bool(_numbers(text))  # Students write E for an error, not for e.
    except InputError:
        return False


def _outside_brackets(text: str, separator: str) -> list[str]:
    """The parts between separators that no bracket encloses."""
    cuts, depth = [0], 0
    for found in re.finditer(rf"(?P<open>[(\[{{]|\\begin)|(?P<close>[)\]}}]|\\end)|{separator}", text):
        depth += bool(found["open"]) - bool(found["close"])
        cuts += [] if depth or found["open"] or found["close"] else found.span()
    ends = [*cuts, len(text)]
    return [part for start, end in zip(ends[::2], ends[1::2], strict=True) if (part := text[start:end].strip())]


def sides(text: str) -> list[str]:
    """The formulas in a chain such as `2/6 = 1/3 ≈ 0.33`."""
    return _outside_brackets(text, r"(?<![<>!=])=(?!=)|≈|\\approx") or [text]


def unexplained(text: str) -> str:
    """An answer without the reason that follows it. A reason that stands alone is kept, and will not be readable."""
    return re.split(r"\b(?:because|since)\b", text, maxsplit=1, flags=re.IGNORECASE)[0].rstrip(" \n,;(") or text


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


def yes_or_no(text: str) -> tuple[bool, str, str]:
    """The verdict, what follows it, and the property that it names, if any."""
    text = unwrapped(text)
    if (found := _VERDICT.match(text)) is None:
        raise ParseError("begin with yes or no", text, 0)
    rest = text[found.end() :]
    word = (found["word"] or "").lower()
    yes = word in ("yes", "true") if word else not found["negation"]
    is_phrase = word in ("no", "") and re.match(_OTHER_WORD, rest, re.IGNORECASE)
    if (
        is_phrase
        or re.match(r"\s*\?", rest)
        or re.search(_NO if yes else _YES, unexplained(f". {rest}"), re.IGNORECASE)
    ):
        raise AmbiguousInput("say either yes or no", text, 0)
    rest = re.sub(rf"^[\s,.:]*{_SUBJECT}{_NOT}(?:convex|smooth)\b", "", rest, flags=re.IGNORECASE)
    # A dash before a number is kept, since it may be a minus sign.
    rest = re.sub(r"^(?:[\s,;:!'\"]|\.(?!\d)|[-–—]\s+(?![\s\d.]))+", "", rest)
    return yes, rest, (found["label"] or found["property"] or "").lower()


def points(text: str, names: tuple[str, ...]) -> list[tuple[Term, ...]]:
    """Points with one coordinate for each name.

    >>> points("at y = 2, x = 1", ("x", "y")), points("(1, 2) and (3, 4)", ("x", "y"))
    ([(1, 2)], [(1, 2), (3, 4)])
    """
    if len(names) == 1 and re.search(r"\d,\d", text) and not re.search(r"\d[./]\d", text):
        raise AmbiguousInput(DECIMAL_COMMA)
    text = unnumbered(text)
    if mark := re.search(r"^(?:[-–]\s|—)", text, re.MULTILINE):
        raise AmbiguousInput("this may be a dash or a minus sign: write -1 or 1", text, mark.start())
    if mark := re.search(r"\d(?:\s*:\s*|\s+)[(\[]|\d\s*:\s*[-−]", text):
        raise AmbiguousInput("this may be a label or part of a point: give the points alone", text, mark.start())
    text = re.sub(
        r"\band\b|\\?\b(?:to|then)\b|->|[;\n→]", ",", _FILLER.sub(" ", re.sub(r"[$`\"]", "", unwrapped(text)))
    )
    first, *rest = _NAMED.split(text)
    groups = [_numbers(first), *map(_numbers, rest[1::2])]
    labels = [name for label in rest[::2] for name in re.split(r",\s*", label.strip("()"))]
    items = [item for group in groups for item in group]
    flat = [entry for item in items for entry in item]
    size = len(names)
    if not flat or len(flat) % size or (size > 1 and {len(item) for item in items} not in ({1}, {size})):
        raise ParseError(f"a point here is {'one number' if size == 1 else '(' + ', '.join(names) + ')'}")
    found = [tuple(flat[k : k + size]) for k in range(0, len(flat), size)]
    own, given = list(map(canonical, names)), list(map(canonical, labels))
    for label in given:
        if label not in own and re.split(r"[\d_^(]", label)[0].lower() not in (*own, *_POINT_NAMES):
            raise ParseError(f"{label} does not name a point: give the point alone")
    counts = [int(digits[-1]) for label in labels if (digits := re.findall(r"\d{1,6}", label))]
    if counts != sorted(counts) and not set(given) <= set(own):
        raise AmbiguousInput("give the points in order")
    if size > 1 and len(given) == len(flat):
        given = given if set(given) <= set(own) else [name.rstrip("0123456789") for name in given]
        orders = [given[k : k + size] for k in range(0, len(flat), size)]
        if any(sorted(order) != sorted(own) for order in orders):
            raise ParseError(f"name the coordinates {', '.join(names)}")
        return [tuple(p[order.index(name)] for name in own) for p, order in zip(found, orders, strict=True)]
    if size > 1 and not set(given).isdisjoint(own) and (len(items) == len(flat) or given != own):
        raise ParseError(f"name every coordinate or none, as in ({', '.join(names)}), and write decimals as 0.5")
    return found


def unnumbered(text: str) -> str:
    """Lines without the 1. 2. or (1) (2) or 1: 2: that count them."""
    items = [re.fullmatch(r"\s*\(?(\d\d?)[.):]\s+(.+)", line) for line in text.splitlines()]
    counts = [int(item[1]) if item else None for item in items]
    if len(items) > 1 and counts in (list(range(len(items))), list(range(1, len(items) + 1))):
        return "\n".join(item[2] for item in items if item)
    return text


def _numbers(text: str) -> list[list[Term]]:
    """Each number, vector or row in a list."""
    if not (text := re.sub(r",[\s,]*,", ",", text).strip(", ")):
        return []
    reader = Reader(Vocabulary(closed=True))
    items = []
    for value in map(reader.value, parse_list(text, reader.vocabulary)):
        entries = [entry.term for entry in (value.entries if isinstance(value, Table) else (value,))]
        width = value.shape[1] if isinstance(value, Table) and 1 not in value.shape else len(entries)
        items += [entries[k : k + width] for k in range(0, len(entries), width)]
    return items
