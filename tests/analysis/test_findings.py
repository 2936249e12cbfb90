import json

import pytest
import sympy

import symgd as sg

x = sympy.Symbol("x")


def test_the_example():
    found = sg.analyze("log(1+exp(-x)) + x^2/2", start=3)
    assert found.convex.status == found.audit.status == "proved"
    assert found.smoothness.exact == sympy.Rational(5, 4) == 1 / found.run.step
    assert found.domain == "all real values" and found.run.stopped_by == "gradient"
    assert abs(found.gradient[0].subs(x, sympy.Float(str(found.run.point[0]), 50))) < 1e-44
    assert float(found.eigenvalues[0]) == pytest.approx(1.0451766597309122)
    lines = found.text(80).splitlines()
    assert len(lines) <= 26 and max(map(len, lines)) <= 80
    assert "T2 ≈ 4.54859 + 2.95257*(x - 3) + 0.522588*(x - 3)^2" in found.text()


@pytest.mark.parametrize(
    ("f", "options", "convex", "said"),
    [
        ("x^4 - 3x^2", {"start": 2}, "refuted", "backtracking"),
        ("abs(x) + x^2", {"start": 0}, "proved", "no Taylor polynomial"),
        ("5x^2/2 + y^2/2", {"start": (1, 1)}, "proved", "1, 5 everywhere"),
        ("1/x^2 + x^2", {"start": 2}, None, "not convex"),
        ("x - log(x)", {}, "proved", "(random)"),
        ("x^2", {"start": 1, "step": 2}, "proved", "diverged"),
        ("a*x^2", {"start": {"x": 1, "a": 2}, "parameters": "a", "on": "a > 0"}, "proved", "η = 1/β = 1/4"),
    ],
)
def test_every_kind_of_function_gets_a_screen_and_data(f, options, convex, said):
    found = sg.analyze(f, max_steps=400, **options)
    assert said in " ".join(found.text().split())
    data = json.loads(json.dumps(found.to_dict()))
    assert (data["convex"] and data["convex"]["status"]) == convex
    assert data["run"]["steps"] == found.run.steps


def test_a_model():
    model = sg.ridge([[0], [1], [2]], [1, 3, 4], lam="0.1")
    found = sg.analyze(model, start=(0, 0))
    assert found.convex.status == found.audit.status == "proved" and "mean over 3 rows" in found.text()
    assert list(map(float, found.run.point)) == pytest.approx(list(map(float, model.solve())))


def test_a_long_sum_is_not_spelled_out():
    model = sg.logistic([[k] for k in range(30)], [k % 3 == 0 for k in range(30)], lam="0.1")
    data = sg.analyze(model, start=(1, 0), max_steps=5).to_dict()
    assert data["hessian"] is None and "rows" in data["skipped"]["formula"] and len(json.dumps(data)) < 10_000
    assert list(map(float, data["eigenvalues"])) == pytest.approx([float(v) for v in sg.eigenvalues(model, (1, 0))])


@pytest.mark.parametrize(
    ("f", "options"),
    [("log(x)", {"start": -1}), ("log(x)", {"start": 1, "on": "-1 <= x <= 2"}), ("x^2", {"step": -1}), ("7", {})],
)
def test_bad_input_is_an_error_and_not_a_finding(f, options):
    with pytest.raises(sg.InputError):
        sg.analyze(f, **options)
