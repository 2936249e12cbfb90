import pickle
import threading

import flint
import gmpy2
import mpmath
import pytest
import sympy

import symgd as sg

EXAMPLE = "log(1+exp(-x)) + x^2/2"
ROSENBROCK = "(1 - x)^2 + 100*(y - x^2)^2"
both_engines = pytest.mark.parametrize("engine", [None, "mpmath"])


@both_engines
def test_the_minimiser_at_120_digits_agrees_with_findroot(engine):
    run = sg.gradient_descent(EXAMPLE, 3, digits=120, engine=engine)
    assert (run.step, run.step_rule, run.stopped_by, run.warnings) == (sympy.Rational(4, 5), "1/β", "gradient", ())
    with mpmath.workdps(140):
        assert abs(mpmath.findroot(lambda x: x - 1 / (1 + mpmath.exp(x)), 0.4) - run.point[0]) < 1e-105


@pytest.mark.parametrize(
    ("f", "start"),
    [
        (ROSENBROCK, ["-1.2", "1"]),
        ("log(exp(x + 3*y - 1/10) + exp(x - 3*y - 1/10) + exp(-x - 1/10))", ["-1", "1"]),
        ("x*y + x^2/3 + 2*y^2/7 + pi*x", ["1", "2"]),
        ("sqrt(1 + x^2) + x^(5/2)/y + y^(1/3) + 2^x + x^y + y^7", ["2", "0.7"]),
        ("sin(x)*cos(y) + tan(x/9) + atan(x*y) + asin(y/9) + acos(x/9) + erf(x)", ["1", "2"]),
        ("cosh(x) + sinh(y)/3 + tanh(x - y) + asinh(x) + 2*exp(y) - 2", ["1", "0.5"]),
        ("Max(x, 2*y) + Abs(x - y)^3 + Min(x, 1)*y", ["3", "0.3"]),
    ],
)
@both_engines
def test_iterates_and_values_match_a_plain_script(f, start, engine):
    symbols = sympy.symbols("x y", real=True)
    expression = sympy.sympify(f, dict(zip("xy", symbols, strict=True)))
    value = sympy.lambdify(symbols, expression, "mpmath")
    gradient = sympy.lambdify(symbols, [expression.diff(x) for x in symbols], "mpmath")
    run = sg.gradient_descent(expression, start, "0.001", stop=None, max_steps=40, engine=engine)
    assert len(run.points) == len(run.values) == 41
    with mpmath.workdps(70):
        point = list(map(mpmath.mpf, start))
        for found, height in zip(run.points, run.values, strict=True):
            assert max(abs(a - b) for a, b in zip(point, found, strict=True)) < 1e-52
            assert abs(value(*point) - height) < 1e-50
            point = [x - g / 1000 for x, g in zip(point, gradient(*point), strict=True)]


@both_engines
@pytest.mark.parametrize("f", ["x^2", "x^2 + exp(1)"])
@pytest.mark.parametrize(("stop", "steps"), [("gradient", 11), ("step", 10), ("value", 6), (None, 30)])
def test_each_rule_fires_at_the_first_step_that_meets_it(engine, f, stop, steps):
    # xₜ = 2⁻ᵗ, so the gradient is 2¹⁻ᵗ, the step 2⁻ᵗ and the change in f is 3·4⁻ᵗ.
    run = sg.gradient_descent(f, 1, "1/4", stop=stop, tol="0.001", max_steps=30, engine=engine)
    assert (run.stopped_by, run.steps, run.point, run.warnings) == (stop or "max_steps", steps, (2.0**-steps,), ())


@both_engines
def test_a_rule_may_fire_at_the_start_or_at_the_last_allowed_step(engine):
    assert sg.gradient_descent("x^2", 0, "1/4", engine=engine).steps == 0
    assert sg.gradient_descent("x^2", 1, "1/4", tol="0.001", max_steps=11, engine=engine).stopped_by == "gradient"
    short = sg.gradient_descent("x^2", 1, "1/4", tol="0.001", max_steps=10, engine=engine)
    assert (short.stopped_by, short.steps) == ("max_steps", 10)
    assert "not converged" in short.warnings[0]
    assert sg.gradient_descent("x^2", 1, "1/4", max_steps=0, engine=engine).points == [(1,)]


@both_engines
@pytest.mark.parametrize(("step", "stop"), [(1, "value"), ("1e-60", "step")])
def test_a_small_change_with_a_large_gradient_is_reported(engine, step, stop):
    run = sg.gradient_descent("x^2", 1, step, stop=stop, engine=engine)
    assert (run.stopped_by, run.steps) == (stop, 1)
    assert "gradient is still large" in str(run)


