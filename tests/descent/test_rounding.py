"""Rounding decides no ending and no digit."""

import mpmath
import pytest
import sympy

import symgd as sg

SEPARABLE = {"x": [-2, -1, 1, 2], "y": [-1, -1, 1, 1]}
both_engines = pytest.mark.parametrize("engine", [None, "mpmath"])


@both_engines
@pytest.mark.parametrize(
    ("f", "start", "step", "minimiser"),
    [
        ("-log(1-sigmoid(x)) + (x-200)^2", 0, "1/4", "199.5"),
        ("-log(1-tanh(x)) + (x-200)^2", 0, "1/4", "199"),
        ("-log(cosh(x)-sinh(x)) + (x-300)^2", 0, "1/4", "299.5"),
        ("-sin(x)/x", 1, 1, "0"),
        ("-(sqrt(1+x^2)-1)/x^2", 1, 2, "0"),
        ("(x+10^60)^2 - 2*10^60*x", 1, "1/4", "0"),
        ("(x-10^20/3)^2", 0, "1/4", "10^20/3"),
    ],
)
def test_a_small_gradient_is_really_small(f, start, step, minimiser, engine):
    run = sg.gradient_descent(f, start, step, engine=engine)
    assert run.stopped_by == "gradient"
    with mpmath.workdps(120):
        assert abs(mpmath.mpf(run.point[0]) - mpmath.mpf(sympy.N(minimiser, 120))) < 1e-44


@both_engines
def test_no_leaving_of_a_domain_that_is_the_whole_line(engine):
    run = sg.gradient_descent("-log(erfc(x)) + (x-3000)^2", 0, "1/10", engine=engine)
    assert run.stopped_by == "gradient" and abs(run.point[0] - 1500) < 0.001


@both_engines
@pytest.mark.parametrize(
    ("f", "options", "ending"),
    [
        ("abs(x)", {"step": 0.1}, ("gradient", 10)),
        ("x", {"step": 0.1, "on": "x >= 0"}, ("left_domain", 10)),
        ("x", {"step": 0.1, "on": "x > 0"}, ("left_domain", 9)),
        ("(x - 1/pi)^2", {"step": "1/2", "on": "x >= 1/pi"}, ("gradient", 1)),
        ("x^2/2", {"step": 0.9, "tol": 0.001}, ("gradient", 4)),
        ("x^2 + 10^60", {"step": "1/4", "stop": "value"}, ("value", 76)),
        ("x^2 + exp(200)", {"step": "1/4", "stop": "value"}, ("value", 76)),
        ("(x - 1/3)^2", {"step": "1/4", "tol": "1e-80"}, ("gradient", 267)),
        ("x^2", {"step": "1e-60", "stop": "step", "tol": "1e-70", "max_steps": 20}, ("max_steps", 20)),
        ("-log(1 - exp(x)/(1+exp(x))) + (x-10^6)^2", {"step": "1/4"}, ("undecided", 0)),
    ],
)
def test_a_run_ends_where_exact_steps_would(f, options, ending, engine):
    run = sg.gradient_descent(f, 1, engine=engine, **options)
    assert (run.stopped_by, run.steps) == ending and run.stop_reason in str(run)


@both_engines
def test_every_digit_of_a_point_a_value_and_a_gradient(engine):
    run = sg.gradient_descent("log(exp(x) + exp(-x)) - log(2)", 1, "1/2", stop=None, max_steps=300, engine=engine)
    with mpmath.workdps(400):
        x = mpmath.mpf(1)
        for point, value, slope in zip(run.points, run.values, run.gradients, strict=True):
            for found, expected in ((point[0], x), (value, mpmath.log(mpmath.cosh(x))), (slope[0], mpmath.tanh(x))):
                assert abs(mpmath.mpf(found) / expected - 1) < 1e-50
            x -= mpmath.tanh(x) / 2


def test_the_values_of_an_expanded_polynomial_keep_their_digits():
    run = sg.gradient_descent("x^2 - 2x/3 + 1/9", 1, "1/7")
    with mpmath.workdps(300):
        for point, value in list(zip(run.points, run.values, strict=True))[100:]:
            assert abs(mpmath.mpf(value) / (mpmath.mpf(point[0]) - mpmath.mpf(1) / 3) ** 2 - 1) < 1e-50


