"""Random formulas in matrices, written out at small sizes by SymPy's explicit matrices, against the scalar calculus."""

import random

import pytest
import sympy

import symgd as sg
from symgd.core.domain import Domain
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.workers import inline
from symgd.kernel.matrices.normal import Algebra

SIDES = {"X": "nd", "Y": "nd", "A": "dd", "S": "dd", "w": "d1", "b": "d1", "y": "n1", "c": "11"}
SHAPES = {name: " x ".join(sides) for name, sides in SIDES.items()} | {"S": "d x d symmetric"}
SIZES = [{"n": 1, "d": 2}, {"n": 3, "d": 2}, {"n": 2, "d": 3}]
FUNCTIONS = {
    "sin({})": sympy.sin,
    "tanh({})": sympy.tanh,
    "sigmoid({})": lambda u: 1 / (1 + sympy.exp(-u)),
    "log(1 + exp({}))": lambda u: sympy.log(1 + sympy.exp(u)),
    "({}).^2": lambda u: u**2,
    "(1./(1 + ({}).^2))": lambda u: 1 / (1 + u**2),
}


def formula(rng, rows, columns, depth, variable):
    """Text of the given shape, and a function from explicit matrices to its value."""

    def sub(r, c):
        return formula(rng, r, c, depth - 1, variable)

    kind = rng.choice(["product"] * 4 + ["sum", "entrywise", "function", "scaled", "special", "special"])
    if depth <= 0:
        names = [name for name, sides in SIDES.items() if sides in (rows + columns, columns + rows)]
        if not names:
            return "(X Y^T)", lambda v: v["X"] * v["Y"].T
        name = variable if variable in names and rng.random() < 0.6 else rng.choice(names)
        if SIDES[name] == rows + columns and (rows != columns or rows == "1" or rng.random() < 0.5):
            return name, lambda v: v[name]
        return f"({name}^T)", lambda v: v[name].T
    if kind == "product":
        inner = rng.choice("nddd1")
        (a, f), (b, g) = sub(rows, inner), sub(inner, columns)
        return f"({a} * {b})", lambda v: f(v) * g(v)
    if kind == "special" and rows == columns == "1":
        side = rng.choice("nd")
        (a, f), (b, g) = sub(side, side), sub(side, "1")
        return rng.choice(
            [
                (f"tr({a})", lambda v: sympy.Matrix([f(v).trace()])),
                (f"||{a}||_F^2", lambda v: sympy.Matrix([sum(x**2 for x in f(v))])),
                (f"||{b}||^2", lambda v: g(v).T * g(v)),
                (f"(sum_i ({b})_i)", lambda v: sympy.Matrix([sum(g(v))])),
                (f"logsumexp({b})", lambda v: sympy.Matrix([sympy.log(sum(map(sympy.exp, g(v))))])),
            ]
        )
    if kind == "special" and rows == columns:
        a, f = formula(rng, rows, "1", 0, variable)
        if rng.random() < 0.5:
            return f"diag({a})", lambda v: sympy.diag(*f(v))
        return f"({a} {a}^T + 2 I)^-1", lambda v: (f(v) * f(v).T + 2 * sympy.eye(f(v).rows)).inv("LU")
    (a, f), (b, g) = sub(rows, columns), sub(rows, columns)
    if kind == "sum":
        return f"({a} - 2 {b})", lambda v: f(v) - 2 * g(v)
    if kind == "entrywise":
        return f"({a} .* {b})", lambda v: f(v).multiply_elementwise(g(v))
    if kind == "scaled":
        return f"(c/3 * {a})", lambda v: v["c"][0] / 3 * f(v)
    pattern = rng.choice(list(FUNCTIONS))
    return pattern.format(a), lambda v: f(v).applyfunc(FUNCTIONS[pattern])


def values(rng, sizes):
    sizes = sizes | {"1": 1}
    found = {
        name: sympy.Matrix(sizes[r], sizes[c], lambda i, j: sympy.Rational(rng.choice([-2, -1, 1, 2, 3]), 3))
        for name, (r, c) in SIDES.items()
    }
    return found | {"S": found["S"] + found["S"].T}


def case(seed):
    rng = random.Random(seed)
    variable = rng.choice("wwwA")
    while True:
        text, explicit = formula(rng, "1", "1", 3, variable)
        if variable in text and len(text) < 130:
            return rng, text, explicit, variable


def assert_close(found, expected, context):
    difference = sympy.Matrix([found]) - sympy.Matrix([expected])
    assert all(abs(x.evalf(30)) < 1e-20 for x in difference), context


@pytest.mark.parametrize("seed", range(24))
def test_derivatives_agree_with_the_scalar_calculus(seed):
    rng, text, explicit, variable = case(seed)
    gradient = sg.gradient(text, variables=variable, shapes=SHAPES)
    for sizes in SIZES:
        at = values(rng, sizes)
        names = sympy.symbols(f"u:{len(at[variable])}")
        scalar = explicit(at | {variable: sympy.Matrix(*at[variable].shape, names)})[0]
        where = {"variables": names, "at": list(at[variable])}
        assert_close(gradient.at(at).reshape(len(names), 1), sg.gradient(scalar, **where), text)
        if variable == "w" and sizes is SIZES[1]:
            assert_close(sg.hessian(text, at, variables="w", shapes=SHAPES), sg.hessian(scalar, **where), text)


@pytest.mark.parametrize("seed", range(100, 140))
def test_printing_and_the_normal_form_keep_the_value(seed):
    rng, text, explicit, variable = case(seed)
    at = values(rng, rng.choice(SIZES))
    function = sg.parse(text, shapes=SHAPES)
    assert_close(function.at(at), explicit(at)[0], text)
    for expression in (function, sg.gradient(text, variables=variable, shapes=SHAPES)):
        value, shape = expression.at(at), expression.formula.shape
        normal = MatrixFormula(Algebra(Domain()).normal(expression.formula.term), shape)
        assert_close(sg.MatrixExpression(normal, expression.shapes).at(at), value, text)
        with inline():
            assert sg.check_equal(expression, str(expression)).status == "proved", (text, expression)


@pytest.mark.parametrize("seed", range(200, 216))
def test_curvature_for_all_sizes_agrees_with_the_hessian_at_one(seed):
    rng = random.Random(seed)
    (inner, explicit), (outer, function) = formula(rng, "n", "1", 1, "w"), rng.choice(list(FUNCTIONS.items()))
    text = f"sum({outer.format(f'X w + {inner}')})"
    with inline():
        verdict = sg.check_convex(text, variables="w", shapes=SHAPES)
    at, names = values(rng, SIZES[1]), sympy.symbols("u:2")
    moving = at | {"w": sympy.Matrix(names)}
    scalar = sum(map(function, moving["X"] * moving["w"] + explicit(moving)))
    if verdict.status == "proved":
        hessian = sg.hessian(scalar, variables=names, at=list(at["w"])).evalf(30)
        assert hessian.trace() > -1e-20 and hessian.det() > -1e-20, text
    else:
        f, (a, b) = sg.parse(text, shapes=SHAPES), verdict.witness.points
        assert (2 * f.at({name: (a[name] + b[name]) / 2 for name in a}) - f.at(a) - f.at(b)).evalf(30) > 0, text