@pytest.mark.parametrize(
    ("f", "start", "step", "on", "ending", "steps"),
    [
        ("x^2", 1, 2, None, "diverged", 209),
        ("x^4", 1, 1, None, "diverged", 5),
        ("cosh(x)", 3, 1, None, "diverged", 2),
        ("-exp(exp(x))", 1, 1, None, "diverged", 1),
        ("x - log(x)", 3, 4, {"x": (2, 3)}, "left_domain", 0),
        ("x - log(x)", 3, "9/2", None, "left_domain", 0),
        ("3x - log(x)/7", "0.3", "63/530", None, "left_domain", 0),
        ("sqrt(x)", 1, "0.3", None, "left_domain", 5),
        ("x + 0*log(x)", 1, "0.3", None, "left_domain", 3),
        ("abs(sqrt(x))", 1, 5, None, "left_domain", 0),
        ("x^(1/3)", 1, 5, None, "left_domain", 0),
        ("asin(x)", 0, "0.3", None, "left_domain", 3),
        ("x", 1, "0.3", "x >= 0", "left_domain", 3),
        ("7x^2/6", "0.7", "3/7", "x >= 0", "gradient", 1),
        ("7(x - 0.1)^2/6", "0.9", "3/7", "x >= 0.1", "gradient", 1),
    ],
)
@both_engines
def test_both_engines_end_alike_and_keep_real_steps(f, start, step, on, ending, steps, engine):
    run = sg.gradient_descent(f, start, step, on=on, engine=engine)
    assert (run.stopped_by, run.steps, len(run.values)) == (ending, steps, steps + 1)
    numbers = [*run.values, *(x for point in run.points for x in point)]
    assert all(isinstance(x, mpmath.mpf) and mpmath.isfinite(x) for x in numbers)


def test_numbers_outside_the_range_of_mpfr_do_not_end_a_run():
    run = sg.gradient_descent("1e150*x^2 + x^4", "1e30", "1e-151", stop=None, max_steps=100)
    assert abs(run.point[0] / mpmath.mpf(0.8) ** 100 / 1e30 - 1) < 1e-12
    tiny = sg.gradient_descent("x^2/2 + exp(-10^9*y)", [1, 1], 1, stop=None, max_steps=2)
    assert mpmath.nstr(tiny.value, 3) == "1.25e-434294482"


def test_a_branch_is_not_evaluated_where_it_is_undefined():
    x = sympy.Symbol("x")
    f = sympy.Piecewise((x**4 * (sympy.sin(1 / x) + sympy.cos(1 / x)), sympy.Ne(x, 0)), (0, True))
    assert sg.gradient_descent(f, 0, 1, stop=None, max_steps=2).values == [0, 0, 0]


def test_a_hundred_nested_branches_compile():
    run = sg.gradient_descent(f"max({', '.join(f'{k}*x - {k * k}' for k in range(100))})", 8, 1, max_steps=2)
    assert run.points == [(8,), (4,), (2,)]


def test_small_terms_keep_their_digits():
    run = sg.gradient_descent("log(1 + exp(-x))", 200, 1, max_steps=0)
    assert mpmath.nstr(run.value, 20) == "1.3838965267367375306e-87"


def test_backtracking_is_the_default_without_a_finite_beta():
    for f, start, minimiser in [("x^4 + x", 2, -(4 ** (-1 / 3))), ("x + 1/x^2", 3, 2 ** (1 / 3))]:
        run = sg.gradient_descent(f, start)
        assert (run.step_rule, run.step, run.stopped_by) == ("backtracking", None, "gradient")
        assert float(run.point[0]) == pytest.approx(minimiser)
    assert sg.gradient_descent("2x", 0).stopped_by == "diverged"


def test_backtracking_takes_the_same_steps_on_both_engines():
    runs = [
        sg.gradient_descent(ROSENBROCK, [-1.2, 1], "backtracking", max_steps=60, engine=e) for e in (None, "mpmath")
    ]
    assert runs[0].step_sizes == runs[1].step_sizes


def test_backtracking_says_where_it_cannot_go_on():
    assert sg.gradient_descent("x", "1/2", "backtracking", on="x >= 0").stopped_by == "left_domain"
    jammed = sg.gradient_descent("abs(x - 1/3)", 1, "backtracking")
    assert "no step that moves" in jammed.stop_reason
    assert sg.gradient_descent("abs(x) + 10abs(y)", [1, 0.3], "backtracking", digits=15).steps < 1000
    assert "may have no minimiser" in sg.gradient_descent("exp(x)", 0, "backtracking").warnings[0]
    for start in (0, 200):
        assert "may have no minimiser" in sg.gradient_descent("log(1 + exp(-x))", start, 4, tol=0.01).warnings[0]
        assert not sg.gradient_descent("log(1 + exp(-x)) + x^2/100", start, 3, tol=0.01).warnings


def test_the_default_tolerance_follows_the_scale_of_a_flat_function():
    assert abs(sg.gradient_descent("(x - 1)^2/10^60", 0, "10^60/4").point[0] - 1) < 1e-44


def test_a_random_start_is_seeded_and_in_the_domain():
    def start(f, **options):
        return sg.gradient_descent(f, step=1, max_steps=0, **options).start

    assert start("x^2 + y^2") == {"x": sympy.Rational("1.376"), "y": sympy.Rational("1.032")}
    assert start("x^2", seed=1) != start("x^2", seed=2)
    for seed in range(5):
        point = start("log(x - 100) + sqrt(1 - y^2 - z^2)", seed=seed)
        assert point["x"] > 100 and point["y"] ** 2 + point["z"] ** 2 <= 1


