import math

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure

import symgd as sg
from symgd.core.atoms import ATOMS
from symgd.plot.samples import Sampled

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LINE = sg.ridge([[-1], [0], [1], [2]], [-1, 1, 2, 4], lam="0.1")


def words(ax):
    return " ".join([ax.get_title(), *(text.get_text() for text in ax.texts), *ax.get_legend_handles_labels()[1]])


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label().startswith(label)).get_xydata()


@pytest.mark.parametrize("name", ATOMS)
def test_every_function_is_sampled_at_its_value(name):
    formula = f"{name}(x, 1/4)" if ATOMS[name].variadic else f"{name}(x)"
    assert Sampled.of(sg.Objective(formula)).value([0.3]) == pytest.approx(float(sg.lambdify(formula)(0.3)))


def test_samples_follow_the_formula_as_written_and_the_rows():
    assert np.isnan(Sampled.of(sg.Objective("exp(log(x))")).value([-1]))
    model = sg.logistic([[-1], [0.5], [2]], [0, 1, 1], lam="0.1")
    assert Sampled.of(model).value([-900, 1]) == pytest.approx(float(sg.lambdify(model)(-900, 1)))


def test_the_band_holds_the_function_and_its_size_is_rounded_up():
    ax = sg.plot.taylor("exp(x)", 0, [1, 2], on={"x": (-1, 1)})
    x, y = ax.collections[-1].get_paths()[0].vertices.T
    assert np.abs(y - (1 + x + x**2 / 2)) == pytest.approx(0.219)
    assert math.e - 2.5 < 0.219 and "0.219" in words(ax)


def test_no_line_crosses_a_pole_and_no_band_is_claimed_over_one():
    ax = sg.plot.taylor("1/(1 - x)", 0, 2, on={"x": (-1, 2.1)})
    x, y = drawn(ax, "$f$").T
    across = (x[:-1] < 1) & (x[1:] > 1)
    assert np.isnan(y[:-1][across] + y[1:][across]).all()
    assert max(map(abs, ax.get_ylim())) < 30
    assert "No error band" in words(ax)


def test_a_path_is_the_run_on_the_axes_given():
    run, ax = sg.gradient_descent("x^2 + 3y^2", (1, 1), step=0.1, max_steps=5), Figure().add_subplot()
    assert run.plot(ax) is ax
    assert ax.lines[0].get_xydata() == pytest.approx(run.to_numpy())
    assert run.plot(kind="surface").name == "3d"


def test_a_diverged_run_is_framed_by_its_first_steps():
    ax = sg.gradient_descent("x^2", 1, step=1.2).plot()
    assert max(map(abs, ax.get_xlim())) < 20
    assert "diverges" in words(ax)
    assert "out of view from step 4" in words(sg.gradient_descent("x^2", 1, step=1.5).plot(window={"x": (-10, 10)}))


def test_the_step_that_leaves_the_domain_is_shown():
    ax = sg.gradient_descent("x - log(x)", 3, step=6).plot()
    assert drawn(ax, "the step out")[-1, 0] == pytest.approx(-1)
    assert ax.get_xlim()[0] < -1
    assert "outside the domain" in words(ax)


def test_panels_share_one_view():
    panels = sg.plot.step_sizes("x^2", 1, [0.1, 0.9, 1.5])
    assert len(panels) == 3 and len({ax.get_xlim() for ax in panels}) == 1
    left, right = sg.plot.compare(
        [sg.gradient_descent(LINE, (0, 0), step=0.1, max_steps=5), sg.sgd(LINE, (0, 0), steps=9)]
    )
    assert "SGD" in right.get_title() and "SGD" not in left.get_title()


def test_convergence_reaches_below_the_smallest_float():
    ax = sg.gradient_descent("x^2", 1, step="1/4", digits=300).convergence().plot()
    (steps, observed), (_, promised) = (line.get_xydata().T for line in ax.lines)
    assert observed == pytest.approx(steps * math.log10(1 / 4))
    assert promised == pytest.approx(steps * math.log10(1 / 2))
    assert ax.get_ylim()[0] < -580


def test_no_guarantee_is_drawn_without_its_hypotheses():
    ax = sg.plot.convergence(sg.gradient_descent("x^2", 1, step="3/4"))
    assert len(ax.lines) == 1 and "No guarantee" in words(ax)


def test_the_history_of_sgd_ends_at_the_guarantee():
    report = sg.convergence(sg.sgd(LINE, (0, 0), steps=60), history=[10, 30, 60])
    assert float(report.history[-1].guaranteed.upper) == pytest.approx(float(report.guaranteed_gap.upper))
    assert report.history[-1].observed == report.observed_gap


