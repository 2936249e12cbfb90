"""A layout as LaTeX, which the reader takes back. HTML and the labels of plots are made from it.

Only letters, digits and the commands written here reach the output, so no name can bring in a command.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from symgd.printing import layout as lay
from symgd.printing.layout import CLOSING, Layout, bare
from symgd.printing.names import GREEK, name_parts
from symgd.printing.notation import notation

_LOOK_LATIN = "ΑΒΕΖΗΙΚΜΝΟΡΤΧο"
_LETTERS = {spelling: rf"\{name} " for x, name in GREEK.items() if x not in _LOOK_LATIN for spelling in (x, name)}
_LETTERS |= {"lam": r"\lambda ", "ell": r"\ell ", "oo": r"\infty "}
_SIGNS = {
    spelling: command
    for command, spellings in {
        **{r"\leq": "<= ≤", r"\geq": ">= ≥", r"\neq": "!= ≠", "=": "== =", r"\approx": "≈", r"\to": "→", r"\in": "∈"},
        **{r"\succeq": "⪰", r"\preceq": "⪯", r"\succ": "≻", r"\prec": "≺", r"\leftarrow": "←", r"\mapsto": "↦"},
        **{r"\cdot": "* ·", r"\times": "×", r"\odot": "⊙", r"\otimes": "⊗", r"\pm": "±", "*": "∗", r"\ldots": "…"},
        **{
            r"\nabla": "∇",
            r"\partial": "∂",
            r"\sum": "Σ ∑ sum",
            r"\infty": "∞",
            r"\mathbb{R}": "ℝ",
            r"\mathbb{E}": "𝔼",
        },
        **{r"\vert": "|", r"\Vert": "||", r"\{": "{", r"\}": "}", r"\%": "%", r"\surd": "√"},
        **{sign: sign for sign in "+-<>/()[]!,:;.'"},
    }.items()
    for spelling in spellings.split()
}
_FENCES = {"|": r"\vert ", "||": r"\Vert ", "<": r"\langle ", ">": r"\rangle ", "{": r"\{", "}": r"\}"}
_OPERATORS = {name: rf"\{name}" for name in "exp log ln sin cos tan sinh cosh tanh max min det inf sup lim".split()}  # noqa: SIM905
_OPERATORS |= {f"a{name}": rf"\arc{name}" for name in ("sin", "cos", "tan")} | {"trace": r"\operatorname{tr}"}
_OPERATORS |= {f"λ{end}": rf"\lambda_{{\{end}}}" for end in ("max", "min")}
_MARKS = {"^T": r"^\top", "'": r"^\top", "^-T": "^{-T}"}
_ENTRY = re.compile(r"(\w+)\[([0-9]+(?:, [0-9]+)?)\]")
"""The name of one entry of an array that is written out, such as `X[1, 2]`."""
_LIKE_FUNCTIONS = ("f", "g", "h", "F", "G", "H", "J", "L", "O", "o", "ell", "gamma", "Gamma", "sigma", "zeta", "Phi")
_TALL = (r"\frac", r"\begin", r"\sum")


def latex(layout: Layout, stacked: bool = True) -> str:
    r"""Unless `stacked`, a quotient keeps its slash, as suits an exponent.

    >>> print(latex(notation(["η/2·‖∇f(w*)‖² <= rate"])))
    \frac{\eta }{2} \cdot \left\Vert \nabla f (w^{*})\right\Vert ^{2} \leq \mathrm{rate}
    """
    kind, parts, value = layout
    match kind:
        case "name":
            return _name(value)
        case "number":
            digits, _, scale = value.replace(",", "{,}").lower().partition("e")
            return rf"{digits} \times " * (digits != "1") + f"10^{{{scale.lstrip('+')}}}" if scale else digits
        case "operator":
            return _OPERATORS.get(value) or rf"\operatorname{{{_safe(value)}}}"
        case "sign":
            return _SIGNS.get(value.strip()) or _text(value.strip())
        case "words":
            return _text(value)
        case "row":
            return _row(parts, stacked)
        case "sum":
            first, *rest = (_summand(part, stacked) for part in parts)
            return first + "".join(f" {text}" if text.startswith("-") else f" + {text}" for text in rest)
        case "minus":
            return "- " + _summand(parts[0], stacked)
        case "product":
            return _product(parts, value.strip(), stacked)
        case "quotient" if stacked and value == "/":  # A fraction of matrices would suggest an inverse.
            return rf"\frac{{{latex(bare(parts[0]))}}}{{{latex(bare(parts[1]))}}}"
        case "quotient":
            return (value if value == "/" else f" {value} ").join(_summand(part, stacked) for part in parts)
        case "power" if _is_circular(parts[0]) and parts[1].kind == "number" and value == "^":
            return _call(lay.power(parts[0].parts[0], parts[1]), parts[0].parts[1:], stacked)
        case "power":
            return f"{_base(parts[0], stacked)}{value}{{{_exponent(parts[1])}}}"
        case "exponential" if any(part.kind in ("exponential", "cases", "series") for part in parts[0].walk()):
            return _call(Layout("operator", (), "exp"), parts, stacked)
        case "exponential":
            return f"e^{{{latex(parts[0], False)}}}"
        case "transpose":
            return _base(parts[0], stacked) + _MARKS.get(value, "'" * len(value))
        case "subscript":
            base = r"\mathbf{1}" if parts[0] == lay.ONE else latex(parts[0], stacked)
            return (
                f"{{{base}}}" if "_" in base and parts[0].kind in ("name", "subscript") else base
            ) + f"_{{{latex(parts[1], False)}}}"
        case "group":
            return rf"\left({latex(parts[0], stacked)}\right)"
        case "fence":
            return _fenced(value, parts[0], stacked)
        case "call":
            return _call(parts[0], parts[1:], stacked)
        case "cases":
            tests = (r"\text{otherwise}" if p == lay.OTHERWISE else rf"\text{{if }} {latex(p)}" for p in parts[1::2])
            return _table("cases", zip(map(latex, parts[::2]), tests, strict=True))
        case "matrix":
            return _table("bmatrix", (map(latex, row.parts) for row in parts))
        case "series":
            below, above = (latex(part, False) for part in parts[:2])
            limits = f"_{{{below}}}" * bool(below) + f"^{{{above}}}" * bool(above)
            is_single = bare(parts[2]).kind in ("call", "fence", "power", "subscript")
            return rf"\{value}{limits} {latex(bare(parts[2]) if is_single else parts[2], stacked)}"
    return latex(parts[0], stacked)


def is_words(layout: Layout) -> bool:
    """Words, or a name that is made neither like a name nor like a formula, as a SymPy symbol's may be."""
    if layout.kind != "name" or name_parts(layout.value) or _ENTRY.fullmatch(layout.value):
        return layout.kind == "words"
    return not re.search(r"[-+*/^(]", layout.value) or bool(re.search(r"[\\$&#]", layout.value))


