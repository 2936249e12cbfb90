import pytest
import sympy
from sympy import Rational, oo, sqrt

import symgd as sg

PATIENT = 120
HUBER = "Piecewise((x^2/2, abs(x) <= 1), (abs(x) - 1/2, True))"


@pytest.mark.parametrize(
    ("convex", "not_convex", "on"),
    [
        ("x^2 + 2*sin(x)", "x^2 + (2 + 10^-30)*sin(x)", None),
        ("sin(x)", "-sin(x)", "-pi <= x <= 0"),
        ("-sin(x)", "sin(x)", {"x": (7, 8)}),
        ("Piecewise((0, x < 0), (x, True))", "Piecewise((x, x < 0), (0, True))", None),
        ("Piecewise((0, x < 0), (x, True))", "Piecewise((0, x < 0), (x + 10^-30, True))", None),
        ("Piecewise((0, x == 0), (x^2, True))", "Piecewise((10^-30, x == 0), (x^2, True))", None),
        ("2*abs(x) - relu(x)", "abs(x) - (2 + 10^-30)*relu(x)", None),
        ("x^2 + sqrt(x^2 - 2*x + 1)", "x^2 - sqrt(x^2 - 2*x + 1)", None),
        ("x^2 + sqrt(x^2/10^6 - x/500 + 1)", "x^2/10^6 - sqrt(x^2/10^6 - x/500 + 1)", None),
        ("max(x^2, (x - 1)^2)", "min(x^2, (x - 1)^2)", None),
        ("x^2 + abs(x^2 - 1)", "x^2 + (1 + 10^-20)*abs(x^2 - 1)", None),
        ("abs(x) + abs(y) - abs(x)/2", "abs(x) + abs(y) - abs(x + y)/10^9", None),
        ("abs(x)^(3/2)", "abs(x)^(1/2)", None),
        ("(x^4 + y^4)^(1/4)", "(x^4 + y^4)^(1/5)", None),
        ("sqrt(x^2 + x*y + y^2)", "sqrt(x^2 + y^2) - x^2/10^30", None),
        ("exp(x^2 + y^2)", "exp(-x^2 - y^2)", None),
        ("(x^2 + 1)^2", "(x^2 - 10^-20)^2", None),
        ("-x*y", "x*y", "x + y = 1"),
        ("-log(x*y - z^2)", "log(x*y - z^2)", "x > 0, y > 0, x*y > z^2"),
        ("tan(x)", "-tan(x)", "0 <= x < pi/2"),
        ("x*log(x/y)", "x*log(x*y)", {"x": (0, oo), "y": (0, oo)}),
        ("max(0, sqrt(1 + x^2 + y^2) + log(exp(y) + exp(x - 3*y)) - 2)^2", "(sqrt(1 + x^2 + y^2) - 2)^2", None),
    ],
)
def test_a_convex_function_and_its_neighbour(convex, not_convex, on):
    assert sg.check_convex(convex, on=on, timeout=PATIENT).status == "proved"
    assert sg.check_convex(not_convex, on=on, timeout=PATIENT).status == "refuted"


def test_a_verdict_holds_for_every_parameter_value():
    f = "x^2 + a*x*y + y^2"
    assert sg.check_convex(f, parameters="a", on="-2 <= a <= 2")
    witness = sg.check_convex(f, parameters="a", on="-2 <= a <= 2 + 10^-30").witness
    assert 2 < witness.points[0]["a"] <= 2 + Rational(1, 10**30)
    assert sg.check_convex("x^p", parameters="p", on="x > 0, p >= 1")
    assert not sg.check_convex("x^p", parameters="p", on="x > 0, p >= 0.999")


def test_the_constant_of_a_quadratic_is_a_formula_in_its_parameters():
    a = sympy.Symbol("a")
    beta, mu = (call("x^2 + a*x*y + y^2", parameters="a").exact for call in (sg.smoothness, sg.strong_convexity))
    assert [(beta.subs(a, v), mu.subs(a, v)) for v in (-3, 0, 1)] == [(5, -1), (2, 2), (3, 1)]


