"""Inequalities, identities and derivatives."""

from fractions import Fraction

import sympy

import symgd as sg
from campaigns.soundness import oracles, questions
from campaigns.soundness.notation import latex, read, symbolic, typed, unicode
from campaigns.soundness.oracles import first_positive, floats, rough_sign, sign, summits
from campaigns.soundness.questions import LINE, exact, scope
from symgd.strategies.trees import Tree, call

ONE = Tree(Fraction(1))
# Each gives a left side that is never below its right side, and equals it where u = v = 0.
INEQUALITIES = (
    lambda u, v: (call("exp", u), u + 1),
    lambda u, v: (u**2 + v**2, u * v * 2),
    lambda u, v: (call("cos", u), ONE - u**2 / 2),
    lambda u, v: (call("abs", u), call("sin", u)),
    lambda u, v: (call("cosh", u), u**2 / 2 + 1),
    lambda u, v: (u**2, call("log", u**2 + 1)),
    lambda u, v: (call("abs", u) + call("abs", v), call("abs", u + v)),
    lambda u, v: (call("exp", u) + call("exp", v), call("exp", (u + v) / 2) * 2),
    lambda u, v: (call("softplus", u), call("log", 2) + u / 2),
    lambda u, v: (call("log", 2) + u / 2 + u**2 / 8, call("softplus", u)),
    lambda u, v: (call("abs", u), call("abs", call("tanh", u))),
    lambda u, v: (u**2, u * call("atan", u)),
    lambda u, v: (u**2 / 2 + 1, call("sqrt", u**2 + 1)),
    lambda u, v: (call("max", u, v), (u + v) / 2),
    lambda u, v: (ONE / 4, call("sigmoid", u) * (ONE - call("sigmoid", u))),
    lambda u, v: (u * call("erf", u), ONE * 0),
)
IDENTITIES = (
    lambda u, v: ((u + v) ** 2, u**2 + u * v * 2 + v**2),
    lambda u, v: (call("sin", u) ** 2 + call("cos", u) ** 2, ONE),
    lambda u, v: (call("sin", u + v), call("sin", u) * call("cos", v) + call("cos", u) * call("sin", v)),
    lambda u, v: (call("exp", u + v), call("exp", u) * call("exp", v)),
    lambda u, v: (call("sigmoid", u), (call("tanh", u / 2) + 1) / 2),
    lambda u, v: (call("softplus", u) - call("softplus", u * -1), u),
    lambda u, v: (call("cosh", u) ** 2 - call("sinh", u) ** 2, ONE),
    lambda u, v: (call("max", u, v), (u + v + call("abs", u - v)) / 2),
    lambda u, v: (call("sqrt", u**2), call("abs", u)),
    lambda u, v: (call("log", (u**2 + 1) * (v**2 + 2)), call("log", u**2 + 1) + call("log", v**2 + 2)),
    lambda u, v: (call("asinh", u), call("log", u + call("sqrt", u**2 + 1))),
    lambda u, v: (call("relu", u) - call("relu", u * -1), u),
    lambda u, v: (call("cos", u * 2), ONE - call("sin", u) ** 2 * 2),
    lambda u, v: (call("erf", u) + call("erfc", u), ONE),
)
# Each is an identity for some values, or wherever both sides are defined, and the oracles say whether that is all.
IMPOSTORS = (
    lambda u, v: (u, call("sqrt", u**2)),
    lambda u, v: (u, call("exp", call("log", u))),
    lambda u, v: (u, call("sqrt", u) ** 2),
    lambda u, v: (u, call("asin", call("sin", u))),
    lambda u, v: (u, call("atan", call("tan", u))),
    lambda u, v: (u + v, (u**2 - v**2) / (u - v)),
    lambda u, v: (call("log", u**2), call("log", u) * 2),
    lambda u, v: (call("sqrt", u * v), call("sqrt", u) * call("sqrt", v)),
    lambda u, v: (call("abs", u), (u**2) ** Fraction(1, 2)),
)
_RELATIONS = {str: (">=", ">"), unicode: ("≥", ">"), latex: (r"\geq", ">")}


def _substituted(tree, witness):
    """The value at a witness by SymPy's own substitution, as a user would check it."""
    try:
        value = symbolic(tree).xreplace({sympy.Symbol(name): x for name, x in witness.items()})
    except (AttributeError, TypeError, ValueError):  # SymPy fails at some poles.
        raise oracles.Unclear from None
    return read(value)


def _signs(gap, witness):
    value = _substituted(gap, witness)
    return sign(lambda at: at(gap, exact(witness))), sign(lambda at: at(value))


def _inequality(choices, ledger, left, right, box, truth=None, strict=False, total=True):
    write, gap = choices.pick(list(_RELATIONS)), left - right
    statement = f"{write(left)} {_RELATIONS[write][strict]} {write(right)}"
    verdict = ledger.ask(sg.check, statement, **scope(box), may_refuse=questions.refusals(total))
    ledger.expect(verdict, truth)
    if verdict.status == "proved":
        found = first_positive(lambda at, p: -at(gap, p), summits(lambda p: -floats(gap, p), box))
        ledger.require(found is None, f"it fails at {found}")
    elif verdict.status == "refuted":
        witness = verdict.witness.points[0]
        point = exact(witness)
        fails = oracles.is_inside(box, point) and oracles.is_defined(gap, point)
        fails = fails and max(_signs(gap, witness)) < strict
        ledger.require(fails, f"it does not fail at {witness}")


