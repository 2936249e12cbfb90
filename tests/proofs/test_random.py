"""Expectations, noise and draws, each theorem beside its nearest false neighbour."""

from pathlib import Path

import pytest

import symgd as sg
from symgd.core.workers import inline

ONE = "points m, y\nrandom g with E[g] = m\n"
SGD = "assume eta > 0\nrandom g_t with E_t[g_t] = grad f(x_t)\nlet x_{t+1} = x_t - eta*g_t\n"
ROWS = "points x\nassume f is the mean of f_1, ..., f_n\n"
BATCH = ROWS + "random j_1, ..., j_b in 1..n\nrandom i in 1..n\nlet g = 1/b*sum_{k=1}^{b} grad f_{j_k}(x)\n"


def report(text, **options):
    with inline():
        return sg.check_proof(text, timeout=300, **options)


@pytest.mark.parametrize(
    ("setting", "true", "false"),
    [
        (ONE, "E[||g - m||^2] <= E[||g - y||^2]", "||g - m||^2 <= ||g - y||^2"),
        (ONE, "||m|| <= E[||g||]", "E[||g||] <= ||m||"),
        ("random X with E[X] = m\n", "Var[X] = E[X^2] - m^2", "E[X^2] = m^2"),
        (SGD, "E[<g_t, x_t>] = E[<grad f(x_t), x_t>]", "E[<g_t, x_{t+1}>] = E[<grad f(x_t), x_{t+1}>]"),
        (SGD, "E[x_{t+1} | x_t] = x_t - eta*grad f(x_t)", "E[x_{t+1}] = x_t - eta*grad f(x_t)"),
        (ROWS + "random i in 1..n\n", "E[f_i(x)] = f(x)", "f_i(x) = f(x)"),
        (BATCH, "Var[g] = Var[grad f_i(x)]/b", "Var[g] = Var[grad f_i(x)]/b^2"),
    ],
)
def test_what_holds_in_the_mean_is_proved_and_its_neighbour_refuted(setting, true, false):
    assert report(f"{setting}show {true}").verdict.status is sg.Status.PROVED
    assert report(f"{setting}show {false}").verdict.status is sg.Status.REFUTED


def test_a_step_of_stochastic_descent_is_explained_and_rechecked():
    bounds = "assume f is L-smooth\nassume L > 0\nassume E_t[||g_t||^2] <= B^2 for all t\n"
    goal = "show E[f(x_{t+1})] <= E[f(x_t)] - eta*E[||grad f(x_t)||^2] + L*eta^2*B^2/2"
    verdict = report(SGD + bounds + goal).verdict
    assert "[smoothness]" in verdict.explain()
    assert "Take expectations" in verdict.explain()
    with inline():
        assert sg.recheck(verdict.certificate(), timeout=300).status is sg.Status.PROVED


def test_a_slip_in_the_variance_of_a_batch_is_named():
    text = (Path(__file__).parents[2] / "exercises/proofs/minibatch_variance.txt").read_text()
    assert report(text, automatic=False).verdict.status is sg.Status.PROVED
    assert report(text.replace("= 1/b^2*sum_{k=1}^{b} E", "= 1/b*sum_{k=1}^{b} E"), automatic=False).line == 16


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("points x\nshow E[f(x)] = f(x)", "nothing is random"),
        (SGD.replace("E_t", "E") + "show 1 > 0", "must be conditional"),
        (SGD.replace("f(x_t)", "f(x_{t+1})") + "show 1 > 0", "earlier steps"),
        (ONE + "assume y = m - g\nshow 1 > 0", "is not random"),
        (SGD + "sequences u\nassume u_t = grad f(x_t) for all t\nshow 1 > 0", "u_t is not random"),
        (SGD + "show E[<x_t, x_{t+1}> | x_{t+1}] >= 0", "more of the past"),
        (ROWS + "random i, j in 1..n\nshow E_i[f_i(x)*f_j(x)] >= 0", "more is random"),
        (SGD + "random k in 0..T\nshow f(x_k) >= 0", "only inside E"),
        ("random i in R\nshow 1 > 0", "uniform"),
    ],
)
def test_what_would_be_misread_is_refused(text, words):
    with pytest.raises(sg.ParseError, match=words):
        report(text)
