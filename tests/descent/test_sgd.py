from fractions import Fraction

import mpmath
import pytest

import symgd as sg
from symgd.algebra.derivatives import gradient
from symgd.calculus.landscape import Landscape
from symgd.core.rewriting import substitute
from symgd.inputs.finite_sum import FiniteSum

both_engines = pytest.mark.parametrize("engine", [None, "mpmath"])
POWER_LAW = sg.FiniteSum("(y - a*x^b)^2", {"x": ["1.3", "1.5", "1.7"], "y": ["2.1", "3.6", "5.7"]}, variables="a b")


def apart(first, second):
    return max(abs(a - b) for a, b in zip(first, second, strict=True))


def test_the_mean_of_the_row_gradients_is_the_full_gradient_exactly(longley):
    point = {name: Fraction(k, 7) for k, name in enumerate(longley.variables)}
    full, rows = (Landscape.of(longley, {}, by_rows) for by_rows in (False, True))
    exact = list(longley.point(point).values())
    slopes = gradient(rows.term + rows.loss, longley.variables)
    expected = [substitute(slope, point) for slope in gradient(full.term, longley.variables)]
    assert [rows.exact_mean(slope, exact) for slope in slopes] == expected


@both_engines
def test_steps_follow_the_definition(engine):
    xs, ys = [Fraction(1, 2), 2, 3], [1, Fraction(7, 10), 4]
    model = sg.FiniteSum("(y - w*x)^2", {"x": xs, "y": ys}, regularizer="w^2/10")
    run = sg.sgd(model, 0, "1/(10 + t)", steps=20, batch_size=2, seed=3, engine=engine)
    w = Fraction(0)
    for t, rows in enumerate(run.batches, 1):
        w -= (sum(2 * (w * xs[i] - ys[i]) * xs[i] for i in rows) / 2 + w / 5) / (10 + t)
    assert (run.steps, run.stopped_by, run.step_rule) == (20, "max_steps", "schedule")
    assert abs(run.point[0] * w.denominator / w.numerator - 1) < 1e-50


def test_any_schedule_suits_any_loss():
    model = sg.FiniteSum("(y - a*b*x)^2", {"x": [1, 2], "y": [3, 5]})
    runs = [sg.sgd(model, [1, 1], "(90 + t)^(-3/4)/log(2 + t)", 9, engine=engine) for engine in (None, "mpmath")]
    assert apart(runs[0].point, runs[1].point) < 1e-50


def test_a_seed_fixes_the_rows_on_every_platform(iris):
    first, again, other = (sg.sgd(iris, [0] * 5, steps=4, seed=seed) for seed in (0, 0, 1))
    assert first.batches == [(84,), (75,), (42,), (25,)]
    assert first.points == again.points != other.points


def test_a_valid_schedule_nears_the_closed_form_and_a_constant_step_stalls(line):
    def error(step, steps):
        run = sg.sgd(line, [0, 0], step, steps)
        return sum(apart(point, best) for point in run.points[-200:]) / 200

    best = [mpmath.mpf(float(value)) for value in line.solve()]
    assert error("1/(10 + t)", 20_000) < min(0.02, error("1/(10 + t)", 500) / 2)
    assert error("1/10", 20_000) > max(0.1, error("1/10", 500) / 2)


def test_models_are_never_written_out_and_both_engines_agree(diabetes, iris, monkeypatch):
    for name in ("term", "conditions"):
        monkeypatch.setattr(FiniteSum, name, property(lambda self: pytest.fail("the rows were written out")))
    for model, step in ((diabetes, "1e-6"), (iris, "0.01"), (POWER_LAW, "0.001")):
        start = [1] * len(model.variables)
        for method, options in ((sg.gradient_descent, {"max_steps": 5}), (sg.sgd, {"steps": 30, "batch_size": 3})):
            tuned, plain = (method(model, start, step, engine=engine, **options) for engine in (None, "mpmath"))
            assert apart([*tuned.point, tuned.value], [*plain.point, plain.value]) < 1e-45
        assert sg.gradient_descent(model, start, step, max_steps=3).audit().status == "proved"


@pytest.mark.parametrize("weight", [1, 300])
def test_a_logistic_loss_keeps_its_digits_however_small(weight):
    model = sg.logistic([[-1], [2]], [0, 1])
    value = sg.gradient_descent(model, [weight, 0], 1, max_steps=0).value
    assert abs(value / sg.lambdify(model)(weight, 0) - 1) < 1e-50


def test_a_step_reads_only_its_batch(iris, monkeypatch):
    monkeypatch.setattr(Landscape, "rows", lambda self: pytest.fail("every row was read"))
    assert sg.sgd(iris, [0] * 5, steps=10, engine="mpmath").steps == 10


@both_engines
def test_a_run_ends_before_any_rows_loss_is_undefined(engine):
    model = sg.FiniteSum("100w - log(w - x)/10^9", {"x": [0] * 49 + [5]})
    run = sg.sgd(model, "7.5", "0.01", steps=5, engine=engine)
    assert (run.stopped_by, run.steps) == ("left_domain", 2)
    assert sg.sgd(sg.ridge([[9]], [1]), [0, 0], 1, engine=engine).stopped_by == "diverged"


