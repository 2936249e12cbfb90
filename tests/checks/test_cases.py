"""The labelled cases, as they stand and under x → ax + b with new names. Witnesses are rechecked in plain SymPy."""

import json
import random
from pathlib import Path

import pytest
import sympy

import symgd as sg
from campaigns.rechecking import rechecks

PATIENT = 120


def cases(*names):
    rows = [json.loads(line) for n in names for line in (Path(__file__).parents[1] / f"cases/{n}.jsonl").open()]
    return pytest.mark.parametrize("case", rows, ids=[row["id"] for row in rows])


def plain(text):
    expression = sympy.sympify(text)
    return expression.subs({s: sympy.Symbol(s.name, real=True) for s in expression.free_symbols})


def moved(case, uniform):
    """The formula and its domain after a change of variables, and the scale of the first."""
    draw, f = random.Random(case["id"]), sympy.sympify(case["f"])
    scales = [sympy.Rational(t) for t in ("3", "-2", "-1/7", "1000", "1/1000", "5/3")]
    first, table, on = draw.choice(scales), {}, {}
    for index, old in enumerate(sorted(f.free_symbols, key=str)):
        a, b = first if uniform else draw.choice(scales), sympy.Rational(draw.choice(["5", "-1/3", "22/7", "-1000"]))
        new = sympy.Symbol("qpnm"[index])
        table[old] = a * new + b
        if old.name in (case["on"] or {}):
            on[new.name] = tuple(sorted((sympy.sympify(end) - b) / a for end in case["on"][old.name]))
    return f.subs(table, simultaneous=True), on or None, first


def assert_not_convex(f, witness):
    f = plain(f)
    points = [{s: point[s.name] for s in f.free_symbols} for point in witness.points]
    if len(points) == 2:
        middle = {s: (points[0][s] + points[1][s]) / 2 for s in f.free_symbols}
        gap = (f.subs(points[0]) + f.subs(points[1])) / 2 - f.subs(middle)
    else:
        t = sympy.Symbol("t", real=True)
        line = f.subs({s: x + t * witness.direction[s.name] for s, x in points[0].items()}, simultaneous=True)
        gap = line.diff(t, 2).subs(t, 0)
    assert gap.evalf(200, maxn=2000) < 0


def assert_encloses(bound, text, scale=1, approximate=False):
    assert rechecks(bound)
    truth = sympy.sympify(text) * scale
    if truth.is_infinite:
        assert bound.exact == truth
        return
    slack = abs(truth) * sympy.Rational(1, 10 ** (22 if approximate else 60))
    assert (bound.lower - truth - slack).evalf(90) <= 0 <= (bound.upper - truth + slack).evalf(90)
    assert (bound.upper - bound.lower).evalf(30) <= abs(truth).evalf() / 10**9


@cases("convexity", "textbook")
def test_convexity(case):
    verdict = sg.check_convex(case["f"], on=case["on"], timeout=PATIENT)
    assert bool(verdict) is case["truth"] and rechecks(verdict)
    if not case["truth"]:
        assert_not_convex(case["f"], verdict.witness)


@cases("convexity")
def test_convexity_after_a_change_of_variables(case):
    f, on, _ = moved(case, uniform=False)
    verdict = sg.check_convex(f, on=on, timeout=PATIENT)
    assert bool(verdict) is case["truth"] and rechecks(verdict)
    if not case["truth"]:
        assert_not_convex(f, verdict.witness)


@cases("smoothness")
def test_smoothness(case):
    bound = sg.smoothness(case["f"], on=case["on"], timeout=PATIENT)
    assert_encloses(bound, case["beta"], approximate=case.get("approx"))
    if "lipschitz" in case:
        assert_encloses(sg.gradient_lipschitz(case["f"], on=case["on"], timeout=PATIENT), case["lipschitz"])


@cases("smoothness")
@pytest.mark.long
def test_smoothness_scales_with_the_square(case):
    f, on, scale = moved(case, uniform=True)
    assert_encloses(sg.smoothness(f, on=on, timeout=PATIENT), case["beta"], scale**2, case.get("approx"))
