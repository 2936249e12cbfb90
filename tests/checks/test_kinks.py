"""Derivatives exactly on kinks: the true one wherever it exists, and no number where it does not."""

import pytest
import sympy
from sympy import Matrix, Rational, nan

import symgd as sg

x, y, a, p, w, b = sympy.symbols("x y a p w b")
HALF, QUARTER = Rational(1, 2), Rational(1, 4)
ORIGIN = {x: 0, y: 0}
SINC = "Piecewise((sin(x)/x, x != 0), (1, True))"
SOFTPLUS = "max(x + y, 0) + log(1 + exp(-abs(x + y)))"
HARMLESS = [
    (SOFTPLUS, [HALF, HALF], [[QUARTER, QUARTER], [QUARTER, QUARTER]]),
    ("max(x, y) + min(x, y)", [1, 1], [[0, 0], [0, 0]]),
    ("max(x, y) - abs(x - y)/2", [HALF, HALF], [[0, 0], [0, 0]]),
    ("max(x, y, 0) - relu(x) - relu(y - relu(x)) + x", [1, 0], [[0, 0], [0, 0]]),
    ("(x + y)*sign(x + y) - 2 relu(x + y)", [-1, -1], [[0, 0], [0, 0]]),
    ("sqrt((x + y)^2) - abs(x + y) + x", [1, 0], [[0, 0], [0, 0]]),
    ("abs(x + y)^2", [0, 0], [[2, 2], [2, 2]]),
    ("relu(x + y)^3", [0, 0], [[0, 0], [0, 0]]),
    ("max(-x^2 - y^2, 0)", [0, 0], [[0, 0], [0, 0]]),
    ("(x^2 + y^2)^(3/2)", [0, 0], [[0, 0], [0, 0]]),
    ("cos(sqrt(x^2 + y^2))", [0, 0], [[-1, 0], [0, -1]]),
    ("sqrt(relu(x - 1)) + y", [0, 1], [[0, 0], [0, 0]]),
    ("asin(min(x + y + 2, 1))", [0, 0], [[0, 0], [0, 0]]),
    (f"{SINC}*(1 + y)", [0, 1], [[Rational(-1, 3), 0], [0, 0]]),
    (
        "Piecewise((exp(y), x = y), ((exp(x) - exp(y))/(x - y), True))",
        [HALF, HALF],
        [[Rational(1, 3), Rational(1, 6)], [Rational(1, 6), Rational(1, 3)]],
    ),
]


@pytest.mark.parametrize(("f", "slope", "bend"), HARMLESS)
def test_a_harmless_kink(f, slope, bend):
    assert sg.gradient(f, at=(0, 0)) == sg.gradient(f).subs(ORIGIN) == Matrix(slope)
    assert sg.hessian(f, at=(0, 0)) == sg.hessian(f).subs(ORIGIN) == Matrix(bend)
    assert [value.subs(ORIGIN) for value in sg.eigenvalues(f)] == sg.eigenvalues(bend)


@pytest.mark.parametrize("f", ["sign(y)*x^3", "x^2*abs(y)", "abs(x)*y", "relu(x + y)^2", "relu(x)*relu(-y)"])
def test_a_gradient_with_no_hessian(f):
    assert sg.gradient(f, at=(0, 0)) == sg.gradient(f).subs(ORIGIN) == Matrix([0, 0])
    with pytest.raises((sg.DomainError, sg.Undecided)):
        sg.hessian(f, at=(0, 0))
    assert sg.hessian(f).subs(ORIGIN).has(nan)
    assert all(value.subs(ORIGIN) is nan for value in sg.eigenvalues(f))


@pytest.mark.parametrize(
    "f",
    [
        "max(x + y, 0) + (1 + 10^-30)*log(1 + exp(-abs(x + y)))",
        "max(x, y) + min(x, y)*(1 - 10^-30)",
        "Piecewise((0, x^2 + y^2 = 0), (x^2*y/(x^2 + y^2), True))",
        "Piecewise((sin(x)/x, x != 0), (1 + 10^-30, True))*(1 + y)",
        "sqrt(abs(x*y*(x - y)))^(2/3)",
        "abs((x + 1/2)^2 + (y + 1/2)^2 - 1/2)",
    ],
)
def test_a_kink_that_all_but_cancels(f):
    with pytest.raises(sg.DomainError):
        sg.gradient(f, at=(0, 0))


