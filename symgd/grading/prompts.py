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
_OF_A_QUANTITY = r"\b(?:the (?:numerical |exact )?values?|number) of\b"
_PREPOSITIONS = "of|at|for|by|in|on|to|with|after|from|that|which|when|if|where"
_AFTER_THE_NOUN = rf"\b(?:{_PREPOSITIONS}|does|do|are|is|reduce|make|give)\b|[`$.,?:(]"
_USUAL = {
    "H": "hessian|second derivative",
    "g": "gradient|derivative|differentiate|slope",
    "eta alpha gamma": "step size|learning rate|(?:largest|best|optimal|safe) step",
    "beta L": "smooth|lipschitz|(?:largest|maximum) eigenvalue",
    "mu m": "strong|mean|(?:smallest|minimum) eigenvalue",
    "lam": "eigenvalue|regulari|penalty|multiplier",
    "kappa": "condition number",
    "f F J L l ell y": r"loss|objective|cost|error|(?:minim|maxim|optim)(?:um|al)(?: value)?$|(?:least|function) value",
    "x w theta beta": r"(?:minim|maxim|optim)(?:i[sz]er|um$)|arg ?m|^where"
    "|point|iterate|solution|solve|update|step$|weight|coeffic",
    "rho q r gamma kappa": "factor|^rate|(?:convergence|contraction) rate|ratio",
    "t T k K n N": "steps|iterations|epochs",
    "I": "identity",
}
"""What a course means by these letters. Where a prompt asks for one of the others only, they name something else."""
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
    letters = {*map(spelt, taken), *letters_in(prompt)}
    found = derivative_named(label.text, tuple(sorted(letters - {"f", "d"})))
    if (name := _NAME.fullmatch(whole)) and not (found and found.by):
        return _is_free(whole, name[1], prompt)
    request = spelt(sentence := re.split(rf"(?=\b{_VERB}\b)", prompt, maxsplit=1)[-1])
    is_words = re.fullmatch(r"[A-Za-z ]{3,}", label.text.strip("*` "))
    direct = re.split(rf"\b(?:{_PREPOSITIONS})\b", re.sub(_OF_A_QUANTITY, "", sentence))[0]
    if not is_words and re.search(rf"{_VERB}[a-z]*{re.escape(whole)}(?![=\d])", spelt(direct)):
        return True
    is_plain = not arguments or set(map(spelt, arguments.split(","))) <= letters
    if found and found.order:
        order = next((order for order, words in _ORDERS if re.search(words, _noun(prompt) or prompt.lower())), 0)
        is_placed = _squeezed(found.of) in _squeezed(prompt) if found.of else is_plain or _is_point(arguments, prompt)
        return found.order == order and is_placed and (not _by(prompt) or set(map(spelt, found.by)) <= _by(prompt))
    if is_words:
        words = re.sub(r"(?i)\b(?:number|value) of\b", "", label.text).split()
        stems = [spelt(word).replace("iz", "is")[:6] for word in words]
        noun, request = (text.replace("iz", "is") for text in (spelt(_noun(prompt)) or request, request))
        return all(stem in request for stem in stems) and (not any(stems) or any(s and s in noun for s in stems))
    name = _NAME.fullmatch(head)
    is_new = f"{head}(" not in spelt(prompt)
    return name is not None and is_plain and is_new and _is_free(head, name[1], prompt)


def _noun(prompt: str) -> str:
    """The words for what is asked, without those that say of what, where or when."""
    *before, request = re.split(rf"\b(?:{_VERB}|(?i:how many))\b", prompt, maxsplit=1)
    request = request if before else re.split(r"[.?]\s+(?=\S)", prompt)[-1]
    request = re.sub(r"^\s*(?:is|are)\b", "", re.sub(_OF_A_QUANTITY, "", request))
    noun = re.split(_AFTER_THE_NOUN, request.strip(" `$"), maxsplit=1)[0].strip().lower()
    return "" if re.search(r"\b(?:it|answer|result)\b", noun) else noun


