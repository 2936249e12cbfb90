"""Goals that are proved with no step, from assumptions for all points or indices. Each has a false neighbour."""

from pathlib import Path

import pytest

from symgd import check_proof, recheck

SHIPPED = Path(__file__).parents[2] / "exercises/proofs"
SMOOTH = "assume f is L-smooth\nassume L > 0\n"
SET = "sets C\nassume C is closed and convex\n"
KINKED = "nonsmooth functions h\npoints x, y\nassume h is convex\n"
PROJECTED = f"{SET}{SMOOTH}let x_{{t+1}} = proj(C, x_t - grad f(x_t)/L)\n"
HEAVY_BALL = f"""{SMOOTH}let v_{{t+1}} = v_t/2 - grad f(x_t)/(2*L)
let x_{{t+1}} = x_t + v_{{t+1}}
lemma energy: f(x_{{t+1}}) + L/2*||v_{{t+1}}||^2 <= f(x_t) + L/2*||v_t||^2
"""
MOMENTUM = f"""{SMOOTH}assume f is convex
assume xs minimizes f
assume T >= 1
let x_{{t+1}} = y_t - grad f(y_t)/L
let y_{{t+1}} = x_{{t+1}} + t/(t + 3)*(x_{{t+1}} - x_t)
assume y_0 = x_0
"""
THEOREMS = {
    "a step away": (f"points x\n{SMOOTH}assume f(y) >= 0 for all y\nshow ||grad f(x)||^2 <= 2*L*f(x)", "2*L", "L"),
    "an invariant": (f"{PROJECTED}assume x_0 in C\nshow f(x_{{t+1}}) <= f(x_t)", "assume x_0 in C\n", ""),
    "two cases of a map": (f"{KINKED}show ||prox(h, x) - prox(h, y)|| <= ||x - y||", "<=", "<= 1/2*"),
    "a slope": (f"{KINKED}assume h is G-Lipschitz\ntake g in subgrad h(x)\nshow ||g||^2 <= G^2", "G^2", "G^2/2"),
    "a maximum": ("assume f is convex\nlet F(x) = max(f(x), 0)\nshow F is convex", "max", "min"),
    "a sublevel set": ("assume f is convex\nlet S = {x : f(x) <= c}\nshow S is convex", "<=", ">="),
    "a margin": (
        "points x, y\nassume f(x) <= f(y) + e for all e > 0\nshow f(x) <= f(y)",
        "show f(x) <=",
        "show f(x) <",
    ),
    "equals": ("points x, y\nassume x = y\nshow f(2*x) = f(x + y)", "x + y", "x - y"),
    "a witness": (f"points x\n{SMOOTH}assume grad f(x) != 0\nshow there is y with f(y) < f(x)", "!=", "="),
    "an unrolled lemma": (f"{HEAVY_BALL}show f(x_T) <= f(x_0) + L/2*||v_0||^2", " + L/2*||v_0||^2", ""),
    "a potential": (f"{MOMENTUM}show f(x_T) - f* <= 2*L*||x_0 - xs||^2/(T + 1)^2", "<= 2*", "<= 1/4*"),
}


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_is_proved_and_its_neighbour_is_not(name):
    text, old, new = THEOREMS[name]
    assert old in text
    assert check_proof(text, timeout=60).verdict.status == "proved"
    assert check_proof(text.replace(old, new), timeout=60).verdict.status == "refuted"


def test_certificate_holds_the_cases_that_were_taken():
    verdict = check_proof(THEOREMS["an invariant"][0], timeout=60).goal
    assert recheck(verdict.certificate()).status == "proved"


def test_case_of_a_definition_needs_its_reason():
    text = f"{SET}points x, y\nassume y in C\nlet p = proj(C, x)\n<x - p, y - p> <= 0   by "
    assert check_proof(text + "projection", timeout=60).verdict.status == "proved"
    assert check_proof(text + "algebra", timeout=60).verdict.status == "unknown"


def test_shipped_proof_of_the_proximal_rate():
    report = check_proof((SHIPPED / "proximal_gradient.txt").read_text(), automatic=False, timeout=60)
    assert report.verdict.status == "proved"
