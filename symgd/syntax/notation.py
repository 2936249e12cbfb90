"""The spellings of each sign in plain text, Unicode and LaTeX."""

from __future__ import annotations

import unicodedata

from symgd.printing.names import GREEK, SPELLINGS

GREEK_NAMES = frozenset(GREEK.values()) | {"lam", "eps", "lamda", "lmbda", "ell"}
SAME_NAME = {"lambda": "lam", "lamda": "lam", "lmbda": "lam"} | {
    f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "kappa")
}

FUNCTIONS = (
    {spelling: atom.name for spelling, atom in SPELLINGS.items()}
    | {spelling.capitalize(): atom.name for spelling, atom in SPELLINGS.items()}
    | {name: name for name in ("Piecewise", "Matrix", "Rational", "Heaviside", "Eq", "Ne", "Lt", "Le", "Gt", "Ge")}
    | {name: name for name in ("And", "Or", "Not", "factorial", "cbrt", "pow", "coth", "csch", "norm", "dot")}
    | {name: name for name in ("sum", "mean", "trace", "diag", "inv", "det", "transpose", "softmax", "logsumexp")}
    | {name: name for name in ("acosh", "atanh", "log1p", "expm1", "CRootOf")}
    | {"arccosh": "acosh", "arcosh": "acosh", "arctanh": "atanh", "artanh": "atanh"}
    | {"eye": "eye", "ones": "ones", "outer": "outer", "kron": "kron"}
    | {"ReLU": "relu", "ReLu": "relu", "expit": "sigmoid", "cosec": "csc", "Sum": "sum", "lse": "logsumexp"}
    | {"tr": "trace", "Tr": "trace", "Trace": "trace", "Diag": "diag", "ImmutableMatrix": "Matrix"}
)
INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh", "cosh": "acosh", "tanh": "atanh"}
CONSTANTS = {"pi": "pi", "Pi": "pi", "e": "e", "E": "e", "oo": "oo", "inf": "oo", "infinity": "oo", "True": "True"}
CONSTANTS |= {"False": "False", "otherwise": "True", "else": "True"}
KEYWORDS = {"and": "AND", "or": "OR", "not": "NOT", "in": "IN", "grad": "GRAD", "hess": "GRAD", "nabla": "GRAD"}