@pytest.mark.parametrize(
    ("loss", "on"),
    [
        ("-log((1+erf(y*w*x/sqrt(2)))/2)", None),
        ("log(1+exp(-y*w*x))", "w >= 0"),
        ("log(1+exp(-y*w*x))", "w <= 500"),
        ("Piecewise((exp(-y*w*x), y*w*x > 0), (1 - y*w*x, True))", None),
    ],
)
def test_separable_data_never_converges(loss, on):
    run = sg.gradient_descent(sg.FiniteSum(loss, SEPARABLE, on=on), 0, "backtracking", max_steps=200)
    assert run.stopped_by == "max_steps" and "no minimiser" in run.warnings[0]
    penalised = sg.FiniteSum(loss, SEPARABLE, regularizer="w^2/100", on=on)
    assert sg.gradient_descent(penalised, 0, "backtracking").stopped_by == "gradient"


@pytest.mark.parametrize(
    ("on", "status"), [("w >= 0", "refuted"), ("w >= b", "refuted"), ("w <= 5", "unknown"), ("w^2 <= 5", "unknown")]
)
def test_a_separating_direction_keeps_to_the_constraints(on, status):
    assert sg.check_minimiser(sg.FiniteSum("log(1+exp(-y*(w*x+b)))", SEPARABLE, on=on)).status == status


@pytest.mark.parametrize(
    ("falls", "holds"),
    [
        ("-x^4", "x^4"),
        ("x^3", "x^4 - 1000x^6"),
        ("x^2 - y^4", "x^2 + y^4"),
        ("-x^2*y^2", "x^2*y^2"),
        ("(y - x^2)*(y - 3x^2)", "(y - x^2)^2"),
        ("-x^2/10^60", "x^2/10^60"),
        ("-abs(x)^3", "abs(x)^3"),
        ("min((x - 5)^2, 1)", "max((x - 1)^2, 4)"),
    ],
)
@pytest.mark.parametrize("stop", ["gradient", "value", None])
def test_a_run_that_stops_on_a_flat_maximum_or_saddle_says_so(falls, holds, stop):
    for f in (falls, holds):
        run = sg.gradient_descent(f, [0] * (1 + ("y" in f)), 1, stop=stop, max_steps=3)
        assert any("saddle" in warning for warning in run.warnings) == (f == falls)


def test_sgd_on_a_flat_maximum_says_so():
    falls, holds = (sg.sgd(sg.FiniteSum(f, {"x": [1, 2]}), 0, steps=3) for f in ("-x*w^4", "x*w^4"))
    assert "maximum" in falls.warnings[0] and not holds.warnings


def test_a_diverging_run_is_promised_nothing():
    assert sg.gradient_descent("x^2", 1, step=2, max_steps=20).convergence().steps_needed is None
    assert sg.gradient_descent("x^2", 1, "1/4", on="x >= 1/3").convergence().steps_needed is None
    assert sg.gradient_descent("x^2", 1, "1/4", max_steps=2).convergence().steps_needed == 28


def test_an_undecided_sign_is_not_called_negative():
    with pytest.raises(sg.Undecided, match="could not be settled"):
        sg.gradient_descent("x^2", 1, "atan(1/2) + atan(1/3) - pi/4 + exp(-10^6)")


def test_a_number_with_a_long_exponent_prints():
    value = sg.lambdify("exp(-exp(x))", digits=20)(50)
    assert str(value) == mpmath.nstr(value, 20) and str(-1 / value) == mpmath.nstr(-1 / value, 20)
    assert str(sg.lambdify("exp(-exp(x))", digits=10)(50000)).startswith("1.910790907e-2300803206")
    assert "10^(-2.3e21714)" in repr(sg.gradient_descent("exp(-exp(x))", 50000, 1))
    assert str(sg.lambdify("erfc(x)", digits=5)(1000)) == "1.86e-434298"


@pytest.mark.parametrize(
    ("f", "start", "on"),
    [
        ("abs(x - 1/3) + exp(y) - y", ("1/3", 1), None),
        ("(x - 0.1)^2 + y^2", (0.1, 1), "x >= 0.1"),
        ("exp(x) + exp(y) + x^2 + y^2", (1, 1), "x = y"),
    ],
)
def test_rounding_does_not_push_a_run_off_a_kink_or_an_edge(f, start, on):
    assert sg.gradient_descent(f, start, "0.4", on=on, digits=20).stopped_by == "gradient"


