"""Leading terms as T grows: on known cases, and on generated terms against mpmath."""

import math
import random
from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest

from symgd.algebra.hulls import essential
from symgd.algebra.limits import Ray, T, enters, eventual_sign, is_summable, leading_term, limit
from symgd.algebra.points import sign, sign_on
from symgd.core.atoms import apply
from symgd.core.domain import Condition, Domain
from symgd.core.errors import SymgdError
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, num, subterms
from symgd.kernel.formulas.bends import holds_along
from tests.kernel.uses import on, t


def far(text):
    return substitute(t(text), {"x": T})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(x)*(exp(1/x + exp(-x)) - exp(1/x))", "1"),
        ("exp(x + exp(-x)) - exp(x)", "1"),
        ("(3^x + 5^x)^(1/x)", "5"),
        ("(4^x - 2^(2x) + 3^x)/3^x", "1"),
        ("x^(1 - pi)*((x + 1)^pi - x^pi)", "pi"),
        ("x^x/exp(x^2)", "0"),
        ("log(log(x + 1) + 1) - log(log(x))", "0"),
        ("x^3*(sin(1/x) - 1/x)", "-1/6"),
        ("x^60*(sqrt(x^2 + 1) - x - 1/(sqrt(x^2 + 1) + x) + x^(-60))", "1"),
        ("x*acos(1 - 1/(2x^2))", "1"),
        ("x*(2 + sin(x))", math.inf),
        ("exp((2 + sin(x))*log(x))", math.inf),
        ("exp(x*sin(x) - x^2)", "0"),
        ("exp(x*sin(x))", None),
        ("x*(sin(x) - sin(2x))", None),
        ("exp(-x)/(1 + sin(x) + exp(-x^2))", None),
        ("exp(-x)/(1 - tanh(x^2*sin(x)))", None),
        ("exp(-x)*tan(x)", None),
        ("1/(log(x^2) - 2*log(x))", None),
        ("x + y", None),
    ],
)
def test_limits(text, expected):
    found = limit(far(text))
    assert sign(found - t(expected)) == 0 if isinstance(expected, str) else found == expected


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("atan(x) + atan(1/x) - pi/2", 0),
        ("log(x^2 + x) - log(x) - log(x + 1) - exp(-x)", -1),
        ("1/x - sin(1/x)", 1),
        ("(1 + sin(x))/x - 1/x^2", None),
        ("x^(1/1000) - log(x)^1000", 1),
    ],
)
def test_eventual_signs(text, side):
    assert eventual_sign(far(text)) == side


@pytest.mark.parametrize(
    ("finite", "infinite"),
    [("x^(-1.001)", "1/x"), ("1/(x*log(x)^1.001)", "1/(x*log(x))"), ("exp(-sqrt(log(x)))/x", "exp(-sqrt(log(x)))")],
)
def test_sums(finite, infinite):
    assert is_summable(far(finite)) is True and is_summable(far(infinite)) is False


@pytest.mark.parametrize("text", ["sqrt(1 - cos(x)) - x/sqrt(2)", "abs(x)^1.5 - x^2", "sin(x)/x - 1", "x^3/abs(x)"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_sign_beside_a_point_is_that_on_a_path_to_it(text, side):
    expected = eventual_sign(substitute(t(text), {"x": side / T}))
    assert expected and Ray({"x": ZERO}, ["x"], [side * ONE], sign).side_near(t(text)) == expected


def test_a_path_on_which_a_guard_is_undefined_is_outside_the_domain():
    guarded = Condition(-t("x"), ">", (Condition(t("log(x)"), ">"),))
    assert holds_along([guarded], {"x": 1 / T}) and not holds_along([guarded], {"x": -T})


def test_a_condition_that_confines_by_its_root_is_essential():
    root, plain = Condition(t("sqrt(x)"), ">="), Condition(t("1 + exp(x)"), ">")
    assert essential(Domain((root, plain))).conditions == (root,)


def generated(draw, depth):
    """No logarithm is iterated, so that a term is near its leading one where it can still be computed."""
    if not depth:
        return draw.choice([T, 1 / T, -T, T + 1, T**2, 1 - 1 / T, num(2)])
    a, b = generated(draw, depth - 1), generated(draw, draw.randrange(depth))
    name = draw.choice(["exp", "sqrt", "sin", "cos", "atan", "tanh", "erf", "sigmoid", "cosh", "asin"])
    options = [lambda: apply(name, a), lambda: a + b, lambda: a - b, lambda: a * b, lambda: a / b]
    return draw.choice([*options, options[0], lambda: a ** draw.choice([2, -1, Fraction(3, 2)])])()


def value(term, x):
    values: dict[Term, mpmath.mpf] = {T: x}
    for part in subterms(term):
        args = [values[a] for a in part.args]
        if part.op == "num":
            values[part] = mpmath.mpf(part.value.numerator) / part.value.denominator
        elif part.op in ("add", "mul"):
            values[part] = (mpmath.fsum if part.op == "add" else mpmath.fprod)(args)
        elif part is not T:
            if part.op != "pow" and args and abs(args[0]) > 1e12:
                raise OverflowError
            values[part] = +mpmath.pi if part.op == "pi" else getattr(mpmath, part.op.replace("pow", "power"))(*args)
    return values[term]


def test_generated_terms_and_their_remainders_follow_their_leading_terms():
    draw, compared = random.Random(1), 0
    for _ in range(150):
        with suppress(SymgdError, OverflowError), mpmath.workdps(400):
            term, x = generated(draw, 3), mpmath.mpf(10**5)
            for _ in range(2):
                lead = leading_term(term)
                if not lead or not lead.side or lead.coefficient.free or lead.scale.free - T.free:
                    break
                term = term / (lead.coefficient * lead.scale) - 1
                gap = value(term, x)
                assert abs(gap) < 0.05, term
                compared += 1
                if abs(gap) < mpmath.mpf(10) ** -100:
                    break
    assert compared > 120


def test_whether_a_ray_enters_assumes_nothing_of_a_parameter():
    def holds_ahead(text, where):
        return enters([Condition(t(text), ">")], {"x": ZERO}, ["x"], [ONE], sign_on(on(where)))

    assert holds_ahead("sqrt(x^2 + a^2) - abs(a) - x/2", "a > 0") is False
    assert holds_ahead("sqrt(x^2 + a^2) - abs(a) - x/2", "a >= 0") is None
    assert holds_ahead("a*abs(x) - x^2", "a > 0") is True
