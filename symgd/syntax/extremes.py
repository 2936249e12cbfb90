"""The spellings that are functions only before their argument, and otherwise names or products as usual."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symgd.syntax.names import Vocabulary, canonical
from symgd.syntax.scanning import Lexeme

_CALLED = {"prod": "prod", "hardmax": "hardmax", "adj": "adj", "eigmax": "λmax", "eigmin": "λmin"}
_RUNS = {f"{stem}{end}": f"λ{end}" for stem in ("lam", "lambda") for end in ("max", "min")}
_STEMS = {"lam": "λ", "sigma": "σ"}
_ENDS = ("max", "min")
_NAMES = frozenset((*_CALLED, *_RUNS, *_ENDS))
_FORMS = ([""], ["_", ""], ["_", "{", "", "}"])
"""The marks around the end that follows a stem, which itself stands as an empty mark."""


def with_extremes(lexemes: Sequence[Lexeme], vocabulary: Vocabulary) -> Iterator[Lexeme]:
    """One token for `prod(`, for `λmax(` in any spelling and, with shapes, for the `max` of `max_i`."""
    has_shapes, after = vocabulary.indexed and vocabulary.closed and not vocabulary.functions, 0
    has_runs = has_shapes or bool(vocabulary.functions)
    for i, lexeme in enumerate(lexemes):
        if i < after:
            continue
        name = lexeme.value
        is_word = lexeme.kind in ("WORD", "FUNCTION") and name in _NAMES
        if is_word and (following := lexemes[i + 1 : i + 2]) and vocabulary.find(name) is None:
            if following[0][:2] == ("OPEN", "(") and (called := _CALLED.get(name) or (has_runs and _RUNS.get(name))):
                lexeme = lexeme._replace(kind="FUNCTION", value=called)
            elif has_shapes and name in (*_ENDS, "prod") and following[0].kind == "UNDER":
                is_name = any(known.startswith(name + "_") for known in vocabulary.names)
                lexeme = lexeme if is_name else lexeme._replace(kind="SUM", value=f"{name} over")
        has_arrays = vocabulary.closed or vocabulary.functions
        if has_arrays and lexeme.kind == "WORD" and (found := _eigenvalue(lexemes, i, vocabulary, has_shapes)):
            lexeme, after = found
        yield lexeme


def _eigenvalue(
    lexemes: Sequence[Lexeme], i: int, vocabulary: Vocabulary, has_shapes: bool
) -> tuple[Lexeme, int] | None:
    """`λmax`, `\\lambda_{\\min}` or `sigma_max` at `i`, before one argument, and the place after it."""
    if (stem := canonical(lexemes[i].value)) not in _STEMS:
        return None
    ahead = lexemes[i + 1 : i + 6]
    marks = [t.value if t.kind in ("UNDER", "OPEN", "CLOSE") else "" for t in ahead]
    length = next((len(form) for form in _FORMS if marks[: len(form) + 1] == [*form, "("]), 0)
    if not length or (end := ahead[marks.index("")]).value not in _ENDS or vocabulary.find(f"{stem}_{end.value}"):
        return None
    # Without a subscript it may be a product. With shapes, the reader tells by the argument.
    is_shared = has_shapes and stem == "lam" and end.start == lexemes[i].end and _has_one_argument(lexemes[i + 2 :])
    if length == 1 and vocabulary.find(stem) and not is_shared:
        return None
    return Lexeme("FUNCTION", _STEMS[stem] + end.value, lexemes[i].start, ahead[length - 1].end), i + length + 1


def _has_one_argument(lexemes: Sequence[Lexeme]) -> bool:
    depth = 0
    for lexeme in lexemes:
        depth += (lexeme.kind == "OPEN") - (lexeme.kind == "CLOSE")
        if depth == 0 or (depth == 1 and lexeme.kind == "COMMA"):
            return depth == 0
    return False