def test_parameters_come_with_the_start():
    run = sg.gradient_descent("a*(x - b)^2", {"x": 0, "a": 2, "b": 5}, parameters="a b")
    assert (run.step, run.point, run.variables) == (sympy.Rational(1, 4), (5,), ("x",))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"step": 0}, sg.InputError, "positive"),
        ({"step": "-1/2"}, sg.InputError, "positive"),
        ({"step": float("nan")}, sg.InputError, "finite"),
        ({"tol": 0}, sg.InputError, "positive"),
        ({"stop": "never"}, sg.InputError, "stop must be"),
        ({"engine": "numpy"}, sg.InputError, "engine"),
        ({"digits": 0}, sg.InputError, "digits"),
        ({"digits": 10**9}, sg.LimitError, "digits"),
        ({"max_steps": -1}, sg.InputError, "max_steps"),
        ({"max_steps": 10**12, "stop": None}, sg.LimitError, "keeps every point"),
        ({"progress": True}, sg.InputError, "progress"),
        ({"start": [1, 2]}, sg.InputError, "coordinates"),
        ({"start": "1e101"}, sg.LimitError, "1e100"),
        ({"f": "log(x)", "start": 0}, sg.DomainError, "x > 0"),
        ({"f": "sqrt(x)", "start": 0}, sg.DomainError, "gradient"),
        ({"on": "x > 1"}, sg.DomainError, "outside the domain"),
        ({"f": "log(-1 - x^2)", "start": None}, sg.DomainError, "give a start"),
        ({"f": "exp(x^2)", "start": 1000, "step": "backtracking"}, sg.LimitError, "too steep"),
        ({"f": "3", "start": None}, sg.InputError, "no variables"),
        ({"f": "a*x^2", "parameters": "a"}, sg.InputError, "a number for a"),
    ],
)
def test_bad_input_is_named(options, error, words):
    with pytest.raises(error, match=words):
        sg.gradient_descent(**{"f": "x^2", "start": 1, "step": "1/4"} | options)


@both_engines
def test_ctrl_c_keeps_the_steps_so_far(engine):
    seen = []

    def progress(steps, most):
        seen.append((steps, most))
        if len(seen) == 2:
            raise KeyboardInterrupt

    options = {"stop": None, "engine": engine}
    run = sg.gradient_descent(ROSENBROCK, [0, 0], "0.001", max_steps=10**6, progress=progress, **options)
    assert run.stopped_by == "interrupted"
    assert 0 < seen[0][0] < run.steps <= seen[1][0] < seen[1][1] == 10**6
    assert run.point == sg.gradient_descent(ROSENBROCK, [0, 0], "0.001", max_steps=run.steps, **options).point


def test_runs_in_threads_keep_their_own_precision_and_leave_the_global_ones():
    def state():
        return mpmath.mp.prec, flint.ctx.prec, gmpy2.get_context().precision

    def descend(case):
        return sg.gradient_descent(case[0], 3, "1/20", case[1], stop=None, max_steps=300, engine=case[2]).point

    cases = [(f, digits, engine) for f in (EXAMPLE, "x^4/7") for digits in (20, 90) for engine in (None, "mpmath")]
    before, found = state(), {}
    threads = [threading.Thread(target=lambda case=case: found.update({case: descend(case)})) for case in cases]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {case: descend(case) for case in cases}
    assert state() == before


def test_a_run_pickles():
    run = sg.gradient_descent(EXAMPLE, 3, "4/5")
    copy = pickle.loads(pickle.dumps(run))
    assert (copy.points, copy.value, str(copy)) == (run.points, run.value, str(run))


@pytest.mark.parametrize("stop", [None, "gradient", "value", "step"])
def test_values_kept_by_the_logistic_loop_are_those_of_its_points(iris, stop):
    tuned, plain = (
        sg.gradient_descent(iris, [0] * 5, "0.05", stop=stop, tol="0.05", max_steps=12, engine=engine)
        for engine in (None, "mpmath")
    )
    assert tuned.trace.kept and tuned.steps == plain.steps
    for run in (tuned, pickle.loads(pickle.dumps(tuned))):
        assert all(abs(a - b) < 1e-50 for a, b in zip(run.values, plain.values, strict=True))


@pytest.mark.parametrize(("f", "start", "said"), [("x^2 - y^2", (1, 0), "saddle"), ("tan(x)", 1, "pole")])
def test_a_run_names_a_saddle_or_a_pole_at_its_end(f, start, said):
    (warning,) = sg.gradient_descent(f, start).warnings
    assert said in warning


def test_a_whole_exponent_in_the_start_allows_a_negative_base():
    assert sg.gradient_descent("x^n", {"x": -1, "n": 4}, "1/8", parameters="n", max_steps=1).point == (-0.5,)
    with pytest.raises(sg.DomainError):
        sg.gradient_descent("x^n", {"x": -1, "n": 4.5}, "1/8", parameters="n")
