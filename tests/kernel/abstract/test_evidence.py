"""The kernel accepts sound evidence, and rejects each kind of faulty evidence."""

from dataclasses import replace

import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate
from symgd.kernel.gram.examples import Example, refute, satisfies
from symgd.kernel.gram.facts import Fact
from symgd.kernel.gram.forms import Form, Vector, gradient, square, value
from symgd.kernel.gram.functions import Interpolant, Separable, Spline
from symgd.kernel.gram.problems import Instance, Rejected, instantiate
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.regions import Constraint, implies
from symgd.kernel.gram.setting import CONVEX, LIPSCHITZ, SMOOTH, Curvature, Inequality, Known, Setting
from symgd.kernel.gram.theorems import Cover, Induction, Reduction, Split, Squaring, Through, accept
from symgd.search.gram.assertions import Assertion
from symgd.wording.gram.notation import Names

beta, eta = Ratio.symbol("beta"), Ratio.symbol("eta")
start, best = forms.atom("point", "x"), forms.atom("minimizer", "ws")
x = Vector.of(start)
y = x - gradient(x).scaled(eta)
smooth = Curvature(SMOOTH, 1, beta)
SETTING = Setting((smooth,), signs=(Constraint(eta, ">"), Constraint(1 - eta * beta, ">=")))
DESCENT = Assertion(value(y), "<=", value(x) - square(gradient(x)).scaled(eta / 2))
PROOF = Certificate(((ONE, Fact("tangent", (smooth, x, y))),), ((eta * (1 - eta * beta) / 2, gradient(x)),))


def spline(breaks, *pieces):
    return Spline(tuple(map(fmpq, breaks)), tuple(fmpq_poly(list(map(fmpq, piece))) for piece in pieces))


def test_certificate_is_accepted():
    assert accept(SETTING, DESCENT, Cover((PROOF,)), Names()).cost == 2


@pytest.mark.parametrize(
    ("setting", "claim", "proof"),
    [
        (SETTING, DESCENT, replace(PROOF, squares=())),
        (SETTING, replace(DESCENT, relation="<"), PROOF),
        (SETTING, replace(DESCENT, needs=(Constraint(beta, "!="),)), PROOF),
        (SETTING, DESCENT, replace(PROOF, where=(("beta", ONE),))),
        (replace(SETTING, signs=(Constraint(eta, ">"), Constraint(2 - eta * beta, ">="))), DESCENT, PROOF),
        (replace(SETTING, curvatures=()), DESCENT, PROOF),
        (replace(SETTING, reasons=frozenset({CONVEX})), DESCENT, PROOF),
        # The weight is positive and the square cancels it, but both are undefined at beta = 0.
        (SETTING, Assertion(Form(), "<=", square(x)), Certificate((), ((beta**2, x.scaled(beta.inverse())),))),
        (SETTING, Assertion(Form(), "<=", value(x)), Certificate((), ((ONE, Form.of(forms.atom("root", value(x)))),))),
    ],
    ids=["identity", "strict", "undefined", "part of region", "sign", "not assumed", "not cited", "pole", "root"],
)
def test_faulty_certificate_is_rejected(setting, claim, proof):
    with pytest.raises(Rejected):
        accept(setting, claim, Cover((proof,)), Names())


def test_theorem_stays_under_its_hypotheses():
    wish = Inequality(value(x))
    supposing = SETTING.supposing("a wish", wish)
    proof = Certificate(((ONE, Fact("given", supposing.hypotheses)),))
    theorem = accept(supposing, Assertion(value(x), ">=", Form()), Cover((proof,)), Names())
    for setting, general in ((SETTING, False), (supposing, True)):
        with pytest.raises(Rejected):
            theorem.added_to(setting, "it", general)


def test_no_induction_on_a_constrained_number():
    n = Ratio.symbol("n")
    bounded = Setting(signs=(Constraint(n - eta, "=="),), integers={"n": 0})
    with pytest.raises(Rejected, match="free to grow"):
        accept(bounded, Assertion(Form(), "<=", Form.of(n)), Reduction(Induction("n"), (Cover(()), Cover(()))), Names())


def test_sign_of_a_quotient_needs_its_denominator():
    assert implies((Constraint(beta, "!="),), Constraint(beta**-2, ">"))
    assert not implies((), Constraint(beta**-2, ">"))
    assert not implies((Constraint(beta, "!="),), Constraint(beta**-3, ">"))


