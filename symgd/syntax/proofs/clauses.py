"""The parts of a line that can be told without knowing what its names stand for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from symgd.core.errors import InputError, LimitError, ParseError
from symgd.syntax.names import canonical, is_name, not_a_name
from symgd.syntax.proofs.lines import Span

FOR_SOME = r"(.*?),? for some (?:0\s*(?:<=|≤|\\leq?)\s*)?(.+?)(<=|≤|\\leq?|<|\\lt)(.+)"
MINIMIZER = r"(.+?) (?:minimi[sz]es f|is (?:an? |the )?(?:global )?minimi[sz]er(?: of f)?)"
_QUANTIFIER = re.compile(r"\bfor\s*(?:all|any|every|each|some)\b|[∀∃]|\bexists?\b", re.I)


@contextmanager
def located(span: Span) -> Iterator[None]:
    """Errors raised inside get the number of the line, and a caret in the line as it was written."""
    try:
        yield
    except ParseError as error:
        if hasattr(error, "line"):
            raise
        raise span.error(error.problem, error.position, type(error)) from None
    except LimitError as error:
        raise LimitError(f"line {span.number}: {error}") from None
    except InputError as error:
        raise span.error(str(error)) from None


def placed(span: Span) -> str:
    """The text of a formula, at its place in the line."""
    if found := _QUANTIFIER.search(str(span)):
        advice = "write `... for all x`, `for all x: ...` or `there is x such that ...` around a whole comparison"
        raise span.part(found.start()).error(f"{found[0]} is not supported here: {advice}")
    return " " * span.start + str(span)


def name_of(span: Span) -> str:
    written = re.sub(r"\s|\\(?:mathbf|boldsymbol|bm|vec)(?![a-z])", "", str(span))
    written = re.sub(r"\^\{\((\w+)\)\}$|\^\((\w+)\)$", r"_\1\2", written)
    with located(span):
        if len(span.tidy.split()) > 1 and "\\" not in str(span):
            raise span.error("one name is expected here")
        if re.search(r"['′]|\^(?!\{?(?:\*|\\star|\\ast|\+))", written):
            raise span.error("a name has no prime or raised part: write w1 or w_new, and w_{t+1} for a sequence")
        if not is_name(written):
            raise not_a_name(written, "this line")
    if canonical(written) in ("f", "grad", "hess"):
        raise span.error(f"{written} is reserved for the function")
    return canonical(written)


def for_all(body: Span) -> tuple[Span, list[tuple[Span, str, int | None]]]:
    """A line without its closing `for all t >= 1, x`, and each part of that with its name and least value."""
    words = r"(?:for\s*(?:all|every|each|any)\b|∀|\\forall)\s*"
    found = body.match(rf"(.*?),? \({words}(.+)\)") or body.match(rf"(.*?),? {words}(.+)")
    if not found:
        return body, []
    quantified = []
    for part in found[2].split(r",|\band\b"):
        bound = part.match(r"([^\s<>=≤≥∈:]+?)\s*(?:(?:>=|≥|\\geq?)\s*([0-9]{1,6}))?")
        if not bound or not found[1]:
            raise part.error("this use of `for all` is not supported: end a goal or a step with `for all t >= 1, x`")
        quantified.append((bound[0], name_of(bound[1]), int(bound[2].tidy) if bound[2] else None))
    return found[1], quantified


def recurrence(left: Span, right: Span) -> tuple[Span, str, int] | None:
    """For `w_{t+1} = ...` or `w_t = ... w_{t-1} ...`: the sequence, the index, and the index's first value."""
    found = left.match(r"([^_^⁽ᵗᵏₐ-ₜᵢⱼ(]+)([_^⁽ᵗᵏₐ-ₜᵢⱼ].*)")
    script, formula = (flat(found[2]), flat(right)) if found else ("", "")
    index = re.fullmatch(r"([^\W\d])(\+[12])?", script)
    if found and index and (index[2] or f"{flat(found[1])}{index[1]}-1" in formula):
        return found[1], index[1], 1 - int(index[2] or 0)
    return None


def flat(span: Span) -> str:
    return re.sub(r"[\s_^{}()]", "", unicodedata.normalize("NFKC", str(span))).replace("−", "-")
