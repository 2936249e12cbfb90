import mpmath
import pytest
import sympy

import symgd as sg


def statuses(report):
    return {name: str(verdict.status) for name, verdict in report.hypotheses.items()}


def test_a_quadratic_meets_its_rate():
    report = sg.gradient_descent("5x^2/2 + y^2/2", [1, 1], max_steps=20).convergence()
    assert report.applies and report.theorem.startswith("Strongly convex")
    y = sympy.Rational(4, 5) ** 20
    assert abs(report.distance.upper - y) < 1e-18 and abs(report.observed_gap.lower - y**2 / 2) < 1e-18
    assert abs(report.guaranteed_gap.upper - 3 * y) < 1e-18
    assert (report.steps_needed, report.out_of_reach) == (70, False)


def test_the_certified_distance_holds_the_true_one():
    run = sg.gradient_descent("log(1+exp(-x)) + x^2/2", 3)
    report = sg.convergence(run)
    with mpmath.workdps(120):
        root = mpmath.findroot(lambda x: x - 1 / (1 + mpmath.exp(x)), 0.4)
        assert report.distance.lower <= sympy.Float(abs(root - run.point[0]), 60) <= report.distance.upper < 1e-44
    assert report.applies and report.steps_needed is None


@pytest.mark.parametrize(
    ("f", "step", "fails"),
    [
        ("x^2", "1/2 + 10^-30", "the step is at most 1/β"),
        ("sin(x)", "1/2", "f is convex"),
        ("x^4", "1/100", "f is β-smooth"),
        ("log(1 + exp(x))", "1", "f has a minimiser"),
    ],
)
def test_each_hypothesis_can_fail(f, step, fails):
    report = sg.gradient_descent(f, 1, step, max_steps=30).convergence()
    assert statuses(report)[fails] == "refuted"
    assert not report.applies and report.guaranteed_gap is None


@pytest.mark.parametrize(
    ("f", "start"),
    [("sqrt(1 + x^2)", 30), ("(x + y - 1)^2 + (x + y)^2", [3, 1]), ("(x - 1/3)^4", 2), ("x - log(x)", 9)],
)
def test_the_convex_guarantee_is_above_the_observed_gap(f, start):
    report = sg.gradient_descent(f, start, "1/10" if "y" in f else None, max_steps=4).convergence()
    assert report.applies
    assert 0 < report.observed_gap.lower <= report.observed_gap.upper < report.guaranteed_gap.upper < sympy.oo


def test_strong_convexity_bounds_the_distance_when_the_minimiser_is_a_kink():
    run = sg.gradient_descent("x^2 + abs(x)", 3, "0.1", max_steps=3)
    assert run.convergence().distance.upper >= run.point[0] > 0


def test_longleys_minimiser_is_out_of_reach(longley):
    report = sg.gradient_descent(longley, [0] * 7, max_steps=1000).convergence()
    assert report.applies and report.out_of_reach and 3e20 < report.steps_needed < 4e20
    assert report.distance.lower > 3.48e6
    assert "out of reach" in report.explain()


def test_logistic_regression_has_a_distance_though_its_mu_is_zero(iris):
    run = sg.gradient_descent(iris, [0] * 5, max_steps=50)
    report = run.convergence()
    distance = (iris.solve() - sympy.Matrix(run.point)).norm()
    assert report.applies and report.distance.lower <= distance <= report.distance.upper
    separable = sg.gradient_descent(sg.logistic([[-1], [1]], [0, 1]), [0, 0], max_steps=5)
    assert statuses(separable.convergence())["f has a minimiser"] == "refuted"


def test_the_hypotheses_are_about_the_parameters_that_the_run_had():
    model = sg.FiniteSum("(y - w*x)^2", {"x": [1, 2], "y": [3, 5]}, regularizer="lam*w^2", parameters="lam")
    for method in (sg.gradient_descent, sg.sgd):
        report = method(model, {"w": 0, "lam": 1}).convergence()
        assert report.applies and report.beta.exact == 7
    assert statuses(sg.sgd(model, {"w": 0, "lam": -3}).convergence())["f is convex"] == "refuted"


def test_sgd_needs_a_valid_schedule(line):
    reports = [sg.sgd(line, [0, 0], "1/(10 + t)", 300, seed=seed).convergence() for seed in range(4)]
    assert all(report.applies for report in reports)
    assert sum(report.observed_gap.upper for report in reports) / 4 < reports[0].guaranteed_gap.upper < 1
    assert statuses(sg.sgd(line, [0, 0], "1/10", 10).convergence())["Σ η = ∞ and Σ η² < ∞"] == "refuted"


def test_a_short_step_is_blamed_for_a_slow_run():
    short, usual = (sg.gradient_descent("x^2 + y^2/9", [1, 1], step, max_steps=2) for step in (0.001, 0.5))
    assert "well below 1/β" in str(short.convergence()) and "well below" not in str(usual.convergence())


def test_a_run_that_starts_at_the_minimiser_needs_no_steps():
    report = sg.gradient_descent("x^2", 0).convergence()
    assert report.distance.exact == 0 and report.steps_needed is None
