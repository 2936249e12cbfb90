import pytest
import sympy

import symgd as sg
from symgd.core.workers import inline


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


@pytest.mark.parametrize(
    ("valid", "neighbour", "failure"),
    [
        ("(10 + t)^(-1/2 - 10^-30)", "(10 + t)^(-1/2)", "Σ η² < ∞"),
        ("1/t", "t^(-1 - 10^-30)", "Σ η = ∞"),
        ("t^(-1/sqrt(2))", "t^(-sqrt(2))", "Σ η = ∞"),
        ("1/(t*log(t + 1))", "1/(t*log(t + 1)^1.001)", "Σ η = ∞"),
        ("1/(sqrt(t)*log(t + 1))", "1/sqrt(t*log(t + 1))", "Σ η² < ∞"),
        ("1/(t*log(t + 2)*log(log(t + 2)))", "1/(t*log(t + 2)*log(log(t + 2))^2)", "Σ η = ∞"),
        ("1/t + 0.5^t", "t^5*0.999^t", "Σ η = ∞"),
        ("1/t + exp(-sqrt(t))", "1/t + 10^-30*1.001^t", "Σ η² < ∞"),
        ("min(0.1, 1/t)", "max(10^-30, 1/t)", "Σ η² < ∞"),
        ("sin(1/t)", "1 - cos(1/t)", "Σ η = ∞"),
        ("(t + 1)^(1/4) - t^(1/4)", "sqrt(t + 1) - sqrt(t)", "Σ η² < ∞"),
        ("1/t - 1/(2t + 1)", "1/t - 1/(t + 1)", "Σ η = ∞"),
        ("t^(-1 - 1/t)", "t^(-t)", "Σ η = ∞"),
        ("(2 + sin(t))/t", "(2 + sin(t))/t^2", "Σ η = ∞"),
        ("(2 + (-1)^t)/t", "(1 + (-1)^t)/t", "positive"),
        ("1/t + (-1/2)^t", "1/t + (-1)^t/t^2", "positive"),
        ("(1 + (-1)^t)/t + 1/t^2", "(1 + (-1)^t)/t^1.5 + 1/t^2", "Σ η = ∞"),
        ("(1 - (-1)^t)/t + 1/t^2", "(1 + (-1)^(t^2 + t + 1))/t + 1/t^2", "Σ η = ∞"),
        ("t^(-1 + (-1)^t/4)", "t^(-1 + (-1)^(t + 1)/2)", "Σ η² < ∞"),
        ("atan(t)/t", 0.1, "Σ η² < ∞"),
        ("t/(t^2 - 3t + 3)", "t/(t^2 - 3t + 1.5)", "positive"),
        ("1/abs(t - 5.5)", "1/(t - 5.5)", "positive"),
        ("log(t + 1)/t", "log(t)/t", "positive"),
        ("1/t + 10^-12/t^2", "1/t - 10^-12", "positive"),
        ("Piecewise((1, t <= 100), (1/t, True))", "Piecewise((1/t, t <= 100), (0, True))", "positive"),
    ],
)
def test_a_schedule_beside_its_false_neighbour(valid, neighbour, failure):
    assert sg.check_schedule(valid).status == "proved"
    verdict = sg.check_schedule(neighbour)
    assert verdict.status == "refuted" and failure in verdict.reasons[0]


def test_one_bad_step_far_out_is_the_witness():
    assert sg.check_schedule("abs(t - 12345)/t^2").witness.points == [{"t": 12345}]


@pytest.mark.parametrize(
    ("schedule", "where"),
    [
        ("1/(t - 5)^2", 5),
        ("1/(t*log(t))", 1),
        ("1/(t - 6 + (-1)^t)^2", 7),
        ("1/(1 - (-1)^t)", 2),
        ("(t - 70)/(t - 70)/t", 70),
    ],
)
def test_an_undefined_step_is_bad_input(schedule, where):
    with pytest.raises(sg.DomainError, match=f"t = {where},"):
        sg.check_schedule(schedule)


def test_a_bound_from_above_does_not_show_divergence():
    assert sg.check_schedule("sin(t)^2/t + 1/t^2").status == "unknown"


@pytest.mark.parametrize("t", [sympy.Symbol("t"), sympy.Symbol("t", integer=True, positive=True)])
def test_alternating_signs_in_sympy(t):
    assert sg.check_schedule((2 + (-1) ** t) / t) and not sg.check_schedule((2 + (-2) ** t) / t)


def test_a_negative_base_needs_a_whole_exponent():
    with pytest.raises(sg.InputError, match="whole coefficients"):
        sg.check_schedule("(2 + (-1)^(t/2))/t")


def test_names():
    assert sg.check_schedule(1 / sympy.Symbol("n", positive=True, integer=True))
    assert sg.check_schedule("1/(1 + epoch/100)") and sg.check_schedule("1/s")
    for schedule in ("alpha/t", "eta"):
        with pytest.raises(sg.InputError, match="step number"):
            sg.check_schedule(schedule)


@pytest.mark.parametrize("schedule", ["erf(t)/t", "(2 + (-1)^t)/t", "1/t - 1/(2t + 1)", "0.9^t", "0.1", "1/(t - 2.5)"])
def test_each_kind_of_verdict_rechecks(schedule):
    verdict = sg.check_schedule(schedule)
    assert sg.recheck(verdict.certificate()).explain() == verdict.explain()
