"""The kernel accepts sound evidence, and rejects each kind of faulty evidence."""

import pickle
from dataclasses import replace

import pytest
from flint import fmpq
from hypothesis import given as drawn
from hypothesis import settings
from hypothesis import strategies as st

from symgd.kernel.encoding import Reader
from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, Fact, pose
from symgd.kernel.gram.evaluation import Separable
from symgd.kernel.gram.examples import Example, Trial
from symgd.kernel.gram.forms import BOUND, Form, Vector, gradient, square, value
from symgd.kernel.gram.logic import EitherSign, Induction, Lemma, Lemmas, Squaring, WellDefined
from symgd.kernel.gram.ratios import HALF, ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Setting
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality
from symgd.kernel.theorems import Not, Rejected, infer
from symgd.results.writing import Writer
from symgd.search.gram import signs
from tests.kernel.uses import Use
from tests.kernel.uses.gram import (
    ASSUMED,
    DESCENT,
    GROWS,
    LENGTH,
    PROOF,
    SHORT,
    adding,
    alone,
    best,
    beta,
    eta,
    example,
    given,
    goal,
    n,
    smooth,
    spline,
    start,
    table,
    x,
    z,
)

INDEX = Ratio.symbol(BOUND)
ABSURD = Follows(SHORT, Form.of(1), "<=", Form())


def accepts(claim, rule):
    """Whether the rule applies, and the signs that it leaves are true. Other premises are taken for granted."""
    try:
        return all(isinstance(need, Entailed | Follows) or signs.prove(need) for need in rule.premises(claim))
    except (Rejected, ZeroDivisionError):
        return False


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (DESCENT, replace(PROOF, squares=())),
        (replace(DESCENT, relation="<"), PROOF),
        (DESCENT, replace(PROOF, where=(("beta", ONE),))),
        (replace(DESCENT, setting=replace(SHORT, curvatures=())), PROOF),
        # The weight is positive and the square cancels it, but both are undefined at beta = 0.
        (Follows(SHORT, Form(), "<=", square(x)), Certificate((), ((beta**2, x.scaled(beta.inverse())),))),
        (Follows(SHORT, Form(), "<=", value(x)), Certificate((), ((ONE, Form.of(forms.atom("root", value(x)))),))),
        (Follows(SHORT, Form(), "<=", value(x)), Certificate(((ONE, given(value(x))),))),
        (
            Follows(SHORT, forms.absolute(Form.of(beta)), "<=", Form.of(beta)),
            Certificate(where=(("eta", eta),), signs=(Constraint(beta, ">="),)),
        ),
    ],
    ids=["identity", "strict", "part of region", "not assumed", "pole", "root", "not given", "sign"],
)
def test_faulty_certificate_is_rejected(claim, proof):
    assert accepts(Entailed(SHORT, DESCENT.parts), alone(PROOF))
    assert not accepts(Entailed(claim.setting, claim.parts), alone(proof))


@pytest.mark.parametrize("relations", [(">", ">"), (">=",), ()])
def test_cases_must_cover_the_parameters(relations):
    def cases(relations):
        return Certificates(tuple(((Constraint(s, r),), Certificate()) for s, r in zip((beta, -beta), relations)))  # noqa: B905

    assert accepts(goal(Form()), cases((">", ">="))) and not accepts(goal(Form()), cases(relations))


def test_what_unfolding_takes_for_granted_is_a_premise():
    rule = Certificates((((), Certificate()),), signs=(Constraint(beta, ">="),))
    assert not accepts(goal(Form.of(beta) - forms.absolute(Form.of(beta))), rule)
    # Each member is 0 but the first.
    for least in (0, 1):
        setting = Setting(integers={"n": least}, sequences={"w": Vector()})
        rule = Certificates((((), Certificate()),), floors=(n - 1,))
        assert accepts(goal(-square(forms.element("w", n)), setting=setting), rule) == bool(least)


