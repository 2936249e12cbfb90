import pytest
import sympy

import symgd as sg

PATIENT = 120


@pytest.mark.parametrize(
    ("true", "false", "on"),
    [
        ("exp(x) >= 1 + x", "exp(x) > 1 + x", None),
        ("exp(x) > x + 1 - 10**-30", "exp(x) >= 1 + x*(1 + 10**-30)", None),
        ("cos(x) >= 1 - x**2/2", "cos(x) >= 1 - x**2/2 + x**4/24", None),
        ("cosh(x) <= exp(x**2/2)", "cosh(x) <= exp(x**2/(2 + 10**-20))", None),
        ("x*log(x) >= x - 1", "x*log(x) >= x - 1 + 10**-30", None),
        ("sin(x) < x", "sin(x) < x - x**3/6", "x > 0"),
        ("sin(x) >= 2*x/pi", "sin(x) > 2*x/pi", "0 <= x <= pi/2"),
        ("tan(x) >= x", "tan(x) >= x + x**3/2", "0 <= x < pi/2"),
        ("x**x >= exp(-1/E)", "x**x > exp(-1/E)", None),
        ("exp(y) >= exp(x)*(1 + y - x)", "exp(y) > exp(x)*(1 + y - x)", None),
        ("x*y <= exp(x) + y*log(y) - y", "x*y <= exp(x) + y*log(y) - y - 10**-30", None),
        ("sqrt(x*y) <= (x + y)/2", "sqrt(x*y) <= (x + y)/(2 + 10**-30)", "x >= 0, y >= 0"),
        ("Abs(x + y) <= Abs(x) + Abs(y)", "Abs(x + y) >= Abs(x) + Abs(y)", None),
        ("log(exp(x) + exp(y)) > Max(x, y)", "log(exp(x) + exp(y)) < Max(x, y) + log(2)", None),
        ("log(1 + exp(-50)) > 0", "log(1 + exp(-50)) > exp(-50)", None),
        ("sin(x) > 0", "sin(x) > 2/3", "7 <= x <= 8"),
        ("cos(x)*cos(4*x) >= -1", "cos(x)*cos(4*x) > -1", None),
        ("x**-2 > 0", "x**-2 <= 10**40", None),
    ],
)
def test_a_true_inequality_and_its_neighbour(true, false, on):
    assert sg.check(true, on=on, timeout=PATIENT).status == "proved"
    (point,) = sg.check(false, on=on, timeout=PATIENT).witness.points
    claim = sympy.parse_expr(false, evaluate=False)
    gap = sympy.simplify((claim.gts - claim.lts).doit().subs(point)) if point else claim.gts - claim.lts
    value = gap.evalf(300, maxn=3000, chop=1e-250)
    assert value < 0 or (value == 0 and "=" not in claim.rel_op)


def test_a_zero_in_disguise():
    zero = "(1 - sinh(log(1 + sqrt(2)))^2)^2"
    assert [sg.check(f"{zero} {relation} 0").status for relation in (">", ">=", "=")] == ["refuted", "proved", "proved"]


def test_every_link_of_a_chain_must_hold():
    assert sg.check("x/(1 + x) <= log(1 + x) <= x")
    assert not sg.check("x/(1 + x) <= log(1 + x) <= x - x^2/2")


def test_the_quadratic_upper_bound_at_every_pair_of_points():
    bound = "softplus(y) <= softplus(x) + sigmoid(x)*(y - x) + (y - x)^2/{}"
    assert sg.check(bound.format(8), timeout=PATIENT)
    assert not sg.check(bound.format(8.01), timeout=PATIENT)


def test_an_end_that_cancels_at_low_precision():
    assert sg.check("x < 0", on="log(1 + exp(4*x)) < 1/10^7", timeout=PATIENT)


@pytest.mark.parametrize(
    ("reference", "equal", "different", "on"),
    [
        ("pi/2 + 0*x", "atan(x) + atan(1/x)", "atan(x) - atan(-1/x) + 10^-40", "x > 0"),
        ("asin(x)", "atan(x/sqrt(1 - x^2))", "acos(sqrt(1 - x^2))", "-1 < x < 1"),
        ("abs(x + 1)", "sqrt(x^2 + 2*x + 1)", "x + 1", None),
        ("x + 1", "(x^3 + x^2 + x + 1)/(x^2 + 1)", "(x^2 - 1)/(x - 1)", None),
        ("x", "log(exp(x))", "exp(log(x))", None),
        ("log(x^2)", "2*log(abs(x))", "2*log(x)", None),
        ("sqrt(x*y)", "sqrt(abs(x))*sqrt(abs(y))", "sqrt(x)*sqrt(y)", None),
        ("sqrt(2) + sqrt(3)", "sqrt(5 + 2*sqrt(6))", "sqrt(5 + 2*sqrt(6) + 10^-60)", None),
        ("x", "Piecewise((1/3, x == 1/3), (x, True))", "Piecewise((0, x == 1/3), (x, True))", None),
        ("[2*x, 4*y]", "2*[x, 2*y]", "[[2*x, 0], [0, 4*y]]", None),
        ("y^4", "atan(tan(y^4))", "atan(tan(y^4 + 1))", "-1 <= y <= 1"),
        ("exp(x + 1/(1 + x^2))", "exp(x)*exp(1/(1 + x^2))", "exp(x)*exp(1/(2 + x^2))", None),
        ("2*x", "x + x + 0*y", "x + y", None),
    ],
)
def test_an_equal_answer_and_a_near_miss(reference, equal, different, on):
    assert sg.check_equal(reference, equal, on=on, timeout=PATIENT).status == "proved"
    assert sg.check_equal(reference, different, on=on, timeout=PATIENT).status == "refuted"


def test_a_refuted_answer_shows_both_values():
    witness = sg.check_equal("[2*x, 4*y]", "[2*x, 2*y]").witness
    y = witness.points[0]["y"]
    assert witness.values == {"entry 2 of the answer": 2 * y, "entry 2 of the reference": 4 * y}


def test_an_inequality_in_one_repeated_quotient():
    u = "((x - y)/(2 + y^2))^2"
    assert sg.check(f"exp({u}) >= 1 + {u}", timeout=120).status == "proved"
    assert sg.check(f"exp({u}) >= 1 + 1.01*{u}", timeout=120).status == "refuted"