@pytest.mark.parametrize(
    ("f", "on", "beta", "lipschitz", "mu"),
    [
        ("log(1 + exp(-x)) + x^2/2", None, Rational(5, 4), Rational(5, 4), 1),
        ("x^2 - 5*y^2", None, 2, 10, -10),
        ("sigmoid(x)", None, sqrt(3) / 18, sqrt(3) / 18, -sqrt(3) / 18),
        (HUBER, None, 1, 1, 0),
        ("x^2 + abs(x)", None, oo, oo, 2),
        ("x^2 - abs(x)", None, oo, oo, -oo),
        ("x^2 - abs(x)", "0 <= x <= 5", 2, 2, 2),
        ("x*sin(x)", None, oo, oo, -oo),
        ("x*log(x)", None, oo, oo, 0),
        ("x^4 + y^4", "x^2 + y^2 <= 1", 12, 12, 0),
        ("x^2 + 9*y^2 + x*y", "y = 1", 2, 2, 2),
        ("max(0, 1 - x - 2*y)^2", None, 10, 10, 0),
    ],
)
def test_exact_constants(f, on, beta, lipschitz, mu):
    calls = (sg.smoothness, sg.gradient_lipschitz, sg.strong_convexity)
    assert [call(f, on=on, timeout=PATIENT).exact for call in calls] == [beta, lipschitz, mu]


@pytest.mark.long
def test_a_maximum_without_a_closed_form_is_enclosed():
    bound = sg.smoothness("(x^2 - tanh(x))/(pi^2*(x + y)^2 + 1)", on="-2 <= x <= 0, -5/2 <= y <= -1/2", timeout=PATIENT)
    x, y = sympy.symbols("x y")
    matrix = sympy.hessian((x**2 - sympy.tanh(x)) / (sympy.pi**2 * (x + y) ** 2 + 1), (x, y))
    (a, b), (_, d) = matrix.subs({x: 0, y: Rational(-1, 2)}).evalf(30).tolist()
    assert (a + d + sqrt((a - d) ** 2 + 4 * b**2)) / 2 <= bound.upper < bound.lower * (1 + Rational(1, 10**9))


@pytest.mark.parametrize(
    ("f", "beta"),
    [
        ("sigmoid(x)", "sqrt(3)/18"),
        ("x^2 - sqrt(1 + x^2)", "2"),
        (HUBER, "1"),
        ("sin(x)*sin(y)", "1"),
        ([[2, 1], [1, 2]], "3"),
    ],
)
def test_smooth_at_beta_and_not_just_below(f, beta):
    assert sg.check_smooth(f, beta, timeout=PATIENT)
    assert not sg.check_smooth(f, f"{beta} - 10^-30", timeout=PATIENT)


def test_a_concave_kink_is_not_smooth():
    verdict = sg.check_smooth("-abs(x - 3)", 100)
    assert verdict.witness.points == [{"x": 3}]
    assert "not differentiable" in verdict.explain()


@pytest.mark.parametrize(
    ("f", "on", "message"),
    [
        ("1/x^2", None, 'not convex.*x = 0.*on="x > 0"'),
        ("x/x", None, "not convex"),
        ("x*log(x/y)", None, 'on="x > 0, y > 0"'),
        ("x^2", "x^2 >= 1", "not convex"),
        ("log(x)", {"x": (-1, 1)}, "undefined at x = 0"),
        ("1/(x^2 - 2)", "0 <= x <= 2", r"x = sqrt\(2\)"),
        ("x + y", "x + y > 1, x + y < 0", "empty"),
    ],
)
def test_unfit_domains(f, on, message):
    for call in (sg.check_convex, sg.smoothness):
        with pytest.raises(sg.DomainError, match=message):
            call(f, on=on, timeout=PATIENT)


def test_assumptions_on_a_symbol_narrow_the_domain():
    assert sg.check_convex(sympy.Symbol("x", positive=True) ** 3)
    assert not sg.check_convex(sympy.Symbol("x") ** 3)


def test_witnesses_are_small_and_explanations_use_the_course_s_terms():
    assert sg.check_convex("(1 - x)^2 + 100*(y - x^2)^2").witness.points == [{"x": 0, "y": 1}]
    assert "eigenvalues are 1, 3" in sg.check_convex("x^2 + x*y + y^2").explain()
    assert "minors" in sg.check_convex("x^2/y", on="y > 0").explain()
    assert "z3" in sg.check("x^2 + y^2 + z^2 >= x*y + y*z + x*z").explain()