def test_single_steps_go_uphill_and_the_inequality_holds_in_expectation(line, iris):
    run = sg.sgd(line, [0, 0], "1/10", steps=100)
    assert any(after > before for before, after in zip(run.values, run.values[1:], strict=False))
    assert "all 5 rows" in run.audit().explain()
    for other in (run, sg.sgd(line, [0, 0], batch_size=4), sg.sgd(iris, [0] * 5, batch_size=8)):
        assert other.audit().status == "proved"


@pytest.mark.parametrize("batch_size", [1, 3])
def test_the_inequality_fails_just_below_the_true_beta(batch_size):
    run = sg.sgd(sg.FiniteSum("(y - w*x)^2", {"x": [1, 2], "y": [3, 5]}), 0, steps=5, batch_size=batch_size)
    assert run.audit(beta=5).status == "proved"
    assert "fails at step 1" in run.audit(beta="5 - 10^-40").explain()


def test_without_a_finite_beta_a_given_one_is_tested_by_averaging():
    run = sg.sgd(sg.FiniteSum("(y - w*x)^4", {"x": [1, 2], "y": [1, 1]}), 0, "0.01", steps=10, batch_size=2)
    assert [run.audit(beta=beta).status for beta in (None, 200, 1)] == ["unknown", "proved", "refuted"]


@pytest.mark.parametrize("stop", ["gradient", "value", "step"])
@pytest.mark.parametrize("options", [{"tol": "0.1"}, {"step": 1000}, {"step": "backtracking", "engine": "mpmath"}])
def test_separable_data_is_never_reported_as_converged(stop, options):
    run = sg.gradient_descent(sg.logistic([[-1], [1]], [0, 1]), [0, 0], stop=stop, max_steps=60, **options)
    assert (run.stopped_by, run.steps) == ("max_steps", 60)
    assert "no minimiser" in str(run) and "is below" not in str(run)


@pytest.mark.parametrize(
    "loss",
    [
        "2*log(1 + exp(-y*(w*x)))",
        "c*log(1 + exp(-2*y*w*x))/log(2)",
        "exp(-y*w*x)",
        "max(w*x, 0) - (y + 1)/2*w*x + log(1 + exp(-abs(w*x)))",
    ],
)
def test_any_loss_that_falls_with_the_margin_is_found_separable(loss):
    data = {"x": [-3, -2, -1, 1, 2, 3], "c": [0.5, 1, 0, 2, 3, 7]}
    apart, mixed = (sg.FiniteSum(loss, data | {"y": [-1, last, -1, 1, 1, 1]}) for last in (-1, 1))
    run = sg.gradient_descent(apart, 1, step=0.1, tol=0.1, max_steps=200)
    assert run.stopped_by == "max_steps" and "separable" in run.warnings[0]
    assert sg.check_minimiser(apart).witness.direction == {"w": 1}
    run = sg.gradient_descent(mixed, 1, step=0.1, tol=0.1, max_steps=200)
    assert run.stopped_by == "gradient" and not run.warnings


@pytest.mark.parametrize(
    ("loss", "regularizer"),
    [
        ("max(0, 1 - y*w*x)^2", None),
        ("exp(-y*w*x)", "w^4"),
        ("exp(-y*w*x) + y*w*x/10^30", None),
        ("exp(-y*w*x) + 9*sign(y*w*x)", None),
        ("-sqrt(y*w*x + 1) + 0*sqrt(1 - y*w*x)", None),
    ],
)
def test_separable_data_can_have_a_minimiser_under_another_loss(loss, regularizer):
    model = sg.FiniteSum(loss, {"x": [-1, 1], "y": [-1, 1]}, regularizer=regularizer)
    assert sg.check_minimiser(model).status != "refuted"


def test_a_penalty_lets_a_rule_end_the_run_on_separable_data():
    run = sg.gradient_descent(sg.logistic([[-1], [1]], [0, 1], lam="0.1"), [0, 0], tol="0.01")
    assert (run.stopped_by, run.warnings) == ("gradient", ())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "x^2 + y^2"}, "FiniteSum"),
        ({"step": 0}, "positive"),
        ({"step": "1/(t - 1)"}, "at t = 1"),
        ({"step": "(5 - t)/100"}, "at t = 5"),
        ({"step": "a/t"}, "holds a"),
        ({"batch_size": 0}, "batch_size"),
        ({"steps": 2.5}, "steps"),
        ({"seed": None}, "seed"),
    ],
)
def test_bad_input_is_named(line, options, words):
    with pytest.raises(sg.InputError, match=words):
        sg.sgd(**{"model": line, "start": [0, 0]} | options)


def test_a_schedule_that_is_too_long_to_write_exactly():
    line = sg.FiniteSum("(y - w*x)^2", {"x": [1, 2], "y": [2, 5]})
    run = sg.sgd(line, 0, "(1 - 10^-300)^t/20", steps=2000, digits=10)
    assert abs(run.step_sizes[-1] - 0.05) < 1e-12 and run.audit()


def test_a_schedule_may_alternate():
    run = sg.sgd(sg.FiniteSum("(y - w*x)^2", {"x": [1], "y": [1]}), 0, "(2 + (-1)^t)/8", steps=2)
    assert list(run.step_sizes) == [1 / 8, 3 / 8] and abs(run.point[0] - 13 / 16) < 1e-45
