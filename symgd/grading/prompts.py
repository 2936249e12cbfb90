"""What an instructor's own words show of an answer: the names that it may go by, and the work that is left to do."""

from __future__ import annotations

import re
from collections.abc import Collection

from symgd.answers.labels import Derivative, Label, called, derivative_named, spelt
from symgd.answers.typed import outside_brackets
from symgd.syntax.notation import FUNCTIONS, GREEK_NAMES

_STEM = rf"(?:{'|'.join(sorted(GREEK_NAMES | {'lambda'}, key=len, reverse=True))}|[^\W\d_])"
_NAME = re.compile(rf"(?:hat|bar|tilde)?({_STEM})\u0302?(?:\d*|_[\w+-]+)(?:\*|\^\(\w+\))?")
_ALONE = rf"(?<![\w'^*/+(|-])({_STEM})(?:\d*|_\w+)\*?(?![\w'(^*/|-]| *[-+*/=<>])"
_VERB = r"(?i:find|what is|what|give|compute|calculate|determine|write|evaluate)"
_ASKED = rf"\b{_VERB} (?:(?!of |at |for )[A-Za-z]{{2,}} ){{0,3}}`?{_ALONE}"
_ORDERS = (
    (4, "fourth"),
    (3, "third"),
    (2, "second|hessian|twice|''"),
    (1, "differentiate|derivative|gradient|slope|jacobian"),
)
_SYMBOLS = "|".join(map(re.escape, (*FUNCTIONS, *GREEK_NAMES, "pi")))
_CHANGES = r"\b(?:squared(?! (?:error|loss))|inverse|reciprocal|negative|half)\b"
_UPDATE = r"update|iterate|step$"
_EXTREME = r"(?:minim|maxim|optim)(?:um|al) value"
_OF_A_QUANTITY = r"\b(?:the (?:numerical |exact )?values?|number) of\b"
_PREPOSITIONS = "of|at|for|by|in|on|to|with|after|from|that|which|when|if|where"
_AFTER_THE_NOUN = rf"\b(?:{_PREPOSITIONS}|does|do|are|is|reduce|make|give)\b|[`$.,?:(]"
_USUAL = {
    "H": "hessian|second derivative",
    "g": "gradient|derivative|differentiate|slope",
    "eta alpha gamma": "step size|learning rate|(?:largest|best|optimal|safe) step",
    "beta L": "smooth|lipschitz|(?:largest|maximum) eigenvalue",
    "beta": "weight|coeffic|least.squares",
    "eps epsilon": "tolerance|accuracy|precision|error",
    "mu m": "strong|mean|(?:smallest|minimum) eigenvalue",
    "lam": "eigenvalue|regulari|penalty|multiplier",
    "kappa k K": "condition number",
    "f F J L l ell y": r"loss|objective|cost|error|(?:minim|maxim|optim)(?:um|al)(?: value)?$|(?:least|function) value",
    "x w theta": r"(?:minim|maxim|optim)(?:i[sz]er|um$)|arg ?m|^where"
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
    variables = tuple(sorted(letters - {"f", "d"}))
    found, asked = derivative_named(label.text, variables), _asked(prompt)
    if (name := _NAME.fullmatch(whole)) and not (found and found.by):
        return whole in map(spelt, asked) or (_is_free(whole, name[1], prompt) and _fits(whole, name[1], asked))
    is_words = re.fullmatch(r"[A-Za-z ]{3,}", label.text.strip("*` "))
    if not is_words and whole in map(spelt, asked):
        return True
    worded = re.fullmatch(r"((?:[A-Za-z]{4,} )+)([^\s(]+)", label.text)
    if worded and not found and worded[2] != "f" and _NAME.fullmatch(spelt(worded[2])):
        return all(may_name_the_answer(Label(part.strip()), prompt, taken) for part in worded.groups())
    is_plain = not arguments or set(map(spelt, arguments.split(","))) <= letters
    if found and found.order:
        if found.of:
            is_placed = _squeezed(found.of) in set(map(_squeezed, formulas_in(prompt))) - _by(prompt)
        else:
            is_placed = is_plain or _is_point(arguments, prompt)
        return is_placed and _is_the_derivative(found, head, prompt, variables)
    if is_words or re.fullmatch(r"arg(?:min|max)f?", head):
        return is_plain and _is_the_noun(re.sub(r"(?i)\W*arg\W*(min|max).*", r"\1imiser", label.text), prompt)
    if re.fullmatch(r"\w+[+']", whole) and is_an_update(prompt):
        return _is_free(whole[:-1], whole[:-1], prompt)
    name = _NAME.fullmatch(head)
    if name is None or not _is_free(head, name[1], prompt) or not _fits(head, name[1], asked):
        return False
    if f"{head}(" in spelt(prompt):
        is_asked = any(called(text)[0] == head for text in asked) and _is_point(arguments, prompt)
        return is_asked or (spelt(arguments).endswith("*") and bool(re.search(_EXTREME, _noun(prompt))))
    is_given = _squeezed(arguments) in map(_squeezed, re.findall(r"(?:=|\bat [a-z ]*) ?`?(-?[\d./]*\d)", prompt))
    return is_plain or is_given or (spelt(arguments) == "H" and "hessian" in prompt.lower())


def _request(prompt: str) -> str:
    """From the verb that asks, if there is one."""
    return re.split(rf"(?=\b{_VERB}\b)", prompt, maxsplit=1)[-1]


def _asked(prompt: str) -> list[str]:
    """The names or formulas that it asks for, if it does so in symbols."""
    if not re.match(_VERB, request := re.sub(_OF_A_QUANTITY, "", _request(prompt))):
        return []
    direct = re.split(rf"\b(?:{_PREPOSITIONS}|given|using)\b|[.?](?:\s|$)", request)[0]
    return [text for text in formulas_in(direct) if text != "a" and not is_numeral(text)]


def formulas_in(prompt: str) -> list[str]:
    """Its runs of symbols between words, with each side of an equation by itself.

    >>> formulas_in("Let f(x, y) = xy + sin x. Find df/dx, at 2.")
    ['f(x, y)', 'xy + sin x', 'df/dx', '2']
    """
    word = rf"(?<!\S)(?<![-+*/=] )(?!(?:{_SYMBOLS})\b)[A-Za-z]{{2,}}(?=[.,:;?]|\s|$)(?! [-+*/] )"
    runs = re.split(rf"{word}|[`$?:]|\.(?:\s|$)", prompt)
    return [part for run in runs for part in outside_brackets(run, "[=,;]")]


def _fits(name: str, stem: str, asked: list[str]) -> bool:
    """Whether a name is neither a part of a formula that is asked for, nor another member of its sequence."""
    members = [found for text in asked if (found := _NAME.fullmatch(spelt(text))) and found[1] == stem]
    if members:
        return name == stem or not all(re.search(r"\d", member[0]) for member in members)
    compounds = (text for text in asked if not _NAME.fullmatch(spelt(text)) and called(text)[0] != name)
    stems = {found[1] for text in compounds for letter in letters_in(text) if (found := _NAME.fullmatch(letter))}
    return stems.isdisjoint({"beta", "L"} if stem in ("beta", "L") else {stem})


def _is_the_derivative(found: Derivative, head: str, prompt: str, variables: tuple[str, ...]) -> bool:
    """Whether it has the order that is asked for, and is taken by the right variables."""
    by = sorted(map(spelt, found.by))
    for text in _asked(prompt):
        if (wanted := derivative_named(text, variables)) and wanted.order:
            others = set(re.findall(r"[fFJL]", head)) - set(text)
            own = sorted(map(spelt, wanted.by)) or ([spelt(wanted.at)] * wanted.order if by else [])
            is_single = bool(by) and not wanted.by and len(set(variables) - {"y"}) == 1
            return found.order == wanted.order and not others and (by == own or is_single)
    noun = _noun(prompt)
    order = next((order for order, words in _ORDERS if re.search(words, noun or prompt.lower())), 0)
    if "partial" in noun and "∇" in head and not by:
        return False
    return found.order == order and (not _by(prompt) or set(by) <= _by(prompt))


def _is_the_noun(label: str, prompt: str) -> bool:
    """Whether words are those of the request, and leave out none that changes the quantity."""
    initials = "".join(word[0] for word in re.sub(r"^the ", "", _noun(prompt)).split()).upper()
    if label == initials or re.search(rf"{_VERB} the {re.escape(label)} (?:{_PREPOSITIONS})\b", prompt):
        return True
    words = re.sub(r"(?i)\b(?:number|value) of\b", "", label).split()
    stems = [spelt(word).replace("iz", "is")[:6] for word in words]
    request = spelt(re.split(r"(?<=\s)(?:given|where|if|when)\b", _request(prompt))[0])
    noun, request = (text.replace("iz", "is") for text in (spelt(_noun(prompt)) or request, request))
    if any(word not in label.lower() for word in re.findall(_CHANGES, _noun(prompt))):
        return False
    if re.search("imi[sz]er", _noun(prompt)) and re.search(
        r"(?i)\b(?:min|max)\w*(?<!er) +(?:of )?(?:f|value)\b", label
    ):
        return False
    if re.search("imi[sz]er", label) and re.search(_EXTREME, _noun(prompt)):
        return False
    return all(stem in request for stem in stems) and (not any(stems) or any(s and s in noun for s in stems))


def _noun(prompt: str) -> str:
    """The words for what is asked, without those that say of what, where or when."""
    *before, request = re.split(rf"\b(?:{_VERB}|(?i:how many))\b", prompt.replace("w.r.t.", "by"), maxsplit=1)
    request = request if before else re.split(r"[.?]\s+(?=\S)", request)[-1]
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
    return not is_given or (name == stem and stem in map(spelt, re.findall(_ALONE, prompt)))


def _is_the_other_end(name: str, prompt: str) -> bool:
    """As `x_max` is, where a minimiser is asked for."""
    ends = (("min", "minim|smallest|least"), ("max", "maxim|largest|greatest"))
    asked = {end for end, words in ends if re.search(words, _noun(prompt))}
    return bool(asked) and name.endswith(("min", "max")) and name[-3:] not in asked


def _by(prompt: str) -> set[str]:
    """The variables by which it asks to differentiate, if it says."""
    return set(map(spelt, re.findall(r"(?:\bby|respect to|\bin|\bw\.?r\.?t\.?) [`$]?\\?(\w+)", prompt))) & letters_in(
        prompt
    )


def _is_point(arguments: str, prompt: str) -> bool:
    return bool(re.search(rf"at(?:[\w,]+=)?{re.escape(_squeezed(arguments))}(?!\d|[.,/]\d)", _squeezed(prompt)))


def names_a_point(label: Label, prompt: str, coordinates: Collection[str]) -> bool:
    """A vector may go by any letter. One number may not go by a letter that the prompt has for something else."""
    if _is_the_other_end(label.text, prompt):
        return False
    return len(coordinates) > 1 or label.text[0] in map(spelt, coordinates) or label.text not in letters_in(prompt)


def is_an_update(prompt: str) -> bool:
    """Whether it asks for the next value of a variable, which may keep its name: `w = w - eta*g`."""
    return bool(re.search(_UPDATE, _noun(prompt)))


def may_be_transposed(prompt: str) -> bool:
    """Whether it asks for derivatives, which books lay out in two ways."""
    return bool(re.search(r"jacobi|gradient|derivative|differentiate|∂|∇", prompt, re.IGNORECASE))


def is_copied(result: str, prompt: str) -> bool:
    """Whether a result, unless it is a bare number or name, stands in the prompt."""
    formula = _squeezed(result)
    return not re.fullmatch(r"-?[\d.,\[\]-]+|-?\d*[A-Za-z]", formula) and formula in _squeezed(prompt)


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
