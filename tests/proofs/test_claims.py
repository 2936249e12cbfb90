"""A `show` with no steps: each theorem beside its nearest false neighbour."""

import json
from pathlib import Path

import pytest
import sympy

from campaigns.rechecking import rechecks
from symgd import check_proof

CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/claims.jsonl").read_text().splitlines()]
SMOOTH = "assume f is beta-smooth; assume beta > 0;"
CONVEX = SMOOTH + "assume f is convex; assume ws minimizes f;"
STRONG = SMOOTH + "assume f is mu-strongly convex; assume 0 < mu <= beta; assume ws minimizes f;"
LIPSCHITZ = "assume grad f is L-Lipschitz; assume L > 0;"
SHORT, EXACT = "assume 0 < eta <= 1/beta;", "assume eta = 1/beta;"
XY, SEQUENCE = "points x, y;", "let w_{t+1} = w_t - eta*grad f(w_t);"
TWICE = XY + "assume f is twice differentiable;"


def steps(count):
    return "points w0;" + "".join(f"let w{t + 1} = w{t} - eta*grad f(w{t});" for t in range(count))


def verdict(text):
    return check_proof(text.replace(";", "\n"), timeout=60).verdict


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_known_claims(case):
    found = check_proof(case["text"], timeout=60).verdict
    assert bool(found) is case["truth"] and rechecks(found)


@pytest.mark.parametrize("count", range(1, 11))
def test_tight_bound_is_proved_and_cannot_be_lowered(count):
    claim = CONVEX + EXACT + steps(count) + f"show f(w{count}) - f(ws) <= beta*||w0 - ws||^2/{4 * count + 2}"
    assert verdict(claim).status == "proved"
    assert verdict(claim + "*(1 - 10^-6)").status == "refuted"


NEIGHBOURS = [
    (CONVEX + SHORT + steps(6) + "show f(w6) - f(ws) <= ||w0 - ws||^2/(@*eta)", "12", "2700"),
    (CONVEX + SHORT + steps(2) + "show f(w2) - f(ws) <= beta*||w0 - ws||^2/(@*eta*beta + 2)", "8", "8.001"),
    (
        STRONG + "assume eta = 2/(beta + mu);" + steps(1) + "show f(w1) - f* <= (@)^2*(f(w0) - f*)",
        "(beta - mu)/(beta + mu)",
        "0.9999*(beta - mu)/(beta + mu)",
    ),
    (STRONG + SHORT + steps(1) + "show ||w1 - ws|| <= (1 - @*eta*mu)*||w0 - ws||", "1", "1.001"),
    (STRONG + "assume mu @ beta;" + EXACT + steps(1) + "show w1 = ws", "=", "<="),
    (STRONG + XY + "show <grad f(x) - grad f(y), x - y> >= @*||x - y||*||grad f(x) - grad f(y)||", "0", "0.99"),
    (
        XY + "assume @; show |f(y) - f(x) - <grad f(x), y - x>| <= L/2*||y - x||^2",
        "grad f is L-Lipschitz",
        "f is L-smooth",
    ),
    (LIPSCHITZ + XY + "show ||grad f(x)|| <= ||grad f(y)|| + @*L*||x - y||", "1", "0.999"),
    (XY + "show ||x + y|| @ ||x|| + ||y||", "<=", "="),
    (XY + "show <x, y>^2 @ ||x||^2*||y||^2", "<=", "="),
    (XY + "show abs(<x, y>) @ ||x||*||y||", "<=", "<"),
    (XY + "assume f is convex; assume 0 <= t <= @; show f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y)", "1", "1.001"),
    (CONVEX + XY + "show ||grad f(x)|| <= sqrt(@*beta*(f(x) - f(ws)))", "2", "1.999"),
    (CONVEX + SHORT + steps(1) + "assume ||w0 - ws|| <= R; show f(w1) - f(ws) <= @/(2*eta)", "R^2", "R"),
    (SMOOTH + steps(1) + "assume 0 < eta @ 2/beta; assume grad f(w0) != 0; show f(w1) < f(w0)", "<", "<="),
    (XY + "assume f is @; assume grad f(x) = 0; show f(x) <= f(y)", "convex", "1-smooth"),
    ("assume f is @; assume x minimizes f; assume y minimizes f; show x = y", "1-strongly convex", "convex"),
    ("assume f is beta-smooth; assume eta*beta <= 1 and eta @ 0;" + steps(1) + "show f(w1) <= f(w0)", ">=", "!="),
    (XY + "assume f is beta-smooth; assume beta <= @; show f(y) <= f(x) + <grad f(x), y - x>", "0", "10^-9"),
    (XY + "assume f is beta-smooth; assume ws minimizes f; show ||grad f(x)||^2 <= @*beta*(f(x) - f*)", "2", "1.999"),
    (
        "assume f is 10^6-smooth and convex; assume ws minimizes f; assume eta = 10^-6;"
        + steps(2)
        + "show f(w2) - f* <= @*||w0 - ws||^2",
        "100000",
        "99999",
    ),
    (
        "assume f is twice differentiable;" + CONVEX + EXACT + steps(1) + "show f(w1) - f* <= beta/@*||w0 - ws||^2",
        "6",
        "7",
    ),
    (CONVEX + SHORT + SEQUENCE + "assume T >= 1; show f(w_T) - f* <= ||w_0 - ws||^2/(2*eta*@)", "T", "T^2"),
    (STRONG + EXACT + SEQUENCE + "show f(w_T) - f* <= (1 - mu/beta)^(@*T)*(f(w_0) - f*)", "2", "3"),
    (
        SMOOTH
        + "assume ws minimizes f;"
        + EXACT
        + SEQUENCE
        + "assume T >= 1; show ||grad f(w_t)||^2 <= @*beta*(f(w_0) - f*)/T for some t < T",
        "2",
        "1.999",
    ),
    (
        SMOOTH + "assume 0 < eta <= @/beta; let w_t = w_{t-1} - eta*grad f(w_{t-1}); show f(w_t) <= f(w_{t-1})",
        "2",
        "2.001",
    ),
    ("integers n; show sum_{k=1}^{n} k = n*(n + @)/2", "1", "2"),
    ("assume a > 0; show a + 1/a @ 2", ">=", ">"),
    ("assume a, b @ 0; show a*b > 0", ">", ">="),
    (TWICE + SMOOTH + "assume f is @; show ||hess f(x) y||^2 <= beta^2*||y||^2", "convex", "differentiable"),
    (TWICE + LIPSCHITZ + "show ||hess f(x) y|| <= @*L*||y||", "1", "0.999"),
    (TWICE + "assume ws minimizes f; show <y, hess f(@) y> >= 0", "ws", "x"),
    (TWICE + "take z between x and y by Taylor; show ||z - x|| <= @*||y - x||", "1", "0.4"),
]


