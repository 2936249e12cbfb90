"""What people type around a formula: quotes, labels, line breaks and a few words."""

from __future__ import annotations

import re
from itertools import pairwise

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.core.terms import Term
from symgd.syntax.explicit import Reader, Table
from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.parsing import parse_list

DECIMAL_COMMA = "a comma between digits may be a decimal mark: write 0.5, or 0, 5"
_POINT_NAMES = (*"abpquvwxyz", "theta")
_QUOTES = str.maketrans(dict.fromkeys("‘’′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("\u200b\ufeff"))
_WRAPPERS = (("**", "**"), ('"', '"'), ("'", "'"), ("`", "`"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))
_LABEL = re.compile(r"([^\d\s\[({=<>!≤≥≈:.√−-][^=<>!≤≥≈:\n]{0,60}?)\s*(?::=|=|≈|:|\\approx)(?!=)\s*")
_DERIVATIVE = re.compile(
    r"(?:\b(?:diff|derivative|grad|gradient|hess|hessian|jacobian)\s*[({\[]|\b(?:grad|hess)\s+f\b|∂|∇|\\partial|\\nabla"
    r"|\bd(?:\^?\d|²)?f?\s*/\s*d\w|\\d?frac\s*\{\s*d\b|\bf'|\)'+$)",
    re.IGNORECASE,
)
_WORKING = re.compile(r"[=\n:→⇒≈]|->|\\to|\b(?:is|are|equals|gives|so)\b", re.IGNORECASE)
_VERDICT = re.compile(
    r"[\W_]*(?:(yes|true|convex|smooth)|no|false|(?:not\s+|non-?)(?:convex|smooth))\b[*_]*", re.IGNORECASE
)
_NOT_A_NO = r" +(?:idea|clue|answer|time|counter|witness|such|point|negative|chord)"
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
    return found[1], unwrapped(text[found.end() :])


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
    """Whether an answer is a derivative sign on something, with no result after it."""
    return bool(_DERIVATIVE.search(text)) and not _WORKING.search(text)


def yes_or_no(text: str) -> tuple[bool, str]:
    """The verdict, and what follows it."""
    text = unwrapped(text)
    if (found := _VERDICT.match(text)) is None:
        raise ParseError("begin with yes or no", text, 0)
    rest = text[found.end() :]
    if re.match(rf"\W*(?:(?:or|and)\b\W*)?(?:yes|no|true|false)\W*$|\s*\?|{_NOT_A_NO}", rest, re.IGNORECASE):
        raise AmbiguousInput("say either yes or no", text, 0)
    # A dash before a number is kept, since it may be a minus sign.
    return bool(found[1]), re.sub(r"^(?:[\s,;:!'\"]|\.(?!\d)|[-–—]\s+(?![\s\d.]))+", "", rest)


def points(text: str, names: tuple[str, ...]) -> list[tuple[Term, ...]]:
    """Points with one coordinate for each name.

    >>> points("at y = 2, x = 1", ("x", "y")), points("(1, 2) and (3, 4)", ("x", "y"))
    ([(1, 2)], [(1, 2), (3, 4)])
    """
    if len(names) == 1 and re.search(r"\d,\d", text) and not re.search(r"\d[./]\d", text):
        raise AmbiguousInput(DECIMAL_COMMA)
    if re.match(r"[-–]\s|—", text):
        raise AmbiguousInput("this may be a dash or a minus sign: write no, -1 or no, 1", text, 0)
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
