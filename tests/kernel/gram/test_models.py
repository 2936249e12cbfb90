"""An example must satisfy each assumption at every point, index and outcome. Each forgery stands beside a model."""

from dataclasses import replace

import pytest
from flint import fmpq

from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Separable
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.forms import BOUND, Form, Vector, gradient, inner, square, value
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import FALSE, Constraint, Curvature, Either, Inequality, Surely
from symgd.kernel.gram.substitution import draw, mean, series
from symgd.kernel.theorems import Not, Rejected, infer
from symgd.search.gram import signs
from symgd.search.gram.statements import compared, every, some
from tests.kernel.uses.gram import spline

X, X0 = forms.atom("point", "x"), forms.atom("point", "x0")
x, t, k, c = Vector.of(X), Ratio.symbol("t"), Ratio.symbol(BOUND), Ratio.symbol("c")
BOWL, VEE, FLAT = spline([], [0, 0, "1/2"]), spline([0], [0, -1], [0, 1]), spline([], [])
HUBER = spline([-1, 1], ["-1/2", -1], [0, 0, "1/2"], ["-1/2", 1])


def place(*coordinates):
    return tuple(map(fmpq, coordinates))


def model(f=BOWL, c=1, start=1, **more):
    return Example(Separable((f,)), {"c": fmpq(c)}, {X0: place(start)}, **more)


def is_model(setting, example, *statements, denied=FALSE):
    try:
        return bool(infer(Not(Satisfied(setting.supposing(*statements), denied)), example, signs.each))
    except Rejected:
        return False


def at_most(form, bound=c):
    return compared(form, "<=", Form.of(bound))


def always(statement):
    return every("t", "whole", statement)


def between(low, high):
    return (Constraint(Ratio.symbol("x") - low, ">="), Constraint(high - Ratio.symbol("x"), ">="))


@pytest.mark.parametrize(("f", "bound", "fits"), [(HUBER, 1, True), (HUBER, "99/100", False), (BOWL, 10**9, False)])
def test_a_bound_holds_at_every_point(f, bound, fits):
    assert is_model(Setting(), model(f, bound), every("x", "point", at_most(square(gradient(x))))) is fits


def test_each_alternative_has_unknowns_of_its_own():
    sides = [compared(value(x), relation, Form.of(1)) for relation in ("<=", ">=")]
    assert is_model(Setting(), model(), every("x", "point", Either(tuple(sides))))
    assert not is_model(Setting(), model(), Either(tuple(every("x", "point", side) for side in sides)))


def test_a_witness_is_tested():
    exists = some("x", "point", at_most(value(x), ZERO))
    assert [is_model(Setting(), model(witnesses={exists: place(at)}), exists) for at in (0, 1)] == [True, False]
    half = some("t", "whole", Constraint(t * 2 - 1, "=="))
    assert not is_model(Setting(), model(witnesses={half: ONE / 2}), half)


def test_a_kink_needs_a_nonsmooth_function_and_bends_one_way():
    rough, convex = Setting(orders={"f": 0}), Curvature(-1, ZERO)
    assert is_model(rough, model(VEE), convex) and not is_model(Setting(), model(VEE), convex)
    assert not is_model(rough, model(spline([0], [0, 1], [0, -1])), convex)
    assert is_model(rough, model(VEE), denied=Curvature(-1, ONE)) and not is_model(rough, model(VEE), denied=convex)


def test_every_member_of_a_family_is_tested():
    convex = always(Curvature(-1, ZERO, forms.function("g", t)))
    for last, fits in ((BOWL, True), (spline([], [0, 0, -1]), False)):
        family = tuple(Separable((s,)) for s in (FLAT, FLAT, FLAT, FLAT, last))
        assert not is_model(Setting(), model(functions={"g": family}), convex)
        assert is_model(Setting(), model(functions={"g": family}, horizon=4), convex) is fits


@pytest.mark.parametrize(("factor", "fits"), [("1/2", True), ("1001/1000", False)])
def test_a_range_is_kept_for_ever(factor, fits):
    setting = Setting(sequences={"x": forms.element("x", k).scaled(fmpq(factor))})
    bounded = always(at_most(square(forms.element("x", t))))
    assert is_model(setting, model(c=4, tails={"x": (between(-2, 2),)}), bounded) is fits
    assert not is_model(setting, model(c=4), bounded)
    assert not is_model(setting, model(c=4, tails={"x": (between(1, 0),)}), bounded)


@pytest.mark.parametrize(("start", "fits"), [("1/2", True), (50, False)])
def test_a_step_is_defined_for_ever(start, fits):
    # It walks towards 0 in steps of length 1, and from a whole number it gets there.
    member = forms.element("x", k)
    setting = Setting(sequences={"x": member - member.scaled(forms.held(forms.norm(member)).inverse())})
    off = Constraint(Ratio.symbol("x") ** 2 - fmpq(1, 4), "==") if fits else Constraint(Ratio.symbol("x"), "!=")
    assert is_model(setting, model(start=start, tails={"x": ((off,),)})) is fits