@pytest.mark.parametrize(("claim", "true", "false"), NEIGHBOURS, ids=range(len(NEIGHBOURS)))
def test_theorem_and_its_neighbour(claim, true, false):
    assert verdict(claim.replace("@", true)).status == "proved"
    assert verdict(claim.replace("@", false)).status == "refuted"


def test_multipliers_that_are_long_products():
    claim = "assume grad f is beta-Lipschitz; assume ws minimizes f; assume 0 < mu <= beta;"
    claim += "assume eta > 0; assume 0 <= eta <= 1/2/beta;" + steps(2)
    claim += "show eta*<grad f(w2), grad f(w0)>/6 <= ||grad f(w0)||^2/(@*mu)"
    found = verdict(claim.replace("@", "2"))
    assert found.status == "proved" and rechecks(found)
    assert verdict(claim.replace("@", "13")).status == "refuted"


def test_numbers_beyond_floats_raise_nothing():
    claim = CONVEX + XY + "show f(x) - f* <= 10^@*beta*||x - ws||^2"
    assert verdict(claim.replace("@", "400")).status != "refuted"
    assert verdict(claim.replace("@", "-400")).status == "refuted"


def test_found_proof_names_its_inequalities_multipliers_and_squares():
    found = verdict(CONVEX + SHORT + steps(2) + "show f(w2) - f(ws) <= ||w0 - ws||^2/(4*eta)").explain()
    assert "f(ws) >= f(w1) + <grad f(w1), ws - w1>   [convexity]   times 1/2" in found
    assert "eta*(1 - beta*eta)/4*||grad f(w0)||^2 >= 0" in found
    assert "z3" in found


def test_counterexample_can_be_checked_by_substitution():
    witness = verdict(SMOOTH + SHORT + steps(1) + "show f(w1) <= f(w0) - ||grad f(w0)||^2/(2*beta)").witness
    (point,), f, x = witness.points, witness.values["f"], sympy.Symbol("x")
    slope = f.diff(x).subs(x, point["w0"])
    assert f.diff(x, 2) <= point["beta"] and 0 < point["eta"] < 1 / point["beta"]
    assert point["w1"] == point["w0"] - point["eta"] * slope
    assert f.subs(x, point["w1"]) == witness.values["left"] > f.subs(x, point["w0"]) - slope**2 / (2 * point["beta"])


@pytest.mark.parametrize(
    "assumptions",
    [
        "assume eta > 1; assume eta < 1",
        "assume f is beta-smooth; assume f is mu-strongly convex; assume mu > beta",
        "assume f is beta-smooth; assume f is convex; assume beta < 0",
        "assume f is beta-smooth; assume ws minimizes f; assume beta < 0",
        "assume grad f is L-Lipschitz; assume L < 0",
        "assume ws minimizes f; assume f(x) < f(ws)",
        "assume ||x|| <= -1",
        "assume eta = 1; assume eta = 2",
        "integers n; assume 0 < n < 1",
    ],
)
@pytest.mark.parametrize("goal", ["f(x) <= f(y)", "f(x) <= f(x)"])
def test_contradictory_assumptions_prove_nothing(assumptions, goal):
    report = check_proof(f"{XY}{assumptions}; show {goal}".replace(";", "\n"))
    assert (report.verdict.status, report.fault) == ("unknown", "contradictory assumptions")
    assert "contradict" in report.explain()


@pytest.mark.parametrize(
    "claim",
    [
        XY + "assume f is beta-smooth; assume ws minimizes f; show ||grad f(x)||^2/beta <= 2*(f(x) - f*)",
        "assume a > 0; show (a - 1)/(a - 1) = 1",
        SEQUENCE + "show f(w_{t-1}) = f(w_{t-1})",
        XY + "show sqrt(f(x))^2 = f(x)",
    ],
)
def test_claim_that_may_be_undefined_is_not_proved(claim):
    assert verdict(claim).status == "unknown"