_SIGNS = {
    ("SIGN", "+"): "+ ➕",
    ("SIGN", "-"): "- − – — ‐ ‑ ‒ ➖",
    ("TIMES", "*"): r"* · ⋅ ∙ • × ∗ ✕ ⨯ @ \cdot \times \ast \cdotp",
    ("TIMES", "/"): r"/ ÷ ∕ ⁄ ./ \div",
    ("TIMES", "⊙"): r"⊙ ∘ .* \odot \circ",
    ("TIMES", "⊗"): r"⊗ \otimes",
    ("CARET", "^"): "^ ˆ",
    ("CARET", ".^"): ".^",
    ("CARET", "**"): "**",
    ("UNDER", "_"): "_",
    ("BANG", "!"): "!",
    ("BANG", "+"): "_+ _{+}",
    ("PRIME", "'"): r"' ′ ’ .T ^\top ^{\top} ^\intercal ^{\intercal} ^⊤ ^{⊤} ⊤",
    ("COMMA", ","): ", 、",
    ("ROW", ";"): r"; \\ \cr",
    ("RELATION", "<"): r"< \lt",
    ("RELATION", ">"): r"> \gt",
    ("RELATION", "<="): r"<= ≤ ⩽ ≦ \le \leq \leqslant",
    ("RELATION", ">="): r">= ≥ ⩾ ≧ \ge \geq \geqslant",
    ("RELATION", "=="): "= ==",
    ("RELATION", "!="): r"!= ≠ \ne \neq",
    ("IN", "in"): r"∈ \in",
    ("AND", "&"): r"& && ∧ \land \wedge",
    ("OR", "or"): r"∨ \lor \vee",
    ("NOT", "not"): r"~ ¬ \neg \lnot",
    ("OPEN", "("): "(",
    ("OPEN", "["): r"[ 【 \lbrack",
    ("OPEN", "{"): "{",
    ("OPEN", r"\{"): r"\{ \lbrace",
    ("CLOSE", ")"): ")",
    ("CLOSE", "]"): r"] 】 \rbrack",
    ("CLOSE", "}"): "}",
    ("CLOSE", r"\}"): r"\} \rbrace",
    ("OPEN", "<"): r"⟨ 〈 〈 \langle \left<",
    ("CLOSE", ">"): r"⟩ 〉 〉 \rangle \right>",
    ("BAR", "|"): r"| ∣ \vert \mid",
    ("BAR", "‖"): r"‖ ∥ \| \Vert \parallel",
    ("OPEN", "|"): r"\lvert \left| \left\vert",
    ("CLOSE", "|"): r"\rvert \right| \right\vert",
    ("OPEN", "‖"): r"\lVert \left\| \left\Vert \left‖",
    ("CLOSE", "‖"): r"\rVert \right\| \right\Vert \right‖",
    ("FRAC", "frac"): r"\frac \dfrac \tfrac \cfrac \nicefrac",
    ("ROOT", "2"): r"√ \sqrt",
    ("ROOT", "3"): "∛",
    ("ROOT", "4"): "∜",
    ("SUM", "sum"): r"∑ \sum",
    ("SUM", "prod over"): r"∏ \prod",
    ("GRAD", "grad"): r"∇ \nabla",
    ("CONSTANT", "oo"): r"∞ \infty",
    ("CONSTANT", "R"): r"ℝ \R",
}
SIGNS = {spelling: token for token, spellings in _SIGNS.items() for spelling in spellings.split()}
_PROOF_SIGNS = {
    ("CONSTANT", "..."): r"... … ⋯ \dots \ldots \cdots",
    ("RELATION", "<="): r"⪯ ≼ \preceq",
    ("RELATION", ">="): r"⪰ ≽ \succeq",
    ("RELATION", "<"): r"≺ \prec",
    ("RELATION", ">"): r"≻ \succ",
    ("BAR", "|"): r"\middle| \middle\vert",
    **{("WORD", word): "\\" + word for word in ("sup", "inf", "arg", "argmin", "argmax", "E", "Var")},
    **{("WORD", word): "\\" + word for word in ("prox", "proj")},
}
PROOF_SIGNS = {spelling: token for token, spellings in _PROOF_SIGNS.items() for spelling in spellings.split()}
"""Those that only a proof has."""
DOTS = ("·", "⋅", "∙", "•", "@", r"\cdot")
"""The signs that make a dot product of two vectors."""
CLOSERS = {
    "(": ")",
    "[": "]",
    "{": "}",
    r"\{": r"\}",
    "<": ">",
    "|": "|",
    "‖": "‖",
    "matrix": "matrix",
    "cases": "cases",
}

LAYOUT = r"left|right|[bB]igg?[lrm]?|displaystyle|textstyle|limits|nolimits|q?quad|thinspace|enspace|space|rm|bf|it|sf"
"""LaTeX commands that only change the look."""
FONTS = r"math(?:rm|bf|it|sf|cal|bb|normal)|text(?:rm|bf|it|sf)?|operatorname|boldsymbol|bm|vec|mbox|boxed"
"""LaTeX commands that only change the look of their argument."""
ENVIRONMENTS = {f"{kind}matrix": "matrix" for kind in ("", "p", "b", "B", "small")}
ENVIRONMENTS |= {"array": "matrix", "cases": "cases", "dcases": "cases"}


def plain(character: str) -> tuple[str, str]:
    """A character without its styling, and `^`, `_` or `/` if it is raised, lowered or a fraction.

    NFKC alone would turn x² into x2.
    """
    if character.isascii() or character in SIGNS:
        return character, ""
    if unicodedata.category(character) == "Cf" and character not in "\u202d\u202e\u2062":
        return "", ""
    if character in "\u2062\u20d7":
        return " ", ""
    tag = unicodedata.decomposition(character).partition(">")[0]
    level = {"<super": "^", "<sub": "_", "<fraction": "/"}.get(tag, "")
    if level or tag in ("<font", "<wide", "<small", "<noBreak") or character in "µΩϵϑϕϱϰ" or character.isspace():
        return unicodedata.normalize("NFKC", character), level
    return character, ""
