import json
from collections import Counter

import mpmath
import pytest
import sympy
from sympy import Rational, exp, log, pi, sqrt

import symgd as sg
from symgd.core.budget import OutOfTime
from symgd.core.workers import inline
from symgd.search.critical.points import Survey


def listed(found):
    return [(*point.point.values(), point.kind) for point in found]


@pytest.mark.parametrize(
    ("f", "on", "expected"),
    [
        ("x^3 - 3x", None, [(-1, "maximum"), (1, "minimum")]),
        ("x^3 - 3x", "x > -1", [(1, "minimum")]),
        ("x^3", None, [(0, "saddle")]),
        ("x^4", None, [(0, "minimum")]),
        ("x^3 + 10^-40*x", None, []),
        ("x^3 - 3*10^-40*x", None, [(-Rational(1, 10**20), "maximum"), (Rational(1, 10**20), "minimum")]),
        ("exp(x)", None, []),
        ("exp(x) - 2x", None, [(log(2), "minimum")]),
        ("exp(x) - x - x^2/2", None, [(0, "saddle")]),
        ("x*log(x)", None, [(exp(-1), "minimum")]),
        ("x^2/2 - log(x)", None, [(1, "minimum")]),
        ("x^3/x", None, []),
        ("x - sin(x)", "-1 <= x <= 7", [(0, "saddle"), (2 * pi, "saddle")]),
        ("cos(x)*cos(4x)", "3 <= x <= 3.5", [(pi, "minimum")]),
        ("abs(x)", None, []),
        ("abs(x)^3", None, [(0, "minimum")]),
        ("x^2 - abs(x)", None, [(-Rational(1, 2), "minimum"), (Rational(1, 2), "minimum")]),
        ("x1^3 + x1*x2 - x2^2", None, [(-Rational(1, 6), -Rational(1, 12), "maximum"), (0, 0, "saddle")]),
        ("(1 - x)^2 + 100(y - x^2)^2", None, [(1, 1, "minimum")]),
        ("x^4 + y^4", None, [(0, 0, "minimum")]),
        ("x^4 - y^4", None, [(0, 0, "saddle")]),
        ("x^3 - 3x*y^2", None, [(0, 0, "saddle")]),
        ("x*exp(-x^2 - y^2)", None, [(-sqrt(2) / 2, 0, "minimum"), (sqrt(2) / 2, 0, "maximum")]),
        ("sin(x)*sin(y)", "-1 <= x <= 2, -1 <= y <= 2", [(0, 0, "saddle"), (pi / 2, pi / 2, "maximum")]),
    ],
)
def test_complete_lists(f, on, expected):
    found = sg.critical_points(f, on=on)
    assert listed(found) == expected
    assert found.complete


