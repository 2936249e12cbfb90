"""Text that is close to something supported, and must not be taken for it."""

import pytest

import symgd as sg
from symgd.core.workers import inline

TWO = "random g with E[g] = 0\nrandom h with E[h] = 0\n"
SGD = "random g_t with E_t[g_t] = grad f(x_t)\nlet x_{t+1} = x_t - eta*g_t\n"
LIST = "points x_1, ..., x_n\n"


def status(text):
    with inline():
        return sg.check_proof(text, timeout=300).verdict.status


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TWO + "show E[g | g + h] = g", "than is given"),
        (TWO + "show E_{g + h}[g] = 0", "more is random"),
        ("random scalar X\nshow E[X | X^2] = X", "than is given"),
        (SGD + "show E[x_t | f(x_t)] = x_t", "than is given"),
        (SGD + "random k in 0..1\nshow E[<E[x_k], x_k>] >= 0", "inside another mean"),
        (SGD + "scalar sequences a\nassume a_t = ||g_t||^2 for all t\nshow 1 > 0", "a_t is not random"),
        ("random scalar X\nassume Y = X^2\nshow E[Y] = Y", "Y is not random"),
        (TWO + "points y\nassume y = grad f(g)\nshow E[y] = y", "y is not random"),
        (TWO + "let F(x) = ||x - g||^2\nassume y minimizes F\nshow 1 > 0", "F is random"),
        (TWO + "let F(x) = ||x - g||^2\nassume F is bounded below\nshow 1 > 0", "F is random"),
        (TWO + "let F(x) = <x, g>\nassume F is convex\nshow E[prox(F, 0)] = prox(F, 0)", "F is random"),
        (
            TWO + "let C = {x : <x, g> <= 1}\nassume C is closed and convex and nonempty\nshow proj(C, 0) = 0",
            "C is random",
        ),
        (SGD + "show E[x_t | f(x_0), ..., f(x_t)] = x_t", "from its start"),
        (SGD + "show E[x_1 | x_2, ..., x_5] = x_1", "from its start"),
        (SGD + "let F(y) = ||y - x_t||^2\nshow sum_{t=0}^{T-1} F(x_t) = 0", "defined at one t"),
        ("sequences u\nlet F(y) = ||y - u_t||^2\nlet x_{t+1} = grad F(x_t)\nshow 1 > 0", "defined at one t"),
        ("sequences u\nlet C = {y : y = u_t}\nshow u_t in C for all t >= 1", "defined at one t"),
        ("assume a >= 0\nshow if a <= 1 then 1 + lim_{h -> 0+} h/(a + h) >= 0", "form does not give it"),
        ("let F(t) = (t - 1/2)^2\nassume xs minimizes F on {0, ..., 3}\nshow xs = 1/2", "set of whole numbers"),
        ("show [0, 1] ⊆ {0, ..., 3}", "whole number"),
        ("let C = {k in N : k <= 3}\nshow 1/2 in C", "whole number"),
        ("show k >= 0 for all k in {-1, ..., 1}", "start at 0"),
        ("show for all q in [0, 1]: 1 + lim_{T -> oo} q^T >= 0", "form does not give it"),
        ("nonsmooth functions h\npoints x, v\nshow lim_{t -> 0} h(x + t*v) >= h(x)", "form does not give it"),
        ("let h(t) = sqrt(t^4)\nassume h'(a) >= 0\nshow a != 0", "inside of a root"),
        ("points x, c\nlet F(y) = ||y||*<y, c>\nassume grad F(x) = 0\nshow x != 0", "inside of a root"),
        ("assume 0 < e < 1\nshow e^2 < e", "Euler's number"),
    ],
)
def test_it_is_refused(text, words):
    with pytest.raises(sg.ParseError, match=words):
        status(text)


@pytest.mark.parametrize(
    ("setting", "true", "false"),
    [
        (TWO, "E[g | g + h, h] = g", "E[g | g] = 0"),
        ("random i in 1..n\nrandom X\n", "E[i | i] = i", "E[i | i] = 1"),
        ("random i in 0..n\n", "E_i[i] = n/2", "E_i[i] = i"),
        (SGD, "E[x_t | x_0, ..., x_t] = x_t", "E[x_{t+1} | x_0, ..., x_t] = x_t"),
        ("random g\nassume ||g|| = B\n", "E[||g||] = B", "E[||g||] = 2*B"),
        ("let C = {k in N : k <= 3}\n", "1 in C", "-1 in C"),
        (LIST + "assume x_i = 0 for all i = 1..n\n", "x_i = 0 for all i", "x_{n+1} = 0"),
        (LIST + "assume x_i = 0 for all i\n", "x_i = x_{i+1} for all i", "x_{n+1} = 0"),
    ],
)
def test_it_is_proved_and_its_neighbour_refuted(setting, true, false):
    assert status(f"{setting}show {true}") is sg.Status.PROVED
    assert status(f"{setting}show {false}") is sg.Status.REFUTED


def test_an_open_ball_is_no_example_of_a_closed_set():
    text = "let C = {x : ||x|| < R}\nassume C is closed\nshow R <= 0"
    with inline():
        assert sg.check_proof(text, timeout=1).verdict.status is not sg.Status.REFUTED


def test_a_minimum_that_is_not_attained_is_no_infimum():
    assert status("show inf_{a > 0} a >= 0") is sg.Status.PROVED
    with inline():
        assert sg.check_proof("show min_{a > 0} a >= 0", timeout=1).verdict.status is not sg.Status.PROVED
