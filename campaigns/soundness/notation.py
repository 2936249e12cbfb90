"""A tree in Unicode, LaTeX and SymPy, and back from SymPy."""

from fractions import Fraction
from functools import reduce

import sympy

from symgd.strategies.trees import Tree, call

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SIGNS = {"+": " + ", "-": " − ", "*": "·", "/": "/", "^": "^"}
_COMMANDS = {name: name for name in "exp log sin cos tan sinh cosh tanh sec csc cot max min".split()}  # noqa: SIM905
_COMMANDS |= {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "log2": "log_{2}", "log10": "log_{10}"}
_SYMPY = {
    "+": sympy.Add,
    "-": lambda a, b: a - b,
    "*": sympy.Mul,
    "/": lambda a, b: a / b,
    "^": sympy.Pow,
    "abs": lambda u: sympy.Abs(u, evaluate=False),
    "sign": lambda u: sympy.sign(u, evaluate=False),
    "max": lambda a, b: sympy.Max(a, b, evaluate=False),
    "min": lambda a, b: sympy.Min(a, b, evaluate=False),
    "relu": lambda u: sympy.Max(u, 0, evaluate=False),
    "sigmoid": lambda u: 1 / (1 + sympy.exp(-u)),
    "softplus": lambda u: sympy.log(1 + sympy.exp(u)),
    "log2": lambda u: sympy.log(u) / sympy.log(2),
    "log10": lambda u: sympy.log(u) / sympy.log(10),
    "Piecewise": lambda test, a, b: sympy.Piecewise((a, sympy.Ge(test, 0, evaluate=False)), (b, True), evaluate=False),
}


def unicode(tree):
    parts = list(map(unicode, tree.parts))
    if tree.head in _SIGNS:
        left, right = (f"({part})" if tree.loose(i) else part for i, part in enumerate(parts))
        exponent = tree.parts[1].head
        if tree.head == "^" and isinstance(exponent, Fraction) and exponent.denominator == 1:
            return left + str(exponent).translate(_RAISED)
        return left + _SIGNS[tree.head] + right
    if tree.head == "Piecewise":
        return "Piecewise(({1}, {0} ≥ 0), ({2}, True))".format(*parts)
    if tree.head == "abs" and "|" not in parts[0]:
        return f"|{parts[0]}|"
    if parts:
        return f"(√({parts[0]}))" if tree.head == "sqrt" else f"{tree.head}（{', '.join(parts)}）"
    return str(tree.head).replace("pi", "π").replace("-", "−")


def latex(tree):
    parts = list(map(latex, tree.parts))
    match tree.head:
        case Fraction(numerator=top, denominator=bottom):
            return str(top) if bottom == 1 else "-" * (top < 0) + rf"\frac{{{abs(top)}}}{{{bottom}}}"
        case "/":
            return r"\frac{{{}}}{{{}}}".format(*parts)
        case "+" | "-" | "*" | "^":
            left, right = (rf"\left({part}\right)" if tree.loose(i) else part for i, part in enumerate(parts))
            return (
                f"{left}^{{{parts[1]}}}" if tree.head == "^" else f"{left} {tree.head} {right}".replace("*", r"\cdot")
            )
        case "sqrt":
            return rf"\sqrt{{{parts[0]}}}"
        case "abs":
            return rf"\left|{parts[0]}\right|"
        case "Piecewise":
            return r"\begin{{cases}} {1} & {0} \geq 0 \\ {2} & \text{{otherwise}} \end{{cases}}".format(*parts)
    if not parts:
        return tree.head.replace("pi", r"\pi")
    name = "\\" + _COMMANDS.get(tree.head, f"operatorname{{{tree.head}}}")
    return rf"{name}\left({', '.join(parts)}\right)"


def typed(choices, tree):
    """Text in one of the three notations."""
    return choices.pick((str, str, unicode, latex))(tree)


def symbolic(tree):
    if isinstance(tree.head, Fraction):
        return sympy.Rational(tree.head)
    if not tree.parts:
        return sympy.pi if tree.head == "pi" else sympy.Symbol(tree.head)
    return (_SYMPY.get(tree.head) or getattr(sympy, tree.head))(*map(symbolic, tree.parts))


def read(expression):
    """A SymPy expression as a tree. An algebraic number becomes a leaf whose head is SymPy's own."""
    if expression.is_Rational:
        return Tree(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Symbol or expression is sympy.pi:
        return Tree(str(expression))
    if expression is sympy.E:
        return call("exp", 1)
    if isinstance(expression, sympy.CRootOf | sympy.Float):
        return Tree(expression)
    if isinstance(expression, sympy.Piecewise):
        result = Tree(Fraction(1)) / 0
        for value, test in reversed(expression.args):
            result = read(value) if test is sympy.true else _chosen(test, read(value), result)
        return result
    if expression.is_Atom or isinstance(expression, sympy.AccumBounds):
        return Tree(Fraction(1)) / 0
    if expression.is_Add:
        first, *rest = sorted(expression.args, key=lambda part: part.is_number)
        return reduce(lambda a, b: a - read(-b) if b.as_coeff_Mul()[0] < 0 else a + read(b), rest, read(first))
    head = {"Mul": "*", "Pow": "^"}.get(name := type(expression).__name__, name.lower())
    parts = list(map(read, expression.args))
    return call(head, *parts) if len(parts) == 1 else reduce(lambda a, b: call(head, a, b), parts)


def _chosen(test, then, otherwise):
    if test is sympy.false:
        return otherwise
    gap = read(test.lhs) - read(test.rhs)
    gap, strict = {"<=": (gap * -1, 0), "<": (gap, 1), ">=": (gap, 0), ">": (gap * -1, 1)}.get(
        test.rel_op, (call("abs", gap) * -1, test.rel_op == "!=")
    )
    return call("Piecewise", gap, otherwise, then) if strict else call("Piecewise", gap, then, otherwise)


def substituted(tree, values):
    if not tree.parts:
        return values.get(tree.head, tree)
    return Tree(tree.head, tuple(substituted(part, values) for part in tree.parts))


def heads(tree):
    return {tree.head}.union(*map(heads, tree.parts))