def test_himmelblaus_nine_points():
    found = sg.critical_points("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    assert found.complete and all(point.is_exact for point in found)
    assert Counter(point.kind for point in found) == {"minimum": 4, "saddle": 4, "maximum": 1}


def test_a_point_without_a_closed_form_has_fifty_digits():
    found = sg.critical_points("log(1 + exp(-x)) + x^2/2")
    with mpmath.workdps(60):
        root = mpmath.findroot(lambda x: x - 1 / (1 + mpmath.exp(x)), 0.4)
        assert abs(mpmath.mpf(found[0].point["x"]) - root) < 1e-49
    assert found.complete and len(found) == 1 and not found[0].is_exact


def test_convexity_shows_that_a_minimum_is_alone():
    found = sg.critical_points("log(exp(x + 3y) + exp(x - 3y) + exp(-x))")
    assert found.complete and [point.kind for point in found] == ["minimum"]


@pytest.mark.parametrize(
    "f", ["sin(x)", "(x - y)^2", "(x^2 + y^2 - 1)^2", "relu(x)^2", "x1^2*x2 + 3*x1*x3", "abs(x - y)^3"]
)
def test_a_list_that_misses_points_is_never_complete(f):
    found = sg.critical_points(f)
    assert not found.complete and "not known to be complete" in found.explain()
    assert all(sg.gradient(f, at=point.point).is_zero_matrix for point in found)


def test_a_minimum_along_every_line_need_not_be_a_minimum():
    (point,) = sg.critical_points("(y - x^2)*(y - 2x^2)")
    assert point.kind in ("saddle", "unknown")


def test_parameters():
    a = sympy.Symbol("a")
    found = sg.critical_points("a*x^2 + x", parameters="a", on="a > 0")
    assert found.complete and listed(found) == [(-1 / (2 * a), "minimum")]
    assert not sg.critical_points("a*x^2 + x", parameters="a").complete
    assert not sg.critical_points("(x - a)^2", parameters="a", on="x >= 0").complete


def test_a_logistic_model():
    model = sg.logistic([[k] for k in range(30)], [k % 3 == 0 for k in range(30)], lam="0.1")
    found = sg.critical_points(model)
    assert found.complete and [point.kind for point in found] == ["minimum"]
    assert sg.recheck(found.certificate()).status == "proved"
    assert list(map(float, found[0].point.values())) == pytest.approx(list(map(float, model.solve())))


def test_points_too_close_to_tell_apart_are_not_passed_off_as_one():
    found = sg.critical_points("(x - cos(x))^3/3 - 10^-300*(x - cos(x))", on="0 <= x <= 1")
    assert len(found) == 2 or not found.complete


a = sympy.Symbol("a")


@pytest.mark.parametrize(
    ("f", "on", "expected"),
    [
        ("(x - abs(a))^2 + y^2", "a > 0", [(a, 0, "minimum")]),
        ("(x - abs(a))^2 + y^2", None, [(abs(a), 0, "minimum")]),
        ("sqrt(x^2 + a^2)", "a > 0", [(0, "minimum")]),
        ("x^2 + sqrt(a)*x", None, [(-sqrt(a) / 2, "minimum")]),
        ("Piecewise((log(a + sqrt(x)), x > 0), ((x + 1)^2, True))", "x < 0, a > 0", [(-1, "minimum")]),
        ("Piecewise((x^2, a > 0), (x^4, True))", None, [(0, "minimum")]),
        ("Piecewise(((x - 1)^2, a > 0), ((x + 1)^2, True))", "a <= 0", [(-1, "minimum")]),
        ("abs(x)^3", "x > a, a < 0", [(0, "minimum")]),
        ("(x - a)^2", "x >= 0, a >= 0", [(a, "minimum")]),
    ],
)
def test_a_list_that_is_complete_for_every_value_of_a_parameter(f, on, expected):
    found = sg.critical_points(f, parameters="a", on=on)
    assert listed(found) == expected and found.complete


@pytest.mark.parametrize(
    ("f", "on", "need"),
    [
        ("sqrt(x^2 + a^2)", None, "a^2 + x^2 > 0"),
        ("Piecewise(((x - 1)^2, a > 0), ((x + 1)^2, True))", None, "a > 0"),
        ("Piecewise(((x - 1)^2, x > a), (-x, True))", None, "x > a"),
        ("abs(x)^3", "x > a", "x > a"),
        ("x - a*log(x)", None, "x > 0"),
    ],
)
def test_a_point_for_some_values_of_a_parameter_is_only_in_the_notes(f, on, need):
    found = sg.critical_points(f, parameters="a", on=on)
    assert not found and not found.complete and f"it needs {need}" in found.explain()


@pytest.mark.parametrize(
    ("f", "on", "kind"),
    [
        ("Piecewise((x^3, x >= 0))", None, "minimum"),
        ("Piecewise((x^2, x >= 0), (5 - x, x < -1))", None, "minimum"),
        ("Piecewise((5 - x, x < -1), (x^2, x >= 0))", None, "minimum"),
        ("x^3", "x <= 0", "maximum"),
        ("x^2 + y^3", "y >= 0", "minimum"),
        ("x*y", "x >= 0, y >= 0", "minimum"),
        ("x*y", "x >= 0", "saddle"),
        ("x*y", "x = -y", "maximum"),
        ("(y - 7x)*(y - 8x)", "x >= 0", "saddle"),
        ("x^2 - y^2", "y <= x/2, y >= -x/2", "minimum"),
        ("x^2 + y^2 + z^2 - 3x*y", "x >= 0, y >= 0, z >= 0", "saddle"),
        ("exp(x) + x^2 - y^2", "y >= 0", "saddle"),
    ],
)
def test_a_kind_on_the_edge_is_judged_within_the_domain(f, on, kind):
    found = sg.critical_points(f, on=on)
    assert [point.kind for point in found] == [kind] and found.complete


@pytest.mark.parametrize(
    ("f", "on", "expected"),
    [
        ("x^2 + y^2", "x + y = 2", [(1, 1, "minimum", 2)]),
        ("x^2 + y^2", "2 = x + y", [(1, 1, "minimum", -2)]),
        ("x^2 + y^2", "x + y = 2, 3x + 3y = 6", [(1, 1, "minimum", 2)]),
        ("x^2 + y^2", "x + y >= 2, x + y <= 2", [(1, 1, "minimum", 2)]),
        ("6x + 8y", "x^2 + y^2 = 25", [(-3, -4, "minimum", -1), (3, 4, "maximum", 1)]),
        ("6x + 8y", "x^2 + y^2 = 25, x > 0", [(3, 4, "maximum", 1)]),
        ("x*y + z", "z = 0", [(0, 0, 0, "saddle", 1)]),
        ("x*y + z", "z = 0, x >= 0, y >= 0", [(0, 0, 0, "minimum", 1)]),
        ("x^3 + y", "y = 0", [(0, 0, "saddle", 1)]),
        ("x^2 + y^2 + z^2", "x + y + z = 3, x - y = 2", [(2, 0, 1, "minimum", 2, 2)]),
        ("y*exp(x)", "x^2 + y^2 = 2", [(1, -1, "minimum", -exp(1) / 2), (1, 1, "maximum", exp(1) / 2)]),
        ("log(x) + 2log(y)", "x + y = 3", [(1, 2, "maximum", 1)]),
    ],
)
def test_equations_in_on_give_the_points_of_lagranges_method(f, on, expected):
    found = sg.critical_points(f, on=on)
    assert [(*p.point.values(), p.kind, *p.multipliers.values()) for p in found] == expected and found.complete


def test_multipliers_are_printed_under_names_that_are_free():
    found = sg.critical_points("x*y", parameters="λ", on="x + y = 2λ")
    assert repr(found) == "[<maximum at x = λ, y = λ with μ = λ>] (complete)"
    assert found[0].reason == "the Lagrangian's Hessian is negative definite on the tangent space"
    assert sg.critical_points("λ^2 + y^2", on="λ + y = 1")[0].multipliers == {"μ": 1}


@pytest.mark.parametrize(
    ("f", "on", "note"),
    [
        ("x", "y^2 = x^3", "at x = 0, y = 0 the gradients of the constraints are dependent"),
        ("y + z", "x^2 + y^2 = 1, (x - 2)^2 + y^2 = 1, z = 0", "at x = 1, y = 0, z = 0 the gradients"),
        ("x + 2y", "abs(x) + abs(y) = 1", "not shown to be smooth"),
        ("x^2 + y^2", "x >= 1, y >= 1, x + y <= 2", "no interior"),
    ],
)
def test_an_extremum_with_no_multipliers_leaves_the_list_open(f, on, note):
    found = sg.critical_points(f, variables="x y z" if "z" in f else "x y", on=on)
    assert not found.complete and note in found.explain()


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        ("abs(x)^3 + y^2", [(0, 0, "minimum")]),
        ("abs(x) + y^2", []),
        ("(abs(x) - 1)^2 + abs(y)^3", [(-1, 0, "minimum"), (1, 0, "minimum")]),
        ("exp(-sqrt(x^2 + y^2))", []),
    ],
)
def test_kinks_in_several_variables(f, expected):
    found = sg.critical_points(f)
    assert listed(found) == expected and found.complete


