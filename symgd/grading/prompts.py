"""What an instructor's own words show of an answer: the names that it may go by, and the work that is left to do."""

from __future__ import annotations

import re
from collections.abc import Collection

from symgd.grading.labels import Label, called, derivative_named, spelt
from symgd.syntax.notation import FUNCTIONS, GREEK_NAMES

_STEM = rf"(?:{'|'.join(sorted(GREEK_NAMES | {'lambda'}, key=len, reverse=True))}|[^\W\d_])"
_NAME = re.compile(rf"(?:hat|bar|tilde)?({_STEM})\u0302?(?:\d*|_[\w+-]+)(?:\*|\^\(\w+\))?")
_ALONE = rf"(?<![\w'^*/+(|-])({_STEM})(?:\d*|_\w+)\*?(?![\w'(^*/|-]| *[-+*/=<>])"
_VERB = r"(?i:find|what is|what|give|compute|calculate|determine|write|evaluate)"
_ASKED = rf"\b{_VERB} (?:(?!of |at |for )[A-Za-z]{{2,}} ){{0,3}}`?{_ALONE}"
_ORDERS = ((2, "second|hessian|twice|''"), (1, "differentiate|derivative|gradient|slope|jacobian"))
_USUAL = {
    "H": "hessian",
    "g": "gradient|derivative",
    "eta": "step size|learning rate",
    "beta": "smooth|lipschitz|coefficient",
}
"""What a course means by these names. Where a prompt speaks of one of the others only, they name something else."""
_SAME_FUNCTION = {
    "ln": "log",
    "e^": "exp",
    "√": "sqrt",
    "^(1/2)": "sqrt",
    "^0.5": "sqrt",
    "square root": "sqrt",
    "logarithm": "log",
}


def letters_in(prompt: str) -> set[str]:
    """The letters and Greek names in its formulas, or standing alone."""
    words = re.findall(r"[^\W\d_]+(?:_?\d+)?", prompt)
    return {spelt(word) for word in words if _NAME.fullmatch(spelt(word))}


def may_name_the_answer(label: Label, prompt: str, taken: Collection[str] = ()) -> bool:
    """Whether a label is a name for what a prompt asks, and for nothing else in it or among the `taken` names.

    >>> [may_name_the_answer(Label(text), "Let `s = 2`. Find the loss.") for text in ("L", "loss", "s", "1/L")]
    [True, True, False, False]
    """
    whole, (head, arguments) = spelt(label.text), called(label.text)
    if whole in map(spelt, taken):
        return False
    if name := _NAME.fullmatch(whole):
        return _is_free(whole, name[1], prompt)
    request = spelt(re.split(rf"(?=\b{_VERB}\b)", prompt, maxsplit=1)[-1])
    if re.search(rf"{_VERB}[a-z]*{re.escape(whole)}(?![=\d])", request):
        return True
    letters = {*map(spelt, taken), *letters_in(prompt)}
    is_plain = not arguments or set(map(spelt, arguments.split(","))) <= letters
    found = derivative_named(label.text, tuple(sorted(letters - {"f", "d"})))
    if found and found.order:
        order = next((order for order, words in _ORDERS if re.search(words, prompt, re.IGNORECASE)), 0)
        is_placed = _squeezed(found.of) in _squeezed(prompt) if found.of else is_plain or _is_point(arguments, prompt)
        return found.order == order and is_placed and (not _by(prompt) or set(map(spelt, found.by)) <= _by(prompt))
    if re.fullmatch(r"[A-Za-z ]{3,}", label.text.strip("*` ")):
        words = re.sub(r"(?i)\b(?:number|value) of\b", "", label.text).split()
        return all(spelt(word).replace("iz", "is")[:6] in request.replace("iz", "is") for word in words)
    name = _NAME.fullmatch(head)
    is_new = f"{head}(" not in spelt(prompt)
    return name is not None and is_plain and is_new and _is_free(head, name[1], prompt)


def _is_free(name: str, stem: str, prompt: str) -> bool:
    """Whether a prompt leaves a letter free to stand for the answer."""
    if asked := {spelt(letter) for letter in re.findall(_ASKED, prompt)} - {"a"}:
        return stem in asked or {stem, *asked} == {"beta", "L"}
    asks_for_a_value = re.search(rf"\b{_VERB} `?\w+'*\(|(?i:differentiate|derivative|gradient of)", prompt)
    if asks_for_a_value and stem in letters_in(prompt):
        return False
    is_given = re.search(rf"(?<![\w'^*/+-]){re.escape(name)} *=", " ".join(map(spelt, prompt.split())))
    topics = {letter for letter, words in _USUAL.items() if re.search(words, prompt, re.IGNORECASE)}
    is_misplaced = stem in _USUAL and topics and stem not in topics
    return stem in map(spelt, re.findall(_ALONE, prompt)) or not (is_given or is_misplaced)


def _by(prompt: str) -> set[str]:
    """The variables by which it asks to differentiate, if it says."""
    return set(map(spelt, re.findall(r"(?:\bby|respect to|\bin) `?(\w+)", prompt))) & letters_in(prompt)


def _is_point(arguments: str, prompt: str) -> bool:
    return bool(re.search(rf"at(?:[\w,]+=)?{re.escape(_squeezed(arguments))}(?!\d|[.,/]\d)", _squeezed(prompt)))


def names_a_point(label: Label, prompt: str, coordinates: Collection[str]) -> bool:
    """A vector may go by any letter. One number may not go by a letter that the prompt has for something else."""
    return len(coordinates) > 1 or label.text[0] in map(spelt, coordinates) or label.text not in letters_in(prompt)


def may_be_transposed(prompt: str) -> bool:
    """Whether it asks for derivatives, which books lay out in two ways."""
    return bool(re.search(r"jacobi|gradient|derivative|differentiate|∂|∇", prompt, re.IGNORECASE))


def is_copied(result: str, prompt: str) -> bool:
    """Whether a result, unless it is a bare number or name, stands in the prompt."""
    formula = _squeezed(result)
    return not re.fullmatch(r"-?[\d.,\[\]-]+|-?\d*[A-Za-z]", formula) and formula in _squeezed(prompt)


def functions_in(text: str) -> set[str]:
    """Its functions, such as `log`, in whatever spelling."""
    words = re.findall(r"square root|(?<![A-Za-z])e\^|√|\^\(1/2\)|\^0\.5|[A-Za-z]+", text)
    return {name for word in words if (name := _SAME_FUNCTION.get(word) or FUNCTIONS.get(word))}


def _squeezed(text: str) -> str:
    text = re.sub(r"\bln\b", "log", text.replace("**", "^").replace("−", "-"))
    return re.sub(r"cdot|times|[*()·×]", "", spelt(re.sub(r"(?<![A-Za-z])e\^", "exp", text)))