def test_unknown_says_what_would_help_and_is_not_a_truth_value():
    verdict = sg.check("sin(x)^2 + sin(pi*x)^2 + sin(e*x)^2 >= 1/(1 + x^100)", on="x >= 1", timeout=0.3)
    assert verdict.status == "unknown"
    assert "would help" in verdict.explain()
    with pytest.raises(sg.Undecided):
        bool(verdict)


def test_a_curvature_too_large_to_write_out_is_still_a_lower_bound():
    assert sg.smoothness("exp(exp(x))", timeout=3).upper == oo


def test_a_jump_at_a_point_that_no_float_holds():
    f = "Piecewise(((3*x + 7/3)^2 + 1/1000, 3*x + 7/3 >= 0), (0, True))"
    assert not sg.check_convex(f, timeout=PATIENT)
    assert sg.smoothness(f, timeout=PATIENT).exact == oo


@pytest.mark.parametrize(
    ("f", "beta"),
    [
        ("log(exp(x) + exp(y) + exp(z) + exp(w))", Rational(1, 2)),
        ("sqrt(1 + x^2 + y^2 + z^2)", 1),
        ("exp(exp(x))", oo),
        ("-sqrt(x)", oo),
        (" + ".join(f"100*(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(1, 30)), oo),
    ],
    ids=["unattained", "radial", "overflowing", "edge", "many variables"],
)
def test_closed_forms_of_beta(f, beta):
    assert sg.smoothness(f, timeout=PATIENT).exact == beta


def test_curvature_that_is_unbounded_at_an_end_or_tied_to_a_parameter():
    assert sg.gradient_lipschitz("sqrt(x)", timeout=PATIENT).exact == oo
    bound = sg.smoothness("x^2 + 100*y^2", parameters="a", on="y = a", timeout=PATIENT)
    assert bound.lower <= 2 <= bound.upper


@pytest.mark.parametrize(
    ("f", "beta"),
    [
        ("log(exp(x + 2*y) + exp(2*x - y) + exp(-x))", Rational(5, 2)),
        ("log(exp(5*x + y) + exp(2*x - 3*y + 1) + 7*exp(y - x + 2))", 9),
        ("log(exp(x + y) + exp(-x) + exp(y)) + x^2/2", (9 + sqrt(65)) / 8),
    ],
)
def test_log_sum_exp_of_affine_maps_curves_most_where_two_summands_tie(f, beta):
    assert sympy.simplify(sg.smoothness(f, timeout=PATIENT).exact - beta) == 0
    assert sg.check_smooth(f, beta - Rational(1, 1000), timeout=PATIENT).status == "refuted"


@pytest.mark.parametrize(
    ("f", "above", "below"),
    [
        ("softplus(x) + softplus(y - 1) + softplus(x + y)", "0.73651458", "0.73651457"),
        ("x*exp(-x^2 - y^2)", "1.95178308", "1.95178307"),
        ("tanh(erf(x)) + sqrt(x^2 + 2)/((x - 3/2)^2 + 1)", "1.60640702", "1.60640701"),
    ],
)
def test_a_summit_with_tails_in_every_direction(f, above, below):
    assert sg.check_smooth(f, above, timeout=PATIENT).status == "proved"
    assert sg.check_smooth(f, below, timeout=PATIENT).status == "refuted"


@pytest.mark.parametrize(
    ("f", "beta"),
    [
        ("log(cosh(x - 3y)) + log(cosh(x + 3y)) + log(cosh(2x + y + 3)) + log(cosh(x + 2y))", 22.222554860260608),
        ("log(1 + (x - y)^2) + log(1 + (x + y - 1)^2) + log(1 + y^2)", 5.239662057984079),
        ("sqrt(1 + (x - 1)^2 + y^2) + sqrt(1 + (x + 1)^2 + y^2)", 1.4664542264291756),
        ("softplus(1 - (x + y)/1000) + softplus((x - y)/1000) + softplus((2x + y)/1000 + 1)", 1.714244001074584e-6),
    ],
)
@pytest.mark.long
def test_a_loss_whose_summands_peak_in_different_places(f, beta):
    """The values are from a numerical search on the Hessian's eigenvalues."""
    bound = sg.smoothness(f, timeout=120)
    assert beta * (1 - 1e-9) < bound.lower <= beta * (1 + 1e-13)
    assert beta * (1 - 1e-13) <= bound.upper < beta * (1 + 1e-9)