@pytest.mark.parametrize(
    ("f", "start", "on", "ending", "x"),
    [
        ("abs(x) + y^2", 10, None, "gradient", "0.0"),
        ("abs(x) + y^2", "10.05", None, "max_steps", "0.05"),
        ("abs(x - 0.3) + cosh(5y)/25", "1.3", None, "gradient", "0.3"),
        ("x + y^2", 10, "x >= 0", "left_domain", "0.0"),
        ("x + y^2", 10, "x > 0", "left_domain", "0.1"),
    ],
)
def test_one_coordinate_lands_exactly_after_another_was_rounded(f, start, on, ending, x):
    run = sg.gradient_descent(f, (start, 1), 0.1, max_steps=1000, on=on)
    assert (run.stopped_by, str(run.point[0])) == (ending, x)


def test_a_coordinate_that_passes_through_zero_shows_zero():
    assert sg.gradient_descent("x + y^2", (10, 1), 0.1, max_steps=300).points[100][0] == 0


def test_a_gradient_that_equals_tol_is_not_below_it():
    assert sg.gradient_descent("x^2/2", 1, 0.9, tol="1e-80").steps == 81


@pytest.mark.parametrize(("y", "ending"), [(3, "gradient"), ("3 + 10^-60", "diverged")])
def test_rounding_does_not_push_a_run_off_a_saddle(y, ending):
    assert sg.gradient_descent("(x + 3y)^2/20 - (3x - y)^2/5", (1, y), 0.2).stopped_by == ending


def test_a_chaotic_run_has_the_digits_of_exact_descent_or_says_where_they_end():
    run = sg.gradient_descent("x^4 - x^2", 0.3, 0.9, max_steps=400)
    with mpmath.workdps(400):
        x = mpmath.mpf("0.3")
        for _ in range(400):
            x -= (4 * x**3 - 2 * x) * 9 / 10
        assert abs(x - mpmath.mpf(run.point[0])) < 1e-50
    assert "magnifies" not in " ".join(run.warnings)
    assert "magnifies" in sg.gradient_descent("x^4 - x^2", 0.3, 0.9).warnings[-1]


def test_backtracking_down_a_cliff_diverges():
    assert sg.gradient_descent("-exp(x)", 1, "backtracking").stopped_by == "diverged"


def test_a_start_that_is_not_shown_to_be_outside_is_not_called_so():
    with pytest.raises(sg.Undecided):
        sg.gradient_descent("log(x)", "1 - erf(2000)^2", 1)
    with pytest.raises(sg.DomainError):
        sg.gradient_descent("log(x)", "erf(2) - 1", 1)


def test_a_run_that_creeps_up_on_a_kink_stays_on_its_side():
    f = "abs(x - 3y + 1) + relu(2x - y) + x^2 + y^2"
    rounded, exact = (sg.gradient_descent(f, (1, 0.7), 0.25, digits, None, max_steps=100) for digits in (20, 100))
    assert abs(exact.point[0] - rounded.point[0]) < 1e-20


def test_a_value_that_cancels_past_every_precision_is_not_called_zero():
    run = sg.gradient_descent("log(1 + exp(x)) - x", 10**6, step=1)
    assert "f = ?" in repr(run)
    with pytest.raises(sg.Undecided):
        _ = run.value
    assert sg.gradient_descent("sin(2x) - 2sin(x)cos(x)", 1, step=1).value == 0


def test_nor_is_it_on_many_rows():
    data = {"x": [1, -1] * 15, "y": [1, 1] * 15}
    far = sg.FiniteSum("log(1 + exp(w*x^2)) - w*y", data)
    with pytest.raises(sg.Undecided):
        _ = sg.gradient_descent(far, 10**6, step=1).value
    balanced = sg.gradient_descent(sg.FiniteSum("log(1 + exp(w*x*y/3))", data), 0, step=1)
    assert (balanced.stopped_by, balanced.gradient_norm) == ("gradient", 0)