def test_a_jump_has_no_slope():
    assert sg.gradient("sign(x)")[0].subs(x, 0) is nan
    assert sg.gradient("sign(y)*x^3").subs({x: 1, y: 0}).has(nan)
    assert sg.gradient("Piecewise((y, x = 0), (0, True))").subs(ORIGIN).has(nan)


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [("relu(x) - relu(-x)/10", Rational(1, 10), 1), ("max(relu(x), x/2) - relu(-x)/4", QUARTER, 1), ("abs(x)", 0, 0)],
)
def test_a_real_kink_has_a_subgradient(f, low, high):
    assert low <= sg.gradient(f)[0].subs(x, 0) <= high


def test_a_tie_below_the_top_of_a_maximum_is_no_kink():
    for size in (3, 8):
        names = sympy.symbols(f"x:{size}")
        bend = sg.hessian(sympy.Max(*names, evaluate=False))[0, 0]
        assert bend.subs(dict.fromkeys(names[:-1], 0) | {names[-1]: 1}) == 0
        assert bend.subs(dict.fromkeys(names, 0)) is nan


def test_a_curved_joint():
    huber = "Piecewise(((x^2 + y^2)/2, x^2 + y^2 <= 1), (sqrt(x^2 + y^2) - 1/2, True))"
    edge = {x: Rational(3, 5), y: Rational(4, 5)}
    assert sg.gradient(huber).subs(edge) == Matrix(list(edge.values()))
    assert sg.hessian(huber).subs(edge).has(nan)
    assert sg.hessian("relu(x^2 + y^2 - 1)^3").subs(edge) == sympy.zeros(2)


def test_the_flat_side_of_a_clamp():
    assert sg.gradient("sqrt(relu(x))")[0].subs(x, -1) == sg.gradient("relu(x)^(1/100)", at=-1)[0] == 0
    assert sg.gradient("sqrt(relu(x)^2 + relu(y)^2)").subs({x: -1, y: -1}) == Matrix([0, 0])
    assert sg.gradient("sqrt(relu(x))")[0].subs(x, 4) == QUARTER


def test_a_power_of_zero_has_a_slope_in_its_exponent():
    assert sg.gradient("x^p", variables="p", parameters="x", at={"x": 0, "p": 2})[0] == 0
    assert sg.gradient("x^p", variables="p", parameters="x")[0].subs({x: 0, p: 2}) == 0


def test_the_stable_logistic_loss():
    data = {"x": [1, 2, -2, 4], "y": [0, 1, 0, 1]}
    stable = sg.FiniteSum("max(w*x + b, 0) - y*(w*x + b) + log(1 + exp(-abs(w*x + b)))", data, variables="w b")
    plain = sg.FiniteSum("log(1 + exp(w*x + b)) - y*(w*x + b)", data, variables="w b")
    for call in (sg.gradient, sg.hessian):
        assert call(stable, at=(0, 0)) == call(stable).subs({w: 0, b: 0}) == call(plain, at=(0, 0))


def test_a_result_holds_for_every_value_of_a_parameter():
    f = "x^2/2 - sqrt(x^4 + a^2)"
    for bend in (sg.hessian(f, at=0, parameters="a")[0], sg.hessian(f, parameters="a")[0].subs(x, 0)):
        assert (bend.subs(a, 0), bend.subs(a, 1)) == (-1, 1)
    with pytest.raises(sg.Undecided, match="for a = 0"):
        sg.gradient("sqrt(x^2 + a^2)", at=0, parameters="a")
    assert sg.gradient("sqrt(x^2 + a^2)", at=0, parameters="a", on="a != 0")[0] == 0
    assert sg.gradient("sqrt(a + x)", at=0, parameters="a")[0] == 1 / (2 * sympy.sqrt(a))


