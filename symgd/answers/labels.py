"""What stands to the left of an answer, and which quantity it names."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symgd.printing.names import GREEK
from symgd.syntax.names import canonical
from symgd.syntax.notation import FONTS, LAYOUT, SAME_NAME, plain

_ANY_ANSWER = r"(?:final)?(?:answer|ans|result|solution|value)\d*"
"""Labels, as `spelt`, that name whatever is asked."""
_FUNCTION = "(?:f|F|J|L|l|ell|loss|y)"
_BETWEEN = r"\b(?:(?:the|its|my|so|thus|hence|then|therefore|is|are|of f)\b(?! *\())"
_WHOLE = (
    (0, _FUNCTION),
    (1, rf"(?:∇_?|D){_FUNCTION}|df|∇|g|jacobian|J_f|gradient(?:vector|f)?|(?:first)?derivative|slope"),
    (2, rf"(?:(?:∇|D)\^?2|∇∇|H_?|[hH]ess(?:ian)?_?){_FUNCTION}?|hessianmatrix|secondderivative"),
)
_OPERATOR = re.compile(
    r"(?P<by>(?:\\[dt]?frac\s*\{[^{}]*(?:\{2\})?\}\s*\{(?:[^{}]|\{\w+\})*\}"
    r"|[d∂](?:\^2|²)?\s*/\s*(?:[d∂][^\W²]+(?:\^2|²)?)+|(?:∇|\\nabla|grad)(?:\^2|²)?(?:_\{?\\?\w+\}?)?))\s*(?P<of>.+)"
)


@dataclass(frozen=True)
class Label:
    text: str
    sign: str = "="
    """What joins it to the value: `=`, `≈`, `:` or `<=`."""
    entry: int | None = None
    """The entry or the point that it stands before, if not the whole answer."""


@dataclass(frozen=True)
class Derivative:
    """A derivative of f, or of the formula `of`. One of order 0 is the function itself."""

    order: int
    by: tuple[str, ...] = ()
    """The variables of a partial derivative. There are none for a gradient or a Hessian."""
    at: str = ""
    of: str = ""


def spelt(text: str) -> str:
    """One spelling of a label, without its spaces, fonts and articles.

    >>> [spelt(text) for text in (r"\\frac{\\partial f}{\\partial x_1}", "The Hessian of f", "λₘₐₓ", "f″")]
    ['df/dx1', 'hessian', 'lam_max', "f''"]
    """
    text = re.sub(rf"\\(?:{FONTS}|{LAYOUT})(?![A-Za-z])|\\[,;!: ]|[$`]|\*\*", " ", text)
    text = re.sub(r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*", r"\1/", text)
    text = re.sub(r"[A-Za-z]{3,}", lambda word: word[0].lower(), text)
    letters, before = "", ""
    for character, level in map(plain, re.sub(_BETWEEN, " ", text).replace("ℓ", "ell").replace("ß", "β")):
        letters += (level if level != before else "") + GREEK.get(character, character)
        before = level
    for pattern, spelling in (
        (r"[a-z]+", lambda word: SAME_NAME.get(word[0], word[0])),
        (r"∂|partial", "d"),
        (r"nabla|grad(?!ient)", "∇"),
        (r'["″]', "''"),
        (r"‴", "'''"),
        (r"\\[lr]?vert", "|"),
        (r"[\s\\{}]", ""),
        (r"\^?prime", "'"),
        (r"[\^_](?:\*|star|ast)|∗", "*"),
        (r"(?<!\d)_(?=\d)", ""),
    ):
        letters = re.sub(pattern, spelling, letters)
    return letters


def names_any_answer(label: Label) -> bool:
    """As `Answer:` does, and `the value of f` does not."""
    is_heading = label.sign == ":" and re.fullmatch(r"[AQ]\d*", label.text) is not None
    return is_heading or bool(re.fullmatch(_ANY_ANSWER, spelt(label.text)) and not re.search(r"\bof f", label.text))


def called(text: str) -> tuple[str, str]:
    """What is applied, as `spelt`, and to what.

    >>> called("f'(1/2)"), called("the gradient at (1, 2)"), called("w^(1)")
    (("f'", '1/2'), ('gradient', '(1, 2)'), ('w^(1)', ''))
    """
    text = re.sub(r"\\left|\\right|\\[,;!]|[$`]", "", text).strip().replace("(f)", " f")
    found = re.fullmatch(r"(.{1,60}?)(?:\((?:[^\W\d]|\\)[^()]*\))?(?: at |\|_)\{?(.+?)\}?", text)
    found = found or re.fullmatch(r"(.*[^\s^{(])\s*\(((?:[^()]|\([^()]*\))*)\)", text)
    return (spelt(found[1]), found[2].strip()) if found else (spelt(text), "")


def derivative_named(text: str, variables: tuple[str, ...]) -> Derivative | None:
    """The derivative that a label stands for, if it is one.

    >>> derivative_named("∂²f/∂x∂y", ("x", "y")), derivative_named("f'(0)", ("x",))
    (Derivative(order=2, by=('x', 'y'), at='', of=''), Derivative(order=1, by=(), at='0', of=''))
    """
    text = re.sub(r"^\((∇\s*f)\)$", r"\1", re.sub(r"(?:\^\{?(?:T|\\top)\}?|ᵀ)$", "", text.strip()))
    if inner := re.fullmatch(r"([d∂](?:\^2|²)?\s*f)(\([^()]*\))(\s*/[^()]+)", text):
        text = inner[1] + inner[3] + inner[2]
    head, at = called(text)
    is_operator = head in ("∇", "∇^2") and at and "," not in at
    if head not in map(canonical, variables) and not is_operator and (found := _of_f(head, variables)):
        return Derivative(*found, at)
    if applied := _OPERATOR.fullmatch(text.strip()):
        found = _of_f(spelt(applied["by"]) + "f", variables)
        return found and Derivative(*found, of=applied["of"])
    primed = re.fullmatch(r"(\(.*\))('+)", text.strip())
    return primed and Derivative(len(primed[2]), of=primed[1])


def together(variables: tuple[str, ...]) -> list[str]:
    """The ways to name all the variables at once, as `spelt`: in a list, or as one vector."""
    names = list(map(canonical, variables))
    stems = {name.rstrip("0123456789") for name in names}
    vectors = [*(stems if len(stems) == 1 else ()), "w", "theta"] if len(names) > 1 else []
    return [",".join(names), *(vector for vector in vectors if vector not in names)]


def _of_f(head: str, variables: tuple[str, ...]) -> tuple[int, tuple[str, ...]] | None:
    own = {canonical(name): name for name in sorted(variables, key=len, reverse=True)}
    name, f = f"(?:{'|'.join(map(re.escape, own)) or '(?!)'})", _FUNCTION.replace("|y", "" if "y" in own else "|y")
    every = "|".join(map(re.escape, together(variables)))
    head = re.sub(rf"(?<=∇)(\^2)?_?\(?(?:{every})\)?(?=.)", r"\1", head)
    if found := re.fullmatch(rf"{f}(?:('+)|\^\((\d)\))", head):
        return len(found[1]) if found[1] else int(found[2]), ()
    for order, pattern in _WHOLE:
        if re.fullmatch(pattern.replace(_FUNCTION, f), head):
            return order, ()
    for pattern in (
        rf"d(?:\^?(?P<order>\d))?(?:{f}/?(?P<by>(?:d{name}(?:\^\d)?)+)|/(?P<before>(?:d{name}(?:\^\d)?)+){f})",
        rf"{f}(?P<primes>'*)_?(?P<by>{name}+)|[dD∇]_?(?P<before>{name}+){f}",
        rf"(?P<primes>)(?:d_?|∇_)(?P<by>{name})",
    ):
        if found := re.fullmatch(pattern, head):
            parts, said = found["by"] or found["before"], found.groupdict()
            steps = re.findall(rf"{'d' * ('order' in said)}({name})(?:\^(\d))?", parts)
            by = tuple(own[letter] for letter, count in steps for _ in range(int(count or 1)))
            order = int(said["order"] or 1) if "order" in said else len(said["primes"] or by)
            return (order, by) if order == len(by) else None
    return None
