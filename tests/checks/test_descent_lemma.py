import pytest
import sympy

import symgd as sg

PATIENT = 120


@pytest.mark.parametrize(
    ("f", "on", "largest"),
    [
        ("x^2", None, "1/2"),
        ("5*x^2/2 + y^2/2", None, "1/5"),
        ("x^2 - 5*y^2", None, "1/2"),
        ("x^2/2 - max(abs(x) - 1, 0)^2/2", None, "1"),
        ("sin(x)", None, "1"),
    ],
)
def test_it_holds_at_one_over_beta_and_not_beyond(f, on, largest):
    assert sg.check_descent_lemma(f, on=on, timeout=PATIENT)
    assert sg.check_descent_lemma(f, largest, on=on, timeout=PATIENT)
    assert not sg.check_descent_lemma(f, f"{largest} + 10^-6", on=on, timeout=PATIENT)


def test_a_beta_on_a_box_covers_only_the_steps_that_stay_in_it():
    (start,) = sg.check_descent_lemma("x - log(x)", on={"x": (2, 3)}).witness.points
    x = sympy.Symbol("x")
    f, w = x - sympy.log(x), start["x"]
    end = w - 4 * (1 - 1 / w)
    assert 2 <= w <= 3
    assert end <= 0 or f.subs(x, end) > f.subs(x, w) - 2 * (1 - 1 / w) ** 2
    assert sg.check_descent_lemma("x - log(x)", step=1, on={"x": (2, 3)}, timeout=PATIENT)


def test_a_step_above_one_over_beta_may_still_satisfy_it():
    assert sg.smoothness("x^4", on="1/2 <= x <= 1").exact == 12
    assert sg.check_descent_lemma("x^4", "1/10", on="1/2 <= x <= 1", timeout=PATIENT)
    assert not sg.check_descent_lemma("x^4", "1/10", timeout=PATIENT)


def test_a_step_to_where_f_is_undefined_refutes_it():
    assert "undefined" in sg.check_descent_lemma("sqrt(x)", step=1).explain()


def test_a_step_may_depend_on_parameters():
    assert sg.check_descent_lemma("x^2", "eta", parameters="eta", on="0 < eta <= 1/2")
    assert not sg.check_descent_lemma("x^2", "eta", parameters="eta", on="0 < eta <= 0.51")


@pytest.mark.parametrize(
    ("f", "step", "message"), [("x^4", None, "give a step"), ("x^2", 0, "positive"), ("x^2", "x", "variable")]
)
def test_unfit_steps(f, step, message):
    with pytest.raises(sg.InputError, match=message):
        sg.check_descent_lemma(f, step)


def test_a_little_above_one_over_beta_on_the_whole_line():
    assert sg.check_descent_lemma("softplus(x)", "4.1", timeout=PATIENT)
    assert not sg.check_descent_lemma("softplus(x)", "5", timeout=PATIENT)


def test_running_out_of_time_on_the_default_step_gives_a_verdict():
    assert isinstance(sg.check_descent_lemma("erf(a*x)", parameters="a", on="x^2 <= 2", timeout=0.7), sg.Verdict)


def test_the_default_step_is_one_number_if_one_beta_serves_all_parameters():
    f, given = "a*exp(x) - 4*x", {"parameters": "a", "on": "1 <= a <= 2, 0 <= x <= 1"}
    assert sg.check_descent_lemma(f, **given, timeout=PATIENT).status == "proved"
    assert sg.check_descent_lemma(f, "1/(e*a)", **given, timeout=PATIENT).status == "refuted"


def test_the_default_step_is_a_formula_if_beta_grows_with_a_parameter():
    assert "4/a^2" in repr(sg.check_descent_lemma("log(1 + exp(a*x))", parameters="a", on="a >= 1", timeout=PATIENT))