def _name(name: str) -> str:
    """One letter in italics, a Greek letter by its name, and any longer name whole and upright."""
    if entry := _ENTRY.fullmatch(name):
        return latex(lay.subscript(lay.name(entry[1]), lay.listed(map(lay.number, entry[2].split(", ")))))
    if not (found := name_parts(name)):
        return _text(name) if is_words(lay.name(name)) else latex(notation([name]))
    stem, scripts, mark = found
    below = ",".join(script if script.isdigit() else _stem(script) for script in scripts)
    return _stem(stem) + f"_{{{below}}}" * bool(below) + ("^{*}" if mark == "*" else mark)


def _stem(stem: str) -> str:
    return _LETTERS.get(stem) or (stem if len(stem) == 1 else rf"\mathrm{{{_safe(stem)}}}")


def _safe(word: str) -> str:
    return "".join(filter(str.isalnum, word))


def _text(words: str) -> str:
    """Characters that LaTeX would act on are given as their full-width twins, which every renderer leaves alone."""
    inert = re.sub(r"[\\{}$&#^_%~`<>|]", lambda found: chr(ord(found[0]) + 0xFEE0), words)
    return rf"\text{{{inert}}}" if words else ""


def _summand(part: Layout, stacked: bool) -> str:
    """Cases have no closing bracket, so whatever came next would seem to belong to them."""
    return latex(lay.group(part) if part.kind == "cases" else part, stacked)


