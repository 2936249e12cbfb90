"""A run follows the true gradient wherever there is one, and a subgradient on a real kink."""

import mpmath
import pytest

import symgd as sg

SOFTPLUS = "max(x,0) + log(1+exp(-abs(x)))"
STABLE = "max(w*x+b,0) - y*(w*x+b) + log(1+exp(-abs(w*x+b)))"
both_engines = pytest.mark.parametrize("engine", [None, "mpmath"])


@both_engines
@pytest.mark.parametrize(
    ("f", "start", "slope"),
    [
        (SOFTPLUS, 0, [0.5]),
        ("max(3x-1,0) + log(1+exp(-abs(3x-1)))", "1/3", [1.5]),
        ("relu(x-pi) - relu(pi-x)", "pi", [1]),
        ("max(x,y) + min(x,y)", (0.1, 0.1), [1, 1]),
        ("x*sign(x)^2", 0, [1]),
        ("sqrt(relu(x)) + x", -1, [1]),
        ("asin(min(x,1)) + x", 2, [1]),
        ("abs(x)^(3/2) + x", 0, [1]),
        ("(x^2+y^2)^(3/2) + x", (0, 0), [1, 0]),
        ("Piecewise((1, x=0), ((exp(x)-1)/x, True))", 0, [0.5]),
        ("Piecewise((0, x=0), (x^2*log(abs(x)), True)) + x", 0, [1]),
    ],
)
def test_the_first_step_follows_the_gradient(f, start, slope, engine):
    run = sg.gradient_descent(f, start, "1/1024", stop=None, max_steps=1, engine=engine)
    assert list(run.gradients[0]) == slope
    assert all(abs((a - b) * 1024 - g) < 1e-45 for a, b, g in zip(*run.points, slope, strict=True))
    assert run.audit().status == "proved"


@pytest.mark.parametrize("f", ["sqrt(abs(x))", "sqrt(relu(x))", "(x^2 + x^4)^(1/4)"])
def test_no_step_is_taken_where_the_slope_is_infinite(f):
    with pytest.raises(sg.SymgdError, match="gradient"):
        sg.gradient_descent(f, 0, 1)


@pytest.mark.parametrize(
    ("f", "start", "minimiser"),
    [
        (SOFTPLUS + " + x^2/2", 0, "-0.40105813754"),
        ("relu(x) - relu(-x) + x^2/2", 1, "-1"),
        ("sqrt(relu(x)) + (x+2)^2", 1, "-2"),
        ("Piecewise((1, x=0), ((exp(x)-1)/x, True)) + x^2", 0, "-0.21666150369"),
    ],
)
def test_a_run_passes_through_to_the_minimiser(f, start, minimiser):
    run = sg.gradient_descent(f, start, "1/2")
    assert (run.stopped_by, run.warnings) == ("gradient", ())
    assert abs(run.point[0] - mpmath.mpf(minimiser)) < 1e-10


@both_engines
def test_the_stable_logistic_loss_from_the_origin(engine):
    data = {"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]}
    stable, plain = (sg.FiniteSum(f, data, variables="w b") for f in (STABLE, "log(1+exp(w*x+b)) - y*(w*x+b)"))
    for method, options in ((sg.gradient_descent, {"max_steps": 5}), (sg.sgd, {"steps": 5})):
        ours, theirs = (method(model, (0, 0), "1/10", engine=engine, **options) for model in (stable, plain))
        assert ours.gradients[0] == (-0.25, 0)
        assert all(abs(a - b) < 1e-50 for a, b in zip(ours.point, theirs.point, strict=True))
        assert ours.audit().status == "proved"


@pytest.mark.parametrize(
    ("f", "start"),
    [
        ("abs(x)", 0),
        ("relu(x)", 0),
        ("log(1 + relu(x))", 0),
        ("sqrt(x^2 + y^2)", (0, 0)),
        ("(x-0.3)^2 + abs(x) + (y+0.5)^2 + abs(y)", (0, 0)),
        ("max(x + y, -2x - 2y)", (1, -1)),
    ],
)
def test_a_run_rests_at_the_bottom_of_a_kink(f, start):
    run = sg.gradient_descent(f, start, "1/10")
    assert (run.stopped_by, run.steps, run.gradient_norm) == ("gradient", 0, 0)


def test_a_run_leaves_a_kink_that_is_a_hair_from_being_the_bottom():
    assert sg.gradient_descent("(x - 0.5 - 10^-30)^2 + abs(x)", 0, "1/10", max_steps=1).steps == 1
    assert sg.gradient_descent("max(x + y, -2x - 2y) + x/10^30", (1, -1), "1/10", max_steps=1).steps == 1


def test_a_slope_on_a_real_kink_is_a_subgradient():
    assert 0.1 <= sg.gradient_descent("relu(x) - relu(-x)/10", 0, 1, max_steps=0).gradients[0][0] <= 1
    run = sg.gradient_descent("min(abs(x), 1) + y^2", (0, 1), "0.3")
    assert (run.stopped_by, run.point[0]) == ("gradient", 0)


def test_no_warning_of_a_kink_where_there_is_a_gradient():
    assert not sg.gradient_descent("abs(x)^3", 0, 1).warnings
    assert "no gradient" in sg.gradient_descent("abs(x)", 0, 1).warnings[0]


def test_a_row_whose_loss_is_a_norm_at_zero_states_its_own_slope():
    model = sg.FiniteSum("sqrt((a - x)^2 + (b - y)^2)", {"x": [0, "0.3", 2], "y": [0, 1, -1]})
    run = sg.sgd(model, [0, 0], "1/10", steps=1)
    assert [run.audit(beta=beta).status for beta in (100, 1)] == ["proved", "refuted"]