def test_a_sum_of_any_length_needs_a_sequence_at_rest():
    total = always(at_most(series(square(forms.element("x", k)), t)))
    for factor, fits in ((0, True), (1, False)):
        setting = Setting(sequences={"x": forms.element("x", k).scaled(factor)})
        assert is_model(setting, model(c=100, tails={"x": (fmpq(factor),)}), total) is fits


def test_a_free_sequence_may_not_define_itself():
    setting = Setting(sequences={"x": forms.element("g", k + 1) + Vector.of(X0)}, kinds={"g": "fixed"})
    points = {X0: place(1), forms.atom("point", "g0"): place(1)}
    late = ((place(0),),) * 5
    for formula, fits in ((Vector.of(X0), True), (forms.element("x", k), False)):
        example = replace(model(members={"g": (*late, (formula,))}, horizon=5), points=points)
        assert is_model(setting, example) is fits


def noise(index):
    return forms.element("g", index, "noise")


def state(index):
    return forms.element("x", index, "state")


NOISY = Setting(sequences={"x": state(k).scaled(fmpq(1, 2)) + noise(k)}, kinds={"x": "state", "g": "noise"})
COIN = {"g": ((place(1), place(-1)),)}


def test_noise_has_mean_zero():
    assert is_model(NOISY, model(members=COIN))
    assert not is_model(NOISY, model(members={"g": ((place(1), place(0)),)}))
    assert not is_model(NOISY, model(members={"g": ((place(0),), (place(0),), (place(1),))}, horizon=2))


def test_what_is_sure_holds_at_each_outcome_and_a_mean_does_not():
    skewed, small = {"g": ((place(2), place(-1), place(-1)),)}, at_most(square(noise(t)))
    assert is_model(NOISY, model(c=2, members=skewed), always(Surely(at_most(mean(square(noise(t)), t)))))
    assert not is_model(NOISY, model(c=2, members=skewed), always(Surely(small)))
    first = at_most(square(noise(ZERO)))
    for face in (0, 1):
        example = model(c=2, members=skewed, outcome={(fmpq(0), "", 0, 3): face})
        assert is_model(NOISY, example, denied=first) is (face == 0)


@pytest.mark.parametrize(("bound", "fits"), [(4, True), ("13/10", False)])
def test_a_plain_mean_is_bounded_at_every_time(bound, fits):
    # The mean square rises from 0 to 4/3, and passes 13/10 at the third step.
    example = model(c=bound, start=0, members=COIN, tails={"x": (between(-2, 2),)})
    assert is_model(NOISY, example, always(at_most(mean(square(state(t)), ZERO)))) is fits


def test_a_state_is_not_independent_of_the_noise_that_made_it():
    late = {"g": ((place(0),), (place(0),), (place(0),), *COIN["g"])}
    product = Form.of(forms.atom("mean", inner(state(t + 1), noise(t)), ZERO))
    example = model(c=0, start=0, members=late, horizon=3, tails={"x": (between(-2, 2),)})
    assert not is_model(NOISY, example, always(at_most(product)))
    assert is_model(NOISY, replace(example, scalars={"c": fmpq(1)}), always(at_most(product)))


def test_a_sequence_cannot_know_the_future():
    points = {X0: place(1), forms.atom("point", "y0"): place(1)}
    for kind, formula, fits in (("state", state(k), True), ("state", noise(k), False), ("fixed", state(k), False)):
        setting = replace(NOISY, kinds={**NOISY.kinds, "y": kind})
        assert is_model(setting, replace(model(members={**COIN, "y": ((formula,),)}), points=points)) is fits


def test_two_draws_are_independent():
    i, j = (draw(name, ZERO, ZERO, ONE * 2) for name in "ij")
    product = Form.of(forms.atom("mean", i * j, ZERO))
    assert is_model(Setting(), model(), compared(product, "=", Form.of(fmpq(9, 4))))
    assert not is_model(Setting(), model(), compared(product, "=", Form.of(fmpq(5, 2))))


@pytest.mark.parametrize(
    ("rows", "how", "fits"),
    [
        (((1, 0), (0, 0)), "S", True),
        (((1, 1), (-1, 0)), "", True),
        (((1, 1), (-1, 0)), "S", False),
        (((1, 0), (0, -1)), "S", False),
        (((1,),), "S", False),
    ],
)
def test_a_matrix_has_its_size_and_is_tested_on_every_vector(rows, how, fits):
    setting = Setting(sizes={"A": ("2", "2"), "x": ("2",)})
    image = forms.image(forms.atom("matrix", "A", "2", "2", how), x)
    example = Example(Separable((FLAT,)), {}, {}, matrices={"A": tuple(place(*row) for row in rows)})
    assert is_model(setting, example, every("x", "point", Inequality(inner(x, image)))) is fits


@pytest.mark.parametrize(("second", "fits"), [(BOWL, True), (spline([], [0, 1]), False)])
def test_a_minimiser_is_one_in_every_coordinate(second, fits):
    best = forms.atom("minimizer", "ws")
    setting = Setting(minimizers=(best,), sizes={"f": ("2",), "ws": ("2",), "x": ("1",)})
    assert is_model(setting, Example(Separable((BOWL, second)), {}, {best: place(0, 0)})) is fits