@pytest.mark.parametrize(
    ("f", "on", "expected"),
    [
        ("abs(x - y) + x^2 + y^2", None, []),
        ("abs(x - y)^3 + x^2", None, [(0, 0, "minimum")]),
        ("relu(x + y)^2 + x^2 + y^2", None, [(0, 0, "minimum")]),
        ("relu(x + y)/10^30 + x^2 + y^2", None, []),
        ("abs(sin(x)) + abs(cos(y))", "1 <= x <= 4, -1 <= y <= 2", [(sympy.pi / 2, 0, "maximum")]),
        ("sqrt(x^2 + y^2) + x/2", "-1 <= x <= 1, -1 <= y <= 1", []),
        ("exp(sqrt(x^2 + x*y + y^2)) + sin(x + 2y)/4", "-1 <= x <= 1, -1 <= y <= 1", []),
    ],
)
def test_kinks_across_the_axes_and_tips_of_cones(f, on, expected):
    found = sg.critical_points(f, on=on, timeout=60)
    assert listed(found) == expected and found.complete and "no derivative" in found.explain()
    assert sg.recheck(found.certificate()).status == "proved"


def test_a_root_that_is_no_cone_is_still_factored():
    found = sg.critical_points("(1 + x - y)/sqrt(1 + x^2 + y^2)", timeout=60)
    assert listed(found) == [(1, -1, "maximum")] and found.complete


