"""Random formulas in matrices, written out at small sizes by SymPy's explicit matrices, against the scalar calculus."""

import random

import pytest
import sympy

import symgd as sg
from campaigns.matrices.formulas import FUNCTIONS, SHAPES, SIZES, formula, values
from symgd.algebra.matrices.normal import Algebra
from symgd.core.domain import Domain
from symgd.core.matrices.shapes import MatrixFormula
from symgd.core.workers import inline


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