def known_inequalities(choices, ledger):
    variables = choices.pick(("x", "xy"))
    u, v = (Tree(name) * choices.weight() - choices.rational(-3, 3) for name in (variables[0], variables[-1]))
    theorem, plane = choices.pick(INEQUALITIES), dict.fromkeys(variables, LINE)
    left, right = theorem(u, v if len(variables) > 1 else u * -2)
    _inequality(choices, ledger, left, right, plane, True)
    if choices.one_in(3):
        _inequality(choices, ledger, left, right, plane, False, strict=True)
    else:
        _inequality(choices, ledger, left, right + choices.margin(), plane, False)
    left, right = theorem(*(questions.formula(choices, variables, choices.pick((1, 2))) for _ in "uv"))
    _inequality(
        choices, ledger, left + choices.margin() * choices.integer(0, 1), right, questions.box(choices, variables), True
    )


def random_inequalities(choices, ledger):
    """Two random sides, and then one side against a level just above or below the highest value that a search finds."""
    variables, total = questions.names(choices), not choices.one_in(3)
    f, g = (questions.formula(choices, variables, depth, total=total) for depth in (3, 1))
    box = questions.box(choices, variables)
    _inequality(choices, ledger, f, g, box, strict=choices.one_in(3), total=total)
    peaks = [point for (point,) in summits(lambda p: floats(f, p), box)]
    heights = []
    for peak in peaks:
        try:
            heights.append(oracles.precise(100)(f, peak))
        except (oracles.Undefined, oracles.Unclear):
            continue
    if heights and (not max(heights) or 1e-9 < abs(max(heights)) < 1e9):
        top = Fraction(oracles.precise(100).mp.nstr(max(heights), 45))
        _inequality(choices, ledger, Tree(top - choices.margin()), f, box, False, total=total)
        _inequality(choices, ledger, Tree(round(top, 3) + Fraction(1, 100)), f, box, total=total)


def _equality(choices, ledger, reference, answer, box, truth=None, total=True):
    pair = [typed(choices, side) for side in (reference, answer)]
    if choices.one_in(5):
        pair = [f"[x, {reference}]", rf"\begin{{pmatrix}} x \\ {latex(answer)} \end{{pmatrix}}"]
    verdict = ledger.ask(sg.check_equal, *pair, **scope(box), may_refuse=questions.refusals(total))
    ledger.expect(verdict, truth)
    gap = reference - answer
    if verdict.status == "proved":
        found = first_positive(lambda at, p: abs(at(gap, p)), summits(lambda p: abs(floats(gap, p)), box))
        ledger.require(found is None, f"they differ at {found}")
        for (point,) in summits(lambda p: 0 * floats(reference, p) + (floats(answer, p) != floats(answer, p)), box):
            is_missing = oracles.is_defined(reference, point) and not oracles.is_defined(answer, point)
            ledger.require(not is_missing, f"the answer is undefined at {point}")
    elif verdict.status == "refuted":
        witness = verdict.witness.points[0]
        point = exact(witness)
        differ = oracles.is_inside(box, point) and oracles.is_defined(reference, point)
        if differ and oracles.is_defined(answer, point) and oracles.is_defined(_substituted(answer, witness), {}):
            differ = all(_signs(gap, witness))
        ledger.require(differ, f"they do not differ at {witness}")


def identities(choices, ledger):
    variables = questions.names(choices)
    u, v = (questions.formula(choices, variables, choices.pick((1, 2))) for _ in "uv")
    (reference, answer), box = choices.pick(IDENTITIES)(u, v), questions.box(choices, variables)
    _equality(choices, ledger, reference, answer, box, True)
    low, high = box["x"]
    place = read((low if low.is_finite else high - 1 if high.is_finite else 0) + sympy.Rational(1, 13))
    narrow = call("relu", Tree(choices.margin()) - call("abs", Tree("x") - place))
    _equality(choices, ledger, reference, answer + choices.pick((choices.margin(), narrow)), box, False)
    _equality(choices, ledger, *choices.pick(IMPOSTORS)(u, v), box, total=False)


def derivatives(choices, ledger):
    """The gradient and the Hessian against differences."""
    f = questions.formula(choices, "xy", smooth=True)
    point, text = {name: choices.rational(-2, 2) for name in "xy"}, typed(choices, f)
    sources = [f]
    for function in (sg.gradient, sg.hessian):
        entries = list(map(read, ledger.call(function, text, variables="x y")))
        ledger.count("compared")
        for index, entry in enumerate(entries):
            source, name = sources[index // 2], "xy"[index % 2]
            gap = rough_sign(lambda at, e=entry, s=source, n=name: at(e, point) - at.slope(s, point, n))
            ledger.require(not gap, f"entry {index} differs from a difference quotient at {point}")
        sources = entries