def test_lemmas_do_not_wait_for_each_other():
    found = sg.critical_points("relu(y)^2 + min((y - x)^2 + (x + y + 1)^2, (y - x)*(x - y))")
    assert len(found) > 0 and not found.complete and "nested" not in found.explain()


def test_a_case_that_comes_up_twice_is_closed_twice():
    found = sg.critical_points("sin(x)*sin(y)*sin(x + y)", on="0 < x < pi, 0 < y < pi", timeout=60)
    assert [point.kind for point in found] == ["maximum", "minimum"] and found.complete


def test_a_degenerate_point_at_a_plain_place_is_listed(monkeypatch):
    monkeypatch.setattr(Survey, "solve", lambda survey: None)
    with inline():
        found = sg.critical_points("sin(x) + sin(y) + sin(x + y)", on="0 <= x <= 4, 0 <= y <= 4", timeout=60)
    assert listed(found) == [(sympy.pi / 3, sympy.pi / 3, "maximum"), (sympy.pi, sympy.pi, "saddle")]


def test_a_long_list_is_complete_and_is_explained_by_kind():
    found = sg.critical_points("x^2 + y^2 - 9cos(3x) - 9cos(3y)", on="-2.5 <= x <= 2.5, -2.5 <= y <= 2.5", timeout=60)
    assert repr(found) == "<25 critical points: 9 minima, 4 maxima, 12 saddles> (complete)"
    assert len(found.explain().splitlines()) == 4 and found[12].point == {"x": 0, "y": 0}


def test_the_points_found_are_kept_when_time_runs_out(monkeypatch):
    def late(survey):
        raise OutOfTime

    monkeypatch.setattr(Survey, "solve", late)
    with inline():
        found = sg.critical_points("cos(x) + cos(y) + cos(z) + x*y*z/9", on="-1 <= x <= 4, -1 <= y <= 1, -1 <= z <= 1")
    assert [point.kind for point in found] == ["maximum", "saddle"] and not found.complete
    assert "Time ran out" in found.explain() and sg.recheck(found.certificate()).status == "proved"


def test_roots_that_no_ball_tells_apart():
    found = sg.critical_points("x^3/3 - (1 + erf(200))*x^2/2 + erf(200)*x")
    assert listed(found) == [(sympy.erf(200), "maximum"), (1, "minimum")] and found.complete
    assert listed(sg.critical_points("log(1 - erf(200) + x^2)")) == [(0, "minimum")]


def test_a_sign_that_is_not_settled_leaves_the_list_open():
    gap = "(erf(201) - erf(200))"
    assert not sg.critical_points(f"x^3/3 - {gap}*x^2/2").complete
    assert not sg.critical_points(f"(x - {gap})^2", on="x > 0").complete


@pytest.mark.parametrize(("k", "on"), [(250, None), (250, "x < 0"), (10**5, None)])
def test_a_small_coordinate_keeps_its_digits(k, on):
    (point,) = sg.critical_points(f"x^2/2 + exp(x - {k})", on=on)
    assert abs(point.point["x"] / exp(-k).evalf(60) + 1) < 1e-48 and abs(point.value / exp(-k).evalf(60) - 1) < 1e-48


def test_small_coordinates_where_the_eigenvalues_nearly_coincide():
    (point,) = sg.critical_points("x^2 + y^2 + sin(x + 2y)/10^200")
    assert point.kind == "minimum" and abs(point.point["y"] * 10**200 + 1) < 1e-48


def test_a_number_that_is_exactly_0_at_an_inexact_point():
    assert sg.critical_points("exp(x + y) + exp(x - y) + x^2 + y^2")[0].point["y"].is_zero
    assert sg.critical_points("(x - cos(y))^2 + (y - sin(x))^2", on="0 <= x <= 1, 0 <= y <= 1")[0].value.is_zero
    assert sg.critical_points("exp(x) + x^2 - exp(y) - y^2")[0].value.is_zero
    (point,) = sg.critical_points("exp(x + y) + exp(x - y) + x^2 + y^2 + y/10^200")
    assert -1e-200 < point.point["y"] < -1e-201