def test_each_fact_holds_for_a_function_that_is_no_parabola():
    low, high, ws = Curvature(-1, Ratio.of(-2)), Curvature(1, Ratio.of(2)), Vector.of(best)
    middle, none = forms.atom("between", x, z), Inequality(-square(ws))
    setting = Setting((low, high), (best,), {"f": 2}, assumed=(none,))
    f = Separable((spline([1, 2], [0, 0, 1], ["1/3", -1, 2, "-1/3"], ["-7/3", 3]),))
    model = Example(f, {}, {start: (fmpq(1),), forms.atom("point", "z"): (fmpq(2),), best: (fmpq(0),)})
    assert all(map(signs.prove, model.fits(setting)))
    size = Fact("size", tuple(LENGTH.atoms()))
    arguments = {
        **{"tangent": (high, x, z), "chord": (low, x, z, HALF), "interpolation": (low, high, x, z)},
        **{"quadratic": (low, high, x, z, -x), "lipschitz": (high, x, z, True), "minimum": (best, x)},
        **{"gap": (high, best, x), "taylor": (middle, -1), "segment": (middle,), "hessian": (low, x, z)},
        **{"spectrum": (low, high, z, x), "valley": (best, x), "cauchy": (x, -z, False), "triangle": (x, -z)},
        **{"size": size.args, "given": (none,), "vanishing": (none, ws, x), "product": (size, size)},
    }
    problem, at = pose(setting, Inequality(Form()), ()), Trial(setting, model)
    for name in arguments:
        stated = Fact(name, arguments[name]).state(problem)
        assert at.holds(Inequality(stated.form)) == all(map(at.holds, stated.provided)), name


@pytest.mark.parametrize(
    "fact",
    [
        Fact("lipschitz", (smooth, x, z, True)),
        Fact("interpolation", (smooth, smooth, x, z)),
        Fact("minimum", (start, z)),
        Fact("size", tuple(value(x).atoms())),
        Fact("vanishing", (Inequality(value(x)), x, z)),
    ],
    ids=lambda fact: fact.rule,
)
def test_fact_needs_its_hypothesis(fact):
    with pytest.raises(Rejected):
        fact.state(pose(SHORT.supposing(Inequality(value(x))), Inequality(Form()), ()))


@pytest.mark.parametrize(
    "fixing", [{"signs": (Constraint(n - eta, "=="),)}, {"assumed": (Inequality(Form.of(3 - n)),)}]
)
def test_no_induction_on_a_constrained_number(fixing):
    with pytest.raises(Rejected, match="free to grow"):
        infer(goal(Form.of(n), setting=replace(GROWS, **fixing)), Induction("n"))


def test_sign_of_a_quotient_needs_its_denominator():
    assert signs.implies((Constraint(beta, "!="),), Constraint(beta**-2, ">"))
    assert not signs.implies((), Constraint(beta**-2, ">"))
    assert not signs.implies((Constraint(beta, "!="),), Constraint(beta**-3, ">"))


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
    for twice in (False, True):
        setting = replace(SHORT, minimizers=(best,), orders={"f": 1 + twice})
        assert accepts(Not(replace(ABSURD, setting=setting)), example(shape, ws=0)) == (fits and not twice)


@pytest.mark.parametrize(("height", "fits"), [("1/2", True), ("499/1000", False), ("501/1000", False)])
def test_table_must_be_interpolable(height, fits):
    assert accepts(Not(ABSURD), example(table(height))) is fits


@pytest.mark.parametrize(
    ("step", "exists"),
    [
        (forms.element("w", INDEX).scaled((INDEX + 1).inverse()), True),
        (forms.element("w", INDEX).scaled((INDEX - 500).inverse()), False),
        (forms.element("w", INDEX + 1) + x, False),
    ],
    ids=["decaying", "late pole", "circular"],
)
def test_counterexample_needs_the_whole_sequence(step, exists):
    claim = replace(ABSURD, setting=replace(SHORT, sequences={"w": step}))
    model = example(spline([], [0]), x=1)
    assert accepts(Not(claim), replace(model, points={**model.points, forms.atom("point", "w0"): (fmpq(1),)})) is exists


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
@drawn(RATIOS, RATIOS)
def test_ratios_are_a_field_with_one_form_for_each_value(a, b):
    at = {"beta": fmpq(101, 37), "eta": fmpq(-59, 97), "θ": fmpq(13, 211)}
    assert ((a + b).at(at), (a * b).at(at)) == (a.at(at) + b.at(at), a.at(at) * b.at(at))
    assert len({a, a + b - b, a * b / b if b else a}) == 1
    writer = Writer()
    key = writer.write(form := value(x.scaled(a)).scaled(b))
    assert Reader(writer.table).read(key, Form) == pickle.loads(pickle.dumps(form)) == form


