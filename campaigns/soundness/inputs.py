"""What a user hands over: floats, exponents, assumptions, notation and tiny numbers. Each truth is by construction."""

import math
from fractions import Fraction

import mpmath
import sympy

import symgd as sg

x = sympy.Symbol("x")
KINDS = ("rational", "irrational", "integer", "even", "odd", "prime", "composite", "transcendental", "algebraic")
VALUES = ("0", "1", "2", "3", "4", "9", "1/2", "-5/3", "sqrt(2)", "1 - sqrt(3)", "pi")
VECTORS = (
    "{0}^T {1}",
    "{0}^T A {0}",
    "({0} - {1})^T ({0} - {1})",
    "({0} - 1)^T {1}",
    "(1 - {1})^T log({0})",
    "({0}/n)^T {1}",
    "L({0})",
    "{0}[i]",
    "{0}^{{(i)}}",
    "{0}ᵀ{1}",
    "{0}'{1}",
    "‖{0}‖",
    "norm({0} - {1})^2",
    r"\lVert {0} \rVert_1",
    "<{0}, {1}>",
    "{0} @ {1}",
    r"\vec{{{0}}} \cdot \vec{{{1}}}",
)


def _whole(choices, low, high):
    return choices.pick(range(low, high + 1))


def rounded_floats(choices, ledger):
    """β is exactly p/q, so a float read a hair too low or too high changes the verdict."""
    beta = Fraction(_whole(choices, 1, 99), _whole(choices, 1, 99))
    f, below = f"({beta})*x^2/2", math.ceil(beta * 10**4) - 1
    ledger.expect(ledger.ask(sg.check_smooth, f, float(beta)), True)
    ledger.expect(ledger.ask(sg.check_smooth, f, below / 10**4), False)
    ledger.expect(ledger.ask(sg.check_descent_lemma, f, step=float(1 / beta)), True)
    ledger.expect(ledger.ask(sg.check, f"x <= {beta}", on={"x": (0, float(beta))}), True)
    ledger.expect(ledger.ask(sg.check_equal, f, float(beta / 2) * x**2), True)


def whole_exponents(choices, ledger):
    k, shift = _whole(choices, 2, 7), _whole(choices, -3, 3)
    if choices.pick((True, False)):
        options = {"parameters": "n", "on": f"n = {k}"}
    else:
        options = {"parameters": [sympy.Symbol("n", positive=True, **{"odd" if k % 2 else "even": True})]}
    base = f"(x - ({shift}))"
    ledger.expect(ledger.ask(sg.check, f"{base}^n >= 0", **options), k % 2 == 0)
    ledger.expect(ledger.ask(sg.check_convex, f"{base}^n", **options), k % 2 == 0)
    ledger.expect(ledger.ask(sg.check_equal, f"{base}^n", f"abs({base})^n", **options), k % 2 == 0)
    ledger.expect(ledger.ask(sg.check, f"{base}^(m + n) >= 0", on=f"m + n = {k}"), k % 2 == 0)


def assumptions(choices, ledger):
    """SymPy says whether the witness is of the kind that the symbol assumes."""
    kind, value = choices.pick(KINDS), choices.pick(VALUES)
    relation = choices.pick(("!=", ">", "<"))
    verdict = ledger.ask(sg.check, f"h {relation} {value}", variables=[sympy.Symbol("h", real=True, **{kind: True})])
    for point in verdict.witness.points if verdict.witness else ():
        ledger.require(getattr(point["h"], f"is_{kind}") is not False, f"{point['h']} is not {kind}")
    if relation == "!=" and getattr(sympy.sympify(value), f"is_{kind}"):
        ledger.expect(verdict, False)


def other_readings(choices, ledger):
    """Vector notation without shapes, an equation number and TeX's one-digit scripts may not be read as they stand."""
    digits, gap = f"{_whole(choices, 2, 9)}{_whole(choices, 2, 9)}", choices.pick((" ", "    ", r" \qquad "))
    vector = choices.pick(VECTORS).format(choices.pick("wxa"), choices.pick("yv"))
    cases = (
        (sg.parse, choices.pick(("{}", "{}/2", "exp({})")).format(vector)),
        (sg.parse, "\\" + choices.pick(("sin^", "cos^", "tan^", "log_")) + digits + "x"),
        (sg.check, f"x^2 + 2 >= 1{gap}({_whole(choices, 2, 30)})"),
    )
    function, text = choices.pick(cases)
    found = ledger.call(_read_or_none, function.__name__, text, prefix="inputs")
    ledger.count("compared")
    ledger.require(found is None, f"it was read as {found}")


def _read_or_none(name, text):
    try:
        return getattr(sg, name)(text)
    except sg.ParseError:
        return None


def tiny_values(choices, ledger):
    """Digits that cancellation would hide, and powers that SymPy would write with a huge integer."""
    k, c = _whole(choices, 20, 120), _whole(choices, 1, 9)
    expansion = sg.taylor(f"x^2 + {c}*sin(x)/10^{k}", -1, 0)
    found = ledger.call(expansion.intermediate_point, 1, prefix=f"sg.taylor('{expansion.objective.term}', -1, 0)")
    power, at = _whole(choices, 1001, 9999) / 10**4, _whole(choices, 1000, 9999) / 400
    with mpmath.workdps(40):
        # 2z + ε·cos(z) = ε·sin(1), so z is ε·(sin(1) - 1)/2 to 40 digits.
        expected = c * (mpmath.sin(1) - 1) / 2 / mpmath.mpf(10) ** k
        ledger.count("compared")
        ledger.require(abs(mpmath.mpf(str(found)) / expected - 1) < 1e-30, f"{found}, not {expected}")
    slope = ledger.call(sg.gradient, f"x^{power}", at=at)[0]
    ledger.count("compared")
    ledger.require(len(str(slope)) < 500, "the value is too long to read")
    ledger.require(abs(float(slope) / (power * at ** (power - 1)) - 1) < 1e-9, f"{slope}")