def test_an_inexact_point_with_a_parameter():
    (point,) = sg.critical_points("exp(x) + x^2 + (y - a - x)^2", parameters="a")
    assert point.point["y"] == a + point.point["x"] and abs(point.point["x"] + 0.3517337112) < 1e-9


def test_the_point_found_first_is_kept():
    assert len(sg.critical_points("-log(x) + (x - 100)^2 + sin(y + x) + (z - sin(y))^2", timeout=60)) >= 1


def test_being_an_integer_is_no_constraint():
    n = sympy.Symbol("n", integer=True)
    found = sg.critical_points(n**3 - 3 * n)
    assert listed(found) == [(-1, "maximum"), (1, "minimum")] and found.complete
    assert not sg.critical_points((2 * n - 1) ** 2)


def test_what_a_symbol_assumes_binds_the_points():
    q = sympy.Symbol("q", rational=True)
    assert listed(sg.critical_points((q**2 - 2) ** 2)) == [(0, "maximum")]


CERTIFIED = [
    ("x^3 + x*y - y^2", {}),
    ("exp(x)", {}),
    ("x^2 - abs(x)", {}),
    ("(x - y)^2", {}),
    ("x^2 + y^2", {"on": "x + y = 0"}),
    ("exp(x) + y", {"on": "x^2 + y^2 = 1"}),
    ("exp(x) + x^2 + (y - a - x)^2", {"parameters": "a"}),
    ("exp(x + y) + exp(x - y) + x^2 + y^2", {"on": "y >= 0"}),
    ("x^4 + y^4 - 4x*y + x - 2y", {}),
    ("(x^2 + y^2)^2 + x^2*y^2", {}),
]


@pytest.mark.parametrize(("f", "options"), CERTIFIED)
def test_the_certificate_holds_each_kind_and_whether_there_are_others(f, options):
    found = sg.critical_points(f, **options)
    verdict = sg.recheck(found.certificate())
    assert verdict.status == "proved" and ("has no critical point" in verdict.claim) == found.complete
    for kind in ("minimum", "maximum", "saddle"):
        assert verdict.claim.count(kind) == sum(point.kind == kind for point in found)


def test_a_certificate_is_worded_from_its_claim():
    assert sg.recheck(sg.critical_points("x^3 - 3x", on="x > 0").certificate()).claim == (
        "x^3 - 3*x on x > 0 has a critical point at x = 1, which is a local minimum; "
        "and x^3 - 3*x on x > 0 has no critical point but perhaps at x = 1"
    )


@pytest.mark.parametrize("f", ["x^2 - abs(x)", "exp(x) + x^2 - y^2"])
def test_under_other_rules_the_list_is_decided_afresh(f):
    content = json.loads(sg.critical_points(f).certificate().replace('"Stationary"', '"Gone"'))
    verdict = sg.recheck(json.dumps({**content, "rules": "0.0.1"}))
    assert verdict.status == "proved" and "afresh" in verdict.explain()


def test_a_list_that_proves_nothing_has_no_certificate():
    with pytest.raises(sg.Undecided, match="no certificate"):
        sg.critical_points("a*x^2 + x", parameters="a").certificate()


@pytest.mark.parametrize(
    ("f", "on", "kinds"),
    [
        ("exp(x + y) + exp(x - y) + x^2 + y^2", "y >= 0", ["minimum"]),
        ("exp(x + y) + exp(x - y) + x^2 + y^2", "y > 0", []),
        ("(x - a)^2 - y^2", "x >= 0, a >= 0", ["saddle"]),
        ("a*x^2 + 2x*y", None, ["saddle"]),
        ("abs(x)", "x >= a", []),
    ],
)
def test_points_that_may_lie_on_an_edge_and_kinds_that_hold_for_all_parameters(f, on, kinds):
    found = sg.critical_points(f, on=on, parameters="a" if "exp" not in f else None)
    assert [point.kind for point in found] == kinds and found.complete


def test_a_corner_that_a_parameter_may_cut_off_leaves_the_list_open():
    assert not sg.critical_points("x^2 + relu(-x)", parameters="a", on="x >= a, a <= 0").complete
