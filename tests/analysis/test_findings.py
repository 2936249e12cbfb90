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


@pytest.mark.parametrize(
    ("f", "start", "is_saddle"),
    [
        ("x^2 - y^2", (1, 0), True),
        ("x^4 - x^2", 0, True),
        ("x^4 - x^2", "1/10", False),
        ("(x*y - 1)^2", (1, 2), False),
        ("abs(x) - x^2", 0, False),
    ],
)
def test_a_stop_at_a_saddle_is_not_passed_off_as_a_minimum(f, start, is_saddle):
    found = sg.analyze(f, start)
    for shown in (found.text(), found._repr_markdown_(), str(found.to_dict()["run"]["warnings"])):
        assert ("saddle" in shown) == is_saddle


@pytest.mark.parametrize(
    ("f", "options", "said"),
    [
        ("1/x", {"start": 1}, "between 1 and x, if f is defined and smooth on the way, with"),
        ("1/x", {"start": 1, "on": "x > 0"}, "between 1 and x, with"),
        ("x^2", {"start": "1.00000001"}, "from x = 1.00000001,"),
        ("x^2", {"start": "1.376"}, "T2 = 1.893376 + 2.752*(x - 1.376) + (x - 1.376)^2"),
        ("tan(x)", {"start": 1}, "T2 ≈ 1.55741 + 3.42552*(x - 1)"),
        ("sigmoid(x)", {"start": 0}, "T2 = 1/2 + x/4"),
        ("max(0, 1 - x)", {"start": 0}, "where x != 1"),
        ("a*x^2", {"start": "x=1, a=2", "parameters": "a"}, "parameters: a = 2"),
        ("x^2", {"start": 0}, "descent lemma: nothing to check"),
    ],
)
def test_the_screen_says_no_more_than_is_true(f, options, said):
    assert said in " ".join(sg.analyze(f, max_steps=3, **options).text().split())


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


def test_long_data_gets_fewer_steps_by_default(monkeypatch):
    monkeypatch.setattr("symgd.analysis.analysing._ROW_STEPS", 120)
    model = sg.logistic([[-1], [0], [1], [2]], [0, 1, 0, 1])
    assert sg.analyze(model, (0, 0)).run.steps == 30
    assert sg.analyze(model, (0, 0), max_steps=40).run.steps == 40


def test_a_filled_in_hole_is_in_the_domain():
    options = {"start": 1, "max_steps": 0}
    assert sg.analyze("Piecewise((1, x = 0), (1 + x^3/x, True))", **options).domain == "all real values"
    assert sg.analyze("1 + x^3/x", **options).domain == "x != 0"


def test_a_tiny_taylor_coefficient_keeps_its_digits():
    assert "T2 ≈ 4.68936e-17375 " in sg.analyze("1 - erf(x)", 200, max_steps=0).text()