def _is_free(name: str, stem: str, prompt: str) -> bool:
    """Whether a prompt leaves a letter free to stand for the answer."""
    if _is_the_other_end(name, prompt) or (
        name == f"{stem}0" and re.search(rf"(?:from|start\w*(?: at)?) `?{stem} *=", prompt)
    ):
        return False
    if asked := {spelt(letter) for letter in re.findall(_ASKED, prompt)} - {"a"}:
        return stem in asked or {stem, *asked} == {"beta", "L"}
    asks_for_a_value = re.search(rf"\b{_VERB} `?\w+'*\(|(?i:differentiate|derivative|gradient of)", prompt)
    if asks_for_a_value and stem in letters_in(prompt):
        return False
    noun, meanings = _noun(prompt), [words for letters, words in _USUAL.items() if stem in letters.split()]
    if noun and not any(re.search(words, noun) for words in meanings):
        is_used = stem in letters_in(prompt) - {"a", "A"} and stem.lower() not in noun.split()
        asks_for_another = any(re.search(words, noun) for words in _USUAL.values())
        if is_used or (meanings and asks_for_another) or any(re.search(words, prompt.lower()) for words in meanings):
            return False
    is_given = re.search(rf"(?<![\w'^*/+-]){re.escape(name)} *=", " ".join(map(spelt, prompt.split())))
    return stem in map(spelt, re.findall(_ALONE, prompt)) or not is_given


def _is_the_other_end(name: str, prompt: str) -> bool:
    """As `x_max` is, where a minimiser is asked for."""
    ends = (("min", "minim|smallest|least"), ("max", "maxim|largest|greatest"))
    asked = {end for end, words in ends if re.search(words, _noun(prompt))}
    return bool(asked) and name.endswith(("min", "max")) and name[-3:] not in asked


def _by(prompt: str) -> set[str]:
    """The variables by which it asks to differentiate, if it says."""
    return set(map(spelt, re.findall(r"(?:\bby|respect to|\bin) `?(\w+)", prompt))) & letters_in(prompt)


def _is_point(arguments: str, prompt: str) -> bool:
    return bool(re.search(rf"at(?:[\w,]+=)?{re.escape(_squeezed(arguments))}(?!\d|[.,/]\d)", _squeezed(prompt)))


def names_a_point(label: Label, prompt: str, coordinates: Collection[str]) -> bool:
    """A vector may go by any letter. One number may not go by a letter that the prompt has for something else."""
    if _is_the_other_end(label.text, prompt):
        return False
    return len(coordinates) > 1 or label.text[0] in map(spelt, coordinates) or label.text not in letters_in(prompt)


def may_be_transposed(prompt: str) -> bool:
    """Whether it asks for derivatives, which books lay out in two ways."""
    return bool(re.search(r"jacobi|gradient|derivative|differentiate|∂|∇", prompt, re.IGNORECASE))


def is_copied(result: str, prompt: str) -> bool:
    """Whether a result, unless it is a bare number or name, stands in the prompt."""
    formula = _squeezed(result)
    return not re.fullmatch(r"-?[\d.,\[\]-]+|-?\d*[A-Za-z]", formula) and formula in _squeezed(prompt)


def formulas_in(prompt: str) -> list[str]:
    """What it sets as code or mathematics, and its runs of symbols between words."""
    marked = re.findall(r"[`$]([^`$]+)[`$]", prompt)
    words = (
        rf"\b(?!(?:{'|'.join(map(re.escape, (*FUNCTIONS, *GREEK_NAMES, 'pi')))})\b)[A-Za-z]{{2,}}\b|[`$?:]|[.,](?:\s|$)"
    )
    return [text for text in map(str.strip, (*marked, *re.split(words, prompt))) if text and not is_numeral(text)]


def is_numeral(text: str) -> bool:
    """Whether it is one decimal or fraction, with nothing left to work out."""
    number = r"[\d.,]+(?:(?:[eE]|(?:[*×·]|\\cdot|\\times)10\^)[({]?[-+−]?\d+[)}]?)?"
    return bool(
        re.fullmatch(rf"[-+−]?(?:{number}(?:/\d+)?|\\[dt]?frac\{{-?\d+\}}\{{\d+\}}|[½⅓⅔¼¾])", "".join(text.split()))
    )


def functions_in(text: str) -> set[str]:
    """Its functions, such as `log`, in whatever spelling."""
    words = re.findall(r"square root|(?<![A-Za-z])e\^|√|\^\(1/2\)|\^0\.5|[A-Za-z]+", text)
    return {name for word in words if (name := _SAME_FUNCTION.get(word) or FUNCTIONS.get(word))}


def _squeezed(text: str) -> str:
    text = re.sub(r"\bln\b", "log", text.replace("**", "^").replace("−", "-"))
    return re.sub(r"cdot|times|[*()·×]", "", spelt(re.sub(r"(?<![A-Za-z])e\^", "exp", text)))