def test_a_direction_too_short_to_measure_is_not_zero():
    assert sg.directional_derivative("x", ["1/10^400"], normalize=True) == 1
    try:
        assert sg.directional_derivative("x", ["1 - erf(200)"], normalize=True) == 1
    except sg.Undecided as error:
        assert "is 0" not in str(error)


def test_an_eigenvalue_is_zero_only_when_it_is():
    softmax = sg.eigenvalues("log(exp(a) + exp(b) + exp(c) + exp(d) + exp(x))", at=(0, 1, 2, 3, 4))
    assert softmax[0] == 0.0 and softmax[1] > 0
    tiny = [
        [f"exp({i * j}/7)" if max(i, j) < 4 else "exp(-900)" if i == j else "exp(-5000)" for i in range(5)]
        for j in range(5)
    ]
    assert abs(sg.eigenvalues(tiny)[0] / sympy.exp(-900).evalf(60) - 1) < 1e-40


def filled(text):
    return f"Piecewise(({text}, x^2 + y^2 > 0), (0, True))"


@pytest.mark.parametrize(
    ("smooth", "rough"),
    [
        ("x*y*(x^2 - y^2)/(x^2 + y^2)", "x*(x^2 - y^2)/(x^2 + y^2)"),
        ("x^3*y^3/(x^4 + y^2)", "x^3*y/(x^4 + y^2)"),
        ("x*y*log(x^2 + y^2)", "x*log(x^2 + y^2)"),
        ("x^2*sin(1/(x^2 + y^2))", "x*sin(1/(x^2 + y^2))"),
    ],
)
def test_a_quotient_filled_in_at_one_point(smooth, rough):
    assert sg.gradient(filled(smooth), at=(0, 0)) == sg.gradient(filled(smooth)).subs(ORIGIN) == Matrix([0, 0])
    with pytest.raises((sg.DomainError, sg.Undecided)):
        sg.gradient(filled(rough), at=(0, 0))


def test_a_small_function_with_a_steep_gradient_has_no_hessian():
    assert sg.hessian(filled("x^3*y^3/(x^2 + y^2)"), at=(0, 0)) == sympy.zeros(2)
    assert sg.hessian("y^2*sqrt(x^2 + y^8)", at=(0, 0)) == sympy.zeros(2)
    for f in (filled("y^11/(x^2 + y^8)"), "y^2*(x^2 + y^8)^(1/4)"):
        with pytest.raises(sg.Undecided):
            sg.hessian(f, at=(0, 0))


@pytest.mark.parametrize(("f", "least"), [("(x^2 + y^2)^a", "1/2"), ("abs(x)^a + y^2", "1")])
def test_a_power_of_zero_is_flat_only_for_a_large_enough_exponent(f, least):
    assert sg.gradient(f, at=(0, 0), parameters="a", on=f"a > {least}") == Matrix([0, 0])
    with pytest.raises(sg.Undecided):
        sg.gradient(f, at=(0, 0), parameters="a", on=f"a >= {least}")


def test_a_kink_on_the_edge_of_on_has_the_slope_from_inside():
    for f, on, slope in [("abs(x)", "x >= 0", 1), ("abs(x)", "x <= 0", -1), ("relu(x) + x", "x >= 0", 2)]:
        assert sg.gradient(f, on=on)[0] == sg.gradient(f, on=on, at=0)[0] == slope


def test_a_long_coefficient_is_printed():
    assert str(sg.gradient("10^5000*x^2")[0]) == "2" + "0" * 5000 + "*x"


def test_a_subgradient_is_no_directional_derivative():
    assert sg.directional_derivative("abs(x)", [1]).subs(x, 0) is nan
    assert sg.directional_derivative("relu(x) - relu(-x)", [3]).subs(x, 0) == 3