def test_the_parabola_is_above_f_only_for_a_short_step():
    ax = sg.plot.descent_lemma("log(1 + exp(x))", 1)
    assert (drawn(ax, "upper bound")[:, 1] >= drawn(ax, "$f$")[:, 1] - 1e-12).all()
    ax = sg.check_descent_lemma("x^2 + y^2", step=1).plot()
    assert drawn(ax, "reached")[0, 1] > drawn(ax, "promised")[0, 1]


def test_eigenvalues_are_drawn_with_the_proved_constant():
    ax = sg.smoothness("sin(x)").plot()
    x, y = ax.lines[0].get_xydata().T
    assert y == pytest.approx(-np.sin(x))
    assert drawn(ax, r"$\beta")[0, 1] == 1
    assert sg.check_convex("exp(x + 3y)").plot().images[0].get_array().min() == 0


@pytest.mark.parametrize(
    ("f", "on"), [("x^3", None), ("-abs(x)", None), ("x y", "x >= 0, y >= 0"), ("x^4 - x^2/10^30 + x", None)]
)
def test_the_chord_passes_under_the_graph(f, on):
    ax = sg.check_convex(f, on=on).plot()
    (_, under), (_, over) = ax.lines[-1].get_xydata()
    assert under == pytest.approx(drawn(ax, "chord")[:, 1].mean())
    assert over - under > 0.01 * np.ptp(ax.get_ylim())


@pytest.mark.parametrize("name", [r"$\frac$", r"a\$b$", "_hidden{"])
def test_a_name_stays_text(name):
    run = sg.gradient_descent(sympy.Symbol(name) ** 2, 1, step=0.1, max_steps=3)
    ax = sg.plot.descent({name: run, "other": run})
    ax.figure.draw_without_rendering()
    assert ax.get_xlabel().replace(r"\$", "$") == name
    assert len(ax.get_legend().get_texts()) == 2


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: sg.plot.chord("x^2"), "no chord"),
        (lambda: sg.check("x^2 >= 0").plot(), "no picture"),
        (lambda: sg.plot.descent("x^2"), "gradient_descent"),
        (lambda: sg.plot.taylor("exp(x)"), "at=0"),
        (lambda: sg.plot.descent_lemma("x^4", 1), "give a step"),
        (lambda: sg.plot.eigenvalues("a x^2", parameters="a"), "a number for a"),
        (lambda: sg.gradient_descent("x^2", 1, step=0.5).plot(kind="surface"), "for two"),
        (
            lambda: sg.plot.compare([sg.gradient_descent(f, 1, step=0.5) for f in ("x^2", "x^2/2")]),
            "different functions",
        ),
    ],
)
def test_a_picture_that_does_not_fit_says_what_to_do(call, advice):
    with pytest.raises(sg.InputError, match=advice):
        call()


def test_a_picture_names_the_parameters_that_it_holds_at():
    assert "a = 2" in words(sg.plot.taylor("a*exp(x)", {"x": 0, "a": 2}, parameters="a"))
    assert "a = 2" in words(sg.plot.eigenvalues("a*x^4", at={"a": 2}, parameters="a"))


def test_the_default_view_of_a_taylor_polynomial_follows_the_scale_of_f():
    assert max(map(abs, sg.plot.taylor("sin(100x)", 0).get_ylim())) < 10
    assert sg.plot.taylor("sin(x)", 0).get_xlim()[1] > 2


@pytest.mark.parametrize("f", ["tan(x)", "1/x", "log(x)"])
def test_a_run_into_a_pole_or_towards_infinity_does_not_flatten_the_graph(f):
    ax = sg.gradient_descent(f, 1).plot()
    assert max(map(abs, (*ax.get_xlim(), *ax.get_ylim()))) < 30


def test_panels_share_their_heights():
    assert len({ax.get_ylim() for ax in sg.plot.step_sizes("x^2", 1, [0.1, 1.1])}) == 1


def test_the_picture_of_beta_shows_where_it_is_reached():
    low, high = sg.smoothness("log(1 + exp(x - 20))").plot().get_xlim()
    assert low < 20 < high
    assert sg.smoothness("log(1 + exp(x))").plot().get_xlim() == (-3, 3)


@pytest.mark.parametrize(("which", "said"), [("smallest", "not convex"), ("largest", "concave")])
def test_red_means_what_the_eigenvalue_shows(which, said):
    assert f"is {said}" in words(sg.plot.eigenvalues("sin(x)*sin(y)", which=which))


@pytest.mark.parametrize(("low", "leaves"), [("2", True), ("1/2", False)])
def test_a_step_beyond_the_domain_of_beta_is_named(low, leaves):
    ax = sg.plot.descent_lemma("x - log(x)", 3, on=f"{low} <= x <= 3")
    assert ("outside the domain" in ax.texts[0].get_text()) == leaves