def _row(parts: Sequence[Layout], stacked: bool) -> str:
    texts = []
    parts = [
        part.parts[0] if stacked and part.kind == "group" and bare(part).kind == "quotient" else part for part in parts
    ]
    for before, part, after in zip((lay.NOTHING, *parts), parts, (*parts[1:], lay.NOTHING), strict=False):
        follows_factor = before.kind not in ("sign", "words", "row", "operator") and part.kind not in ("sign", "words")
        texts += [_between(before, part)] * (follows_factor and part.kind != "fence")
        texts.append(latex(part, stacked) if after in (lay.NOTHING, lay.COMMA) else _summand(part, stacked))
    return " ".join(filter(None, map(str.strip, texts))).replace(" ,", ",")


def _product(parts: Sequence[Layout], times: str, stacked: bool) -> str:
    shown = _summand(parts[0], stacked)
    for before, part in pairwise(parts):
        is_flat = before.kind == "quotient" and not (stacked and before.value == "/")
        could_be_call = part.kind == "group" and before.kind == "name" and before.value in _LIKE_FUNCTIONS
        between = (
            _SIGNS[times]
            if times in ("⊙", "⊗")
            else r"\cdot"
            if is_flat or could_be_call or times == "·"
            else _between(before, part)
        )
        shown += (f" {between} " if between else " ") + _summand(part, stacked)
    return shown


def _between(before: Layout, after: Layout) -> str:
    """Factors touch, unless that would make one number or one word of them, or a transpose of a power."""
    first, last = _leading(after), _leading(before)
    is_raised_to_t = before.kind == "power" and before.parts[1] in (lay.name("t"), lay.name("T"))
    if first.kind in ("number", "minus") or (first.kind == "quotient" and before.kind == "number") or is_raised_to_t:
        return r"\cdot"
    return r"\," if any(p.kind == "name" and _name(p.value).startswith(r"\mathrm") for p in (first, last)) else ""


def _leading(part: Layout) -> Layout:
    is_compound = part.kind in ("power", "subscript", "transpose", "product", "spelt", "call")
    return _leading(part.parts[0]) if is_compound else part


def _base(part: Layout, stacked: bool) -> str:
    """What can take a superscript without a doubt about its reach."""
    shown = latex(part, stacked)
    is_root = part.kind == "call" and part.parts[0].value == "sqrt"
    if is_root or part.kind in ("group", "exponential", "cases") or (part.kind == "number" and "^" in shown):
        return _fenced("(", bare(part), stacked)
    return f"{{{shown}}}" if part.kind in ("power", "transpose") or shown.endswith(("^{*}", "'")) else shown


def _is_circular(part: Layout) -> bool:
    """Whether its square is written as sin²(x) is."""
    return part.kind == "call" and part.parts[0].value.removesuffix("h") in ("sin", "cos", "tan")


def _exponent(part: Layout) -> str:
    """Without its brackets, unless T would then be a transpose."""
    return "(T)" if part == lay.group(lay.name("T")) else latex(bare(part), False)


def _fenced(opening: str, inner: Layout, stacked: bool) -> str:
    """Bars always say which side they are on. Other brackets do where they must grow."""
    left, right = (_FENCES.get(mark, mark) for mark in (opening, CLOSING[opening]))
    shown = latex(inner, stacked)
    if opening == "|" and r"\vert" in shown:  # Without a gap, ||x| - 1| would begin like a norm.
        shown = rf"\,{shown}\,"
    grows = "|" in opening or any(tall in shown for tall in _TALL)
    return rf"\left{left}{shown}\right{right}" if grows else left + shown + right


def _call(function: Layout, arguments: Sequence[Layout], stacked: bool) -> str:
    if function.kind == "operator" and len(arguments) == 1 and function.value in ("sqrt", "abs"):
        (inner,) = arguments
        return rf"\sqrt{{{latex(inner, stacked)}}}" if function.value == "sqrt" else _fenced("|", inner, stacked)
    return latex(function) + _fenced("(", lay.listed(arguments), stacked)


def _table(environment: str, rows: Iterable[Iterable[str]]) -> str:
    body = r" \\ ".join(map(" & ".join, rows))
    return rf"\begin{{{environment}}} {body} \end{{{environment}}}"
