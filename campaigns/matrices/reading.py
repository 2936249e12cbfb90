"""What is printed, in plain text or in LaTeX, reads back as itself; and `on` binds what is decided."""

import re

from sympy import Matrix

import symgd as sg
from campaigns.matrices.formulas import FUNCTIONS, SHAPES, SIZES, differ, formula, values

# In each pattern, a letter in braces is a smaller formula: a, b of the same shape, s a scalar, u, v columns, and so on.
ANY = (
    *(pattern.replace("{}", "{a}") for pattern in FUNCTIONS),
    *(
        "relu({a})",
        "abs({a})",
        "min(relu({a}), 1/7)",
        "max({a}, {b} + 1/7)",
        "sqrt(relu({a} - 1/7))",
        "sign({a} - 1/7)",
    ),
    *("Heaviside({a} - 1/7, 1)", "2*3.^{a}", "{a}.^3", "2*5^(1/2)*{a}", "{a} .* {b}", "{a} - 2 {b}", "{a} + 1", "-{a}"),
    *(
        "{a} ./ (2 + {b}.^2)",
        "{s} * {a}",
        "{a}/(1 + {s}^2)",
        "c^d * {a}",
        "2^{s} * {a}",
        "(1 + {a}.^2).^c",
        "{l} * {r}",
    ),
    *("{l} * {r}", "{l} * {r}", "Piecewise(({a}, {b} > 1/7), (log(1 + {b}.^2), True))", "exp({a}).^2", "{a}/n"),
)
SCALAR = (
    *("sum({u})", "mean({m})", "||{u}||", "||{u}||_1", "tr({m})", "det({m})", "||{m}||_F", "logsumexp({u})"),
    *("sum_i sum_j sin({u}_i*{v}_j*{m}_{{i, j}})", "sum_i sum_j sum_l cos(w_i*{u}_j*{v}_l)", "{u}' * {m} * {v}"),
)
SQUARE = ("diag({u})", "{m}^2", "inv({m} + 9 I)", "{m} + {s} * I", "I .* {m}", "I ./ (1 + {m}.^2)", "I_d", "c I_d + 1")
COLUMN = ("softmax({u})", "diag({m})", "1_d", "{u} + {s}", "sum_i {u}_i e_i", "r'", "(r * {m})'")


def notation(rng, rows, columns, depth):
    """Text of the given shape, in all that the reader knows."""
    if depth == 0:
        return formula(rng, rows, columns, 0, rng.choice("wwA"))[0]
    own = {"11": SCALAR, "dd": SQUARE, "d1": COLUMN}.get(rows + columns, ANY)
    pattern, inner = rng.choice(rng.choice([ANY, own])), rng.choice("nd")
    sides = dict.fromkeys("ab", rows + columns) | {"s": "11", "u": "d1", "v": "d1", "m": "dd"}
    sides |= {"l": rows + inner, "r": inner + columns}
    parts = {k: f"({notation(rng, *sides[k], depth - 1)})" for k in sides if f"{{{k}}}" in pattern}
    return pattern.format(**parts)


NAMES = ("c", "c", "T", "sigma", "lam", "eta_0", "step", "k", "i")
"""Other names for the scalar, some of which a printer could take for its own signs."""


def printing(rng, ledger):
    rows, columns = rng.choice(["11", "11", "d1", "1n", "dd", "nd"])
    text, variable = notation(rng, rows, columns, rng.choice([1, 2, 2, 3])), rng.choice("wwA")
    at, name = values(rng, rng.choice(SIZES)), rng.choice(NAMES[: -1 if "sum" in text or "mean" in text else None])
    at |= {name: at.pop("c"), "r": at["b"].T / 2}
    shapes = {name if key == "c" else key: shape for key, shape in SHAPES.items()} | {"r": "1 x d"}
    text = re.sub(r"\bc\b", name, text.replace("^T", "'"))
    made = [ledger.call(sg.parse, text, shapes=shapes, may_refuse=sg.InputError)]
    calls = [] if rows + columns != "11" else [sg.gradient, sg.hessian] if variable == "w" else [sg.gradient]
    made += [ledger.call(call, text, variables=variable, shapes=shapes) for call in calls]
    for expression in made:
        try:
            value = Matrix([expression.at(at)])
        except (sg.DomainError, sg.Undecided):  # The point is on a kink.
            continue
        for shown in (str(expression), expression._repr_latex_()):
            try:
                back = Matrix([sg.parse(shown, shapes=shapes).at(at)])
            except sg.LimitError:
                ledger.count("refused")
            except sg.InputError as error:
                # A multiple of I alone takes its size from what it is compared with.
                is_bare = "identity a size" in str(error) and sg.check_equal(expression, shown).status == "proved"
                ledger.require(is_bare, f"{shown} cannot be read: {error}")
            else:
                ledger.count("compared")
                is_same = value.is_zero_matrix if back == Matrix([0]) else back.shape == value.shape
                ledger.require(is_same and not differ(back, value[: len(back)]), f"{shown} reads as another formula")


# Each pair is equal where `on` holds, and not where its neighbour does.
CLAIMS = (
    ("{u}^T {u}", "{u} {u}^T", "d = 1", "d <= 2"),
    ("{a} A - A {a}", "0", "d < 2", "d >= 1"),
    ("det({a})", "tr({a})", "d = 1", "d = 2"),
    ("det(-{a})", "det({a})", "d = 2", "d = 3"),
    ("det(c {a})", "c^d det({a})", "c < 0", None),
    ("det(c {a})", "abs(c)^d det({a})", "c > 0", "c < 0"),
    ("abs(c) {u}", "c {u}", "c >= 0", "c > -1"),
    ("n {u}", "3 {u}", "n = 3", "n >= 3"),
    ("c^n {u}", "abs(c)^n {u}", "n = 2", "n = 3"),
)


def restrictions(rng, ledger):
    parts = {"a": rng.choice(["A^T", "(A + S)", "(X^T Y)"]), "u": rng.choice(["w", "(A w + b)", "(X^T y)", "sin(w)"])}
    left, right, *regions = rng.choice(CLAIMS)
    for on, truth in zip(regions, (True, False), strict=True):
        if on is not None:
            sides = left.format(**parts), right.format(**parts)
            ledger.expect(ledger.ask(sg.check_equal, *sides, shapes=SHAPES, on=on), truth)
    on, at = rng.choice(["c > 1", "d >= 4", "c < -1", "n > 3"]), values(rng, rng.choice(SIZES))
    call, text = rng.choice([sg.gradient, sg.hessian]), "c ||X w||^2"
    ledger.call(call, text, at, variables="w", shapes=SHAPES, on=on, may_refuse=sg.DomainError)
    ledger.require(False, "the point is outside `on`")