def test_a_power_of_zero_in_both_of_its_arguments():
    assert sg.gradient("x^y").subs(y, 2).subs(x, 0) == sg.gradient("x^y", at=(0, 2)) == Matrix([0, 0])
    assert sg.gradient("x^y")[1].subs(y, HALF).subs(x, 0) is nan


def test_a_network_whose_units_are_off_is_smooth_there():
    units = " + ".join(f"{k}*relu(x + {k}*y - {k * k})" for k in (1, -2, 3, -4, 5))
    f, off = f"(relu({units}) - 1)^2 + x^2", {x: -1, y: 0}
    assert sg.gradient(f).subs(off) == Matrix([-2, 0])
    assert sg.hessian(f).subs(off) == sympy.diag(2, 0)
    assert sg.hessian(f).subs({x: 1, y: 0}).has(nan)


def test_summands_in_separate_variables():
    assert sg.gradient("cbrt(x^3) + relu(sin(y)) - relu(-y)", at=(0, 0)) == Matrix([1, 1])
    assert sg.gradient("abs(x) + abs(y)", at=(0, 0), on="x >= 0, y <= 0") == Matrix([1, -1])
    with pytest.raises(sg.DomainError):
        sg.gradient("abs(x) + abs(y)", at=(0, 0), on="x >= 0")


def test_a_long_product_is_printed():
    assert str(sg.directional_derivative("10^3000*x", ["10^3000"])) == "1" + "0" * 6000


def test_on_binds_a_formula_and_a_direction():
    assert sg.gradient("x^2/a", parameters="a", on="a = 1")[0].subs(a, 1) == 2 * x
    with pytest.raises(sg.DomainError, match="empty"):
        sg.gradient("x^2/a", parameters="a", on="a = 0")
    with pytest.raises(sg.InputError, match="is 0"):
        sg.directional_derivative("x + y", ["a", 0], parameters="a", on="a = 0", normalize=True)


@pytest.mark.parametrize("f", ["x*sqrt(abs(x))", "sin(x)*cbrt(x)", "cbrt(x^4)"])
def test_a_vanishing_factor_tames_a_root(f):
    assert sg.gradient(f"{f} + x")[0].subs(x, 0) == 1
    assert not sg.hessian(f)[0].subs(x, 0).is_finite


def test_a_root_with_nothing_to_tame_it_has_no_slope():
    assert not sg.gradient("sqrt(abs(x))")[0].subs(x, 0).is_finite
    assert sg.gradient("sqrt(abs(x) + abs(y))")[0].subs(x, 0).subs(y, 0) is nan


def test_the_rows_of_a_model_share_one_examination_of_their_kink():
    data = {"u": list(range(1, 13)), "v": [k % 3 for k in range(12)]}
    stable = sg.FiniteSum("max(w*u + b, 0) + log(1 + exp(-abs(w*u + b)))", data, variables="w b")
    assert sg.hessian(stable).xreplace({w: 0, b: 0}) == Matrix([[650, 78], [78, 12]]) / 48


def test_a_row_on_its_kink_has_a_hessian_only_for_some_targets():
    data = {"u": [1, 2, 3], "v": [0, 1, 2]}
    model = sg.FiniteSum("(relu(w*u + b)^2 - v)^2", data, variables="w b")
    formula = sg.hessian(model)
    assert formula.subs({w: 1, b: -1}) == sg.hessian(model, at=(1, -1))
    assert formula.subs({w: 1, b: -2})[0] is nan


def test_kinks_along_one_plane_still_cancel_beside_another():
    bend = sg.hessian("relu(abs(x + y) - 1) - relu(x + y - 1) + abs(x - y) + x^2")
    assert bend.subs({x: 1, y: 0}) == Matrix([[2, 0], [0, 0]])
    assert bend.subs({x: -1, y: 0})[0] is nan


def test_the_hessian_of_a_p_norm():
    bend = sg.hessian("(abs(x)^p + abs(y)^p)^(1/p)", parameters="p")[0].subs(p, 2)
    assert bend.subs({x: 3, y: 4}) == Rational(16, 125)
    assert bend.subs(ORIGIN) is nan