@pytest.mark.parametrize(
    ("shape", "fits"),
    [
        (spline([1], [0, 0, "1/2"], ["-1/2", 1]), True),
        (spline([], [0, 0, 1]), False),
        (spline([1], [0, 0, "1/2"], [0, "1/2"]), False),
        (spline([1], [0, 0, "1/2"], [0, 1]), False),
        (spline([1], [0, 0, "1/2"], [-1, 2, "-1/2"]), False),
        (spline([], [0, 1, "1/2"]), False),
        (spline([], [0, 0, "1/2", "1/1000"]), False),
    ],
    ids=["huber", "too curved", "kink", "jump", "unbounded", "least elsewhere", "cubic"],
)
def test_function_must_satisfy_the_assumptions(shape, fits):
    example = Example(Separable((shape,)), {"beta": fmpq(1), "eta": fmpq(1)}, {best: (fmpq(0),)})
    assert satisfies(replace(SETTING, minimizers=(best,)), example) is fits
    assert not satisfies(replace(SETTING, minimizers=(best,), twice_differentiable=True), example)


@pytest.mark.parametrize(("height", "fits"), [("1/2", True), ("499/1000", False), ("501/1000", False)])
def test_table_must_be_interpolable(height, fits):
    zero, one = (fmpq(0),), (fmpq(1),)
    f = Interpolant(fmpq(0), fmpq(1), ((zero, fmpq(0), zero), (one, fmpq(height), one)))
    assert satisfies(SETTING, Example(f, {"beta": fmpq(1), "eta": fmpq(1)}, {})) is fits


@pytest.mark.parametrize("step", [1, 2])
def test_true_claim_is_not_refuted_inside_or_outside_the_region(step):
    f = Separable((spline([], [0, 0, "1/2"]),))
    with pytest.raises(Rejected):
        refute(SETTING, DESCENT, Example(f, {"beta": fmpq(1), "eta": fmpq(step)}, {start: (fmpq(1),)}), Names())


RATIOS = st.recursive(
    st.sampled_from([beta, eta, Ratio.symbol("θ"), ZERO, ONE, Ratio.of(-3)]),
    lambda inner: st.one_of(
        st.builds(Ratio.__add__, inner, inner),
        st.builds(Ratio.__mul__, inner, inner),
        inner.filter(bool).map(Ratio.inverse),
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(RATIOS, RATIOS)
def test_ratios_are_a_field_with_one_form_for_each_value(a, b):
    at = {"beta": fmpq(101, 37), "eta": fmpq(-59, 97), "θ": fmpq(13, 211)}
    assert ((a + b).at(at), (a * b).at(at)) == (a.at(at) + b.at(at), a.at(at) * b.at(at))
    assert len({a, a + b - b, a * b / b if b else a}) == 1


def test_cases_must_not_leave_out_a_pole():
    case = Cover((Certificate(),))
    split = Reduction(Split(forms.atom("abs", Form.of(beta.inverse()))), (case, case))
    with pytest.raises(Rejected):
        accept(Setting(), Assertion(Form.of(beta * beta), ">", Form()), split, Names())


@pytest.mark.parametrize(
    "new",
    [
        Form.of(forms.atom("least", Form.of(-1), ZERO)),
        Form.of(forms.atom("sum", Form.of(Ratio.symbol(forms.BOUND)), beta)),
        Form.of(forms.atom("power", beta, "eta")),
        Form.of(forms.atom("root", Form.of(beta))),
        Form.of(Ratio.symbol(forms.BOUND)),
        Form.of(Ratio.symbol("(beta)^T")),
        value(forms.element("w", Ratio.symbol("T") - 1)),
        value(Vector.of(best)),
        square(forms.hessian(x, x)),
    ],
    ids=range(9),
)
@pytest.mark.parametrize(
    "rule", [lambda new: Through(Inequality(new)), Squaring, lambda new: Split(forms.atom("abs", new))], ids=range(3)
)
def test_rule_brings_in_nothing_undefined(rule, new):
    setting, goal = Setting(integers={"T": 0}), (Inequality(value(x)),)
    assert rule(square(x)).goals(setting, goal, Names())
    with pytest.raises(Rejected):
        rule(new).goals(setting, goal, Names())


def test_no_stationary_point_is_taken_for_granted():
    """With a gradient that is constant, one would make it zero everywhere."""
    flat = Curvature(LIPSCHITZ, 1, ZERO)
    proof = Cover((Certificate(((ONE, Fact("lipschitz", (flat, x, Vector.of(best), True))),)),))
    claim, setting = Assertion(square(gradient(x)), "<=", Form()), Setting((flat, replace(flat, side=-1)))
    assert accept(replace(setting, minimizers=(best,)), claim, proof, Names())
    with pytest.raises(Rejected):
        accept(setting, claim, proof, Names())


def test_lemma_is_not_applied_at_a_pole():
    lemma = Known("lemma", Inequality(square(x).scaled(-beta * beta)), general=True)
    setting = Setting(signs=(Constraint(beta, "=="),), known=(lemma,))
    with pytest.raises(Rejected):
        instantiate(setting, Instance(lemma, points=((start, x.scaled(beta.inverse())),)), Form())