def test_a_scalar_is_not_taken_for_a_vector():
    scalar = forms.atom("value", x, forms.F)
    for build in (lambda: Vector.from_parts(((scalar, ONE),)), lambda: forms.atom("inner", start, scalar)):
        with pytest.raises(Rejected):
            build()


def test_cases_must_not_leave_out_a_pole():
    assert not accepts(goal(Form.of(beta * beta), strict=True), EitherSign(forms.atom("abs", Form.of(beta.inverse()))))


@pytest.mark.parametrize(
    "new",
    [
        Form.of(forms.atom("least", Form.of(-1), ZERO)),
        Form.of(forms.atom("sum", Form.of(Ratio.symbol(forms.BOUND)), beta)),
        Form.of(forms.atom("power", beta, "eta")),
        Form.of(forms.atom("root", Form.of(beta))),
        Form.of(Ratio.symbol(forms.BOUND)),
        Form.of(Ratio.symbol("x'")),
        value(forms.element("w", Ratio.symbol("T") - 1)),
        value(forms.element("v", Ratio.symbol("T"))),
        value(Vector.of(best)),
        square(forms.hessian(x, x)),
    ],
    ids=range(10),
)
def test_rule_brings_in_nothing_undefined(new):
    claim = goal(value(x), setting=Setting(integers={"T": 0}, sequences={"w": x}))
    for form, is_defined in ((square(x), True), (new, False)):
        assert accepts(claim, Squaring(form)) is accepts(claim, EitherSign(forms.atom("abs", form))) is is_defined
        assert accepts(Follows(claim.setting, form, "=", form), WellDefined()) is is_defined


def test_root_of_a_value_needs_a_proof_that_it_is_defined():
    root = Form.of(forms.atom("root", value(x)))
    use = Use(WellDefined(), None, None, (adding(Fact("size", tuple(root.atoms()))), adding(given(value(x)))))
    assert use.closed(Follows(ASSUMED, root, ">=", Form())) and not use.closed(Follows(Setting(), root, ">=", Form()))


def test_no_stationary_point_is_taken_for_granted():
    """With a gradient that is constant, one would make it zero everywhere."""
    flat = Curvature(1, ZERO)
    rule, setting = adding(Fact("lipschitz", (flat, x, Vector.of(best), True))), Setting((flat, replace(flat, side=-1)))
    assert accepts(goal(-square(gradient(x)), setting=replace(setting, minimizers=(best,))), rule)
    assert not accepts(goal(-square(gradient(x)), setting=setting), rule)


def test_lemma_is_not_applied_at_a_pole():
    setting = Setting(signs=(Constraint(beta, "=="),))
    lemma = Follows(setting, square(x).scaled(beta * beta), "<=", Form())
    for place, applies in ((z, True), (x.scaled(beta.inverse()), False)):
        assert accepts(goal(Form(), setting=setting), Lemmas((Lemma(lemma, points=((start, place),)),))) is applies


@pytest.mark.parametrize("signs", [(), (Constraint(beta, "!="),)])
def test_unfolding_brings_in_no_pole(signs):
    """With a_{t+1} = beta^t, a_T is written as beta^T/beta, and to assume its sign would leave out beta = 0."""
    count = Ratio.symbol("T")
    step, member = forms.held(forms.power(beta, Ratio.symbol(forms.BOUND))), forms.number("a", count)
    setting = Setting(signs=signs, integers={"T": 1}, sequences={"a": step}, assumed=(Inequality(member),))
    rule = Certificates((((), Certificate()),), (count - 1,), signs)
    assert accepts(goal(Form.of(beta**2), setting=setting, strict=True), rule) == bool(signs)
