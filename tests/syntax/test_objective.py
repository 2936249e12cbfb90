"""Objectives, their domains and points, statements and numbers."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction

import gmpy2
import mpmath
import numpy as np
import pytest
import sympy

import symgd as sg
from symgd.core.terms import num, var
from symgd.inputs.objective import as_objective
from symgd.inputs.reading import read_array, read_statement
from symgd.inputs.values import constant
from symgd.strategies.functions import Function

x, y = sympy.symbols("x y")


def test_default_variables_are_the_names_as_written_in_natural_order():
    assert sg.Objective("x10 + x2 + a*x1 + z - z", parameters="a").variables == ("x1", "x2", "x10", "z")


@pytest.mark.parametrize(
    ("f", "domain"),
    [("x/x", "x != 0"), ("exp(log(x))", "x > 0"), ("sqrt(x)^2", "x >= 0"), ("0*log(x)", "x > 0")],
)
def test_the_domain_is_that_of_the_formula_as_written(f, domain):
    assert str(sg.Objective(f).domain) == domain


@pytest.mark.parametrize(
    ("on", "shown"),
    [
        ({"x": (0, "1/2")}, "0 <= x <= 1/2"),
        ({x: [0.1, math.inf], "y": ("-oo", sympy.pi)}, "x >= 1/10, y <= pi"),
        ({"x": sympy.Interval.Lopen(0, 1), "y": (None, sympy.oo)}, "0 < x <= 1"),
        ({"x": np.array([-1, 1])}, "-1 <= x <= 1"),
        ("x > 0, -1 <= y <= 1", "x > 0, -1 <= y <= 1"),
        ("x ∈ [0, 1), y in (-∞, 2]", "0 <= x < 1, y <= 2"),
        (r"x \in \mathbb{R}, y \geq 0", "y >= 0"),
        ("x, y > 0", "x > 0, y > 0"),
        ("x > 0 and |y - 1| ≤ 2", "x > 0, -1 <= y <= 3"),
        ("x + y <= 1; x in R", "x + y <= 1"),
        (["x > 0", y <= 1], "x > 0, y <= 1"),
        ((x > 0) & (y < 1), "x > 0, y < 1"),
    ],
)
def test_on(on, shown):
    assert str(sg.Objective("x + y", on=on).on) == shown


def test_an_end_where_the_formula_is_undefined_is_left_out():
    assert str(sg.Objective("log(x)", on=(0, 1)).domain) == "0 < x <= 1"


def test_a_name_in_a_bound_becomes_a_parameter():
    f = sg.Objective("eta^2", on="0 < eta <= 1/beta, beta > 0")
    assert (f.variables, f.parameters) == (("eta",), ("beta",))


@pytest.mark.parametrize(
    ("on", "error", "words"),
    [
        ("z > 0", sg.InputError, "restricts z"),
        ({"X": (0, 1)}, sg.InputError, "restricts X"),
        ({"x": (1, 0)}, sg.DomainError, "empty"),
        ({"x": ("oo", 0)}, sg.DomainError, "empty"),
        ("x > 1, x < 1", sg.DomainError, "empty"),
        ({"x": 3}, sg.InputError, "pair"),
        ({"x": (0, math.nan)}, sg.InputError, "finite"),
        ((0, 1), sg.InputError, "which name"),
        ("0 <= x, y <= 1", sg.AmbiguousInput, "0 <= y <= 1"),
        ("x < 0 or x > 1", sg.ParseError, "in turn"),
        ("x", sg.ParseError, "comparison"),
    ],
)
def test_a_bad_region(on, error, words):
    with pytest.raises(error, match=words):
        sg.Objective("x + y", on=on)


def test_symbols_are_the_callers_and_their_assumptions_narrow_the_domain():
    p, weight = sympy.Symbol("p", positive=True), sympy.Symbol("lambda", nonnegative=True)
    f = sg.Objective(weight * p**2, variables="p", parameters="lam")
    assert f.expression == weight * p**2
    assert str(f.on) == "lam >= 0, p > 0"
    assert f.to_sympy(f.read("λp").term) == weight * p


@pytest.mark.parametrize(
    ("f", "options"),
    [
        (x + sympy.Symbol("x", real=True), {}),
        (x + y, {"variables": "x"}),
        ("x", {"variables": "x", "parameters": "x"}),
        ("x1", {"variables": "x1 x_1"}),
        ("x", {"variables": "2x"}),
        ("[x, y]", {}),
        (x > 0, {}),
        (lambda x: x, {}),
        (None, {}),
        (sympy.Symbol("z", imaginary=True), {}),
        (x**10**6, {}),
    ],
)
def test_a_bad_objective(f, options):
    with pytest.raises(sg.InputError):
        sg.Objective(f, **options)


def test_an_objective_is_a_frozen_value_that_can_be_narrowed():
    f = sg.Objective("a*log(x)", parameters="a", on="a > 0, x <= 3")
    assert pickle.loads(pickle.dumps(f)) == f and as_objective(f) is f
    assert str(as_objective(f, on="x <= 5").domain) == "a > 0, 0 < x <= 5"
    assert as_objective(f, variables="a").parameters == ("x",)
    with pytest.raises(AttributeError):
        f.variables = ()


@pytest.mark.parametrize(
    "point",
    [
        [0.1, 2],
        "0.1, 2",
        "(1/10, 2)",
        "y = 2, x = 0.1",
        {x: "1e-1", "y": 2},
        np.array([0.1, 2]),
        sympy.Matrix([0.1, 2]),
    ],
)
def test_points(point):
    assert sg.Objective("x + y").point(point) == {"x": num(1) / 10, "y": num(2)}


@pytest.mark.parametrize(
    "point", [1, [1, 2, 3], {"x": 1}, {"x": 1, "y": 2, "z": 3}, ["x", 1], [1, math.inf], None, "x=1, x=2"]
)
def test_a_bad_point(point):
    with pytest.raises(sg.InputError):
        sg.Objective("x + y").point(point)


@pytest.mark.parametrize(
    "value",
    [
        0.1,
        "0.1",
        "1/10",
        Fraction(1, 10),
        Decimal("0.1"),
        sympy.Float(0.1),
        sympy.Rational(1, 10),
        np.float32(0.1),
        np.array(0.1),
    ],
)
def test_a_tenth(value):
    assert constant(value, "it").rational == Fraction(1, 10)


def test_multiprecision_numbers_are_exact():
    assert constant(mpmath.mpf(-0.75), "it").rational == constant(gmpy2.mpfr(-0.75), "it").rational == Fraction(-3, 4)
    assert constant(gmpy2.mpfr(0), "it").rational == 0


@pytest.mark.parametrize("value", [True, None, 1j, math.nan, mpmath.inf, sympy.oo, Decimal("NaN"), "x", x, [1]])
def test_what_is_not_a_number(value):
    with pytest.raises(sg.InputError, match="the step"):
        constant(value, "the step")


def test_statements():
    statement = read_statement("log(x) ≤ x - 1 < x = x", on="x < 9")
    assert [relation for _, relation, _ in statement.comparisons] == ["<=", "<", "=="]
    assert str(statement.scope.domain) == "0 < x < 9"
    assert read_statement(sympy.Ne(x, y)).comparisons == ((var("x"), "!=", var("y")),)
    for bad in ("x + 1", True, x):
        with pytest.raises(sg.InputError):
            read_statement(bad)


def test_arrays():
    shapes = [read_array(value).shape for value in (3, "x", "[x]", ["x", 1], [[x, 1]], np.eye(2), sympy.ones(2, 3))]
    assert shapes == [(), (), (1, 1), (2, 1), (1, 2), (2, 2), (2, 3)]
    for bad in ([], [[1, 2], [3]], [1, [2]]):
        with pytest.raises(sg.InputError):
            read_array(bad)


def test_the_values_of_parameters_are_never_dropped():
    with pytest.raises(sg.InputError, match='on="a = 2"'):
        sg.check_convex("a*x^2", parameters={"a": 2})
    assert sg.check_convex("a*x^2", parameters="a", on="a = 2").status == "proved"


def test_a_result_in_place_of_its_value_names_the_attribute():
    beta = sg.smoothness("x^2")
    with pytest.raises(sg.InputError, match=r"pass its \.exact"):
        sg.check_smooth("x^2", beta)
    with pytest.raises(sg.InputError, match=r"pass its \.f"):
        sg.check_convex(Function(x**2, (x,), convex=True))
